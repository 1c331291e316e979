/* Numbers as spreadsheets write them: with a decimal point or comma, and perhaps with their thousands marked. */
#include "sheet.h"

#include <string.h>

static const char DIGITS[] = "0123456789";

/* The digits and marks of a number lie from `start` to `end`. A sign comes before, and an exponent or a unit after. */
typedef struct Spelling {
    uint32_t start, end;
    char decimal, thousands; /* 0 where there is none */
    char doubtful;           /* the mark of `1,000` or `1.000`, which could be either */
} Spelling;

static bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

static bool is_suffix(const char *text) {
    if (*text == 'e' || *text == 'E') {
        const char *exponent = text + 1 + (text[1] == '+' || text[1] == '-');
        if (is_digit(*exponent)) text = exponent + strspn(exponent, DIGITS);
    }
    static const char *const UNITS[] = {"", "s", "ms", "f", "%", NULL};
    return index_of_word(UNITS, text + (*text == ' ')) >= 0;
}

static bool find_spelling(const char *text, Spelling *spelling) {
    uint32_t at = *text == '-' || *text == '+', lead = (uint32_t)strspn(text + at, DIGITS), marks = 0;
    *spelling = (Spelling){.start = at};
    bool can_group = lead >= 1 && lead <= 3 && text[at] != '0';
    for (at += lead; text[at] && strchr(".,' ", text[at]) && is_digit(text[at + 1]); marks++) {
        char mark = text[at];
        uint32_t run = (uint32_t)strspn(text + at + 1, DIGITS);
        if (spelling->decimal) return false;
        if (can_group && run == 3 && (!marks || mark == spelling->thousands))
            spelling->thousands = mark;
        else if (strchr(".,", mark) && mark != spelling->thousands)
            spelling->decimal = mark;
        else
            return false;
        at += run + 1;
    }
    if (marks == 1 && (spelling->thousands == '.' || spelling->thousands == ','))
        spelling->doubtful = spelling->thousands;
    spelling->end = at;
    return at > spelling->start && is_suffix(text + at);
}

void note_decimal_mark(Sheet *sheet, Span cell) {
    Spelling spelling;
    if (!find_spelling(plain_text(sheet->arena, cell).text, &spelling) || spelling.doubtful) return;
    sheet->has_point |= spelling.decimal == '.' || spelling.thousands == ',';
    sheet->has_comma |= spelling.decimal == ',' || spelling.thousands == '.';
}

static CellText respelt(Arena *arena, const CellText *text, Spelling spelling) {
    CellText number = new_cell_text(arena, text->length);
    for (uint32_t i = *text->text == '+'; i < text->length; i++) {
        char byte = text->text[i];
        if (byte == spelling.decimal)
            add_to_cell_text(&number, '.', text->offsets[i]);
        else if (byte != spelling.thousands && byte != ' ')
            add_to_cell_text(&number, byte, text->offsets[i]);
    }
    number.offsets[number.length] = text->offsets[text->length];
    return number;
}

/* The other numbers of the table say what a doubtful mark is. Failing that, so do commas between cells, for a point. */
static bool settle_doubt(const Sheet *sheet, Spelling *spelling) {
    bool has_point = sheet->has_point || (!sheet->has_comma && spelling->doubtful == '.' && *sheet->delimiter == ',');
    if (has_point == sheet->has_comma) return false;
    if (spelling->doubtful == (has_point ? '.' : ',')) spelling->decimal = spelling->doubtful;
    return true;
}

NumberReading respell_number(const Sheet *sheet, Span cell, CellText *text) {
    Arena *arena = sheet->arena;
    Spelling spelling;
    if (!find_spelling(text->text, &spelling)) return NOT_A_NUMBER;
    if (spelling.doubtful && !settle_doubt(sheet, &spelling)) {
        error_at(sheet->diagnostics, cell, "the `%c` of `%s` could mark thousands or decimals", spelling.doubtful,
                 shown_text(arena, cell));
        hint(sheet->diagnostics, "%s: write `%s`, or `%.*s0%s` for the fraction",
             sheet->has_point ? "this table has both decimal points and decimal commas"
                              : "no other number in this table settles it",
             respelt(arena, text, spelling).text, (int)spelling.end, text->text, text->text + spelling.end);
        return NUMBER_IN_DOUBT;
    }
    if (spelling.decimal == ',' && sheet->has_point && *sheet->delimiter == ',') {
        error_at(sheet->diagnostics, cell, "`%s` could be one number or two", shown_text(arena, cell));
        hint(sheet->diagnostics, "this table has decimal points elsewhere: write `%s`, or part a list with `|`",
             respelt(arena, text, spelling).text);
        return NUMBER_IN_DOUBT;
    }
    *text = respelt(arena, text, spelling);
    return NUMBER_READ;
}
