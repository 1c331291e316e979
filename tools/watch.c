/* Does a command's work again whenever its files change. It asks the file system, which works on every kind of disk. */
#include "tool.h"
#include "vm/world/world.h"

#include <string.h>

static const double BETWEEN_LOOKS = 0.05;

static uint64_t fold_path(uint64_t stamp, const char *path) {
    return cti_mix(cti_mix(stamp, cti_checksum(path, strlen(path))), stamp_of_file(path));
}

static bool is_read(const Project *project, const char *path) {
    for (uint32_t i = 0; i < project->files.count; i++)
        if (same_text(project->files.items[i].path, path)) return true;
    return false;
}

/* Only what a build may read counts, so that writing a report or an editor's backup starts no round. */
static uint64_t fold_folder(Arena *arena, const Project *project, uint64_t stamp, const char *folder) {
    Paths names = {0};
    list_folder(arena, folder, &names);
    for (uint32_t i = 0; i < names.count; i++) {
        const char *name = names.items[i], *path = join_path(arena, folder, name);
        Bytes start;
        if (!is_content_name(name) && (name[0] == '.' || kind_of_file(path) != FILE_FOLDER)) continue;
        if (has_extension(name, ".xml") && !is_read(project, path) && kind_of_file(path) == FILE_PLAIN &&
            read_file(arena, path, 1, &start) && is_report(start))
            continue;
        stamp = cti_mix(stamp, cti_checksum(name, strlen(name)));
    }
    return stamp;
}

static uint64_t stamp_of_project(const Call *call, const Project *project) {
    Arena arena = {0};
    uint64_t stamp = 0;
    for (uint32_t i = 0; i < call->paths.count; i++)
        if (kind_of_file(call->paths.items[i]) != FILE_FOLDER) stamp = fold_path(stamp, call->paths.items[i]);
    for (uint32_t i = 0; i < project->files.count; i++) stamp = fold_path(stamp, project->files.items[i].path);
    for (uint32_t i = 0; i < project->missing.count; i++) stamp = fold_path(stamp, project->missing.items[i]);
    for (uint32_t i = 0; i < project->folders.count; i++)
        stamp = fold_folder(&arena, project, stamp, project->folders.items[i]);
    arena_free(&arena);
    return stamp;
}

static bool has_source_appeared(const Call *call, const Project *project) {
    Project again = {0};
    uint32_t sources = 0;
    for (uint32_t i = 0; i < project->files.count; i++) sources += project->files.items[i].name != NULL;
    return project->compilation.program && project->folders.count && read_project(call, &again) == STATUS_OK &&
           again.files.count > sources;
}

/* Compiling takes a while, and a file may have been saved, made or removed meanwhile. */
static bool is_out_of_date(const Call *call, const Project *project) {
    Bytes now;
    for (uint32_t i = 0; i < project->files.count; i++) {
        const SourceFile *file = &project->files.items[i];
        FileKind kind = kind_of_file(file->path);
        if (kind == FILE_MISSING) return true;
        if (kind == FILE_PLAIN && read_file(call->arena, file->path, file->size, &now) &&
            (now.count < file->size || memcmp(now.items, file->bytes, file->size) != 0 ||
             (now.count > file->size && file->size <= MAX_SOURCE_SIZE)))
            return true;
    }
    for (uint32_t i = 0; i < project->missing.count; i++)
        if (kind_of_file(project->missing.items[i]) == FILE_PLAIN &&
            read_file(call->arena, project->missing.items[i], 0, &now))
            return true;
    return has_source_appeared(call, project);
}

void note_files(const Call *call, Project *project) {
    project->stamp = stamp_of_project(call, project);
    project->stamp += is_out_of_date(call, project);
}

/* An editor may take several steps to save, so it waits until two looks agree. False after Ctrl-C. */
static bool await_change(const Call *call, const Project *project) {
    for (uint64_t last = project->stamp;;) {
        pause_for(BETWEEN_LOOKS);
        if (take_interrupt()) return false;
        uint64_t stamp = stamp_of_project(call, project);
        if (stamp != project->stamp && stamp == last) return true;
        last = stamp;
    }
}

Status repeat_on_change(const Call *call, Status (*round)(const Call *call, Project *project)) {
    for (bool is_first = true;; is_first = false) {
        Arena arena = {0};
        Call own = *call;
        Project project = {0};
        own.arena = &arena;
        Status status = round(&own, &project);
        bool goes_on = !is_first || status != STATUS_WRONG_CALL;
        if (goes_on) {
            catch_interrupts(true);
            puts("Watching for changes. Ctrl-C ends it.");
            fflush(stdout);
            goes_on = await_change(&own, &project);
            catch_interrupts(false);
        }
        arena_free(&arena);
        if (!goes_on) return status;
        fputs(wants_colour(stdout) ? "\033[H\033[2J" : "\n", stdout);
    }
}
