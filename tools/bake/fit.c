/* Finds few keys that follow a channel: it adds samples where the curve bends, then drops all that it can. */
#include "bake.h"

#include <math.h>
#include <stdlib.h>

#define MOST_ANGLE 0.0005 /* radians: half a millimetre at a metre */
#define MOST_STRETCH 0.0002
#define LEAST_SPAN (CT_SECOND / 2000)

Value rounded(Channel channel, Value value, int decimals) {
    for (int i = 0; i < 4; i++) {
        char text[400];
        if (channel == SCALE) snprintf(text, sizeof text, "%.4e", value.at[i]);
        if (channel != SCALE) snprintf(text, sizeof text, "%.*f", channel == POSITION ? decimals : 5, value.at[i]);
        value.at[i] = strtod(text, NULL);
    }
    return value;
}

/* As a multiple of what is allowed. */
static double distance(Channel channel, Value a, Value b, int decimals) {
    if (channel == ROTATION) {
        a = normalised(a);
        b = scaled(normalised(b), dot(a, b) < 0 ? -1 : 1);
    }
    Value gap = plus(a, scaled(b, -1));
    double allowed = channel == POSITION   ? pow(10, 1 - decimals) + 1e-6 * sqrt(dot(a, a)) /* a float's own error */
                     : channel == ROTATION ? MOST_ANGLE / 2
                                           : MOST_STRETCH * sqrt(fmax(fmax(dot(a, a), dot(b, b)), 1e-12));
    return sqrt(dot(gap, gap)) / allowed;
}

bool is_near(Channel channel, Value a, Value b, int decimals) { return distance(channel, a, b, decimals) <= 1; }

typedef struct Fit {
    Arena *arena;
    Parts parts;
    Channel channel;
    int decimals;
    Keys samples;
} Fit;

static Key sample(const Fit *fit, ct_time time) {
    return (Key){.time = time, .value = pose_at(fit->parts, time).of[fit->channel]};
}

static double miss(const Fit *fit, const Key *from, const Key *to, const Key *between) {
    double part = (double)(between->time - from->time) / (double)(to->time - from->time);
    return distance(fit->channel, blend(fit->channel, from->value, to->value, part), between->value, fit->decimals);
}

/* Near half a turn, rounding could change which way round is shorter. */
static bool is_ambiguous(const Fit *fit, const Key *from, const Key *to) {
    return fit->channel == ROTATION && fabs(dot(from->value, to->value)) < 0.01;
}

/* Adds the samples after `from`, up to `to`. */
static void follow(Fit *fit, Key from, Key to) {
    ct_time span = to.time - from.time;
    bool bends = span > LEAST_SPAN && is_ambiguous(fit, &from, &to);
    for (int quarter = 1; quarter <= 3 && span > LEAST_SPAN && !bends; quarter++) {
        Key between = sample(fit, from.time + span * quarter / 4);
        bends = miss(fit, &from, &to, &between) > 0.5;
    }
    if (!bends) {
        APPEND(fit->arena, fit->samples, to);
        return;
    }
    Key middle = sample(fit, (from.time + span / 2) / TIME_GRAIN * TIME_GRAIN);
    follow(fit, from, middle);
    follow(fit, middle, to);
}

static int compare_times(const void *left, const void *right) {
    ct_time a = *(const ct_time *)left, b = *(const ct_time *)right;
    return (a > b) - (a < b);
}

static void take_samples(Fit *fit) {
    ARRAY(ct_time) times = {0};
    for (uint32_t i = 0; i < fit->parts.count * CHANNEL_COUNT; i++) {
        uint32_t part = i / CHANNEL_COUNT;
        Channel channel = i % CHANNEL_COUNT;
        bool swings_next_part = fit->channel == POSITION && part + 1 < fit->parts.count;
        if (channel != fit->channel && !swings_next_part) continue;
        const Curve *curve = &fit->parts.items[part].curves[channel];
        for (uint32_t k = 0; k < curve->keys.count; k++) {
            ct_time time = curve->keys.items[k].time;
            APPEND(fit->arena, times, time);
            /* A jump becomes two keys, a moment apart. */
            bool jumps = k && (curve->interpolation == STEP || curve->keys.items[k - 1].time == time);
            if (jumps && time) APPEND(fit->arena, times, (time - 1) / TIME_GRAIN * TIME_GRAIN);
        }
    }
    if (times.count) qsort(times.items, times.count, sizeof *times.items, compare_times);
    APPEND(fit->arena, fit->samples, sample(fit, times.count ? times.items[0] : 0));
    for (uint32_t i = 1; i < times.count; i++)
        if (times.items[i] != times.items[i - 1])
            follow(fit, fit->samples.items[fit->samples.count - 1], sample(fit, times.items[i]));
}

/* The sample between two that most needs to be a key, or 0 if none does. */
static uint32_t worst_between(const Fit *fit, uint32_t from, uint32_t to) {
    const Key *samples = fit->samples.items;
    if (to - from > 1 && is_ambiguous(fit, &samples[from], &samples[to])) return from + (to - from) / 2;
    uint32_t worst = 0;
    double most = 1;
    for (uint32_t i = from + 1; i < to; i++) {
        /* A tie goes to the first, and not to the last bit of the C library's sine. */
        double amount = miss(fit, &samples[from], &samples[to], &samples[i]);
        if (amount > most * (1 + 1e-9)) most = amount, worst = i;
    }
    return worst;
}

Keys fit_keys(Arena *arena, Parts parts, Channel channel, int decimals) {
    Arena scratch = {0};
    Fit fit = {&scratch, parts, channel, decimals, {0}};
    take_samples(&fit);
    Key *samples = fit.samples.items;
    uint32_t count = fit.samples.count;
    bool moves = false;
    for (uint32_t i = 1; i < count; i++) moves |= !is_near(channel, samples[0].value, samples[i].value, decimals);

    Keys keys = {0};
    APPEND(arena, keys, (Key){.time = moves ? samples[0].time : 0, .value = samples[0].value});
    ARRAY(uint32_t) ends = {0}; /* Douglas and Peucker's method, with a stack of the spans that are left */
    if (moves) APPEND(&scratch, ends, count - 1);
    for (uint32_t from = 0; ends.count;) {
        uint32_t worst = worst_between(&fit, from, ends.items[ends.count - 1]);
        if (worst) {
            APPEND(&scratch, ends, worst);
        } else {
            from = ends.items[--ends.count];
            APPEND(arena, keys, samples[from]);
        }
    }
    for (uint32_t i = 0; i < keys.count; i++) keys.items[i].value = rounded(channel, keys.items[i].value, decimals);
    arena_free(&scratch);
    return keys;
}
