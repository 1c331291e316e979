/* The format of a replay, and what a world keeps while it writes or plays one. None of it is part of the state.
 *
 * After the header come the world's options, and then entries. An entry is a byte that gives its kind; if that has
 * AFTER_A_WAIT, the time since the entry before; and then what the kind holds. A number takes seven bits to a byte,
 * lowest first. A name is spelt out where it first appears, and is a number from then on. Nothing here depends on a
 * pack's ids or on the layout of a world, and stored replays rely on all of it: see docs/internals.md. */
#ifndef CT_REPLAY_TAPE_H
#define CT_REPLAY_TAPE_H

#include "../keeping/keeping.h"

#define CT_REPLAY_MAGIC "\211CTR\r\n\032\n"

enum {
    CT_REPLAY_VERSION = 1,
    /* Header: magic, checksum of all that follows it, format version, rules version, total size. */
    REPLAY_HEADER_SIZE = 32,
    DIGEST_BYTES = 3,
    TAPE_TICK = 19600, /* divides a millisecond and every common frame, so most waits are short numbers */
    MOST_INPUT_CELLS = 16
};

typedef enum TapeEntry {
    TAPE_END,       /* a digest */
    TAPE_CHECK,     /* the instant is finished, and left: a digest */
    TAPE_LOAD,      /* a digest, and the save that then replaced the state */
    TAPE_FINISH,    /* the instant was finished before the next input */
    TAPE_ROUNDS,    /* this many rounds of that were done */
    TAPE_ANSWER,    /* an extern fn, and a value */
    TAPE_NO_ANSWER, /* an extern fn */
    TAPE_MENTION,   /* a table and a name that digests depend on from here on */
    FIRST_INPUT = 16,
    AFTER_A_WAIT = 128
} TapeEntry;

/* A name is one of these, or FIRST_NAME plus how many were spelt out before it. */
enum { NO_NAME, UNNAMED_BITS, NEW_NAME, FIRST_NAME };

/* A unit or a live thing is one of these, or FIRST_HANDLE plus what tells it from others. */
enum { NO_HANDLE, STALE_HANDLE, FIRST_HANDLE };

typedef struct Digests {
    uint64_t now[ASPECT_COUNT], checked[ASPECT_COUNT];
} Digests;

/* Where an entry starts, and what it takes to go on from there. */
typedef struct TapeHead {
    size_t at;
    ct_time played; /* of the last entry. Unlike the world's time, this does not jump when a save is loaded */
    uint32_t names;
} TapeHead;

/* All that goes back with the world when a snapshot is restored. */
typedef struct TapeMark {
    TapeHead head, answers;
    uint64_t history; /* a hash of the bytes before the head, or of the whole replay that is playing */
    ct_time played;
    Digests digests;
    uint32_t rounds;  /* of finishing this instant: since the last entry, or in playback, since it was last finished */
    bool is_finished; /* since the last entry */
} TapeMark;

typedef struct TapeName {
    const char *text; /* only in playback */
    uint32_t string;  /* of the pack, or 0 */
} TapeName;

typedef struct Tape {
    TapeMark mark;
    ct_playback playback;
    unsigned char *bytes;
    size_t size, capacity; /* `size` is how many a replay has, or how many of a recording are in `history` */
    TapeName *names;
    uint32_t name_capacity;
    /* A replay's way to advance. Through a pointer, so that a game which opens none need not link it. */
    ct_result (*play_back)(ct_world *world, ct_time span);
    bool is_playing, is_feeding;
    bool has_strayed; /* the first instant that differs is over */
    bool is_lost;     /* there was no memory for some of it */

    uint64_t *hashes;  /* by string */
    uint32_t *numbers; /* by string: its place among the `names`, if that place holds it */
    uint64_t *weights; /* by attribute: its name's hash, or 0 if the recorded sources did not have it */
    uint8_t *changing; /* by unit: a bit for each aspect that is out of the digests */
    uint32_t *changed; /* the units that have any */
    uint32_t changed_count;
    uint32_t *by_age; /* a guess at the unit, by the remainder of its age */
    ct_value *cells;  /* for the data of an input */
    const char *lost_attribute;
    uint32_t script;
    size_t allocated;
} Tape;

/* ---- tape.c ---- */

/* Gives a world a tape with room for this many names and bytes. False if there is no memory. */
bool cti_new_tape(ct_world *world, uint32_t names, size_t capacity);

/* The letters of an input, or NULL. */
const char *cti_input_letters(unsigned kind);

/* The type that a letter other than `d` stands for. An action is a live thing whose `limit` is its table. */
TypeRow cti_letter_type(char letter);

/* The type of the data that goes with a declaration. */
uint32_t cti_data_type(const ct_pack *pack, uint32_t table, uint32_t id);

/* The string that names a row of a table, or 0. */
static inline uint32_t cti_name_of(const ct_pack *pack, uint32_t table, uint64_t id) {
    if (table > CT_TABLE_VARIABLES && table != CT_TABLE_SCRIPTS) return 0;
    if (!cti_is_id(pack, (Table)table, id)) return 0;
    return table == CT_TABLE_STRINGS ? (uint32_t)id : pack->words[table][id * cti_tables[table].words];
}

/* A live thing or an action goes by what it is, whose it is, and how many such are older. */
typedef struct Likeness {
    uint32_t table, id, unit;
} Likeness;

/* Of an action, or of the live thing whose root this is. For any other task the table is 0. */
Likeness cti_likeness(const ct_world *world, const Task *task);
uint32_t cti_count_older(const ct_world *world, const Task *task);

/* The task, or 0. */
uint32_t cti_find_alike(const ct_world *world, Likeness likeness, uint64_t older);

/* ---- witness.c ---- */

/* Takes the digests of the state afresh. */
void cti_witness_all(ct_world *world);

/* Brings the digests up to date, and returns the aspects that have changed since they were checked. */
unsigned cti_changed_aspects(ct_world *world);
void cti_witness_query(ct_world *world, uint32_t query, const ct_value *arguments);

static inline uint32_t cti_short_digest(uint64_t digest) {
    return (uint32_t)(cti_mix(digest, 0) >> (64 - 8 * DIGEST_BYTES));
}

/* ---- write.c: each adds to the recording ---- */

unsigned char *cti_put_room(ct_world *world, size_t size); /* NULL if there is no memory */
void cti_put_byte(ct_world *world, uint64_t byte);
void cti_put_number(ct_world *world, uint64_t number);
void cti_put_entry(ct_world *world, unsigned kind, ct_time played);
void cti_put_id(ct_world *world, uint32_t table, uint64_t id);
void cti_put_value(ct_world *world, uint32_t type, const ct_value *cells);
void cti_put_arguments(ct_world *world, const char *letters, const ct_value *arguments, const ct_value *data);
static inline bool cti_is_spelt_out(const Tape *tape, uint32_t string) {
    return tape->numbers[string] < tape->mark.head.names && tape->names[tape->numbers[string]].string == string;
}

/* ---- record.c ---- */

void cti_record_instant(ct_world *world);
void cti_record_load(ct_world *world);
void cti_record_mention(ct_world *world, uint32_t table, uint32_t id);
void cti_record_answer(ct_world *world, uint32_t query, const ct_value *answer);

/* ---- read.c ---- */

typedef struct TapeReader {
    const unsigned char *bytes;
    size_t size;
    TapeHead head;
    TapeName *names;       /* NULL to count them */
    const ct_world *world; /* NULL to pass over entries */
    bool is_broken, is_unknown;
    bool misfits; /* the world has no such thing, or it is of another type now */
    const char *missing, *missing_kind;
} TapeReader;

/* One that has been read. */
typedef struct Reading {
    unsigned aspects;
    uint32_t digests[ASPECT_COUNT];
    ct_value arguments[MOST_INPUT_CELLS];
    void *data;
    const unsigned char *save;
    size_t size; /* of either */
} Reading;

/* What a table holds, in a word or two. */
const char *cti_table_word(uint64_t table);

uint64_t cti_get_number(TapeReader *reader);
const unsigned char *cti_get_save(TapeReader *reader, size_t *size);

/* Reads an entry's kind, and moves the head's time to it. */
unsigned cti_get_entry(TapeReader *reader);

/* Reads the rest. An input's data goes to `cells`, as does an answer to the extern fn in the first argument. */
void cti_get_contents(TapeReader *reader, unsigned kind, Reading *reading, ct_value *cells);

/* ---- playback.c ---- */

/* Whether the replay has an entry for this question. If so, `is_answered` says whether it has filled in `answer`. */
bool cti_recall_answer(ct_world *world, uint32_t query, ct_value *answer, bool *is_answered);

/* Loads one of the replay's own saves. */
ct_result cti_play_save(ct_world *world, const void *save, size_t size, const char **problem);

/* ---- rewind.c ---- */

void cti_mark_tape(ct_world *world, TapeMark *mark);

/* Goes to a mark, just before its snapshot is restored. False if it is not of this tape, or has been cut off. */
bool cti_wind_tape(ct_world *world, const TapeMark *mark);

/* A state that comes from anywhere else is put in place between these two. A world with no tape gives NULL. */
Tape *cti_lift_tape(ct_world *world);
void cti_put_tape_back(ct_world *world, Tape *tape, bool is_replaced);

#endif
