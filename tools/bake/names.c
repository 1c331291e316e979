/* Turns a model's names, which may be any bytes, into strings and identifiers. */
#include "bake.h"

#include "compiler/read/reader.h"

#include <string.h>
#include <utf8proc.h>

const char *clean_name(Arena *arena, const char *name, size_t size) {
    Bytes clean = {0};
    for (size_t at = 0; at < size;) {
        utf8proc_int32_t code;
        utf8proc_ssize_t length =
            utf8proc_iterate((const utf8proc_uint8_t *)name + at, (utf8proc_ssize_t)(size - at), &code);
        if (length > 0 && (code == '\n' || code == '\t' || utf8proc_category(code) != UTF8PROC_CATEGORY_CC)) {
            append_bytes(arena, &clean, name + at, (size_t)length);
            at += (size_t)length;
        } else {
            append_bytes(arena, &clean, format_text(arena, "%%%02X", (unsigned char)name[at++]), 3);
        }
    }
    return clean.count ? clean.items : "";
}

const char *quoted_name(Arena *arena, const char *name) {
    static const char MEANINGS[] = "\n\t\"\\", ESCAPES[] = "nt\"\\";
    Bytes text = {0};
    for (; *name; name++) {
        const char *special = strchr(MEANINGS, *name);
        if (special) append_bytes(arena, &text, "\\", 1);
        append_bytes(arena, &text, special ? &ESCAPES[special - MEANINGS] : name, 1);
    }
    return format_text(arena, "\"%s\"", text.count ? text.items : "");
}

static uint32_t *number_of(Arena *arena, Map *map, const char *name) {
    return &map_entry(arena, map, name, strlen(name))->number;
}

void make_unique(Arena *arena, const char **names[], uint32_t count, const char *unnamed) {
    Map owners = {0}, tries = {0};
    for (uint32_t i = count; i--;) /* first, so that a name that is made up never takes a real one */
        *number_of(arena, &owners, *names[i]) = i + 1;
    for (uint32_t i = 0; i < count; i++) {
        if (**names[i] && *number_of(arena, &owners, *names[i]) == i + 1) continue;
        const char *base = **names[i] ? *names[i] : unnamed;
        do {
            uint32_t number = ++*number_of(arena, &tries, base);
            *names[i] = number == 1 ? base : format_text(arena, "%s %u", base, number);
        } while (*number_of(arena, &owners, *names[i]));
        *number_of(arena, &owners, *names[i]) = i + 1;
    }
}

const char *default_rig_name(Arena *arena, const char *path) {
    const char *slash = strrchr(path, '/'), *at = slash ? slash + 1 : path, *end = strrchr(at, '.');
    /* With `_` in front, the compiler's rule for names accepts a word that starts with a digit. */
    char *stem = format_text(arena, "_%.*s", (int)(end - at), at);
    const char *name = "";
    for (uint32_t size = (uint32_t)strlen(stem), start = 0, length; start < size; start += length) {
        stem[start] = '_';
        length = name_length(stem + start, size - start);
        if (length > 1) name = format_text(arena, "%s%.*s_", name, (int)length - 1, stem + start + 1);
    }
    char *whole =
        format_text(arena, "%s%srig", *name && name_length(name, (uint32_t)strlen(name)) ? "" : "model_", name);
    for (char *letter = whole; *letter; letter++)
        if (*letter >= 'A' && *letter <= 'Z') *letter = (char)(*letter - 'A' + 'a');
    size_t length = strlen(whole);
    if (length > 8 && same_text(whole + length - 8, "_rig_rig")) whole[length - 4] = '\0';
    return whole;
}

/* The compiler is asked, since it alone knows the reserved words. */
bool is_rig_name(const char *name) {
    uint32_t size = (uint32_t)strlen(name);
    if (name_length(name, size) != size) return false;
    Arena arena = {0};
    const char *text = format_text(&arena, "unit %s\n", name);
    SourceFile file = {"name.skill", "name.skill", text, strlen(text)};
    bool compiles = compile(&arena, &file, 1, (CompileOptions){0}).pack.count > 0;
    arena_free(&arena);
    return compiles;
}
