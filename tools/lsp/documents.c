/* The text of the files that are open in the editor. */
#include "lsp.h"

#include <stdlib.h>
#include <string.h>

Document *find_document(const Server *server, const char *uri) {
    Document *document = server->documents;
    while (document && !same_text(document->uri, uri)) document = document->next;
    return document;
}

/* For a file that is yet to be saved, the links of its folder are followed. */
static const char *real_place(Arena *arena, const char *path) {
    const char *real = real_path(arena, path), *slash = strrchr(path, '/');
    const char *folder = !real && slash ? real_path(arena, copy_text(arena, path, (size_t)(slash + 1 - path))) : NULL;
    return real ? real : folder ? join_path(arena, folder, slash + 1) : path;
}

Document *document_at(Server *server, const char *path) {
    Document *document = server->documents;
    const char *real = document ? real_place(&server->scratch, path) : NULL;
    while (document && !same_text(document->real_path, real) && !same_text(document->path, path))
        document = document->next;
    return document;
}

static void splice(Document *document, size_t start, size_t end, const json_t *string) {
    const char *added = json_string_value(string);
    size_t count = json_string_length(string), size = start;
    char *text = malloc(document->size - (end - start) + count + 1);
    if (!text) out_of_memory();
    if (start) memcpy(text, document->text, start);
    for (size_t i = 0; i < count; i++) {
        bool is_crlf = added[i] == '\r' && i + 1 < count && added[i + 1] == '\n';
        if (!is_crlf) text[size++] = (char)(added[i] == '\r' ? '\n' : added[i]);
        document->uses_crlf |= is_crlf;
    }
    if (end < document->size) memcpy(text + size, document->text + end, document->size - end);
    free(document->text);
    document->text = text;
    document->size = size + document->size - end;
    text[document->size] = '\0';
}

void change_document(Document *document, const json_t *change) {
    const json_t *range = json_object_get(change, "range");
    size_t start = 0, end = document->size;
    if (json_is_object(range)) {
        start = offset_of_position(document->text, document->size, json_object_get(range, "start"));
        end = offset_of_position(document->text, document->size, json_object_get(range, "end"));
    } else {
        document->uses_crlf = false;
    }
    splice(document, start < end ? start : end, start < end ? end : start, json_object_get(change, "text"));
}

Document *open_document(Server *server, const char *uri, const json_t *item) {
    Document *document = find_document(server, uri);
    if (!document) {
        document = calloc(1, sizeof *document);
        if (!document) out_of_memory();
        const char *path = path_of_uri(&document->arena, uri);
        document->uri = format_text(&document->arena, "%s", uri);
        document->path = path ? path : document->uri;
        document->real_path = path ? real_place(&document->arena, path) : document->uri;
        document->next = server->documents;
        server->documents = document;
    }
    splice(document, 0, document->size, json_object_get(item, "text"));
    return document;
}

void close_document(Server *server, Document *document) {
    Document **link = &server->documents;
    while (*link != document) link = &(*link)->next;
    *link = document->next;
    if (server->focus == document) server->focus = NULL;
    arena_free(&document->arena);
    free(document->text);
    free(document);
}
