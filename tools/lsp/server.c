/* The server's life, and who answers each message. */

#include "lsp.h"

#include <stdlib.h>
#include <string.h>

static const Option STDIO_OPTION = {"--stdio", .help = "talk on standard input and output, as it does anyway"};

/* Follows keys that have dots between them. */
static const json_t *dig(Server *server, const json_t *value, const char *keys) {
    for (size_t length; *keys; keys += length + (keys[length] == '.'))
        value = json_object_get(value, copy_text(&server->scratch, keys, length = strcspn(keys, ".")));
    return value;
}

static const char *path_in(Server *server, const json_t *holder, const char *key) {
    return path_of_uri(&server->scratch, json_string_value(json_object_get(holder, key)));
}

static json_t *initialize(Server *server, const json_t *params) {
    enum { INCREMENTAL = 2 };
    if (server->is_initialized) return fail_request(server, INVALID_REQUEST, "the server is already initialized");
    const json_t *folders = json_object_get(params, "workspaceFolders"),
                 *paths = dig(server, params, "initializationOptions.paths");
    for (size_t i = 0; i < json_array_size(folders); i++) {
        const char *root = path_in(server, json_array_get(folders, i), "uri");
        if (root) add_folder_build(server, root, i ? NULL : paths);
    }
    if (!server->builds && path_in(server, params, "rootUri"))
        add_folder_build(server, path_in(server, params, "rootUri"), paths);
    server->can_watch_files =
        json_is_true(dig(server, params, "capabilities.workspace.didChangeWatchedFiles.dynamicRegistration"));
    server->takes_symbol_trees =
        json_is_true(dig(server, params, "capabilities.textDocument.documentSymbol.hierarchicalDocumentSymbolSupport"));
    server->is_initialized = true;
    server->takes_label_offsets = json_is_true(
        dig(server, params,
            "capabilities.textDocument.signatureHelp.signatureInformation.parameterInformation.labelOffsetSupport"));
    const json_t *formats = dig(server, params, "capabilities.textDocument.hover.contentFormat");
    for (size_t i = 0; i < json_array_size(formats); i++)
        server->takes_markdown |= same_text(json_string_value(json_array_get(formats, i)), "markdown");
    json_t *abilities = json_pack(
        "{s:s, s:{s:b, s:i, s:b}, s:{s:[s]}, s:{s:[ss]}, s:{s:b}, s:{s:{s:b, s:b}}}", "positionEncoding", "utf-16",
        "textDocumentSync", "openClose", true, "change", INCREMENTAL, "save", true, "completionProvider",
        "triggerCharacters", ".", "signatureHelpProvider", "triggerCharacters", "(", ",", "renameProvider",
        "prepareProvider", true, "workspace", "workspaceFolders", "supported", true, "changeNotifications", true);
    static const char *const OTHERS[] = {
        "hoverProvider",          "definitionProvider",      "referencesProvider",        "documentHighlightProvider",
        "documentSymbolProvider", "workspaceSymbolProvider", "documentFormattingProvider"};
    if (!json_is_true(dig(server, params, "capabilities.textDocument.rename.prepareSupport")))
        json_object_set_new(abilities, "renameProvider", json_true());
    for (size_t i = 0; i < COUNT_OF(OTHERS); i++) json_object_set_new(abilities, OTHERS[i], json_true());
    return json_pack("{s:o, s:{s:s, s:s}}", "capabilities", abilities, "serverInfo", "name", "cantrip", "version",
                     CT_VERSION);
}

static json_t *initialized(Server *server, const json_t *params) {
    (void)params;
    if (server->can_watch_files)
        send_message(json_pack("{s:s, s:s, s:{s:[{s:s, s:s, s:{s:[{s:s}]}}]}}", "id", "watch", "method",
                               "client/registerCapability", "params", "registrations", "id", "sources", "method",
                               "workspace/didChangeWatchedFiles", "registerOptions", "watchers", "globPattern",
                               "**/*.{skill,xml,csv,tsv}"));
    return NULL;
}

static json_t *shut_down(Server *server, const json_t *params) {
    (void)params;
    server->is_shut_down = true;
    return NULL;
}

/* ---- Changes ---- */

static const char *uri_in(Server *server, const json_t *params) {
    return json_string_value(dig(server, params, "textDocument.uri"));
}

static void take_version(Server *server, Document *document, const json_t *params, bool on_disk) {
    document->version = json_integer_value(dig(server, params, "textDocument.version"));
    server->focus = document;
    note_change(server, document, on_disk);
    build_of(server, document);
}

static json_t *did_open(Server *server, const json_t *params) {
    const char *uri = uri_in(server, params);
    if (uri) take_version(server, open_document(server, uri, json_object_get(params, "textDocument")), params, true);
    return NULL;
}

static json_t *did_change(Server *server, const json_t *params) {
    Document *document = find_document(server, uri_in(server, params));
    const json_t *changes = json_object_get(params, "contentChanges");
    for (size_t i = 0; document && i < json_array_size(changes); i++)
        change_document(document, json_array_get(changes, i));
    if (document) take_version(server, document, params, false);
    return NULL;
}

static json_t *did_change_disk(Server *server, const json_t *params) {
    (void)params;
    note_change(server, NULL, true);
    return NULL;
}

/* With no document, those of all. */
static void remove_lone_builds(Server *server, const Document *document) {
    for (Build *build = server->builds, *next; build; build = next) {
        next = build->next;
        if (build->lone && (!document || build->lone == document)) remove_build(server, build);
    }
}

static json_t *did_close(Server *server, const json_t *params) {
    Document *document = find_document(server, uri_in(server, params));
    if (!document) return NULL;
    remove_lone_builds(server, document);
    close_document(server, document);
    return did_change_disk(server, params);
}

static json_t *did_change_folders(Server *server, const json_t *params) {
    const json_t *added = dig(server, params, "event.added"), *removed = dig(server, params, "event.removed");
    for (size_t i = 0; i < json_array_size(removed); i++) {
        Build *build = server->builds;
        while (build && !same_text(build->root, path_in(server, json_array_get(removed, i), "uri")))
            build = build->next;
        if (build) remove_build(server, build);
    }
    remove_lone_builds(server, NULL);
    for (size_t i = 0; i < json_array_size(added); i++)
        if (path_in(server, json_array_get(added, i), "uri"))
            add_folder_build(server, path_in(server, json_array_get(added, i), "uri"), NULL);
    for (const Document *document = server->documents; document; document = document->next) build_of(server, document);
    return NULL;
}

/* ---- Requests about a document ---- */

static json_t *ask_about(Request request, json_t *(*answer)(const Request *request)) {
    Server *server = request.server;
    server->focus = request.document;
    request.build = build_of(server, request.document);
    if (!request.build) return NULL;
    analyse_build(server, request.build);
    request.source = source_of_document(server, &request.build->analysis, request.document);
    if (!request.source) return NULL;
    request.program = request.build->analysis.compilation.program;
    request.insight = &request.build->analysis.insight;
    request.offset = (uint32_t)offset_of_position(request.source->text, request.source->size,
                                                  json_object_get(request.params, "position"));
    return answer(&request);
}

/* One that is not open is read from the disk. */
static json_t *ask_about_document(Server *server, const json_t *params, json_t *(*answer)(const Request *request)) {
    Arena *arena = &server->scratch;
    const char *uri = uri_in(server, params), *path = path_of_uri(arena, uri);
    Request request = {server, arena, params, .document = find_document(server, uri)};
    if (request.document) return ask_about(request, answer);
    Source source = {.path = path};
    Bytes bytes;
    if (!path || kind_of_file(path) != FILE_PLAIN || !read_file(arena, path, MAX_SOURCE_SIZE, &bytes))
        return fail_request(server, INVALID_PARAMS, "that document is neither open nor on the disk");
    read_source(&(Diagnostics){.arena = arena}, &source, text_in(bytes), bytes.count);
    json_t *item = json_pack("{s:o}", "text", text_json(source.text));
    request.document = open_document(server, uri, item);
    json_decref(item);
    json_t *result = ask_about(request, answer);
    remove_lone_builds(server, request.document);
    close_document(server, request.document);
    return result;
}

static const struct {
    const char *name;
    json_t *(*handle)(Server *server, const json_t *params);
    json_t *(*answer)(const Request *request);
} METHODS[] = {
    {"initialize", initialize, NULL},
    {"initialized", initialized, NULL},
    {"shutdown", shut_down, NULL},
    {"textDocument/didOpen", did_open, NULL},
    {"textDocument/didChange", did_change, NULL},
    {"textDocument/didSave", did_change_disk, NULL},
    {"textDocument/didClose", did_close, NULL},
    {"workspace/didChangeWatchedFiles", did_change_disk, NULL},
    {"workspace/didChangeWorkspaceFolders", did_change_folders, NULL},
    {"workspace/symbol", list_workspace_symbols, NULL},
    {"textDocument/completion", NULL, complete_place},
    {"textDocument/hover", NULL, describe_place},
    {"textDocument/signatureHelp", NULL, describe_call},
    {"textDocument/definition", NULL, go_to_definition},
    {"textDocument/references", NULL, find_references},
    {"textDocument/documentHighlight", NULL, find_highlights},
    {"textDocument/prepareRename", NULL, prepare_rename},
    {"textDocument/rename", NULL, rename_symbol},
    {"textDocument/documentSymbol", NULL, list_document_symbols},
    {"textDocument/formatting", NULL, format_document},
};

static json_t *dispatch(Server *server, const char *method, const json_t *params) {
    server->has_exited = same_text(method, "exit");
    if (server->is_shut_down) return fail_request(server, INVALID_REQUEST, "the server has been shut down");
    if (!server->is_initialized && !same_text(method, "initialize"))
        return fail_request(server, NOT_INITIALIZED, "`initialize` must come first");
    for (size_t i = 0; i < COUNT_OF(METHODS); i++)
        if (same_text(METHODS[i].name, method))
            return METHODS[i].handle ? METHODS[i].handle(server, params)
                                     : ask_about_document(server, params, METHODS[i].answer);
    return fail_request(server, METHOD_NOT_FOUND, "there is no method `%s`", method);
}

static void handle_message(Server *server, json_t *message) {
    const char *method = json_string_value(json_object_get(message, "method"));
    json_t *id = json_object_get(message, "id");
    if (!method && (json_object_get(message, "result") || json_object_get(message, "error"))) return;
    server->problem = NULL;
    json_t *result = method    ? dispatch(server, method, json_object_get(message, "params"))
                     : message ? fail_request(server, INVALID_REQUEST, "the message has no method")
                               : fail_request(server, PARSE_ERROR, "the message is not JSON");
    if (server->problem && (id || !method))
        send_message(json_pack("{s:O?, s:{s:i, s:o}}", "id", id, "error", "code", server->problem_code, "message",
                               text_json(server->problem)));
    else if (id)
        send_message(json_pack("{s:O, s:O?}", "id", id, "result", result));
    json_decref(result);
}

/* Edits that come faster than it compiles are taken together. */
static void work_until_message(Server *server) {
    enum { BETWEEN_LOOKS = 1000 }; /* milliseconds */
    for (;;) {
        for (Build *build = server->builds; build && !message_comes_within(server, 0); build = build->next)
            if (!build->is_published) publish_diagnostics(server, build);
        arena_free(&server->scratch);
        if (message_comes_within(server, BETWEEN_LOOKS)) return;
        for (Build *build = server->builds; build; build = build->next) look_at_disk(build);
    }
}

static Status serve(const Call *call) {
    Server server = {.arena = call->arena};
    for (json_t *message; !server.has_exited && receive_message(&server, &message);) {
        handle_message(&server, message);
        json_decref(message);
        arena_free(&server.scratch);
        if (!server.is_shut_down && !server.has_exited) work_until_message(&server);
    }
    Status status = server.is_shut_down ? STATUS_OK : STATUS_FAULT;
    server.is_shut_down = true;
    while (server.builds) remove_build(&server, server.builds);
    while (server.documents) close_document(&server, server.documents);
    free(server.inbox);
    return status;
}

const Command LSP_COMMAND = {"lsp",
                             "",
                             "Serve an editor, by the Language Server Protocol",
                             OPTIONS(&STDIO_OPTION),
                             serve,
                             "An editor starts this, and tells it which folder to work in."};
