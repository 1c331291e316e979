/* Prints rows of cells, aligned for a terminal or as CSV. */
#include "tools/tool.h"

#include <stdlib.h>
#include <string.h>

void add_cell(Listing *listing, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = format_text_list(listing->arena, format, arguments);
    va_end(arguments);
    APPEND(listing->arena, listing->cells, one_line(listing->arena, text));
}

void print_aligned(const Listing *listing, const char *indent) {
    size_t columns = strlen(listing->alignments);
    uint32_t *widths = NEW_ARRAY(listing->arena, uint32_t, columns), owed = 0;
    for (uint32_t i = 0; i < listing->cells.count; i++) {
        uint32_t width = width_of(listing->cells.items[i], strlen(listing->cells.items[i]));
        if (width > widths[i % columns]) widths[i % columns] = width;
    }
    /* Spaces are owed until there is text after them, so that no line ends in one. */
    for (uint32_t i = 0; i < listing->cells.count; i++) {
        const char *text = listing->cells.items[i];
        size_t column = i % columns;
        uint32_t spare = widths[column] - width_of(text, strlen(text)),
                 before = listing->alignments[column] == 'r' ? spare : 0;
        if (!column) fputs(indent, stdout), owed = 0;
        owed += before;
        if (*text) printf("%*s%s", (int)owed, "", text), owed = 0;
        owed += spare - before + (widths[column] ? 2 : 0);
        if (column + 1 == columns) putchar('\n');
    }
}

/* A spreadsheet would run text that starts like a formula, unless it is just a number. */
static bool looks_like_formula(const char *text) {
    char *end;
    text += strspn(text, " ");
    strtod(text, &end);
    bool is_number = end > text && !*end && !text[strspn(text, "0123456789.e+-")];
    return *text && strchr("=+-@", *text) && !is_number;
}

void print_csv(const Listing *listing) {
    size_t columns = strlen(listing->alignments);
    for (uint32_t i = 0; i < listing->cells.count; i++) {
        const char *text = listing->cells.items[i], *quote = strpbrk(text, ",\";") ? "\"" : "";
        printf("%s%s", quote, looks_like_formula(text) ? "'" : "");
        for (; *text; text++) printf("%s%c", *text == '"' ? "\"" : "", *text);
        printf("%s%c", quote, (i + 1) % columns ? ',' : '\n');
    }
}
