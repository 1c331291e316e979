/* The queue of timers, which fire by time, then phase, then age.
 *
 * Distant timers lie unordered in a wheel of arrays. Setting one appends to an array, and clearing one only changes its
 * task, so neither touches another task's memory. When time reaches a slot, its timers are sorted once: they were set
 * in order, so they come in a few sorted runs that merge quickly. A timer set for a slot that has already been sorted
 * goes to a small heap of latecomers. */
#include "runtime.h"

#include <string.h>

static bool precedes(const Timer *a, const Timer *b) {
    return a->time != b->time ? a->time < b->time : a->order < b->order;
}

static bool is_set(const ct_world *world, const Timer *timer) {
    const Task *task = cti_task(world, timer->task);
    return task->place == TIMER_IN_WHEEL && task->stamp == timer->stamp;
}

/* ---- The wheel ---- */

static Chain *wheel_slot(const ct_world *world, int64_t slot) {
    return &world->state->timers.wheel[(uint64_t)slot % WHEEL_SLOTS];
}

CT_RARE static void add_chunk(ct_world *world, Chain *chain) {
    Timers *timers = &world->state->timers;
    uint32_t index = timers->free_chunk ? timers->free_chunk : ++timers->chunks_used;
    TimerChunk *chunk = &world->chunks[index];
    if (timers->free_chunk) timers->free_chunk = chunk->next;
    chunk->next = chunk->count = 0;
    *(chain->last ? &world->chunks[chain->last].next : &chain->first) = index;
    chain->last = index;
    for (size_t at = 0; at < sizeof *chunk; at += CACHE_LINE)
        cti_prefetch((const char *)&world->chunks[timers->free_chunk] + at);
}

static bool is_full(const ct_world *world, const Chain *chain) {
    return !chain->last || world->chunks[chain->last].count == CHUNK_TIMERS;
}

CT_INLINE void add_to_wheel(ct_world *world, Timer timer) {
    Chain *chain = wheel_slot(world, timer.time >> WHEEL_SHIFT);
    if (is_full(world, chain)) add_chunk(world, chain);
    TimerChunk *chunk = &world->chunks[chain->last];
    chunk->timers[chunk->count++] = timer;
    world->state->timers.in_wheel++;
}

/* Moves all of a slot's timers to `to`, and returns how many. */
static uint32_t empty_slot(ct_world *world, Chain *chain, Timer *to) {
    Timers *timers = &world->state->timers;
    uint32_t count = 0;
    for (uint32_t index = chain->first; index; index = world->chunks[index].next) {
        const TimerChunk *chunk = &world->chunks[index];
        for (size_t at = 0; at < sizeof *chunk; at += CACHE_LINE)
            cti_prefetch((const char *)&world->chunks[chunk->next] + at);
        memcpy(to + count, chunk->timers, chunk->count * sizeof *to);
        count += chunk->count;
    }
    if (count) {
        world->chunks[chain->last].next = timers->free_chunk;
        timers->free_chunk = chain->first;
    }
    *chain = (Chain){0, 0};
    timers->in_wheel -= count;
    return count;
}

/* Drops the cleared timers, when they have come to outnumber the tasks. */
CT_RARE static void sweep_wheel(ct_world *world) {
    Timer *held = world->scratch.merging;
    for (int slot = 0; slot < WHEEL_SLOTS; slot++)
        for (uint32_t i = 0, count = empty_slot(world, wheel_slot(world, slot), held); i < count; i++)
            if (is_set(world, &held[i])) add_to_wheel(world, held[i]);
}

/* ---- Latecomers ---- */

static void put_late(ct_world *world, uint32_t at, Timer timer) {
    world->late[at] = timer;
    cti_task(world, timer.task)->stamp = at;
}

/* Fills the hole at `at` in the heap. */
static void sift_late(ct_world *world, uint32_t at, Timer timer) {
    const Timer *heap = world->late;
    uint32_t count = world->state->timers.late_count;
    for (; at && precedes(&timer, &heap[(at - 1) / 2]); at = (at - 1) / 2) put_late(world, at, heap[(at - 1) / 2]);
    for (uint32_t child; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count && precedes(&heap[child + 1], &heap[child])) child++;
        if (!precedes(&heap[child], &timer)) break;
        put_late(world, at, heap[child]);
    }
    put_late(world, at, timer);
}

/* ---- Setting and clearing ---- */

void cti_dequeue(ct_world *world, Task *task) {
    Timers *timers = &world->state->timers;
    if (task->place == TIMER_WOKEN) cti_chain_remove(&timers->woken, QUEUE_LINKS(world), cti_task_index(world, task));
    if (task->place == TIMER_LATE && task->stamp != --timers->late_count)
        sift_late(world, task->stamp, world->late[timers->late_count]);
}

static Timer timer_of(ct_world *world, const Task *task) {
    return (Timer){cti_wake_time(task), (uint64_t)task->phase << 60 | task->age, cti_task_index(world, task),
                   ++world->state->timers.stamp};
}

CT_INLINE void put_in_wheel(ct_world *world, Task *task) {
    Timer timer = timer_of(world, task);
    task->place = TIMER_IN_WHEEL;
    task->stamp = timer.stamp;
    add_to_wheel(world, timer);
}

static bool needs_sweeping(const WorldState *state) {
    return state->timers.in_wheel >= 2 * state->pools[POOL_TASKS].used + SPARE_TIMERS;
}

CT_APART static void set_timer_slowly(ct_world *world, Task *task, ct_time world_time) {
    Timers *timers = &world->state->timers;
    cti_clear_timer(world, task);
    if (world_time >= CT_FOREVER) return;
    task->wake = world_time > world->state->now ? world_time : world->state->now;
    task->flags |= TASK_WAKES_APART;
    if (task->wake >> WHEEL_SHIFT <= timers->slot) {
        task->place = TIMER_LATE;
        sift_late(world, timers->late_count++, timer_of(world, task));
        return;
    }
    if (needs_sweeping(world->state)) sweep_wheel(world);
    put_in_wheel(world, task);
}

void cti_set_timer(ct_world *world, Task *task, ct_time world_time) {
    const WorldState *state = world->state;
    bool is_ahead = world_time >= (state->timers.slot + 1) << WHEEL_SHIFT && world_time < CT_FOREVER;
    if (!is_ahead || world_time != task->due || task->place > TIMER_IN_WHEEL || needs_sweeping(state) ||
        is_full(world, wheel_slot(world, world_time >> WHEEL_SHIFT))) {
        set_timer_slowly(world, task, world_time);
        return;
    }
    task->flags &= (uint16_t)~TASK_WAKES_APART;
    put_in_wheel(world, task);
}

void cti_wake(ct_world *world, Task *task) {
    if (task->phase == PHASE_SCRIPT) { /* a test goes on only when the rest of the instant is over */
        cti_set_timer(world, task, world->state->now);
        return;
    }
    cti_clear_timer(world, task);
    task->place = TIMER_WOKEN;
    cti_chain_append(&world->state->timers.woken, QUEUE_LINKS(world), cti_task_index(world, task));
    world->scratch.unsettled = true;
}

/* ---- Firing ---- */

/* A small world stays in the cache by itself. */
static bool looks_ahead(const ct_world *world) { return world->state->pools[POOL_TASKS].used > 2048; }

static void merge(const Timer *left, const Timer *middle, const Timer *end, Timer *to) {
    const Timer *right = middle;
    while (left < middle && right < end) {
        bool takes_right = right->time < left->time || ((right->time == left->time) & (right->order < left->order));
        *to++ = *(takes_right ? right : left);
        right += takes_right, left += !takes_right;
    }
    memcpy(to, left < middle ? left : right, (size_t)((middle - left) + (end - right)) * sizeof *to);
}

static uint32_t run_end(const Timer *items, uint32_t at, uint32_t count) {
    if (at == count) return at;
    for (at++; at < count && !precedes(&items[at], &items[at - 1]);) at++;
    return at;
}

/* Merges neighbouring runs until there is one. Returns the array that holds it. */
static Timer *merge_runs(Timer *from, Timer *to, uint32_t count) {
    for (uint32_t first_end = run_end(from, 0, count); first_end < count;) {
        for (uint32_t at = 0; at < count;) {
            uint32_t middle = at ? run_end(from, at, count) : first_end, end = run_end(from, middle, count);
            merge(from + at, from + middle, from + end, to + at);
            if (!at) first_end = end;
            at = end;
        }
        Timer *merged = to;
        to = from, from = merged;
    }
    return from;
}

/* Sorts the timers of the current slot. Returns the earliest slot among those that stay for a later lap. */
static int64_t load_slot(ct_world *world) {
    Timers *timers = &world->state->timers;
    Timer *sorted = world->sorted;
    int64_t later = INT64_MAX;
    uint32_t count = 0, found = empty_slot(world, wheel_slot(world, timers->slot), sorted);
    if (!found) return later;
    for (uint32_t i = 0; i < found; i++) {
        int64_t slot = sorted[i].time >> WHEEL_SHIFT;
        if (slot == timers->slot) {
            sorted[count++] = sorted[i];
        } else if (is_set(world, &sorted[i])) {
            add_to_wheel(world, sorted[i]);
            if (slot < later) later = slot;
        }
    }
    const Timer *merged = merge_runs(sorted, world->scratch.merging, count);
    if (merged != sorted) memcpy(sorted, merged, count * sizeof *merged);
    timers->sorted_next = 0;
    timers->sorted_count = count;
    if (looks_ahead(world)) cti_start_looking(world, sorted, sorted + count);
    return later;
}

CT_INLINE const Timer *first_timer(ct_world *world) {
    Timers *timers = &world->state->timers;
    const Timer *next = world->sorted + timers->sorted_next, *end = world->sorted + timers->sorted_count;
    for (; next < end && !is_set(world, next); next++) {
        timers->sorted_next++;
        if (looks_ahead(world)) cti_look_ahead(world, next, end);
    }
    if (timers->late_count && (next == end || precedes(world->late, next))) return world->late;
    return next < end ? next : NULL;
}

ct_time cti_next_timer(ct_world *world, ct_time limit) {
    Timers *timers = &world->state->timers;
    int64_t last = limit >> WHEEL_SHIFT, earliest = last;
    for (int empty = 0;; empty++) {
        const Timer *timer = first_timer(world);
        if (timer) return timer->time < limit ? timer->time : limit;
        if (timers->slot >= last) return limit;
        if (empty == WHEEL_SLOTS) { /* a whole lap has shown every timer there is, so go straight to the earliest */
            timers->slot = earliest - 1;
            earliest = last;
            empty = 0;
        }
        timers->slot++;
        int64_t later = load_slot(world);
        if (later < earliest) earliest = later;
    }
}

Task *cti_take_due(ct_world *world, Phase last) {
    const Timer *timer = first_timer(world);
    if (!timer || timer->time > world->state->now || timer->order >> 60 > (uint64_t)last) return NULL;
    Task *task = cti_task(world, timer->task);
    if (task->place == TIMER_IN_WHEEL) {
        world->state->timers.sorted_next++;
        if (looks_ahead(world)) cti_look_ahead(world, timer, world->sorted + world->state->timers.sorted_count);
    }
    cti_clear_timer(world, task);
    return task;
}

bool cti_is_due(ct_world *world) {
    const Timer *timer = first_timer(world);
    return timer && timer->time <= world->state->now;
}
