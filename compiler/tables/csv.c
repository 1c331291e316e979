/* Splits CSV text into rows and cells. */
#include "sheet.h"

#include <string.h>

typedef struct Splitter {
    const char *text, *delimiter;
    uint32_t at, delimiter_size;
} Splitter;

static bool ends_cell(const Splitter *splitter, uint32_t at) {
    const char *text = splitter->text + at;
    return !*text || *text == '\n' ||
           (*text == *splitter->delimiter && strncmp(text, splitter->delimiter, splitter->delimiter_size) == 0);
}

static uint32_t skip_padding(const Splitter *splitter, uint32_t at) {
    while (!ends_cell(splitter, at) && padding_at(splitter->text + at)) at += padding_at(splitter->text + at);
    return at;
}

static Cell trimmed(const char *text, uint32_t start, uint32_t end) {
    while (start < end && padding_at(text + start)) start += padding_at(text + start);
    Cell cell = {start, start};
    for (uint32_t at = start; at < end;) {
        uint32_t padding = padding_at(text + at);
        at += padding ? padding : 1;
        if (!padding) cell.end = at;
    }
    return cell;
}

/* False if it opens a quote that is never closed. */
static bool read_cell(Splitter *splitter, Cell *cell) {
    const char *text = splitter->text;
    uint32_t start = skip_padding(splitter, splitter->at);
    if (text[start] == '"') {
        uint32_t close = start + 1;
        while (text[close] && (text[close] != '"' || text[close + 1] == '"')) close += text[close] == '"' ? 2 : 1;
        *cell = (Cell){start, start + 1};
        if (!text[close]) return false;
        splitter->at = skip_padding(splitter, close + 1);
        *cell = trimmed(text, start + 1, close);
        if (ends_cell(splitter, splitter->at)) return true;
        /* More follows, so the quotes are part of the text, as in a title that starts with a quoted word. */
    }
    for (splitter->at = start; !ends_cell(splitter, splitter->at);) splitter->at++;
    *cell = trimmed(text, start, splitter->at);
    return true;
}

Split split_csv(Arena *arena, const Source *source, uint32_t start, const char *delimiter, uint32_t most_rows,
                Grid *grid) {
    Splitter splitter = {source->text, delimiter, start, (uint32_t)strlen(delimiter)};
    Split result = SPLIT_DONE;
    for (uint32_t number = 1; splitter.at < source->size && grid->rows.count < most_rows && !result; number++) {
        Row row = {number, grid->cells.count, 0};
        bool is_empty = true;
        for (bool more = true; more && !result; row.count++) {
            Cell cell;
            if (!read_cell(&splitter, &cell)) result = SPLIT_OPEN_QUOTE;
            if (grid->cells.count == MAX_TABLE_CELLS) result = SPLIT_TOO_LARGE;
            APPEND(arena, grid->cells, cell);
            is_empty &= cell.start == cell.end;
            more = splitter.at < source->size && source->text[splitter.at] != '\n';
            splitter.at += more ? splitter.delimiter_size : 1;
        }
        if (is_empty && !result)
            grid->cells.count = row.first;
        else
            APPEND(arena, grid->rows, row);
    }
    return result;
}
