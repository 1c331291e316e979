/* A .skill file, and then the tables that it names, which are what is mostly changed. */
#include "support/sources.h"

USE_TEXT_MUTATIONS()

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    try_source(&arena, split_bundle(&arena, "fuzzed.skill", data, size));
    arena_free(&arena);
    return 0;
}
