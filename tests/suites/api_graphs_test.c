/* cantrip.h: parts, variables, dialogue and families. */
#include "support/stage.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const ct_unit WORLD = {0};

static int open_graphs(void **state) {
    (void)state;
    stage.pack = load_file("tests/suites/content/graphs.skill", (CompileOptions){0});
    return 0;
}

static ct_id variable(const char *name) { return id_of(stage.pack, CT_KIND_VARIABLE, name); }
static double armor(void) { return value_of(stage.hero, ID(ATTRIBUTE, armor)); }
static ct_result attach(ct_unit unit, ct_id part) { return ct_attach(stage.world, unit, part, NULL, 0); }

static ct_result set_number(ct_unit unit, const char *name, double value) {
    return ct_set_variable(stage.world, unit, variable(name), &value, sizeof value);
}

static double number_in(ct_unit unit, const char *name) {
    double value;
    assert_ok(ct_get_variable(stage.world, unit, variable(name), &value, sizeof value));
    return value;
}

/* A failed read gives zeros. */
static ct_result failure_to_read(ct_unit unit, const char *name) {
    double value = 99;
    ct_result result = ct_get_variable(stage.world, unit, variable(name), &value, sizeof value);
    assert_number_equal(value, 0);
    return result;
}

static bool is_angry(ct_unit unit) { return ct_has_state(stage.world, unit, ID(STATE, stance.angry)); }

/* ---- Parts ---- */

STAGE_TEST(a_part_takes_its_defaults_or_the_arguments_given) {
    ct_id plated = ID(PART, plated);
    double plates = 5;
    assert_ok(attach(stage.hero, plated));
    assert_ok(ct_attach(stage.world, stage.hero, plated, &plates, sizeof plates));
    assert_number_equal(armor(), 20);
    assert_ok(ct_detach(stage.world, stage.hero, plated));
    assert_number_equal(armor(), 0);
    assert_ok(ct_attach(stage.world, stage.hero, plated, &plates, sizeof plates));
    assert_number_equal(armor(), 50);
    assert_number_equal(number_in(stage.hero, "plated.plates"), 5);
}

STAGE_TEST(disabling_keeps_variables_and_detaching_does_not) {
    ct_id plated = ID(PART, plated);
    assert_same(ct_enable(stage.world, stage.hero, plated, true), CT_REFUSED);
    assert_ok(attach(stage.hero, plated));
    assert_ok(set_number(stage.hero, "plated.knocks", 3));
    assert_ok(ct_enable(stage.world, stage.hero, plated, false));
    assert_number_equal(armor(), 0);
    assert_ok(ct_enable(stage.world, stage.hero, plated, true));
    assert_number_equal(armor(), 20);
    assert_number_equal(number_in(stage.hero, "plated.knocks"), 3);
    assert_ok(ct_detach(stage.world, stage.hero, plated));
    assert_same(failure_to_read(stage.hero, "plated.knocks"), CT_REFUSED);
    assert_ok(attach(stage.hero, plated));
    assert_number_equal(number_in(stage.hero, "plated.knocks"), 0);
}

STAGE_TEST(disabling_a_tree_cancels_the_job_that_the_game_has) {
    hear(CT_EVENT_ACTION_START, 0);
    hear(CT_EVENT_ACTION_CANCEL, 0);
    assert_ok(attach(stage.hero, ID(PART, patrol)));
    assert_ok(ct_advance(stage.world, CT_SECOND));
    assert_ok(ct_enable(stage.world, stage.hero, ID(PART, patrol), false));
    assert_ok(ct_advance(stage.world, CT_SECOND));
    assert_int_equal(count_events(&stage.heard, CT_EVENT_ACTION_START), 1);
    assert_int_equal(count_events(&stage.heard, CT_EVENT_ACTION_CANCEL), 1);
    ct_action walk = nth_event(&stage.heard, CT_EVENT_ACTION_START, 0)->action;
    assert_same(ct_finish_action(stage.world, walk, true), CT_ERROR_STALE);
}

STAGE_TEST(bad_arguments_attach_nothing) {
    ct_id plated = ID(PART, plated), beyond = ct_count(stage.pack, CT_KIND_PART) + 1;
    double plates[2] = {NAN, 1};
    assert_same(attach(stage.hero, 0), CT_ERROR_ARGUMENT);
    assert_same(attach(stage.hero, beyond), CT_ERROR_ARGUMENT);
    assert_same(attach(stage.hero, ID(PART, named)), CT_ERROR_ARGUMENT); /* it has no defaults */
    assert_same(ct_attach(NULL, stage.hero, plated, NULL, 0), CT_ERROR_ARGUMENT);
    assert_same(ct_attach(stage.world, stage.hero, plated, plates, sizeof *plates), CT_ERROR_ARGUMENT);
    plates[0] = 1;
    assert_same(ct_attach(stage.world, stage.hero, plated, plates, sizeof plates), CT_ERROR_ARGUMENT);
    assert_same(ct_detach(stage.world, stage.hero, beyond), CT_ERROR_ARGUMENT);
    assert_same(ct_enable(stage.world, stage.hero, beyond, true), CT_ERROR_ARGUMENT);
    assert_number_equal(armor(), 0);
}

STAGE_TEST(a_world_with_no_room_says_so) {
    reset_stage((ct_world_options){.max_units = 64, .max_effects = 24});
    ct_unit spare, last = stage.hero;
    while (ct_spawn(stage.world, ID(UNIT, hero), NULL, &spare) == CT_OK) last = spare;
    assert_same(attach(last, ID(PART, plated)), CT_ERROR_FULL);
    assert_number_equal(value_of(last, ID(ATTRIBUTE, armor)), 0);
}

/* ---- Variables ---- */

STAGE_TEST(each_variable_is_listed_once) {
    for (ct_id id = 1; id <= ct_count(stage.pack, CT_KIND_VARIABLE); id++)
        assert_int_equal(variable(ct_name(stage.pack, CT_KIND_VARIABLE, id)), id);
    assert_int_equal(ct_count(stage.pack, CT_KIND_VARIABLE), 13);
}

STAGE_TEST(a_machine_sees_what_the_game_writes_to_its_own_unit) {
    ct_unit other = spawn_on_team(ID(UNIT, dummy), 2);
    assert_ok(set_number(stage.foe, "stance.temper", 9));
    assert_ok(ct_advance(stage.world, FRAME));
    assert_true(is_angry(stage.foe));
    assert_false(is_angry(other));
    int64_t yes = 1;
    assert_ok(ct_set_variable(stage.world, WORLD, variable("alarm"), &yes, sizeof yes));
    assert_ok(ct_advance(stage.world, FRAME));
    assert_true(is_angry(other));
}

STAGE_TEST(the_world_has_variables_and_parts) {
    struct {
        double gold;
        ct_vec place;
    } hoard;
    assert_ok(ct_get_variable(stage.world, WORLD, variable("hoard"), &hoard, sizeof hoard));
    assert_number_equal(hoard.gold, 5);
    assert_number_equal(hoard.place.z, 3);
    assert_ok(set_number(WORLD, "tally.count", 10));
    assert_ok(ct_emit(stage.world, ID(EVENT, gong), NULL, 0));
    assert_ok(ct_enable(stage.world, WORLD, ID(PART, tally), false));
    assert_ok(ct_emit(stage.world, ID(EVENT, gong), NULL, 0));
    assert_number_equal(number_in(WORLD, "tally.count"), 11);
}

STAGE_TEST(units_skills_and_buffs_have_variables) {
    assert_ok(set_number(stage.hero, "hero.kills", 4));
    assert_ok(set_number(stage.hero, "bash.uses", 2));
    assert_ok(press(ID(SKILL, bash)));
    assert_ok(give(ID(BUFF, ward)));
    assert_number_equal(number_in(stage.hero, "hero.kills"), 4);
    assert_number_equal(number_in(stage.hero, "bash.uses"), 3);
    assert_number_equal(number_in(stage.hero, "ward.left"), 20);
    const char *const names[] = {"hero.kills", "bash.uses", "ward.left", "plated.knocks"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_same(failure_to_read(stage.foe, names[i]), CT_REFUSED);
        assert_same(failure_to_read(WORLD, names[i]), CT_REFUSED);
        assert_same(set_number(stage.foe, names[i], 1), CT_REFUSED);
    }
}

STAGE_TEST(a_bad_write_changes_nothing) {
    ct_id kills = variable("hero.kills");
    double pair[2] = {1, 2};
    assert_same(set_number(WORLD, "depth", 1), CT_ERROR_ARGUMENT);
    assert_same(set_number(stage.hero, "hero.kills", INFINITY), CT_ERROR_ARGUMENT);
    assert_same(ct_set_variable(stage.world, stage.hero, kills, pair, sizeof pair), CT_ERROR_ARGUMENT);
    assert_same(ct_set_variable(stage.world, stage.hero, kills, NULL, sizeof *pair), CT_ERROR_ARGUMENT);
    assert_same(ct_set_variable(stage.world, stage.hero, 0, pair, sizeof *pair), CT_ERROR_ARGUMENT);
    assert_same(ct_get_variable(stage.world, stage.hero, kills, NULL, sizeof *pair), CT_ERROR_ARGUMENT);
    assert_number_equal(number_in(WORLD, "depth"), 7);
    assert_number_equal(number_in(stage.hero, "hero.kills"), 0);
}

STAGE_TEST(a_despawned_unit_is_stale_and_is_not_taken_for_the_world) {
    ct_unit parent;
    assert_ok(ct_despawn(stage.world, stage.hero));
    assert_same(attach(stage.hero, ID(PART, plated)), CT_ERROR_STALE);
    assert_same(ct_detach(stage.world, stage.hero, ID(PART, tally)), CT_ERROR_STALE);
    assert_same(ct_enable(stage.world, stage.hero, ID(PART, tally), false), CT_ERROR_STALE);
    assert_same(failure_to_read(stage.hero, "tally.count"), CT_ERROR_STALE);
    assert_same(ct_set_parent(stage.world, stage.foe, stage.hero), CT_ERROR_STALE);
    assert_same(ct_get_parent(stage.world, stage.hero, &parent), CT_ERROR_STALE);
}

/* ---- Dialogue ---- */

/* What a game would have on the screen, as "+opened -closed ...". */
static char screen[256];

static void show(ct_world *world, const ct_event *event, void *user) {
    (void)world, (void)user;
    size_t used = strlen(screen);
    snprintf(screen + used, sizeof screen - used, "%s%c%s", used ? " " : "",
             event->type == CT_EVENT_CLIP_ENTER ? '+' : '-',
             ct_name(stage.pack, CT_KIND_STRING, (ct_id)cell_of(event, 0).bits));
}

static const char *after_answering(const char *text) {
    ct_value answer[2] = {{.bits = stage.hero.bits}, {.bits = ct_find(stage.pack, CT_KIND_STRING, text)}};
    *screen = 0;
    assert_ok(ct_emit(stage.world, ID(EVENT, answered), answer, sizeof answer));
    return screen;
}

static void start_talking(double gold) {
    *screen = 0;
    assert_ok(ct_on_clip(stage.world, 0, 0, &(ct_clip_callbacks){sizeof(ct_clip_callbacks), show, NULL, show, NULL}));
    assert_ok(attach(stage.hero, ID(PART, toll)));
    assert_ok(set_number(stage.hero, "toll.gold", gold));
    assert_ok(ct_advance(stage.world, CT_SECOND));
    assert_string_equal(screen, "+Halt.");
}

STAGE_TEST(every_offer_closes_before_the_next_line_opens) {
    start_talking(7);
    assert_string_equal(after_answering(""), "-Halt. +Pay +Leave");
    assert_string_equal(after_answering("Pay"), "-Pay -Leave +Pass.");
    assert_string_equal(after_answering(""), "-Pass.");
    assert_number_equal(number_in(stage.hero, "toll.gold"), 2);
}

STAGE_TEST(a_guarded_option_is_neither_offered_nor_taken) {
    start_talking(0);
    assert_string_equal(after_answering(""), "-Halt. +Leave");
    assert_string_equal(after_answering("Pay"), "");
    *screen = 0;
    assert_ok(ct_detach(stage.world, stage.hero, ID(PART, toll)));
    assert_string_equal(screen, "-Leave");
}

/* ---- Families ---- */

static uint64_t parent_of(ct_unit unit) {
    ct_unit parent;
    assert_ok(ct_get_parent(stage.world, unit, &parent));
    return parent.bits;
}

STAGE_TEST(a_family_leaves_together_and_cannot_be_a_ring) {
    ct_unit page = spawn_on_team(ID(UNIT, hero), 1), stray = spawn_on_team(ID(UNIT, hero), 1);
    assert_ok(ct_set_parent(stage.world, stage.foe, stage.hero));
    assert_ok(ct_set_parent(stage.world, page, stage.foe));
    assert_ok(ct_set_parent(stage.world, stray, stage.foe));
    assert_same(ct_set_parent(stage.world, stage.hero, page), CT_REFUSED);
    assert_same(ct_set_parent(stage.world, page, page), CT_REFUSED);
    assert_int_equal(parent_of(page), stage.foe.bits);
    assert_int_equal(parent_of(stage.hero), 0);
    assert_ok(ct_set_parent(stage.world, stray, WORLD));
    assert_ok(ct_despawn(stage.world, stage.hero));
    assert_false(ct_is_alive(stage.world, stage.foe) || ct_is_alive(stage.world, page));
    assert_true(ct_is_alive(stage.world, stray));
    assert_int_equal(parent_of(stray), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_STAGE(a_part_takes_its_defaults_or_the_arguments_given),
        ON_STAGE(disabling_keeps_variables_and_detaching_does_not),
        ON_STAGE(disabling_a_tree_cancels_the_job_that_the_game_has),
        ON_STAGE(bad_arguments_attach_nothing),
        ON_STAGE(a_world_with_no_room_says_so),
        ON_STAGE(each_variable_is_listed_once),
        ON_STAGE(a_machine_sees_what_the_game_writes_to_its_own_unit),
        ON_STAGE(the_world_has_variables_and_parts),
        ON_STAGE(units_skills_and_buffs_have_variables),
        ON_STAGE(a_bad_write_changes_nothing),
        ON_STAGE(a_despawned_unit_is_stale_and_is_not_taken_for_the_world),
        ON_STAGE(every_offer_closes_before_the_next_line_opens),
        ON_STAGE(a_guarded_option_is_neither_offered_nor_taken),
        ON_STAGE(a_family_leaves_together_and_cannot_be_a_ring),
    };
    return cmocka_run_group_tests_name("api graphs", tests, open_graphs, close_theatre);
}
