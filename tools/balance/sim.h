/* `cantrip sim`: what a fight measures, how those measures add up, and what is varied between batches. */
#ifndef CANTRIP_SIM_H
#define CANTRIP_SIM_H

#include "compiler/check/program.h"
#include "tools/tool.h"

/* ---- statistics.c ---- */

/* In the order in which they are reported. */
typedef enum Measure {
    MEASURE_WIN_RATE,
    MEASURE_DRAW_RATE,
    MEASURE_UNFINISHED_RATE,
    MEASURE_FAILURE_RATE,
    MEASURE_DURATION,
    MEASURE_TIME_TO_KILL,
    MEASURE_DAMAGE,
    MEASURE_CASTS,
    MEASURE_UPTIME,
    MEASURE_PRESENCE /* not reported: it counts the runs in which there was such a unit */
} Measure;

static inline bool is_rate(Measure measure) { return measure < MEASURE_DURATION; }

/* What is measured. The parts that do not apply are 0. */
typedef struct Subject {
    uint32_t measure;
    int32_t team;
    ct_id unit, skill, buff;
} Subject;

/* Of one value from each of some runs. */
typedef struct Tally {
    Subject subject;
    double count, mean, squares; /* the last is the sum of squared distances from the mean */
} Tally;

typedef struct Tallies {
    Arena *arena;
    Map places; /* by subject, from 1 */
    ARRAY(Tally) list;
} Tallies;

/* It moves when the next is added. */
Tally *tally_of(Tallies *tallies, Subject subject);
void merge_tally(Tally *into, Tally other);

typedef struct Interval {
    double low, high;
    bool is_known;
} Interval;

/* The 95% confidence interval of the mean: Wilson's for a rate, and otherwise Student's. */
Interval interval_of(const Tally *tally);

/* ---- bout.c ---- */

typedef struct Batch {
    const Project *project;
    const ct_pack *pack;
    const Program *program;
    uint32_t script;
    ct_time limit;
} Batch;

/* One thread's world, whose memory serves for one fight after another. */
typedef struct Ring {
    void *memory;
    size_t size;
} Ring;

/* Plays one fight and adds what it measures. Returns the fault that spoiled it, in the tallies' arena, or NULL. */
const char *play_bout(const Batch *batch, Ring *ring, uint64_t seed, Tallies *tallies);
void close_ring(Ring *ring);

/* ---- sweep.c ---- */

extern const Option SWEEP_OPTION;

typedef struct Sweep {
    const char *name;
    Texts values;
    uint32_t at; /* the value in force */
} Sweep;

typedef ARRAY(Sweep) Sweeps;

/* `points` is how many combinations there are. */
Status read_sweeps(const Call *call, Sweeps *sweeps, uint32_t *points);
void choose_point(const Sweeps *sweeps, uint32_t point);
TreeEditor sweep_editor(Sweeps *sweeps);

/* ---- report.c ---- */

typedef struct Finding {
    uint32_t point;
    Tally tally;
    const char *unit, *skill, *buff; /* or NULL */
} Finding;

typedef struct Report {
    const char *scenario;
    uint64_t runs;
    Sweeps sweeps;
    uint32_t points;
    /* Each point has a pack with ids of its own, so subjects here hold numbers of names instead, from 1. */
    Texts names;
    Map numbers;
    Tallies subjects; /* of all points */
    ARRAY(Tallies) by_point;
    ARRAY(Finding) rows;
} Report;

void add_point(Arena *arena, Report *report, const ct_pack *pack, const Tallies *tallies);
void print_report(Arena *arena, Report *report, const char *format);

#endif
