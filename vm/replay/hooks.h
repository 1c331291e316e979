/* What the rest of the VM tells a world's tape. A world has one only while it is recorded or plays a replay. */
#ifndef CT_REPLAY_HOOKS_H
#define CT_REPLAY_HOOKS_H

#include "../world/world.h"
#include "inputs.h"

/* ---- record.c ---- */

/* Every input says this once its arguments have proved sound, and before it acts. `data` is for the letter `d`. */
#define CT_RECORD_WITH(world, kind, data, ...) \
    ((world)->tape ? cti_record_input(world, kind, data, (const ct_value[]){__VA_ARGS__}) : (void)0)
#define CT_RECORD(world, kind, ...) CT_RECORD_WITH(world, kind, NULL, __VA_ARGS__)
/* clang-format off */
#define CT_BITS(value) {.bits = (uint64_t)(value)}
#define CT_VEC(v) {.num = (v).x}, {.num = (v).y}, {.num = (v).z}
/* clang-format on */
CT_RARE void cti_record_input(ct_world *world, InputKind kind, const ct_value *data, const ct_value *arguments);

/* An input may come after any round of the work that finishes an instant, or after the last. */
CT_RARE void cti_record_round(ct_world *world);
CT_RARE void cti_record_finish(ct_world *world);

/* ---- tape.c ---- */

/* Time is about to move on by this much. */
CT_RARE void cti_leave_instant(ct_world *world, ct_time span);

/* Gets the answer to an extern fn, from the game or from the replay. False if there is none. */
bool cti_ask_on_tape(ct_world *world, uint32_t query, const ct_value *arguments, ct_value *answer);
void cti_drop_tape(ct_world *world);

/* ---- playback.c ---- */

bool cti_is_playing(const ct_world *world);
bool cti_keeps_inputs_out(const ct_world *world);
ct_result cti_play_back(ct_world *world, ct_time span);
ct_result cti_play_tape(ct_world *world, ct_time span); /* what that calls */

/* ---- witness.c ---- */

/* The parts of a fight that a replay checks apart, as the bits of ct_aspect. The first few are state. */
typedef enum Aspect {
    ASPECT_ATTRIBUTES,
    ASPECT_POSITIONS,
    ASPECT_BUFFS,
    ASPECT_COOLDOWNS,
    ASPECT_RANDOM,
    ASPECT_EVENTS,
    ASPECT_CLIPS,
    ASPECT_QUERIES,
    ASPECT_COUNT
} Aspect;

CT_RARE void cti_witness_unit(ct_world *world, uint32_t unit, Aspect aspect);

/* Comes before any change to that aspect of a unit. One too many does no harm. */
CT_INLINE void cti_will_change(ct_world *world, uint32_t unit, Aspect aspect) {
    if (world->tape) cti_witness_unit(world, unit, aspect);
}

CT_RARE void cti_witness_arrival(ct_world *world, uint32_t unit);
CT_RARE void cti_witness_removal(ct_world *world, uint32_t unit);
CT_RARE void cti_witness_event(ct_world *world, const ct_event *event);

#endif
