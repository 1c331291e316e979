/* Between the protocol's URIs and positions, and paths and spans. */
#include "lsp.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const char *path_of_uri(Arena *arena, const char *uri) {
    if (!uri || !starts_with(uri, "file:")) return NULL;
    const char *at = starts_with(uri, "file://") ? strchr(uri + strlen("file://"), '/') : uri + strlen("file:");
    Bytes path = {0};
    for (; at && *at; at++) {
        char byte = *at;
        if (byte == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            byte = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        }
        append_bytes(arena, &path, &byte, 1);
    }
    return path.items;
}

const char *uri_of_path(Arena *arena, const char *path) {
    Bytes uri = {0};
    append_text(arena, &uri, "file://");
    for (; *path; path++) {
        unsigned char byte = (unsigned char)*path;
        append_text(arena, &uri, (byte < 0x80 && isalnum(byte)) || strchr("/-._~", byte) ? "%c" : "%%%02X", byte);
    }
    return uri.items;
}

static size_t units_of_byte(char byte) { return (size_t)((byte & 0xc0) != 0x80) + ((unsigned char)byte >= 0xf0); }

size_t count_units(const char *text, size_t size) {
    size_t units = 0;
    for (size_t i = 0; i < size; i++) units += units_of_byte(text[i]);
    return units;
}

size_t offset_of_position(const char *text, size_t size, const json_t *position) {
    size_t at = 0;
    for (json_int_t line = json_integer_value(json_object_get(position, "line")); line > 0; line--) {
        const char *end = memchr(text + at, '\n', size - at);
        if (!end) return size;
        at = (size_t)(end + 1 - text);
    }
    json_int_t units = json_integer_value(json_object_get(position, "character"));
    while (at < size && text[at] != '\n' && (units > 0 || (text[at] & 0xc0) == 0x80))
        units -= (json_int_t)units_of_byte(text[at++]);
    return at;
}

static json_t *position_json(const Source *source, uint32_t offset) {
    uint32_t line = position_of(source, offset).line - 1, start = source->line_starts.items[line];
    return json_pack("{s:I, s:I}", "line", (json_int_t)line, "character",
                     (json_int_t)count_units(source->text + start, offset - start));
}

json_t *range_json(Span span) {
    uint32_t size = span.source->size, start = span.start < size ? span.start : size;
    uint32_t end = span.end > size ? size : span.end > start ? span.end : start;
    return json_pack("{s:o, s:o}", "start", position_json(span.source, start), "end", position_json(span.source, end));
}

json_t *location_json(Server *server, Span span) {
    return json_pack("{s:o, s:o}", "uri", text_json(uri_of_source(server, span.source)), "range", range_json(span));
}

/* ---- The library's files ---- */

/* It is named for what is in it, so that two releases never share one. */
static const char *library_folder(Server *server) {
    if (server->library_folder) return server->library_folder;
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    uint64_t hash = 0;
    for (size_t i = 0; i < LIBRARY_FILE_COUNT; i++)
        hash = hash * 31 + cti_checksum(LIBRARY_FILES[i].bytes, LIBRARY_FILES[i].size);
    if (!cache || *cache != '/') cache = join_path(server->arena, home ? home : "", ".cache");
    return server->library_folder = format_text(server->arena, "%s/cantrip/%016llx", cache, (unsigned long long)hash);
}

const SourceFile *cached_library_file(Server *server, const char *path) {
    return starts_with(path, library_folder(server)) ? library_file_at(path) : NULL;
}

static const char *cache_library_file(Server *server, const Source *source) {
    const char *path = format_text(&server->scratch, "%s/%s", library_folder(server), source->name);
    Bytes bytes = {0};
    if (read_file(&server->scratch, path, MAX_SOURCE_SIZE, &bytes) && same_text(text_in(bytes), source->text))
        return path;
    make_folders(&server->scratch, copy_text(&server->scratch, path, (size_t)(strrchr(path, '/') - path)));
    write_output(&server->scratch, path, (Bytes){(char *)source->text, source->size, source->size});
    return path;
}

const char *uri_of_source(Server *server, const Source *source) {
    const char *path = source->is_library ? cache_library_file(server, source) : source->path;
    const Document *document = document_at(server, path);
    return document ? document->uri : uri_of_path(&server->scratch, path);
}
