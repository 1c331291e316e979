/* cantrip.h: callbacks, polls, extern actions and queries. */
#include "support/stage.h"

#include <math.h>

static void register_clips(ct_id track, ct_id clip, Recording *recording) {
    ct_clip_callbacks callbacks = {sizeof callbacks, .enter = record_event, .user = recording};
    assert_ok(ct_on_clip(stage.world, track, clip, recording ? &callbacks : NULL));
}

static void swing(void) {
    assert_ok(press(ID(SKILL, swing)));
    assert_ok(ct_advance(stage.world, CT_SECOND));
}

static const char *name_of_clip(const ct_event *event) {
    return ct_name(stage.pack, CT_KIND_STRING, (ct_id)cell_of(event, 0).integer);
}

STAGE_TEST(a_clip_goes_to_its_most_exact_registration) {
    const struct {
        ct_id track, clip;
    } ways[] = {{ID(TRACK, body), ID(CLIP, animation)}, {0, ID(CLIP, animation)}, {ID(TRACK, body), 0}, {0, 0}};
    Recording heard[COUNT_OF(ways)] = {0};
    for (size_t way = 0; way < COUNT_OF(ways); way++) register_clips(ways[way].track, ways[way].clip, &heard[way]);
    for (size_t best = 0; best < COUNT_OF(ways); best++) {
        swing();
        for (size_t way = 0; way < COUNT_OF(ways); way++) {
            size_t swings = 0;
            for (uint32_t i = 0; i < heard[way].events.count; i++)
                swings += same_text(name_of_clip(&heard[way].events.items[i]), "swing");
            assert_int_equal(swings, way == best);
            forget_events(&heard[way]);
        }
        register_clips(ways[best].track, ways[best].clip, NULL);
    }
    swing();
    assert_int_equal(heard[3].events.count, 0);
}

STAGE_TEST(a_registration_hears_only_its_track_and_kind) {
    register_clips(ID(TRACK, voice), ID(CLIP, sound), &stage.heard);
    register_clips(ID(TRACK, cloak), 0, &stage.heard);
    swing();
    assert_int_equal(stage.heard.events.count, 2);
    assert_string_equal(name_of_clip(nth_event(&stage.heard, CT_EVENT_CLIP_ENTER, 0)), "flutter");
    assert_string_equal(name_of_clip(nth_event(&stage.heard, CT_EVENT_CLIP_ENTER, 1)), "shout");
}

static void record_at_its_own_time(ct_world *world, const ct_event *event, void *recording) {
    assert_same(ct_now(world), event->time);
    assert_true(event->text && event->file);
    record_event(world, event, recording);
}

static void hear_track(ct_id track) {
    ct_callback *record = record_at_its_own_time;
    assert_ok(ct_on_clip(stage.world, track, 0,
                         &(ct_clip_callbacks){sizeof(ct_clip_callbacks), record, record, record, &stage.heard}));
}

STAGE_TEST(a_clip_begun_in_mid_frame_has_exact_times_and_progress) {
    hear_track(ID(TRACK, body));
    assert_ok(ct_advance(stage.world, FRAME / 2));
    assert_ok(press(ID(SKILL, swing)));
    assert_int_equal(stage.heard.events.count, 1);
    assert_ok(ct_advance(stage.world, CT_SECOND));
    const ct_time half_frames[] = {1, 2, 4, 6, 7, 7};
    assert_int_equal(stage.heard.events.count, COUNT_OF(half_frames));
    for (size_t i = 0; i < COUNT_OF(half_frames); i++) {
        const ct_event *event = &stage.heard.events.items[i];
        assert_int_equal(event->type, i == 0 ? CT_EVENT_CLIP_ENTER : i < 5 ? CT_EVENT_CLIP_UPDATE : CT_EVENT_CLIP_EXIT);
        assert_same(event->time, half_frames[i] * FRAME / 2);
        assert_number_equal(event->progress, (double)(half_frames[i] - 1) / 6);
        assert_same(event->length, 3 * FRAME);
        assert_int_equal(event->id, stage.heard.events.items->id);
        assert_true(event->unit.bits == stage.hero.bits && event->source.bits == stage.hero.bits);
        assert_true(event->kind == ID(CLIP, animation) && event->skill == ID(SKILL, swing) && !event->buff);
        assert_number_equal(cell_of(event, 1).num, 2);
    }
}

STAGE_TEST(updates_follow_the_step) {
    reset_stage((ct_world_options){.step = FRAME / 4});
    hear_track(ID(TRACK, body));
    assert_ok(ct_advance(stage.world, 1));
    swing();
    assert_int_equal(count_events(&stage.heard, CT_EVENT_CLIP_UPDATE), 12 + 1);
}

STAGE_TEST(an_instant_enters_and_exits_at_one_time) {
    hear_track(ID(TRACK, audio));
    swing();
    assert_same(nth_event(&stage.heard, CT_EVENT_CLIP_ENTER, 0)->time, 50 * CT_MILLISECOND);
    assert_same(nth_event(&stage.heard, CT_EVENT_CLIP_EXIT, 0)->time, 50 * CT_MILLISECOND);
}

STAGE_TEST(an_exit_says_why) {
    hear_track(0);
    assert_ok(press(ID(SKILL, hold_on)));
    assert_ok(ct_stop(stage.world, stage.hero, 0));
    assert_ok(press(ID(SKILL, swing)));
    assert_ok(ct_advance(stage.world, FRAME));
    assert_ok(give(ID(BUFF, stun)));
    const ct_event *held = nth_event(&stage.heard, CT_EVENT_CLIP_EXIT, 0),
                   *cut = nth_event(&stage.heard, CT_EVENT_CLIP_EXIT, 1);
    assert_true(held->reason == CT_REASON_STOPPED && held->length == CT_FOREVER);
    assert_int_equal(cut->reason, CT_REASON_INTERRUPTED);
    assert_number_equal(cut->progress, 1.0 / 3);
}

static uint64_t id_of_a_swing(uint64_t key, int swings_of_others) {
    reset_stage((ct_world_options){0});
    while (swings_of_others--) swing();
    assert_ok(
        ct_spawn(stage.world, ID(UNIT, hero), &(ct_spawn_options){sizeof(ct_spawn_options), .key = key}, &stage.hero));
    hear_track(ID(TRACK, body));
    swing();
    return nth_event(&stage.heard, CT_EVENT_CLIP_ENTER, 0)->id;
}

STAGE_TEST(other_units_do_not_change_an_id) {
    uint64_t id = id_of_a_swing(77, 0);
    assert_int_equal(id_of_a_swing(77, 3), id);
    assert_int_not_equal(id_of_a_swing(78, 0), id);
}

STAGE_TEST(a_notice_names_its_subject_and_its_cause) {
    hear(CT_EVENT_NOTICE, ID(EVENT, took_damage));
    hear(CT_EVENT_NOTICE, ID(EVENT, ping));
    ct_apply_options options = {.size = sizeof options, .source = stage.hero};
    assert_ok(ct_apply(stage.world, stage.foe, ID(BUFF, curse), &options));
    assert_ok(ct_advance(stage.world, CT_SECOND));
    ct_value ping[] = {{.unit = stage.hero}, {.num = 1}};
    assert_ok(ct_emit(stage.world, ID(EVENT, ping), ping, sizeof ping));
    const ct_event *hit = nth_event(&stage.heard, CT_EVENT_NOTICE, 0),
                   *own = nth_event(&stage.heard, CT_EVENT_NOTICE, 1);
    assert_true(hit->unit.bits == stage.foe.bits && hit->source.bits == stage.hero.bits &&
                hit->buff == ID(BUFF, curse));
    assert_true(!own->source.bits && !own->skill && !own->buff);
    assert_ok(ct_on_event(stage.world, CT_EVENT_NOTICE, 0, NULL, NULL));
    assert_ok(ct_advance(stage.world, CT_SECOND));
    assert_int_equal(stage.heard.events.count, 2);
}

STAGE_TEST(a_log_has_its_message_and_values) {
    hear(CT_EVENT_LOG, 0);
    assert_ok(press(ID(SKILL, speak)));
    const ct_event *log = nth_event(&stage.heard, CT_EVENT_LOG, 0);
    assert_string_equal(log->text, "hello");
    assert_true(cell_of(log, 0).num == 7 && cell_of(log, 1).time == 2 * CT_SECOND);
}

static void stun_the_swinger(ct_world *world, const ct_event *event, void *user) {
    (void)user;
    assert_same(ct_advance(world, 1), CT_ERROR_BUSY);
    assert_true(ct_is_busy(world, event->unit));
    assert_ok(ct_apply(world, event->unit, ID(BUFF, stun), NULL));
    assert_string_equal(name_of_clip(event), "whoosh");
}

STAGE_TEST(a_callback_may_give_inputs_but_not_advance) {
    hear_track(ID(TRACK, body));
    assert_ok(ct_on_clip(stage.world, ID(TRACK, audio), 0,
                         &(ct_clip_callbacks){sizeof(ct_clip_callbacks), .enter = stun_the_swinger}));
    swing();
    const ct_event *exit = nth_event(&stage.heard, CT_EVENT_CLIP_EXIT, 0);
    assert_true(exit->time == 50 * CT_MILLISECOND && exit->reason == CT_REASON_INTERRUPTED);
}

STAGE_TEST(polls_keep_only_what_was_asked_for_and_mix_with_callbacks) {
    swing();
    assert_null(ct_poll(stage.world));
    assert_ok(ct_listen(stage.world, CT_EVENT_CLIP_ENTER, ID(CLIP, sound), true));
    register_clips(0, 0, &stage.heard);
    swing();
    assert_int_equal(stage.heard.events.count, 4);
    assert_string_equal(name_of_clip(ct_poll(stage.world)), "whoosh");
    assert_string_equal(name_of_clip(ct_poll(stage.world)), "shout");
    assert_ok(ct_listen(stage.world, CT_EVENT_CLIP_ENTER, 0, false));
    swing();
    assert_null(ct_poll(stage.world));
}

STAGE_TEST(a_polled_event_outlasts_inputs) {
    assert_ok(ct_listen(stage.world, CT_EVENT_CLIP_ENTER, 0, true));
    swing();
    const ct_event *event = ct_poll(stage.world);
    for (int i = 0; i < 1000; i++) swing();
    assert_string_equal(name_of_clip(event), "swing");
    assert_same(event->time, 0);
}

STAGE_TEST(advance_stops_early_when_polls_pile_up) {
    reset_stage((ct_world_options){.outbox_limit = 10});
    assert_ok(ct_listen(stage.world, CT_EVENT_NOTICE, ID(EVENT, ping), true));
    assert_ok(press(ID(SKILL, tick)));
    for (int part = 1; part <= 10; part++) {
        assert_same(ct_advance(stage.world, CT_SECOND - ct_now(stage.world)), part < 10 ? CT_MORE : CT_OK);
        assert_same(ct_now(stage.world), 100 * CT_MILLISECOND * part);
        record_polled(stage.world, &stage.heard);
        assert_int_equal(stage.heard.events.count, 10 * part);
    }
}

STAGE_TEST(the_game_finishes_an_action_once) {
    hear(CT_EVENT_ACTION_START, ID(ACTION, walk));
    hear(CT_EVENT_ACTION_CANCEL, 0);
    for (uint32_t fails = 0; fails < 2; fails++) {
        assert_ok(press(ID(SKILL, march)));
        assert_ok(ct_advance(stage.world, CT_SECOND));
        const ct_event *start = nth_event(&stage.heard, CT_EVENT_ACTION_START, fails);
        assert_number_equal(cell_of(start, 2).num, 3);
        assert_ok(ct_finish_action(stage.world, start->action, !fails));
        assert_number_equal(value_of(stage.hero, ID(ATTRIBUTE, armor)), 1 + fails);
        assert_same(ct_finish_action(stage.world, start->action, true), CT_ERROR_STALE);
    }
    assert_int_equal(count_events(&stage.heard, CT_EVENT_ACTION_CANCEL), 0);
}

STAGE_TEST(an_abandoned_action_is_cancelled) {
    hear(CT_EVENT_ACTION_START, 0);
    hear(CT_EVENT_ACTION_CANCEL, 0);
    assert_ok(press(ID(SKILL, march)));
    assert_ok(give(ID(BUFF, stun)));
    const ct_event *start = nth_event(&stage.heard, CT_EVENT_ACTION_START, 0),
                   *cancel = nth_event(&stage.heard, CT_EVENT_ACTION_CANCEL, 0);
    assert_true(cancel->id == start->id && cancel->action.bits == start->action.bits);
    assert_int_equal(cancel->reason, CT_REASON_INTERRUPTED);
    assert_same(ct_finish_action(stage.world, start->action, true), CT_ERROR_STALE);
    assert_same(ct_finish_action(stage.world, (ct_action){0}, true), CT_ERROR_STALE);
}

static void finish_at_once(ct_world *world, const ct_event *event, void *user) {
    (void)user;
    assert_ok(ct_finish_action(world, event->action, true));
}

STAGE_TEST(an_action_can_be_finished_by_its_own_callback) {
    assert_ok(ct_on_event(stage.world, CT_EVENT_ACTION_START, 0, finish_at_once, NULL));
    assert_ok(press(ID(SKILL, march)));
    assert_number_equal(value_of(stage.hero, ID(ATTRIBUTE, armor)), 1);
}

static void answer_ground(const ct_world *world, const ct_question *question, void *height) {
    const double *xz = question->arguments;
    ct_vec *at = question->result;
    assert_int_equal(question->arguments_size, 2 * sizeof *xz);
    assert_int_equal(question->result_size, sizeof *at);
    assert_string_equal(ct_name(stage.pack, CT_KIND_QUERY, question->query), "ground");
    assert_true(at->x == 0 && at->y == 0 && at->z == 0);
    assert_true(ct_is_busy(world, stage.hero));
    assert_same(ct_despawn(stage.world, stage.hero), CT_ERROR_BUSY);
    assert_same(ct_advance(stage.world, 1), CT_ERROR_BUSY);
    *at = (ct_vec){xz[0], *(double *)height, xz[1]};
}

STAGE_TEST(a_query_is_answered_or_else_faults) {
    double height = 9;
    ct_vec at;
    assert_same(press(ID(SKILL, probe)), CT_ERROR_SCRIPT);
    assert_ok(ct_on_query(stage.world, ID(QUERY, ground), answer_ground, &height));
    assert_ok(press(ID(SKILL, probe)));
    height = INFINITY;
    assert_same(press(ID(SKILL, probe)), CT_ERROR_SCRIPT);
    assert_ok(ct_get_position(stage.world, stage.hero, &at));
    assert_true(at.x == 3 && at.y == 9 && at.z == 4);
}

STAGE_TEST(destroying_a_world_sends_no_event) {
    assert_ok(press(ID(SKILL, hold_on)));
    call_back_on_everything(stage.world, record_event, &stage.heard);
    ct_world_destroy(stage.world);
    stage.world = NULL;
    assert_int_equal(stage.heard.events.count, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_STAGE(a_clip_goes_to_its_most_exact_registration),
        ON_STAGE(a_registration_hears_only_its_track_and_kind),
        ON_STAGE(a_clip_begun_in_mid_frame_has_exact_times_and_progress),
        ON_STAGE(updates_follow_the_step),
        ON_STAGE(an_instant_enters_and_exits_at_one_time),
        ON_STAGE(an_exit_says_why),
        ON_STAGE(other_units_do_not_change_an_id),
        ON_STAGE(a_notice_names_its_subject_and_its_cause),
        ON_STAGE(a_log_has_its_message_and_values),
        ON_STAGE(a_callback_may_give_inputs_but_not_advance),
        ON_STAGE(polls_keep_only_what_was_asked_for_and_mix_with_callbacks),
        ON_STAGE(a_polled_event_outlasts_inputs),
        ON_STAGE(advance_stops_early_when_polls_pile_up),
        ON_STAGE(the_game_finishes_an_action_once),
        ON_STAGE(an_abandoned_action_is_cancelled),
        ON_STAGE(an_action_can_be_finished_by_its_own_callback),
        ON_STAGE(a_query_is_answered_or_else_faults),
        ON_STAGE(destroying_a_world_sends_no_event),
    };
    return cmocka_run_group_tests_name("api events", tests, open_theatre, close_theatre);
}
