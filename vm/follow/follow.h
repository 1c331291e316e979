/* What the files about following a server offer each other: follow.c, point.c and catch_up.c.
 *
 * A cast that follows has a position: how long the server had been playing it. It runs as any other while it is where
 * it should be. Otherwise it stands, with its timers cleared and its clocks stopped, or it catches up. */
#ifndef CT_FOLLOW_H
#define CT_FOLLOW_H

#include "../space/space.h"

/* The cells of a TASK_TRAIL, which is one of its unit's timers: all that is known about one cast on the server. It may
 * come before the cast, and it outlasts it, so that nothing starts or acts twice. `count` is how many cells it has. */
enum {
    TRAIL_STARTED, /* on the server's clock, which names the cast */
    TRAIL_TRAITS,
    TRAIL_CAST,
    TRAIL_ORIGIN,      /* the position is the cast's reading of the world's clock, less this */
    TRAIL_GOAL,        /* the origin that it should have; or by hand, the position */
    TRAIL_LEAST_GOAL,  /* what it has launched is in step with this one */
    TRAIL_STOOD,       /* the world's clock when it last came to stand */
    TRAIL_STOOD_LOCAL, /* and its unit's */
    TRAIL_CLOCK_SHIFT, /* how far it has been moved along its unit's clock */
    TRAIL_STALL_END,   /* the position at which its last hit-stop ends */
    TRAIL_AIM,
    TRAIL_PLACE = TRAIL_AIM + AIM_CELLS, /* the caster's position and facing at the start */
    TRAIL_REACHED = TRAIL_PLACE + 6,     /* how many points */
    TRAIL_FORGOTTEN,                     /* how many of those no longer have cells */
    TRAIL_POINTS
};

enum TrailTrait {
    TRAIL_FOLLOWS = 1,
    TRAIL_MANUAL = 2,
    TRAIL_BEGUN = 4,
    TRAIL_ASKED = 8, /* an input has yet to act */
    TRAIL_REWINDS = 16,
    TRAIL_PAID = 32,   /* in an earlier play */
    TRAIL_STALLED = 64 /* its unit's clock stopped while it ran */
};

/* Then come these for each point, in order of serial. */
enum { POINT_TRAITS, POINT_REACHED_AT, POINT_WAITED, POINT_TO, POINT_CELLS };
enum PointTrait { POINT_VERDICT = 3, POINT_DECIDED = 4, POINT_HOLDS = 8 };

enum { MOST_CATCH_UP_STEPS = 16384, MOST_POINTS = 1024 };

static inline ct_value *cti_trail(const ct_world *world, const Task *trail) { return world->cells + trail->slots; }

static inline uint32_t cti_point_count(const Task *trail) { return (trail->count - TRAIL_POINTS) / POINT_CELLS; }

/* Record 0 once the cast and its tails are gone. */
static inline Live *cti_cast_on(const ct_world *world, const Task *trail) {
    return cti_live(world, cti_resolve(world, POOL_LIVES, cti_trail(world, trail)[TRAIL_CAST].bits));
}

static inline ct_time cti_cast_position(const ct_world *world, const Task *trail) {
    const ct_value *cells = cti_trail(world, trail);
    ct_time reading = cti_cast_on(world, trail)->flags & CAST_STANDS ? cells[TRAIL_STOOD].time : world->state->now;
    return cti_clamp_time(reading - cells[TRAIL_ORIGIN].time);
}

/* ---- follow.c ---- */

Task *cti_trail_of(const ct_world *world, const Live *cast); /* or NULL */

/* The same, made if need be for a cast that is this world's own. NULL after a fault. */
Task *cti_own_trail(ct_world *world, Live *cast);

/* Has a trail look at what is next: `at_once`, which is only safe between instants, or at the end of this one. */
void cti_ask_trail(ct_world *world, Task *trail, bool at_once);

/* What ct_follow and ct_decide do, once their arguments are known to be sound. */
ct_result cti_follow(ct_world *world, uint32_t unit, uint32_t skill, const ct_server_time *time, Aim aim, bool at_once);
ct_result cti_decide(ct_world *world, uint32_t unit, uint32_t skill, const ct_decision *decision, bool at_once);

/* ---- point.c ---- */

/* Returns the point's serial, or 0 after a fault. */
uint32_t cti_reach_point(ct_world *world, Live *cast);
void cti_leave_point(ct_world *world, const Live *cast, uint32_t serial);

/* Keeps a decision until its turn. Serial 0 is the first point that holds for one. */
ct_result cti_note_decision(ct_world *world, Task *trail, const ct_decision *decision);

bool cti_lacks_decision(const ct_world *world, const Task *trail);

/* Carries out a decision that is due, if there is one. Returns the position at which to look again, or CT_FOREVER. */
ct_time cti_carry_out_decision(ct_world *world, const Task *trail);

/* Nobody decides for a unit that is removed, so what it has released goes on. */
void cti_give_up_points(ct_world *world, const Task *trail);

/* Before a cast is played again. Its decisions are kept. */
void cti_rewind_points(ct_world *world, const Task *trail);

/* ---- catch_up.c ---- */

/* A walk over the tasks of a Live, or with record 0 over all, from NULL to NULL. */
Task *cti_next_task_of(const ct_world *world, const Live *live, const Task *after);

void cti_stand(ct_world *world, const Task *trail);

/* Has a cast that stands run on from where it stood, as of now. */
void cti_run_on(ct_world *world, const Task *trail);

/* Sets the world's clock back by `lag`, and what the cast has launched by `slip`, which is no more than that. The
 * caller then starts the cast or has it run on, and ends with cti_return_to_present. */
void cti_go_back(ct_world *world, const Task *trail, ct_time lag, ct_time slip);

#endif
