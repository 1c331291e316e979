/* How units move: by a velocity, on the step; or in the hands of the forced move with the highest priority. */
#include "space.h"

void cti_put(ct_world *world, uint32_t unit, ct_vec position, bool jumps) {
    Details *details = cti_details(world, unit);
    cti_will_change(world, unit, ASPECT_POSITIONS);
    details->position = position;
    if (jumps) {
        cti_count_way(world, unit);
        details->way = (ct_vec){0, 0, 0};
        details->jumps++;
    }
    cti_reindex(world, unit);
}

/* The reins of a unit that a frame, or one around it, has taken; or 0. */
static uint32_t reins_around(const ct_world *world, const Task *frame, uint32_t unit) {
    for (; frame->kind; frame = cti_task(world, frame->parent))
        for (const Hold *hold = cti_hold(world, frame->hold); hold->kind; hold = cti_hold(world, hold->older))
            if (hold->kind == HOLD_REINS && hold->unit == unit) return cti_hold_index(world, hold);
    return 0;
}

bool cti_move(ct_world *world, const Task *frame, uint32_t unit, ct_vec to) {
    const Details *details = cti_details(world, unit);
    if (!unit || reins_around(world, frame, unit) != details->reins) return false;
    uint32_t event = world->pack->roles[CT_ROLE_MOVING];
    if (!cti_may_be_handled(world, event, cti_unit(world, unit))) {
        cti_put(world, unit, to, false);
        return true;
    }
    ct_value fields[9] = {cti_unit_value(world, unit), [7] = {.bits = details->reins != 0}};
    cti_write_vec(fields + 1, details->position);
    cti_write_vec(fields + 4, to);
    cti_retain_unit(world, unit);
    cti_ask(world, event, fields);
    bool moves = !fields[8].bits && cti_is_finite_vec(cti_read_vec(fields + 4));
    if (moves) cti_put(world, unit, cti_read_vec(fields + 4), false);
    cti_release_unit(world, unit);
    return moves && cti_is_zero_vec(cti_minus(to, cti_read_vec(fields + 4)));
}

void cti_face(ct_world *world, uint32_t unit, ct_vec direction) {
    cti_will_change(world, unit, ASPECT_POSITIONS);
    if (unit) cti_details(world, unit)->facing = cti_direction(direction, cti_details(world, unit)->facing);
}

void cti_turn_to(ct_world *world, uint32_t unit, ct_vec direction) {
    cti_face(world, unit, (ct_vec){direction.x, 0, direction.z});
}

static bool is_halted(const ct_world *world, uint32_t unit) {
    const Details *details = cti_details(world, unit);
    return details->pace && cti_blocks_tag(world, unit, details->pace_tag);
}

static ct_vec velocity_unless(const ct_world *world, uint32_t unit, bool halted) {
    const Details *details = cti_details(world, unit);
    if (details->reins || halted) return (ct_vec){0, 0, 0};
    return details->pace ? cti_times(details->velocity, *cti_value(world, unit, details->pace)) : details->velocity;
}

ct_vec cti_velocity(const ct_world *world, uint32_t unit) {
    return velocity_unless(world, unit, is_halted(world, unit));
}

void cti_count_way(ct_world *world, uint32_t unit) {
    Details *details = cti_details(world, unit);
    if (!(cti_unit(world, unit)->flags & UNIT_MOVING)) return;
    ct_time now = cti_unit_time(world, unit);
    if (now < details->counted) now = details->counted; /* a cast is catching up */
    ct_vec velocity = velocity_unless(world, unit, details->is_halted);
    details->way = cti_plus(details->way, cti_times(velocity, (double)(now - details->counted)));
    details->counted = now;
    details->is_halted = is_halted(world, unit);
}

void cti_set_velocity(ct_world *world, uint32_t index, ct_vec velocity, uint32_t pace, uint32_t tag) {
    Unit *unit = cti_unit(world, index);
    Details *details = cti_details(world, index);
    if (!(unit->flags & UNIT_ALIVE)) return;
    cti_count_way(world, index);
    details->velocity = velocity;
    details->pace = pace;
    details->pace_tag = (uint16_t)tag;
    details->is_halted = is_halted(world, index);
    if (pace && !unit->casts) cti_turn_to(world, index, velocity);
    if (unit->flags & UNIT_MOVING || cti_is_zero_vec(velocity)) return;
    unit->flags |= UNIT_MOVING;
    details->counted = cti_unit_time(world, index);
    cti_retain_unit(world, index);
    cti_chain_append(MOVING_UNITS(world), index);
}

static void move_by_velocity(ct_world *world, uint32_t unit) {
    Details *details = cti_details(world, unit);
    cti_count_way(world, unit);
    ct_vec way = details->way, from = details->position;
    const double second = (double)CT_SECOND;
    ct_vec to = {from.x + way.x / second, from.y + way.y / second, from.z + way.z / second};
    details->way = (ct_vec){0, 0, 0};
    if (cti_is_zero_vec(way) || !cti_is_finite_vec(to)) return;
    cti_refuel(world);
    cti_move(world, cti_task(world, 0), unit, to);
    cti_settle(world, true);
}

/* Units leave the chain only here, so it can be walked while handlers run. */
void cti_move_units(ct_world *world) {
    for (uint32_t unit = world->state->moving.first, last = world->state->moving.last, next; unit; unit = next) {
        Details *details = cti_details(world, unit);
        if (cti_is_alive(world, unit)) move_by_velocity(world, unit);
        next = unit == last ? 0 : details->moving.next;
        if (cti_is_alive(world, unit) && !cti_is_zero_vec(details->velocity)) continue;
        details->velocity = (ct_vec){0, 0, 0};
        cti_unit(world, unit)->flags &= ~(uint32_t)UNIT_MOVING;
        cti_chain_remove(MOVING_UNITS(world), unit);
        cti_release_unit(world, unit);
    }
}

/* A move that is refused still holds its reins, so that it knows later that they are not the unit's. */
bool cti_take_reins(ct_world *world, Task *frame, uint32_t unit, double priority) {
    Hold *hold = unit ? cti_new_hold(world, frame, HOLD_REINS, 0) : NULL;
    if (!hold) return false;
    Details *details = cti_details(world, unit);
    hold->unit = unit;
    hold->priority = priority;
    cti_retain_unit(world, unit);
    if (details->reins && cti_hold(world, details->reins)->priority > priority) return false;
    cti_count_way(world, unit);
    details->way = (ct_vec){0, 0, 0};
    details->reins = cti_hold_index(world, hold);
    return true;
}

void cti_drop_reins(ct_world *world, const Hold *hold) {
    Details *details = cti_details(world, hold->unit);
    if (details->reins == cti_hold_index(world, hold)) {
        cti_count_way(world, hold->unit);
        details->reins = 0;
    }
    cti_release_unit(world, hold->unit);
}
