/* Forges both directions of one connection, in the middle of a real fight, and then plays on.
 *
 * A server has two clients in this process. The messages of the honest one are carried as they are. Those to and from
 * the other are dropped, and the input stands in for them: after its header it is their records, with a mark at the
 * end of each frame. A seed is what they really were. */
#include "support/game.h"
#include "support/shelf.h"
#include "vm/net/link.h"

#include <stdlib.h>

enum { SERVER, HONEST, FORGED, MACHINES };
enum { FRAMES = 24, LONGEST_INPUT = 1 << 16 };
#define FRAME (CT_SECOND / 15)

/* No record starts with a mark. Its low bits may have that frame's messages numbered out of turn. */
enum { MARK = 0x80, REPEATS = 1, SKIPS_ONE = 2, OVERTAKES = 3, FAR_AHEAD = 4, RECONNECTS = 5 };

typedef struct Party Party;

typedef struct Seat {
    Party *party;
    Game game;
    ct_client *client;
} Seat;

struct Party {
    ct_server *server;
    Seat seats[MACHINES];
    uint16_t numbers[MACHINES]; /* of the next forged message, by who gets it */
    Blob transcript;            /* if it has bytes, nothing is forged, and this is written */
};

/* ---- The fight ---- */

static ct_result deliver(Party *party, uint32_t to, uint32_t from, const void *bytes, size_t size) {
    Blob exact = copy_blob(bytes, size);
    ct_result result = to == SERVER ? ct_server_receive(party->server, from, exact.bytes, size)
                                    : ct_client_receive(party->seats[to].client, exact.bytes, size);
    free(exact.bytes);
    return result;
}

static void write_down(Party *party, const uint8_t *bytes, size_t size) {
    party->transcript.size =
        splice(party->transcript, LONGEST_INPUT, party->transcript.size, party->transcript.size, bytes, size);
}

static void carry(Party *party, uint32_t to, uint32_t from, const uint8_t *bytes, size_t size) {
    bool is_honest = to == HONEST || from == HONEST;
    if (!is_honest && !party->transcript.bytes) return;
    if (!is_honest) write_down(party, bytes + SEQUENCE_SIZE, size - SEQUENCE_SIZE);
    /* Nothing that one client says may make the server send nonsense to another. */
    INSIST(deliver(party, to, from, bytes, size) != CT_ERROR_DATA);
}

static void send_down(uint32_t peer, const void *bytes, size_t size, void *party) {
    carry(party, peer, SERVER, bytes, size);
}

static void send_up(uint32_t peer, const void *bytes, size_t size, void *user) {
    Seat *seat = user;
    carry(seat->party, peer, (uint32_t)(seat - seat->party->seats), bytes, size);
}

static void connect_peer(Party *party, uint32_t peer) {
    ct_server_connect(party->server, peer);
    ct_server_set_latency(party->server, peer, FRAME);
    ct_client_connect(party->seats[peer].client);
    party->numbers[SERVER] = party->numbers[FORGED] = 0;
}

static void end_party(Party *party) {
    ct_server_destroy(party->server);
    for (Seat *seat = party->seats; seat < party->seats + MACHINES; seat++) {
        ct_client_destroy(seat->client);
        ct_world_destroy(seat->game.world);
    }
}

static bool begin_party(Party *party, uint64_t choice) {
    ct_world_options options = small_world(choice, false);
    for (uint32_t machine = SERVER; machine < MACHINES; machine++) {
        ct_world *world;
        if (ct_world_create(pack_of_choice(choice), &options, &world) != CT_OK) return false;
        party->seats[machine].party = party;
        join_game(&party->seats[machine].game, world, choice + machine);
    }
    Game *host = &party->seats[SERVER].game;
    ct_server_options serving = {.size = sizeof serving, .send = send_down, .user = party, .max_peers = FORGED};
    serving.shortening = (ct_shortening)draw(&host->chance, 3);
    serving.omits_places = !draw(&host->chance, 4);
    INSIST(ct_server_create(host->world, &serving, &party->server) == CT_OK);
    populate(host);
    for (uint32_t peer = HONEST; peer <= FORGED; peer++) {
        Seat *seat = &party->seats[peer];
        ct_client_options joining = {sizeof joining, send_up, seat, draw(&host->chance, 2)};
        INSIST(ct_client_create(seat->game.world, &joining, &seat->client) == CT_OK);
        connect_peer(party, peer);
    }
    return true;
}

static ct_unit unit_of_player(Seat *seat) {
    ct_unit unit = some_unit(&seat->game);
    for (int tries = 4; tries && !ct_client_controls(seat->client, unit); tries--) unit = some_unit(&seat->game);
    ct_client_unit(seat->client, ct_client_key(seat->client, unit));
    return unit;
}

/* Returns whether every game can go on. */
static bool play_frame(Party *party, int frame) {
    Game *host = &party->seats[SERVER].game;
    bool goes_on = true;
    if (frame < 4 || frame % 8 == 0)
        ct_server_control(party->server, some_unit(host), frame % 4 == 3 ? HONEST : FORGED);
    for (Seat *seat = party->seats; seat < party->seats + MACHINES; seat++) {
        if (!seat->client && frame % 2) give_some_input(host);
        if (seat->client && !draw(&seat->game.chance, 2)) press_something(&seat->game, unit_of_player(seat));
        pass_time(&seat->game, FRAME);
        if (seat->client) ct_client_flush(seat->client);
        if (frame % 8 == 7) look_around(&seat->game);
        goes_on &= seat->game.effort > 0;
    }
    ct_server_flush(party->server);
    return goes_on;
}

static Blob make_seed(uint64_t choice) {
    Party party = {.transcript = {calloc(LONGEST_INPUT, 1), FORGED_HEADER_SIZE}};
    INSIST(party.transcript.bytes);
    if (!begin_party(&party, choice)) party.transcript.size = 0;
    for (int frame = 0; party.transcript.size && frame < FRAMES && play_frame(&party, frame); frame++)
        write_down(&party, &(uint8_t){MARK}, 1);
    end_party(&party);
    if (!party.transcript.size) free(party.transcript.bytes);
    return party.transcript;
}

int LLVMFuzzerInitialize(int *count, char ***arguments) {
    open_shelf(*count, *arguments, 2, make_seed);
    return 0;
}

/* ---- The input ---- */

/* Where the mark or the record at `at` ends, or 0 if it cannot be read. */
static size_t end_of_record(const uint8_t *data, size_t size, size_t at) {
    static const uint64_t NO_HANDLES[1024];
    static ct_value cells[CT_MAX_CELLS];
    static WireItem items[MAX_ITEMS];
    static ct_world reader; /* only its pack and its capacities are read */
    const ct_pack *pack = pack_of_choice(cti_read_long(data + AT_CHOICE));
    if (data[at] & MARK) return at + 1;
    if (reader.pack->code != pack->code) {
        ct_world_options options = small_world(0, false);
        *reader.pack = *pack;
        reader.capacities[POOL_UNITS] = options.max_units;
        reader.capacities[POOL_LIVES] = options.max_effects;
        reader.capacities[POOL_TASKS] = options.max_tasks;
    }
    NetWire wire = {.world = &reader, .at = data + at, .end = data + size, .units = NO_HANDLES, .lives = NO_HANDLES};
    cti_wire_record(&wire, &(Record){.cells = cells, .items = items});
    return wire.is_bad ? 0 : (size_t)(wire.at - data);
}

static bool split_transcript(const uint8_t *data, size_t size, Pieces *pieces) {
    for (size_t at = FORGED_HEADER_SIZE, end; at < size; at = end) {
        if (!(end = end_of_record(data, size, at))) return false;
        add_piece(pieces, at, end);
    }
    return true;
}

static void deliver_forged(Party *party, uint32_t to, Blob message, unsigned mark) {
    uint16_t *next = &party->numbers[to];
    if (message.size == SEQUENCE_SIZE) return;
    const ct_world *world = party->seats[to].game.world;
    ct_time before = ct_now(world);
    if (mark == SKIPS_ONE || mark == OVERTAKES) ++*next;
    unsigned number = mark == REPEATS ? *next - 1U : mark == FAR_AHEAD ? *next + 2000U : (*next)++;
    /* One that overtakes is followed by a copy of itself, which fills the gap. */
    for (unsigned copy = 0; copy <= (mark == OVERTAKES); copy++) {
        put_integer(message.bytes, number - copy, SEQUENCE_SIZE);
        deliver(party, to, to == SERVER ? FORGED : SERVER, message.bytes, message.size);
    }
    INSIST(ct_now(world) == before);
    audit_world(world);
}

/* Delivers one frame's records, and returns where the next frame's start. What cannot be read goes as it is. */
static size_t forge_frame(Party *party, const uint8_t *data, size_t size, size_t at) {
    static uint8_t room[MACHINES][SEQUENCE_SIZE + LONGEST_INPUT];
    Blob messages[MACHINES] = {[SERVER] = {room[SERVER], SEQUENCE_SIZE}, [FORGED] = {room[FORGED], SEQUENCE_SIZE}};
    for (size_t end; at < size && !(data[at] & MARK); at = end) {
        Blob *message = &messages[data[at] < RECORD_WELCOME ? SERVER : FORGED];
        if (!(end = end_of_record(data, size, at))) end = size;
        memcpy(message->bytes + message->size, data + at, end - at);
        message->size += end - at;
    }
    unsigned mark = at < size ? data[at] & 15U : 0;
    if (mark == RECONNECTS) connect_peer(party, FORGED);
    deliver_forged(party, SERVER, messages[SERVER], mark);
    deliver_forged(party, FORGED, messages[FORGED], mark);
    return at + 1;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size <= FORGED_HEADER_SIZE || size > LONGEST_INPUT) return 0;
    Party party = {0};
    bool goes_on = begin_party(&party, cti_read_long(data + AT_CHOICE));
    size_t at = FORGED_HEADER_SIZE;
    for (int frame = 0; goes_on && frame < FRAMES + 4; frame++) {
        goes_on = play_frame(&party, frame);
        at = forge_frame(&party, data, size, at);
    }
    if (goes_on) {
        ct_server_disconnect(party.server, FORGED);
        for (Seat *seat = party.seats; seat < party.seats + MACHINES; seat++) look_around(&seat->game);
    }
    end_party(&party);
    INSIST(!bytes_allocated());
    return 0;
}

/* Any type of record, with small numbers for as many members as it has. A client has few types, and gets half. */
static size_t add_record(Blob input, size_t capacity, uint64_t *chance) {
    static Pieces pieces;
    uint8_t trial[FORGED_HEADER_SIZE + 100], *record = trial + FORGED_HEADER_SIZE;
    pieces.count = 0;
    split_transcript(input.bytes, input.size, &pieces);
    if (!pieces.count) return input.size;
    memcpy(trial, input.bytes, FORGED_HEADER_SIZE);
    *record = (uint8_t)(draw(chance, 2) ? RECORD_ROOT_ENTER + draw(chance, RECORD_ORDER - RECORD_HELLO)
                                        : RECORD_TIME + draw(chance, RECORD_HASTENED - RECORD_WELCOME));
    if (!draw(chance, 16)) *record = (uint8_t)(MARK | draw(chance, RECONNECTS + 1));
    for (int tries = 30; tries; tries--) {
        for (uint8_t *byte = record + 1; byte < trial + sizeof trial; byte++)
            *byte = (uint8_t)draw(chance, draw(chance, 8) ? 3 : 64);
        size_t end = end_of_record(trial, sizeof trial, FORGED_HEADER_SIZE),
               at = pieces.ends[draw(chance, pieces.count)];
        if (end) return splice(input, capacity, at, at, record, end - FORGED_HEADER_SIZE);
    }
    return input.size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    uint64_t chance = (uint64_t)seed << 32;
    for (uint32_t count = 1 + draw(&chance, 8); count; count--)
        size = draw(&chance, 4) ? mutate_pieces(data, size, capacity, &chance, split_transcript)
                                : add_record((Blob){data, size}, capacity, &chance);
    return size;
}
