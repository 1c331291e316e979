/* Where the rows and cells of a table lie in its text, so that a place can be named as a spreadsheet names it. */
#ifndef CANTRIP_GRID_H
#define CANTRIP_GRID_H

#include "arena.h"

/* Without its padding, and within its quotes. */
typedef struct Cell {
    uint32_t start, end;
} Cell;

typedef struct Row {
    uint32_t number;       /* from 1. Empty rows are counted, but not kept */
    uint32_t first, count; /* among the grid's cells */
} Row;

typedef struct Grid {
    ARRAY(Cell) cells;
    ARRAY(Row) rows;
    ARRAY(const char *) headings; /* of each column, once the header is found */
} Grid;

typedef struct CellPlace {
    uint32_t row;    /* from 1; 0 is no cell */
    uint32_t column; /* from 0 */
    const char *heading;
} CellPlace;

/* No cell if there is no grid. */
CellPlace cell_at(const Grid *grid, uint32_t offset);
CellPlace cell_in(const Grid *grid, uint32_t row_number, uint32_t column);

/* A, B, ... Z, AA. */
const char *column_letters(Arena *arena, uint32_t column);

/* Adds " (row 3, column C `speed`)" to a text, if there is a cell. */
const char *with_cell(Arena *arena, const char *text, CellPlace cell);

#endif
