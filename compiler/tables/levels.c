/* `levels from "x.csv"`: a row for each level, and a `levels(...)` for each column. */
#include "sheet.h"

#include <math.h>
#include <stdlib.h>

typedef struct Level {
    double number;
    const Row *row;
} Level;

static int compare_levels(const void *left, const void *right) {
    const Level *a = left, *b = right;
    if (a->number != b->number) return a->number < b->number ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

/* 0 after an error. */
static double read_level(const Sheet *sheet, const Row *row) {
    Span cell = cell_span(sheet, row, sheet->key);
    CellText text = plain_text(sheet->arena, cell);
    NumberReading reading = respell_number(sheet, cell, &text);
    char *end;
    double number = strtod(text.text, &end);
    if (reading == NUMBER_READ && !*end && number >= 1 && number == floor(number)) return number;
    if (reading == NUMBER_IN_DOUBT) return 0;
    error_at(sheet->diagnostics, cell, text.length ? "`%s` is not a level" : "this row has no level",
             shown_text(sheet->arena, cell));
    hint(sheet->diagnostics, "the first column counts the levels: 1, 2, 3");
    return 0;
}

/* The rows from level 1 up, or NULL after an error. */
static const Level *order_levels(const Sheet *sheet) {
    Level *levels = NEW_ARRAY(sheet->arena, Level, sheet->rows.count);
    bool is_sound = true;
    for (uint32_t i = 0; i < sheet->rows.count; i++) {
        levels[i] = (Level){read_level(sheet, &sheet->rows.items[i]), &sheet->rows.items[i]};
        is_sound &= levels[i].number > 0;
    }
    if (!is_sound) return NULL;
    qsort(levels, sheet->rows.count, sizeof *levels, compare_levels);
    for (uint32_t i = 0; i < sheet->rows.count; i++) {
        if (levels[i].number == i + 1) continue;
        Span cell = cell_span(sheet, levels[i].row, sheet->key);
        if (levels[i].number == i) {
            error_at(sheet->diagnostics, cell, "there are two rows for level %u", i);
            hint(sheet->diagnostics, "the other is row %u", levels[i - 1].row->number);
        } else {
            error_at(sheet->diagnostics, cell, "there is no row for level %u", i + 1);
            hint(sheet->diagnostics, "levels count from 1 with no gap; an empty cell repeats the level before");
        }
        return NULL;
    }
    return levels;
}

static Node *make_levels_call(const Sheet *sheet, const Level *levels, uint32_t index) {
    const SheetColumn *column = &sheet->columns.items[index];
    Node *call = new_named(sheet->arena, NODE_CALL, "levels", column->heading);
    Span cell = cell_span(sheet, levels[0].row, index);
    if (is_blank(cell)) {
        error_at(sheet->diagnostics, cell, "`%s` needs a value for level 1", sheet->grid.headings.items[index]);
        blame_column(sheet->diagnostics, index);
        return call;
    }
    for (uint32_t i = 0; i < sheet->rows.count && spend_nodes(sheet->expander, 1, cell); i++) {
        if (!is_blank(cell_span(sheet, levels[i].row, index))) cell = cell_span(sheet, levels[i].row, index);
        Node *argument = new_node(sheet->arena, NODE_ARGUMENT, cell);
        argument->left = read_value(sheet, column, cell);
        APPEND(sheet->arena, call->items, argument);
    }
    return call;
}

void expand_levels(Expander *expander, const Node *table, const char *word, const Node *body, Nodes *out) {
    Map mentions = find_mentions(expander, body);
    const Sheet *sheet = read_sheet(expander, table, (Vocabulary){word, &mentions});
    if (sheet && !sheet->rows.count)
        error_at(sheet->diagnostics, sheet->columns.items[sheet->key].heading, "there is no row for level 1");
    const Level *levels = sheet && sheet->rows.count ? order_levels(sheet) : NULL;
    for (uint32_t i = levels ? sheet->key + 1 : 0; levels && i < sheet->columns.count; i++) {
        const SheetColumn *column = &sheet->columns.items[i];
        if (!column->name) continue;
        Node *call = make_levels_call(sheet, levels, i), *statement;
        if (is_property_of(expander, word, column->name)) {
            statement = make_column_property(sheet, column, column->heading, (Nodes){0});
            APPEND(sheet->arena, statement->items, call);
        } else {
            statement = new_named(sheet->arena, NODE_LET, column->name, column->heading);
            statement->op = same_text(word, "skill") ? BINDING_PARAM : BINDING_LET;
            statement->value = call;
        }
        APPEND(sheet->arena, *out, statement);
    }
}
