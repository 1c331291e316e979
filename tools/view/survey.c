/* Reads off the world, at one moment, all that the player shows. */
#include "view.h"
#include "vm/space/space.h"

enum { POSE_VALUES = 4, STATE_VALUES = 4 };
static const double NEAR_ENOUGH = 0.002; /* for places and angles. Health is exact */

int32_t figure_of(Survey *survey, ct_unit unit) {
    Arena *arena = survey->reel.arena;
    if (!unit.bits) return -1;
    MapEntry *entry = map_entry(arena, &survey->numbers, &unit, sizeof unit);
    if (!entry->number) {
        Figure *figure = NEW(arena, Figure);
        figure->name = unit_name(survey->scene.roster, unit);
        figure->item = item_of_id(survey->catalogue, SYMBOL_UNIT, kind_of_unit(survey->scene.world, unit));
        APPEND(arena, survey->figures, figure);
        entry->number = survey->figures.count;
    }
    return (int32_t)entry->number - 1;
}

static int32_t figure_at(Survey *survey, uint32_t unit) {
    return figure_of(survey, cti_unit_value(survey->scene.world, unit).unit);
}

/* ---- Units ---- */

static double pool_value(const Survey *survey, uint32_t unit, const char *name) {
    const Symbol *attribute = map_find(&survey->scene.program->library, name);
    return attribute->id ? *cti_value(survey->scene.world, unit, attribute->id) : 0;
}

static void survey_buffs(Survey *survey, uint32_t unit, int32_t figure) {
    const ct_world *world = survey->scene.world;
    for (const Live *buff = cti_live(world, cti_unit(world, unit)->buffs); buff->kind;
         buff = cti_live(world, buff->next)) {
        bool is_dormant = buff->flags & BUFF_DORMANT;
        const uint64_t key[] = {cti_live_value(world, buff).bits, buff->stacks, is_dormant};
        if (world->pack->buffs[buff->definition].flags & CT_BUFF_IS_HIDDEN) continue;
        Stretch *stretch = go_on_with(&survey->reel, &survey->buffs, key, sizeof key, 0);
        if (stretch && !stretch->json)
            stretch->json =
                format_text(survey->reel.arena, "%d,%u,%u,%d", figure,
                            number_of_text(&survey->reel, ct_name(world->pack, CT_KIND_BUFF, buff->definition)),
                            buff->stacks, is_dormant);
    }
}

static Trace trace_unit(Survey *survey, uint32_t unit) {
    const Details *details = cti_details(survey->scene.world, unit);
    return (Trace){.figure = figure_at(survey, unit),
                   .pose = {details->position.x, details->position.z, angle_of(details->facing), details->radius},
                   .state = {pool_value(survey, unit, "hp"), pool_value(survey, unit, "max_hp"), details->team,
                             cti_is_alive(survey->scene.world, unit)}};
}

static void add_unit(Survey *survey, const Trace *trace) {
    Figure *figure = survey->figures.items[trace->figure];
    if (figure->to > present_moment(&survey->reel)) return;
    if (!figure->to) figure->from = present_moment(&survey->reel);
    figure->to = present_moment(&survey->reel) + 1;
    add_values(&survey->reel, &figure->pose, trace->pose, POSE_VALUES, NEAR_ENOUGH);
    add_values(&survey->reel, &figure->state, trace->state, STATE_VALUES, 0);
}

static void survey_unit(Survey *survey, uint32_t unit) {
    Trace trace = trace_unit(survey, unit);
    add_unit(survey, &trace);
    survey_buffs(survey, unit, trace.figure);
}

/* ---- Nodes ---- */

static void note_spot(Survey *survey, Stretches *stretches, int32_t figure, const Spot *spot, ct_time gap) {
    const uint64_t key[] = {(uint32_t)figure, (uintptr_t)spot};
    Stretch *stretch = go_on_with(&survey->reel, stretches, key, sizeof key, gap);
    if (stretch && !stretch->json)
        stretch->json =
            format_text(survey->reel.arena, "%d,%u,%d", figure, number_of_text(&survey->reel, spot->place), spot->item);
}

void note_firing(Survey *survey, int32_t figure, const Spot *spot) {
    note_spot(survey, &survey->fired, figure, spot, survey->scene.world->step);
}

static void note_activity(Survey *survey, int32_t figure, const Mark *mark, bool is_alone) {
    const Spot *spot = mark ? survey->catalogue->spots[mark - survey->scene.marks->list.items] : NULL;
    for (; spot; spot = is_alone ? NULL : spot->around) note_spot(survey, &survey->active, figure, spot, 0);
}

/* What plays on after a `release` or an interruption does not keep the state or the nodes around it under way. */
static bool is_left_behind(const ct_world *world, const Task *task) {
    for (; task->kind; task = cti_task(world, task->parent))
        if (task->flags & (TASK_TAIL | TASK_PERSISTING)) return true;
    return false;
}

static void survey_task(Survey *survey, uint32_t index) {
    const Scene *scene = &survey->scene;
    const Task *task = cti_task(scene->world, index);
    const Live *live = cti_live(scene->world, task->live);
    if (task->state == TASK_CLOSED || task->kind > TASK_PULSE || live->flags & BUFF_DORMANT) return;
    int32_t figure = figure_at(survey, live->owner);
    bool is_alone = is_left_behind(scene->world, task);
    note_activity(survey, figure, node_of_task(scene, task), is_alone);
    if (!is_alone) note_activity(survey, figure, state_of_task(scene, task), false);
    bool is_lasting = live->kind == LIVE_BUFF || live->kind == LIVE_PROJECTILE || live->kind == LIVE_FIELD;
    if (live->root == index && is_lasting) note_activity(survey, figure, scene->first_nodes[task->code], false);
    Span timeline = timeline_of_task(scene, task);
    uint64_t handle = cti_handle(scene->world, POOL_TASKS, index);
    Stretch *stretch =
        timeline.source ? go_on_with(&survey->reel, &survey->playheads, &handle, sizeof handle, 0) : NULL;
    if (!stretch) return;
    if (!stretch->json) {
        stretch->track = NEW(survey->reel.arena, Track);
        stretch->json = format_text(survey->reel.arena, "\"unit\":%d,\"place\":%u", figure,
                                    number_of_text(&survey->reel, place_key(&survey->catalogue->atlas, timeline)));
    }
    add_values(&survey->reel, stretch->track, &(double){(double)cti_playhead(scene->world, task) / (double)CT_SECOND},
               1, NEAR_ENOUGH);
}

/* ---- Boxes ---- */

static Trace trace_box(Survey *survey, const Box *box) {
    static const char *const ROLES[] = {
        [BOX_HIT] = "hitbox", [BOX_HURT] = "hurtbox", [BOX_PROJECTILE] = "projectile", [BOX_FIELD] = "field"};
    const ct_world *world = survey->scene.world;
    const Live *live = cti_live_of_box(world, box);
    if (!ROLES[box->role] || live->flags & BUFF_DORMANT) return (Trace){0};
    return (Trace){cti_handle(world, POOL_BOXES, cti_box_index(world, box)), figure_at(survey, live->owner),
                   ROLES[box->role], name_of_live(&survey->scene, live), .shape = cti_world_shape(world, box)};
}

static void add_box(Survey *survey, const Trace *trace) {
    Arena *arena = survey->reel.arena;
    double values[BOX_VALUES];
    const char *form = look_down_on(&trace->shape, values);
    if (!trace->role || !go_on_with(&survey->reel, &survey->seen, &trace->handle, sizeof trace->handle, 0)) return;
    const uint64_t key[] = {trace->handle, (uintptr_t)form};
    Stretch *stretch = go_on_with(&survey->reel, &survey->boxes, key, sizeof key, 0);
    if (!stretch->json) {
        Bytes json = {0};
        append_text(arena, &json, "\"role\":\"%s\",\"form\":\"%s\",\"unit\":%d,\"name\":", trace->role, form,
                    trace->figure);
        append_json(arena, &json, text_json(trace->name));
        stretch->json = json.items;
        stretch->track = NEW(arena, Track);
    }
    add_values(&survey->reel, stretch->track, values, BOX_VALUES, NEAR_ENOUGH);
}

/* ---- What does not outlast its instant ---- */

static Trace *trace_of(const Survey *survey, const Box *box) {
    uint64_t handle = cti_handle(survey->scene.world, POOL_BOXES, cti_box_index(survey->scene.world, box));
    for (uint32_t i = survey->traces.count; i--;)
        if (survey->traces.items[i].handle == handle) return &survey->traces.items[i];
    return NULL;
}

static void trace_if_new(Survey *survey, const Box *box) {
    if (!box->role || box->opened != ct_now(survey->scene.world) || trace_of(survey, box)) return;
    Trace trace = trace_box(survey, box);
    if (trace.role) APPEND(survey->reel.arena, survey->traces, trace);
}

/* A projectile that takes no time is shown as all that it swept. */
static void stretch_to_end(Survey *survey, const Box *box) {
    Trace *trace = trace_of(survey, box);
    if (!trace) return;
    ct_vec from = trace->shape.centre, to = cti_world_shape(survey->scene.world, box).centre;
    double radius =
        trace->shape.size.x / (trace->shape.form == SHAPE_BOX || trace->shape.form == SHAPE_ORIENTED_BOX ? 2 : 1);
    trace->shape = (Shape){SHAPE_CAPSULE,
                           cti_between(from, to, 0.5),
                           {radius, 0, cti_distance(from, to)},
                           cti_looking(cti_minus(to, from))};
}

void trace_glimpse(Survey *survey, const Glimpse *glimpse) {
    const ct_world *world = survey->scene.world;
    const uint32_t *roles = world->pack->roles;
    ct_id notice = glimpse->kind == GLIMPSE_NOTICE ? glimpse->what : 0;
    if (glimpse->kind == GLIMPSE_BOX_CLOSES) trace_if_new(survey, cti_box(world, glimpse->what));
    if (!notice) return;
    if (notice == roles[CT_ROLE_PROJECTILE_LAUNCHED]) trace_if_new(survey, cti_effect_box(world, glimpse->context));
    if (notice == roles[CT_ROLE_PROJECTILE_ENDED]) stretch_to_end(survey, cti_effect_box(world, glimpse->context));
    uint32_t unit = notice == roles[CT_ROLE_DESPAWNED] ? cti_resolve(world, POOL_UNITS, glimpse->cells->bits) : 0;
    Trace trace = unit ? trace_unit(survey, unit) : (Trace){0};
    bool is_news =
        unit && (trace.state[0] <= 0 || !survey->figures.items[trace.figure]->to); /* it has died, or was never seen */
    if (is_news) APPEND(survey->reel.arena, survey->traces, trace);
}

void survey_world(Survey *survey) {
    const ct_world *world = survey->scene.world;
    EACH_RECORD (unit, POOL_UNITS)
        if (!(cti_unit(world, unit)->flags & UNIT_REMOVED)) survey_unit(survey, unit);
    EACH_RECORD (task, POOL_TASKS) survey_task(survey, task);
    EACH_RECORD (box, POOL_BOXES) {
        Trace trace = cti_box(world, box)->flags & BOX_CLOSED ? (Trace){0} : trace_box(survey, cti_box(world, box));
        add_box(survey, &trace);
    }
    for (uint32_t i = 0; i < survey->traces.count; i++)
        (survey->traces.items[i].role ? add_box : add_unit)(survey, &survey->traces.items[i]);
    survey->traces.count = 0;
}

/* ---- Writing ---- */

/* Those with tracks, of so many `values`, are objects. */
static void write_stretches(const Survey *survey, Arena *arena, Bytes *json, const char *name,
                            const Stretches *stretches, uint32_t values) {
    append_text(arena, json, ",\"%s\":[", name);
    for (uint32_t i = 0; i < stretches->list.count; i++) {
        const Stretch *stretch = &stretches->list.items[i];
        if (values)
            append_text(arena, json, "%s{%s,\"from\":%u,\"to\":%u,\"track\":[%s]}", i ? "," : "", stretch->json,
                        stretch->from, stretch->to, track_json(&survey->reel, stretch->track, values, NEAR_ENOUGH));
        else
            append_text(arena, json, "%s[%s,%u,%u]", i ? "," : "", stretch->json, stretch->from, stretch->to);
    }
    append_text(arena, json, "]");
}

void write_survey(Survey *survey, Arena *arena, Bytes *json) {
    const Reel *reel = &survey->reel;
    append_text(arena, json, "\"units\":[");
    for (uint32_t i = 0; i < survey->figures.count; i++) {
        Figure *figure = survey->figures.items[i];
        append_text(arena, json,
                    "%s{\"item\":%d,\"from\":%u,\"to\":%u,\"pose\":[%s],\"state\":[%s],\"name\":", i ? "," : "",
                    figure->item, figure->from, figure->to, track_json(reel, &figure->pose, POSE_VALUES, NEAR_ENOUGH),
                    track_json(reel, &figure->state, STATE_VALUES, 0));
        append_json(arena, json, text_json(figure->name));
        append_text(arena, json, "}");
    }
    append_text(arena, json, "],\"times\":[");
    for (uint32_t i = 0; i < reel->times.count; i++)
        append_text(arena, json, "%s%.13g", i ? "," : "", (double)reel->times.items[i] / (double)CT_SECOND);
    append_text(arena, json, "]");
    write_stretches(survey, arena, json, "buffs", &survey->buffs, 0);
    write_stretches(survey, arena, json, "active", &survey->active, 0);
    write_stretches(survey, arena, json, "fired", &survey->fired, 0);
    write_stretches(survey, arena, json, "playheads", &survey->playheads, 1);
    write_stretches(survey, arena, json, "boxes", &survey->boxes, BOX_VALUES);
    json_t *texts = json_array();
    for (uint32_t i = 0; i < reel->texts.count; i++) json_array_append_new(texts, text_json(reel->texts.items[i]));
    append_text(arena, json, ",\"texts\":");
    append_json(arena, json, texts);
}
