/* The arithmetic of positions, rotations and scales. */
#include "bake.h"

#include <math.h>

const Pose IDENTITY = {{[ROTATION] = {{0, 0, 0, 1}}, [SCALE] = {{1, 1, 1, 0}}}};

double dot(Value a, Value b) { return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2] + a.at[3] * b.at[3]; }

Value scaled(Value value, double factor) {
    for (int i = 0; i < 4; i++) value.at[i] *= factor;
    return value;
}

Value plus(Value a, Value b) {
    for (int i = 0; i < 4; i++) a.at[i] += b.at[i];
    return a;
}

Value normalised(Value value) {
    double length = sqrt(dot(value, value));
    return length == 0 ? IDENTITY.of[ROTATION] : scaled(value, 1 / length);
}

static Value times(Value a, Value b) {
    for (int i = 0; i < 4; i++) a.at[i] *= b.at[i];
    return a;
}

static Value cross(Value a, Value b) {
    return (Value){{a.at[1] * b.at[2] - a.at[2] * b.at[1], a.at[2] * b.at[0] - a.at[0] * b.at[2],
                    a.at[0] * b.at[1] - a.at[1] * b.at[0], 0}};
}

Value blend(Channel channel, Value from, Value to, double part) {
    if (channel != ROTATION) return plus(scaled(from, 1 - part), scaled(to, part));
    from = normalised(from);
    to = scaled(normalised(to), dot(from, to) < 0 ? -1 : 1);
    double angle = acos(fmin(dot(from, to), 1));
    if (angle < 1e-6) return normalised(blend(POSITION, from, to, part));
    return normalised(plus(scaled(from, sin((1 - part) * angle)), scaled(to, sin(part * angle))));
}

static Value rotate(Value rotation, Value point) {
    Value twice = scaled(cross(rotation, point), 2);
    return plus(point, plus(scaled(twice, rotation.at[3]), cross(rotation, twice)));
}

static Value multiply(Value a, Value b) {
    Value product = plus(cross(a, b), plus(scaled(a, b.at[3]), scaled(b, a.at[3])));
    product.at[3] = 2 * a.at[3] * b.at[3] - dot(a, b);
    return product;
}

Pose compose(Pose outer, Pose inner) {
    Value offset = rotate(outer.of[ROTATION], times(outer.of[SCALE], inner.of[POSITION]));
    return (Pose){{plus(outer.of[POSITION], offset), multiply(outer.of[ROTATION], inner.of[ROTATION]),
                   times(outer.of[SCALE], inner.of[SCALE])}};
}

/* Each row is the rotation times one of its own components, so the largest is the most exact. */
static Value rotation_of(const Value axes[3]) {
    const double *x = axes[0].at, *y = axes[1].at, *z = axes[2].at;
    const Value rows[4] = {{{1 + x[0] - y[1] - z[2], x[1] + y[0], z[0] + x[2], y[2] - z[1]}},
                           {{x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]}},
                           {{z[0] + x[2], y[2] + z[1], 1 - x[0] - y[1] + z[2], x[1] - y[0]}},
                           {{y[2] - z[1], z[0] - x[2], x[1] - y[0], 1 + x[0] + y[1] + z[2]}}};
    int best = 3;
    for (int i = 0; i < 3; i++)
        if (rows[i].at[i] > rows[best].at[best]) best = i;
    return normalised(rows[best]);
}

Pose decompose(const Value columns[4]) {
    Pose pose = {{[POSITION] = columns[3]}};
    Value axes[3] = {0};
    double *scale = pose.of[SCALE].at;
    int flat = 0, most_turned = 0;
    for (int i = 0; i < 3; i++) {
        scale[i] = sqrt(dot(columns[i], columns[i]));
        if (scale[i] == 0) flat++;
        if (scale[i] != 0) axes[i] = scaled(columns[i], 1 / scale[i]);
        if (axes[i].at[i] < axes[most_turned].at[most_turned]) most_turned = i;
    }
    for (int i = 0; i < 3 && flat == 1; i++)
        if (scale[i] == 0) axes[i] = cross(axes[(i + 1) % 3], axes[(i + 2) % 3]);
    if (dot(cross(axes[0], axes[1]), axes[2]) < 0) { /* a mirror */
        scale[most_turned] *= -1;
        axes[most_turned] = scaled(axes[most_turned], -1);
    }
    pose.of[ROTATION] = flat > 1 ? IDENTITY.of[ROTATION] : rotation_of(axes);
    return pose;
}
