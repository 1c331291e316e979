/* BehaviorTree.CPP XML, and then the files that it includes. What the importer writes must compile and load. */
#include "support/sources.h"
#include "tools/import/import.h"

#include <errno.h>

USE_TEXT_MUTATIONS()

static Bundle bundle;

/* These take the place of tools/system.c, so that an include can name no real file. */

FileKind kind_of_file(const char *path) { return find_in_bundle(bundle, path) ? FILE_PLAIN : FILE_MISSING; }

const char *real_path(Arena *arena, const char *path) {
    (void)arena;
    const SourceFile *file = find_in_bundle(bundle, path);
    return file ? file->path : NULL;
}

bool read_file(Arena *arena, const char *path, size_t most, Bytes *bytes) {
    (void)arena, (void)most;
    const SourceFile *file = find_in_bundle(bundle, path);
    if (file) *bytes = (Bytes){(char *)file->bytes, (uint32_t)file->size, (uint32_t)file->size};
    errno = ENOENT;
    return file;
}

/* The library's names are the same for every input. */
static Map library_names(void) {
    static Arena lasting;
    static Diagnostics unheard = {.arena = &lasting};
    static Import library = {.arena = &lasting, .diagnostics = &unheard};
    if (!library.library_names.count) load_library(&library);
    return library.library_names;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    Diagnostics diagnostics = {.arena = &arena};
    Import import = {.arena = &arena, .diagnostics = &diagnostics, .library_names = library_names()};
    bundle = split_bundle(&arena, "fuzzed.xml", data, size);
    load_trees(&import, "fuzzed.xml");
    Bytes text = translate_trees(&import, "fuzzed.xml");
    print_unseen(&diagnostics);
    if (!diagnostics.errors) require_sound(&arena, (SourceFile){"out.skill", "out.skill", text.items, text.count});
    arena_free(&arena);
    return 0;
}
