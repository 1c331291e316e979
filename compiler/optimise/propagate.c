/* Folds constants and sees through copies, in one pass in order.
 *
 * What is known of a register dates from the instruction that wrote it. Where jumps join, only what was known before
 * the earliest of them still holds; and at the top of a loop, only what nothing further down writes. */
#include "ir.h"
#include "vm/format/arithmetic.h"

typedef enum Knowledge { UNKNOWN, IS_CONSTANT, IS_COPY } Knowledge;

typedef struct Fact {
    Knowledge kind;
    uint32_t written;    /* the instruction, counting from 1 */
    uint32_t last_write; /* in the whole function */
    uint32_t source;
    uint32_t checked; /* since when `is_finite` has held */
    bool is_finite;
    bool is_floored; /* it is `max` of something and 0 */
    ct_value value;
} Fact;

ct_value compute(uint32_t op, ct_value b, ct_value c) {
#define CASE(NAME, number, name, inputs, text) \
    case OP_##NAME: return cti_op_##name(b, c);
    switch (op) {
        CT_ARITHMETIC(CASE)
    default: return b;
    }
}

static bool is_copy(const Fact *facts, uint32_t r) {
    return facts[r].kind == IS_COPY && facts[facts[r].source].written < facts[r].written;
}

static bool floors(const Op *op, const Fact *facts) {
    return op->op == OP_MAX && facts[op->c].kind == IS_CONSTANT && !facts[op->c].value.bits;
}

static bool fold(Op *op, const Fact *facts) {
    if (op->op == OP_MOVE && op->a == op->b) {
        op->op = OP_DELETED;
    } else if (op->op == OP_MOVE || cti_is_arithmetic(op->op)) {
        bool binary = cti_opcodes[op->op].operands[2] == OPERAND_IN;
        if (facts[op->b].kind != IS_CONSTANT || (binary && facts[op->c].kind != IS_CONSTANT)) return false;
        ct_value value = compute(op->op, facts[op->b].value, facts[op->c].value);
        /* The bits of a number that is not finite differ between machines, and the pack's must not. */
        bool is_num = op->op <= OP_ATAN2;
        if (is_num && !cti_is_finite(value.num)) return false;
        *op = (Op){.op = OP_CONSTANT, .a = op->a, .value = value};
    } else if ((op->op == OP_JUMP_IF || op->op == OP_JUMP_UNLESS) && facts[op->a].kind == IS_CONSTANT) {
        bool taken = (facts[op->a].value.bits != 0) == (op->op == OP_JUMP_IF);
        *op = (Op){.op = taken ? OP_JUMP : OP_DELETED, .k = op->k};
    } else if (op->op == OP_NATIVE && op->k == NATIVE_DRAIN && facts[op->b + 1].kind == IS_CONSTANT &&
               facts[op->b + 1].value.bits) {
        *op = (Op){OP_DRAIN, op->a, op->b, op->b + 2, (uint32_t)facts[op->b + 1].value.bits, .place = op->place};
    } else if (floors(op, facts) && facts[op->b].is_floored) {
        *op = (Op){.op = OP_MOVE, .a = op->a, .b = op->b};
    } else if (op->op == OP_FINITE && facts[op->a].is_finite) {
        op->op = OP_DELETED;
    } else {
        return false;
    }
    return true;
}

static bool read_through_copies(Op *op, const Fact *facts) {
    bool changed = false;
    for (int operand = 0; operand < 3; operand++) {
        Use use = use_of(op, operand);
        if (use.count != 1 || use.writes || !is_copy(facts, *use.first)) continue;
        *use.first = facts[*use.first].source;
        changed = true;
    }
    return changed;
}

/* Whatever was stored or passed on has been checked, so only arithmetic can make a num that is not finite. */
static bool gives_finite(const Op *op, const Fact *facts) {
    if (op->op == OP_CONSTANT) return cti_is_finite(op->value.num);
    if (op->op == OP_MIN || op->op == OP_MAX) return facts[op->b].is_finite && facts[op->c].is_finite;
    if (op->op == OP_MOVE || op->op == OP_NEGATE || (op->op >= OP_ABS && op->op <= OP_ROUND))
        return facts[op->b].is_finite;
    return op->op == OP_ATTRIBUTE || op->op == OP_LOAD || op->op == OP_GET_FIELD || op->op == OP_NATIVE ||
           op->op == OP_CALL || op->op == OP_DRAIN;
}

static void learn(Op *op, Fact *facts, uint32_t now) {
    Use use = use_of(op, 0);
    bool is_finite = gives_finite(op, facts),
         is_floored = floors(op, facts) || (op->op == OP_MOVE && facts[op->b].is_floored);
    if (op->op == OP_FINITE) facts[op->a].is_finite = true, facts[op->a].checked = now;
    for (uint32_t i = 0; use.writes && i < use.count; i++) {
        Fact *fact = &facts[op->a + i];
        fact->kind = op->op == OP_CONSTANT || op->op == OP_ZERO ? IS_CONSTANT : op->op == OP_MOVE ? IS_COPY : UNKNOWN;
        fact->is_finite = is_finite;
        fact->is_floored = is_floored;
        fact->checked = now;
        fact->written = now;
        fact->source = op->b;
        fact->value = op->op == OP_CONSTANT ? op->value : (ct_value){0};
    }
}

static void join(Fact *facts, uint32_t count, uint32_t earliest_jump, bool is_loop, uint32_t now) {
    for (uint32_t r = 0; r < count; r++) {
        Fact *fact = &facts[r];
        if (earliest_jump && fact->written > earliest_jump) fact->kind = UNKNOWN;
        if ((earliest_jump && fact->checked > earliest_jump) || (is_loop && fact->last_write > now))
            fact->is_finite = fact->is_floored = false;
        if (is_loop && (fact->last_write > now || (fact->kind == IS_COPY && facts[fact->source].last_write > now)))
            fact->kind = UNKNOWN;
    }
}

bool propagate_values(Arena *scratch, Function *function) {
    Fact *facts = NEW_ARRAY(scratch, Fact, function->registers + 1);
    uint32_t *earliest_jumps = NEW_ARRAY(scratch, uint32_t, function->labels);
    bool *seen = NEW_ARRAY(scratch, bool, function->labels), *loops = NEW_ARRAY(scratch, bool, function->labels),
         changed = false;
    for (uint32_t r = 0; !(function->flags & CT_FUNCTION_FRAME) && r < function->parameters; r++)
        facts[r].is_finite = true;
    for (uint32_t i = 0; i < function->ops.count; i++) {
        Op *op = &function->ops.items[i];
        Use use = use_of(op, 0);
        for (uint32_t r = 0; use.writes && r < use.count; r++) facts[op->a + r].last_write = i + 1;
        if (op->op == OP_LABEL) seen[op->k] = true;
        if (op->op == OP_JUMP && seen[op->k]) loops[op->k] = true;
    }
    for (uint32_t i = 0; i < function->ops.count; i++) {
        Op *op = &function->ops.items[i];
        if (op->op == OP_LABEL) join(facts, function->registers, earliest_jumps[op->k], loops[op->k], i + 1);
        changed |= read_through_copies(op, facts);
        changed |= fold(op, facts);
        if (is_jump(op->op) && !earliest_jumps[op->k]) earliest_jumps[op->k] = i + 1;
        learn(op, facts, i + 1);
    }
    return changed;
}
