/* `cantrip view`: puts the page together, and with `--watch` tells an open one of each change. */
#include "view.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <time.h>

static const Option PAGE_OPTION = {"-o", "OUT.html", .help = "the page to write"};
static const Option FIGHT_LIMIT_OPTION = {"--limit", "TIME",
                                          .help = "end a fight that is still going at this time (default: 600s)"};
static const Option REFRESH_OPTION = {"--watch",
                                      .help = "write it again whenever a file changes; an open page follows"};

/* What lasts from one round to the next. */
static struct {
    Layouts layouts;
    json_int_t version; /* 0 until there is a page */
} watching;

static const char *status_path(const Call *call) {
    return format_text(call->arena, "%s.status.js", given(call, &PAGE_OPTION));
}

static const char *last_name_in(const char *path) { return strrchr(path, '/') ? strrchr(path, '/') + 1 : path; }

static const char *title_of(const Call *call) {
    const char *real = real_path(call->arena, call->paths.items[0]);
    return last_name_in(real ? real : call->paths.items[0]);
}

/* ---- The parts of the Project ---- */

static void add_pictures(Catalogue *catalogue, Bar *progress, json_t *project, Bytes *page) {
    Arena *arena = catalogue->arena;
    Pictures pictures = draw_pictures(&catalogue->sitter, &catalogue->atlas, &watching.layouts, progress);
    json_t *list = json_object_get(project, "pictures");
    const char *problem = NULL;
    for (const Picture *picture = pictures.items; picture && picture < pictures.items + pictures.count; picture++) {
        int32_t item = picture->owner ? item_of_symbol(catalogue, picture->owner) : item_of_relations(catalogue);
        size_t number = json_array_size(list);
        if (item < 0) continue;
        json_array_append_new(json_object_get(catalogue->items.items[item].json, "pictures"),
                              json_integer((json_int_t)number));
        json_array_append_new(list, json_pack("{s:s, s:o, s:i, s:o?}", "kind", picture->kind, "title",
                                              text_json(picture->title), "item", item, "problem",
                                              picture->problem ? text_json(picture->problem) : NULL));
        if (!problem) problem = picture->problem;
        if (!picture->svg) continue;
        open_data(arena, page, format_text(arena, "picture-%zu", number));
        append_json(arena, page, text_json(picture->svg));
        close_data(arena, page);
    }
    clear_progress(progress);
    if (problem) fprintf(stderr, "cantrip: warning: some pictures are missing: %s\n", problem);
}

static void add_fights(Filming *filming, json_t *project, Bytes *page) {
    Catalogue *catalogue = filming->catalogue;
    Arena *arena = catalogue->arena;
    Roster roster = {.pack = catalogue->pack};
    filming->scene =
        (Scene){.program = catalogue->sitter.compilation.program, .marks = &catalogue->sitter.marks, .roster = &roster};
    index_nodes(arena, &filming->scene);
    filming->scene.roster = NULL;
    for (uint32_t script = 1; script < catalogue->pack->counts[CT_TABLE_SCRIPTS]; script++) {
        open_data(arena, page, format_text(arena, "fight-%u", script - 1));
        json_array_append_new(json_object_get(project, "fights"), film_fight(filming, script, arena, page));
        close_data(arena, page);
        filming->progress->done++;
    }
}

static void add_files(const Atlas *atlas, json_t *project) {
    for (uint32_t i = 0; i < atlas->sources.count; i++) {
        const Source *source = atlas->sources.items[i];
        json_array_append_new(json_object_get(project, "files"),
                              json_pack("{s:o, s:o}", "path",
                                        text_json(source->path + (starts_with(source->path, "./") ? 2 : 0)), "text",
                                        text_json(source->text)));
    }
}

static Status add_content(const Call *call, Project *files, Catalogue *catalogue, json_t *project, Bytes *page) {
    Bar progress = {.began = seconds_now(), .drawn = seconds_now(), .is_shown = is_terminal(stderr)};
    Filming filming = {files, catalogue, .limit = 600 * CT_SECOND, .progress = &progress};
    Status status = load_compiled(&catalogue->sitter.compilation, &files->pack);
    if (status == STATUS_OK) status = read_whole_number(call, &SEED_OPTION, 0, UINT64_MAX, &filming.seed);
    if (status == STATUS_OK) status = read_time(call, &FIGHT_LIMIT_OPTION, files->pack, &filming.limit);
    if (status == STATUS_OK) {
        catalogue->pack = files->pack;
        progress.total = files->pack->counts[CT_TABLE_SCRIPTS] - 1;
        json_object_set_new(project, "frameRate", number_json(catalogue->sitter.compilation.program->frame_rate));
        json_object_set_new(project, "items", list_items(catalogue));
        add_relations(catalogue, project);
        add_talents(catalogue, project);
        add_pictures(catalogue, &progress, project, page);
        add_fights(&filming, project, page);
        add_files(&catalogue->atlas, project);
    }
    clear_progress(&progress);
    ct_pack_destroy(files->pack);
    return status;
}

/* ---- Watching ---- */

static json_t *watch_json(const Call *call) {
    Bytes url = {0};
    for (const char *at = last_name_in(status_path(call)); *at; at++)
        append_text(call->arena, &url, isalnum((unsigned char)*at) || *at == '.' ? "%c" : "%%%02X", (unsigned char)*at);
    /* It starts from the clock, so that a page that an earlier watch left open sees a change. */
    watching.version = watching.version ? watching.version + 1 : (json_int_t)time(NULL) * 1000;
    return json_pack("{s:s, s:I}", "script", url.items, "version", watching.version);
}

/* With no diagnostics, the sources could not be read. */
static Status write_status(const Call *call, const Diagnostics *diagnostics) {
    char *errors = NULL;
    size_t size = 0;
    FILE *stream = open_memory_stream(&errors, &size);
    if (!diagnostics) fputs("The sources cannot be read. The terminal says why.\n", stream);
    for (uint32_t i = 0; diagnostics && i < diagnostics->list.count; i++)
        if (diagnostics->list.items[i].is_error) print_diagnostic(stream, &diagnostics->list.items[i], false);
    fclose(stream);
    Bytes script = {0};
    append_text(call->arena, &script, "cantripStatus(");
    append_json(call->arena, &script,
                json_pack("{s:I, s:o}", "version", watching.version, "errors", text_json(errors)));
    append_text(call->arena, &script, ");\n");
    free(errors);
    return write_output(call->arena, status_path(call), script);
}

/* The page that is left asks for nothing. In any text of the user's, these quotes would be escaped. */
static Status end_watch(const Call *call) {
    static const char MEMBER[] = ",\"watch\":{";
    const char *path = given(call, &PAGE_OPTION);
    Bytes page, still = {0};
    remove(status_path(call));
    if (!read_file(call->arena, path, UINT32_MAX / 2, &page))
        return complain("cannot read %s: %s", path, strerror(errno));
    const char *start = strstr(text_in(page), MEMBER), *end = start ? strchr(start, '}') : NULL;
    if (!end) return STATUS_OK;
    append_bytes(call->arena, &still, page.items, (size_t)(start - page.items));
    append_text(call->arena, &still, ",\"watch\":null%s", end + 1);
    return write_output(call->arena, path, still);
}

/* ---- The command ---- */

/* With no catalogue, an empty page, for errors to be shown over. */
static Status write_page(const Call *call, Project *files, Catalogue *catalogue) {
    Bytes page = {0};
    json_t *project = json_pack("{s:o, s:i, s:[], s:[], s:[], s:[], s:[], s:[], s:[], s:[]}", "title",
                                text_json(title_of(call)), "frameRate", DEFAULT_FRAME_RATE, "files", "items",
                                "pictures", "fights", "relations", "talentTrees", "talents", "learners");
    begin_page(call->arena, &page, title_of(call));
    Status status = catalogue ? add_content(call, files, catalogue, project, &page) : STATUS_OK;
    json_object_set_new(project, "watch",
                        status == STATUS_OK && given(call, &REFRESH_OPTION) ? watch_json(call) : json_null());
    open_data(call->arena, &page, "project");
    append_json(call->arena, &page, project);
    close_data(call->arena, &page);
    end_page(call->arena, &page);
    return status == STATUS_OK ? write_output(call->arena, given(call, &PAGE_OPTION), page) : status;
}

static Status view_once(const Call *call, Project *files) {
    Catalogue catalogue = {call->arena, .atlas.arena = call->arena};
    const Diagnostics *diagnostics = &catalogue.sitter.compilation.diagnostics;
    bool watches = given(call, &REFRESH_OPTION);
    Status status = read_project(call, files);
    if (status == STATUS_OK) status = refuse_packs(call, files);
    if (status == STATUS_OK) compile_for_drawing(call, files, &catalogue.sitter, &catalogue.insight);
    files->compilation = catalogue.sitter.compilation;
    if (watches) note_files(call, files);
    if (status != STATUS_OK && watching.version) write_status(call, NULL);
    if (status != STATUS_OK) return status;
    print_diagnostics(diagnostics);
    if (!diagnostics->errors || (watches && !watching.version))
        status = write_page(call, files, diagnostics->errors ? NULL : &catalogue);
    if (status == STATUS_OK && watches) status = write_status(call, diagnostics);
    if (status == STATUS_OK && watches && !diagnostics->errors) printf("Wrote %s\n", given(call, &PAGE_OPTION));
    return status == STATUS_OK && diagnostics->errors ? STATUS_FAULT : status;
}

static Status view(const Call *call) {
    const char *path = given(call, &PAGE_OPTION);
    if (!path || !(has_extension(path, ".html") || has_extension(path, ".htm")))
        return wrong_call(call, "name the page to write: `-o OUT.html`");
    Status status = given(call, &REFRESH_OPTION) ? repeat_on_change(call, view_once) : view_once(call, &(Project){0});
    if (watching.version && end_watch(call) != STATUS_OK) status = STATUS_FAULT;
    arena_free(&watching.layouts.arena);
    return status;
}

const Command VIEW_COMMAND = {"view",
                              "PATH... -o OUT.html",
                              "Write a page that draws a project, and plays its scenarios and tests",
                              OPTIONS(&PAGE_OPTION, &SEED_OPTION, &FIGHT_LIMIT_OPTION, &REFRESH_OPTION),
                              view,
                              NULL};
