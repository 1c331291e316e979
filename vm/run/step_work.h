/* The work of the steps that come in many forms, or that are part of a pair or a triple. These are pieces of
 * `interpret`, and use its variables, its labels and its ways to go on. */
#ifndef CT_STEP_WORK_H
#define CT_STEP_WORK_H

/* clang-format off */
/* Operands and results, by their Whence. */
#define BASE_a in->bases[0]
#define BASE_b in->bases[1]
#define BASE_c in->bases[2]
#define IN_R(operand) r[in->operand]
#define IN_A(operand) ((ct_value){.num = accumulator})
#define IN_M(operand) bases[BASE_##operand][in->operand]
#define IN_K(operand) in->value
#define FOUND_UNIT units[BASE_b]

/* ---- Calculations and tests ---- */

#define CHECK_A
#define CHECK_R if (!CT_LIKELY(cti_is_finite(accumulator))) goto not_finite
#define CHECK_M if (!CT_LIKELY(cti_is_finite(accumulator))) goto fails_check
#define KEEP_A
#define KEEP_R IN_R(a).num = accumulator
#define KEEP_M IN_M(a).num = accumulator
#define CALCULATE_ADD(b, c, to) accumulator = cti_op_add(b, c).num; CHECK_##to
#define CALCULATE_SUBTRACT(b, c, to) accumulator = cti_op_subtract(b, c).num; CHECK_##to
#define CALCULATE_MULTIPLY(b, c, to) accumulator = cti_op_multiply(b, c).num; CHECK_##to
#define CALCULATE_DIVIDE(b, c, to) accumulator = cti_op_divide(b, c).num; CHECK_##to
#define CALCULATE_MOD(b, c, to) accumulator = cti_op_mod(b, c).num; CHECK_##to
#define CALCULATE_MIN(b, c, to) accumulator = cti_op_min(b, c).num
#define CALCULATE_MAX(b, c, to) accumulator = cti_op_max(b, c).num
#define CALCULATE_QUOTIENT(b, c, to) \
    accumulator = cti_op_divide(b, c).num; \
    if (!CT_LIKELY(cti_is_small_and_positive(accumulator))) goto odd_quotient; \
    accumulator = (double)(int64_t)accumulator
#define CALCULATE(NAME, left, right, to) CALCULATE_##NAME(IN_##left(b), IN_##right(c), to); KEEP_##to

#define HOLDS_LESS(b, c) cti_op_less(b, c).bits
#define HOLDS_AT_MOST(b, c) cti_op_at_most(b, c).bits
#define HOLDS_EQUAL(b, c) cti_op_equal(b, c).bits
#define HOLDS_SAME(b, c) cti_op_same(b, c).bits
#define HOLDS_ALIVE(b, c) (FOUND_UNIT->flags & UNIT_ALIVE)
#define HOLDS_WANTED(b, c) cti_is_wanted(world, in->k, FOUND_UNIT->heard, context)
#define HOLDS_LISTENED(b, c) cti_is_wanted(world, in->k, 0, context)
#define HOLDS_LOOP_IS_OVER(b, c) cti_is_loop_over(world, context)
#define HOLDS(NAME, left, right) HOLDS_##NAME(IN_##left(b), IN_##right(c))

/* ---- Getting and putting ---- */

#define DO_MOVE r[in->a] = r[in->b]
#define DO_CONSTANT r[in->a] = in->value
/* Read twice, since a handle that passed through a register for nums would be slow to use. */
#define DO_FETCH \
    do { \
        const volatile ct_value *cell = &IN_M(b); \
        accumulator = cell->num, r[in->a].bits = cell->bits; \
    } while (0)
#define FIND(unit) \
    do { \
        uint32_t found = (unit); \
        units[BASE_a] = cti_unit(world, found); \
        bases[BASE_a] = (ct_value *)world->values + found * world->row; \
    } while (0)
#define DO_FIND FIND(unit_in_register(world, r[in->b]))
#define DO_GET_FIELD r[in->a] = in->k < scratch->event_cells ? scratch->event[in->k] : (ct_value){0}
#define GET_MEMBER(live, offset) \
    do { \
        const ct_value *cell = member_at(world, in->k, live, offset); \
        r[in->a].bits = cell ? cell->bits : 0; \
    } while (0)
#define DO_GET_MEMBER GET_MEMBER(cti_resolve(world, POOL_LIVES, r[in->b].bits), r[in->c].bits)
#define DO_GATHERED \
    r[in->a].bits = r[in->b].bits < (uint64_t)(scratch->top - scratch->stack) ? scratch->stack[r[in->b].bits].bits : 0

/* ---- Natives ---- */

#define OWN_LIVE_OF_UNIT cti_details(world, unit_in_register(world, r[in->b]))->self
#define DO_NOW r[in->a].time = world->state->now
#define DO_CASTER r[in->a] = cti_unit_value(world, context->caster)
#define DO_OWNER r[in->a] = cti_unit_value(world, context->owner)
#define DO_TARGET \
    r[in->a].bits = CT_LIKELY(context->kind == LIVE_CAST) ? context->target : cti_target_of(world, context); FORGET
#define DO_STACKS r[in->a].num = context->kind == LIVE_BUFF ? context->stacks : 0
#define DO_SELF r[in->a] = cti_live_value(world, context)
#define DO_UNIT_SELF r[in->a] = cti_live_value(world, cti_live(world, OWN_LIVE_OF_UNIT))
#define DO_ALIVE r[in->a].bits = cti_unit_at(world, r[in->b].bits)->flags & UNIT_ALIVE
#define DO_LOOP_IS_OVER r[in->a].bits = HOLDS(LOOP_IS_OVER, R, R)
#define DO_CAUSE_CAST r[in->a].bits = cti_cast_behind(world, context)
#define DO_CAUSE_SKILL r[in->a].bits = context->skill
#define DO_CAUSE_BUFF r[in->a].bits = context->kind == LIVE_BUFF ? context->definition : 0

/* ---- Going on ---- */

#define DO_JUMP_IF if (r[in->a].bits) LEAP
#define DO_JUMP_UNLESS if (!r[in->a].bits) LEAP
#define DO_LOOP if (CT_LIKELY(burn_fuel(world, run))) GO(in->to); goto out_of_fuel
#define DO_CALL goto call
#define DO_END if (CT_LIKELY(r == first_registers)) END_WITH((int)in->k); GO_BACK
#define DO_OUTCOME r[in->a].integer = run->start.outcome
#define DO_SETTLE cti_settle(world, false); FORGET
#define DO_PROCEED cti_settle(world, !scratch->casts); FORGET; if (is_cancelled(run->frame, in->k)) END_WITH(CANCELLED)

/* ---- Acting ---- */

/* On a client it is skipped, and gives what is likely on the server. */
#define DO_APPLY_AS_USUAL \
    NOTE_SITE; \
    r[in->a].integer = !is_allowed(run, OP_APPLY) || \
                       cti_apply_as_usual(world, unit_in_register(world, r[in->b]), in->k, \
                                          unit_in_register(world, r[in->b + 2]), context); \
    FORGET
/* From a pool that has no floor of its own, and that nothing follows from. */
#define DO_DRAIN_FOUND \
    double *pool = &bases[BASE_b][(size_t)in->k - 1].num, amount = r[in->c].num; \
    if (!CT_LIKELY(!world->link && !world->tape && FOUND_UNIT->flags & UNIT_ALIVE && amount > 0 && amount < *pool)) \
        goto drain; \
    *pool -= amount, r[in->a].num = amount

/* ---- Forms that pairs name ---- */

#define DO_TIME_ADD_K r[in->a] = cti_op_time_add(r[in->b], in->value)
#define DO_MAX_R_K_R CALCULATE(MAX, R, K, R)
#define DO_MULTIPLY_R_K_A CALCULATE(MULTIPLY, R, K, A)
#define DO_MULTIPLY_A_K_A CALCULATE(MULTIPLY, A, K, A)
#define DO_QUOTIENT_A_K_R CALCULATE(QUOTIENT, A, K, R)
#define DO_MIN_A_K_R CALCULATE(MIN, A, K, R)
#define DO_MAX_A_K_R CALCULATE(MAX, A, K, R)
#define DO_IF_SAME_R_K if (HOLDS(SAME, R, K)) LEAP
#define DO_IF_ALIVE_M_R if (HOLDS(ALIVE, M, R)) LEAP
#define DO_UNLESS_ALIVE_M_R if (!HOLDS(ALIVE, M, R)) LEAP
#define DO_UNLESS_AT_MOST_M_K if (!HOLDS(AT_MOST, M, K)) LEAP
/* clang-format on */

#endif
