/* The convex parts that shapes are made of, and when two of them first meet. */
#ifndef CT_CONVEX_H
#define CT_CONVEX_H

#include "vectors.h"

/* All that lies within `margin` of a core, around the origin. The core is a box, which may be as thin as a line or a
 * point, or a wedge: at most half a cylinder around its own y, opening along its z. */
typedef struct Convex {
    ct_vec axes[3];
    ct_vec half;         /* half a box's extent. For a wedge, x: the radius; y: half the height */
    double sine, cosine; /* of half a wedge's angle */
    double margin;
    bool is_wedge;
    bool is_endless; /* along its own y */
} Convex;

/* A straight move, measured from the origin of what may be in the way. */
typedef struct Approach {
    ct_vec start, motion;
    double tolerance; /* a gap of twice this is never a touch */
} Approach;

/* The fraction of a move that touches nothing. It sorts after every touch. */
#define NO_CONTACT 2.0

/* The point of the core that lies farthest in a direction of length 1, leaving an endless axis aside. */
ct_vec cti_farthest_point(const Convex *convex, ct_vec direction);

/* The fraction of its move at which `mover` first touches `other`. */
double cti_first_contact(const Convex *mover, const Convex *other, const Approach *approach);

#endif
