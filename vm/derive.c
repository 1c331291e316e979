/* Derives, from a verified pack, the forms that the VM runs fastest on. None of them is stored. */
#include "format/arithmetic.h"
#include "pack.h"

#include <stdlib.h>

uint32_t cti_entry_edges(const ct_pack *pack, uint32_t entry, ct_time start, ct_time end, Edge edges[2]) {
    uint32_t kind = pack->entries[entry].kind;
    start = start < 0 ? 0 : cti_clamp_time(start);
    if (kind == CT_ENTRY_CLIP && end > start) {
        edges[0] = (Edge){start, entry, EDGE_ENTER};
        edges[1] = (Edge){cti_clamp_time(end), entry, EDGE_EXIT};
        return 2;
    }
    EdgeRank rank = kind == CT_ENTRY_COMMIT ? EDGE_COMMIT : kind == CT_ENTRY_RELEASE ? EDGE_RELEASE : EDGE_INSTANT;
    edges[0] = (Edge){start, entry, rank};
    return 1;
}

static int compare_edges(const void *left, const void *right) {
    const Edge *a = left, *b = right;
    return cti_edge_precedes(*b, *a) - cti_edge_precedes(*a, *b);
}

static void derive_score(ct_pack *pack, uint32_t timeline, Edge *room) {
    RowSpan entries = pack->timelines[timeline].entries;
    Score *score = &pack->scores[timeline];
    Edge *edges = room + 2 * (size_t)entries.first;
    bool computed = false;
    for (uint32_t id = entries.first; id < entries.first + entries.count; id++) {
        const EntryRow *entry = &pack->entries[id];
        if (entry->flags & CT_ENTRY_PERSISTS) score->persists = true;
        if (entry->flags & CT_ENTRY_COMPUTED)
            computed = true;
        else
            score->edge_count += cti_entry_edges(pack, id, pack->constants[entry->start].time,
                                                 pack->constants[entry->end].time, edges + score->edge_count);
    }
    if (computed) return;
    qsort(edges, score->edge_count, sizeof *edges, compare_edges);
    score->edges = edges;
}

static void derive_relations(ct_pack *pack) {
    size_t count = pack->counts[CT_TABLE_STATES];
    for (uint32_t state = 1; state < count; state++) {
        const StateRow *row = &pack->states[state];
        if (row->blocks_all || row->blocks.count) pack->state_traits[state] |= STATE_BLOCKS;
        for (uint32_t i = 0; i < row->relations.count; i++) {
            RelationRow cell = pack->relations[row->relations.first + i];
            pack->relation_table[state * count + cell.present] = (uint8_t)cell.relation;
            pack->state_traits[state] |= (uint8_t)(STATE_MEETS << cell.relation);
            if (cell.relation != CT_SUPPRESS) continue;
            pack->state_traits[state] |= STATE_IN_SUPPRESSION;
            pack->state_traits[cell.present] |= STATE_IN_SUPPRESSION;
        }
    }
    for (uint32_t buff = 1; buff < pack->counts[CT_TABLE_BUFFS]; buff++)
        for (uint32_t i = 0; i < pack->buffs[buff].states.count; i++)
            pack->buff_traits[buff] |= pack->state_traits[pack->lists[pack->buffs[buff].states.first + i].item];
}

/* What a function starts, and what is nested in it, come before it. */
static void derive_pulsing(ct_pack *pack, uint32_t function) {
    const FunctionRow *row = &pack->functions[function];

    for (const Instruction *in = pack->code + row->code.first; in < pack->code + row->code.first + row->code.count;
         in++) {
        uint32_t named = cti_opcodes[in->op].k;
        uint32_t started = named == CT_TABLE_FUNCTIONS ? in->k
                           : named == CT_TABLE_CUES    ? pack->clips[pack->cues[in->k].clip].body
                                                       : 0;

        if (in->op == OP_EVERY || pack->pulsing[started]) pack->pulsing[function] = true;
    }
    if (row->outer && pack->pulsing[function]) pack->pulsing[row->outer] = true;
}

static void derive_steps(ct_pack *pack, RowSpan code) {
    for (uint32_t i = code.first; i < code.first + code.count; i++) {
        Instruction in = pack->code[i];
        Step *step = &pack->steps[i];
        *step = (Step){in.op, in.a, in.b, in.c, {in.k}};
        if (in.op == OP_EMIT || in.op == OP_ASK) pack->scripted_events |= UINT64_C(1) << in.k % 64;
        if (in.op == OP_CONSTANT) step->value = pack->constants[in.k];
        if (cti_opcodes[in.op].k == K_JUMP) step->to = pack->steps + code.first + in.k;
#define INLINE(NAME) \
    if (in.op == OP_NATIVE && in.k == NATIVE_##NAME) step->op = STEP_##NAME;
        CT_INLINE_NATIVES(INLINE)
#define PAIR(FIRST, SECOND) \
    if (in.op == OP_##FIRST && pack->code[i + 1].op == OP_##SECOND) step->op = STEP_##FIRST##_##SECOND;
        CT_PAIRS(PAIR) /* none starts with what ends a function, so there is a next instruction */
    }
}

/* Constants in the first registers, and then one use of them. */
static void derive_shortcut(ct_pack *pack, uint32_t function) {
    Shortcut *shortcut = &pack->shortcuts[function];
    const Instruction *in = pack->code + pack->functions[function].code.first;
    uint32_t count = 0, base = in->a;
    for (; in->op == OP_CONSTANT && in->a == base + count && count < SHORTCUT_CELLS; in++)
        shortcut->cells[count++] = pack->constants[in->k];
    if (in->op == OP_RETURN && in->a == base && in->c == 1 && count == 1) shortcut->kind = SHORTCUT_CONSTANT;
    if (cti_is_terminal(in->op)) return;
    const Instruction *last = in + 1 + (in[1].op == OP_PROCEED);
    if (last->op != OP_END || last->k != CT_OUTCOME_SUCCESS) return;
    if (in->op == OP_NATIVE && in->k == NATIVE_RELEASE) shortcut->kind = SHORTCUT_RELEASE;
    if ((in->op != OP_CUE && (in->op != OP_OPEN || !in->a)) || in->c != count || (count && in->b != base)) return;
    if (pack->clips[pack->cues[in->k].clip].body) return;
    shortcut->kind = in->op == OP_CUE ? SHORTCUT_CUE : SHORTCUT_OPEN;
    shortcut->cue = in->k;
}

static Edge *lay_out_derived(ct_pack *pack, Carver *carver) {
    pack->steps = cti_carve(carver, pack->counts[CT_TABLE_CODE], sizeof *pack->steps);
    uint64_t states = pack->counts[CT_TABLE_STATES];
    pack->scores = cti_carve(carver, pack->counts[CT_TABLE_TIMELINES], sizeof *pack->scores);
    pack->relation_table = cti_carve(carver, states * states, 1);
    pack->state_traits = cti_carve(carver, states, 1);
    pack->buff_traits = cti_carve(carver, pack->counts[CT_TABLE_BUFFS], 1);
    pack->shortcuts = cti_carve(carver, pack->counts[CT_TABLE_FUNCTIONS], sizeof *pack->shortcuts);
    pack->pulsing = cti_carve(carver, pack->counts[CT_TABLE_FUNCTIONS], sizeof *pack->pulsing);
    return cti_carve(carver, pack->counts[CT_TABLE_ENTRIES], 2 * sizeof(Edge));
}

bool cti_derive(ct_pack *pack) {
    Carver carver = {0};
    lay_out_derived(pack, &carver);
    pack->derived_size = (size_t)carver.used;
    pack->derived = cti_allocate_zeros(&pack->allocator, carver.used);
    if (!pack->derived) return false;
    carver = (Carver){pack->derived, 0};
    Edge *edges = lay_out_derived(pack, &carver);
    for (uint32_t id = 1; id < pack->counts[CT_TABLE_TIMELINES]; id++) derive_score(pack, id, edges);
    for (uint32_t id = 1; id < pack->counts[CT_TABLE_FUNCTIONS]; id++) {
        derive_steps(pack, pack->functions[id].code);
        derive_pulsing(pack, id);
        derive_shortcut(pack, id);
    }
    derive_relations(pack);
    for (uint32_t role = 0; role < pack->whole.roles.count; role++)
        pack->roles[role] = pack->lists[pack->whole.roles.first + role].item;
    return true;
}
