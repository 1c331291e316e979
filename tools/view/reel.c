/* Writes down things that last, and numbers that change, in little room. */
#include "view.h"

uint32_t number_of_text(Reel *reel, const char *text) {
    MapEntry *entry = map_entry(reel->arena, &reel->numbers, text, strlen(text));
    if (!entry->number) {
        const char *copy = copy_text(reel->arena, text, strlen(text));
        APPEND(reel->arena, reel->texts, copy);
        entry->number = reel->texts.count;
    }
    return entry->number - 1;
}

Stretch *go_on_with(Reel *reel, Stretches *stretches, const void *key, size_t size, ct_time gap) {
    uint32_t moment = present_moment(reel);
    MapEntry *entry = map_entry(reel->arena, &stretches->latest, key, size);
    Stretch *last = entry->number ? &stretches->list.items[entry->number - 1] : NULL;
    if (last && last->to > moment) return NULL;
    if (!last || (last->to < moment && reel->times.items[moment] - reel->times.items[last->to - 1] > gap)) {
        APPEND(reel->arena, stretches->list, (Stretch){.from = moment});
        entry->number = stretches->list.count;
        last = &stretches->list.items[entry->number - 1];
    }
    last->to = moment + 1;
    return last;
}

/* The last values become a key. */
static void add_key(const Reel *reel, Track *track, uint32_t count, double tolerance) {
    append_text(reel->arena, &track->keys, "%s%u", track->keys.count ? "," : "", track->moment);
    for (uint32_t i = 0; i < count; i++) {
        append_text(reel->arena, &track->keys, ",%.*g", tolerance > 0 ? 10 : 15, track->values[i] + 0);
        track->key[i] = track->values[i];
        track->lowest[i] = -HUGE_VAL;
        track->highest[i] = HUGE_VAL;
    }
    track->key_moment = track->moment;
}

static double time_since_key(const Reel *reel, const Track *track) {
    return (double)(reel->times.items[present_moment(reel)] - reel->times.items[track->key_moment]);
}

static double rounded(double value, double tolerance) {
    if (!cti_is_finite(value)) return 0;
    return tolerance > 0 && fabs(value) < 1e9 ? round(value * 1000) / 1000 : value;
}

void add_values(const Reel *reel, Track *track, const double *values, uint32_t count, double tolerance) {
    bool is_first = !track->keys.count, bends = false;
    for (uint32_t i = 0; !is_first && i < count; i++) {
        double slope = (rounded(values[i], tolerance) - track->key[i]) / time_since_key(reel, track);
        bends |= slope < track->lowest[i] || slope > track->highest[i];
    }
    if (bends) add_key(reel, track, count, tolerance);
    track->moment = present_moment(reel);
    for (uint32_t i = 0; i < count; i++) {
        double rise = (track->values[i] = rounded(values[i], tolerance)) - track->key[i];
        if (is_first) continue;
        track->lowest[i] = fmax(track->lowest[i], (rise - tolerance) / time_since_key(reel, track));
        track->highest[i] = fmin(track->highest[i], (rise + tolerance) / time_since_key(reel, track));
    }
    if (is_first) add_key(reel, track, count, tolerance);
}

const char *track_json(const Reel *reel, Track *track, uint32_t count, double tolerance) {
    if (track->moment > track->key_moment) add_key(reel, track, count, tolerance);
    return text_in(track->keys);
}
