/* Loads a forged pack, and plays it in every way: alone, kept and put back, recorded, and served to a client. */
#include "support/game.h"
#include "vm/replay/tape.h"

#include <stdlib.h>

/* What the manual says that a loaded pack takes at most. */
enum { BYTES_FOR_EACH_BYTE = 64, BYTES_BESIDES = 17 << 20 };

static ct_pack *load_forged(const uint8_t *data, size_t size) {
    const char *problem = NULL;
    ct_pack *pack = NULL;
    if (size < FORGED_HEADER_SIZE) return NULL;
    Blob blob = mended_copy(data, size, 4);
    ct_pack_options options = {.size = sizeof options, .allocator = fuzzers_allocator(), .problem = &problem};
    ct_result result = ct_pack_load(blob.bytes, size, &options, &pack);
    free(blob.bytes);
    INSIST(result != CT_ERROR_MEMORY && (result == CT_OK) == (pack != NULL) && !pack != !problem);
    INSIST(bytes_allocated() <= BYTES_FOR_EACH_BYTE * size + BYTES_BESIDES);
    return pack;
}

/* ---- Playing ---- */

static void keep_and_play(Game *game) {
    bool saves = draw(&game->chance, 2);
    Blob kept = keep_game(game, saves ? ct_save : ct_snapshot);
    play_rounds(game, 4);
    if (kept.size && saves) load_game(game, kept);
    if (kept.size && !saves) INSIST(ct_restore(game->world, kept.bytes, kept.size) == CT_OK);
    free(kept.bytes);
    play_rounds(game, 8);
}

static void watch_replay(const ct_pack *pack, const Game *recorded) {
    Blob replay = keep_game(recorded, ct_get_recording);
    ct_replay_options options = {.size = sizeof options, .allocator = fuzzers_allocator()};
    ct_world *world;
    if (ct_replay_open(pack, replay.bytes, replay.size, &options, &world) == CT_OK) {
        Game game;
        join_game(&game, world, recorded->chance);
        /* One step of a fight that has used up its effort may be very long. */
        if (recorded->effort > 0) pass_time(&game, 2 * CT_SECOND);
        look_around(&game);
        ct_world_destroy(world);
    }
    free(replay.bytes);
}

static void carry_to_client(uint32_t peer, const void *bytes, size_t size, void *client) {
    (void)peer;
    ct_client_receive(*(ct_client **)client, bytes, size);
}

static void carry_to_server(uint32_t peer, const void *bytes, size_t size, void *server) {
    (void)peer;
    ct_server_receive(server, 1, bytes, size);
}

static void serve(const ct_pack *pack, Game *host, const ct_world_options *options) {
    ct_world *world;
    ct_server *server;
    ct_client *client;
    Game guest;
    if (ct_world_create(pack, options, &world) != CT_OK) return;
    join_game(&guest, world, host->chance);
    ct_server_options serving = {.size = sizeof serving, .send = carry_to_client, .user = &client, .max_peers = 1};
    INSIST(ct_server_create(host->world, &serving, &server) == CT_OK);
    ct_client_options joining = {.size = sizeof joining, .send = carry_to_server, .user = server};
    INSIST(ct_client_create(world, &joining, &client) == CT_OK);
    ct_server_connect(server, 1), ct_client_connect(client);
    for (int round = 0; round < 10 && host->effort > 0 && guest.effort > 0; round++) {
        ct_server_control(server, some_unit(host), 1);
        press_something(&guest, some_unit(&guest));
        ct_client_flush(client), ct_server_flush(server);
        give_some_input(host);
        pass_time(host, CT_SECOND / 8), pass_time(&guest, CT_SECOND / 8);
    }
    look_around(host), look_around(&guest);
    ct_client_destroy(client), ct_server_destroy(server);
    ct_world_destroy(world);
}

static void play(const ct_pack *pack, uint64_t choice) {
    enum { RECORDS, SERVES, KEEPS, WAYS = 5 };
    ct_world_options options = small_world(choice, choice % 8 == 0);
    ct_world *world;
    Game game;
    if (ct_world_create(pack, &options, &world) != CT_OK) return;
    join_game(&game, world, choice);
    uint32_t way = draw(&game.chance, WAYS);
    if (way == RECORDS) ct_record(world, true);
    populate(&game);
    play_rounds(&game, way == SERVES ? 2 : 10);
    if (way == SERVES) serve(pack, &game, &options);
    if (way != SERVES) keep_and_play(&game);
    if (way == RECORDS) watch_replay(pack, &game);
    ct_world_destroy(world);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ct_pack *pack = load_forged(data, size);
    if (!pack) return 0;
    ct_find(pack, CT_KIND_UNIT, ct_name(pack, CT_KIND_UNIT, 1));
    ct_signature(pack);
    play(pack, cti_read_long(data + AT_CHOICE));
    ct_pack_destroy(pack);
    INSIST(!bytes_allocated());
    return 0;
}

/* ---- Mutating. It changes a loaded pack, so that it can ask the verifier, and keep most changes only if they pass
 * ---- */

static uint32_t some_row(const ct_pack *pack, Table table, uint64_t *chance) {
    return pack->counts[table] > 1 ? 1 + draw(chance, pack->counts[table] - 1) : 0;
}

static uint16_t some_operand(Operand operand, const FunctionRow *function, uint64_t *chance) {
    if (operand == OPERAND_NONE) return 0;
    if (operand == OPERAND_DEPTH) return draw(chance, 6) ? (uint16_t)draw(chance, 3) : CT_WORLD_DEPTH;
    return (uint16_t)draw(chance, operand == OPERAND_PLAIN   ? CT_HOOK_COUNT
                                  : operand == OPERAND_COUNT ? 8
                                                             : function->registers);
}

static uint32_t some_k(const ct_pack *pack, const Instruction *in, const FunctionRow *function, uint64_t *chance) {
    switch (cti_opcodes[in->op].k) {
    case K_NONE: return 0;
    case K_PLAIN: return (uint32_t)odd_integer(chance, in->k);
    case K_JUMP: return draw(chance, function->code.count);
    case K_SLOT: return draw(chance, 8);
    case K_NATIVE: return draw(chance, NATIVE_COUNT);
    /* What is nested in a function comes just before it. */
    case CT_TABLE_FUNCTIONS: return (uint32_t)(function - pack->functions) - 1 - draw(chance, 1 + draw(chance, 16));
    default: return some_row(pack, (Table)cti_opcodes[in->op].k, chance);
    }
}

static Instruction some_instruction(const ct_pack *pack, Instruction in, const FunctionRow *function,
                                    uint64_t *chance) {
    uint32_t way = draw(chance, 8), which = draw(chance, 3);
    if (way == 0) in = pack->code[some_row(pack, CT_TABLE_CODE, chance)];
    if (way == 1) in = pack->code[function->code.first + draw(chance, function->code.count)];
    if (way == 2) in.op = (uint8_t)draw(chance, OP_COUNT);
    if (way == 7) way = 2, in.op = (uint8_t)(OP_CALL + draw(chance, OP_COUNT - OP_CALL));
    /* Another native, given what this instruction has just made or was to be given. */
    if (way == 3 || way == 4) in = (Instruction){OP_NATIVE, 0, in.a, in.c || way == 3 ? in.b : in.a, 0, 0};
    uint16_t *operands[] = {&in.a, &in.b, &in.c};
    for (uint32_t i = 0; i < 3; i++) {
        Operand operand = (Operand)cti_opcodes[in.op].operands[i];
        bool is_outside = operand < OPERAND_COUNT && *operands[i] >= function->registers;
        if (operand == OPERAND_NONE || is_outside || (way == 5 && i == which) ||
            (way == 2 && operand > OPERAND_RESULTS))
            *operands[i] = some_operand(operand, function, chance);
    }
    if (way >= 2 && way != 5) in.k = some_k(pack, &in, function, chance);
    uint32_t named = cti_opcodes[in.op].k;
    if (named == K_NATIVE) in.c = cti_natives[in.k].in;
    if (cti_opcodes[in.op].operands[2] != OPERAND_COUNT || named >= CT_TABLE_COUNT || in.k >= pack->counts[named])
        return in;
    in.c = (uint16_t)(named == CT_TABLE_FUNCTIONS ? pack->functions[in.k].parameters
                      : named == CT_TABLE_CUES    ? pack->cue_plans[in.k].cells
                                                  : cti_width(pack, cti_data_type(pack, named, in.k)));
    return in;
}

static void mutate_code(ct_pack *pack, uint64_t *chance, bool must_pass) {
    uint32_t id = some_row(pack, CT_TABLE_FUNCTIONS, chance);
    FunctionRow *function = (FunctionRow *)&pack->functions[id];
    if (!id) return;
    uint32_t at = function->code.first + draw(chance, function->code.count);
    Instruction *in = &pack->code[at], old = *in;
    /* Room for the arguments and results of any native. */
    if (function->registers < 100 && !draw(chance, 3)) function->registers += 70;
    if (function->flags & CT_FUNCTION_FRAME && !draw(chance, 4)) function->flags |= CT_FUNCTION_WAITS;
    for (int tries = 8; tries; tries--, *in = old) {
        *in = some_instruction(pack, old, function, chance);
        if (!must_pass || !cti_verify_code(pack, id, &(uint32_t){0})) break;
    }
    ((CodeRow *)pack->code_words)[at] =
        (CodeRow){in->op | (uint32_t)in->flags << 8 | (uint32_t)in->a << 16, in->b | (uint32_t)in->c << 16, in->k};
}

static void mutate_constant(ct_pack *pack, uint64_t *chance) {
    uint32_t id = some_row(pack, CT_TABLE_CONSTANTS, chance);
    ct_value value = {.bits = odd_integer(chance, pack->constants[id].bits)};
    if (draw(chance, 2)) value.num = odd_number(chance);
    ((ConstantRow *)pack->constant_words)[id] = (ConstantRow){(uint32_t)value.bits, (uint32_t)(value.bits >> 32)};
}

static void mutate_table(ct_pack *pack, uint64_t *chance, bool must_pass) {
    Table table = (Table)(1 + draw(chance, CT_TABLE_COUNT - 1));
    uint32_t width = cti_tables[table].words, id = some_row(pack, table, chance), column = draw(chance, width);
    if (!id || table == CT_TABLE_CODE) return;
    uint32_t *words = (uint32_t *)pack->words[table], *word = &words[id * width + column], old = *word;
    *word =
        draw(chance, 3) ? (uint32_t)odd_integer(chance, old) : words[some_row(pack, table, chance) * width + column];
    pack->whole = pack->project[1];
    if (must_pass && *word != old && cti_verify(pack)) *word = old;
    pack->whole = pack->project[1];
}

static void write_back(const ct_pack *pack, uint8_t *data, size_t size) {
    for (size_t at = CT_HEADER_SIZE; at < size;) {
        uint64_t head = cti_read_long(data + at), tail = cti_read_long(data + at + 8);
        size_t table = (uint32_t)head, rows = head >> 32, words = (uint32_t)tail;
        at += CT_SECTION_HEADER_SIZE;
        for (size_t row = 0; table != CT_TABLE_STRINGS && row < rows; row++)
            if (words == cti_tables[table].words)
                for (size_t i = 0; i < words; i++)
                    put_integer(data + at + 4 * (row * words + i), pack->words[table][(row + 1) * words + i], 4);
        at += tail >> 32;
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    uint64_t chance = (uint64_t)seed << 32;
    ct_pack *pack = draw(&chance, 16) ? load_forged(data, size) : NULL;
    if (!pack) return LLVMFuzzerMutate(data, size, capacity);

    /* Any one play runs little of a pack, so much is changed at once. */
    for (uint32_t count = 1U << draw(&chance, 7); count; count--) mutate_code(pack, &chance, true);
    for (uint32_t count = draw(&chance, 3); count; count--) mutate_table(pack, &chance, true);
    if (!draw(&chance, 12)) (draw(&chance, 2) ? mutate_code : mutate_table)(pack, &chance, false);
    while (!draw(&chance, 2)) mutate_constant(pack, &chance);
    if (!draw(&chance, 4)) data[AT_CHOICE + draw(&chance, 8)] ^= (uint8_t)draw(&chance, 256);
    write_back(pack, data, size);
    ct_pack_destroy(pack);
    return size;
}
