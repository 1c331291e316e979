#include "builder.h"

#include <string.h>

uint32_t next_row(const Builder *builder, Table table) {
    return builder->tables[table].count / cti_tables[table].words + 1;
}

void *row_at(const Builder *builder, Table table, uint32_t id) {
    return builder->tables[table].items + (size_t)(id - 1) * cti_tables[table].words;
}

uint32_t add_row(Builder *builder, Table table, const void *row) {
    uint32_t id = next_row(builder, table), words = cti_tables[table].words;
    Words *rows = &builder->tables[table];
    spend(builder->diagnostics, 4 * (uint64_t)words); /* for the pack itself */
    rows->items =
        array_reserve(builder->arena, rows->items, &rows->capacity, (size_t)rows->count + words, sizeof *rows->items);
    if (row) memcpy(rows->items + rows->count, row, words * sizeof *rows->items);
    rows->count += words;
    return id;
}

RowSpan rows_since(const Builder *builder, Table table, uint32_t first) {
    uint32_t count = next_row(builder, table) - first;
    return (RowSpan){count ? first : 0, count};
}

uint32_t add_string(Builder *builder, const char *text) {
    if (!text || !*text) return 0;
    spend(builder->diagnostics, strlen(text));
    MapEntry *entry = map_entry(builder->arena, &builder->strings, text, strlen(text));
    if (!entry->number) {
        APPEND(builder->arena, builder->string_starts, builder->text.count);
        entry->number = builder->string_starts.count;
        append_bytes(builder->arena, &builder->text, text, strlen(text) + 1);
    }
    return entry->number;
}

const char *string_at(const Builder *builder, uint32_t id) {
    return id ? builder->text.items + builder->string_starts.items[id - 1] : "";
}

RowSpan add_constants(Builder *builder, const ct_value *values, uint32_t count) {
    uint32_t first = next_row(builder, CT_TABLE_CONSTANTS);
    for (uint32_t i = 0; i < count; i++)
        add_row(builder, CT_TABLE_CONSTANTS,
                &(ConstantRow){(uint32_t)values[i].bits, (uint32_t)(values[i].bits >> 32)});
    return rows_since(builder, CT_TABLE_CONSTANTS, first);
}

uint32_t add_constant(Builder *builder, ct_value value) {
    MapEntry *entry = map_entry(builder->arena, &builder->constants, &value, sizeof value);
    if (!entry->number) entry->number = add_constants(builder, &value, 1).first;
    return entry->number;
}

static void note_position(Builder *builder, Span place) {
    if (builder->strips || !place.source ||
        (place.source == builder->last_place.source && place.start == builder->last_place.start))
        return;
    Position position = position_of(place.source, place.start);
    builder->last_place = place;
    APPEND(builder->arena, builder->files, place.source->name);
    add_row(builder, CT_TABLE_POSITIONS,
            &(PositionRow){next_row(builder, CT_TABLE_CODE), 0, position.line, position.column});
}

static void add_instruction(Builder *builder, Op op, const uint32_t *labels) {
    for (int operand = 0; operand < 3; operand++) { /* an empty run is at register 0, which any function can name */
        Use use = use_of(&op, operand);
        if (!use.count && cti_opcodes[op.op].operands[operand] < OPERAND_COUNT) *use.first = 0;
    }
    if (is_jump(op.op)) op.k = labels[op.k];
    if (op.op == OP_CONSTANT) op.k = add_constant(builder, op.value);
    if (op.op == OP_CALL) op.k = op.callee->id;
    if (effect_of(&op) >= EFFECT_KEPT) note_position(builder, op.place);
    add_row(builder, CT_TABLE_CODE,
            &(CodeRow){op.op | (op.is_ignored ? (uint32_t)CT_RESULT_IS_IGNORED : 0) << 8 | op.a << 16,
                       op.b | op.c << 16, op.k});
}

uint32_t add_function(Builder *builder, Function *function) {
    if (function->id) return function->id;
    uint32_t *labels = NEW_ARRAY(builder->arena, uint32_t, function->labels), count = 0;
    /* A jump to a label that a pass has lost then leads nowhere, and the pack fails to load instead of running amiss.
     */
    for (uint32_t i = 0; i < function->labels; i++) labels[i] = UINT32_MAX;
    for (uint32_t i = 0; i < function->ops.count; i++) {
        const Op *op = &function->ops.items[i];
        if (op->op == OP_CALL) add_function(builder, op->callee);
        if (op->op == OP_LABEL) labels[op->k] = count;
        count += op->op != OP_LABEL;
    }
    RowSpan code = {next_row(builder, CT_TABLE_CODE), count};
    for (uint32_t i = 0; i < function->ops.count; i++)
        if (function->ops.items[i].op != OP_LABEL) add_instruction(builder, function->ops.items[i], labels);
    FunctionRow row = {.name = add_string(builder, function->name),
                       .flags = function->flags,
                       .code = code,
                       .parameters = function->parameters,
                       .results = function->results,
                       .registers = function->registers,
                       .slots = function->slots,
                       .layout = function->layout_rows};
    APPEND(builder->arena, builder->functions, function);
    function->id = add_row(builder, CT_TABLE_FUNCTIONS, &row);
    for (uint32_t i = 0; i < function->children.count; i++)
        ((FunctionRow *)row_at(builder, CT_TABLE_FUNCTIONS, function->children.items[i]))->outer = function->id;
    if (function->outer) APPEND(builder->arena, function->outer->children, function->id);
    return function->id;
}

static void put_word(char *at, uint32_t word) {
    const unsigned char bytes[] = {(unsigned char)word, (unsigned char)(word >> 8), (unsigned char)(word >> 16),
                                   (unsigned char)(word >> 24)};
    memcpy(at, bytes, sizeof bytes);
}

/* There is room for them. */
static void append_words(Bytes *bytes, const uint32_t *words, uint32_t count) {
    char *end = bytes->items + bytes->count;
    for (size_t i = 0; i < count; i++) put_word(end + 4 * i, words[i]);
    bytes->count += 4 * count;
}

static size_t most_pack_size(const Builder *builder) {
    size_t size = (size_t)CT_HEADER_SIZE + builder->text.count;
    for (Table table = 0; table < CT_TABLE_COUNT; table++)
        size += CT_SECTION_HEADER_SIZE + (size_t)builder->tables[table].count * 4;
    return size;
}

void name_files(Builder *builder) {
    for (uint32_t i = 0; i < builder->files.count; i++)
        ((PositionRow *)row_at(builder, CT_TABLE_POSITIONS, i + 1))->file =
            add_string(builder, builder->files.items[i]);
}

Bytes write_pack(const Builder *builder) {
    Arena *arena = builder->arena;
    Bytes bytes = {0};
    bytes.items = array_reserve(arena, NULL, &bytes.capacity, most_pack_size(builder) + 1, 1);
    uint32_t sections = 1;
    const uint32_t header[] = {0,
                               0,
                               CT_FORMAT_VERSION,
                               CT_RULES_VERSION,
                               0,
                               0,
                               CT_TABLE_STRINGS,
                               builder->string_starts.count,
                               0,
                               builder->text.count};
    append_bytes(arena, &bytes, CT_PACK_MAGIC, CT_MAGIC_SIZE);
    append_words(&bytes, header, COUNT_OF(header));
    append_bytes(arena, &bytes, builder->text.items, builder->text.count);
    for (Table table = CT_TABLE_STRINGS + 1; table < CT_TABLE_COUNT; table++) {
        uint32_t words = builder->tables[table].count;
        if (!words) continue;
        append_words(&bytes,
                     (const uint32_t[]){table, next_row(builder, table) - 1, cti_tables[table].words, words * 4}, 4);
        append_words(&bytes, builder->tables[table].items, words);
        sections++;
    }
    put_word(bytes.items + CT_HEADER_SIZE - 8, bytes.count);
    put_word(bytes.items + CT_HEADER_SIZE - 4, sections);
    uint64_t checksum = cti_checksum(bytes.items + CT_CHECKSUM_END, bytes.count - CT_CHECKSUM_END);
    put_word(bytes.items + CT_MAGIC_SIZE, (uint32_t)checksum);
    put_word(bytes.items + CT_MAGIC_SIZE + 4, (uint32_t)(checksum >> 32));
    return bytes;
}
