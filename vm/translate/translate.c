/* Writes the steps of each function from its drafts. */
#include "draft.h"

typedef struct Accumulator {
    uint32_t holds;   /* a register */
    Draft *unchecked; /* the calculation that has just filled it, if no fault can come of that */
    Step *filler;
} Accumulator;

static uint16_t present_form(const Draft *draft) { return cti_form(draft, draft->left, draft->right, draft->to); }

static Step *add_step(Translation *t, Step step) {
    t->pack->steps[t->steps_used] = step;
    return &t->pack->steps[t->steps_used++];
}

static const Step *add_heading(Translation *t) {
    return add_step(t, (Step){.op = OP_END,
                              .to = t->pack->steps + t->steps_used + 1,
                              .a = (uint16_t)t->function->registers,
                              .b = t->frame_bases,
                              .c = (t->function->flags & CT_FUNCTION_FRAME) != 0,
                              .bases = {t->depths[0], t->depths[1]}});
}

static void add_find(Translation *t, const Draft *draft) {
    uint16_t op = draft->finds == THE_CASTER ? OP_FIND_CASTER : draft->finds == THE_OWNER ? OP_FIND_OWNER : OP_FIND;
    add_step(t, (Step){.op = op, .b = draft->finds, .bases = {draft->found_base}});
}

/* Fills in what a step would otherwise have to look up, or to find out, each time. */
static void specialise(const Translation *t, Draft *draft) {
    Step *step = &draft->step;
    if (step->op == OP_CALL) step->to = t->pack->headings[step->k];
    if (step->op == OP_DISCARD) step->k = t->function->registers;
    if (step->op == OP_RETURN && step->c == 1) step->op = OP_RETURN_ONE;

    if (step->op != OP_JUMP || t->drafts + draft->target > draft) return;
    step->op = OP_LOOP;
    step->to = t->pack->steps + t->pack->first_steps[t->function->code.first + draft->target];
    draft->jumps = false;
}

static void use_accumulator(Draft *draft, const Accumulator *accumulator) {
    const Step *step = &draft->step;
    bool is_left = draft->left == FROM_R && step->b == accumulator->holds,
         is_right = draft->right == FROM_R && step->c == accumulator->holds;
    if (!(is_left && cti_try_form(draft, FROM_A, (Whence)draft->right)) &&
        !(is_right && cti_try_form(draft, (Whence)draft->left, FROM_A)))
        return;
    const Draft *maker = accumulator->unchecked;
    uint16_t fleeting = maker ? cti_form(maker, maker->left, maker->right, FROM_A) : 0;
    if (fleeting && is_left != is_right && cti_is_last_use(draft, accumulator->holds))
        accumulator->filler->op = fleeting;
}

static void take_store(Draft *draft) {
    Draft *store = draft + 2;
    if (!draft->may_store || !cti_form(draft, draft->left, draft->right, FROM_M)) return;
    draft->to = FROM_M;
    draft->step.a = store->step.b;
    draft->step.bases[0] = store->step.bases[1];
    store->is_gone = true;
}

/* The register whose value is in the accumulator after a step that has no forms. The interpreter must agree. */
static uint32_t held_after(const Step *step, uint32_t before) {
    switch (step->op) {
    case OP_FETCH: return step->a;
    case OP_PUT_BACK:
    case OP_SET:
    case OP_FINITE:
    case OP_JUMP_IF:
    case OP_JUMP_UNLESS: return before;
    case OP_MOVE:
    case OP_CONSTANT: return before == step->a ? NO_REGISTER : before;
    default: return NO_REGISTER;
    }
}

static Accumulator add_draft(Translation *t, Draft *draft, Accumulator before) {
    if (!present_form(draft)) {
        specialise(t, draft);
        return (Accumulator){.holds = held_after(add_step(t, draft->step), before.holds)};
    }
    use_accumulator(draft, &before);
    take_store(draft);
    Step *step = add_step(t, draft->step);
    step->op = (uint16_t)(present_form(draft) + (draft->jumps && draft->jumps_unless));
    if (draft->jumps) return (Accumulator){.holds = before.holds};
    bool is_checked = t->pack->code[step->origin].op == OP_FINITE;
    return (Accumulator){draft->to == FROM_R ? step->a : NO_REGISTER, is_checked ? NULL : draft, step};
}

static void add_steps(Translation *t) {
    uint32_t *firsts = t->pack->first_steps + t->function->code.first;
    Accumulator accumulator = {.holds = NO_REGISTER};
    for (uint32_t i = 0; i < t->count; i++) {
        Draft *draft = &t->drafts[i];
        firsts[i] = t->steps_used;
        if (draft->is_landing) accumulator = (Accumulator){.holds = NO_REGISTER};
        if (draft->finds != NO_REGISTER) add_find(t, draft);
        if (draft->finds == accumulator.holds) accumulator.unchecked = NULL; /* a FIND reads the register itself */
        if (!draft->is_gone) accumulator = add_draft(t, draft, accumulator);
        if (cti_may_suspend(t->code[i].op)) add_heading(t);
    }
    for (uint32_t i = 0; i < t->count; i++) {
        const Draft *draft = &t->drafts[i];
        uint32_t at = firsts[i] + (draft->finds != NO_REGISTER);
        /* A loop that has just waited owes no fuel for going round, so its task goes on at the top. */
        if (draft->step.op == OP_LOOP && i && cti_may_suspend(t->code[i - 1].op))
            t->pack->steps[at - 1].to = draft->step.to;
        if (draft->jumps && !draft->is_gone)
            t->pack->steps[at].leap = (int32_t)((firsts[draft->target] - at) * sizeof(Step));
    }
}

/* No fusion has what ends a function before its last, so this stays inside one. */
static unsigned fuse(const Step *step) {
#define TRIPLE(A, B, C) \
    if (step[0].op == OP_##A && step[1].op == OP_##B && step[2].op == OP_##C) return OP_##A##_THEN_##B##_THEN_##C;
#define PAIR(A, B) \
    if (step[0].op == OP_##A && step[1].op == OP_##B) return OP_##A##_THEN_##B;
    CT_TRIPLES(TRIPLE)
    CT_PAIRS(PAIR)
    return step->op;
}

static void finish_steps(Step *step, const Step *end) {
    for (const void *const *addresses = cti_step_addresses(); step < end; step++) {
        step->op = (uint16_t)fuse(step);
        if (addresses) step->address = addresses[step->op];
    }
}

static void translate_function(Translation *t, uint32_t id) {
    Step *first = t->pack->steps + t->steps_used;
    t->function = &t->pack->functions[id];
    t->code = t->pack->code + t->function->code.first;
    t->count = t->function->code.count;
    cti_draft_function(t);
    cti_merge_drafts(t);
    t->pack->headings[id] = add_heading(t);
    add_steps(t);
    finish_steps(first, t->pack->steps + t->steps_used);
}

/* Finds the functions that the VM itself asks for a value, and all that they call. Callers come last in a pack. Returns
 * as many steps as there can be. */
static uint64_t survey_functions(const ct_pack *pack, bool *is_called, bool *is_formula) {
    uint64_t steps = 2 + (uint64_t)pack->counts[CT_TABLE_CODE] + pack->counts[CT_TABLE_FUNCTIONS];
    for (uint32_t id = pack->counts[CT_TABLE_FUNCTIONS]; --id;) {
        const FunctionRow *row = &pack->functions[id];
        is_formula[id] |= !is_called[id] && row->results;
        for (const Instruction *in = pack->code + row->code.first, *end = in + row->code.count; in < end; in++) {
            if (in->op == OP_CALL) is_called[in->k] = true, is_formula[in->k] |= is_formula[id];
            steps += cti_may_suspend(in->op) || in->op == OP_ATTRIBUTE || in->op == OP_DRAIN; /* a heading, or a FIND */
        }
    }
    return steps;
}

static bool translate_all(Translation *t, bool *is_called, bool *is_formula) {
    ct_pack *pack = t->pack;
    uint64_t size = survey_functions(pack, is_called, is_formula) * sizeof(Step) + CACHE_LINE;
    if (size > INT32_MAX) return false; /* leaps, and the places that calls return to, are 32-bit counts of bytes */
    /* It is not cleared, so the part that is left over is never touched. */
    char *memory = pack->steps_memory = pack->allocator.allocate(pack->allocator.user, pack->steps_size = (size_t)size);
    if (!memory) return false;
    pack->steps = (Step *)(memory + CACHE_LINE - (uintptr_t)memory % CACHE_LINE);
    pack->headings[0] = add_step(t, (Step){.op = OP_END, .to = pack->steps + 1}); /* no function: it fails */
    pack->first_steps[0] = t->steps_used;
    finish_steps(pack->steps, add_step(t, (Step){.op = OP_END}) + 1);
    for (uint32_t id = 1; id < pack->counts[CT_TABLE_FUNCTIONS]; id++) {
        t->is_formula = is_formula[id];
        translate_function(t, id);
    }
    return true;
}

bool cti_translate(ct_pack *pack) {
    uint64_t longest = 0, functions = pack->counts[CT_TABLE_FUNCTIONS];
    for (uint32_t id = 1; id < functions; id++)
        if (pack->functions[id].code.count > longest) longest = pack->functions[id].code.count;
    uint64_t size = longest * sizeof(Draft) + 2 * functions * sizeof(bool);
    Translation t = {pack, .drafts = (Draft *)cti_allocate_zeros(&pack->allocator, size)};
    if (!t.drafts) return false;
    bool *flags = (bool *)(t.drafts + longest), is_done = translate_all(&t, flags, flags + functions);
    pack->allocator.release(pack->allocator.user, t.drafts, (size_t)size);
    return is_done;
}
