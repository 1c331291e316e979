/* Units' clocks, which haste and hit-stop scale, and the timers of the tasks that follow them. */
#include "runtime.h"

ct_time cti_scaled_time(const ct_world *world, uint32_t index) {
    const Details *unit = cti_details(world, index);
    ct_time passed = world->state->now - unit->clock_world;
    if (unit->clock_rate != 1) passed = cti_nearest_flick(cti_product((double)passed, unit->clock_rate));
    return cti_clamp_time(unit->clock_local + passed);
}

ct_time cti_time_on_own_clock(const ct_world *world, const Task *task) {
    if (world->state->has_followers && cti_live(world, task->live)->flags & CAST_STANDS)
        return cti_time_of_standing(world, task);
    return task->flags & TASK_ON_UNIT_CLOCK ? cti_unit_time(world, task->unit) : world->state->now;
}

ct_time cti_world_time(const ct_world *world, uint32_t index, ct_time local) {
    const Details *unit = cti_details(world, index);
    if (local >= CT_FOREVER) return local;
    ct_time ahead = local - unit->clock_local;
    if (unit->clock_rate == 1) return unit->clock_world + ahead;
    if (local <= cti_unit_time(world, index)) return world->state->now;
    if (unit->clock_rate == 0) return CT_FOREVER;
    /* However fast the clock, a wait takes some time, or a loop of them would never let the instant end. */
    ct_time time = unit->clock_world + cti_nearest_flick((double)ahead / unit->clock_rate);
    return time > world->state->now ? time : world->state->now + 1;
}

static void follow_clock(ct_world *world, Task *top, ct_time gain) {
    const uint16_t both = TASK_TIMED | TASK_ON_UNIT_CLOCK;
    if (cti_live(world, top->live)->flags & CAST_STANDS) return;
    for (Task *task = top; task; task = cti_next_below(world, top, task)) {
        if (gain) cti_keep_in_present(world, task, gain);
        /* What is due at this very instant stays due, even if the clock now stops. */
        bool due_now = task->place == TIMER_WOKEN || (task->place && cti_wake_time(task) == world->state->now);
        if ((task->flags & both) == both && !due_now) cti_schedule(world, task, task->due);
    }
}

void cti_set_clock_rate(ct_world *world, uint32_t index, double rate) {
    Unit *unit = cti_unit(world, index);
    Details *details = cti_details(world, index);
    ct_time to_present = cti_present(world) - world->state->now;
    rate = rate > 0 ? rate : 0;
    ct_time gain = to_present ? cti_nearest_flick(cti_product((double)to_present, rate)) -
                                    cti_nearest_flick(cti_product((double)to_present, details->clock_rate))
                              : 0;
    if (world->state->has_followers && (rate == 0) != (details->clock_rate == 0))
        cti_note_stall(world, index, rate == 0);
    if (gain && unit->flags & UNIT_MOVING) details->counted = cti_time_sum(details->counted, gain);
    details->clock_local = cti_unit_time(world, index);
    details->clock_world = world->state->now;
    details->clock_rate = rate;
    unit->flags |= UNIT_OWN_CLOCK;
    world->state->has_own_clocks = true;
    const uint32_t lists[] = {unit->casts, unit->buffs, details->parts};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        for (uint32_t live = lists[i]; live; live = cti_live(world, live)->next)
            follow_clock(world, cti_root(world, cti_live(world, live)), gain);
    for (uint32_t timer = unit->timers; timer; timer = cti_task(world, timer)->siblings.next)
        follow_clock(world, cti_task(world, timer), gain);
}

void cti_move_to_world_clock(ct_world *world, Task *top) {
    if (!(top->flags & TASK_ON_UNIT_CLOCK)) return;
    ct_time shift = world->state->now - cti_task_time(world, top);
    for (Task *task = top; task; task = cti_next_below(world, top, task)) {
        task->flags &= (uint16_t)~TASK_ON_UNIT_CLOCK;
        if (task->kind != TASK_PULSE && task->kind != TASK_ACTION &&
            !(task->kind == TASK_CLIP && task->flags & TASK_STEERED))
            task->origin = cti_clamp_time(task->origin + shift);
        if (task->flags & TASK_TIMED && task->place != TIMER_WOKEN)
            cti_schedule(world, task, cti_time_sum(task->due, shift));
    }
}

bool cti_stop_spinning(ct_world *world, Task *task) {
    if (!task->place || !cti_is_tiny_wait(world, cti_wake_time(task))) return false;
    cti_unschedule(world, task);
    cti_fault(world, TIME_HARDLY_PASSES);
    return true;
}
