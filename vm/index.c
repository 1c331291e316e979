/* Finds the units near a place: a hashed grid of their centres, which follows them as they move.
 *
 * It is no part of the world's state, and nothing depends on the order that it gives. So it is built only when a large
 * world is first searched, and built again whenever the searches show that another size of cell would suit the game. */
#include "space.h"

enum { FEW_UNITS = 24, FARTHEST_CELL = 1 << 29 };

static int32_t cell_along(const Index *index, double at) {
    double cell = cti_floor(at / index->cell_size);
    return cell > FARTHEST_CELL ? FARTHEST_CELL : cell > -FARTHEST_CELL ? (int32_t)cell : -FARTHEST_CELL;
}

static GridCell cell_of(const Index *index, ct_vec at) {
    return (GridCell){{cell_along(index, at.x), cell_along(index, at.y), cell_along(index, at.z)}};
}

static bool is_same_cell(GridCell a, GridCell b) {
    return a.at[0] == b.at[0] && a.at[1] == b.at[1] && a.at[2] == b.at[2];
}

static uint32_t *bucket_of(const Index *index, GridCell cell) {
    uint32_t hash = (uint32_t)cell.at[0] + (uint32_t)cell.at[1] * 0x85ebca6bU + (uint32_t)cell.at[2] * 0x9e3779b1U;
    return &index->buckets[hash & (index->bucket_count - 1)];
}

static void enter_cell(Index *index, uint32_t unit, GridCell cell) {
    uint32_t *bucket = bucket_of(index, cell);
    index->entries[unit].cell = cell;
    index->entries[unit].links = (Links){0, *bucket};
    index->entries[unit].is_listed = true;
    index->entries[*bucket].links.previous = unit;
    *bucket = unit;
    for (int axis = 0; axis < 3; axis++) {
        if (cell.at[axis] < index->low.at[axis]) index->low.at[axis] = cell.at[axis];
        if (cell.at[axis] > index->high.at[axis]) index->high.at[axis] = cell.at[axis];
    }
}

static void leave_cell(Index *index, GridEntry *entry) {
    Links links = entry->links;
    *(links.previous ? &index->entries[links.previous].links.next : bucket_of(index, entry->cell)) = links.next;
    index->entries[links.next].links.previous = links.previous;
    entry->is_listed = false;
}

static bool is_living(const ct_world *world, uint32_t unit) {
    return cti_unit(world, unit)->generation & 1 && cti_is_alive(world, unit);
}

void cti_reindex(ct_world *world, uint32_t unit) {
    Index *index = &world->index;
    if (index->cell_size == 0) return;
    for (; index->units <= unit; index->units++) index->entries[index->units].is_listed = false;
    GridEntry *entry = &index->entries[unit];
    const Details *details = cti_details(world, unit);
    GridCell cell = cell_of(index, details->position);
    bool lives = is_living(world, unit);
    if (entry->is_listed && (!lives || !is_same_cell(cell, entry->cell))) leave_cell(index, entry);
    if (!lives) return;
    if (!entry->is_listed) enter_cell(index, unit, cell);
    entry->position = details->position;
    if (details->reach > index->reach) index->reach = details->reach;
}

static void build_index(ct_world *world, double cell_size) {
    Index *index = &world->index;
    uint32_t units = world->state->pools[POOL_UNITS].high;
    index->cell_size = cell_size > 0x1p-20 ? cell_size : 0x1p-20;
    for (index->bucket_count = 1; index->bucket_count < units;) index->bucket_count *= 2;
    memset(index->buckets, 0, index->bucket_count * sizeof *index->buckets);
    index->low = (GridCell){{FARTHEST_CELL, FARTHEST_CELL, FARTHEST_CELL}};
    index->high = (GridCell){{-FARTHEST_CELL, -FARTHEST_CELL, -FARTHEST_CELL}};
    index->reach = 0;
    index->units = 0;
    index->misfit = 0;
    for (uint32_t unit = 1; unit < units; unit++) cti_reindex(world, unit);
}

/* The middle one of its three sides, since a flat search has one of none and a sector has one with no end. */
static double breadth_of(Bounds bounds) {
    ct_vec size = cti_minus(bounds.high, bounds.low);
    double least = size.x < size.z ? size.x : size.z, most = size.x < size.z ? size.z : size.x;
    return size.y < least ? least : size.y > most ? most : size.y;
}

/* Searches that suit larger cells count up, those that suit smaller ones count down, and the rest count back to 0. */
static void tune_index(ct_world *world, double breadth) {
    Index *index = &world->index;
    int64_t units = world->state->pools[POOL_UNITS].high;
    if (!(breadth < 0x1p100)) breadth = 0x1p100;
    if (breadth > 6 * index->cell_size)
        index->misfit++;
    else if (breadth < index->cell_size / 4)
        index->misfit--;
    else
        index->misfit -= (index->misfit > 0) - (index->misfit < 0);
    int64_t patience = units < 2048 ? 16 : units / 128;
    if (index->cell_size == 0 || index->misfit > patience || index->misfit < -8 * patience ||
        units > 2 * (int64_t)index->bucket_count)
        build_index(world, breadth / 2);
}

static Bounds widen(Bounds bounds, double by) {
    const ct_vec margin = {by, by, by};
    return (Bounds){cti_minus(bounds.low, margin), cti_plus(bounds.high, margin)};
}

static bool is_within(Bounds bounds, ct_vec at) {
    return (at.x >= bounds.low.x) & (at.x <= bounds.high.x) & (at.y >= bounds.low.y) & (at.y <= bounds.high.y) &
           (at.z >= bounds.low.z) & (at.z <= bounds.high.z);
}

static uint32_t scan_all(ct_world *world, Bounds bounds, bool bodies) {
    uint32_t count = 0;
    for (uint32_t unit = 1; unit < world->state->pools[POOL_UNITS].high; unit++) {
        const Details *details = cti_details(world, unit);
        if (is_living(world, unit) && is_within(widen(bounds, bodies ? details->reach : 0), details->position))
            world->scratch.near[count++] = unit;
    }
    return count;
}

uint32_t cti_find_near(ct_world *world, Bounds bounds, bool bodies) {
    const Index *index = &world->index;
    uint32_t units = world->state->pools[POOL_UNITS].high, count = 0;
    if (units <= FEW_UNITS) return scan_all(world, bounds, bodies);
    tune_index(world, breadth_of(widen(bounds, bodies ? index->reach : 0)));
    Bounds wide = widen(bounds, bodies ? index->reach : 0);
    GridCell low = cell_of(index, wide.low), high = cell_of(index, wide.high), cell;
    double cells = 1;
    for (int axis = 0; axis < 3; axis++) {
        if (low.at[axis] < index->low.at[axis]) low.at[axis] = index->low.at[axis];
        if (high.at[axis] > index->high.at[axis]) high.at[axis] = index->high.at[axis];
        if (low.at[axis] > high.at[axis]) return 0;
        cells *= high.at[axis] - low.at[axis] + 1;
    }
    if (cells > units) return scan_all(world, bounds, bodies);
    for (cell.at[1] = low.at[1]; cell.at[1] <= high.at[1]; cell.at[1]++)
        for (cell.at[2] = low.at[2]; cell.at[2] <= high.at[2]; cell.at[2]++)
            for (cell.at[0] = low.at[0]; cell.at[0] <= high.at[0]; cell.at[0]++)
                for (uint32_t unit = *bucket_of(index, cell); unit; unit = index->entries[unit].links.next) {
                    const GridEntry *entry = &index->entries[unit];
                    world->scratch.near[count] = unit;
                    bool is_here = is_same_cell(entry->cell, cell), is_near = is_within(wide, entry->position);
                    count += is_here & is_near;
                }
    return count;
}
