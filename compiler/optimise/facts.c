#include "facts.h"
#include "vm/format/arithmetic.h"

Walk begin_walk(Arena *scratch, const Function *function) {
    Walk walk = {function, NEW_ARRAY(scratch, Fact, function->registers + 1),
                 NEW_ARRAY(scratch, LabelFacts, function->labels), .is_reached = true};
    for (uint32_t r = 0; !(function->flags & CT_FUNCTION_FRAME) && r < function->parameters; r++)
        walk.facts[r].is_finite = true;
    for (uint32_t i = 0; function->labels && i < function->ops.count; i++) {
        Op *op = &function->ops.items[i];
        Use use = use_of(op, 0);
        for (uint32_t r = 0; use.writes && r < use.count; r++) walk.facts[op->a + r].last_write = i + 1;
        if (op->op == OP_LABEL) walk.labels[op->k].place = i + 1;
        if (is_jump(op->op)) walk.labels[op->k].jumps++;
        if (op->op == OP_JUMP && walk.labels[op->k].place) walk.labels[op->k].is_loop = true;
    }
    return walk;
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

static Knowledge knowledge_from(const Op *op) {
    switch (op->op) {
    case OP_CONSTANT:
    case OP_ZERO: return IS_CONSTANT;
    case OP_MOVE: return IS_COPY;

    case OP_ATTRIBUTE: return IS_ATTRIBUTE;
    case OP_LOAD: return IS_READ;
    case OP_NATIVE: return op->k == NATIVE_OWNER || op->k == NATIVE_CASTER ? IS_READ : UNKNOWN;
    default: return UNKNOWN;
    }
}

static void learn(Walk *walk, Op *op) {
    Fact *facts = walk->facts;
    Use use = use_of(op, 0);
    if (op->op == OP_FINITE) facts[op->a].is_finite = true, facts[op->a].checked = walk->now;
    if (is_jump(op->op) && !walk->labels[op->k].earliest_jump) walk->labels[op->k].earliest_jump = walk->now;
    if (cti_is_terminal(op->op)) walk->is_reached = false;
    if (effect_of(op) >= EFFECT_WRITES) walk->world_changed = walk->now;
    if (!use.writes) return;
    Fact fact = {knowledge_from(op),
                 walk->now,
                 0,
                 op->b,
                 walk->now,
                 gives_finite(op, facts),
                 floors(walk, op) || (op->op == OP_MOVE && facts[op->b].is_floored),
                 op->op == OP_CONSTANT ? op->value : (ct_value){0}};
    for (Fact *written = facts + op->a; written < facts + op->a + use.count; written++) {
        fact.last_write = written->last_write;
        *written = fact;
    }
}

static void join(Walk *walk, const LabelFacts *label) {
    uint32_t earliest = label->earliest_jump ? label->earliest_jump : UINT32_MAX,
             loop = label->is_loop ? walk->now : UINT32_MAX;
    for (Fact *fact = walk->facts, *end = fact + walk->function->registers; fact < end; fact++) {
        if (fact->checked > earliest || fact->last_write > loop) fact->is_finite = fact->is_floored = false;
        if (fact->written > earliest || fact->last_write > loop ||
            (fact->kind >= IS_COPY && walk->facts[fact->source].last_write > loop))
            fact->kind = UNKNOWN;
    }
    if (label->is_loop) walk->world_changed = walk->now;
}

/* Loops are entered at the top, so what is not reached on the way down never is. */
Op *walk_on(Walk *walk) {
    Op *ops = walk->function->ops.items;
    if (walk->now) learn(walk, &ops[walk->now - 1]);
    while (walk->now < walk->function->ops.count) {
        Op *op = &ops[walk->now++];
        if (op->op == OP_LABEL) {
            const LabelFacts *label = &walk->labels[op->k];
            if (label->earliest_jump || label->is_loop) join(walk, label), walk->last_label = walk->now;
            walk->is_reached |= label->earliest_jump != 0;
        }
        if (walk->is_reached) return op;
    }
    return NULL;
}
