/* The cells in which tasks keep their variables. A free block waits in a list for its size, linked by its first cell.
 *
 * Only the count of cells in use says whether there is room, as a save does not keep where the gaps were. So that gaps
 * do not have a say, there are twice as many cells as may be used, and neighbouring gaps are joined when those run out.
 */
#include "runtime.h"

#include <string.h>

enum { EXACT_SIZES = 16 };

/* Small frames fit exactly, and larger ones round up to a power of two. */
static uint32_t size_class(uint32_t *count) {
    if (*count <= EXACT_SIZES) return *count;
    uint32_t rank = EXACT_SIZES + 1, size = 2 * EXACT_SIZES;
    for (; size < *count; size *= 2) rank++;
    *count = size;
    return rank;
}

static uint32_t size_of_class(uint32_t rank) {
    return rank <= EXACT_SIZES ? rank : (uint32_t)EXACT_SIZES << (rank - EXACT_SIZES);
}

static void list_as_free(ct_world *world, uint32_t first, uint32_t rank) {
    world->cells[first].bits = world->state->free_cells[rank];
    world->state->free_cells[rank] = first;
}

/* While gaps are being joined, each has its size above its link. */
static uint32_t next_gap(const ct_value *cells, uint32_t gap) { return (uint32_t)cells[gap].bits; }
static uint32_t size_of_gap(const ct_value *cells, uint32_t gap) { return (uint32_t)(cells[gap].bits >> 32); }

static uint32_t merge_gaps(ct_value *cells, uint32_t left, uint32_t right) {
    ct_value head = {0}, *last = &head;
    for (uint32_t gap = 1; gap; last = cells + gap) {
        bool ends = !left || !right;
        uint32_t *lower = !right || (left && left < right) ? &left : &right;
        last->bits = (last->bits & ~(uint64_t)UINT32_MAX) | *lower;
        gap = ends ? 0 : *lower;
        *lower = next_gap(cells, gap);
    }
    return (uint32_t)head.bits;
}

/* Empties the lists into one, in the order of places. */
static uint32_t sort_gaps(ct_world *world) {
    uint32_t runs[32] = {0}, sorted = 0; /* run N has 2^N gaps, or none */
    for (uint32_t rank = 1; rank < SIZE_CLASSES; rank++)
        for (uint32_t *free = &world->state->free_cells[rank], run, at; (run = *free); runs[at] = run) {
            *free = next_gap(world->cells, run);
            world->cells[run].bits = (uint64_t)size_of_class(rank) << 32;
            for (at = 0; runs[at]; runs[at++] = 0) run = merge_gaps(world->cells, runs[at], run);
        }
    for (int at = 0; at < 32; at++) sorted = merge_gaps(world->cells, runs[at], sorted);
    return sorted;
}

/* Joins the gaps, and cuts them into as many blocks of the wanted class as they hold. */
CT_RARE static void recut_gaps(ct_world *world, uint32_t wanted) {
    for (uint32_t gap = sort_gaps(world); gap;) {
        uint32_t at = gap, end = gap;
        for (; gap == end; gap = next_gap(world->cells, gap)) end += size_of_gap(world->cells, gap);
        if (end == world->state->cells_high) world->state->cells_high = end = at;
        for (uint32_t rank = wanted; at < end; rank--)
            for (; size_of_class(rank) <= end - at; at += size_of_class(rank)) list_as_free(world, at, rank);
    }
}

uint32_t cti_try_cells(ct_world *world, uint32_t count) {
    WorldState *state = world->state;
    uint32_t rank = size_class(&count), *free = &state->free_cells[rank];
    if (state->cells_used + count > world->max_cells) return 0;
    if (!*free && count > world->cell_capacity - state->cells_high) recut_gaps(world, rank);
    uint32_t first = *free;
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
    list_as_free(world, first, size_class(&count));
    world->state->cells_used -= count;
}
