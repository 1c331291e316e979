/* Stops the world in the middle of an instant, at a line, a node or an event. */
#include "repl.h"

#include <stdlib.h>

static uint32_t line_of(const Mark *mark) { return position_of(mark->span.source, mark->span.start).line; }

/* `whole` may have more before a separator: folders, or the machine of a state. */
static bool ends_in(const char *whole, const char *end, char separator) {
    size_t spare = whole && strlen(whole) > strlen(end) ? strlen(whole) - strlen(end) : 0;
    return whole && same_text(whole + spare, end) && (!spare || whole[spare - 1] == separator);
}

/* A call of the game's own code stops inside it. */
static bool is_named(const Mark *mark, const char *name) {
    const Node *node = mark->node && mark->node->kind == NODE_CLIP ? mark->node->value : mark->node;
    const Symbol *callee = node && node->kind == NODE_DO && node->value->kind == NODE_CALL ? node->value->symbol : NULL;
    bool has_entry =
        callee && !callee->in_library && callee->implementation == IN_SCRIPT && callee->node->body->items.count;
    return !has_entry && ends_in(mark->name, name, '.');
}

static bool stops_at(const Breakpoint *breakpoint, const Mark *mark) {
    if (mark->kind != MARK_NODE) return false;
    if (breakpoint->path)
        return same_text(mark->span.source->path, breakpoint->path) && line_of(mark) == breakpoint->line;
    return breakpoint->name && is_named(mark, breakpoint->name);
}

static const char *describe(Arena *arena, const Breakpoint *breakpoint) {
    return breakpoint->path ? format_text(arena, "%s:%u", breakpoint->path, breakpoint->line) : breakpoint->name;
}

/* ---- Setting them ---- */

static bool find_line(Session *session, Breakpoint *breakpoint, const char *file, uint32_t line) {
    const Stage *stage = session->stage;
    const char *real = real_path(session->arena, file), *path = NULL;
    for (uint32_t i = 0; i < stage->project.files.count; i++) {
        const char *own = stage->project.files.items[i].path;
        if (*file && !ends_in(own, file, '/') && !same_text(real, real_path(session->arena, own))) continue;
        if (path) return refuse("that could be %s or %s; write FILE:LINE with more of the path", path, own);
        path = own;
    }
    if (!path) return refuse("the project has no file %s", file);
    for (uint32_t i = 0; i < stage->marks.list.count; i++) {
        const Mark *mark = &stage->marks.list.items[i];
        uint32_t own = mark->kind == MARK_NODE && same_text(mark->span.source->path, path) ? line_of(mark) : 0;
        if (own >= line && own && (!breakpoint->line || own < breakpoint->line)) breakpoint->line = own;
    }
    breakpoint->path = format_text(session->arena, "%s", path);
    return breakpoint->line || refuse("nothing runs on line %u of %s, or after it", line, path);
}

static bool find_name(Session *session, Breakpoint *breakpoint, const char *name) {
    const Stage *stage = session->stage;
    Suggestion suggestion = {.typed = name};
    breakpoint->name = name;
    for (ct_id event = 1; event <= ct_count(stage->project.pack, CT_KIND_EVENT); event++) {
        if (same_text(ct_name(stage->project.pack, CT_KIND_EVENT, event), name)) return true;
        offer_name(&suggestion, ct_name(stage->project.pack, CT_KIND_EVENT, event));
    }
    for (uint32_t i = 0; i < stage->marks.list.count; i++) {
        const Mark *mark = &stage->marks.list.items[i];
        if (stops_at(breakpoint, mark)) return true;
        if (mark->kind == MARK_NODE && mark->name) offer_name(&suggestion, mark->name);
    }
    return suggestion.best ? refuse("no event or node is named `%s`; did you mean `%s`?", name, suggestion.best)
                           : refuse("no event or node is named `%s`", name);
}

static void list_breakpoints(Session *session, uint32_t first) {
    bool has_any = false;
    for (uint32_t i = first; i < session->breakpoints.count; i++) {
        const char *text = describe(&session->stage->scratch, &session->breakpoints.items[i]);
        if (text) printf("Breakpoint %u: %s\n", i + 1, text), has_any = true;
    }
    if (!has_any) puts("There are no breakpoints.");
}

bool add_breakpoint(Session *session, const char *where) {
    if (!*where) {
        list_breakpoints(session, 0);
        return true;
    }
    Breakpoint breakpoint = {0};
    const char *colon = strrchr(where, ':'), *digits = colon ? colon + 1 : where;
    bool is_line = *digits && !digits[strspn(digits, "0123456789")] && strlen(digits) < 10;
    if (is_line
            ? !find_line(session, &breakpoint, copy_text(session->arena, where, colon ? (size_t)(colon - where) : 0),
                         (uint32_t)strtoul(digits, NULL, 10))
            : !find_name(session, &breakpoint, where))
        return false;
    APPEND(session->arena, session->breakpoints, breakpoint);
    list_breakpoints(session, session->breakpoints.count - 1);
    return true;
}

bool delete_breakpoint(Session *session, const char *number) {
    char *end;
    unsigned long chosen = strtoul(number, &end, 10);
    if (!*number)
        session->breakpoints.count = 0;
    else if (*end || !chosen || chosen > session->breakpoints.count)
        return refuse("there is no breakpoint %s; `:break` lists them", number);
    else
        session->breakpoints.items[chosen - 1] = (Breakpoint){0};
    return true;
}

/* ---- Stopping ---- */

static void announce(Session *session, const Glimpse *glimpse, const Mark *mark) {
    const Scene *scene = &session->stage->scene;
    Arena *scratch = scene->roster->scratch;
    const Live *context = glimpse->context;
    printf("Paused at %s", span_of_time(scene, ct_now(scene->world)));
    if (context && context->kind) printf(", in %s", name_of_live(scene, context));
    if (context && context->owner) printf(" of %s", name_of_unit(scene, context->owner));
    if (mark) {
        Span line = mark->span;
        line.end = line.start + (uint32_t)strcspn(line.source->text + line.start, "\n");
        printf(", before %s: %s\n", span_place(scratch, mark->span),
               shortened(scratch, line.end < mark->span.end ? line : mark->span, 60));
    } else {
        printf(", as %s is %s\n", ct_name(scene->world->pack, CT_KIND_EVENT, glimpse->what),
               glimpse->kind == GLIMPSE_ASKED ? "asked" : "raised");
    }
}

static void pause_at(Session *session, const Glimpse *glimpse, const Mark *mark) {
    cti_run_callbacks(session->stage->scene.world);
    announce(session, glimpse, mark);
    session->pause = glimpse;
    session->run.stops_at_next_node = false;
    Aside aside = cti_step_aside(session->stage->scene.world);
    const char *input;
    while ((input = read_whole_input(session)) && obey(session, input) == STAY_PAUSED) {
    }
    session->run.must_stop |= session->is_over || session->pending;
    cti_step_back(session->stage->scene.world, aside);
    session->pause = NULL;
}

/* A line with several nodes on it stops at the first. */
static bool is_rest_of_line(const Session *session, const Mark *mark) {
    const Mark *last = session->run.last_node;
    return last && session->run.last_node_time == ct_now(session->stage->scene.world) &&
           last->span.source == mark->span.source && last < mark && last->span.start <= mark->span.start &&
           line_of(last) == line_of(mark);
}

void consider_pausing(Session *session, const Glimpse *glimpse) {
    const Stage *stage = session->stage;
    const Mark *mark = glimpse->kind == GLIMPSE_MARK ? &stage->marks.list.items[glimpse->what] : NULL;
    if (glimpse->kind == GLIMPSE_ANSWERED || glimpse->kind == GLIMPSE_BOX_CLOSES || (mark && mark->kind != MARK_NODE))
        return;
    bool stops = mark && session->run.stops_at_next_node;
    for (uint32_t i = 0; i < session->breakpoints.count; i++) {
        const Breakpoint *breakpoint = &session->breakpoints.items[i];
        stops |= mark ? stops_at(breakpoint, mark) && (breakpoint->name || !is_rest_of_line(session, mark))
                      : same_text(breakpoint->name, ct_name(stage->project.pack, CT_KIND_EVENT, glimpse->what));
    }
    if (mark) session->run.last_node = mark, session->run.last_node_time = ct_now(stage->scene.world);
    if (stops) pause_at(session, glimpse, mark);
}
