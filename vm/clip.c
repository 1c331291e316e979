/* Clips and extern actions: the things that a game sees begin and end. */
#include "runtime.h"

static const ClipRow *clip_row(const ct_world *world, uint32_t cue) {
    return &world->pack->clips[world->pack->cues[cue].clip];
}

typedef struct ClipReport {
    uint32_t cue;
    uint64_t id;
    const Live *cause;
    const ct_value *arguments;
    ct_time length;
} ClipReport;

static void record_clip(ct_world *world, int type, const ClipReport *clip, double progress, ct_reason reason) {
    const Listener *listener = &world->outbox.listeners[type][clip->cue];
    CueRow cue = world->pack->cues[clip->cue];
    ct_event event = cti_describe(world, type, cue.clip, clip->cause);
    event.id = clip->id;
    event.track = cue.track;
    event.reason = reason;
    event.progress = progress;
    event.length = clip->length;
    event.data = clip->arguments;
    event.data_size = cti_width(world->pack, clip_row(world, clip->cue)->type) * sizeof(ct_value);
    cti_record(world, listener, clip->cue, &event);
}

CT_INLINE void report(ct_world *world, int type, const ClipReport *clip, double progress, ct_reason reason) {
    if (cti_listener(&world->outbox, type, clip->cue)) record_clip(world, type, clip, progress, reason);
}

CT_INLINE void report_task(ct_world *world, int type, const Task *clip, double progress, ct_reason reason) {
    ClipReport about = {clip->code, clip->age, cti_live(world, clip->live), cti_slots(world, clip), clip->due};
    report(world, type, &about, progress, reason);
}

static uint64_t next_id(Live *cause, uint32_t site) {
    return cti_mix(cause->key + site, ~(uint64_t)cause->clips_begun++);
}

static bool may_open(const ct_world *world, const Task *frame, uint32_t cue) {
    return !(frame->flags & TASK_LOST_BODY && clip_row(world, cue)->flags & CT_CLIP_OF_BODY);
}

CT_INLINE Task *new_shown_task(ct_world *world, TaskKind kind, uint32_t code, Birth birth, uint32_t type,
                               const ct_value *arguments) {
    uint32_t cells = cti_width(world->pack, type);
    Task *task = cti_new_task(world, kind, code, birth, cells);
    if (!task) return NULL;
    for (uint32_t i = 0; i < cells; i++) cti_slots(world, task)[i] = arguments[i];
    task->age = next_id(cti_live(world, task->live), code);
    task->state = TASK_STAYING;
    return task;
}

bool cti_open_clip(ct_world *world, Task *frame, uint32_t cue, const ct_value *arguments, ClipSpan span,
                   uint64_t *handle) {
    const ClipRow *row = clip_row(world, cue);
    *handle = 0;
    if (!may_open(world, frame, cue)) return true;
    Task *clip =
        new_shown_task(world, TASK_CLIP, cue, (Birth){frame, NULL, span == CLIP_OF_INSTANT}, row->type, arguments);
    if (!clip) return false;
    ct_time start = 0, end = span == CLIP_OF_INSTANT ? 0 : CT_FOREVER;
    if (span == CLIP_OF_ENTRY) clip->pc = cti_current_entry(world, frame, &start, &end);
    clip->origin = clip->pc ? cti_time_sum(frame->origin, start) : cti_task_time(world, clip);
    clip->due = end - start;
    *handle = cti_handle(world, POOL_TASKS, cti_task_index(world, clip));
    cti_chain_append(&world->state->open_clips, QUEUE_LINKS(world), cti_task_index(world, clip));
    report_task(world, CT_EVENT_CLIP_ENTER, clip, 0, CT_REASON_FINISHED);
    if (!row->body) return true;
    Task *body = cti_new_frame(world, row->body, (Birth){clip, NULL, false}, arguments);
    if (body)
        cti_start_beside(world, body);
    else
        cti_close(world, clip, CT_REASON_FAULTED);
    return body;
}

bool cti_play_cue(ct_world *world, Task *frame, Live *context, uint32_t cue, const ct_value *arguments) {
    if (clip_row(world, cue)->body) {
        uint64_t handle;
        if (!cti_open_clip(world, frame, cue, arguments, CLIP_OF_INSTANT, &handle)) return false;
        uint32_t clip = cti_resolve(world, POOL_TASKS, handle);
        if (clip) cti_close(world, cti_task(world, clip), CT_REASON_FINISHED);
    } else if (may_open(world, frame, cue)) {
        ClipReport about = {cue, next_id(context, cue), context, arguments, 0};
        report(world, CT_EVENT_CLIP_ENTER, &about, 0, CT_REASON_FINISHED);
        report(world, CT_EVENT_CLIP_UPDATE, &about, 1, CT_REASON_FINISHED);
        report(world, CT_EVENT_CLIP_EXIT, &about, 1, CT_REASON_FINISHED);
    }
    return true;
}

double cti_clip_progress(const ct_world *world, const Task *clip) {
    ct_time passed = cti_task_time(world, clip) - clip->origin;
    if (clip->due >= CT_FOREVER) return 0;
    return passed >= clip->due ? 1 : passed <= 0 ? 0 : (double)passed / (double)clip->due;
}

void cti_clip_reaches_end(ct_world *world, Task *clip) {
    if (clip->flags & TASK_DECIDED) return; /* one of its own hooks is ending it */
    clip->flags |= TASK_DECIDED;
    report_task(world, CT_EVENT_CLIP_UPDATE, clip, 1, CT_REASON_FINISHED);
    if (!clip->child) return;
    cti_run_hooks(world, clip, CT_HOOK_MOVE, (ct_value){.num = 1});
    cti_run_hooks(world, clip, CT_HOOK_UPDATE, (ct_value){.num = 1});
}

void cti_clip_closed(ct_world *world, Task *clip, ct_reason reason) {
    cti_chain_remove(&world->state->open_clips, QUEUE_LINKS(world), cti_task_index(world, clip));
    report_task(world, CT_EVENT_CLIP_EXIT, clip, reason == CT_REASON_FINISHED ? 1 : cti_clip_progress(world, clip),
                reason);
}

void cti_report_updates(ct_world *world) {
    for (uint32_t index = world->state->open_clips.first; index; index = cti_task(world, index)->queue.next) {
        const Task *clip = cti_task(world, index);
        if (cti_listener(&world->outbox, CT_EVENT_CLIP_UPDATE, clip->code))
            report_task(world, CT_EVENT_CLIP_UPDATE, clip, cti_clip_progress(world, clip), CT_REASON_FINISHED);
    }
}

static void report_action(ct_world *world, int type, const Task *action, ct_reason reason) {
    const Listener *listener = cti_listener(&world->outbox, type, action->code);
    if (!listener) return;
    ct_event event = cti_describe(world, type, action->code, cti_live(world, action->live));
    event.id = action->age;
    event.reason = reason;
    event.action.bits = cti_handle(world, POOL_TASKS, cti_task_index(world, action));
    event.data = cti_slots(world, action);
    event.data_size = cti_width(world->pack, world->pack->actions[action->code].type) * sizeof(ct_value);
    cti_record(world, listener, action->code, &event);
}

bool cti_start_action(ct_world *world, Task *frame, uint32_t kind, const ct_value *arguments) {
    Task *action = new_shown_task(world, TASK_ACTION, kind, (Birth){frame, NULL, false},
                                  world->pack->actions[kind].type, arguments);
    if (!action) return false;
    action->flags |= TASK_CALLED;
    report_action(world, CT_EVENT_ACTION_START, action, CT_REASON_FINISHED);
    cti_begin_node(world, action);
    return true;
}

void cti_action_closed(ct_world *world, Task *action, ct_reason reason) {
    if (!(action->flags & TASK_DECIDED)) report_action(world, CT_EVENT_ACTION_CANCEL, action, reason);
}
