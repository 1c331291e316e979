#include "sources.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

typedef struct Stretch {
    const char *start, *end;
} Stretch;

static uint64_t random_state;

static size_t below(size_t bound) {
    random_state = random_state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return bound ? (size_t)(random_state >> 33) % bound : 0;
}

static size_t size_of(Stretch text) { return (size_t)(text.end - text.start); }
static Stretch whole(const char *text) { return (Stretch){text, text + strlen(text)}; }
static bool is_among(char byte, const char *bytes) { return byte && strchr(bytes, byte); }
static bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

static const char *next_line(Stretch text, const char *at) {
    while (at < text.end && *at++ != '\n') continue;
    return at;
}

static size_t indentation(Stretch text, const char *line) {
    const char *at = line;
    while (at < text.end && *at == ' ') at++;
    return (size_t)(at - line);
}

/* A line, with those that it encloses and the one that closes them. */
static Stretch any_piece(Stretch text) {
    const char *start = text.start + below(size_of(text));
    while (start > text.start && start[-1] != '\n') start--;
    const char *second = next_line(text, start), *end = second;
    while (end < text.end && indentation(text, end) > indentation(text, start)) end = next_line(text, end);
    return (Stretch){start, end > second ? next_line(text, end) : end};
}

static Stretch any_word(Stretch text) {
    const char *start = text.start + below(size_of(text));
    while (start < text.end && !is_word_byte(*start)) start++;
    const char *end = start;
    while (start > text.start && is_word_byte(start[-1])) start--;
    while (end < text.end && is_word_byte(*end)) end++;
    return (Stretch){start, end};
}

static Stretch any_number(Stretch text) {
    const char *start = text.start + below(size_of(text));
    while (start < text.end && !is_digit(*start)) start++;
    const char *end = start;
    while (end < text.end && is_digit(*end)) end++;
    return (Stretch){start, end};
}

/* An argument, the right of an assignment, an attribute's value or a cell. */
static Stretch any_value(Stretch text) {
    const char *start = text.start + below(size_of(text));
    while (start < text.end && !is_among(*start++, "(,=:;")) continue;
    bool is_quoted = start < text.end && *start == '"' && start[-1] == '=';
    const char *end = start += is_quoted;
    for (int depth = 0; end < text.end && *end != '\n'; end++) {
        if (is_quoted ? *end == '"' : !depth && is_among(*end, ",;)]{}")) break;
        depth += is_among(*end, "([") - is_among(*end, ")]");
    }
    return (Stretch){start, end};
}

/* A statement in a block that is on one line. */
static Stretch any_clause(Stretch text) {
    const char *start = text.start + below(size_of(text));
    while (start < text.end && !is_among(*start++, "{;\n")) continue;
    const char *end = start;
    for (int depth = 0; end < text.end && (depth || !is_among(*end, ";}\n")); end++)
        depth += (*end == '{') - (*end == '}');
    return (Stretch){start, end};
}

static bool stand_alike(Stretch text, Stretch word, Stretch donor, Stretch other) {
    return word.start > text.start && other.start > donor.start && word.end < text.end && other.end < donor.end &&
           word.start[-1] == other.start[-1] && *word.end == *other.end &&
           is_digit(*word.start) == is_digit(*other.start);
}

static Stretch any_of(const char *const *texts, size_t count) { return whole(texts[below(count)]); }

/* Leaves in `out` the text with a part of it replaced by a like part of the donor. 0 if that does not fit. */
static size_t graft(Stretch text, Stretch donor, uint8_t *out, size_t room) {
    static const char *const NUMBERS[] = {"0",    "1",     "2",    "0.5",        "64",   "255",   "1024",
                                          "4096", "65536", "1e-9", "4294967296", "1e18", "1e308", "-1"};
    Stretch place, put = whole("");
    switch (below(10)) {
    case 0: place = any_piece(text); break;
    case 1:
    case 2: place = any_piece(text), place.end = place.start, put = any_piece(donor); break;
    case 3: place = any_number(text), put = any_of(NUMBERS, COUNT_OF(NUMBERS)); break;
    case 4:
    case 5: place = any_value(text), put = any_value(donor); break;
    case 6:
    case 7: place = any_clause(text), put = any_clause(donor); break;
    default:
        place = any_word(text), put = any_word(donor);
        for (int tries = 0; tries < 50 && !stand_alike(text, place, donor, put); tries++) put = any_word(donor);
    }
    Arena arena = {0};
    Bytes made = {0};
    append_bytes(&arena, &made, text.start, (size_t)(place.start - text.start));
    append_bytes(&arena, &made, put.start, size_of(put));
    append_bytes(&arena, &made, place.end, (size_t)(text.end - place.end));
    size_t size = made.count <= room ? made.count : 0;
    memcpy(out, text_in(made), size);
    arena_free(&arena);
    return size;
}

static Stretch stretch_of(const void *data, size_t size) { return (Stretch){data, (const char *)data + size}; }

size_t mutate_text(uint8_t *data, size_t size, size_t room, unsigned seed) {
    random_state = seed;
    /* Where there are several files, the first mostly stays as it is. */
    const uint8_t *feed = below(4) ? memchr(data, '\f', size) : NULL;
    size_t kept = feed ? (size_t)(feed - data) : 0;
    Stretch text = stretch_of(data + kept, size - kept);
    const SourceFile *library = &LIBRARY_FILES[below(LIBRARY_FILE_COUNT)];
    Stretch donor = below(10) ? stretch_of(data, size) : stretch_of(library->bytes, library->size);
    size_t made = below(4) ? graft(text, donor, data + kept, room - kept) : 0;
    return kept + (made ? made : LLVMFuzzerMutate(data + kept, size - kept, room - kept));
}

size_t cross_texts(const uint8_t *first, size_t first_size, const uint8_t *second, size_t second_size, uint8_t *out,
                   size_t room, unsigned seed) {
    random_state = seed;
    return graft(stretch_of(first, first_size), stretch_of(second, second_size), out, room);
}
