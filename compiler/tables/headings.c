/* Reads the heading of a column: a name, perhaps with a unit, as in `cooldown (s)`. */
#include "sheet.h"

#include <string.h>

enum { LONGEST_HEADING = 1024 };

static bool is_expected(const Expander *expander, const char *name, Vocabulary vocabulary) {
    if (!vocabulary.word) return same_text(word_declaring(expander, name), "state");
    return is_property_of(expander, vocabulary.word, name) || map_find(vocabulary.mentions, name);
}

bool is_expected_heading(const Expander *expander, const SheetColumn *column, Vocabulary vocabulary) {
    return column->name && is_expected(expander, column->name, vocabulary);
}

bool is_key_heading(Arena *arena, Span cell) {
    static const char *const KEYS[] = {"name", "id", "level", "名称", "名字", "等级", NULL};
    return cell.end - cell.start < LONGEST_HEADING &&
           index_of_word(KEYS, lower_case(arena, plain_text(arena, cell).text)) >= 0;
}

static bool is_note(Arena *arena, const char *text) {
    static const char *const NOTES[] = {"note", "notes", "comment", "comments", "remark", "remarks", "备注", NULL};
    return *text == '#' || *text == '_' || index_of_word(NOTES, lower_case(arena, text)) >= 0;
}

static void cut_at(const char *text, char *end) { *(end > text && end[-1] == ' ' ? end - 1 : end) = '\0'; }

/* Cuts a unit in brackets off the end. */
static const char *take_unit(Arena *arena, char *text) {
    static const char *const UNITS[][2] = {{"s", "s"},     {"sec", "s"}, {"seconds", "s"}, {"秒", "s"}, {"ms", "ms"},
                                           {"毫秒", "ms"}, {"f", "f"},   {"frames", "f"},  {"帧", "f"}, {"%", "%"}};
    char *open = strpbrk(text, "(["), *close = open ? strpbrk(open, ")]") : NULL;
    if (!close || close[1]) return NULL;
    cut_at(open + 1, close);
    const char *written = lower_case(arena, open + 1 + (open[1] == ' '));
    cut_at(text, open);
    for (size_t i = 0; i < COUNT_OF(UNITS); i++)
        if (same_text(UNITS[i][0], written)) return UNITS[i][1];
    return "";
}

/* `Max HP` is `max_hp`. */
static const char *as_code_spells(Arena *arena, const char *text) {
    char *name = format_text(arena, "%s", lower_case(arena, text));
    for (char *at = name; (at = strpbrk(at, " -")) != NULL;) *at = '_';
    return name;
}

SheetColumn read_heading(const Expander *expander, Span cell, Vocabulary vocabulary) {
    Arena *arena = expander->arena;
    SheetColumn column = {.heading = cell};
    if (cell.start == cell.end || cell.end - cell.start > LONGEST_HEADING) return column;
    char *text = plain_text(arena, cell).text;
    if (vocabulary.word) column.unit = take_unit(arena, text);
    column.is_ignored = is_note(arena, text);
    if (column.is_ignored) return column;
    column.name = as_name(arena, cell, text);
    if (is_expected_heading(expander, &column, vocabulary)) return column;
    const char *folded = as_code_spells(arena, text);
    if (is_expected(expander, folded, vocabulary)) {
        column.name = folded;
    } else if (strncmp(folded, "cost_", 5) == 0 && is_expected(expander, "cost", vocabulary)) {
        column.pool = as_name(arena, cell, word_declaring(expander, folded + 5) ? folded + 5 : text + 5);
        column.name = column.pool ? "cost" : NULL;
    }
    return column;
}
