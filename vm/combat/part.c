/* Parts: what is attached to a unit, or to the world. A part's root holds its variables, and all else is below that. */
#include "../world/runtime.h"

static uint32_t *parts_of(const ct_world *world, uint32_t unit) {
    return unit ? &cti_details(world, unit)->parts : (uint32_t *)&world->state->parts;
}

Live *cti_find_part(const ct_world *world, uint32_t unit, uint32_t kind) {
    Live *part = cti_live(world, *parts_of(world, unit));
    while (part->kind && part->definition != kind) part = cti_live(world, part->next);
    return part;
}

static bool may_act(const ct_world *world, const Live *part) {
    return !part->owner || cti_is_alive(world, part->owner) ||
           world->pack->parts[part->definition].flags & CT_PART_OUTLIVES;
}

static void disable(ct_world *world, Live *part, ct_reason reason) {
    Task *root = cti_root(world, part);
    part->flags &= (uint16_t)~PART_ENABLED;
    cti_pin(root);
    /* An exit hook may enable it again, and what that starts is younger. */
    uint64_t age = world->state->age;
    for (Task *child = cti_task(world, root->child); child->kind;) {
        bool closes = child->age <= age && child->state != TASK_CLOSED;
        if (closes) cti_close(world, child, reason);
        child = cti_task(world, closes ? root->child : child->siblings.next);
    }
    cti_unpin(world, root);
}

void cti_enable(ct_world *world, Live *part, bool enabled) {
    if (!part->kind || part->flags & LIVE_ENDED || enabled == ((part->flags & PART_ENABLED) != 0)) return;
    if (!enabled) {
        disable(world, part, CT_REASON_STOPPED);
    } else if (may_act(world, part)) {
        part->flags |= PART_ENABLED;
        cti_run_hooks(world, cti_root(world, part), CT_HOOK_SLOTTED, (ct_value){0});
    }
}

Live *cti_attach(ct_world *world, uint32_t unit, uint32_t kind, const ct_value *arguments) {
    const PartRow *row = &world->pack->parts[kind];
    Live *part = cti_find_part(world, unit, kind);
    if (part->kind || cti_unit(world, unit)->flags & UNIT_REMOVED) {
        if (part->kind) part->flags &= (uint16_t)~BUFF_ONLY_HELD;
        return part;
    }
    part = cti_begin_live(world, LIVE_PART, unit, unit, row->body);
    if (!part) return cti_live(world, 0);
    Task *root = cti_root(world, part);
    part->definition = kind;
    part->level = 1;
    if (unit && !(row->flags & CT_PART_WORLD_CLOCK)) root->flags |= TASK_ON_UNIT_CLOCK;
    cti_copy_cells(cti_slots(world, root) + world->pack->whole.tag_cells, arguments, cti_width(world->pack, row->type));
    cti_link_live(world, parts_of(world, unit), part);
    cti_pin(root);
    cti_start_quietly(world, root);
    cti_enable(world, part, !(row->flags & CT_PART_STARTS_DISABLED));
    bool lasts = root->state != TASK_CLOSED;
    cti_unpin(world, root);
    return lasts ? part : cti_live(world, 0);
}

/* When a reload lists a part again with other arguments, the part restarts with those. */
Live *cti_attach_listed(ct_world *world, uint32_t unit, uint32_t kind, const ct_value *arguments) {
    Live *part = cti_attach(world, unit, kind, arguments);
    if (!part->kind) return part;
    ct_value *own = cti_slots(world, cti_root(world, part)) + world->pack->whole.tag_cells;
    size_t size = cti_width(world->pack, world->pack->parts[kind].type) * sizeof *own;
    if (part->flags & PART_UNCLAIMED && memcmp(own, arguments, size) != 0) {
        memcpy(own, arguments, size);
        part->flags |= LIVE_IS_STALE;
    }
    part->flags = (uint16_t)((part->flags | PART_IS_LISTED) & ~PART_UNCLAIMED);
    return part;
}

void cti_part_closing(ct_world *world, Live *part) {
    part->flags &= (uint16_t)~PART_ENABLED;
    cti_unlink_live(world, parts_of(world, part->owner), part);
}

bool cti_hold_part(ct_world *world, Task *frame, Live *part, bool is_new) {
    if (!part->kind || part->flags & LIVE_ENDED) return true;
    Hold *hold = cti_new_hold(world, frame, HOLD_PART, 0);
    if (is_new) part->flags |= BUFF_ONLY_HELD;
    if (hold) {
        hold->buff = cti_live_value(world, part).bits;
        cti_edit_extras(world, part)->grants++;
    } else if (is_new && !cti_extras(world, part)->grants) {
        cti_close(world, cti_root(world, part), CT_REASON_REMOVED);
    }
    return hold;
}

void cti_let_go_of_part(ct_world *world, const Hold *hold) {
    Live *part = cti_live(world, cti_resolve(world, POOL_LIVES, hold->buff));
    if (part->kind && --cti_edit_extras(world, part)->grants == 0 && part->flags & BUFF_ONLY_HELD)
        cti_close(world, cti_root(world, part), CT_REASON_REMOVED);
}

/* The parts of the dead are only disabled, so that their variables can still be read. */
void cti_bury_parts(ct_world *world, uint32_t unit) {
    const uint32_t *list = parts_of(world, unit);
    for (Live *part = cti_live(world, *list); part->kind;) {
        bool ends = cti_unit(world, unit)->flags & UNIT_REMOVED,
             stops = part->flags & PART_ENABLED && !may_act(world, part);
        if (ends)
            cti_close(world, cti_root(world, part), CT_REASON_OWNER_DIED);
        else if (stops)
            disable(world, part, CT_REASON_OWNER_DIED);
        part = cti_live(world, ends || stops ? *list : part->next);
    }
}
