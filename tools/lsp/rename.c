/* Renames a symbol everywhere, and only if the build then means what it did. */
#include "lsp.h"

#include <stdlib.h>
#include <string.h>

typedef struct Renaming {
    const Request *request;
    const char *old_name, *new_name;
    Spans uses;  /* that the checker knows */
    Spans edits; /* those, closing tags, and fields in a `log` */
} Renaming;

/* NULL after a problem. */
static const Mention *find_renamable(const Request *request, Spans *uses) {
    const Mention *mention = mention_at(request->insight, request->source, request->offset);
    Spans declarations = {0};
    if (mention) *uses = gather_references(request->arena, request->insight, mention, &declarations);
    bool is_of_library = false;
    for (uint32_t i = 0; i < declarations.count; i++) is_of_library |= declarations.items[i].source->is_library;
    if (!mention)
        fail_request(request->server, REQUEST_FAILED, "there is no name here that the project declares");
    else if (is_of_library)
        fail_request(request->server, REQUEST_FAILED, "`%s` is the library's",
                     span_text(request->arena, mention->span));
    return is_of_library ? NULL : mention;
}

json_t *prepare_rename(const Request *request) {
    const Mention *mention = find_renamable(request, &(Spans){0});
    return mention ? range_json(mention->span) : NULL;
}

/* ---- Places that spell the name, and that the checker does not see ---- */

static const char *after(const char *at, const char *end) {
    const char *found = strstr(at, end);
    return found ? found + strlen(end) : at + strlen(at);
}

static const char *end_of_tag(const char *at) {
    while (*at && *at != '>') at = *at == '"' ? after(at + 1, "\"") : *at == '\'' ? after(at + 1, "'") : at + 1;
    return at;
}

static void add_closing_tag(Renaming *renaming, Span name) {
    const char *text = name.source->text, *at = text + name.start - 1;
    for (int depth = 0; at; at = strchr(at, '<')) {
        if (at[1] == '!' || at[1] == '?') {
            at = after(at, starts_with(at, "<!--") ? "-->" : at[1] == '?' ? "?>" : "]]>");
            continue;
        }
        const char *end = end_of_tag(at);
        depth += at[1] == '/' ? -1 : end[-1] != '/';
        uint32_t start = (uint32_t)(at + 2 - text);
        if (!depth && at[1] == '/')
            APPEND(renaming->request->arena, renaming->edits,
                   (Span){name.source, start, start + name.end - name.start});
        if (!depth) return;
        at = end;
    }
}

static void add_log_fields(Renaming *renaming) {
    Arena *arena = renaming->request->arena;
    const Symbols *events = &renaming->request->program->declared[SYMBOL_EVENT];
    const char *braced = format_text(arena, "{%s}", renaming->old_name);
    for (uint32_t i = 0; i < events->count; i++) {
        const Node *log = find_property(events->items[i], "log");
        const Field *field = find_field(events->items[i]->signature, renaming->old_name);
        if (!log || !field || !field->node || !has_span(renaming->uses, field->node->name_span)) continue;
        Span span = log->items.count ? log->items.items[0]->span : log->span;
        for (uint32_t at = span.start; at < span.end; at++)
            if (starts_with(span.source->text + at, braced))
                APPEND(arena, renaming->edits, (Span){span.source, at + 1, at + (uint32_t)strlen(braced) - 1});
    }
}

/* ---- Trying it ---- */

static int compare_starts(const void *left, const void *right) {
    const Span *a = left, *b = right;
    int by_file = strcmp(a->source->path, b->source->path);
    return by_file ? by_file : (a->start > b->start) - (a->start < b->start);
}

/* `moved` gets where each use then is. */
static Overlays apply_edits(const Renaming *renaming, Spans *moved) {
    Arena *arena = renaming->request->arena;
    Overlays overlays = {0};
    for (uint32_t i = 0; i < renaming->edits.count;) {
        const Source *source = renaming->edits.items[i].source;
        Overlay overlay = {source->path, {0}};
        uint32_t copied = 0;
        for (; i < renaming->edits.count && renaming->edits.items[i].source == source; i++) {
            Span edit = renaming->edits.items[i];
            append_bytes(arena, &overlay.text, source->text + copied, edit.start - copied);
            if (has_span(renaming->uses, edit)) APPEND(arena, *moved, (Span){source, overlay.text.count, 0});
            append_text(arena, &overlay.text, "%s", renaming->new_name);
            copied = edit.end;
        }
        append_text(arena, &overlay.text, "%s", source->text + copied);
        APPEND(arena, overlays, overlay);
    }
    return overlays;
}

static const Diagnostic *first_error(const Compilation *compilation) {
    for (uint32_t i = 0; i < compilation->diagnostics.list.count; i++)
        if (compilation->diagnostics.list.items[i].is_error) return &compilation->diagnostics.list.items[i];
    return NULL;
}

static bool has_same_uses(Arena *arena, const Insight *insight, Spans moved) {
    for (uint32_t i = 0; i < insight->mentions.count; i++) {
        if (!moved.count || compare_starts(&insight->mentions.items[i].span, moved.items)) continue;
        Spans uses = gather_references(arena, insight, &insight->mentions.items[i], &(Spans){0});
        qsort(uses.items, uses.count, sizeof(Span), compare_starts);
        bool is_same = uses.count == moved.count;
        for (uint32_t j = 0; is_same && j < uses.count; j++) is_same = !compare_starts(&uses.items[j], &moved.items[j]);
        return is_same;
    }
    return false;
}

static bool keeps_meaning(const Renaming *renaming) {
    const Request *request = renaming->request;
    Analysis trial = {0};
    Spans moved = {0};
    analyse_with(request->server, request->build, apply_edits(renaming, &moved), FOR_DIAGNOSTICS, &trial);
    const Diagnostic *error = first_error(&trial.compilation);
    if (error)
        fail_request(request->server, REQUEST_FAILED, "that would make an error at %s: %s",
                     span_place(request->arena, error->span), error->message);
    else if (!has_same_uses(request->arena, &trial.insight, moved))
        fail_request(request->server, REQUEST_FAILED, "`%s` already means something else where this is used",
                     renaming->new_name);
    arena_free(&trial.arena);
    return !request->server->problem;
}

json_t *rename_symbol(const Request *request) {
    Renaming renaming = {request, .new_name = json_string_value(json_object_get(request->params, "newName"))};
    const Mention *mention = find_renamable(request, &renaming.uses);
    const Diagnostic *error = first_error(&request->build->analysis.compilation);
    if (!mention) return NULL;
    if (!renaming.new_name || !is_plain_name(request->arena, renaming.new_name))
        return fail_request(request->server, REQUEST_FAILED,
                            "a name is letters, digits and `_`, and is no reserved word");
    if (error)
        return fail_request(request->server, REQUEST_FAILED,
                            "first mend the error at %s, which may hide uses of the name",
                            span_place(request->arena, error->span));
    renaming.old_name = span_text(request->arena, mention->span);
    for (uint32_t i = 0; i < renaming.uses.count; i++) {
        Span use = renaming.uses.items[i];
        APPEND(request->arena, renaming.edits, use);
        if (use.start && use.source->text[use.start - 1] == '<' && has_extension(use.source->path, ".xml"))
            add_closing_tag(&renaming, use);
    }
    add_log_fields(&renaming);
    if (renaming.edits.count) qsort(renaming.edits.items, renaming.edits.count, sizeof(Span), compare_starts);
    if (!keeps_meaning(&renaming)) return NULL;
    json_t *changes = json_object(), *edits = NULL;
    for (uint32_t i = 0; i < renaming.edits.count; i++) {
        Span edit = renaming.edits.items[i];
        if (!i || edit.source != renaming.edits.items[i - 1].source)
            json_object_set_new(changes, uri_of_source(request->server, edit.source), edits = json_array());
        json_array_append_new(edits, json_pack("{s:o, s:s}", "range", range_json(edit), "newText", renaming.new_name));
    }
    return json_pack("{s:o}", "changes", changes);
}
