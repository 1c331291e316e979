#include "sources.h"

Bundle split_bundle(Arena *arena, const char *first_path, const uint8_t *data, size_t size) {
    Bundle bundle = {0};
    const char *at = (const char *)data, *end = at + size, *path = first_path;
    for (;;) {
        const char *feed = memchr(at, '\f', (size_t)(end - at));
        const char *name_end = feed ? memchr(feed, '\n', (size_t)(end - feed)) : NULL;
        size_t length = (size_t)((name_end ? feed : end) - at);
        char *bytes = memcpy(arena_allocate(arena, length), at, length); /* with no NUL to hide an overrun */
        APPEND(arena, bundle, (SourceFile){path, path, bytes, length});
        if (!name_end) return bundle;
        path = copy_text(arena, feed + 1, (size_t)(name_end - feed - 1));
        at = name_end + 1;
    }
}

const SourceFile *find_in_bundle(Bundle bundle, const char *path) {
    const char *slash = strrchr(path, '/');
    for (uint32_t i = 0; i < bundle.count; i++)
        if (same_text(bundle.items[i].path, slash ? slash + 1 : path)) return &bundle.items[i];
    return NULL;
}
