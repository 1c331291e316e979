/* Finds the first field in which two worlds differ, by writing both as saves and reading those side by side. */
#include "keeping.h"

#include <inttypes.h>
#include <stdio.h>

enum { LONGEST_PATH = 2 * CT_MAX_TYPE_DEPTH + 8 };

/* A group that both are in, and what tells it from others of its key. */
typedef struct Waypoint {
    uint32_t key;
    uint64_t id;
    const char *name;
} Waypoint;

typedef struct Line {
    char *text;
    size_t room;
} Line;

static const char *name_of_key(uint32_t key) {
#define CT_KEY_NAME(name) #name "\0"
    const char *name = CT_KEYS(CT_KEY_NAME);
    while (--key) name += strlen(name) + 1;
    return name;
}

static void move_on(Line *line, int written) {
    size_t length = written < 0 ? 0 : (size_t)written < line->room ? (size_t)written : line->room - 1;
    line->text += length;
    line->room -= length;
}

#define SAY(line, ...) move_on(line, snprintf((line)->text, (line)->room, __VA_ARGS__))

static void say_value(Line *line, Token token, Token other) {
    ct_value value = {.bits = token.key ? token.bits : 0};
    Wire wire = token.key ? token.wire : other.wire;
    if (wire == WIRE_INTEGER) SAY(line, "%" PRId64, value.integer);
    if (wire == WIRE_BITS) SAY(line, "%016" PRIx64, value.bits);
    if (wire == WIRE_NUMBER) SAY(line, "%.17g", value.num);
    if (wire == WIRE_NAME) SAY(line, "%s", token.text ? token.text : "none");
    if (wire == WIRE_GROUP) SAY(line, "%s", token.key ? "present" : "absent");
}

static bool is_same_token(Token a, Token b) {
    return a.key == b.key && a.wire == b.wire && (a.text && b.text ? strcmp(a.text, b.text) == 0 : a.bits == b.bits);
}

static bool comes_later(Stream stream, uint32_t key) {
    while (stream.next.wire != WIRE_END && stream.next.key != key) cti_skip_field(&stream);
    return stream.next.wire != WIRE_END;
}

/* A field that only one has is zero in the other. A group that only one has is entered, to find a field with a value.
 */
static void say_field(Line *line, Stream sides[2]) {
    if (sides[0].next.key != sides[1].next.key) {
        int lacks = sides[0].next.wire == WIRE_END || comes_later(sides[1], sides[0].next.key) ? 0 : 1;
        Stream *has = &sides[!lacks], inside = *has;
        sides[lacks].next = (Token){0};
        cti_next_token(&inside);
        if (has->next.wire == WIRE_GROUP && inside.next.wire != WIRE_END) {
            SAY(line, "%s / ", name_of_key(has->next.key));
            *has = inside;
        }
    }
    SAY(line, "%s: ", name_of_key(sides[0].next.key ? sides[0].next.key : sides[1].next.key));
    say_value(line, sides[0].next, sides[1].next);
    SAY(line, " and ");
    say_value(line, sides[1].next, sides[0].next);
}

static void compare_streams(Line *line, Stream sides[2]) {
    Waypoint path[LONGEST_PATH] = {{0}};
    size_t depth = 0;
    for (;;) {
        cti_next_token(&sides[0]), cti_next_token(&sides[1]);
        Token token = sides[0].next;
        if (!is_same_token(token, sides[1].next)) break;
        if (token.wire == WIRE_END && !depth--) return;
        if (token.wire == WIRE_GROUP && depth + 1 < LONGEST_PATH) path[++depth] = (Waypoint){token.key, 0, NULL};
        if (token.key == KEY_id) path[depth].id = token.bits;
        if (token.key == KEY_name) path[depth].name = token.text;
    }
    for (size_t i = 1; i <= depth; i++) {
        SAY(line, "%s ", name_of_key(path[i].key));
        if (path[i].id) SAY(line, "%" PRIu64 " ", path[i].id);
        if (path[i].name && *path[i].name) SAY(line, "%s ", path[i].name);
        SAY(line, "/ ");
    }
    say_field(line, sides);
}

static bool write_for_comparing(const ct_world *world, Stream *stream, Tray *tray) {
    *stream = (Stream){(ct_world *)world, STREAM_WRITES, .is_for_comparing = true};
    cti_exchange_world(stream);
    if (!cti_grow_tray(world, tray, stream->at)) return false;
    *stream = (Stream){(ct_world *)world, STREAM_WRITES,           (unsigned char *)tray->bytes, 0,
                       stream->at,        .is_for_comparing = true};
    cti_exchange_world(stream);
    stream->mode = STREAM_READS;
    stream->at = 0;
    return true;
}

ct_result ct_find_difference(const ct_world *first, const ct_world *second, char *text, size_t capacity) {
    if (text && capacity) *text = 0;
    if (!first || !second || !text || capacity < 2) return CT_ERROR_ARGUMENT;
    if (first->outbox.in_query || second->outbox.in_query) return CT_ERROR_BUSY;
    Stream sides[2];
    Tray trays[2] = {{0}, {0}};
    bool has_room =
        write_for_comparing(first, &sides[0], &trays[0]) && write_for_comparing(second, &sides[1], &trays[1]);
    if (has_room) compare_streams(&(Line){text, capacity}, sides);
    cti_free_tray(first, &trays[0]);
    cti_free_tray(second, &trays[1]);
    return has_room ? CT_OK : CT_ERROR_MEMORY;
}
