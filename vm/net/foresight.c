/* What a server and a client find out about a script by reading its code. */
#include "link.h"

enum { MOST_LOOKS = 512 };

/* A jump counts from the start of its function. */
static const Instruction *landing_of(const ct_pack *pack, const Instruction *jump) {
    uint32_t low = 1, high = pack->counts[CT_TABLE_FUNCTIONS];
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        *(pack->code + pack->functions[middle].code.first <= jump ? &low : &high) = middle;
    }
    return pack->code + pack->functions[low].code.first + jump->k;
}

/* Whether a register may be read, from an instruction on, before it is next written. If in doubt, it is. */
static bool may_be_read(const ct_pack *pack, const Instruction *in, uint32_t wanted, int *looks) {
    for (; --*looks > 0; in = in->op == OP_JUMP ? landing_of(pack, in) : in + 1) {
        const uint32_t firsts[] = {in->a, in->b, in->c};
        bool is_written = false;
        for (int i = 0; i < 3; i++) {
            Operand operand = (Operand)cti_opcodes[in->op].operands[i];
            if (wanted - firsts[i] >= cti_width_of_operand(pack, in, i)) continue;
            if (operand != OPERAND_OUT && operand != OPERAND_OUT_C && operand != OPERAND_RESULTS) return true;
            is_written = true;
        }
        if (in->op == OP_JUMP) continue;
        if (is_written || cti_is_terminal(in->op)) return false;
        if (cti_opcodes[in->op].k == K_JUMP && may_be_read(pack, landing_of(pack, in), wanted, looks)) return true;
    }
    return true;
}

bool cti_is_result_used(const ct_pack *pack, const Step *step) {
    const Instruction *in = pack->code + step->origin;
    Operand operand = (Operand)cti_opcodes[in->op].operands[0];
    if (in->flags & CT_RESULT_IS_IGNORED) return false;
    if (operand != OPERAND_OUT && operand != OPERAND_RESULTS && operand != OPERAND_EDIT_C) return false;
    for (uint32_t i = 0; i < cti_width_of_operand(pack, in, 0); i++)
        if (may_be_read(pack, in + 1, in->a + i, &(int){MOST_LOOKS})) return true;
    return false;
}

static bool leads_to_clock(const ct_pack *pack, const Instruction *in, const bool *reads) {
    switch (cti_opcodes[in->op].k) {
    case K_NATIVE: return in->k == NATIVE_UNIT_TIME;
    case CT_TABLE_FUNCTIONS: return reads[in->k];
    case CT_TABLE_CUES: return reads[pack->cue_plans[in->k].body];
    case CT_TABLE_HANDLERS: return reads[pack->handlers[in->k].routine];
    case CT_TABLE_TIMELINES:
        for (RowSpan entries = pack->timelines[in->k].entries; entries.count--;)
            if (reads[pack->entries[entries.first + entries.count].routine]) return true;
        return false;
    default: return false;
    }
}

void cti_find_clock_readers(const ct_pack *pack, bool *reads) {
    for (bool has_found = true; has_found;) {
        has_found = false;
        for (uint32_t function = 1; function < pack->counts[CT_TABLE_FUNCTIONS]; function++) {
            RowSpan code = pack->functions[function].code;
            for (const Instruction *in = pack->code + code.first; !reads[function] && code.count--; in++)
                if (leads_to_clock(pack, in, reads)) reads[function] = has_found = true;
        }
    }
}
