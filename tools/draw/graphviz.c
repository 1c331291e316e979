/* Asks Graphviz where cards and links go. It runs as a program, so that nothing else needs it. */
#include "figure.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH_SIZE = 50, PATIENCE_SECONDS = 30 };

typedef struct Answer {
    const char *dot;
    const char *json, *problem; /* one or the other, once it has been asked for */
} Answer;

/* ---- Reading an answer. Its y points up ---- */

static const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* Reads "x,y", and moves past it. */
static Point take_point(const char **text, double height) {
    char *end = NULL;
    double x = strtod(*text, &end), y = strtod(end + (*end == ','), &end);
    *text = end + (*end != 0);
    return (Point){x, height - y};
}

static void read_object(Diagram *diagram, const json_t *object) {
    const char *name = text_at(object, "name"), *text = text_at(object, starts_with(name, "cluster") ? "bb" : "pos");
    unsigned long number = strtoul(name + strcspn(name, "0123456789"), NULL, 10);
    Point point = take_point(&text, diagram->height);
    if (*name == 'n' && number < diagram->cards.count) {
        Area *area = &diagram->cards.items[number]->area;
        area->x = round(point.x - area->width / 2);
        area->y = round(point.y - area->height / 2);
    } else if (*name == 'l' && number < diagram->links.count) {
        diagram->links.items[number]->label_centre = point;
    } else if (starts_with(name, "cluster") && number < diagram->enclosures.count) {
        Point corner = take_point(&text, diagram->height);
        diagram->enclosures.items[number]->area = (Area){point.x, corner.y, corner.x - point.x, point.y - corner.y};
    }
}

static void append_straight(Arena *arena, Link *link, Point end) {
    for (int i = 0; i < 3; i++) APPEND(arena, link->curve, end);
}

static void turn_round(Link *link) {
    for (uint32_t i = 0, j = link->curve.count - 1; i < j; i++, j--) {
        Point point = link->curve.items[i];
        link->curve.items[i] = link->curve.items[j];
        link->curve.items[j] = point;
    }
}

/* A link through a label comes as two edges, whose ids start with `a` and `b`. */
static void read_edge(Diagram *diagram, const json_t *edge, char half) {
    const char *text = text_at(edge, "id");
    unsigned long number = *text == half ? strtoul(text + 1, NULL, 10) : diagram->links.count;
    if (number >= diagram->links.count) return;
    Link *link = diagram->links.items[number];
    text = text_at(edge, "lp");
    if (*text) link->label_centre = take_point(&text, diagram->height);
    text = text_at(edge, "pos");
    if (starts_with(text, "e,") || starts_with(text, "s,")) {
        text += 2;
        link->tip = take_point(&text, diagram->height);
    }
    if (*text && link->curve.count) append_straight(diagram->arena, link, take_point(&text, diagram->height));
    while (*text) APPEND(diagram->arena, link->curve, take_point(&text, diagram->height));
}

static void finish_link(Arena *arena, Link *link) {
    if (link->leads_back) turn_round(link);
    if (!link->to_pin) return;
    Area from = link->from->area, to = link->to->area;
    append_straight(arena, link, (Point){to.x, link->curve.items[link->curve.count - 1].y}); /* over the clearance */
    turn_round(link);
    append_straight(arena, link, (Point){from.x + from.width, link->curve.items[link->curve.count - 1].y});
}

static bool read_layout(Diagram *diagram, const char *json) {
    json_t *graph = json_loads(json, 0, NULL);
    const char *bounds = text_at(graph, "bb");
    take_point(&bounds, 0);
    Point corner = take_point(&bounds, 0);
    diagram->width = corner.x;
    diagram->height = -corner.y;
    const json_t *objects = json_object_get(graph, "objects"), *edges = json_object_get(graph, "edges");
    for (size_t i = 0; i < json_array_size(objects); i++) read_object(diagram, json_array_get(objects, i));
    for (const char *half = "ab"; *half; half++)
        for (size_t i = 0; i < json_array_size(edges); i++) read_edge(diagram, json_array_get(edges, i), *half);
    json_decref(graph);
    for (uint32_t i = 0; i < diagram->links.count; i++) {
        Link *link = diagram->links.items[i];
        if (link->curve.count)
            finish_link(diagram->arena, link);
        else if (link->tone)
            return false;
    }
    return diagram->width > 0;
}

/* ---- Asking ---- */

static const char FAILED[] = "Graphviz could not lay this out";

/* Gives each its own of the documents that follow one another in `output`, if there is one for each. */
static bool share_out(Arena *arena, Answer **answers, uint32_t count, Bytes output) {
    size_t ends[BATCH_SIZE + 1] = {0};
    for (uint32_t i = 0; i < count; i++) {
        json_error_t error;
        json_t *graph = json_loadb(text_in(output) + ends[i], output.count - ends[i], JSON_DISABLE_EOF_CHECK, &error);
        if (!graph) return false;
        json_decref(graph);
        ends[i + 1] = ends[i] + (size_t)error.position;
    }
    for (uint32_t i = 0; i < count; i++)
        answers[i]->json = copy_text(arena, text_in(output) + ends[i], ends[i + 1] - ends[i]);
    return true;
}

/* False, with errno set, if Graphviz cannot be started. */
static bool ask(Arena *arena, Layouts *layouts, Answer **answers, uint32_t count) {
    Bytes input = {0}, output = {0};
    for (uint32_t i = 0; i < count; i++) append_text(arena, &input, "%s", answers[i]->dot);
    Ending ending = run_program(arena, (char *[]){"dot", "-Tjson0", NULL}, input, PATIENCE_SECONDS, &output);
    if (ending == NEVER_STARTED) return false;
    if (share_out(&layouts->arena, answers, count, output)) return true;
    if (count == 1) answers[0]->problem = ending == ENDED_TOO_LATE ? "Graphviz took too long to lay this out" : FAILED;
    for (uint32_t i = 0; count > 1 && i < count; i++)
        if (!ask(arena, layouts, answers + i, 1)) return false;
    return true;
}

static Answer *answer_for(Layouts *layouts, const char *dot) {
    Answer *answer = map_find(&layouts->known, dot);
    if (answer) return answer;
    answer = NEW(&layouts->arena, Answer);
    answer->dot = copy_text(&layouts->arena, dot, strlen(dot));
    map_entry(&layouts->arena, &layouts->known, answer->dot, strlen(dot))->pointer = answer;
    return answer;
}

static const char *why_not_started(Arena *arena) {
    if (errno != ENOENT) return format_text(arena, "cannot run Graphviz's `dot`: %s", strerror(errno));
    return "Graphviz lays out machines, flow graphs and talent trees, and its `dot` is not on the PATH: install it "
           "with "
           "`apt install graphviz` or `brew install graphviz`";
}

void lay_out(Arena *arena, Figures figures, Layouts *layouts, Bar *progress) {
    for (uint32_t first = 0; first < figures.count; first += BATCH_SIZE) {
        uint32_t count = figures.count - first < BATCH_SIZE ? figures.count - first : BATCH_SIZE, unknown = 0;
        Answer *answers[BATCH_SIZE], *asked[BATCH_SIZE];
        for (uint32_t i = 0; i < count; i++) {
            answers[i] = answer_for(layouts, dot_for_layout(&figures.items[first + i]->diagram));
            if (!answers[i]->json && !answers[i]->problem) asked[unknown++] = answers[i];
        }
        const char *absence = unknown && !ask(arena, layouts, asked, unknown) ? why_not_started(arena) : NULL;
        for (uint32_t i = 0; i < count; i++) {
            Figure *figure = figures.items[first + i];
            if (!answers[i]->json)
                figure->picture.problem = answers[i]->problem ? answers[i]->problem : absence;
            else if (!read_layout(&figure->diagram, answers[i]->json))
                figure->picture.problem = FAILED;
        }
        progress->done += count;
        draw_progress(progress);
    }
}
