/* `:save`: writes the history of the present world as a test, and sees whether that passes. */
#include "compiler/write/write.h"
#include "repl.h"

#include <errno.h>

typedef struct Draft {
    Session *session;
    Arena *arena;
    Diagnostics diagnostics;
    Project on_disk;
    Bytes declarations, body;
    Map names; /* of the variables in the innermost block */
    uint32_t blocks;
    bool replaces_declaration;
    ct_time owed; /* time that has passed, and that no `wait` has yet been written for */
} Draft;

const char *expectation_of(Session *session, const Node *expression, uint32_t type, const ct_value *cells) {
    Roster *roster = &session->stage->roster;
    const TypeRow *row = &roster->pack->types[type];
    const char *text = span_text(session->arena, expression->span), *value = value_text(roster, type, cells, false);
    bool is_compound = expression->kind == NODE_BINARY && !expression->is_bracketed;
    if (row->kind == CT_TYPE_BOOL)
        return format_text(session->arena,
                           cells->bits   ? "expect %s"
                           : is_compound ? "expect not (%s)"
                                         : "expect not %s",
                           text);
    if (row->kind == CT_TYPE_TIME) value = exact_time_text(session->arena, roster->pack, cells->time);
    if (row->kind == CT_TYPE_ENUM)
        value = format_text(session->arena, "%s.%s", roster->pack->strings[row->name], value);
    bool is_rounded = row->kind == CT_TYPE_NUM && !same_text(value, value_text(roster, type, cells, true));
    if (row->kind == CT_TYPE_NUM && !cti_is_finite(cells->num)) return NULL;
    bool can_be_written = row->kind <= CT_TYPE_STRING || row->kind == CT_TYPE_REFERENCE || row->kind == CT_TYPE_ENUM;
    return can_be_written ? format_text(session->arena, "expect %s %s %s", text, is_rounded ? "~=" : "==", value)
                          : NULL;
}

static void add_line(Draft *draft, const char *line) {
    const ct_pack *pack = draft->session->stage->project.pack;
    if (draft->owed)
        append_text(draft->arena, &draft->body, "wait %s\n", exact_time_text(draft->arena, pack, draft->owed));
    draft->owed = 0;
    if (line) append_text(draft->arena, &draft->body, "%s\n", line);
}

/* A name that is typed again needs a block of its own, which lasts to the end of the test. */
static void make_room_for(Draft *draft, const char *name) {
    if (!map_entry(draft->arena, &draft->names, name, strlen(name))->number++) return;
    add_line(draft, "sequence {");
    draft->blocks++;
    draft->names = (Map){0};
    make_room_for(draft, name);
}

static bool is_variable(const Node *statement) { return statement->kind == NODE_LET && statement->op <= BINDING_VAR; }

static const char *text_of(const Draft *draft, const Node *statement) {
    return span_text(draft->arena,
                     statement->guard ? join_spans(statement->span, statement->guard->span) : statement->span);
}

/* What was left running goes on beside the rest of the test, which can see its variables. */
static void add_branch(Draft *draft, const Act *act, Nodes statements) {
    Pieces pieces = draft->session->stage->setup.pieces;
    if (!statements.count || (statements.count == 1 && statements.items[0]->kind == NODE_WAIT)) return;
    for (const Piece *piece = pieces.items; piece && piece < pieces.items + pieces.count; piece++)
        EACH_ITEM (let, statements) {
            if (piece->kind != PIECE_VARIABLE || piece->input != act->script.input || !is_variable(let) ||
                !same_text(let->name, piece->name))
                continue;
            make_room_for(draft, let->name);
            add_line(draft, format_text(draft->arena, "var %s: %s", let->name, piece->text));
        }
    add_line(draft, "branch {");
    EACH_ITEM (statement, statements)
        if (!is_variable(statement))
            add_line(draft, text_of(draft, statement));
        else if (statement->value)
            add_line(draft, format_text(draft->arena, "%s = %s", statement->name,
                                        span_text(draft->arena, statement->value->span)));
    add_line(draft, "}");
}

static void add_statements(Draft *draft, const Act *act, const Node *block) {
    Nodes rest = {0};
    EACH_ITEM (statement, block->items) {
        if (is_declaration(statement) && act->script.kind == PIECE_SCRIPT) continue;
        if ((act->is_unfinished || act->was_cut) && statement->span.start >= act->headway.offset) {
            APPEND(draft->arena, rest, statement);
            continue;
        }
        if (act->has_failed && statement->kind == NODE_EXPECT) continue;
        if (is_variable(statement)) make_room_for(draft, statement->name);
        add_line(draft, text_of(draft, statement));
    }
    if (act->is_unfinished) add_branch(draft, act, rest);
    if (act->is_unfinished || act->was_cut) draft->owed += act->end - act->headway.time;
}

static bool add_played(Draft *draft, const Act *act) {
    const Project *project = act->setup.project;
    Nodes trees = {0};
    for (uint32_t i = 0; i < project->files.count; i++) {
        const SourceFile *file = &project->files.items[i];
        Source *source = NEW(draft->arena, Source);
        source->path = file->path;
        if (file->name && !has_extension(file->path, ".xml") &&
            read_source(&draft->diagnostics, source, file->bytes, file->size))
            APPEND(draft->arena, trees, read_dsl(&draft->diagnostics, source));
    }
    for (uint32_t i = 0; i < act->setup.pieces.count; i++) {
        const Piece *piece = &act->setup.pieces.items[i];
        if (piece->kind == PIECE_DECLARATION)
            APPEND(draft->arena, trees, read_typed(&draft->diagnostics, piece->text, piece->input));
    }
    const Node *played = find_script(trees, &act->script);
    if (played) add_statements(draft, act, played->body);
    return played || refuse("%s is in XML, and cannot be copied into a test", quoted(draft->arena, act->script.name));
}

static bool add_act(Draft *draft, const Act *act) {
    if (act->is_question) {
        if (act->answer) add_line(draft, act->answer);
        return true;
    }
    if (act->script.text && act->script.kind == PIECE_PLAYED && !add_played(draft, act)) return false;
    if (act->script.text && act->script.kind == PIECE_SCRIPT)
        add_statements(draft, act, read_typed(&draft->diagnostics, act->script.text, act->script.input));
    if (!act->script.text) draft->owed += act->end - act->start;
    if (act->ends_script) add_line(draft, "wait 0s"); /* so that a branch that wakes now goes first */
    return true;
}

static bool is_written(const Compilation *files, const char *text) {
    EACH_ITEM (tree, files->trees)
        EACH_ITEM (item, tree->items)
            if (item->span.end - item->span.start == strlen(text) &&
                starts_with(item->span.source->text + item->span.start, text))
                return true;
    return false;
}

/* What was typed in place of an extern becomes the test's stand-in. */
static void add_declarations(Draft *draft, const Compilation *files) {
    Pieces pieces = draft->session->stage->setup.pieces;
    for (uint32_t i = 0; i < pieces.count; i++) {
        const Piece *piece = &pieces.items[i];
        if (piece->kind != PIECE_DECLARATION) continue;
        const Node *item = read_typed(&draft->diagnostics, piece->text, piece->input)->items.items[piece->item];
        const Symbol *replaced = item->kind == NODE_DECLARATION ? map_find(&files->program->game, item->name) : NULL;
        const char *text = span_text(draft->arena, item->span);
        Bytes tidy = {0};
        format_source(&draft->diagnostics, make_source(&draft->diagnostics, "", text, 0), &tidy);
        if (item->kind == NODE_USE || is_written(files, text) ||
            is_written(files, copy_text(draft->arena, tidy.items, tidy.count - 1)))
            continue;
        draft->replaces_declaration |= replaced && replaced->implementation != IN_GAME;
        append_text(draft->arena, replaced && replaced->implementation == IN_GAME ? &draft->body : &draft->declarations,
                    "%s\n%s", text, replaced ? "" : "\n");
    }
}

/* Compiles the project as it now is on disk, with one file as given. */
static Compilation compile_with(Draft *draft, Project *project, const char *path, Bytes text) {
    Call call = *draft->session->call;
    const Project *present = &draft->on_disk;
    const char *real = real_path(draft->arena, path);
    call.arena = draft->arena;
    for (uint32_t i = 0; i < present->files.count; i++)
        if (!same_text(real, real_path(draft->arena, present->files.items[i].path)))
            APPEND(draft->arena, project->files, present->files.items[i]);
    if (text.count) APPEND(draft->arena, project->files, (SourceFile){path, path, text.items, text.count});
    return compile_project(&call, project, draft->arena, (CompileOptions){0});
}

static bool write_draft(Draft *draft, const char *path, Bytes old, const char *name, Bytes *text) {
    const Session *session = draft->session;
    Compilation files = compile_with(draft, &(Project){0}, path, old);
    if (files.diagnostics.errors)
        return print_diagnostics(&files.diagnostics), refuse("nothing was saved, as the files do not compile");
    if (find_script(files.trees, &(Piece){.text = "test", .name = name}))
        return refuse("there is already a test named %s", quoted(draft->arena, name));
    add_declarations(draft, &files);
    for (uint32_t i = first_act(session); i < session->history.count; i++)
        if (!add_act(draft, &session->history.items[i])) return false;
    add_line(draft, NULL);
    for (; draft->blocks; draft->blocks--) add_line(draft, "}");
    if (!draft->body.count) return refuse("nothing has been done to this world yet");
    const char *whole =
        format_text(draft->arena, "%s%stest %s {\n%s}\n", files.program->uses_library ? "" : "use std\n\n",
                    text_in(draft->declarations), spell_string(draft->arena, name), draft->body.items);
    if (format_source(&draft->diagnostics, make_source(&draft->diagnostics, "the test", whole, 0), text)) return true;
    print_diagnostics(&draft->diagnostics);
    return false;
}

/* The file keeps its bytes, and the test follows them in the same encoding. */
static bool append_to_file(Draft *draft, const char *path, Bytes old, Bytes test, Bytes *whole) {
    Source source = {.path = path};
    Bytes text = {0};
    read_source(&draft->diagnostics, &source, text_in(old), old.count);
    bool is_ended = !source.size || source.text[source.size - 1] == '\n';
    append_text(draft->arena, &text, "%s%s%s%s", source.text, is_ended ? "" : "\n", source.size ? "\n" : "",
                test.items);
    return encode_like(draft->arena, &source, text, whole) || refuse("the encoding of %s cannot hold the test", path);
}

static bool save_draft(Draft *draft, const char *path, const char *name) {
    const Session *session = draft->session;
    Bytes old = {0}, test = {0}, whole = {0};
    Call call = *session->call;
    call.arena = draft->arena;
    fflush(stdout);
    if (call.paths.count && read_project(&call, &draft->on_disk) != STATUS_OK) return false;
    if (kind_of_file(path) != FILE_MISSING && !read_file(draft->arena, path, MAX_SOURCE_SIZE, &old))
        return refuse("cannot read %s: %s", path, strerror(errno));
    Project project = {0};
    if (!write_draft(draft, path, old, name, &test) || !append_to_file(draft, path, old, test, &whole)) return false;
    project.compilation = compile_with(draft, &project, path, whole);
    if (project.compilation.diagnostics.errors) {
        print_diagnostics(&project.compilation.diagnostics);
        return refuse("nothing was saved, as the project would not compile with it%s",
                      draft->replaces_declaration ? ". What was typed in place of a file's declaration must be moved "
                                                    "to that file, and read with `:reload`"
                                                  : "");
    }
    if (load_compiled(&project.compilation, &project.pack) != STATUS_OK) return false;
    bool is_saved = write_output(draft->arena, path, whole) == STATUS_OK;
    if (is_saved)
        printf("Saved in %s%s\n", path,
               session->seed ? format_text(draft->arena, ", for `--seed %llu`", (unsigned long long)session->seed)
                             : "");
    PlaySettings settings = {
        .seed = session->seed, .slice = CT_SECOND, .limit = ct_now(session->stage->scene.world) + CT_SECOND};
    const Symbols *tests = &project.compilation.program->declared[SYMBOL_TEST];
    const Symbol *saved = NULL;
    for (uint32_t i = 0; i < tests->count; i++)
        if (same_text(tests->items[i]->name, name) && tests->items[i]->span.source->path == path)
            saved = tests->items[i];
    bool passes = is_saved && saved && !play_and_report(session->call, &project, &settings, saved->id);
    ct_pack_destroy(project.pack);
    return passes;
}

bool save_as_test(Session *session, const char *arguments) {
    Arena arena = {0};
    Draft draft = {session, &arena, .diagnostics.arena = &arena};
    const char *end = strstr(arguments, ".skill");
    while (end && end[6] && end[6] != ' ') end = strstr(end + 1, ".skill");
    const char *name = end ? end + 6 + strspn(end + 6, " ") : "";
    size_t length = strlen(name), quotes = length > 1 && *name == '"' && name[length - 1] == '"';
    bool is_saved = length > 2 * quotes
                        ? save_draft(&draft, copy_text(&arena, arguments, (size_t)(end + 6 - arguments)),
                                     copy_text(&arena, name + quotes, length - 2 * quotes))
                        : refuse("write `:save FILE.skill NAME OF THE TEST`");
    arena_free(&arena);
    return is_saved;
}
