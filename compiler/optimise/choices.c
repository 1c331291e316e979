/* Finds `min`, `max` and `clamp` where they are written out as choices, which would cost jumps. */
#include "facts.h"

/* Whether an instruction gives its `a` the value that a register has now. */
static bool assigns(const Walk *walk, const Op *op, uint32_t r) {
    if (op->op == OP_CONSTANT) return is_known(walk, r, IS_CONSTANT) && walk->facts[r].value.bits == op->value.bits;
    return op->op == OP_MOVE && op->b == r;
}

static const Op *past_labels(const Op *op) {
    while (op->op >= OP_LABEL) op++;
    return op;
}

static const Op *landing_of(const Walk *walk, const Op *jump) {
    return past_labels(&walk->function->ops.items[walk->labels[jump->k].place - 1]);
}

static bool leads_to(const Walk *walk, const Op *op, const Op *end) {
    op = past_labels(op);
    return op == end || (op->op == OP_JUMP && landing_of(walk, op) == end);
}

/* Whether the other way, at `other`, puts a bound on the other side of what `first` has bounded. It can then follow. */
static bool bounds_other_side(const Walk *walk, const Op *first, const Op *other, const Op *end) {
    const Op *second = other + 1;
    if (other->op != OP_CONSTANT || second->op != (first->op == OP_MAX ? OP_MIN : OP_MAX) ||
        !second->is_last_use_of_c || !is_known(walk, first->c, IS_CONSTANT))
        return false;
    double bound = walk->facts[first->c].value.num;
    return second->a == first->a && second->b == first->b && second->c == other->a && other->a != first->a &&
           other->a != first->b && leads_to(walk, second + 1, end) &&
           (first->op == OP_MAX ? bound <= other->value.num : bound >= other->value.num);
}

/* `if b < c { a = one of them } else { a = the other }`. The last part is missing where `a` is the other. */
bool choose_without_jump(const Walk *walk, Op *jump) {
    Op *ops = walk->function->ops.items, *test = jump - (jump > ops), *then = jump + 1;
    if (test->op != OP_LESS || test->a != jump->a || test->a == test->b || test->a == test->c) return false;
    bool takes_greater = assigns(walk, then, test->c);
    if (!takes_greater && !assigns(walk, then, test->b)) return false;
    Op pick = {takes_greater ? OP_MAX : OP_MIN, then->a, takes_greater ? test->b : test->c,
               takes_greater ? test->c : test->b, .place = jump->place};
    Op *other = &ops[walk->labels[jump->k].place];
    if (other == then + 2 && then[1].op == OP_LABEL) {
        if (pick.a != pick.b) return false;
    } else if (then[1].op != OP_JUMP || other != then + 3 || walk->labels[then[1].k].is_loop) {
        return false;
    } else if (!(assigns(walk, other, pick.b) && other->a == pick.a &&
                 leads_to(walk, other + 1, landing_of(walk, then + 1)))) {
        if (walk->labels[jump->k].jumps > 1 || !bounds_other_side(walk, &pick, other, landing_of(walk, then + 1)))
            return false;
        then[1].op = OP_DELETED;
        other[1].b = pick.a;
    }
    *jump = pick;
    then->op = OP_DELETED;
    return true;
}
