/* The natives of decision points, and those with which a script plays the server's part. */
#include "../follow/follow.h"
#include "natives.h"

/* A test's own statements come between instants, as the game's inputs do. */
static bool is_like_input(const NativeCall *call) {
    const Scratch *scratch = &call->world->scratch;
    return call->context->kind == LIVE_SCRIPT && !scratch->handlers && !scratch->draining && !scratch->delivering &&
           !scratch->past.is_open && !call->context->in_edges;
}

/* Catching up is much work for one call, so a pack that a game runs cannot ask for it. */
static bool is_in_test(NativeCall *call) {
    return call->context->kind == LIVE_SCRIPT || fail_native(call, "only a test or the game can speak for the server");
}

static bool was_taken(ct_result result) { return result == CT_OK || result == CT_MORE; }

static ct_time span_in(const NativeCall *call, int i) {
    return call->in[i].time > 0 ? cti_clamp_time(call->in[i].time) : 0;
}

NATIVE(reach_point) {
    if (call->context->kind != LIVE_CAST) {
        fail_native(call, "a point must be in a skill: the server names it by its cast");
        return;
    }
    bool is_removed = cti_unit(call->world, call->context->owner)->flags & UNIT_REMOVED;
    call->out->num = is_removed ? 0 : cti_reach_point(call->world, call->context);
    call->failed = !is_removed && call->out->num == 0;
}

NATIVE(leave_point) { cti_leave_point(call->world, call->context, cti_whole(call->in->num, UINT32_MAX)); }

NATIVE(obey_point) {
    cti_go_from_point(call->world, cti_timeline_around(call->world, call->frame),
                      (ct_verdict)choice_in(call, 0, CT_VERDICT_REPLAY), span_in(call, 1));
}

GETTER(cast_follows, bits, (live_in(call, LIVE_CAST)->flags & CAST_FOLLOWS) != 0)

NATIVE(decide) {
    const Live *cast = live_in(call, LIVE_CAST);
    Task *trail = cast->flags & CAST_FOLLOWS ? NULL : cti_trail_of(call->world, cast);
    ct_decision decision = {.verdict = (ct_verdict)choice_in(call, 1, CT_VERDICT_REPLAY), .to = span_in(call, 2)};
    bool is_taken = trail && cti_note_decision(call->world, trail, &decision) == CT_OK;
    if (is_taken) cti_ask_trail(call->world, trail, is_like_input(call));
    call->out->bits = is_taken;
}

NATIVE(pass_decision) {
    if (!is_in_test(call)) return;
    uint32_t unit = unit_in(call, 0), skill = id_in(call, 1, CT_TABLE_SKILLS);
    ct_decision decision = {.started = cti_clamp_time(call->in[2].time),
                            .serial = cti_whole(call->in[3].num, UINT32_MAX),
                            .verdict = (ct_verdict)choice_in(call, 4, CT_VERDICT_REPLAY),
                            .to = span_in(call, 5),
                            .waited = span_in(call, 6)};
    call->out->bits = unit && skill && was_taken(cti_decide(call->world, unit, skill, &decision, is_like_input(call)));
}

NATIVE(follow_server) {
    if (!is_in_test(call)) return;
    uint32_t unit = unit_in(call, 0), skill = id_in(call, 1, CT_TABLE_SKILLS);
    uint32_t kind = cti_is_finite_vec(vec_in(call, 4)) ? choice_in(call, 3, CT_AIM_DIRECTION) : CT_AIM_NONE;
    Aim aim = {call->in[2].bits, kind, kind ? vec_in(call, 4) : (ct_vec){0, 0, 0}};
    ct_server_time time = {.started = cti_clamp_time(call->in[7].time),
                           .now = cti_clamp_time(call->in[8].time),
                           .world_time = call->world->state->now,
                           .manual = call->in[9].bits};
    call->out->bits = unit && skill && was_taken(cti_follow(call->world, unit, skill, &time, aim, is_like_input(call)));
}
