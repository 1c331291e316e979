/* `cantrip fmt`: lays sources out, and saves each as it was saved before. */
#include "compiler/write/write.h"
#include "tools/tool.h"

#include <string.h>

static const Option CHECK_OPTION = {"--check",
                                    .help = "change nothing: list the files that would change, and fail if any would"};

static Status format_file(const Call *call, const SourceFile *file) {
    Arena arena = {0};
    Diagnostics diagnostics = {.arena = &arena};
    Source source = {.path = file->path, .name = file->name};
    Bytes text = {0}, saved = {0};
    Status status = STATUS_OK;
    if (!read_source(&diagnostics, &source, file->bytes, file->size) || !format_source(&diagnostics, &source, &text)) {
        sort_diagnostics(&diagnostics);
        print_diagnostics(&diagnostics);
        status = STATUS_FAULT;
    } else if (text.count != source.size || memcmp(text.items, source.text, text.count) != 0) {
        if (given(call, &CHECK_OPTION))
            status = STATUS_FAULT;
        else if (!encode_like(&arena, &source, text, &saved))
            status = complain("cannot write %s in %s again: iconv lacks the converter, or is out of memory", file->path,
                              source.encoding);
        else
            status = write_output(&arena, file->path, saved);
        if (given(call, &CHECK_OPTION) || status == STATUS_OK) puts(file->path);
    }
    arena_free(&arena);
    return status;
}

static Status format_project(const Call *call) {
    Project project = {0};
    Status status = read_project(call, &project);
    if (status == STATUS_OK) status = refuse_packs(call, &project);
    for (uint32_t i = 0; status == STATUS_OK && i < project.files.count; i++) {
        const char *path = project.files.items[i].path;
        if (!has_extension(path, ".skill") && !has_extension(path, ".xml"))
            status = wrong_call(call, "%s is not a .skill or .xml file", path);
    }
    if (status != STATUS_OK) return status;
    for (uint32_t i = 0; i < project.files.count; i++)
        if (format_file(call, &project.files.items[i]) != STATUS_OK) status = STATUS_FAULT;
    return status;
}

const Command FMT_COMMAND = {"fmt",          "PATH...", "Tidy the layout of sources, in place", OPTIONS(&CHECK_OPTION),
                             format_project, NULL};
