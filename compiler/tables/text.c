/* The text of a cell, cleaned of what spreadsheets and input methods add. */
#include "sheet.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

static uint32_t next_code(const char *text, utf8proc_int32_t *code) {
    utf8proc_ssize_t length = utf8proc_iterate((const utf8proc_uint8_t *)text, -1, code);
    if (length > 0) return (uint32_t)length;
    *code = 0xfffd;
    return 1;
}

/* Zero-width spaces, direction marks and stray byte-order marks. */
static bool is_invisible(utf8proc_int32_t code) {
    return code == 0x200b || code == 0x200e || code == 0x200f || code == 0x2060 || code == 0xfeff;
}

uint32_t padding_at(const char *text) {
    if (!(*text & 0x80)) return *text == ' ' || *text == '\t' || *text == '\n';
    utf8proc_int32_t code;
    uint32_t length = next_code(text, &code);
    return is_invisible(code) || utf8proc_category(code) == UTF8PROC_CATEGORY_ZS ? length : 0;
}

Span cell_span(const Sheet *sheet, const Row *row, uint32_t column) {
    Cell cell = sheet->grid.cells.items[row->first + (column < row->count ? column : row->count - 1)];
    return (Span){sheet->source, column < row->count ? cell.start : cell.end, cell.end};
}

CellText new_cell_text(Arena *arena, size_t room) {
    return (CellText){arena_allocate(arena, room + 1), NEW_ARRAY(arena, uint32_t, room + 1), 0};
}

void add_to_cell_text(CellText *text, char byte, uint32_t offset) {
    text->offsets[text->length] = offset;
    text->text[text->length++] = byte;
}

static bool is_doubled_quote(Span cell, uint32_t at) {
    return at + 1 < cell.end && cell.source->text[at] == '"' && cell.source->text[at + 1] == '"';
}

static const char *literal_text(Arena *arena, Span cell) {
    char *text = arena_allocate(arena, cell.end - cell.start + 1), *out = text;
    for (uint32_t at = cell.start; at < cell.end; at += is_doubled_quote(cell, at) ? 2 : 1)
        *out++ = cell.source->text[at];
    return text;
}

const char *string_text(Arena *arena, Span cell) {
    char *composed = (char *)utf8proc_NFC((const utf8proc_uint8_t *)literal_text(arena, cell));
    if (!composed) out_of_memory();
    char *text = arena_allocate(arena, strlen(composed) + 1), *out = text;
    for (const char *at = composed; *at; at++) {
        bool is_no_break_space = at[0] == '\xc2' && at[1] == '\xa0';
        *out++ = (char)(is_no_break_space ? ' ' : *at);
        at += is_no_break_space;
    }
    free(composed);
    return text;
}

/* The ASCII character that stands for this one, or 0. */
static char plain_form(utf8proc_int32_t code) {
    if (code >= 0xff01 && code <= 0xff5e) return (char)(code - 0xff01 + '!');
    switch (code) {
    case 0x2013:
    case 0x2014:
    case 0x2212: return '-';
    case 0x2019: return '\'';
    case 0x3001: return '|';
    case 0x3002: return '.';
    case 0x3010: return '[';
    case 0x3011: return ']';
    default: return 0;
    }
}

CellText plain_text(Arena *arena, Span cell) {
    const char *source = cell.source->text;
    CellText plain = new_cell_text(arena, cell.end - cell.start);
    bool in_string = false;
    for (uint32_t at = cell.start, length; at < cell.end; at += length) {
        utf8proc_int32_t code;
        length = next_code(source + at, &code);
        in_string ^= code == '"' && !(plain.length && plain.text[plain.length - 1] == '\\');
        if (!in_string && padding_at(source + at)) {
            if (!is_invisible(code) && plain.length && plain.text[plain.length - 1] != ' ')
                add_to_cell_text(&plain, ' ', at);
        } else if (!in_string && plain_form(code)) {
            add_to_cell_text(&plain, plain_form(code), at);
        } else {
            for (uint32_t i = 0; i < length; i++) add_to_cell_text(&plain, source[at + i], at + i);
            length += is_doubled_quote(cell, at);
        }
    }
    plain.offsets[plain.length] = cell.end;
    return plain;
}

const char *lower_case(Arena *arena, const char *text) {
    char *lower = arena_allocate(arena, 2 * strlen(text) + 4), *out = lower;
    while (*text) {
        utf8proc_int32_t code;
        text += next_code(text, &code);
        out += utf8proc_encode_char(utf8proc_tolower(code), (utf8proc_uint8_t *)out);
    }
    return lower;
}

const char *shown_text(Arena *arena, Span cell) {
    enum { LONGEST = 60 };
    if (cell.end - cell.start <= LONGEST) return literal_text(arena, cell);
    for (cell.end = cell.start + LONGEST; (cell.source->text[cell.end] & 0xc0) == 0x80;) cell.end--;
    return format_text(arena, "%s...", literal_text(arena, cell));
}

bool is_blank(Span cell) {
    if (cell.start == cell.end) return true;
    utf8proc_int32_t code;
    uint32_t length = next_code(cell.source->text + cell.start, &code);
    return cell.start + length == cell.end && (code == '-' || plain_form(code) == '-');
}

bool is_failed_formula(const char *text) {
    return *text == '#' && !strchr(text, ' ') && (strchr("!?", text[strlen(text) - 1]) || same_text(text, "#N/A"));
}

const char *describe_delimiter(const Sheet *sheet, const char *delimiter) {
    return *delimiter == '\t' ? "tabs" : format_text(sheet->arena, "`%s`", delimiter);
}
