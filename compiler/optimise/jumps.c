/* Shortens chains of jumps, and drops the code that none reaches. */
#include "ir.h"

/* The first instruction that runs from `at` on. A function always ends with one. */
static uint32_t landing(const Ops *ops, uint32_t at) {
    while (at + 1 < ops->count && ops->items[at].op >= OP_LABEL) at++;
    return at;
}

/* A jump may not go on past the top of a loop, which nothing else might then reach. */
static bool lands_on_loop(const Ops *ops, uint32_t at, const bool *is_loop) {
    for (uint32_t end = landing(ops, at); at < end; at++)
        if (ops->items[at].op == OP_LABEL && is_loop[ops->items[at].k]) return true;
    return false;
}

static bool shorten_jump(Ops *ops, uint32_t at, const uint32_t *places, const bool *is_loop) {
    Op *jump = &ops->items[at];
    uint32_t to = landing(ops, places[jump->k]);
    const Op *target = &ops->items[to];
    if (places[jump->k] < at) return false; /* going back costs fuel, so it stays as it is */
    if (to == landing(ops, at + 1))
        jump->op = OP_DELETED;
    else if (jump->op != OP_JUMP && jump[1].op == OP_JUMP && places[jump[1].k] > at && to == landing(ops, at + 2))
        *jump = (Op){.op = jump->op == OP_JUMP_IF ? OP_JUMP_UNLESS : OP_JUMP_IF, .a = jump->a, .k = jump[1].k},
        jump[1].op = OP_DELETED;
    else if ((target->op == OP_JUMP || (target->op == jump->op && target->a == jump->a)) && places[target->k] > to &&
             !lands_on_loop(ops, places[jump->k], is_loop))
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
    bool *is_loop = NEW_ARRAY(scratch, bool, function->labels);
    for (uint32_t i = 0; i < ops->count; i++) {
        const Op *op = &ops->items[i];
        if (op->op == OP_LABEL) places[op->k] = i;
        if (op->op == OP_LABEL || op->op == OP_JUMP) is_loop[op->k] = op->op == OP_JUMP; /* whichever comes last */
    }
    /* Loops are entered at the top, so one pass in order finds all that can be reached. */
    for (uint32_t i = 0; i < ops->count; i++) {
        Op *op = &ops->items[i];
        if (op->op == OP_LABEL) reached |= used[op->k];
        if (!reached) {
            changed |= op->op != OP_DELETED;
            op->op = OP_DELETED;
            continue;
        }
        if (is_jump(op->op)) changed |= shorten_jump(ops, i, places, is_loop);
        if (is_jump(op->op)) used[op->k] = true;
        if (cti_is_terminal(op->op)) reached = false;
    }
    for (uint32_t i = 0; i < ops->count; i++)
        if (ops->items[i].op == OP_LABEL && !used[ops->items[i].k]) ops->items[i].op = OP_DELETED;
    close_gaps(function);
    return changed;
}
