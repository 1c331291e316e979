/* The HTML around the data. The page's own files are embedded by the build. */
#include "compiler/write/write.h"
#include "view.h"

#include <ctype.h>
#include <stdlib.h>

extern const SourceFile PAGE_FILES[];
extern const size_t PAGE_FILE_COUNT;

static const char *own_name(const SourceFile *file) { return strrchr(file->name, '/') + 1; }

static void append_file(Arena *arena, Bytes *page, const char *name) {
    for (size_t i = 0; i < PAGE_FILE_COUNT; i++)
        if (same_text(own_name(&PAGE_FILES[i]), name))
            append_bytes(arena, page, PAGE_FILES[i].bytes, PAGE_FILES[i].size);
}

/* A module in a data URL has no folder, so it finds the others by the import map. */
static void append_module(Arena *arena, Bytes *page, const SourceFile *file) {
    static const char RELATIVE[] = "from './";
    const char *text = copy_text(arena, file->bytes, file->size);
    append_text(arena, page, "\"cantrip/%s\":\"data:text/javascript;charset=utf-8,", own_name(file));
    for (const char *at = text; *at; at++) {
        unsigned char byte = (unsigned char)*at;
        if (starts_with(at, RELATIVE))
            append_text(arena, page, "from 'cantrip/"), at += strlen(RELATIVE) - 1;
        else if (byte < ' ' || byte > '~' || strchr("\"\\%#<?", byte))
            append_text(arena, page, "%%%02X", byte);
        else
            append_bytes(arena, page, at, 1);
    }
    append_text(arena, page, "\"");
}

/* They are all asked for at once, and before the data, so that they are ready by the time that has been read. */
static void append_modules(Arena *arena, Bytes *page) {
    Bytes imports = {0};
    append_text(arena, page, "<script type=\"importmap\">{\"imports\":{");
    for (size_t i = 0; i < PAGE_FILE_COUNT; i++) {
        if (!has_extension(PAGE_FILES[i].name, ".js")) continue;
        append_text(arena, page, imports.count ? ",\n" : "\n");
        append_module(arena, page, &PAGE_FILES[i]);
        append_text(arena, &imports, "import 'cantrip/%s';\n", own_name(&PAGE_FILES[i]));
    }
    append_text(arena, page, "}}</script>\n<script type=\"module\">\nimport 'cantrip/main.js';\n%s</script>\n",
                text_in(imports));
}

/* Nothing may come from a network. A script beside the page is for `--watch`. */
void begin_page(Arena *arena, Bytes *page, const char *title) {
    json_t *clean = text_json(one_line(arena, title));
    append_text(arena, page,
                "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
                "style-src 'unsafe-inline'; script-src 'unsafe-inline' 'self' data: file:\">\n"
                "<link rel=\"icon\" href=\"data:,\">\n<title>%s - Cantrip</title>\n<style>\n%s",
                escape_xml(arena, json_string_value(clean), '"'), picture_style(arena));
    json_decref(clean);
    append_file(arena, page, "page.css");
    append_text(arena, page, "</style>\n</head>\n<body>\n");
    append_file(arena, page, "body.html");
    append_modules(arena, page);
}

void end_page(Arena *arena, Bytes *page) { append_text(arena, page, "</body>\n</html>\n"); }

/* Only `<script`, `</script` and `<!--` mean anything to HTML there, and markup is mostly other tags. */
void append_json(Arena *arena, Bytes *page, json_t *value) {
    char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    if (!text) out_of_memory();
    for (const char *at = text; *at;) {
        size_t plain = strcspn(at + 1, "<") + 1;
        bool is_special = *at == '<' && (at[1] == '!' || tolower((unsigned char)at[1 + (at[1] == '/')]) == 's');
        if (is_special) append_text(arena, page, "\\u003c");
        append_bytes(arena, page, at + is_special, plain - is_special);
        at += plain;
    }
    free(text);
    json_decref(value);
}

void open_data(Arena *arena, Bytes *page, const char *id) {
    append_text(arena, page, "<script type=\"application/json\" id=\"%s\">", id);
}

void close_data(Arena *arena, Bytes *page) { append_text(arena, page, "</script>\n"); }
