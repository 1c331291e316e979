/* Memory that lasts as long as one compilation, with the arrays, strings and maps that are built in it. */
#ifndef CANTRIP_ARENA_H
#define CANTRIP_ARENA_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __GNUC__
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#else
#define PRINTF_LIKE(text, first)
#endif

typedef struct Arena {
    struct Chunk *chunks;
    char *next, *end;
    size_t chunk_size; /* of the latest that is shared */
    uint64_t used;     /* the bytes that were asked for */
} Arena;

/* Zeroed, and never NULL: a tool that runs out of memory says so and exits. */
void *arena_allocate(Arena *arena, size_t size);
void arena_free(Arena *arena);
_Noreturn void out_of_memory(void);

/* As malloc, realloc and strdup, and never NULL: for libraries that would take a lack of memory for something else. */
void *allocate_or_exit(size_t size);
void *reallocate_or_exit(void *memory, size_t size);
char *duplicate_or_exit(const char *text);

#define NEW(arena, Type) ((Type *)arena_allocate(arena, sizeof(Type)))
#define NEW_ARRAY(arena, Type, count) ((Type *)arena_allocate(arena, sizeof(Type) * (size_t)(count)))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

char *copy_text(Arena *arena, const char *text, size_t length);
char *format_text(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *format_text_list(Arena *arena, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* False if either is NULL. */
static inline bool same_text(const char *a, const char *b) { return a && b && *a == *b && strcmp(a, b) == 0; }
bool starts_with(const char *text, const char *start);

/* Whether a byte of UTF-8 may be part of a name. */
static inline bool is_word_byte(char byte) {
    return byte & 0x80 || byte == '_' || (byte >= '0' && byte <= '9') || ((byte | 32) >= 'a' && (byte | 32) <= 'z');
}

/* The index of `word` in a NULL-ended list, or -1. */
int index_of_word(const char *const *words, const char *word);

#define ARRAY(Type)               \
    struct {                      \
        Type *items;              \
        uint32_t count, capacity; \
    }

void *array_grow(Arena *arena, void *items, uint32_t *capacity, size_t needed, size_t item_size);

/* Returns the items, moved if need be, with room for `needed` of them. */
static inline void *array_reserve(Arena *arena, void *items, uint32_t *capacity, size_t needed, size_t item_size) {
    return needed <= *capacity ? items : array_grow(arena, items, capacity, needed, item_size);
}

/* The item must not itself add to the array. */
#define APPEND(arena, array, ...)                                                                                   \
    ((array).items =                                                                                                \
         array_reserve(arena, (array).items, &(array).capacity, (size_t)(array).count + 1, sizeof(array).items[0]), \
     (array).items[(array).count] = (__VA_ARGS__), (void)(array).count++)

typedef ARRAY(char) Bytes;
void append_bytes(Arena *arena, Bytes *bytes, const void *data, size_t size);
void append_text(Arena *arena, Bytes *bytes, const char *format, ...) PRINTF_LIKE(3, 4);

/* Bytes that were appended to, as a string. */
static inline const char *text_in(Bytes bytes) { return bytes.count ? bytes.items : ""; }

typedef ARRAY(const char *) Texts;

typedef struct MapEntry {
    const void *key;
    uint32_t size, hash;
    union {
        void *pointer;
        uint32_t number;
    };
} MapEntry;

typedef struct Map {
    MapEntry *entries;
    uint32_t count, capacity;
} Map;

/* The entry for a key, added with a zero value if need be. It moves when the map next grows. */
MapEntry *map_entry(Arena *arena, Map *map, const void *key, size_t size);
void *map_find(const Map *map, const char *name);

/* For a map that is a set of pointers. False if this one was there already. */
bool add_to_set(Arena *arena, Map *set, const void *pointer);

#endif
