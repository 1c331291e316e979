/* Plays timelines: edges in order, `release`, and what outlives an interruption. */
#include "runtime.h"

static uint32_t timeline_id(const ct_world *world, const Task *timeline) {
    return world->pack->scores[timeline->code].timeline;
}

/* A timeline's `count` is its place: the pack's next edge, or where times are computed, which fired last. */
static uint32_t place_of(const Edge *edge) { return 2 * edge->entry + (edge->rank == EDGE_EXIT); }

static uint32_t computed_edges(const ct_world *world, const Task *timeline, uint32_t entry, Edge edges[2]) {
    const EntryRow *row = &world->pack->entries[entry];
    const ct_value *times = row->flags & CT_ENTRY_COMPUTED ? cti_slots(world, timeline) : world->pack->constants;
    return cti_entry_edges(world->pack, entry, times[row->start].time, times[row->end].time, edges);
}

static Edge last_edge(const ct_world *world, const Task *timeline) {
    Edge edges[2];
    if (!(timeline->flags & TASK_COMPUTED)) return world->pack->edges[timeline->count - 1];
    if (!timeline->count) return (Edge){.time = -1};
    uint32_t count = computed_edges(world, timeline, timeline->count / 2, edges);
    return edges[timeline->count & 1 ? count - 1 : 0];
}

CT_APART static const Edge *find_computed_edge(const ct_world *world, const Task *timeline, Edge *next) {
    RowSpan entries = world->pack->timelines[timeline_id(world, timeline)].entries;
    Edge last = last_edge(world, timeline), edges[2];
    next->rank = EDGE_NONE;
    for (uint32_t entry = entries.first; entry < entries.first + entries.count; entry++)
        for (uint32_t i = 0, count = computed_edges(world, timeline, entry, edges); i < count; i++)
            if (cti_edge_precedes(last, edges[i]) && (next->rank == EDGE_NONE || cti_edge_precedes(edges[i], *next)))
                *next = edges[i];
    return next;
}

ClipSpan cti_current_span(const ct_world *world, const Task *timeline) {
    Edge edge = timeline->flags & TASK_TIMELINE ? last_edge(world, timeline) : (Edge){0};
    return (ClipSpan){edge.entry, edge.time, edge.entry ? edge.length : CT_FOREVER};
}

static void finish_entry(ct_world *world, const Task *timeline, uint32_t entry) {
    Task *child = cti_task(world, timeline->child);
    while (child->kind && (child->kind != TASK_CLIP || child->pc != entry))
        child = cti_task(world, child->siblings.next);
    if (child->kind) cti_close(world, child, CT_REASON_FINISHED);
}

CT_INLINE int fire_edge(ct_world *world, Task *timeline, Live *live, const Edge *edge) {
    int result = CT_OUTCOME_SUCCESS;
    switch (edge->work) {
    case DO_CUE: cti_show_cue(world, live, edge->cue, edge->arguments); return result;
    case DO_SHOW: cti_report_shown(world, CT_EVENT_CLIP_ENTER, timeline, edge, 0, CT_REASON_FINISHED); return result;
    case DO_HIDE:
        cti_report_shown(world, CT_EVENT_CLIP_UPDATE, timeline, edge, 1, CT_REASON_FINISHED);
        cti_report_shown(world, CT_EVENT_CLIP_EXIT, timeline, edge, 1, CT_REASON_FINISHED);
        return result;
    case DO_RELEASE: cti_request_release(world, timeline); return result;
    default: break;
    }
    live->in_edges++;
    if (edge->work != DO_FINISH) result = cti_call(world, edge->routine, timeline, live, NULL, NULL);
    if (edge->work != DO_CALL) finish_entry(world, timeline, edge->entry);
    cti_settle(world, !world->scratch.casts);
    live->in_edges--;
    if (timeline->state == TASK_CLOSED) return CANCELLED;
    return result == FAULTED ? FAULTED : result == CT_OUTCOME_SUCCESS || result == CANCELLED;
}

CT_INLINE int await_edge(ct_world *world, Task *timeline, const Edge *edge) {
    timeline->state = TASK_PLAYING;
    timeline->outlook = edge->outlook;
    cti_schedule(world, timeline, cti_time_sum(timeline->origin, edge->time));
    return cti_is_spinning(world, timeline) ? FAULTED : SUSPENDED;
}

CT_APART static int fire_computed_edges(ct_world *world, Task *timeline, Live *live, ct_time position) {
    for (Edge edge; find_computed_edge(world, timeline, &edge)->rank != EDGE_NONE;) {
        bool skipped = timeline->flags & TASK_PERSISTING & edge.barred;
        if (!skipped && edge.time > position) return await_edge(world, timeline, &edge);
        timeline->count = place_of(&edge);
        if (timeline->flags & edge.barred) continue;
        uint64_t clip;
        if (edge.work == DO_SHOW &&
            !cti_open_clip(world, timeline, edge.cue, edge.arguments, cti_current_span(world, timeline), &clip))
            return FAULTED;
        if (edge.work == DO_HIDE) edge.work = DO_FINISH;
        int result = edge.work == DO_SHOW ? CT_OUTCOME_SUCCESS : fire_edge(world, timeline, live, &edge);
        if (result != CT_OUTCOME_SUCCESS) return result;
    }
    return CT_OUTCOME_SUCCESS;
}

CT_WITHIN int cti_fire_edges(ct_world *world, Task *timeline) {
    Live *live = cti_live(world, timeline->live);
    ct_time position = timeline->due - timeline->origin;
    if (timeline->flags & TASK_COMPUTED) return fire_computed_edges(world, timeline, live, position);
    for (const Edge *edge = world->pack->edges + timeline->count; edge->rank != EDGE_NONE; edge++) {
        if (edge->time > position && !(timeline->flags & TASK_PERSISTING & edge->barred))
            return await_edge(world, timeline, edge);
        timeline->count++;
        int result = timeline->flags & edge->barred ? CT_OUTCOME_SUCCESS : fire_edge(world, timeline, live, edge);
        if (result != CT_OUTCOME_SUCCESS) return result;
    }
    return CT_OUTCOME_SUCCESS;
}

int cti_play(ct_world *world, Task *timeline) {
    timeline->pc = cti_live(world, timeline->live)->clips_begun++;
    timeline->count = world->pack->scores[timeline->code].first_edge;
    timeline->flags |= timeline->count ? TASK_TIMELINE : TASK_TIMELINE | TASK_COMPUTED;
    timeline->origin = timeline->due = cti_task_time(world, timeline);
    cti_track_updates(world, timeline, true);
    world->scratch.nesting++;
    int result = cti_fire_edges(world, timeline);
    world->scratch.nesting--;
    return result;
}

CT_WITHIN const Edge *cti_next_shown(const ct_world *world, const Task *timeline, const Edge *after) {
    if ((timeline->flags & (TASK_TIMELINE | TASK_COMPUTED)) != TASK_TIMELINE) return NULL;
    for (const Edge *edge = after ? after + 1 : world->pack->edges + timeline->count; edge->rank != EDGE_NONE; edge++)
        if (edge->work == DO_HIDE && edge->enter < timeline->count && !(timeline->flags & edge->barred)) return edge;
    return NULL;
}

/* Ends the shown clips that a flag bars, and sets it. With no flag, ends them all. */
CT_INLINE void hide_clips(ct_world *world, Task *timeline, uint16_t flag, ct_reason reason) {
    for (const Edge *exit = NULL; (exit = cti_next_shown(world, timeline, exit));)
        if (!flag || exit->barred & flag)
            cti_report_shown(world, CT_EVENT_CLIP_EXIT, timeline, exit, cti_shown_progress(world, timeline, exit),
                             reason);
    timeline->flags |= flag;
}

CT_WITHIN void cti_timeline_closed(ct_world *world, Task *timeline, ct_reason reason) {
    hide_clips(world, timeline, 0, reason);
    cti_track_updates(world, timeline, false);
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
    bool persists = world->pack->scores[timeline->code].persists && cast->flags & CAST_COMMITTED;
    if (!persists || !timeline->parent) return false;
    hide_clips(world, timeline, TASK_PERSISTING, reason);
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
    for (Task *task = tail; task; task = cti_next_below(world, tail, task))
        hide_clips(world, task, TASK_LOST_BODY, reason);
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
