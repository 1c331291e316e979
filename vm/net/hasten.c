/* Moves running scripts in time, while the world's clock stands still. */
#include "link.h"

enum { MOST_LEAPS = 256 };

ct_time cti_on_clock_of(const ct_world *world, const Task *task, ct_time span) {
    double rate = task->flags & TASK_ON_UNIT_CLOCK && task->unit ? cti_details(world, task->unit)->clock_rate : 1;
    return rate == 1 ? span : cti_nearest_flick(cti_product((double)span, rate));
}

static void backdate_task(ct_world *world, Task *task, ct_time span) {
    ct_time shift = cti_on_clock_of(world, task, span), now = cti_task_time(world, task);
    bool has_period = task->kind == TASK_PULSE || task->kind == TASK_COOLDOWN;
    if (!has_period && task->kind != TASK_ACTION && !(task->kind == TASK_CLIP && task->flags & TASK_STEERED))
        task->origin = cti_time_sum(task->origin, -shift);
    if (!(task->flags & TASK_TIMED) || task->kind == TASK_CLIP) return;
    ct_time due = cti_time_sum(task->due, -shift);
    if (task->kind == TASK_PULSE && due < now) due = now - (now - due) % task->period; /* one stands for them all */
    if (task->place == TIMER_WOKEN)
        task->due = due;
    else
        cti_schedule(world, task, due);
}

void cti_shift_tasks(ct_world *world, Task *top, ct_time span) {
    const Live *live = cti_live(world, top->live);
    for (Task *task = top; task; task = cti_next_below(world, top, task)) backdate_task(world, task, span);
    if (cti_root(world, live) != top) return;
    top->started = cti_time_sum(top->started, -span);
    Box *box = cti_effect_box(world, live);
    if (box->role == BOX_PROJECTILE) box->flight.since = cti_time_sum(box->flight.since, -span);
}

void cti_fire_what_is_due(ct_world *world) {
    cti_settle(world, true);
    Task *task;
    for (int left = MOST_LEAPS; left && (task = cti_take_due(world, PHASE_BUFFER)); left--) {
        cti_refuel(world);
        cti_fire_timer(world, task);
        cti_settle(world, true);
    }
}

static ct_time next_due_below(const ct_world *world, Task *top) {
    ct_time soonest = CT_FOREVER;
    for (const Task *task = top; task; task = cti_next_below(world, top, task))
        if (task->flags & TASK_TIMED && task->place && task->place != TIMER_WOKEN && cti_wake_time(task) < soonest)
            soonest = cti_wake_time(task);
    return soonest;
}

ct_time cti_hasten(ct_world *world, Task *top, ct_time span, const bool *enough) {
    Link *link = world->link;
    ct_time gone = 0;
    cti_pin(top);
    for (int leaps = 1; gone < span && top->state != TASK_CLOSED && !(enough && *enough); leaps++) {
        ct_time due = next_due_below(world, top), leap = due - world->state->now;
        if (enough && (due == CT_FOREVER || leaps == MOST_LEAPS || top->flags & TASK_TAIL)) break;
        if (leap > span - gone || leaps >= MOST_LEAPS) leap = span - gone;
        if (!link->is_client) cti_publish_leap((ct_server *)link, top, leap);
        cti_shift_tasks(world, top, leap);
        gone += leap;
        if (link->is_client && !enough) link->behind = span - gone;
        cti_fire_what_is_due(world);
    }
    link->behind = 0;
    cti_unpin(world, top);
    return gone;
}

double cti_link_head_start(const ct_world *world, const Live *cause, ct_time length) {
    if (world->link->behind <= 0 || length <= 0 || length >= CT_FOREVER || cti_live_note(world->link, cause)->errand)
        return 0;
    return (double)cti_on_clock_of(world, cti_root(world, cause), world->link->behind) / (double)length;
}
