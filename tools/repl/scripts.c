/* Runs what is typed, and the scenarios that `:play` names. */
#include "repl.h"

void begin_script(Session *session, const Act *act) {
    Stage *stage = session->stage;
    session->run.awaited = act->script.name;
    session->run.headway.time = now_of(session);
    session->run.has_ended = !stage->script;
    if (!stage->script) return;
    cti_start_script(stage->scene.world, stage->script->symbol->id);
    EACH_ITEM (let, stage->script->body->items) {
        if (!let->lasting) continue;
        Piece variable = {PIECE_VARIABLE, act->script.input,
                          .text = format_text(session->arena, "%s", let->symbol->type->name),
                          .name = format_text(session->arena, "%s", let->name), .binding = (Binding)let->op};
        APPEND(&stage->arena, stage->setup.pieces, variable);
        const Symbol *hidden = map_find(&stage->scene.program->game, let->name);
        if (hidden && hidden->kind == SYMBOL_VARIABLE && !session->run.is_quiet && act->script.kind == PIECE_SCRIPT)
            printf("This `%s` is a new variable. The project's code keeps its own, of %s.\n", let->name,
                   span_place(&stage->scratch, hidden->span));
    }
}

static void run_script(Session *session, Act *act) {
    const Run *run = &session->run;
    act->setup = copy_setup(&act->arena, session->stage->setup);
    if (!act->script.text) return;
    begin_script(session, act);
    run_until(session, now_of(session) + LONGEST_WAIT);
    if (!run->has_ended && !run->must_stop)
        printf("It is still waiting after %s. `:continue` waits again, and `:undo` takes it back.\n",
               time_text(&act->arena, LONGEST_WAIT));
    act->is_unfinished = !run->has_ended;
    act->has_failed = run->has_failed;
    act->was_cut = run->was_cut;
    act->headway = run->headway;
}

/* ---- What is typed ---- */

static void keep_strings(Session *session, const Node *node) {
    if (node->kind == NODE_STRING)
        APPEND(session->arena, session->strings, format_text(session->arena, "%s", node->name));
    EACH_CHILD (child, node) keep_strings(session, child);
}

/* It would also end the test that `:save` writes. */
static void forbid_return(Diagnostics *diagnostics, const Node *node) {
    if (node->kind == NODE_RETURN) error_at(diagnostics, node->span, "there is nothing to return from here");
    if (is_declaration(node) || (node->kind >= NODE_ON && node->kind <= NODE_WHENEVER) || is_group(node, GROUP_BRANCH))
        return;
    EACH_CHILD (child, node) forbid_return(diagnostics, child);
}

/* Adds its pieces to the act's setup. */
static bool add_input(Session *session, Act *act, const char *text) {
    Arena arena = {0};
    Diagnostics diagnostics = {.arena = &arena};
    uint32_t input = ++session->inputs;
    const Node *block = read_typed(&diagnostics, text, input);
    if (block) keep_strings(session, block), forbid_return(&diagnostics, block);
    for (uint32_t i = 0; block && i < block->items.count; i++) {
        const Node *item = block->items.items[i];
        if (item->kind == NODE_TABLE)
            error_at(&diagnostics, item->span, "a table is named in a file, and read by `:reload`");
        if (is_declaration(item))
            APPEND(&act->arena, act->setup.pieces, (Piece){PIECE_DECLARATION, input, i, text, NULL, 0});
        else if (!act->script.text)
            act->script = (Piece){PIECE_SCRIPT, input, 0, text, name_of_input(session->arena, input), 0};
    }
    if (act->script.text) APPEND(&act->arena, act->setup.pieces, act->script);
    fflush(stdout);
    for (uint32_t i = 0; i < diagnostics.list.count; i++)
        print_diagnostic(stderr, &diagnostics.list.items[i], wants_colour(stderr));
    arena_free(&arena);
    return !diagnostics.errors;
}

static bool only_asks(const Node *script) {
    const Node *first = script->body->items.items[0];
    return script->body->items.count == 1 && first->kind == NODE_DO && first->type &&
           !(first->effects & ~(unsigned)READS);
}

bool run_typed(Session *session, const char *text) {
    Act act = begin_act(session);
    bool is_sound = add_input(session, &act, text);
    uint32_t added = act.setup.pieces.count - act.before.setup.pieces.count;
    Stage *stage = is_sound && added ? open_stage(session, act.setup, &act.before, session->inputs) : NULL;
    if (!stage) {
        arena_free(&act.arena);
        return is_sound && !added;
    }
    Stage *before = swap_stage(session, stage);
    session->run = (Run){0};
    run_script(session, &act);
    bool has_failed = session->run.has_failed, is_undone = has_failed && now_of(session) == act.start;
    bool is_question = act.script.text && added == 1 && only_asks(stage->script);
    if (is_undone && stage->script && stage->script->symbol->effects & WRITES && stage->script->body->items.count > 1)
        puts("The whole input is undone.");
    close_stage(is_undone || is_question ? swap_stage(session, before) : before);
    if (is_undone || is_question) {
        forget_accounts(&session->witness, act.before.accounts);
        arena_free(&act.arena);
        act = (Act){.answer = session->run.answer, .start = act.start, .is_question = true};
    }
    if (!is_undone) end_act(session, &act);
    return !has_failed;
}

/* ---- What is played ---- */

/* The present pack would also offer the inputs that are still running. */
static bool add_played(Session *session, Act *act, const char *name) {
    Stage *stage = open_stage(session, act->setup, &(Still){0}, 0);
    if (!stage) return false;
    const ct_pack *pack = stage->project.pack;
    const char *problem = NULL;
    const ScriptRow *row = &pack->scripts[choose_script(&act->arena, pack, *name ? name : NULL, &problem)];
    act->script = (Piece){PIECE_PLAYED, ++session->inputs, .text = row->is_test ? "test" : "scenario",
                          .name = format_text(session->arena, "%s", pack->strings[row->name])};
    APPEND(&act->arena, act->setup.pieces, act->script);
    close_stage(stage);
    return !problem || refuse("%s", problem);
}

bool play_afresh(Session *session, const char *name) {
    Act act = begin_act(session);
    act.setup = without_world(&act.arena, act.setup);
    act.starts_afresh = true;
    act.start = 0;
    Stage *stage = !name || add_played(session, &act, name) ? open_stage(session, act.setup, &(Still){0}, 0) : NULL;
    if (!stage) {
        arena_free(&act.arena);
        return false;
    }
    close_stage(swap_stage(session, stage));
    session->witness.fact_count = 0;
    run_script(session, &act);
    end_act(session, &act);
    return !session->run.has_failed;
}
