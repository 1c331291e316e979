/* Puts the code of a function in the place of a call of it, where that is worth the room. */
#include "ir.h"

enum {
    MOST_INLINED = 40,
    MOST_IF_IT_PAYS = 256, /* in code that repeats, or if most of the arguments are constants */
    MOST_COPIED = 8192, /* of any one function, in that way. So a pack does not grow with the number of its callers */
    LARGEST_CALLER = 20000
};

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
    bool is_ignored = call->is_unread && callee->flags & ~caller->flags & CT_FUNCTION_OF_LIBRARY;
    add_moves(arena, ops, base, call->b, call->c, call->place);
    for (uint32_t i = 0; i < callee->ops.count; i++) {
        Op op = callee->ops.items[i];
        for (int operand = 0; operand < 3; operand++) {
            Use use = use_of(&op, operand);
            if (use.count) *use.first += base;
        }
        if (is_jump(op.op) || op.op == OP_LABEL) op.k += first_label;
        if (!op.place.source) op.place = call->place;
        op.is_ignored |= is_ignored && effect_of(&op) >= EFFECT_WRITES;
        if (op.op == OP_RETURN) add_moves(arena, ops, call->a, op.a, op.c, op.place);
        if (op.op == OP_RETURN || op.op == OP_END) op = (Op){.op = OP_JUMP, .k = end};
        APPEND(arena, *ops, op);
    }
    APPEND(arena, *ops, (Op){.op = OP_LABEL, .k = end});
}

/* Such as the defaults of a function that takes many arguments, which then leave little of it. */
static bool has_many_constants(const Function *caller, const Op *call) {
    enum { MANY = 5 };
    uint32_t count = 0;
    for (const Op *op = call; op > caller->ops.items && call - op < 2 * (ptrdiff_t)call->c;) {
        op--;
        if (op->a - call->b < call->c) count += op->op == OP_CONSTANT ? 1 : op->op == OP_ZERO ? op->c : 0;
    }
    return count >= MANY && 2 * count > call->c;
}

static bool is_worth_inlining(const Function *caller, const Op *call, uint32_t base, bool is_in_loop) {
    Function *callee = call->callee;
    uint32_t size = callee->ops.count + call->c + call->results;
    if (callee->gathers || base + callee->registers > CT_MAX_CELLS || size > MOST_IF_IT_PAYS) return false;
    if (size <= MOST_INLINED) return true;
    if (callee->copied > MOST_COPIED || !(is_in_loop || caller->repeats || has_many_constants(caller, call)))
        return false;
    callee->copied += size;
    return true;
}

/* For each label, the last jump to it. */
static uint32_t *find_last_jumps(Arena *arena, const Function *function) {
    uint32_t *jumps = NEW_ARRAY(arena, uint32_t, function->labels);
    for (uint32_t i = 0; i < function->ops.count; i++)
        if (function->ops.items[i].op == OP_JUMP) jumps[function->ops.items[i].k] = i;
    return jumps;
}

bool inline_calls(Arena *arena, Function *function) {
    Ops ops = {0};
    const uint32_t *last_jumps = find_last_jumps(arena, function);
    uint32_t base = function->registers, end_of_loops = 0;
    bool changed = false;
    for (uint32_t i = 0; i < function->ops.count; i++) {
        const Op *op = &function->ops.items[i];
        if (op->op == OP_LABEL && last_jumps[op->k] > end_of_loops) end_of_loops = last_jumps[op->k];
        bool inlines =
            op->op == OP_CALL && ops.count < LARGEST_CALLER && is_worth_inlining(function, op, base, i < end_of_loops);
        if (inlines && !changed)
            for (uint32_t earlier = 0; earlier < i; earlier++) APPEND(arena, ops, function->ops.items[earlier]);
        changed |= inlines;
        if (inlines)
            inline_call(arena, function, &ops, op, base);
        else if (changed)
            APPEND(arena, ops, *op);
    }
    if (changed) function->ops = ops;
    return changed;
}
