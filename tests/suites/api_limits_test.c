/* cantrip.h: full pools, endless scripts, memory and stack. Whatever goes wrong, the world goes on. */
#include "support/stage.h"

#include <pthread.h>

static const char *first_fault(void) { return nth_event(&stage.heard, CT_EVENT_FAULT, 0)->text; }

static void expect_the_world_to_go_on(void) {
    assert_ok(ct_despawn(stage.world, stage.hero));
    stage.hero = spawn_on_team(ID(UNIT, hero), 1);
    assert_ok(press(ID(SKILL, bolt)));
    assert_ok(ct_advance(stage.world, CT_SECOND));
    assert_number_equal(value_of(stage.foe, ID(ATTRIBUTE, hp)), 990);
}

STAGE_TEST(no_room_for_a_unit) {
    reset_stage((ct_world_options){.max_units = 2});
    hear(CT_EVENT_FAULT, 0);
    ct_unit unit = stage.foe;
    assert_same(ct_spawn(stage.world, ID(UNIT, dummy), NULL, &unit), CT_ERROR_FULL);
    assert_int_equal(unit.bits, 0);
    assert_contains(first_fault(), "max_units");
    expect_the_world_to_go_on();
}

STAGE_TEST(no_room_for_a_skill) {
    reset_stage((ct_world_options){.max_skills = 9}); /* as many as a hero knows */
    hear(CT_EVENT_FAULT, 0);
    assert_same(ct_set_skill(stage.world, stage.foe, ID(SKILL, swing), 1), CT_ERROR_FULL);
    assert_contains(first_fault(), "max_skills");
    expect_the_world_to_go_on();
}

/* A buff that finds no room for itself is refused. One whose script finds none has landed, and faults. */
static void fill_with(ct_id buff, ct_world_options options, const char *option) {
    reset_stage(options);
    hear(CT_EVENT_FAULT, 0);
    uint32_t records = cti_records_in_use(stage.world), landed = 0;
    ct_result result;
    while ((result = give(buff)) == CT_OK) assert_true(++landed < 1000);
    assert_true(result == CT_ERROR_FULL || result == CT_ERROR_SCRIPT);
    assert_contains(first_fault(), option);
    assert_true(landed > 0);
    assert_int_equal(stacks_of(stage.hero, buff), landed);
    assert_ok(ct_remove(stage.world, stage.hero, buff));
    assert_int_equal(cti_records_in_use(stage.world), records);
    expect_the_world_to_go_on();
}

STAGE_TEST(no_room_for_an_effect) { fill_with(ID(BUFF, layer), (ct_world_options){.max_effects = 8}, "max_effects"); }

STAGE_TEST(no_room_for_a_task) {
    for (uint32_t most = 10; most < 13; most++)
        fill_with(ID(BUFF, pulse_of_life), (ct_world_options){.max_tasks = most}, "max_tasks");
}

STAGE_TEST(no_room_for_a_hold) {
    fill_with(ID(BUFF, weight_of_armor), (ct_world_options){.max_holds = 8}, "max_holds");
}

STAGE_TEST(no_room_for_variables) { fill_with(ID(BUFF, hoard), (ct_world_options){.max_cells = 1000}, "max_cells"); }

STAGE_TEST(no_room_for_a_cast) {
    reset_stage((ct_world_options){.max_effects = 8});
    while (give(ID(BUFF, layer)) == CT_OK) continue;
    ct_cast_answer answer;
    assert_same(ct_cast(stage.world, stage.hero, ID(SKILL, bolt), NULL, &answer), CT_ERROR_FULL);
    assert_int_equal(answer, CT_CAST_FAULTED);
    assert_number_equal(value_of(stage.hero, ID(ATTRIBUTE, mana)), 100);
    expect_the_world_to_go_on();
}

STAGE_TEST(an_endless_loop_runs_out_of_fuel_and_closes_its_clip) {
    reset_stage((ct_world_options){.fuel = 500});
    call_back_on_everything(stage.world, record_event, &stage.heard);
    assert_same(press(ID(SKILL, spin)), CT_ERROR_SCRIPT);
    assert_contains(first_fault(), "fuel");
    assert_number_near(value_of(stage.hero, ID(ATTRIBUTE, armor)), 10 + 500, 5);
    assert_int_equal(nth_event(&stage.heard, CT_EVENT_CLIP_EXIT, 0)->reason, CT_REASON_FAULTED);
    assert_false(ct_is_busy(stage.world, stage.hero));
    expect_the_world_to_go_on();
}

STAGE_TEST(a_fault_says_where_unless_the_pack_is_stripped) {
    static const char SOURCE[] = "use std\nunit hero {\n  wait 1s\n  owner.hp = 1 / owner.mana\n}\n";
    for (int strips = 0; strips < 2; strips++) {
        ct_pack *pack = load_bytes(
            compile_source(&stage.heard.arena, SOURCE, sizeof SOURCE - 1, (CompileOptions){.strips = strips}));
        ct_world *world;
        assert_ok(ct_world_create(pack, NULL, &world));
        assert_ok(ct_listen(world, CT_EVENT_FAULT, 0, true));
        assert_ok(ct_spawn(world, 1, NULL, &(ct_unit){0}));
        assert_same(ct_advance(world, 2 * CT_SECOND), CT_ERROR_SCRIPT);
        assert_same(ct_now(world), 2 * CT_SECOND);
        const ct_event *fault = ct_poll(world);
        assert_contains(fault->text, "finite");
        assert_string_equal(fault->file, strips ? "" : "content.skill");
        assert_int_equal(fault->line, strips ? 0 : 4);
        ct_world_destroy(world);
        ct_pack_destroy(pack);
    }
}

STAGE_TEST(whatever_would_never_end_is_cut_and_reported) {
    const ct_id buffs[] = {ID(BUFF, echo), ID(BUFF, avalanche), ID(BUFF, phoenix), ID(BUFF, hydra), ID(BUFF, buzz)};
    for (size_t i = 0; i < COUNT_OF(buffs); i++) {
        reset_stage((ct_world_options){.fuel = 10000});
        hear(CT_EVENT_FAULT, 0);
        ct_value ping[] = {{.unit = stage.hero}, {.num = 1}};
        bool said_so = give(buffs[i]) == CT_ERROR_SCRIPT;
        said_so |= ct_emit(stage.world, ID(EVENT, ping), ping, sizeof ping) == CT_ERROR_SCRIPT;
        said_so |= ct_advance(stage.world, FRAME / 2) == CT_ERROR_SCRIPT;
        if (!said_so || !stage.heard.events.count)
            fail_msg("%s: no fault", ct_name(stage.pack, CT_KIND_BUFF, buffs[i]));
        expect_the_world_to_go_on();
    }
}

STAGE_TEST(a_failing_allocator_leaks_nothing) {
    Bytes bytes = compile_file(&stage.heard.arena, "tests/suites/content/embedding.skill", (CompileOptions){0});
    ct_result result = CT_ERROR_MEMORY;
    size_t failures = 0;
    for (; result != CT_OK; failures++) {
        Ledger ledger = {.fails_from = failures + 1};
        ct_pack *pack;
        ct_world *world = NULL;
        result = ct_pack_load(bytes.items, bytes.count,
                              &(ct_pack_options){sizeof(ct_pack_options), .allocator = allocator_of(&ledger)}, &pack);
        if (result == CT_OK)
            result = ct_world_create(
                pack, &(ct_world_options){sizeof(ct_world_options), .allocator = allocator_of(&ledger)}, &world);
        assert_true(result == CT_OK || result == CT_ERROR_MEMORY);
        ct_world_destroy(world);
        ct_pack_destroy(pack);
        assert_int_equal(ledger.bytes_held, 0);
    }
    assert_true(failures > 2);
}

STAGE_TEST(an_outbox_that_cannot_grow_loses_events_but_not_the_fight) {
    assert_ok(ct_listen(stage.world, CT_EVENT_NOTICE, 0, true));
    assert_ok(give(ID(BUFF, curse)));
    assert_ok(press(ID(SKILL, tick)));
    stage.ledger.fails_from = stage.ledger.allocations + 1;
    assert_same(ct_advance(stage.world, 50 * CT_SECOND), CT_ERROR_MEMORY);
    assert_number_equal(value_of(stage.hero, ID(ATTRIBUTE, hp)), 500);
    stage.ledger.fails_from = 0;
    expect_the_world_to_go_on();
}

static void play_frames(int frames) {
    while (frames--) {
        assert_ok(press(ID(SKILL, swing)));
        assert_ok(give(ID(BUFF, plate)));
        assert_ok(ct_advance(stage.world, FRAME));
        record_polled(stage.world, &stage.heard);
    }
}

STAGE_TEST(only_the_outbox_allocates_and_only_at_first) {
    play_frames(100);
    assert_int_equal(stage.ledger.allocations, 1);
    keep_everything(stage.world);
    call_back_on_everything(stage.world, record_event, &stage.heard);
    play_frames(10);
    size_t allocations = stage.ledger.allocations;
    play_frames(1000);
    assert_int_equal(stage.ledger.allocations, allocations);
}

static void *make_deepest_chains(void *faults) {
    const ct_id stacked[] = {ID(BUFF, link), ID(BUFF, unwind)};
    for (int i = 0; i < 1000; i++) give(stacked[i % 2]);
    give(ID(BUFF, curse));
    int *count = faults;
    *count += ct_advance(stage.world, CT_SECOND) == CT_ERROR_SCRIPT;
    ct_remove(stage.world, stage.hero, ID(BUFF, unwind));
    *count += give(ID(BUFF, hydra)) == CT_ERROR_SCRIPT;
    *count += give(ID(BUFF, nested_scopes)) == CT_ERROR_SCRIPT;
    *count += ct_attach(stage.world, stage.hero, ID(PART, flicker), NULL, 0) == CT_ERROR_SCRIPT;
    *count += give(ID(BUFF, scattering)) == CT_ERROR_SCRIPT;
    *count += give(ID(BUFF, rippling)) == CT_ERROR_SCRIPT;
    *count += give(ID(BUFF, watched)) == CT_ERROR_SCRIPT;
    *count += ct_cast(stage.world, spawn_on_team(ID(UNIT, mimic), 1), ID(SKILL, mirror), NULL, NULL) == CT_ERROR_SCRIPT;
    for (int i = 0; i < 300; i++) ct_apply(stage.world, stage.foe, ID(BUFF, jostle), NULL);
    ct_despawn(stage.world, stage.hero);
    ct_set_velocity(stage.world, stage.foe, (ct_vec){1, 0, 0});
    *count += ct_advance(stage.world, FRAME) == CT_ERROR_SCRIPT;
    return NULL;
}

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define HAS_PADDED_STACK
#endif
#elif defined(__SANITIZE_ADDRESS__)
#define HAS_PADDED_STACK
#endif

/* Going past the bound is a crash. */
STAGE_TEST(the_deepest_chains_fit_in_the_stated_stack) {
    reset_stage((ct_world_options){.max_units = 2000, .fuel = 10000});
    pthread_attr_t attributes;
    pthread_t thread;
    int faults = 0;
    assert_int_equal(pthread_attr_init(&attributes), 0);
#ifndef HAS_PADDED_STACK
    assert_int_equal(pthread_attr_setstacksize(&attributes, STATED_STACK), 0);
#endif
    assert_int_equal(pthread_create(&thread, &attributes, make_deepest_chains, &faults), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    pthread_attr_destroy(&attributes);
    assert_int_equal(faults, 9);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_STAGE(no_room_for_a_unit),
        ON_STAGE(no_room_for_a_skill),
        ON_STAGE(no_room_for_an_effect),
        ON_STAGE(no_room_for_a_task),
        ON_STAGE(no_room_for_a_hold),
        ON_STAGE(no_room_for_variables),
        ON_STAGE(no_room_for_a_cast),
        ON_STAGE(an_endless_loop_runs_out_of_fuel_and_closes_its_clip),
        ON_STAGE(a_fault_says_where_unless_the_pack_is_stripped),
        ON_STAGE(whatever_would_never_end_is_cut_and_reported),
        ON_STAGE(a_failing_allocator_leaks_nothing),
        ON_STAGE(an_outbox_that_cannot_grow_loses_events_but_not_the_fight),
        ON_STAGE(only_the_outbox_allocates_and_only_at_first),
        ON_STAGE(the_deepest_chains_fit_in_the_stated_stack),
    };
    return cmocka_run_group_tests_name("api limits", tests, open_theatre, close_theatre);
}
