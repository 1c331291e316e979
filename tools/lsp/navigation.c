/* From a name to its declaration, and to its other uses. */
#include "lsp.h"

#include <stdlib.h>
#include <string.h>

static bool is_same_place(Span a, Span b) { return a.source == b.source && a.start == b.start; }

bool has_span(Spans spans, Span span) {
    for (uint32_t i = 0; i < spans.count; i++)
        if (is_same_place(spans.items[i], span)) return true;
    return false;
}

const Mention *mention_at(const Insight *insight, const Source *source, uint32_t offset) {
    const Mention *found = NULL;
    for (uint32_t i = 0; i < insight->mentions.count; i++) {
        const Mention *mention = &insight->mentions.items[i];
        if (mention->span.source != source || offset < mention->span.start || offset > mention->span.end) continue;
        if (!found || (mention->symbol && !found->symbol)) found = mention;
    }
    return found;
}

static int compare_spans(const void *left, const void *right) {
    const Span *a = left, *b = right;
    if (a->source != b->source)
        return a->source->order != b->source->order ? (a->source->order > b->source->order ? 1 : -1)
                                                    : strcmp(a->source->path, b->source->path);
    return (a->start > b->start) - (a->start < b->start);
}

static bool is_among(Spans sorted, Span span) {
    return sorted.count && bsearch(&span, sorted.items, sorted.count, sizeof span, compare_spans);
}

static Spans uses_of(Arena *arena, const Insight *insight, Spans declarations) {
    Spans uses = {0};
    for (uint32_t i = 0; i < insight->mentions.count; i++)
        if (has_span(declarations, insight->mentions.items[i].declared))
            APPEND(arena, uses, insight->mentions.items[i].span);
    for (uint32_t i = 0; i < declarations.count; i++) APPEND(arena, uses, declarations.items[i]);
    if (uses.count) qsort(uses.items, uses.count, sizeof(Span), compare_spans);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < uses.count; i++)
        if (!kept || compare_spans(&uses.items[kept - 1], &uses.items[i])) uses.items[kept++] = uses.items[i];
    uses.count = kept;
    return uses;
}

/* `buff.power` may mean a variable of several buffs, which makes them one name. */
Spans gather_references(Arena *arena, const Insight *insight, const Mention *mention, Spans *declarations) {
    APPEND(arena, *declarations, mention->declared);
    for (;;) {
        uint32_t known = declarations->count;
        Spans uses = uses_of(arena, insight, *declarations);
        for (uint32_t i = 0; i < insight->mentions.count; i++) {
            const Mention *other = &insight->mentions.items[i];
            if (is_among(uses, other->span) && !has_span(*declarations, other->declared))
                APPEND(arena, *declarations, other->declared);
        }
        if (declarations->count == known) return uses;
    }
}

json_t *go_to_definition(const Request *request) {
    const Mention *found = mention_at(request->insight, request->source, request->offset);
    json_t *locations = json_array();
    Spans shown = {0};
    for (uint32_t i = 0; found && i < request->insight->mentions.count; i++) {
        const Mention *mention = &request->insight->mentions.items[i];
        if (!is_same_place(mention->span, found->span) || has_span(shown, mention->declared)) continue;
        APPEND(request->arena, shown, mention->declared);
        json_array_append_new(locations, location_json(request->server, mention->declared));
    }
    return locations;
}

static Spans references_at(const Request *request, Spans *declarations) {
    const Mention *mention = mention_at(request->insight, request->source, request->offset);
    return mention ? gather_references(request->arena, request->insight, mention, declarations) : (Spans){0};
}

json_t *find_references(const Request *request) {
    Spans declarations = {0}, uses = references_at(request, &declarations);
    bool wants_all = json_is_true(json_object_get(json_object_get(request->params, "context"), "includeDeclaration"));
    json_t *locations = json_array();
    for (uint32_t i = 0; i < uses.count; i++) {
        Span use = uses.items[i];
        if (has_span(declarations, use) ? wants_all : !use.source->is_library || request->source->is_library)
            json_array_append_new(locations, location_json(request->server, use));
    }
    return locations;
}

json_t *find_highlights(const Request *request) {
    Spans declarations = {0}, uses = references_at(request, &declarations);
    json_t *highlights = json_array();
    for (uint32_t i = 0; i < uses.count; i++)
        if (uses.items[i].source == request->source)
            json_array_append_new(highlights, json_pack("{s:o}", "range", range_json(uses.items[i])));
    return highlights;
}
