/* The fields of a save as bytes: writing them, hashing them and reading them. */
#include "keeping.h"

_Static_assert(KEY_COUNT <= 256, "a SavedField holds its key in a byte");

#define MOST_AGE (INT64_C(1) << 59) /* a timer keeps a phase above it */

bool cti_refuse(Stream *stream, ct_result result, const char *problem) {
    if (stream->result == CT_OK) stream->result = result, stream->problem = problem;
    stream->at = stream->capacity;
    stream->next = (Token){0};
    return false;
}

bool cti_refuse_for_room(Stream *stream) {
    return cti_refuse(stream, CT_ERROR_FULL, "it needs a world with larger pools");
}

bool cti_require(Stream *stream, bool is_sound) {
    return is_sound || !cti_reads(stream) || cti_refuse(stream, CT_ERROR_DATA, "its records do not make a world");
}

void *cti_add_to_tray(Stream *stream, Tray *tray, size_t size) {
    if (tray->size + size > tray->capacity && !cti_grow_tray(stream->world, tray, tray->size + size)) {
        cti_refuse(stream, CT_ERROR_MEMORY, "out of memory");
        return NULL;
    }
    tray->size += size;
    return tray->bytes + tray->size - size;
}

/* ---- Tokens ---- */

static void put_byte(Stream *stream, uint64_t byte) {
    if (stream->at < stream->capacity) stream->bytes[stream->at] = (unsigned char)byte;
    stream->at++;
}

static void put_varint(Stream *stream, uint64_t value) {
    for (; value >= 128; value >>= 7) put_byte(stream, value | 128);
    put_byte(stream, value);
}

static void put_token(Stream *stream, Key key, Wire wire, uint64_t bits, const char *text) {
    uint32_t head = (uint32_t)key * 8 + wire;
    if (stream->mode == STREAM_HASHES) {
        stream->hash = cti_mix(stream->hash + head, text ? cti_checksum(text, strlen(text)) : bits);
        return;
    }
    put_varint(stream, head);
    if (wire == WIRE_INTEGER) put_varint(stream, bits << 1 ^ (0 - (bits >> 63)));
    for (int i = 0; i < 8 && (wire == WIRE_BITS || wire == WIRE_NUMBER); i++) put_byte(stream, bits >> 8 * i);
    if (!text) return;
    put_varint(stream, bits);
    do put_byte(stream, (unsigned char)*text);
    while (*text++);
}

static const unsigned char *take_bytes(Stream *stream, size_t count) {
    static const unsigned char ZEROS[8];
    if (!cti_require(stream, count <= stream->capacity - stream->at)) return ZEROS;
    stream->at += count;
    return stream->bytes + stream->at - count;
}

static uint64_t take_varint(Stream *stream) {
    uint64_t value = 0;
    for (int shift = 0; cti_require(stream, shift < 64); shift += 7) {
        uint64_t byte = *take_bytes(stream, 1);
        value |= (byte & 127) << shift;
        if (byte < 128) break;
    }
    return value;
}

void cti_next_token(Stream *stream) {
    uint64_t head = take_varint(stream);
    Token token = {(uint32_t)(head / 8), (Wire)(head % 8), 0, NULL};
    cti_require(stream, head / 8 < KEY_COUNT && token.wire < WIRE_COUNT && !token.key == !token.wire);
    if (token.wire == WIRE_INTEGER || token.wire == WIRE_NAME) token.bits = take_varint(stream);
    if (token.wire == WIRE_INTEGER) token.bits = token.bits >> 1 ^ (0 - (token.bits & 1));
    if (token.wire == WIRE_BITS || token.wire == WIRE_NUMBER) token.bits = cti_read_long(take_bytes(stream, 8));
    if (token.wire == WIRE_NAME) {
        const unsigned char *text = stream->bytes + stream->at, *end = memchr(text, 0, stream->capacity - stream->at);
        if (cti_require(stream, end)) token.text = (const char *)take_bytes(stream, (size_t)(end - text) + 1);
    }
    stream->next = stream->result == CT_OK ? token : (Token){0};
}

void cti_skip_field(Stream *stream) {
    size_t depth = 0;
    do {
        if (stream->next.wire == WIRE_GROUP) depth++;
        if (stream->next.wire == WIRE_END && depth) depth--;
        cti_next_token(stream);
    } while (depth);
}

static bool is_next(const Stream *stream, Key key, Wire wire) {
    return stream->next.key == key && stream->next.wire == wire;
}

bool cti_begin_group(Stream *stream, Key key, bool is_present) {
    if (cti_reads(stream) && (is_present = is_next(stream, key, WIRE_GROUP))) cti_next_token(stream);
    if (!cti_reads(stream) && is_present) put_token(stream, key, WIRE_GROUP, 0, NULL);
    return is_present;
}

void cti_end_group(Stream *stream) {
    if (!cti_reads(stream))
        put_token(stream, KEY_NONE, WIRE_END, 0, NULL);
    else if (cti_require(stream, stream->next.wire == WIRE_END))
        cti_next_token(stream);
}

/* ---- Fields ---- */

uint64_t cti_exchange(Stream *stream, Key key, Wire wire, uint64_t bits) {
    if (!cti_reads(stream)) {
        if (bits) put_token(stream, key, wire, bits, NULL);
        return bits;
    }
    if (!is_next(stream, key, wire)) return 0;
    bits = stream->next.bits;
    cti_next_token(stream);
    return bits;
}

int64_t cti_exchange_integer(Stream *stream, Key key, int64_t value, int64_t least, int64_t most) {
    value = (ct_value){.bits = cti_exchange(stream, key, WIRE_INTEGER, (uint64_t)value)}.integer;
    return cti_require(stream, value >= least && value <= most) ? value : least;
}

/* Processors differ in the bits of what is not a number. */
double cti_exchange_number(Stream *stream, Key key, double value) {
    uint64_t bits = cti_exchange(stream, key, WIRE_NUMBER, value == value ? (ct_value){.num = value}.bits : CT_UNSET);
    return cti_reads(stream) ? (ct_value){.bits = bits}.num : value;
}

static bool has_bits(double number) { return (ct_value){.num = number}.bits; }

ct_vec cti_exchange_vec(Stream *stream, Key key, ct_vec value) {
    if (!cti_begin_group(stream, key, has_bits(value.x) || has_bits(value.y) || has_bits(value.z)))
        return (ct_vec){0, 0, 0};
    value.x = cti_exchange_number(stream, KEY_x, value.x);
    value.y = cti_exchange_number(stream, KEY_y, value.y);
    value.z = cti_exchange_number(stream, KEY_z, value.z);
    cti_end_group(stream);
    return value;
}

uint32_t cti_exchange_record(Stream *stream, Key key, PoolId pool, uint32_t index) {
    index = cti_exchange_count(stream, key, index, stream->world->state->pools[pool].high - 1);
    return cti_require(stream, !index || cti_generation(stream->world, pool, index) & 1) ? index : 0;
}

static void exchange_pose(Stream *stream, Key key, Pose *pose) {
    Rotation *turn = &pose->rotation;
    if (!cti_begin_group(stream, key, true)) return;
    pose->position = cti_exchange_vec(stream, KEY_position, pose->position);
    ct_vec axis = cti_exchange_vec(stream, KEY_rotation, (ct_vec){turn->x, turn->y, turn->z});
    *turn = (Rotation){axis.x, axis.y, axis.z, cti_exchange_number(stream, KEY_w, turn->w)};
    cti_end_group(stream);
}

static uint32_t exchange_flag(Stream *stream, const SavedField *field, uint32_t flags) {
    return cti_exchange_count(stream, (Key)field->key, (flags & field->detail) != 0, 1) ? flags | field->detail : flags;
}

void cti_exchange_fields(Stream *stream, void *record, const SavedField *fields) {
    for (const SavedField *field = fields; field->kind; field++) {
        void *at = (char *)record + field->offset;
        Key key = (Key)field->key;
        int64_t *whole = at;
        switch (field->kind) {
        case FIELD_BOOL: *(bool *)at = cti_exchange_count(stream, key, *(bool *)at, 1); break;
        case FIELD_FLAG16: *(uint16_t *)at = (uint16_t)exchange_flag(stream, field, *(uint16_t *)at); break;
        case FIELD_FLAG32: *(uint32_t *)at = exchange_flag(stream, field, *(uint32_t *)at); break;
        case FIELD_COUNT32:
            *(uint32_t *)at =
                cti_exchange_count(stream, key, *(uint32_t *)at, field->detail ? field->detail : UINT32_MAX);
            break;
        case FIELD_SIGNED32:
            *(int32_t *)at = (int32_t)cti_exchange_integer(stream, key, *(int32_t *)at, INT32_MIN, INT32_MAX);
            break;
        case FIELD_SIGNED64: *whole = cti_exchange_integer(stream, key, *whole, INT64_MIN, INT64_MAX); break;
        case FIELD_COUNT64:
            *whole = cti_exchange_integer(stream, key, *whole, 0, field->detail ? field->detail : MOST_AGE);
            break;
        case FIELD_BITS: *(uint64_t *)at = cti_exchange(stream, key, WIRE_BITS, *(uint64_t *)at); break;
        case FIELD_TIME: *whole = cti_exchange_integer(stream, key, *whole, -CT_FOREVER - 1, CT_FOREVER + 1); break;
        case FIELD_NUMBER: *(double *)at = cti_exchange_number(stream, key, *(double *)at); break;
        case FIELD_VEC: *(ct_vec *)at = cti_exchange_vec(stream, key, *(ct_vec *)at); break;
        default: exchange_pose(stream, key, at); break;
        }
    }
}

/* ---- Names ---- */

uint32_t cti_exchange_text(Stream *stream, Key key, const char *text, uint32_t hint) {
    stream->name = !cti_reads(stream) ? text : is_next(stream, key, WIRE_NAME) ? stream->next.text : NULL;
    if (cti_reads(stream)) return (uint32_t)cti_exchange(stream, key, WIRE_NAME, 0);
    if (text) put_token(stream, key, WIRE_NAME, hint, text);
    return text ? hint : 0;
}

static uint32_t function_in_row(const ct_pack *pack, Table table, uint32_t id) {
    return table == CT_TABLE_HANDLERS    ? pack->handlers[id].routine
           : table == CT_TABLE_MODIFIERS ? pack->modifiers[id].routine
           : table == CT_TABLE_FUNCTIONS ? id
                                         : 0;
}

static bool goes_by_key(Table table) {
    return table == CT_TABLE_FUNCTIONS || table == CT_TABLE_HANDLERS || table == CT_TABLE_MODIFIERS ||
           table == CT_TABLE_STATE_SETS;
}

static const char *name_of_row(const ct_pack *pack, Table table, uint32_t id) {
    if (goes_by_key(table)) return pack->strings[pack->functions[function_in_row(pack, table, id)].name];
    return pack->strings[table == CT_TABLE_STRINGS ? id : pack->words[table][(size_t)id * cti_tables[table].words]];
}

static uint64_t key_of_row(const ct_pack *pack, Table table, uint32_t id) {
    const FunctionRow *function = &pack->functions[function_in_row(pack, table, id)];
    uint64_t key = (uint64_t)function->key_high << 32 | function->key_low;
    RowSpan states = pack->state_sets[table == CT_TABLE_STATE_SETS ? id : 0].states;
    for (uint32_t i = 0; i < states.count; i++) {
        const char *name = name_of_row(pack, CT_TABLE_STATES, pack->lists[states.first + i].item);
        key = cti_mix(key, cti_checksum(name, strlen(name)));
    }
    return key;
}

/* An edit moves a row only a little, so the search spreads out from where it was. */
uint32_t cti_exchange_row(Stream *stream, Key key, Table table, uint32_t id) {
    const ct_pack *pack = stream->world->pack;
    uint32_t count = pack->counts[table],
             hint = cti_exchange_text(stream, key, id ? name_of_row(pack, table, id) : NULL, id);
    bool by_key = stream->name && goes_by_key(table);
    uint64_t wanted = by_key ? cti_exchange(stream, KEY_fingerprint, WIRE_BITS, key_of_row(pack, table, id)) : 0;
    if (!cti_reads(stream) || !stream->name) return hint;
    if (hint > count) hint = count;
    for (uint32_t turn = 0; turn <= 2 * count; turn++) {
        id = turn & 1 ? hint + (turn + 1) / 2 : hint - turn / 2;
        if (!id || id >= count) continue;
        if (by_key ? key_of_row(pack, table, id) == wanted : strcmp(name_of_row(pack, table, id), stream->name) == 0)
            return id;
    }
    return 0;
}
