/* Opens a forged replay, with its own pack or an edited one, plays it, seeks in it, and takes the fight over. */
#include "support/game.h"
#include "support/shelf.h"
#include "vm/replay/tape.h"

#include <stdlib.h>

/* Some begin with a save, and some have one in the middle. */
static Blob make_seed(uint64_t choice) {
    ct_world_options options = small_world(choice, false);
    ct_world *world;
    Game game;
    if (ct_world_create(pack_of_choice(choice), &options, &world) != CT_OK) return (Blob){0};
    join_game(&game, world, choice);
    if (!draw(&game.chance, 6)) populate(&game);
    ct_record(world, true);
    populate(&game);
    Blob save = draw(&game.chance, 6) ? (Blob){0} : keep_game(&game, ct_save);
    play_rounds(&game, 12);
    if (save.size) load_game(&game, save);
    play_rounds(&game, 12);
    Blob replay = keep_game(&game, ct_get_recording);
    free(save.bytes);
    ct_world_destroy(world);
    return replay;
}

int LLVMFuzzerInitialize(int *count, char ***arguments) {
    open_shelf(*count, *arguments, 2, make_seed);
    return 0;
}

static Blob mended_replay(const uint8_t *data, size_t size) {
    Blob replay = copy_blob(data, size);
    for (uint8_t *save = replay.bytes, *end = save + size; end - save >= SAVE_HEADER_SIZE; save++) {
        if (*save != (uint8_t)*CT_SAVE_MAGIC || memcmp(save, CT_SAVE_MAGIC, CT_MAGIC_SIZE) != 0) continue;
        uint64_t stated = cti_read_long(save + AT_SIZE);
        if (stated >= SAVE_HEADER_SIZE && stated <= (uint64_t)(end - save)) mend_checksum(save, (size_t)stated);
    }
    put_integer(replay.bytes + AT_SIZE, size, 8);
    mend_checksum(replay.bytes, size);
    return replay;
}

static void watch(Game *game, ct_time span) {
    pass_time(game, span);
    look_around(game);
    const ct_playback *playback = ct_get_playback(game->world);
    INSIST(playback && playback->played >= 0 && playback->played <= playback->length);
    INSIST(!playback->missing || strlen(playback->missing) + strlen(playback->missing_kind));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < FORGED_HEADER_SIZE) return 0;
    uint64_t choice = cti_read_long(data + AT_CHOICE), chance = choice;
    const ct_pack *pack = draw(&chance, 5) ? pack_of_choice(choice) : edited_pack_of_choice(choice);
    const char *problem = NULL;
    ct_replay_options options = {.size = sizeof options, .allocator = fuzzers_allocator(), .problem = &problem};
    ct_world *world;
    Blob replay = mended_replay(data, size);
    ct_result result = ct_replay_open(pack, replay.bytes, size, &options, &world);
    free(replay.bytes);
    INSIST(result == CT_OK ? world != NULL : !world && problem);
    if (world) {
        Game game;
        /* Some of the packs loop without end on purpose, which only takes longer with more fuel. */
        if (world->fuel > 1000) world->fuel = 1000;
        join_game(&game, world, choice);
        watch(&game, CT_SECOND / 3);
        Blob snapshot = draw(&chance, 4) ? (Blob){0} : keep_game(&game, ct_snapshot);
        watch(&game, draw(&chance, 4) ? 4 * CT_SECOND : CT_SECOND / 2);
        if (snapshot.size) {
            INSIST(ct_restore(world, snapshot.bytes, snapshot.size) == CT_OK);
            watch(&game, CT_SECOND / 2);
        }
        free(snapshot.bytes);
        INSIST(ct_take_over(world) == CT_OK);
        play_rounds(&game, 4);
        ct_world_destroy(world);
    }
    INSIST(!bytes_allocated());
    return 0;
}

/* The world's options are a piece, and so is each entry. */
static bool split_replay(const uint8_t *data, size_t size, Pieces *pieces) {
    enum { WORLD_OPTIONS = 10 };
    if (size < FORGED_HEADER_SIZE) return false;
    TapeReader reader = {.bytes = data, .size = size, .head.at = REPLAY_HEADER_SIZE};
    for (int i = 0; i < WORLD_OPTIONS; i++) cti_get_number(&reader);
    add_piece(pieces, REPLAY_HEADER_SIZE, reader.head.at);
    cti_get_save(&reader, &(size_t){0});
    for (unsigned kind = TAPE_CHECK; kind != TAPE_END && !reader.is_broken;) {
        size_t start = reader.head.at;
        kind = cti_get_entry(&reader);
        cti_get_contents(&reader, kind, &(Reading){0}, NULL);
        /* Digests and names are most of the entries, and decide nothing. */
        if ((kind != TAPE_CHECK && kind != TAPE_MENTION) || start % 8 == 0) add_piece(pieces, start, reader.head.at);
    }
    return !reader.is_broken && reader.head.at == size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    uint64_t chance = (uint64_t)seed << 32;
    if (size >= FORGED_HEADER_SIZE && !draw(&chance, 16)) data[AT_CHOICE + 1] ^= (uint8_t)draw(&chance, 256);
    for (uint32_t count = 1 + draw(&chance, 4); count; count--)
        size = mutate_pieces(data, size, capacity, &chance, split_replay);
    return size;
}
