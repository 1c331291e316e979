/* Finds the units near a place: a hashed grid of their centres, which follows them as they move. Each cell is cut into
 * 128 fine steps along each axis, so that a word of the processor can test eight units at once.
 *
 * It is no part of the world's state, and nothing depends on the order that it gives. So it is built only when a large
 * world is first searched, and built again whenever the searches show that another size of cell would suit the game. */
#include "space.h"

enum { FEW_UNITS = 24, FINE_BITS = 7, LAST_FINE = (1 << FINE_BITS) - 1, CELL_BITS = 21, MOST_BLOCKS_TRIED = 4 };
enum { ODD_TEAM = LAST_FINE }; /* stands for any that does not fit in seven bits */

#define EACH_LANE UINT64_C(0x0101010101010101)
#define LANE_TOPS (EACH_LANE << FINE_BITS)

/* Never less for a place that is farther along, so bounds and units can be compared in these steps. */
static uint64_t fine_steps(const Index *index, double at) {
    double steps = cti_product(at, index->scale) + 0x1p40;
    return steps > 0 ? (uint64_t)(int64_t)(steps < 0x1p41 ? steps : 0x1p41) : 0;
}

/* Cells that are very far apart may share a number, which only gives a search more to turn down. */
static uint64_t cell_number(uint64_t x, uint64_t y, uint64_t z) { return x + (z << CELL_BITS) + (y << 2 * CELL_BITS); }

static uint32_t *bucket_of(const Index *index, uint64_t cell) {
    uint64_t row = (cell >> CELL_BITS) * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    return &index->buckets[(row + cell) & (index->bucket_count - 1)];
}

static uint64_t team_byte(int32_t team) { return team >= 0 && team < ODD_TEAM ? (uint64_t)team : ODD_TEAM; }

/* The lowest lane whose top bit is set. */
static unsigned first_lane(uint64_t lanes) {
#ifdef __GNUC__
    return (unsigned)__builtin_ctzll(lanes) / 8;
#else
    unsigned lane = 0;
    while (!(lanes >> 8 * lane & 0xff)) lane++;
    return lane;
#endif
}

static void set_lane(uint64_t *word, unsigned lane, uint64_t value) {
    *word = (*word & ~(UINT64_C(0xff) << 8 * lane)) | value << 8 * lane;
}

/* ---- Keeping it up ---- */

/* No block is empty, so there are never more than units. */
static uint32_t block_with_room(Index *index, uint64_t cell) {
    uint32_t *bucket = bucket_of(index, cell), at = *bucket;
    for (int tried = 0; at && tried < MOST_BLOCKS_TRIED; at = index->blocks[at].links.next, tried++)
        if (index->blocks[at].cell == cell && index->blocks[at].taken != LANE_TOPS) return at;
    at = index->free_block ? index->free_block : ++index->blocks_used;
    if (index->free_block) index->free_block = index->blocks[at].links.next;
    index->blocks[at] = (GridBlock){.cell = cell, .links = {0, *bucket}};
    index->blocks[*bucket].links.previous = at;
    return *bucket = at;
}

static void enter_cell(Index *index, uint32_t unit, uint64_t cell) {
    uint32_t at = block_with_room(index, cell);
    GridBlock *block = &index->blocks[at];
    unsigned lane = first_lane(~block->taken & LANE_TOPS);
    set_lane(&block->taken, lane, LAST_FINE + 1);
    block->units[lane] = unit;
    index->places[unit] = (GridPlace){at & 0x1fffffff, lane & 7};
}

static void leave_cell(Index *index, GridPlace *place) {
    GridBlock *block = &index->blocks[place->block];
    set_lane(&block->taken, place->lane, 0);
    if (!block->taken) {
        Links links = block->links;
        *(links.previous ? &index->blocks[links.previous].links.next : bucket_of(index, block->cell)) = links.next;
        index->blocks[links.next].links.previous = links.previous;
        block->links.next = index->free_block;
        index->free_block = place->block;
    }
    place->block = 0;
}

static bool is_living(const ct_world *world, uint32_t unit) {
    return cti_unit(world, unit)->generation & 1 && cti_is_alive(world, unit);
}

void cti_reindex(ct_world *world, uint32_t unit) {
    Index *index = &world->index;
    if (index->cell_size == 0) return;
    for (; index->units <= unit; index->units++) index->places[index->units] = (GridPlace){0, 0};
    GridPlace *place = &index->places[unit];
    const Details *details = cti_details(world, unit);
    const uint64_t at[] = {fine_steps(index, details->position.x), fine_steps(index, details->position.y),
                           fine_steps(index, details->position.z)};
    uint64_t cell = cell_number(at[0] >> FINE_BITS, at[1] >> FINE_BITS, at[2] >> FINE_BITS);
    bool lives = is_living(world, unit);
    if (place->block && (!lives || index->blocks[place->block].cell != cell)) leave_cell(index, place);
    if (!lives) return;
    if (!place->block) enter_cell(index, unit, cell);
    GridBlock *block = &index->blocks[place->block];
    for (int axis = 0; axis < 3; axis++) {
        set_lane(&block->at[axis], place->lane, at[axis] & LAST_FINE);
        if (at[axis] < index->low[axis]) index->low[axis] = at[axis];
        if (at[axis] > index->high[axis]) index->high[axis] = at[axis];
    }
    set_lane(&block->teams, place->lane, team_byte(details->team));
    if (details->reach > index->reach) index->reach = details->reach;
}

CT_APART static void build_index(ct_world *world, double cell_size) {
    Index *index = &world->index;
    uint32_t units = world->state->pools[POOL_UNITS].high;
    *index = (Index){.cell_size = cell_size > 0x1p-20 ? cell_size : 0x1p-20,
                     .low = {UINT64_MAX, UINT64_MAX, UINT64_MAX},
                     .blocks = index->blocks,
                     .places = index->places,
                     .sifted = index->sifted,
                     .buckets = index->buckets,
                     .bucket_count = 1};
    index->scale = (LAST_FINE + 1) / index->cell_size;
    while (index->bucket_count < units) index->bucket_count *= 2;
    memset(index->buckets, 0, index->bucket_count * sizeof *index->buckets);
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
        build_index(world, breadth / 1.5);
}

static Bounds widen(Bounds bounds, double by) {
    const ct_vec margin = {by, by, by};
    return (Bounds){cti_minus(bounds.low, margin), cti_plus(bounds.high, margin)};
}

static bool is_within(Bounds bounds, ct_vec at) {
    return (at.x >= bounds.low.x) & (at.x <= bounds.high.x) & (at.y >= bounds.low.y) & (at.y <= bounds.high.y) &
           (at.z >= bounds.low.z) & (at.z <= bounds.high.z);
}

/* ---- Searching ---- */

static bool may_reach(const Details *details, Bounds bounds, bool bodies) {
    return is_within(widen(bounds, bodies ? details->reach : 0), details->position);
}

CT_APART static uint32_t scan_all(ct_world *world, Bounds bounds, bool bodies) {
    uint32_t count = 0;
    for (uint32_t unit = 1; unit < world->state->pools[POOL_UNITS].high; unit++)
        if (is_living(world, unit) && may_reach(cti_details(world, unit), bounds, bodies))
            world->scratch.near[count++] = unit;
    return count;
}

/* What a search wants of one byte of each unit, set up so that two subtractions test every lane. */
typedef struct LaneRange {
    uint64_t least, most;
} LaneRange;

static uint64_t lanes_within(uint64_t word, LaneRange range) {
    return ((word | LANE_TOPS) - range.least) & (range.most - word);
}

static LaneRange lane_range(uint64_t least, uint64_t most) {
    return (LaneRange){least * EACH_LANE, most * EACH_LANE | LANE_TOPS};
}

/* The part of a span of fine steps that lies in a cell. */
static LaneRange range_in_cell(uint64_t cell, uint64_t low, uint64_t high) {
    return lane_range(cell == low >> FINE_BITS ? low & LAST_FINE : 0,
                      cell == high >> FINE_BITS ? high & LAST_FINE : LAST_FINE);
}

typedef struct Sieve {
    LaneRange x, y, z;
    uint64_t team;    /* in each lane */
    uint64_t if_same; /* LANE_TOPS if those of that team pass */
    uint64_t if_other;
} Sieve;

CT_INLINE Sifted *sift_cell(const Index *index, uint64_t cell, const Sieve *sieve, Sifted *to) {
    for (uint32_t at = *bucket_of(index, cell); at; at = index->blocks[at].links.next) {
        const GridBlock *block = &index->blocks[at];
        if (block->cell != cell) continue;
        uint64_t is_same = LANE_TOPS - (block->teams ^ sieve->team);
        uint64_t lanes = block->taken & lanes_within(block->at[0], sieve->x) & lanes_within(block->at[1], sieve->y) &
                         lanes_within(block->at[2], sieve->z) &
                         ((is_same & sieve->if_same) | (~is_same & sieve->if_other));
        *to = (Sifted){lanes, block->units};
        to += lanes != 0;
    }
    return to;
}

/* One loop for all the blocks, since the processor cannot guess how many units each has. */
static uint32_t list_sifted(const ct_world *world, const Sifted *end) {
    uint32_t *to = world->scratch.near;
    for (Sifted *at = world->index.sifted; at < end; to++) {
        *to = at->units[first_lane(at->lanes)];
        cti_prefetch(cti_details(world, *to));
        at->lanes &= at->lanes - 1;
        at += !at->lanes;
    }
    return (uint32_t)(to - world->scratch.near);
}

uint32_t cti_find_roughly(ct_world *world, Bounds bounds, bool bodies, Side side, uint32_t of) {
    const Index *index = &world->index;
    uint32_t units = world->state->pools[POOL_UNITS].high;
    Sifted *to = index->sifted;
    if (units <= FEW_UNITS) return scan_all(world, bounds, bodies);
    tune_index(world, breadth_of(widen(bounds, bodies ? index->reach : 0)));
    Bounds wide = widen(bounds, bodies ? index->reach : 0);
    uint64_t low[] = {fine_steps(index, wide.low.x), fine_steps(index, wide.low.y), fine_steps(index, wide.low.z)};
    uint64_t high[] = {fine_steps(index, wide.high.x), fine_steps(index, wide.high.y), fine_steps(index, wide.high.z)};
    uint64_t cells = 1, most_cells = units < 1 << (CELL_BITS - 1) ? units : 1 << (CELL_BITS - 1);
    for (int axis = 0; axis < 3; axis++) {
        if (low[axis] < index->low[axis]) low[axis] = index->low[axis];
        if (high[axis] > index->high[axis]) high[axis] = index->high[axis];
        if (low[axis] > high[axis]) return 0;
        cells *= (high[axis] >> FINE_BITS) - (low[axis] >> FINE_BITS) + 1;
        if (cells > most_cells) return scan_all(world, bounds, bodies);
    }
    uint64_t team = team_byte(cti_details(world, of)->team);
    bool for_enemies = of && team != ODD_TEAM && (side == SIDE_USUAL || side == SIDE_ENEMIES);
    Sieve sieve = {.team = team * EACH_LANE,
                   .if_same = for_enemies ? 0 : LANE_TOPS,
                   .if_other = side == SIDE_ALLIES ? 0 : LANE_TOPS};
    for (uint64_t y = low[1] >> FINE_BITS; y <= high[1] >> FINE_BITS; y++) {
        sieve.y = range_in_cell(y, low[1], high[1]);
        for (uint64_t x = low[0] >> FINE_BITS; x <= high[0] >> FINE_BITS; x++) {
            sieve.x = range_in_cell(x, low[0], high[0]);
            for (uint64_t z = low[2] >> FINE_BITS; z <= high[2] >> FINE_BITS; z++) {
                sieve.z = range_in_cell(z, low[2], high[2]);
                to = sift_cell(index, cell_number(x, y, z), &sieve, to);
            }
        }
    }
    return list_sifted(world, to);
}

uint32_t cti_find_near(ct_world *world, Bounds bounds, bool bodies, Side side, uint32_t of) {
    uint32_t *units = world->scratch.near, count = 0;
    for (uint32_t i = 0, rough = cti_find_roughly(world, bounds, bodies, side, of); i < rough; i++) {
        units[count] = units[i];
        count += may_reach(cti_details(world, units[count]), bounds, bodies);
    }
    return count;
}
