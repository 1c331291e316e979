/* Fields: who is inside one, and the scope that lasts for each unit's visit. */
#include "space.h"

static uint32_t search_field(ct_world *world, const Box *box) {
    const Live *live = cti_live_of_box(world, box);
    if (live->flags & BUFF_DORMANT) return 0;
    return cti_search(world,
                      &(Search){.shape = cti_world_shape(world, box), .side = (Side)box->side, .of = live->owner});
}

bool cti_push_inside(ct_world *world, const Box *box) {
    Live *live = cti_live_of_box(world, box);
    ct_value *first = world->scratch.top, *kept = first;
    if (!cti_push_found(world, search_field(world, box))) return false;
    if (!world->pack->handled[world->pack->roles[CT_ROLE_HIT_ARRIVING]]) return true;
    Task *frame = cti_task(world, box->task);
    ct_vec from = cti_effect_position(world, box);
    cti_pin(frame);
    for (const ct_value *handle = first, *end = world->scratch.top; handle < end; handle++)
        if (cti_may_hit(world, live, cti_resolve(world, POOL_UNITS, handle->bits), from)) *kept++ = *handle;
    cti_unpin(world, frame);
    world->scratch.top = kept;
    return true;
}

void cti_find_visitors(ct_world *world, Box *box) {
    for (uint32_t i = 0, count = search_field(world, box); i < count; i++) {
        const Found *found = &world->scratch.found[i];
        if (world->scratch.seen[found->unit])
            cti_hold(world, world->scratch.seen[found->unit])->flags |= HOLD_STAYS;
        else
            cti_add_hit(world, box, found->unit, found->key, 0);
    }
}

void cti_visitor_enters(ct_world *world, Box *box, uint32_t unit) {
    Task *root = cti_task(world, box->task);
    Task *visit =
        cti_has_room(world, POOL_HOLDS, 1) ? cti_new_task(world, TASK_VISIT, 0, (Birth){root, NULL, false}, 0) : NULL;
    if (!visit) return;
    visit->state = TASK_STAYING;
    uint64_t handle = cti_add_mark(world, box, unit)->buff =
        cti_handle(world, POOL_TASKS, cti_task_index(world, visit));
    cti_run_box_hooks(world, cti_live_of_box(world, box), CT_HOOK_VISIT, cti_unit_value(world, unit), handle);
}

/* `on leave` runs while what the visit holds is still there, so that it can hand over to something that lingers. */
static void end_visit(ct_world *world, const Live *field, Hold *mark) {
    uint64_t visit = mark->buff;
    mark->buff = 0;
    cti_run_box_hooks(world, field, CT_HOOK_LEAVE, (ct_value){.bits = (uint64_t)mark->key << 32 | mark->unit}, 0);
    uint32_t task = cti_resolve(world, POOL_TASKS, visit);
    if (task) cti_close(world, cti_task(world, task), CT_REASON_REMOVED);
}

static void drop_ended_visits(ct_world *world, Box *box) {
    for (uint32_t *link = &box->marks, index; (index = *link);) {
        Hold *mark = cti_hold(world, index);
        if (mark->buff) {
            link = &mark->next;
            continue;
        }
        *link = mark->next;
        cti_give_back(world, POOL_HOLDS, index);
    }
}

/* A leaver keeps its mark until its turn, so that it is still seen off if another's `on leave` ends the field. */
void cti_see_visitors_off(ct_world *world, Box *box, bool everyone) {
    ct_value *first = world->scratch.top;
    for (uint32_t index = box->marks; index; index = cti_hold(world, index)->next) {
        if (everyone || !(cti_hold(world, index)->flags & HOLD_STAYS)) cti_push_handle(world, POOL_HOLDS, index);
        cti_hold(world, index)->flags = 0;
    }
    if (world->scratch.top == first) return;
    for (const ct_value *leaver = world->scratch.top; leaver > first; leaver--) {
        Hold *mark = cti_hold(world, cti_resolve(world, POOL_HOLDS, leaver[-1].bits));
        if (!mark->buff) continue;
        if (!everyone) cti_refuel(world);
        end_visit(world, cti_live_of_box(world, box), mark);
        if (!everyone) cti_settle(world, true);
    }
    world->scratch.top = first;
    drop_ended_visits(world, box);
}

void cti_end_fields_around(ct_world *world, uint32_t unit) {
    for (const uint32_t *first = &cti_details(world, unit)->fields; *first;)
        cti_close(world, cti_task(world, cti_box(world, *first)->task), CT_REASON_OWNER_DIED);
}
