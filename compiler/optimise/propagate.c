/* Folds constants, sees through copies, and decides the jumps that can be decided. */
#include "facts.h"
#include "vm/format/arithmetic.h"

ct_value compute(uint32_t op, ct_value b, ct_value c) {
#define CASE(NAME, number, name, inputs, text) \
    case OP_##NAME: return cti_op_##name(b, c);
    switch (op) {
        CT_ARITHMETIC(CASE)
    default: return b;
    }
}

static bool fold(const Walk *walk, Op *op) {
    const Fact *facts = walk->facts;
    if (op->op == OP_MOVE && op->a == op->b) {
        op->op = OP_DELETED;
    } else if (floors(walk, op) && facts[op->b].is_floored) {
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

static bool read_through_copies(const Walk *walk, Op *op) {
    bool changed = false;
    for (int operand = 0; operand < 3; operand++) {
        Use use = use_of(op, operand);
        if (use.count != 1 || use.writes || !is_known(walk, *use.first, IS_COPY)) continue;
        *use.first = walk->facts[*use.first].source;
        changed = true;
    }
    return changed;
}

/* What was stored last is still in its register. */
static bool forward_store(const Walk *walk, Op *load) {
    if (load->op != OP_LOAD || walk->world_changed <= walk->last_label) return false;
    const Op *store = &walk->function->ops.items[walk->world_changed - 1];
    if (store->op != OP_STORE || store->b != load->b || store->k != load->k ||
        walk->facts[store->a].written > walk->world_changed)
        return false;
    *load = (Op){.op = OP_MOVE, .a = load->a, .b = store->a};
    return true;
}

/* A jump to a test that is sure to jump goes straight on to there. */
static bool thread_jump(const Walk *walk, Op *jump) {
    const Ops *ops = &walk->function->ops;
    if (!is_jump(jump->op) || walk->labels[jump->k].place < walk->now) return false;
    const Op *test = &ops->items[walk->labels[jump->k].place - 1];
    for (; test->op >= OP_LABEL && test + 1 < ops->items + ops->count; test++)
        if (test->op == OP_LABEL && walk->labels[test->k].is_loop) return false; /* a loop is entered at its top */
    if ((test->op != OP_JUMP_IF && test->op != OP_JUMP_UNLESS) || !is_known(walk, test->a, IS_CONSTANT) ||
        (walk->facts[test->a].value.bits != 0) != (test->op == OP_JUMP_IF))
        return false;
    jump->k = test->k;
    walk->labels[jump->k].jumps++;
    return true;
}

bool propagate_values(Arena *scratch, Function *function) {
    Walk walk = begin_walk(scratch, function);
    bool changed = false;
    for (Op *op; (op = walk_on(&walk));) {
        changed |= forward_store(&walk, op);
        changed |= read_through_copies(&walk, op);
        changed |= fold(&walk, op);
        changed |= thread_jump(&walk, op);
        changed |= op->op == OP_JUMP_UNLESS && choose_without_jump(&walk, op);
    }
    return changed;
}
