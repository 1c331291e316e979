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

/* Forged code can read registers that it never wrote, and must not find there what the game once kept in this memory.
 * So the stack is cleared as it is first needed, always ahead of the arguments that are written past its end. */
bool cti_deepen(ct_world *world, const ct_value *first, size_t count) {
    Scratch *scratch = &world->scratch;
    if (count > (size_t)(scratch->limit - first)) {
        cti_fault(world, TOO_DEEP);
        return false;
    }
    if (first + count <= scratch->end) return true;
    size_t more = (size_t)(first + count - scratch->end);
    memset(scratch->end + world->pack->most_arguments, 0, more * sizeof(ct_value));
    scratch->end += more;
    return true;
}

ct_value *cti_push(ct_world *world, size_t count) {
    ct_value *cells = world->scratch.top;
    if (count > (size_t)(world->scratch.end - cells) && !cti_deepen(world, cells, count)) return NULL;
    world->scratch.top += count;
    return cells;
}
