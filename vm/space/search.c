/* Searches for units by shape, side, kind and state, and puts them in order. */
#include "space.h"

bool cti_is_on_side(const ct_world *world, uint32_t unit, Side side, uint32_t of) {
    switch (side) {
    case SIDE_USUAL:
    case SIDE_ENEMIES: return !of || cti_details(world, unit)->team != cti_details(world, of)->team;
    case SIDE_ALLIES: return of && cti_details(world, unit)->team == cti_details(world, of)->team;
    case SIDE_OTHERS: return unit != of;
    case SIDE_SELF: return unit == of;
    default: return side == SIDE_EVERYONE;
    }
}

static bool is_found_before(const Found *a, const Found *b) {
    if (a->key != b->key) return a->key < b->key;
    return a->box_age != b->box_age ? a->box_age < b->box_age : a->unit_age < b->unit_age;
}

CT_INLINE void sort_at_gap(Found *found, uint32_t count, uint32_t gap) {
    for (uint32_t i = gap; i < count; i++) {
        if (CT_LIKELY(found[i - gap].key < found[i].key)) continue;
        Found held = found[i];
        uint32_t at = i;
        for (; at >= gap && is_found_before(&held, &found[at - gap]); at -= gap) found[at] = found[at - gap];
        found[at] = held;
    }
}

/* Shell's sort, since qsort may allocate. */
void cti_sort_found(Found *found, uint32_t count) {
    uint32_t gap = 1;
    while (gap < count / 9) gap = 3 * gap + 1;
    for (; gap; gap /= 3) sort_at_gap(found, count, gap);
}

enum { MOST_RANKED = 64, RANKED_AT_ONCE = 8 };

/* The first digits of a key, as a number that is in the same order. Its place in the list breaks ties. */
static int32_t rough_key(double key, uint32_t place) {
    int32_t size = (int32_t)((ct_value){.num = key}.bits >> 32 & (INT32_MAX - (MOST_RANKED - 1)));
    return (key < 0 ? -size : size) + (int32_t)place;
}

/* Makes `found` of the units in `near` and their `keys`. For a short list, it finds each one's place by counting those
 * before it: that has no branch to guess wrong, and C compilers make vector instructions of it. */
static void put_in_order(ct_world *world, uint32_t count) {
    const Scratch *scratch = &world->scratch;
    int32_t rough[MOST_RANKED + RANKED_AT_ONCE], places[MOST_RANKED + RANKED_AT_ONCE];
    bool is_short = count <= MOST_RANKED;
    if (is_short) {
        for (uint32_t i = 0; i < count; i++) rough[i] = rough_key(scratch->keys[i], i);
        memset(rough + count, 0, RANKED_AT_ONCE * sizeof *rough);
        for (size_t first = 0; first < count; first += RANKED_AT_ONCE) {
            const int32_t *own = rough + first;
            int32_t low[RANKED_AT_ONCE / 2] = {0}, high[RANKED_AT_ONCE / 2] = {0};
            for (size_t other = 0; other < count; other++) {
                for (int i = 0; i < RANKED_AT_ONCE / 2; i++) low[i] += rough[other] < own[i];
                for (int i = 0; i < RANKED_AT_ONCE / 2; i++) high[i] += rough[other] < own[RANKED_AT_ONCE / 2 + i];
            }
            memcpy(places + first, low, sizeof low);
            memcpy(places + first + RANKED_AT_ONCE / 2, high, sizeof high);
        }
    }
    for (uint32_t i = 0; i < count; i++)
        scratch->found[is_short ? (uint32_t)places[i] : i] = (Found){
            .key = scratch->keys[i], .unit_age = cti_details(world, scratch->near[i])->age, .unit = scratch->near[i]};
    if (is_short)
        sort_at_gap(scratch->found, count, 1);
    else
        cti_sort_found(scratch->found, count);
}

static bool passes_filters(const ct_world *world, const Search *search, uint32_t unit) {
    return unit != search->except && cti_is_on_side(world, unit, search->side, search->of) &&
           (!search->kind || cti_details(world, unit)->kind == search->kind) &&
           (!search->having || cti_has_state(world, unit, search->having)) &&
           (!search->lacking || !cti_has_state(world, unit, search->lacking));
}

static double sort_key(const ct_world *world, const Search *search, uint32_t unit, double distance) {
    switch (search->order) {
    case ORDER_NEAREST: return distance;
    case ORDER_FARTHEST: return -distance;
    case ORDER_LOWEST: return search->by ? *cti_value(world, unit, search->by) : 0;
    case ORDER_HIGHEST: return search->by ? -*cti_value(world, unit, search->by) : 0;
    case ORDER_NEWEST: return -(double)cti_details(world, unit)->age;
    default: return 0;
    }
}

CT_APART static bool is_touched(const ct_world *world, const Search *search, uint32_t unit, double distance) {
    if (!search->by_centres) return cti_touches_unit(world, &search->shape, NULL, unit, NULL);
    if (search->shape.form == SHAPE_SPHERE) return distance <= search->shape.size.x;
    Shape centre = cti_sphere(cti_details(world, unit)->position, 0);
    return cti_shapes_touch(&search->shape, &centre);
}

/* Keeps those of `near` that pass, with their distances as their keys. Returns how many. Between two spheres, the
 * distance decides, unless it is so near the edge that the tolerance does. */
static uint32_t keep_touched(const ct_world *world, const Search *search, uint32_t near) {
    uint32_t *units = world->scratch.near, count = 0;
    double *keys = world->scratch.keys, radius = search->shape.size.x;
    const ct_vec centre = search->shape.centre;
    bool is_simple = search->shape.form == SHAPE_SPHERE && !search->by_centres;
    double extent = fabs(centre.x) + fabs(centre.y) + fabs(centre.z);
    for (uint32_t i = 0; i < near; i++) {
        uint32_t unit = units[count] = units[i];
        const Details *details = cti_details(world, unit);
        double distance = keys[count] = cti_distance(centre, details->position), reach = radius + details->radius;
        if (CT_LIKELY(is_simple && !details->hurtboxes && fabs(distance - reach) > cti_product(reach + extent, 1e-8)))
            count += distance < reach;
        else
            count += is_touched(world, search, unit, distance);
    }
    return count;
}

static uint32_t keep_wanted(const ct_world *world, const Search *search, uint32_t near) {
    uint32_t *units = world->scratch.near, count = 0;
    if (search->side <= SIDE_ENEMIES && search->of &&
        !(search->except | search->kind | search->having | search->lacking)) {
        int32_t team = cti_details(world, search->of)->team;
        for (uint32_t i = 0; i < near; i++)
            units[count] = units[i], count += cti_details(world, units[count])->team != team;
        return count;
    }
    for (uint32_t i = 0; i < near; i++) units[count] = units[i], count += passes_filters(world, search, units[count]);
    return count;
}

uint32_t cti_search(ct_world *world, const Search *search) {
    if (search->shape.form == SHAPE_NOTHING) return 0;
    uint32_t count = (search->shape.form == SHAPE_SPHERE ? cti_find_roughly : cti_find_near)(
        world, cti_shape_bounds(&search->shape), !search->by_centres, search->side, search->of);
    count = keep_touched(world, search, keep_wanted(world, search, count));
    for (uint32_t i = 0; search->order != ORDER_NEAREST && i < count; i++)
        world->scratch.keys[i] = sort_key(world, search, world->scratch.near[i], world->scratch.keys[i]);
    put_in_order(world, count);
    return count;
}

bool cti_push_found(ct_world *world, uint32_t count) {
    ct_value *cells = cti_push(world, count);
    for (uint32_t i = 0; cells && i < count; i++) {
        uint32_t unit = world->scratch.found[i].unit;
        cells[i] = cti_unit_value(world, unit);
        cti_prefetch(cti_value(world, unit, 1)); /* a script that looks for units is about to act on them */
    }
    return cells;
}
