/* Gets a constant, a variable or an attribute again just before the arithmetic that reads it, if that lies past a jump.
 * The loader makes one step of the two, and the first getting is then most often dead. */
#include "facts.h"

static const Op *writer_of(const Walk *walk, uint32_t r) {
    return &walk->function->ops.items[walk->facts[r].written - 1];
}

/* The loader needs no register for the owner or the caster either. */
static void name_unit_again(Arena *scratch, const Walk *walk, Ops *ops, uint32_t r) {
    if (is_known(walk, r, IS_READ) && writer_of(walk, r)->op == OP_NATIVE) APPEND(scratch, *ops, *writer_of(walk, r));
}

static void get_again(Arena *scratch, const Walk *walk, Ops *ops, uint32_t r) {
    if (is_known(walk, r, IS_CONSTANT)) {
        APPEND(scratch, *ops, (Op){.op = OP_CONSTANT, .a = r, .value = walk->facts[r].value});
    } else if (is_known(walk, r, IS_ATTRIBUTE) || (is_known(walk, r, IS_READ) && writer_of(walk, r)->op == OP_LOAD &&
                                                   writer_of(walk, r)->b != CT_WORLD_DEPTH)) {
        if (writer_of(walk, r)->op == OP_ATTRIBUTE) name_unit_again(scratch, walk, ops, walk->facts[r].source);
        APPEND(scratch, *ops, *writer_of(walk, r));
    }
}

bool bring_operands_near(Arena *scratch, Function *function) {
    Walk walk = begin_walk(scratch, function);
    Ops ops = {0};
    uint32_t block = 0;
    for (Op *op; (op = walk_on(&walk));) {
        if (op->op == OP_ATTRIBUTE && walk.facts[op->b].written + 1 != walk.now)
            name_unit_again(scratch, &walk, &ops, op->b);
        for (int operand = 1; cti_is_arithmetic(op->op) && operand < 3; operand++) {
            Use use = use_of(op, operand);
            if (use.count && walk.facts[*use.first].written <= block) get_again(scratch, &walk, &ops, *use.first);
        }
        APPEND(scratch, ops, *op);
        if (op->op == OP_LABEL || is_jump(op->op)) block = walk.now;
    }
    bool changed = ops.count != function->ops.count;
    function->ops = ops;
    return changed;
}
