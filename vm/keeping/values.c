/* Scripts' values in a save. Whatever a pack numbers goes by its name, and so do variables and the fields of records.
 */
#include "keeping.h"

static bool is_all_zeros(const ct_value *cells, uint32_t count) {
    while (count && !cells[count - 1].bits) count--;
    return !count;
}

/* Ends a group that may have been written for another type. Returns whether all of it was read. */
static bool end_value(Stream *stream) {
    bool is_whole = stream->next.wire == WIRE_END;
    while (stream->next.wire != WIRE_END) cti_skip_field(stream);
    cti_end_group(stream);
    return is_whole;
}

static bool exchange_reference(Stream *stream, uint32_t table, ct_value *cell) {
    uint32_t id = cti_exchange_row(stream, KEY_value, (Table)table,
                                   cti_is_id(stream->world->pack, (Table)table, cell->bits) ? (uint32_t)cell->bits : 0);
    if (cti_reads(stream)) cell->bits = id;
    return id || !stream->name;
}

static bool exchange_tags(Stream *stream, ct_value *cells) {
    bool is_whole = true;
    for (uint32_t tag = 1; !cti_reads(stream) && tag < stream->world->pack->counts[CT_TABLE_TAGS]; tag++)
        if (cells[(tag - 1) / 64].bits >> (tag - 1) % 64 & 1) cti_exchange_row(stream, KEY_tag, CT_TABLE_TAGS, tag);
    while (cti_reads(stream)) {
        uint32_t tag = cti_exchange_row(stream, KEY_tag, CT_TABLE_TAGS, 0);
        if (!stream->name) break;
        if (tag) cells[(tag - 1) / 64].bits |= UINT64_C(1) << (tag - 1) % 64;
        is_whole &= tag != 0;
    }
    return is_whole;
}

/* The place among a type's fields of the one just named, or their count. */
static uint32_t find_field(const Stream *stream, RowSpan fields, uint32_t hint) {
    const ct_pack *pack = stream->world->pack;
    for (uint32_t i = 0; stream->name && i < fields.count; i++) {
        uint32_t place = (uint32_t)(((uint64_t)hint + i) % fields.count);
        if (strcmp(pack->strings[pack->fields[fields.first + place].name], stream->name) == 0) return place;
    }
    return fields.count;
}

static uint32_t exchange_field_name(Stream *stream, Key key, RowSpan fields, uint32_t place) {
    const ct_pack *pack = stream->world->pack;
    place = cti_exchange_text(
        stream, key, place < fields.count ? pack->strings[pack->fields[fields.first + place].name] : NULL, place);
    return cti_reads(stream) ? find_field(stream, fields, place) : place;
}

void cti_put_defaults(const ct_pack *pack, ct_value *to, RowSpan fields) {
    for (const FieldRow *field = pack->fields + fields.first; fields.count--; field++) {
        uint32_t width = cti_width(pack, field->type);
        if (field->usual.count == width) cti_copy_cells(to, pack->constants + field->usual.first, width);
        to += width;
    }
}

/* A field that the record no longer has is passed over, and a new one takes its default. */
static bool exchange_record_value(Stream *stream, RowSpan fields, ct_value *cells) {
    const ct_pack *pack = stream->world->pack;
    const FieldRow *rows = pack->fields + fields.first;
    if (cti_reads(stream)) cti_put_defaults(pack, cells, fields);
    bool is_whole = true;
    for (uint32_t i = 0; cti_begin_group(stream, KEY_field, i < fields.count); i++) {
        uint32_t place = exchange_field_name(stream, KEY_name, fields, i), offset = 0;
        for (uint32_t before = 0; before < place; before++) offset += cti_width(pack, rows[before].type);
        if (place < fields.count) is_whole &= cti_exchange_value(stream, rows[place].type, cells + offset);
        is_whole &= end_value(stream) || place == fields.count;
    }
    return is_whole;
}

static bool exchange_list(Stream *stream, const TypeRow *list, ct_value *cells) {
    size_t width = cti_width(stream->world->pack, list->element), count = 0;
    bool is_whole = true;
    for (; count < list->limit && cti_begin_group(stream, KEY_item, count < cti_whole(cells->num, list->limit));
         count++) {
        is_whole &= cti_exchange_value(stream, list->element, cells + 1 + count * width);
        is_whole &= end_value(stream);
    }
    if (cti_reads(stream)) cells->num = (double)count;
    return is_whole;
}

bool cti_exchange_value(Stream *stream, uint32_t type, ct_value *cells) {
    const TypeRow *row = &stream->world->pack->types[type];
    if (cti_reads(stream) && row->width) memset(cells, 0, row->width * sizeof *cells);
    switch (row->kind) {
    case CT_TYPE_NOTHING: return true;
    case CT_TYPE_NUM: cells->num = cti_exchange_number(stream, KEY_value, cells->num); return true;
    case CT_TYPE_VEC: cti_write_vec(cells, cti_exchange_vec(stream, KEY_value, cti_read_vec(cells))); return true;
    case CT_TYPE_STRING: return exchange_reference(stream, CT_TABLE_STRINGS, cells);
    case CT_TYPE_STATES: return exchange_reference(stream, CT_TABLE_STATE_SETS, cells);
    case CT_TYPE_REFERENCE: return exchange_reference(stream, row->limit <= CT_KIND_VARIABLE ? row->limit : 0, cells);
    case CT_TYPE_TAGS: return exchange_tags(stream, cells);
    case CT_TYPE_RECORD: return exchange_record_value(stream, row->fields, cells);
    case CT_TYPE_LIST: return exchange_list(stream, row, cells);
    case CT_TYPE_ENUM: {
        uint32_t member = exchange_field_name(stream, KEY_value, row->fields,
                                              cells->bits < row->fields.count ? (uint32_t)cells->bits : UINT32_MAX);
        if (cti_reads(stream) && member < row->fields.count) cells->bits = member;
        return member < row->fields.count || !stream->name;
    }
    default: cells->bits = cti_exchange(stream, KEY_value, WIRE_INTEGER, cells->bits); return true;
    }
}

/* ---- Variables ---- */

typedef struct Variable {
    uint32_t place, offset;
} Variable;

static const SlotRow *slot_row(const ct_pack *pack, const Task *frame, Variable variable) {
    RowSpan layout = pack->functions[frame->code].layout;
    return &pack->slots[variable.place < layout.count ? layout.first + variable.place : 0];
}

static Variable next_variable(const ct_pack *pack, const Task *frame, Variable variable) {
    return (Variable){variable.place + 1, variable.offset + cti_width(pack, slot_row(pack, frame, variable)->type)};
}

/* One that is zero is left out, unless a restart would then take it for new. */
static void write_variables(Stream *stream, const Task *frame) {
    const ct_pack *pack = stream->world->pack;
    const FunctionRow *function = &pack->functions[frame->code];
    bool is_root = cti_root(stream->world, cti_live(stream->world, frame->live)) == frame;
    for (Variable at = {0, 0}; at.place < function->layout.count; at = next_variable(pack, frame, at)) {
        const SlotRow *row = slot_row(pack, frame, at);
        ct_value *cells = cti_slots(stream->world, frame) + at.offset;
        bool is_kept = is_root && (row->flags & CT_SLOT_IS_CARRIED || at.offset < function->parameters);
        if (!cti_begin_group(stream, KEY_variable, is_kept || !is_all_zeros(cells, cti_width(pack, row->type))))
            continue;
        cti_exchange_text(stream, KEY_name, pack->strings[row->name], at.place);
        cti_exchange_count(stream, KEY_type, pack->types[row->type].kind, 0);
        cti_exchange_count(stream, KEY_lasts, is_kept, 0);
        cti_exchange_value(stream, row->type, cells);
        cti_end_group(stream);
    }
}

static Variable find_variable(const Stream *stream, const Task *frame, Variable from, uint32_t place, bool by_name) {
    const ct_pack *pack = stream->world->pack;
    Variable at = by_name || place < from.place ? (Variable){0, 0} : from;
    for (; at.place < pack->functions[frame->code].layout.count; at = next_variable(pack, frame, at))
        if (by_name ? *stream->name && strcmp(pack->strings[slot_row(pack, frame, at)->name], stream->name) == 0
                    : at.place == place)
            break;
    return at;
}

static void read_variables(Stream *stream, const Task *frame, bool is_new_code) {
    ct_world *world = stream->world;
    const ct_pack *pack = world->pack;
    ct_value *value = world->scratch.spare;
    for (Variable at = {0, 0}; cti_begin_group(stream, KEY_variable, false);) {
        uint32_t place = cti_exchange_text(stream, KEY_name, NULL, 0);
        const char *name = stream->name;
        if (!cti_require(stream, name)) return;
        at = find_variable(stream, frame, at, place, is_new_code);
        /* Those that tests and tools keep in the world's frame come and go with no change to its code. */
        if (!is_new_code && *name && strcmp(name, pack->strings[slot_row(pack, frame, at)->name]) != 0)
            at = find_variable(stream, frame, at, place, true);
        uint32_t type = slot_row(pack, frame, at)->type;
        bool is_same_type = cti_exchange_count(stream, KEY_type, 0, UINT32_MAX) == pack->types[type].kind && type;
        bool lasts = cti_exchange_count(stream, KEY_lasts, 0, 1);
        bool is_whole = is_same_type && cti_exchange_value(stream, type, value);
        is_whole &= end_value(stream);
        if (is_whole || (is_same_type && !is_new_code))
            memcpy(cti_slots(world, frame) + at.offset, value, cti_width(pack, type) * sizeof *value);
        bool is_games = frame->code && !(pack->functions[frame->code].flags & CT_FUNCTION_OF_LIBRARY);
        if (!is_whole && *name && is_games && (lasts || !is_new_code))
            cti_note_change(stream, CT_CHANGE_DROPPED, CT_TABLE_VARIABLES, name, frame->unit,
                            pack->strings[pack->functions[frame->code].name]);
    }
}

void cti_exchange_variables(Stream *stream, const Task *frame, bool is_new_code) {
    if (cti_reads(stream))
        read_variables(stream, frame, is_new_code);
    else
        write_variables(stream, frame);
}
