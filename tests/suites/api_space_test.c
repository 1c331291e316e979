/* cantrip.h: places, movement, aims, sockets, projectiles and fields, and the game's veto. */
#include "support/stage.h"
#include "vm/format/opcodes.h"

#include <math.h>

#define assert_vec_near(actual, ...)                             \
    do {                                                         \
        const ct_vec expected = {__VA_ARGS__}, found = (actual); \
        assert_number_near(found.x, expected.x, 1e-9);           \
        assert_number_near(found.y, expected.y, 1e-9);           \
        assert_number_near(found.z, expected.z, 1e-9);           \
    } while (0)

static ct_vec position_of_unit(ct_unit unit) {
    ct_vec position;
    assert_ok(ct_get_position(stage.world, unit, &position));
    return position;
}

static ct_vec facing_of(ct_unit unit) {
    ct_vec facing;
    assert_ok(ct_get_facing(stage.world, unit, &facing));
    return facing;
}

static void bring_archer(void) { stage.hero = spawn_on_team(ID(UNIT, archer), 1); }

static ct_result aim(ct_id skill, ct_aim kind, ct_vec at, ct_cast_answer *answer) {
    return ct_cast(stage.world, stage.hero, skill,
                   &(ct_cast_options){.size = sizeof(ct_cast_options), .aim = kind, .at = at}, answer);
}

STAGE_TEST(a_unit_faces_as_it_is_told) {
    ct_unit unit;
    assert_vec_near(facing_of(stage.hero), 0, 0, 1);
    assert_ok(ct_spawn(stage.world, ID(UNIT, dummy),
                       &(ct_spawn_options){.size = sizeof(ct_spawn_options), .facing = {-5, 0, 0}}, &unit));
    assert_vec_near(facing_of(unit), -1, 0, 0);
    assert_ok(ct_set_facing(stage.world, unit, (ct_vec){3, 0, 4}));
    assert_vec_near(facing_of(unit), 0.6, 0, 0.8);
}

STAGE_TEST(a_velocity_moves_a_unit_on_the_step) {
    assert_ok(ct_set_velocity(stage.world, stage.hero, (ct_vec){30, 0, 0}));
    assert_ok(ct_advance(stage.world, 2 * FRAME + FRAME / 2));
    assert_vec_near(position_of_unit(stage.hero), 2, 0, 0);
    assert_ok(ct_set_velocity(stage.world, stage.hero, (ct_vec){0, 0, 0}));
    assert_ok(ct_advance(stage.world, CT_SECOND));
    assert_vec_near(position_of_unit(stage.hero), 2.5, 0, 0);
}

STAGE_TEST(a_socket_turns_with_its_unit) {
    ct_vec hand;
    bring_archer();
    assert_ok(ct_set_facing(stage.world, stage.hero, (ct_vec){1, 0, 0}));
    assert_ok(ct_get_socket(stage.world, stage.hero, ID(STRING, Hand), &hand));
    assert_vec_near(hand, 2, 0, -1);
    assert_same(ct_get_socket(stage.world, stage.foe, ID(STRING, Hand), &hand), CT_ERROR_ARGUMENT);
}

static double health_after_passing_through(ct_result (*put)(ct_world *, ct_unit, ct_vec)) {
    reset_stage((ct_world_options){0});
    bring_archer();
    assert_ok(ct_teleport(stage.world, stage.foe, (ct_vec){5, 0, 0}));
    assert_ok(press(ID(SKILL, sweep)));
    assert_ok(ct_advance(stage.world, FRAME));
    assert_ok(put(stage.world, stage.hero, (ct_vec){10, 0, 0}));
    assert_ok(ct_advance(stage.world, FRAME));
    return value_of(stage.foe, ID(ATTRIBUTE, hp)) - value_of(stage.foe, ID(ATTRIBUTE, max_hp));
}

STAGE_TEST(setting_a_position_sweeps_and_a_teleport_does_not) {
    assert_number_equal(health_after_passing_through(ct_set_position), -1);
    assert_number_equal(health_after_passing_through(ct_teleport), 0);
}

STAGE_TEST(a_hitbox_that_an_input_opens_is_tested_as_the_next_advance_begins) {
    bring_archer();
    hear(CT_EVENT_NOTICE, ID(EVENT, hit_landed));
    assert_ok(ct_advance(stage.world, 7 * CT_MILLISECOND));
    assert_ok(press(ID(SKILL, sweep)));
    assert_int_equal(stage.heard.events.count, 0);
    assert_ok(ct_advance(stage.world, 0));
    assert_int_equal(stage.heard.events.count, 1);
    assert_same(stage.heard.events.items[0].time, 7 * CT_MILLISECOND);
}

STAGE_TEST(a_field_is_placed_at_the_point_given) {
    ct_cast_answer answer;
    ct_vec place, direction;
    bring_archer();
    hear(CT_EVENT_NOTICE, ID(EVENT, field_started));
    assert_same(aim(ID(SKILL, designate), CT_AIM_POINT, (ct_vec){6, 0, 0}, &answer), CT_REFUSED);
    assert_int_equal(answer, CT_CAST_OUT_OF_RANGE);
    assert_ok(aim(ID(SKILL, designate), CT_AIM_POINT, (ct_vec){3, 0, 4}, NULL));
    assert_int_equal(stage.heard.events.count, 1);
    ct_effect field = stage.heard.events.items[0].effect;
    assert_ok(ct_get_place(stage.world, field, &place, &direction));
    assert_vec_near(place, 3, 0, 4);
    assert_vec_near(direction, 0.6, 0, 0.8);
    ct_time whole, left;
    assert_ok(ct_get_remaining(stage.world, field, &whole));
    assert_ok(ct_advance(stage.world, FRAME));
    assert_ok(ct_get_remaining(stage.world, field, &left));
    assert_same(whole - left, FRAME);
    assert_ok(ct_advance(stage.world, CT_SECOND));
    assert_same(ct_get_place(stage.world, field, &place, NULL), CT_ERROR_STALE);
    assert_same(ct_get_remaining(stage.world, field, &left), CT_ERROR_STALE);
}

STAGE_TEST(a_steered_shot_can_be_followed_by_its_clip) {
    ct_vec place;
    bring_archer();
    assert_ok(ct_teleport(stage.world, stage.foe, (ct_vec){0, 0, 50}));
    assert_ok(ct_on_clip(
        stage.world, 0, ID(CLIP, effect),
        &(ct_clip_callbacks){.size = sizeof(ct_clip_callbacks), .enter = record_event, .user = &stage.heard}));
    assert_ok(aim(ID(SKILL, shoot), CT_AIM_DIRECTION, (ct_vec){0, 0, 1}, NULL));
    assert_ok(ct_steer(stage.world, stage.hero, (ct_vec){-2, 0, 0}));
    assert_ok(ct_advance(stage.world, 18 * FRAME));
    assert_int_equal(stage.heard.events.count, 1);
    assert_ok(ct_get_place(stage.world, stage.heard.events.items[0].effect, &place, NULL));
    assert_vec_near(place, -5, 0, 0);
}

static void wall_at_x_3(const ct_world *world, const ct_question *question, void *user) {
    const ct_vec *ends = question->arguments;
    (void)world, (void)user;
    ((ct_value *)question->result)->integer = (ends[0].x < 3) != (ends[1].x < 3);
}

STAGE_TEST(the_game_can_veto_a_move_and_a_hit) {
    bring_archer();
    assert_ok(ct_on_query(stage.world, ID(QUERY, wall_between), wall_at_x_3, NULL));
    assert_ok(give(ID(BUFF, walled)));
    assert_ok(ct_apply(stage.world, stage.foe, ID(BUFF, walled), NULL));
    assert_ok(ct_teleport(stage.world, stage.foe, (ct_vec){3, 0, 0}));
    assert_ok(ct_set_velocity(stage.world, stage.hero, (ct_vec){12, 0, 0}));
    assert_ok(press(ID(SKILL, sweep)));
    assert_ok(ct_advance(stage.world, 20 * FRAME));
    assert_vec_near(position_of_unit(stage.hero), 2.8, 0, 0);
    double full = value_of(stage.foe, ID(ATTRIBUTE, max_hp));
    assert_number_equal(value_of(stage.foe, ID(ATTRIBUTE, hp)), full);
    assert_ok(ct_teleport(stage.world, stage.foe, (ct_vec){2.9, 0, 0}));
    assert_ok(ct_advance(stage.world, FRAME));
    assert_number_equal(value_of(stage.foe, ID(ATTRIBUTE, hp)), full - 1);
}

STAGE_TEST(wrong_calls_are_refused) {
    ct_result (*const setters[])(ct_world *, ct_unit, ct_vec) = {ct_set_position, ct_teleport, ct_set_facing,
                                                                 ct_set_velocity, ct_steer};
    ct_vec out;
    bring_archer();
    assert_ok(ct_despawn(stage.world, stage.foe));
    for (size_t i = 0; i < COUNT_OF(setters); i++) {
        assert_same(setters[i](NULL, stage.hero, (ct_vec){1, 0, 0}), CT_ERROR_ARGUMENT);
        assert_same(setters[i](stage.world, stage.hero, (ct_vec){0, (double)NAN, 0}), CT_ERROR_ARGUMENT);
        assert_same(setters[i](stage.world, stage.foe, (ct_vec){1, 0, 0}), CT_ERROR_STALE);
    }
    assert_same(aim(ID(SKILL, designate), CT_AIM_POINT, (ct_vec){(double)INFINITY, 0, 0}, NULL), CT_ERROR_ARGUMENT);
    assert_same(aim(ID(SKILL, designate), (ct_aim)3, (ct_vec){0, 0, 0}, NULL), CT_ERROR_ARGUMENT);
    assert_same(ct_get_facing(stage.world, stage.foe, &out), CT_ERROR_STALE);
    assert_same(ct_get_facing(stage.world, stage.hero, NULL), CT_ERROR_ARGUMENT);
    assert_same(ct_get_place(stage.world, (ct_effect){0}, &out, NULL), CT_ERROR_STALE);
}

STAGE_TEST(with_no_room_for_a_box_only_the_new_thing_is_refused) {
    reset_stage((ct_world_options){.max_boxes = 1});
    bring_archer();
    hear(CT_EVENT_FAULT, 0);
    assert_ok(aim(ID(SKILL, designate), CT_AIM_POINT, (ct_vec){1, 0, 0}, NULL));
    assert_same(aim(ID(SKILL, designate), CT_AIM_POINT, (ct_vec){1, 0, 0}, NULL), CT_ERROR_SCRIPT);
    assert_contains(stage.heard.events.items[0].text, "max_boxes");
    assert_ok(ct_advance(stage.world, CT_SECOND));
    assert_ok(aim(ID(SKILL, designate), CT_AIM_POINT, (ct_vec){1, 0, 0}, NULL));
}

/* ---- The index, against looking at every unit ---- */

static const char SEARCHER[] =
    "use std\nunit dot\nevent search(at: vec, reach: num, var found: num, var last: unit)\n"
    "event grow(unit: unit, to: num)\non grow(e) { e.unit.radius = e.to }\n"
    "on search(e) { for u in units_in(sphere(e.reach, e.at)) { e.found += 1; e.last = u } }\n";

enum { CROWD = 300 };

typedef struct Crowd {
    ct_pack *pack;
    ct_world *world;
    ct_unit units[CROWD];
    double radii[CROWD];
} Crowd;

static ct_vec scatter(Dice *dice, double spread) {
    double x = roll_between(dice, -spread, spread), y = roll(dice, 4) ? 0 : roll_between(dice, -spread, spread);
    return (ct_vec){x, y, roll_between(dice, -spread, spread)};
}

static void stir(Crowd *crowd, Dice *dice, double spread) {
    size_t i = roll(dice, CROWD);
    uint64_t choice = ct_is_alive(crowd->world, crowd->units[i]) ? roll(dice, 10) : 0;
    if (choice == 0) {
        ct_despawn(crowd->world, crowd->units[i]);
        crowd->radii[i] = 0;
        assert_ok(ct_spawn(crowd->world, 1,
                           &(ct_spawn_options){.size = sizeof(ct_spawn_options), .position = scatter(dice, spread)},
                           &crowd->units[i]));
    } else if (choice == 1) {
        assert_ok(ct_despawn(crowd->world, crowd->units[i]));
    } else if (choice == 2) {
        ct_value growth[] = {{.unit = crowd->units[i]}, {.num = crowd->radii[i] = roll_between(dice, 0, spread / 8)}};
        assert_ok(ct_emit(crowd->world, id_of(crowd->pack, CT_KIND_EVENT, "grow"), growth, sizeof growth));
    } else {
        assert_ok(
            (choice < 6 ? ct_set_velocity : ct_set_position)(crowd->world, crowd->units[i], scatter(dice, spread)));
    }
}

static double search_both_ways(const Crowd *crowd, ct_vec at, double reach) {
    struct {
        ct_vec at;
        double reach, found;
        ct_unit last;
        int64_t refused;
    } search = {.at = at, .reach = reach};
    assert_ok(ct_emit(crowd->world, id_of(crowd->pack, CT_KIND_EVENT, "search"), &search, sizeof search));
    double found = 0, farthest = -1;
    ct_unit last = {0};
    for (size_t i = 0; i < CROWD; i++) {
        ct_vec p;
        if (!ct_is_alive(crowd->world, crowd->units[i])) continue;
        assert_ok(ct_get_position(crowd->world, crowd->units[i], &p));
        double distance = hypot(hypot(p.x - at.x, p.y - at.y), p.z - at.z);
        if (distance > reach + crowd->radii[i]) continue;
        found++;
        if (distance > farthest) farthest = distance, last = crowd->units[i];
    }
    assert_number_equal(search.found, found);
    assert_int_equal(search.last.bits, last.bits);
    return found;
}

static void the_index_finds_what_a_scan_does(void **state) {
    static const double SCALES[] = {1, 1e-3, 40, 1e6, 3};
    Arena arena = {0};
    Bytes bytes = compile_source(&arena, SEARCHER, sizeof SEARCHER - 1, (CompileOptions){0});
    Crowd crowd = {.pack = load_bytes(bytes)};
    Dice dice = {11};
    double most = 0;
    (void)state;
    assert_ok(ct_world_create(crowd.pack, &(ct_world_options){.size = sizeof(ct_world_options), .max_units = 2 * CROWD},
                              &crowd.world));
    for (size_t round = 0; round < 5000; round++) {
        double spread = SCALES[round / 1000];
        for (int i = 0; i < 4; i++) stir(&crowd, &dice, spread);
        assert_ok(ct_advance(crowd.world, FRAME / 2));
        ct_vec at = scatter(&dice, spread);
        most = fmax(most, search_both_ways(&crowd, at, spread * pow(2, roll_between(&dice, -6, round % 50 ? -1 : 2))));
    }
    assert_true(most > 2 * CT_MAX_LISTED);
    ct_world_destroy(crowd.world);
    ct_pack_destroy(crowd.pack);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_STAGE(a_unit_faces_as_it_is_told),
        ON_STAGE(a_velocity_moves_a_unit_on_the_step),
        ON_STAGE(a_socket_turns_with_its_unit),
        ON_STAGE(setting_a_position_sweeps_and_a_teleport_does_not),
        ON_STAGE(a_hitbox_that_an_input_opens_is_tested_as_the_next_advance_begins),
        ON_STAGE(a_field_is_placed_at_the_point_given),
        ON_STAGE(a_steered_shot_can_be_followed_by_its_clip),
        ON_STAGE(the_game_can_veto_a_move_and_a_hit),
        ON_STAGE(wrong_calls_are_refused),
        ON_STAGE(with_no_room_for_a_box_only_the_new_thing_is_refused),
        cmocka_unit_test(the_index_finds_what_a_scan_does),
    };
    return cmocka_run_group_tests_name("api_space", tests, open_theatre, close_theatre);
}
