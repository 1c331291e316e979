/* What the files about space offer each other: movement, the index, rigs, boxes, hits, projectiles and fields. */
#ifndef CT_SPACE_H
#define CT_SPACE_H

#include "../world/runtime.h"

/* ---- motion.c ---- */

#define MOVING_UNITS(world) &(world)->state->moving, &(world)->details->moving, sizeof(Details)

static inline Pose cti_unit_pose(const ct_world *world, uint32_t unit) {
    const Details *details = cti_details(world, unit);
    return (Pose){details->position, cti_looking(unit ? details->facing : FORWARD)};
}

/* Puts a unit somewhere, asking nobody. Its boxes sweep there, unless it `jumps`. */
void cti_put(ct_world *world, uint32_t unit, ct_vec position, bool jumps);

/* Moves a unit for the script on `frame`, unless it is in another's hands or a handler refuses. */
bool cti_move(ct_world *world, const Task *frame, uint32_t unit, ct_vec to);
void cti_face(ct_world *world, uint32_t unit, ct_vec direction);

/* Faces a direction, but stays upright. */
void cti_turn_to(ct_world *world, uint32_t unit, ct_vec direction);

/* With a `pace`, the velocity is a multiple of that attribute, and is nothing while a state blocks the tag. */
void cti_set_velocity(ct_world *world, uint32_t unit, ct_vec velocity, uint32_t pace, uint32_t tag);
ct_vec cti_velocity(const ct_world *world, uint32_t unit);

/* Counts the way that a unit has come at its present velocity, before that changes. The next step moves it. */
void cti_count_way(ct_world *world, uint32_t unit);
void cti_move_units(ct_world *world);
bool cti_take_reins(ct_world *world, Task *frame, uint32_t unit, double priority);
void cti_drop_reins(ct_world *world, const Hold *hold);

/* ---- index.c ---- */

/* In the order of the library's enum. */
typedef enum Side {
    SIDE_USUAL,
    SIDE_ENEMIES,
    SIDE_ALLIES,
    SIDE_OTHERS,
    SIDE_EVERYONE,
    SIDE_SELF,
    SIDE_TARGET,
    SIDE_NOBODY
} Side;

/* Lists in `scratch.near` every living unit whose centre, or with `bodies` any part, may be within bounds, and
 * that may be on a side of the unit `of`. Some may not be, and the order means nothing. */
uint32_t cti_find_near(ct_world *world, Bounds bounds, bool bodies, Side side, uint32_t of);

/* The same, but with some that are just outside. Which, depends on the grid, so no test may accept any of those. */
uint32_t cti_find_roughly(ct_world *world, Bounds bounds, bool bodies, Side side, uint32_t of);

/* Called when a unit has appeared, moved, grown, changed its team or died. */
void cti_reindex(ct_world *world, uint32_t unit);

/* ---- search.c ---- */

/* In the order of the library's enum. */
typedef enum Order { ORDER_NEAREST, ORDER_FARTHEST, ORDER_LOWEST, ORDER_HIGHEST, ORDER_OLDEST, ORDER_NEWEST } Order;

typedef struct Search {
    Shape shape;
    Side side;
    Order order;
    uint32_t of; /* whose enemies or allies */
    uint32_t by; /* the attribute that is lowest or highest */
    uint32_t except, having, lacking, kind;
    bool by_centres;
} Search;

bool cti_is_on_side(const ct_world *world, uint32_t unit, Side side, uint32_t of);

/* Leaves the units in `scratch.found`, in order, the oldest of equals first. Returns how many. */
uint32_t cti_search(ct_world *world, const Search *search);

/* Pushes the handles of the first of them, and returns whether there was room. */
bool cti_push_found(ct_world *world, uint32_t count);
void cti_sort_found(Found *found, uint32_t count);

/* ---- aim.c ---- */

/* Checks an aim, or finds one, and leaves it as the kind that the skill takes. */
ct_cast_answer cti_check_aim(ct_world *world, Live *cast, Aim *aim);
void cti_take_aim(ct_world *world, Live *cast, Aim aim);
Aim cti_aim_of(const ct_world *world, const Live *cast);

/* The first fair target in range, in an Order, within a cone of degrees around where the caster faces; or 0. */
uint32_t cti_pick_target(ct_world *world, Live *cast, uint32_t order, uint32_t by, double cone);

/* What a cast is aimed at, or where a projectile or field is and which way it faces. */
ct_vec cti_point_of(ct_world *world, Live *live);
ct_vec cti_direction_of(const ct_world *world, const Live *live);
uint64_t cti_target_of(const ct_world *world, const Live *live);

/* ---- rig.c ---- */

#define NO_SUCH_SOCKET "this unit has no rig with a node of that name"

/* The node, or the motion, of the unit's rig with a name; or 0. */
uint32_t cti_find_motion(const ct_world *world, uint32_t unit, uint32_t name);
uint32_t cti_find_node(const ct_world *world, uint32_t unit, uint32_t name);

/* Where it is, from the unit's point of view. What is `ending` now sees a motion that has just ended too. */
Pose cti_node_pose(const ct_world *world, uint32_t unit, uint32_t node, bool ending);
bool cti_is_in_ending_clip(const ct_world *world, const Task *frame);
bool cti_hold_pose(ct_world *world, Task *frame, uint32_t unit, uint32_t name, double speed, bool loops);
void cti_drop_pose(ct_world *world, const Hold *hold);

/* ---- box.c ---- */

static inline Box *cti_box(const ct_world *world, uint32_t index) { return (Box *)world->records[POOL_BOXES] + index; }
static inline uint32_t cti_box_index(const ct_world *world, const Box *box) {
    return (uint32_t)(box - cti_box(world, 0));
}
static inline Live *cti_live_of_box(const ct_world *world, const Box *box) {
    return cti_live(world, cti_task(world, box->task)->live);
}
#define TESTED_BOXES(world) &(world)->state->tested, &cti_box(world, 0)->tested, sizeof(Box)

#define DUE_BOXES(world) &(world)->state->due, &cti_box(world, 0)->due, sizeof(Box)

/* A box that `frame` holds, on a unit or on none. NULL after a fault, or if the frame is closed. */
Box *cti_new_box(ct_world *world, Task *frame, BoxRole role, uint32_t unit);

typedef struct Opening {
    Shape shape;
    Side side;
    uint32_t socket, group; /* strings */
    ct_time interval;
    bool replaces;
} Opening;

bool cti_open_box(ct_world *world, Task *frame, BoxRole role, const Opening *opening);

/* Changes the nearest box around a frame. Unless it `glides`, the change itself is not swept. */
void cti_reshape(ct_world *world, const Task *frame, const Shape *shape, bool glides);

/* Has the nearest hitbox tested as it is now, though it changes again at this instant. False after a fault. */
bool cti_leave_trace(ct_world *world, const Task *frame);

/* Brings the boxes that have just ended in a Live up to date with a last move. */
void cti_move_ended_boxes(ct_world *world, uint32_t live);

/* Keeps the intervals of the boxes in a timeline, which is about to change to the world's clock. */
void cti_shift_marks(ct_world *world, Task *timeline);

/* Has a box tested at this instant, and on each step from now on. */
void cti_test_soon(ct_world *world, Box *box);
void cti_keep_testing(ct_world *world, Box *box);
void cti_box_closed(ct_world *world, Box *box, ct_reason reason);
void cti_release_box(ct_world *world, Box *box);
void cti_unlink_box(ct_world *world, uint32_t *list, const Box *box);

/* Works out again how far from its centre a unit can be hit. */
void cti_measure_reach(ct_world *world, uint32_t unit);

/* Lets the groups of a timeline hit anew. */
void cti_drop_groups(ct_world *world, Task *timeline);

Pose cti_holder_pose(const ct_world *world, const Box *box);
Shape cti_world_shape(const ct_world *world, const Box *box);

/* Whether a shape, swept from a pose or standing still, touches a unit's body. `fraction` may be NULL. */
bool cti_touches_unit(const ct_world *world, const Shape *shape, const Pose *from, uint32_t unit, double *fraction);

/* Where a unit's body is first met on the way to it from a point. */
ct_vec cti_point_on_unit(const ct_world *world, uint32_t unit, ct_vec from);

/* A box's memory of the units that it has hit, or that are inside it. */
Hold *cti_find_mark(const ct_world *world, const Box *box, uint32_t unit);
Hold *cti_add_mark(ct_world *world, const Box *box, uint32_t unit);
void cti_forget(ct_world *world, const Box *box, uint32_t spared);
static inline uint32_t cti_marked_unit(const ct_world *world, const Hold *mark) {
    return cti_resolve(world, POOL_UNITS, (uint64_t)mark->key << 32 | mark->unit);
}

/* Afterwards `scratch.seen[unit]` is the mark of each unit that has one. Call it again, with `false`, when done. */
void cti_show_marks(ct_world *world, const Box *box, bool shown);

/* ---- hit.c ---- */

#define LINGERING_HOOKS(world) &(world)->state->lingering, STEP_LINKS(world)

void cti_add_box_hook(ct_world *world, Hold *hold);

/* Returns whether the hook is kept until this instant's hits are delivered. */
bool cti_box_hook_lingers(ct_world *world, Hold *hold, ct_reason reason);

/* Runs a Live's hooks of one kind, oldest first. What they attach goes to `visit`. */
void cti_run_box_hooks(ct_world *world, const Live *live, Hook hook, ct_value argument, uint64_t visit);

/* Asks the handlers, which may ask the game, whether something at `from` can reach a unit. */
bool cti_may_hit(ct_world *world, Live *cause, uint32_t unit, ct_vec from);
bool cti_is_fresh(const ct_world *world, const Box *box, uint32_t unit);
void cti_add_hit(ct_world *world, const Box *box, uint32_t unit, double distance, double flown);
void cti_deliver_hit(ct_world *world, Box *box, uint32_t unit, ct_vec point);

/* Makes the tests that are due, and then delivers what they found. Returns whether there were any. */
bool cti_test_hits(ct_world *world);

/* ---- effect.c: what projectiles and fields share ---- */

typedef struct Launch {
    LiveKind kind;
    uint32_t definition, source, unit; /* a projectile's target, or the unit that a field is around */
    ct_vec from, direction, to;
    bool has_end;
    const ct_value *arguments;
    Live *cause;
    Task *holder;
} Launch;

/* Returns its handle, or 0 after a fault. */
uint64_t cti_launch(ct_world *world, const Launch *launch);

static inline bool cti_is_effect(const Live *live) { return live->kind == LIVE_PROJECTILE || live->kind == LIVE_FIELD; }

/* Record 0 if the Live is neither. */
static inline Box *cti_effect_box(const ct_world *world, const Live *live) {
    return cti_box(world, cti_is_effect(live) ? cti_extras(world, live)->box : 0);
}
ct_vec cti_effect_position(const ct_world *world, const Box *box);
ct_vec cti_effect_direction(const ct_world *world, const Box *box);
void cti_announce_effect(ct_world *world, Role role, const Box *box, ct_value detail);
void cti_begin_effect(ct_world *world, Box *box, Role role, ct_time duration);
void cti_effect_closing(ct_world *world, Live *live, ct_reason reason);

/* ---- projectile.c ---- */

/* In the order of the library's enums. */
typedef enum Path { PATH_STRAIGHT, PATH_PARABOLA, PATH_HOMING, PATH_BEZIER, PATH_INSTANT } Path;
typedef enum Homeward { RETURNS_NEVER, RETURNS_TO_START, RETURNS_TO_CASTER } Homeward;
typedef enum WhenLost { LOST_FIZZLE, LOST_FLY_ON, LOST_RETARGET } WhenLost;

/* Starts a projectile whose flight is filled in. `bends` are a curve's inner points, as offsets from its two ends. */
void cti_take_off(ct_world *world, Box *box, double height, const ct_vec bends[2]);
void cti_fly(ct_world *world, Box *box);
void cti_fly_all(ct_world *world);
void cti_expire_flight(ct_world *world, Box *box);
void cti_find_projectile_hits(ct_world *world, Box *box);
void cti_projectile_hits(ct_world *world, Box *box, uint32_t unit, double flown);
void cti_projectile_tested(ct_world *world, Box *box);

/* Sends it after a unit, to a point, or with neither, back. It first finishes the way that it has flown until now. */
void cti_order_flight(ct_world *world, Box *box, Aim order);
void cti_set_flight_speed(ct_world *world, Box *box, double speed);

/* ---- field.c ---- */

/* Pushes the handles of the units that a field reaches now, nearest first. */
bool cti_push_inside(ct_world *world, const Box *box);

/* Finds who has come in, as hits, and notes who has stayed. */
void cti_find_visitors(ct_world *world, Box *box);
void cti_visitor_enters(ct_world *world, Box *box, uint32_t unit);

/* Sees off those that the last test did not find, or everyone. */
void cti_see_visitors_off(ct_world *world, Box *box, bool everyone);
void cti_end_fields_around(ct_world *world, uint32_t unit);

#endif
