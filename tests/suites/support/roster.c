#include "roster.h"

#include <glob.h>

Bytes compile_roster(Arena *arena, CompileOptions options, Edit *edit) {
    ARRAY(SourceFile) files = {0};
    glob_t paths;
    assert_int_equal(glob("graphs/*.skill", 0, NULL, &paths), 0);
    assert_int_equal(glob("graphs/*.xml", GLOB_APPEND, NULL, &paths), 0);
    assert_int_equal(glob("graphs/abilities/*.skill", GLOB_APPEND, NULL, &paths), 0);
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        const char *path = paths.gl_pathv[i], *text = text_in(file_bytes(arena, path));
        if (edit) text = edit(arena, path, text);
        APPEND(arena, files, ((SourceFile){path, path, text, strlen(text)}));
    }
    Bytes pack = compile_files(arena, files.items, files.count, options);
    globfree(&paths);
    return pack;
}

ct_pack *load_roster(CompileOptions options, Edit *edit) {
    Arena arena = {0};
    ct_pack *pack = load_bytes(compile_roster(&arena, options, edit));
    arena_free(&arena);
    return pack;
}
