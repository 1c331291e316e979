/* Reads off the world, at one moment, all that the player shows. */
#include "view.h"
#include "vm/space.h"

enum { POSE_VALUES = 4, STATE_VALUES = 4, BOX_VALUES = 5 };
static const double NEAR_ENOUGH = 0.002; /* for places and angles. Health is exact */

int32_t figure_of(Survey *survey, ct_unit unit) {
    Arena *arena = survey->reel.arena;
    if (!unit.bits) return -1;
    MapEntry *entry = map_entry(arena, &survey->numbers, &unit, sizeof unit);
    if (!entry->number) {
        Figure *figure = NEW(arena, Figure);
        figure->name = unit_name(survey->scene.roster, unit);
        figure->item = item_of_id(survey->catalogue, SYMBOL_UNIT, cti_kind_of_unit(survey->scene.world, unit));
        APPEND(arena, survey->figures, figure);
        entry->number = survey->figures.count;
    }
    return (int32_t)entry->number - 1;
}

static int32_t figure_at(Survey *survey, uint32_t unit) {
    return figure_of(survey, cti_unit_value(survey->scene.world, unit).unit);
}

static double angle_of(ct_vec way) { return way.x == 0 && way.z == 0 ? 0 : atan2(way.x, way.z) * 180 / M_PI; }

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

static void survey_unit(Survey *survey, uint32_t unit) {
    const Details *details = cti_details(survey->scene.world, unit);
    int32_t number = figure_at(survey, unit);
    Figure *figure = survey->figures.items[number];
    if (!figure->to) figure->from = present_moment(&survey->reel);
    figure->to = present_moment(&survey->reel) + 1;
    const double pose[POSE_VALUES] = {details->position.x, details->position.z, angle_of(details->facing),
                                      details->radius};
    const double state[STATE_VALUES] = {pool_value(survey, unit, "hp"), pool_value(survey, unit, "max_hp"),
                                        details->team, cti_is_alive(survey->scene.world, unit)};
    add_values(&survey->reel, &figure->pose, pose, POSE_VALUES, NEAR_ENOUGH);
    add_values(&survey->reel, &figure->state, state, STATE_VALUES, 0);
    survey_buffs(survey, unit, number);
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

/* How far a turned box reaches along a direction. */
static double extent_along(const Shape *shape, ct_vec way) {
    const ct_vec sides[] = {{shape->size.x, 0, 0}, {0, shape->size.y, 0}, {0, 0, shape->size.z}};
    double extent = 0;
    for (size_t i = 0; i < COUNT_OF(sides); i++) extent += fabs(cti_dot(cti_rotate(shape->rotation, sides[i]), way));
    return extent;
}

static const char *look_down_on(const Shape *shape, double values[BOX_VALUES]) {
    ct_vec ahead = cti_rotate(shape->rotation, (ct_vec){0, 0, 1}), flat = {ahead.x, 0, ahead.z};
    ct_vec along = cti_direction(flat, (ct_vec){0, 0, 1});
    double *angle = &values[2], *a = &values[3], *b = &values[4];
    values[0] = shape->centre.x, values[1] = shape->centre.z;
    *angle = shape->form <= SHAPE_BOX ? 0 : angle_of(ahead), *a = shape->size.x, *b = shape->size.z;
    if (shape->form == SHAPE_CAPSULE) *b *= cti_length(flat);
    if (shape->form == SHAPE_ORIENTED_BOX)
        *a = extent_along(shape, (ct_vec){along.z, 0, -along.x}), *b = extent_along(shape, along);
    return shape->form <= SHAPE_SPHERE    ? "circle"
           : shape->form == SHAPE_CAPSULE ? "capsule"
           : shape->form == SHAPE_SECTOR  ? "sector"
                                          : "rectangle";
}

static void survey_box(Survey *survey, uint32_t index) {
    static const char *const ROLES[] = {
        [BOX_HIT] = "hitbox", [BOX_HURT] = "hurtbox", [BOX_PROJECTILE] = "projectile", [BOX_FIELD] = "field"};
    const ct_world *world = survey->scene.world;
    const Box *box = cti_box(world, index);
    const Live *live = cti_live_of_box(world, box);
    if (!ROLES[box->role] || box->flags & BOX_CLOSED || live->flags & BUFF_DORMANT) return;
    Shape shape = cti_world_shape(world, box);
    double values[BOX_VALUES];
    const char *form = look_down_on(&shape, values);
    const uint64_t key[] = {cti_handle(world, POOL_BOXES, index), shape.form};
    Stretch *stretch = go_on_with(&survey->reel, &survey->boxes, key, sizeof key, 0);
    if (!stretch->json) {
        Bytes json = {0};
        append_text(survey->reel.arena, &json,
                    "\"role\":\"%s\",\"form\":\"%s\",\"unit\":%d,\"name\":", ROLES[box->role], form,
                    figure_at(survey, live->owner));
        append_json(survey->reel.arena, &json, text_json(name_of_live(&survey->scene, live)));
        stretch->json = json.items;
        stretch->track = NEW(survey->reel.arena, Track);
    }
    add_values(&survey->reel, stretch->track, values, BOX_VALUES, NEAR_ENOUGH);
}

void survey_world(Survey *survey) {
    const ct_world *world = survey->scene.world;
    EACH_RECORD (unit, POOL_UNITS)
        if (!(cti_unit(world, unit)->flags & UNIT_REMOVED)) survey_unit(survey, unit);
    EACH_RECORD (task, POOL_TASKS) survey_task(survey, task);
    EACH_RECORD (box, POOL_BOXES) survey_box(survey, box);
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
