/* A model as its file gives it, whatever the format. */
#include "bake.h"

#include <math.h>

bool refuse(const Model *model, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain("cannot bake %s: %s", model->path, format_text_list(model->arena, format, arguments));
    va_end(arguments);
    return false;
}

bool add_node(Model *model, const char *name, uint32_t parent, Parts parts) {
    uint32_t depth = parent == NO_PARENT ? 1 : model->nodes.items[parent].depth + 1;
    if (depth > MOST_DEPTH)
        return refuse(model, "its nodes are nested more than %d deep, at %s", MOST_DEPTH,
                      quoted_name(model->arena, name));
    APPEND(model->arena, model->nodes, (ModelNode){name, parent, depth, parts, false});
    return true;
}

Animation *add_animation(Model *model, const char *name) {
    APPEND(model->arena, model->animations,
           (Animation){.name = name, .parts = NEW_ARRAY(model->arena, Parts, model->nodes.count)});
    return &model->animations.items[model->animations.count - 1];
}

Parts *animated_parts(Model *model, Animation *animation, uint32_t node) {
    Parts own = model->nodes.items[node].parts, *parts = &animation->parts[node];
    if (!parts->count)
        for (uint32_t i = 0; i < own.count; i++) APPEND(model->arena, *parts, own.items[i]);
    return parts;
}

static void scale_parts(Parts parts, double factor) {
    for (Part *part = parts.items; part && part < parts.items + parts.count; part++) {
        part->rest.of[POSITION] = scaled(part->rest.of[POSITION], factor);
        for (uint32_t i = 0; i < part->curves[POSITION].keys.count; i++) {
            Key *key = &part->curves[POSITION].keys.items[i];
            key->value = scaled(key->value, factor);
            key->in = scaled(key->in, factor);
            key->out = scaled(key->out, factor);
        }
    }
}

void scale_positions(Model *model, uint32_t node, double factor) {
    scale_parts(model->nodes.items[node].parts, factor);
    for (uint32_t i = 0; i < model->animations.count; i++) scale_parts(model->animations.items[i].parts[node], factor);
}

/* ---- Checks ---- */

/* Also false for a number so large that a product of a few might not be finite. */
static bool is_sound(Value value) { return dot(value, value) < 1e30; }

/* What is wrong with them, or NULL. */
static const char *fault_in(Parts parts) {
    static const char *const UNSOUND[] = {"a position that is not finite, or is too large",
                                          "a rotation that is not finite",
                                          "a scale that is not finite, or is too large"};
    for (uint32_t i = 0; i < parts.count * CHANNEL_COUNT; i++) {
        const Part *part = &parts.items[i / CHANNEL_COUNT];
        Channel channel = i % CHANNEL_COUNT;
        Keys keys = part->curves[channel].keys;
        if (!is_sound(part->rest.of[channel])) return UNSOUND[channel];
        for (uint32_t k = 0; k < keys.count; k++) {
            const Key *key = &keys.items[k];
            if (!is_sound(key->value) || !is_sound(key->in) || !is_sound(key->out)) return UNSOUND[channel];
            if (!(key->seconds > -1e-5 && key->seconds <= 86400)) return "a key whose time is not from 0 to 24 hours";
            if (k && key->seconds < key[-1].seconds) return "keys that are out of order";
        }
    }
    return NULL;
}

/* Sets the times to frames at this rate, unless one is further from a frame than a float's error explains. */
static bool snap_times(Parts parts, unsigned frame_rate) {
    ct_time grain = frame_rate ? CT_SECOND / frame_rate : TIME_GRAIN;
    double rate = (double)CT_SECOND / (double)grain;
    for (uint32_t i = 0; i < parts.count * CHANNEL_COUNT; i++) {
        Keys keys = parts.items[i / CHANNEL_COUNT].curves[i % CHANNEL_COUNT].keys;
        for (uint32_t k = 0; k < keys.count; k++) {
            double seconds = fmax(keys.items[k].seconds, 0), frames = round(seconds * rate);
            if (fabs(frames / rate - seconds) > 1e-5 + seconds * 3e-7) return false;
            keys.items[k].time = (ct_time)frames * grain;
        }
    }
    return true;
}

static void choose_frame_rate(const Model *model, Animation *animation) {
    unsigned stated = animation->frame_rate;
    const unsigned rates[] = {stated && CT_SECOND % stated == 0 ? stated : 30, 30, 24, 25, 60, 50, 120, 0};
    bool fits = false;
    for (size_t i = 0; i < COUNT_OF(rates) && !fits; i++) {
        animation->frame_rate = rates[i];
        fits = true;
        for (uint32_t n = 0; n < model->nodes.count && fits; n++) fits = snap_times(animation->parts[n], rates[i]);
    }
}

static void make_names_unique(Model *model) {
    const char ***names = NEW_ARRAY(model->arena, const char **, model->nodes.count + model->animations.count);
    for (uint32_t i = 0; i < model->nodes.count; i++) names[i] = &model->nodes.items[i].name;
    make_unique(model->arena, names, model->nodes.count, "node");
    for (uint32_t i = 0; i < model->animations.count; i++) names[i] = &model->animations.items[i].name;
    make_unique(model->arena, names, model->animations.count, "animation");
}

bool check_model(Model *model) {
    if (!model->nodes.count) return refuse(model, "it has no nodes");
    make_names_unique(model);
    for (uint32_t n = 0; n < model->nodes.count; n++) {
        const char *name = quoted_name(model->arena, model->nodes.items[n].name);
        const char *fault = fault_in(model->nodes.items[n].parts);
        if (fault) return refuse(model, "node %s has %s", name, fault);
        for (uint32_t i = 0; i < model->animations.count; i++) {
            const Animation *animation = &model->animations.items[i];
            fault = fault_in(animation->parts[n]);
            if (fault)
                return refuse(model, "in animation %s, node %s has %s", quoted_name(model->arena, animation->name),
                              name, fault);
        }
    }
    for (uint32_t i = 0; i < model->animations.count; i++) choose_frame_rate(model, &model->animations.items[i]);
    return true;
}

/* ---- Sampling ---- */

static Value value_at(const Curve *curve, Channel channel, ct_time time) {
    uint32_t low = 0, high = curve->keys.count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        *(curve->keys.items[middle].time <= time ? &low : &high) = middle;
    }
    const Key *from = &curve->keys.items[low], *to = from + 1;
    if (time <= from->time || high == curve->keys.count || curve->interpolation == STEP) return from->value;
    double span = (double)(to->time - from->time), t = (double)(time - from->time) / span;
    if (curve->interpolation == LINEAR) return blend(channel, from->value, to->value, t);
    Value slopes = plus(scaled(from->out, t * (1 - t) * (1 - t)), scaled(to->in, t * t * (t - 1)));
    return plus(blend(POSITION, from->value, to->value, t * t * (3 - 2 * t)), scaled(slopes, span / CT_SECOND));
}

Pose pose_at(Parts parts, ct_time time) {
    Pose whole = IDENTITY;
    for (uint32_t i = 0; i < parts.count; i++) {
        const Part *part = &parts.items[i];
        Pose pose = part->rest;
        for (Channel channel = 0; channel < CHANNEL_COUNT; channel++)
            if (part->curves[channel].keys.count) pose.of[channel] = value_at(&part->curves[channel], channel, time);
        pose.of[ROTATION] = normalised(pose.of[ROTATION]);
        whole = compose(whole, pose);
    }
    return whole;
}
