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

typedef struct Score {
    const Edge *edges; /* in order; NULL if some time is computed, and the order is found while playing */
    uint32_t edge_count;
    bool persists;
} Score;

enum StateTrait { STATE_BLOCKS = 1, STATE_IN_SUPPRESSION = 2 };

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
    Instruction *code;
    ct_value *constants;
    Score *scores;
    uint8_t *relation_table; /* a Relation at [arriving * states + present] */
    uint8_t *state_traits;
};

/* Returns what is wrong with a pack whose tables have been read, or NULL. */
const char *cti_verify(const ct_pack *pack);

/* The same, for one function's code. */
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

/* Hands out the aligned parts of one block. With no `base` it only measures. */
typedef struct Carver {
    char *base;
    uint64_t used;
} Carver;

static inline void *cti_carve(Carver *carver, uint64_t count, size_t size) {
    void *part = carver->base ? carver->base + carver->used : NULL;
    carver->used += (count * size + 15) & ~UINT64_C(15);
    return part;
}

#endif
