/* Collects the rows of a pack, and writes its bytes. */
#ifndef CANTRIP_BUILDER_H
#define CANTRIP_BUILDER_H

#include "compiler/optimise/ir.h"

typedef ARRAY(uint32_t) Words;

typedef struct Builder {
    Arena *arena;
    Diagnostics *diagnostics;
    Words tables[CT_TABLE_COUNT];
    Bytes text;
    ARRAY(uint32_t) string_starts;
    ARRAY(const Function *) functions;
    Map strings, constants, cues, tracks;
    ARRAY(Ops) drafts; /* empty room for code, which finished functions have handed back */
    bool strips;
    ARRAY(const char *) files; /* of each position */
    Span last_place;
} Builder;

/* The id that the table's next row will get. */
uint32_t next_row(const Builder *builder, Table table);
uint32_t add_row(Builder *builder, Table table, const void *row);

/* Valid until the table next grows. */
void *row_at(const Builder *builder, Table table, uint32_t id);

/* The rows added since `first` was the next. */
RowSpan rows_since(const Builder *builder, Table table, uint32_t first);

uint32_t add_string(Builder *builder, const char *text);
const char *string_at(const Builder *builder, uint32_t id); /* valid until the next is added */
uint32_t add_constant(Builder *builder, ct_value value);
RowSpan add_constants(Builder *builder, const ct_value *values, uint32_t count);

/* Adds a function, after any that it calls, and returns its id. */
uint32_t add_function(Builder *builder, Function *function);

/* Gives the positions their files, once all else has its strings, so that stripping a pack changes no id. */
void name_files(Builder *builder);

Bytes write_pack(const Builder *builder);

#endif
