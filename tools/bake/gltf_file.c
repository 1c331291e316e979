/* Opens a .gltf or .glb file: its JSON, and the buffers that lie in it or beside it. */
#include "bake.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static uint32_t word_at(const char *bytes) {
    const unsigned char *at = (const unsigned char *)bytes;
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static Bytes slice(Bytes bytes, uint32_t start, uint32_t count) { return (Bytes){bytes.items + start, count, count}; }

/* Takes a chunk of a .glb off the front of `rest`. */
static bool take_chunk(Bytes *rest, const char type[4], Bytes *chunk) {
    if (rest->count < 8 || memcmp(rest->items + 4, type, 4) != 0 || word_at(rest->items) > rest->count - 8)
        return false;
    *chunk = slice(*rest, 8, word_at(rest->items));
    *rest = slice(*rest, 8 + chunk->count, rest->count - 8 - chunk->count);
    return true;
}

static const char *unescaped(Arena *arena, const char *uri) {
    char *path = copy_text(arena, uri, strlen(uri)), *out = path;
    for (; *uri; uri++) {
        bool is_escape = *uri == '%' && isxdigit((unsigned char)uri[1]) && isxdigit((unsigned char)uri[2]);
        *out++ = (char)(is_escape ? strtol((char[]){uri[1], uri[2], 0}, NULL, 16) : *uri);
        if (is_escape) uri += 2;
    }
    *out = '\0';
    return path;
}

static bool read_buffer(const Model *model, const char *uri, Bytes *bytes) {
    Arena *arena = model->arena;
    const char *slash = strrchr(model->path, '/'), *name = unescaped(arena, uri);
    const char *shown = quoted_name(arena, clean_name(arena, uri, strlen(uri)));
    const char *folder =
        real_path(arena, slash ? copy_text(arena, model->path, (size_t)(slash - model->path) + 1) : ".");
    if (!folder) return refuse(model, "cannot find its folder");
    if (folder[1]) folder = format_text(arena, "%s/", folder);
    bool is_relative = *name != '/' && uri[strcspn(uri, ":/")] != ':';
    const char *path = is_relative ? real_path(arena, format_text(arena, "%s%s", folder, name)) : NULL;
    if (is_relative && !path) return refuse(model, "its buffer %s is missing", shown);
    if (!path || !starts_with(path, folder) || kind_of_file(path) != FILE_PLAIN)
        return refuse(model, "its buffer %s is not a file in the model's folder", shown);
    if (!read_file(arena, path, MOST_BYTES, bytes))
        return refuse(model, "cannot read its buffer %s: %s", shown, strerror(errno));
    return bytes->count <= MOST_BYTES || refuse(model, "its buffer %s is larger than 1 GiB", shown);
}

bool open_gltf(const Model *model, Bytes bytes, Gltf *gltf) {
    Bytes text = bytes, inner = {0};
    if (bytes.count >= 12 && memcmp(bytes.items, "glTF", 4) == 0) {
        if (word_at(bytes.items + 4) != 2) return refuse(model, "it is not glTF 2");
        Bytes rest = slice(bytes, 12, bytes.count - 12);
        if (word_at(bytes.items + 8) > bytes.count || !take_chunk(&rest, "JSON", &text))
            return refuse(model, "it is cut short or damaged");
        take_chunk(&rest, "BIN", &inner);
    }
    if (text.count >= 3 && memcmp(text.items, "\xef\xbb\xbf", 3) == 0) text = slice(text, 3, text.count - 3);
    json_error_t error;
    gltf->json = json_loadb(text.items, text.count, JSON_ALLOW_NUL | JSON_DISABLE_EOF_CHECK, &error);
    if (!gltf->json)
        return refuse(model, "its JSON is damaged at line %d: %s", error.line,
                      clean_name(model->arena, error.text, strlen(error.text)));
    const char *version = json_string_value(json_object_get(json_object_get(gltf->json, "asset"), "version"));
    if (!version || *version != '2') return refuse(model, "it is not glTF 2");

    APPEND(model->arena, gltf->files, (MemoryFile){"model.gltf", {0}});
    json_t *buffers = json_object_get(gltf->json, "buffers");
    for (size_t i = 0; i < json_array_size(buffers); i++) {
        json_t *buffer = json_array_get(buffers, i);
        const char *uri = json_string_value(json_object_get(buffer, "uri"));
        MemoryFile file = {format_text(model->arena, "%zu.bin", i), inner};
        if (uri ? strncmp(uri, "data:", 5) == 0 : i || !inner.count) continue;
        if (uri && !read_buffer(model, uri, &file.bytes)) return false;
        if (json_number_value(json_object_get(buffer, "byteLength")) > file.bytes.count)
            return refuse(model, "its buffer %zu is cut short", i);
        json_object_set_new(buffer, "uri", json_string(file.name));
        APPEND(model->arena, gltf->files, file);
    }
    return true;
}
