/* Each act keeps the world as it was before, so that any moment can be had again. */
#include "repl.h"

Act begin_act(Session *session) {
    Act act = {.start = now_of(session)};
    act.before = take_still(session, &act.arena);
    act.setup = copy_setup(&act.arena, act.before.setup);
    session->run = (Run){.stops_at_next_node = session->run.stops_at_next_node};
    return act;
}

void end_act(Session *session, Act *act) {
    act->end = now_of(session);
    act->inputs = session->inputs;
    APPEND(session->arena, session->history, *act);
}

void forget_acts(Session *session, uint32_t kept) {
    while (session->history.count > kept) arena_free(&session->history.items[--session->history.count].arena);
}

uint32_t first_act(const Session *session) {
    uint32_t index = session->history.count;
    while (index && !session->history.items[--index].starts_afresh) {
    }
    return index;
}

/* ---- Forward ---- */

static const char *unfinished_script(const Session *session) {
    const ct_world *world = session->stage->scene.world;
    const char *newest = NULL;
    uint64_t age = 0;
    EACH_RECORD (index, POOL_LIVES) {
        const Live *live = cti_live(world, index);
        const Task *root = cti_root(world, live);
        if (live->kind != LIVE_SCRIPT || root->state == TASK_STAYING || root->state == TASK_CLOSED || root->age < age)
            continue;
        newest = name_of_live(&session->stage->scene, live);
        age = root->age;
    }
    return newest;
}

bool pass_time(Session *session, ct_time span, bool until_script_ends) {
    if (span >= CT_FOREVER / 2 - now_of(session)) return refuse("that is further than a world's clock goes");
    const char *awaited = until_script_ends ? unfinished_script(session) : NULL;
    if (until_script_ends && !awaited && !session->breakpoints.count && !session->run.stops_at_next_node)
        return refuse("nothing is waiting, and there is no breakpoint; `:step` lets time pass");
    Act act = begin_act(session);
    session->run.awaited = awaited;
    run_until(session, act.start + (span ? span : LONGEST_WAIT));
    if (!span && !session->run.has_ended && !session->run.must_stop)
        printf("Stopped after %s. `:undo` takes them back.\n", time_text(&act.arena, LONGEST_WAIT));
    act.ends_script = session->run.has_ended;
    end_act(session, &act);
    return !session->run.has_failed;
}

/* ---- Other code ---- */

/* Carries the world over to a setup that has only declarations. */
static bool change_code(Session *session, Setup code) {
    Act act = begin_act(session);
    act.setup = copy_setup(&act.arena, code);
    for (uint32_t i = 0; i < act.before.setup.pieces.count; i++)
        if (act.before.setup.pieces.items[i].kind != PIECE_DECLARATION)
            APPEND(&act.arena, act.setup.pieces, act.before.setup.pieces.items[i]);
    Stage *stage = open_stage(session, act.setup, &act.before, 0);
    if (!stage) {
        arena_free(&act.arena);
        return false;
    }
    close_stage(swap_stage(session, stage));
    act.setup = copy_setup(&act.arena, stage->setup);
    act.is_reload = true;
    end_act(session, &act);
    return true;
}

/* Tables join the files when they are first compiled, and stay as they then were until the next reload. */
static void keep_tables(Session *session, Project *project) {
    const Project *compiled = &session->stage->project;
    for (uint32_t i = project->files.count; i < compiled->files.count; i++) {
        const SourceFile *table = &compiled->files.items[i];
        SourceFile copy = {format_text(session->arena, "%s", table->path), NULL,
                           copy_text(session->arena, table->bytes, table->size), table->size};
        APPEND(session->arena, project->files, copy);
    }
}

Status reload(Session *session) {
    Project *project = NEW(session->arena, Project);
    const Call *call = session->call;
    fflush(stdout);
    Status status = call->paths.count ? read_project(call, project) : STATUS_OK;
    if (status == STATUS_OK) status = refuse_packs(call, project);
    if (status != STATUS_OK) return status;
    Setup code = {project, session->inputs, {0}};
    if (session->stage) code.pieces = without_world(&session->stage->scratch, session->stage->setup).pieces;
    if (session->stage && !change_code(session, code)) return STATUS_FAULT;
    if (!session->stage) swap_stage(session, open_stage(session, code, &(Still){0}, 0));
    if (session->stage) keep_tables(session, project);
    return session->stage ? STATUS_OK : STATUS_FAULT;
}

/* ---- Back ---- */

static bool is_same_code(Setup a, Setup b) {
    bool is_same = a.project == b.project && a.pieces.count == b.pieces.count;
    for (uint32_t i = 0; is_same && i < a.pieces.count; i++)
        is_same =
            a.pieces.items[i].input == b.pieces.items[i].input && a.pieces.items[i].item == b.pieces.items[i].item;
    return is_same;
}

/* Does an act again, quietly and with the code that it had, but only until `time`. */
static bool cut_short(Session *session, Act *act, ct_time time) {
    session->run = (Run){.is_quiet = true};
    Stage *stage = open_stage(session, act->setup, act->starts_afresh ? &(Still){0} : &act->before, 0);
    if (!stage) return false;
    close_stage(swap_stage(session, stage));
    forget_accounts(&session->witness, act->before.accounts);
    session->witness.fact_count = 0;
    session->run = (Run){.is_quiet = true};
    if (act->script.text) begin_script(session, act);
    run_until(session, time);
    act->end = time;
    act->headway = session->run.headway;
    act->is_unfinished = act->script.text != NULL;
    act->has_failed = act->was_cut = act->ends_script = false;
    session->run = (Run){0};
    return true;
}

bool rewind_to(Session *session, ct_time time) {
    uint32_t count = session->history.count;
    while (count && session->history.items[count - 1].start > time) count--;
    if (time >= now_of(session) || !count) return true;
    Act *act = &session->history.items[count - 1];
    Arena arena = {0};
    Setup code = without_world(&arena, session->stage->setup);
    bool went_well = cut_short(session, act, time);
    if (went_well) forget_acts(session, count - (time == act->start && !act->script.text && !act->starts_afresh));
    if (went_well && !is_same_code(code, without_world(&arena, session->stage->setup)))
        went_well = change_code(session, code);
    arena_free(&arena);
    return went_well;
}

static const char *describe_act(Arena *arena, const Act *act) {
    const Piece *last = act->setup.pieces.count ? &act->setup.pieces.items[act->setup.pieces.count - 1] : NULL;
    if (act->starts_afresh) return act->script.text ? format_text(arena, ":play %s", act->script.name) : ":reset";
    if (!act->script.text && (act->end > act->start || !last))
        return format_text(arena, "%s of the fight", rounded_time_text(arena, act->end - act->start));
    const char *text = act->script.text ? act->script.text : last->text;
    return shortened(arena, (Span){&(Source){.text = text}, 0, (uint32_t)strlen(text)}, 60);
}

/* The files stay as they were last read, and so does what a later input declared and a rewind has kept. */
bool undo(Session *session) {
    uint32_t count = session->history.count;
    while (count && (session->history.items[count - 1].is_question || session->history.items[count - 1].is_reload))
        count--;
    if (!count) return refuse("there is nothing to undo");
    Act *act = &session->history.items[count - 1];
    Setup present = session->stage->setup, setup = copy_setup(&act->arena, act->before.setup);
    setup.project = present.project;
    setup.read_after = present.read_after;
    for (uint32_t i = 0; i < present.pieces.count; i++)
        if (present.pieces.items[i].kind == PIECE_DECLARATION && present.pieces.items[i].input > act->inputs)
            APPEND(&act->arena, setup.pieces, present.pieces.items[i]);
    Stage *stage = open_stage(session, setup, &act->before, 0);
    if (!stage) return false;
    close_stage(swap_stage(session, stage));
    printf("Undone: %s\n", describe_act(&act->arena, act));
    forget_accounts(&session->witness, act->before.accounts);
    session->witness.fact_count = 0;
    forget_acts(session, count - 1);
    return true;
}
