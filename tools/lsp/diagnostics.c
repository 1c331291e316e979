/* Tells the editor of a build's errors and warnings, file by file. */
#include "lsp.h"

static json_t *diagnostic_json(Arena *arena, const Diagnostic *diagnostic) {
    enum { SEVERITY_ERROR = 1, SEVERITY_WARNING };
    const char *message = full_message(arena, diagnostic);
    if (diagnostic->hint) message = format_text(arena, "%s\nhint: %s", message, diagnostic->hint);
    return json_pack("{s:o, s:i, s:s, s:o}", "range", range_json(diagnostic->span), "severity",
                     diagnostic->is_error ? SEVERITY_ERROR : SEVERITY_WARNING, "source", "cantrip", "message",
                     text_json(message));
}

static json_t *list_for(json_t *by_uri, const char *uri) {
    if (!json_object_get(by_uri, uri)) json_object_set_new(by_uri, uri, json_array());
    return json_object_get(by_uri, uri);
}

static void send_list(const char *uri, const Document *document, json_t *list) {
    json_t *params = json_pack("{s:o, s:o}", "uri", text_json(uri), "diagnostics", list);
    if (document) json_object_set_new(params, "version", json_integer(document->version));
    notify("textDocument/publishDiagnostics", params);
}

void withdraw_diagnostics(Build *build) {
    for (uint32_t i = 0; i < build->published.count; i++) send_list(build->published.items[i], NULL, json_array());
}

void publish_diagnostics(Server *server, Build *build) {
    analyse_build(server, build);
    const Diagnostics *diagnostics = &build->analysis.compilation.diagnostics;
    json_t *by_uri = json_object(), *list;
    const char *uri;
    /* Empty lists come first, since a file that has just been opened may now go by another spelling of its URI. */
    for (uint32_t i = 0; i < build->published.count; i++) list_for(by_uri, build->published.items[i]);
    for (const Document *document = server->documents; document; document = document->next)
        if (tree_of_document(&build->analysis, document) && build_of(server, document) == build)
            list_for(by_uri, document->uri);
    for (uint32_t i = 0; i < diagnostics->list.count; i++) {
        const Diagnostic *diagnostic = &diagnostics->list.items[i];
        if (owner_of(server, diagnostic->span.source, build) != build) continue;
        json_array_append_new(list_for(by_uri, uri_of_source(server, diagnostic->span.source)),
                              diagnostic_json(&server->scratch, diagnostic));
    }
    arena_free(&build->published_arena);
    build->published = (Texts){0};
    json_object_foreach(by_uri, uri, list) {
        send_list(uri, find_document(server, uri), json_incref(list));
        const char *kept = json_array_size(list) ? format_text(&build->published_arena, "%s", uri) : NULL;
        if (kept) APPEND(&build->published_arena, build->published, kept);
    }
    json_decref(by_uri);
    build->is_published = true;
}
