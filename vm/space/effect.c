/* What projectiles and fields share. Each is a Live with a box of its own, which outlasts its cast and its caster. The
 * first thing that its code does is to work out its properties and pass them to a native, which begins it. */
#include "space.h"

ProjectileRow cti_effect_row(const ct_pack *pack, bool is_field, uint32_t definition) {
    if (!is_field) return pack->projectiles[definition];
    const FieldKindRow *row = &pack->field_kinds[definition];
    return (ProjectileRow){row->name, row->type, row->tags, row->body};
}

static void place_effect(ct_world *world, Box *box, const Launch *launch) {
    box->flight.direction = cti_direction(launch->direction, FORWARD);
    box->pose = box->before = (Pose){launch->from, cti_looking(box->flight.direction)};
    if (launch->kind == LIVE_PROJECTILE) {
        box->flight.origin = launch->from;
        box->flight.end = launch->to;
        box->flight.target = cti_unit_value(world, launch->unit).bits;
        if (launch->has_end) box->flags |= BOX_HAS_END;
    } else if (box->unit) {
        box->next = cti_details(world, box->unit)->fields;
        cti_details(world, box->unit)->fields = cti_box_index(world, box);
    }
}

uint64_t cti_launch(ct_world *world, const Launch *launch) {
    const ct_pack *pack = world->pack;
    bool is_field = launch->kind == LIVE_FIELD;
    const ProjectileRow row = cti_effect_row(pack, is_field, launch->definition);
    if ((is_field && launch->unit && !cti_is_alive(world, launch->unit)) ||
        (launch->holder && launch->holder->state == TASK_CLOSED))
        return 0;
    if (!cti_has_room(world, POOL_BOXES, 1) || !cti_has_room(world, POOL_HOLDS, 2)) return 0;
    Live *live = cti_begin_live(world, launch->kind, launch->source, launch->source, row.body);
    if (!live) return 0;
    live->definition = launch->definition;
    live->level = launch->cause->level ? launch->cause->level : 1;
    live->skill = launch->cause->skill;
    live->cast = cti_cast_behind(world, launch->cause);
    Task *root = cti_root(world, live);
    cti_copy_cells(cti_slots(world, root), pack->constants + row.tags.first, row.tags.count);
    cti_copy_cells(cti_slots(world, root) + pack->whole.tag_cells, launch->arguments, cti_width(pack, row.type));
    Box *box = cti_new_box(world, root, is_field ? BOX_FIELD : BOX_PROJECTILE, is_field ? launch->unit : 0);
    cti_edit_extras(world, live)->box = cti_box_index(world, box);
    place_effect(world, box, launch);
    uint64_t handle = cti_live_value(world, live).bits;
    if (launch->holder) cti_new_hold(world, launch->holder, HOLD_EFFECT, 0)->buff = handle;
    cti_start_quietly(world, root);
    return handle;
}

ct_vec cti_effect_position(const ct_world *world, const Box *box) {
    return box->unit ? cti_details(world, box->unit)->position : box->pose.position;
}

ct_vec cti_effect_direction(const ct_world *world, const Box *box) {
    return box->unit ? cti_details(world, box->unit)->facing : box->flight.direction;
}

void cti_announce_effect(ct_world *world, Role role, const Box *box, ct_value detail) {
    Live *live = cti_live_of_box(world, box);
    if (!cti_is_wanted(world, world->pack->roles[role], cti_unit(world, live->owner)->heard, live)) return;
    ct_value fields[10] = {
        cti_unit_value(world, live->owner), {.bits = live->definition}, cti_live_value(world, live), [9] = detail};
    cti_write_vec(fields + 3, cti_effect_position(world, box));
    cti_write_vec(fields + 6, cti_effect_direction(world, box));
    cti_emit_role(world, role, live, fields);
}

void cti_begin_effect(ct_world *world, Box *box, Role role, ct_time duration) {
    box->flags |= BOX_BEGUN;
    if (duration < CT_FOREVER) cti_time_buff(world, cti_live_of_box(world, box), duration, 1, 1, true);
    cti_tell_link(world, NEWS_BEGAN, cti_task(world, box->task)->live, 0);
    cti_announce_effect(world, role, box,
                        box->role == BOX_FIELD ? cti_unit_value(world, box->unit)
                                               : (ct_value){.bits = box->flight.target});
}

void cti_effect_closing(ct_world *world, Live *live, ct_reason reason) {
    Box *box = cti_effect_box(world, live);
    if (!box->role) return;
    cti_tell_link(world, NEWS_ENDED, cti_live_index(world, live), reason);
    if (box->unit) cti_unlink_box(world, &cti_details(world, box->unit)->fields, box);
    if (box->role == BOX_FIELD) cti_see_visitors_off(world, box, true);
    if (box->flags & BOX_BEGUN)
        cti_announce_effect(world, box->role == BOX_FIELD ? CT_ROLE_FIELD_ENDED : CT_ROLE_PROJECTILE_ENDED, box,
                            (ct_value){.bits = reason});
    /* Its last place can still be read, by its exit hooks and through its handle. */
    Extras *extras = cti_edit_extras(world, live);
    extras->point = cti_effect_position(world, box);
    extras->direction = cti_effect_direction(world, box);
}
