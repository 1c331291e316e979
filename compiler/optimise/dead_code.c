/* Drops what nothing reads, and has a value computed straight into the register that it was moved to. */
#include "ir.h"

#include <string.h>

enum { MOST_PASSES = 32 };

typedef struct Liveness {
    size_t words;
    uint64_t *at_labels, *now;
} Liveness;

static bool is_live(const Liveness *live, uint32_t r) { return live->now[r / 64] >> r % 64 & 1; }

static bool is_unread(const Liveness *live, Op *op) {
    for (uint32_t i = 0, count = use_of(op, 0).count; i < count; i++)
        if (is_live(live, op->a + i)) return false;
    return true;
}

static bool is_dead(const Liveness *live, Op *op) {
    return op->op < OP_COUNT && effect_of(op) <= EFFECT_READS && is_unread(live, op);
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

/* Whether `a` can stand for `t` in an instruction, which lies between the making of `t` and `a = t`. */
static bool allows_renaming(Op *op, uint32_t t, uint32_t a) {
    for (int operand = 0; operand < 3; operand++) {
        Use use = use_of(op, operand);
        if (covers(use, a) || (covers(use, t) && (use.count > 1 || use.writes))) return false;
    }
    return op->op != OP_LABEL && !is_jump(op->op) && !cti_is_terminal(op->op);
}

/* `t = ...; ...; a = t`, where nothing later reads t, and nothing between touches a. */
static bool retarget(const Liveness *live, Op *first, Op *move) {
    enum { FARTHEST = 24 };
    uint32_t t = move->b;
    if (move->op != OP_MOVE || is_live(live, t)) return false;
    for (Op *maker = move; maker > first && move - maker < FARTHEST;) {
        Use made = use_of(--maker, 0);
        if (made.count != 1 || made.reads || maker->a != t) {
            if (!allows_renaming(maker, t, move->a)) return false;
            continue;
        }
        maker->a = move->a;
        for (Op *op = maker + 1; op < move; op++)
            for (int operand = 0; operand < 3; operand++)
                if (covers(use_of(op, operand), t)) *use_of(op, operand).first = move->a;
        return true;
    }
    return false;
}

/* `t = not a; jump if t`, where nothing else reads t. */
static bool jump_on_opposite(const Liveness *live, const Op *first, Op *jump) {
    if ((jump->op != OP_JUMP_IF && jump->op != OP_JUMP_UNLESS) || jump == first || jump[-1].op != OP_NOT ||
        jump[-1].a != jump->a || is_live(live, jump->a) ||
        live->at_labels[jump->k * live->words + jump->a / 64] >> jump->a % 64 & 1)
        return false;
    jump->op = jump->op == OP_JUMP_IF ? OP_JUMP_UNLESS : OP_JUMP_IF;
    jump->a = jump[-1].b;
    jump[-1].op = OP_DELETED;
    return true;
}

static bool has_loop(Arena *scratch, const Function *function) {
    bool *is_passed = NEW_ARRAY(scratch, bool, function->labels);
    for (const Op *op = function->ops.items, *end = op + function->ops.count; op < end; op++) {
        if (op->op == OP_LABEL) is_passed[op->k] = true;
        if (op->op == OP_JUMP && is_passed[op->k]) return true;
    }
    return false;
}

bool drop_dead_code(Arena *scratch, Function *function) {
    Op *ops = function->ops.items;
    Liveness live = {.words = function->registers / 64 + 1};
    live.at_labels = NEW_ARRAY(scratch, uint64_t, live.words * function->labels);
    live.now = NEW_ARRAY(scratch, uint64_t, live.words);
    bool grew = has_loop(scratch, function);
    for (int pass = 0; grew && pass < MOST_PASSES; pass++) {
        grew = false;
        for (uint32_t i = function->ops.count; i--;) grew |= step_back(&live, &ops[i]);
    }
    /* Each pass follows a value one more time round a loop. If they do not settle, all is taken to be live there. */
    if (grew) memset(live.at_labels, 0xff, live.words * function->labels * sizeof *live.at_labels);
    bool changed = false;
    for (uint32_t i = function->ops.count; i--;) {
        bool repeats = ops[i].op == OP_PROCEED && i && ops[i - 1].op == OP_PROCEED;
        if (repeats || is_dead(&live, &ops[i]) || retarget(&live, ops, &ops[i])) {
            ops[i].op = OP_DELETED;
            changed = true;
        }
        changed |= jump_on_opposite(&live, ops, &ops[i]);
        if (ops[i].op == OP_CALL) ops[i].is_unread = is_unread(&live, &ops[i]);
        if (ops[i].op == OP_MIN || ops[i].op == OP_MAX) ops[i].is_last_use_of_c = !is_live(&live, ops[i].c);
        step_back(&live, &ops[i]);
    }
    close_gaps(function);
    return changed;
}
