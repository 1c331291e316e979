/* Tells a game of everything that is there now, by the events that began those things. */
#include "../space/space.h"

typedef struct Viewer {
    ct_world *world;
    ct_callback *each;
    void *user;
} Viewer;

static void show_notice(const Viewer *viewer, Role role, const Live *cause, ct_time time, const ct_value *fields) {
    const ct_pack *pack = viewer->world->pack;
    ct_event event;
    if (!pack->roles[role]) return;
    cti_begin_event(viewer->world, &event, CT_EVENT_NOTICE, pack->roles[role], cause,
                    pack->event_widths[pack->roles[role]]);
    event.time = time;
    event.data = fields;
    viewer->each(viewer->world, &event, viewer->user);
}

static void show_live(const Viewer *viewer, const Live *live) {
    const ct_world *world = viewer->world;
    const Box *box = cti_effect_box(world, live);
    ct_time began = cti_root(world, live)->started;
    ct_value fields[10] = {cti_unit_value(world, live->owner), {.bits = live->definition}, cti_live_value(world, live)};
    if (live->kind == LIVE_CAST) {
        fields[3].bits = live->target;
        show_notice(viewer, CT_ROLE_CAST_STARTED, live, began, fields);
    } else if (live->kind == LIVE_BUFF) {
        fields[3] = cti_unit_value(world, live->caster);
        fields[4].num = live->stacks;
        show_notice(viewer, CT_ROLE_BUFF_ADDED, live, began, fields);
    } else if (box->flags & BOX_BEGUN) {
        cti_write_vec(fields + 3, cti_effect_position(world, box));
        cti_write_vec(fields + 6, cti_effect_direction(world, box));
        fields[9].bits = box->role == BOX_FIELD ? cti_unit_value(world, box->unit).bits : box->flight.target;
        show_notice(viewer, box->role == BOX_FIELD ? CT_ROLE_FIELD_STARTED : CT_ROLE_PROJECTILE_LAUNCHED, live, began,
                    fields);
    }
}

/* The clip is a task, or else it is only shown by a timeline, and has an `exit` there. */
static void show_open_clip(const Viewer *viewer, const Task *task, const Edge *exit) {
    ct_world *world = viewer->world;
    const CuePlan *cue = &world->pack->cue_plans[exit ? exit->cue : task->code];
    ct_event event;
    if (!cue->clip) return;
    cti_begin_event(world, &event, CT_EVENT_CLIP_ENTER, cue->clip, cti_live(world, task->live), cue->cells);
    event.track = cue->track;
    event.id = exit ? cti_shown_id(world, task, exit) : task->age;
    event.data = exit ? exit->arguments : cti_slots(world, task);
    event.length = exit ? exit->length : task->due;
    event.progress = exit ? cti_shown_progress(world, task, exit) : cti_clip_progress(world, task);
    event.time -= exit ? cti_playhead(world, task) - (exit->time - exit->length) : cti_clip_time(world, task);
    if (!exit && task->count) event.unit = cti_unit_value(world, task->count).unit;
    viewer->each(world, &event, viewer->user);
}

static void show_action(const Viewer *viewer, const Task *action) {
    ct_world *world = viewer->world;
    ct_event event;
    cti_begin_event(world, &event, CT_EVENT_ACTION_START, action->code, cti_live(world, action->live),
                    cti_cell_count(world->pack, action));
    event.id = action->age;
    event.time = action->origin;
    event.data = cti_slots(world, action);
    event.action.bits = cti_handle(world, POOL_TASKS, cti_task_index(world, action));
    viewer->each(world, &event, viewer->user);
}

ct_result ct_list_open(ct_world *world, ct_callback *each, void *user) {
    if (!world || !each) return CT_ERROR_ARGUMENT;
    if (world->outbox.in_query) return CT_ERROR_BUSY;
    const Viewer viewer = {world, each, user};
    world->outbox.in_query = true;
    EACH_RECORD (unit, POOL_UNITS) {
        const Live cause = {.owner = unit, .caster = unit, .key = cti_details(world, unit)->key};
        const ct_value handle = cti_unit_value(world, unit);
        if (!(cti_unit(world, unit)->flags & UNIT_REMOVED))
            show_notice(&viewer, CT_ROLE_SPAWNED, &cause, cti_details(world, unit)->born, &handle);
    }
    EACH_RECORD (live, POOL_LIVES)
        if (!(cti_live(world, live)->flags & LIVE_ENDED) && !cti_stands_in(world, cti_live(world, live)))
            show_live(&viewer, cti_live(world, live));
    for (uint32_t i = 0, count = cti_list_open_clips(world); i < count; i++) {
        const Task *task = cti_task(world, world->scratch.merging[i].task);
        if (task->kind == TASK_CLIP) show_open_clip(&viewer, task, NULL);
        for (const Edge *exit = NULL; (exit = cti_next_shown(world, task, exit));) show_open_clip(&viewer, task, exit);
    }
    EACH_RECORD (index, POOL_TASKS) {
        const Task *task = cti_task(world, index);
        if (task->kind == TASK_ACTION && task->state != TASK_CLOSED) show_action(&viewer, task);
    }
    world->outbox.in_query = false;
    return CT_OK;
}
