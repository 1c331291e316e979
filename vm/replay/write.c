/* Writes numbers, names and values at the end of a recording. read.c is its mirror. */
#include "tape.h"

CT_RARE static bool lengthen_tape(const ct_world *world, size_t more) {
    Tape *tape = world->tape;
    size_t used = tape->mark.head.at, capacity = 2 * (used + more);
    bool may_grow = !tape->is_lost && more < SIZE_MAX / 4 && used < SIZE_MAX / 4;
    unsigned char *bytes = may_grow ? world->allocator.allocate(world->allocator.user, capacity) : NULL;
    tape->is_lost = !bytes;
    if (!bytes) return false;
    memcpy(bytes, tape->bytes, used);
    world->allocator.release(world->allocator.user, tape->bytes, tape->capacity);
    tape->bytes = bytes;
    tape->capacity = capacity;
    return true;
}

unsigned char *cti_put_room(ct_world *world, size_t size) {
    Tape *tape = world->tape;
    if (size > tape->capacity - tape->mark.head.at && !lengthen_tape(world, size)) return NULL;
    tape->mark.head.at += size;
    return tape->bytes + tape->mark.head.at - size;
}

void cti_put_byte(ct_world *world, uint64_t byte) {
    unsigned char *room = cti_put_room(world, 1);
    if (room) *room = (unsigned char)byte;
}

void cti_put_number(ct_world *world, uint64_t number) {
    for (; number >= 128; number >>= 7) cti_put_byte(world, number | 128);
    cti_put_byte(world, number);
}

void cti_put_entry(ct_world *world, unsigned kind, ct_time played) {
    uint64_t wait = (uint64_t)(played - world->tape->mark.head.played);
    world->tape->mark.head.played = played;
    cti_put_byte(world, wait ? kind | AFTER_A_WAIT : kind);
    if (wait) cti_put_number(world, wait % TAPE_TICK ? wait << 1 | 1 : wait / TAPE_TICK << 1);
}

/* Its length, and then its high bytes: the low ones are zeros in a round number, and in one that was a float. */
static void put_taped_num(ct_world *world, uint64_t bits) {
    unsigned length = bits ? 8 : 0;
    for (; bits && !(bits & 255); bits >>= 8) length--;
    cti_put_byte(world, length);
    for (; length; length--, bits >>= 8) cti_put_byte(world, bits);
}

static void put_taped_text(ct_world *world, uint32_t string) {
    Tape *tape = world->tape;
    if (cti_is_spelt_out(tape, string)) {
        cti_put_number(world, FIRST_NAME + (uint64_t)tape->numbers[string]);
        return;
    }
    tape->numbers[string] = tape->mark.head.names;
    tape->names[tape->mark.head.names++].string = string;
    cti_put_number(world, NEW_NAME);
    size_t size = strlen(world->pack->strings[string]) + 1;
    unsigned char *room = cti_put_room(world, size);
    if (room) memcpy(room, world->pack->strings[string], size);
}

/* A game may pass bits that name nothing, and they are kept as they are. */
static void put_taped_name(ct_world *world, uint32_t string, uint64_t bits) {
    if (string) {
        put_taped_text(world, string);
        return;
    }
    cti_put_number(world, bits ? UNNAMED_BITS : NO_NAME);
    if (bits) cti_put_number(world, bits);
}

/* Two rows may have one name, as two tests can, so this also says how many such come before. */
void cti_put_id(ct_world *world, uint32_t table, uint64_t id) {
    uint32_t name = cti_name_of(world->pack, table, id), namesakes = 0;
    put_taped_name(world, name, id);
    if (!name || table != CT_TABLE_SCRIPTS) return;
    for (uint32_t other = 1; other < id; other++) namesakes += cti_name_of(world->pack, table, other) == name;
    cti_put_number(world, namesakes);
}

/* Returns whether it was one that names nothing. */
static bool put_dead_handle(ct_world *world, uint64_t handle, bool is_live) {
    if (is_live) return false;
    cti_put_number(world, handle ? STALE_HANDLE : NO_HANDLE);
    if (handle) cti_put_number(world, handle);
    return true;
}

/* Its key, unless that is the default, and its place in the order of spawning, since keys may be used again. */
static void put_taped_unit(ct_world *world, uint64_t handle) {
    const Details *details = cti_details(world, cti_resolve(world, POOL_UNITS, handle));
    if (put_dead_handle(world, handle, details->age)) return;
    cti_put_number(world, FIRST_HANDLE + details->age);
    cti_put_number(world, details->key == cti_mix(0, details->age) ? 0 : details->key);
}

static void put_taped_live(ct_world *world, bool is_action, uint64_t handle) {
    const Task *task = is_action ? cti_task(world, cti_resolve(world, POOL_TASKS, handle))
                                 : cti_root(world, cti_live(world, cti_resolve(world, POOL_LIVES, handle)));
    if (put_dead_handle(world, handle, task->kind)) return;
    Likeness likeness = cti_likeness(world, task);
    cti_put_number(world, FIRST_HANDLE + (uint64_t)cti_count_older(world, task));
    cti_put_number(world, likeness.table);
    cti_put_id(world, likeness.table, likeness.id);
    put_taped_unit(world, cti_unit_value(world, likeness.unit).bits);
}

/* The names, and then none. */
static void put_taped_set(ct_world *world, const TypeRow *type, const ct_value *cells) {
    const ct_pack *pack = world->pack;
    for (uint32_t bit = 0; type->kind == CT_TYPE_TAGS && bit < 64 * type->width; bit++)
        if (cells[bit / 64].bits >> bit % 64 & 1) cti_put_id(world, CT_TABLE_TAGS, bit + 1);
    bool has_states = type->kind == CT_TYPE_STATES && cti_is_id(pack, CT_TABLE_STATE_SETS, cells->bits);
    RowSpan states = pack->state_sets[has_states ? cells->bits : 0].states;
    for (const ListRow *state = pack->lists + states.first; states.count--; state++)
        if (state->item) cti_put_id(world, CT_TABLE_STATES, state->item);
    cti_put_number(world, NO_NAME);
}

static void put_taped_cells(ct_world *world, const TypeRow *type, const ct_value *cells) {
    const ct_pack *pack = world->pack;
    const FieldRow *fields = pack->fields + type->fields.first;
    switch (type->kind) {
    case CT_TYPE_NOTHING: break;
    case CT_TYPE_NUM:
    case CT_TYPE_VEC:
        for (uint32_t i = 0; i < type->width; i++) put_taped_num(world, cells[i].bits);
        break;
    case CT_TYPE_STRING: cti_put_id(world, CT_TABLE_STRINGS, cells->bits); break;
    case CT_TYPE_REFERENCE: cti_put_id(world, type->limit, cells->bits); break;
    case CT_TYPE_ENUM:
        put_taped_name(world, cells->bits < type->fields.count ? fields[cells->bits].name : 0, cells->bits);
        break;
    case CT_TYPE_UNIT: put_taped_unit(world, cells->bits); break;
    case CT_TYPE_LIVE: put_taped_live(world, type->limit == CT_TABLE_ACTIONS, cells->bits); break;
    case CT_TYPE_TAGS:
    case CT_TYPE_STATES: put_taped_set(world, type, cells); break;
    case CT_TYPE_RECORD:
        cti_put_number(world, type->fields.count);
        for (uint32_t i = 0; i < type->fields.count; cells += cti_width(pack, fields[i++].type)) {
            put_taped_name(world, fields[i].name, 0);
            cti_put_value(world, fields[i].type, cells);
        }
        break;
    case CT_TYPE_LIST:
        put_taped_num(world, cells->bits);
        cti_put_number(world, cti_whole(cells->num, type->limit));
        for (size_t i = 0; i < cti_whole(cells->num, type->limit); i++)
            cti_put_value(world, type->element, cells + 1 + i * cti_width(pack, type->element));
        break;
    default: cti_put_number(world, cells->bits); break;
    }
}

/* It starts with its kind, so that it can be read whatever has become of its type. */
void cti_put_value(ct_world *world, uint32_t type, const ct_value *cells) {
    const TypeRow *row = &world->pack->types[type];
    cti_put_byte(world, row->kind);
    if (row->kind == CT_TYPE_REFERENCE) cti_put_number(world, row->limit);
    put_taped_cells(world, row, cells);
}

void cti_put_arguments(ct_world *world, const char *letters, const ct_value *arguments, const ct_value *data) {
    for (uint32_t data_type = 0; *letters; letters++) {
        if (*letters == 'd') {
            if (data)
                cti_put_value(world, data_type, data);
            else
                cti_put_byte(world, CT_TYPE_NOTHING);
            continue;
        }
        TypeRow type = cti_letter_type(*letters);
        put_taped_cells(world, &type, arguments);
        if (type.kind == CT_TYPE_REFERENCE) data_type = cti_data_type(world->pack, type.limit, (ct_id)arguments->bits);
        arguments += type.width;
    }
}
