/* The reports of `cantrip test`. */
#ifndef CANTRIP_TEST_H
#define CANTRIP_TEST_H

#include "compiler/lower/marks.h"
#include "tools/tool.h"

/* ---- junit.c ---- */

typedef struct Result {
    const char *name, *failure; /* the second is NULL if it passed */
    const char *file;
    uint32_t line; /* or 0 */
    double seconds;
} Result;

typedef ARRAY(Result) Results;

/* A project with errors is reported as one case that could not run. */
Status write_junit(Arena *arena, const char *path, Results results, const Diagnostics *diagnostics);

/* ---- coverage.c ---- */

typedef struct Coverage {
    Marks marks;
    Nodes trees;
    ct_pack *pack;    /* with the marks. The tests' verdicts come from the one without */
    uint64_t *counts; /* by mark */
} Coverage;

/* Compiles a sound project again. The caller destroys the pack. */
Status begin_coverage(const Call *call, Project *project, Coverage *coverage);

/* Adds what a test runs, from the making of its world to its end. */
void measure_coverage(const Coverage *coverage, const PlaySettings *settings, uint32_t script);
void print_coverage(Arena *arena, const Coverage *coverage);
Status write_lcov(Arena *arena, const char *path, const Coverage *coverage);

#endif
