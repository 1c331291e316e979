/* Moves time on, one instant after another, and frames the game's inputs between instants. */
#include "runtime.h"

CT_WITHIN void cti_fire_timer(ct_world *world, Task *task) {
    if (task->kind == TASK_CODE) {
        task->flags &= (uint16_t)~TASK_TIMED;
        cti_resume(world, task);
        return;
    }
    switch (task->kind) {
    case TASK_BUFF:
    case TASK_STACK: cti_buff_timer_fired(world, task); break;
    case TASK_PULSE: cti_fire_pulse(world, task); break;
    case TASK_COOLDOWN: cti_cooldown_fired(world, task); break;
    default: cti_drop_unit_timer(world, task); break;
    }
}

static void fire_due(ct_world *world, Phase last) {
    /* Timers that set each other for the same instant, such as buffs of no duration, must not hold time up for ever. */
    int64_t patience = world->fuel + 8 * (int64_t)world->state->pools[POOL_TASKS].used;
    for (Task *task; (task = cti_take_due(world, last)); patience--) {
        cti_refuel(world);
        if (patience < 0 && task->kind != TASK_COOLDOWN && task->kind != TASK_QUEUED) {
            cti_fault(world, "timers keep setting each other without time passing");
            world->scratch.nesting += MAX_NESTING; /* so that no script runs to set another */
            cti_close(world, cti_root(world, cti_live(world, task->live)), CT_REASON_FAULTED);
            cti_settle(world, true);
            world->scratch.nesting -= MAX_NESTING;
        } else {
            cti_fire_timer(world, task);
            cti_settle(world, true);
        }
    }
}

static void count_instant(ct_world *world) {
    Timers *timers = &world->state->timers;
    if (world->state->now >= timers->instants_until) {
        timers->instants = 0;
        timers->instants_until = cti_next_step(world);
    }
    timers->instants++;
}

static void run_instant(ct_world *world) {
    WorldState *state = world->state;
    bool on_step = state->now % world->step == 0;
    if (on_step) cti_run_steps(world, &state->movers);
    if (cti_is_due(world)) count_instant(world);
    fire_due(world, PHASE_BUFFER);
    if (on_step && world->outbox.wants_updates) cti_report_updates(world);
    if (on_step) cti_run_steps(world, &state->updaters);
    fire_due(world, PHASE_SCRIPT);
}

ct_result cti_begin_input(ct_world *world) {
    if (!world) return CT_ERROR_ARGUMENT;
    if (world->outbox.in_query) return CT_ERROR_BUSY;
    world->scratch.faulted = world->scratch.ran_out = false;
    cti_refuel(world);
    return CT_OK;
}

/* What went wrong during a call that did its work. */
static ct_result outcome_of_call(ct_world *world, ct_result result, bool faulted) {
    bool lost = world->outbox.lost_events;
    if (!world->outbox.calling_back) world->outbox.lost_events = false;
    return result != CT_OK ? result : lost ? CT_ERROR_MEMORY : faulted ? CT_ERROR_SCRIPT : CT_OK;
}

ct_result cti_end_input(ct_world *world, ct_result result) {
    cti_settle(world, true);
    fire_due(world, PHASE_SCRIPT);
    bool faulted = world->scratch.faulted;
    cti_run_callbacks(world);
    return outcome_of_call(world, result, faulted);
}

ct_result ct_advance(ct_world *world, ct_time span) {
    if (!world || span < 0 || span >= CT_FOREVER - world->state->now) return CT_ERROR_ARGUMENT;
    if (world->outbox.in_query || world->outbox.calling_back) return CT_ERROR_BUSY;
    WorldState *state = world->state;
    bool faulted = false;
    for (ct_time end = state->now + span; state->now < end;) {
        /* Steps on which nothing is continuous are passed over, so an idle world costs nothing. */
        bool steps = state->movers.first || state->updaters.first ||
                     (world->outbox.wants_updates && world->outbox.open_clips.first);
        state->now = cti_next_timer(world, steps && cti_next_step(world) < end ? cti_next_step(world) : end);
        world->scratch.faulted = false;
        run_instant(world);
        faulted |= world->scratch.faulted;
        cti_run_callbacks(world);
        if (state->now < end && world->outbox.polls.waiting >= world->outbox.limit) return CT_MORE;
    }
    return outcome_of_call(world, CT_OK, faulted);
}

ct_time ct_now(const ct_world *world) { return world ? world->state->now : 0; }
