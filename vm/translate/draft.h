/* Verified instructions become steps a function at a time. Each instruction has a draft, which the stages rewrite:
 * draft.c finds what is known around it, merge.c has it take in its neighbours, and translate.c writes the steps. */
#ifndef CT_TRANSLATE_DRAFT_H
#define CT_TRANSLATE_DRAFT_H

#include "../load/pack.h"

/* A bit for each of the first registers. Any other is taken to be always in use. */
typedef uint64_t Registers;
enum { TRACKED_REGISTERS = 64 };

/* Stand for registers, in what a unit base or the accumulator is known to hold. */
enum { NO_REGISTER = UINT16_MAX, THE_CASTER = NO_REGISTER - 1, THE_OWNER = NO_REGISTER - 2 };

typedef struct FoundUnits {
    uint16_t registers[UNIT_BASES];
} FoundUnits;

typedef struct Draft {
    Step step;
    Registers reads, writes, needed; /* `needed` after it */
    FoundUnits found;                /* on every jump to it, once it `is_reached` by one */
    uint32_t target;                 /* of a jump */
    uint16_t finds;                  /* a FIND of this register comes first, even if the draft is gone */
    uint8_t found_base;
    uint8_t left, right, to; /* each a Whence */
    uint8_t effect;
    bool is_landing, is_reached, is_gone, jumps, jumps_unless;
    bool may_store; /* nothing reads its result but the check and the store that follow */
} Draft;

typedef struct Translation {
    ct_pack *pack;
    const FunctionRow *function;
    const Instruction *code;
    Draft *drafts;
    uint32_t count, steps_used;
    uint8_t depths[FRAME_BASES], frame_bases;
    bool is_formula; /* it may run while some modifiers are left out, so it cannot just read what is stored */
} Translation;

void cti_draft_function(Translation *t);
void cti_merge_drafts(const Translation *t);

static inline bool cti_is_among(Registers registers, uint32_t r) {
    return r >= TRACKED_REGISTERS || registers >> r & 1;
}

/* Whether nothing reads, after a draft, what a register held before it. */
static inline bool cti_is_last_use(const Draft *draft, uint32_t r) {
    return !cti_is_among(draft->needed & ~draft->writes, r);
}

/* The instruction that puts a value in a register for nothing but `user`, or NULL. What it read must still be true. */
Draft *cti_feeder(const Translation *t, Draft *user, uint32_t r);

/* The step for a draft's operation with its operands in these places, or 0. For a test, the one that jumps if it holds.
 */
uint16_t cti_form(const Draft *draft, uint32_t left, uint32_t right, uint32_t to);

/* Has it take its operands from these places, if need be in the other order. False if there is no such step. */
bool cti_try_form(Draft *draft, Whence left, Whence right);

#endif
