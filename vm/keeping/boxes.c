/* What a save holds of hitboxes, hurtboxes, projectiles and fields. */
#include "keeping.h"

static const SavedField BOX_FIELDS[] = {SAVED_FLAG(Box, at_its_end, BOX_AT_ITS_END),
                                        SAVED_FLAG(Box, placed, BOX_PLACED),
                                        SAVED_FLAG(Box, swapped, BOX_SWAPPED),
                                        SAVED_FLAG(Box, own, BOX_OWN),
                                        SAVED_FLAG(Box, replaces, BOX_REPLACES),
                                        SAVED_FLAG(Box, begun, BOX_BEGUN),
                                        SAVED_FLAG(Box, has_end, BOX_HAS_END),
                                        SAVED_FLAG(Box, arrived, BOX_ARRIVED),
                                        SAVED_FLAG(Box, new_leg, BOX_NEW_LEG),
                                        SAVED_FLAG(Box, spent, BOX_SPENT),
                                        SAVED_FLAG(Box, returning, BOX_RETURNING),
                                        SAVED_FLAG(Box, has_order, BOX_HAS_ORDER),
                                        SAVED_FLAG(Box, expiring, BOX_EXPIRING),
                                        SAVED(Box, pose, POSE),
                                        SAVED(Box, before, POSE),
                                        SAVED(Box, holder_before, POSE),
                                        {KEY_form, FIELD_COUNT64, offsetof(Box, shape.form), SHAPE_FORM_COUNT - 1},
                                        {KEY_centre, FIELD_VEC, offsetof(Box, shape.centre), 0},
                                        {KEY_size, FIELD_VEC, offsetof(Box, shape.size), 0},
                                        {KEY_x, FIELD_NUMBER, offsetof(Box, shape.rotation.x), 0},
                                        {KEY_y, FIELD_NUMBER, offsetof(Box, shape.rotation.y), 0},
                                        {KEY_z, FIELD_NUMBER, offsetof(Box, shape.rotation.z), 0},
                                        {KEY_w, FIELD_NUMBER, offsetof(Box, shape.rotation.w), 0},
                                        SAVED(Box, jumps, COUNT32),
                                        SAVED(Box, pulses, COUNT32),
                                        SAVED(Box, age, COUNT64),
                                        SAVED(Box, opened, TIME),
                                        SAVED(Box, interval, SIGNED64),
                                        {KEY_direction, FIELD_VEC, offsetof(Box, flight.direction), 0},
                                        {0}};

static const SavedField FLIGHT_FIELDS[] = {SAVED_CHOICE(Flight, path, PATH_INSTANT),
                                           SAVED_CHOICE(Flight, returns, RETURNS_TO_CASTER),
                                           SAVED_CHOICE(Flight, lost, LOST_RETARGET),
                                           SAVED_CHOICE(Flight, seeks, SIDE_NOBODY),
                                           SAVED(Flight, pierce, COUNT32),
                                           SAVED(Flight, bounces, COUNT32),
                                           SAVED(Flight, evasions, COUNT64),
                                           SAVED(Flight, target, SIGNED64),
                                           SAVED(Flight, speed, NUMBER),
                                           SAVED(Flight, turn_rate, NUMBER),
                                           SAVED(Flight, seek_range, NUMBER),
                                           SAVED(Flight, travelled, NUMBER),
                                           SAVED(Flight, length, NUMBER),
                                           SAVED(Flight, flown, NUMBER),
                                           SAVED(Flight, swept, NUMBER),
                                           SAVED(Flight, flown_since, NUMBER),
                                           SAVED(Flight, since, TIME),
                                           SAVED(Flight, contact, TIME),
                                           SAVED(Flight, origin, VEC),
                                           SAVED(Flight, end, VEC),
                                           {KEY_leg_start, FIELD_VEC, offsetof(Flight, curve.points[0]), 0},
                                           {KEY_bend_out, FIELD_VEC, offsetof(Flight, curve.points[1]), 0},
                                           {KEY_bend_in, FIELD_VEC, offsetof(Flight, curve.points[2]), 0},
                                           {KEY_leg_end, FIELD_VEC, offsetof(Flight, curve.points[3]), 0},
                                           {0}};

/* A task of one kind below a box's own, by its handle. One that has ended reads as a handle that is never true. */
static uint64_t exchange_box_task(Stream *stream, const Box *box, TaskKind kind, uint64_t handle) {
    const ct_world *world = stream->world;
    uint32_t index = cti_exchange_record(stream, KEY_held, POOL_TASKS, cti_resolve(world, POOL_TASKS, handle));
    if (!cti_reads(stream)) return handle;
    cti_require(stream, !index || (cti_task(world, index)->kind == kind && cti_task(world, index)->outer == box->task));
    return index ? cti_handle(world, POOL_TASKS, index) : UINT64_C(1) << 32;
}

static void exchange_marks(Stream *stream, Box *box) {
    const ct_world *world = stream->world;
    for (uint32_t *link = &box->marks; cti_begin_group(stream, KEY_mark, *link); cti_end_group(stream)) {
        if (cti_reads(stream) && !(*link = cti_take_unnumbered(stream, POOL_HOLDS))) return;
        Hold *mark = cti_hold(world, *link);
        mark->kind = HOLD_MARK;
        mark->unit = cti_exchange_count(stream, KEY_unit, mark->unit, UINT32_MAX);
        mark->key = cti_exchange_count(stream, KEY_generation, mark->key, UINT32_MAX);
        if (box->role == BOX_FIELD)
            mark->buff = exchange_box_task(stream, box, TASK_VISIT, mark->buff);
        else
            mark->time = cti_exchange_integer(stream, KEY_since, mark->time, -CT_FOREVER, CT_FOREVER);
        link = &mark->next;
    }
}

/* Until it is linked, a box that was read has the name of its node as its `node`. */
static void exchange_box(Stream *stream, Box *box) {
    box->role = (uint16_t)cti_exchange_integer(stream, KEY_kind, box->role, BOX_HIT, BOX_FIELD);
    box->side = (uint16_t)cti_exchange_count(stream, KEY_side, box->side, SIDE_NOBODY);
    box->task = cti_exchange_record(stream, KEY_task, POOL_TASKS, box->task);
    box->clip = cti_exchange_record(stream, KEY_clip, POOL_TASKS, box->clip);
    box->unit = cti_exchange_record(stream, KEY_unit, POOL_UNITS, box->unit);
    box->memory = cti_exchange_record(stream, KEY_memory, POOL_BOXES, box->memory);
    box->group = cti_exchange_row(stream, KEY_group, CT_TABLE_STRINGS, box->group);
    uint32_t socket =
        cti_exchange_row(stream, KEY_socket, CT_TABLE_STRINGS, stream->world->pack->nodes[box->node].name);
    if (cti_reads(stream)) box->node = socket;
    cti_exchange_fields(stream, box, BOX_FIELDS);
    if (box->role == BOX_PROJECTILE) {
        cti_exchange_fields(stream, &box->flight, FLIGHT_FIELDS);
        cti_exchange_aim(stream, KEY_order, &box->flight.order);
        box->flight.timer = exchange_box_task(stream, box, TASK_FLIGHT, box->flight.timer);
    }
    exchange_marks(stream, box);
}

void cti_exchange_boxes(Stream *stream) {
    for (uint32_t box = 0; (box = cti_next_saved(stream, KEY_box, POOL_BOXES, box)); cti_end_group(stream))
        exchange_box(stream, cti_box(stream->world, box));
}
