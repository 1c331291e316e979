/* A timeline: tracks of bars and instants, under a ruler in seconds and in frames. */
#include "figure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { RULER_WIDTH = 600, RULER_HEIGHT = 44, LANE_HEIGHT = 28, BAR_HEIGHT = 22, TRACK_GAP = 3, TICK_ROOM = 56 };
enum { CAPTION_COLUMNS = 22, LABEL_COLUMNS = 56, TOOLTIP_COLUMNS = 400, DIAMOND = 7 };

typedef struct Strip {
    const Node *clip;
    ClipTimes times;
    const char *label;
    double left, right, label_x;
    bool is_label_before;
    double first, last; /* of the shape and the label together */
    uint32_t lane, order;
} Strip;

typedef struct Track {
    const Node *written; /* NULL for the clips that are on no track */
    Texts caption;
    ARRAY(Strip) strips;
    double top, height;
} Track;

typedef struct Plot {
    Canvas *canvas;
    ARRAY(Track) tracks;
    Span player;
    double frame_rate, seconds; /* how far the ruler goes */
    double origin, scale, top, bottom, right;
} Plot;

static double seconds_of(ct_time time) { return (double)time / (double)CT_SECOND; }
static bool is_on_ruler(ct_time time) { return time >= 0 && time < CT_FOREVER; }
static bool is_computed(const Strip *strip) { return strip->times.start < 0 || strip->times.end < 0; }
static bool is_instant(const Strip *strip) { return !strip->clip->right && is_on_ruler(strip->times.start); }
static double x_of(const Plot *plot, double seconds) { return plot->origin + seconds * plot->scale; }

/* ---- Gathering ---- */

static const char *key_of(Arena *arena, const Node *clip) { return format_text(arena, "%p", (const void *)clip); }

Map index_clip_times(Arena *arena, const Marks *marks) {
    Map times = {0};
    for (uint32_t i = 0; i < marks->clips.count; i++) {
        const char *key = key_of(arena, marks->clips.items[i].clip);
        map_entry(arena, &times, key, strlen(key))->pointer = &marks->clips.items[i];
    }
    return times;
}

static ct_time literal_time(const Node *time) { return time->kind == NODE_TIME ? time->flicks : -1; }

static void add_strip(Plot *plot, Track *track, const Node *clip, const Map *times) {
    Arena *arena = plot->canvas->arena;
    const Node *meaning = checked(clip);
    const ClipTimes *known = map_find(times, key_of(arena, meaning));
    Strip strip = {clip, .order = track->strips.count};
    /* What nothing uses may never have been lowered. */
    strip.times = known ? *known
                        : (ClipTimes){meaning, plot->player, literal_time(meaning->left),
                                      literal_time(meaning->right ? meaning->right : meaning->left)};
    plot->player = strip.times.player;
    const char *label = summary_of(arena, clip);
    if (!is_on_ruler(strip.times.start) || !is_on_ruler(strip.times.end))
        label = format_text(arena, "%s %s", times_of(arena, clip), label);
    strip.label = wrapped(arena, label, LABEL_COLUMNS, 1).items[0];
    if (is_on_ruler(strip.times.start)) plot->seconds = fmax(plot->seconds, seconds_of(strip.times.start));
    if (is_on_ruler(strip.times.end)) plot->seconds = fmax(plot->seconds, seconds_of(strip.times.end));
    APPEND(arena, track->strips, strip);
}

static void gather_tracks(Plot *plot, Nodes items, const Map *times) {
    Arena *arena = plot->canvas->arena;
    Track loose = {0};
    EACH_ITEM (item, items)
        if (item->kind == NODE_CLIP) add_strip(plot, &loose, item, times);
    if (loose.strips.count) APPEND(arena, plot->tracks, loose);
    EACH_ITEM (item, items) {
        if (item->kind != NODE_TRACK) continue;
        const char *caption = format_text(arena, "%s%s%s%s", item->name, item->words.count ? " persist" : "",
                                          item->value ? " on " : "", item->value ? spell(arena, item->value) : "");
        Track track = {item, .caption = wrapped(arena, caption, CAPTION_COLUMNS, 3)};
        EACH_ITEM (clip, item->body->items) add_strip(plot, &track, clip, times);
        APPEND(arena, plot->tracks, track);
    }
}

/* ---- Placing ---- */

static int compare_strips(const void *left, const void *right) {
    const Strip *a = left, *b = right;
    return a->first != b->first ? (a->first > b->first) - (a->first < b->first)
                                : (a->order > b->order) - (a->order < b->order);
}

/* A time that is not known could be anywhere, so its bar goes to the end of the ruler. */
static void place_strip(const Plot *plot, Strip *strip) {
    ClipTimes times = strip->times;
    strip->left = x_of(plot, is_on_ruler(times.start) ? seconds_of(times.start) : 0);
    strip->right = x_of(plot, is_on_ruler(times.end) ? seconds_of(times.end) : plot->seconds);
    strip->right = fmax(strip->right, strip->left + (is_on_ruler(times.end) ? 2 : TICK_ROOM));
    if (is_instant(strip)) {
        strip->right = strip->left + DIAMOND;
        strip->left -= DIAMOND;
    }
    double width = text_width(strip->label) + 2 * MARK_PADDING;
    bool fits_inside = width <= strip->right - strip->left && !is_instant(strip);
    bool goes_before = strip->right + width > plot->origin + RULER_WIDTH && strip->left - width >= plot->origin;
    double from = fits_inside ? strip->left : goes_before ? strip->left - width : strip->right;
    strip->is_label_before = from < strip->left;
    strip->label_x = strip->is_label_before ? strip->left - MARK_PADDING : from + MARK_PADDING;
    strip->first = fmin(strip->left, from);
    strip->last = fmax(strip->right, from + width);
}

static void place_track(Plot *plot, Track *track) {
    for (uint32_t i = 0; i < track->strips.count; i++) place_strip(plot, &track->strips.items[i]);
    if (track->strips.count) qsort(track->strips.items, track->strips.count, sizeof(Strip), compare_strips);
    double *ends = NEW_ARRAY(plot->canvas->arena, double, track->strips.count + 1);
    uint32_t lanes = 1;
    for (uint32_t i = 0; i < track->strips.count; i++) {
        Strip *strip = &track->strips.items[i];
        while (ends[strip->lane] > strip->first) strip->lane++;
        ends[strip->lane] = strip->last;
        if (strip->lane == lanes) lanes++;
        plot->right = fmax(plot->right, strip->last);
    }
    track->top = plot->bottom;
    track->height = fmax(lanes * LANE_HEIGHT, track->caption.count * LINE_HEIGHT + 12) + 4;
    plot->bottom += track->height + TRACK_GAP;
}

/* ---- Painting ---- */

/* The first of 1, 2, 5, 10, 20 and so on, times `least`, whose ticks have room for their numbers. */
static double step_for(double least, double pixels_each, double last) {
    double room = fmax(TICK_ROOM, (log10(fmax(last, 1)) + 5) * COLUMN_WIDTH), step = least;
    for (int i = 0; step * pixels_each < room; i++) step *= i % 3 == 1 ? 2.5 : 2;
    return step;
}

static void paint_ruler(const Plot *plot) {
    Canvas *canvas = plot->canvas;
    double frames = plot->seconds * plot->frame_rate, frame = plot->scale / plot->frame_rate;
    double step = step_for(1, frame, frames), second_step = step_for(0.001, plot->scale, plot->seconds);
    double middle = plot->top + RULER_HEIGHT / 2.0, base = plot->top + RULER_HEIGHT;
    Bytes ticks = {0}, grid = {0};
    for (int i = 0; i * second_step <= plot->seconds * 1.000001; i++) {
        double x = x_of(plot, i * second_step);
        paint_text(canvas, "detail middle", x, middle - 9, format_text(canvas->arena, "%.12gs", i * second_step));
        append_text(canvas->arena, &ticks, "M%.0f %.0fv5", x, middle - 5);
    }
    for (int i = 0; i * step <= frames * 1.000001; i++) {
        double x = plot->origin + i * step * frame;
        paint_text(canvas, "middle", x, base - 7, format_text(canvas->arena, "%.0ff", i * step));
        append_text(canvas->arena, &grid, "M%.0f %.0fV%.0f", x, base, plot->bottom);
    }
    double small_step = frame >= 6 ? 1 : step;
    for (int i = 0; i * small_step <= frames * 1.000001; i++)
        append_text(canvas->arena, &ticks, "M%.0f %.0fv4", plot->origin + i * small_step * frame, base - 4);
    paint(canvas, "<path class=\"grid\" d=\"%s\"/><path class=\"ticks\" d=\"M%.0f %.0fh%d%s\"/>", text_in(grid),
          plot->origin, middle, RULER_WIDTH, text_in(ticks));
}

static void paint_strip(const Plot *plot, const Track *track, const Strip *strip) {
    Canvas *canvas = plot->canvas;
    const Node *clip = strip->clip;
    double middle = track->top + 2 + (strip->lane + 0.5) * LANE_HEIGHT;
    static const char *const TRACK_TONES[] = {"control", "clip", "decorator", "test", "action", "event"};
    bool steers = clip->value && clip->value->kind == NODE_WORD;
    size_t number = (size_t)(track - plot->tracks.items);
    open_group(canvas, steers ? tone_of(clip) : TRACK_TONES[number % COUNT_OF(TRACK_TONES)], clip->span, "");
    const char *whole =
        format_text(canvas->arena, "%s %s", times_of(canvas->arena, clip), summary_of(canvas->arena, clip));
    paint_tooltip(canvas, wrapped(canvas->arena, whole, TOOLTIP_COLUMNS, 1).items[0]);
    if (!is_instant(strip))
        paint_rectangle(canvas, is_computed(strip) ? "box computed" : "box bar",
                        (Area){strip->left, middle - BAR_HEIGHT / 2.0, strip->right - strip->left, BAR_HEIGHT}, 4);
    else if (clip->value && clip->value->kind == NODE_HOLD)
        paint(canvas, "<path class=\"box instant\" d=\"M%.0f %.0fh4v14h-4zm8 0h4v14h-4z\"/>", strip->left + 1,
              middle - DIAMOND);
    else
        paint(canvas, "<path class=\"box instant\" d=\"M%.0f %.0fl7 -7l7 7l-7 7z\"/>", strip->left, middle);
    paint_text(canvas, strip->is_label_before ? "end" : NULL, strip->label_x, middle + 4, strip->label);
    close_group(canvas);
}

static void paint_track(const Plot *plot, const Track *track) {
    open_group(plot->canvas, NULL, track->written ? track->written->span : (Span){0}, "");
    paint_rectangle(plot->canvas, "band", (Area){MARGIN, track->top, plot->right - MARGIN, track->height}, 6);
    for (uint32_t i = 0; i < track->caption.count; i++)
        paint_text(plot->canvas, "title", MARGIN + CARD_PADDING, track->top + 8 + i * LINE_HEIGHT + BASELINE,
                   track->caption.items[i]);
    close_group(plot->canvas);
}

/* The line above the ruler: its frame rate, and what changes how it is played. */
static void paint_settings(Plot *plot, const Node *timeline) {
    static const char *const SHOWN[] = {"speed", "start", "loop", "rounds", "reverse", NULL};
    Arena *arena = plot->canvas->arena;
    Bytes text = {0};
    append_text(arena, &text, "%g frames a second", plot->frame_rate);
    EACH_ITEM (item, statements_in(timeline))
        if (item->kind == NODE_PROPERTY && index_of_word(SHOWN, item->name) >= 0)
            append_text(arena, &text, "; %s", head_of(arena, item));
    bool computes = false;
    for (uint32_t i = 0; i < plot->tracks.count; i++)
        for (uint32_t j = 0; j < plot->tracks.items[i].strips.count; j++)
            computes |= is_computed(&plot->tracks.items[i].strips.items[j]);
    if (computes) append_text(arena, &text, "; a dashed clip has a time that is worked out in play");
    Texts lines = wrapped(arena, text.items, (uint32_t)(RULER_WIDTH / COLUMN_WIDTH), 4);
    for (uint32_t i = 0; i < lines.count; i++)
        paint_text(plot->canvas, "detail", MARGIN, plot->bottom + 8 + i * LINE_HEIGHT + BASELINE, lines.items[i]);
    plot->bottom += 8 + lines.count * LINE_HEIGHT;
}

void paint_timeline(Canvas *canvas, const Figure *figure, const Map *times) {
    Plot plot = {canvas, .player = figure->written->name_span, .frame_rate = figure->frame_rate, .top = MARGIN};
    gather_tracks(&plot, statements_in(figure->written), times);
    plot.seconds = plot.seconds > 0 ? fmax(plot.seconds, 1 / plot.frame_rate) : 1;
    plot.scale = RULER_WIDTH / plot.seconds;
    for (uint32_t i = 0; i < plot.tracks.count; i++)
        plot.origin = fmax(plot.origin, ceil(widest(plot.tracks.items[i].caption)));
    plot.origin += MARGIN + 2 * CARD_PADDING + DIAMOND;
    plot.right =
        plot.origin + RULER_WIDTH + 2 * CARD_PADDING + COLUMN_WIDTH * log10(1 + plot.seconds * plot.frame_rate) / 2;
    plot.bottom = plot.top + RULER_HEIGHT;
    for (uint32_t i = 0; i < plot.tracks.count; i++) place_track(&plot, &plot.tracks.items[i]);
    plot.bottom -= plot.tracks.count ? TRACK_GAP : 0;
    for (uint32_t i = 0; i < plot.tracks.count; i++) paint_track(&plot, &plot.tracks.items[i]);
    paint_ruler(&plot);
    for (uint32_t i = 0; i < plot.tracks.count; i++)
        for (uint32_t j = 0; j < plot.tracks.items[i].strips.count; j++)
            paint_strip(&plot, &plot.tracks.items[i], &plot.tracks.items[i].strips.items[j]);
    paint_settings(&plot, figure->written);
    reach(canvas, plot.right, plot.bottom);
    canvas->attributes = format_text(canvas->arena, " data-timeline=\"%s\" data-origin=\"%.0f\" data-scale=\"%.9g\"",
                                     place_key(canvas->atlas, plot.player), plot.origin, plot.scale);
}
