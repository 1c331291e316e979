/* Saving, loading and the checksum: the calls, and the header of a save. */
#include "../replay/tape.h"
#include "keeping.h"

enum { AT_VERSION = 16, AT_SIZE = 24 };

ct_result cti_begin_writing(const ct_world *world, const void *buffer, size_t capacity, size_t *size) {
    if (size) *size = 0;
    if (!world || !size || (capacity && !buffer)) return CT_ERROR_ARGUMENT;
    return world->outbox.in_query ? CT_ERROR_BUSY : CT_OK;
}

static void put_long(unsigned char *at, uint64_t value) {
    for (int i = 0; i < 8; i++) at[i] = (unsigned char)(value >> 8 * i);
}

ct_result ct_save(const ct_world *world, void *buffer, size_t capacity, size_t *size) {
    ct_result result = cti_begin_writing(world, buffer, capacity, size);
    if (result != CT_OK) return result;
    Stream stream = {(ct_world *)world, STREAM_WRITES, buffer, SAVE_HEADER_SIZE, capacity, .result = CT_OK};
    cti_exchange(&stream, KEY_pack, WIRE_BITS, world->pack->checksum);
    cti_exchange_world(&stream);
    *size = stream.at;
    if (!buffer || stream.at > capacity) return CT_ERROR_FULL;
    memcpy(stream.bytes, CT_SAVE_MAGIC, CT_MAGIC_SIZE);
    put_long(stream.bytes + AT_VERSION, (uint64_t)CT_RULES_VERSION << 32 | CT_SAVE_VERSION);
    put_long(stream.bytes + AT_SIZE, stream.at);
    put_long(stream.bytes + CT_MAGIC_SIZE, cti_checksum(stream.bytes + CT_CHECKSUM_END, stream.at - CT_CHECKSUM_END));
    return CT_OK;
}

uint64_t ct_checksum(const ct_world *world) {
    Stream stream = {(ct_world *)world, STREAM_HASHES, .result = CT_OK};
    if (world) cti_exchange_world(&stream);
    return stream.hash;
}

static bool check_save_header(Stream *stream) {
    const unsigned char *bytes = stream->bytes;
    size_t size = stream->capacity;
    if (memcmp(bytes, CT_SAVE_MAGIC, size < CT_MAGIC_SIZE ? size : CT_MAGIC_SIZE) != 0)
        return cti_refuse(stream, CT_ERROR_DATA, "it does not start as a save does");
    if (size < SAVE_HEADER_SIZE || size < cti_read_long(bytes + AT_SIZE))
        return cti_refuse(stream, CT_ERROR_DATA, "it is cut short");
    if (size > cti_read_long(bytes + AT_SIZE)) return cti_refuse(stream, CT_ERROR_DATA, "it has bytes after its end");
    if (cti_read_long(bytes + CT_MAGIC_SIZE) != cti_checksum(bytes + CT_CHECKSUM_END, size - CT_CHECKSUM_END))
        return cti_refuse(stream, CT_ERROR_DATA, "its checksum does not match, so it is damaged");
    uint64_t versions = cti_read_long(bytes + AT_VERSION);
    if ((uint32_t)versions > CT_SAVE_VERSION || versions >> 32 > CT_RULES_VERSION)
        return cti_refuse(stream, CT_ERROR_VERSION, "it is from a later version of Cantrip");
    return true;
}

static void empty_world(ct_world *world) {
    memset(world->state, 0, sizeof *world->state);
    memset(world->listeners, 0, world->pack->counts[CT_TABLE_EVENTS] * sizeof *world->listeners);
    for (PoolId pool = 0; pool < POOL_COUNT; pool++) world->state->pools[pool].high = 1;
    world->state->cells_high = 1;
    world->scratch.looked = 0;
    world->index.cell_size = 0;
}

/* The save is read into the world itself, which a snapshot puts back if it turns out not to be sound. */
static void read_save(Stream *stream) {
    ct_world *world = stream->world;
    Tray former = {0};
    size_t size;
    ct_snapshot(world, NULL, 0, &size);
    if (!cti_add_to_tray(stream, &former, size)) return;
    ct_snapshot(world, former.bytes, size, &size);
    empty_world(world);
    cti_next_token(stream);
    stream->is_other_pack = cti_exchange(stream, KEY_pack, WIRE_BITS, 0) != world->pack->checksum;
    cti_exchange_world(stream);

    cti_relink(stream);
    cti_add_missing_roots(stream);
    if (stream->result == CT_OK)
        cti_state_replaced(world);
    else
        cti_put_back(world, former.bytes);
    cti_free_tray(world, &former);
}

static ct_result finish_load(Stream *stream, const ct_load_options *options) {
    ct_world *world = stream->world;
    world->outbox.history.tray.size = world->outbox.history.doubted = 0;
    if (!stream->is_other_pack) return CT_OK;
    cti_begin_input(world);
    cti_reload(stream);
    world->outbox.in_query = true;
    for (size_t at = 0; options->changed && at < stream->changes.size; at += sizeof(ct_change))
        options->changed((const ct_change *)(stream->changes.bytes + at), options->user);
    world->outbox.in_query = false;
    return cti_end_input(world, CT_OK);
}

ct_result ct_load(ct_world *world, const void *save, size_t size, const ct_load_options *options) {
    ct_load_options chosen;
    Stream stream = {world, STREAM_READS, (unsigned char *)save, SAVE_HEADER_SIZE, size, .result = CT_OK};
    if (!cti_read_options(&chosen, sizeof chosen, options) || !world || !save)
        cti_refuse(&stream, CT_ERROR_ARGUMENT, "an argument is not valid");
    else if (world->outbox.in_query || world->outbox.calling_back)
        cti_refuse(&stream, CT_ERROR_BUSY, "it is not allowed from inside a callback");
    else if (world->link)
        cti_refuse(&stream, CT_ERROR_BUSY, "the world has a server or a client: destroy that first");
    else if (cti_keeps_inputs_out(world))
        cti_refuse(&stream, CT_REFUSED, "the world is playing a replay");
    Tape *tape = stream.result == CT_OK ? cti_lift_tape(world) : NULL;
    if (stream.result == CT_OK && check_save_header(&stream)) read_save(&stream);
    if (chosen.problem) *chosen.problem = stream.problem;
    ct_result result = stream.result == CT_OK ? finish_load(&stream, &chosen) : stream.result;
    cti_put_tape_back(world, tape, stream.result == CT_OK);
    cti_free_tray(world, &stream.changes);
    cti_free_tray(world, &stream.orphans);
    return result;
}
