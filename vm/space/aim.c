/* What a cast is aimed at: a unit, a point or a direction, and how one is found when the player gave none. */
#include "space.h"

#include <float.h>

static uint32_t rule_of(const ct_world *world, const Live *cast) { return world->pack->skills[cast->skill].target; }

static bool is_fair_target(const ct_world *world, const Live *cast, uint32_t target) {
    uint32_t rule = rule_of(world, cast);
    if (!cti_is_alive(world, target)) return false;
    if (rule == CT_TARGET_SELF) return target == cast->owner;
    return rule > CT_TARGET_ALLY ||
           cti_is_on_side(world, target, rule == CT_TARGET_ALLY ? SIDE_ALLIES : SIDE_ENEMIES, cast->owner);
}

uint32_t cti_pick_target(ct_world *world, Live *cast, uint32_t order, uint32_t by, double cone) {
    uint32_t rule = rule_of(world, cast);
    ct_value range = {.num = 0x1p500};
    if (cast->kind != LIVE_CAST || !cti_skill_property(world, cast, world->pack->skills[cast->skill].range, &range) ||
        !(range.num >= 0))
        return 0;
    const Details *caster = cti_details(world, cast->owner);
    Search search = {.shape = cti_sphere(caster->position, range.num < 0x1p500 ? range.num : 0x1p500),
                     .side = rule == CT_TARGET_ALLY  ? SIDE_ALLIES
                             : rule == CT_TARGET_ANY ? SIDE_OTHERS
                                                     : SIDE_ENEMIES,
                     .order = (Order)order,
                     .of = cast->owner,
                     .by = by,
                     .except = order == ORDER_NEAREST ? cast->owner : 0,
                     .by_centres = true};
    for (uint32_t i = 0, count = cti_search(world, &search); i < count; i++) {
        uint32_t unit = world->scratch.found[i].unit;
        ct_vec way = cti_direction(cti_minus(cti_details(world, unit)->position, caster->position), caster->facing);
        if (cone >= 360 || cti_dot(way, caster->facing) + 1e-9 >= cti_sine(cone / 2, 1)) return unit;
    }
    return rule == CT_TARGET_ALLY ? cast->owner : 0;
}

/* The skill's own rule gives a unit, or for a skill that takes no unit, perhaps a vec. */
static bool find_aim(ct_world *world, Live *cast, Aim *aim) {
    const SkillRow *skill = &world->pack->skills[cast->skill];
    ct_value found[3] = {{0}};
    if (!cti_skill_property(world, cast, skill->aim, found)) return false;
    if (world->pack->functions[skill->aim].results == 3)
        *aim = (Aim){0, skill->target == CT_TARGET_POINT ? CT_AIM_POINT : CT_AIM_DIRECTION, cti_read_vec(found)};
    else if (skill->aim || skill->target == CT_TARGET_DIRECTION)
        aim->target = found->bits;
    else
        aim->target = cti_unit_value(world, cti_pick_target(world, cast, ORDER_NEAREST, 0, 360)).bits;
    return cti_is_finite_vec(aim->at);
}

/* Makes whatever was given into the point or the direction that the skill takes. */
static ct_cast_answer aim_in_space(const ct_world *world, const Live *cast, Aim *aim, double range) {
    const Details *caster = cti_details(world, cast->owner);
    uint32_t unit = cti_resolve(world, POOL_UNITS, aim->target);
    if (!aim->kind && unit) *aim = (Aim){aim->target, CT_AIM_POINT, cti_details(world, unit)->position};
    if (rule_of(world, cast) == CT_TARGET_DIRECTION) {
        ct_vec way = aim->kind == CT_AIM_POINT ? cti_minus(aim->at, caster->position) : aim->at;
        *aim = (Aim){aim->target, CT_AIM_DIRECTION, cti_direction(way, caster->facing)};
        return CT_CAST_STARTED;
    }
    if (aim->kind == CT_AIM_DIRECTION) {
        *aim = (Aim){
            aim->target, CT_AIM_POINT,
            cti_plus(caster->position, cti_times(cti_direction(aim->at, caster->facing), range < DBL_MAX ? range : 1))};
        return CT_CAST_STARTED;
    }
    double distance = cti_distance(caster->position, aim->at);
    return !aim->kind                                       ? CT_CAST_NO_TARGET
           : distance <= range || cti_near(distance, range) ? CT_CAST_STARTED
                                                            : CT_CAST_OUT_OF_RANGE;
}

ct_cast_answer cti_check_aim(ct_world *world, Live *cast, Aim *aim) {
    const SkillRow *skill = &world->pack->skills[cast->skill];
    bool takes_unit = skill->target < CT_TARGET_POINT;
    ct_value range = {.num = DBL_MAX};
    if (skill->target == CT_TARGET_NONE) return CT_CAST_STARTED;
    if (skill->target == CT_TARGET_SELF) aim->target = cti_unit_value(world, cast->owner).bits;
    if (!cti_skill_property(world, cast, skill->range, &range)) return CT_CAST_FAULTED;
    if (!aim->target && (takes_unit || !aim->kind) && !find_aim(world, cast, aim)) return CT_CAST_FAULTED;
    cast->target = aim->target;
    if (!takes_unit) return aim_in_space(world, cast, aim, range.num);
    uint32_t target = cti_resolve(world, POOL_UNITS, aim->target);
    aim->kind = CT_AIM_NONE;
    if (!is_fair_target(world, cast, target)) return CT_CAST_NO_TARGET;
    bool in_range = !skill->range || cti_distance(cti_details(world, cast->owner)->position,
                                                  cti_details(world, target)->position) <= range.num;
    return in_range ? CT_CAST_STARTED : CT_CAST_OUT_OF_RANGE;
}

Aim cti_aim_of(const ct_world *world, const Live *cast) {
    const Extras *extras = cti_extras(world, cast);
    return (Aim){cast->target, extras->aim, extras->aim == CT_AIM_POINT ? extras->point : extras->direction};
}

void cti_take_aim(ct_world *world, Live *cast, Aim aim) {
    const Details *caster = cti_details(world, cast->owner);
    uint32_t target = cti_resolve(world, POOL_UNITS, aim.target);
    if (!aim.kind && !target) return;
    ct_vec way = aim.kind == CT_AIM_DIRECTION
                     ? aim.at
                     : cti_minus(aim.kind ? aim.at : cti_details(world, target)->position, caster->position);
    if (!aim.kind && !(cast->flags & LIVE_HAS_EXTRAS) && cti_is_zero_vec(way)) return;
    Extras *extras = cti_edit_extras(world, cast);
    if (aim.kind) extras->aim = aim.kind;
    extras->point = aim.at;
    extras->direction = cti_direction(way, caster->facing);
    cti_turn_to(world, cast->owner, extras->direction);
}

ct_vec cti_direction_of(const ct_world *world, const Live *live) {
    const Box *box = cti_effect_box(world, live);
    if (box->role) return cti_effect_direction(world, box);
    ct_vec direction = cti_extras(world, live)->direction;
    return cti_is_zero_vec(direction) ? cti_details(world, live->owner)->facing : direction;
}

ct_vec cti_point_of(ct_world *world, Live *live) {
    const Extras *extras = cti_extras(world, live);
    const Box *box = cti_effect_box(world, live);
    if (box->role) return cti_effect_position(world, box);
    if (cti_is_effect(live) || extras->aim == CT_AIM_POINT) return extras->point;
    uint32_t target = extras->aim ? 0 : cti_resolve(world, POOL_UNITS, cti_target_of(world, live));
    ct_vec here = cti_details(world, target ? target : live->owner)->position;
    ct_value range = {.num = 1};
    if (!extras->aim) return here;
    cti_skill_property(world, live, world->pack->skills[live->skill].range, &range);
    return cti_plus(here, cti_times(extras->direction, range.num));
}

uint64_t cti_target_of(const ct_world *world, const Live *live) {
    return live->kind == LIVE_CAST         ? live->target
           : live->kind == LIVE_PROJECTILE ? cti_effect_box(world, live)->flight.target
                                           : 0;
}
