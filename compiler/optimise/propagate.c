/* Folds constants and sees through copies, in one pass in order.
 *
 * What is known of a register dates from the instruction that wrote it. Where jumps join, only what was known before
 * the earliest of them still holds; and at the top of a loop, only what nothing further down writes. */
#include "ir.h"
#include "vm/format/arithmetic.h"

typedef enum Knowledge { UNKNOWN, IS_CONSTANT, IS_COPY, IS_NEGATION } Knowledge;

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

static bool is_of_source(const Fact *facts, uint32_t r, Knowledge kind) {
    return facts[r].kind == kind && facts[facts[r].source].written < facts[r].written;
}

static bool floors(const Op *op, const Fact *facts) {
    return op->op == OP_MAX && facts[op->c].kind == IS_CONSTANT && !facts[op->c].value.bits;
}

static bool fold(Op *op, const Fact *facts) {
    if (op->op == OP_MOVE && op->a == op->b) {
        op->op = OP_DELETED;
    } else if (floors(op, facts) && facts[op->b].is_floored) {
        *op = (Op){.op = OP_MOVE, .a = op->a, .b = op->b};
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
    } else if ((op->op == OP_JUMP_IF || op->op == OP_JUMP_UNLESS) && is_of_source(facts, op->a, IS_NEGATION)) {
        *op = (Op){.op = op->op == OP_JUMP_IF ? OP_JUMP_UNLESS : OP_JUMP_IF, .a = facts[op->a].source, .k = op->k};
    } else if (op->op == OP_NATIVE && op->k == NATIVE_DRAIN && facts[op->b + 1].kind == IS_CONSTANT &&
               facts[op->b + 1].value.bits) {
        *op = (Op){OP_DRAIN,
                   op->a,
                   op->b,
                   op->b + 2,
                   (uint32_t)facts[op->b + 1].value.bits,
                   .is_ignored = op->is_ignored,
                   .place = op->place};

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
        if (use.count != 1 || use.writes || !is_of_source(facts, *use.first, IS_COPY)) continue;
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
        fact->kind = op->op == OP_CONSTANT || op->op == OP_ZERO ? IS_CONSTANT
                     : op->op == OP_MOVE                        ? IS_COPY
                     : op->op == OP_NOT                         ? IS_NEGATION
                                                                : UNKNOWN;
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
        if (is_loop && (fact->last_write > now || (fact->kind >= IS_COPY && facts[fact->source].last_write > now)))
            fact->kind = UNKNOWN;
    }
}

/* The last store, while nothing can have changed its slot. */
typedef struct Stored {
    const Op *store;
    uint32_t when;
} Stored;

typedef struct Walk {
    Fact *facts;
    uint32_t registers;
    uint32_t *earliest_jumps, *places; /* by label, and counting from 1 */
    bool *loops;
    bool is_reached;
    Stored stored;
} Walk;

static Walk begin_walk(Arena *scratch, const Function *function) {
    Walk walk = {NEW_ARRAY(scratch, Fact, function->registers + 1),
                 function->registers,
                 NEW_ARRAY(scratch, uint32_t, function->labels),
                 NEW_ARRAY(scratch, uint32_t, function->labels),
                 NEW_ARRAY(scratch, bool, function->labels),
                 true,
                 {NULL, 0}};
    for (uint32_t r = 0; !(function->flags & CT_FUNCTION_FRAME) && r < function->parameters; r++)
        walk.facts[r].is_finite = true;
    for (uint32_t i = 0; i < function->ops.count; i++) {
        Op *op = &function->ops.items[i];
        Use use = use_of(op, 0);
        for (uint32_t r = 0; use.writes && r < use.count; r++) walk.facts[op->a + r].last_write = i + 1;
        if (op->op == OP_LABEL) walk.places[op->k] = i + 1;
        if (op->op == OP_JUMP && walk.places[op->k]) walk.loops[op->k] = true;
    }
    return walk;
}

/* Returns whether the instruction can run at all. Loops are entered at the top. */
static bool arrive(Walk *walk, const Op *op, uint32_t now) {
    if (op->op != OP_LABEL) return walk->is_reached;
    walk->stored.store = NULL;
    uint32_t earliest = walk->earliest_jumps[op->k];
    if (earliest || walk->loops[op->k]) join(walk->facts, walk->registers, earliest, walk->loops[op->k], now);
    return walk->is_reached |= earliest != 0;
}

static void leave(Walk *walk, Op *op, uint32_t now) {
    if (is_jump(op->op) && !walk->earliest_jumps[op->k]) walk->earliest_jumps[op->k] = now;
    if (cti_is_terminal(op->op)) walk->is_reached = false;
    if (effect_of(op) >= EFFECT_WRITES) walk->stored = (Stored){op->op == OP_STORE ? op : NULL, now};
    learn(op, walk->facts, now);
}

static bool forward_store(const Walk *walk, Op *load) {
    const Op *store = walk->stored.store;
    if (load->op != OP_LOAD || !store || store->b != load->b || store->k != load->k ||
        walk->facts[store->a].written > walk->stored.when)
        return false;
    *load = (Op){.op = OP_MOVE, .a = load->a, .b = store->a};
    return true;
}

/* A jump to a test that is sure to jump goes straight on to there. */
static bool thread_jump(const Walk *walk, const Ops *ops, Op *jump, uint32_t now) {
    if (!is_jump(jump->op) || walk->places[jump->k] < now) return false;
    const Op *test = &ops->items[walk->places[jump->k] - 1];
    while (test->op >= OP_LABEL && test + 1 < ops->items + ops->count) test++;
    if ((test->op != OP_JUMP_IF && test->op != OP_JUMP_UNLESS) || walk->facts[test->a].kind != IS_CONSTANT ||
        (walk->facts[test->a].value.bits != 0) != (test->op == OP_JUMP_IF))
        return false;
    jump->k = test->k;
    return true;
}

bool propagate_values(Arena *scratch, Function *function) {
    Walk walk = begin_walk(scratch, function);
    bool changed = false;
    for (uint32_t i = 0; i < function->ops.count; i++) {
        Op *op = &function->ops.items[i];
        if (!arrive(&walk, op, i + 1)) continue;
        changed |= forward_store(&walk, op);
        changed |= read_through_copies(op, walk.facts);
        changed |= fold(op, walk.facts);
        changed |= thread_jump(&walk, &function->ops, op, i + 1);
        leave(&walk, op, i + 1);
    }
    return changed;
}

bool bring_constants_near(Arena *scratch, Function *function) {
    Walk walk = begin_walk(scratch, function);
    Ops ops = {0};
    for (uint32_t i = 0, block = 0; i < function->ops.count; i++) {
        Op *op = &function->ops.items[i];
        bool runs = arrive(&walk, op, i + 1);
        for (int operand = 1; runs && cti_is_arithmetic(op->op) && operand < 3; operand++) {
            Use use = use_of(op, operand);
            const Fact *fact = &walk.facts[*use.first];
            if (use.count && fact->kind == IS_CONSTANT && fact->written <= block)
                APPEND(scratch, ops, (Op){.op = OP_CONSTANT, .a = *use.first, .value = fact->value});
        }
        APPEND(scratch, ops, *op);
        if (op->op == OP_LABEL || is_jump(op->op)) block = i + 1;
        if (runs) leave(&walk, op, i + 1);
    }
    bool changed = ops.count != function->ops.count;
    function->ops = ops;
    return changed;
}
