/* Functions being built: their instructions, registers, labels and ways out. */
#include "lowerer.h"

#include <string.h>

enum { LONGEST_CELL_BY_CELL = 12 };

Function *frame_of(const Lowerer *lowerer) {
    Function *function = lowerer->function;
    return !function || function->flags & CT_FUNCTION_FRAME ? function : function->outer;
}

uint32_t depth_of(const Lowerer *lowerer, const Function *frame) {
    uint32_t depth = 0;
    for (const Function *at = frame_of(lowerer); at && at != frame; at = at->outer) depth++;
    return depth;
}

static Lowerer begin(const Lowerer *outer, Function model) {
    Lowerer inner = {.program = outer->program,
                     .builder = outer->builder,
                     .arena = outer->arena,
                     .world = outer->world,
                     .optimises = outer->optimises};
    inner.function = NEW(outer->arena, Function);
    *inner.function = model;
    if (outer->builder->drafts.count)
        inner.function->ops = outer->builder->drafts.items[--outer->builder->drafts.count];
    if (model.span.source->is_library) inner.function->flags |= CT_FUNCTION_OF_LIBRARY;
    set_place(&inner, model.span);
    inner.on_fail = exit_with(&inner, CT_OUTCOME_FAILURE);
    inner.on_return = exit_with(&inner, CT_OUTCOME_SUCCESS);
    inner.branch_owner = frame_of(&inner);
    return inner;
}

Lowerer begin_top(const Lowerer *outer, uint32_t flags, const char *name, Span span) {
    return begin(outer, (Function){.name = name, .span = span, .flags = flags, .is_declared = true});
}

Lowerer begin_nested(const Lowerer *outer, uint32_t flags, Span span) {
    Lowerer inner = begin(outer, (Function){.name = outer->function ? outer->function->name : NULL,
                                            .span = span,
                                            .flags = flags,
                                            .outer = frame_of(outer)});
    inner.track = outer->track;
    inner.actor = outer->actor;
    inner.nest = outer->nest;
    if (!(flags & CT_FUNCTION_FRAME)) inner.nest.can_stay = inner.nest.may_be_led = false;
    if (depth_of(&inner, NULL) > CT_MAX_FRAME_DEPTH && depth_of(outer, NULL) == CT_MAX_FRAME_DEPTH)
        error_at(outer->program->diagnostics, span, "scopes are nested more than %d deep here", CT_MAX_FRAME_DEPTH);
    return inner;
}

void set_place(const Lowerer *lowerer, Span span) {
    if (!span.source->is_library) lowerer->function->place = span;
    work_at(lowerer->program->diagnostics, span);
}

Op *emit(const Lowerer *lowerer, uint32_t op, uint32_t a, uint32_t b, uint32_t c, uint32_t k) {
    Function *function = lowerer->function;
    spend(lowerer->program->diagnostics, STEPS_FOR_NODE);
    APPEND(lowerer->arena, function->ops, (Op){.op = op, .a = a, .b = b, .c = c, .k = k, .place = function->place});
    if (op < OP_COUNT && cti_opcodes[op].effect == EFFECT_WAITS) function->flags |= CT_FUNCTION_WAITS;
    return &function->ops.items[function->ops.count - 1];
}

uint32_t reserve(const Lowerer *lowerer, uint32_t count) {
    Function *function = lowerer->function;
    function->next_register += count;
    if (function->next_register > function->registers) function->registers = function->next_register;
    return function->next_register - count;
}

void emit_constant(const Lowerer *lowerer, uint32_t to, ct_value value) {
    emit(lowerer, OP_CONSTANT, to, 0, 0, 0)->value = value;
}

void emit_native(const Lowerer *lowerer, Native native, uint32_t to, uint32_t arguments) {
    emit(lowerer, OP_NATIVE, to, arguments, cti_natives[native].in, native)->results = cti_natives[native].out;
}

void emit_copy(const Lowerer *lowerer, uint32_t to, uint32_t from, uint32_t count) {
    if (count > LONGEST_CELL_BY_CELL) emit(lowerer, OP_MOVE_RUN, to, from, count, 0);
    for (uint32_t i = 0; count <= LONGEST_CELL_BY_CELL && i < count; i++)
        emit(lowerer, OP_MOVE, to + i, from + i, 0, 0);
}

void emit_zeros(const Lowerer *lowerer, uint32_t to, uint32_t count) {
    if (count == 1) emit_constant(lowerer, to, (ct_value){0});
    if (count > 1) emit(lowerer, OP_ZERO, to, 0, count, 0);
}

void emit_aftermath(const Lowerer *lowerer) {
    if (lowerer->mode == IN_TASK) emit(lowerer, OP_PROCEED, 0, 0, 0, lowerer->persists);
    if (lowerer->mode == IN_FN) emit(lowerer, OP_SETTLE, 0, 0, 0, 0);
}

uint32_t constant(const Lowerer *lowerer, ct_value value) {
    uint32_t to = reserve(lowerer, 1);
    emit_constant(lowerer, to, value);
    return to;
}

uint32_t number(const Lowerer *lowerer, uint32_t value) { return constant(lowerer, (ct_value){.num = value}); }

uint32_t holds_number(const Lowerer *lowerer, const Symbol *variable, uint32_t value) {
    uint32_t held = read_variable(lowerer, variable);
    return operate(lowerer, OP_SAME, held, number(lowerer, value));
}

uint32_t operate(const Lowerer *lowerer, uint32_t op, uint32_t b, uint32_t c) {
    return emit(lowerer, op, reserve(lowerer, 1), b, c, 0)->a;
}

uint32_t ask_native(const Lowerer *lowerer, Native native) {
    uint32_t to = reserve(lowerer, cti_natives[native].out);
    emit_native(lowerer, native, to, 0);
    return to;
}

Target new_label(const Lowerer *lowerer) { return (Target){lowerer->function, lowerer->function->labels++}; }

void put_label(const Lowerer *lowerer, Target label) { emit(lowerer, OP_LABEL, 0, 0, 0, label.label); }

Target exit_with(const Lowerer *lowerer, uint32_t outcome) {
    Target label = new_label(lowerer);
    APPEND(lowerer->arena, lowerer->function->exits, (Exit){outcome, label.label, {0}});
    return label;
}

static uint32_t local_label(const Lowerer *lowerer, Target target) {
    Function *function = lowerer->function;
    if (target.function == function) return target.label;
    for (uint32_t i = 0; i < function->exits.count; i++) {
        const Exit *exit = &function->exits.items[i];
        if (exit->beyond.function == target.function && exit->beyond.label == target.label) return exit->label;
    }
    uint32_t label = exit_with(lowerer, FIRST_ESCAPE + function->exits.count).label;
    function->exits.items[function->exits.count - 1].beyond = target;
    return label;
}

void emit_jump(const Lowerer *lowerer, uint32_t op, uint32_t condition, Target target) {
    emit(lowerer, op, condition, 0, 0, local_label(lowerer, target));
}

static RowSpan add_layout(const Lowerer *lowerer, const Function *function) {
    for (uint32_t i = 0; i < function->layout.count; i++) type_id(lowerer, function->layout.items[i].type);
    uint32_t first = next_row(lowerer->builder, CT_TABLE_SLOTS);
    for (uint32_t i = 0; i < function->layout.count; i++) {
        const Slot *slot = &function->layout.items[i];
        add_row(lowerer->builder, CT_TABLE_SLOTS,
                &(SlotRow){add_string(lowerer->builder, slot->name), slot->type->id, slot->flags});
    }
    return rows_since(lowerer->builder, CT_TABLE_SLOTS, first);
}

static void hand_back(const Lowerer *lowerer, Ops draft) {
    draft.count = 0;
    APPEND(lowerer->arena, lowerer->builder->drafts, draft);
}

void discard(const Lowerer *trial) {
    hand_back(trial, trial->function->ops);
    trial->function->ops = (Ops){0};
}

/* Moves the code out of the room that it was drafted in, unless the optimiser has. */
static void vacate(const Lowerer *lowerer, Ops draft) {
    Ops *ops = &lowerer->function->ops;
    if (ops->items == draft.items) {
        ops->items = memcpy(NEW_ARRAY(lowerer->arena, Op, ops->count), draft.items, ops->count * sizeof(Op));
        ops->capacity = ops->count;
    }
    hand_back(lowerer, draft);
}

Function *finish(Lowerer *lowerer) {
    Function *function = lowerer->function;
    if (function->results) { /* never reached, as the checker has seen to; but the verifier does not know */
        uint32_t zeros = reserve(lowerer, function->results);
        emit_zeros(lowerer, zeros, function->results);
        emit(lowerer, OP_RETURN, zeros, 0, function->results, 0);
    } else {
        emit(lowerer, OP_END, 0, 0, 0, CT_OUTCOME_SUCCESS);
    }
    for (uint32_t i = 0; !function->results && i < function->exits.count; i++) {
        emit(lowerer, OP_LABEL, 0, 0, 0, function->exits.items[i].label);
        emit(lowerer, OP_END, 0, 0, 0, function->exits.items[i].outcome);
    }
    Ops draft = function->ops;
    if (function->registers > CT_MAX_CELLS || function->slots > CT_MAX_CELLS || function->ops.count > MOST_OPS) {
        error_at(lowerer->program->diagnostics, function->span,
                 function->ops.count > MOST_OPS ? "this makes too much code" : "the variables of this are too large");
        hint(lowerer->program->diagnostics, "split it up, or use smaller lists");
    } else if (!lowerer->program->diagnostics->errors) {
        function->fingerprint = fingerprint_of(lowerer, function);
        function->layout_rows = add_layout(lowerer, function);
        if (lowerer->optimises) spend(lowerer->program->diagnostics, optimise(lowerer->arena, function));
    }
    vacate(lowerer, draft);
    bool quiet = !(function->flags & CT_FUNCTION_FRAME);
    for (uint32_t i = 0; quiet && i < function->ops.count; i++)
        quiet = effect_of(&function->ops.items[i]) <= EFFECT_KEPT;
    if (quiet) function->flags |= CT_FUNCTION_QUIET;
    return function;
}

uint32_t finish_and_add(Lowerer *lowerer) { return add_function(lowerer->builder, finish(lowerer)); }

uint32_t emit_run(const Lowerer *lowerer, const Function *node, uint32_t arguments) {
    return emit_run_from(lowerer, node, arguments, 0);
}

uint32_t emit_run_from(const Lowerer *lowerer, const Function *node, uint32_t arguments, uint32_t depth) {
    emit(lowerer, OP_RUN, depth, arguments, node->parameters, node->id);
    lowerer->function->flags |= node->flags & CT_FUNCTION_WAITS;
    uint32_t outcome = operate(lowerer, OP_OUTCOME, 0, 0);
    emit_aftermath(lowerer);
    return outcome;
}

void run_nested(const Lowerer *lowerer, Lowerer *inner, uint32_t arguments) {
    finish_and_add(inner);
    uint32_t outcome = emit_run(lowerer, inner->function, arguments);
    emit_jump(lowerer, OP_JUMP_UNLESS, outcome, lowerer->on_fail);
    for (uint32_t i = 0; i < inner->function->exits.count; i++) {
        const Exit *exit = &inner->function->exits.items[i];
        if (!exit->beyond.function) continue;
        emit_jump(lowerer, OP_JUMP_IF,
                  operate(lowerer, OP_SAME, outcome, constant(lowerer, (ct_value){.bits = exit->outcome})),
                  exit->beyond);
    }
}
