/* Decision points. A cast numbers them as it reaches them, which is the same on the server and on its followers, so a
 * decision has a place of its own whenever and however often it arrives. The library makes the timeline hold, and jump.
 */
#include "follow.h"

enum { MOST_POINTS_AT_ONCE = 256 };

static ct_value *point_at(const ct_world *world, const Task *trail, uint64_t index) {
    return cti_trail(world, trail) + TRAIL_POINTS + index * POINT_CELLS;
}

/* NULL if it has no cells. */
static ct_value *find_point(const ct_world *world, const Task *trail, uint64_t serial) {
    uint64_t index = serial - 1 - cti_trail(world, trail)[TRAIL_FORGOTTEN].bits;
    return index < cti_point_count(trail) ? point_at(world, trail, index) : NULL;
}

/* How many of the first points are over, and were left before this instant. */
static uint32_t points_behind(const ct_world *world, const Task *trail) {
    const ct_value *cells = cti_trail(world, trail);
    uint32_t count = 0;
    while (count < cti_point_count(trail) && cells[TRAIL_FORGOTTEN].bits + count < cells[TRAIL_REACHED].bits &&
           !(point_at(world, trail, count)->bits & POINT_HOLDS) &&
           point_at(world, trail, count)[POINT_REACHED_AT].time < cti_cast_position(world, trail))
        count++;
    return count;
}

/* This may move the trail's cells. One that is moved by hand keeps what it can, for when it is played again. */
static ct_value *make_point(ct_world *world, Task *trail, uint64_t serial) {
    if (find_point(world, trail, serial)) return find_point(world, trail, serial);
    const ct_value *cells = cti_trail(world, trail);
    uint64_t needed = serial - cells[TRAIL_FORGOTTEN].bits;
    uint32_t dropped =
        cells[TRAIL_TRAITS].bits & TRAIL_MANUAL && needed <= MOST_POINTS ? 0 : points_behind(world, trail);
    if (needed - dropped > MOST_POINTS) return NULL;
    uint32_t count = 2;
    while (count < needed - dropped) count *= 2;
    uint32_t moved = cti_take_cells(world, TRAIL_POINTS + count * POINT_CELLS);
    if (!moved) return NULL;
    cti_copy_cells(world->cells + moved, cells, TRAIL_POINTS);
    cti_copy_cells(world->cells + moved + TRAIL_POINTS, point_at(world, trail, dropped),
                   (size_t)(cti_point_count(trail) - dropped) * POINT_CELLS);
    cti_give_back_cells(world, trail->slots, trail->count);
    trail->slots = moved;
    trail->count = TRAIL_POINTS + count * POINT_CELLS;
    cti_trail(world, trail)[TRAIL_FORGOTTEN].bits += dropped;
    return find_point(world, trail, serial);
}

uint32_t cti_reach_point(ct_world *world, Live *cast) {
    Task *trail = cti_own_trail(world, cast);
    if (!trail) return 0;
    uint64_t serial = cti_trail(world, trail)[TRAIL_REACHED].bits + 1;
    const ct_value *earlier = find_point(world, trail, serial - MOST_POINTS_AT_ONCE);
    bool spins = earlier && earlier[POINT_REACHED_AT].time == cti_cast_position(world, trail);
    ct_value *point = spins || serial > UINT32_MAX ? NULL : make_point(world, trail, serial);
    if (!point) {
        cti_fault(world, spins ? "a cast keeps reaching points without time passing" : "no room for another point");
        return 0;
    }
    point[POINT_TRAITS].bits |= POINT_HOLDS;
    point[POINT_REACHED_AT].time = cti_cast_position(world, trail);
    cti_trail(world, trail)[TRAIL_REACHED].bits = serial;
    cti_set_timer(world, trail, world->state->now);
    return (uint32_t)serial;
}

static void announce_decision(ct_world *world, const Task *trail, const ct_value *point) {
    const ct_value *cells = cti_trail(world, trail);
    uint64_t serial = cells[TRAIL_FORGOTTEN].bits + (uint64_t)(point - point_at(world, trail, 0)) / POINT_CELLS + 1;
    const ct_value fields[] = {cti_unit_value(world, trail->unit),
                               {.bits = trail->code},
                               cells[TRAIL_CAST],
                               cells[TRAIL_STARTED],
                               {.num = (double)serial},
                               {.bits = point[POINT_TRAITS].bits & POINT_VERDICT},
                               point[POINT_TO],
                               point[POINT_WAITED]};
    cti_emit_role(world, CT_ROLE_POINT_DECIDED, cti_cast_on(world, trail), fields);
}

static void decide_now(const ct_world *world, const Task *trail, ct_value *point) {
    point[POINT_WAITED].time = cti_clamp_time(cti_cast_position(world, trail) - point[POINT_REACHED_AT].time);
}

static void go_on_unbidden(ct_world *world, const Task *trail, ct_value *point) {
    point[POINT_TRAITS].bits = POINT_DECIDED | CT_VERDICT_GO_ON;
    point[POINT_TO].time = 0;
    decide_now(world, trail, point);
    announce_decision(world, trail, point);
}

/* If the server's cast went on with no decision, as when a point loses a race, its followers must still be told. */
void cti_leave_point(ct_world *world, const Live *cast, uint32_t serial) {
    Task *trail = cti_trail_of(world, cast);
    ct_value *point = trail ? find_point(world, trail, serial) : NULL;
    if (!point || !(point[POINT_TRAITS].bits & POINT_HOLDS)) return;
    point[POINT_TRAITS].bits &= ~(uint64_t)POINT_HOLDS;
    if (cast->flags & CAST_STANDS) cti_ask_trail(world, trail, false);
    if (!(cast->flags & (CAST_FOLLOWS | LIVE_ENDED))) go_on_unbidden(world, trail, point);
}

static ct_value *first_undecided(const ct_world *world, const Task *trail) {
    for (uint32_t i = 0; i < cti_point_count(trail); i++)
        if ((point_at(world, trail, i)->bits & (POINT_HOLDS | POINT_DECIDED)) == POINT_HOLDS)
            return point_at(world, trail, i);
    return NULL;
}

bool cti_lacks_decision(const ct_world *world, const Task *trail) { return first_undecided(world, trail); }

ct_result cti_note_decision(ct_world *world, Task *trail, const ct_decision *decision) {
    const ct_value *cells = cti_trail(world, trail);
    bool is_own = !(cells[TRAIL_TRAITS].bits & TRAIL_FOLLOWS), is_ahead = decision->serial > cells[TRAIL_REACHED].bits;
    bool may_change = is_ahead && cells[TRAIL_TRAITS].bits & TRAIL_MANUAL;
    ct_value *point = !decision->serial ? first_undecided(world, trail)
                      : is_ahead        ? make_point(world, trail, decision->serial)
                                        : find_point(world, trail, decision->serial);
    if (!point) return is_ahead ? CT_ERROR_FULL : CT_REFUSED;
    uint64_t traits = point[POINT_TRAITS].bits;
    ct_time to = decision->verdict == CT_VERDICT_JUMP ? decision->to : 0;
    /* A server whose time has gone back may decide otherwise the second time. */
    bool is_news = !(traits & POINT_DECIDED) ||
                   (may_change && ((traits & POINT_VERDICT) != decision->verdict || point[POINT_TO].time != to ||
                                   point[POINT_WAITED].time != decision->waited));
    if (!is_news || (!is_ahead && !(traits & POINT_HOLDS))) return CT_REFUSED;
    point[POINT_TRAITS].bits = (traits & POINT_HOLDS) | POINT_DECIDED | decision->verdict;
    point[POINT_TO].time = to;
    point[POINT_WAITED].time = decision->waited;
    if (is_own && !is_ahead) decide_now(world, trail, point);
    return CT_OK;
}

ct_time cti_carry_out_decision(ct_world *world, const Task *trail) {
    ct_time next = CT_FOREVER, position = cti_cast_position(world, trail);
    for (uint32_t i = 0; i < cti_point_count(trail); i++) {
        ct_value *point = point_at(world, trail, i);
        if (~point[POINT_TRAITS].bits & (POINT_HOLDS | POINT_DECIDED)) continue;
        ct_time due = cti_time_sum(point[POINT_REACHED_AT].time, point[POINT_WAITED].time);
        if (due < next) next = due;
        if (due > position) continue;
        point[POINT_TRAITS].bits &= ~(uint64_t)POINT_HOLDS;
        announce_decision(world, trail, point);
        return position;
    }
    return next;
}

void cti_give_up_points(ct_world *world, const Task *trail) {
    for (uint32_t i = 0; cti_cast_on(world, trail)->kind && i < cti_point_count(trail); i++)
        if (point_at(world, trail, i)->bits & POINT_HOLDS) go_on_unbidden(world, trail, point_at(world, trail, i));
}

void cti_rewind_points(ct_world *world, const Task *trail) {
    ct_value *cells = cti_trail(world, trail);
    for (uint32_t i = 0; i < cti_point_count(trail); i++)
        point_at(world, trail, i)->bits &= cells[TRAIL_FORGOTTEN].bits ? 0 : ~(uint64_t)POINT_HOLDS;
    cells[TRAIL_REACHED].bits = cells[TRAIL_FORGOTTEN].bits = 0;
}
