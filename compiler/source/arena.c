#include "arena.h"

#include "vm/format/layout.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Chunks double, as many arenas hold only a few lines of text. What is large has a chunk to itself. */
enum { FIRST_CHUNK_SIZE = 1 << 11, LAST_CHUNK_SIZE = 1 << 20, LARGE_SIZE = 1 << 14 };

/* Under AddressSanitizer only what has been handed out may be touched, and a gap follows each piece. */
#if defined(__has_feature) && !defined(__SANITIZE_ADDRESS__)
#if __has_feature(address_sanitizer)
#define IS_SANITIZED
#endif
#endif
#if defined(IS_SANITIZED) || defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
enum { GAP = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
enum { GAP = 0 };
#endif

enum { USUAL_TEXT_SIZE = 512 }; /* a text that is shorter is formatted only once */

struct Chunk {
    struct Chunk *previous;
    max_align_t memory[];
};

_Noreturn void out_of_memory(void) {
    fputs("cantrip: error: out of memory\n", stderr);
    exit(1);
}

void *reallocate_or_exit(void *memory, size_t size) {
    void *moved = realloc(memory, size ? size : 1);
    if (!moved) out_of_memory();
    return moved;
}

void *allocate_or_exit(size_t size) { return reallocate_or_exit(NULL, size); }

char *duplicate_or_exit(const char *text) { return memcpy(allocate_or_exit(strlen(text) + 1), text, strlen(text) + 1); }

static char *add_chunk(Arena *arena, size_t size) {
    struct Chunk *chunk = calloc(1, sizeof *chunk + size);
    if (!chunk) out_of_memory();
    chunk->previous = arena->chunks;
    arena->chunks = chunk;
    ASAN_POISON_MEMORY_REGION(chunk->memory, size);
    return (char *)chunk->memory;
}

static char *take_room(Arena *arena, size_t size) {
    if (!arena->next || size > (size_t)(arena->end - arena->next)) {
        if (size > LARGE_SIZE) return add_chunk(arena, size);
        size_t room = arena->chunk_size ? 2 * arena->chunk_size : FIRST_CHUNK_SIZE;
        while (room < size) room *= 2;
        arena->chunk_size = room < LAST_CHUNK_SIZE ? room : LAST_CHUNK_SIZE;
        arena->next = add_chunk(arena, arena->chunk_size);
        arena->end = arena->next + arena->chunk_size;
    }
    arena->next += size;
    return arena->next - size;
}

void *arena_allocate(Arena *arena, size_t size) {
    if (size > SIZE_MAX / 2) out_of_memory();
    size_t rounded = size ? (size + sizeof(uint64_t) - 1) & ~(sizeof(uint64_t) - 1) : sizeof(uint64_t);
    char *memory = take_room(arena, rounded + GAP);
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    arena->used += size;
    return memory;
}

void arena_free(Arena *arena) {
    for (struct Chunk *chunk = arena->chunks, *previous; chunk; chunk = previous) {
        previous = chunk->previous;
        free(chunk);
    }
    *arena = (Arena){0};
}

char *copy_text(Arena *arena, const char *text, size_t length) {
    char *copy = arena_allocate(arena, length + 1);
    if (length) memcpy(copy, text, length);
    return copy;
}

char *format_text_list(Arena *arena, const char *format, va_list arguments) {
    char usual[USUAL_TEXT_SIZE];
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(usual, sizeof usual, format, again);
    va_end(again);
    if (length < 0) out_of_memory();
    if ((size_t)length < sizeof usual) return copy_text(arena, usual, (size_t)length);
    char *text = arena_allocate(arena, (size_t)length + 1);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

char *format_text(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = format_text_list(arena, format, arguments);
    va_end(arguments);
    return text;
}

bool starts_with(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

int index_of_word(const char *const *words, const char *word) {
    for (int i = 0; words[i]; i++)
        if (same_text(words[i], word)) return i;
    return -1;
}

void *array_grow(Arena *arena, void *items, uint32_t *capacity, size_t needed, size_t item_size) {
    if (needed > UINT32_MAX / 2) out_of_memory();
    size_t larger = needed > 2 * (size_t)*capacity ? needed : 2 * (size_t)*capacity;
    void *moved = arena_allocate(arena, larger * item_size);
    if (*capacity) memcpy(moved, items, *capacity * item_size);
    *capacity = (uint32_t)larger;
    return moved;
}

void append_bytes(Arena *arena, Bytes *bytes, const void *data, size_t size) {
    if (!size) return;
    /* One more than is needed, so that text is always followed by a NUL. */
    bytes->items = array_reserve(arena, bytes->items, &bytes->capacity, bytes->count + size + 1, 1);
    memcpy(bytes->items + bytes->count, data, size);
    bytes->count += (uint32_t)size;
}

void append_text(Arena *arena, Bytes *bytes, const char *format, ...) {
    char usual[USUAL_TEXT_SIZE];
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    int length = vsnprintf(usual, sizeof usual, format, arguments);
    if (length < 0) out_of_memory();
    bytes->items = array_reserve(arena, bytes->items, &bytes->capacity, bytes->count + (size_t)length + 1, 1);
    if ((size_t)length < sizeof usual)
        memcpy(bytes->items + bytes->count, usual, (size_t)length + 1);
    else
        vsnprintf(bytes->items + bytes->count, (size_t)length + 1, format, again);
    bytes->count += (uint32_t)length;
    va_end(again);
    va_end(arguments);
}

static uint32_t hash_of(const void *key, size_t size) {
    uint64_t hash = cti_checksum(key, size) * UINT64_C(0x9e3779b97f4a7c15);
    return (uint32_t)(hash >> 32);
}

static MapEntry *probe(const Map *map, const void *key, size_t size, uint32_t hash) {
    for (uint32_t at = hash;; at++) {
        MapEntry *entry = &map->entries[at & (map->capacity - 1)];
        if (!entry->key || (entry->hash == hash && entry->size == size && memcmp(entry->key, key, size) == 0))
            return entry;
    }
}

MapEntry *map_entry(Arena *arena, Map *map, const void *key, size_t size) {
    if (map->count >= map->capacity / 2) {
        Map larger = {NULL, map->count, map->capacity ? 2 * map->capacity : 16};
        larger.entries = NEW_ARRAY(arena, MapEntry, larger.capacity);
        for (uint32_t i = 0; i < map->capacity; i++) {
            const MapEntry *old = &map->entries[i];
            if (old->key) *probe(&larger, old->key, old->size, old->hash) = *old;
        }
        *map = larger;
    }
    uint32_t hash = hash_of(key, size);
    MapEntry *entry = probe(map, key, size, hash);
    if (!entry->key) {
        *entry = (MapEntry){.key = copy_text(arena, key, size), .size = (uint32_t)size, .hash = hash};
        map->count++;
    }
    return entry;
}

void *map_find(const Map *map, const char *name) {
    return map->count ? probe(map, name, strlen(name), hash_of(name, strlen(name)))->pointer : NULL;
}

bool add_to_set(Arena *arena, Map *set, const void *pointer) {
    return !map_entry(arena, set, (const void *)&pointer, sizeof pointer)->number++;
}
