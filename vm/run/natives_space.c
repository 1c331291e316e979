/* The natives of movement, searches, rigs, boxes, projectiles, fields and timelines. */
#include "natives.h"

/* ---- Movement ---- */

VEC_GETTER(position, details_at(call, 0)->position)
VEC_GETTER(facing, details_at(call, 0)->facing)
VEC_GETTER(velocity, cti_velocity(call->world, unit_in(call, 0)))
VEC_GETTER(steering, details_at(call, 0)->steering)
GETTER(radius, num, details_at(call, 0)->radius)
GETTER(move, bits, finite_in(call, 1, 3) && cti_move(call->world, call->frame, unit_in(call, 0), vec_in(call, 1)))
GETTER(take_reins, bits,
       finite_in(call, 1, 1) && cti_take_reins(call->world, call->frame, unit_in(call, 0), call->in[1].num))
GETTER(is_forced, bits, details_at(call, 0)->reins != 0)

NATIVE(set_position) {
    if (finite_in(call, 1, 3) && unit_in(call, 0)) cti_put(call->world, unit_in(call, 0), vec_in(call, 1), false);
}

NATIVE(teleport) {
    if (finite_in(call, 1, 3) && unit_in(call, 0)) cti_put(call->world, unit_in(call, 0), vec_in(call, 1), true);
}

NATIVE(set_facing) { cti_face(call->world, unit_in(call, 0), vec_in(call, 1)); }

NATIVE(set_velocity) {
    if (finite_in(call, 1, 3)) cti_set_velocity(call->world, unit_in(call, 0), vec_in(call, 1), 0, 0);
}

NATIVE(walk) {
    cti_set_velocity(call->world, unit_in(call, 0), cti_direction(vec_in(call, 1), (ct_vec){0, 0, 0}),
                     id_in(call, 4, CT_TABLE_ATTRIBUTES), id_in(call, 5, CT_TABLE_TAGS));
}

NATIVE(set_steering) {
    if (unit_in(call, 0)) details_at(call, 0)->steering = cti_direction(vec_in(call, 1), (ct_vec){0, 0, 0});
}

NATIVE(set_radius) {
    if (!finite_in(call, 1, 1) || !unit_in(call, 0)) return;
    details_at(call, 0)->radius = call->in[1].num > 0 ? call->in[1].num : 0;
    cti_measure_reach(call->world, unit_in(call, 0));
}

NATIVE(disjoint) {
    if (unit_in(call, 0)) details_at(call, 0)->evasions++;
}

/* ---- Geometry ---- */

static Curve curve_in(const NativeCall *call) {
    return (Curve){{vec_in(call, 0), vec_in(call, 3), vec_in(call, 6), vec_in(call, 9)}};
}

/* What a native gives is taken to be finite. */
static void give_vec(NativeCall *call, ct_vec v) {
    if (cti_is_finite_vec(v))
        cti_write_vec(call->out, v);
    else
        fail_native(call, "a place is too far away to hold");
}

NATIVE(turn_towards) {
    ct_vec from = cti_direction(vec_in(call, 0), FORWARD);
    if (finite_in(call, 6, 1))
        give_vec(call, cti_turn_towards(from, cti_direction(vec_in(call, 3), from),
                                        call->in[6].num > 0 ? call->in[6].num : 0));
}

NATIVE(curve_length) {
    Curve curve = curve_in(call);
    double length = cti_curve_length(&curve);
    call->out->num = cti_is_finite(length) ? length : 0;
}

NATIVE(along_curve) {
    Curve curve = curve_in(call);
    give_vec(call, cti_curve_point(&curve, cti_curve_parameter(&curve, call->in[12].num)));
}

NATIVE(touches) {
    Shape shape = cti_read_shape(call->in);
    call->out->bits =
        unit_in(call, SHAPE_CELLS) && cti_touches_unit(call->world, &shape, NULL, unit_in(call, SHAPE_CELLS), NULL);
}

NATIVE(units_in) {
    enum { SIDE = SHAPE_CELLS, OF, ORDER, BY, LIMIT, EXCEPT, HAVING, LACKING, KIND, BY_CENTRES };
    Search search = {cti_read_shape(call->in),
                     (Side)choice_in(call, SIDE, SIDE_NOBODY),
                     (Order)choice_in(call, ORDER, ORDER_NEWEST),
                     unit_in(call, OF),
                     id_in(call, BY, CT_TABLE_ATTRIBUTES),
                     unit_in(call, EXCEPT),
                     id_in(call, HAVING, CT_TABLE_STATES),
                     id_in(call, LACKING, CT_TABLE_STATES),
                     id_in(call, KIND, CT_TABLE_UNITS),
                     call->in[BY_CENTRES].bits};
    ct_value *list = cti_begin_list(call);
    call->failed =
        !list || !cti_push_found(call->world, cti_whole(call->in[LIMIT].num, cti_search(call->world, &search)));
    cti_end_list(call, list);
}

/* ---- Rigs ---- */

static Pose socket_in(NativeCall *call) {
    uint32_t unit = unit_in(call, 0), node = cti_find_node(call->world, unit, id_in(call, 1, CT_TABLE_STRINGS));
    if (!node && call->in[1].bits && unit) fail_native(call, NO_SUCH_SOCKET);
    bool ending = cti_is_in_ending_clip(call->world, call->frame);
    return cti_pose_within(cti_unit_pose(call->world, unit), cti_node_pose(call->world, unit, node, ending));
}

NATIVE(socket) { give_vec(call, socket_in(call).position); }
NATIVE(socket_rotation) { cti_write_rotation(call->out, cti_normal_rotation(socket_in(call).rotation)); }

NATIVE(hold_pose) {
    if (finite_in(call, 1, 1))
        call->failed = !cti_hold_pose(call->world, call->frame, cti_actor(call->world, call->frame),
                                      id_in(call, 0, CT_TABLE_STRINGS), call->in[1].num, call->in[2].bits);
}

/* ---- Boxes ---- */

static uint32_t actor_of(const NativeCall *call) {
    return call->frame->kind ? cti_actor(call->world, call->frame) : call->context->owner;
}

GETTER(actor, bits, UNIT_HANDLE(actor_of(call)))
VEC_GETTER(here, cti_is_effect(call->context) ? cti_point_of(call->world, call->context)
                                              : cti_details(call->world, actor_of(call))->position)
GETTER(progress, num, cti_progress_around(call->world, call->frame))
GETTER(clip_time, time,
       cti_clip_around(call->world, call->frame)->kind
           ? cti_clip_time(call->world, cti_clip_around(call->world, call->frame))
           : 0)
VEC_GETTER(hit_point, call->world->scratch.hit.point)
GETTER(hit_group, bits, call->world->scratch.hit.group)
GETTER(live_hits, num, cti_extras(call->world, live_in(call, LIVE_NONE))->hits)

NATIVE(open_hitbox) {
    enum { SOCKET = SHAPE_CELLS, SIDE, GROUP, INTERVAL };
    Opening opening = {cti_read_shape(call->in),
                       (Side)choice_in(call, SIDE, SIDE_NOBODY),
                       id_in(call, SOCKET, CT_TABLE_STRINGS),
                       id_in(call, GROUP, CT_TABLE_STRINGS),
                       call->in[INTERVAL].time,
                       false};
    call->failed = !cti_open_box(call->world, call->frame, BOX_HIT, &opening);
}

NATIVE(open_hurtbox) {
    Opening opening = {.shape = cti_read_shape(call->in),
                       .socket = id_in(call, SHAPE_CELLS, CT_TABLE_STRINGS),
                       .replaces = call->in[SHAPE_CELLS + 1].bits};
    call->failed = !cti_open_box(call->world, call->frame, BOX_HURT, &opening);
}

NATIVE(reshape) {
    Shape shape = cti_read_shape(call->in);
    cti_reshape(call->world, call->frame, &shape, call->in[SHAPE_CELLS].bits);
    if (call->in[SHAPE_CELLS + 1].bits) call->failed = !cti_leave_trace(call->world, call->frame);
}

/* ---- Projectiles and fields ---- */

/* The box of the running script, if it is of this role and has yet to begin. */
static Box *box_to_begin(const NativeCall *call, BoxRole role) {
    Box *box = cti_effect_box(call->world, call->context);
    return box->role == role && !(box->flags & (BOX_BEGUN | BOX_CLOSED)) ? box : NULL;
}

static Box *effect_in(const NativeCall *call, LiveKind kind) {
    return cti_effect_box(call->world, live_in(call, kind));
}

NATIVE(fly) {
    enum {
        PATH,
        SIDE,
        RETURNS,
        LOST,
        DURATION,
        SPEED,
        RADIUS,
        RANGE,
        HEIGHT,
        TURN_RATE,
        PIERCE,
        BOUNCES,
        SEEK_RANGE,
        BEND_OUT,
        BEND_IN = BEND_OUT + 3,
        SHAPE = BEND_IN + 3
    };
    const ct_value *in = call->in;
    Box *box = box_to_begin(call, BOX_PROJECTILE);
    if (!box || !finite_in(call, SPEED, SHAPE - SPEED)) return;
    Flight *flight = &box->flight;
    flight->path = choice_in(call, PATH, PATH_INSTANT);
    bool ends = in[RANGE].num > 0 || box->flags & BOX_HAS_END ||
                (flight->path != PATH_INSTANT && in[DURATION].time < CT_FOREVER);
    if (!ends && !fail_native(call, "this projectile would never end: give it a `range`, or launch it at something"))
        return;
    box->shape = in[SHAPE].bits ? cti_read_shape(in + SHAPE)
                                : cti_sphere((ct_vec){0, 0, 0}, in[RADIUS].num > 0 ? in[RADIUS].num : 0);
    box->side = (uint16_t)choice_in(call, SIDE, SIDE_NOBODY);
    flight->returns = choice_in(call, RETURNS, RETURNS_TO_CASTER);
    flight->lost = choice_in(call, LOST, LOST_RETARGET);
    flight->speed = in[SPEED].num > 0 ? in[SPEED].num : 0;
    flight->length = in[RANGE].num;
    flight->turn_rate = in[TURN_RATE].num;
    flight->pierce = cti_whole(in[PIERCE].num, UINT32_MAX);
    flight->bounces = cti_whole(in[BOUNCES].num, UINT32_MAX);
    flight->seek_range = in[SEEK_RANGE].num > 0 ? in[SEEK_RANGE].num : 0;
    cti_take_off(call->world, box, in[HEIGHT].num, (const ct_vec[]){vec_in(call, BEND_OUT), vec_in(call, BEND_IN)});
    cti_begin_effect(call->world, box, CT_ROLE_PROJECTILE_LAUNCHED, in[DURATION].time);
}

NATIVE(spread) {
    Box *box = box_to_begin(call, BOX_FIELD);
    if (!box) return;
    box->shape = cti_read_shape(call->in);
    box->side = (uint16_t)choice_in(call, SHAPE_CELLS, SIDE_NOBODY);
    cti_begin_effect(call->world, box, CT_ROLE_FIELD_STARTED, call->in[SHAPE_CELLS + 1].time);
}

NATIVE(announce_pulse) {
    Box *box = cti_effect_box(call->world, call->context);
    if (box->role == BOX_FIELD)
        cti_announce_effect(call->world, CT_ROLE_FIELD_PULSED, box, (ct_value){.num = ++box->pulses});
}

GETTER(field_pulses, num, effect_in(call, LIVE_FIELD)->pulses)
GETTER(field_unit, bits, UNIT_HANDLE(effect_in(call, LIVE_FIELD)->unit))

NATIVE(inside) {
    const Box *box = effect_in(call, LIVE_FIELD);
    ct_value *list = cti_begin_list(call);
    call->failed = !list || (box->role && !cti_push_inside(call->world, box));
    cti_end_list(call, list);
}

NATIVE(live_point) { give_vec(call, cti_point_of(call->world, live_in(call, LIVE_NONE))); }
VEC_GETTER(live_direction, cti_direction_of(call->world, live_in(call, LIVE_NONE)))

NATIVE(set_live_point) {
    Live *live = live_in(call, LIVE_NONE);
    Box *box = effect_in(call, LIVE_FIELD);
    if (!finite_in(call, 1, 3)) return;
    if (live->kind == LIVE_CAST) cti_take_aim(call->world, live, (Aim){live->target, CT_AIM_POINT, vec_in(call, 1)});
    if (box->role) box->pose.position = vec_in(call, 1);
}

NATIVE(set_live_direction) {
    Live *live = live_in(call, LIVE_NONE);
    Box *box = effect_in(call, LIVE_FIELD);
    ct_vec direction = cti_direction(vec_in(call, 1), cti_direction_of(call->world, live));
    if (box->role) box->pose.rotation = cti_looking(box->flight.direction = direction);
    if (live->kind != LIVE_CAST) return;
    cti_edit_extras(call->world, live)->direction = direction;
    cti_turn_to(call->world, live->owner, direction);
}

GETTER(flight_speed, num, effect_in(call, LIVE_PROJECTILE)->flight.speed)
GETTER(travelled, num,
       effect_in(call, LIVE_PROJECTILE)->flight.travelled + effect_in(call, LIVE_PROJECTILE)->flight.flown)
GETTER(returning, bits, (effect_in(call, LIVE_PROJECTILE)->flags & BOX_RETURNING) != 0)

NATIVE(set_flight_speed) {
    if (finite_in(call, 1, 1))
        cti_set_flight_speed(call->world, effect_in(call, LIVE_PROJECTILE), call->in[1].num > 0 ? call->in[1].num : 0);
}

NATIVE(chase) {
    if (unit_in(call, 1))
        cti_order_flight(call->world, effect_in(call, LIVE_PROJECTILE), (Aim){.target = call->in[1].bits});
}

NATIVE(redirect) {
    if (finite_in(call, 1, 3))
        cti_order_flight(call->world, effect_in(call, LIVE_PROJECTILE), (Aim){0, CT_AIM_POINT, vec_in(call, 1)});
}

NATIVE(send_back) { cti_order_flight(call->world, effect_in(call, LIVE_PROJECTILE), (Aim){0}); }

/* It goes on remembering the unit that it is hitting, which it still touches. */
NATIVE(forget) {
    const Box *box = effect_in(call, LIVE_PROJECTILE);
    if (box->role) cti_forget(call->world, box, box->flags & BOX_AT_CONTACT ? call->world->scratch.hit.unit : 0);
}

/* ---- Timelines. The first cell is a cast, or none for the timeline around the script ---- */

static Task *timeline_in(const NativeCall *call) {
    if (!call->in[0].bits) return cti_timeline_around(call->world, call->frame);
    Task *root = cti_root(call->world, live_in(call, LIVE_NONE)), *task = root->kind ? root : NULL;
    while (task && !(task->flags & TASK_TIMELINE)) task = cti_next_below(call->world, root, task);
    return task ? task : cti_task(call->world, 0);
}

GETTER(playhead, time, cti_playhead(call->world, timeline_in(call)))
NATIVE(jump) { cti_jump(call->world, timeline_in(call), call->in[1].time); }
NATIVE(hold_timeline) { call->failed = !cti_hold_timeline(call->world, call->frame); }

NATIVE(set_play_speed) {
    if (finite_in(call, 1, 1)) cti_set_play_speed(call->world, timeline_in(call), call->in[1].num);
}

NATIVE(set_rounds) {
    if (finite_in(call, 1, 1)) cti_set_rounds(call->world, timeline_in(call), call->in[1].num);
}
