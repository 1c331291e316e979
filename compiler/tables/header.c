/* Finds the delimiter of a table, its header under any title, and the rows and columns that count. */
#include "sheet.h"

#include <string.h>

enum { MOST_TITLE_ROWS = 50, MOST_JUDGED_CELLS = 256 };

/* The row that is most like a header when the text is split one way. */
typedef struct Guess {
    const char *delimiter;
    uint32_t row;
    uint32_t expected, filled; /* how many of its cells */
} Guess;

static Guess judge_row(const Sheet *sheet, uint32_t index, Vocabulary vocabulary) {
    const Row *row = &sheet->grid.rows.items[index];
    Guess guess = {.delimiter = sheet->delimiter, .row = index};
    for (uint32_t i = 0; i < row->count && guess.filled <= MOST_JUDGED_CELLS; i++) {
        Span cell = cell_span(sheet, row, i);
        if (cell.start == cell.end) continue;
        SheetColumn column = read_heading(sheet->expander, cell, vocabulary);
        bool is_key = !guess.filled++ && is_key_heading(sheet->arena, cell);
        guess.expected += is_key || (i && is_expected_heading(sheet->expander, &column, vocabulary));
    }
    return guess;
}

static Guess guess_header(const Sheet *sheet, uint32_t start, const char *delimiter, Vocabulary vocabulary) {
    Arena scratch = {0};
    Expander expander = *sheet->expander;
    expander.arena = &scratch;
    Sheet trial = {.expander = &expander, .arena = &scratch, .source = sheet->source, .delimiter = delimiter};
    split_csv(&scratch, sheet->source, start, delimiter, MOST_TITLE_ROWS + 1, &trial.grid);
    Guess best = {.delimiter = delimiter};
    /* Two expected headings settle it, so that a second table further down cannot pass the first off as its title. */
    for (uint32_t i = 0; i < trial.grid.rows.count && best.expected < 2; i++) {
        Guess guess = judge_row(&trial, i, vocabulary);
        if (guess.expected > best.expected || (!best.expected && best.filled < 2 && guess.filled > best.filled))
            best = guess;
    }
    arena_free(&scratch);
    return best;
}

/* Excel's `sep=;` line, which is no row. Gives the delimiter that it names, and where the rows start. */
static const char *read_sep_line(const Sheet *sheet, uint32_t *start) {
    const char *text = sheet->source->text, *sep = text + (*text == '"');
    if ((strncmp(sep, "sep=", 4) != 0 && strncmp(sep, "SEP=", 4) != 0) || !sep[4] || !strchr(",;\t|:", sep[4]))
        return NULL;
    *start = (uint32_t)strcspn(text, "\n");
    *start += text[*start] != '\0';
    return copy_text(sheet->arena, sep + 4, 1);
}

static int compare_guesses(Guess a, Guess b) {
    if (a.expected != b.expected) return a.expected > b.expected ? 1 : -1;
    if ((a.filled > 1) != (b.filled > 1)) return a.filled > 1 ? 1 : -1;
    if (!a.expected && a.row != b.row) return a.row < b.row ? 1 : -1;
    return (a.filled > b.filled) - (a.filled < b.filled);
}

static bool split_rows(Sheet *sheet, Vocabulary vocabulary, Guess *header) {
    static const char *const DELIMITERS[] = {",", ";", "\t", "|", "，", "；"};
    uint32_t start = 0;
    const char *named = read_sep_line(sheet, &start), *rival = NULL;
    *header = guess_header(sheet, start, named ? named : DELIMITERS[0], vocabulary);
    for (size_t i = 1; !named && i < COUNT_OF(DELIMITERS); i++) {
        if (!strstr(sheet->source->text, DELIMITERS[i])) continue;
        Guess guess = guess_header(sheet, start, DELIMITERS[i], vocabulary);
        int order = compare_guesses(guess, *header);
        if (order > 0) *header = guess, rival = NULL;
        if (!order && guess.filled > 1) rival = guess.delimiter;
    }
    sheet->delimiter = header->delimiter;
    Split split = split_csv(sheet->arena, sheet->source, start, sheet->delimiter, UINT32_MAX, &sheet->grid);
    if (!sheet->grid.rows.count) {
        error_at(sheet->diagnostics, (Span){sheet->source, 0, 0}, "this table is empty");
        hint(sheet->diagnostics, "it needs at least a header: a row with the name of each column");
        return false;
    }
    const Row *last = &sheet->grid.rows.items[sheet->grid.rows.count - 1];
    if (split == SPLIT_OPEN_QUOTE) {
        error_at(sheet->diagnostics, cell_span(sheet, last, last->count - 1), "this quote is never closed");
        hint(sheet->diagnostics, "end the cell with `\"`; a quote inside it is written `\"\"`");
    } else if (split == SPLIT_TOO_LARGE) {
        error_at(sheet->diagnostics, cell_span(sheet, last, last->count - 1), "a table can have at most %d cells",
                 MAX_TABLE_CELLS);
    } else if (rival) {
        error_at(sheet->diagnostics, cell_span(sheet, &sheet->grid.rows.items[header->row], 0),
                 "the cells of this table could be parted by %s or by %s", describe_delimiter(sheet, sheet->delimiter),
                 describe_delimiter(sheet, rival));
        hint(sheet->diagnostics, "use only one of them in the header, or name it in a first line such as `sep=;`");
    }
    return split == SPLIT_DONE && !rival;
}

static uint32_t first_filled(const Sheet *sheet, const Row *row) {
    uint32_t column = 0;
    for (const Cell *cell = &sheet->grid.cells.items[row->first]; column < row->count; column++, cell++)
        if (cell->start != cell->end && !(column < sheet->columns.count && sheet->columns.items[column].is_ignored))
            break;
    return column;
}

/* `# note` or `// note`, but not the `#REF!` or `#N/A` of a formula that failed. */
static bool is_note_row(const Sheet *sheet, const Row *row) {
    uint32_t column = first_filled(sheet, row);
    if (column == row->count) return true;
    const char *text = plain_text(sheet->arena, cell_span(sheet, row, column)).text;
    return strncmp(text, "//", 2) == 0 || (*text == '#' && !is_failed_formula(text));
}

/* A header that is repeated for each page, or for each of the tables that were joined. */
static bool repeats_header(const Sheet *sheet, const Row *row, const Row *header) {
    if (row->count != header->count) return false;
    for (uint32_t i = 0; i < row->count; i++) {
        Span a = cell_span(sheet, row, i), b = cell_span(sheet, header, i);
        if (a.end - a.start != b.end - b.start ||
            memcmp(a.source->text + a.start, b.source->text + b.start, a.end - a.start) != 0)
            return false;
    }
    return true;
}

/* Keeps the rows that say something. The first column with anything in it names them. */
static void find_rows(Sheet *sheet, const Row *header) {
    sheet->key = first_filled(sheet, header);
    for (const Row *row = header + 1; row < sheet->grid.rows.items + sheet->grid.rows.count; row++) {
        if (is_note_row(sheet, row) || repeats_header(sheet, row, header)) continue;
        APPEND(sheet->arena, sheet->rows, *row);
        if (first_filled(sheet, row) < sheet->key) sheet->key = first_filled(sheet, row);
    }
}

Sheet *read_sheet(Expander *expander, const Node *table, Vocabulary vocabulary) {
    Source *source = open_table(expander, table);
    if (!source) return NULL;
    Sheet *sheet = NEW(expander->arena, Sheet);
    *sheet =
        (Sheet){.expander = expander, .arena = expander->arena, .diagnostics = expander->diagnostics, .source = source};
    source->grid = &sheet->grid;
    uint32_t errors = sheet->diagnostics->errors;
    Guess guess;
    if (!split_rows(sheet, vocabulary, &guess)) return NULL;
    const Row *header = &sheet->grid.rows.items[guess.row];
    if (!spend_nodes(expander, sheet->grid.cells.count / 4 + 4 * (size_t)header->count, table->name_span)) return NULL;
    for (uint32_t i = 0; i < header->count; i++) {
        Span cell = cell_span(sheet, header, i);
        APPEND(sheet->arena, sheet->columns, read_heading(expander, cell, vocabulary));
        APPEND(sheet->arena, sheet->grid.headings, shown_text(sheet->arena, cell));
    }
    find_rows(sheet, header);
    if (guess.filled < 2 && !guess.expected && first_filled(sheet, header) == sheet->key) {
        error_at(sheet->diagnostics, cell_span(sheet, header, sheet->key), "this table has no header");
        hint(sheet->diagnostics, "add a row that names the columns, parted by commas, semicolons or tabs");
        return NULL;
    }
    check_header(sheet, vocabulary);
    if (sheet->diagnostics->errors > errors) return NULL;
    check_rows(sheet);
    return sheet->diagnostics->errors > errors || sheet->key >= sheet->columns.count ? NULL : sheet;
}
