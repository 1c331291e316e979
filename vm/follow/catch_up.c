/* Makes a cast stand still, and makes up the time that it has missed.
 *
 * To catch up, the cast is moved back along the clocks, the world's clock is set back with it, and the usual instants
 * are played up to the present. No other timer is due in that past, and steps leave out whatever is not the cast's or
 * new. So there is no second way to play a timeline, and each event bears the time at which it should have happened. */
#include "follow.h"

CT_RARE ct_time cti_time_of_standing(const ct_world *world, const Task *task) {
    const Task *trail = cti_trail_of(world, cti_live(world, task->live));
    if (!trail) return world->state->now;
    return cti_trail(world, trail)[task->flags & TASK_ON_UNIT_CLOCK ? TRAIL_STOOD_LOCAL : TRAIL_STOOD].time;
}

ct_time cti_clock_for(const ct_world *world, const Live *context, uint32_t unit) {
    const Task *trail = context->flags & CAST_FOLLOWS && unit == context->owner ? cti_trail_of(world, context) : NULL;
    if (!trail) return cti_unit_time(world, unit);
    const ct_value *cells = cti_trail(world, trail);
    return cti_time_sum(context->flags & CAST_STANDS ? cells[TRAIL_STOOD_LOCAL].time : cti_unit_time(world, unit),
                        -cells[TRAIL_CLOCK_SHIFT].time);
}

static bool comes_from(const Live *live, uint64_t cast) {
    return cast && (live->kind == LIVE_BUFF || cti_is_effect(live)) && live->cast == cast;
}

/* Whether a task is one of those that are catching up, or will be before the present. */
static bool is_in_past(const ct_world *world, const Task *task) {
    const Past *past = &world->scratch.past;
    const Live *live = cti_live(world, task->live);
    if (!live->kind) return task->age > past->age;
    return cti_root(world, live)->age > past->age || cti_live_value(world, live).bits == past->cast ||
           (past->slipped < past->present && comes_from(live, past->cast));
}

CT_RARE bool cti_misses_this_step(const ct_world *world, const Task *task) {
    const Past *past = &world->scratch.past;
    const Live *live = cti_live(world, task->live);
    if (live->flags & CAST_STANDS || !past->is_open) return live->flags & CAST_STANDS;
    if (cti_root(world, live)->age <= past->age && comes_from(live, past->cast))
        return world->state->now <= past->slipped;
    return !is_in_past(world, task);
}

/* ---- Moving tasks along their clocks ---- */

static void move_time(ct_time *time, ct_time by) { *time = cti_time_sum(*time, by); }

static void shift_box(const ct_world *world, Box *box, ct_time by_world, ct_time by_own) {
    move_time(&box->opened, by_world);
    if (box->role == BOX_PROJECTILE) move_time(&box->flight.since, by_world);
    for (Hold *mark = cti_hold(world, box->role == BOX_FIELD ? 0 : box->marks); mark->kind;
         mark = cti_hold(world, mark->next))
        move_time(&mark->time, by_own);
}

/* Leaves its timer for the caller to set again. */
static void shift_task(const ct_world *world, Task *task, ct_time by_world, ct_time by_own) {
    if (task->flags & (TASK_TIMED | TASK_TIMELINE)) move_time(&task->due, by_own);
    if (task->kind == TASK_CLIP
            ? !(task->flags & TASK_STEERED)
            : task->flags & TASK_TIMELINE || task->kind == TASK_TIMED_ROOT || task->kind == TASK_STACK)
        move_time(&task->origin, by_own);
    if (cti_root(world, cti_live(world, task->live)) == task) move_time(&task->started, by_world);
    for (Hold *hold = cti_hold(world, task->hold); hold->kind; hold = cti_hold(world, hold->older)) {
        if (hold->kind == HOLD_BOX) shift_box(world, cti_box(world, hold->what), by_world, by_own);
        if (hold->kind == HOLD_HOOK && hold->variety >= CT_HOOK_HIT) move_time(&hold->time, by_world);
    }
}

void cti_keep_in_present(const ct_world *world, Task *task, ct_time gain) {
    if (task->flags & TASK_ON_UNIT_CLOCK && !is_in_past(world, task)) shift_task(world, task, 0, gain);
}

/* A tail is in no list, so this looks at every task. The order decides nothing. */
Task *cti_next_task_of(const ct_world *world, const Live *live, const Task *after) {
    uint32_t wanted = cti_live_index(world, live), end = world->state->pools[POOL_TASKS].high;
    for (uint32_t index = after ? cti_task_index(world, after) + 1 : 1; index < end; index++) {
        Task *task = cti_task(world, index);
        if ((!wanted || task->live == wanted) && task->generation & 1) return task;
    }
    return NULL;
}

void cti_stand(ct_world *world, const Task *trail) {
    Live *cast = cti_cast_on(world, trail);
    if (!cast->kind || cast->flags & CAST_STANDS) return;
    cti_trail(world, trail)[TRAIL_STOOD].time = world->state->now;
    cti_trail(world, trail)[TRAIL_STOOD_LOCAL].time = cti_unit_time(world, cast->owner);
    cast->flags |= CAST_STANDS;
    for (Task *task = NULL; (task = cti_next_task_of(world, cast, task));) {
        if (task->place && !(task->flags & TASK_TIMED)) task->flags |= TASK_PARKED;
        cti_clear_timer(world, task);
    }
}

void cti_run_on(ct_world *world, const Task *trail) {
    Live *cast = cti_cast_on(world, trail);
    if (!(cast->flags & CAST_STANDS)) return;
    ct_value *cells = cti_trail(world, trail);
    ct_time by_world = cti_clamp_time(world->state->now - cells[TRAIL_STOOD].time),
            by_unit = cti_clamp_time(cti_unit_time(world, cast->owner) - cells[TRAIL_STOOD_LOCAL].time);
    cast->flags &= (uint16_t)~CAST_STANDS;
    move_time(&cells[TRAIL_ORIGIN].time, by_world);
    move_time(&cells[TRAIL_CLOCK_SHIFT].time, by_unit);
    Details *caster = cti_details(world, cast->owner);
    if (caster->last_posture.motion) move_time(&caster->last_posture_ended, by_world);
    for (Task *task = NULL; (task = cti_next_task_of(world, cast, task));) {
        shift_task(world, task, by_world, task->flags & TASK_ON_UNIT_CLOCK ? by_unit : by_world);
        if (task->state != TASK_CLOSED && task->flags & TASK_TIMED)
            cti_schedule(world, task, task->due);
        else if (task->state != TASK_CLOSED && task->flags & TASK_PARKED)
            cti_set_timer(world, task, cti_next_step(world));
        task->flags &= (uint16_t)~TASK_PARKED;
    }
}

/* ---- The past ---- */

static void slip_back(ct_world *world, Task *task) {
    const Past *past = &world->scratch.past;
    ct_time now = world->state->now;
    world->state->now = past->present;
    ct_time reading = cti_task_time(world, task);
    world->state->now = past->slipped;
    shift_task(world, task, past->slipped - past->present, cti_task_time(world, task) - reading);
    if (task->place && task->flags & TASK_TIMED)
        cti_schedule(world, task, task->due);
    else if (task->place)
        cti_set_timer(world, task, cti_next_step(world));
    world->state->now = now;
}

void cti_go_back(ct_world *world, const Task *trail, ct_time lag, ct_time slip) {
    WorldState *state = world->state;
    const ct_value *cells = cti_trail(world, trail);
    /* Steps fall where they did on the server. */
    ct_time server_time = cti_time_remainder(cells[TRAIL_STARTED].time, world->step) +
                          cti_time_remainder(cti_cast_position(world, trail), world->step);
    world->scratch.past = (Past){.is_open = true,
                                 .cast = cells[TRAIL_CAST].bits,
                                 .age = state->age,
                                 .present = state->now,
                                 .slipped = state->now - slip,
                                 .skew = cti_time_remainder(server_time - (state->now - lag), world->step)};
    state->now -= lag;
    for (Task *task = NULL; slip && (task = cti_next_task_of(world, cti_live(world, 0), task));)
        if (comes_from(cti_live(world, task->live), cells[TRAIL_CAST].bits)) slip_back(world, task);
}

bool cti_past_needs_steps(const ct_world *world) {
    const WorldState *state = world->state;
    const Chain *chains[] = {&state->movers, &state->updaters};
    for (size_t i = 0; i < 2; i++)
        for (const Hold *hold = cti_hold(world, chains[i]->first); hold->kind; hold = cti_hold(world, hold->steps.next))
            if (is_in_past(world, cti_task(world, hold->task))) return true;
    for (const Box *box = cti_box(world, state->tested.first); box->role; box = cti_box(world, box->tested.next))
        if (is_in_past(world, cti_task(world, box->task))) return true;
    const Outbox *outbox = &world->outbox;
    for (uint32_t clip = outbox->wants_updates ? outbox->open_clips.first : 0; clip;
         clip = outbox->clip_links[clip].next)
        if (is_in_past(world, cti_task(world, clip))) return true;
    return false;
}
