/* Clips and extern actions: the things that a game sees begin and end. */
#include "../space/space.h"

#define OPEN_CLIPS(world) &(world)->outbox.open_clips, (world)->outbox.clip_links, sizeof(Links)

typedef struct ClipReport {
    uint32_t cue, actor;
    uint64_t id;
    const Live *cause;
    const ct_value *arguments;
    ct_time length;
} ClipReport;

CT_INLINE void record_clip(ct_world *world, int type, const ClipReport *clip, double progress, ct_reason reason) {
    const Listener *listener = &world->outbox.listeners[type][clip->cue];
    const CuePlan *cue = &world->pack->cue_plans[clip->cue];
    ct_event *event = cti_draft(world, listener, type, cue->clip, clip->cause, clip->arguments, cue->cells);
    event->id = clip->id;
    if (clip->actor) event->unit = cti_unit_value(world, clip->actor).unit;
    event->track = cue->track;
    event->reason = reason;
    event->progress = progress;
    event->length = clip->length;
    if (world->link && type == CT_EVENT_CLIP_ENTER) {
        progress += cti_link_head_start(world, clip->cause, clip->length);
        event->progress = progress < 1 ? progress : 1;
    }
    cti_post(world, listener, event);
}

CT_APART static void record_any(ct_world *world, int type, const ClipReport *clip, double progress, ct_reason reason) {
    record_clip(world, type, clip, progress, reason);
}

CT_INLINE void report(ct_world *world, int type, const ClipReport *clip, double progress, ct_reason reason) {
    if (cti_listener(&world->outbox, type, clip->cue)) record_any(world, type, clip, progress, reason);
}

CT_INLINE void report_task(ct_world *world, int type, const Task *clip, double progress, ct_reason reason) {
    ClipReport about = {clip->code, clip->count, clip->age, cti_live(world, clip->live), cti_slots(world, clip),
                        clip->due};
    report(world, type, &about, progress, reason);
}

CT_INLINE uint64_t next_id(const ct_world *world, Live *cause, uint32_t site) {
    return cti_mix(cause->key + site, ~(uint64_t)cti_count_clip(world, cause));
}

/* A clip that another unit plays takes nothing from the caster's body. */
static bool may_open(const ct_world *world, const Task *frame, uint32_t cue, uint32_t actor) {
    return actor || !(frame->flags & TASK_LOST_BODY && world->pack->cue_plans[cue].flags & CT_CLIP_OF_BODY);
}

Task *cti_clip_around(const ct_world *world, const Task *frame) {
    while (frame->kind && frame->kind != TASK_CLIP) frame = cti_task(world, frame->parent);
    return cti_task(world, cti_task_index(world, frame));
}

/* Not the task's `unit`: a unit's own script does not keep it, and what that has released can play on without it. */
static uint32_t owner_of(const ct_world *world, const Task *frame) { return cti_live(world, frame->live)->owner; }

uint32_t cti_actor(const ct_world *world, const Task *frame) {
    uint32_t bound = cti_clip_around(world, frame)->count;
    return bound ? bound : owner_of(world, frame);
}

/* The unit that plays a new clip, or 0 for the script's own. */
static uint32_t other_actor(const ct_world *world, const Task *frame, uint32_t bound) {
    uint32_t actor = bound ? bound : cti_actor(world, frame);
    return actor == owner_of(world, frame) ? 0 : actor;
}

uint64_t cti_shown_id(const ct_world *world, const Task *timeline, const Edge *edge) {
    return cti_mix(cti_live(world, timeline->live)->key - 1 - edge->place, timeline->pc);
}

CT_INLINE Task *new_shown_task(ct_world *world, TaskKind kind, uint32_t code, Birth birth, uint32_t cells,
                               const ct_value *arguments) {
    Task *task = cti_new_task(world, kind, code, birth, cells);
    if (!task) return NULL;
    cti_copy_cells(cti_slots(world, task), arguments, cells);
    task->age = next_id(world, cti_live(world, task->live), code);
    task->state = TASK_STAYING;
    return task;
}

bool cti_open_clip(ct_world *world, Task *frame, uint32_t cue, const ct_value *arguments, ClipSpan span,
                   uint64_t *handle) {
    const CuePlan *plan = &world->pack->cue_plans[cue];
    uint32_t actor = other_actor(world, frame, span.actor);
    *handle = 0;
    if (!may_open(world, frame, cue, actor)) return true;
    Task *clip = new_shown_task(world, TASK_CLIP, cue, (Birth){frame, NULL, !span.entry && !span.length}, plan->cells,
                                arguments);
    if (!clip) return false;
    clip->pc = span.entry;
    clip->count = actor;
    cti_retain_unit(world, actor);
    if (span.entry) clip->flags |= frame->flags & TASK_STEERED;
    clip->origin = clip->flags & TASK_STEERED ? span.start
                   : span.entry               ? cti_time_sum(frame->origin, span.start)
                                              : cti_task_time(world, clip);
    clip->due = span.length;
    *handle = cti_handle(world, POOL_TASKS, cti_task_index(world, clip));
    if (world->link) cti_link_sees_clip(world, frame, clip, cue, arguments, actor);
    cti_track_updates(world, clip, true);
    report_task(world, CT_EVENT_CLIP_ENTER, clip,
                clip->flags & TASK_STEERED && clip->due ? cti_clip_progress(world, clip) : 0, CT_REASON_FINISHED);
    if (!plan->body) return true;
    Task *body = cti_new_frame(world, plan->body, (Birth){clip, NULL, false}, arguments);
    if (body)
        cti_start_beside(world, body);
    else
        cti_close(world, clip, CT_REASON_FAULTED);
    return body;
}

CT_APART static bool play_scripted_cue(ct_world *world, Task *frame, uint32_t cue, const ct_value *arguments,
                                       uint32_t actor) {
    uint64_t handle;
    if (!cti_open_clip(world, frame, cue, arguments, (ClipSpan){.actor = actor}, &handle)) return false;
    uint32_t clip = cti_resolve(world, POOL_TASKS, handle);
    if (clip) cti_close(world, cti_task(world, clip), CT_REASON_FINISHED);
    return true;
}

CT_WITHIN void cti_show_cue(ct_world *world, Live *context, uint32_t cue, const ct_value *arguments, uint32_t actor) {
    ClipReport about = {cue, actor, next_id(world, context, cue), context, arguments, 0};
    report(world, CT_EVENT_CLIP_ENTER, &about, 0, CT_REASON_FINISHED);
    report(world, CT_EVENT_CLIP_UPDATE, &about, 1, CT_REASON_FINISHED);
    report(world, CT_EVENT_CLIP_EXIT, &about, 1, CT_REASON_FINISHED);
}

bool cti_play_cue(ct_world *world, Task *frame, Live *context, uint32_t cue, const ct_value *arguments,
                  uint32_t actor) {
    if (world->pack->cue_plans[cue].body) return play_scripted_cue(world, frame, cue, arguments, actor);
    actor = other_actor(world, frame, actor);
    if (!may_open(world, frame, cue, actor)) return true;
    if (world->link) cti_link_sees_clip(world, frame, NULL, cue, arguments, actor);
    cti_show_cue(world, context, cue, arguments, actor);
    return true;
}

void cti_adopt_shown(ct_world *world, Task *timeline, const Edge *exit) {
    Task *clip = new_shown_task(world, TASK_CLIP, exit->cue, (Birth){timeline, NULL, false},
                                world->pack->cue_plans[exit->cue].cells, exit->arguments);
    if (!clip) {
        cti_report_shown(world, CT_EVENT_CLIP_EXIT, timeline, exit, 0, CT_REASON_FAULTED);
        return;
    }
    clip->age = cti_shown_id(world, timeline, exit);
    clip->pc = exit->entry;
    clip->origin = cti_time_sum(timeline->origin, exit->time - exit->length);
    clip->due = exit->length;
    cti_track_updates(world, clip, true);
}

CT_APART static void record_shown(ct_world *world, int type, const Task *timeline, const Edge *edge, double progress,
                                  ct_reason reason) {
    const Live *cause = cti_live(world, timeline->live);
    ClipReport about = {edge->cue, 0, cti_shown_id(world, timeline, edge), cause, edge->arguments, edge->length};
    record_clip(world, type, &about, progress, reason);
}

CT_WITHIN void cti_report_shown(ct_world *world, int type, const Task *timeline, const Edge *edge, double progress,
                                ct_reason reason) {
    if (cti_listener(&world->outbox, type, edge->cue)) record_shown(world, type, timeline, edge, progress, reason);
}

static double progress_of(ct_time passed, ct_time length) {
    return length >= CT_FOREVER ? 0 : passed >= length ? 1 : passed <= 0 ? 0 : (double)passed / (double)length;
}

double cti_shown_progress(const ct_world *world, const Task *timeline, const Edge *exit) {
    return progress_of(cti_task_time(world, timeline) - timeline->origin - (exit->time - exit->length), exit->length);
}

ct_time cti_clip_time(const ct_world *world, const Task *clip) {
    ct_time now =
        clip->flags & TASK_STEERED ? cti_playhead(world, cti_task(world, clip->outer)) : cti_task_time(world, clip);
    return now < clip->origin ? 0 : now - clip->origin < clip->due ? now - clip->origin : clip->due;
}

double cti_clip_progress(const ct_world *world, const Task *clip) {
    return progress_of(cti_clip_time(world, clip), clip->due);
}

double cti_final_progress(const ct_world *world, const Task *clip) {
    return !(clip->flags & TASK_STEERED && clip->due && cti_plays_backwards(world, cti_task(world, clip->outer)));
}

void cti_clip_reaches_end(ct_world *world, Task *clip) {
    if (clip->flags & TASK_DECIDED) return; /* one of its own hooks is ending it */
    clip->flags |= TASK_DECIDED;
    ct_value progress = {.num = cti_final_progress(world, clip)};
    report_task(world, CT_EVENT_CLIP_UPDATE, clip, progress.num, CT_REASON_FINISHED);
    if (!clip->child) return;
    cti_run_hooks(world, clip, CT_HOOK_MOVE, progress);
    if (world->state->due.last && clip->due) cti_move_ended_boxes(world, clip->live);
    cti_run_hooks(world, clip, CT_HOOK_UPDATE, progress);
}

void cti_clip_closed(ct_world *world, Task *clip, ct_reason reason) {
    cti_tell_link(world, NEWS_LEAF_ENDED, cti_task_index(world, clip), reason);
    cti_track_updates(world, clip, false);
    if (!clip->code && !clip->age) return; /* a block of script that a reload has left with no cue */
    report_task(world, CT_EVENT_CLIP_EXIT, clip,
                reason == CT_REASON_FINISHED ? cti_final_progress(world, clip) : cti_clip_progress(world, clip),
                reason);
}

CT_WITHIN void cti_track_updates(ct_world *world, Task *task, bool is_open) {
    task->flags = (uint16_t)(is_open ? task->flags | TASK_OPEN : task->flags & ~TASK_OPEN);
    if (is_open) task->opened = ++world->state->openings;
    if (world->outbox.wants_updates)
        (is_open ? cti_chain_append : cti_chain_remove)(OPEN_CLIPS(world), cti_task_index(world, task));
}

uint32_t cti_list_open_clips(ct_world *world) {
    Timer *open = world->scratch.merging;
    uint32_t count = 0;
    for (uint32_t index = 1; index < world->state->pools[POOL_TASKS].high; index++) {
        const Task *task = cti_task(world, index);
        if (task->generation & 1 && task->flags & TASK_OPEN)
            open[count++] = (Timer){.order = task->opened - world->state->openings - 1, .task = index};
    }
    cti_sort_timers(open, open + count, count, true);
    return count;
}

void cti_find_open_clips(ct_world *world) {
    world->outbox.open_clips = (Chain){0, 0};
    for (uint32_t i = 0, count = cti_list_open_clips(world); i < count; i++)
        cti_chain_append(OPEN_CLIPS(world), world->scratch.merging[i].task);
}

void cti_report_updates(ct_world *world) {
    for (uint32_t index = world->outbox.open_clips.first; index; index = world->outbox.clip_links[index].next) {
        const Task *task = cti_task(world, index);
        if (cti_misses_step(world, task)) continue;
        if (task->kind == TASK_CLIP)
            report_task(world, CT_EVENT_CLIP_UPDATE, task, cti_clip_progress(world, task), CT_REASON_FINISHED);
        for (const Edge *exit = NULL; (exit = cti_next_shown(world, task, exit));)
            cti_report_shown(world, CT_EVENT_CLIP_UPDATE, task, exit, cti_shown_progress(world, task, exit),
                             CT_REASON_FINISHED);
    }
}

static void report_action(ct_world *world, int type, const Task *action, ct_reason reason) {
    const Listener *listener = cti_listener(&world->outbox, type, action->code);
    if (!listener) return;
    ct_event *event =
        cti_draft(world, listener, type, action->code, cti_live(world, action->live), cti_slots(world, action),
                  cti_width(world->pack, world->pack->actions[action->code].type));
    event->id = action->age;
    event->reason = reason;
    event->action.bits = cti_handle(world, POOL_TASKS, cti_task_index(world, action));
    cti_post(world, listener, event);
}

bool cti_start_action(ct_world *world, Task *frame, uint32_t kind, const ct_value *arguments) {
    Task *action = new_shown_task(world, TASK_ACTION, kind, (Birth){frame, NULL, false},
                                  cti_width(world->pack, world->pack->actions[kind].type), arguments);
    if (!action) return false;
    action->flags |= TASK_CALLED;
    action->origin = world->state->now;
    report_action(world, CT_EVENT_ACTION_START, action, CT_REASON_FINISHED);
    cti_begin_node(world, action);
    return true;
}

void cti_action_closed(ct_world *world, Task *action, ct_reason reason) {
    if (!(action->flags & TASK_DECIDED)) report_action(world, CT_EVENT_ACTION_CANCEL, action, reason);
}
