/* The rules of authority and proxies, one at a time, on a network with a steady delay. */
#include "support/party.h"

#include "vm/net/link.h"

#include <string.h>

enum { ME = 1, OTHER = 2, LATE = 3, FOE = 9 }; /* peers, and the keys of their heroes */
#define DELAY MS(50)
#define CONTENT "tests/suites/content/network.skill"
#define ID(KIND, name) id_of(pack, CT_KIND_##KIND, #name)
#define TEST(name) static void name(void **state __attribute__((unused)))

static ct_pack *pack;
static Party party;

static ct_world *world_on(uint32_t seat) { return party.seats[seat].world; }

static void forget_all(void) {
    for (uint32_t seat = 0; seat <= SEATS; seat++) forget_events(&party.seats[seat].heard);
    party.log.count = 0;
}

static void gather(Party plan) {
    party = plan;
    party.pack = pack;
    if (!party.delay) party.delay = DELAY;
    start_party(&party);
    connect_seat(&party, ME);
    connect_seat(&party, OTHER);
    spawn_for(&party, ME, "hero", ME, 1, (ct_vec){0, 0, 0});
    spawn_for(&party, OTHER, "hero", OTHER, 1, (ct_vec){-5, 0, 0});
    spawn_for(&party, SERVER, "dummy", FOE, 2, (ct_vec){0, 0, 5});
    run_party(&party, CT_SECOND);
    forget_all();
}

static void gather_again(Party plan) {
    end_party(&party);
    gather(plan);
}

static int set_up(void **state) { return (void)state, gather((Party){0}), 0; }
static int tear_down(void **state) { return (void)state, end_party(&party), 0; }

static ct_cast_answer press(ct_id skill) {
    ct_cast_answer answer;
    ct_cast(world_on(ME), unit_on(&party, ME, ME), skill, NULL, &answer);
    return answer;
}

static void let_go(void) { assert_ok(ct_let_go(world_on(ME), unit_on(&party, ME, ME), 0)); }
static bool is_busy_on(uint32_t seat) { return ct_is_busy(world_on(seat), unit_on(&party, seat, ME)); }

static double value_on(uint32_t seat, uint64_t key, ct_id attribute) {
    double value;
    assert_ok(ct_get_attribute(world_on(seat), unit_on(&party, seat, key), attribute, &value));
    return value;
}

static double harm_on(uint32_t seat) { return 100000 - value_on(seat, FOE, ID(ATTRIBUTE, hp)); }

static ct_time cooldown_on(uint32_t seat, ct_id skill) {
    ct_time left;
    assert_ok(ct_get_cooldown(world_on(seat), unit_on(&party, seat, ME), skill, &left));
    return left;
}

static ct_vec place_on(uint32_t seat) {
    ct_vec place;
    assert_ok(ct_get_position(world_on(seat), unit_on(&party, seat, ME), &place));
    return place;
}

/* The names of the clips that a machine has entered or left, in order. */
static const char *clips_on(uint32_t seat, ct_event_type type) {
    static char text[1024];
    const Recording *heard = &party.seats[seat].heard;
    size_t size = 0;
    text[0] = 0;
    for (uint32_t i = 0; i < count_events(heard, type); i++) {
        const ct_event *event = nth_event(heard, type, i);
        bool is_named = event->kind == ID(CLIP, animation) || event->kind == ID(CLIP, sound) ||
                        event->kind == ID(CLIP, effect) || event->kind == ID(CLIP, world_effect);
        if (is_named)
            size += (size_t)snprintf(text + size, sizeof text - size, "%s%s", size ? " " : "",
                                     ct_name(pack, CT_KIND_STRING, (ct_id)cell_of(event, 0).integer));
    }
    return text;
}

#define assert_played(seat, names) assert_string_equal(clips_on(seat, CT_EVENT_CLIP_ENTER), names)
#define assert_closed(seat, names) assert_string_equal(clips_on(seat, CT_EVENT_CLIP_EXIT), names)

static const ct_event *notice_on(uint32_t seat, ct_id kind, uint32_t index) {
    const Recording *heard = &party.seats[seat].heard;
    for (const ct_event *event = heard->events.items; event < heard->events.items + heard->events.count; event++)
        if (event->type == CT_EVENT_NOTICE && event->kind == kind && !index--) return event;
    return NULL;
}

static uint32_t notices_on(uint32_t seat, ct_id kind) {
    uint32_t count = 0;
    while (notice_on(seat, kind, count)) count++;
    return count;
}

static ct_time time_of_harm(uint32_t index) {
    const ct_event *event = notice_on(SERVER, ID(EVENT, took_damage), index);
    assert_non_null(event);
    return event ? event->time : 0;
}

/* ---- The wire ---- */

/* The types of the records that went one way, a letter each, leaving out those that are not in `letters`. */
static const char *sent(uint32_t peer, bool is_for_server, const char *letters) {
    static const char LETTERS[] = {
        [RECORD_ROOT_ENTER] = 'R', [RECORD_LEAF_ENTER] = 'L', [RECORD_ROOT_LET_GO] = 'G', [RECORD_ROOT_EXIT] = 'X',
        [RECORD_TIME] = 't',       [RECORD_ACCEPTED] = 'a',   [RECORD_PAID] = 'p',        [RECORD_ENDED] = 'e',
        [RECORD_REFUSED] = 'r',    [RECORD_TAKEN_OVER] = 'o', [RECORD_TIMELINE] = 'L',    [RECORD_CLIP] = 'c',
        [RECORD_ATTRIBUTE] = 'A',  [RECORD_NOTICE] = 'N',     [RECORD_FIELD] = 'F',       [RECORD_PROJECTILE] = 'P',
        [RECORD_BUFF] = 'B',       [RECORD_GONE] = 'D',       [RECORD_PLACE] = 'm',       [RECORD_HASTENED] = 'h'};
    static char text[1024];
    size_t size = 0;
    for (const Parcel *parcel = party.log.items; parcel < party.log.items + party.log.count; parcel++) {
        if (parcel->peer != peer || parcel->is_for_server != is_for_server) continue;
        Bytes types = record_types(&party, parcel);
        for (uint32_t i = 0; i < types.count; i++) {
            char letter = LETTERS[(uint8_t)types.items[i]];
            if (!letters || (letter && strchr(letters, letter))) text[size++] = (char)(letter ? letter : '?');
        }
        if (!letters) text[size++] = ' ';
    }
    text[size] = 0;
    return text;
}

/* Writes records as a changed client would, into its own connection. */
static ct_result forge(uint32_t peer, Record *records, size_t count) {
    Channel *channel = &party.seats[peer].client->channel;
    for (size_t i = 0; i < count; i++) cti_channel_write(world_on(peer), channel, &records[i]);
    size_t size = channel->out.size;
    channel->out.size = 0;
    channel->sent++;
    return ct_server_receive(party.server, peer, channel->out.bytes, size);
}

#define FORGE(peer, ...) forge(peer, (Record[]){__VA_ARGS__}, sizeof((Record[]){__VA_ARGS__}) / sizeof(Record))

static Record root_enter(uint32_t errand, uint64_t caster, ct_id skill, uint64_t target) {
    uint64_t unit = unit_on(&party, SERVER, caster).bits, other = unit_on(&party, SERVER, target).bits;
    return (Record){.type = RECORD_ROOT_ENTER,
                    .index = errand,
                    .id = skill,
                    .unit = (uint32_t)unit,
                    .generation = (uint32_t)(unit >> 32),
                    .other = (uint32_t)other,
                    .other_generation = (uint32_t)(other >> 32)};
}

static Record leaf_enter(uint32_t errand, const char *timeline) {
    uint32_t function = 1;
    while (!pack->scores[function].timeline || strcmp(pack->strings[pack->functions[function].name], timeline) != 0)
        function++;
    return (Record){.type = RECORD_LEAF_ENTER, .index = errand, .id = function};
}

/* ---- A client's own casts ---- */

TEST(a_cast_starts_at_once_and_only_the_server_settles_it) {
    assert_int_equal(press(ID(SKILL, bolt)), CT_CAST_STARTED);
    assert_played(ME, "throw");
    run_party(&party, MS(300));
    assert_number_equal(value_on(ME, ME, ID(ATTRIBUTE, mana)), 70);
    assert_same(cooldown_on(ME, ID(SKILL, bolt)), 2 * CT_SECOND);
    assert_number_equal(harm_on(SERVER), 50);
    assert_number_equal(harm_on(ME), 0);
    for (int tick = 0; tick < 100; tick++) {
        run_party(&party, TICK);
        assert_number_equal(value_on(ME, ME, ID(ATTRIBUTE, mana)), 70); /* it is never paid twice, nor not at all */
    }
    for (uint32_t seat = SERVER; seat <= OTHER; seat++) {
        assert_played(seat, "throw breath smoke");
        assert_closed(seat, "breath throw smoke");
        assert_int_equal(notices_on(seat, ID(EVENT, took_damage)), 1);
        const ct_event *hit = notice_on(seat, ID(EVENT, took_damage), 0);
        assert_same(hit->unit.bits, unit_on(&party, seat, FOE).bits);
        assert_same(hit->source.bits, unit_on(&party, seat, ME).bits);
        assert_same(cell_of(hit, 1).bits, hit->source.bits);
        assert_number_equal(cell_of(hit, 2).num, 50);
        assert_int_equal(hit->skill, ID(SKILL, bolt));
    }
    assert_string_equal(sent(ME, true, NULL), "RL X ");
    drain_party(&party);
    assert_int_equal(assert_mirrored(&party), 1);
}

TEST(a_tree_sends_only_its_root_and_its_leaves) {
    press(ID(SKILL, combo));
    run_party(&party, MS(1000));
    let_go();
    run_party(&party, MS(1000));
    for (uint32_t seat = SERVER; seat <= OTHER; seat++) assert_played(seat, "first second third first second");
    assert_string_equal(sent(ME, true, NULL), "RL L L L G L X ");
    assert_string_equal(sent(OTHER, false, "Laperoc"), "LLLLL");
    assert_string_equal(sent(ME, false, "Laperoc"), "ape");
    assert_int_equal(notices_on(OTHER, ID(EVENT, cast_started)) + notices_on(OTHER, ID(EVENT, cast_ended)), 0);
    assert_number_equal(cell_of(nth_event(&party.seats[OTHER].heard, CT_EVENT_CLIP_ENTER, 2), 1).num, 3);
    assert_number_equal(harm_on(OTHER), 90);
}

TEST(a_loop_ends_on_the_server_where_it_did_for_the_player) {
    for (int way = CT_SHORTENING_ONE_WAY; way <= CT_SHORTENING_NEVER; way++)
        for (ct_time held = MS(560); held <= MS(640); held += TICK) {
            gather_again(
                (Party){.server_options.shortening = (ct_shortening)way, .jitter = MS(30), .dice = {(uint64_t)held}});
            press(ID(SKILL, combo));
            run_party(&party, held);
            let_go();
            run_party(&party, MS(800));
            for (uint32_t seat = SERVER; seat <= OTHER; seat++)
                assert_played(seat, held < MS(600) ? "first second" : "first second third");
        }
}

TEST(both_ends_take_the_same_random_branch) {
    char played[1024];
    for (int i = 0; i < 20; i++) press(ID(SKILL, gamble)), run_party(&party, MS(300));
    run_party(&party, MS(300));
    snprintf(played, sizeof played, "%s", clips_on(ME, CT_EVENT_CLIP_ENTER));
    assert_played(SERVER, played);
    assert_played(OTHER, played);
    assert_true(strstr(played, "low") && strstr(played, "middle") && strstr(played, "high"));
    assert_string_equal(sent(ME, false, "or"), "");
}

TEST(queued_casts_and_other_lanes_all_arrive_in_spite_of_jitter) {
    gather_again((Party){.jitter = MS(90), .percent_repeated = 30});
    for (int i = 0; i < 10; i++) {
        assert_int_equal(press(ID(SKILL, cleave)), i ? CT_CAST_QUEUED : CT_CAST_STARTED);
        if (i == 4) assert_int_equal(press(ID(SKILL, potion)), CT_CAST_STARTED);
        run_party(&party, i ? MS(300) : MS(100));
    }
    run_party(&party, CT_SECOND);
    assert_number_equal(harm_on(ME), 30);
    assert_int_equal(notices_on(SERVER, ID(EVENT, cast_committed)), 11);
    assert_int_equal(party.refusals, 0);
}

TEST(a_refused_cast_is_undone) {
    party.delay = MS(300);
    ct_set_attribute(world_on(SERVER), unit_on(&party, SERVER, ME), ID(ATTRIBUTE, mana), 20);
    press(ID(SKILL, bolt));
    run_party(&party, MS(310));
    assert_number_equal(value_on(ME, ME, ID(ATTRIBUTE, mana)), 0);
    assert_true(cooldown_on(ME, ID(SKILL, bolt)) > 0);
    run_party(&party, MS(300));
    assert_number_equal(value_on(ME, ME, ID(ATTRIBUTE, mana)), 20);
    assert_same(cooldown_on(ME, ID(SKILL, bolt)), 0);
    assert_closed(ME, "breath throw smoke"); /* even what it had released */
    assert_int_equal(cell_of(notice_on(ME, ID(EVENT, cast_refused), 0), 2).integer, CT_CAST_CANNOT_AFFORD);
    assert_played(OTHER, "");
    double uses;
    assert_ok(ct_get_variable(world_on(ME), unit_on(&party, ME, ME), ID(VARIABLE, bolt.uses), &uses, sizeof uses));
    assert_number_equal(uses, 0);
}

TEST(a_refused_move_is_taken_back) {
    gather_again((Party){.moves_own_units = true});
    ct_set_attribute(world_on(SERVER), unit_on(&party, SERVER, ME), ID(ATTRIBUTE, mana), 0);
    press(ID(SKILL, lunge));
    run_party(&party, MS(80));
    assert_true(place_on(ME).z > 0.5);
    run_party(&party, MS(30));
    assert_number_equal(place_on(ME).z, 0);
    assert_false(is_busy_on(ME));
}

TEST(the_server_interrupts_and_its_states_block) {
    ct_unit victim = unit_on(&party, SERVER, ME);
    press(ID(SKILL, bolt));
    run_party(&party, MS(270));
    press(ID(SKILL, cleave));
    assert_ok(ct_emit(world_on(SERVER), ID(EVENT, trap), &victim, sizeof victim));
    run_party(&party, MS(40));
    assert_number_equal(value_on(ME, ME, ID(ATTRIBUTE, mana)), 70);
    run_party(&party, MS(20));
    assert_number_equal(value_on(ME, ME, ID(ATTRIBUTE, mana)), 100);
    assert_same(cooldown_on(ME, ID(SKILL, bolt)), 0);
    assert_int_equal(press(ID(SKILL, bolt)), CT_CAST_BLOCKED);
    run_party(&party, CT_SECOND);
    for (uint32_t seat = SERVER; seat <= OTHER; seat++) {
        assert_played(seat, "throw breath snap stars ouch");
        assert_closed(seat, "breath snap throw ouch stars");
        assert_int_equal(nth_event(&party.seats[seat].heard, CT_EVENT_CLIP_EXIT, 2)->reason, CT_REASON_INTERRUPTED);
    }
    assert_number_equal(harm_on(ME), 0);
}

TEST(stopping_and_dying_end_a_cast_everywhere) {
    for (int dies = 0; dies < 2; dies++) {
        press(ID(SKILL, beam));
        run_party(&party, MS(500));
        assert_true(is_busy_on(OTHER));
        if (dies) ct_set_attribute(world_on(SERVER), unit_on(&party, SERVER, ME), ID(ATTRIBUTE, hp), 1);
        assert_ok(dies ? ct_apply(world_on(SERVER), unit_on(&party, SERVER, ME), ID(BUFF, burn), NULL)
                       : ct_stop(world_on(ME), unit_on(&party, ME, ME), 0));
        run_party(&party, MS(400));
        for (uint32_t seat = SERVER; seat <= OTHER; seat++) {
            assert_false(is_busy_on(seat));
            assert_int_equal(ct_is_alive(world_on(seat), unit_on(&party, seat, ME)), !dies);
            assert_closed(seat, dies ? "beam crackle beam" : "beam");
        }
    }
}

TEST(a_held_charge_is_as_long_as_the_player_held_it) {
    press(ID(SKILL, draw));
    run_party(&party, MS(600));
    for (uint32_t seat = SERVER; seat <= OTHER; seat++) assert_played(seat, "draw");
    let_go();
    run_party(&party, MS(500));
    for (uint32_t seat = SERVER; seat <= OTHER; seat++) assert_closed(seat, "twang draw");
    assert_number_equal(harm_on(ME), 50);
}

TEST(the_server_takes_over_a_tree_that_the_client_cannot_foresee) {
    press(ID(SKILL, grab));
    run_party(&party, CT_SECOND);
    assert_string_equal(sent(ME, false, "oL"), "oL");
    for (uint32_t seat = SERVER; seat <= OTHER; seat++) {
        const Recording *heard = &party.seats[seat].heard;
        assert_played(seat, "grab thrown");
        assert_same(nth_event(heard, CT_EVENT_CLIP_ENTER, count_events(heard, CT_EVENT_CLIP_ENTER) - 1)->unit.bits,
                    unit_on(&party, seat, FOE).bits);
        assert_number_equal(harm_on(seat), 9);
        assert_false(is_busy_on(seat));
    }
}

TEST(a_jump_that_only_the_server_foresaw_is_made_everywhere) {
    press(ID(SKILL, ricochet));
    run_party(&party, MS(340));
    for (uint32_t seat = SERVER; seat <= OTHER; seat++) assert_played(seat, "landed");
}

static void decide_point(double serial) {
    ct_decision decision = {.size = sizeof decision,
                            .verdict = serial == 2   ? CT_VERDICT_REPLAY
                                       : serial == 3 ? CT_VERDICT_JUMP
                                                     : CT_VERDICT_GO_ON,
                            .to = MS(200)};
    assert_ok(ct_decide(world_on(SERVER), unit_on(&party, SERVER, ME), ID(SKILL, flurry), &decision));
}

static void decide_at_once(ct_world *world, const ct_event *event, void *user) {
    (void)world, (void)user;
    decide_point(cell_of(event, 4).num);
}

TEST(clients_hold_at_a_point_until_the_server_decides) {
    for (int is_prompt = 0; is_prompt < 2; is_prompt++) {
        gather_again((Party){.server_options.shortening = CT_SHORTENING_BOTH_WAYS, .jitter = is_prompt * MS(40)});
        if (is_prompt)
            assert_ok(ct_on_event(world_on(SERVER), CT_EVENT_NOTICE, ID(EVENT, point_reached), decide_at_once, NULL));
        press(ID(SKILL, flurry));
        run_party(&party, CT_SECOND);
        for (int serial = 1; !is_prompt && serial <= 3; serial++) {
            assert_true(is_busy_on(ME) && is_busy_on(OTHER));
            if (serial == 3) connect_seat(&party, LATE), run_party(&party, MS(200));
            decide_point(serial);
            run_party(&party, MS(500));
        }
        for (uint32_t seat = SERVER; seat <= OTHER; seat++) assert_played(seat, "ready again again end");
        if (!is_prompt) assert_played(LATE, "end");
        assert_string_equal(sent(ME, false, "o"), "");
    }
}

TEST(each_game_finishes_its_own_action) {
    press(ID(SKILL, journey));
    run_party(&party, MS(100));
    assert_ok(
        ct_finish_action(world_on(ME), nth_event(&party.seats[ME].heard, CT_EVENT_ACTION_START, 0)->action, true));
    run_party(&party, MS(200));
    assert_played(SERVER, "");
    assert_ok(ct_finish_action(world_on(SERVER),
                               nth_event(&party.seats[SERVER].heard, CT_EVENT_ACTION_START, 0)->action, true));
    run_party(&party, MS(500));
    for (uint32_t seat = SERVER; seat <= OTHER; seat++) assert_played(seat, "arrive");
    assert_int_equal(count_events(&party.seats[OTHER].heard, CT_EVENT_ACTION_START), 0);
}

TEST(a_rune_changes_what_is_predicted) {
    assert_ok(ct_apply(world_on(SERVER), unit_on(&party, SERVER, ME), ID(BUFF, cheap), NULL));
    run_party(&party, MS(100));
    press(ID(SKILL, bolt));
    run_party(&party, MS(300));
    assert_number_equal(value_on(ME, ME, ID(ATTRIBUTE, mana)), 85);
    assert_same(cooldown_on(ME, ID(SKILL, bolt)), CT_SECOND);
}

TEST(a_state_that_a_cast_holds_is_predicted) {
    press(ID(SKILL, hold_still));
    assert_true(ct_has_state(world_on(ME), unit_on(&party, ME, ME), ID(STATE, rooted)));
    run_party(&party, MS(300));
    assert_false(ct_has_state(world_on(ME), unit_on(&party, ME, ME), ID(STATE, rooted)));
    assert_true(ct_has_state(world_on(OTHER), unit_on(&party, OTHER, ME), ID(STATE, rooted)));
}

/* ---- The wind-up ---- */

TEST(the_wind_up_is_shortened_by_the_latency_within_its_limits) {
    const struct {
        ct_shortening how;
        ct_time cap, delay;
        ct_id skill;
        ct_time blow, second_blow; /* after the cast reaches the server */
    } cases[] = {
        {CT_SHORTENING_NEVER, 0, MS(50), ID(SKILL, bolt), MS(300), 0},
        {CT_SHORTENING_ONE_WAY, 0, MS(50), ID(SKILL, bolt), MS(250), 0},
        {CT_SHORTENING_BOTH_WAYS, 0, MS(50), ID(SKILL, bolt), MS(200), 0},
        {CT_SHORTENING_BOTH_WAYS, 0, MS(120), ID(SKILL, bolt), MS(150), 0},
        {CT_SHORTENING_BOTH_WAYS, MS(30), MS(50), ID(SKILL, bolt), MS(270), 0},
        {CT_SHORTENING_BOTH_WAYS, MS(900), MS(200), ID(SKILL, bolt), 0, 0},
        {CT_SHORTENING_ONE_WAY, 0, MS(50), ID(SKILL, patient), 0, MS(370)},
        {CT_SHORTENING_ONE_WAY, 0, MS(50), ID(SKILL, cleave), MS(50), 0},
        {CT_SHORTENING_ONE_WAY, 0, MS(50), ID(SKILL, combo), MS(150), MS(450)},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gather_again((Party){.server_options = {.shortening = cases[i].how, .max_shortening = cases[i].cap},
                             .delay = cases[i].delay});
        ct_time arrival = ct_now(world_on(SERVER)) + party.delay;
        press(cases[i].skill);
        run_party(&party, CT_SECOND);
        assert_same(time_of_harm(0) - arrival, cases[i].blow);
        if (cases[i].second_blow) assert_same(time_of_harm(1) - arrival, cases[i].second_blow);
        if (cases[i].skill == ID(SKILL, bolt)) assert_played(SERVER, "throw breath smoke");
    }
}

TEST(a_wait_before_the_commit_is_a_wind_up_too) {
    ct_time pressed = ct_now(world_on(SERVER));
    press(ID(SKILL, arrow));
    run_party(&party, MS(200));
    assert_same(notice_on(SERVER, ID(EVENT, projectile_launched), 0)->time - pressed, MS(100));
}

/* ---- What the server settles ---- */

TEST(a_field_is_created_and_destroyed_and_pulses_locally) {
    press(ID(SKILL, storm));
    assert_int_equal(notices_on(ME, ID(EVENT, field_started)), 0);
    run_party(&party, 4 * CT_SECOND);
    char played[1024];
    snprintf(played, sizeof played, "%s", clips_on(SERVER, CT_EVENT_CLIP_ENTER));
    assert_non_null(strstr(played, "crackle"));
    for (uint32_t seat = ME; seat <= OTHER; seat++) {
        assert_played(seat, played);
        assert_int_equal(notices_on(seat, ID(EVENT, field_pulsed)), 4);
        assert_int_equal(notices_on(seat, ID(EVENT, buff_added)), 1);
        assert_int_equal(notices_on(seat, ID(EVENT, buff_changed)), 3);
        assert_int_equal(notices_on(seat, ID(EVENT, buff_removed)), 1);
        assert_int_equal(notices_on(seat, ID(EVENT, took_damage)), notices_on(SERVER, ID(EVENT, took_damage)));
        assert_string_equal(sent(seat, false, "FBDc"), "FBBBBDD");
    }
}

TEST(a_projectile_flies_locally_and_ends_where_the_server_says) {
    press(ID(SKILL, arrow));
    run_party(&party, MS(400));
    ct_vec there, here;
    assert_ok(
        ct_get_place(world_on(SERVER), notice_on(SERVER, ID(EVENT, projectile_launched), 0)->effect, &there, NULL));
    assert_ok(ct_get_place(world_on(OTHER), notice_on(OTHER, ID(EVENT, projectile_launched), 0)->effect, &here, NULL));
    assert_number_near(there.z, 3, 0.34);
    assert_number_near(here.z, 2.5, 0.34);
    run_party(&party, MS(600));
    assert_played(OTHER, "trail thud");
    assert_string_equal(sent(OTHER, false, "PDc"), "PcD");
    assert_number_near(cell_of(notice_on(OTHER, ID(EVENT, projectile_ended), 0), 5).num, 4.5, 1e-6);
}

TEST(clips_of_hits_and_of_asked_events_play_once_everywhere) {
    double size = 5, left;
    ct_apply_options options = {.size = sizeof options, .arguments = &size, .arguments_size = sizeof size};
    assert_ok(ct_apply(world_on(SERVER), unit_on(&party, SERVER, FOE), ID(BUFF, ward), &options));
    press(ID(SKILL, cleave));
    run_party(&party, MS(500));
    assert_ok(ct_get_variable(world_on(ME), unit_on(&party, ME, FOE), ID(VARIABLE, ward.left), &left, sizeof left));
    assert_number_equal(left, 2);
    press(ID(SKILL, cleave));
    run_party(&party, MS(500));
    for (uint32_t seat = SERVER; seat <= OTHER; seat++)
        assert_played(seat, "cleave clang sparks cleave clang shatter sparks");
}

TEST(only_what_changes_is_sent) {
    run_party(&party, CT_SECOND);
    assert_int_equal(party.log.count, 0);
    for (int hp = 1; hp < 9; hp++)
        ct_set_attribute(world_on(SERVER), unit_on(&party, SERVER, FOE), ID(ATTRIBUTE, hp), hp);
    run_party(&party, CT_SECOND);
    assert_string_equal(sent(ME, false, NULL), "tA ");
}

TEST(message_numbers_wrap_round) {
    gather_again((Party){.jitter = MS(90), .percent_repeated = 30});
    Channel *ends[] = {&party.server->peers[ME].channel, &party.seats[ME].client->channel};
    for (int i = 0; i < 2; i++) ends[i]->sent = ends[i]->received = 0x10000 - 5;
    for (int i = 0; i < 10; i++) press(ID(SKILL, cleave)), run_party(&party, MS(300));
    run_party(&party, CT_SECOND);
    assert_number_equal(harm_on(ME), 30);
}

TEST(a_notice_can_be_withheld) {
    assert_ok(ct_server_withhold(party.server, ID(EVENT, secret), true));
    press(ID(SKILL, bolt));
    run_party(&party, CT_SECOND);
    assert_int_equal(notices_on(SERVER, ID(EVENT, secret)), 1);
    assert_int_equal(notices_on(ME, ID(EVENT, secret)), 0);
    assert_int_equal(notices_on(ME, ID(EVENT, took_damage)), 1);
}

TEST(a_late_joiner_gets_the_present_and_none_of_the_past) {
    double wave = 3;
    spawn_for(&party, SERVER, "totem", 20, 2, (ct_vec){50, 0, 0});
    assert_ok(ct_set_variable(world_on(SERVER), (ct_unit){0}, ID(VARIABLE, wave), &wave, sizeof wave));
    press(ID(SKILL, storm));
    run_party(&party, MS(500));
    press(ID(SKILL, bolt));
    assert_ok(ct_cast(world_on(OTHER), unit_on(&party, OTHER, OTHER), ID(SKILL, arrow),
                      &(ct_cast_options){sizeof(ct_cast_options), .aim = CT_AIM_DIRECTION, .at = {-1, 0, 0}}, NULL));
    run_party(&party, MS(610));
    connect_seat(&party, LATE);
    run_party(&party, MS(100));
    const char *played = clips_on(LATE, CT_EVENT_CLIP_ENTER);
    assert_true(strstr(played, "glow") && strstr(played, "hum") && strstr(played, "smoke") && strstr(played, "trail"));
    assert_int_equal(strlen(played), strlen("glow hum smoke trail"));
    assert_false(is_busy_on(LATE));
    assert_ok(ct_get_variable(world_on(LATE), (ct_unit){0}, ID(VARIABLE, wave), &wave, sizeof wave));
    assert_number_equal(wave, 3);
    drain_party(&party);
    assert_int_equal(assert_mirrored(&party), 2);
    run_party(&party, MS(500));
    assert_number_equal(cell_of(notice_on(LATE, ID(EVENT, field_pulsed), 0), 9).num, 3);
    assert_non_null(strstr(clips_on(LATE, CT_EVENT_CLIP_ENTER), "chime"));
}

TEST(places_follow_the_server_unless_the_game_moves_the_unit) {
    for (int mode = 0; mode < 3; mode++) {
        gather_again((Party){.moves_own_units = mode == 1, .server_options.omits_places = mode == 2});
        ct_set_position(world_on(SERVER), unit_on(&party, SERVER, ME), (ct_vec){1, 0, 0});
        run_party(&party, MS(100));
        assert_number_equal(place_on(ME).x, mode == 0);
        assert_number_equal(place_on(OTHER).x, mode != 2);
        ct_teleport(world_on(SERVER), unit_on(&party, SERVER, ME), (ct_vec){2, 0, 0});
        run_party(&party, MS(100));
        assert_number_equal(place_on(ME).x, mode == 2 ? 0 : 2);
    }
}

TEST(a_predicted_dash_is_never_pulled_back) {
    press(ID(SKILL, lunge));
    while (party.now < 2 * CT_SECOND) {
        double reached = place_on(ME).z;
        run_party(&party, TICK);
        assert_true(place_on(ME).z >= reached);
    }
    for (uint32_t seat = SERVER; seat <= OTHER; seat++) assert_number_equal(place_on(seat).z, 3);
}

TEST(a_predicted_dash_stops_at_the_servers_walls) {
    gather_again((Party){.moves_own_units = true});
    ct_teleport(world_on(SERVER), unit_on(&party, SERVER, ME), (ct_vec){0, 0, 39});
    run_party(&party, MS(100));
    press(ID(SKILL, lunge));
    run_party(&party, CT_SECOND);
    for (uint32_t seat = SERVER; seat <= OTHER; seat++) assert_number_near(place_on(seat).z, 39.75, 0.25);
}

TEST(a_client_that_stood_still_catches_up) {
    press(ID(SKILL, bolt));
    run_party(&party, MS(400));
    assert_ok(ct_advance(world_on(SERVER), CT_SECOND));
    ct_set_attribute(world_on(SERVER), unit_on(&party, SERVER, FOE), ID(ATTRIBUTE, hp), 1);
    drain_party(&party);
    assert_same(cooldown_on(OTHER, ID(SKILL, bolt)), MS(900));
    assert_closed(OTHER, "breath throw smoke");
}

TEST(a_unit_that_loses_its_client_lets_go) {
    press(ID(SKILL, combo));
    run_party(&party, MS(100));
    cut_off_seat(&party, ME);
    run_party(&party, 2 * CT_SECOND);
    assert_played(OTHER, "first second");
    assert_false(is_busy_on(SERVER));
}

TEST(control_can_change_hands_in_the_middle_of_a_cast) {
    assert_true(ct_client_controls(party.seats[ME].client, unit_on(&party, ME, ME)));
    assert_same(ct_client_key(party.seats[ME].client, unit_on(&party, ME, FOE)), FOE);
    press(ID(SKILL, combo));
    run_party(&party, MS(100));
    assert_ok(ct_server_control(party.server, unit_on(&party, SERVER, ME), OTHER));
    run_party(&party, CT_SECOND);
    assert_int_equal(press(ID(SKILL, bolt)), CT_CAST_BLOCKED);
    assert_ok(ct_cast(world_on(OTHER), unit_on(&party, OTHER, ME), ID(SKILL, bolt), NULL, NULL));
    run_party(&party, CT_SECOND);
    assert_number_equal(harm_on(ME), 80);
}

/* ---- What latency must not change ---- */

static double variable_on(uint32_t seat, uint64_t key, ct_id variable) {
    double value;
    assert_ok(ct_get_variable(world_on(seat), unit_on(&party, seat, key), variable, &value, sizeof value));
    return value;
}

TEST(variables_end_as_the_server_has_them) {
    for (int way = CT_SHORTENING_ONE_WAY; way <= CT_SHORTENING_NEVER; way++) {
        gather_again((Party){.server_options.shortening = (ct_shortening)way});
        press(ID(SKILL, tally));
        run_party(&party, MS(120));
        assert_number_equal(variable_on(ME, ME, ID(VARIABLE, hero.kills)), 1);
        run_party(&party, CT_SECOND);
        for (uint32_t seat = SERVER; seat <= OTHER; seat++) {
            assert_number_equal(variable_on(seat, ME, ID(VARIABLE, hero.kills)), 1);
            assert_number_equal(variable_on(seat, 0, ID(VARIABLE, wave)), 1);
        }
    }
    assert_ok(ct_apply(world_on(SERVER), unit_on(&party, SERVER, FOE), ID(BUFF, counting), NULL));
    run_party(&party, MS(920));
    connect_seat(&party, LATE);
    run_party(&party, MS(200));
    for (uint32_t seat = SERVER; seat <= LATE; seat++) assert_number_equal(variable_on(seat, 0, ID(VARIABLE, wave)), 4);
}

TEST(a_cooldown_is_as_long_at_any_latency) {
    const ct_time delays[] = {MS(10), MS(100), MS(300)};
    for (size_t i = 0; i < 2 * COUNT_OF(delays); i++) {
        gather_again((Party){.delay = delays[i / 2]});
        for (int tick = 0; tick < 400; tick++)
            press(i % 2 ? ID(SKILL, brief) : ID(SKILL, jab)), run_party(&party, TICK);
        for (uint32_t blow = 1; blow < 5; blow++)
            assert_same(time_of_harm(blow) - time_of_harm(blow - 1), i % 2 ? MS(710) : MS(500));
        assert_int_equal(party.refusals, 0);
        assert_int_equal(notices_on(ME, ID(EVENT, cooldown_ready)), i % 2 ? 5 : 8);
    }
}

TEST(waiting_for_the_servers_frame_does_not_add_up) {
    press(ID(SKILL, jab));
    run_party(&party, MS(100));
    ct_time first = time_of_harm(0);
    for (uint32_t blow = 1; blow < 6; blow++) {
        while (notices_on(SERVER, ID(EVENT, took_damage)) == blow) {
            assert_ok(ct_advance(world_on(SERVER), MS(70)));
            FORGE(ME, root_enter(0, ME, ID(SKILL, jab), FOE));
        }
        assert_in_range(time_of_harm(blow) - first - blow * MS(500), 0, MS(69));
    }
}

TEST(what_only_the_server_knows_is_shown_as_it_was_there) {
    const struct {
        ct_id skill;
        const char *clips;
    } cases[] = {{ID(SKILL, leech), "bite drank"},
                 {ID(SKILL, siphon), "drank"},
                 {ID(SKILL, follow_up), "hit"},
                 {ID(SKILL, sap), "sap"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        forget_all();
        press(cases[i].skill);
        run_party(&party, MS(100));
        if (cases[i].skill == ID(SKILL, leech)) assert_played(ME, "bite"); /* it asked nothing of that blow */
        run_party(&party, CT_SECOND);
        for (uint32_t seat = SERVER; seat <= OTHER; seat++) {
            assert_played(seat, cases[i].clips);
            assert_false(is_busy_on(seat));
        }
    }
}

/* Whether a skill's code, or code inside it, still calls `damage` or `heal`. */
static bool calls_the_library(ct_id skill) {
    for (uint32_t id = 1; id < pack->counts[CT_TABLE_FUNCTIONS]; id++) {
        uint32_t outer = id;
        while (outer && outer != pack->skills[skill].body) outer = pack->functions[outer].outer;
        const RowSpan code = pack->functions[id].code;
        for (const Instruction *in = pack->code + code.first; outer && in < pack->code + code.first + code.count;
             in++) {
            const char *callee = in->op == OP_CALL ? pack->strings[pack->functions[in->k].name] : "";
            if (same_text(callee, "damage") || same_text(callee, "heal")) return true;
        }
    }
    return false;
}

TEST(an_inlined_call_of_the_library_leaves_doubt_only_if_its_result_is_used) {
    const struct {
        const char *skill, *foreseen;
    } cases[] = {{"mend", "done"}, {"mend_and_look", ""}, {"pummel", "done"}, {"pummel_and_look", ""}};
    assert_true(calls_the_library(ID(SKILL, jab)));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ct_id skill = id_of(pack, CT_KIND_SKILL, cases[i].skill);
        assert_false(calls_the_library(skill));
        assert_ok(ct_set_skill(world_on(SERVER), unit_on(&party, SERVER, ME), skill, 1));
        run_party(&party, 2 * DELAY);
        forget_all();
        assert_same(press(skill), CT_CAST_STARTED);
        run_party(&party, MS(100));
        assert_played(ME, cases[i].foreseen);
        run_party(&party, CT_SECOND);
        for (uint32_t seat = SERVER; seat <= OTHER; seat++) assert_played(seat, "done");
    }
}

TEST(rolls_in_timelines_and_buffs_are_shown_as_they_fell) {
    char played[1024];
    gather_again((Party){.moves_own_units = true});
    for (int i = 0; i < 12; i++) press(ID(SKILL, crit)), run_party(&party, MS(400));
    assert_ok(ct_apply(world_on(SERVER), unit_on(&party, SERVER, FOE), ID(BUFF, sputter), NULL));
    press(ID(SKILL, blink));
    run_party(&party, 3 * CT_SECOND);
    snprintf(played, sizeof played, "%s", clips_on(SERVER, CT_EVENT_CLIP_ENTER));
    assert_true(strstr(played, "crit") && strstr(played, "plain") && strstr(played, "fizz") && strstr(played, "pop"));
    for (uint32_t seat = ME; seat <= OTHER; seat++) {
        assert_played(seat, played);
        assert_number_near(place_on(seat).x, place_on(SERVER).x, 1e-6);
    }
    assert_string_equal(sent(ME, false, "o"), "");
}

TEST(a_player_can_stop_and_let_go_of_a_cast_that_the_server_leads) {
    for (int how = 0; how < 3; how++) {
        uint32_t player = how == 1 ? OTHER : ME;
        gather_again((Party){0});
        ct_unit hero = unit_on(&party, SERVER, ME);
        if (how < 2) press(ID(SKILL, turn_to));
        if (how == 2) assert_ok(ct_cast(world_on(SERVER), hero, ID(SKILL, beam), NULL, NULL));
        run_party(&party, MS(200));
        if (how == 0) connect_seat(&party, ME);
        assert_ok(ct_server_control(party.server, hero, player));
        run_party(&party, MS(200));
        assert_true(is_busy_on(SERVER));
        assert_same(ct_stop(world_on(3 - player), unit_on(&party, 3 - player, ME), 0), CT_REFUSED);
        assert_ok((how == 2 ? ct_let_go : ct_stop)(world_on(player), unit_on(&party, player, ME), 0));
        run_party(&party, MS(120));
        for (uint32_t seat = SERVER; seat <= OTHER; seat++) assert_false(is_busy_on(seat));
        if (how == 1) assert_int_equal(notices_on(ME, ID(EVENT, cast_let_go)), 1);
    }
}

TEST(a_dash_that_is_cut_ends_where_it_did_on_the_server) {
    for (int trial = 0; trial < 8; trial++) {
        gather_again((Party){.moves_own_units = true, .server_options.omits_places = trial & 4});
        ct_unit hero = unit_on(&party, ME, ME);
        press(ID(SKILL, lunge));
        run_party(&party, trial & 2 ? MS(170) : MS(80));
        assert_ok(trial & 1 ? ct_stop(world_on(ME), hero, 0)
                            : ct_apply(world_on(SERVER), unit_on(&party, SERVER, ME), ID(BUFF, stun), NULL));
        if (trial & 1) assert_ok(ct_set_position(world_on(ME), hero, (ct_vec){1, 0, place_on(ME).z}));
        run_party(&party, CT_SECOND);
        assert_number_near(place_on(ME).z, place_on(SERVER).z, 1e-6);
        assert_number_equal(place_on(ME).x, trial & 1); /* the walk since then is kept */
    }
}

TEST(clips_that_are_heard_of_late_enter_at_their_progress) {
    assert_ok(ct_apply(world_on(SERVER), unit_on(&party, SERVER, FOE), ID(BUFF, grow), NULL));
    assert_ok(ct_cast(world_on(SERVER), unit_on(&party, SERVER, ME), ID(SKILL, bloom), NULL, NULL));
    run_party(&party, MS(950));
    connect_seat(&party, LATE);
    run_party(&party, MS(200));
    assert_played(LATE, "grow ripen spread");
    for (uint32_t i = 0; i < 3; i++)
        assert_number_near(nth_event(&party.seats[LATE].heard, CT_EVENT_CLIP_ENTER, i)->progress, i == 1 ? 0.25 : 0.5,
                           1e-9);
    party.delay += MS(500);
    assert_ok(ct_cast(world_on(SERVER), unit_on(&party, SERVER, ME), ID(SKILL, turn_to), NULL, NULL));
    forget_all();
    run_party(&party, MS(600));
    assert_number_near(nth_event(&party.seats[OTHER].heard, CT_EVENT_CLIP_ENTER, 0)->progress, 0.25, 1e-9);
}

TEST(those_who_look_on_see_the_blow_as_it_lands) {
    for (int way = CT_SHORTENING_ONE_WAY; way <= CT_SHORTENING_NEVER; way++) {
        gather_again((Party){.server_options.shortening = (ct_shortening)way});
        press(ID(SKILL, leech));
        run_party(&party, CT_SECOND);
        assert_same(nth_event(&party.seats[OTHER].heard, CT_EVENT_CLIP_ENTER, 0)->time,
                    notice_on(OTHER, ID(EVENT, took_damage), 0)->time);
    }
}

TEST(a_refused_cast_turns_back_even_if_it_was_interrupted_first) {
    ct_vec facing;
    assert_ok(ct_apply(world_on(SERVER), unit_on(&party, SERVER, ME), ID(BUFF, stun), NULL));
    assert_ok(ct_cast(world_on(ME), unit_on(&party, ME, ME), ID(SKILL, turn_to),
                      &(ct_cast_options){sizeof(ct_cast_options), .aim = CT_AIM_POINT, .at = {4, 0, 0}}, NULL));
    run_party(&party, MS(200));
    assert_ok(ct_get_facing(world_on(ME), unit_on(&party, ME, ME), &facing));
    assert_number_equal(facing.z, 1);
}

static void add_key(ct_world *world, const ct_event *event, void *sum) {
    (void)world;
    *(uint64_t *)sum += ct_client_key(party.seats[ME].client, event->unit);
}

TEST(a_unit_still_has_its_key_as_it_goes) {
    static uint64_t sum;
    assert_ok(ct_on_event(world_on(ME), CT_EVENT_NOTICE, ID(EVENT, despawned), add_key, &sum));
    assert_ok(ct_despawn(world_on(SERVER), unit_on(&party, SERVER, FOE)));
    run_party(&party, MS(100));
    assert_same(sum, FOE);
    connect_seat(&party, ME);
    run_party(&party, MS(200));
    assert_same(sum, FOE + ME + OTHER);
}

TEST(a_client_moves_only_the_units_that_are_its_to_move) {
    ct_result (*const moves[])(ct_world *, ct_unit, ct_vec) = {ct_set_position, ct_teleport, ct_set_facing,
                                                               ct_set_velocity, ct_steer};
    for (int omits = 0; omits < 2; omits++) {
        gather_again((Party){.server_options.omits_places = omits});
        for (size_t i = 0; i < COUNT_OF(moves); i++) {
            assert_ok(moves[i](world_on(ME), unit_on(&party, ME, ME), (ct_vec){0, 0, 0}));
            assert_same(moves[i](world_on(OTHER), unit_on(&party, OTHER, ME), (ct_vec){7, 0, 0}),
                        omits ? CT_OK : CT_REFUSED);
        }
        assert_number_equal(place_on(OTHER).x, 7 * omits);
        ct_set_velocity(world_on(OTHER), unit_on(&party, OTHER, ME), (ct_vec){0, 0, 0});
        run_party(&party, MS(100));
    }
}

/* ---- Clients that lie, and bytes that are wrong ---- */

TEST(a_forged_cast_is_refused_and_changes_nothing) {
    ct_set_skill(world_on(SERVER), unit_on(&party, SERVER, ME), ID(SKILL, beam), 0);
    ct_set_attribute(world_on(SERVER), unit_on(&party, SERVER, ME), ID(ATTRIBUTE, mana), 0);
    press(ID(SKILL, potion));
    run_party(&party, MS(200));
    Record stale = root_enter(0, ME, ID(SKILL, combo), FOE), steer = root_enter(0, OTHER, 0, 0);
    stale.other_generation += 2;
    steer.type = RECORD_STEERING, steer.direction.x = 1;
    Record lies[] = {root_enter(0, OTHER, ID(SKILL, cleave), 0),
                     root_enter(0, FOE, ID(SKILL, cleave), 0),
                     root_enter(0, 0, ID(SKILL, cleave), 0),
                     root_enter(0, ME, ID(SKILL, beam), FOE),
                     root_enter(0, ME, ID(SKILL, bolt), FOE),
                     root_enter(0, ME, ID(SKILL, potion), 0),
                     root_enter(0, ME, ID(SKILL, combo), OTHER),
                     stale,
                     steer};
    uint64_t before = ct_checksum(world_on(SERVER));
    for (size_t i = 0; i < COUNT_OF(lies); i++) {
        assert_same(FORGE(ME, lies[i], leaf_enter(1, "swing")), CT_REFUSED);
        assert_same(ct_checksum(world_on(SERVER)), before);
    }
}

TEST(a_client_can_neither_invent_a_leaf_nor_skip_one) {
    assert_same(FORGE(ME, root_enter(0, ME, ID(SKILL, bolt), FOE), leaf_enter(0, "swing")), CT_REFUSED);
    run_party(&party, CT_SECOND);
    assert_played(SERVER, "throw breath smoke");
    assert_number_equal(value_on(SERVER, ME, ID(ATTRIBUTE, mana)), 70);
    forget_all();
    assert_ok(FORGE(ME, root_enter(0, ME, ID(SKILL, combo), FOE), leaf_enter(0, "swing"), {.type = RECORD_ROOT_LET_GO},
                    {.type = RECORD_ROOT_EXIT}));
    run_party(&party, 2 * CT_SECOND);
    assert_played(SERVER, "first second");
    forget_all();
    assert_ok(FORGE(ME, root_enter(0, ME, ID(SKILL, cleave), 0))); /* and then silence */
    run_party(&party, MS(340));
    assert_played(SERVER, "");
    run_party(&party, MS(400));
    assert_played(SERVER, "cleave sparks");
}

TEST(a_client_cannot_play_faster_than_the_tree) {
    for (int loops = 0; loops < 2; loops++) {
        gather_again((Party){.server_options.shortening = CT_SHORTENING_BOTH_WAYS});
        assert_ok(ct_server_set_latency(party.server, ME, CT_SECOND));
        for (int tick = 0; tick < 600; tick++) {
            if (!loops || !tick) FORGE(ME, root_enter(0, ME, loops ? ID(SKILL, combo) : ID(SKILL, gamble), FOE));
            if (!loops || tick % 29 == 0) FORGE(ME, leaf_enter(0, "swing"));
            if (!loops) FORGE(ME, root_enter(1, ME, ID(SKILL, gamble), FOE), leaf_enter(1, "swing"));
            run_party(&party, TICK);
        }
        assert_int_equal(notices_on(SERVER, ID(EVENT, took_damage)), 20); /* one each 300 ms */
    }
}

static void assert_bad(ct_result expected, const void *bytes, size_t size) {
    uint64_t server = ct_checksum(world_on(SERVER)), client = ct_checksum(world_on(ME));
    assert_same(ct_server_receive(party.server, ME, bytes, size), expected);
    assert_same(ct_client_receive(party.seats[ME].client, bytes, size), CT_ERROR_DATA);
    assert_same(ct_checksum(world_on(SERVER)), server);
    assert_same(ct_checksum(world_on(ME)), client);
}

TEST(bad_bytes_are_refused_and_the_connection_goes_on) {
    assert_bad(CT_ERROR_DATA, "", 0);
    assert_bad(CT_ERROR_DATA, "\1\0", 2);
    assert_bad(CT_ERROR_DATA, "\1\0\377", 3);
    assert_bad(CT_ERROR_DATA, (uint8_t[]){1, 0, RECORD_ROOT_EXIT, MAX_ERRANDS, 0}, 5);
    assert_bad(CT_ERROR_DATA, (uint8_t[]){1, 0, RECORD_LEAF_ENTER, 0, 0}, 5);
    assert_bad(CT_ERROR_DATA, (uint8_t[]){1, 0, RECORD_HELLO, 1, 0, 0, 0, 0, 0, 0, 0, 0}, 12);
    assert_bad(CT_ERROR_FULL, (uint8_t[]){0, 100, RECORD_ROOT_EXIT, 0, 0}, 5);
    /* Not even the sound start of a message acts. */
    press(ID(SKILL, bolt));
    run_party(&party, TICK);
    uint8_t longer[64];
    Parcel cast = party.log.items[0];
    memcpy(longer, cast.bytes, cast.size);
    longer[cast.size] = 0;
    assert_bad(CT_ERROR_DATA, longer, cast.size + 1);
    assert_bad(CT_ERROR_DATA, longer, cast.size - 1);
    run_party(&party, CT_SECOND);
    assert_number_equal(harm_on(ME), 50);
    /* Nor can a client say what only a server may. */
    uint64_t before = ct_checksum(world_on(SERVER));
    assert_same(FORGE(ME, {.type = RECORD_ATTRIBUTE, .unit = 1, .id = 1, .number = 5}), CT_ERROR_DATA);
    assert_same(ct_checksum(world_on(SERVER)), before);
}

static void keep_message(uint32_t peer, const void *bytes, size_t size, void *kept) {
    (void)peer;
    ((Bytes *)kept)->count = 0;
    append_bytes(&party.arena, kept, bytes, size);
}

TEST(the_greeting_checks_the_pack_the_protocol_and_the_capacities) {
    ct_pack *another = load_file("tests/suites/content/brawl.skill", (CompileOptions){0});
    for (int trial = 0; trial < 3; trial++) {
        ct_world *world;
        ct_client *client;
        Bytes hello = {0};
        assert_ok(ct_world_create(trial ? pack : another, &(ct_world_options){sizeof(ct_world_options), .max_units = 8},
                                  &world));
        assert_ok(ct_client_create(world, &(ct_client_options){sizeof(ct_client_options), keep_message, &hello, false},
                                   &client));
        assert_ok(ct_client_connect(client));
        assert_ok(ct_client_flush(client));
        if (trial == 1) hello.items[SEQUENCE_SIZE + 1]++;
        assert_ok(ct_server_connect(party.server, LATE));
        assert_same(ct_server_receive(party.server, LATE, hello.items, hello.count), trial == 0   ? CT_ERROR_PACK
                                                                                     : trial == 1 ? CT_ERROR_VERSION
                                                                                                  : CT_OK);
        assert_ok(ct_server_flush(party.server));
        assert_int_equal(party.log.count, trial == 2);
        if (trial == 2)
            assert_same(ct_client_receive(client, party.log.items->bytes, party.log.items->size), CT_ERROR_FULL);
        assert_same(ct_client_time(client), -1);
        ct_client_destroy(client);
        ct_world_destroy(world);
    }
    ct_pack_destroy(another);
    cut_off_seat(&party, LATE);
}

/* ---- Wrong calls ---- */

static void call_from_inside(ct_world *world, const ct_event *event, void *calls) {
    (void)world;
    assert_same(ct_server_flush(party.server), CT_ERROR_BUSY);
    assert_same(ct_server_disconnect(party.server, ME), CT_ERROR_BUSY);
    assert_ok(ct_server_control(party.server, event->unit, OTHER));
    ++*(int *)calls;
}

TEST(wrong_calls_are_errors) {
    ct_server *second;
    ct_client *client;
    char snapshot[1];
    int calls = 0;
    assert_same(ct_server_create(world_on(SERVER), &party.server_options, &second), CT_ERROR_ARGUMENT);
    assert_same(ct_client_create(NULL, NULL, &client), CT_ERROR_ARGUMENT);
    assert_same(ct_server_connect(party.server, 0), CT_ERROR_ARGUMENT);
    assert_same(ct_server_connect(party.server, SEATS + 1), CT_ERROR_ARGUMENT);
    assert_same(ct_server_receive(party.server, LATE, "abc", 3), CT_ERROR_ARGUMENT);
    assert_same(ct_client_receive(party.seats[LATE].client, "abc", 3), CT_ERROR_ARGUMENT);
    assert_same(ct_server_control(party.server, unit_on(&party, SERVER, FOE), LATE), CT_ERROR_ARGUMENT);
    assert_same(ct_server_control(party.server, (ct_unit){0}, ME), CT_ERROR_STALE);
    assert_same(ct_server_set_latency(party.server, ME, -1), CT_ERROR_ARGUMENT);
    assert_same(ct_server_withhold(party.server, 9999, true), CT_ERROR_ARGUMENT);
    assert_same(ct_server_flush(NULL), CT_ERROR_ARGUMENT);
    assert_same(ct_client_flush(NULL), CT_ERROR_ARGUMENT);
    assert_same(ct_restore(world_on(SERVER), snapshot, sizeof snapshot), CT_ERROR_BUSY);
    assert_same(ct_load(world_on(ME), snapshot, sizeof snapshot, NULL), CT_ERROR_BUSY);
    assert_ok(ct_on_event(world_on(SERVER), CT_EVENT_NOTICE, ID(EVENT, spawned), call_from_inside, &calls));
    assert_ok(ct_spawn(world_on(SERVER), ID(UNIT, dummy), NULL, NULL));
    assert_int_equal(calls, 1);
}

TEST(a_clients_world_refuses_the_inputs_that_would_settle_something) {
    ct_world *world = world_on(ME);
    ct_unit hero = unit_on(&party, ME, ME);
    uint64_t before = ct_checksum(world);
    assert_same(ct_spawn(world, ID(UNIT, dummy), NULL, NULL), CT_REFUSED);
    assert_same(ct_despawn(world, hero), CT_REFUSED);
    assert_same(ct_apply(world, hero, ID(BUFF, stun), NULL), CT_REFUSED);
    assert_same(ct_set_attribute(world, hero, ID(ATTRIBUTE, hp), 1), CT_REFUSED);
    assert_same(ct_set_skill(world, hero, ID(SKILL, bolt), 2), CT_REFUSED);
    assert_same(ct_emit(world, ID(EVENT, trap), &hero, sizeof hero), CT_REFUSED);
    assert_same(ct_record(world, true), CT_REFUSED);
    assert_same(ct_record(world_on(SERVER), true), CT_REFUSED);
    assert_same(ct_checksum(world), before);
}

TEST(steering_reaches_the_server) {
    assert_ok(ct_steer(world_on(ME), unit_on(&party, ME, ME), (ct_vec){2, 0, 0}));
    run_party(&party, MS(100));
    assert_number_equal(cti_details(world_on(SERVER), (uint32_t)unit_on(&party, SERVER, ME).bits)->steering.x, 1);
}

TEST(a_peer_is_dropped_if_there_is_no_memory_for_its_messages) {
    gather_again((Party){.counts_memory = true});
    party.ledger.fails_from = party.ledger.allocations + 1;
    for (int i = 0; i < 44; i++) ct_spawn(world_on(SERVER), i < 23 ? ID(UNIT, hero) : ID(UNIT, dummy), NULL, NULL);
    party.ledger.fails_from = 0;
    assert_same(ct_server_flush(party.server), CT_ERROR_MEMORY);
    assert_same(ct_server_set_latency(party.server, ME, 0), CT_ERROR_ARGUMENT);
    for (uint32_t peer = ME; peer <= OTHER; peer++) connect_seat(&party, peer);
    drain_party(&party);
    assert_mirrored(&party);
}

TEST(a_server_can_be_made_in_the_middle_of_a_fight) {
    spawn_for(&party, SERVER, "totem", 20, 2, (ct_vec){50, 0, 0});
    press(ID(SKILL, storm));
    press(ID(SKILL, combo));
    run_party(&party, MS(700));
    ct_server_destroy(party.server);
    assert_ok(ct_server_create(world_on(SERVER), &party.server_options, &party.server));
    for (uint32_t peer = ME; peer <= LATE; peer++) connect_seat(&party, peer);
    run_party(&party, MS(400));
    const char *played = clips_on(LATE, CT_EVENT_CLIP_ENTER);
    assert_true(strstr(played, "glow") && strstr(played, "hum") && strstr(played, "third"));
    drain_party(&party);
    assert_int_equal(assert_mirrored(&party), 1);
}

static int load_content(void **state) { return *state = pack = load_file(CONTENT, (CompileOptions){0}), 0; }

#define IN_PARTY(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_PARTY(a_cast_starts_at_once_and_only_the_server_settles_it),
        IN_PARTY(a_tree_sends_only_its_root_and_its_leaves),
        IN_PARTY(a_loop_ends_on_the_server_where_it_did_for_the_player),
        IN_PARTY(both_ends_take_the_same_random_branch),
        IN_PARTY(queued_casts_and_other_lanes_all_arrive_in_spite_of_jitter),
        IN_PARTY(a_refused_cast_is_undone),
        IN_PARTY(a_refused_move_is_taken_back),
        IN_PARTY(the_server_interrupts_and_its_states_block),
        IN_PARTY(stopping_and_dying_end_a_cast_everywhere),
        IN_PARTY(a_held_charge_is_as_long_as_the_player_held_it),
        IN_PARTY(the_server_takes_over_a_tree_that_the_client_cannot_foresee),
        IN_PARTY(a_jump_that_only_the_server_foresaw_is_made_everywhere),
        IN_PARTY(clients_hold_at_a_point_until_the_server_decides),
        IN_PARTY(each_game_finishes_its_own_action),
        IN_PARTY(a_rune_changes_what_is_predicted),
        IN_PARTY(a_state_that_a_cast_holds_is_predicted),
        IN_PARTY(the_wind_up_is_shortened_by_the_latency_within_its_limits),
        IN_PARTY(a_wait_before_the_commit_is_a_wind_up_too),
        IN_PARTY(a_field_is_created_and_destroyed_and_pulses_locally),
        IN_PARTY(a_projectile_flies_locally_and_ends_where_the_server_says),
        IN_PARTY(clips_of_hits_and_of_asked_events_play_once_everywhere),
        IN_PARTY(only_what_changes_is_sent),
        IN_PARTY(message_numbers_wrap_round),
        IN_PARTY(a_notice_can_be_withheld),
        IN_PARTY(a_late_joiner_gets_the_present_and_none_of_the_past),
        IN_PARTY(places_follow_the_server_unless_the_game_moves_the_unit),
        IN_PARTY(a_predicted_dash_is_never_pulled_back),
        IN_PARTY(a_predicted_dash_stops_at_the_servers_walls),
        IN_PARTY(a_client_that_stood_still_catches_up),
        IN_PARTY(a_unit_that_loses_its_client_lets_go),
        IN_PARTY(control_can_change_hands_in_the_middle_of_a_cast),
        IN_PARTY(variables_end_as_the_server_has_them),
        IN_PARTY(a_cooldown_is_as_long_at_any_latency),
        IN_PARTY(waiting_for_the_servers_frame_does_not_add_up),
        IN_PARTY(what_only_the_server_knows_is_shown_as_it_was_there),
        IN_PARTY(an_inlined_call_of_the_library_leaves_doubt_only_if_its_result_is_used),
        IN_PARTY(rolls_in_timelines_and_buffs_are_shown_as_they_fell),
        IN_PARTY(a_player_can_stop_and_let_go_of_a_cast_that_the_server_leads),
        IN_PARTY(a_dash_that_is_cut_ends_where_it_did_on_the_server),
        IN_PARTY(clips_that_are_heard_of_late_enter_at_their_progress),
        IN_PARTY(those_who_look_on_see_the_blow_as_it_lands),
        IN_PARTY(a_refused_cast_turns_back_even_if_it_was_interrupted_first),
        IN_PARTY(a_unit_still_has_its_key_as_it_goes),
        IN_PARTY(a_client_moves_only_the_units_that_are_its_to_move),
        IN_PARTY(a_forged_cast_is_refused_and_changes_nothing),
        IN_PARTY(a_client_can_neither_invent_a_leaf_nor_skip_one),
        IN_PARTY(a_client_cannot_play_faster_than_the_tree),
        IN_PARTY(bad_bytes_are_refused_and_the_connection_goes_on),
        IN_PARTY(the_greeting_checks_the_pack_the_protocol_and_the_capacities),
        IN_PARTY(wrong_calls_are_errors),
        IN_PARTY(a_clients_world_refuses_the_inputs_that_would_settle_something),
        IN_PARTY(steering_reaches_the_server),
        IN_PARTY(a_peer_is_dropped_if_there_is_no_memory_for_its_messages),
        IN_PARTY(a_server_can_be_made_in_the_middle_of_a_fight),
    };
    return cmocka_run_group_tests_name("network", tests, load_content, destroy_pack);
}
