/* Shapes, and whether they touch. Every shape includes its edge, to within about one part in 10^9 of the sizes and
 * distances involved. The answers are the same on every machine, and any bit pattern is safe and takes bounded time. */
#ifndef CT_SHAPE_H
#define CT_SHAPE_H

#include "vectors.h"

/* In the order of the library's `shape_form`. What `size` holds: */
typedef enum ShapeForm {
    SHAPE_NOTHING,      /* touches nothing */
    SHAPE_SPHERE,       /* x: the radius, which is 0 for a point */
    SHAPE_BOX,          /* its whole extent along each axis of the world. It never turns */
    SHAPE_ORIENTED_BOX, /* the same along its own axes */
    SHAPE_CAPSULE,      /* x: the radius; z: the distance between the centres of its caps, along its own z */
    SHAPE_SECTOR,       /* a slice of a cylinder around its own y, with its point at the centre and opening along its z.
                           x: the radius; y: the whole height, or 0 for no limit; z: the whole angle, up to 360 */
    SHAPE_FORM_COUNT
} ShapeForm;

/* The same cells as the library's `shape`. */
typedef struct Shape {
    uint64_t form;
    ct_vec centre, size;
    Rotation rotation;
} Shape;

enum { SHAPE_CELLS = 11 };

/* A shape from a script's cells: its form known, its sizes not negative and its rotation of length 1. One that is not
 * finite is nothing. The other functions take only such shapes. */
Shape cti_read_shape(const ct_value *cells);

static inline Shape cti_sphere(ct_vec centre, double radius) {
    return (Shape){SHAPE_SPHERE, centre, {radius, 0, 0}, NO_ROTATION};
}

/* A shape that is given from a holder's point of view, as the world sees it. */
Shape cti_place_shape(const Shape *shape, Pose holder);

typedef struct Bounds {
    ct_vec low, high;
} Bounds;

/* Holds all that the shape can touch, its tolerance included. An axis with no limit reaches to DBL_MAX. */
Bounds cti_shape_bounds(const Shape *shape);

/* The same for all that a sweep can touch. */
Bounds cti_sweep_bounds(const Shape *shape, Pose from);

bool cti_shapes_touch(const Shape *a, const Shape *b);

/* Whether `shape` touched `other` anywhere on its way from the pose `from` to its own: its centre in a straight line,
 * and turning at an even pace. If so, and `fraction` is not NULL, that gets how far along it first did, from 0 to 1.
 * A straight sweep is exact however long it is. A turn is taken in small pieces. */
bool cti_sweep(const Shape *shape, Pose from, const Shape *other, double *fraction);

#endif
