/* The queue of timers, which fire by time, then phase, then age.
 *
 * Distant timers lie unordered in a wheel, where setting and clearing cost nothing much. When time reaches a slot, its
 * timers are sorted once. They were set in order, so they come in a few sorted runs that merge quickly. A timer set
 * for a slot that has already been sorted goes to a small heap of latecomers. */
#include "runtime.h"

#include <string.h>

static bool precedes(const Ready *a, const Ready *b) {
    return a->time != b->time ? a->time < b->time : a->order < b->order;
}

static Ready ready_for(const ct_world *world, const Task *task) {
    return (Ready){task->wake, (uint64_t)task->phase << 60 | task->age, cti_task_index(world, task), 0};
}

static Chain *wheel_slot(const ct_world *world, int64_t slot) {
    return &world->state->timers.wheel[slot % WHEEL_SLOTS];
}

static void put_late(ct_world *world, uint32_t at, Ready ready) {
    world->late[at] = ready;
    cti_task(world, ready.task)->timer.next = at;
}

/* Fills the hole at `at` in the heap. */
static void sift_late(ct_world *world, uint32_t at, Ready ready) {
    const Ready *heap = world->late;
    uint32_t count = world->state->timers.late_count;
    for (; at && precedes(&ready, &heap[(at - 1) / 2]); at = (at - 1) / 2) put_late(world, at, heap[(at - 1) / 2]);
    for (uint32_t child; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count && precedes(&heap[child + 1], &heap[child])) child++;
        if (!precedes(&heap[child], &ready)) break;
        put_late(world, at, heap[child]);
    }
    put_late(world, at, ready);
}

void cti_clear_timer(ct_world *world, Task *task) {
    Timers *timers = &world->state->timers;
    switch (task->place) {
    case TIMER_IN_WHEEL:
        cti_chain_remove(wheel_slot(world, task->wake >> WHEEL_SHIFT), TIMER_LINKS(world), cti_task_index(world, task));
        break;
    case TIMER_WOKEN: cti_chain_remove(&timers->woken, TIMER_LINKS(world), cti_task_index(world, task)); break;
    case TIMER_SORTED: world->sorted[task->timer.next].task = 0; break;
    case TIMER_LATE:
        if (task->timer.next != --timers->late_count)
            sift_late(world, task->timer.next, world->late[timers->late_count]);
        break;
    default: return;
    }
    task->place = TIMER_IDLE;
}

void cti_set_timer(ct_world *world, Task *task, ct_time world_time) {
    Timers *timers = &world->state->timers;
    if (task->place) cti_clear_timer(world, task);
    if (world_time >= CT_FOREVER) return;
    task->wake = world_time > world->state->now ? world_time : world->state->now;
    int64_t slot = task->wake >> WHEEL_SHIFT;
    if (slot > timers->slot) {
        task->place = TIMER_IN_WHEEL;
        cti_chain_append(wheel_slot(world, slot), TIMER_LINKS(world), cti_task_index(world, task));
    } else {
        task->place = TIMER_LATE;
        sift_late(world, timers->late_count++, ready_for(world, task));
    }
}

void cti_wake(ct_world *world, Task *task) {
    if (task->phase == PHASE_SCRIPT) { /* a test goes on only when the rest of the instant is over */
        cti_set_timer(world, task, world->state->now);
        return;
    }
    cti_clear_timer(world, task);
    task->place = TIMER_WOKEN;
    cti_chain_append(&world->state->timers.woken, TIMER_LINKS(world), cti_task_index(world, task));
    world->scratch.unsettled = true;
}

static uint32_t run_end(const Ready *items, uint32_t at, uint32_t count) {
    if (at == count) return at;
    for (at++; at < count && !precedes(&items[at], &items[at - 1]);) at++;
    return at;
}

/* Merges neighbouring runs until there is one. Returns the array that holds it. */
static const Ready *merge_runs(Ready *from, Ready *to, uint32_t count) {
    while (run_end(from, 0, count) < count) {
        for (uint32_t at = 0; at < count;) {
            uint32_t left = at, middle = run_end(from, at, count), right = middle, end = run_end(from, middle, count);
            while (left < middle && right < end) {
                bool take_right = precedes(&from[right], &from[left]);
                to[at++] = from[take_right ? right : left];
                right += take_right, left += !take_right;
            }
            while (left < middle) to[at++] = from[left++];
            while (right < end) to[at++] = from[right++];
        }
        Ready *merged = to;
        to = from, from = merged;
    }
    return from;
}

/* Sorts the timers of the current slot. Returns the earliest slot among those that stay for a later lap. */
static int64_t load_slot(ct_world *world) {
    Timers *timers = &world->state->timers;
    Chain *chain = wheel_slot(world, timers->slot);
    int64_t later = INT64_MAX;
    uint32_t count = 0, index = chain->first;
    if (!index) return later;
    *chain = (Chain){0, 0};
    for (uint32_t next; index; index = next) {
        Task *task = cti_task(world, index);
        int64_t slot = task->wake >> WHEEL_SHIFT;
        next = task->timer.next;
        if (slot == timers->slot) {
            world->sorted[count++] = ready_for(world, task);
        } else {
            cti_chain_append(chain, TIMER_LINKS(world), index);
            if (slot < later) later = slot;
        }
    }
    const Ready *merged = merge_runs(world->sorted, world->scratch.merging, count);
    if (merged != world->sorted) memcpy(world->sorted, merged, count * sizeof *merged);
    for (uint32_t i = 0; i < count; i++) {
        Task *task = cti_task(world, world->sorted[i].task);
        task->place = TIMER_SORTED;
        task->timer.next = i;
    }
    timers->sorted_next = 0;
    timers->sorted_count = count;
    return later;
}

static const Ready *first_ready(ct_world *world) {
    Timers *timers = &world->state->timers;
    while (timers->sorted_next < timers->sorted_count && !world->sorted[timers->sorted_next].task)
        timers->sorted_next++;
    const Ready *sorted = timers->sorted_next < timers->sorted_count ? &world->sorted[timers->sorted_next] : NULL;
    return timers->late_count && (!sorted || precedes(world->late, sorted)) ? world->late : sorted;
}

ct_time cti_next_timer(ct_world *world, ct_time limit) {
    Timers *timers = &world->state->timers;
    int64_t last = limit >> WHEEL_SHIFT, earliest = last;
    for (int empty = 0;; empty++) {
        const Ready *ready = first_ready(world);
        if (ready) return ready->time < limit ? ready->time : limit;
        if (timers->slot >= last) return limit;
        /* A whole lap has shown every timer there is, so go straight to the earliest. */
        timers->slot = empty == WHEEL_SLOTS ? earliest : timers->slot + 1;
        int64_t later = load_slot(world);
        if (later < earliest) earliest = later;
    }
}

Task *cti_take_due(ct_world *world, Phase last) {
    const Ready *ready = first_ready(world);
    if (!ready || ready->time > world->state->now || ready->order >> 60 > (uint64_t)last) return NULL;
    Task *task = cti_task(world, ready->task);
    cti_clear_timer(world, task);
    return task;
}

bool cti_is_due(ct_world *world) {
    const Ready *ready = first_ready(world);
    return ready && ready->time <= world->state->now;
}
