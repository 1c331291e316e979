/* What a game that rolls back is told, and the edges of snapshots and saves. */
#include "support/recording.h"

#include <string.h>

static const char SOURCE[] = "use std\n"
                             "state stunned { blocks: skills }\n"
                             "extern action walk(to: vec)\n"
                             "unit fighter { max_hp: 100; skills: jab, errand, volley; var notes: num[40] = [] }\n"
                             "skill jab {\n"
                             "  timeline {\n"
                             "    track body { 0f..20f animation(\"jab\") }\n"
                             "    2f sound(\"whoosh\")\n"
                             "    4f..6f hitbox(sphere(2)) { on hit(foe) { damage(foe, 10); sound(\"thud\") } }\n"
                             "    8f sound(\"grunt\")\n"
                             "  }\n"
                             "}\n"
                             "skill errand { walk(vec(1, 0, 0)) }\n"
                             "skill volley { launch(dart, along: vec(0, 1, 0)); place(mire) }\n"
                             "projectile dart { speed: 1; range: 50 }\n"
                             "field mire { shape: sphere(9); duration: 8s }\n"
                             "buff stun { duration: 1s; states: stunned }\n"
                             "buff glow { duration: 5s; with effect(\"glow\") }\n";

#define FRAME (CT_SECOND / 30)
#define ID(KIND, name) id_of(game.pack, CT_KIND_##KIND, name)
#define TEST(name) static void name(void **state __attribute__((unused)))

static struct {
    Arena arena;
    Ledger ledger;
    ct_pack *pack;
    ct_world *world;
    ct_unit hero, foe;
    const char *told; /* the sounds: +new, =repeated, ~revised and -undone */
} game;

static void note_sound(const ct_event *event, char sign) {
    if (event->type == CT_EVENT_CLIP_ENTER && event->kind == ID(CLIP, "sound"))
        game.told = format_text(&game.arena, "%s%c%s", game.told, sign,
                                ct_name(game.pack, CT_KIND_STRING, (ct_id)cell_of(event, 0).integer));
}

static void hear(ct_world *world, const ct_event *event, void *user) {
    (void)world, (void)user;
    note_sound(event, "+=~"[event->novelty]);
}

static void take_back(ct_world *world, const ct_event *event, void *user) {
    (void)user;
    assert_same(ct_stop(world, game.hero, 0), CT_ERROR_BUSY);
    note_sound(event, '-');
}

static void expect_told(const char *sounds) {
    assert_string_equal(game.told, sounds);
    game.told = "";
}

static ct_world *new_world(uint32_t units) {
    ct_world_options options = {.size = sizeof options,
                                .allocator = allocator_of(&game.ledger),
                                .max_units = units,
                                .rollback_span = CT_SECOND};
    ct_world *world;
    assert_ok(ct_world_create(game.pack, &options, &world));
    return world;
}

static ct_unit spawn_at(ct_world *world, double z) {
    ct_unit unit;
    assert_ok(ct_spawn(world, ID(UNIT, "fighter"),
                       &(ct_spawn_options){.size = sizeof(ct_spawn_options), .team = z > 0, .position.z = z}, &unit));
    return unit;
}

static int begin_game(void **state) {
    (void)state;
    game.pack = load_source(SOURCE);
    game.world = new_world(2000);
    game.told = "";
    call_back_on_everything(game.world, hear, NULL);
    game.hero = spawn_at(game.world, 0);
    game.foe = spawn_at(game.world, 1);
    return 0;
}

static int end_game(void **state) {
    (void)state;
    ct_world_destroy(game.world);
    ct_pack_destroy(game.pack);
    arena_free(&game.arena);
    assert_int_equal(game.ledger.bytes_held, 0);
    memset(&game, 0, sizeof game);
    return 0;
}

static Bytes snapshot(void) { return keep_world(&game.arena, game.world, ct_snapshot); }
static void restore(Bytes bytes) { assert_ok(ct_restore(game.world, bytes.items, bytes.count)); }
static void pass(int frames) { assert_ok(ct_advance(game.world, frames * FRAME)); }
static void press(const char *skill) { assert_ok(ct_cast(game.world, game.hero, ID(SKILL, skill), NULL, NULL)); }
static void catch_up(void) { assert_ok(ct_finish_rollback(game.world, take_back, NULL)); }

TEST(a_sound_plays_once_however_often_it_is_run) {
    Bytes start = snapshot();
    press("jab"), pass(5);
    expect_told("+whoosh+thud");
    for (int i = 0; i < 3; i++) {
        restore(start), press("jab"), pass(5), catch_up();
        expect_told("=whoosh=thud");
    }
    pass(5);
    expect_told("+grunt");
}

TEST(what_never_happened_is_undone_newest_first) {
    press("jab"), pass(3);
    Bytes later = snapshot();
    pass(7);
    expect_told("+whoosh+thud+grunt");
    restore(later);
    assert_ok(ct_apply(game.world, game.hero, ID(BUFF, "stun"), NULL));
    pass(7), catch_up();
    expect_told("-grunt-thud");
    catch_up();
    expect_told("");
}

TEST(what_others_do_renames_none_of_a_units_events) {
    Bytes start = snapshot();
    press("jab"), pass(10);
    expect_told("+whoosh+thud+grunt");
    restore(start);
    assert_ok(ct_apply(game.world, game.hero, ID(BUFF, "glow"), NULL));
    assert_ok(ct_teleport(game.world, game.foe, (ct_vec){0, 0, 50}));
    assert_ok(ct_cast(game.world, game.foe, ID(SKILL, "volley"), NULL, NULL));
    press("jab"), pass(10), catch_up();
    expect_told("=whoosh=grunt-thud");
}

TEST(an_event_that_has_moved_in_time_is_revised) {
    Bytes start = snapshot();
    press("jab"), pass(3);
    restore(start), pass(1), press("jab"), pass(2), catch_up();
    expect_told("+whoosh~whoosh");
}

TEST(events_of_the_snapshots_own_instant_are_told_apart) {
    press("jab"), pass(2);
    Bytes after_the_sound = snapshot();
    restore(after_the_sound), catch_up();
    expect_told("+whoosh");
}

TEST(the_history_stops_growing) {
    size_t held = 0;
    for (int round = 0; round < 600; round++) {
        Bytes start = snapshot();
        press("jab"), pass(20);
        restore(start), press("jab"), pass(20), catch_up();
        assert_null(strpbrk(game.told, "~-"));
        game.told = "";
        if (round == 100) held = game.ledger.bytes_held;
    }
    assert_int_equal(game.ledger.bytes_held, held);
}

TEST(all_that_is_open_can_be_listed_with_the_ids_that_it_entered_with) {
    Recording heard = {0}, open = {0};
    call_back_on_everything(game.world, record_event, &heard);
    assert_ok(ct_apply(game.world, game.foe, ID(BUFF, "glow"), NULL));
    assert_ok(ct_cast(game.world, game.foe, ID(SKILL, "errand"), NULL, NULL));
    press("volley"), pass(1), press("jab"), pass(1);
    Bytes save = keep_world(&game.arena, game.world, ct_save);
    ct_world *deaf = new_world(8);
    assert_ok(ct_load(deaf, save.items, save.count, NULL));
    assert_ok(ct_list_open(deaf, record_event, &open));
    const char *notices = "";
    for (uint32_t i = 0; i < count_events(&open, CT_EVENT_NOTICE); i++)
        notices = format_text(&game.arena, "%s %s", notices,
                              ct_name(game.pack, CT_KIND_EVENT, nth_event(&open, CT_EVENT_NOTICE, i)->kind));
    assert_string_equal(notices,
                        " spawned spawned buff_added cast_started cast_started projectile_launched field_started");
    assert_int_equal(count_events(&open, CT_EVENT_CLIP_ENTER), 2);
    for (uint32_t i = 0; i < 3; i++) {
        ct_event_type type = i < 2 ? CT_EVENT_CLIP_ENTER : CT_EVENT_ACTION_START;
        const ct_event *then = nth_event(&heard, type, i % 2), *now = nth_event(&open, type, i % 2);
        assert_true(then->id == now->id && then->time == now->time && then->kind == now->kind &&
                    then->track == now->track);
        assert_true(then->unit.bits == now->unit.bits && then->action.bits == now->action.bits &&
                    then->length == now->length);
        assert_memory_equal(then->data, now->data, then->data_size);
    }
    assert_number_equal(nth_event(&open, CT_EVENT_CLIP_ENTER, 1)->progress, 0.05);
    ct_world_destroy(deaf);
    forget_events(&heard), forget_events(&open);
}

TEST(a_snapshot_allocates_nothing_and_shrinks_with_the_world) {
    enum { CROWD = 1500 };
    static ct_unit crowd[CROWD];
    for (int i = 0; i < CROWD; i++)
        assert_ok(ct_apply(game.world, crowd[i] = spawn_at(game.world, 9 + i), ID(BUFF, "glow"), NULL));
    Bytes full = snapshot();
    uint64_t crowded = ct_checksum(game.world);
    for (int i = 1; i < CROWD; i++) assert_ok(ct_despawn(game.world, crowd[i]));
    press("jab"), pass(1);
    size_t allocations = game.ledger.allocations;
    Bytes sparse = snapshot();
    uint64_t emptied = ct_checksum(game.world);
    assert_true(sparse.count < full.count / 15);
    restore(full);
    assert_int_equal(ct_checksum(game.world), crowded);
    restore(sparse);
    assert_int_equal(ct_checksum(game.world), emptied);
    assert_int_equal(game.ledger.allocations, allocations);
    assert_false(ct_is_alive(game.world, crowd[1]));
    ct_world *twin = new_world(2000);
    assert_ok(ct_restore(twin, sparse.items, sparse.count));
    for (int i = 0; i < 2; i++) {
        ct_world *world = i ? twin : game.world;
        for (int j = 0; j < 50; j++) spawn_at(world, 1);
        assert_ok(ct_advance(world, 6 * CT_SECOND));
    }
    assert_same_worlds(game.world, twin);
    ct_world_destroy(twin);
}

static void try_to_put_back(ct_world *world, const ct_event *event, void *user) {
    (void)event;
    Bytes *kept = user;
    kept[0] = snapshot(), kept[1] = keep_world(&game.arena, world, ct_save);
    assert_same(ct_restore(world, kept[0].items, kept[0].count), CT_ERROR_BUSY);
    assert_same(ct_load(world, kept[1].items, kept[1].count, NULL), CT_ERROR_BUSY);
}

TEST(a_callback_may_take_a_snapshot_but_not_restore_one) {
    Bytes kept[2];
    assert_ok(ct_on_event(game.world, CT_EVENT_NOTICE, ID(EVENT, "took_damage"), try_to_put_back, kept));
    press("jab"), pass(30);
    uint64_t end = ct_checksum(game.world);
    restore(kept[0]), pass(26);
    assert_int_equal(ct_checksum(game.world), end);
    assert_ok(ct_load(game.world, kept[1].items, kept[1].count, NULL));
    pass(26);
    assert_int_equal(ct_checksum(game.world), end);
}

TEST(wrong_bytes_and_small_worlds_are_refused) {
    Bytes bytes = snapshot(), save = keep_world(&game.arena, game.world, ct_save);
    size_t size;
    assert_same(ct_snapshot(game.world, bytes.items, bytes.count - 1, &size), CT_ERROR_FULL);
    assert_same(ct_save(game.world, NULL, 9, &size), CT_ERROR_ARGUMENT);
    bytes = snapshot();
    assert_same(ct_restore(game.world, bytes.items, bytes.count - 1), CT_ERROR_DATA);
    assert_same(ct_restore(game.world, save.items, save.count), CT_ERROR_DATA);
    assert_same(ct_load(game.world, bytes.items, bytes.count, NULL), CT_ERROR_DATA);
    assert_same(ct_load(NULL, save.items, save.count, NULL), CT_ERROR_ARGUMENT);
    ct_world *small = new_world(1), *other;
    ct_unit own = spawn_at(small, 3);
    assert_same(ct_restore(small, bytes.items, bytes.count), CT_ERROR_FULL);
    assert_same(ct_load(small, save.items, save.count, NULL), CT_ERROR_FULL);
    assert_true(ct_is_alive(small, own));
    ct_pack *pack = load_source("use std\n");
    assert_ok(ct_world_create(pack, NULL, &other));
    assert_same(ct_restore(other, bytes.items, bytes.count), CT_ERROR_DATA);
    ct_world_destroy(other), ct_world_destroy(small);
    ct_pack_destroy(pack);
}

TEST(a_load_that_runs_out_of_memory_changes_nothing) {
    Bytes save = keep_world(&game.arena, game.world, ct_save);
    press("jab"), pass(5);
    uint64_t before = ct_checksum(game.world);
    int failures = 0;
    for (;; failures++) {
        game.ledger.fails_from = game.ledger.allocations + 1 + (size_t)failures;
        ct_result result = ct_load(game.world, save.items, save.count, NULL);
        if (result == CT_OK) break;
        assert_same(result, CT_ERROR_MEMORY);
        assert_int_equal(ct_checksum(game.world), before);
    }
    assert_true(failures > 1);
}

TEST(the_first_difference_is_named) {
    Bytes start = snapshot();
    ct_world *twin = new_world(8);
    char text[200], brief[8];
    assert_ok(ct_restore(twin, start.items, start.count));
    assert_ok(ct_find_difference(game.world, twin, text, sizeof text));
    assert_string_equal(text, "");
    assert_ok(ct_set_attribute(twin, game.foe, ID(ATTRIBUTE, "hp"), 62.5));
    assert_int_not_equal(ct_checksum(game.world), ct_checksum(twin));
    assert_ok(ct_find_difference(game.world, twin, text, sizeof text));
    assert_string_equal(text, "unit 2 fighter / attribute hp / value: 100 and 62.5");
    assert_ok(ct_teleport(twin, game.hero, (ct_vec){0, 3, 0}));
    assert_ok(ct_find_difference(game.world, twin, text, sizeof text));
    assert_string_equal(text, "unit 1 fighter / position / y: 0 and 3");
    assert_ok(ct_find_difference(game.world, twin, brief, sizeof brief));
    assert_string_equal(brief, "unit 1 ");
    ct_world_destroy(twin);
}

#define IN_GAME(test) cmocka_unit_test_setup_teardown(test, begin_game, end_game)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_GAME(a_sound_plays_once_however_often_it_is_run),
        IN_GAME(what_never_happened_is_undone_newest_first),
        IN_GAME(what_others_do_renames_none_of_a_units_events),
        IN_GAME(an_event_that_has_moved_in_time_is_revised),
        IN_GAME(events_of_the_snapshots_own_instant_are_told_apart),
        IN_GAME(the_history_stops_growing),
        IN_GAME(all_that_is_open_can_be_listed_with_the_ids_that_it_entered_with),
        IN_GAME(a_snapshot_allocates_nothing_and_shrinks_with_the_world),
        IN_GAME(a_callback_may_take_a_snapshot_but_not_restore_one),
        IN_GAME(wrong_bytes_and_small_worlds_are_refused),
        IN_GAME(a_load_that_runs_out_of_memory_changes_nothing),
        IN_GAME(the_first_difference_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
