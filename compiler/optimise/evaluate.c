/* Works out, while compiling, the values that must be constants. */
#include "ir.h"
#include "vm/format/arithmetic.h"

#include <string.h>

enum { MOST_STEPS = 1000000, CELLS_IN_STEP = 16 };

static bool run(const Function *function, const ct_value *arguments, ct_value *results, uint32_t *steps);

static bool step(const Op *op, ct_value *r, uint32_t *steps) {
    if (op->op == OP_ZERO || op->op == OP_MOVE_RUN) *steps += op->c / CELLS_IN_STEP;
    switch (op->op) {
    case OP_MARK:
    case OP_LABEL: return true;
    case OP_CONSTANT: r[op->a] = op->value; return true;
    case OP_ZERO: memset(r + op->a, 0, op->c * sizeof *r); return true;
    case OP_MOVE_RUN: memmove(r + op->a, r + op->b, op->c * sizeof *r); return true;
    case OP_FINITE: return cti_is_finite(r[op->a].num);
    case OP_CALL: return run(op->callee, r + op->b, r + op->a, steps);
    default:
        if (op->op != OP_MOVE && !cti_is_arithmetic(op->op)) return false;
        r[op->a] = compute(op->op, r[op->b], r[op->c]);
        return true;
    }
}

static bool run(const Function *function, const ct_value *arguments, ct_value *results, uint32_t *steps) {
    Arena scratch = {0};
    ct_value *r = NEW_ARRAY(&scratch, ct_value, function->registers + 1);
    uint32_t *places = NEW_ARRAY(&scratch, uint32_t, function->labels);
    const Op *ops = function->ops.items, *op = ops;
    for (uint32_t i = 0; i < function->ops.count; i++)
        if (ops[i].op == OP_LABEL) places[ops[i].k] = i;
    if (arguments) memcpy(r, arguments, function->parameters * sizeof *r);
    for (*steps += 100 + (function->ops.count + function->registers) / CELLS_IN_STEP; ++*steps < MOST_STEPS; op++) {
        if (!is_jump(op->op) && !step(op, r, steps)) break;
        if (op->op == OP_JUMP || (is_jump(op->op) && (r[op->a].bits != 0) == (op->op == OP_JUMP_IF)))
            op = ops + places[op->k];
    }
    bool returned = op->op == OP_RETURN;
    if (returned) memcpy(results, r + op->a, op->c * sizeof *r);
    arena_free(&scratch);
    return returned;
}

bool evaluate(const Function *function, ct_value *results, uint32_t *steps) {
    return run(function, NULL, results, steps);
}
