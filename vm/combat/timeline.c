/* Plays timelines: edges in order, `release`, and what outlives an interruption. */
#include "../space/space.h"

ClipSpan cti_current_span(const ct_world *world, const Task *timeline) {
    if (!(timeline->flags & TASK_TIMELINE)) return (ClipSpan){.length = CT_FOREVER};
    if (timeline->flags & TASK_STEERED) return cti_steered_span(world, timeline);
    const Edge *edge = &world->pack->edges[timeline->count - 1];
    return (ClipSpan){edge->entry, 0, edge->time, edge->length};
}

Task *cti_timeline_around(const ct_world *world, Task *frame) {
    while (frame->kind && (frame->kind != TASK_CODE || !world->pack->scores[frame->code].timeline))
        frame = cti_task(world, frame->parent);
    return frame;
}

Task *cti_clip_of_entry(const ct_world *world, const Task *timeline, uint32_t entry) {
    for (Task *child = cti_task(world, timeline->child); child->kind; child = cti_task(world, child->siblings.next))
        if (child->kind == TASK_CLIP && child->pc == entry && child->state != TASK_CLOSED) return child;
    return NULL;
}

CT_INLINE int fire_edge(ct_world *world, Task *timeline, Live *live, const Edge *edge) {
    int result = CT_OUTCOME_SUCCESS;
    switch (edge->work) {
    case WORK_CUE:
        if (CT_LIKELY(!world->link) || cti_link_allows(world, live, OP_CUE))
            cti_show_cue(world, live, edge->cue, edge->arguments, 0);
        return result;
    case WORK_SHOW: cti_report_shown(world, CT_EVENT_CLIP_ENTER, timeline, edge, 0, CT_REASON_FINISHED); return result;
    case WORK_HIDE:
        cti_report_shown(world, CT_EVENT_CLIP_UPDATE, timeline, edge, 1, CT_REASON_FINISHED);
        cti_report_shown(world, CT_EVENT_CLIP_EXIT, timeline, edge, 1, CT_REASON_FINISHED);
        return result;
    case WORK_RELEASE: cti_request_release(world, timeline); return result;
    default: break;
    }
    live->in_edges++;
    if (edge->work != WORK_FINISH) result = cti_call_routine(world, edge->routine, timeline, live);
    Task *clip = edge->work != WORK_CALL ? cti_clip_of_entry(world, timeline, edge->entry) : NULL;
    if (clip) cti_close(world, clip, CT_REASON_FINISHED);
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

int cti_fire_edge(ct_world *world, Task *timeline, const Edge *edge) {
    return fire_edge(world, timeline, cti_live(world, timeline->live), edge);
}

CT_WITHIN int cti_fire_edges(ct_world *world, Task *timeline) {
    Live *live = cti_live(world, timeline->live);
    ct_time position = timeline->due - timeline->origin;
    while (!(timeline->flags & TASK_STEERED)) {
        const Edge *edge = world->pack->edges + timeline->count;
        if (edge->rank == EDGE_NONE) return CT_OUTCOME_SUCCESS;
        if (edge->time > position && !(timeline->flags & TASK_PERSISTING & edge->barred))
            return await_edge(world, timeline, edge);
        timeline->count++;
        int result = timeline->flags & edge->barred ? CT_OUTCOME_SUCCESS : fire_edge(world, timeline, live, edge);
        if (result != CT_OUTCOME_SUCCESS) return result;
    }
    return cti_fire_steered_edges(world, timeline);
}

int cti_play(ct_world *world, Task *timeline) {
    timeline->pc = cti_count_clip(world, cti_live(world, timeline->live));
    if (!(timeline->flags & TASK_STEERED)) timeline->count = world->pack->scores[timeline->code].first_edge;
    if (!timeline->count && !cti_make_steerable(world, timeline)) return FAULTED;
    timeline->flags |= TASK_TIMELINE;
    timeline->origin = timeline->due = cti_task_time(world, timeline);
    cti_track_updates(world, timeline, true);
    if (timeline->flags & TASK_STEERED) cti_begin_steered(world, timeline);
    world->scratch.nesting++;
    int result = cti_fire_edges(world, timeline);
    world->scratch.nesting--;
    return result;
}

CT_WITHIN const Edge *cti_next_shown(const ct_world *world, const Task *timeline, const Edge *after) {
    if ((timeline->flags & (TASK_TIMELINE | TASK_STEERED)) != TASK_TIMELINE) return NULL;
    for (const Edge *edge = after ? after + 1 : world->pack->edges + timeline->count; edge->rank != EDGE_NONE; edge++)
        if (edge->work == WORK_HIDE && edge->enter < timeline->count && !(timeline->flags & edge->barred)) return edge;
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
    cti_tell_link(world, NEWS_LEAF_ENDED, cti_task_index(world, timeline), reason);
    hide_clips(world, timeline, 0, reason);
    cti_track_updates(world, timeline, false);
}

void cti_request_release(ct_world *world, Task *frame) {
    while (frame->kind && !(frame->flags & TASK_TIMELINE)) frame = cti_task(world, frame->parent);
    if (frame->parent && cti_may_release(world, frame)) frame->flags |= TASK_RELEASING;
}

void cti_detach_timeline(ct_world *world, Task *timeline) {
    if (cti_live(world, timeline->live)->flags & CAST_STANDS) cti_let_cast_run(world, cti_live(world, timeline->live));
    if (timeline->parent) cti_unlink_task(world, &cti_task(world, timeline->parent)->child, timeline);
    timeline->parent = 0;
    timeline->flags = (uint16_t)((timeline->flags | TASK_TAIL) & ~(TASK_CALLED | TASK_FORKED));
    timeline->age = ++world->state->age;
    if (!(timeline->flags & TASK_ON_UNIT_CLOCK) && timeline->flags & TASK_TIMED)
        cti_schedule(world, timeline, timeline->due); /* so that it is ordered by its new age */
    if (cti_extras(world, cti_live(world, timeline->live))->boxes) cti_shift_marks(world, timeline);
    cti_move_to_world_clock(world, timeline);
    LiveKind kind = cti_live(world, timeline->live)->kind;
    if ((kind != LIVE_CAST && (kind != LIVE_PART || !timeline->unit)) || timeline->flags & TASK_LOST_BODY) return;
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
    cti_tell_link(world, NEWS_LEAF_ENDED, cti_task_index(world, timeline), reason);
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
    return task->kind == TASK_CLIP && task->state != TASK_CLOSED && !task->count &&
           world->pack->cue_plans[task->code].flags & CT_CLIP_OF_BODY;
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
    if (!cti_unit(world, node->unit)->tails || !(node->flags & TASK_ON_UNIT_CLOCK)) return;
    /* A part may only be thinking, unless it plays a timeline. */
    if (live->kind == LIVE_CAST ||
        (live->kind == LIVE_PART && node->kind == TASK_CODE && world->pack->scores[node->code].timeline))
        cti_take_body(world, node->unit, shares_lane, live, CT_REASON_REPLACED);
}
