/* A large fight does not fit in the cache, and each timer that fires leads through a chain of records that are all far
 * apart. But the next timers are known, so this follows their chains one link at a time, a few timers ahead, and by the
 * time that one fires its records have arrived. It only reads, and a wrong guess costs nothing but time. */
#include "runtime.h"

enum { TASK_AHEAD = 24, FIRST_AHEAD = 16, SECOND_AHEAD = 11, THIRD_AHEAD = 7, FOURTH_AHEAD = 3 };

static void fetch_to_wake(const ct_world *world, uint32_t task) { cti_prefetch(&cti_task(world, task)->references); }

static void fetch_task(const ct_world *world, uint32_t task) {
    cti_prefetch(cti_task(world, task));
    fetch_to_wake(world, task);
}

/* The unit that a task acts on or for, besides its own. */
static const Unit *other_unit(const ct_world *world, const Task *task) {
    const Live *live = cti_live(world, task->live);
    uint32_t unit = live->kind == LIVE_CAST ? (uint32_t)live->target : live->caster;
    return cti_unit(world, unit < world->state->pools[POOL_UNITS].high ? unit : 0);
}

/* The unit whose buffs and handlers a task is likely to meet. */
static const Unit *affected_unit(const ct_world *world, const Task *task) {
    return task->flags & TASK_ON_UNIT_CLOCK ? other_unit(world, task) : cti_unit(world, task->unit);
}

CT_INLINE void first_links(const ct_world *world, const Task *task) {
    const Unit *unit = cti_unit(world, task->unit);
    cti_prefetch(cti_live(world, task->live));
    cti_prefetch(unit);
    if (task->outlook & (WILL_ACT | WILL_UNDO)) cti_prefetch(unit->attributes);
    if (task->outlook > WILL_ACT) cti_prefetch(task);
    if (task->outlook & WILL_RETURN) fetch_task(world, task->parent);
}

CT_INLINE void second_links(const ct_world *world, const Task *task) {
    if (task->outlook == WILL_CLOSE) {
        fetch_task(world, task->child);
        return;
    }
    const Unit *other = other_unit(world, task);
    cti_prefetch(other);
    if (task->outlook & WILL_ACT) cti_prefetch(other->attributes);
    if (task->outlook != WILL_UNDO) return;
    cti_prefetch(cti_hold(world, task->hold));
    cti_prefetch(&cti_live(world, task->live)->grants);
    cti_prefetch((const char *)cti_unit(world, task->unit) + world->unit_size - 1);
}

CT_INLINE void third_links(const ct_world *world, const Task *task) {
    const Unit *unit = affected_unit(world, task);
    if (unit->heard & world->pack->scripted_events) cti_prefetch(cti_hold(world, unit->handlers));
    if (task->kind == TASK_PULSE) return;
    cti_prefetch(cti_live(world, unit->buffs));
    cti_prefetch(&unit->lives_begun);
}

CT_INLINE void fourth_links(const ct_world *world, const Task *task) {
    const Unit *unit = affected_unit(world, task);
    if (unit->heard & world->pack->scripted_events) {
        const Hold *handler = cti_hold(world, unit->handlers);
        cti_prefetch(cti_hold(world, handler->next));
        cti_prefetch(cti_live(world, handler->live));
        fetch_to_wake(world, handler->task);
    }
    if (task->kind == TASK_PULSE) return;
    fetch_to_wake(world, cti_live(world, unit->buffs)->root);
    cti_prefetch(cti_live(world, cti_live(world, unit->buffs)->next));
}

void cti_start_looking(const ct_world *world, const Timer *first, const Timer *end) {
    if (end - first > TASK_AHEAD) end = first + TASK_AHEAD;
    for (const Timer *timer = first; timer < end; timer++) fetch_to_wake(world, timer->task);
    for (const Timer *timer = first; timer < end; timer++) first_links(world, cti_task(world, timer->task));
    for (const Timer *timer = first; timer < end; timer++) second_links(world, cti_task(world, timer->task));
}

void cti_look_ahead(const ct_world *world, const Timer *next, const Timer *end) {
    if (end - next > TASK_AHEAD) fetch_to_wake(world, next[TASK_AHEAD].task);
    if (end - next <= FIRST_AHEAD) return;
    first_links(world, cti_task(world, next[FIRST_AHEAD].task));
    const Task *task = cti_task(world, next[SECOND_AHEAD].task);
    if (task->outlook) second_links(world, task);
    task = cti_task(world, next[THIRD_AHEAD].task);
    if (task->outlook & WILL_ACT) third_links(world, task);
    task = cti_task(world, next[FOURTH_AHEAD].task);
    if (task->outlook & WILL_ACT) fourth_links(world, task);
    task = cti_task(world, next[1].task);
    if (task->outlook == WILL_ACT && task->kind != TASK_PULSE)
        fetch_to_wake(world, cti_live(world, cti_live(world, affected_unit(world, task)->buffs)->next)->root);
}
