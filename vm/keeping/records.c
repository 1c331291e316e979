/* What a save holds of the world itself, its units and its live things. Tasks and boxes have files of their own. */
#include "keeping.h"

/* ---- Handles ---- */

/* Each index has its generation, and the free ones their order, so that handles come out the same after a load. */
static void exchange_handles(Stream *stream, Key key, PoolId pool) {
    ct_world *world = stream->world;
    Pool *records = &world->state->pools[pool];
    size_t size = cti_record_size(pool);
    if (!cti_begin_group(stream, key, records->high > 1)) return;
    for (uint32_t index = 1;; index++) {
        int64_t next = index < records->high ? (int64_t)cti_generation(world, pool, index) + 1 : 0;
        next = cti_exchange_integer(stream, KEY_generation, next, 0, (int64_t)UINT32_MAX + 1);
        if (!next) break;
        if (!cti_reads(stream)) continue;
        if (index > world->capacities[pool]) {
            cti_refuse_for_room(stream);
            break;
        }
        memcpy(memset(world->records[pool] + index * size, 0, size), &(uint32_t){(uint32_t)(next - 1)},
               sizeof(uint32_t));
        records->high++, records->used++;
    }
    /* While the list is read, its last record links to itself, so that none can be in it twice. */
    uint32_t *link = &records->free, last = 0;
    for (uint32_t index; (index = cti_exchange_count(stream, KEY_spare, *link, records->high - 1)); last = index) {
        uint32_t *next_free = (uint32_t *)(world->records[pool] + index * size) + 1;
        if (cti_reads(stream) && cti_require(stream, !(cti_generation(world, pool, index) & 1) && !*next_free))
            *link = *next_free = index, records->used--;
        link = next_free;
    }
    if (last) *link = 0;
    cti_end_group(stream);
}

uint32_t cti_next_saved(Stream *stream, Key key, PoolId pool, uint32_t index) {
    const ct_world *world = stream->world;
    while (++index < world->state->pools[pool].high && !(cti_generation(world, pool, index) & 1)) continue;
    if (index >= world->state->pools[pool].high || !cti_require(stream, cti_begin_group(stream, key, true))) return 0;
    return cti_require(stream, cti_exchange_record(stream, KEY_id, pool, index) == index) ? index : 0;
}

bool cti_has_spare(Stream *stream, PoolId pool) {
    return stream->world->state->pools[pool].used < stream->world->capacities[pool] || cti_refuse_for_room(stream);
}

uint32_t cti_take_unnumbered(Stream *stream, PoolId pool) {
    return cti_has_spare(stream, pool) ? cti_take(stream->world, pool) : 0;
}

/* ---- Live things ---- */

static const SavedField LIVE_FIELDS[] = {SAVED(Live, level, COUNT32),
                                         SAVED(Live, key, BITS),
                                         SAVED(Live, target, SIGNED64),
                                         SAVED(Live, clips_begun, COUNT32),
                                         SAVED(Live, events_raised, COUNT32),
                                         SAVED_FLAG(Live, committed, CAST_COMMITTED),
                                         SAVED_FLAG(Live, paid_this_round, CAST_PAID_THIS_ROUND),
                                         SAVED_FLAG(Live, let_go, CAST_LET_GO),
                                         SAVED_FLAG(Live, shield_fell, CAST_SHIELD_FELL),
                                         SAVED_FLAG(Live, dormant, BUFF_DORMANT),
                                         SAVED_FLAG(Live, never_acted, BUFF_NEVER_ACTED),
                                         SAVED_FLAG(Live, only_held, BUFF_ONLY_HELD),
                                         SAVED_FLAG(Live, enabled, PART_ENABLED),
                                         {0}};

static const SavedField EXTRA_FIELDS[] = {
    SAVED(Extras, hits, COUNT32),    {KEY_aim, FIELD_COUNT64, offsetof(Extras, aim), CT_AIM_DIRECTION},
    SAVED(Extras, point, VEC),       SAVED(Extras, direction, VEC),
    SAVED(Extras, strength, NUMBER), {0}};

static void exchange_live(Stream *stream, Live *live) {
    ct_world *world = stream->world;
    live->kind = (uint8_t)cti_exchange_integer(stream, KEY_kind, live->kind, LIVE_CAST, LIVE_FIELD);
    live->owner = cti_exchange_record(stream, KEY_owner, POOL_UNITS, live->owner);
    Table table = cti_table_of_live((LiveKind)live->kind);
    live->definition = cti_exchange_row(stream, KEY_name, table, live->definition);
    if (stream->name && !live->definition && !cti_is_keeper(live))
        cti_note_change(stream, live->kind == LIVE_CAST ? CT_CHANGE_CANCELLED : CT_CHANGE_DROPPED, table, stream->name,
                        live->owner, "");
    live->caster = cti_exchange_record(stream, KEY_caster, POOL_UNITS, live->caster);
    live->root = cti_exchange_record(stream, KEY_root, POOL_TASKS, live->root);
    bool is_own_skill = table == CT_TABLE_SKILLS;
    live->skill = is_own_skill ? live->definition : cti_exchange_row(stream, KEY_skill, CT_TABLE_SKILLS, live->skill);
    if (live->kind == LIVE_BUFF) live->stacks = cti_exchange_count(stream, KEY_stacks, live->stacks, INT32_MAX);
    cti_exchange_fields(stream, live, LIVE_FIELDS);

    Extras extras = *cti_extras(world, live);
    size_t start = stream->at;
    extras.pierced = cti_exchange_row(stream, KEY_pierced, CT_TABLE_STATE_SETS, extras.pierced);
    cti_exchange_fields(stream, &extras, EXTRA_FIELDS);
    if (cti_reads(stream) && stream->at != start) *cti_edit_extras(world, live) = extras;
}

static void exchange_lives(Stream *stream) {
    for (uint32_t live = 0; (live = cti_next_saved(stream, KEY_effect, POOL_LIVES, live)); cti_end_group(stream))
        exchange_live(stream, cti_live(stream->world, live));
}

/* Reading counts each in its `in_edges`, to check that it is in only one list. */
static void exchange_live_list(Stream *stream, Key key, uint32_t *link, LiveKind kind, uint32_t owner) {
    for (uint32_t index; (index = cti_exchange_record(stream, key, POOL_LIVES, *link));) {
        Live *live = cti_live(stream->world, index);
        if (!cti_require(stream, live->kind == kind && live->owner == owner && !live->in_edges)) return;
        if (cti_reads(stream)) live->in_edges = 1;
        *link = index;
        link = &live->next;
    }
}

/* The Live that holds the variables of a unit, a known skill, a talent or the world. One that this pack has no code
 * for is let go, and so ends. */
static uint32_t exchange_lasting(Stream *stream, uint32_t index, LiveKind kind, uint32_t owner, uint32_t definition) {
    index = cti_exchange_record(stream, KEY_keeper, POOL_LIVES, index);
    Live *live = cti_live(stream->world, index);
    if (!index || !cti_reads(stream)) return index;
    if (!cti_require(stream,
                     live->kind == kind && live->owner == owner && live->definition == definition && !live->in_edges))
        return 0;
    if (!cti_body_of(stream->world->pack, live)) return 0;
    live->in_edges = 1;
    return index;
}

/* ---- Units ---- */

static const SavedField UNIT_FIELDS[] = {SAVED_FLAG(Unit, alive, UNIT_ALIVE),
                                         SAVED_FLAG(Unit, removed, UNIT_REMOVED),
                                         SAVED_FLAG(Unit, has_dormant, UNIT_HAS_DORMANT),
                                         SAVED_FLAG(Unit, own_clock, UNIT_OWN_CLOCK),
                                         {0}};

static const SavedField DETAIL_FIELDS[] = {SAVED(Details, key, BITS),
                                           SAVED(Details, team, SIGNED32),
                                           SAVED(Details, born, TIME),
                                           SAVED(Details, age, COUNT64),
                                           SAVED(Details, position, VEC),
                                           SAVED(Details, facing, VEC),
                                           SAVED(Details, steering, VEC),
                                           SAVED(Details, velocity, VEC),
                                           SAVED(Details, way, VEC),
                                           SAVED(Details, counted, TIME),
                                           SAVED(Details, is_halted, BOOL),
                                           SAVED(Details, jumps, COUNT32),
                                           SAVED(Details, evasions, COUNT32),
                                           SAVED(Details, clock_rate, NUMBER),
                                           SAVED(Details, clock_local, TIME),
                                           SAVED(Details, clock_world, TIME),
                                           {KEY_last_posture, FIELD_TIME, offsetof(Details, last_posture.time), 0},
                                           SAVED(Details, last_posture_ended, TIME),
                                           SAVED(Details, random, BITS),
                                           SAVED(Details, casts_begun, COUNT32),
                                           SAVED(Details, launches, COUNT32),
                                           SAVED(Details, notices, COUNT32),
                                           {0}};

static const SavedField KNOWN_FIELDS[] = {SAVED(KnownSkill, level, COUNT32),  SAVED(KnownSkill, own_level, COUNT32),
                                          SAVED(KnownSkill, slot, COUNT32),   SAVED(KnownSkill, needs_slot, BOOL),
                                          SAVED(KnownSkill, is_usable, BOOL), {0}};

/* A number is kept only where it is not its kind's, so that an edit to the kind reaches the units that there are. */
static double exchange_override(Stream *stream, Key key, double value, ct_value usual) {
    if (!cti_begin_group(stream, key, (ct_value){.num = value}.bits != usual.bits)) return usual.num;
    value = cti_exchange_number(stream, KEY_value, value);
    cti_require(stream, cti_is_finite(value));
    cti_end_group(stream);
    return value;
}

static void exchange_attributes(Stream *stream, uint32_t unit) {
    const ct_world *world = stream->world;
    const ct_pack *pack = world->pack;
    uint32_t count = pack->counts[CT_TABLE_ATTRIBUTES], kind = cti_details(world, unit)->kind;
    if (cti_reads(stream)) memset(cti_value(world, unit, 1), 0, world->row * sizeof(double));
    for (uint32_t id = 1; cti_reads(stream) && id < count; id++) {
        *cti_base_of(world, unit, id) = cti_usual_base(pack, kind, id).num;
        if (pack->attributes[id].is_pool) *cti_value(world, unit, id) = (ct_value){.bits = CT_UNSET}.num;
    }
    for (uint32_t next = 1;; next++) {
        while (!cti_reads(stream) && next < count && !pack->attributes[next].is_pool &&
               !(ct_value){.num = *cti_value(world, unit, next)}.bits &&
               (ct_value){.num = *cti_base_of(world, unit, next)}.bits == cti_usual_base(pack, kind, next).bits)
            next++;
        if (!cti_begin_group(stream, KEY_attribute, next < count)) break;
        uint32_t id = cti_exchange_row(stream, KEY_name, CT_TABLE_ATTRIBUTES, next < count ? next : 0);
        if (!id && stream->name)
            cti_note_change(stream, CT_CHANGE_DROPPED, CT_TABLE_ATTRIBUTES, stream->name, unit, "");
        double lost = 0, *value = id ? cti_value(world, unit, id) : &lost,
               *base = id ? cti_base_of(world, unit, id) : &lost;
        *value = cti_exchange_number(stream, KEY_value, *value);
        cti_require(stream, cti_is_finite(*value));
        *base = exchange_override(stream, KEY_base, *base, cti_usual_base(pack, kind, id));
        cti_end_group(stream);
    }
    for (uint32_t id = 1; cti_reads(stream) && id < count; id++)
        stream->is_other_pack |= !cti_is_finite(*cti_value(world, unit, id));
}

static bool is_in_span(const ct_pack *pack, RowSpan list, uint32_t id) {
    while (list.count && pack->lists[list.first + list.count - 1].item != id) list.count--;
    return list.count;
}

/* A unit forgets a skill that it had from its kind and that the kind has lost, and the ranks that a talent has lost. */
static void follow_kind(Stream *stream, LiveKind kind, uint32_t unit, KnownSkill *known) {
    const ct_pack *pack = stream->world->pack;
    const UnitRow *row = &pack->units[cti_details(stream->world, unit)->kind];
    bool is_of_kind = kind == LIVE_SKILL &&
                      (is_in_span(pack, row->skills, known->skill) || is_in_span(pack, row->learns, known->skill));
    bool is_lost =
        cti_exchange_count(stream, KEY_of_kind, is_of_kind, 1) && !is_of_kind && row->name && known->own_level;
    uint32_t ranks = kind == LIVE_TALENT ? pack->talents[known->skill].ranks : UINT32_MAX;
    if (!cti_reads(stream) || !known->skill || (!is_lost && known->level <= ranks)) return;
    const char *name = ct_name(pack, (ct_kind)cti_table_of_live(kind), known->skill);
    cti_note_change(stream, CT_CHANGE_DROPPED, cti_table_of_live(kind), name, unit, "");
    known->own_level = 0;
    if (is_lost) return;
    known->level = ranks;
    if (known->live)
        cti_live(stream->world, known->live)->level = ranks,
                                cti_live(stream->world, known->live)->flags |= LIVE_IS_STALE;
}

static void exchange_known(Stream *stream, Key key, LiveKind kind, uint32_t unit, uint32_t *list) {
    const ct_world *world = stream->world;
    for (uint32_t *link = list; cti_begin_group(stream, key, *link); cti_end_group(stream)) {
        KnownSkill known = *cti_known(world, *link);
        known.skill = cti_exchange_row(stream, KEY_name, cti_table_of_live(kind), known.skill);
        if (!known.skill && stream->name)
            cti_note_change(stream, CT_CHANGE_DROPPED, cti_table_of_live(kind), stream->name, unit, "");
        cti_exchange_fields(stream, &known, KNOWN_FIELDS);
        known.live = exchange_lasting(stream, known.live, kind, unit, known.skill);
        follow_kind(stream, kind, unit, &known);
        if (cti_reads(stream) && known.skill &&
            cti_require(stream, known.level && !cti_find_known(world, *list, known.skill)->skill) &&
            (*link = cti_take_unnumbered(stream, POOL_SKILLS))) {
            known.generation = cti_known(world, *link)->generation;
            *cti_known(world, *link) = known;
        }
        if (*link) link = &cti_known(world, *link)->next;
    }
}

/* A unit learns the skills that an edit has given its kind, which are all that it neither knows nor has forgotten. They
 * stand at level 0 until the reload teaches them. */
static void exchange_forgotten(Stream *stream, uint32_t unit) {
    ct_world *world = stream->world;
    const ct_pack *pack = world->pack;
    Details *details = cti_details(world, unit);
    const RowSpan lists[] = {pack->units[details->kind].skills, pack->units[details->kind].learns};
    if (!cti_is_alive(world, unit)) return;
    for (size_t list = 0; list < sizeof lists / sizeof *lists; list++)
        for (uint32_t i = 0; i < lists[list].count; i++) {
            uint32_t skill = pack->lists[lists[list].first + i].item;
            if (!skill || cti_find_skill(world, unit, skill)->skill) continue;
            if (!cti_reads(stream))
                cti_exchange_row(stream, KEY_forgotten, CT_TABLE_SKILLS, skill);
            else if (cti_has_spare(stream, POOL_SKILLS))
                cti_add_known(world, &details->skills, skill)->needs_slot = !is_in_span(pack, lists[0], skill);
        }
    while (cti_reads(stream)) {
        const KnownSkill *known =
            cti_find_skill(world, unit, cti_exchange_row(stream, KEY_forgotten, CT_TABLE_SKILLS, 0));
        if (!stream->name) break;
        if (known->skill && !known->level) cti_drop_known(world, &details->skills, known);
    }
}

static void exchange_unit(Stream *stream, uint32_t index) {
    ct_world *world = stream->world;
    const ct_pack *pack = world->pack;
    Unit *unit = cti_unit(world, index);
    Details *details = cti_details(world, index);
    details->kind = cti_exchange_row(stream, KEY_name, CT_TABLE_UNITS, details->kind);
    if (!details->kind && stream->name)
        cti_note_change(stream, CT_CHANGE_DROPPED, CT_TABLE_UNITS, stream->name, index, "");
    cti_exchange_fields(stream, unit, UNIT_FIELDS);
    exchange_attributes(stream, index);
    cti_exchange_fields(stream, details, DETAIL_FIELDS);
    details->radius =
        exchange_override(stream, KEY_radius, details->radius, pack->constants[pack->units[details->kind].radius]);
    details->pace = cti_exchange_row(stream, KEY_pace, CT_TABLE_ATTRIBUTES, details->pace);
    details->pace_tag = (uint16_t)cti_exchange_row(stream, KEY_tag, CT_TABLE_TAGS, details->pace_tag);
    details->last_posture.motion = cti_find_motion(
        world, index,
        cti_exchange_row(stream, KEY_motion, CT_TABLE_STRINGS, pack->motions[details->last_posture.motion].name));
    details->self = exchange_lasting(stream, details->self, LIVE_UNIT, index, details->kind);
    exchange_known(stream, KEY_skill, LIVE_SKILL, index, &details->skills);
    exchange_forgotten(stream, index);
    exchange_known(stream, KEY_talent, LIVE_TALENT, index, &details->talents);
    exchange_live_list(stream, KEY_cast, &unit->casts, LIVE_CAST, index);
    exchange_live_list(stream, KEY_buff, &unit->buffs, LIVE_BUFF, index);
    exchange_live_list(stream, KEY_part, &details->parts, LIVE_PART, index);
    cti_exchange_siblings(stream, KEY_timer, &unit->timers, 0);
    cti_exchange_siblings(stream, KEY_tail, &unit->tails, 0);
    unit->next_key = cti_exchange(stream, KEY_next_key, WIRE_BITS, unit->next_key);
}

static void exchange_units(Stream *stream) {
    for (uint32_t unit = 0; (unit = cti_next_saved(stream, KEY_unit, POOL_UNITS, unit)); cti_end_group(stream)) {
        if (cti_reads(stream)) memset(cti_details(stream->world, unit), 0, sizeof(Details));
        exchange_unit(stream, unit);
        if (cti_reads(stream) && cti_unit(stream->world, unit)->flags & UNIT_OWN_CLOCK)
            stream->world->state->has_own_clocks = true;
    }
}

/* ---- The order of things in the world's lists ---- */

static void exchange_families(Stream *stream) {
    ct_world *world = stream->world;
    for (uint32_t parent = 1; !cti_reads(stream) && parent < world->state->pools[POOL_UNITS].high; parent++)
        for (uint32_t child = cti_unit(world, parent)->generation & 1 ? cti_details(world, parent)->children.first : 0;
             child; child = cti_details(world, child)->siblings.next) {
            cti_exchange_record(stream, KEY_parent, POOL_UNITS, parent);
            cti_exchange_record(stream, KEY_child, POOL_UNITS, child);
        }
    for (uint32_t parent; cti_reads(stream) && (parent = cti_exchange_record(stream, KEY_parent, POOL_UNITS, 0));)
        cti_require(stream, cti_set_parent(world, cti_exchange_record(stream, KEY_child, POOL_UNITS, 0), parent));
}

/* `flags` is where each record has `flag`, which says that it is in the chain. */
static void exchange_chain(Stream *stream, Key key, PoolId pool, size_t flags, uint32_t flag, Chain *chain,
                           Links *links, size_t stride) {
    for (uint32_t index = chain->first; (index = cti_exchange_record(stream, key, pool, index));
         index = cti_links(links, stride, index)->next) {
        uint32_t *marks = (uint32_t *)(stream->world->records[pool] + index * cti_record_size(pool) + flags);
        if (!cti_reads(stream) || !cti_require(stream, !(*marks & flag))) continue;
        *marks |= flag;
        cti_chain_append(chain, links, stride, index);
    }
}

static void exchange_lists(Stream *stream) {
    ct_world *world = stream->world;
    WorldState *state = world->state;
    uint32_t keeper = exchange_lasting(stream, cti_task(world, state->start)->live, LIVE_WORLD, 0, 0);
    state->start = cti_live(world, keeper)->root;
    exchange_live_list(stream, KEY_part, &state->parts, LIVE_PART, 0);
    exchange_families(stream);
    exchange_chain(stream, KEY_moving, POOL_UNITS, offsetof(Unit, flags), UNIT_MOVING, MOVING_UNITS(world));
    exchange_chain(stream, KEY_tested, POOL_BOXES, offsetof(Box, flags), BOX_TESTED, TESTED_BOXES(world));
    exchange_chain(stream, KEY_due, POOL_BOXES, offsetof(Box, flags), BOX_DUE, DUE_BOXES(world));
    cti_exchange_lingering(stream);
}

/* ---- The world ---- */

static const SavedField WORLD_FIELDS[] = {
    SAVED(WorldState, seed, BITS),
    SAVED(WorldState, random, BITS),
    SAVED(WorldState, age, COUNT64),
    SAVED(WorldState, units_spawned, COUNT64),
    SAVED(WorldState, lives_begun, COUNT64),
    SAVED(WorldState, inputs, COUNT64),
    SAVED(WorldState, openings, COUNT32),
    SAVED(WorldState, first_unstarted, COUNT64),
    SAVED_CHOICE(WorldState, has_late_work, 1),
    {KEY_instants, FIELD_COUNT32, offsetof(WorldState, timers.instants), 0},
    {KEY_instants_until, FIELD_TIME, offsetof(WorldState, timers.instants_until), 0},
    {0}};

static void exchange_counters(Stream *stream) {
    cti_exchange_fields(stream, stream->world->state, WORLD_FIELDS);
    exchange_handles(stream, KEY_units, POOL_UNITS);
    exchange_handles(stream, KEY_effects, POOL_LIVES);
    exchange_handles(stream, KEY_tasks, POOL_TASKS);
    exchange_handles(stream, KEY_boxes, POOL_BOXES);
}

void cti_exchange_world(Stream *stream) {
    WorldState *state = stream->world->state;
    state->now = cti_exchange_integer(stream, KEY_now, state->now, 0, CT_FOREVER - 1);
    if (cti_reads(stream)) state->timers.slot = state->now >> WHEEL_SHIFT;
    (stream->is_for_comparing ? exchange_units : exchange_counters)(stream);
    exchange_lives(stream);
    cti_exchange_tasks(stream);
    cti_exchange_boxes(stream);
    (stream->is_for_comparing ? exchange_counters : exchange_units)(stream);
    exchange_lists(stream);
    if (!cti_reads(stream)) cti_end_group(stream);
    cti_require(stream, stream->next.wire == WIRE_END && stream->at == stream->capacity);
}
