/* An XML source. */
#include "support/sources.h"

USE_TEXT_MUTATIONS()

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    try_source(&arena, split_bundle(&arena, "fuzzed.xml", data, size));
    arena_free(&arena);
    return 0;
}
