/* What is known of each register, in a walk over a function in order.
 *
 * It dates from the instruction that wrote the register. Where jumps join, only what was known before the earliest of
 * them still holds; and at the top of a loop, only what nothing further down writes. Instructions count from 1. */
#ifndef CANTRIP_FACTS_H
#define CANTRIP_FACTS_H

#include "ir.h"

/* Those from IS_COPY on hold only while their `source` register is unchanged. */
typedef enum Knowledge { UNKNOWN, IS_CONSTANT, IS_READ, IS_COPY, IS_ATTRIBUTE } Knowledge;

typedef struct Fact {
    Knowledge kind;
    uint32_t written;
    uint32_t last_write; /* in the whole function */
    uint32_t source;
    uint32_t checked; /* since when `is_finite` has held */
    bool is_finite;
    bool is_floored; /* it is `max` of something and 0 */
    ct_value value;
} Fact;

typedef struct LabelFacts {
    uint32_t place, earliest_jump, jumps;
    bool is_loop;
} LabelFacts;

typedef struct Walk {
    const Function *function;
    Fact *facts;
    LabelFacts *labels;
    uint32_t now;
    uint32_t world_changed; /* the last instruction after which the world may have */
    uint32_t last_label;
    bool is_reached;
} Walk;

Walk begin_walk(Arena *scratch, const Function *function);

/* The next instruction that can run, or NULL. It first takes in the one before, as that now is. */
Op *walk_on(Walk *walk);

/* Whether a fact of this kind is known of a register, and what it rests on is as it was. */
static inline bool is_known(const Walk *walk, uint32_t r, Knowledge kind) {
    const Fact *fact = &walk->facts[r];
    return fact->kind == kind && (kind < IS_COPY || walk->facts[fact->source].written < fact->written) &&
           ((kind != IS_READ && kind != IS_ATTRIBUTE) || walk->world_changed < fact->written);
}

static inline bool floors(const Walk *walk, const Op *op) {
    return op->op == OP_MAX && is_known(walk, op->c, IS_CONSTANT) && !walk->facts[op->c].value.bits;
}

/* Turns a jump that picks the lesser or the greater of the two nums that it has compared into MIN or MAX. */
bool choose_without_jump(const Walk *walk, Op *jump);

#endif
