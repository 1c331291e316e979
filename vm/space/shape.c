#include "shape.h"

#include "convex.h"

#include <float.h>
#include <string.h>

_Static_assert(sizeof(Shape) == SHAPE_CELLS * sizeof(ct_value), "a shape is its cells");

/* Beyond any world, and small enough that no product of a few lengths overflows. */
#define LARGEST_SIZE 1e30

/* The most that a turn is cut into, which is about a third of a degree each for half a circle. */
enum { TURN_PIECES = 512 };

static double lesser_of(double a, double b) { return b < a ? b : a; }
static double greater_of(double a, double b) { return b > a ? b : a; }
static double size_up_to(double size, double most) { return size > 0 ? lesser_of(size, most) : 0; }
static double sum_of_sizes(ct_vec v) { return fabs(v.x) + fabs(v.y) + fabs(v.z); }

static bool is_finite_pose(Pose pose) {
    Rotation rotation = pose.rotation;
    return cti_is_finite_vec(pose.position) && cti_is_finite_vec((ct_vec){rotation.x, rotation.y, rotation.z}) &&
           cti_is_finite(rotation.w);
}

static Pose pose_of_shape(const Shape *shape) { return (Pose){shape->centre, shape->rotation}; }
static Shape no_shape(void) { return (Shape){.form = SHAPE_NOTHING, .rotation = NO_ROTATION}; }

Shape cti_read_shape(const ct_value *cells) {
    Shape shape;
    memcpy(&shape, cells, sizeof shape);
    if (shape.form >= SHAPE_FORM_COUNT || !is_finite_pose(pose_of_shape(&shape)) || !cti_is_finite_vec(shape.size))
        return no_shape();
    shape.size = (ct_vec){size_up_to(shape.size.x, LARGEST_SIZE), size_up_to(shape.size.y, LARGEST_SIZE),
                          size_up_to(shape.size.z, shape.form == SHAPE_SECTOR ? 360 : LARGEST_SIZE)};
    shape.rotation = shape.form == SHAPE_BOX ? NO_ROTATION : cti_normal_rotation(shape.rotation);
    return shape;
}

static bool can_turn(const Shape *shape) { return shape->form >= SHAPE_ORIENTED_BOX; }

Shape cti_place_shape(const Shape *shape, Pose holder) {
    Shape placed = *shape;
    placed.centre = cti_plus(holder.position, cti_rotate(holder.rotation, shape->centre));
    if (can_turn(shape)) placed.rotation = cti_normal_rotation(cti_compose(holder.rotation, shape->rotation));
    return cti_is_finite_vec(placed.centre) ? placed : no_shape();
}

/* ---- Measures ---- */

static bool is_endless_shape(const Shape *shape) { return shape->form == SHAPE_SECTOR && shape->size.y == 0; }

static double margin_of_shape(const Shape *shape) {
    return shape->form == SHAPE_SPHERE || shape->form == SHAPE_CAPSULE ? shape->size.x : 0;
}

/* How far from the centre the core reaches, leaving an endless axis aside. */
static double core_reach(const Shape *shape) {
    switch (shape->form) {
    case SHAPE_SPHERE: return 0;
    case SHAPE_CAPSULE: return cti_product(shape->size.z, 0.5);
    case SHAPE_SECTOR: return cti_length((ct_vec){shape->size.x, cti_product(shape->size.y, 0.5), 0});
    default: return cti_product(cti_length(shape->size), 0.5);
    }
}

static double whole_reach(const Shape *shape) { return core_reach(shape) + margin_of_shape(shape); }

/* A position counts for less than a size, so that small shapes stay sharp far from the origin. */
static double position_tolerance(ct_vec position) { return cti_product(sum_of_sizes(position), 1e-12); }

/* A pair's tolerance is the sum of these, so that each shape's bounds can hold its share. */
static double shape_tolerance(const Shape *shape) {
    return cti_product(whole_reach(shape), 1e-9) + position_tolerance(shape->centre);
}

/* ---- Convex parts ---- */

typedef struct ShapeParts {
    Convex parts[2];
    int count;
} ShapeParts;

static double without_dust(double component) { return fabs(component) < 1e-14 ? 0 : component; }

/* Exactly along an axis of the world if only rounding says otherwise, so that an endless sector keeps its bounds. */
static ct_vec upright_of(Rotation rotation) {
    ct_vec up = cti_rotate(rotation, (ct_vec){0, 1, 0});
    return (ct_vec){without_dust(up.x), without_dust(up.y), without_dust(up.z)};
}

/* Turns a wedge about its y by half its angle, so that one side lies where its middle was. */
static void swing_wedge(Convex *wedge, double sign) {
    ct_vec right = wedge->axes[0], ahead = wedge->axes[2];
    double sine = cti_product(wedge->sine, sign);
    wedge->axes[0] = cti_minus(cti_times(right, wedge->cosine), cti_times(ahead, sine));
    wedge->axes[2] = cti_plus(cti_times(ahead, wedge->cosine), cti_times(right, sine));
}

static void split_shape(const Shape *shape, Rotation rotation, ShapeParts *split) {
    Convex *part = &split->parts[0];
    *part = (Convex){.axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, .margin = margin_of_shape(shape)};
    split->count = 1;
    if (can_turn(shape)) {
        part->axes[1] = upright_of(rotation);
        part->axes[2] = cti_rotate(rotation, FORWARD);
        part->axes[0] = cti_cross(part->axes[1], part->axes[2]);
    }
    if (shape->form == SHAPE_BOX || shape->form == SHAPE_ORIENTED_BOX) part->half = cti_times(shape->size, 0.5);
    if (shape->form == SHAPE_CAPSULE) part->half.z = core_reach(shape);
    if (shape->form != SHAPE_SECTOR) return;

    bool is_convex = shape->size.z <= 180;
    double half_angle = cti_product(shape->size.z, is_convex ? 0.5 : 0.25);
    part->is_wedge = true;
    part->is_endless = is_endless_shape(shape);
    part->half = (ct_vec){shape->size.x, cti_product(shape->size.y, 0.5), 0};
    part->sine = cti_sine(half_angle, 0);
    part->cosine = cti_sine(half_angle, 1);
    if (is_convex) return;
    split->parts[split->count++] = *part;
    swing_wedge(&split->parts[0], -1);
    swing_wedge(&split->parts[1], 1);
}

static double contact_of_parts(const ShapeParts *mover, const ShapeParts *other, const Approach *approach) {
    double first = NO_CONTACT;
    for (int i = 0; i < mover->count; i++)
        for (int j = 0; j < other->count && first > 0; j++)
            first = lesser_of(first, cti_first_contact(&mover->parts[i], &other->parts[j], approach));
    return first;
}

/* ---- Straight sweeps ---- */

/* When a point first comes within `radius` of the origin. */
static double contact_with_ball(const Approach *approach, double radius) {
    double touching = radius + approach->tolerance;
    if (cti_length(approach->start) <= touching) return 0;
    double length = cti_length(approach->motion);
    if (!(length > 0)) return NO_CONTACT;
    ct_vec heading = cti_times(approach->motion, 1 / length);
    double ahead = -cti_dot(approach->start, heading);
    if (!(ahead > 0)) return NO_CONTACT;
    if (ahead >= length - approach->tolerance) {
        double at_end = cti_length(cti_plus(approach->start, approach->motion));
        if (at_end >= radius - approach->tolerance) return at_end <= touching ? 1 : NO_CONTACT;
    }
    /* Unlike the usual discriminant, this loses nothing on a long way to a small ball. */
    double aside = cti_length(cti_plus(approach->start, cti_times(heading, ahead)));
    if (!(aside <= touching)) return NO_CONTACT;
    double half_chord = aside < radius ? cti_square_root(cti_product(radius - aside, radius + aside)) : 0;
    return size_up_to((ahead - half_chord) / length, 1);
}

static Approach approach_between(const Shape *shape, ct_vec from, const Shape *other) {
    return (Approach){cti_minus(from, other->centre), cti_minus(shape->centre, from),
                      shape_tolerance(shape) + shape_tolerance(other) + position_tolerance(from)};
}

/* A cheap test by the spheres around them, whichever way they are turned. */
static bool stays_far_off(const Shape *shape, const Shape *other, const Approach *approach) {
    if (is_endless_shape(shape) || is_endless_shape(other)) return false;
    return contact_with_ball(approach, whole_reach(shape) + whole_reach(other)) > 1;
}

static double straight_contact(const Shape *shape, ct_vec from, const Shape *other) {
    Approach approach = approach_between(shape, from, other);
    if (shape->form == SHAPE_SPHERE && other->form == SHAPE_SPHERE)
        return contact_with_ball(&approach, shape->size.x + other->size.x);
    if (stays_far_off(shape, other, &approach)) return NO_CONTACT;
    ShapeParts mover, obstacle;
    split_shape(shape, shape->rotation, &mover);
    split_shape(other, other->rotation, &obstacle);
    return contact_of_parts(&mover, &obstacle, &approach);
}

bool cti_shapes_touch(const Shape *a, const Shape *b) {
    return a->form != SHAPE_NOTHING && b->form != SHAPE_NOTHING && straight_contact(a, a->centre, b) <= 1;
}

/* ---- Turning sweeps ---- */

typedef struct Turn {
    Rotation from;
    ct_vec axis;
    double radians; /* 0 if the sweep is straight */
} Turn;

static Rotation opposite_rotation(Rotation rotation) {
    return (Rotation){-rotation.x, -rotation.y, -rotation.z, rotation.w};
}

static Turn turn_of_sweep(const Shape *shape, Rotation from) {
    if (!can_turn(shape)) return (Turn){.radians = 0};
    from = cti_normal_rotation(from);
    Rotation change = cti_compose(shape->rotation, opposite_rotation(from));
    ct_vec axis = {change.x, change.y, change.z};
    double sine = cti_length(axis);
    if (!(sine > 1e-12)) return (Turn){.radians = 0};
    return (Turn){from, cti_times(axis, 1 / sine),
                  cti_product(cti_arctangent(sine, fabs(change.w)), 3.14159265358979323846 / 90)};
}

/* Whether the turn would swing the shape's far ends without limit. */
static bool tilts_endless_axis(const Shape *shape, const Turn *turn) {
    if (!is_endless_shape(shape)) return false;
    return cti_product(cti_length(cti_cross(upright_of(shape->rotation), turn->axis)), turn->radians) > 1e-12;
}

/* How far a point of the shape can move for each radian of the turn. */
static double lever_of(const Shape *shape, const Turn *turn) {
    return tilts_endless_axis(shape, turn) ? LARGEST_SIZE : core_reach(shape);
}

typedef struct TurningSweep {
    const Shape *shape;
    Turn turn;
    Approach approach;
    ShapeParts other;
    double own_lever, other_lever;
} TurningSweep;

/* A straight sweep that stands in for a piece of a turning one, and is nowhere wrong by more than `error`. */
typedef struct TurnPiece {
    Rotation rotation;
    Approach approach;
    double error;
} TurnPiece;

static Rotation rotation_during(const TurningSweep *sweep, double t) {
    return cti_rotation_between(sweep->turn.from, sweep->shape->rotation, t);
}

/* Where the shape would be at `t` if both were turned about the other's centre until the shape had this rotation. */
static ct_vec position_if_held(const TurningSweep *sweep, Rotation rotation, ct_vec position, double t) {
    return cti_rotate(cti_compose(rotation, opposite_rotation(rotation_during(sweep, t))), position);
}

/* The shape keeps the rotation that it has halfway. Its centre goes straight, unless it is less wrong to follow the
 * other's centre as the shape sees it: that path has no breaks, so even a blade with no thickness meets a point. */
static TurnPiece piece_of_turn(const TurningSweep *sweep, double begin, double end) {
    const Approach *whole = &sweep->approach;
    ct_vec first = cti_plus(whole->start, cti_times(whole->motion, begin));
    ct_vec last = cti_plus(whole->start, cti_times(whole->motion, end));
    Rotation rotation = rotation_during(sweep, cti_product(begin + end, 0.5));
    double half_turn = cti_product(sweep->turn.radians, cti_product(end - begin, 0.5));
    double error = cti_product(sweep->own_lever, half_turn);
    /* A path strays from its chord by at most an eighth of its acceleration. */
    double bend = cti_product(greater_of(cti_length(first), cti_length(last)), half_turn) + cti_distance(first, last);
    double error_if_held = cti_product(sweep->other_lever + cti_product(bend, 0.5), half_turn);
    if (error_if_held < error) {
        first = position_if_held(sweep, rotation, first, begin);
        last = position_if_held(sweep, rotation, last, end);
        error = error_if_held;
    }
    return (TurnPiece){rotation, {first, cti_minus(last, first), whole->tolerance}, error};
}

/* A piece that misses even when grown by its error is passed over whole. Any other is halved, until it is fine. */
static double contact_during_turn(const TurningSweep *sweep) {
    double fine_error = cti_product(whole_reach(sweep->shape), 1e-5);
    for (unsigned done = 0, span = TURN_PIECES; done < TURN_PIECES;) {
        double begin = (double)done / TURN_PIECES, end = (double)(done + span) / TURN_PIECES;
        TurnPiece piece = piece_of_turn(sweep, begin, end);
        bool is_fine = span == 1 || piece.error <= fine_error;
        ShapeParts mover;
        split_shape(sweep->shape, piece.rotation, &mover);
        for (int i = 0; i < mover.count && !is_fine; i++) mover.parts[i].margin += piece.error;
        double contact = contact_of_parts(&mover, &sweep->other, &piece.approach);
        if (contact > 1) {
            done += span;
            span = done & (0U - done); /* the largest piece that starts here */
        } else if (is_fine) {
            return (done + cti_product(contact, span)) / TURN_PIECES;
        } else {
            span /= 2;
        }
    }
    return NO_CONTACT;
}

static double turning_contact(const Shape *shape, ct_vec from, const Turn *turn, const Shape *other) {
    TurningSweep sweep = {.shape = shape, .turn = *turn, .approach = approach_between(shape, from, other)};
    if (stays_far_off(shape, other, &sweep.approach)) return NO_CONTACT;
    /* The two ends are tested as they are, since the pieces only come close. */
    Shape at_start = {shape->form, from, shape->size, turn->from};
    if (cti_shapes_touch(&at_start, other)) return 0;
    split_shape(other, other->rotation, &sweep.other);
    sweep.own_lever = lever_of(shape, turn);
    sweep.other_lever = lever_of(other, turn);
    double contact = contact_during_turn(&sweep);
    return contact > 1 && cti_shapes_touch(shape, other) ? 1 : contact;
}

bool cti_sweep(const Shape *shape, Pose from, const Shape *other, double *fraction) {
    if (shape->form == SHAPE_NOTHING || other->form == SHAPE_NOTHING || !is_finite_pose(from)) return false;
    Turn turn = turn_of_sweep(shape, from.rotation);
    double contact = turn.radians > 0 ? turning_contact(shape, from.position, &turn, other)
                                      : straight_contact(shape, from.position, other);
    if (!(contact <= 1)) return false;
    if (fraction) *fraction = contact;
    return true;
}

/* ---- Bounds ---- */

/* How far a shape reaches from its centre along each axis of the world, both ways. */
static Bounds reach_along_axes(const Shape *shape) {
    double margin = margin_of_shape(shape);
    Bounds reach = {{0, 0, 0}, {0, 0, 0}};
    if (shape->form != SHAPE_SPHERE) {
        ShapeParts split;
        split_shape(shape, shape->rotation, &split);
        for (const Convex *part = split.parts; part < split.parts + split.count; part++) {
            reach.low.x = lesser_of(reach.low.x, cti_farthest_point(part, (ct_vec){-1, 0, 0}).x);
            reach.low.y = lesser_of(reach.low.y, cti_farthest_point(part, (ct_vec){0, -1, 0}).y);
            reach.low.z = lesser_of(reach.low.z, cti_farthest_point(part, (ct_vec){0, 0, -1}).z);
            reach.high.x = greater_of(reach.high.x, cti_farthest_point(part, (ct_vec){1, 0, 0}).x);
            reach.high.y = greater_of(reach.high.y, cti_farthest_point(part, (ct_vec){0, 1, 0}).y);
            reach.high.z = greater_of(reach.high.z, cti_farthest_point(part, (ct_vec){0, 0, 1}).z);
        }
    }
    ct_vec margins = {margin, margin, margin};
    return (Bounds){cti_minus(reach.low, margins), cti_plus(reach.high, margins)};
}

static double low_bound(double a, double b, double reach, double endless) {
    return endless != 0 ? -DBL_MAX : greater_of(-DBL_MAX, lesser_of(a, b) + reach);
}

static double high_bound(double a, double b, double reach, double endless) {
    return endless != 0 ? DBL_MAX : lesser_of(DBL_MAX, greater_of(a, b) + reach);
}

/* Around the way from `from` to the shape's centre, with no limit on the axes where `endless` is not 0. */
static Bounds bounds_of_way(const Shape *shape, ct_vec from, Bounds reach, ct_vec endless) {
    /* A distance below the last term has a square of 0, and so is taken for none. */
    double slack = cti_product(shape_tolerance(shape) + position_tolerance(from), 4) + 1e-150;
    ct_vec to = shape->centre, slacks = {slack, slack, slack};
    ct_vec low = cti_minus(reach.low, slacks), high = cti_plus(reach.high, slacks);
    return (Bounds){{low_bound(from.x, to.x, low.x, endless.x), low_bound(from.y, to.y, low.y, endless.y),
                     low_bound(from.z, to.z, low.z, endless.z)},
                    {high_bound(from.x, to.x, high.x, endless.x), high_bound(from.y, to.y, high.y, endless.y),
                     high_bound(from.z, to.z, high.z, endless.z)}};
}

static ct_vec endless_axis_of(const Shape *shape) {
    return is_endless_shape(shape) ? upright_of(shape->rotation) : (ct_vec){0, 0, 0};
}

Bounds cti_shape_bounds(const Shape *shape) {
    if (shape->form == SHAPE_NOTHING) return (Bounds){shape->centre, shape->centre};
    return bounds_of_way(shape, shape->centre, reach_along_axes(shape), endless_axis_of(shape));
}

Bounds cti_sweep_bounds(const Shape *shape, Pose from) {
    if (shape->form == SHAPE_NOTHING || !is_finite_pose(from)) return cti_shape_bounds(shape);
    Turn turn = turn_of_sweep(shape, from.rotation);
    if (turn.radians == 0) return bounds_of_way(shape, from.position, reach_along_axes(shape), endless_axis_of(shape));
    double reach = cti_product(whole_reach(shape), 1.01); /* with the error of the smallest piece */
    ct_vec endless = tilts_endless_axis(shape, &turn) ? (ct_vec){1, 1, 1} : endless_axis_of(shape);
    return bounds_of_way(shape, from.position, (Bounds){{-reach, -reach, -reach}, {reach, reach, reach}}, endless);
}
