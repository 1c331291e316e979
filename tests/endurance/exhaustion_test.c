/* Each of a world's pools is filled in turn, and each allocation of the VM fails in turn. Every time there must be an
 * error, no leak, and a world that still works. */
#include "crowd.h"

#include "tests/suites/support/recording.h"
#include "tests/suites/support/roster.h"

#include <stddef.h>

static Arena arena;
static Bytes roster_bytes;
static ct_pack *roster;

static int open_roster(void **state) {
    (void)state;
    roster = load_bytes(roster_bytes = compile_roster(&arena, (CompileOptions){0}, NULL));
    return 0;
}

static int close_roster(void **state) {
    (void)state;
    ct_pack_destroy(roster);
    arena_free(&arena);
    return 0;
}

static void expect_a_blow_to_land(const ct_pack *pack, ct_world *world) {
    ct_unit knight, ogre;
    double before, after;
    ct_spawn_options across = {.size = sizeof across, .team = 1, .position.z = 1.5};
    assert_ok(ct_spawn(world, id_of(pack, CT_KIND_UNIT, "knight"), NULL, &knight));
    assert_ok(ct_spawn(world, id_of(pack, CT_KIND_UNIT, "ogre"), &across, &ogre));
    assert_ok(ct_get_attribute(world, ogre, id_of(pack, CT_KIND_ATTRIBUTE, "hp"), &before));
    assert_ok(ct_cast(world, knight, id_of(pack, CT_KIND_SKILL, "sword_combo"), NULL, NULL));
    assert_ok(ct_advance(world, CT_SECOND));
    assert_ok(ct_get_attribute(world, ogre, id_of(pack, CT_KIND_ATTRIBUTE, "hp"), &after));
    assert_true(after < before);
}

/* ---- Pools ---- */

typedef struct Capacity {
    const char *name;
    size_t offset;
    uint32_t enough; /* for one blow */
    uint32_t stride;
} Capacity;

#define CAPACITY(name, enough, stride) \
    { #name, offsetof(ct_world_options, name), enough, stride }

/* The loader checks all that the VM takes for granted, so a save that comes back the same shows a sound world. */
static void expect_a_sound_world(const ct_world *world) {
    Arena scratch = {0};
    ct_world *copy;
    const char *problem = "";
    Bytes save = keep_world(&scratch, world, ct_save);
    assert_ok(ct_world_create(roster, NULL, &copy));
    if (ct_load(copy, save.items, save.count, &(ct_load_options){sizeof(ct_load_options), .problem = &problem}) !=
        CT_OK)
        fail_msg("its save does not load: %s", problem);
    assert_same_worlds(world, copy);
    ct_world_destroy(copy);
    arena_free(&scratch);
}

/* Returns how often the pool was full. Which operation meets the end of it depends on its size. */
static uint64_t fight_in(const Capacity *capacity, uint32_t size) {
    static Crowd crowd;
    ct_world *world;
    ct_world_options options = {.size = sizeof options, .max_units = 32, .seed = size};
    memcpy((char *)&options + capacity->offset, &size, sizeof size);
    ct_result made = ct_world_create(roster, &options, &world);
    if (made != CT_OK) {
        assert_true(size < capacity->enough && (made == CT_ERROR_FULL || made == CT_ERROR_SCRIPT));
        return 1;
    }
    uint32_t records = cti_records_in_use(world);
    crowd = (Crowd){.player.dice = {size + 1000 * count_asked("SEED", 0)}, .awaited_fault = capacity->name};
    lead_crowd_to(&crowd, roster, world);
    for (int input = 1; input <= 400; input++) {
        assert_ok(stir_crowd(&crowd));
        if (input % 50 == 0) expect_a_sound_world(world);
    }
    disperse_crowd(&crowd);
    expect_all_ended(&crowd);
    assert_int_equal(cti_records_in_use(world), records);
    if (size >= capacity->enough) expect_a_blow_to_land(roster, world);
    ct_world_destroy(world);
    return crowd.awaited_faults;
}

static void a_full_pool_refuses_and_harms_nothing(void **state) {
    const Capacity *capacity = *state;
    uint64_t refusals = 0;
    uint32_t sizes_met = 0;
    for (uint32_t size = 1; size <= 64 * capacity->stride; size += capacity->stride) {
        uint64_t met = fight_in(capacity, size);
        refusals += met;
        sizes_met += met && size >= capacity->enough;
    }
    print_message("%s: full %ju times\n", capacity->name, (uintmax_t)refusals);
    assert_true(sizes_met >= 3);
}

/* Each buff has a frame of another size. All must fit as many times as in a fresh world, whatever came before. */
static void cells_that_were_freed_serve_frames_of_any_size(void **state) {
    (void)state;
    enum { SIZES = 40, MOST_CELLS = 600 };
    Bytes source = {0};
    append_text(&arena, &source, "use std\nunit holder\n");
    for (int size = 2; size < 2 + SIZES; size++)
        append_text(&arena, &source,
                    "buff b%d { instances: per_application; var marks: num[%d] = [7]; every 1s { owner.hp -= 7 - "
                    "marks[0] } }\n",
                    size, size);
    ct_pack *pack = load_source(source.items);
    ct_world *worlds[2];
    ct_world_options options = {.size = sizeof options, .max_cells = MOST_CELLS};
    ct_unit unit;
    Dice dice = {1};
    for (int i = 0; i < 2; i++) assert_ok(ct_world_create(pack, &options, &worlds[i]));
    assert_ok(ct_spawn(worlds[0], 1, NULL, &unit));
    for (int round = 0; round < 2000; round++) {
        Arena scratch = {0};
        Bytes save = keep_world(&scratch, worlds[0], ct_save);
        assert_ok(ct_load(worlds[1], save.items, save.count, NULL));
        ct_id buff = id_of(pack, CT_KIND_BUFF, format_text(&scratch, "b%d", 2 + (int)roll(&dice, SIZES)));
        bool removes = roll(&dice, 4);
        for (int i = 0; i < 2; i++) {
            if (removes) ct_remove(worlds[i], unit, buff);
            while (!removes && ct_apply(worlds[i], unit, buff, NULL) == CT_OK) continue;
            assert_ok(ct_advance(worlds[i], CT_SECOND));
        }
        assert_same_worlds(worlds[0], worlds[1]);
        arena_free(&scratch);
    }
    double hp;
    assert_ok(ct_get_attribute(worlds[0], unit, id_of(pack, CT_KIND_ATTRIBUTE, "hp"), &hp));
    assert_number_equal(hp, 100); /* no frame was written over */
    for (int i = 0; i < 2; i++) ct_world_destroy(worlds[i]);
    ct_pack_destroy(pack);
}

/* ---- Allocations ---- */

typedef struct Attempt {
    Ledger ledger;
    bool was_told; /* by CT_ERROR_MEMORY */
    uint64_t heard;
} Attempt;

static bool works(Attempt *attempt, ct_result result) {
    attempt->was_told |= result == CT_ERROR_MEMORY;
    assert_true(result >= CT_OK || result == CT_ERROR_MEMORY || result == CT_ERROR_SCRIPT);
    return result != CT_ERROR_MEMORY;
}

static void mend(Attempt *attempt) { attempt->ledger.fails_at = attempt->ledger.fails_from = 0; }

static ct_world *make_world(Attempt *attempt, const ct_pack *pack, ct_time rollback_span) {
    ct_world *world;
    ct_world_options options = {sizeof options, allocator_of(&attempt->ledger), .max_units = 32,
                                .rollback_span = rollback_span};
    if (!works(attempt, ct_world_create(pack, &options, &world))) assert_null(world);
    return world;
}

/* It goes on from where it is. Its events may have been lost, so no more is asked of them. */
static void expect_to_go_on(Attempt *attempt, Crowd *crowd) {
    mend(attempt);
    expect_a_sound_world(crowd->player.world);
    disperse_crowd(crowd);
    expect_a_blow_to_land(crowd->player.pack, crowd->player.world);
}

static uint64_t stir(Attempt *attempt, Crowd *crowd, int inputs) {
    while (inputs--) {
        works(attempt, stir_crowd(crowd));
        for (bool polls = !roll(&crowd->player.dice, 20); polls && ct_poll(crowd->player.world);) continue;
    }
    attempt->heard = crowd->heard;
    return ct_checksum(crowd->player.world);
}

static void join(Crowd *crowd, const ct_pack *pack, ct_world *world) {
    *crowd = (Crowd){.player.dice = {7}, .may_miss_events = true};
    lead_crowd_to(crowd, pack, world);
}

static void load_and_listen(Attempt *attempt) {
    static Crowd crowd;
    static uint64_t expected;
    ct_pack *pack;
    ct_pack_options options = {sizeof options, .allocator = allocator_of(&attempt->ledger)};
    ct_world *world = works(attempt, ct_pack_load(roster_bytes.items, roster_bytes.count, &options, &pack))
                          ? make_world(attempt, pack, 0)
                          : NULL;
    if (world) {
        join(&crowd, pack, world);
        keep_everything(world);
        uint64_t checksum = stir(attempt, &crowd, 200);
        if (!expected) expected = checksum; /* the first attempt has no failure */
        assert_int_equal(checksum, expected);
        expect_to_go_on(attempt, &crowd);
    }
    ct_world_destroy(world);
    ct_pack_destroy(pack);
}

static void roll_back_and_load(Attempt *attempt) {
    static Crowd crowd;
    Arena scratch = {0};
    ct_world *world = make_world(attempt, roster, 10 * CT_SECOND);
    if (!world) return;
    join(&crowd, roster, world);
    for (int round = 0; round < 4; round++) {
        stir(attempt, &crowd, 40);
        Bytes snapshot = keep_world(&scratch, world, ct_snapshot), save = keep_world(&scratch, world, ct_save);
        uint64_t kept = ct_checksum(world);
        stir(attempt, &crowd, 10);
        works(attempt, ct_restore(world, snapshot.items, snapshot.count));
        assert_int_equal(ct_checksum(world), kept);
        uint64_t later = stir(attempt, &crowd, 10);
        works(attempt, ct_finish_rollback(world, NULL, NULL));
        bool loads = works(attempt, ct_load(world, save.items, save.count, NULL));
        assert_true(ct_checksum(world) == kept || (!loads && ct_checksum(world) == later));
    }
    expect_to_go_on(attempt, &crowd);
    ct_world_destroy(world);
    arena_free(&scratch);
}

static void play_back(Attempt *attempt, Bytes replay, uint64_t checksum) {
    ct_world *world;
    ct_replay_options options = {sizeof options, .allocator = allocator_of(&attempt->ledger)};
    if (!works(attempt, ct_replay_open(roster, replay.items, replay.count, &options, &world))) return;
    for (int calls = 0; calls < 1000 && !ct_get_playback(world)->has_ended; calls++)
        works(attempt, ct_advance(world, 10 * CT_SECOND));
    assert_true(ct_get_playback(world)->has_ended);
    if (!attempt->was_told || !ct_get_playback(world)->differs) assert_int_equal(ct_checksum(world), checksum);
    ct_world_destroy(world);
}

static void record_and_play_back(Attempt *attempt) {
    static Crowd crowd;
    static char replay[1 << 20];
    size_t size;
    ct_world *world = make_world(attempt, roster, 0);
    if (!world) return;
    join(&crowd, roster, world);
    stir(attempt, &crowd, 40); /* so that the recording starts with a save */
    bool records = works(attempt, ct_record(world, true));
    uint64_t checksum = stir(attempt, &crowd, 200);
    if (records && works(attempt, ct_get_recording(world, replay, sizeof replay, &size)))
        play_back(attempt, (Bytes){replay, (uint32_t)size, 0}, checksum);
    ct_record(world, false);
    expect_to_go_on(attempt, &crowd);
    ct_world_destroy(world);
}

typedef struct Line {
    Arena arena;
    ARRAY(Bytes) sent[2]; /* to the server, and to its client */
    ct_server *server;
    ct_client *client;
} Line;

static void carry(uint32_t peer, const void *bytes, size_t size, void *user) {
    Line *line = user;
    Bytes message = {0};
    append_bytes(&line->arena, &message, bytes, size);
    APPEND(&line->arena, line->sent[peer], message);
}

/* The newest first, so that each side must keep messages for later. False if the connection has been lost. */
static bool exchange(Attempt *attempt, Line *line, bool delivers) {
    bool holds = works(attempt, ct_client_flush(line->client)) && works(attempt, ct_server_flush(line->server));
    for (uint32_t side = 0; side < 2 && delivers; side++)
        while (line->sent[side].count) {
            Bytes message = line->sent[side].items[--line->sent[side].count];
            holds = holds && works(attempt, side ? ct_client_receive(line->client, message.items, message.count)
                                                 : ct_server_receive(line->server, 1, message.items, message.count));
        }
    return holds;
}

static bool connect_line(Attempt *attempt, Line *line) {
    line->sent[0].count = line->sent[1].count = 0;
    return works(attempt, ct_server_connect(line->server, 1)) && works(attempt, ct_client_connect(line->client));
}

static void serve_a_client(Attempt *attempt) {
    static Crowd crowd;
    Line line = {0};
    ct_world *served = make_world(attempt, roster, 0), *shown = make_world(attempt, roster, 0);
    if (served && shown &&
        works(attempt, ct_server_create(served, &(ct_server_options){sizeof(ct_server_options), carry, .user = &line},
                                        &line.server)) &&
        works(attempt, ct_client_create(shown, &(ct_client_options){sizeof(ct_client_options), carry, .user = &line},
                                        &line.client))) {
        join(&crowd, roster, served);
        crowd.player.follows = false;
        bool holds = false;
        for (int round = 0; round < 100; round++) {
            if (round == 90) mend(attempt);
            if (round % 30 == 29) holds = false;
            if (round < 95) stir(attempt, &crowd, 2);
            if (round == 95) {
                disperse_crowd(&crowd);
                assert_ok(ct_spawn(served, 1, &(ct_spawn_options){sizeof(ct_spawn_options), .key = 77}, NULL));
                holds = false;
            }
            holds = (holds || connect_line(attempt, &line)) && exchange(attempt, &line, round % 3 == 0 || round > 90);
            works(attempt, ct_advance(shown, CT_SECOND / 10));
        }
        assert_true(holds && ct_is_alive(shown, ct_client_unit(line.client, 77)));
    }
    ct_client_destroy(line.client);
    ct_server_destroy(line.server);
    ct_world_destroy(shown);
    ct_world_destroy(served);
    arena_free(&line.arena);
}

typedef struct Use {
    const char *name;
    void (*play)(Attempt *attempt);
} Use;

static void a_failed_allocation_is_told_of_and_leaks_nothing(void **state) {
    const Use *use = *state;
    Attempt whole = {0};
    use->play(&whole);
    assert_false(whole.was_told);
    size_t told = 0;

    for (size_t turn = 2; turn < 2 * (whole.ledger.allocations + 1); turn++) { /* one alone, then all from it on */
        Attempt attempt = {0};
        *(turn % 2 ? &attempt.ledger.fails_from : &attempt.ledger.fails_at) = turn / 2;
        use->play(&attempt);
        assert_int_equal(attempt.ledger.bytes_held, 0);
        /* Room that was only asked for ahead of need can be done without. */
        if (!attempt.was_told && attempt.heard != whole.heard)
            fail_msg("allocation %zu failed, and no call said so", turn / 2);
        told += attempt.was_told;
    }
    print_message("%s: %zu allocations\n", use->name, whole.ledger.allocations);
    assert_true(told > whole.ledger.allocations);
}

int main(void) {
    static Capacity capacities[] = {CAPACITY(max_units, 2, 1),    CAPACITY(max_skills, 12, 1),
                                    CAPACITY(max_effects, 12, 1), CAPACITY(max_tasks, 24, 1),
                                    CAPACITY(max_holds, 16, 1),   CAPACITY(max_boxes, 2, 1),
                                    CAPACITY(max_cells, 64, 5)};
    static Use uses[] = {{"loading and listening", load_and_listen},
                         {"rollback and saves", roll_back_and_load},
                         {"replays", record_and_play_back},
                         {"a server and a client", serve_a_client}};
    struct CMUnitTest tests[COUNT_OF(capacities) + COUNT_OF(uses) + 1] = {cmocka_unit_test(
        cells_that_were_freed_serve_frames_of_any_size)},
                                                                    *next = tests + 1;
    for (Capacity *each = capacities; each < capacities + COUNT_OF(capacities); each++)
        *next++ = (struct CMUnitTest){each->name, a_full_pool_refuses_and_harms_nothing, .initial_state = each};
    for (Use *each = uses; each < uses + COUNT_OF(uses); each++)
        *next++ =
            (struct CMUnitTest){each->name, a_failed_allocation_is_told_of_and_leaks_nothing, .initial_state = each};
    return cmocka_run_group_tests_name("exhaustion", tests, open_roster, close_roster);
}
