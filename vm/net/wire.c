/* The bytes of each record. Every function here takes a value to write, and returns what it wrote or read. What it
 * reads is within the bounds asked for, even from bad bytes. */
#include "wire.h"

void cti_wire_free(const ct_world *world, WireBytes *bytes) {
    if (bytes->bytes) world->allocator.release(world->allocator.user, bytes->bytes, bytes->capacity);
    *bytes = (WireBytes){0};
}

void cti_wire_append(const ct_world *world, WireBytes *to, const void *bytes, size_t size) {
    if (!size || to->is_short) return;
    if (size > to->capacity - to->size) {
        WireBytes grown = {.size = to->size, .capacity = 2 * (to->size + size) + 256};
        if (to->size + size < SIZE_MAX / 4 && cti_may_wait(world, to->size + size))
            grown.bytes = world->allocator.allocate(world->allocator.user, grown.capacity);
        to->is_short = !grown.bytes;
        if (!grown.bytes) return;
        if (to->size) memcpy(grown.bytes, to->bytes, to->size);
        cti_wire_free(world, to);
        *to = grown;
    }
    memcpy(to->bytes + to->size, bytes, size);
    to->size += size;
}

uint64_t cti_pack_fingerprint(const ct_pack *pack) {
    uint64_t hash = 0;
    for (int table = CT_TABLE_STRINGS + 1; table < CT_TABLE_COUNT; table++) {
        size_t words = table == CT_TABLE_POSITIONS ? 0 : (size_t)pack->counts[table] * cti_tables[table].words;
        hash = cti_mix(hash, words);
        for (size_t i = 0; i < words; i++) hash = cti_mix(hash, pack->words[table][i]);
    }
    return hash;
}

/* ---- Numbers ---- */

static uint64_t wire_fails(NetWire *wire) {
    wire->is_bad = true;
    wire->at = wire->end;
    return 0;
}

static uint64_t wire_fixed(NetWire *wire, uint64_t value, size_t size) {
    uint8_t bytes[8];
    if (wire->at) {
        if ((size_t)(wire->end - wire->at) < size) return wire_fails(wire);
        value = 0;
        for (size_t i = 0; i < size; i++) value |= (uint64_t)*wire->at++ << 8 * i;
    } else if (wire->out) {
        for (size_t i = 0; i < size; i++) bytes[i] = (uint8_t)(value >> 8 * i);
        cti_wire_append(wire->world, wire->out, bytes, size);
    } else {
        wire->hash = cti_mix(wire->hash, value);
    }
    return value;
}

/* Seven bits a byte, lowest first. One that is too large is written as 0. */
static uint64_t wire_whole(NetWire *wire, uint64_t value, uint64_t most) {
    if (!wire->at && !wire->out) return wire_fixed(wire, value <= most ? value : 0, 0);
    if (!wire->at) {
        uint64_t rest = value = value <= most ? value : 0;
        for (; rest >= 0x80; rest >>= 7) wire_fixed(wire, (rest & 0x7f) | 0x80, 1);
        wire_fixed(wire, rest, 1);
        return value;
    }
    value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = wire_fixed(wire, 0, 1);
        if (shift == 63 && byte > 1) break;
        value |= (byte & 0x7f) << shift;
        if (byte < 0x80) return value <= most ? value : wire_fails(wire);
    }
    return wire_fails(wire);
}

static void wire_count(NetWire *wire, uint32_t *value, uint32_t most) {
    *value = (uint32_t)wire_whole(wire, *value, most);
}

static void wire_any_id(NetWire *wire, uint32_t *id, Table table) {
    wire_count(wire, id, wire->world->pack->counts[table] - 1);
}

static void wire_id(NetWire *wire, uint32_t *id, Table table) {
    wire_any_id(wire, id, table);
    if (!*id && wire->at) wire_fails(wire);
}

static void wire_index(NetWire *wire, uint32_t *index, PoolId pool) {
    wire_count(wire, index, wire->world->capacities[pool]);
}

static uint64_t zigzag_of(int64_t value) { return value < 0 ? ~((uint64_t)value << 1) : (uint64_t)value << 1; }
static int64_t zigzag_undone(uint64_t bits) { return bits & 1 ? -(int64_t)(bits >> 1) - 1 : (int64_t)(bits >> 1); }

/* Most times are whole milliseconds or frames, which are multiples of the grain. */
static void wire_time(NetWire *wire, ct_time *time) {
    enum { GRAIN = CT_MILLISECOND / 3, NEVER_COMES = 1 };
    ct_time value = cti_clamp_time(*time);
    uint64_t code = value == CT_FOREVER ? NEVER_COMES
                    : value % GRAIN     ? zigzag_of(value) << 1 | 1
                                        : zigzag_of(value / GRAIN) << 1;
    code = wire_whole(wire, code, UINT64_MAX);
    value = zigzag_undone(code >> 1);
    ct_time limit = code & 1 ? CT_FOREVER : CT_FOREVER / GRAIN;
    if (value > limit || value < -limit) value = (ct_time)wire_fails(wire);
    *time = code == NEVER_COMES ? CT_FOREVER : code & 1 ? value : value * GRAIN;
}

static void wire_span(NetWire *wire, ct_time *time) {
    if (*time < 0) *time = 0;
    wire_time(wire, time);
    if (*time < 0) *time = (ct_time)wire_fails(wire);
}

static double as_single(double value) { return fabs(value) < 0x1p127 ? (double)(float)value : value; }

/* Exactly, as the shortest of a whole number, a float and a double. It is always finite. */
static void wire_number(NetWire *wire, double *number) {
    enum { SINGLE = 1, DOUBLE = 3, MOST_WHOLE = 1 << 24 };
    ct_value value = {.num = cti_is_finite(*number) ? *number : 0};
    if (!wire->at && !wire->out) {
        wire_fixed(wire, value.bits, 0);
        return;
    }
    bool is_whole = fabs(value.num) < MOST_WHOLE && value.num == cti_floor(value.num),
         is_single = fabs(value.num) < 0x1p127 && as_single(value.num) == value.num;
    uint64_t code = is_whole ? zigzag_of((int64_t)value.num) << 1 : is_single ? SINGLE : DOUBLE;
    code = wire_whole(wire, code, 4 * (uint64_t)MOST_WHOLE);
    if (code == DOUBLE) {
        value.bits = wire_fixed(wire, value.bits, 8);
    } else if (code == SINGLE) {
        union {
            float number;
            uint32_t bits;
        } single = {is_single ? (float)value.num : 0};
        single.bits = (uint32_t)wire_fixed(wire, single.bits, 4);
        value.num = single.number;
    } else {
        value.num = (double)zigzag_undone(code & 1 ? wire_fails(wire) : code >> 1);
    }
    *number = cti_is_finite(value.num) ? value.num : (double)wire_fails(wire);
}

static void wire_vec(NetWire *wire, ct_vec *v) {
    wire_number(wire, &v->x);
    wire_number(wire, &v->y);
    wire_number(wire, &v->z);
}

/* What is only for show needs no more than a float. */
static void wire_rough(NetWire *wire, double *number) {
    *number = as_single(*number);
    wire_number(wire, number);
}

static void wire_rough_vec(NetWire *wire, ct_vec *v) {
    *v = (ct_vec){as_single(v->x), as_single(v->y), as_single(v->z)};
    wire_vec(wire, v);
}

/* ---- Scripts' values ---- */

static uint64_t wire_handle(NetWire *wire, uint64_t handle, PoolId pool) {
    uint32_t index = wire->at ? 0 : cti_resolve(wire->world, pool, handle);
    wire_index(wire, &index, pool);
    return wire->at ? (pool == POOL_UNITS ? wire->units : wire->lives)[index] : handle;
}

static uint64_t most_of_type(const ct_pack *pack, const TypeRow *row) {
    switch (row->kind) {
    case CT_TYPE_BOOL: return 1;
    case CT_TYPE_STRING: return pack->counts[CT_TABLE_STRINGS] - 1;
    case CT_TYPE_STATES: return pack->counts[CT_TABLE_STATE_SETS] - 1;
    case CT_TYPE_ENUM: return row->fields.count ? row->fields.count - 1 : 0;
    case CT_TYPE_REFERENCE: return row->limit < CT_TABLE_COUNT ? pack->counts[row->limit] - 1 : 0;
    default: return UINT64_MAX;
    }
}

static void wire_cells(NetWire *wire, uint32_t type, ct_value *cells) {
    const ct_pack *pack = wire->world->pack;
    const TypeRow *row = &pack->types[type];
    if (wire->at) memset(cells, 0, row->width * sizeof *cells);
    if (row->kind == CT_TYPE_RECORD) {
        for (const FieldRow *field = pack->fields + row->fields.first, *end = field + row->fields.count; field < end;
             cells += cti_width(pack, field++->type))
            wire_cells(wire, field->type, cells);
    } else if (row->kind == CT_TYPE_LIST) {
        uint64_t count = wire_whole(wire, cti_whole(cells->num, row->limit), row->limit);
        if (wire->at) cells->num = (double)count;
        for (uint64_t i = 0; i < count; i++)
            wire_cells(wire, row->element, cells + 1 + i * cti_width(pack, row->element));
    } else {
        for (uint32_t i = 0; i < row->width; i++) {
            ct_value cell = cells[i];
            if (row->kind == CT_TYPE_NUM || row->kind == CT_TYPE_VEC)
                wire_number(wire, &cell.num);
            else if (row->kind == CT_TYPE_TIME)
                wire_time(wire, &cell.time);
            else if (row->kind == CT_TYPE_UNIT || row->kind == CT_TYPE_LIVE)
                cell.bits = wire_handle(wire, cell.bits, row->kind == CT_TYPE_UNIT ? POOL_UNITS : POOL_LIVES);
            else
                cell.bits = wire_whole(wire, cell.bits, most_of_type(pack, row));
            if (wire->at) cells[i] = cell;
        }
    }
}

/* The variables of a timeline's frame, and then of each frame around it in the source, for as many as there is room. */
static void wire_frames(NetWire *wire, uint32_t function, ct_value *cells) {
    const ct_pack *pack = wire->world->pack;
    for (uint32_t used = 0; cti_frame_fits(pack, function, used); function = pack->functions[function].outer) {
        RowSpan layout = pack->functions[function].layout;
        ct_value *at = cells + used;
        if (wire->at) memset(at, 0, pack->functions[function].slots * sizeof *at);
        for (const SlotRow *slot = pack->slots + layout.first; layout.count--; at += cti_width(pack, slot++->type))
            wire_cells(wire, slot->type, at);
        used += pack->functions[function].slots;
    }
}

static void wire_items(NetWire *wire, Record *record) {
    wire_count(wire, &record->count, MAX_ITEMS);
    for (WireItem *item = record->items; item < record->items + record->count; item++) {
        if (wire->at) *item = (WireItem){0};
        switch (record->type) {
        case RECORD_SKILLS:
            wire_id(wire, &item->id, CT_TABLE_SKILLS);
            wire_count(wire, &item->level, UINT32_MAX);
            wire_count(wire, &item->slot, UINT32_MAX);
            item->value.bits = wire_whole(wire, item->value.bits, 1); /* whether it is usable */
            break;
        case RECORD_TALENTS:
            wire_id(wire, &item->id, CT_TABLE_TALENTS);
            wire_count(wire, &item->level, wire->world->pack->talents[item->id].ranks);
            break;
        case RECORD_STATES:
            wire_id(wire, &item->id, CT_TABLE_STATES);
            item->value.bits = wire_whole(wire, item->value.bits, 1); /* whether the unit's authority predicts it */
            break;
        default:
            wire_id(wire, &item->id, CT_TABLE_MODIFIERS);
            wire_number(wire, &item->value.num);
            break;
        }
    }
}

/* ---- Records ---- */

static void wire_unit(NetWire *wire, uint32_t *unit) { wire_index(wire, unit, POOL_UNITS); }

/* A client's news can be older than the unit that now has an index. */
static void wire_exact_unit(NetWire *wire, uint32_t *unit, uint32_t *generation) {
    wire_unit(wire, unit);
    if (*unit) wire_count(wire, generation, UINT32_MAX);
}

static void wire_cause(NetWire *wire, Record *record) {
    wire_unit(wire, &record->unit);
    wire_unit(wire, &record->cause.caster);
    wire_any_id(wire, &record->cause.skill, CT_TABLE_SKILLS);
    wire_count(wire, &record->cause.level, UINT32_MAX);
    wire_index(wire, &record->cause.live, POOL_LIVES);
}

static void wire_timeline_id(NetWire *wire, uint32_t *function) {
    const ct_pack *pack = wire->world->pack;
    wire_id(wire, function, CT_TABLE_FUNCTIONS);
    if (!pack->scores[*function].timeline || !(pack->functions[*function].flags & CT_FUNCTION_FRAME)) wire_fails(wire);
}

static void wire_leaf(NetWire *wire, Record *record) {
    const ct_pack *pack = wire->world->pack;
    record->flags = (uint32_t)wire_fixed(wire, record->flags, 1);
    if (record->flags & LEAF_LASTS) wire_index(wire, &record->index, POOL_TASKS);
    wire_cause(wire, record);
    if (record->flags & RECORD_YES) {
        wire_unit(wire, &record->other);
        wire_count(wire, &record->choice, CT_AIM_DIRECTION);
        if (record->choice == CT_AIM_POINT) wire_rough_vec(wire, &record->position);
        wire_rough_vec(wire, &record->direction);
        wire_rough(wire, &record->number);
        wire_count(wire, &record->points, UINT32_MAX);
    }
    if (record->type == RECORD_TIMELINE) {
        wire_timeline_id(wire, &record->id);
        wire_span(wire, &record->time);
        wire_frames(wire, record->id, record->cells);
    } else {
        wire_id(wire, &record->id, CT_TABLE_CUES);
        wire_unit(wire, &record->count); /* its actor */
        wire_cells(wire, pack->clips[pack->cues[record->id].clip].type, record->cells);
    }
}

static void wire_flight(NetWire *wire, Record *record) {
    wire_count(wire, &record->choice, PATH_INSTANT);
    wire_rough(wire, &record->number);
    wire_rough(wire, &record->way);
    wire_rough(wire, &record->flown);
    wire_rough_vec(wire, &record->curve.points[3]);
    for (int i = 0; i < 3 && (record->choice == PATH_PARABOLA || record->choice == PATH_BEZIER); i++)
        wire_rough_vec(wire, &record->curve.points[i]);
}

/* A buff, a field or a projectile. */
static void wire_live(NetWire *wire, Record *record) {
    const ct_pack *pack = wire->world->pack;
    bool is_buff = record->type == RECORD_BUFF, is_field = record->type == RECORD_FIELD;
    wire_count(wire, &record->flags, RECORD_YES | RECORD_IS_NEW);
    wire_index(wire, &record->index, POOL_LIVES);
    wire_id(wire, &record->id, is_buff ? CT_TABLE_BUFFS : is_field ? CT_TABLE_FIELD_KINDS : CT_TABLE_PROJECTILES);
    wire_cause(wire, record);
    wire_span(wire, &record->left);
    if (record->left < CT_FOREVER) wire_span(wire, &record->length);
    if (record->flags & RECORD_IS_NEW) wire_span(wire, &record->time);
    if (is_buff || record->flags & RECORD_IS_NEW)
        wire_cells(wire, is_buff ? pack->buffs[record->id].type : cti_effect_row(pack, is_field, record->id).type,
                   record->cells);
    if (is_buff) {
        wire_count(wire, &record->count, UINT32_MAX);
        wire_any_id(wire, &record->choice, CT_TABLE_STATE_SETS);
        if (pack->buffs[record->id].strength) wire_number(wire, &record->number);
        return;
    }
    wire_unit(wire, &record->other);
    wire_rough_vec(wire, &record->position);
    wire_rough_vec(wire, &record->direction);
    if (!is_field) wire_flight(wire, record);
}

static void wire_greeting(NetWire *wire, Record *record) {
    record->count = (uint32_t)wire_fixed(wire, record->count, 1);
    if (record->count != PROTOCOL_VERSION) { /* the rest may mean anything */
        wire->at = wire->end;
        return;
    }
    record->key = wire_fixed(wire, record->key, 8);
    if (record->type == RECORD_HELLO) return;
    for (int i = 0; i < 3; i++) wire_count(wire, &record->capacities[i], UINT32_MAX);
    wire_count(wire, &record->flags, RECORD_YES);
    record->seed = wire_fixed(wire, record->seed, 8);
    wire_span(wire, &record->time);
}

static void wire_about_errand(NetWire *wire, Record *record) {
    wire_count(wire, &record->index, MAX_ERRANDS - 1);
    switch (record->type) {
    case RECORD_ROOT_ENTER:
        wire_exact_unit(wire, &record->unit, &record->generation);
        wire_id(wire, &record->id, CT_TABLE_SKILLS);
        wire_exact_unit(wire, &record->other, &record->other_generation);
        wire_count(wire, &record->choice, CT_AIM_DIRECTION);
        if (record->choice) wire_vec(wire, &record->position);
        break;
    case RECORD_LEAF_ENTER: wire_timeline_id(wire, &record->id); break;
    case RECORD_ROOT_EXIT:
    case RECORD_ENDED: wire_count(wire, &record->choice, CT_REASON_RELOADED); break;
    case RECORD_REFUSED: wire_count(wire, &record->choice, CT_CAST_FAULTED); break;
    case RECORD_ACCEPTED: wire_index(wire, &record->cause.live, POOL_LIVES); break;
    default: break;
    }
}

static void wire_about_unit(NetWire *wire, Record *record) {
    const ct_pack *pack = wire->world->pack;
    wire_unit(wire, &record->unit);
    switch (record->type) {
    case RECORD_SPAWN:
        wire_count(wire, &record->generation, UINT32_MAX);
        wire_id(wire, &record->id, CT_TABLE_UNITS);
        record->key = wire_whole(wire, record->key, UINT64_MAX);
        break;
    case RECORD_STANDING:
        wire_count(wire, &record->flags, RECORD_YES);
        record->team = zigzag_undone(wire_whole(wire, zigzag_of(record->team), UINT32_MAX));
        wire_unit(wire, &record->other);
        wire_rough(wire, &record->number);
        break;
    case RECORD_PLACE:
        wire_count(wire, &record->flags, RECORD_YES);
        wire_rough_vec(wire, &record->position);
        wire_rough_vec(wire, &record->direction);
        break;
    case RECORD_ATTRIBUTE:
        wire_id(wire, &record->id, CT_TABLE_ATTRIBUTES);
        wire_number(wire, &record->number);
        break;
    case RECORD_VARIABLE:
        wire_id(wire, &record->id, CT_TABLE_VARIABLES);
        if (pack->variables[record->id].holder == CT_TABLE_BUFFS) wire_index(wire, &record->index, POOL_LIVES);
        wire_cells(wire, pack->variables[record->id].type, record->cells);
        break;
    case RECORD_COOLDOWN:
        wire_id(wire, &record->id, CT_TABLE_SKILLS);
        wire_count(wire, &record->count, INT32_MAX);
        if (record->count) wire_span(wire, &record->left), wire_span(wire, &record->length);
        break;
    case RECORD_CONTROL: wire_count(wire, &record->flags, RECORD_YES); break;
    case RECORD_LET_GO: wire_id(wire, &record->id, CT_TABLE_SKILLS); break;
    case RECORD_DESPAWN: break;
    default: wire_items(wire, record); break;
    }
}

void cti_wire_record(NetWire *wire, Record *record) {
    switch (record->type = (uint32_t)wire_fixed(wire, record->type, 1)) {
    case RECORD_HELLO:
    case RECORD_WELCOME: wire_greeting(wire, record); break;
    case RECORD_TIME: wire_span(wire, &record->time); break;
    case RECORD_STEERING:
        wire_exact_unit(wire, &record->unit, &record->generation);
        wire_rough_vec(wire, &record->direction);
        break;
    case RECORD_ORDER:
        wire_exact_unit(wire, &record->unit, &record->generation);
        wire_any_id(wire, &record->id, CT_TABLE_SKILLS);
        wire_count(wire, &record->flags, RECORD_YES);
        break;
    case RECORD_ROOT_ENTER:
    case RECORD_LEAF_ENTER:
    case RECORD_ROOT_LET_GO:
    case RECORD_ROOT_EXIT:
    case RECORD_ACCEPTED:
    case RECORD_REFUSED:
    case RECORD_PAID:
    case RECORD_TAKEN_OVER:
    case RECORD_ENDED: wire_about_errand(wire, record); break;
    case RECORD_CONTROL:
    case RECORD_SPAWN:
    case RECORD_DESPAWN:
    case RECORD_STANDING:
    case RECORD_PLACE:
    case RECORD_ATTRIBUTE:
    case RECORD_SKILLS:
    case RECORD_TALENTS:
    case RECORD_STATES:
    case RECORD_TUNINGS:
    case RECORD_VARIABLE:
    case RECORD_COOLDOWN:
    case RECORD_LET_GO: wire_about_unit(wire, record); break;
    case RECORD_BUFF:
    case RECORD_FIELD:
    case RECORD_PROJECTILE: wire_live(wire, record); break;
    case RECORD_GONE:
        wire_index(wire, &record->index, POOL_LIVES);
        wire_count(wire, &record->choice, CT_REASON_RELOADED);
        wire_count(wire, &record->flags, RECORD_YES);
        if (record->flags) wire_rough_vec(wire, &record->position);
        break;
    case RECORD_TIMELINE:
    case RECORD_CLIP: wire_leaf(wire, record); break;
    case RECORD_PLAYHEAD:
        wire_index(wire, &record->index, POOL_TASKS);
        wire_count(wire, &record->flags, RECORD_YES);
        wire_span(wire, &record->time);
        wire_number(wire, &record->number);
        break;
    case RECORD_HASTENED:
        wire_index(wire, &record->index, POOL_TASKS);
        wire_span(wire, &record->time);
        break;
    case RECORD_LEAF_CUT:
        wire_index(wire, &record->index, POOL_TASKS);
        wire_span(wire, &record->time);
        wire_count(wire, &record->choice, CT_REASON_RELOADED);
        break;
    case RECORD_NOTICE:
        wire_id(wire, &record->id, CT_TABLE_EVENTS);
        wire_cause(wire, record);
        wire_cells(wire, wire->world->pack->events[record->id].type, record->cells);
        break;
    default: wire_fails(wire); break;
    }
}
