/* Drafts a step for each instruction, and finds which registers are read again and which units are already found. */
#include "draft.h"

enum { MOST_PASSES = 8, FARTHEST_FEEDER = 12 };

static Registers run_of(uint32_t first, uint32_t count) {
    if (first >= TRACKED_REGISTERS) return 0;
    return (count >= TRACKED_REGISTERS ? UINT64_MAX : (UINT64_C(1) << count) - 1) << first;
}

static uint16_t native_step(uint32_t native) {
#define INLINE_NATIVE(NAME) \
    case NATIVE_##NAME: return OP_##NAME;
    switch (native) {
        CT_INLINE_NATIVES(INLINE_NATIVE)
    default: return OP_NATIVE;
    }
}

static void note_uses(const ct_pack *pack, const Instruction *in, Draft *draft) {
    const uint32_t firsts[] = {in->a, in->b, in->c};
    for (int i = 0; i < 3; i++) {
        Operand operand = (Operand)cti_opcodes[in->op].operands[i];
        if (operand == OPERAND_NONE || operand >= OPERAND_COUNT) continue;
        Registers run = run_of(firsts[i], operand <= OPERAND_OUT ? 1 : cti_width_of_operand(pack, in, i));
        if (operand != OPERAND_OUT && operand != OPERAND_OUT_C && operand != OPERAND_RESULTS) draft->reads |= run;
        if (operand != OPERAND_IN && operand != OPERAND_IN_C && operand != OPERAND_IN_K) draft->writes |= run;
    }
    if (in->op == OP_MARK) draft->reads = UINT64_MAX; /* a tool may look at any */
}

static void draft_instruction(const Translation *t, uint32_t index) {
    const Instruction *in = &t->code[index];
    Draft *draft = &t->drafts[index];
    *draft =
        (Draft){.step = {.op = in->op == OP_NATIVE ? native_step(in->k) : in->op, .a = in->a, .b = in->b, .c = in->c},
                .target = in->k,
                .finds = NO_REGISTER,
                .effect = cti_opcodes[in->op].k == K_NATIVE ? cti_natives[in->k].effect : cti_opcodes[in->op].effect,
                .jumps = cti_opcodes[in->op].k == K_JUMP};
    draft->step.k = in->k;
    draft->step.origin = t->function->code.first + index;
    draft->step.next = draft->step.origin + 1;
    draft->step.of_library = t->function->flags & CT_FUNCTION_OF_LIBRARY;
    if (in->op == OP_CONSTANT) draft->step.value = t->pack->constants[in->k];
    note_uses(t->pack, in, draft);
}

/* ---- Registers that are read again ---- */

static Registers needed_before(const Draft *draft) { return (draft->needed & ~draft->writes) | draft->reads; }

/* Returns whether a loop needs more than it did. With `is_last`, loops need all, which ends the matter. */
static bool find_needs(const Translation *t, bool is_last) {
    for (uint32_t i = t->count; i--;) {
        Draft *draft = &t->drafts[i];
        draft->needed = cti_is_terminal(t->code[i].op) ? 0 : needed_before(draft + 1);
        if (draft->jumps)
            draft->needed |= is_last && t->code[i].k <= i ? UINT64_MAX : needed_before(&t->drafts[t->code[i].k]);
    }
    for (uint32_t i = 0; i < t->count; i++)
        if (t->drafts[i].jumps && needed_before(&t->drafts[t->code[i].k]) & ~t->drafts[i].needed) return true;
    return false;
}

Draft *cti_feeder(const Translation *t, Draft *user, uint32_t r) {
    if (!cti_is_last_use(user, r)) return NULL;
    bool is_disturbed = false;
    unsigned moved_bases = 0;
    for (Draft *at = user; at > t->drafts && !at->is_landing && user - at < FARTHEST_FEEDER;) {
        const Instruction *in = &t->code[--at - t->drafts];
        if (at->writes >> r & 1) {
            is_disturbed |= at->step.op == OP_FETCH && moved_bases >> at->step.bases[1] & 1;
            return at->is_gone || (is_disturbed && in->op != OP_CONSTANT) ? NULL : at;
        }
        if (at->reads >> r & 1 || cti_opcodes[in->op].k == K_JUMP || cti_is_terminal(in->op)) return NULL;
        is_disturbed |= at->effect > EFFECT_READS && in->op != OP_FINITE;
        if (at->finds != NO_REGISTER) moved_bases |= 1U << at->found_base;
    }
    return NULL;
}

/* ---- Frames ---- */

static bool is_in_frame(const Instruction *in) {
    return (in->op == OP_LOAD || in->op == OP_STORE) && in->b != CT_WORLD_DEPTH;
}

/* A function that is called has no frame, and so leaves its caller's frame bases alone. */
static void choose_frame_bases(Translation *t) {
    uint32_t uses[CT_MAX_FRAME_DEPTH + 1] = {0}, deepest = 0;
    for (const Instruction *in = t->code; in < t->code + t->count; in++) {
        if (!is_in_frame(in)) continue;
        uses[in->b]++;
        if (in->b > deepest) deepest = in->b;
    }
    for (t->frame_bases = 0; t->frame_bases < FRAME_BASES; t->frame_bases++) {
        uint32_t busiest = 0;
        for (uint32_t depth = 1; depth <= deepest; depth++)
            if (uses[depth] > uses[busiest]) busiest = depth;
        if (!uses[busiest]) return;
        t->depths[t->frame_bases] = (uint8_t)busiest;
        uses[busiest] = 0;
    }
}

static void use_frame_base(const Translation *t, Step *step) {
    for (uint8_t base = 0; base < t->frame_bases; base++) {
        if (step->b != t->depths[base]) continue;
        step->op = step->op == OP_LOAD ? OP_FETCH : OP_PUT_BACK;
        step->b = (uint16_t)step->k;
        step->bases[1] = base;
        return;
    }
}

/* ---- Units ---- */

static const FoundUnits NONE_FOUND = {{NO_REGISTER, NO_REGISTER, NO_REGISTER, NO_REGISTER}};

/* Whether every handle means after an instruction what it did before, and the unit bases are left alone. */
static bool spares_units(const Instruction *in, const Draft *draft) {
    if (in->op == OP_CALL) return false;
    return draft->effect < EFFECT_WRITES || in->op == OP_STORE || in->op == OP_SET_FIELD || in->op == OP_WANTED ||
           in->op == OP_DRAIN || in->op == OP_EMIT;
}

static bool is_followed_by_jump(const Draft *draft) {
    const Draft *jump = draft + 1;
    return (jump->step.op == OP_JUMP_IF || jump->step.op == OP_JUMP_UNLESS) && !jump->is_landing &&
           jump->step.a == draft->step.a && cti_is_last_use(jump, jump->step.a);
}

/* The step that a draft becomes if its unit, in `b`, has been found; or 0 if it has no use for that. */
static uint16_t step_for_found_unit(const Translation *t, const Draft *draft) {
    const Step *step = &draft->step;
    switch (step->op) {
    case OP_ATTRIBUTE: return !t->is_formula && step->k <= UINT16_MAX ? OP_FETCH : 0;
    case OP_DRAIN:
        return t->pack->attributes[step->k].low || t->pack->attributes[step->k].dependents.count ? 0 : OP_DRAIN_FOUND;
    case OP_ALIVE: return is_followed_by_jump(draft) ? OP_ALIVE : 0;
    case OP_WANTED: return is_followed_by_jump(draft) && t->pack->handled[step->k] ? OP_WANTED : 0;
    default: return 0;
    }
}

static void use_unit_base(const Translation *t, Draft *draft, FoundUnits *found, uint32_t *finds) {
    Step *step = &draft->step;
    uint16_t op = step->b < TRACKED_REGISTERS ? step_for_found_unit(t, draft) : 0, unit = step->b;
    if (!op) return;
    Draft *source = op == OP_FETCH ? cti_feeder(t, draft, unit) : NULL;
    if (source && (source->step.op == OP_CASTER || source->step.op == OP_OWNER)) {
        unit = source->step.op == OP_CASTER ? THE_CASTER : THE_OWNER;
        source->is_gone = true;
    }
    uint32_t at = 0;
    while (at < UNIT_BASES && found->registers[at] != unit) at++;
    if (at == UNIT_BASES) {
        at = (*finds)++ % UNIT_BASES;
        found->registers[at] = draft->finds = unit;
        draft->found_base = (uint8_t)(FRAME_BASES + at);
    }
    step->op = op;
    step->bases[1] = (uint8_t)(FRAME_BASES + at);
    if (op == OP_FETCH) step->b = (uint16_t)(step->k - 1);
    if (op == OP_ALIVE || op == OP_WANTED) draft->left = FROM_M;
}

static void keep_common(FoundUnits *found, FoundUnits other) {
    for (int i = 0; i < UNIT_BASES; i++)
        if (found->registers[i] != other.registers[i]) found->registers[i] = NO_REGISTER;
}

static void use_bases(const Translation *t) {
    FoundUnits found = NONE_FOUND;
    uint32_t finds = 0;
    for (uint32_t i = 0; i < t->count; i++) {
        Draft *draft = &t->drafts[i];
        if (draft->is_reached && i && cti_is_terminal(t->code[i - 1].op)) found = draft->found;
        if (draft->is_reached) keep_common(&found, draft->found);
        if (is_in_frame(&t->code[i])) use_frame_base(t, &draft->step);
        use_unit_base(t, draft, &found, &finds);
        if (!spares_units(&t->code[i], draft)) found = NONE_FOUND;
        for (int at = 0; at < UNIT_BASES; at++)
            if (found.registers[at] < TRACKED_REGISTERS && draft->writes >> found.registers[at] & 1)
                found.registers[at] = NO_REGISTER;
        if (!draft->jumps || draft->target <= i) continue;
        Draft *target = &t->drafts[draft->target];
        if (!target->is_reached) target->found = found;
        keep_common(&target->found, found);
        target->is_reached = true;
    }
}

void cti_draft_function(Translation *t) {
    for (uint32_t i = 0; i < t->count; i++) draft_instruction(t, i);
    for (uint32_t i = 0; i < t->count; i++) {
        if (cti_may_suspend(t->code[i].op)) t->drafts[i + 1].is_landing = true;
        if (!t->drafts[i].jumps) continue;
        Draft *target = &t->drafts[t->drafts[i].target];
        target->is_landing = true;
        if (target <= &t->drafts[i]) target->found = NONE_FOUND, target->is_reached = true;
    }
    for (int pass = 1; find_needs(t, pass == MOST_PASSES);) pass++;
    choose_frame_bases(t);
    use_bases(t);
}
