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

/* Shell's sort, since qsort may allocate. */
void cti_sort_found(Found *found, uint32_t count) {
    uint32_t gap = 1;
    while (gap < count / 9) gap = 3 * gap + 1;
    for (; gap; gap /= 3)
        for (uint32_t i = gap; i < count; i++) {
            Found held = found[i];
            uint32_t at = i;
            for (; at >= gap && is_found_before(&held, &found[at - gap]); at -= gap) found[at] = found[at - gap];
            found[at] = held;
        }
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

uint32_t cti_search(ct_world *world, const Search *search) {
    const Shape *shape = &search->shape;
    uint32_t count = 0;
    if (shape->form == SHAPE_NOTHING) return 0;
    for (uint32_t i = 0, near = cti_find_near(world, cti_shape_bounds(shape), !search->by_centres); i < near; i++) {
        uint32_t unit = world->scratch.near[i];
        if (!passes_filters(world, search, unit)) continue;
        const Details *details = cti_details(world, unit);
        double distance = cti_distance(shape->centre, details->position);
        Shape centre = cti_sphere(details->position, 0);
        bool touches = !search->by_centres           ? cti_touches_unit(world, shape, NULL, unit, NULL)
                       : shape->form == SHAPE_SPHERE ? distance <= shape->size.x
                                                     : cti_shapes_touch(shape, &centre);
        if (touches)
            world->scratch.found[count++] =
                (Found){.key = sort_key(world, search, unit, distance), .unit_age = details->age, .unit = unit};
    }
    cti_sort_found(world->scratch.found, count);
    return count;
}

bool cti_push_found(ct_world *world, uint32_t count) {
    ct_value *cells = cti_push(world, count);
    for (uint32_t i = 0; cells && i < count; i++) cells[i] = cti_unit_value(world, world->scratch.found[i].unit);
    return cells;
}
