/* Checks a replay's bytes, and makes the world that plays it. */
#include "tape.h"

#include <stdlib.h>

/* A replay names its own fuel and capacities, so a few bytes could ask for any amount of time or memory. */
enum { MOST_REPLAYED_FUEL = 1 << 24, LARGEST_REPLAYED_BLOCK = 1 << 30 };

/* For a game that has no allocator of its own to say how much is too much. */
static void *allocate_within_reason(void *user, size_t size) {
    (void)user;
    return size <= LARGEST_REPLAYED_BLOCK ? malloc(size) : NULL;
}

static ct_result refuse_replay(const char **problem, ct_result result, const char *text) {
    *problem = text;
    return result;
}

static ct_result check_replay_header(const unsigned char *bytes, size_t size, const char **problem) {
    if (!size) return refuse_replay(problem, CT_ERROR_DATA, "it is empty");
    if (size >= CT_MAGIC_SIZE && memcmp(bytes, CT_PACK_MAGIC, CT_MAGIC_SIZE) == 0)
        return refuse_replay(problem, CT_ERROR_DATA, "it is a pack, not a replay");
    if (memcmp(bytes, CT_REPLAY_MAGIC, size < CT_MAGIC_SIZE ? size : CT_MAGIC_SIZE) != 0)
        return refuse_replay(problem, CT_ERROR_DATA,
                             size > 4 && memcmp(bytes, CT_REPLAY_MAGIC, 4) == 0
                                 ? "its line ends have been changed, as if it were text"
                                 : "it does not start as a replay does");
    if (size < REPLAY_HEADER_SIZE || size < cti_read_long(bytes + 24))
        return refuse_replay(problem, CT_ERROR_DATA, "it is cut short");
    if (size > cti_read_long(bytes + 24)) return refuse_replay(problem, CT_ERROR_DATA, "it has bytes after its end");
    if (cti_read_long(bytes + 8) != cti_checksum(bytes + CT_CHECKSUM_END, size - CT_CHECKSUM_END))
        return refuse_replay(problem, CT_ERROR_DATA, "its checksum does not match, so it is damaged");
    uint64_t versions = cti_read_long(bytes + 16);
    if ((uint32_t)versions > CT_REPLAY_VERSION || versions >> 32 > CT_RULES_VERSION)
        return refuse_replay(problem, CT_ERROR_VERSION, "it is from a later version of Cantrip");
    return CT_OK;
}

static void get_world_options(TapeReader *reader, ct_world_options *options) {
    uint32_t *const counts[] = {&options->fuel,      &options->max_units, &options->max_skills, &options->max_effects,
                                &options->max_tasks, &options->max_holds, &options->max_boxes,  &options->max_cells};
    options->seed = cti_get_number(reader);
    options->step = (ct_value){.bits = cti_get_number(reader)}.time;
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        uint64_t count = cti_get_number(reader);
        reader->is_broken |= !count || count > UINT32_MAX;
        *counts[i] = (uint32_t)count;
    }
    if (options->fuel > MOST_REPLAYED_FUEL) options->fuel = MOST_REPLAYED_FUEL;
}

/* Reads every entry. With a world, it also notes what playback must know from the start. */
static void survey_replay(TapeReader *reader, const ct_world *world) {
    for (unsigned kind = TAPE_CHECK; kind != TAPE_END && !reader->is_broken;) {
        Reading reading;
        kind = cti_get_entry(reader);
        reader->world = kind == TAPE_MENTION || kind == INPUT_START_SCRIPT ? world : NULL;
        reader->misfits = false;
        cti_get_contents(reader, kind, &reading, NULL);
        if (!world || !reader->world) continue;
        Tape *tape = world->tape;
        const ct_value *a = reading.arguments;
        if (kind == INPUT_START_SCRIPT) {
            if (cti_is_id(world->pack, CT_TABLE_SCRIPTS, a->bits)) tape->script = (uint32_t)a->bits;
        } else if (a->bits == CT_TABLE_ATTRIBUTES && cti_is_id(world->pack, CT_TABLE_ATTRIBUTES, a[1].bits)) {
            tape->weights[a[1].bits] = tape->hashes[world->pack->attributes[a[1].bits].name];
        } else if (a->bits == CT_TABLE_ATTRIBUTES && reader->misfits && !tape->lost_attribute) {
            tape->lost_attribute = reader->missing;
        }
    }
    reader->is_broken |= reader->head.at != reader->size;
}

/* `whole` has been read to its end, from `first`. */
static bool mount_replay(ct_world *world, const TapeReader *whole, TapeHead first) {
    if (!cti_new_tape(world, whole->head.names, whole->size)) return false;
    Tape *tape = world->tape;
    memcpy(tape->bytes, whole->bytes, whole->size);
    tape->size = whole->size;
    tape->is_playing = true;
    tape->play_back = cti_play_tape;
    tape->mark.head = tape->mark.answers = first;
    tape->mark.history = cti_read_long(tape->bytes + 8);
    tape->playback.length = whole->head.played;
    survey_replay(&(TapeReader){.bytes = tape->bytes, .size = tape->size, .head = first, .names = tape->names}, world);
    cti_witness_all(world);
    world->has_begun = true;
    return true;
}

ct_result ct_replay_open(const ct_pack *pack, const void *bytes, size_t size, const ct_replay_options *options,
                         ct_world **made) {
    ct_replay_options chosen;
    const char *unread;
    bool valid = cti_read_options(&chosen, sizeof chosen, options), has_allocator = chosen.allocator.allocate;
    valid = valid && cti_complete_allocator(&chosen.allocator);
    if (!has_allocator) chosen.allocator.allocate = allocate_within_reason;
    const char **problem = chosen.problem ? chosen.problem : &unread;
    if (made) *made = NULL;
    if (!valid || !pack || !made || (size && !bytes))
        return refuse_replay(problem, CT_ERROR_ARGUMENT, ct_result_text(CT_ERROR_ARGUMENT));
    ct_result result = check_replay_header(bytes, size, problem);
    if (result != CT_OK) return result;

    TapeReader reader = {.bytes = bytes, .size = size, .head.at = REPLAY_HEADER_SIZE};
    ct_world_options recorded = {
        .size = sizeof recorded, .allocator = chosen.allocator, .outbox_limit = chosen.outbox_limit};
    get_world_options(&reader, &recorded);
    size_t save_size;
    cti_get_save(&reader, &save_size);
    TapeHead first = reader.head;
    survey_replay(&reader, NULL);
    if (reader.is_unknown)
        return refuse_replay(problem, CT_ERROR_VERSION, "it has an input from a later version of Cantrip");
    if (reader.is_broken) return refuse_replay(problem, CT_ERROR_DATA, "its entries are not sound");

    ct_world *world;
    result = ct_world_create(pack, &recorded, &world);
    if (result == CT_ERROR_ARGUMENT) return refuse_replay(problem, CT_ERROR_DATA, "its world's options are not sound");
    if (result == CT_ERROR_MEMORY && !has_allocator)
        return refuse_replay(problem, result, "its world needs more than 1 GiB, or more memory than there is");
    if (result == CT_OK && !mount_replay(world, &reader, first)) result = CT_ERROR_MEMORY;
    *problem = result == CT_ERROR_SCRIPT ? "the first value of a world's variable faulted" : ct_result_text(result);
    if (result == CT_OK && save_size)
        result = cti_play_save(world, world->tape->bytes + first.at - save_size, save_size, problem);
    if (result == CT_OK)
        *made = world;
    else
        ct_world_destroy(world);
    return result;
}
