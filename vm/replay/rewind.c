/* Keeps a tape true to a world whose state is replaced, by a snapshot or by a save. */
#include "tape.h"

/* A recording's history is FNV-1a, which can be undone a byte at a time. So telling whether a snapshot is from its past
 * costs only as much as is then cut off. */
#define HISTORY_PRIME UINT64_C(0x100000001b3)
#define HISTORY_INVERSE UINT64_C(0xce965057aff6957b)

static uint64_t history_until(const Tape *tape, size_t end) {
    uint64_t hash = tape->mark.history;
    for (size_t at = tape->size; at < end; at++) hash = (hash ^ tape->bytes[at]) * HISTORY_PRIME;
    for (size_t at = tape->size; at > end; at--) hash = hash * HISTORY_INVERSE ^ tape->bytes[at - 1];
    return hash;
}

void cti_mark_tape(ct_world *world, TapeMark *mark) {
    Tape *tape = world->tape;
    cti_changed_aspects(world);
    if (!tape->is_playing) {
        tape->mark.history = history_until(tape, tape->mark.head.at);
        tape->size = tape->mark.head.at;
    }
    *mark = tape->mark;
}

bool cti_wind_tape(ct_world *world, const TapeMark *mark) {
    Tape *tape = world->tape;
    size_t at = mark->head.at;
    bool is_own = tape->is_playing ? mark->history == tape->mark.history
                                   : at <= tape->mark.head.at && mark->history == history_until(tape, at);
    if (!at || !is_own) return false;
    cti_changed_aspects(world);
    tape->mark = *mark;
    tape->playback.has_ended = false;
    if (!tape->is_playing) tape->size = at;
    return true;
}

Tape *cti_lift_tape(ct_world *world) {
    Tape *tape = world->tape;
    if (!tape) return NULL;
    cti_changed_aspects(world);
    world->tape = NULL;
    world->outbox.calling_back = true; /* so that callbacks wait for the tape, which must get their inputs */
    return tape;
}

void cti_put_tape_back(ct_world *world, Tape *tape, bool is_replaced) {
    if (!tape) return;
    world->tape = tape;
    world->outbox.calling_back = false;
    if (!is_replaced) return;
    if (!tape->is_playing) cti_record_load(world);
    cti_witness_all(world);
    cti_run_callbacks(world);
}
