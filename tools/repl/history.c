/* All that changes the world. Each act keeps the world as it was before, so that any moment can be had again. */
#include "repl.h"

#define LONGEST_WAIT (600 * CT_SECOND)

static ct_time now_of(const Session *session) { return ct_now(session->stage->scene.world); }

static void replace_stage(Session *session, Stage *stage) { close_stage(swap_stage(session, stage)); }

static Act begin_act(Session *session) {
    Act act = {.before = take_still(session, session->arena), .start = now_of(session)};
    act.setup = act.before.setup;
    session->run = (Run){.stops_at_next_node = session->run.stops_at_next_node};
    return act;
}

static void end_act(Session *session, Act *act) {
    act->end = now_of(session);
    act->inputs = session->inputs;
    APPEND(session->arena, session->history, *act);
}

uint32_t first_act(const Session *session) {
    uint32_t index = session->history.count;
    while (index && !session->history.items[--index].starts_afresh) {
    }
    return index;
}

/* ---- Scripts ---- */

static void keep_variables(Session *session, uint32_t input) {
    Stage *stage = session->stage;
    if (!stage->script) return;
    EACH_ITEM (let, stage->script->body->items) {
        if (!let->lasting) continue;
        Piece variable = {PIECE_VARIABLE,
                          input,
                          0,
                          format_text(session->arena, "%s", let->symbol->type->name),
                          format_text(session->arena, "%s", let->name),
                          (Binding)let->op};
        APPEND(session->arena, stage->setup.pieces, variable);
    }
}

static void await_script(Session *session) {
    run_until(session, now_of(session) + LONGEST_WAIT);
    if (!session->run.has_ended && !session->run.must_stop)
        printf("It is still waiting after %s. `:continue` waits again, and `:undo` takes it back.\n",
               time_text(session->arena, LONGEST_WAIT));
}

static void run_script(Session *session, Act *act) {
    act->setup = (Setup){session->stage->setup.project, copy_pieces(session->arena, session->stage->setup.pieces)};
    if (!act->script.text) return;
    start_script(session);
    keep_variables(session, act->script.input);
    await_script(session);
    act->is_unfinished = !session->run.has_ended;
}

static bool only_asks(const Node *script) {
    const Node *first = script->body->items.items[0];
    return script->body->items.count == 1 && first->kind == NODE_DO && first->type &&
           !(first->effects & ~(unsigned)READS);
}

static void keep_strings(Session *session, const Node *node) {
    if (node->kind == NODE_STRING)
        APPEND(session->arena, session->strings, format_text(session->arena, "%s", node->name));
    EACH_CHILD (child, node) keep_strings(session, child);
}

/* Returns false if there is an error, or nothing but comments. */
static bool add_input(Session *session, Act *act, const char *text, bool *is_sound) {
    Arena arena = {0};
    Diagnostics diagnostics = {.arena = &arena};
    uint32_t input = ++session->inputs;
    const Node *block = read_typed(&diagnostics, text, input);
    if (block) keep_strings(session, block);
    act->setup.pieces = copy_pieces(session->arena, act->setup.pieces);
    for (uint32_t i = 0; block && i < block->items.count; i++) {
        const Node *item = block->items.items[i];
        if (item->kind == NODE_TABLE)
            error_at(&diagnostics, item->span, "a table is named in a file, and read by `:reload`");
        if (is_declaration(item))
            APPEND(session->arena, act->setup.pieces, (Piece){PIECE_DECLARATION, input, i, text, NULL, 0});
        else
            act->script = (Piece){PIECE_SCRIPT, input, 0, text, name_of_input(session->arena, input), 0};
    }
    if (act->script.text) APPEND(session->arena, act->setup.pieces, act->script);
    fflush(stdout);
    for (uint32_t i = 0; i < diagnostics.list.count; i++)
        print_diagnostic(stderr, &diagnostics.list.items[i], wants_colour(stderr));
    *is_sound = !diagnostics.errors;
    bool has_work = *is_sound && block && block->items.count;
    arena_free(&arena);
    return has_work;
}

bool run_typed(Session *session, const char *text) {
    Act act = begin_act(session);
    bool is_sound;
    if (!add_input(session, &act, text, &is_sound)) return is_sound;
    bool declares = act.setup.pieces.count > act.before.setup.pieces.count + (act.script.text != NULL);
    Stage *stage = open_stage(session, act.setup, &act.before, session->inputs, TYPED_WINS);
    if (!stage) return false;
    Stage *before = swap_stage(session, stage);
    session->run = (Run){.stops_at_next_node = session->run.stops_at_next_node};
    run_script(session, &act);
    bool has_failed = session->run.has_failed, is_undone = has_failed && now_of(session) == act.start;
    act.is_question = act.script.text && !declares && only_asks(stage->script);
    act.answer = session->run.answer;
    if (is_undone && stage->script && stage->script->symbol->effects & WRITES && stage->script->body->items.count > 1)
        puts("The whole input is undone.");
    if (is_undone || act.is_question) forget_accounts(&session->witness, act.before.accounts);
    close_stage(is_undone || act.is_question ? swap_stage(session, before) : before);
    if (!is_undone) end_act(session, &act);
    return !has_failed;
}

static Setup without_world(Session *session, Setup setup) {
    Setup bare = {setup.project, {0}};
    for (uint32_t i = 0; i < setup.pieces.count; i++)
        if (setup.pieces.items[i].kind == PIECE_DECLARATION) APPEND(session->arena, bare.pieces, setup.pieces.items[i]);
    return bare;
}

/* The present pack would also offer the inputs that are still running. */
static bool choose_played(Session *session, Setup bare, const char *name, Piece *played) {
    Stage *stage = open_stage(session, bare, &(Still){0}, 0, TYPED_WINS);
    if (!stage) return false;
    const ct_pack *pack = stage->project.pack;
    const char *problem = NULL;
    const ScriptRow *row = &pack->scripts[choose_script(session->arena, pack, *name ? name : NULL, &problem)];
    *played = (Piece){PIECE_PLAYED,
                      ++session->inputs,
                      0,
                      row->is_test ? "test" : "scenario",
                      format_text(session->arena, "%s", pack->strings[row->name]),
                      0};
    close_stage(stage);
    return !problem || refuse("%s", problem);
}

bool play_afresh(Session *session, const char *name) {
    Act act = begin_act(session);
    act.setup = without_world(session, act.setup);
    act.starts_afresh = true;
    act.start = 0;
    if (name && !choose_played(session, act.setup, name, &act.script)) return false;
    if (name) APPEND(session->arena, act.setup.pieces, act.script);
    Stage *stage = open_stage(session, act.setup, &(Still){0}, 0, TYPED_WINS);
    if (!stage) return false;
    replace_stage(session, stage);
    run_script(session, &act);
    end_act(session, &act);
    return !session->run.has_failed;
}

/* ---- Time ---- */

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
    Act act = begin_act(session);
    session->run.awaited = awaited;
    run_until(session, act.start + (span ? span : LONGEST_WAIT));
    if (!span && !session->run.has_ended && !session->run.must_stop)
        printf("Stopped after %s.\n", time_text(session->arena, LONGEST_WAIT));
    end_act(session, &act);
    return !session->run.has_failed;
}

/* Carries the world over to other code. */
static bool change_setup(Session *session, const Project *project, Pieces declarations, Precedence precedence) {
    Act act = begin_act(session);
    Setup setup = {project, copy_pieces(session->arena, declarations)};
    for (uint32_t i = 0; i < act.setup.pieces.count; i++)
        if (act.setup.pieces.items[i].kind != PIECE_DECLARATION)
            APPEND(session->arena, setup.pieces, act.setup.pieces.items[i]);
    Stage *stage = open_stage(session, setup, &act.before, 0, precedence);
    if (!stage) return false;
    replace_stage(session, stage);
    act.setup = stage->setup;
    act.is_reload = true;
    end_act(session, &act);
    return true;
}

static bool has_same_code(Session *session, Setup a, Setup b) {
    a = without_world(session, a), b = without_world(session, b);
    bool is_same = a.project == b.project && a.pieces.count == b.pieces.count;
    for (uint32_t i = 0; is_same && i < a.pieces.count; i++)
        is_same =
            a.pieces.items[i].input == b.pieces.items[i].input && a.pieces.items[i].item == b.pieces.items[i].item;
    return is_same;
}

/* The past is played again with the code that it had, and the world then goes on with the code of the present. */
bool rewind_to(Session *session, ct_time time) {
    uint32_t index = session->history.count;
    while (index && session->history.items[index - 1].start > time) index--;
    if (time >= now_of(session) || !index) return true;
    Act *act = &session->history.items[index - 1];
    Setup present = without_world(session, session->stage->setup);
    session->run = (Run){.is_quiet = true};
    Stage *stage = open_stage(session, act->setup, act->starts_afresh ? &(Still){0} : &act->before, 0, TYPED_WINS);
    if (!stage) return false;
    replace_stage(session, stage);
    forget_accounts(&session->witness, act->before.accounts);
    if (act->script.text) start_script(session), keep_variables(session, act->script.input);
    session->run = (Run){.is_quiet = true};
    run_until(session, time);
    session->history.count = index - (time == act->start && !act->script.text && !act->starts_afresh);
    act->end = time;
    act->is_unfinished = act->script.text != NULL;
    session->run = (Run){0};
    return has_same_code(session, present, stage->setup) ||
           change_setup(session, present.project, present.pieces, TYPED_WINS);
}

/* The files stay as they were last read, and so does what a later input declared and a rewind has kept. */
bool undo(Session *session) {
    const Act *act = NULL;
    for (uint32_t i = 0; i < session->history.count; i++)
        if (!session->history.items[i].is_question && !session->history.items[i].is_reload)
            act = &session->history.items[i];
    if (!act) return refuse("there is nothing to undo");
    Setup present = session->stage->setup,
          setup = {present.project, copy_pieces(session->arena, act->before.setup.pieces)};
    for (uint32_t i = 0; i < present.pieces.count; i++)
        if (present.pieces.items[i].kind == PIECE_DECLARATION && present.pieces.items[i].input > act->inputs)
            APPEND(session->arena, setup.pieces, present.pieces.items[i]);
    Stage *stage = open_stage(session, setup, &act->before, 0,
                              present.project == act->before.setup.project ? TYPED_WINS : FILES_WIN);
    if (!stage) return false;
    replace_stage(session, stage);
    forget_accounts(&session->witness, act->before.accounts);
    session->history.count = (uint32_t)(act - session->history.items);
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

bool reload(Session *session) {
    Project *project = NEW(session->arena, Project);
    const Call *call = session->call;
    fflush(stdout);
    if (call->paths.count && (read_project(call, project) != STATUS_OK || refuse_packs(call, project) != STATUS_OK))
        return false;
    if (!session->stage)
        swap_stage(session, open_stage(session, (Setup){project, {0}}, &(Still){0}, 0, FILES_WIN));
    else if (!change_setup(session, project, without_world(session, session->stage->setup).pieces, FILES_WIN))
        return false;
    if (session->stage) keep_tables(session, project);
    return session->stage;
}
