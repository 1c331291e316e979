/* `relations from "x.csv"`: a row for each state on the unit, and a column for each state that arrives. */
#include "sheet.h"

#include <string.h>

/* The language's verb, and then the other ways to write it. */
static const char *const VERBS[][4] = {{"allows", "allow", "共存", NULL},
                                       {"rejects", "reject", "排斥", NULL},
                                       {"clears", "clear", "清除", NULL},
                                       {"suppresses", "suppress", "压制", NULL}};

static const char *read_verb(const Sheet *sheet, Span cell) {
    const char *text = lower_case(sheet->arena, plain_text(sheet->arena, cell).text);
    Suggestion suggestion = {.typed = text};
    for (size_t i = 0; i < COUNT_OF(VERBS); i++)
        if (index_of_word(VERBS[i], text) >= 0) return VERBS[i][0];
    for (size_t i = 0; i < COUNT_OF(VERBS); i++) offer_name(&suggestion, VERBS[i][*text & 0x80 ? 2 : 1]);
    error_at(sheet->diagnostics, cell, "`%s` is not a relation", shown_text(sheet->arena, cell));
    if (!hint_suggestion(sheet->diagnostics, &suggestion))
        hint(sheet->diagnostics, "a cell is empty, `allow`, `reject`, `clear` or `suppress`");
    return NULL;
}

/* An unknown state is reported at its heading, and a conflict at the cell. */
static Node *make_state(const Sheet *sheet, const SheetColumn *state, Span cell) {
    Node *name = new_named(sheet->arena, NODE_NAME, state->name, cell);
    name->name_span = state->heading;
    return name;
}

/* With no object, it only has the checker look the subject up, as a row or a column may be empty. */
static void add_rule(const Sheet *sheet, Node *block, Span cell, const SheetColumn *subject, const char *verb,
                     const SheetColumn *object) {
    Node *rule = new_node(sheet->arena, NODE_RELATION, cell);
    rule->word = verb;
    rule->left = make_state(sheet, subject, cell);
    if (object) APPEND(sheet->arena, rule->items, make_state(sheet, object, cell));
    APPEND(sheet->arena, block->items, rule);
}

static void add_matrix_row(const Sheet *sheet, Node *block, const Row *row, Map *seen) {
    SheetColumn present = read_heading(sheet->expander, cell_span(sheet, row, sheet->key), (Vocabulary){0});
    if (!present.name) {
        const Node *name = read_name_cell(sheet, present.heading);
        if (!name) return;
        present.name = name->name;
    }
    MapEntry *entry = map_entry(sheet->arena, seen, present.name, strlen(present.name));
    if (entry->number) {
        error_at(sheet->diagnostics, present.heading, "there are two rows for `%s`", present.name);
        hint(sheet->diagnostics, "the other is row %u", entry->number);
    }
    entry->number = row->number;
    add_rule(sheet, block, present.heading, &present, "allows", NULL);
    for (uint32_t i = sheet->key + 1; i < row->count && i < sheet->columns.count; i++) {
        const SheetColumn *arriving = &sheet->columns.items[i];
        Span cell = cell_span(sheet, row, i);
        if (!arriving->name || is_blank(cell) || !spend_nodes(sheet->expander, 3, cell)) continue;
        const char *verb = read_verb(sheet, cell);
        if (same_text(verb, "clears")) /* the one verb whose subject is the state that arrives */
            add_rule(sheet, block, cell, arriving, verb, &present);
        else if (verb)
            add_rule(sheet, block, cell, &present, verb, arriving);
    }
}

void expand_matrix(Expander *expander, const Node *table, Nodes *out) {
    const Sheet *sheet = read_sheet(expander, table, (Vocabulary){0});
    if (!sheet) return;
    Node *group = new_node(sheet->arena, NODE_GROUP, table->span);
    group->op = GROUP_RELATIONS;
    group->body = new_node(sheet->arena, NODE_BLOCK, table->span);
    for (uint32_t i = sheet->key + 1; i < sheet->columns.count; i++) {
        const SheetColumn *arriving = &sheet->columns.items[i];
        if (arriving->name) add_rule(sheet, group->body, arriving->heading, arriving, "allows", NULL);
    }
    Map seen = {0};
    for (uint32_t i = 0; i < sheet->rows.count && spend_nodes(expander, 4, table->name_span); i++)
        add_matrix_row(sheet, group->body, &sheet->rows.items[i], &seen);
    APPEND(sheet->arena, *out, group);
}
