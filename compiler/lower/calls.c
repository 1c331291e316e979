/* Lowers calls: of functions, nodes and clips, and of the library's intrinsics. */
#include "lowerer.h"

#include <string.h>

uint32_t lower_arguments(const Lowerer *lowerer, Nodes values, uint32_t extra, uint32_t *width) {
    *width = extra;
    EACH_ITEM (value, values) *width += value->type->width;
    uint32_t first = reserve(lowerer, *width), at = first;
    EACH_ITEM (value, values) {
        lower_stored(lowerer, value, at);
        at += value->type->width;
    }
    return first;
}

void emit_call(const Lowerer *lowerer, Symbol *callee, uint32_t to, uint32_t arguments) {
    uint32_t width = callee->signature->width;
    switch (callee->implementation) {
    case BY_OPCODE: emit(lowerer, callee->number, to, arguments, width > 1 ? arguments + 1 : 0, 0); break;
    case BY_NATIVE: emit_native(lowerer, (Native)callee->number, to, arguments); break;
    case IN_GAME: emit(lowerer, OP_QUERY, to, arguments, width, callee->id)->results = callee->type->width; break;
    default: {
        Function *function = function_of(lowerer, callee);
        Op *call = emit(lowerer, OP_CALL, to, arguments, width, 0);
        call->results = callee->type->width;
        call->callee = function;
    }
    }
}

void lower_apply(const Lowerer *lowerer, const Node *call, uint32_t to, bool held) {
    const Node *buff = call->items.items[1];
    bool is_named = buff->type == &lowerer->program->types.buff_call;
    uint32_t width = is_named ? buff->symbol->signature->width : 0, first = reserve(lowerer, CT_APPLY_CELLS), cells;
    reserve(lowerer, width);
    for (uint32_t i = 0; i < CT_APPLY_CELLS; i++) {
        if (i != 1 || !is_named) {
            lower_stored(lowerer, call->items.items[i], first + i);
            continue;
        }
        emit_id(lowerer, first + i, buff->symbol);
        emit_copy(lowerer, first + CT_APPLY_CELLS, lower_arguments(lowerer, buff->items, 0, &cells), width);
    }
    set_place(lowerer, call->span);
    emit(lowerer, OP_APPLY, to, first, CT_APPLY_CELLS + width, held);
}

/* The library's `_launch_course` or `_place_course` turns the other arguments into the cells that the VM takes. */
void lower_launch(const Lowerer *lowerer, const Node *call, uint32_t to, bool held) {
    const Node *effect = call->items.items[0];
    bool is_field = is_intrinsic(call, INTRINSIC_PLACE);
    uint32_t width = effect->symbol->signature->width, first = reserve(lowerer, CT_LAUNCH_CELLS + width), cells;
    emit_id(lowerer, first, effect->symbol);
    emit_copy(lowerer, first + CT_LAUNCH_CELLS, lower_arguments(lowerer, effect->items, 0, &cells), width);
    uint32_t others = lower_arguments(lowerer, (Nodes){call->items.items + 1, call->items.count - 1, 0}, 0, &cells);
    set_place(lowerer, call->span);
    emit_call(lowerer, map_find(&lowerer->program->library, is_field ? "_place_course" : "_launch_course"), first + 1,
              others);
    emit(lowerer, is_field ? OP_PLACE : OP_LAUNCH, to, first, CT_LAUNCH_CELLS + width, held);
}

uint32_t cue_id(const Lowerer *lowerer, const Symbol *clip) {
    CueRow cue = {clip ? clip->id : 0, lowerer->track};
    MapEntry *entry = map_entry(lowerer->arena, &lowerer->builder->cues, &cue, sizeof cue);
    if (!entry->number) entry->number = add_row(lowerer->builder, CT_TABLE_CUES, &cue);
    return entry->number;
}

void lower_clip(const Lowerer *lowerer, const Node *call, uint32_t op, bool for_entry) {
    uint32_t width = 0, arguments = call ? lower_arguments(lowerer, call->items, 0, &width) : 0;
    if (call) function_of(lowerer, call->symbol);
    if (lowerer->actor) emit(lowerer, OP_BIND, lower_value(lowerer, lowerer->actor->node->value), 0, 0, 0);
    if (call) set_place(lowerer, call->span);
    emit(lowerer, op, for_entry, arguments, width, cue_id(lowerer, call ? call->symbol : NULL));
}

static void lower_node_call(const Lowerer *lowerer, const Node *call, uint32_t to) {
    Symbol *callee = call->symbol;
    bool can_be_let_go = hears_letting_go(callee);
    uint32_t width, arguments = lower_arguments(lowerer, call->items, can_be_let_go, &width);
    if (can_be_let_go && lowerer->on_let_go.function && lowerer->looped)
        emit_copy(lowerer, arguments + width - 1, read_variable(lowerer, lowerer->looped), 1);
    else if (can_be_let_go)
        emit_constant(lowerer, arguments + width - 1, (ct_value){.bits = lowerer->on_let_go.function != NULL});
    set_place(lowerer, call->span);
    if (callee->implementation == IN_GAME) {
        emit(lowerer, OP_ACTION, 0, arguments, width, callee->id);
        emit(lowerer, OP_OUTCOME, to, 0, 0, 0);
        emit_aftermath(lowerer);
        return;
    }
    uint32_t outcome = emit_run(lowerer, function_of(lowerer, callee), arguments);
    if (can_be_let_go && lowerer->on_let_go.function)
        emit_jump(lowerer, OP_JUMP_IF,
                  operate(lowerer, OP_SAME, outcome, constant(lowerer, (ct_value){.bits = OUTCOME_LET_GO})),
                  lowerer->on_let_go);
    emit_copy(lowerer, to, outcome, 1);
}

static void lower_levels(const Lowerer *lowerer, const Node *call, uint32_t to) {
    uint32_t level = ask_native(lowerer, NATIVE_LEVEL), mark = lowerer->function->next_register;
    Target done = new_label(lowerer);
    for (uint32_t i = 0; i < call->items.count; i++) {
        Target higher = new_label(lowerer);
        if (i + 1 < call->items.count)
            emit_jump(lowerer, OP_JUMP_UNLESS,
                      operate(lowerer, OP_AT_MOST, level, constant(lowerer, (ct_value){.num = i + 1})), higher);
        lower_stored(lowerer, call->items.items[i], to);
        emit_jump(lowerer, OP_JUMP, 0, done);
        put_label(lowerer, higher);
        lowerer->function->next_register = mark;
    }
    put_label(lowerer, done);
}

static void lower_choose(const Lowerer *lowerer, const Node *call, uint32_t to) {
    Target otherwise = new_label(lowerer), done = new_label(lowerer);
    jump_when(lowerer, call->items.items[0], false, otherwise);
    lower_stored(lowerer, call->items.items[1], to);
    emit_jump(lowerer, OP_JUMP, 0, done);
    put_label(lowerer, otherwise);
    lower_stored(lowerer, call->items.items[2], to);
    put_label(lowerer, done);
}

/* Reports values that are side by side in registers. */
static void emit_note(const Lowerer *lowerer, const char *text, Nodes values, uint32_t first, bool is_failure) {
    Type *record = new_record(lowerer->program, "");
    EACH_ITEM (value, values)
        if (value->type->width) add_field(lowerer->program, record, (Field){.name = value->word, .type = value->type});
    NoteRow note = {add_string(lowerer->builder, text), record->width ? type_id(lowerer, record) : 0, is_failure};
    emit(lowerer, OP_NOTE, 0, first, record->width, add_row(lowerer->builder, CT_TABLE_NOTES, &note));
}

void lower_expect(const Lowerer *lowerer, const Node *expect) {
    const Node *condition = expect->value;
    bool has_sides = condition->kind == NODE_BINARY && is_comparison(condition->op);
    Nodes sides = {(Node *[]){condition->left, condition->right}, has_sides ? 2 : 0, 2};
    uint32_t width, left = lower_arguments(lowerer, sides, 0, &width), holds = reserve(lowerer, 1);
    Target done = new_label(lowerer);
    if (has_sides)
        lower_comparison(lowerer, condition, left, left + condition->left->type->width, holds);
    else
        lower_into(lowerer, condition, holds);
    emit_jump(lowerer, OP_JUMP_IF, holds, done);
    set_place(lowerer, condition->span);
    emit_note(lowerer, expect->name, sides, left, true);
    put_label(lowerer, done);
}

void emit_failure(const Lowerer *lowerer, const Node *statement) {
    const char *text = "this to succeed";
    if (statement->kind == NODE_CHECK)
        text = statement->name;
    else if (statement->kind == NODE_DO)
        text = format_text(lowerer->arena, "%s to succeed", statement->value->name);
    else if (statement->kind == NODE_WORD && statement->op == WORD_FAIL)
        text = "not to reach this `fail`";
    set_place(lowerer, statement->span);
    emit_note(lowerer, text, (Nodes){0}, 0, true);
}

/* Most notices go unheard, so one is not even put together then, provided that doing so could have no effect. */
static void lower_emit(const Lowerer *lowerer, const Node *notice) {
    const Type *type = notice->type;
    Ops *ops = &lowerer->function->ops;
    Target unheard = new_label(lowerer);
    const Node *subject = notice->kind == NODE_CALL && notice->symbol == type->symbol && notice->items.count
                              ? notice->items.items[0]
                              : NULL;
    bool asks_first = lowerer->optimises && subject && subject->type->kind == CT_TYPE_UNIT;
    uint32_t first = ops->count;
    if (asks_first) {
        uint32_t unit = lower_value(lowerer, subject);
        emit_jump(lowerer, OP_JUMP_UNLESS, emit(lowerer, OP_WANTED, unit, unit, 0, type->symbol->id)->a, unheard);
    }
    uint32_t after = ops->count, fields = lower_value(lowerer, notice);
    bool harmless = true;
    for (uint32_t i = after; i < ops->count; i++) harmless &= effect_of(&ops->items[i]) <= EFFECT_READS;
    if (!harmless) {
        memmove(ops->items + first, ops->items + after, (ops->count - after) * sizeof(Op));
        ops->count -= after - first;
    }
    emit(lowerer, OP_EMIT, 0, fields, type->width, type->symbol->id);
    put_label(lowerer, unheard);
}

static void lower_intrinsic(const Lowerer *lowerer, const Node *call, uint32_t to) {
    const Node *first = call->items.count ? call->items.items[0] : call;
    uint32_t width;
    switch ((Intrinsic)call->symbol->number) {
    case INTRINSIC_APPLY: lower_apply(lowerer, call, to, false); break;
    case INTRINSIC_LAUNCH:
    case INTRINSIC_PLACE: lower_launch(lowerer, call, to, false); break;
    case INTRINSIC_ATTACH: lower_attach(lowerer, call, to, false); break;
    case INTRINSIC_CHILD:
    case INTRINSIC_CHILD_COUNT:
    case INTRINSIC_SCORE: lower_control_intrinsic(lowerer, call, to); break;
    case INTRINSIC_NEXT_STEP:
        emit(lowerer, OP_WAIT_STEP, 0, 0, 0, 0);
        emit_constant(lowerer, to, (ct_value){.bits = 1});
        break;
    case INTRINSIC_LEVELS: lower_levels(lowerer, call, to); break;
    case INTRINSIC_CHOOSE: lower_choose(lowerer, call, to); break;
    case INTRINSIC_EMIT: lower_emit(lowerer, first); break;
    case INTRINSIC_ASK:
        lower_into(lowerer, first, to);
        emit_zeros(lowerer, to + first->type->width - 1, 1);
        if (first->type->symbol->is_handled || !lowerer->optimises)
            emit(lowerer, OP_ASK, to, 0, first->type->width, first->type->symbol->id);
        break;
    case INTRINSIC_LOG: {
        Nodes values = {call->items.items + 1, call->items.count - 1, 0};
        uint32_t cells = lower_arguments(lowerer, values, 0, &width);
        set_place(lowerer, call->span);
        emit_note(lowerer, first->name, values, cells, false);
        break;
    }
    default: lower_list_change(lowerer, call, to); break;
    }
}

void lower_call(const Lowerer *lowerer, const Node *call, uint32_t to) {
    Symbol *callee = call->symbol;
    set_place(lowerer, call->span);
    if (callee->kind == SYMBOL_RECORD || callee->kind == SYMBOL_EVENT || is_intrinsic(call, INTRINSIC_CELLS)) {
        uint32_t at = to;
        EACH_ITEM (value, call->items) {
            lower_stored(lowerer, value, at);
            at += value->type->width;
        }
        emit_zeros(lowerer, at, to + call->type->width - at);
        return;
    }
    if (is_node(callee) && callee->implementation != BY_INTRINSIC) {
        (is_expanded(callee) ? lower_expanded_call : lower_node_call)(lowerer, call, to);
        return;
    }
    if (callee->kind == SYMBOL_CLIP) {
        lower_clip(lowerer, call, OP_CUE, false);
    } else if (callee->implementation == BY_INTRINSIC) {
        lower_intrinsic(lowerer, call, to);
    } else {
        uint32_t width, arguments = lower_arguments(lowerer, call->items, 0, &width);
        set_place(lowerer, call->span);
        emit_call(lowerer, callee, to, arguments);
    }
    if (call->effects & WRITES) emit_aftermath(lowerer);
}
