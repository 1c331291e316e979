/* What a shape looks like from above. */
#include "view.h"

static const double PI = 3.14159265358979323846;

double angle_of(ct_vec way) { return way.x == 0 && way.z == 0 ? 0 : atan2(way.x, way.z) * 180 / PI; }

static const char RECTANGLE[] = "rectangle";

/* The one that holds some points, which are given as the shape sees them. It lies along the shape, if that has a way.
 */
static const char *rectangle_around(const Shape *shape, const ct_vec *points, size_t count, double values[BOX_VALUES]) {
    ct_vec ahead = cti_rotate(shape->rotation, (ct_vec){0, 0, 1}), up = cti_rotate(shape->rotation, (ct_vec){0, 1, 0});
    ct_vec way = fabs(ahead.y) < 0.999 ? ahead : up,
           along = cti_direction((ct_vec){way.x, 0, way.z}, (ct_vec){0, 0, 1});
    const ct_vec axes[] = {{along.z, 0, -along.x}, along};
    ct_vec centre = shape->centre;
    for (int axis = 0; axis < 2; axis++) {
        double low = HUGE_VAL, high = -HUGE_VAL;
        for (size_t i = 0; i < count; i++) {
            double at = cti_dot(cti_rotate(shape->rotation, points[i]), axes[axis]);
            low = fmin(low, at), high = fmax(high, at);
        }
        centre = cti_plus(centre, cti_times(axes[axis], (low + high) / 2));
        values[3 + axis] = high - low;
    }
    values[0] = centre.x, values[1] = centre.z, values[2] = angle_of(along);
    return RECTANGLE;
}

static const char *outline_box(const Shape *shape, double values[BOX_VALUES]) {
    ct_vec corners[8], half = cti_times(shape->size, 0.5);
    for (int i = 0; i < 8; i++)
        corners[i] = (ct_vec){i & 1 ? half.x : -half.x, i & 2 ? half.y : -half.y, i & 4 ? half.z : -half.z};
    return rectangle_around(shape, corners, COUNT_OF(corners), values);
}

/* One with no limit to its height is drawn as high as it is wide. */
static const char *outline_tilted_sector(const Shape *shape, double values[BOX_VALUES]) {
    enum { PIECES = 24 };
    ct_vec points[2 * (PIECES + 2)];
    double radius = shape->size.x, height = shape->size.y > 0 ? shape->size.y / 2 : radius;
    for (size_t i = 0; i < COUNT_OF(points); i++) {
        size_t step = i / 2;
        double angle = ((double)step / PIECES - 0.5) * shape->size.z * PI / 180, reach = step <= PIECES ? radius : 0;
        points[i] = (ct_vec){reach * sin(angle), i % 2 ? height : -height, reach * cos(angle)};
    }
    return rectangle_around(shape, points, COUNT_OF(points), values);
}

const char *look_down_on(const Shape *shape, double values[BOX_VALUES]) {
    ct_vec ahead = cti_rotate(shape->rotation, (ct_vec){0, 0, 1});
    bool is_level = fabs(cti_rotate(shape->rotation, (ct_vec){0, 1, 0}).y) > 0.98;
    if (shape->form == SHAPE_ORIENTED_BOX) return outline_box(shape, values);
    if (shape->form == SHAPE_SECTOR && !is_level) return outline_tilted_sector(shape, values);
    values[0] = shape->centre.x;
    values[1] = shape->centre.z;
    values[2] = shape->form <= SHAPE_BOX ? 0 : angle_of(ahead);
    values[3] = shape->size.x;
    values[4] = shape->size.z * (shape->form == SHAPE_CAPSULE ? hypot(ahead.x, ahead.z) : 1);
    return shape->form <= SHAPE_SPHERE    ? "circle"
           : shape->form == SHAPE_CAPSULE ? "capsule"
           : shape->form == SHAPE_SECTOR  ? "sector"
                                          : RECTANGLE;
}
