/* Keeps a digest of each aspect of a fight, made only of names, keys and values that a game can see.
 *
 * The digest of the state is a sum over the units. A unit's share is taken out before it changes and put back when the
 * sum is next needed, so the cost follows activity. Events are hashed in their order. */
#include "tape.h"

enum { STATE_ASPECTS = ASPECT_RANDOM + 1 };

static uint64_t hash_of_name(const ct_world *world, uint32_t table, uint64_t id) {
    return world->tape->hashes[cti_name_of(world->pack, table, id)];
}

/* Adding 0 makes -0 the same as 0, which no script can tell apart. */
static uint64_t bits_of_num(double number) { return (ct_value){.num = number + 0}.bits; }

static uint64_t hash_of_vec(ct_vec v) { return cti_mix(cti_mix(bits_of_num(v.x), bits_of_num(v.y)), bits_of_num(v.z)); }

/* ---- State ---- */

static uint64_t hash_of_attributes(const ct_world *world, uint32_t unit) {
    uint64_t sum = 0;
    for (uint32_t id = 1; id < world->pack->counts[CT_TABLE_ATTRIBUTES]; id++) {
        ct_value value = {.num = *cti_value(world, unit, id)};
        if (value.bits << 1 && world->tape->weights[id]) sum += cti_mix(world->tape->weights[id], value.bits);
    }
    return sum;
}

static uint64_t hash_of_buffs(const ct_world *world, const Unit *unit) {
    uint64_t sum = 0;
    for (const Live *buff = cti_live(world, unit->buffs); buff->kind; buff = cti_live(world, buff->next)) {
        uint64_t named = cti_mix(hash_of_name(world, CT_TABLE_BUFFS, buff->definition), buff->stacks);
        sum += cti_mix(named, (uint64_t)cti_end_of_buff(world, buff));
    }
    for (const Hold *state = cti_hold(world, unit->states); state->kind; state = cti_hold(world, state->next))
        sum += hash_of_name(world, CT_TABLE_STATES, state->what);
    return sum;
}

static uint64_t hash_of_cooldowns(const ct_world *world, const Unit *unit) {
    uint64_t sum = 0;
    for (const Task *timer = cti_task(world, unit->timers); timer->kind; timer = cti_task(world, timer->siblings.next))
        if (timer->kind == TASK_COOLDOWN)
            sum +=
                cti_mix(cti_mix(hash_of_name(world, CT_TABLE_SKILLS, timer->pc), timer->count), (uint64_t)timer->due);
    return sum;
}

/* Unit 0 is the world, which has only a random stream. */
static uint64_t share_of_unit(const ct_world *world, uint32_t index, Aspect aspect) {
    const Unit *unit = cti_unit(world, index);
    const Details *details = cti_details(world, index);
    if (!index) return aspect == ASPECT_RANDOM ? cti_mix(0, world->state->random) : 0;
    if (!(unit->generation & 1) || unit->flags & UNIT_REMOVED) return 0;
    uint64_t hash = aspect == ASPECT_ATTRIBUTES  ? hash_of_attributes(world, index)
                    : aspect == ASPECT_POSITIONS ? cti_mix(hash_of_vec(details->position), hash_of_vec(details->facing))
                    : aspect == ASPECT_BUFFS     ? hash_of_buffs(world, unit)
                    : aspect == ASPECT_COOLDOWNS ? hash_of_cooldowns(world, unit)
                                                 : details->random - cti_mix(world->state->seed, details->key);
    return hash ? cti_mix(details->key, hash) : 0;
}

static void note_changing(Tape *tape, uint32_t unit, unsigned aspects) {
    if (!tape->changing[unit]) tape->changed[tape->changed_count++] = unit;
    tape->changing[unit] |= (uint8_t)aspects;
}

void cti_witness_unit(ct_world *world, uint32_t unit, Aspect aspect) {
    Tape *tape = world->tape;
    if (tape->changing[unit] >> aspect & 1) return;
    note_changing(tape, unit, 1U << aspect);
    tape->mark.digests.now[aspect] -= share_of_unit(world, unit, aspect);
}

void cti_witness_arrival(ct_world *world, uint32_t unit) {
    note_changing(world->tape, unit, (1U << STATE_ASPECTS) - 1);
    world->tape->by_age[cti_details(world, unit)->age % world->capacities[POOL_UNITS]] = unit;
}

void cti_witness_removal(ct_world *world, uint32_t unit) {
    for (int aspect = 0; aspect < STATE_ASPECTS; aspect++) cti_witness_unit(world, unit, (Aspect)aspect);
}

unsigned cti_changed_aspects(ct_world *world) {
    Tape *tape = world->tape;
    Digests *digests = &tape->mark.digests;
    while (tape->changed_count) {
        uint32_t unit = tape->changed[--tape->changed_count];
        for (int aspect = 0; aspect < STATE_ASPECTS; aspect++)
            if (tape->changing[unit] >> aspect & 1) digests->now[aspect] += share_of_unit(world, unit, (Aspect)aspect);
        tape->changing[unit] = 0;
    }
    unsigned aspects = 0;
    for (int aspect = 0; aspect < ASPECT_COUNT; aspect++)
        aspects |= (unsigned)(digests->now[aspect] != digests->checked[aspect]) << aspect;
    return aspects;
}

void cti_witness_all(ct_world *world) {
    memset(world->tape->mark.digests.now, 0, STATE_ASPECTS * sizeof(uint64_t));
    for (uint32_t unit = 0; unit < world->state->pools[POOL_UNITS].high; unit++) cti_witness_arrival(world, unit);
    cti_changed_aspects(world);
}

/* ---- Events ---- */

/* The recording also keeps the name itself, so that playback can say which one the sources have lost. */
static uint64_t hash_of_mention(ct_world *world, uint32_t table, uint64_t id) {
    if (!id) return 0;
    const Tape *tape = world->tape;
    uint32_t name = cti_name_of(world->pack, table, id);
    if (name && !tape->is_playing && !cti_is_spelt_out(tape, name)) cti_record_mention(world, table, (uint32_t)id);
    return tape->hashes[name];
}

static uint64_t key_of_handle(const ct_world *world, ct_unit unit) {
    return cti_details(world, cti_resolve(world, POOL_UNITS, unit.bits))->key;
}

static uint64_t hash_of_set(const ct_world *world, const TypeRow *type, const ct_value *cells) {
    const ct_pack *pack = world->pack;
    uint64_t sum = 0;
    for (uint32_t cell = 0; type->kind == CT_TYPE_TAGS && cell < type->width; cell++)
        for (uint64_t bits = cells[cell].bits, tag = 64 * (uint64_t)cell + 1; bits; bits >>= 1, tag++)
            if (bits & 1) sum += hash_of_name(world, CT_TABLE_TAGS, tag);
    if (type->kind == CT_TYPE_TAGS || !cti_is_id(pack, CT_TABLE_STATE_SETS, cells->bits)) return sum;
    RowSpan states = pack->state_sets[cells->bits].states;
    for (uint32_t i = 0; i < states.count; i++)
        sum += hash_of_name(world, CT_TABLE_STATES, pack->lists[states.first + i].item);
    return sum;
}

/* What is none, empty or zero gives 0 and counts for nothing in a record, so fields can be added and moved. */
static uint64_t hash_of_value(ct_world *world, uint32_t id, const ct_value *cells) {
    const ct_pack *pack = world->pack;
    const TypeRow *type = &pack->types[id];
    const uint64_t *hashes = world->tape->hashes;
    uint64_t hash = 0;
    switch (type->kind) {
    case CT_TYPE_NOTHING: return 0;
    case CT_TYPE_NUM: return bits_of_num(cells->num);
    case CT_TYPE_VEC: return cti_is_zero_vec(cti_read_vec(cells)) ? 0 : hash_of_vec(cti_read_vec(cells));
    case CT_TYPE_STRING: return hash_of_name(world, CT_TABLE_STRINGS, cells->bits);
    case CT_TYPE_UNIT: return key_of_handle(world, cells->unit);
    case CT_TYPE_LIVE: return cells->bits != 0;
    case CT_TYPE_TAGS:
    case CT_TYPE_STATES: return hash_of_set(world, type, cells);
    case CT_TYPE_REFERENCE: return hash_of_mention(world, type->limit, cells->bits);
    case CT_TYPE_ENUM:
        return cells->bits < type->fields.count ? hashes[pack->fields[type->fields.first + cells->bits].name] : 0;
    case CT_TYPE_RECORD:
        for (uint32_t i = 0; i < type->fields.count; i++) {
            const FieldRow *field = &pack->fields[type->fields.first + i];
            uint64_t value = hash_of_value(world, field->type, cells);
            if (value) hash += cti_mix(hashes[field->name], value);
            cells += cti_width(pack, field->type);
        }
        return hash;
    case CT_TYPE_LIST:
        for (size_t i = 0; i < cti_whole(cells->num, type->limit); i++)
            hash = cti_mix(hash, hash_of_value(world, type->element, cells + 1 + i * cti_width(pack, type->element)));
        return hash;
    default: return cells->bits;
    }
}

static void chain_digest(const ct_world *world, Aspect aspect, uint64_t hash) {
    uint64_t *digest = &world->tape->mark.digests.now[aspect];
    *digest = cti_mix(*digest, hash);
}

/* The words and places of faults are left out. */
void cti_witness_event(ct_world *world, const ct_event *event) {
    Table table = event->type <= CT_EVENT_CLIP_EXIT       ? CT_TABLE_CLIPS
                  : event->type == CT_EVENT_NOTICE        ? CT_TABLE_EVENTS
                  : event->type <= CT_EVENT_ACTION_CANCEL ? CT_TABLE_ACTIONS
                                                          : CT_TABLE_NOTES;
    /* The tools' own types are numbered after the game's, and move when those grow. */
    uint64_t type = table == CT_TABLE_NOTES ? 0 : (uint64_t)event->type;
    uint64_t hash = cti_mix(hash_of_mention(world, table, event->kind), type << 8 | (uint64_t)event->reason);
    hash = cti_mix(hash, hash_of_value(world, cti_data_type(world->pack, table, event->kind), event->data));
    hash = cti_mix(hash + key_of_handle(world, event->unit), key_of_handle(world, event->source));
    hash += hash_of_mention(world, CT_TABLE_SKILLS, event->skill);
    hash = cti_mix(hash, hash_of_mention(world, CT_TABLE_BUFFS, event->buff));
    if (table == CT_TABLE_CLIPS)
        hash = cti_mix(hash + hash_of_name(world, CT_TABLE_TRACKS, event->track), (uint64_t)event->length);
    chain_digest(world, table == CT_TABLE_CLIPS ? ASPECT_CLIPS : ASPECT_EVENTS, hash);
}

void cti_witness_query(ct_world *world, uint32_t query, const ct_value *arguments) {
    uint64_t name = hash_of_mention(world, CT_TABLE_QUERIES, query);
    chain_digest(world, ASPECT_QUERIES,
                 cti_mix(name, hash_of_value(world, world->pack->queries[query].type, arguments)));
}
