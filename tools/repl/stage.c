/* Makes a world of a setup, and moves the fight into it. */
#include "repl.h"

#include <stdlib.h>

Setup copy_setup(Arena *arena, Setup setup) {
    Setup copy = {setup.project, setup.read_after, {0}};
    for (uint32_t i = 0; i < setup.pieces.count; i++) APPEND(arena, copy.pieces, setup.pieces.items[i]);
    return copy;
}

Setup without_world(Arena *arena, Setup setup) {
    Setup bare = {setup.project, setup.read_after, {0}};
    for (uint32_t i = 0; i < setup.pieces.count; i++)
        if (setup.pieces.items[i].kind == PIECE_DECLARATION) APPEND(arena, bare.pieces, setup.pieces.items[i]);
    return bare;
}

static Roster copy_roster(Arena *arena, const Roster *roster) {
    Roster copy = {.arena = arena};
    for (uint32_t i = 0; i < roster->names.capacity; i++) {
        const MapEntry *entry = &roster->names.entries[i];
        if (entry->key)
            map_entry(arena, &copy.names, entry->key, entry->size)->pointer =
                format_text(arena, "%s", (char *)entry->pointer);
    }
    for (uint32_t i = 0; i < roster->counts.capacity; i++) {
        const MapEntry *entry = &roster->counts.entries[i];
        if (entry->key) map_entry(arena, &copy.counts, entry->key, entry->size)->number = entry->number;
    }
    return copy;
}

static bool is_running(const Stage *stage, const char *script) {
    const ct_world *world = stage->scene.world;
    EACH_RECORD (index, POOL_LIVES) {
        const Live *live = cti_live(world, index);
        if (live->kind == LIVE_SCRIPT && cti_root(world, live)->state != TASK_CLOSED &&
            same_text(name_of_live(&stage->scene, live), script))
            return true;
    }
    return false;
}

/* Without the scripts that have ended. */
static Setup present_setup(const Stage *stage, Arena *arena) {
    Setup setup = {stage->setup.project, stage->setup.read_after, {0}};
    for (uint32_t i = 0; i < stage->setup.pieces.count; i++) {
        Piece piece = stage->setup.pieces.items[i];
        if (piece.kind < PIECE_SCRIPT || is_running(stage, piece.name)) APPEND(arena, setup.pieces, piece);
    }
    return setup;
}

Still take_still(Session *session, Arena *arena) {
    const Stage *stage = session->stage;
    Still still = {present_setup(stage, arena), {0}, copy_roster(arena, &stage->roster), session->witness.count};
    keep_world(arena, stage->scene.world, ct_save, &still.save);
    return still;
}

static void report_change(const ct_change *change, void *user) {
    static const char *const WORDS[] = {"", "is cancelled, as its code has changed", "starts again with its new code",
                                        "is dropped"};
    Session *session = user;
    Roster *roster = &session->stage->roster;
    bool is_world = change->kind == CT_KIND_UNIT && !change->unit.bits && change->type == CT_CHANGE_RESTARTED;
    bool names_unit = change->unit.bits && (change->kind != CT_KIND_UNIT || *change->holder);
    if (session->run.is_quiet || strstr(change->name, " of <input")) return;
    printf("%s%s%s%s%s %s.\n", is_world ? "The world" : change->name, *change->holder ? " of " : "", change->holder,
           names_unit ? " on " : "", names_unit ? unit_name(roster, change->unit) : "", WORDS[change->type]);
}

Stage *swap_stage(Session *session, Stage *stage) {
    Stage *before = session->stage;
    session->stage = stage;
    session->run.last_node = NULL;
    if (stage) begin_watching(&session->witness, stage->scene, before && before->setup.project == stage->setup.project);
    return before;
}

static bool make_world(Session *session, Stage *stage, const Still *still) {
    ct_world_options options = roomy_world(session->seed);
    ct_result result = ct_world_create(stage->project.pack, &options, &stage->scene.world);
    if (result != CT_OK) return refuse("%s", failure_of_creation(result));
    stage->roster = copy_roster(&stage->arena, &still->roster);
    stage->roster.scratch = &stage->scratch;
    stage->roster.pack = stage->project.pack;
    stage->roster.world = stage->scene.world;
    stage->scene =
        (Scene){stage->scene.world, stage->project.compilation.program, &stage->marks, .roster = &stage->roster};
    index_nodes(&stage->arena, &stage->scene);
    const char *problem = "";
    Stage *before = swap_stage(session, stage);
    listen_to_world(session, stage);
    if (still->save.count)
        result = ct_load(stage->scene.world, still->save.items, still->save.count,
                         &(ct_load_options){sizeof(ct_load_options), &problem, report_change, session});
    swap_stage(session, before);
    return result == CT_OK || result == CT_ERROR_SCRIPT || refuse("the world cannot be carried over: %s", problem);
}

/* A warning is shown once: for the input just typed, or for the files when they are read. */
static void print_news(const Stage *stage, uint32_t newest, bool has_new_files) {
    const Diagnostics *diagnostics = &stage->project.compilation.diagnostics;
    const char *input = name_of_input(diagnostics->arena, newest);
    fflush(stdout);
    for (uint32_t i = 0; i < diagnostics->list.count; i++) {
        const Diagnostic *diagnostic = &diagnostics->list.items[i];
        const char *path = diagnostic->span.source->path;
        if (diagnostic->is_error || (has_new_files ? *path != '<' : same_text(path, input)))
            print_diagnostic(stderr, diagnostic, wants_colour(stderr));
    }
}

Stage *open_stage(Session *session, Setup setup, const Still *still, uint32_t newest) {
    Stage *stage = calloc(1, sizeof *stage);
    if (!stage) out_of_memory();
    stage->setup = copy_setup(&stage->arena, setup);
    for (uint32_t i = 0; i < setup.project->files.count; i++)
        APPEND(&stage->arena, stage->project.files, setup.project->files.items[i]);
    const Compilation *compilation = &stage->project.compilation;
    stage->project.compilation = compile_setup(session, stage, newest);
    print_news(stage, newest,
               !session->run.is_quiet && (!session->stage || session->stage->setup.project != setup.project));
    if (!compilation->diagnostics.errors && load_compiled(compilation, &stage->project.pack) == STATUS_OK &&
        make_world(session, stage, still))
        return stage;
    close_stage(stage);
    return NULL;
}

void close_stage(Stage *stage) {
    if (!stage) return;
    ct_world_destroy(stage->scene.world);
    ct_pack_destroy(stage->project.pack);
    arena_free(&stage->arena);
    arena_free(&stage->scratch);
    free(stage);
}
