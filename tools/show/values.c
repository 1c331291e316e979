/* Shows a script's values as text and as JSON. The pack may be from anywhere, so no cell is trusted. */
#include "tools/tool.h"
#include "vm/format/arithmetic.h"

#include <stdlib.h>
#include <string.h>

ct_id kind_of_unit(const ct_world *world, ct_unit unit) {
    ct_id kind;
    ct_get_kind(world, unit, &kind);
    return kind;
}

void enrol(Roster *roster, ct_unit unit, ct_id kind) {
    const char *name = kind ? ct_name(roster->pack, CT_KIND_UNIT, kind) : "unit";
    if (map_entry(roster->arena, &roster->names, &unit, sizeof unit)->pointer) return;
    uint32_t number = ++map_entry(roster->arena, &roster->counts, name, strlen(name))->number;
    map_entry(roster->arena, &roster->names, &unit, sizeof unit)->pointer =
        format_text(roster->arena, number > 1 ? "%s#%u" : "%s", name, number);
}

const char *unit_name(Roster *roster, ct_unit unit) {
    if (!unit.bits) return "none";
    enrol(roster, unit, kind_of_unit(roster->world, unit));
    return map_entry(roster->arena, &roster->names, &unit, sizeof unit)->pointer;
}

const char *quoted(Arena *arena, const char *text) {
    Bytes out = {0};
    append_bytes(arena, &out, "\"", 1);
    for (; *text; text++) {
        const char *escape = *text == '\n'   ? "\\n"
                             : *text == '\t' ? "\\t"
                             : *text == '"'  ? "\\\""
                             : *text == '\\' ? "\\\\"
                                             : NULL;
        append_bytes(arena, &out, escape ? escape : (unsigned char)*text < ' ' ? "?" : text, escape ? 2 : 1);
    }
    append_bytes(arena, &out, "\"", 1);
    return out.items;
}

const char *number_text(Arena *arena, double number, bool exact) {
    if (fabs(number) < 1e9 && number == cti_floor(number))
        return format_text(arena, "%ld", (long)number); /* far faster */
    const char *text = format_text(arena, "%.*g", exact ? 15 : 10, number + 0);
    for (int digits = 16; exact && digits <= 17 && strtod(text, NULL) != number; digits++)
        text = format_text(arena, "%.*g", digits, number);
    return text;
}

const char *time_text(Arena *arena, ct_time time) {
    if (time >= CT_FOREVER || time <= -CT_FOREVER) return time > 0 ? "forever" : "-forever";
    return format_text(arena, "%.13gs", (double)time / (double)CT_SECOND);
}

const char *rounded_time_text(Arena *arena, ct_time time) {
    double seconds = (double)time / (double)CT_SECOND;
    if (time >= CT_FOREVER || time <= -CT_FOREVER) return time_text(arena, time);
    return format_text(arena, "%.13gs",
                       strtod(format_text(arena, fabs(seconds) < 0.1 ? "%.3g" : "%.3f", seconds), NULL));
}

const char *exact_time_text(Arena *arena, const ct_pack *pack, ct_time time) {
    if (time % CT_MILLISECOND == 0 || time >= CT_FOREVER || time <= -CT_FOREVER) return time_text(arena, time);
    if (time % pack->whole.frame == 0) return format_text(arena, "%lldf", (long long)(time / pack->whole.frame));
    return format_text(arena, "%ss", number_text(arena, (double)time / (double)CT_SECOND, true));
}

/* Rotations that are worked out often hold -0, which is the same as 0. */
static bool same_values(const ct_pack *pack, uint32_t type, const ct_value *a, const ct_value *b) {
    const TypeRow *row = &pack->types[type];
    if (row->kind == CT_TYPE_NUM) return a->num == b->num;
    if (row->kind == CT_TYPE_VEC) return a[0].num == b[0].num && a[1].num == b[1].num && a[2].num == b[2].num;
    if (row->kind != CT_TYPE_RECORD) return memcmp(a, b, cti_width(pack, type) * sizeof *a) == 0;
    for (uint32_t i = 0, at = 0; i < row->fields.count; i++) {
        uint32_t part = pack->fields[row->fields.first + i].type;
        if (!same_values(pack, part, a + at, b + at)) return false;
        at += cti_width(pack, part);
    }
    return true;
}

bool is_default(const ct_pack *pack, FieldRow field, const ct_value *cells) {
    if (field.usual.count != cti_width(pack, field.type)) return false;
    return same_values(pack, field.type, pack->constants + field.usual.first, cells);
}

static void append_item(Arena *arena, Bytes *text, const char *item) {
    if (text->count) append_bytes(arena, text, ", ", 2);
    append_bytes(arena, text, item, strlen(item));
}

static const char *text_or_empty(Bytes text) { return text.count ? text.items : ""; }

/* The names in a set of tags or of states. */
static Paths names_in(const Roster *roster, const TypeRow *type, const ct_value *cells) {
    const ct_pack *pack = roster->pack;
    Paths names = {0};
    for (ct_id tag = 1; type->kind == CT_TYPE_TAGS && tag <= ct_count(pack, CT_KIND_TAG); tag++)
        if (cells[(tag - 1) / 64].bits >> (tag - 1) % 64 & 1)
            APPEND(roster->scratch, names, ct_name(pack, CT_KIND_TAG, tag));
    RowSpan states =
        pack->state_sets[type->kind == CT_TYPE_STATES && cti_is_id(pack, CT_TABLE_STATE_SETS, cells->bits) ? cells->bits
                                                                                                           : 0]
            .states;
    for (uint32_t i = 0; i < states.count; i++)
        APPEND(roster->scratch, names, ct_name(pack, CT_KIND_STATE, pack->lists[states.first + i].item));
    return names;
}

/* For the types whose values are one word. */
static const char *word_for(Roster *roster, const TypeRow *type, ct_value value) {
    const ct_pack *pack = roster->pack;
    switch (type->kind) {
    case CT_TYPE_BOOL: return value.bits ? "true" : "false";
    case CT_TYPE_STRING: return ct_name(pack, CT_KIND_STRING, (ct_id)value.bits);
    case CT_TYPE_UNIT: return unit_name(roster, value.unit);
    case CT_TYPE_ENUM:
        return value.bits < type->fields.count ? pack->strings[pack->fields[type->fields.first + value.bits].name]
                                               : "?";
    case CT_TYPE_REFERENCE: return value.bits ? ct_name(pack, (ct_kind)type->limit, (ct_id)value.bits) : "none";
    default:
        return value.bits ? format_text(roster->scratch, "%s %u.%u", pack->strings[type->name], (uint32_t)value.bits,
                                        (uint32_t)(value.bits >> 33))
                          : "none";
    }
}

const char *fields_text(Roster *roster, uint32_t record, const ct_value *cells, bool exact) {
    const ct_pack *pack = roster->pack;
    const TypeRow *type = &pack->types[record];
    Bytes text = {0};
    for (uint32_t i = 0; type->kind == CT_TYPE_RECORD && i < type->fields.count; i++) {
        FieldRow field = pack->fields[type->fields.first + i];
        if (exact || !is_default(pack, field, cells))
            append_item(roster->scratch, &text,
                        format_text(roster->scratch, "%s%s%s", pack->strings[field.name], field.name ? ": " : "",
                                    value_text(roster, field.type, cells, exact)));
        cells += cti_width(pack, field.type);
    }
    return text_or_empty(text);
}

const char *value_text(Roster *roster, uint32_t id, const ct_value *cells, bool exact) {
    const TypeRow *type = &roster->pack->types[id];
    Arena *arena = roster->scratch;
    Bytes items = {0};
    switch (type->kind) {
    case CT_TYPE_NOTHING: return "";
    case CT_TYPE_NUM: return number_text(arena, cells->num, exact);
    case CT_TYPE_TIME: return (exact ? time_text : rounded_time_text)(arena, cells->time);
    case CT_TYPE_STRING: return quoted(arena, word_for(roster, type, *cells));
    case CT_TYPE_RECORD:
        return format_text(arena, "%s(%s)", roster->pack->strings[type->name], fields_text(roster, id, cells, exact));
    case CT_TYPE_VEC:
        for (int i = 0; i < 3; i++) append_item(arena, &items, number_text(arena, cells[i].num, exact));
        return format_text(arena, "vec(%s)", items.items);
    case CT_TYPE_LIST:
        for (size_t i = 0; i < cti_whole(cells->num, type->limit); i++)
            append_item(
                arena, &items,
                value_text(roster, type->element, cells + 1 + i * cti_width(roster->pack, type->element), exact));
        return format_text(arena, "[%s]", text_or_empty(items));
    case CT_TYPE_TAGS:
    case CT_TYPE_STATES: {
        Paths names = names_in(roster, type, cells);
        for (uint32_t i = 0; i < names.count; i++) append_item(arena, &items, names.items[i]);
        return format_text(arena, names.count == 1 ? "%s" : "[%s]", text_or_empty(items));
    }
    default: return word_for(roster, type, *cells);
    }
}

json_t *add_time_json(json_t *object, ct_time time, json_t *rest) {
    json_object_set_new(object, "time", number_json((double)time / (double)CT_SECOND));
    json_object_set_new(object, "flicks", json_integer(time));
    json_object_update(object, rest);
    json_decref(rest);
    return object;
}

json_t *text_json(const char *text) {
    json_t *string = json_string(text);
    if (string) return string;
    Arena arena = {0};
    char *plain = copy_text(&arena, text, strlen(text));
    for (char *at = plain; *at; at++)
        if (*at & 0x80) *at = '?';
    string = json_string(plain);
    arena_free(&arena);
    return string;
}

json_t *number_json(double number) {
    if (!cti_is_finite(number)) return json_null();
    return fabs(number) < 0x1p53 && number == cti_floor(number) ? json_integer((json_int_t)number) : json_real(number);
}

static json_t *parts_json(Roster *roster, const TypeRow *type, const ct_value *cells) {
    const ct_pack *pack = roster->pack;
    bool is_object = type->kind == CT_TYPE_RECORD && type->name;
    json_t *parts = is_object ? json_object() : json_array();
    for (uint32_t i = 0; type->kind == CT_TYPE_RECORD && i < type->fields.count; i++) {
        FieldRow field = pack->fields[type->fields.first + i];
        json_t *value = value_json(roster, field.type, cells);
        cells += cti_width(pack, field.type);
        if (is_object)
            json_object_set_new(parts, pack->strings[field.name], value);
        else
            json_array_append_new(parts, value);
    }
    for (int i = 0; type->kind == CT_TYPE_VEC && i < 3; i++) json_array_append_new(parts, number_json(cells[i].num));
    for (size_t i = 0; type->kind == CT_TYPE_LIST && i < cti_whole(cells->num, type->limit); i++)
        json_array_append_new(parts, value_json(roster, type->element, cells + 1 + i * cti_width(pack, type->element)));
    Paths names = names_in(roster, type, cells);
    for (uint32_t i = 0; i < names.count; i++) json_array_append_new(parts, text_json(names.items[i]));
    return parts;
}

json_t *value_json(Roster *roster, uint32_t id, const ct_value *cells) {
    const TypeRow *type = &roster->pack->types[id];
    switch (type->kind) {
    case CT_TYPE_NOTHING: return json_object();
    case CT_TYPE_NUM: return number_json(cells->num);
    case CT_TYPE_BOOL: return json_boolean(cells->bits);
    case CT_TYPE_TIME:
        return cells->time >= CT_FOREVER ? json_null() : number_json((double)cells->time / (double)CT_SECOND);
    case CT_TYPE_UNIT:
    case CT_TYPE_LIVE:
    case CT_TYPE_REFERENCE: return cells->bits ? text_json(word_for(roster, type, *cells)) : json_null();
    case CT_TYPE_STRING:
    case CT_TYPE_ENUM: return text_json(word_for(roster, type, *cells));
    default: return parts_json(roster, type, cells);
    }
}

void print_json(json_t *value) {
    if (!value) out_of_memory();
    json_dumpf(value, stdout, JSON_COMPACT);
    putchar('\n');
    json_decref(value);
}

const char *one_line(Arena *arena, const char *text) {
    char *line = copy_text(arena, text, strlen(text));
    for (char *at = line; *at; at++)
        if ((unsigned char)*at < ' ') *at = ' ';
    return line;
}

const char *shortened(Arena *arena, Span span, uint32_t most) {
    const char *text = span.source->text + span.start, *end = span.source->text + span.end;
    Bytes out = {0};
    for (uint32_t count = 0; text < end; text++) {
        bool is_space = (unsigned char)*text <= ' ';
        if (is_space && (!out.count || out.items[out.count - 1] == ' ')) continue;
        if ((*text & 0xc0) != 0x80 && count++ == most) return format_text(arena, "%s...", text_in(out));
        append_bytes(arena, &out, is_space ? " " : text, 1);
    }
    return text_in(out);
}
