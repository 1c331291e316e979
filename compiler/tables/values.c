/* Reads cells as names and as expressions of the language. */
#include "sheet.h"

#include "compiler/read/reader.h"

#include <string.h>

static Nodes parse(Diagnostics *diagnostics, Span cell, CellText text) {
    Node node = {.kind = NODE_TEXT, .span = cell, .name = text.text, .offsets = text.offsets};
    return read_expressions(diagnostics, &node);
}

/* For text that is not the cell's own, so that all of it lies at the cell. */
static CellText text_at(Arena *arena, Span cell, const char *text) {
    CellText placed = new_cell_text(arena, strlen(text));
    while (*text) add_to_cell_text(&placed, *text++, cell.start);
    placed.offsets[placed.length] = cell.end;
    return placed;
}

const char *as_name(Arena *arena, Span cell, const char *text) {
    uint32_t length = (uint32_t)strlen(text);
    if (!length || name_length(text, length) != length) return NULL;
    Diagnostics unheard = {.arena = arena};
    Nodes nodes = parse(&unheard, cell, text_at(arena, cell, text));
    return nodes.count == 1 && nodes.items[0]->kind == NODE_NAME ? nodes.items[0]->name : NULL;
}

Node *read_name_cell(const Sheet *sheet, Span cell) {
    CellText text = plain_text(sheet->arena, cell);
    const char *name = as_name(sheet->arena, cell, text.text);
    if (name) return new_named(sheet->arena, NODE_NAME, name, cell);
    if (!text.length) {
        error_at(sheet->diagnostics, cell, "this row has no name");
        return NULL;
    }
    error_at(sheet->diagnostics, cell, "`%s` is not a name", shown_text(sheet->arena, cell));
    if (name_length(text.text, text.length) == text.length)
        hint(sheet->diagnostics, "it is a reserved word");
    else if (strpbrk(text.text, ",;") || memchr(cell.source->text + cell.start, '\t', cell.end - cell.start))
        hint(sheet->diagnostics, "part the cells of this row as the header does, with %s",
             describe_delimiter(sheet, sheet->delimiter));
    else
        hint(sheet->diagnostics, "a name is letters, digits and `_`; a row that is only a note starts with `#`");
    return NULL;
}

static bool is_operator_word(const char *text) {
    static const char *const WORDS[] = {"and", "or", "not", "in"};
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        if (starts_with(text, WORDS[i]) && !is_word_byte(text[strlen(WORDS[i])])) return true;
    return false;
}

/* Whether the space at `at` has a value on each side, and no operator. */
static bool parts_values(const char *text, uint32_t at) {
    uint32_t word = at;
    while (word && is_word_byte(text[word - 1])) word--;
    bool after_value = word < at ? !is_operator_word(text + word) : at && strchr("%)", text[at - 1]);
    return after_value && is_word_byte(text[at + 1]) && !is_operator_word(text + at + 1);
}

/* Puts a comma for each of the other ways to part a list, and drops one that ends it. */
static void part_with_commas(CellText *text) {
    int depth = 0;
    bool in_string = false;
    for (uint32_t at = 0; at < text->length; at++) {
        char byte = text->text[at];
        in_string ^= byte == '"' && !(at && text->text[at - 1] == '\\');
        if (in_string) continue;
        depth += (byte == '(') - (byte == ')');
        if (!depth && (byte == '|' || byte == ';' || (byte == ' ' && parts_values(text->text, at))))
            text->text[at] = ',';
    }
    if (text->length > 1 && text->text[text->length - 1] == ',') text->text[--text->length] = '\0';
}

static void add_unit(const Sheet *sheet, Node *value, const char *unit) {
    if (value->kind == NODE_NUMBER && !strchr(value->name, '%')) {
        const char *text = format_text(sheet->arena, "%s%s", value->name, unit);
        Nodes read = parse(sheet->diagnostics, value->span, text_at(sheet->arena, value->span, text));
        if (read.count) *value = *read.items[0];
    } else if (value->kind == NODE_UNARY || value->kind == NODE_ARGUMENT) {
        add_unit(sheet, value->left, unit);
    } else if (value->kind == NODE_LIST || (value->kind == NODE_CALL && same_text(value->name, "levels"))) {
        EACH_ITEM (item, value->items) add_unit(sheet, item, unit);
    }
}

Nodes read_values(const Sheet *sheet, const SheetColumn *column, Span cell) {
    if (!spend_nodes(sheet->expander, 2 + (cell.end - cell.start) / 4, cell)) return (Nodes){0};
    CellText text = plain_text(sheet->arena, cell);
    if (is_failed_formula(text.text) || *text.text == '=') {
        error_at(sheet->diagnostics, cell, "`%s` comes from a spreadsheet's formula, and is not a value",
                 shown_text(sheet->arena, cell));
        hint(sheet->diagnostics, "save the table with the result of the formula");
        return (Nodes){0};
    }
    if (same_text(lower_case(sheet->arena, text.text), "n/a")) {
        error_at(sheet->diagnostics, cell, "`%s` is not a value", text.text);
        hint(sheet->diagnostics, "leave the cell empty");
        return (Nodes){0};
    }
    NumberReading reading = respell_number(sheet, cell, &text);
    if (reading == NUMBER_IN_DOUBT) return (Nodes){0};
    if (reading == NOT_A_NUMBER) {
        const char *lower = lower_case(sheet->arena, text.text);
        if (same_text(lower, "true") || same_text(lower, "false")) text = text_at(sheet->arena, cell, lower);
        part_with_commas(&text);
    }
    Nodes values = parse(sheet->diagnostics, cell, text);
    if (column->unit)
        EACH_ITEM (value, values) add_unit(sheet, value, column->unit);
    return values;
}

Node *read_value(const Sheet *sheet, const SheetColumn *column, Span cell) {
    Nodes values = read_values(sheet, column, cell);
    if (values.count == 1) return values.items[0];
    Node *list = new_node(sheet->arena, NODE_LIST, cell);
    list->items = values;
    return list;
}

Node *read_string_cell(const Sheet *sheet, const SheetColumn *column, Span cell) {
    const char *text = cell.source->text;
    if (text[cell.start] == '{' && text[cell.end - 1] == '}')
        return read_value(sheet, column, (Span){cell.source, cell.start + 1, cell.end - 1});
    bool fits = spend_nodes(sheet->expander, (cell.end - cell.start) / sizeof(Node), cell);
    return new_named(sheet->arena, NODE_STRING, fits ? string_text(sheet->arena, cell) : "", cell);
}

Node *make_column_property(const Sheet *sheet, const SheetColumn *column, Span span, Nodes values) {
    Node *property = new_named(sheet->arena, NODE_PROPERTY, column->name, span);
    property->name_span = column->heading; /* so that a wrong heading is reported once, and not for each row */
    property->items = values;
    if (column->pool) property->left = new_named(sheet->arena, NODE_NAME, column->pool, column->heading);
    return property;
}
