/* Which files are compiled together, and compiling them with the editor's text in place of the disk's. */
#include "lsp.h"

#include <stdlib.h>
#include <string.h>

static Build *add_build(Server *server) {
    Build *build = calloc(1, sizeof *build), **end = &server->builds;
    if (!build) out_of_memory();
    while (*end) end = &(*end)->next;
    build->must_read_disk = true;
    return *end = build;
}

void add_folder_build(Server *server, const char *root, const json_t *paths) {
    Build *build = add_build(server);
    Arena *arena = &build->arena;
    build->root = format_text(arena, "%s", root);
    for (size_t i = 0; i < json_array_size(paths); i++) {
        const char *path = json_string_value(json_array_get(paths, i));
        if (!path) continue;
        APPEND(arena, build->paths, *path == '/' ? format_text(arena, "%s", path) : join_path(arena, root, path));
        if (kind_of_file(build->paths.items[build->paths.count - 1]) == FILE_MISSING)
            notify("window/showMessage",
                   json_pack("{s:i, s:o}", "type", 2, "message",
                             text_json(format_text(arena, "Cantrip: there is no %s in %s", path, root))));
    }
    if (!build->paths.count) APPEND(arena, build->paths, build->root);
}

void remove_build(Server *server, Build *build) {
    Build **link = &server->builds;
    while (*link != build) link = &(*link)->next;
    *link = build->next;
    if (!server->is_shut_down) withdraw_diagnostics(build);
    arena_free(&build->analysis.arena);
    arena_free(&build->published_arena);
    arena_free(&build->disk_arena);
    arena_free(&build->arena);
    free(build);
}

/* ---- Belonging ---- */

static uint64_t add_stamp(uint64_t stamp, const char *path) { return stamp * 31 + stamp_of_file(path); }

/* A game's workspace may have any number of folders, and only the first are looked at. */
static uint64_t stamp_of_sources(const Project *disk) {
    enum { MOST_FOLDERS = 1000 };
    uint64_t stamp = 0;
    for (uint32_t i = 0; i < disk->files.count; i++) stamp = add_stamp(stamp, disk->files.items[i].path);
    for (uint32_t i = 0; i < disk->folders.count && i < MOST_FOLDERS; i++)
        stamp = add_stamp(stamp, disk->folders.items[i]);
    return stamp;
}

void look_at_disk(Build *build) {
    uint64_t tables = 0;
    for (uint32_t i = 0; i < build->analysis.tables.count; i++)
        tables = add_stamp(tables, build->analysis.tables.items[i]);
    if (build->stamp == stamp_of_sources(&build->disk) && tables == build->analysis.stamp) return;
    build->must_read_disk = true;
    build->is_published = false;
}

/* A stamp is taken before the reading, so that no change can fall between the two. That takes a second reading when the
 * list of files is new. */
static void read_disk(Build *build) {
    for (int round = 0; build->must_read_disk && round < 2; round++) {
        build->stamp = stamp_of_sources(&build->disk);
        arena_free(&build->disk_arena);
        build->disk = (Project){.is_lenient = true};
        read_project(&(Call){.arena = &build->disk_arena, .paths = build->paths}, &build->disk);
        build->must_read_disk = build->stamp != stamp_of_sources(&build->disk);
        build->is_analysed = false;
    }
}

static bool is_table(const Document *document) { return is_table_name(document->path); }

static bool is_on_disk(const Build *build, const char *real) {
    for (uint32_t i = 0; i < build->disk.files.count; i++)
        if (same_text(build->disk.files.items[i].name, real)) return true;
    return false;
}

static bool is_source(const Document *document) {
    return !is_table(document) && !is_foreign(document->path, (Bytes){document->text, (uint32_t)document->size, 0});
}

/* Whether the build would find it, once it is saved. */
static bool would_find(Server *server, const Build *build, const Document *document) {
    const char *name = strrchr(document->path, '/');
    for (uint32_t i = 0; name && is_content_name(name + 1) && i < build->paths.count; i++) {
        const char *folder = real_path(&server->scratch, build->paths.items[i]);
        if (!folder || !starts_with(document->real_path, folder)) continue;
        const char *rest = document->real_path + strlen(folder);
        if (*rest == '/' && !strstr(rest, "/.")) return is_source(document);
    }
    return false;
}

static bool has_document(Server *server, const Build *build, const Document *document) {
    if (cached_library_file(server, document->path)) return build->lone == document;
    return build->lone ? build->lone == document
                       : is_on_disk(build, document->real_path) || would_find(server, build, document);
}

Build *build_of(Server *server, const Document *document) {
    for (Build *build = server->builds; build; build = build->next) {
        read_disk(build);
        bool is_under = build->root && starts_with(document->path, join_path(&server->scratch, build->root, ""));
        if (is_table(document) ? is_under : has_document(server, build, document)) return build;
    }
    if (!is_source(document)) return NULL;
    Build *build = add_build(server);
    build->lone = document;
    return build;
}

const Build *owner_of(const Server *server, const Source *source, const Build *last) {
    const Build *build = server->builds;
    while (build != last && !is_on_disk(build, source->name)) build = build->next;
    return build;
}

void note_change(Server *server, const Document *document, bool on_disk) {
    for (Build *build = server->builds; build; build = build->next) {
        build->must_read_disk |= on_disk;
        if (!document || on_disk || is_table(document) || has_extension(document->path, ".xml") ||
            has_document(server, build, document))
            build->is_analysed = build->is_published = false;
    }
}

/* ---- Compiling ---- */

typedef struct Job {
    Server *server;
    Arena *arena;
    Overlays overlays;
    Analysis *analysis;
} Job;

static void put_newest_text(const Job *job, SourceFile *file, const Document *document) {
    if (document) file->bytes = document->text, file->size = document->size;
    /* An editor that keeps a byte order mark counts it as a column, as the compiler does a space. */
    if (document && starts_with(document->text, "\xef\xbb\xbf") && !has_extension(file->path, ".xml")) {
        char *spaced = copy_text(job->arena, document->text + 2, file->size -= 2);
        *spaced = ' ';
        file->bytes = spaced;
    }
    for (uint32_t i = 0; i < job->overlays.count; i++) {
        const Overlay *overlay = &job->overlays.items[i];
        if (same_text(overlay->path, file->path))
            file->bytes = text_in(overlay->text), file->size = overlay->text.count;
    }
}

static LoadedTable load_open_table(void *context, const char *path) {
    const Job *job = context;
    SourceFile file = {.path = path};
    APPEND(job->arena, job->analysis->tables, path);
    job->analysis->stamp = add_stamp(job->analysis->stamp, path);
    put_newest_text(job, &file, document_at(job->server, path));
    return (LoadedTable){.bytes = file.bytes, .size = file.size};
}

/* Paths are copied, as the analysis may outlast the document or the reading of the disk. */
static void add_file(const Job *job, Project *project, SourceFile file, const Document *document, Insight *insight) {
    const SourceFile *of_library = cached_library_file(job->server, file.path);
    put_newest_text(job, &file, document);
    file.path = format_text(job->arena, "%s", file.path);
    file.name = of_library ? of_library->name : format_text(job->arena, "%s", file.name);
    if (document && document == job->server->focus) insight->focus = file.path;
    APPEND(job->arena, project->files, file);
}

void analyse_with(Server *server, Build *build, Overlays overlays, Goal goal, Analysis *analysis) {
    Job job = {server, &analysis->arena, overlays, analysis};
    Project *project = NEW(job.arena, Project);
    for (uint32_t i = 0; i < build->disk.files.count; i++) {
        const Document *document = server->documents;
        while (document && !same_text(document->real_path, build->disk.files.items[i].name)) document = document->next;
        add_file(&job, project, build->disk.files.items[i], document, &analysis->insight);
    }
    for (const Document *document = server->documents; document; document = document->next)
        if (!is_on_disk(build, document->real_path) && has_document(server, build, document))
            add_file(&job, project, (SourceFile){document->path, document->real_path, NULL, 0}, document,
                     &analysis->insight);
    CompileOptions options = {
        .loader = {load_open_table, &job}, .insight = &analysis->insight, .goal = goal, .tolerates = true};
    analysis->compilation = compile_project(&(Call){.arena = job.arena}, project, job.arena, options);
}

void analyse_build(Server *server, Build *build) {
    look_at_disk(build);
    read_disk(build);
    const Node *focused =
        build->is_analysed && server->focus ? tree_of_document(&build->analysis, server->focus) : NULL;
    if (build->is_analysed && (!focused || same_text(focused->span.source->path, build->analysis.insight.focus)))
        return;
    build->is_published &= build->is_analysed;
    arena_free(&build->analysis.arena);
    build->analysis = (Analysis){0};
    analyse_with(server, build, (Overlays){0}, FOR_DIAGNOSTICS, &build->analysis);

    build->is_analysed = true;
}

const Source *source_of_document(Server *server, const Analysis *analysis, const Document *document) {
    const Node *tree = tree_of_document(analysis, document);
    const Source *tried = NULL;
    for (uint32_t i = 0; !tree && i < analysis->insight.mentions.count; i++) {
        const Source *source = analysis->insight.mentions.items[i].span.source;
        if (!source->grid || source == tried) continue;
        if (document_at(server, source->path) == document) return source;
        tried = source;
    }
    return tree ? tree->span.source : NULL;
}

const Node *tree_of_document(const Analysis *analysis, const Document *document) {
    EACH_ITEM (tree, analysis->compilation.trees)
        if (same_text(tree->span.source->name, document->real_path) ||
            same_text(tree->span.source->path, document->path))
            return tree;
    return NULL;
}
