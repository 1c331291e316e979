/* Hits. All the tests of an instant are made first, and then what they found is delivered, nearest first.
 *
 * By then the clip of a box may have reached its end, and one blow may have stunned the owner of the next. So boxes,
 * and the hooks that say what they deliver, linger with their frames' variables until the delivery is over. */
#include "space.h"

/* ---- Hooks ---- */

void cti_add_box_hook(ct_world *world, Hold *hold) {
    Task *frame = cti_task(world, hold->task), *clip = cti_clip_around(world, frame);
    Live *live = cti_live(world, hold->live);
    cti_pin(frame);
    if (clip->kind) cti_pin(clip);
    hold->key = cti_task_index(world, clip);
    hold->time = world->state->now;
    cti_append_hold(world, &cti_edit_extras(world, live)->hooks, hold);
    Box *box = cti_effect_box(world, live);
    if (box->role == BOX_FIELD && (hold->variety == CT_HOOK_VISIT || hold->variety == CT_HOOK_LEAVE))
        cti_keep_testing(world, box);
}

static void drop_box_hook(ct_world *world, const Hold *hold) {
    cti_unlink_hold(world, &cti_edit_extras(world, cti_live(world, hold->live))->hooks, hold);
    if (hold->key) cti_unpin(world, cti_task(world, hold->key));
    cti_unpin(world, cti_task(world, hold->task));
}

bool cti_box_hook_lingers(ct_world *world, Hold *hold, ct_reason reason) {
    bool may_be_needed = reason == CT_REASON_FINISHED || cti_extras(world, cti_live(world, hold->live))->boxes;
    if (hold->variety != CT_HOOK_HIT || !may_be_needed) {
        drop_box_hook(world, hold);
        return false;
    }
    if (!world->scratch.delivering) hold->flags |= HOLD_CLOSED;
    hold->flags |= hold->time == world->state->now ? HOLD_LINGERS | HOLD_BRIEF : HOLD_LINGERS;
    hold->closed_at = world->state->age;
    cti_chain_append(LINGERING_HOOKS(world), cti_hold_index(world, hold));
    return true;
}

/* Those that closed during a delivery stay for one more round, in case their boxes reached their ends too. */
static void drop_lingering_hooks(ct_world *world) {
    for (uint32_t index = world->state->lingering.first, next; index; index = next) {
        Hold *hold = cti_hold(world, index);
        next = hold->steps.next;
        if (!(hold->flags & HOLD_CLOSED) && world->state->due.first) {
            hold->flags |= HOLD_CLOSED;
            continue;
        }
        cti_chain_remove(LINGERING_HOOKS(world), index);
        drop_box_hook(world, hold);
        cti_give_back(world, POOL_HOLDS, index);
    }
}

static bool is_opened_within(const ct_world *world, const Box *box, uint32_t scope) {
    uint32_t at = box->task;
    while (at && at != scope) at = cti_task(world, at)->outer;
    return at;
}

/* A box's last test belongs to the time before this instant, and any other to the time after. */
static bool were_open_together(const ct_world *world, const Hold *hook, const Box *box) {
    ct_time now = world->state->now;
    bool is_new = hook->flags & HOLD_LINGERS ? hook->flags & HOLD_BRIEF : hook->time == now;
    if (box->flags & BOX_AT_ITS_END && box->opened < now) return !is_new;
    return is_new || !(hook->flags & HOLD_CLOSED) || (box->flags & BOX_AT_ITS_END && hook->closed_at >= box->age);
}

/* An `on hit` hears the boxes in its own scope. One in a clip with no box hears those beside that clip. */
static bool hears_box(const ct_world *world, const Hold *hook, const Box *box) {
    const Task *clip = cti_task(world, hook->key);
    if (hook->age > world->scratch.delivering || !were_open_together(world, hook, box)) return false;
    if (box->role == BOX_PROJECTILE) return !(clip->flags & TASK_HAS_BOX);
    if (clip->kind && !(clip->flags & TASK_HAS_BOX)) return is_opened_within(world, box, clip->outer);
    return (hook->key && hook->key == box->clip) || is_opened_within(world, box, hook->task);
}

static void run_hooks_for(ct_world *world, const Live *live, Hook hook, const Box *box, ct_value argument,
                          uint64_t visit) {
    ct_value *first = world->scratch.top;
    Veil veil = world->link ? cti_draw_veil(world) : (Veil){0, 0};
    for (const Hold *hold = cti_hold(world, cti_extras(world, live)->hooks); hold->kind;
         hold = cti_hold(world, hold->next))
        if (hold->variety == hook && (!box || hears_box(world, hold, box)))
            cti_push_handle(world, POOL_HOLDS, cti_hold_index(world, hold));
    for (const ct_value *handle = first, *end = world->scratch.top; handle < end; handle++) {
        const Hold *hold = cti_hold(world, cti_resolve(world, POOL_HOLDS, handle->bits));
        if (hold->kind) cti_call_attaching(world, hold->what, cti_task(world, hold->task), argument, visit);
    }
    if (world->link) cti_lift_veil(world, veil);
    world->scratch.top = first;
}

void cti_run_box_hooks(ct_world *world, const Live *live, Hook hook, ct_value argument, uint64_t visit) {
    run_hooks_for(world, live, hook, NULL, argument, visit);
}

/* ---- Finding ---- */

/* An interval is on the clock of the action, so haste shortens it and hit-stop does not use it up. */
static ct_time memory_time(const ct_world *world, const Box *box) {
    return cti_task_time(world, cti_task(world, cti_box(world, box->memory)->task));
}

static bool remembers(const ct_world *world, const Box *box, const Hold *mark) {
    return mark && mark->kind && (box->interval <= 0 || memory_time(world, box) - mark->time < box->interval);
}

bool cti_is_fresh(const ct_world *world, const Box *box, uint32_t unit) {
    return !remembers(world, box, cti_hold(world, world->scratch.seen[unit]));
}

void cti_add_hit(ct_world *world, const Box *box, uint32_t unit, double distance, double flown) {
    Scratch *scratch = &world->scratch;
    if (scratch->hit_count == scratch->hit_capacity) {
        if (!scratch->ran_out) cti_fault(world, "too many hits at one instant: raise max_boxes");
        scratch->ran_out = true;
        return;
    }
    cti_retain_unit(world, unit);
    scratch->hits[scratch->hit_count++] =
        (Found){distance, flown, box->age, cti_details(world, unit)->age, unit, cti_box_index(world, box)};
}

/* Where its sweep starts. A box that jumped has none, and one that was swapped goes only as its holder did. */
static Pose sweep_start(const ct_world *world, const Box *box, const Shape *shape) {
    bool has_jumped = !(box->flags & BOX_AT_ITS_END) && box->jumps != cti_details(world, box->unit)->jumps;
    if (!(box->flags & BOX_PLACED) || has_jumped) return (Pose){shape->centre, shape->rotation};
    if (!(box->flags & BOX_SWAPPED)) return box->before;
    Shape earlier = cti_place_shape(&box->shape, box->holder_before);
    return (Pose){earlier.centre, earlier.rotation};
}

/* A thrown enemy who carries the box is not hit by it. */
static bool is_for(const ct_world *world, const Box *box, uint32_t unit) {
    const Live *live = cti_live_of_box(world, box);
    if (box->side == SIDE_TARGET) return unit == cti_resolve(world, POOL_UNITS, cti_target_of(world, live));
    if (unit == box->unit && box->side != SIDE_ALLIES && box->side != SIDE_EVERYONE) return false;
    return cti_is_on_side(world, unit, box->side, live->owner);
}

static void find_box_hits(ct_world *world, Box *box) {
    const Details *holder = cti_details(world, box->unit);
    if (box->side == SIDE_SELF) {
        if (cti_is_alive(world, box->unit) && cti_is_fresh(world, box, box->unit))
            cti_add_hit(world, box, box->unit, 0, 0);
        return;
    }
    Pose pose = cti_holder_pose(world, box);
    Shape shape = cti_place_shape(&box->shape, pose);
    Pose from = sweep_start(world, box, &shape);
    for (uint32_t i = 0, near = shape.form ? cti_find_near(world, cti_sweep_bounds(&shape, from), true, (Side)box->side,
                                                           cti_live_of_box(world, box)->owner)
                                           : 0;
         i < near; i++) {
        uint32_t unit = world->scratch.near[i];
        if (is_for(world, box, unit) && cti_is_fresh(world, box, unit) &&
            cti_touches_unit(world, &shape, &from, unit, NULL))
            cti_add_hit(world, box, unit, cti_distance(holder->position, cti_details(world, unit)->position), 0);
    }
    box->before = (Pose){shape.centre, shape.rotation};
    box->holder_before = pose;
    box->jumps = holder->jumps;
    box->flags = (box->flags | BOX_PLACED) & ~(uint32_t)BOX_SWAPPED;
}

static void test_box(ct_world *world, Box *box) {
    bool was_cut_short = (box->flags & (BOX_CLOSED | BOX_AT_ITS_END)) == BOX_CLOSED;
    if (was_cut_short || (box->role != BOX_FIELD && cti_live_of_box(world, box)->flags & BUFF_DORMANT)) {
        box->flags &= ~(uint32_t)BOX_PLACED;
        return;
    }
    if (cti_is_client(world)) return;
    cti_show_marks(world, box, true);
    (box->role == BOX_HIT     ? find_box_hits
     : box->role == BOX_FIELD ? cti_find_visitors
                              : cti_find_projectile_hits)(world, box);
    cti_show_marks(world, box, false);
}

/* ---- Delivering ---- */

bool cti_may_hit(ct_world *world, Live *cause, uint32_t unit, ct_vec from) {
    uint32_t event = world->pack->roles[CT_ROLE_HIT_ARRIVING];
    if (!cti_may_be_handled(world, event, cti_unit(world, unit))) return true;
    ct_value fields[8] = {cti_unit_value(world, unit),
                          cti_unit_value(world, cause->caster),
                          {.bits = cti_cast_behind(world, cause)},
                          {.bits = cause->skill}};
    cti_write_vec(fields + 4, from);
    cti_ask(world, event, fields);
    return !fields[7].bits;
}

void cti_deliver_hit(ct_world *world, Box *box, uint32_t unit, ct_vec point) {
    Live *live = cti_live_of_box(world, box);
    Hold *mark = cti_find_mark(world, box, unit);
    if (remembers(world, box, mark) || (!mark && !(mark = cti_add_mark(world, box, unit)))) return;
    mark->time = memory_time(world, box);
    cti_edit_extras(world, live)->hits++;
    ct_value fields[7] = {cti_unit_value(world, live->caster),
                          cti_unit_value(world, unit),
                          {.bits = cti_cast_behind(world, live)},
                          {.bits = live->skill}};
    cti_write_vec(fields + 4, point);
    cti_emit_role(world, CT_ROLE_HIT_LANDED, live, fields);
    world->scratch.hit = (CurrentHit){point, unit, box->group};
    run_hooks_for(world, live, CT_HOOK_HIT, box, fields[1], 0);
    world->scratch.hit = (CurrentHit){{0, 0, 0}, 0, 0};
}

static ct_vec point_of_hit(const ct_world *world, const Box *box, uint32_t unit) {
    if (box->side == SIDE_SELF) return cti_details(world, unit)->position;
    return cti_point_on_unit(world, unit, box->before.position);
}

static void deliver(ct_world *world, const Found *hit) {
    Box *box = cti_box(world, hit->box);
    cti_refuel(world);
    if (box->role == BOX_HIT) cti_deliver_hit(world, box, hit->unit, point_of_hit(world, box, hit->unit));
    if (box->role == BOX_PROJECTILE) cti_projectile_hits(world, box, hit->unit, hit->flown);
    if (box->role == BOX_FIELD) cti_visitor_enters(world, box, hit->unit);
    cti_settle(world, true);
}

/* Boxes of one group that find a unit together make one blow, so handlers are asked about only the first. */
static void drop_repeats(ct_world *world, Found *first, Found *end) {
    for (Found *hit = first; hit < end; hit++) {
        const Box *box = cti_box(world, hit->box);
        if (box->role != BOX_HIT ||
            !cti_may_be_handled(world, world->pack->roles[CT_ROLE_HIT_ARRIVING], cti_unit(world, hit->unit)))
            continue;
        for (Found *later = hit + 1; later < end && later->key == hit->key; later++)
            if (later->unit == hit->unit && cti_box(world, later->box)->memory == box->memory) later->box = 0;
    }
}

static void deliver_all(ct_world *world) {
    Scratch *scratch = &world->scratch;
    Found *end = scratch->hits + scratch->hit_count;
    cti_sort_found(scratch->hits, scratch->hit_count);
    drop_repeats(world, scratch->hits, end);
    for (Found *hit = scratch->hits; hit < end; hit++) {
        const Box *box = cti_box(world, hit->box);
        ct_vec from = box->role == BOX_PROJECTILE ? box->before.position : cti_effect_position(world, box);
        cti_refuel(world);
        if (hit->box && !cti_may_hit(world, cti_live_of_box(world, box), hit->unit, from)) hit->box = 0;
    }
    for (const Found *hit = scratch->hits; hit < end; hit++) deliver(world, hit);
    for (const Found *hit = scratch->hits; hit < end; hit++) cti_release_unit(world, hit->unit);
    scratch->hit_count = 0;
}

bool cti_test_hits(ct_world *world) {
    WorldState *state = world->state;
    uint32_t *round = world->scratch.round, count = 0;
    if (!state->due.first && !state->lingering.first) return false;
    for (; state->due.first; count++) {
        Box *box = cti_box(world, round[count] = state->due.first);
        cti_chain_remove(DUE_BOXES(world), round[count]);
        box->flags &= ~(uint32_t)BOX_DUE;
        test_box(world, box);
    }
    world->scratch.delivering = ++state->age;
    for (uint32_t i = 0; i < count; i++)
        if (cti_box(world, round[i])->role == BOX_FIELD) cti_see_visitors_off(world, cti_box(world, round[i]), false);
    deliver_all(world);
    for (uint32_t i = 0; i < count; i++) {
        Box *box = cti_box(world, round[i]);
        cti_refuel(world);
        if (box->role == BOX_PROJECTILE && !cti_is_client(world)) cti_projectile_tested(world, box);
        cti_settle(world, true);
        cti_release_box(world, box);
    }
    world->scratch.delivering = 0;
    drop_lingering_hooks(world);
    return true;
}
