/* A loaded pack: its tables as stored, and the faster forms that the loader derives from them. */
#ifndef CT_PACK_H
#define CT_PACK_H

#include "format/opcodes.h"

/* The order of a timeline's edges at one instant. */
typedef enum EdgeRank { EDGE_EXIT, EDGE_COMMIT, EDGE_ENTER, EDGE_INSTANT, EDGE_RELEASE } EdgeRank;

typedef struct Edge {
    ct_time time;
    uint32_t entry;
    EdgeRank rank;
} Edge;

/* A function so simple that the VM does what it says without starting the interpreter. */
typedef enum ShortcutKind {
    SHORTCUT_NONE,
    SHORTCUT_CONSTANT,
    SHORTCUT_RELEASE,
    SHORTCUT_OPEN,
    SHORTCUT_CUE
} ShortcutKind;

enum { SHORTCUT_CELLS = 7 };

typedef struct Shortcut {
    ShortcutKind kind;
    uint32_t cue;
    ct_value cells[SHORTCUT_CELLS]; /* the constant, or the clip's arguments */
} Shortcut;

typedef struct Score {
    const Edge *edges; /* in order; NULL if some time is computed, and the order is found while playing */
    uint32_t edge_count;
    bool persists;
} Score;

/* Natives that are so small and so common that the interpreter has them inline. */
#define CT_INLINE_NATIVES(X) X(CASTER) X(TARGET) X(OWNER) X(STACKS) X(ALIVE)
#define CT_INLINE_NUMBER(NAME) STEP_##NAME,

/* Pairs of instructions that often come together, and run as one step. The second stays in place, for jumps to it. */
#define CT_PAIRS(X)                                                                                             \
    X(MOVE, MOVE)                                                                                               \
    X(MOVE, CONSTANT) X(CONSTANT, MOVE) X(CONSTANT, CONSTANT) X(CONSTANT, ADD) X(CONSTANT, MULTIPLY)            \
        X(CONSTANT, DIVIDE) X(CONSTANT, MAX) X(LESS, JUMP_UNLESS) X(AT_MOST, JUMP_UNLESS) X(EQUAL, JUMP_UNLESS) \
            X(SAME, JUMP_UNLESS) X(WANTED, JUMP_UNLESS)
#define CT_PAIR_NUMBER(FIRST, SECOND) STEP_##FIRST##_##SECOND,
enum { STEP_BEFORE_FIRST = OP_COUNT - 1, CT_INLINE_NATIVES(CT_INLINE_NUMBER) CT_PAIRS(CT_PAIR_NUMBER) STEP_COUNT };

typedef struct Step {
    uint16_t op, a, b, c;
    union {
        uint32_t k;
        ct_value value;        /* a constant */
        const struct Step *to; /* a jump's */
    };
} Step;

/* STATE_MEETS, shifted by a Relation, says that the state's column has one. */
enum StateTrait { STATE_BLOCKS = 1, STATE_IN_SUPPRESSION = 2, STATE_MEETS = 4 };

#define CT_TABLE_MEMBER(NAME, number, Row, member) const Row *member;
struct ct_pack {
    ct_allocator allocator;
    size_t size, derived_size;
    void *derived;

    uint32_t counts[CT_TABLE_COUNT]; /* row 0 included */
    const uint32_t *words[CT_TABLE_COUNT];
    CT_TABLES(CT_TABLE_MEMBER)
    const char **strings;

    ProjectRow whole; /* the one row of `project` */
    uint32_t roles[CT_ROLE_COUNT];
    uint64_t scripted_events; /* those that scripts raise, as a unit's `heard` has them */
    Instruction *code;
    Step *steps; /* the same code, as the interpreter takes it */
    ct_value *constants;
    Score *scores;
    uint8_t *relation_table;             /* a Relation at [arriving * states + present] */
    uint8_t *state_traits, *buff_traits; /* a buff has those of all its states */
    Shortcut *shortcuts;                 /* by function */
    bool *pulsing; /* by function: whether an `every` can start in it, or in anything that it starts */
};

/* Returns what is wrong with a pack whose tables have been read, or NULL. */
const char *cti_verify(const ct_pack *pack);

/* Fills in the rest of a verified pack. False if there is no memory. */
bool cti_derive(ct_pack *pack);
char *cti_allocate_zeros(const ct_allocator *allocator, uint64_t size);

/* Returns what is wrong with one function's code, or NULL. */
const char *cti_verify_code(const ct_pack *pack, uint32_t function);

/* The function whose frame `function` runs on: itself, its outer function, or none. */
static inline uint32_t cti_frame_function(const ct_pack *pack, uint32_t function) {
    return pack->functions[function].flags & CT_FUNCTION_FRAME ? function : pack->functions[function].outer;
}

/* Whether `function` has no frame, takes and gives these many cells, and can run on a frame of `frame`. */
bool cti_is_routine(const ct_pack *pack, uint32_t function, uint32_t frame, uint32_t parameters, uint32_t results);

static inline bool cti_is_id(const ct_pack *pack, Table table, uint64_t id) { return id && id < pack->counts[table]; }

static inline uint32_t cti_width(const ct_pack *pack, uint32_t type) { return pack->types[type].width; }

static inline bool cti_edge_precedes(Edge a, Edge b) {
    return a.time != b.time ? a.time < b.time : a.rank != b.rank ? a.rank < b.rank : a.entry < b.entry;
}

/* Writes the one or two edges of an entry, and returns how many. */
uint32_t cti_entry_edges(const ct_pack *pack, uint32_t entry, ct_time start, ct_time end, Edge edges[2]);

/* Where an instruction came from. Row 0, all zeros, for the library's code and in a stripped pack. */
const PositionRow *cti_position(const ct_pack *pack, uint32_t instruction);

/* Copies the members that the caller's struct has over a zeroed one of ours. False if it has no size. */
bool cti_read_options(void *ours, size_t our_size, const void *theirs);

/* Fills in malloc and free. False if only one of the two functions is set. */
bool cti_complete_allocator(ct_allocator *allocator);

/* Hands out the parts of one block, each a whole number of cache lines. With no `base` it only measures. */
typedef struct Carver {
    char *base;
    uint64_t used;
} Carver;

static inline void *cti_carve(Carver *carver, uint64_t count, size_t size) {
    void *part = carver->base ? carver->base + carver->used : NULL;
    carver->used += (count * size + 127) & ~UINT64_C(127);
    return part;
}

#endif
