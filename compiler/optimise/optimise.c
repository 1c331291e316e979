/* Runs the optimiser's passes, and holds the two that work on the shape of the code: inlining and jumps. */
#include "ir.h"

enum { MOST_INLINED = 48, LARGEST_CALLER = 20000, MOST_ROUNDS = 6 };

Use use_of(Op *op, int operand) {
    uint32_t *const fields[] = {&op->a, &op->b, &op->c};
    Operand kind = op->op < OP_COUNT ? cti_opcodes[op->op].operands[operand] : OPERAND_NONE;
    bool edits = kind == OPERAND_EDIT_C || kind == OPERAND_EDIT_K;
    bool writes = kind == OPERAND_OUT || kind == OPERAND_OUT_C || kind == OPERAND_RESULTS;
    return (Use){fields[operand], cti_operand_width(kind, op->c, op->k, op->results), !writes, writes || edits};
}

static void add_moves(Arena *arena, Ops *ops, uint32_t to, uint32_t from, uint32_t count, Span place) {
    for (uint32_t i = 0; i < count; i++)
        APPEND(arena, *ops, (Op){.op = OP_MOVE, .a = to + i, .b = from + i, .place = place});
}

/* The callee's registers go above all of the caller's own, at `base`. */
static void inline_call(Arena *arena, Function *caller, Ops *ops, const Op *call, uint32_t base) {
    const Function *callee = call->callee;
    uint32_t first_label = caller->labels, end = first_label + callee->labels;
    caller->labels = end + 1;
    if (base + callee->registers > caller->registers) caller->registers = base + callee->registers;
    add_moves(arena, ops, base, call->b, call->c, call->place);
    for (uint32_t i = 0; i < callee->ops.count; i++) {
        Op op = callee->ops.items[i];
        for (int operand = 0; operand < 3; operand++) {
            Use use = use_of(&op, operand);
            if (use.count) *use.first += base;
        }
        if (is_jump(op.op) || op.op == OP_LABEL) op.k += first_label;
        if (!op.place.source) op.place = call->place;
        if (op.op == OP_RETURN) add_moves(arena, ops, call->a, op.a, op.c, op.place);
        if (op.op == OP_RETURN || op.op == OP_END) op = (Op){.op = OP_JUMP, .k = end};
        APPEND(arena, *ops, op);
    }
    APPEND(arena, *ops, (Op){.op = OP_LABEL, .k = end});
}

static bool is_worth_inlining(const Op *op, uint32_t base) {
    return op->op == OP_CALL && !op->callee->gathers && op->callee->ops.count + op->c + op->results <= MOST_INLINED &&
           base + op->callee->registers <= CT_MAX_CELLS;
}

void inline_calls(Arena *arena, Function *function) {
    Ops ops = {0};
    uint32_t base = function->registers;
    for (uint32_t i = 0; i < function->ops.count; i++) {
        const Op *op = &function->ops.items[i];
        if (is_worth_inlining(op, base) && ops.count < LARGEST_CALLER)
            inline_call(arena, function, &ops, op, base);
        else
            APPEND(arena, ops, *op);
    }
    function->ops = ops;
}

static void compact(Function *function) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < function->ops.count; i++)
        if (function->ops.items[i].op != OP_DELETED) function->ops.items[kept++] = function->ops.items[i];
    function->ops.count = kept;
}

/* The first instruction that runs from `at` on. A function always ends with one. */
static uint32_t landing(const Ops *ops, uint32_t at) {
    while (at + 1 < ops->count && ops->items[at].op >= OP_LABEL) at++;
    return at;
}

static bool shorten_jump(Ops *ops, uint32_t at, const uint32_t *places) {
    Op *jump = &ops->items[at];
    uint32_t to = landing(ops, places[jump->k]);
    const Op *target = &ops->items[to];
    if (places[jump->k] < at) return false; /* going back costs fuel, so it stays as it is */
    if (to == landing(ops, at + 1))
        jump->op = OP_DELETED;
    else if (target->op == OP_JUMP && places[target->k] > to)
        jump->k = target->k;
    else if (jump->op == OP_JUMP && (target->op == OP_END || target->op == OP_RETURN))
        *jump = *target;
    else
        return false;
    return true;
}

bool simplify_jumps(Arena *scratch, Function *function) {
    Ops *ops = &function->ops;
    uint32_t *places = NEW_ARRAY(scratch, uint32_t, function->labels);
    bool *used = NEW_ARRAY(scratch, bool, function->labels), changed = false, reached = true;
    for (uint32_t i = 0; i < ops->count; i++)
        if (ops->items[i].op == OP_LABEL) places[ops->items[i].k] = i;
    /* Loops are entered at the top, so one pass in order finds all that can be reached. */
    for (uint32_t i = 0; i < ops->count; i++) {
        Op *op = &ops->items[i];
        if (op->op == OP_LABEL) reached |= used[op->k];
        if (!reached) {
            changed |= op->op != OP_DELETED;
            op->op = OP_DELETED;
            continue;
        }
        if (is_jump(op->op)) changed |= shorten_jump(ops, i, places);
        if (is_jump(op->op)) used[op->k] = true;
        if (cti_is_terminal(op->op)) reached = false;
    }
    for (uint32_t i = 0; i < ops->count; i++)
        if (ops->items[i].op == OP_LABEL && !used[ops->items[i].k]) ops->items[i].op = OP_DELETED;
    compact(function);
    return changed;
}

static void count_registers(Function *function) {
    uint32_t parameters = function->flags & CT_FUNCTION_FRAME ? 0 : function->parameters;
    function->registers = parameters > function->results ? parameters : function->results;
    for (uint32_t i = 0; i < function->ops.count; i++)
        for (int operand = 0; operand < 3; operand++) {
            Use use = use_of(&function->ops.items[i], operand);
            if (use.count && *use.first + use.count > function->registers) function->registers = *use.first + use.count;
        }
}

void optimise(Arena *arena, Function *function) {
    Arena scratch = {0};
    inline_calls(&scratch, function);
    bool changed = true;
    for (int round = 0; changed && round < MOST_ROUNDS; round++) {
        changed = propagate_values(&scratch, function);
        changed |= simplify_jumps(&scratch, function);
        changed |= drop_dead_code(&scratch, function);
        compact(function);
    }
    count_registers(function);
    Ops kept = {NEW_ARRAY(arena, Op, function->ops.count), function->ops.count, function->ops.count};
    for (uint32_t i = 0; i < kept.count; i++) kept.items[i] = function->ops.items[i];
    function->ops = kept;
    arena_free(&scratch);
}
