/* The world's fixed pools of records, and the scratch stack. */
#include "runtime.h"

static const char *const FULL[POOL_COUNT] = {
    [POOL_UNITS] = "no room for another unit: raise max_units",
    [POOL_SKILLS] = "no room for another known skill or talent: raise max_skills",
    [POOL_LIVES] = "no room for another cast or buff: raise max_effects",
    [POOL_TASKS] = "no room for another task: raise max_tasks",
    [POOL_HOLDS] = "no room for another modifier, state or handler: raise max_holds",
    [POOL_BOXES] = "no room for another hitbox, hurtbox, projectile or field: raise max_boxes",
};

bool cti_report_full(ct_world *world, PoolId pool) {
    world->scratch.ran_out = true;
    cti_fault(world, FULL[pool]);
    return false;
}

ct_value *cti_push(ct_world *world, size_t count) {
    ct_value *cells = world->scratch.top;
    if (count > (size_t)(world->scratch.end - cells)) {
        cti_fault(world, "too deep a chain of calls and handlers");
        return NULL;
    }
    world->scratch.top += count;
    return cells;
}
