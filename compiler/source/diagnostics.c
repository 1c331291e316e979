/* Collects errors and warnings, prints them under their source line, and suggests what was meant. */
#include "source.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

static void PRINTF_LIKE(4, 0)
    add(Diagnostics *diagnostics, bool is_error, Span span, const char *format, va_list arguments) {
    Arena *arena = diagnostics->arena;
    diagnostics->dropped_last = true;
    if (is_error ? diagnostics->errors >= MAX_ERRORS : span.source->is_library) return;
    const char *message = format_text_list(arena, format, arguments);
    const char *key = format_text(arena, "%u %u %s", span.source->order, span.start, message);
    if (map_entry(arena, &diagnostics->seen, key, strlen(key))->number++) return;
    diagnostics->dropped_last = false;
    ++*(is_error ? &diagnostics->errors : &diagnostics->warnings);
    APPEND(arena, diagnostics->list,
           (Diagnostic){is_error, span, message, NULL, cell_at(span.source->grid, span.start)});
}

void error_at(Diagnostics *diagnostics, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add(diagnostics, true, span, format, arguments);
    va_end(arguments);
}

void warning_at(Diagnostics *diagnostics, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add(diagnostics, false, span, format, arguments);
    va_end(arguments);
}

void hint(Diagnostics *diagnostics, const char *format, ...) {
    if (diagnostics->dropped_last) return;
    va_list arguments;
    va_start(arguments, format);
    diagnostics->list.items[diagnostics->list.count - 1].hint = format_text_list(diagnostics->arena, format, arguments);
    va_end(arguments);
}

bool lacks_hint(const Diagnostics *diagnostics) {
    return !diagnostics->dropped_last && !diagnostics->list.items[diagnostics->list.count - 1].hint;
}

void blame_column(Diagnostics *diagnostics, uint32_t column) {
    if (diagnostics->dropped_last) return;
    Diagnostic *last = &diagnostics->list.items[diagnostics->list.count - 1];
    last->cell = cell_in(last->span.source->grid, last->cell.row, column);
}

const char *full_message(Arena *arena, const Diagnostic *diagnostic) {
    return with_cell(arena, diagnostic->message, diagnostic->cell);
}

static int compare_diagnostics(const void *left, const void *right) {
    const Diagnostic *a = left, *b = right;
    if (a->span.source->order != b->span.source->order) return a->span.source->order < b->span.source->order ? -1 : 1;
    if (a->span.start != b->span.start) return a->span.start < b->span.start ? -1 : 1;
    return strcmp(a->message, b->message);
}

void sort_diagnostics(Diagnostics *diagnostics) {
    if (diagnostics->list.count)
        qsort(diagnostics->list.items, diagnostics->list.count, sizeof(Diagnostic), compare_diagnostics);
}

static uint32_t next_code(const char *text, utf8proc_int32_t *code) {
    utf8proc_ssize_t length = utf8proc_iterate((const utf8proc_uint8_t *)text, -1, code);
    if (length > 0) return (uint32_t)length;
    *code = 0xfffd;
    return 1;
}

/* Prints text so that it cannot steer a terminal, and returns how many columns it takes. */
static int print_visibly(FILE *out, const char *text, size_t size) {
    int columns = 0;
    size_t at = 0, printed = 0; /* in runs, as the stream may have no buffer */
    while (at < size) {
        utf8proc_int32_t code;
        uint32_t length = next_code(text + at, &code);
        bool plain = utf8proc_category(code) != UTF8PROC_CATEGORY_CC;
        columns += code == '\t' ? 4 : plain ? utf8proc_charwidth(code) : 1;
        if (!plain) {
            fwrite(text + printed, 1, at - printed, out);
            fputs(code == '\t' ? "    " : code == '\n' ? " " : "?", out);
            printed = at + length;
        }
        at += length;
    }
    fwrite(text + printed, 1, at - printed, out);
    return columns;
}

static void print_excerpt(FILE *out, Span span, uint32_t line, const char *paint, const char *plain) {
    enum { CONTEXT = 160 }; /* bytes on each side, in a line too long to show */
    const char *text = span.source->text;
    uint32_t first = span.source->line_starts.items[line - 1], last = span.start;
    while (text[last] && text[last] != '\n' && (last - span.start < CONTEXT || (text[last] & 0xc0) == 0x80)) last++;
    bool cut = span.start - first > CONTEXT;
    if (cut) first = span.start - CONTEXT;
    while ((text[first] & 0xc0) == 0x80) first++;
    uint32_t end = span.end < last ? span.end : last;
    if (end < span.start) end = span.start;
    int margin = fprintf(out, "%5u", line);
    fputs(cut ? " | ..." : " | ", out);
    int before = print_visibly(out, text + first, span.start - first) + (cut ? 3 : 0);
    int under = print_visibly(out, text + span.start, end - span.start);
    print_visibly(out, text + end, last - end);
    fprintf(out, "%s\n%*s | %*s%s^", text[last] && text[last] != '\n' ? "..." : "", margin, "", before, "", paint);
    while (--under > 0) fputc('~', out);
    fprintf(out, "%s\n", plain);
}

void print_diagnostic(FILE *out, const Diagnostic *diagnostic, bool colour) {
    const char *paint = !colour                ? ""
                        : diagnostic->is_error ? "\033[1;31m"
                                               : "\033[1;33m",
               *plain = colour ? "\033[0m" : "";
    Position position = position_of(diagnostic->span.source, diagnostic->span.start);
    fprintf(out, "%s:%u:%u: %s%s:%s ", diagnostic->span.source->path, position.line, position.column, paint,
            diagnostic->is_error ? "error" : "warning", plain);
    Arena scratch = {0};
    const char *message = full_message(&scratch, diagnostic);
    print_visibly(out, message, strlen(message));
    arena_free(&scratch);
    fputc('\n', out);
    print_excerpt(out, diagnostic->span, position.line, paint, plain);
    if (!diagnostic->hint) return;
    fputs("      = hint: ", out);
    print_visibly(out, diagnostic->hint, strlen(diagnostic->hint));
    fputc('\n', out);
}

/* ---- Suggestions ---- */

enum { LONGEST_NAME = 48 };

static uint32_t fold_name(const char *name, utf8proc_int32_t codes[LONGEST_NAME]) {
    uint32_t count = 0;
    for (; *name && count < LONGEST_NAME; count++) {
        if (*name & 0x80) {
            name += next_code(name, &codes[count]);
            codes[count] = utf8proc_tolower(codes[count]);
        } else {
            codes[count] = *name >= 'A' && *name <= 'Z' ? *name | 32 : *name;
            name++;
        }
    }
    return count;
}

static uint32_t least(uint32_t a, uint32_t b) { return a < b ? a : b; }

/* Whether `typed` is what another language or engine calls `name`. */
static bool is_foreign_for(const char *typed, const char *name) {
    static const char *const WORDS[][2] = {
        {"int", "num"},       {"integer", "num"},   {"float", "num"},         {"double", "num"},
        {"number", "num"},    {"real", "num"},      {"boolean", "bool"},      {"vector", "vec"},
        {"null", "none"},     {"nil", "none"},      {"function", "fn"},       {"func", "fn"},
        {"def", "fn"},        {"struct", "record"}, {"ability", "skill"},     {"spell", "skill"},
        {"import", "use"},    {"print", "log"},     {"assert", "expect"},     {"health", "hp"},
        {"expire", "remove"}, {"tick", "update"},   {"stacks", "max_stacks"}, {"enemy", "target"}};
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        if (same_text(WORDS[i][0], typed) && same_text(WORDS[i][1], name)) return true;
    return false;
}

void offer_name(Suggestion *suggestion, const char *name) {
    if (is_foreign_for(suggestion->typed, name)) suggestion->best = name, suggestion->distance = 0;
    utf8proc_int32_t typed[LONGEST_NAME], offered[LONGEST_NAME];
    uint32_t rows = fold_name(suggestion->typed, typed), columns = fold_name(name, offered),
             edits[LONGEST_NAME + 1][LONGEST_NAME + 1];
    uint32_t allowed =
        rows > 2 ? (rows + 1) / 3 : rows == 2 && typed[0] > 0x2e7f; /* a Chinese word is often two characters */
    if (rows > columns + allowed || columns > rows + allowed || same_text(name, suggestion->typed)) return;
    /* Names in a large project are much alike. What they start with costs nothing, and most soon fall too far behind.
     */
    const utf8proc_int32_t *a = typed, *b = offered;
    for (; rows && columns && *a == *b; a++, b++) rows--, columns--;
    if (suggestion->best) allowed = least(allowed, suggestion->distance);
    for (uint32_t i = 0; i <= rows; i++) {
        uint32_t nearest = UINT32_MAX;
        for (uint32_t j = 0; j <= columns; j++) {
            uint32_t cost = i + j;
            if (i && j)
                cost = least(edits[i - 1][j - 1] + (a[i - 1] != b[j - 1]), least(edits[i - 1][j], edits[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost = least(cost, edits[i - 2][j - 2] + 1);
            nearest = least(nearest, edits[i][j] = cost);
        }
        if (nearest > allowed) return;
    }
    uint32_t distance = edits[rows][columns];
    if (distance > allowed || (suggestion->best && distance >= suggestion->distance)) return;
    suggestion->best = name;
    suggestion->distance = distance;
}

bool hint_suggestion(Diagnostics *diagnostics, const Suggestion *suggestion) {
    if (suggestion->best) hint(diagnostics, "did you mean `%s`?", suggestion->best);
    return suggestion->best;
}

void hint_choices(Diagnostics *diagnostics, const char *typed, const char *const *choices) {
    Suggestion suggestion = {.typed = typed};
    const char *list = "";
    for (int i = 0; choices[i]; i++) {
        offer_name(&suggestion, choices[i]);
        if (i <= 20) list = format_text(diagnostics->arena, "%s%s%s", list, i ? ", " : "", i < 20 ? choices[i] : "...");
    }
    if (!hint_suggestion(diagnostics, &suggestion) && *list) hint(diagnostics, "the choices are: %s", list);
}
