/* Measures and wraps the text of labels. */
#include "figure.h"

#include <string.h>
#include <utf8proc.h>

const char *printable(Arena *arena, const char *text) {
    enum { CONTROL_PICTURES = 0x2400, REPLACEMENT = 0xfffd };
    Bytes out = {0};
    while (*text) {
        utf8proc_int32_t code = 0;
        utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)text, -1, &code);
        text += size > 0 ? size : 1;
        if (size < 0 || (code >= 0x7f && code < 0xa0) || code == 0xfffe || code == 0xffff) code = REPLACEMENT;
        if (code < ' ') code += CONTROL_PICTURES;
        utf8proc_uint8_t bytes[4];
        append_bytes(arena, &out, bytes, (size_t)utf8proc_encode_char(code, bytes));
    }
    return text_in(out);
}

/* How many bytes go on the first line. It breaks after a comma if it can, or else at a space or inside a bracket. */
static size_t first_line(const char *text, uint32_t columns, bool breaks_anywhere) {
    size_t at = 0, comma = 0, space = 0;
    for (uint32_t width = 0; text[at];) {
        size_t size = 1;
        while ((text[at + size] & 0xc0) == 0x80) size++;
        if (at && text[at] == ' ') *(text[at - 1] == ',' || text[at - 1] == ';' ? &comma : &space) = at;
        if (at && text[at - 1] == '(' && text[at] != ')' && space < at / 2) space = at;
        width += width_of(text + at, size);
        if (width > columns) return breaks_anywhere ? at : comma > at / 3 ? comma : space > at / 4 ? space : at;
        at += size;
    }
    return at;
}

Texts wrapped(Arena *arena, const char *text, uint32_t columns, uint32_t most_lines) {
    Texts lines = {0};
    text = printable(arena, text);
    do {
        size_t size = first_line(text, columns, false);
        bool is_cut = text[size] && lines.count + 1 == most_lines;
        if (is_cut) size = first_line(text, columns - 1, true);
        APPEND(arena, lines, format_text(arena, "%.*s%s", (int)size, text, is_cut ? "…" : ""));
        text += size + strspn(text + size, " ");
    } while (*text && lines.count < most_lines);
    return lines;
}

double text_width(const char *text) { return COLUMN_WIDTH * width_of(text, strlen(text)); }

double widest(Texts lines) {
    double most = 0;
    for (uint32_t i = 0; i < lines.count; i++)
        if (text_width(lines.items[i]) > most) most = text_width(lines.items[i]);
    return most;
}
