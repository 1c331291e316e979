/* Plays timelines: edges in order, `release`, and what outlives an interruption. */
#include "runtime.h"

static uint32_t timeline_id(const ct_world *world, const Task *timeline) { return world->pack->code[timeline->pc].k; }

static void entry_times(const ct_world *world, const Task *timeline, uint32_t entry, ct_time *start, ct_time *end) {
    const EntryRow *row = &world->pack->entries[entry];
    const ct_value *times = row->flags & CT_ENTRY_COMPUTED ? cti_slots(world, timeline) : world->pack->constants;
    *start = times[row->start].time < 0 ? 0 : cti_clamp_time(times[row->start].time);
    *end = times[row->end].time < *start ? *start : cti_clamp_time(times[row->end].time);
}

/* A timeline's `count` is its place: how many edges have fired, or where times are computed, which fired last. */
static uint32_t place_of(Edge edge) { return 2 * edge.entry + (edge.rank == EDGE_EXIT); }

static uint32_t computed_edges(const ct_world *world, const Task *timeline, uint32_t entry, Edge edges[2]) {
    ct_time start, end;
    entry_times(world, timeline, entry, &start, &end);
    return cti_entry_edges(world->pack, entry, start, end, edges);
}

CT_APART static bool find_computed_edge(const ct_world *world, const Task *timeline, Edge *next) {
    RowSpan entries = world->pack->timelines[timeline_id(world, timeline)].entries;
    Edge last = {-1, 0, EDGE_EXIT}, edges[2];
    if (timeline->count) {
        uint32_t count = computed_edges(world, timeline, timeline->count / 2, edges);
        last = edges[timeline->count & 1 ? count - 1 : 0];
    }
    bool found = false;
    for (uint32_t entry = entries.first; entry < entries.first + entries.count; entry++)
        for (uint32_t i = 0, count = computed_edges(world, timeline, entry, edges); i < count; i++)
            if (cti_edge_precedes(last, edges[i]) && (!found || cti_edge_precedes(edges[i], *next))) {
                *next = edges[i];
                found = true;
            }
    return found;
}

/* NULL after the last. */
CT_INLINE const Edge *next_edge(const ct_world *world, const Task *timeline, const Score *score, Edge *computed) {
    if (!score->edges) return find_computed_edge(world, timeline, computed) ? computed : NULL;
    return timeline->count < score->edge_count ? &score->edges[timeline->count] : NULL;
}

uint32_t cti_current_entry(const ct_world *world, const Task *timeline, ct_time *start, ct_time *end) {
    if (!(timeline->flags & TASK_TIMELINE) || !timeline->count) return 0;
    const Score *score = &world->pack->scores[timeline_id(world, timeline)];
    uint32_t entry = score->edges ? score->edges[timeline->count - 1].entry : timeline->count / 2;
    entry_times(world, timeline, entry, start, end);
    return entry;
}

static void finish_clip(ct_world *world, const Task *timeline, uint32_t entry) {
    Task *child = cti_task(world, timeline->child);
    while (child->kind && (child->kind != TASK_CLIP || child->pc != entry))
        child = cti_task(world, child->siblings.next);
    if (child->kind) cti_close(world, child, CT_REASON_FINISHED);
}

/* What may fault for want of room is interpreted, so that the fault has its line. */
CT_INLINE int run_entry(ct_world *world, Task *timeline, uint32_t routine) {
    const Shortcut *shortcut = &world->pack->shortcuts[routine];
    Live *live = cti_live(world, timeline->live);
    uint64_t clip;
    bool has_room = world->state->pools[POOL_TASKS].used + 1 < world->capacities[POOL_TASKS];
    switch (has_room ? shortcut->kind : SHORTCUT_NONE) {
    case SHORTCUT_RELEASE: cti_request_release(world, timeline); return CT_OUTCOME_SUCCESS;
    case SHORTCUT_OPEN:
        return cti_open_clip(world, timeline, shortcut->cue, shortcut->cells, CLIP_OF_ENTRY, &clip) ? CT_OUTCOME_SUCCESS
                                                                                                    : FAULTED;
    case SHORTCUT_CUE:
        return cti_play_cue(world, timeline, live, shortcut->cue, shortcut->cells) ? CT_OUTCOME_SUCCESS : FAULTED;
    default: return cti_call(world, routine, timeline, live, NULL, NULL);
    }
}

CT_INLINE int fire_edge(ct_world *world, Task *timeline, const Edge *edge) {
    const EntryRow *entry = &world->pack->entries[edge->entry];
    int result = edge->rank == EDGE_EXIT ? CT_OUTCOME_SUCCESS : run_entry(world, timeline, entry->routine);
    if (edge->rank != EDGE_ENTER && entry->kind == CT_ENTRY_CLIP) finish_clip(world, timeline, edge->entry);
    cti_settle(world, !world->scratch.casts);
    return result == CANCELLED ? CT_OUTCOME_SUCCESS : result;
}

CT_INLINE int await_edge(ct_world *world, Task *timeline, const Edge *edge) {
    bool only_shows = world->pack->shortcuts[world->pack->entries[edge->entry].routine].kind != SHORTCUT_NONE;
    timeline->state = TASK_PLAYING;
    timeline->outlook = edge->rank == EDGE_EXIT      ? WILL_CLOSE
                        : edge->rank == EDGE_RELEASE ? WILL_RETURN
                        : only_shows                 ? 0
                                                     : WILL_ACT;
    cti_schedule(world, timeline, cti_time_sum(timeline->origin, edge->time));
    return cti_is_spinning(world, timeline) ? FAULTED : SUSPENDED;
}

CT_INLINE int fire_due_edges(ct_world *world, Task *timeline) {
    const Score *score = &world->pack->scores[timeline_id(world, timeline)];
    ct_time position = timeline->due - timeline->origin;
    Edge computed;
    for (const Edge *edge; (edge = next_edge(world, timeline, score, &computed));) {
        bool skipped =
            timeline->flags & TASK_PERSISTING && !(world->pack->entries[edge->entry].flags & CT_ENTRY_PERSISTS);
        if (!skipped && edge->time > position) return await_edge(world, timeline, edge);
        timeline->count = score->edges ? timeline->count + 1 : place_of(*edge);
        int result = skipped ? CT_OUTCOME_SUCCESS : fire_edge(world, timeline, edge);
        if (timeline->state == TASK_CLOSED) return CANCELLED;
        if (result != CT_OUTCOME_SUCCESS) return result == FAULTED ? FAULTED : CT_OUTCOME_FAILURE;
    }
    return CT_OUTCOME_SUCCESS;
}

int cti_fire_edges(ct_world *world, Task *timeline) {
    Live *live = cti_live(world, timeline->live);
    live->in_edges++;
    world->scratch.nesting++;
    int result = fire_due_edges(world, timeline);
    world->scratch.nesting--;
    live->in_edges--;
    return result;
}

int cti_play(ct_world *world, Task *timeline, uint32_t play_instruction) {
    timeline->flags |= TASK_TIMELINE;
    timeline->pc = play_instruction;
    timeline->count = 0;
    timeline->origin = timeline->due = cti_task_time(world, timeline);
    return cti_fire_edges(world, timeline);
}

void cti_request_release(ct_world *world, Task *frame) {
    while (frame->kind && !(frame->flags & TASK_TIMELINE)) frame = cti_task(world, frame->parent);
    if (frame->parent) frame->flags |= TASK_RELEASING;
}

void cti_detach_timeline(ct_world *world, Task *timeline) {
    if (timeline->parent) cti_unlink_task(world, &cti_task(world, timeline->parent)->child, timeline);
    timeline->parent = 0;
    timeline->flags = (uint16_t)((timeline->flags | TASK_TAIL) & ~(TASK_CALLED | TASK_FORKED));
    timeline->age = ++world->state->age;
    if (!(timeline->flags & TASK_ON_UNIT_CLOCK) && timeline->flags & TASK_TIMED)
        cti_schedule(world, timeline, timeline->due); /* so that it is ordered by its new age */
    cti_move_to_world_clock(world, timeline);
    if (cti_live(world, timeline->live)->kind != LIVE_CAST || timeline->flags & TASK_LOST_BODY) return;
    timeline->flags |= TASK_IN_TAILS;
    cti_link_task(world, &cti_unit(world, timeline->unit)->tails, timeline);
}

static bool is_on_persist_track(const ct_world *world, const Task *task) {
    return task->kind == TASK_CLIP && world->pack->entries[task->pc].flags & CT_ENTRY_PERSISTS;
}

bool cti_timeline_persists(ct_world *world, Task *timeline, ct_reason reason) {
    const Live *cast = cti_live(world, timeline->live);
    bool persists = world->pack->scores[timeline_id(world, timeline)].persists && cast->flags & CAST_COMMITTED;
    if (!persists || !timeline->parent) return false;
    timeline->flags |= TASK_PERSISTING;
    cti_detach_timeline(world, timeline);
    for (uint32_t index = timeline->child; index;) {
        Task *child = cti_task(world, index);
        bool stays = child->state == TASK_CLOSED || is_on_persist_track(world, child);
        if (!stays) cti_close(world, child, reason);
        index = stays ? child->siblings.next : timeline->child;
    }
    return true;
}

static bool is_open_body_clip(const ct_world *world, const Task *task) {
    return task->kind == TASK_CLIP && task->state != TASK_CLOSED &&
           world->pack->clips[world->pack->cues[task->code].clip].flags & CT_CLIP_OF_BODY;
}

static void take_body_of(ct_world *world, Task *tail, ct_reason reason) {
    if (tail->flags & TASK_IN_TAILS) cti_unlink_task(world, &cti_unit(world, tail->unit)->tails, tail);
    tail->flags &= (uint16_t)~TASK_IN_TAILS;
    for (Task *task = tail; task; task = cti_next_below(world, tail, task)) task->flags |= TASK_LOST_BODY;
    cti_pin(tail);
    for (Task *task = tail; task;) {
        bool closes = is_open_body_clip(world, task);
        if (closes) cti_close(world, task, reason);
        task = cti_next_below(world, tail, closes ? tail : task);
    }
    cti_unpin(world, tail);
}

void cti_take_body(ct_world *world, uint32_t unit, TailTest *loses, const void *about, ct_reason reason) {
    for (uint32_t index = cti_unit(world, unit)->tails; index;) {
        Task *tail = cti_task(world, index);
        bool lost = !loses || loses(world, cti_live(world, tail->live), about);
        if (lost) take_body_of(world, tail, reason);
        index = lost ? cti_unit(world, unit)->tails : tail->siblings.next;
    }
}

static bool shares_lane(const ct_world *world, const Live *cast, const void *other) {
    return world->pack->skills[cast->skill].lane == world->pack->skills[((const Live *)other)->skill].lane;
}

void cti_begin_node(ct_world *world, const Task *node) {
    const Live *live = cti_live(world, node->live);
    /* What a tail starts is on the world's clock, and takes nothing from anyone. */
    if (cti_unit(world, node->unit)->tails && live->kind == LIVE_CAST && node->flags & TASK_ON_UNIT_CLOCK)
        cti_take_body(world, node->unit, shares_lane, live, CT_REASON_REPLACED);
}
