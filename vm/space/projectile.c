/* Projectiles. A flight is made of legs: a line, a curve or a chase. A projectile moves on each step and at the exact
 * time at which it reaches the end of a leg, and is swept over what it has flown since it was last tested. */
#include "space.h"

/* A curve is swept in straight pieces, this many to its whole length. */
enum { SWEEP_PIECES = 32 };
#define NO_LIMIT 0x1p200

static bool is_flying(const Box *box) { return (box->flags & (BOX_BEGUN | BOX_CLOSED)) == BOX_BEGUN; }

/* A caster does not shake off what is coming back to it. */
static uint32_t quarry_of(const ct_world *world, const Box *box) {
    uint32_t unit = cti_resolve(world, POOL_UNITS, box->flight.target);
    bool is_in_sight = box->flags & BOX_RETURNING || cti_details(world, unit)->evasions == box->flight.evasions;
    return cti_is_alive(world, unit) && is_in_sight ? unit : 0;
}

static void end_flight(ct_world *world, const Box *box, ct_reason reason) {
    cti_close(world, cti_task(world, box->task), reason);
}

/* ---- Legs ---- */

/* A chase has no curve, only the piece of it since the last test. */
static ct_vec point_on_leg(const Box *box, double flown) {
    const Flight *flight = &box->flight;
    if (flight->path == PATH_HOMING)
        return flown >= flight->flown ? box->pose.position
                                      : cti_between(box->before.position, box->pose.position,
                                                    (flown - flight->swept) / (flight->flown - flight->swept));
    if (flown >= flight->length) return flight->curve.points[3];
    if (flight->path == PATH_PARABOLA) return cti_curve_point(&flight->curve, flown / flight->length);
    if (flight->path == PATH_BEZIER) return cti_curve_point(&flight->curve, cti_curve_parameter(&flight->curve, flown));
    return cti_plus(flight->curve.points[0], cti_times(flight->direction, flown));
}

static void expect_arrival(ct_world *world, const Box *box, double left) {
    const Flight *flight = &box->flight;
    Task *timer = cti_task(world, cti_resolve(world, POOL_TASKS, flight->timer));
    if (!timer->kind || timer->state == TASK_CLOSED) return;
    ct_time wait =
        flight->speed > 0 ? cti_nearest_flick(cti_product(left, (double)CT_SECOND) / flight->speed) : CT_FOREVER;
    cti_schedule(world, timer, cti_time_sum(flight->since, wait > 0 ? wait : 1));
    cti_is_spinning(world, timer); /* if so, it goes on by steps */
}

/* A chase is timed only for its last stretch, and only to what is standing still: the rest moves on the step. */
static void time_leg(ct_world *world, const Box *box) {
    const Flight *flight = &box->flight;
    double left = flight->length - flight->flown_since;
    uint32_t quarry = flight->path == PATH_HOMING ? quarry_of(world, box) : 0;
    if (quarry) {
        double gap = cti_distance(box->pose.position, flight->end);
        bool is_near = gap < cti_product(flight->speed, (double)world->step / (double)CT_SECOND);
        if (is_near && gap < left && cti_is_zero_vec(cti_velocity(world, quarry))) left = gap;
        if (left >= NO_LIMIT / 2) return;
    }
    expect_arrival(world, box, left);
}

static void begin_leg(ct_world *world, Box *box, Path path, double length) {
    Flight *flight = &box->flight;
    flight->travelled += flight->flown;
    flight->flown = flight->swept = flight->flown_since = 0;
    flight->path = path;
    flight->length = length;
    /* From a hit between two steps, it has already been on its way for a moment. */
    flight->since = box->flags & BOX_AT_CONTACT ? flight->contact : world->state->now;
    flight->curve.points[0] = box->before.position = box->pose.position;
    flight->curve.points[3] = flight->end;
    box->flags = (box->flags | BOX_NEW_LEG) & ~(uint32_t)BOX_ARRIVED;
    time_leg(world, box);
}

static void turn_flight(Box *box, ct_vec way) {
    box->flight.direction = cti_direction(way, box->flight.direction);
    if (box->shape.form != SHAPE_SPHERE || !cti_is_zero_vec(box->shape.centre))
        box->pose.rotation = cti_looking(box->flight.direction);
}

static void head_for(ct_world *world, Box *box, ct_vec to) {
    box->flight.end = to;
    turn_flight(box, cti_minus(to, box->pose.position));
    begin_leg(world, box, box->flight.path == PATH_INSTANT ? PATH_INSTANT : PATH_STRAIGHT,
              cti_distance(box->pose.position, to));
}

static void go_after(ct_world *world, Box *box, uint32_t unit, double range) {
    Flight *flight = &box->flight;
    flight->target = cti_unit_value(world, unit).bits;
    flight->evasions = cti_details(world, unit)->evasions;
    flight->end = cti_details(world, unit)->position;
    if (flight->path == PATH_INSTANT)
        head_for(world, box, flight->end);
    else
        begin_leg(world, box, PATH_HOMING, range);
}

static void obey(ct_world *world, Box *box, Aim order) {
    uint32_t unit = cti_resolve(world, POOL_UNITS, order.target), caster = cti_live_of_box(world, box)->caster;
    if (order.target || order.kind) {
        box->flags &= ~(uint32_t)(BOX_SPENT | BOX_RETURNING);
        if (unit)
            go_after(world, box, unit, NO_LIMIT);
        else if (order.kind)
            head_for(world, box, order.at);
    } else if (!(box->flags & BOX_RETURNING)) {
        box->flags |= BOX_RETURNING;
        if (box->flight.returns == RETURNS_TO_CASTER && cti_is_alive(world, caster))
            go_after(world, box, caster, NO_LIMIT);
        else
            head_for(world, box, box->flight.origin);
    }
    if (box->flight.path == PATH_INSTANT) cti_test_soon(world, box);
}

void cti_order_flight(ct_world *world, Box *box, Aim order) {
    if (!is_flying(box)) return;
    if (box->flags & BOX_AT_CONTACT) {
        obey(world, box, order);
        return;
    }
    box->flight.order = order;
    box->flags |= BOX_HAS_ORDER;
    if (box->flight.path != PATH_INSTANT) cti_fly(world, box);
}

void cti_set_flight_speed(ct_world *world, Box *box, double speed) {
    Flight *flight = &box->flight;
    if (is_flying(box) && !(box->flags & BOX_AT_CONTACT) && flight->path != PATH_INSTANT) cti_fly(world, box);
    if (!is_flying(box)) return;
    flight->speed = speed;
    if (!(box->flags & BOX_AT_CONTACT)) {
        flight->flown_since = flight->flown;
        flight->since = world->state->now;
    }
    if (!(box->flags & BOX_AT_CONTACT) || box->flags & BOX_NEW_LEG) time_leg(world, box);
}

static void bend_leg(ct_world *world, Box *box, ct_vec out, ct_vec in) {
    Flight *flight = &box->flight;
    ct_vec start = box->pose.position;
    flight->curve = (Curve){{start, cti_plus(start, out), cti_plus(flight->end, in), flight->end}};
    begin_leg(world, box, flight->path,
              flight->path == PATH_BEZIER ? cti_curve_length(&flight->curve) : cti_distance(start, flight->end));
    turn_flight(box, out);
}

void cti_take_off(ct_world *world, Box *box, double height, const ct_vec bends[2]) {
    Flight *flight = &box->flight;
    Task *timer = cti_new_task(world, TASK_FLIGHT, 0, (Birth){cti_task(world, box->task), NULL, false}, 0);
    if (timer) {
        timer->phase = PHASE_LAST_PULSE;
        timer->age = ++world->state->age; /* no two timers may tie */
        timer->state = TASK_WAITING;
        timer->outlook = WILL_SHOW;
        flight->timer = cti_handle(world, POOL_TASKS, cti_task_index(world, timer));
    }
    uint32_t target = cti_resolve(world, POOL_UNITS, flight->target);
    bool is_curved = flight->path == PATH_PARABOLA || flight->path == PATH_BEZIER,
         chases = flight->path == PATH_HOMING && target;
    double range = flight->length > 0 ? flight->length : NO_LIMIT;
    if (box->side == SIDE_USUAL) box->side = chases ? SIDE_TARGET : SIDE_ENEMIES;
    flight->evasions = cti_details(world, target)->evasions;
    flight->seeks = target && !cti_is_on_side(world, target, SIDE_ENEMIES, cti_live_of_box(world, box)->owner)
                        ? SIDE_ALLIES
                        : SIDE_ENEMIES;
    double distance = box->flags & BOX_HAS_END ? cti_distance(box->pose.position, flight->end) : NO_LIMIT;
    /* A straight shot flies its whole range, and a curve comes down at its point. */
    ct_vec to_end = cti_direction(cti_minus(flight->end, box->pose.position), flight->direction);
    if (distance > range || distance == NO_LIMIT || (!is_curved && range < NO_LIMIT))
        flight->end = cti_plus(box->pose.position, cti_times(flight->direction, distance = range));
    else if (!is_curved && !cti_is_zero_vec(cti_minus(to_end, flight->direction)))
        flight->end = cti_plus(box->pose.position, cti_times(flight->direction, distance));
    ct_vec third = cti_times(cti_minus(flight->end, box->pose.position), 1.0 / 3), lift = {0, height * 4 / 3, 0};
    if (chases)
        go_after(world, box, target, range);
    else if (distance == NO_LIMIT || !is_curved)
        begin_leg(world, box, flight->path == PATH_INSTANT ? PATH_INSTANT : PATH_STRAIGHT, distance);
    else if (flight->path == PATH_PARABOLA)
        bend_leg(world, box, cti_plus(third, lift), cti_minus(lift, third));
    else
        bend_leg(world, box, cti_rotate(box->pose.rotation, bends[0]), cti_rotate(box->pose.rotation, bends[1]));
    cti_keep_testing(world, box);
}

/* ---- Moving ---- */

/* The nearest unit that it has not hit, or 0. */
static uint32_t next_quarry(ct_world *world, const Box *box, ct_vec around, uint32_t except) {
    Search search = {.shape = cti_sphere(around, box->flight.seek_range),
                     .side = (Side)(box->side == SIDE_TARGET ? box->flight.seeks : box->side),
                     .of = cti_live_of_box(world, box)->owner,
                     .except = except,
                     .by_centres = true};
    for (uint32_t i = 0, count = cti_search(world, &search); i < count; i++)
        if (!cti_find_mark(world, box, world->scratch.found[i].unit)) return world->scratch.found[i].unit;
    return 0;
}

/* The new leg starts when the old one last moved, so that no time is lost. */
static void lose_quarry(ct_world *world, Box *box) {
    Flight *flight = &box->flight;
    bool is_homeward = box->flags & BOX_RETURNING;
    uint32_t lost = cti_resolve(world, POOL_UNITS, flight->target);
    uint32_t next =
        flight->lost == LOST_RETARGET && !is_homeward ? next_quarry(world, box, box->pose.position, lost) : 0;
    flight->target = 0;
    flight->contact = flight->since;
    box->flags |= BOX_AT_CONTACT;
    if (next)
        go_after(world, box, next, NO_LIMIT);
    else if (flight->lost == LOST_FLY_ON || is_homeward)
        head_for(world, box, flight->end);
    else
        end_flight(world, box, CT_REASON_FAILED);
    box->flags &= ~(uint32_t)BOX_AT_CONTACT;
}

/* With a flick's grace, since the time of arrival was rounded. */
static bool reaches(const Flight *flight, double way, double left) {
    return way + flight->speed / (double)CT_SECOND >= left;
}

static void give_chase(ct_world *world, Box *box, double way, double seconds) {
    Flight *flight = &box->flight;
    flight->end = cti_details(world, quarry_of(world, box))->position;
    ct_vec gap = cti_minus(flight->end, box->pose.position), straight = cti_direction(gap, flight->direction);
    ct_vec heading = flight->turn_rate > 0
                         ? cti_turn_towards(flight->direction, straight, cti_product(flight->turn_rate, seconds))
                         : straight;
    bool is_out_of_range = reaches(flight, way, flight->length - flight->flown);
    if (is_out_of_range) way = flight->length - flight->flown;
    bool is_there = cti_is_zero_vec(cti_minus(heading, straight)) && reaches(flight, way, cti_length(gap));
    turn_flight(box, heading);
    box->pose.position = is_there ? flight->end : cti_plus(box->pose.position, cti_times(heading, way));
    flight->flown_since = flight->flown += is_there ? cti_length(gap) : way;
    flight->since = world->state->now;
    if (is_there || is_out_of_range)
        box->flags |= BOX_ARRIVED;
    else
        time_leg(world, box);
}

void cti_fly(ct_world *world, Box *box) {
    Flight *flight = &box->flight;
    if (!is_flying(box) || box->flags & BOX_ARRIVED) return;
    cti_test_soon(world, box);
    if (flight->path == PATH_HOMING && !quarry_of(world, box)) lose_quarry(world, box);
    if (!is_flying(box)) return;
    double passed = (double)(world->state->now - flight->since),
           way = cti_product(flight->speed, passed) / (double)CT_SECOND;
    if (flight->path == PATH_HOMING) {
        give_chase(world, box, way, passed / (double)CT_SECOND);
        return;
    }
    bool arrives = flight->path == PATH_INSTANT || reaches(flight, way, flight->length - flight->flown_since);
    flight->flown = arrives ? flight->length : flight->flown_since + way;
    ct_vec from = box->pose.position, to = point_on_leg(box, flight->flown);
    if (cti_is_finite_vec(to)) box->pose.position = to;
    if (flight->path == PATH_PARABOLA || flight->path == PATH_BEZIER)
        turn_flight(box, cti_minus(box->pose.position, from));
    if (arrives) box->flags |= BOX_ARRIVED;
}

void cti_expire_flight(ct_world *world, Box *box) {
    box->flags |= BOX_EXPIRING;
    cti_test_soon(world, box);
    if (box->flight.path != PATH_INSTANT) cti_fly(world, box);
}

void cti_fly_all(ct_world *world) {
    /* Every box is now due, and so stays in that chain whatever a projectile's end sets off. */
    for (uint32_t index = world->state->due.first, last = world->state->due.last; index;
         index = index == last ? 0 : cti_box(world, index)->due.next) {
        if (cti_box(world, index)->role != BOX_PROJECTILE) continue;
        cti_refuel(world);
        cti_fly(world, cti_box(world, index));
        cti_settle(world, true);
    }
}

/* ---- Hitting ---- */

static void sweep_piece(ct_world *world, const Box *box, double start, double end) {
    uint32_t owner = cti_live_of_box(world, box)->owner, quarry = quarry_of(world, box), near = quarry != 0;
    Shape shape = cti_place_shape(&box->shape, (Pose){point_on_leg(box, end), box->pose.rotation});
    Pose from = {cti_plus(shape.centre, cti_minus(point_on_leg(box, start), point_on_leg(box, end))), shape.rotation};
    if (box->side == SIDE_TARGET)
        world->scratch.near[0] = quarry;
    else
        near = cti_find_near(world, cti_sweep_bounds(&shape, from), true, (Side)box->side, owner);
    for (uint32_t i = 0; i < near; i++) {
        uint32_t unit = world->scratch.near[i];
        bool is_fair = box->side == SIDE_TARGET ? !(box->flags & BOX_RETURNING)
                                                : unit != owner && cti_is_on_side(world, unit, (Side)box->side, owner);
        double fraction;
        if (!is_fair || !cti_is_fresh(world, box, unit)) continue;
        /* One that has caught up with its target has hit it, wherever the target's hurtboxes are. */
        if (!cti_touches_unit(world, &shape, &from, unit, &fraction)) {
            if (unit != quarry || !(box->flags & BOX_ARRIVED) ||
                !cti_is_zero_vec(cti_minus(box->pose.position, cti_details(world, unit)->position)))
                continue;
            fraction = 1;
        }
        double flown = fraction == 1 ? end : start + cti_product(end - start, fraction);
        cti_add_hit(world, box, unit, flown - box->flight.swept, flown);
    }
}

void cti_find_projectile_hits(ct_world *world, Box *box) {
    Flight *flight = &box->flight;
    if (flight->path == PATH_INSTANT) {
        flight->flown = flight->length;
        box->pose.position = flight->end;
        box->flags |= BOX_ARRIVED;
    }
    box->flags &= ~(uint32_t)BOX_NEW_LEG;
    if (box->flags & BOX_SPENT || box->side == SIDE_NOBODY || box->shape.form == SHAPE_NOTHING) return;
    bool is_curved = flight->path == PATH_PARABOLA || flight->path == PATH_BEZIER;
    double way = flight->flown - flight->swept;
    uint32_t pieces = 1 + (is_curved && way > 0 ? cti_whole(SWEEP_PIECES * way / flight->length, SWEEP_PIECES) : 0);
    for (uint32_t piece = 0; piece < pieces; piece++)
        sweep_piece(world, box, flight->swept + way * piece / pieces,
                    piece + 1 < pieces ? flight->swept + way * (piece + 1) / pieces : flight->flown);
}

/* It has done all the hitting that it can, or come to the end of its way. */
static void finish_flight(ct_world *world, Box *box) {
    if (box->flight.returns && !(box->flags & BOX_RETURNING))
        obey(world, box, (Aim){0});
    else
        end_flight(world, box, CT_REASON_FINISHED);
}

static void go_on_after_hit(ct_world *world, Box *box, uint32_t unit) {
    Flight *flight = &box->flight;
    bool bounces = flight->bounces && !(box->flags & BOX_RETURNING);
    uint32_t next = bounces ? next_quarry(world, box, cti_details(world, unit)->position, unit) : 0;
    if (next) {
        flight->bounces--;
        obey(world, box, (Aim){.target = cti_unit_value(world, next).bits});
    } else if (!bounces && flight->pierce && box->side != SIDE_TARGET) {
        flight->pierce--;
    } else {
        box->flags |= BOX_SPENT;
        if (!(box->flags & BOX_RETURNING)) finish_flight(world, box);
    }
}

/* What it flew beyond a hit that changed its speed is flown again. */
static void resume_from_contact(ct_world *world, Box *box) {
    Flight *flight = &box->flight;
    flight->swept = flight->flown_since = flight->flown;
    flight->since = flight->contact;
    box->before.position = box->pose.position;
    box->flags = (box->flags | BOX_NEW_LEG) & ~(uint32_t)BOX_ARRIVED;
    time_leg(world, box);
}

/* For the length of a hit, the projectile is where it touched. */
void cti_projectile_hits(ct_world *world, Box *box, uint32_t unit, double flown) {
    Flight *flight = &box->flight;
    if (!is_flying(box) || box->flags & (BOX_NEW_LEG | BOX_SPENT) || cti_find_mark(world, box, unit)) return;
    ct_vec position = box->pose.position;
    double speed = flight->speed, reached = flight->flown;
    double early =
        speed > 0 && flight->path != PATH_INSTANT ? cti_product(reached - flown, (double)CT_SECOND) / speed : 0;
    flight->contact = world->state->now - cti_nearest_flick(early < (double)world->step ? early : (double)world->step);
    box->pose.position = point_on_leg(box, flown);
    flight->flown = flown;
    box->flags |= BOX_AT_CONTACT;
    cti_deliver_hit(world, box, unit, box->pose.position);
    if (is_flying(box) && !(box->flags & BOX_NEW_LEG)) go_on_after_hit(world, box, unit);
    box->flags &= ~(uint32_t)BOX_AT_CONTACT;
    if (!is_flying(box) || box->flags & BOX_NEW_LEG) return;
    if (flight->speed != speed && flight->path != PATH_INSTANT) {
        resume_from_contact(world, box);
        return;
    }
    box->pose.position = position;
    flight->flown = reached;
}

static void go_on_after_test(ct_world *world, Box *box) {
    box->flight.swept = box->flight.flown;
    box->before = box->pose;
    if ((box->flags & (BOX_ARRIVED | BOX_RETURNING)) == BOX_ARRIVED)
        cti_run_box_hooks(world, cti_live_of_box(world, box), CT_HOOK_ARRIVE, (ct_value){0}, 0);
    if (is_flying(box) && box->flags & BOX_HAS_ORDER) obey(world, box, box->flight.order);
    box->flags &= ~(uint32_t)BOX_HAS_ORDER;
    if (is_flying(box) && box->flags & BOX_ARRIVED) finish_flight(world, box);
}

void cti_projectile_tested(ct_world *world, Box *box) {
    if (is_flying(box) && !(box->flags & BOX_NEW_LEG)) go_on_after_test(world, box);
    if (is_flying(box) && box->flags & BOX_EXPIRING) end_flight(world, box, CT_REASON_EXPIRED);
}
