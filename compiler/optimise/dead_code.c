/* Drops what nothing reads, and has a value computed straight into the register that it was moved to. */
#include "ir.h"

#include <string.h>

typedef struct Liveness {
    size_t words;
    uint64_t *at_labels, *now;
} Liveness;

static bool is_live(const Liveness *live, uint32_t r) { return live->now[r / 64] >> r % 64 & 1; }

static bool is_dead(const Liveness *live, Op *op) {
    Use use = use_of(op, 0);
    if (op->op >= OP_COUNT || effect_of(op) > EFFECT_READS) return false;
    for (uint32_t i = 0; i < use.count; i++)
        if (is_live(live, op->a + i)) return false;
    return true;
}

/* Takes what is live after an instruction to what is live before it. Returns whether a label learned more. */
static bool step_back(Liveness *live, Op *op) {
    size_t size = live->words * sizeof(uint64_t);
    uint64_t *at_label = is_jump(op->op) || op->op == OP_LABEL ? live->at_labels + op->k * live->words : NULL;
    if (op->op == OP_LABEL) {
        bool grew = memcmp(at_label, live->now, size) != 0;
        memcpy(at_label, live->now, size);
        return grew;
    }
    if (cti_is_terminal(op->op)) memset(live->now, 0, size);
    for (size_t i = 0; at_label && i < live->words; i++) live->now[i] |= at_label[i];
    if (is_dead(live, op)) return false;
    for (int operand = 0; operand < 3; operand++) {
        Use use = use_of(op, operand);
        for (uint32_t r = *use.first; r < *use.first + use.count; r++) {
            uint64_t bit = UINT64_C(1) << r % 64;
            live->now[r / 64] = use.reads ? live->now[r / 64] | bit : live->now[r / 64] & ~bit;
        }
    }
    return false;
}

/* `t = ...; [FINITE t;] a = t`, where nothing else reads t. */
static bool retarget(const Liveness *live, Op *first, Op *move) {
    if (move->op != OP_MOVE || move == first || is_live(live, move->b)) return false;
    Op *check = move[-1].op == OP_FINITE && move[-1].a == move->b && move - 1 != first ? move - 1 : NULL,
       *maker = check ? check - 1 : move - 1;
    Use use = use_of(maker, 0);
    if (use.count != 1 || use.reads || maker->a != move->b) return false;
    maker->a = move->a;
    if (check) check->a = move->a;
    return true;
}

bool drop_dead_code(Arena *scratch, Function *function) {
    Op *ops = function->ops.items;
    Liveness live = {.words = function->registers / 64 + 1};
    live.at_labels = NEW_ARRAY(scratch, uint64_t, live.words * function->labels);
    live.now = NEW_ARRAY(scratch, uint64_t, live.words);
    for (bool grew = function->labels; grew;) {
        grew = false;
        for (uint32_t i = function->ops.count; i--;) grew |= step_back(&live, &ops[i]);
    }
    bool changed = false;
    for (uint32_t i = function->ops.count; i--;) {
        bool repeats = ops[i].op == OP_PROCEED && i && ops[i - 1].op == OP_PROCEED;
        if (repeats || is_dead(&live, &ops[i]) || retarget(&live, ops, &ops[i])) {
            ops[i].op = OP_DELETED;
            changed = true;
        }
        step_back(&live, &ops[i]);
    }
    return changed;
}
