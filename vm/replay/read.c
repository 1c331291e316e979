/* Reads a replay's entries, and finds what their names mean in a world. No byte is trusted.
 *
 * With no world it only passes over them, and with no cells over one value. */
#include "tape.h"

static const unsigned char *take_taped_bytes(TapeReader *reader, uint64_t size) {
    reader->is_broken |= size > reader->size - reader->head.at;
    if (reader->is_broken) return NULL;
    reader->head.at += (size_t)size;
    return reader->bytes + reader->head.at - size;
}

static uint64_t get_taped_bytes(TapeReader *reader, unsigned size) {
    const unsigned char *bytes = take_taped_bytes(reader, size);
    uint64_t number = 0;
    while (bytes && size) number = number << 8 | bytes[--size];
    return number;
}

uint64_t cti_get_number(TapeReader *reader) {
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = get_taped_bytes(reader, 1);
        number |= (byte & 127) << shift;
        if (byte < 128) return number;
    }
    reader->is_broken = true;
    return 0;
}

const unsigned char *cti_get_save(TapeReader *reader, size_t *size) {
    uint64_t stated = cti_get_number(reader);
    *size = (size_t)stated;
    return take_taped_bytes(reader, stated);
}

static uint64_t get_taped_num(TapeReader *reader) {
    unsigned length = (unsigned)get_taped_bytes(reader, 1);
    reader->is_broken |= length > 8;
    return length && length <= 8 ? get_taped_bytes(reader, length) << (64 - 8 * length) : 0;
}

unsigned cti_get_entry(TapeReader *reader) {
    unsigned kind = (unsigned)get_taped_bytes(reader, 1);
    uint64_t number = kind & AFTER_A_WAIT ? cti_get_number(reader) : 0, unit = number & 1 ? 1 : TAPE_TICK;
    reader->is_broken |= number >> 1 > (uint64_t)(CT_FOREVER - 1 - reader->head.played) / unit;
    if (reader->is_broken) return TAPE_END;
    reader->head.played += (ct_time)((number >> 1) * unit);
    return kind & (AFTER_A_WAIT - 1);
}

/* ---- Names ---- */

/* NULL for what has no name, and then `bits` has what it was. */
static const TapeName *get_taped_name(TapeReader *reader, uint64_t *bits) {
    static const TapeName UNREAD = {"", 0};
    uint64_t number = cti_get_number(reader);
    *bits = number == UNNAMED_BITS ? cti_get_number(reader) : 0;
    if (number < NEW_NAME) return NULL;
    if (number == NEW_NAME) {
        const char *text = (const char *)reader->bytes + reader->head.at;
        const char *end = memchr(text, 0, reader->size - reader->head.at);
        reader->is_broken |= !end || reader->head.names == UINT32_MAX;
        if (reader->is_broken) return NULL;
        reader->head.at += (size_t)(end - text) + 1;
        number = FIRST_NAME + (uint64_t)reader->head.names++;
        if (reader->names) reader->names[number - FIRST_NAME].text = text;
    }
    reader->is_broken |= number - FIRST_NAME >= reader->head.names;
    return reader->is_broken ? NULL : reader->world ? &reader->names[number - FIRST_NAME] : &UNREAD;
}

static uint64_t note_missing(TapeReader *reader, const char *kind, const TapeName *name) {
    if (!reader->misfits) reader->missing_kind = kind, reader->missing = name->text;
    reader->misfits = true;
    return 0;
}

/* A pack's strings are matched to the names as they are needed. */
static bool is_named_so(const TapeReader *reader, const TapeName *name, uint32_t string) {
    TapeName *own = reader->names + (name - reader->names);
    if (!own->string && string && strcmp(own->text, reader->world->pack->strings[string]) == 0) own->string = string;
    return string && own->string == string;
}

const char *cti_table_word(uint64_t table) {
    static const char *const WORDS[] = {"string",     "unit",  "skill",  "buff",        "attribute",     "state",
                                        "tag",        "event", "clip",   "track",       "extern action", "extern fn",
                                        "projectile", "field", "talent", "talent tree", "part",          "variable"};
    return table <= CT_TABLE_VARIABLES ? WORDS[table] : "scenario or test";
}

static uint64_t get_taped_id(TapeReader *reader, uint64_t table) {
    uint64_t bits;
    const TapeName *name = get_taped_name(reader, &bits);
    if (!name) return bits;
    reader->is_broken |= table > CT_TABLE_VARIABLES && table != CT_TABLE_SCRIPTS;
    uint64_t namesakes = table == CT_TABLE_SCRIPTS ? cti_get_number(reader) : 0;
    if (!reader->world || reader->is_broken) return 1;
    const ct_pack *pack = reader->world->pack;
    for (uint32_t id = 1; id < pack->counts[table]; id++)
        if (is_named_so(reader, name, cti_name_of(pack, (uint32_t)table, id)) && !namesakes--) return id;
    note_missing(reader, cti_table_word(table), name);
    return pack->counts[table];
}

/* A record's field or an enum's member, counted from 0; or their count if there is none. */
static uint32_t find_taped_field(TapeReader *reader, const TypeRow *type, const TapeName *name) {
    uint32_t at = 0;
    while (at < type->fields.count &&
           !is_named_so(reader, name, reader->world->pack->fields[type->fields.first + at].name))
        at++;
    if (at == type->fields.count) note_missing(reader, type->kind == CT_TYPE_ENUM ? "enum member" : "parameter", name);
    return at;
}

/* ---- Handles ---- */

/* A stale handle keeps its bits, which a script may compare with one that it has kept, unless they name something. */
static uint64_t get_dead_handle(TapeReader *reader, uint64_t number, PoolId pool) {
    uint64_t bits = number == STALE_HANDLE ? cti_get_number(reader) : 0;
    return reader->world && cti_resolve(reader->world, pool, bits) ? UINT64_MAX : bits;
}

/* Of several units with the key, the one of that age, or else the newest. */
static uint32_t find_taped_unit(const ct_world *world, uint64_t key, uint64_t age) {
    uint32_t *guess = &world->tape->by_age[age % world->capacities[POOL_UNITS]], found = 0;
    uint32_t high = world->state->pools[POOL_UNITS].high;
    for (uint32_t step = 0; step < high; step++) {
        uint32_t unit = step ? step : *guess;
        const Details *details = cti_details(world, unit);
        if (unit >= high || !(cti_unit(world, unit)->generation & 1) || details->key != key) continue;
        if (details->age == age) return *guess = unit;
        if (details->age > cti_details(world, found)->age) found = unit;
    }
    return found;
}

static uint64_t get_taped_unit(TapeReader *reader) {
    uint64_t number = cti_get_number(reader), age = number - FIRST_HANDLE;
    if (number < FIRST_HANDLE) return get_dead_handle(reader, number, POOL_UNITS);
    uint64_t key = cti_get_number(reader);
    if (!reader->world) return 0;
    uint32_t unit = find_taped_unit(reader->world, key ? key : cti_mix(0, age), age);
    reader->misfits |= !unit;
    return cti_unit_value(reader->world, unit).bits;
}

static uint64_t get_taped_live(TapeReader *reader, bool is_action) {
    const ct_world *world = reader->world;
    uint64_t number = cti_get_number(reader);
    if (number < FIRST_HANDLE) return get_dead_handle(reader, number, is_action ? POOL_TASKS : POOL_LIVES);
    uint64_t table = cti_get_number(reader), id = get_taped_id(reader, table), unit = get_taped_unit(reader);
    if (!world) return 0;
    Likeness likeness = {(uint32_t)table, (uint32_t)id, cti_resolve(world, POOL_UNITS, unit)};
    uint32_t task = table ? cti_find_alike(world, likeness, number - FIRST_HANDLE) : 0;
    reader->misfits |= !task;
    return is_action ? cti_handle(world, POOL_TASKS, task)
                     : cti_live_value(world, cti_live(world, cti_task(world, task)->live)).bits;
}

/* ---- Values ---- */

static void get_taped_tags(TapeReader *reader, const TypeRow *type, ct_value *cells) {
    for (uint64_t tag; (tag = get_taped_id(reader, CT_TABLE_TAGS));)
        if (cells && (tag - 1) / 64 < type->width) cells[(tag - 1) / 64].bits |= UINT64_C(1) << (tag - 1) % 64;
}

/* A set of states is a row of the pack, so this looks for one with the same members. */
static uint64_t get_taped_states(TapeReader *reader) {
    uint64_t sum = 0;
    for (uint64_t state; (state = get_taped_id(reader, CT_TABLE_STATES));) sum += cti_mix(0, state);
    for (uint32_t set = 0; reader->world && set < reader->world->pack->counts[CT_TABLE_STATE_SETS]; set++) {
        const ct_pack *pack = reader->world->pack;
        uint64_t left = sum;
        for (uint32_t i = 0; i < pack->state_sets[set].states.count; i++)
            left -= cti_mix(0, pack->lists[pack->state_sets[set].states.first + i].item);
        if (!left) return set;
    }
    reader->misfits = true;
    return 0;
}

static void get_taped_value(TapeReader *reader, uint32_t type, ct_value *cells, int depth);

/* A field that the recording lacks has its default. */
static void get_taped_record(TapeReader *reader, const TypeRow *type, ct_value *cells, int depth) {
    const ct_pack *pack = reader->world ? reader->world->pack : NULL;
    if (!pack) cells = NULL;
    const FieldRow *fields = cells ? pack->fields + type->fields.first : NULL;
    for (uint32_t i = 0, at = 0; cells && i < type->fields.count; at += cti_width(pack, fields[i++].type))
        if (fields[i].usual.count == cti_width(pack, fields[i].type))
            cti_copy_cells(cells + at, pack->constants + fields[i].usual.first, fields[i].usual.count);
    for (uint64_t count = cti_get_number(reader), nth = 0, bits; nth < count && !reader->is_broken; nth++) {
        const TapeName *name = get_taped_name(reader, &bits);
        uint64_t index = cells && name ? find_taped_field(reader, type, name) : nth;
        ct_value *field = cells && index < type->fields.count ? cells : NULL;
        for (uint32_t i = 0; field && i < index; i++) field += cti_width(pack, fields[i].type);
        get_taped_value(reader, field ? fields[index].type : 0, field, depth + 1);
    }
}

static void get_taped_list(TapeReader *reader, const TypeRow *type, ct_value *cells, int depth) {
    uint64_t bits = get_taped_num(reader), count = cti_get_number(reader);
    if (cells && count > type->limit) reader->misfits = true, cells = NULL;
    if (cells) cells->bits = bits;
    for (uint64_t i = 0; i < count && !reader->is_broken; i++)
        get_taped_value(reader, type->element,
                        cells ? cells + 1 + i * cti_width(reader->world->pack, type->element) : NULL, depth + 1);
}

static uint64_t get_taped_cell(TapeReader *reader, const TypeRow *type, bool is_wanted) {
    uint64_t bits;
    switch (type->kind) {
    case CT_TYPE_NUM: return get_taped_num(reader);
    case CT_TYPE_STRING: return get_taped_id(reader, CT_TABLE_STRINGS);
    case CT_TYPE_REFERENCE: return get_taped_id(reader, type->limit);
    case CT_TYPE_UNIT: return get_taped_unit(reader);
    case CT_TYPE_LIVE: return get_taped_live(reader, type->limit == CT_TABLE_ACTIONS);
    case CT_TYPE_STATES: return get_taped_states(reader);
    case CT_TYPE_ENUM: {
        const TapeName *name = get_taped_name(reader, &bits);
        return name && is_wanted ? find_taped_field(reader, type, name) : bits;
    }
    default: return cti_get_number(reader);
    }
}

static void get_taped_cells(TapeReader *reader, const TypeRow *type, ct_value *cells, int depth) {
    if (cells) memset(cells, 0, type->width * sizeof *cells);
    if (type->kind == CT_TYPE_RECORD) {
        get_taped_record(reader, type, cells, depth);
    } else if (type->kind == CT_TYPE_LIST) {
        get_taped_list(reader, type, cells, depth);
    } else if (type->kind == CT_TYPE_TAGS) {
        get_taped_tags(reader, type, cells);
    } else if (type->kind != CT_TYPE_NOTHING) {
        for (int i = 0; i < (type->kind == CT_TYPE_VEC ? 3 : 1); i++) {
            uint64_t bits = type->kind == CT_TYPE_VEC ? get_taped_num(reader) : get_taped_cell(reader, type, cells);
            if (cells) cells[i].bits = bits;
        }
    }
}

static void get_taped_value(TapeReader *reader, uint32_t id, ct_value *cells, int depth) {
    TypeRow taped = {.kind = (uint32_t)get_taped_bytes(reader, 1)};
    if (taped.kind == CT_TYPE_REFERENCE) taped.limit = (uint32_t)cti_get_number(reader);
    reader->is_broken |= taped.kind > CT_TYPE_LIST || depth > CT_MAX_TYPE_DEPTH + 1;
    if (reader->is_broken) return;
    const TypeRow *type = cells ? &reader->world->pack->types[id] : &taped;
    bool fits = type->kind == taped.kind && (taped.kind != CT_TYPE_REFERENCE || type->limit == taped.limit);
    reader->misfits |= !fits;
    get_taped_cells(reader, fits ? type : &taped, fits ? cells : NULL, depth);
}

/* ---- Entries ---- */

static void get_taped_arguments(TapeReader *reader, const char *letters, Reading *reading, ct_value *cells) {
    const ct_pack *pack = reader->world ? reader->world->pack : NULL;
    ct_value *argument = reading->arguments;
    for (uint32_t data_type = 0; *letters; letters++) {
        if (*letters == 'd') {
            bool is_given = pack && reader->head.at < reader->size && reader->bytes[reader->head.at] != CT_TYPE_NOTHING;
            reading->data = is_given ? cells : NULL;
            reading->size = is_given ? cti_width(pack, data_type) * sizeof *cells : 0;
            get_taped_value(reader, data_type, reading->data, 0);
            continue;
        }
        TypeRow type = cti_letter_type(*letters);
        get_taped_cells(reader, &type, argument, 0);
        if (pack && type.kind == CT_TYPE_REFERENCE && cti_is_id(pack, (Table)type.limit, argument->bits))
            data_type = cti_data_type(pack, type.limit, (ct_id)argument->bits);
        argument += type.width;
    }
}

void cti_get_contents(TapeReader *reader, unsigned kind, Reading *reading, ct_value *cells) {
    ct_value *arguments = reading->arguments;
    if (kind <= TAPE_LOAD) {
        reading->aspects = (unsigned)get_taped_bytes(reader, 1);
        for (int aspect = 0; aspect < ASPECT_COUNT; aspect++)
            if (reading->aspects >> aspect & 1)
                reading->digests[aspect] = (uint32_t)get_taped_bytes(reader, DIGEST_BYTES);
        if (kind == TAPE_LOAD) reading->save = cti_get_save(reader, &reading->size);
    } else if (kind == TAPE_ROUNDS) {
        arguments->bits = cti_get_number(reader);
    } else if (kind == TAPE_MENTION) {
        arguments[0].bits = cti_get_number(reader);
        arguments[1].bits = get_taped_id(reader, arguments[0].bits);
    } else if (kind == TAPE_ANSWER || kind == TAPE_NO_ANSWER) {
        const ct_pack *pack = reader->world ? reader->world->pack : NULL;
        uint64_t query = get_taped_id(reader, CT_TABLE_QUERIES);
        bool is_asked = pack && cells && query == arguments->bits;
        reader->misfits |= !is_asked;
        if (kind == TAPE_ANSWER)
            get_taped_value(reader, is_asked ? pack->queries[query].result : 0, is_asked ? cells : NULL, 0);
    } else if (cti_input_letters(kind)) {
        get_taped_arguments(reader, cti_input_letters(kind), reading, cells);
    } else if (kind != TAPE_FINISH) {
        reader->is_broken = reader->is_unknown = true;
    }
}
