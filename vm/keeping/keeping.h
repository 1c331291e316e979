/* What the files that keep a world offer each other.
 *
 * A save is a tree of named fields. One description of the world, in records.c, serves to write it, to hash it and to
 * read it: each "exchange" takes a value, and gives back that value or else the one that it has read. A field that is
 * zero is left out, and one that is missing reads as zero, so a later release can add fields and still open this one's
 * saves. Only facts are kept. Whatever can be worked out from them, such as links and counts, is made again on loading,
 * and so cannot be forged. */
#ifndef CT_KEEPING_H
#define CT_KEEPING_H

#include "../space/space.h"
#include "keys.h"

#define CT_SAVE_MAGIC "\211CTS\r\n\032\n"

/* The header: magic, checksum of all that follows it, format version, rules version and total size. */
enum { CT_SAVE_VERSION = 1, SAVE_HEADER_SIZE = 32 };

/* A field starts with its key times 8, plus one of these. */
typedef enum Wire { WIRE_END, WIRE_GROUP, WIRE_INTEGER, WIRE_BITS, WIRE_NUMBER, WIRE_NAME, WIRE_COUNT } Wire;

typedef struct Token {
    uint32_t key;
    Wire wire;
    uint64_t bits; /* a name's is the id that it had, as a hint of where to look */
    const char *text;
} Token;

/* A clip that a timeline was showing, whose code is gone. Its arguments follow it. */
typedef struct Orphan {
    uint64_t id;
    ct_time start, length;
    uint32_t timeline, cue;
} Orphan;

typedef enum StreamMode { STREAM_WRITES, STREAM_HASHES, STREAM_READS } StreamMode;

typedef struct Stream {
    ct_world *world;
    StreamMode mode;
    unsigned char *bytes;
    size_t at, capacity;
    uint64_t hash;
    bool is_for_comparing; /* what a reader needs first says least, and then comes last */

    /* Reading */
    Token next;
    const char *name; /* the last that was read, or NULL if that field was left out */
    ct_result result;
    const char *problem;
    bool is_other_pack;
    Tray changes, orphans; /* ct_changes and Orphans */
    size_t orphan_count;
} Stream;

static inline bool cti_reads(const Stream *stream) { return stream->mode == STREAM_READS; }

/* ---- stream.c ---- */

/* From now on the stream reads as empty. Returns false. */
bool cti_refuse(Stream *stream, ct_result result, const char *problem);
bool cti_refuse_for_room(Stream *stream);
bool cti_require(Stream *stream, bool is_sound);

/* Room for an item at a tray's end; or NULL, having refused the save. */
void *cti_add_to_tray(Stream *stream, Tray *tray, size_t size);
void cti_next_token(Stream *stream);

/* Passes over one field, and all that is in it. */
void cti_skip_field(Stream *stream);

/* Whether a group is there: for a writer, `is_present`. If so, it must be ended. */
bool cti_begin_group(Stream *stream, Key key, bool is_present);
void cti_end_group(Stream *stream);

uint64_t cti_exchange(Stream *stream, Key key, Wire wire, uint64_t bits);
int64_t cti_exchange_integer(Stream *stream, Key key, int64_t value, int64_t least, int64_t most);
double cti_exchange_number(Stream *stream, Key key, double value);
ct_vec cti_exchange_vec(Stream *stream, Key key, ct_vec value);

static inline uint32_t cti_exchange_count(Stream *stream, Key key, uint32_t value, uint32_t most) {
    return (uint32_t)cti_exchange_integer(stream, key, value, 0, most);
}

/* The index of a record that is in use, or 0. */
uint32_t cti_exchange_record(Stream *stream, Key key, PoolId pool, uint32_t index);

/* Leaves the text in `name`, and returns the hint. */
uint32_t cti_exchange_text(Stream *stream, Key key, const char *text, uint32_t hint);

/* A row by its name; or a function, a handler, a modifier or a set of states by what is in it. If the pack has no such
 * row, this gives 0 and yet sets `name`. */
uint32_t cti_exchange_row(Stream *stream, Key key, Table table, uint32_t id);

typedef enum FieldKind {
    FIELD_NONE, /* ends a table */
    FIELD_BOOL,
    FIELD_FLAG16,
    FIELD_FLAG32,
    FIELD_COUNT32,
    FIELD_SIGNED32,
    FIELD_SIGNED64,
    FIELD_COUNT64,
    FIELD_BITS,
    FIELD_TIME,
    FIELD_NUMBER,
    FIELD_VEC,
    FIELD_POSE
} FieldKind;

typedef struct SavedField {
    uint8_t key, kind;
    uint16_t offset;
    uint32_t detail; /* a flag's bit; the most that a count may be, or 0 for no limit */
} SavedField;

#define SAVED(Record, member, KIND) \
    { KEY_##member, FIELD_##KIND, offsetof(Record, member), 0 }
#define SAVED_CHOICE(Record, member, last) \
    { KEY_##member, FIELD_COUNT32, offsetof(Record, member), last }
#define SAVED_FLAG(Record, key, bit) \
    { KEY_##key, sizeof((Record *)0)->flags == 2 ? FIELD_FLAG16 : FIELD_FLAG32, offsetof(Record, flags), bit }

void cti_exchange_fields(Stream *stream, void *record, const SavedField *fields);

/* ---- values.c ---- */

/* False if what was read is not wholly a value of this type in this pack. */
bool cti_exchange_value(Stream *stream, uint32_t type, ct_value *cells);

/* Fills in those of a record's fields that have a constant default. */
void cti_put_defaults(const ct_pack *pack, ct_value *to, RowSpan fields);

/* The slots of a frame. One that `is_new_code` takes what it can by name, and leaves the rest as it is. */
void cti_exchange_variables(Stream *stream, const Task *frame, bool is_new_code);

static inline RowSpan cti_entries_of(const ct_pack *pack, uint32_t function) {
    return pack->timelines[pack->scores[function].timeline].entries;
}

/* ---- records.c, tasks.c, boxes.c and trails.c ---- */

void cti_exchange_world(Stream *stream);
void cti_exchange_tasks(Stream *stream);
void cti_exchange_lingering(Stream *stream);
void cti_exchange_boxes(Stream *stream);
void cti_exchange_trail(Stream *stream, Task *trail);
void cti_exchange_aim(Stream *stream, Key key, Aim *aim);

/* Begins the group of the next record of a pool after `index`, and returns it; or 0. */
uint32_t cti_next_saved(Stream *stream, Key key, PoolId pool, uint32_t index);

/* A list of sibling tasks. Reading counts each in its `references`, to check that it is in only one. */
void cti_exchange_siblings(Stream *stream, Key key, uint32_t *head, uint32_t parent);

/* Whether a pool has room for one more. If not, the save is refused. */
bool cti_has_spare(Stream *stream, PoolId pool);

/* A zeroed record of a pool whose indices no save holds; or 0, having refused the save. */
uint32_t cti_take_unnumbered(Stream *stream, PoolId pool);

/* ---- relink.c ---- */

/* Checks that what was read is a world, and makes all that was left out of it. */
void cti_relink(Stream *stream);

/* ---- reload.c ---- */

static inline bool cti_is_frame(const Task *task) { return task->kind == TASK_CODE || task->kind == TASK_TIMED_ROOT; }
static inline bool cti_is_unit_timer(const Task *task) { return task->kind >= TASK_COOLDOWN; }
static inline bool cti_has_transport(const Task *task) { return cti_is_frame(task) && task->flags & TASK_STEERED; }

/* One that lasts as long as a unit is there, or knows a skill or a talent. */
static inline bool cti_is_keeper(const Live *live) {
    return live->kind == LIVE_UNIT || live->kind == LIVE_SKILL || live->kind == LIVE_TALENT;
}

Table cti_table_of_live(LiveKind kind);

/* The function that a Live's root runs in this pack, or 0. */
uint32_t cti_body_of(const ct_pack *pack, const Live *live);

/* Whether a Live whose code has changed starts again, where any other ends. */
bool cti_restarts(const ct_pack *pack, const Live *live);
void cti_note_change(Stream *stream, ct_change_type type, Table table, const char *name, uint32_t unit,
                     const char *holder);

/* Fills a root that is about to run: its tags, its parameters' defaults, and CT_UNSET for what could be carried. */
void cti_prepare_root(ct_world *world, const Task *root);

/* The first half of a reload can fail, and runs no script. The second cannot, and does. */
void cti_add_missing_roots(Stream *stream);
void cti_reload(Stream *stream);

/* ---- snapshot.c and save.c ---- */

ct_result cti_begin_writing(const ct_world *world, const void *buffer, size_t capacity, size_t *size);

/* Brings what is no part of the state into line with it. */
void cti_state_replaced(ct_world *world);
void cti_put_back(ct_world *world, const void *snapshot);

#endif
