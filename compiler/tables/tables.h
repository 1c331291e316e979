/* The stage between reading and checking: each NODE_TABLE is replaced by what its CSV file says. */
#ifndef CANTRIP_TABLES_H
#define CANTRIP_TABLES_H

#include "compiler/compiler.h"
#include "compiler/read/tree.h"

typedef struct TableUse {
    const Source *source;
    Span named_at;
} TableUse;

typedef ARRAY(TableUse) TableUses;

/* A table's file is looked for among `files`, and then asked of the loader. */
TableUses expand_tables(Diagnostics *diagnostics, Nodes trees, const SourceFile *files, size_t count,
                        TableLoader loader);

struct Builder;

/* Where a cell lies depends on how its file was saved, so the pack gets the place that names the table instead. */
void move_positions_out_of_tables(struct Builder *builder, TableUses tables);

#endif
