/* Checks that the header and the rows of a table fit together, so that no cell is misread or passed over. */
#include "sheet.h"

#include <string.h>

static void check_each_heading(const Sheet *sheet) {
    Diagnostics *diagnostics = sheet->diagnostics;
    Map seen = {0};
    for (uint32_t i = sheet->key + 1; i < sheet->columns.count && diagnostics->errors < MAX_ERRORS; i++) {
        const SheetColumn *column = &sheet->columns.items[i];
        const char *text = sheet->grid.headings.items[i];
        if (column->is_ignored || !*text) continue;
        if (!column->name) {
            error_at(diagnostics, column->heading, "`%s` is not a heading", text);
            hint(diagnostics, "the header gives each column a name, or starts it with `#` to have it ignored");
            return;
        }
        if (column->unit && !*column->unit) {
            error_at(diagnostics, column->heading, "the unit of `%s` is not known", text);
            hint(diagnostics, "the units are `(s)`, `(ms)`, `(f)` and `(%%)`; a distance is a plain number");
        }
        const char *key = format_text(sheet->arena, "%s %s", column->name, column->pool ? column->pool : "");
        MapEntry *entry = map_entry(sheet->arena, &seen, key, strlen(key));
        if (entry->number) {
            error_at(diagnostics, column->heading, "there are two columns for `%s`", text);
            hint(diagnostics, "the other is column %s", column_letters(sheet->arena, entry->number));
        }
        entry->number = i;
    }
}

static void check_key_is_first(const Sheet *sheet, Vocabulary vocabulary) {
    const SheetColumn *columns = sheet->columns.items;
    if (sheet->key >= sheet->columns.count || is_key_heading(sheet->arena, columns[sheet->key].heading) ||
        !is_expected_heading(sheet->expander, &columns[sheet->key], vocabulary))
        return;
    for (uint32_t i = sheet->key + 1; i < sheet->columns.count; i++)
        if (is_key_heading(sheet->arena, columns[i].heading) &&
            !is_expected_heading(sheet->expander, &columns[i], vocabulary)) {
            error_at(sheet->diagnostics, columns[i].heading, "the column that names the rows must be the first");
            return;
        }
}

void check_header(const Sheet *sheet, Vocabulary vocabulary) {
    uint32_t count = 0;
    for (uint32_t i = 0; vocabulary.word && i < sheet->columns.count; i++)
        if (sheet->columns.items[i].name && ++count > MAX_TABLE_COLUMNS) {
            error_at(sheet->diagnostics, sheet->columns.items[i].heading,
                     "this kind of table can have at most %d columns", MAX_TABLE_COLUMNS);
            return;
        }
    check_each_heading(sheet);
    check_key_is_first(sheet, vocabulary);
}

/* It would otherwise be declared like any other row. */
static void check_for_totals(const Sheet *sheet) {
    static const char *const TOTALS[] = {"Total", "TOTAL", "Totals", "Sum", "Average", "合计", "总计", "平均", NULL};
    if (!sheet->rows.count) return;
    Span cell = cell_span(sheet, &sheet->rows.items[sheet->rows.count - 1], sheet->key);
    const char *text = shown_text(sheet->arena, cell);
    if (index_of_word(TOTALS, text) < 0) return;
    error_at(sheet->diagnostics, cell, "`%s` seems to sum up the rows above it", text);
    hint(sheet->diagnostics, "write `# %s` to have the row ignored, or else give it another name", text);
}

static uint32_t digits_in(Span cell) {
    uint32_t length = cell.end - cell.start;
    return strspn(cell.source->text + cell.start, "0123456789") == length ? length : 0;
}

/* A `1,200` with no quotes is two cells, and pushes the rest of its row one column to the right. */
static bool check_for_split_number(const Sheet *sheet, const Row *row, uint32_t shortest) {
    if (*sheet->delimiter != ',' || row->count <= sheet->columns.count ||
        (row->count == shortest && sheet->rows.count > 1) || is_blank(cell_span(sheet, row, sheet->columns.count - 1)))
        return true;
    for (uint32_t i = sheet->key + 1; i + 1 < row->count; i++) {
        Span left = cell_span(sheet, row, i), right = cell_span(sheet, row, i + 1);
        if (left.end + 1 != right.start || !digits_in(left) || digits_in(left) > 3 || digits_in(right) != 3) continue;
        Span both = join_spans(left, right);
        error_at(sheet->diagnostics, both,
                 "`%s` could be one number or two cells, as this row is longer than the header",
                 span_text(sheet->arena, both));
        hint(sheet->diagnostics, "write `%s%s`, or take the extra commas off the end of the row",
             span_text(sheet->arena, left), span_text(sheet->arena, right));
        return false;
    }
    return true;
}

static void check_cells(Sheet *sheet, const Row *row) {
    for (uint32_t i = sheet->key + 1; i < row->count; i++) {
        Span cell = cell_span(sheet, row, i);
        const SheetColumn *column = i < sheet->columns.count ? &sheet->columns.items[i] : NULL;
        if (is_blank(cell) || (column && column->is_ignored)) continue;
        if (column && column->name) {
            note_decimal_mark(sheet, cell);
            continue;
        }
        error_at(sheet->diagnostics, cell, "`%s` is in a column with no heading", shown_text(sheet->arena, cell));
        hint(sheet->diagnostics, "put quotes around a cell that has %s in it, or head this column `notes`",
             describe_delimiter(sheet, sheet->delimiter));
        return;
    }
}

void check_rows(Sheet *sheet) {
    uint32_t shortest = UINT32_MAX;
    for (uint32_t i = 0; i < sheet->rows.count; i++)
        if (sheet->rows.items[i].count < shortest) shortest = sheet->rows.items[i].count;
    for (uint32_t i = 0; i < sheet->rows.count && sheet->diagnostics->errors < MAX_ERRORS; i++)
        if (check_for_split_number(sheet, &sheet->rows.items[i], shortest)) check_cells(sheet, &sheet->rows.items[i]);
    check_for_totals(sheet);
}
