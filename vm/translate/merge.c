/* Has an instruction take in those beside it that only feed it or only use its result: a constant or a load before it,
 * and a check, a store or a jump after it. */
#include "draft.h"

uint16_t cti_form(const Draft *draft, uint32_t left, uint32_t right, uint32_t to) {
#define FORM(op, left, right, to, is_test) ((op) << 7 | (is_test) << 6 | (left) << 4 | (right) << 2 | (to))
#define CALCULATION_CASE(NAME, left, right, to)                    \
    case FORM(OP_##NAME, FROM_##left, FROM_##right, FROM_##to, 0): \
        return OP_##NAME##_##left##_##right##_##to;
#define TEST_CASE(NAME, left, right, to) \
    case FORM(OP_##NAME, FROM_##left, FROM_##right, FROM_##to, 1): return OP_IF_##NAME##_##left##_##right;
    switch (FORM((uint32_t)draft->step.op, left, right, to, (uint32_t)draft->jumps)) {
        CT_CALCULATIONS(CALCULATION_CASE)
        CT_TESTS(TEST_CASE)
    default: return 0;
    }
}

bool cti_try_form(Draft *draft, Whence left, Whence right) {
    Step *step = &draft->step, before = *step;
    if (cti_form(draft, left, right, draft->to)) {
        draft->left = (uint8_t)left, draft->right = (uint8_t)right;
        return true;
    }
    bool commutes = step->op == OP_ADD || step->op == OP_MULTIPLY || step->op == OP_EQUAL || step->op == OP_SAME;
    if (!commutes || !cti_form(draft, right, left, draft->to)) return false;
    draft->left = (uint8_t)right, draft->right = (uint8_t)left;
    step->b = before.c, step->bases[1] = before.bases[2];
    step->c = before.b, step->bases[2] = before.bases[1];
    return true;
}

/* The instruction after `last`, if it is of this kind, has `r` for its `a`, and is only reached from there. */
static Draft *follower(Draft *last, uint32_t op, uint32_t r) {
    return !last[1].is_landing && last[1].step.op == op && last[1].step.a == r ? last + 1 : NULL;
}

static Whence whence_of(const Draft *source) {
    return !source ? FROM_R : source->step.op == OP_CONSTANT ? FROM_K : source->step.op == OP_FETCH ? FROM_M : FROM_R;
}

/* Moves what a constant or a fetch reads to operand `b` or `c` of its user. */
static void feed(Step *user, bool is_left, Draft *source) {
    if (source->step.op == OP_CONSTANT) user->value = source->step.value;
    *(is_left ? &user->b : &user->c) = source->step.b;
    user->bases[is_left ? 1 : 2] = source->step.bases[1];
    source->is_gone = true;
}

static void take_operands(const Translation *t, Draft *draft) {
    uint16_t b = draft->step.b;
    if (b == draft->step.c) return;
    Draft *left = cti_feeder(t, draft, b), *right = cti_feeder(t, draft, draft->step.c);
    const Whence lefts[] = {whence_of(left), FROM_R, whence_of(left)},
                 rights[] = {whence_of(right), whence_of(right), FROM_R};
    for (int choice = 0; choice < 3; choice++) {
        if ((lefts[choice] == FROM_R && rights[choice] == FROM_R) ||
            !cti_try_form(draft, lefts[choice], rights[choice]))
            continue;
        bool is_in_order = draft->step.b == b;
        if (lefts[choice] != FROM_R) feed(&draft->step, is_in_order, left);
        if (rights[choice] != FROM_R) feed(&draft->step, !is_in_order, right);
        return;
    }
}

static void take_calculation(const Translation *t, Draft *draft) {
    Step *step = &draft->step;
    Draft *check = step->op == OP_MIN || step->op == OP_MAX ? NULL : follower(draft, OP_FINITE, step->a);
    Draft *floor = check && step->op == OP_DIVIDE ? follower(check, OP_FLOOR, check[1].step.a) : NULL;
    if (floor && (floor->step.b != step->a || !cti_is_last_use(floor, step->a))) floor = NULL;
    if (floor) step->op = OP_QUOTIENT;
    take_operands(t, draft);
    if (check) step->origin = check->step.origin, check->is_gone = true;
    if (floor) step->a = floor->step.a, floor->is_gone = true;
    Draft *store = check ? follower(check, OP_PUT_BACK, step->a) : NULL;
    draft->may_store = store && cti_is_last_use(store, step->a);
}

static void take_test(const Translation *t, Draft *draft) {
    Step *step = &draft->step;
    Draft *jump = follower(draft, OP_JUMP_UNLESS, step->a);
    if (!jump) jump = follower(draft, OP_JUMP_IF, step->a);
    if (!jump || !cti_is_last_use(jump, step->a)) return;
    if (step->op == OP_WANTED && !t->pack->handled[step->k]) step->op = OP_LISTENED;
    draft->jumps = true;
    draft->jumps = jump->is_gone = cti_form(draft, draft->left, FROM_R, FROM_R);
    draft->jumps_unless = jump->step.op == OP_JUMP_UNLESS;
    draft->target = jump->target;
    if (draft->jumps && cti_is_arithmetic(step->op)) take_operands(t, draft);
}

/* A jump on a slot is a test of it against 0. */
static void take_condition(const Translation *t, Draft *draft) {
    Draft *source = cti_feeder(t, draft, draft->step.a);
    if (whence_of(source) != FROM_M) return;
    draft->jumps_unless = draft->step.op == OP_JUMP_IF;
    draft->step.op = OP_SAME, draft->left = FROM_M, draft->right = FROM_K;
    draft->step.value.bits = 0;
    feed(&draft->step, true, source);
}

/* Makes it another step, if a constant feeds it this register. */
static void take_constant(const Translation *t, Draft *draft, uint32_t r, uint16_t op) {
    Draft *source = cti_feeder(t, draft, r);
    if (whence_of(source) != FROM_K || (op == OP_WATCH_STEP && source->step.value.bits)) return;
    draft->step.op = op;
    source->is_gone = true;
    if (op != OP_WATCH_STEP) draft->step.value = source->step.value;
}

/* A unit's variable, which the code reads through a handle to the unit's own Live. */
static void take_holder(const Translation *t, Draft *draft) {
    Draft *offset = cti_feeder(t, draft, draft->step.c), *holder = cti_feeder(t, draft, draft->step.b);
    if (!offset || !holder || holder + 1 != offset || offset + 1 != draft || offset->step.op != OP_CONSTANT ||
        offset->step.value.bits > UINT16_MAX || holder->step.op != OP_UNIT_SELF)
        return;
    draft->step.op = OP_UNIT_MEMBER;
    draft->step.b = holder->step.b;
    draft->step.c = (uint16_t)offset->step.value.bits;
    offset->is_gone = holder->is_gone = true;
}

/* Most buffs are applied by name, with nothing more said. */
static void take_application(const Translation *t, Draft *draft) {
    enum { BUFF = 1, DURATION = 3, STACKS, PIERCED };
    const ct_value usual[CT_APPLY_CELLS] = {[DURATION] = {.time = OWN_DURATION}, [STACKS] = {.num = 1}};
    Draft *constants[CT_APPLY_CELLS] = {NULL};
    if (draft->step.c != CT_APPLY_CELLS || draft->step.k) return;
    for (uint32_t cell = BUFF; cell <= PIERCED; cell = cell == BUFF ? DURATION : cell + 1) {
        const Draft *source = constants[cell] = cti_feeder(t, draft, draft->step.b + cell);
        if (whence_of(source) != FROM_K || (cell != BUFF && source->step.value.bits != usual[cell].bits)) return;
    }
    uint64_t buff = constants[BUFF]->step.value.bits;
    if (!cti_is_id(t->pack, CT_TABLE_BUFFS, buff) || t->pack->buff_plans[buff].cells) return;
    draft->step.op = OP_APPLY_AS_USUAL;
    draft->step.k = (uint32_t)buff;
    for (int cell = 0; cell < CT_APPLY_CELLS; cell++)
        if (constants[cell]) constants[cell]->is_gone = true;
}

void cti_merge_drafts(const Translation *t) {
    for (Draft *draft = t->drafts; draft < t->drafts + t->count; draft++) {
        switch (draft->is_gone ? OP_END : draft->step.op) {
        case OP_ADD:
        case OP_SUBTRACT:
        case OP_MULTIPLY:
        case OP_DIVIDE:
        case OP_MOD:
        case OP_MIN:
        case OP_MAX: take_calculation(t, draft); break;
        case OP_LESS:
        case OP_AT_MOST:
        case OP_EQUAL:
        case OP_SAME:
        case OP_ALIVE:
        case OP_WANTED:
        case OP_LOOP_IS_OVER: take_test(t, draft); break;
        case OP_JUMP_IF:
        case OP_JUMP_UNLESS: take_condition(t, draft); break;
        case OP_GET_MEMBER: take_holder(t, draft); break;
        case OP_APPLY: take_application(t, draft); break;
        case OP_PUT_BACK: take_constant(t, draft, draft->step.a, OP_SET); break;
        case OP_WATCH: take_constant(t, draft, draft->step.a, OP_WATCH_STEP); break;
        case OP_TIME_ADD:
            if (draft->step.b != draft->step.c) take_constant(t, draft, draft->step.c, OP_TIME_ADD_K);
            break;
        default: break;
        }
    }
}
