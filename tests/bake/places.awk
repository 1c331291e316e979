# Works out where nodes are, with matrices and none of Cantrip's code, and prints the `expect` lines of a test.
# A test adds `pose(t)`, which goes down a chain of nodes with move, turn and grow, and names each with `node`.

function start(  i, j) { for (i = 0; i < 3; i++) for (j = 0; j < 4; j++) m[i, j] = i == j }
function move(x, y, z,  i) { for (i = 0; i < 3; i++) m[i, 3] += m[i, 0] * x + m[i, 1] * y + m[i, 2] * z }
function grow(x, y, z,  i) { for (i = 0; i < 3; i++) { m[i, 0] *= x; m[i, 1] *= y; m[i, 2] *= z } }

function turn(axis, degrees,  a, b, c, s, i, old) {
    a = index("xyz", axis) % 3; b = (a + 1) % 3
    c = cos(degrees * atan2(1, 1) / 45); s = sin(degrees * atan2(1, 1) / 45)
    for (i = 0; i < 3; i++) { old = m[i, a]; m[i, a] = old * c + m[i, b] * s; m[i, b] = m[i, b] * c - old * s }
}

# The value at t on straight lines through the points.
function line(t, times, values,  at, value, count, i) {
    count = split(times, at); split(values, value)
    for (i = 2; i < count && at[i] + 0 < t; i++) continue
    if (t > at[i] + 0) return value[i]
    return value[i - 1] + (value[i] - value[i - 1]) * (t - at[i - 1]) / (at[i] - at[i - 1])
}

function node(name) {
    printf "  expect distance(socket(hero, \"%s\"), vec(%.6f, %.6f, %.6f)) < 0.001\n", name, m[0, 3], m[1, 3], m[2, 3]
}

# Steps of 13 ms fall between frames.
BEGIN { for (step = 1; step * 0.013 < seconds; step++) { print "  wait 13ms"; start(); pose(step * 0.013) } }
