/* `cantrip import`. Nothing is written until the output has compiled. */
#include "import.h"
#include "tools/tool.h"

#include <errno.h>
#include <string.h>

static bool is_definitions(const char *path) { return has_extension(path, ".skill"); }

static Status check_call(const Call *call) {
    const char *output = given(call, &SOURCE_OPTION);
    if (!output) return wrong_call(call, "say where the source goes, with `-o OUT.skill`");
    if (!is_definitions(output) && kind_of_file(output) != FILE_SPECIAL)
        return wrong_call(call, "the output is source text, so its name must end in .skill");
    const char *real_output = real_path(call->arena, output);
    bool has_trees = false;
    for (uint32_t i = 0; i < call->paths.count; i++) {
        const char *path = call->paths.items[i];
        FileKind kind = kind_of_file(path);
        if (kind != FILE_PLAIN)
            return wrong_call(call, "cannot read %s: %s", path,
                              kind == FILE_MISSING ? strerror(errno) : "it is not a plain file");
        if (same_text(real_path(call->arena, path), real_output))
            return wrong_call(call, "%s is both an input and the output", path);
        has_trees |= !is_definitions(path);
    }
    return has_trees ? STATUS_OK : wrong_call(call, "name the XML file to import");
}

static Bytes translate(Import *import, const Call *call, const Project *project) {
    const char *first = NULL;
    load_library(import);
    for (uint32_t i = 0; i < project->files.count; i++) load_definitions(import, &project->files.items[i], false);
    for (uint32_t i = 0; i < call->paths.count; i++) {
        if (is_definitions(call->paths.items[i])) continue;
        if (!first) first = call->paths.items[i];
        load_trees(import, call->paths.items[i]);
    }
    return translate_trees(import, first);
}

static Status run_import(const Call *call) {
    Status status = check_call(call);
    if (status != STATUS_OK) return status;
    Call sources = *call;
    sources.paths = (Paths){0};
    for (uint32_t i = 0; i < call->paths.count; i++)
        if (is_definitions(call->paths.items[i])) APPEND(call->arena, sources.paths, call->paths.items[i]);
    Project project = {0};
    if (sources.paths.count && (status = read_project(&sources, &project)) != STATUS_OK) return status;

    Diagnostics diagnostics = {.arena = call->arena};
    Import import = {.arena = call->arena, .diagnostics = &diagnostics};
    Output output = {given(call, &SOURCE_OPTION), translate(&import, call, &project)};
    sort_diagnostics(&diagnostics);
    print_diagnostics(&diagnostics);
    if (diagnostics.errors) return STATUS_FAULT;

    APPEND(call->arena, project.files, (SourceFile){output.path, output.path, output.bytes.items, output.bytes.count});
    status = load_project(call, &project, ONLY_SOURCES);
    ct_pack_destroy(project.pack);
    if (status != STATUS_OK) return complain("%s was not written, because it would not compile", output.path);
    return write_output(call->arena, output.path, output.bytes);
}

const Command IMPORT_COMMAND = {
    "import",
    "FILE.xml [FILE]... -o OUT.skill",
    "Write BehaviorTree.CPP trees as source text",
    OPTIONS(&SOURCE_OPTION),
    run_import,
    "A further FILE is more XML, with trees or node models, or a .skill file that defines nodes which the trees use."};
