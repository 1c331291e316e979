/* Loads a forged save, into a world of its own pack or of an edited one, plays on, and saves again. */
#include "support/game.h"
#include "support/shelf.h"
#include "vm/keeping/keeping.h"

#include <stdlib.h>

static bool begin_game(Game *game, const ct_pack *pack, uint64_t choice, bool is_tight) {
    ct_world_options options = small_world(choice, is_tight);
    ct_world *world;
    if (ct_world_create(pack, &options, &world) != CT_OK) return false;
    join_game(game, world, choice);
    return true;
}

static Blob make_seed(uint64_t choice) {
    Game game;
    if (!begin_game(&game, pack_of_choice(choice), choice, false)) return (Blob){0};
    populate(&game);
    play_rounds(&game, (int)draw(&game.chance, 10));
    give_some_input(&game);
    /* A blow that is stopped leaves its hooks lingering, and only until the next instant. */
    const WorldState *state = game.world->state;
    for (uint32_t frames = draw(&game.chance, 2) ? 30 : 0; frames && !state->lingering.first; frames--) {
        press_something(&game, some_unit(&game));
        pass_time(&game, game.world->step);
        ct_stop(game.world, cti_unit_value(game.world, cti_box(game.world, state->tested.first)->unit).unit, 0);
    }
    Blob save = keep_game(&game, ct_save);
    ct_world_destroy(game.world);
    return save;
}

int LLVMFuzzerInitialize(int *count, char ***arguments) {
    open_shelf(*count, *arguments, 3, make_seed);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < FORGED_HEADER_SIZE) return 0;
    uint64_t choice = cti_read_long(data + AT_CHOICE), chance = choice;
    const ct_pack *pack = draw(&chance, 4) ? pack_of_choice(choice) : edited_pack_of_choice(choice);
    Game game;
    if (!begin_game(&game, pack, choice, !draw(&chance, 16))) return 0;
    if (!draw(&chance, 8)) ct_record(game.world, true);
    if (!draw(&chance, 4)) populate(&game);
    Blob save = mended_copy(data, size, 8);
    bool has_loaded = load_game(&game, save);
    free(save.bytes);
    play_rounds(&game, has_loaded ? 8 : 0);
    if (has_loaded && !draw(&chance, 2)) {
        save = keep_game(&game, ct_save);
        if (save.size) load_game(&game, save);
        free(save.bytes);
    }
    /* What closes is what most trusts its links. */
    for (int count = has_loaded ? 6 : 0; count; count--) ct_despawn(game.world, some_unit(&game));
    pass_time(&game, CT_SECOND / 2);
    look_around(&game);
    ct_world_destroy(game.world);
    INSIST(!bytes_allocated());
    return 0;
}

/* ---- Mutating ---- */

/* Each field is a piece, and so is each group with all that is in it. */
static bool split_save(const uint8_t *data, size_t size, Pieces *pieces) {
    if (size < FORGED_HEADER_SIZE) return false;
    Stream stream = {.mode = STREAM_READS, .bytes = (unsigned char *)data, .at = SAVE_HEADER_SIZE, .capacity = size};
    size_t opened[4 * CT_MAX_TYPE_DEPTH], depth = 0;
    while (stream.result == CT_OK && depth < sizeof opened / sizeof *opened) {
        size_t start = stream.at;
        cti_next_token(&stream);
        if (stream.next.wire == WIRE_END && !depth) return stream.result == CT_OK && stream.at == size;
        if (stream.next.wire == WIRE_GROUP)
            opened[depth++] = start;
        else
            add_piece(pieces, stream.next.wire == WIRE_END ? opened[--depth] : start, stream.at);
    }
    return false;
}

/* A field that is zero is left out. Keys are mostly numbered in the order in which they are written, so one that is
 * missing after a field most likely has a key a little higher. */
static size_t add_field(Blob input, size_t capacity, uint64_t *chance) {
    static Pieces pieces;
    pieces.count = 0;
    if (!split_save(input.bytes, input.size, &pieces) || !pieces.count) return input.size;
    size_t piece = draw(chance, pieces.count);
    Stream model = {.mode = STREAM_READS, .bytes = input.bytes, .at = pieces.starts[piece], .capacity = input.size};
    cti_next_token(&model);
    bool follows = draw(chance, 2);
    uint32_t distance = 1 + draw(chance, 1 + draw(chance, 12));
    uint32_t key = !draw(chance, 6) ? draw(chance, KEY_COUNT)
                   : follows        ? model.next.key + distance
                                    : model.next.key - distance;
    uint8_t bytes[16];
    Stream field = {.mode = STREAM_WRITES, .bytes = bytes, .capacity = sizeof bytes};
    if (!key || key >= KEY_COUNT) return input.size;
    if (draw(chance, 8))
        cti_exchange(&field, (Key)key, WIRE_INTEGER, draw(chance, 3) ? 1 : odd_integer(chance, 1));
    else
        cti_exchange_number(&field, (Key)key, odd_number(chance));
    size_t at = follows ? pieces.ends[piece] : pieces.starts[piece];
    return splice(input, capacity, at, at, bytes, field.at);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    uint64_t chance = (uint64_t)seed << 32;
    if (size >= FORGED_HEADER_SIZE && !draw(&chance, 6))
        data[AT_CHOICE + 1 + draw(&chance, 7)] ^= (uint8_t)draw(&chance, 256);
    do
        size = draw(&chance, 3) ? mutate_pieces(data, size, capacity, &chance, split_save)
                                : add_field((Blob){data, size}, capacity, &chance);
    while (!draw(&chance, 3));
    return size;
}
