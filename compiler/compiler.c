/* Runs the stages in turn. Each starts only if those before it found no error, so that no error is an echo of another.
 */
#include "compiler.h"

#include "check/insight.h"
#include "lower/lower.h"
#include "read/recovery.h"
#include "tables/tables.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    for (; dot && *dot && tolower((unsigned char)*dot) == *extension; dot++) extension++;
    return dot && !*dot && !*extension;
}

static int compare_files(const void *left, const void *right) {
    return strcmp(((const SourceFile *)left)->name, ((const SourceFile *)right)->name);
}

static bool replaces_library_file(SourceFile *library, const SourceFile *file) {
    for (size_t i = 0; i < LIBRARY_FILE_COUNT; i++) {
        if (library[i].name != file->name) continue;
        library[i] = *file;
        return true;
    }
    return false;
}

static Nodes read_files(Diagnostics *diagnostics, const SourceFile *files, size_t count, bool tolerates) {
    Arena *arena = diagnostics->arena;
    SourceFile *ordered = NEW_ARRAY(arena, SourceFile, LIBRARY_FILE_COUNT + count);
    memcpy(ordered, LIBRARY_FILES, LIBRARY_FILE_COUNT * sizeof *ordered);
    size_t total = LIBRARY_FILE_COUNT;
    for (size_t i = 0; i < count; i++)
        if (files[i].name && !replaces_library_file(ordered, &files[i])) ordered[total++] = files[i];
    qsort(ordered + LIBRARY_FILE_COUNT, total - LIBRARY_FILE_COUNT, sizeof *ordered, compare_files);
    ARRAY(const Source *) sources = {0};
    for (uint32_t i = 0; i < total && !has_too_much_source(diagnostics); i++) {
        Source *source = NEW(arena, Source);
        *source = (Source){
            .path = ordered[i].path, .name = ordered[i].name, .order = i, .is_library = i < LIBRARY_FILE_COUNT};
        if (read_source(diagnostics, source, ordered[i].bytes, ordered[i].size)) APPEND(arena, sources, source);
    }
    if (has_too_much_source(diagnostics)) abandon_work(diagnostics);
    Nodes trees = {0};
    for (uint32_t i = 0; i < sources.count; i++) {
        const Source *source = sources.items[i];
        bool is_xml = has_extension(source->path, ".xml");
        APPEND(arena, trees, (is_xml ? read_xml : tolerates ? read_broken_dsl : read_dsl)(diagnostics, source));
    }
    return trees;
}

typedef struct Build {
    const SourceFile *files;
    size_t count;
    CompileOptions options;
    Compilation result;
} Build;

static void run_stages(void *context) {
    Build *build = context;
    const CompileOptions options = build->options;
    Diagnostics *diagnostics = &build->result.diagnostics;
    Program *program = build->result.program;
    Builder builder = {.arena = program->arena, .diagnostics = diagnostics, .strips = options.strips};
    Nodes trees = read_files(diagnostics, build->files, build->count, options.tolerates);
    uint32_t misread = diagnostics->errors ? diagnostics->list.count : 0;
    bool goes_on = options.tolerates && (!misread || drop_unread_elements(diagnostics, trees));
    TableUses tables = {0};
    if (goes_on || !diagnostics->errors)
        tables = expand_tables(diagnostics, trees, build->files, build->count, options.loader);
    if (diagnostics->errors) misread = diagnostics->list.count;
    if (options.editor.edit && (goes_on || !diagnostics->errors))
        options.editor.edit(options.editor.context, program, &trees);
    if (goes_on || !diagnostics->errors) check_program(program, trees);
    if (goes_on && misread) drop_echoes(diagnostics, misread, trees);
    if (!diagnostics->errors && options.goal != FOR_NAMES)
        lower_program(program, &builder, options.goal == FOR_PACK && !options.skips_optimiser && !options.marks);
    if (!diagnostics->errors && options.goal == FOR_PACK) {
        name_files(&builder);
        move_positions_out_of_tables(&builder, tables);
        build->result.pack = write_pack(&builder);
    }
    build->result.trees = trees;
}

Compilation compile(Arena *arena, const SourceFile *files, size_t count, CompileOptions options) {
    Build build = {files, count, options, {.diagnostics.arena = arena, .program = NEW(arena, Program)}};
    Program *program = build.result.program;
    *program = (Program){.arena = arena,
                         .diagnostics = &build.result.diagnostics,
                         .starts_in_script = options.starts_in_script,
                         .insight = options.insight,
                         .marks = options.marks};
    if (!work_within_limits(program->diagnostics, run_stages, &build)) { /* no tool may see what is half checked */
        *program = (Program){.arena = arena};
        if (options.insight) options.insight->mentions.count = options.insight->sightings.count = 0;
    }
    sort_diagnostics(&build.result.diagnostics);
    program->diagnostics = NULL; /* they are about to move */
    return build.result;
}
