/* Vectors and rotations, with the same bits on every machine. */
#ifndef CT_VECTORS_H
#define CT_VECTORS_H

#include "../format/arithmetic.h"

/* A quaternion of length 1. */
typedef struct Rotation {
    double x, y, z, w;
} Rotation;

/* Where something is, and which way it is turned. */
typedef struct Pose {
    ct_vec position;
    Rotation rotation;
} Pose;

#define NO_ROTATION ((Rotation){0, 0, 0, 1})
#define FORWARD ((ct_vec){0, 0, 1})

static inline ct_vec cti_plus(ct_vec a, ct_vec b) { return (ct_vec){a.x + b.x, a.y + b.y, a.z + b.z}; }
static inline ct_vec cti_minus(ct_vec a, ct_vec b) { return (ct_vec){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline ct_vec cti_times(ct_vec v, double n) {
    return (ct_vec){cti_product(v.x, n), cti_product(v.y, n), cti_product(v.z, n)};
}
static inline double cti_dot(ct_vec a, ct_vec b) {
    return cti_product(a.x, b.x) + cti_product(a.y, b.y) + cti_product(a.z, b.z);
}
static inline ct_vec cti_cross(ct_vec a, ct_vec b) {
    return (ct_vec){cti_product(a.y, b.z) - cti_product(a.z, b.y), cti_product(a.z, b.x) - cti_product(a.x, b.z),
                    cti_product(a.x, b.y) - cti_product(a.y, b.x)};
}
static inline double cti_length(ct_vec v) { return cti_square_root(cti_dot(v, v)); }
static inline double cti_distance(ct_vec a, ct_vec b) { return cti_length(cti_minus(a, b)); }
static inline bool cti_is_zero_vec(ct_vec v) { return v.x == 0 && v.y == 0 && v.z == 0; }
static inline bool cti_is_finite_vec(ct_vec v) {
    return cti_is_finite(v.x) && cti_is_finite(v.y) && cti_is_finite(v.z);
}

static inline ct_vec cti_read_vec(const ct_value *cells) { return (ct_vec){cells[0].num, cells[1].num, cells[2].num}; }
static inline void cti_write_vec(ct_value *cells, ct_vec v) {
    cells[0].num = v.x, cells[1].num = v.y, cells[2].num = v.z;
}
static inline Rotation cti_read_rotation(const ct_value *cells) {
    return (Rotation){cells[0].num, cells[1].num, cells[2].num, cells[3].num};
}
static inline void cti_write_rotation(ct_value *cells, Rotation rotation) {
    cells[0].num = rotation.x, cells[1].num = rotation.y, cells[2].num = rotation.z, cells[3].num = rotation.w;
}

/* Exactly `b` when `t` is 1. */
static inline ct_vec cti_between(ct_vec a, ct_vec b, double t) {
    return t == 1 ? b : cti_plus(a, cti_times(cti_minus(b, a), t));
}

/* With length 1, or `otherwise` if it has no direction. */
static inline ct_vec cti_direction(ct_vec v, ct_vec otherwise) {
    double length = cti_length(v);
    return length > 0 && cti_is_finite(length) ? (ct_vec){v.x / length, v.y / length, v.z / length} : otherwise;
}

ct_vec cti_rotate(Rotation rotation, ct_vec v);

/* `inner`, and then `outer`. */
Rotation cti_compose(Rotation outer, Rotation inner);

/* A pose that is given from the point of view of another. */
static inline Pose cti_pose_within(Pose outer, Pose inner) {
    return (Pose){cti_plus(outer.position, cti_rotate(outer.rotation, inner.position)),
                  cti_compose(outer.rotation, inner.rotation)};
}

/* With length 1, or no rotation if it cannot be. */
Rotation cti_normal_rotation(Rotation rotation);

/* At an even pace, the short way round. */
Rotation cti_rotation_between(Rotation a, Rotation b, double t);

/* Turns FORWARD to a direction of length 1 by yaw and then pitch, so that nothing rolls. */
Rotation cti_looking(ct_vec direction);

/* Turns a direction towards another by at most this many degrees. Both have length 1. */
ct_vec cti_turn_towards(ct_vec from, ct_vec to, double degrees);

/* A cubic Bezier curve. */
typedef struct Curve {
    ct_vec points[4];
} Curve;

ct_vec cti_curve_point(const Curve *curve, double t);
double cti_curve_length(const Curve *curve);

/* The `t` that lies this far along the curve, from 0 to 1. */
double cti_curve_parameter(const Curve *curve, double distance);

#endif
