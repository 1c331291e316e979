/* Runs the world, and prints what happens in it. */
#include "repl.h"

static bool is_awaited(const Session *session, const char *script) { return same_text(session->run.awaited, script); }

static void stop(Session *session) {
    session->run.must_stop = true;
    cti_halt(session->stage->scene.world, true);
}

static void report_failure(Session *session, const ct_event *event, const char *message) {
    Stage *stage = session->stage;
    if (session->run.is_quiet) return;
    fflush(stdout);
    fprintf(stderr, "%serror: %s\n", place_of_event(&stage->scratch, &stage->project, event), message);
    session->run.has_failed = true;
    stop(session);
}

static void hear(ct_world *world, const ct_event *event, void *user) {
    Session *session = user;
    Roster *roster = &session->stage->roster;
    const ct_pack *pack = roster->pack;
    if (event->type == CT_EVENT_NOTICE && event->kind == pack->roles[CT_ROLE_SPAWNED])
        enrol(roster, event->unit, kind_of_unit(world, event->unit));
    const char *line = session->run.is_quiet || (int)event->type > CT_EVENT_LOG ? NULL : describe_event(roster, event);
    if (line) print_fight_line(event->time, line);
    bool ends = (int)event->type == EVENT_SCRIPT_ENDED;
    const char *failure = ends && session->run.has_failed ? NULL : failure_of_event(roster, event, true);
    if (failure) report_failure(session, event, failure);
    if (!ends || event->reason == CT_REASON_RELOADED) return;
    const char *script = pack->strings[pack->scripts[event->kind].name];
    session->run.has_ended |= is_awaited(session, script);
    session->run.was_cut |= is_awaited(session, script) && event->reason != CT_REASON_FINISHED;
}

/* What the fight has logged so far comes first, though its instant is not over. */
static void show_value(Session *session, const Mark *mark, const Glimpse *glimpse) {
    Stage *stage = session->stage;
    const Sample *sample = mark->samples.items;
    const ct_value *cells = glimpse->cells + sample->index;
    cti_run_callbacks(stage->scene.world);
    puts(describe_value(&stage->scene, sample->type, cells));
    session->run.answer = expectation_of(session, mark->node->value, sample->type, cells);
}

static void note_headway(Session *session, const Mark *mark, const Live *context) {
    const Node *script = session->stage->script;
    if (!context || context->kind != LIVE_SCRIPT || context->definition != script->symbol->id) return;
    EACH_ITEM (statement, script->body->items)
        if (statement == mark->node && statement->span.start >= session->run.headway.offset &&
            statement->kind != NODE_ON && statement->kind != NODE_EVERY && statement->kind != NODE_WHENEVER)
            session->run.headway = (Headway){statement->span.start, now_of(session)};
}

static void watch(ct_world *world, const Glimpse *glimpse, void *user) {
    Session *session = user;
    Stage *stage = session->stage;
    const Mark *mark = glimpse->kind == GLIMPSE_MARK ? &stage->marks.list.items[glimpse->what] : NULL;

    if (glimpse->kind == GLIMPSE_NOTICE && glimpse->what == world->pack->roles[CT_ROLE_SPAWNED])
        unit_name(&stage->roster, glimpse->cells->unit);
    witness_glimpse(&session->witness, glimpse);
    if (mark && mark->kind == MARK_NODE && stage->script) note_headway(session, mark, glimpse->context);
    if (mark && mark->kind == MARK_END && is_awaited(session, mark->name)) {
        session->run.has_ended = true;
        cti_halt(world, true);
    }
    if (session->run.is_quiet) return;
    if (mark && mark->kind == MARK_VALUE && mark->node->kind == NODE_DO) show_value(session, mark, glimpse);
    if (session->run.must_stop) return;
    consider_pausing(session, glimpse);
    if (session->run.must_stop) stop(session);
}

void listen_to_world(Session *session, Stage *stage) {
    ct_world *world = stage->scene.world;
    ct_on_clip(world, 0, 0, &(ct_clip_callbacks){sizeof(ct_clip_callbacks), hear, NULL, hear, session});
    for (int type = CT_EVENT_NOTICE; type < EVENT_TYPE_COUNT; type++)
        ct_on_event(world, (ct_event_type)type, 0, hear, session);
    cti_watch(world, watch, session);
}

void run_until(Session *session, ct_time end) {
    const ct_time slice = CT_SECOND / 10; /* between looks at Ctrl-C */
    Stage *stage = session->stage;
    ct_world *world = stage->scene.world;
    Run *run = &session->run;
    take_interrupt();
    while (!run->has_ended && !run->must_stop && ct_now(world) < end) {
        cti_halt(world, false);
        ct_advance(world, 0); /* ends the present instant, which may be all that it takes */
        if (run->has_ended || run->must_stop) break;
        ct_advance(world, end - ct_now(world) < slice ? end - ct_now(world) : slice);
        arena_free(&stage->scratch);
        if (run->is_quiet || !take_interrupt()) continue;
        printf("\nStopped at %s.\n", span_of_time(&stage->scene, ct_now(world)));
        run->must_stop = true;
    }
}
