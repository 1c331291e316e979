/* Builds tokens from what the lexer matched, and explains the characters that cannot be one. */
#include "parser.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

Span matched_span(const Reader *reader) {
    if (!reader->offsets) return (Span){reader->source, reader->start, reader->end};
    return (Span){reader->source, reader->offsets[reader->start], reader->offsets[reader->end]};
}

static char *matched_text(const Reader *reader) {
    return copy_text(reader->arena, reader->text + reader->start, reader->end - reader->start);
}

static Node *add_valued(Reader *reader, int token, NodeKind kind, const char *name) {
    Node *node = new_named(reader->arena, kind, name, matched_span(reader));
    node->doc = reader->doc.items;
    reader->doc = (Bytes){0};
    APPEND(reader->scratch, reader->tokens, (Token){token, node->span, node});
    return node;
}

void add_token(Reader *reader, int kind) {
    if (kind == TOKEN_NAME || kind == TOKEN_EVENT || kind == TOKEN_STRING)
        add_valued(reader, kind, kind == TOKEN_STRING ? NODE_STRING : NODE_NAME, matched_text(reader));
    else
        APPEND(reader->scratch, reader->tokens, (Token){kind, matched_span(reader), NULL});
}

void add_doc(Reader *reader) {
    const char *line = matched_text(reader) + 3;
    if (*line == ' ') line++;
    add_line_of_doc(reader->arena, &reader->doc, line, strlen(line));
}

void add_mistake(Reader *reader, int meant, const char *advice) {
    Span span = matched_span(reader);
    error_at(reader->diagnostics, span, "`%.*s` means nothing here",
             reader->text[reader->start] == '#' ? 1 : (int)(reader->end - reader->start), reader->text + reader->start);
    hint(reader->diagnostics, "%s", advice);
    if (meant != TOKEN_YYEMPTY) add_token(reader, meant);
}

static void explain_suffix(Reader *reader, const char *digits, const char *suffix, double number) {
    static const char *const SECONDS[] = {"S", "sec", "secs", "second", "seconds", "秒", NULL};
    static const char *const MILLISECONDS[] = {"MS", "Ms", "msec", "millis", "毫秒", NULL};
    static const char *const FRAMES[] = {"F", "fr", "frame", "frames", "帧", NULL};
    static const char *const MINUTES[] = {"m", "min", "mins", "minute", "minutes", "分", "分钟", NULL};
    const char *meant = index_of_word(SECONDS, suffix) >= 0        ? "s"
                        : index_of_word(MILLISECONDS, suffix) >= 0 ? "ms"
                        : index_of_word(FRAMES, suffix) >= 0       ? "f"
                                                                   : NULL;
    error_at(reader->diagnostics, matched_span(reader), "`%s` is not a unit of time", suffix);
    if (meant)
        hint(reader->diagnostics, "did you mean `%s%s`?", digits, meant);
    else if (index_of_word(MINUTES, suffix) >= 0)
        hint(reader->diagnostics, "for minutes write `%.10gs`; a distance is a plain number", number * 60);
    else
        hint(reader->diagnostics, "the units are `s`, `ms` and `f` (frames)");
}

void add_number(Reader *reader, uint32_t digit_count) {
    static const char *const UNITS[] = {[UNIT_SECONDS] = "s", [UNIT_MILLISECONDS] = "ms", [UNIT_FRAMES] = "f", NULL};
    const char *text = matched_text(reader), *suffix = text + digit_count;
    char *digits = arena_allocate(reader->scratch, (size_t)digit_count + 4), *end = digits;
    for (const char *at = text; at < suffix; at++)
        if (*at != '_') *end++ = *at;
    bool percent = *suffix == '%', is_time = *suffix && !percent, scaled = percent && !strpbrk(digits, "eE");
    if (scaled) memcpy(end, "e-2", 4); /* so that 7% is the very same number as 0.07 */
    Node *node = add_valued(reader, is_time ? TOKEN_TIME : TOKEN_NUMBER, is_time ? NODE_TIME : NODE_NUMBER, text);
    node->number = strtod(digits, NULL) / (percent && !scaled ? 100 : 1);
    if (!isfinite(node->number)) error_at(reader->diagnostics, node->span, "this number is too large");
    if (is_time) node->op = index_of_word(UNITS, suffix);
    if (node->op >= 0) return;
    explain_suffix(reader, digits, suffix, node->number);
    node->op = UNIT_SECONDS; /* an editor has it checked all the same */
}

void add_quoted(Reader *reader, bool closed) {
    static const char ESCAPES[] = "nt\"\\", MEANINGS[] = "\n\t\"\\";
    char *text = matched_text(reader), *out = text;
    const char *end = text + strlen(text) - closed;
    Span span = matched_span(reader);
    for (const char *in = text + 1; in < end; in++) {
        const char *escape = *in == '\\' && in[1] ? strchr(ESCAPES, in[1]) : NULL;
        if (*in == '\\' && !escape && closed) {
            error_at(reader->diagnostics, span, "this string has an unknown escape");
            hint(reader->diagnostics, "write `\\\\` for a backslash; the other escapes are `\\\"`, `\\n` and `\\t`");
        }
        *out++ = (char)(escape ? MEANINGS[escape - ESCAPES] : *in);
        in += escape != NULL;
    }
    *out = '\0';
    add_valued(reader, TOKEN_STRING, NODE_STRING, text);
    if (closed) return;
    error_at(reader->diagnostics, span, "this string has no closing quote");
    reader->is_garbled = true;
}

static bool is_full_width_ascii(utf8proc_int32_t code) { return code >= 0xff01 && code <= 0xff5e; }

/* Where a character may stand in a name. The last two are the bytes by which the lexer knows them. */
typedef enum Standing { ANYWHERE, NOT_FIRST = 0xfd, NOWHERE = 0xfe } Standing;

static Standing standing_of(const char *text, uint32_t size, uint32_t *length) {
    *length = 1;
    if (!(*text & 0x80)) return !is_word_byte(*text) ? NOWHERE : *text <= '9' ? NOT_FIRST : ANYWHERE;
    utf8proc_int32_t code;
    utf8proc_ssize_t read = utf8proc_iterate((const utf8proc_uint8_t *)text, size, &code);
    if (read <= 0) return NOWHERE;
    *length = (uint32_t)read;
    utf8proc_category_t category = utf8proc_category(code);
    if (is_full_width_ascii(code) || category < UTF8PROC_CATEGORY_LU || category > UTF8PROC_CATEGORY_NL) return NOWHERE;
    return category <= UTF8PROC_CATEGORY_LO ? ANYWHERE : NOT_FIRST;
}

uint32_t name_length(const char *text, uint32_t size) {
    uint32_t at = 0;
    for (uint32_t length; at < size; at += length) {
        Standing standing = standing_of(text + at, size - at, &length);
        if (standing == NOWHERE || (standing == NOT_FIRST && !at)) break;
    }
    return at;
}

char *mask_characters(Reader *reader, uint32_t size) {
    char *masked = memcpy(arena_allocate(reader->scratch, (size_t)size + 2), reader->text, size);
    for (uint32_t at = 0, length; at < size; at += length) {
        length = 1;
        Standing standing = masked[at] & 0x80 ? standing_of(masked + at, size - at, &length) : ANYWHERE;
        if (standing == ANYWHERE) continue;
        memset(masked + at, 0xff, length);
        masked[at] = (char)standing;
    }
    return masked;
}

void add_name(Reader *reader) {
    const char *name = matched_text(reader);
    if (reader->end - reader->start > MAX_NAME_SIZE) {
        error_at(reader->diagnostics, matched_span(reader), "this name is longer than %d bytes", MAX_NAME_SIZE);
        name = "_";
    }
    bool ascii = true;
    for (const char *at = name; *at; at++) ascii &= !(*at & 0x80);
    if (!ascii) { /* an accent is one name however the editor composed it */
        char *composed = (char *)utf8proc_NFC((const utf8proc_uint8_t *)name);
        if (!composed) out_of_memory();
        name = copy_text(reader->arena, composed, strlen(composed));
        free(composed);
    }
    add_valued(reader, TOKEN_NAME, NODE_NAME, name);
}

/* The ASCII character that an input method or a word processor turned into this one, or 0. */
static int plain_form(utf8proc_int32_t code) {
    static const struct {
        utf8proc_int32_t code;
        char plain;
    } LOOKALIKES[] = {{0x201c, '"'}, {0x201d, '"'}, {0x2018, '"'}, {0x2019, '"'}, {0x3002, '.'},
                      {0x3001, ','}, {0x3010, '['}, {0x3011, ']'}, {0x300a, '<'}, {0x300b, '>'},
                      {0x2212, '-'}, {0x2013, '-'}, {0x2014, '-'}, {0xd7, '*'}};
    for (size_t i = 0; i < COUNT_OF(LOOKALIKES); i++)
        if (LOOKALIKES[i].code == code) return LOOKALIKES[i].plain;
    return is_full_width_ascii(code) ? code - 0xff01 + '!' : 0;
}

void add_strange_character(Reader *reader) {
    utf8proc_int32_t code = 0;
    const char *text = matched_text(reader);
    utf8proc_iterate((const utf8proc_uint8_t *)text, -1, &code);
    if (utf8proc_category(code) == UTF8PROC_CATEGORY_ZS || code == 0xfeff || code == 0x200b) return;
    error_at(reader->diagnostics, matched_span(reader), "unexpected character `%s` (U+%04X)", text, (unsigned)code);
    if (plain_form(code))
        hint(reader->diagnostics, "type the plain `%c`; an input method may be set to full width", plain_form(code));
    reader->is_garbled = true;
}
