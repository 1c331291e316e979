/* Records a world: each input at its place in its instant, each answer of the game, and a digest of each instant. */
#include "tape.h"

enum { FIRST_CAPACITY = 4096 };

static bool is_recording(const ct_world *world) { return world->tape && !world->tape->is_playing; }

static void begin_entry(ct_world *world, unsigned kind) { cti_put_entry(world, kind, world->tape->mark.played); }

/* Says how far the instant has been finished since the entry before. */
static void record_place(ct_world *world) {
    TapeMark *mark = &world->tape->mark;
    if (mark->is_finished) begin_entry(world, TAPE_FINISH);
    if (mark->rounds) begin_entry(world, TAPE_ROUNDS), cti_put_number(world, mark->rounds);
    mark->is_finished = false;
    mark->rounds = 0;
}

static void record_digests(ct_world *world, TapeEntry kind) {
    Digests *digests = &world->tape->mark.digests;
    unsigned aspects = cti_changed_aspects(world);
    if (kind == TAPE_CHECK && !aspects) return;
    begin_entry(world, kind);
    cti_put_byte(world, aspects);
    for (int aspect = 0; aspect < ASPECT_COUNT; aspect++) {
        if (!(aspects >> aspect & 1)) continue;
        uint32_t digest = cti_short_digest(digests->now[aspect]);
        for (int byte = 0; byte < DIGEST_BYTES; byte++) cti_put_byte(world, digest >> 8 * byte);
        digests->checked[aspect] = digests->now[aspect];
    }
}

void cti_record_input(ct_world *world, InputKind kind, const ct_value *data, const ct_value *arguments) {
    if (!is_recording(world)) return;
    record_place(world);
    begin_entry(world, kind);
    cti_put_arguments(world, cti_input_letters(kind), arguments, data);
}

/* What an input finishes by itself, with the callbacks held back, it will finish again in playback. */
static bool is_between_inputs(const ct_world *world) { return is_recording(world) && !world->outbox.calling_back; }

void cti_record_round(ct_world *world) {
    if (is_between_inputs(world)) world->tape->mark.rounds++;
}

void cti_record_finish(ct_world *world) {
    if (!is_between_inputs(world)) return;
    world->tape->mark.is_finished = true;
    world->tape->mark.rounds = 0;
}

void cti_record_instant(ct_world *world) {
    world->tape->mark.is_finished = false;
    record_digests(world, TAPE_CHECK);
}

void cti_record_mention(ct_world *world, uint32_t table, uint32_t id) {
    begin_entry(world, TAPE_MENTION);
    cti_put_number(world, table);
    cti_put_id(world, table, id);
}

void cti_record_answer(ct_world *world, uint32_t query, const ct_value *answer) {
    begin_entry(world, answer ? TAPE_ANSWER : TAPE_NO_ANSWER);
    cti_put_id(world, CT_TABLE_QUERIES, query);
    if (answer) cti_put_value(world, world->pack->queries[query].result, answer);
}

static void record_save(ct_world *world) {
    size_t size;
    ct_save(world, NULL, 0, &size);
    cti_put_number(world, size);
    unsigned char *room = cti_put_room(world, size);
    if (room) ct_save(world, room, size, &size);
}

/* The digests are still those of the state that has gone. */
void cti_record_load(ct_world *world) {
    record_place(world);
    record_digests(world, TAPE_LOAD);
    record_save(world);
}

ct_result ct_record(ct_world *world, bool records) {
    if (!world) return CT_ERROR_ARGUMENT;
    if (world->outbox.in_query) return CT_ERROR_BUSY;
    if (cti_is_playing(world) || (records && world->link)) return CT_REFUSED;
    if (!records) {
        cti_drop_tape(world);
        return CT_OK;
    }
    if (!cti_new_tape(world, world->pack->counts[CT_TABLE_STRINGS], FIRST_CAPACITY)) return CT_ERROR_MEMORY;
    memset(cti_put_room(world, REPLAY_HEADER_SIZE), 0, REPLAY_HEADER_SIZE);
    cti_put_number(world, world->state->seed);
    cti_put_number(world, (uint64_t)world->step);
    cti_put_number(world, world->fuel);
    const uint32_t *room = world->capacities;
    const uint32_t capacities[] = {room[POOL_UNITS], room[POOL_SKILLS], room[POOL_LIVES], room[POOL_TASKS],
                                   room[POOL_HOLDS], room[POOL_BOXES],  world->max_cells};
    for (size_t i = 0; i < sizeof capacities / sizeof *capacities; i++) cti_put_number(world, capacities[i]);
    if (world->has_begun)
        record_save(world);
    else
        cti_put_number(world, 0);
    for (uint32_t id = 1; id < world->pack->counts[CT_TABLE_ATTRIBUTES]; id++) {
        cti_record_mention(world, CT_TABLE_ATTRIBUTES, id);
        world->tape->weights[id] = world->tape->hashes[world->pack->attributes[id].name];
    }
    cti_witness_all(world);
    if (!world->tape->is_lost) return CT_OK;
    cti_drop_tape(world);
    return CT_ERROR_MEMORY;
}

static void set_header_field(unsigned char *bytes, uint64_t value) {
    for (int byte = 0; byte < 8; byte++) bytes[byte] = (unsigned char)(value >> 8 * byte);
}

ct_result ct_get_recording(const ct_world *readable, void *buffer, size_t capacity, size_t *size) {
    ct_result result = cti_begin_writing(readable, buffer, capacity, size);
    if (result != CT_OK) return result;
    if (!is_recording(readable)) return CT_ERROR_ARGUMENT;
    /* The end is written on the tape, which is no part of the world, and is then taken back. */
    ct_world *world = (ct_world *)readable;
    Tape *tape = world->tape;
    cti_changed_aspects(world);
    TapeMark before = tape->mark;
    record_place(world);
    record_digests(world, TAPE_END);
    size_t length = tape->mark.head.at;
    tape->mark = before;
    if (tape->is_lost) return CT_ERROR_MEMORY;
    *size = length;
    if (!buffer || length > capacity) return CT_ERROR_FULL;
    unsigned char *bytes = memcpy(buffer, tape->bytes, length);
    memcpy(bytes, CT_REPLAY_MAGIC, CT_MAGIC_SIZE);
    set_header_field(bytes + 16, CT_REPLAY_VERSION | (uint64_t)CT_RULES_VERSION << 32);
    set_header_field(bytes + 24, length);
    set_header_field(bytes + 8, cti_checksum(bytes + CT_CHECKSUM_END, length - CT_CHECKSUM_END));
    return CT_OK;
}
