/* The world's fixed pools of records and of cells, and the scratch stack. */
#include "runtime.h"

#include <string.h>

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

/* Small frames fit exactly, and larger ones round up to a power of two. */
static uint32_t size_class(uint32_t *count) {
    if (*count <= 16) return *count;
    uint32_t rank = 17, size = 32;
    for (; size < *count; size *= 2) rank++;
    *count = size;
    return rank;
}

uint32_t cti_try_cells(ct_world *world, uint32_t count) {
    WorldState *state = world->state;
    uint32_t *free = &state->free_cells[size_class(&count)], first = *free;
    if (first) {
        *free = (uint32_t)world->cells[first].bits;
    } else if (count <= world->cell_capacity - state->cells_high) {
        first = state->cells_high;
        state->cells_high += count;
    } else {
        return 0;
    }
    state->cells_used += count;
    memset(world->cells + first, 0, count * sizeof(ct_value));
    return first;
}

uint32_t cti_take_cells(ct_world *world, uint32_t count) {
    uint32_t first = cti_try_cells(world, count);
    if (first) return first;
    world->scratch.ran_out = true;
    cti_fault(world, "no room for a task's variables: raise max_cells");
    return 0;
}

void cti_give_back_cells(ct_world *world, uint32_t first, uint32_t count) {
    uint32_t *free = &world->state->free_cells[size_class(&count)];
    world->state->cells_used -= count;
    world->cells[first].bits = *free;
    *free = first;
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
