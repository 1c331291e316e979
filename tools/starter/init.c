/* `cantrip init`: starts a project from the files in tools/starter, which the build embeds. */
#include "tools/tool.h"

#include <errno.h>
#include <string.h>

extern const SourceFile STARTER_FILES[];
extern const size_t STARTER_FILE_COUNT;

static Status start_project(const Call *call) {
    const char *folder = call->paths.items[0];
    if (call->paths.count > 1 || !*folder) return wrong_call(call, "name one folder");
    Output *outputs = NEW_ARRAY(call->arena, Output, STARTER_FILE_COUNT);
    for (size_t i = 0; i < STARTER_FILE_COUNT; i++) {
        const SourceFile *file = &STARTER_FILES[i];
        outputs[i].path = join_path(call->arena, folder, strrchr(file->name, '/') + 1);
        append_bytes(call->arena, &outputs[i].bytes, file->bytes, file->size);
        if (kind_of_file(outputs[i].path) != FILE_MISSING)
            return complain("%s already exists, so nothing was written", outputs[i].path);
    }
    if (!make_folders(call->arena, folder)) return complain("cannot make the folder %s: %s", folder, strerror(errno));
    const char *failed = write_files(call->arena, outputs, STARTER_FILE_COUNT);
    if (failed) return complain("cannot write %s: %s", failed, strerror(errno));
    for (size_t i = 0; i < STARTER_FILE_COUNT; i++) puts(outputs[i].path);
    puts("In that folder, try `cantrip test .`, `cantrip run .` and `cantrip repl .`");
    return STATUS_OK;
}

const Command INIT_COMMAND = {
    "init", "DIR",         "Start a small project that builds and passes its test",
    NULL,   start_project, "DIR is made if need be. No file that is already in it is changed."};
