/* A ray cast by GJK (G. van den Bergen, 2004). The mover only ever advances up to a plane that parts it from the other,
 * so it cannot pass through, and a miss is only ever reported with such a plane as proof. */
#include "convex.h"

/* Most searches take under 16 steps, and two rims that graze up to 200. One that runs out counts as a touch. */
enum { MOST_CONTACT_STEPS = 384 };

static ct_vec reversed(ct_vec v) { return (ct_vec){-v.x, -v.y, -v.z}; }

static ct_vec into_axes(const Convex *convex, ct_vec v) {
    return (ct_vec){cti_dot(v, convex->axes[0]), cti_dot(v, convex->axes[1]), cti_dot(v, convex->axes[2])};
}

static ct_vec out_of_axes(const Convex *convex, ct_vec v) {
    return cti_plus(cti_plus(cti_times(convex->axes[0], v.x), cti_times(convex->axes[1], v.y)),
                    cti_times(convex->axes[2], v.z));
}

/* The part of `v` that is square to `line`, which has length 1. */
static ct_vec square_to(ct_vec line, ct_vec v) { return cti_minus(v, cti_times(line, cti_dot(v, line))); }

/* ---- One core ---- */

static double with_sign_of(double sign, double size) { return sign < 0 ? -size : size; }

static double excess_over(double number, double low, double high) {
    return number > high ? number - high : number < low ? number - low : 0;
}

static bool is_within_angle(const Convex *wedge, ct_vec v) {
    return v.z >= 0 && cti_product(fabs(v.x), wedge->cosine) <= cti_product(v.z, wedge->sine);
}

static ct_vec nearer_side(const Convex *wedge, ct_vec v) {
    return (ct_vec){with_sign_of(v.x, wedge->sine), 0, wedge->cosine};
}

ct_vec cti_farthest_point(const Convex *convex, ct_vec direction) {
    ct_vec v = into_axes(convex, direction), half = convex->half;
    ct_vec point = {with_sign_of(v.x, half.x), 0, with_sign_of(v.z, half.z)};
    if (convex->is_wedge) {
        ct_vec spoke =
            is_within_angle(convex, v) ? cti_direction((ct_vec){v.x, 0, v.z}, FORWARD) : nearer_side(convex, v);
        point = cti_times(spoke, cti_dot(spoke, v) > 0 ? half.x : 0);
    }
    point.y = with_sign_of(v.y, half.y);
    return out_of_axes(convex, point);
}

/* The shortest way from the core to a point. */
static ct_vec way_from_core(const Convex *convex, ct_vec point) {
    ct_vec v = into_axes(convex, point), half = convex->half, way;
    if (!convex->is_wedge) {
        way = (ct_vec){excess_over(v.x, -half.x, half.x), 0, excess_over(v.z, -half.z, half.z)};
    } else if (is_within_angle(convex, v)) {
        ct_vec level = {v.x, 0, v.z};
        double length = cti_length(level);
        way = cti_times(level, length > half.x ? (length - half.x) / length : 0);
    } else {
        ct_vec side = nearer_side(convex, v), normal = {side.z, 0, -side.x};
        way =
            cti_plus(cti_times(normal, cti_dot(v, normal)), cti_times(side, excess_over(cti_dot(v, side), 0, half.x)));
    }
    way.y = convex->is_endless ? 0 : excess_over(v.y, -half.y, half.y);
    return out_of_axes(convex, way);
}

static bool has_point_core(const Convex *convex) { return !convex->is_wedge && cti_is_zero_vec(convex->half); }

/* ---- The point of a simplex that is nearest the origin ---- */

/* The newest corner is first. */
typedef struct Simplex {
    ct_vec corners[4];
    int count;
} Simplex;

/* The point, and a bit for each corner that it lies between. */
typedef struct SimplexPoint {
    ct_vec point;
    unsigned corners;
} SimplexPoint;

static SimplexPoint nearer_point(SimplexPoint a, SimplexPoint b) {
    return cti_dot(b.point, b.point) < cti_dot(a.point, a.point) ? b : a;
}

static SimplexPoint nearest_on_edge(const ct_vec *corners, int a, int b) {
    ct_vec line = cti_direction(cti_minus(corners[b], corners[a]), (ct_vec){0, 0, 0});
    if (cti_dot(corners[a], line) >= 0) return (SimplexPoint){corners[a], 1U << a};
    if (cti_dot(corners[b], line) <= 0) return (SimplexPoint){corners[b], 1U << b};
    /* Twice, since the rounding of the first is not small beside a short result. */
    return (SimplexPoint){square_to(line, square_to(line, corners[a])), 1U << a | 1U << b};
}

/* Of length 1 or 0. A plain cross product of a sliver's edges would not be square to them. */
static ct_vec face_normal(ct_vec a, ct_vec b, ct_vec c) {
    ct_vec none = {0, 0, 0}, line = cti_direction(cti_minus(b, a), none);
    return cti_direction(cti_cross(line, square_to(line, cti_minus(c, a))), none);
}

static bool is_origin_inside_edge(ct_vec from, ct_vec to, ct_vec normal, double slack) {
    ct_vec edge = cti_minus(to, from);
    return cti_dot(cti_cross(edge, normal), from) > -cti_product(slack, cti_dot(edge, edge));
}

/* Near the end, a step gains less than the rounding of its distances. So that the search cannot go round in circles,
 * the edge that lacks a new corner `a` is never chosen, and a tie between it and the face goes to the face. */
static SimplexPoint nearest_on_face(const ct_vec *corners, int a, int b, int c, bool is_a_new) {
    ct_vec normal = face_normal(corners[a], corners[b], corners[c]);
    bool inside_ab = is_origin_inside_edge(corners[a], corners[b], normal, 0);
    bool inside_bc = is_origin_inside_edge(corners[b], corners[c], normal, 1e-14);
    bool inside_ca = is_origin_inside_edge(corners[c], corners[a], normal, 0);
    if (inside_ab && inside_bc && inside_ca)
        return (SimplexPoint){cti_times(normal, cti_dot(normal, corners[a])), 1U << a | 1U << b | 1U << c};
    SimplexPoint nearest = inside_ab == inside_ca
                               ? nearer_point(nearest_on_edge(corners, a, b), nearest_on_edge(corners, a, c))
                               : nearest_on_edge(corners, a, inside_ab ? c : b);
    return is_a_new ? nearest : nearer_point(nearest, nearest_on_edge(corners, b, c));
}

/* Corner 0 is new, and lies on the origin's side of the other three. */
static SimplexPoint nearest_in_tetrahedron(const ct_vec *corners) {
    double winding = cti_dot(face_normal(corners[1], corners[2], corners[3]), cti_minus(corners[0], corners[1]));
    SimplexPoint nearest = {{0, 0, 0}, 0};
    for (int b = 1; b <= 3; b++) {
        int c = b % 3 + 1;
        if (with_sign_of(winding, cti_dot(face_normal(corners[0], corners[b], corners[c]), corners[0])) > 0) continue;
        SimplexPoint on_face = nearest_on_face(corners, 0, b, c, true);
        if (on_face.corners == (1U | 1U << b | 1U << c)) return on_face;
        nearest = nearest.corners ? nearer_point(nearest, on_face) : on_face;
    }
    return nearest;
}

/* Finds that point for the simplex moved by `offset`, and keeps only the corners that it needs: three at most. */
static ct_vec shrink_simplex(Simplex *simplex, ct_vec offset, bool has_new_corner) {
    ct_vec corners[4] = {{0, 0, 0}};
    int count = simplex->count;
    for (int i = 0; i < count; i++) corners[i] = cti_plus(simplex->corners[i], offset);
    SimplexPoint nearest = count == 1   ? (SimplexPoint){corners[0], 1}
                           : count == 2 ? nearest_on_edge(corners, 0, 1)
                           : count == 3 ? nearest_on_face(corners, 0, 1, 2, has_new_corner)
                                        : nearest_in_tetrahedron(corners);
    simplex->count = 0;
    for (int i = 0; i < count; i++)
        if (nearest.corners >> i & 1) simplex->corners[simplex->count++] = simplex->corners[i];
    return nearest.point;
}

static void add_corner(Simplex *simplex, ct_vec corner) {
    for (int i = simplex->count++; i > 0; i--) simplex->corners[i] = simplex->corners[i - 1];
    simplex->corners[0] = corner;
}

/* ---- Two cores ---- */

/* Distance along an endless axis does not count. One such axis leaves a plane to compare shadows in; two leave a line.
 */
typedef struct Shadow {
    int endless_axes;
    ct_vec direction; /* the plane's normal, or the line */
} Shadow;

static Shadow shadow_for(const Convex *a, const Convex *b) {
    if (a->is_endless && b->is_endless) {
        ct_vec across = cti_cross(a->axes[1], square_to(a->axes[1], b->axes[1]));
        if (cti_length(across) > 1e-9) return (Shadow){2, cti_direction(across, FORWARD)};
    }
    return (Shadow){a->is_endless || b->is_endless, a->is_endless ? a->axes[1] : b->axes[1]};
}

static ct_vec in_shadow(const Shadow *shadow, ct_vec v) {
    if (shadow->endless_axes == 0) return v;
    if (shadow->endless_axes == 1) return square_to(shadow->direction, v);
    return cti_times(shadow->direction, cti_dot(v, shadow->direction));
}

/* A mover on its way. */
typedef struct Passage {
    ct_vec start, motion, position;
    double margin, tolerance, fraction;
} Passage;

/* Moves up to a plane that is `gap` away, unless it is there already. False if it never gets there. */
static bool advance_to_plane(Passage *passage, ct_vec normal, double gap) {
    if (gap <= passage->tolerance) return true;
    double speed = -cti_dot(normal, passage->motion);
    if (!(gap - cti_product(speed, 1 - passage->fraction) <= passage->tolerance)) return false;
    /* A little short, or rounding could carry it past a corner that it only grazes. */
    double fraction = passage->fraction + (gap - cti_product(passage->tolerance, 1.0 / 64)) / speed;
    passage->fraction = fraction >= 0 && fraction < 1 ? fraction : 1;
    passage->position = cti_plus(passage->start, cti_times(passage->motion, passage->fraction));
    return true;
}

static bool has_arrived(const Passage *passage, double distance) {
    return distance <= passage->margin + cti_product(passage->tolerance, 2);
}

/* Against a point, the nearest point of a core has a closed form. */
static bool pass_point(Passage *passage, const Convex *core) {
    for (int step = 0; step < MOST_CONTACT_STEPS; step++) {
        ct_vec way = way_from_core(core, passage->position);
        double distance = cti_length(way);
        if (has_arrived(passage, distance)) break;
        if (!advance_to_plane(passage, cti_times(way, 1 / distance), distance - passage->margin)) return false;
    }
    return true;
}

static bool pass_core(Passage *passage, const Convex *mover, const Convex *other, const Shadow *shadow) {
    Simplex simplex = {.count = 1}; /* each core holds its own origin */
    ct_vec way = passage->position;
    for (int step = 0; step < MOST_CONTACT_STEPS; step++) {
        way = in_shadow(shadow, way);
        double distance = cti_length(way);
        if (has_arrived(passage, distance)) break;
        ct_vec normal = cti_times(way, 1 / distance);
        ct_vec corner = in_shadow(
            shadow, cti_minus(cti_farthest_point(mover, reversed(normal)), cti_farthest_point(other, normal)));
        double apart = cti_dot(normal, cti_plus(corner, passage->position));
        if (!advance_to_plane(passage, normal, apart - passage->margin)) return false;
        /* A corner that is no nearer would make the simplex flat. */
        bool is_nearer = distance - apart > cti_product(passage->tolerance, 0.5);
        if (is_nearer) add_corner(&simplex, corner);
        way = shrink_simplex(&simplex, passage->position, is_nearer);
    }
    return true;
}

double cti_first_contact(const Convex *mover, const Convex *other, const Approach *approach) {
    Shadow shadow = shadow_for(mover, other);
    ct_vec start = in_shadow(&shadow, approach->start), motion = in_shadow(&shadow, approach->motion);
    bool passes_point = has_point_core(other);
    if (passes_point) start = reversed(start), motion = reversed(motion);
    Passage passage = {start, motion, start, mover->margin + other->margin, approach->tolerance, 0};
    bool touches = passes_point            ? pass_point(&passage, mover)
                   : has_point_core(mover) ? pass_point(&passage, other)
                                           : pass_core(&passage, mover, other, &shadow);
    if (!touches) return NO_CONTACT;
    if (passage.fraction == 0) return 0;
    double left = cti_product(cti_length(motion), 1 - passage.fraction);
    return left <= cti_product(passage.tolerance, 4) ? 1 : passage.fraction;
}
