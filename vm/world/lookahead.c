/* A large fight does not fit in the cache, and each timer that fires leads through a chain of records that are all far
 * apart. But the next timers are known. So this takes a batch of them and follows all their chains together, one link
 * at a time, and the waits for memory overlap. It only reads, and a wrong guess costs nothing but time. */
#include "runtime.h"

enum { NEARLY_IN_ORDER = 8 * LOOK_AHEAD };

typedef struct Batch {
    const Task *tasks[OUTLOOK_COUNT][LOOK_AHEAD];
    const Task **ends[OUTLOOK_COUNT];
    /* Of those that will act: the unit that they act on, and the one that it may strike back at. */
    const Unit *victims[2 * LOOK_AHEAD], *attackers[2 * LOOK_AHEAD];
    uint32_t struck, acts; /* the first `struck` may be given a buff too */
} Batch;

#define EACH_TASK(task, outlook)                                                                   \
    for (const Task *const *at = batch->tasks[outlook], *const *end = batch->ends[outlook], *task; \
         at < end && (task = *at, true); at++)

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

static void fetch_values(const ct_world *world, const Unit *unit, size_t first) {
    cti_prefetch(world->values + (size_t)(unit - cti_unit(world, 0)) * world->row + first);
}

static void fetch_bases(const ct_world *world, const Unit *unit) {
    fetch_values(world, unit, world->row / 2);
    fetch_values(world, unit, world->row - 1);
}

static const Live *newest_buff(const ct_world *world, const Unit *unit) { return cti_live(world, unit->buffs); }

static void first_links(const ct_world *world, const Batch *batch) {
    EACH_TASK(task, WILL_CLOSE) cti_prefetch(task);
    EACH_TASK(task, WILL_EXPIRE) cti_prefetch(task);
    EACH_TASK(task, WILL_THINK) cti_prefetch(task), cti_prefetch(cti_task(world, task->parent));
    EACH_TASK(task, WILL_RETURN) cti_prefetch(task), fetch_task(world, task->parent);
}

static void second_links(const ct_world *world, Batch *batch) {
    uint32_t acts = 0;
    EACH_TASK(task, WILL_ACT) {
        batch->attackers[acts] = cti_unit(world, task->unit);
        cti_prefetch(batch->victims[acts++] = other_unit(world, task));
    }
    batch->struck = acts;
    EACH_TASK(task, WILL_PULSE) {
        batch->victims[acts] = cti_unit(world, task->unit);
        cti_prefetch(batch->attackers[acts++] = other_unit(world, task));
    }
    batch->acts = acts;
    for (uint32_t i = 0; i < acts; i++)
        fetch_values(world, batch->victims[i], 0), fetch_values(world, batch->attackers[i], 0);
    EACH_TASK(task, WILL_CLOSE) fetch_task(world, task->child);
    EACH_TASK(task, WILL_THINK) cti_prefetch(cti_root(world, cti_live(world, task->live)));
    EACH_TASK(task, WILL_RETURN) cti_prefetch(other_unit(world, task));
    EACH_TASK(task, WILL_EXPIRE) {
        cti_prefetch(other_unit(world, task));
        cti_prefetch(cti_hold(world, task->hold));
        cti_prefetch(newest_buff(world, cti_unit(world, task->unit)));
        fetch_values(world, cti_unit(world, task->unit), 0);
        fetch_bases(world, cti_unit(world, task->unit));

        fetch_task(world, task->child);
    }
}

static bool has_busy_handlers(const ct_world *world, const Unit *unit) {
    return unit->heard & world->pack->scripted_events;
}

static void further_links(const ct_world *world, const Batch *batch) {
    uint32_t handlers[4 * LOOK_AHEAD + 1], count = 0;
    for (uint32_t i = 0; i < batch->struck; i++) {
        const Unit *unit = batch->victims[i];
        cti_prefetch(newest_buff(world, unit));
        fetch_bases(world, unit);
    }
    for (uint32_t i = 0; i < batch->acts; i++) {
        bool reacts = has_busy_handlers(world, batch->victims[i]);
        handlers[count] = batch->victims[i]->handlers, count += reacts;
        handlers[count] = batch->attackers[i]->handlers,
        count += reacts & has_busy_handlers(world, batch->attackers[i]);
    }
    for (uint32_t i = 0; i < count; i++) cti_prefetch(cti_hold(world, handlers[i]));
    EACH_TASK(task, WILL_EXPIRE) cti_prefetch(cti_live(world, newest_buff(world, cti_unit(world, task->unit))->next));
    for (uint32_t i = 0; i < batch->struck; i++) {
        const Live *buff = newest_buff(world, batch->victims[i]);
        fetch_to_wake(world, buff->root);
        cti_prefetch(cti_live(world, buff->next));
    }
    for (uint32_t i = 0; i < count; i++) {
        cti_prefetch(cti_live(world, cti_hold(world, handlers[i])->live));
        fetch_to_wake(world, cti_hold(world, handlers[i])->task);
    }
    for (uint32_t i = 0; i < batch->struck; i++)
        fetch_to_wake(world, cti_live(world, newest_buff(world, batch->victims[i])->next)->root);
}

/* Units that all think on each step have their records in order, which the processor sees by itself. */
static bool thinks_in_order(const ct_world *world, const Timer *first, const Timer *last) {
    return last->task - first->task < NEARLY_IN_ORDER && cti_task(world, first->task)->outlook == WILL_THINK;
}

void cti_look_ahead(const ct_world *world, const Timer *first, const Timer *end) {
    Batch batch;
    for (int outlook = 0; outlook < OUTLOOK_COUNT; outlook++) batch.ends[outlook] = batch.tasks[outlook];
    const Timer *last = end;
    if (end - first > LOOK_AHEAD) end = first + LOOK_AHEAD;
    if (last - end > LOOK_AHEAD) last = end + LOOK_AHEAD;
    if (thinks_in_order(world, first, end - 1)) return;
    for (const Timer *timer = first; timer < end; timer++) {
        const Task *task = cti_task(world, timer->task);
        if (task->stamp != timer->stamp) continue;
        cti_prefetch(cti_live(world, task->live));
        cti_prefetch(cti_unit(world, task->unit));
        *batch.ends[task->outlook]++ = task;
    }
    first_links(world, &batch);
    second_links(world, &batch);
    further_links(world, &batch);
    for (const Timer *timer = end; timer < last; timer++) fetch_to_wake(world, timer->task);
}
