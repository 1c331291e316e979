#include "grid.h"

CellPlace cell_in(const Grid *grid, uint32_t row_number, uint32_t column) {
    const char *heading = column < grid->headings.count ? grid->headings.items[column] : NULL;
    return (CellPlace){row_number, column, heading && *heading ? heading : NULL};
}

CellPlace cell_at(const Grid *grid, uint32_t offset) {
    if (!grid) return (CellPlace){0};
    if (!grid->rows.count) return cell_in(grid, 1, 0);
    uint32_t low = 0, high = grid->rows.count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if (grid->cells.items[grid->rows.items[middle].first].start <= offset)
            low = middle;
        else
            high = middle;
    }
    const Row *row = &grid->rows.items[low];
    uint32_t column = 0;
    while (column + 1 < row->count && grid->cells.items[row->first + column + 1].start <= offset) column++;
    return cell_in(grid, row->number, column);
}

const char *column_letters(Arena *arena, uint32_t column) {
    return format_text(arena, "%s%c", column < 26 ? "" : column_letters(arena, column / 26 - 1),
                       (int)('A' + column % 26));
}

const char *with_cell(Arena *arena, const char *text, CellPlace cell) {
    if (!cell.row) return text;
    const char *heading = cell.heading ? format_text(arena, " `%s`", cell.heading) : "";
    return format_text(arena, "%s (row %u, column %s%s)", text, cell.row, column_letters(arena, cell.column), heading);
}
