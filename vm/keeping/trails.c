/* What a save holds of a cast that follows a server, or that has points. Its flags are kept here too, so that no other
 * kind of Live can be given them. */
#include "../follow/follow.h"
#include "keeping.h"

#include <string.h>

#define CELL_FIELD(key, CELL, KIND, most) \
    { KEY_##key, FIELD_##KIND, (CELL) * sizeof(ct_value), most }

static const SavedField TRAIL_FIELDS[] = {CELL_FIELD(since, TRAIL_STARTED, TIME, 0),
                                          CELL_FIELD(traits, TRAIL_TRAITS, COUNT64, 2 * TRAIL_STALLED - 1),
                                          CELL_FIELD(anchor, TRAIL_ORIGIN, TIME, 0),
                                          CELL_FIELD(goal, TRAIL_GOAL, TIME, 0),
                                          CELL_FIELD(least_goal, TRAIL_LEAST_GOAL, TIME, 0),
                                          CELL_FIELD(clock_world, TRAIL_STOOD, TIME, 0),
                                          CELL_FIELD(clock_local, TRAIL_STOOD_LOCAL, TIME, 0),
                                          CELL_FIELD(clock_shift, TRAIL_CLOCK_SHIFT, TIME, 0),
                                          CELL_FIELD(stall_end, TRAIL_STALL_END, TIME, 0),
                                          CELL_FIELD(reached, TRAIL_REACHED, COUNT64, UINT32_MAX),
                                          CELL_FIELD(forgotten, TRAIL_FORGOTTEN, COUNT64, UINT32_MAX),
                                          {0}};

static const SavedField POINT_FIELDS[] = {CELL_FIELD(traits, POINT_TRAITS, COUNT64, 2 * POINT_HOLDS - 1),
                                          CELL_FIELD(reached, POINT_REACHED_AT, TIME, 0),
                                          CELL_FIELD(waited, POINT_WAITED, TIME, 0),
                                          CELL_FIELD(landing, POINT_TO, TIME, 0),
                                          {0}};

/* One that has ended reads as a handle that is never true. */
static void exchange_trails_cast(Stream *stream, const Task *trail) {
    ct_world *world = stream->world;
    ct_value *cells = cti_trail(world, trail);
    if (!cti_begin_group(stream, KEY_cast, cells[TRAIL_CAST].bits)) return;
    uint32_t index =
        cti_exchange_record(stream, KEY_held, POOL_LIVES, cti_live_index(world, cti_cast_on(world, trail)));
    Live *cast = cti_live(world, index);
    bool stands = cti_exchange_count(stream, KEY_stands, (cast->flags & CAST_STANDS) != 0, 1);
    cti_end_group(stream);
    if (!cti_reads(stream)) return;
    cells[TRAIL_CAST].bits = index ? cti_handle(world, POOL_LIVES, index) : UINT64_C(1) << 32;
    bool follows = cells[TRAIL_TRAITS].bits & TRAIL_FOLLOWS;
    if (index &&
        cti_require(stream, cast->kind == LIVE_CAST && cast->owner == trail->unit && cast->skill == trail->code) &&
        follows)
        cast->flags |= stands ? CAST_FOLLOWS | CAST_STANDS : CAST_FOLLOWS;
}

static void exchange_start(Stream *stream, ct_value *cells) {
    Aim aim;
    memcpy(&aim, cells + TRAIL_AIM, sizeof aim);
    cti_exchange_aim(stream, KEY_order, &aim);
    ct_vec position = cti_exchange_vec(stream, KEY_position, cti_read_vec(cells + TRAIL_PLACE));
    ct_vec facing = cti_exchange_vec(stream, KEY_facing, cti_read_vec(cells + TRAIL_PLACE + 3));
    if (!cti_reads(stream) || !cti_require(stream, cti_is_finite_vec(position) && cti_is_finite_vec(facing))) return;
    memcpy(cells + TRAIL_AIM, &aim, sizeof aim);
    cti_write_vec(cells + TRAIL_PLACE, position);
    cti_write_vec(cells + TRAIL_PLACE + 3, facing);
}

void cti_exchange_trail(Stream *stream, Task *trail) {
    ct_world *world = stream->world;
    uint32_t points =
        cti_exchange_count(stream, KEY_length, cti_reads(stream) ? 0 : cti_point_count(trail), MOST_POINTS);
    if (cti_reads(stream)) trail->slots = cti_try_cells(world, trail->count = TRAIL_POINTS + points * POINT_CELLS);
    if (!trail->slots) {
        cti_refuse_for_room(stream);
        return;
    }
    ct_value *cells = cti_trail(world, trail);
    cti_exchange_fields(stream, cells, TRAIL_FIELDS);
    cti_require(stream, cells[TRAIL_FORGOTTEN].bits <= cells[TRAIL_REACHED].bits && trail->phase == PHASE_DECISION &&
                            !(trail->flags & (TASK_TIMED | TASK_ON_UNIT_CLOCK)));
    if (cti_reads(stream) && cells[TRAIL_TRAITS].bits & TRAIL_FOLLOWS) world->state->has_followers = true;
    exchange_trails_cast(stream, trail);
    exchange_start(stream, cells);
    for (size_t i = 0; i < points && cti_require(stream, cti_begin_group(stream, KEY_point, true)); i++) {
        cti_exchange_fields(stream, cells + TRAIL_POINTS + i * POINT_CELLS, POINT_FIELDS);
        cti_end_group(stream);
    }
}
