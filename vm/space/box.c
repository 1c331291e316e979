/* Boxes: the shapes that hit and that can be hit, where they are, and whom they remember. */
#include "space.h"

Box *cti_new_box(ct_world *world, Task *frame, BoxRole role, uint32_t unit) {
    Hold *hold = cti_has_room(world, POOL_BOXES, 1) ? cti_new_hold(world, frame, HOLD_BOX, 0) : NULL;
    if (!hold) return NULL;
    Box *box = cti_box(world, hold->what = cti_take(world, POOL_BOXES));
    box->role = (uint16_t)role;
    box->references = 1;
    box->memory = hold->what;
    box->task = cti_task_index(world, frame);
    box->unit = unit;
    box->age = hold->age;
    box->opened = world->state->now;
    box->pose.rotation = box->before.rotation = box->shape.rotation = NO_ROTATION;
    cti_pin(frame);
    cti_retain_unit(world, unit);
    cti_edit_extras(world, cti_live(world, frame->live))->boxes++;
    return box;
}

void cti_release_box(ct_world *world, Box *box) {
    if (--box->references) return;
    uint32_t index = cti_box_index(world, box);
    Task *frame = cti_task(world, box->task);
    Extras *extras = cti_edit_extras(world, cti_live(world, frame->live));
    extras->boxes--;
    if (extras->box == index) extras->box = 0;
    if (box->memory == index)
        cti_forget(world, box, 0);
    else
        cti_release_box(world, cti_box(world, box->memory));
    if (box->clip) cti_unpin(world, cti_task(world, box->clip));
    cti_release_unit(world, box->unit);
    cti_give_back(world, POOL_BOXES, index);
    cti_unpin(world, frame);
}

/* ---- Where a box is ---- */

static Pose present_pose(const ct_world *world, const Box *box, bool ending) {
    Pose holder = cti_unit_pose(world, box->unit);
    return box->node ? cti_pose_within(holder, cti_node_pose(world, box->unit, box->node, ending)) : holder;
}

Pose cti_holder_pose(const ct_world *world, const Box *box) {
    return !box->unit || box->flags & BOX_AT_ITS_END ? box->pose : present_pose(world, box, false);
}

/* Its last test is made where it ended, wherever its unit is turned or taken later in the instant. */
static void fix_in_place(const ct_world *world, Box *box) {
    box->pose = present_pose(world, box, box->opened < world->state->now);
    if (box->jumps != cti_details(world, box->unit)->jumps) box->flags &= ~(uint32_t)BOX_PLACED;
    box->flags |= BOX_AT_ITS_END;
}

void cti_move_ended_boxes(ct_world *world, uint32_t live) {
    for (Box *box = cti_box(world, world->state->due.last); box->role && cti_task(world, box->task)->live == live;
         box = cti_box(world, box->due.previous))
        if (box->flags & BOX_AT_ITS_END && box->opened < world->state->now) fix_in_place(world, box);
}

Shape cti_world_shape(const ct_world *world, const Box *box) {
    return cti_place_shape(&box->shape, cti_holder_pose(world, box));
}

static bool touches_shape(const Shape *shape, const Pose *from, const Shape *other, double *earliest) {
    double fraction = 0;
    bool touches = from ? cti_sweep(shape, *from, other, earliest ? &fraction : NULL) : cti_shapes_touch(shape, other);
    if (touches && earliest && fraction < *earliest) *earliest = fraction;
    return touches;
}

bool cti_touches_unit(const ct_world *world, const Shape *shape, const Pose *from, uint32_t unit, double *fraction) {
    const Details *details = cti_details(world, unit);
    bool touches = false, is_replaced = false, has_own = false;
    if (fraction) *fraction = 1;
    for (const Box *box = cti_box(world, details->hurtboxes); box->role; box = cti_box(world, box->next)) {
        if (cti_live_of_box(world, box)->flags & BUFF_DORMANT) continue;
        has_own |= box->flags & BOX_OWN;
        is_replaced |= box->flags & BOX_REPLACES;
    }
    for (const Box *box = cti_box(world, details->hurtboxes); box->role; box = cti_box(world, box->next)) {
        if (cti_live_of_box(world, box)->flags & BUFF_DORMANT || (is_replaced && box->flags & BOX_OWN)) continue;
        Shape part = cti_world_shape(world, box);
        touches |= touches_shape(shape, from, &part, fraction);
    }
    Shape ball = cti_sphere(details->position, details->radius);
    return (!has_own && !is_replaced && touches_shape(shape, from, &ball, fraction)) || touches;
}

static void try_way_to(const ct_world *world, uint32_t unit, ct_vec from, ct_vec to, ct_vec *nearest, bool *is_found) {
    Shape probe = cti_sphere(to, 0);
    double fraction;
    if (!cti_touches_unit(world, &probe, &(Pose){from, NO_ROTATION}, unit, &fraction)) return;
    ct_vec point = cti_between(from, to, fraction);
    if (!*is_found || cti_distance(from, point) < cti_distance(from, *nearest)) *nearest = point;
    *is_found = true;
}

ct_vec cti_point_on_unit(const ct_world *world, uint32_t unit, ct_vec from) {
    const Details *details = cti_details(world, unit);
    ct_vec offset = cti_minus(from, details->position), point = details->position;
    if (!details->hurtboxes)
        return cti_length(offset) <= details->radius
                   ? from
                   : cti_plus(point, cti_times(cti_direction(offset, FORWARD), details->radius));
    bool is_found = false;
    try_way_to(world, unit, from, details->position, &point, &is_found);
    for (const Box *box = cti_box(world, details->hurtboxes); box->role; box = cti_box(world, box->next))
        try_way_to(world, unit, from, cti_world_shape(world, box).centre, &point, &is_found);
    return point;
}

void cti_measure_reach(ct_world *world, uint32_t unit) {
    Details *details = cti_details(world, unit);
    double reach = details->radius;
    for (const Box *box = cti_box(world, details->hurtboxes); box->role; box = cti_box(world, box->next)) {
        if (box->shape.form == SHAPE_NOTHING) continue;
        Bounds bounds = cti_shape_bounds(&box->shape);
        double farthest = cti_length(box->shape.centre) + cti_distance(bounds.low, bounds.high) +
                          world->pack->node_reaches[box->node];
        if (!(farthest <= reach)) reach = farthest < 0x1p1000 ? farthest : 0x1p1000;
    }
    details->reach = cti_product(reach, 1 + 0x1p-20);
    cti_reindex(world, unit);
}

/* ---- Opening and closing ---- */

void cti_test_soon(ct_world *world, Box *box) {
    if (box->flags & BOX_DUE) return;
    box->flags |= BOX_DUE;
    box->references++;
    cti_chain_append(DUE_BOXES(world), cti_box_index(world, box));
}

void cti_keep_testing(ct_world *world, Box *box) {
    if (box->flags & (BOX_TESTED | BOX_CLOSED)) return;
    box->flags |= BOX_TESTED;
    cti_chain_append(TESTED_BOXES(world), cti_box_index(world, box));
    cti_test_soon(world, box);
}

/* A group belongs to the nearest timeline, so that each play of it hits anew; or else to the whole cast or buff. */
static Box *find_group(ct_world *world, Task *frame, uint32_t name) {
    while (frame->parent && !(frame->flags & TASK_TIMELINE)) frame = cti_task(world, frame->parent);
    for (const Hold *hold = cti_hold(world, frame->hold); hold->kind; hold = cti_hold(world, hold->older)) {
        Box *group = cti_box(world, hold->kind == HOLD_BOX ? hold->what : 0);
        if (group->role == BOX_GROUP && group->group == name) return group;
    }
    Box *group = cti_new_box(world, frame, BOX_GROUP, 0);
    if (group) group->group = name;
    return group;
}

void cti_drop_groups(ct_world *world, Task *timeline) {
    for (uint32_t *link = &timeline->hold; *link;) {
        uint32_t index = *link;
        Hold *hold = cti_hold(world, index);
        if (hold->kind != HOLD_BOX || cti_box(world, hold->what)->role != BOX_GROUP) {
            link = &hold->older;
            continue;
        }
        *link = hold->older;
        cti_release_box(world, cti_box(world, hold->what));
        cti_give_back(world, POOL_HOLDS, index);
    }
}

static void begin_hurting(ct_world *world, Box *box, bool replaces) {
    Details *details = cti_details(world, box->unit);
    box->flags |= cti_live_of_box(world, box)->kind == LIVE_UNIT ? BOX_OWN : replaces ? BOX_REPLACES : 0;
    box->next = details->hurtboxes;
    details->hurtboxes = cti_box_index(world, box);
    cti_measure_reach(world, box->unit);
}

static void begin_hitting(ct_world *world, Box *box, Box *group) {
    Task *clip = cti_clip_around(world, cti_task(world, box->task));
    if (clip->kind) cti_pin(clip);
    box->clip = cti_task_index(world, clip);
    for (; clip->kind; clip = cti_clip_around(world, cti_task(world, clip->parent))) clip->flags |= TASK_HAS_BOX;
    if (group) {
        box->memory = cti_box_index(world, group);
        group->references++;
    }
    cti_keep_testing(world, box);
}

bool cti_open_box(ct_world *world, Task *frame, BoxRole role, const Opening *opening) {
    uint32_t unit = cti_actor(world, frame), node = opening->socket ? cti_find_node(world, unit, opening->socket) : 0;
    if (!unit || (opening->socket && !node)) {
        cti_fault(world, unit ? NO_SUCH_SOCKET : "there is no unit here for this box to be on");
        return false;
    }
    Box *group = opening->group ? find_group(world, frame, opening->group) : NULL;
    Box *box = group || !opening->group ? cti_new_box(world, frame, role, unit) : NULL;
    if (!box) return false;
    box->shape = opening->shape;
    box->side = (uint16_t)opening->side;
    box->node = node;
    box->group = opening->group;
    box->interval = opening->interval;
    if (role == BOX_HURT)
        begin_hurting(world, box, opening->replaces);
    else
        begin_hitting(world, box, group);
    return true;
}

static Box *box_held_by(const ct_world *world, const Task *frame) {
    for (const Hold *hold = cti_hold(world, frame->hold); hold->kind; hold = cti_hold(world, hold->older))
        if (hold->kind == HOLD_BOX && cti_box(world, hold->what)->role != BOX_GROUP) return cti_box(world, hold->what);
    return NULL;
}

/* A clip's box is held by its own script, which stands beside the block that was written after it. */
static Box *box_around(const ct_world *world, const Task *frame) {
    Box *box = NULL;
    for (; frame->kind && !box; frame = cti_task(world, frame->parent)) {
        box = box_held_by(world, frame);
        for (uint32_t child = frame->kind == TASK_CLIP ? frame->child : 0; child && !box;
             child = cti_task(world, child)->siblings.next)
            box = box_held_by(world, cti_task(world, child));
    }
    return box;
}

void cti_reshape(ct_world *world, const Task *frame, const Shape *shape, bool glides) {
    Box *box = box_around(world, frame);
    if (!box) return;
    box->shape = *shape;
    if (!glides) box->flags |= BOX_SWAPPED;
    if (box->role == BOX_HURT) cti_measure_reach(world, box->unit);
}

/* The trace is a copy that has reached its end, and shares the box's memory. */
bool cti_leave_trace(ct_world *world, const Task *frame) {
    Box *box = box_around(world, frame);
    if (!box || box->role != BOX_HIT || !(box->flags & BOX_PLACED) ||
        box->jumps != cti_details(world, box->unit)->jumps)
        return true;
    uint32_t index = cti_take(world, POOL_BOXES);
    if (!index) return false;
    Box *trace = cti_box(world, index);
    uint32_t generation = trace->generation;
    *trace = *box;
    trace->generation = generation;
    trace->references = trace->marks = 0;
    trace->flags = (box->flags & (BOX_PLACED | BOX_SWAPPED)) | BOX_CLOSED;
    trace->tested = trace->due = (Links){0, 0};
    cti_box(world, trace->memory)->references++;
    cti_pin(cti_task(world, trace->task));
    if (trace->clip) cti_pin(cti_task(world, trace->clip));
    cti_retain_unit(world, trace->unit);
    cti_edit_extras(world, cti_live_of_box(world, trace))->boxes++;
    fix_in_place(world, trace);
    cti_test_soon(world, trace);
    Shape shape = cti_world_shape(world, trace);
    box->before = (Pose){shape.centre, shape.rotation};
    return true;
}

void cti_unlink_box(ct_world *world, uint32_t *list, const Box *box) {
    while (*list && cti_box(world, *list) != box) list = &cti_box(world, *list)->next;
    if (*list) *list = box->next;
}

void cti_box_closed(ct_world *world, Box *box, ct_reason reason) {
    cti_show(world, (Glimpse){GLIMPSE_BOX_CLOSES, cti_box_index(world, box), NULL, NULL, NULL});
    if (box->flags & BOX_TESTED) cti_chain_remove(TESTED_BOXES(world), cti_box_index(world, box));
    box->flags = (box->flags & ~(uint32_t)BOX_TESTED) | BOX_CLOSED;
    if (box->role == BOX_HURT) {
        cti_unlink_box(world, &cti_details(world, box->unit)->hurtboxes, box);
        cti_measure_reach(world, box->unit);
    }
    if (box->role == BOX_HIT && reason == CT_REASON_FINISHED) {
        fix_in_place(world, box);
        cti_test_soon(world, box);
    }
    cti_release_box(world, box);
}

/* ---- Memory ---- */

Hold *cti_find_mark(const ct_world *world, const Box *box, uint32_t unit) {
    Hold *mark = cti_hold(world, cti_box(world, box->memory)->marks);
    while (mark->kind && cti_marked_unit(world, mark) != unit) mark = cti_hold(world, mark->next);
    return mark->kind ? mark : NULL;
}

Hold *cti_add_mark(ct_world *world, const Box *box, uint32_t unit) {
    uint32_t index = cti_take(world, POOL_HOLDS), *marks = &cti_box(world, box->memory)->marks;
    if (!index) return NULL;
    Hold *mark = cti_hold(world, index);
    mark->kind = HOLD_MARK;
    mark->unit = unit;
    mark->key = cti_unit(world, unit)->generation;
    mark->next = *marks;
    *marks = index;
    return mark;
}

void cti_forget(ct_world *world, const Box *box, uint32_t spared) {
    for (uint32_t *link = &cti_box(world, box->memory)->marks; *link;) {
        uint32_t index = *link;
        Hold *mark = cti_hold(world, index);
        if (spared && cti_marked_unit(world, mark) == spared) {
            link = &mark->next;
        } else {
            *link = mark->next;
            cti_give_back(world, POOL_HOLDS, index);
        }
    }
}

void cti_shift_marks(ct_world *world, Task *timeline) {
    ct_time shift = world->state->now - cti_task_time(world, timeline);
    for (Task *task = timeline; task; task = cti_next_below(world, timeline, task)) {
        for (const Hold *hold = cti_hold(world, task->hold); hold->kind; hold = cti_hold(world, hold->older)) {
            const Box *box = cti_box(world, hold->kind == HOLD_BOX ? hold->what : 0);
            for (Hold *mark = cti_hold(world, box->marks); mark->kind; mark = cti_hold(world, mark->next))
                mark->time = cti_time_sum(mark->time, shift);
        }
    }
}

void cti_show_marks(ct_world *world, const Box *box, bool shown) {
    Scratch *scratch = &world->scratch;
    while (scratch->seen_count < world->state->pools[POOL_UNITS].high) scratch->seen[scratch->seen_count++] = 0;
    for (uint32_t index = cti_box(world, box->memory)->marks; index; index = cti_hold(world, index)->next)
        scratch->seen[cti_marked_unit(world, cti_hold(world, index))] = shown ? index : 0;
}
