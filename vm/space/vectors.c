#include "vectors.h"

enum { CURVE_PIECES = 64 };

static ct_vec axis_of(Rotation rotation) { return (ct_vec){rotation.x, rotation.y, rotation.z}; }

static double overlap(Rotation a, Rotation b) { return cti_dot(axis_of(a), axis_of(b)) + cti_product(a.w, b.w); }

ct_vec cti_rotate(Rotation rotation, ct_vec v) {
    ct_vec twice = cti_times(cti_cross(axis_of(rotation), v), 2);
    return cti_plus(cti_plus(v, cti_times(twice, rotation.w)), cti_cross(axis_of(rotation), twice));
}

Rotation cti_compose(Rotation outer, Rotation inner) {
    ct_vec a = axis_of(outer), b = axis_of(inner);
    ct_vec axis = cti_plus(cti_plus(cti_times(b, outer.w), cti_times(a, inner.w)), cti_cross(a, b));
    return (Rotation){axis.x, axis.y, axis.z, cti_product(outer.w, inner.w) - cti_dot(a, b)};
}

Rotation cti_normal_rotation(Rotation rotation) {
    double length = cti_square_root(overlap(rotation, rotation));
    /* Any shorter, and its square has lost digits. */
    if (!(length > 0x1p-500) || !cti_is_finite(length)) return NO_ROTATION;
    return (Rotation){rotation.x / length, rotation.y / length, rotation.z / length, rotation.w / length};
}

Rotation cti_rotation_between(Rotation a, Rotation b, double t) {
    double cosine = fabs(overlap(a, b)), of_a = 1 - t, of_b = t;
    if (cosine < 1 - 1e-9) {
        double degrees = cti_arctangent(cti_square_root(1 - cti_product(cosine, cosine)), cosine);
        of_a = cti_sine(cti_product(degrees, of_a), 0), of_b = cti_sine(cti_product(degrees, of_b), 0);
    }
    if (overlap(a, b) < 0) of_b = -of_b;
    ct_vec axis = cti_plus(cti_times(axis_of(a), of_a), cti_times(axis_of(b), of_b));
    return cti_normal_rotation((Rotation){axis.x, axis.y, axis.z, cti_product(a.w, of_a) + cti_product(b.w, of_b)});
}

Rotation cti_looking(ct_vec direction) {
    double level = cti_square_root(cti_product(direction.x, direction.x) + cti_product(direction.z, direction.z));
    /* Two forms of the half angle, each of which fails at one end. */
    Rotation yaw = direction.z >= 0 ? (Rotation){0, direction.x, 0, level + direction.z}
                                    : (Rotation){0, level - direction.z, 0, direction.x};
    return cti_compose(cti_normal_rotation(yaw), cti_normal_rotation((Rotation){-direction.y, 0, 0, 1 + level}));
}

ct_vec cti_turn_towards(ct_vec from, ct_vec to, double degrees) {
    ct_vec aside = cti_minus(to, cti_times(from, cti_dot(from, to)));
    if (cti_arctangent(cti_length(aside), cti_dot(from, to)) <= degrees) return to;
    /* To turn right round, any way would do. It goes about the upright axis if it can. */
    if (cti_length(aside) < 1e-9) aside = (ct_vec){from.z, 0, -from.x};
    aside = cti_direction(aside, FORWARD);
    return cti_direction(cti_plus(cti_times(from, cti_sine(degrees, 1)), cti_times(aside, cti_sine(degrees, 0))), to);
}

ct_vec cti_curve_point(const Curve *curve, double t) {
    const ct_vec *points = curve->points;
    ct_vec middle = cti_between(points[1], points[2], t);
    return cti_between(cti_between(cti_between(points[0], points[1], t), middle, t),
                       cti_between(middle, cti_between(points[2], points[3], t), t), t);
}

/* Goes along the curve for `*distance` or to its end, and leaves there how far that was. Returns the `t`. */
static double walk_curve(const Curve *curve, double *distance) {
    double walked = 0;
    ct_vec from = curve->points[0];
    for (int piece = 0; piece < CURVE_PIECES; piece++) {
        ct_vec to = cti_curve_point(curve, (piece + 1.0) / CURVE_PIECES);
        double length = cti_distance(from, to);
        if (walked + length > *distance) return (piece + (*distance - walked) / length) / CURVE_PIECES;
        walked += length;
        from = to;
    }
    *distance = walked;
    return 1;
}

double cti_curve_length(const Curve *curve) {
    double length = 0x1p1000;
    walk_curve(curve, &length);
    return length;
}

double cti_curve_parameter(const Curve *curve, double distance) {
    return distance > 0 ? walk_curve(curve, &distance) : 0;
}
