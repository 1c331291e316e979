/* Plays the timelines that do not simply run forwards through constant times: those with computed times, and those
 * that change speed, hold, loop, reverse or jump. Any timeline becomes one of these when it is first steered.
 *
 * Places are measured along the way that the playhead travels, so they only ever rise: going backwards, a time t is at
 * the place -t, and a clip is entered at its end. */
#include "../space/space.h"

static ct_value *transport_of(const ct_world *world, const Task *timeline) { return world->cells + timeline->count; }

static ct_time mirrored(const ct_value *transport, ct_time time) {
    return transport[TRAITS].bits & BACKWARDS ? -time : time;
}

static RowSpan entries_of(const ct_world *world, const Task *timeline) {
    return world->pack->timelines[world->pack->scores[timeline->code].timeline].entries;
}

#define EACH_ENTRY(entry)                                                                                     \
    for (uint32_t entry = entries_of(world, timeline).first, end = entry + entries_of(world, timeline).count; \
         entry < end; entry++)

static uint32_t written_edges(const ct_world *world, const Task *timeline, uint32_t entry, Edge edges[2]) {
    const EntryRow *row = &world->pack->entries[entry];
    const ct_value *times = row->flags & CT_ENTRY_COMPUTED ? cti_slots(world, timeline) : world->pack->constants;
    return cti_entry_edges(world->pack, entry, times[row->start].time, times[row->end].time, edges);
}

/* The same, at their places. */
static uint32_t travelled_edges(const ct_world *world, const Task *timeline, uint32_t entry, Edge edges[2]) {
    uint32_t count = written_edges(world, timeline, entry, edges);
    ct_time first = edges[0].time, last = edges[count - 1].time;
    if (transport_of(world, timeline)[TRAITS].bits & BACKWARDS) edges[0].time = -last, edges[count - 1].time = -first;
    return count;
}

static ct_time length_of(const ct_world *world, const Task *timeline) {
    ct_time length = 0;
    EACH_ENTRY(entry) {
        Edge edges[2];
        uint32_t count = written_edges(world, timeline, entry, edges);
        if (edges[count - 1].time > length) length = edges[count - 1].time;
    }
    return length;
}

static ct_time place_now(const ct_world *world, const Task *timeline) {
    const ct_value *transport = transport_of(world, timeline);
    ct_time now = cti_task_time(world, timeline);
    double pace = transport[PAUSES].bits ? 0 : transport[PACE].num;
    ct_time gone =
        pace == 1 ? now - timeline->origin : cti_nearest_flick(cti_product((double)(now - timeline->origin), pace));
    ct_time place = cti_time_sum(transport[ANCHOR].time, gone);
    if (transport[TRAITS].bits & AWAITING && (now >= timeline->due || place > transport[AWAITED].time))
        return transport[AWAITED].time;
    return place > transport[REACHED].time ? place : transport[REACHED].time;
}

ct_time cti_playhead(const ct_world *world, const Task *timeline) {
    if (!(timeline->flags & TASK_TIMELINE)) return 0;
    if (!(timeline->flags & TASK_STEERED)) return cti_task_time(world, timeline) - timeline->origin;
    return mirrored(transport_of(world, timeline), place_now(world, timeline));
}

bool cti_plays_backwards(const ct_world *world, const Task *timeline) {
    return timeline->flags & TASK_STEERED && transport_of(world, timeline)[TRAITS].bits & BACKWARDS;
}

double cti_play_speed(const ct_world *world, const Task *timeline) {
    if (!(timeline->flags & TASK_STEERED)) return 1;
    const ct_value *transport = transport_of(world, timeline);
    return transport[PAUSES].bits ? 0 : transport[TRAITS].bits & BACKWARDS ? -transport[PACE].num : transport[PACE].num;
}

static void note_reached(ct_value *transport, const Edge *edge) {
    transport[REACHED].time = edge->time;
    transport[REACHED_RANK].bits = edge->rank;
    transport[REACHED_ENTRY].bits = edge->entry;
}

static void land_at(ct_value *transport, ct_time place) {
    note_reached(transport, &(Edge){.time = place});
    transport[LANDING].time = place;
    transport[TRAITS].bits &= ~(uint64_t)LANDED_QUIETLY;
}

/* ---- Playing ---- */

static bool goes_round_again(const ct_world *world, const Task *timeline) {
    const ct_value *transport = transport_of(world, timeline);
    if (timeline->flags & (TASK_TAIL | TASK_RELEASING)) return false;
    return transport[TRAITS].bits & ENDLESS ? !cti_is_loop_over(world, cti_live(world, timeline->live))
                                            : transport[ROUNDS].bits > 0;
}

/* After the last edge comes one of no rank, where the round ends. */
static Edge next_travelled_edge(const ct_world *world, const Task *timeline) {
    const ct_value *transport = transport_of(world, timeline);
    ct_time landing = transport[LANDING].time;
    Edge last = {.time = transport[REACHED].time,
                 .rank = (uint8_t)transport[REACHED_RANK].bits,
                 .entry = (uint32_t)transport[REACHED_ENTRY].bits},
         edges[2];
    Edge next = {.time = CT_FOREVER, .rank = EDGE_NONE};
    EACH_ENTRY(entry) {
        uint32_t count = travelled_edges(world, timeline, entry, edges);
        bool is_behind = count == 2 || transport[TRAITS].bits & LANDED_QUIETLY ? edges[count - 1].time <= landing
                                                                               : edges->time < landing;
        if (is_behind || timeline->flags & TASK_PERSISTING & edges->barred) continue;
        if (edges->time < landing) edges->time = landing;
        for (uint32_t i = 0; i < count; i++)
            if (cti_edge_precedes(last, edges[i]) && cti_edge_precedes(edges[i], next)) next = edges[i];
    }
    if (next.rank != EDGE_NONE) return next;
    ct_time end = timeline->flags & TASK_PERSISTING    ? last.time
                  : transport[TRAITS].bits & BACKWARDS ? 0
                                                       : length_of(world, timeline);
    next.time = end > last.time ? end : last.time;
    return next;
}

ClipSpan cti_steered_span(const ct_world *world, const Task *timeline) {
    Edge edges[2] = {{.length = CT_FOREVER}};
    uint32_t entry = (uint32_t)transport_of(world, timeline)[REACHED_ENTRY].bits;
    if (entry) written_edges(world, timeline, entry, edges);
    return (ClipSpan){entry, 0, edges->time, edges->length};
}

static int fire_travelled_edge(ct_world *world, Task *timeline, Edge edge) {
    uint64_t clip;
    if (timeline->flags & edge.barred || (edge.rank == EDGE_ENTER && cti_clip_of_entry(world, timeline, edge.entry)))
        return CT_OUTCOME_SUCCESS;
    if (edge.work == WORK_SHOW)
        return cti_open_clip(world, timeline, edge.cue, edge.arguments, cti_steered_span(world, timeline), &clip)
                   ? CT_OUTCOME_SUCCESS
                   : FAULTED;
    if (edge.work == WORK_HIDE) edge.work = WORK_FINISH;
    return cti_fire_edge(world, timeline, &edge);
}

bool cti_may_release(const ct_world *world, const Task *timeline) {
    return !(timeline->flags & TASK_STEERED) ||
           (!cti_plays_backwards(world, timeline) && !goes_round_again(world, timeline));
}

static uint32_t next_owed(const ct_world *world, const Task *timeline, uint32_t after) {
    const ct_value *transport = transport_of(world, timeline);
    EACH_ENTRY(entry) {
        Edge edges[2];
        if (entry <= after || !(world->pack->entries[entry].flags & CT_ENTRY_COMMITS)) continue;
        written_edges(world, timeline, entry, edges);
        if (edges->time >= transport[OWED_FROM].time && edges->time <= transport[OWED_UNTIL].time) return entry;
    }
    return 0;
}

static void owe(const ct_world *world, const Task *timeline, uint32_t entry) {
    ct_value *transport = transport_of(world, timeline);
    Edge edges[2];
    written_edges(world, timeline, entry, edges);
    bool is_first = !transport[OWED].bits;
    if (is_first || edges->time < transport[OWED_FROM].time) transport[OWED_FROM].time = edges->time;
    if (is_first || edges->time > transport[OWED_UNTIL].time) transport[OWED_UNTIL].time = edges->time;
    if (is_first || entry < transport[OWED].bits) transport[OWED].bits = entry;
}

static int pay_what_is_owed(ct_world *world, Task *timeline) {
    Edge edges[2];
    ct_value *owed = &transport_of(world, timeline)[OWED];
    written_edges(world, timeline, (uint32_t)owed->bits, edges);
    owed->bits = next_owed(world, timeline, (uint32_t)owed->bits);
    if (edges->rank == EDGE_COMMIT) return cti_fire_edge(world, timeline, edges);
    return cti_commit(world, cti_live(world, timeline->live));
}

static int await_place(ct_world *world, Task *timeline, ct_time place) {
    ct_value *transport = transport_of(world, timeline);
    double pace = transport[PAUSES].bits ? 0 : transport[PACE].num;
    timeline->state = TASK_PLAYING;
    timeline->outlook = WILL_ACT;
    if (pace == 0 || place >= CT_FOREVER) {
        cti_unschedule(world, timeline);
        return SUSPENDED;
    }
    ct_time way = place - transport[ANCHOR].time, now = cti_task_time(world, timeline);
    ct_time due = cti_time_sum(timeline->origin, pace == 1 ? way : cti_nearest_flick((double)way / pace));
    transport[AWAITED].time = place;
    transport[TRAITS].bits |= AWAITING | ROUND_TOOK_TIME;
    cti_schedule(world, timeline, due > now ? due : now + 1);
    return cti_is_spinning(world, timeline) ? FAULTED : SUSPENDED;
}

/* The anchor moves back by a whole round, so no time is lost at the seam. Returns whether the last round took time. */
static bool begin_round(ct_world *world, Task *timeline, ct_time end) {
    ct_value *transport = transport_of(world, timeline);
    Live *live = cti_live(world, timeline->live);
    ct_time start = transport[TRAITS].bits & BACKWARDS ? -length_of(world, timeline) : 0;
    bool took_time = transport[TRAITS].bits & ROUND_TOOK_TIME || !(transport[TRAITS].bits & ENDLESS);
    transport[TRAITS].bits &= ~(uint64_t)ROUND_TOOK_TIME;
    transport[ANCHOR].time = cti_time_sum(transport[ANCHOR].time, start - end);
    transport[ROUNDS].bits -= transport[ROUNDS].bits > 0;
    land_at(transport, start);
    cti_drop_groups(world, timeline);
    if (live->kind == LIVE_CAST && world->pack->scores[timeline->code].commits)
        live->flags &= (uint16_t)~CAST_PAID_THIS_ROUND;
    return took_time;
}

int cti_fire_steered_edges(ct_world *world, Task *timeline) {
    ct_value *transport = transport_of(world, timeline);
    if (transport[TRAITS].bits & AWAITING) { /* its timer has fired, since steering it would have ended the wait */
        transport[TRAITS].bits &= ~(uint64_t)AWAITING;
        if (transport[AWAITED].time > transport[REACHED].time)
            note_reached(transport, &(Edge){.time = transport[AWAITED].time});
    }
    for (uint32_t fuel = world->fuel;; fuel--) {
        if (!fuel || (world->scratch.reserve -= entries_of(world, timeline).count / 8 + 1) < 0) {
            cti_fault(world, "a timeline keeps jumping without time passing");
            return FAULTED;
        }
        if (transport[TRAITS].bits & HOLD_FAILED) return CT_OUTCOME_FAILURE;
        Edge edge = next_travelled_edge(world, timeline);
        int result = CT_OUTCOME_SUCCESS;
        if (transport[OWED].bits) {
            result = pay_what_is_owed(world, timeline);
        } else if (transport[PAUSES].bits || edge.time > place_now(world, timeline)) {
            return await_place(world, timeline, edge.time);
        } else if (edge.rank != EDGE_NONE) {
            note_reached(transport, &edge);
            result = fire_travelled_edge(world, timeline, edge);
        } else if (!goes_round_again(world, timeline)) {
            return CT_OUTCOME_SUCCESS;
        } else if (!begin_round(world, timeline, edge.time)) {
            timeline->state = TASK_PLAYING;
            cti_set_timer(world, timeline, cti_next_step(world));
            return SUSPENDED;
        }
        if (timeline->state == TASK_CLOSED) return CANCELLED;
        if (result != CT_OUTCOME_SUCCESS) return result;
    }
}

/* ---- Steering ---- */

/* Gives the clips that were only shown tasks of their own, and puts all of them on the playhead's time. */
static bool adopt_clips(ct_world *world, Task *timeline) {
    uint32_t shown = 0;
    for (const Edge *exit = NULL; (exit = cti_next_shown(world, timeline, exit));) shown++;
    if (!cti_has_room(world, POOL_TASKS, shown)) return false;
    for (const Edge *exit = NULL; (exit = cti_next_shown(world, timeline, exit));)
        cti_adopt_shown(world, timeline, exit);
    for (Task *clip = cti_task(world, timeline->child); clip->kind; clip = cti_task(world, clip->siblings.next)) {
        if (clip->kind != TASK_CLIP || !clip->pc) continue;
        clip->origin -= timeline->origin;
        clip->flags |= TASK_STEERED;
    }
    return true;
}

bool cti_make_steerable(ct_world *world, Task *timeline) {
    if (timeline->flags & TASK_STEERED) return true;
    uint32_t cells = cti_take_cells(world, TRANSPORT_CELLS);
    if (!cells) return false;
    ct_value *transport = world->cells + cells;
    if (timeline->flags & TASK_TIMELINE && !adopt_clips(world, timeline)) {
        cti_give_back_cells(world, cells, TRANSPORT_CELLS);
        return false;
    }
    transport[PACE].num = 1;
    if (timeline->flags & TASK_TIMELINE && timeline->count > world->pack->scores[timeline->code].first_edge)
        note_reached(transport, &world->pack->edges[timeline->count - 1]);
    /* Its clock may be a flick to either side of the edges that it is firing. */
    if (timeline->flags & TASK_TIMELINE && timeline->state == TASK_RUNNING) {
        transport[ANCHOR].time = transport[REACHED].time;
        timeline->origin = cti_task_time(world, timeline);
    }
    timeline->flags |= TASK_STEERED;
    timeline->count = cells;
    return true;
}

void cti_drop_transport(ct_world *world, Task *timeline) {
    cti_give_back_cells(world, timeline->count, TRANSPORT_CELLS);
}

/* Fixes the anchor at the present, and has the timeline look again at what is next. NULL if it cannot be steered. */
static ct_value *take_hold_of(ct_world *world, Task *timeline) {
    if (!timeline->kind || timeline->state == TASK_CLOSED || !cti_make_steerable(world, timeline)) return NULL;
    ct_value *transport = transport_of(world, timeline);
    if (!(timeline->flags & TASK_TIMELINE)) return transport;
    transport[ANCHOR].time = place_now(world, timeline);
    transport[TRAITS].bits &= ~(uint64_t)AWAITING;
    timeline->origin = cti_task_time(world, timeline);
    if (timeline->state == TASK_PLAYING) {
        cti_unschedule(world, timeline);
        cti_wake(world, timeline);
    }
    return transport;
}

static void announce_playhead(ct_world *world, Task *timeline) {
    if (!(timeline->flags & TASK_STEERED) || !(timeline->flags & TASK_TIMELINE)) return;
    const ct_value *transport = transport_of(world, timeline);
    Live *live = cti_live(world, timeline->live);
    double pace = transport[PAUSES].bits ? 0 : transport[PACE].num;
    const ct_value fields[] = {cti_unit_value(world, live->owner),
                               {.bits = live->skill},
                               {.time = cti_playhead(world, timeline)},
                               {.num = transport[TRAITS].bits & BACKWARDS ? 0 - pace : pace}};
    cti_emit_role(world, CT_ROLE_PLAYHEAD_CHANGED, live, fields);
}

/* A quiet one fires no instant where it lands, and one afresh keeps no clip open. */
typedef enum Leap { LEAP_PLAINLY, LEAP_QUIETLY, LEAP_AFRESH } Leap;

static Task *clip_left_behind(const ct_world *world, const Task *timeline, Leap leap) {
    ct_time landing = transport_of(world, timeline)[LANDING].time;
    for (Task *clip = cti_task(world, timeline->child); clip->kind; clip = cti_task(world, clip->siblings.next)) {
        Edge edges[2];
        if (clip->kind != TASK_CLIP || !clip->pc || clip->state == TASK_CLOSED) continue;
        if (leap == LEAP_AFRESH || travelled_edges(world, timeline, clip->pc, edges) < 2 || edges[0].time > landing ||
            edges[1].time <= landing)
            return clip;
    }
    return NULL;
}

/* What the clips that stay open move is put where the playhead has landed, and no box is swept on the way. */
static void move_with_jump(ct_world *world, const Task *timeline) {
    ct_value *first = world->scratch.top;
    for (uint32_t index = timeline->child; index; index = cti_task(world, index)->siblings.next) {
        const Task *clip = cti_task(world, index);
        if (clip->kind != TASK_CLIP || !clip->pc || !clip->child) continue;
        if (cti_actor(world, clip)) cti_details(world, cti_actor(world, clip))->jumps++;
        cti_push_handle(world, POOL_TASKS, index);
    }
    for (const ct_value *handle = world->scratch.top; handle != first;) {
        Task *clip = cti_task(world, cti_resolve(world, POOL_TASKS, (--handle)->bits));
        if (clip->kind && clip->state != TASK_CLOSED)
            cti_run_hooks(world, clip, CT_HOOK_MOVE, (ct_value){.num = cti_clip_progress(world, clip)});
    }
    world->scratch.top = first;
}

static void leap_to(ct_world *world, Task *timeline, ct_time place, Leap leap) {
    ct_value *transport = transport_of(world, timeline);
    ct_time from = transport[ANCHOR].time;
    EACH_ENTRY(entry) {
        Edge edges[2];
        travelled_edges(world, timeline, entry, edges);
        if (world->pack->entries[entry].flags & CT_ENTRY_COMMITS && edges->time >= from && edges->time < place)
            owe(world, timeline, entry);
    }
    if (place < from) cti_drop_groups(world, timeline);
    land_at(transport, transport[ANCHOR].time = place);
    if (leap == LEAP_QUIETLY) transport[TRAITS].bits |= LANDED_QUIETLY;
    cti_pin(timeline);
    for (Task *clip; timeline->state != TASK_CLOSED && (clip = clip_left_behind(world, timeline, leap));)
        cti_close(world, clip, CT_REASON_ABANDONED);
    if (place != from && timeline->state != TASK_CLOSED) move_with_jump(world, timeline);
    announce_playhead(world, timeline);
    cti_unpin(world, timeline);
}

void cti_jump(ct_world *world, Task *timeline, ct_time to) {
    ct_value *transport = take_hold_of(world, timeline);
    to = to > 0 ? cti_clamp_time(to) : 0;
    if (transport && timeline->flags & TASK_TIMELINE)
        leap_to(world, timeline, mirrored(transport, to), LEAP_PLAINLY);
    else if (transport)
        transport[LANDING].time = transport[TRAITS].bits & BACKWARDS ? -to - 1 : to;
}

/* To land where it already is would fire the point again, so that is only to go on. */
void cti_go_from_point(ct_world *world, Task *timeline, ct_verdict verdict, ct_time to) {
    ct_value *transport =
        verdict != CT_VERDICT_GO_ON && timeline->flags & TASK_TIMELINE ? take_hold_of(world, timeline) : NULL;
    if (!transport) return;
    if (verdict == CT_VERDICT_REPLAY) to = transport[TRAITS].bits & BACKWARDS ? length_of(world, timeline) : 0;
    if (mirrored(transport, to) != transport[ANCHOR].time)
        leap_to(world, timeline, mirrored(transport, to), verdict == CT_VERDICT_REPLAY ? LEAP_AFRESH : LEAP_PLAINLY);
}

void cti_set_play_speed(ct_world *world, Task *timeline, double speed) {
    ct_value *transport = take_hold_of(world, timeline);
    if (!transport) return;
    bool turns = speed != 0 && (speed < 0) != ((transport[TRAITS].bits & BACKWARDS) != 0);
    transport[PACE].num = fabs(speed);
    if (turns) transport[TRAITS].bits ^= BACKWARDS;
    if (turns && timeline->flags & TASK_TIMELINE)
        leap_to(world, timeline, transport[ANCHOR].time = -transport[ANCHOR].time, LEAP_QUIETLY);
    else
        announce_playhead(world, timeline);
}

void cti_set_rounds(ct_world *world, Task *timeline, double rounds) {
    ct_value *transport = take_hold_of(world, timeline);
    if (!transport) return;
    transport[TRAITS].bits =
        rounds < 0 ? transport[TRAITS].bits | ENDLESS : transport[TRAITS].bits & ~(uint64_t)ENDLESS;
    transport[ROUNDS].bits = cti_whole(rounds - 1, INT32_MAX);
}

/* Until now LANDING has held where it was asked to start: a time, or less than 0 for one going backwards. */
void cti_begin_steered(ct_world *world, Task *timeline) {
    ct_value *transport = transport_of(world, timeline);
    ct_time asked = transport[LANDING].time,
            start = transport[TRAITS].bits & BACKWARDS ? -length_of(world, timeline) : 0;
    ct_time place = asked ? mirrored(transport, asked < 0 ? -asked - 1 : asked) : start;
    land_at(transport, transport[ANCHOR].time = start);
    if (place > start)
        leap_to(world, timeline, place, LEAP_PLAINLY);
    else if (transport[PACE].num != 1 || start)
        announce_playhead(world, timeline);
}

bool cti_hold_timeline(ct_world *world, Task *frame) {
    Task *timeline = cti_timeline_around(world, frame);
    ct_value *transport = take_hold_of(world, timeline);
    Hold *hold = transport ? cti_new_hold(world, frame, HOLD_PAUSE, 0) : NULL;
    if (!hold) return !timeline->kind;
    hold->buff = cti_handle(world, POOL_TASKS, cti_task_index(world, timeline));
    if (!transport[PAUSES].bits++) announce_playhead(world, timeline);
    return true;
}

void cti_let_timeline_go_on(ct_world *world, const Hold *hold, ct_reason reason) {
    Task *timeline = cti_task(world, cti_resolve(world, POOL_TASKS, hold->buff));
    ct_value *transport = take_hold_of(world, timeline);
    if (!transport) return;
    if (reason == CT_REASON_FAILED || reason == CT_REASON_FAULTED) transport[TRAITS].bits |= HOLD_FAILED;
    if (!--transport[PAUSES].bits) announce_playhead(world, timeline);
}
