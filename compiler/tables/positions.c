/* Keeps the layout of CSV files out of the pack, which is then the same however they were saved. */
#include "tables.h"

#include "compiler/pack/builder.h"

#include <string.h>

void move_positions_out_of_tables(Builder *builder, TableUses tables) {
    if (!tables.count) return;
    uint32_t string_count = builder->string_starts.count;
    /* By the id of a table's name, the position that replaces those in the table. */
    PositionRow *moved = NEW_ARRAY(builder->arena, PositionRow, string_count + 1);
    for (uint32_t i = 0; i < tables.count; i++) {
        const char *name = tables.items[i].source->name;
        Span named_at = tables.items[i].named_at;
        uint32_t id = map_entry(builder->arena, &builder->strings, name, strlen(name))->number;
        if (!id) continue;
        Position position = position_of(named_at.source, named_at.start);
        moved[id] = (PositionRow){0, add_string(builder, named_at.source->name), position.line, position.column};
    }
    for (uint32_t id = 1; id < next_row(builder, CT_TABLE_POSITIONS); id++) {
        PositionRow *row = row_at(builder, CT_TABLE_POSITIONS, id);
        const PositionRow *to = &moved[row->file];
        if (to->file) row->file = to->file, row->line = to->line, row->column = to->column;
    }
}
