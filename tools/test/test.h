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
    uint64_t *counts; /* by mark */
} Coverage;

Watcher count_mark; /* its user is the Coverage */
void print_coverage(Arena *arena, const Project *project, const Coverage *coverage);
Status write_lcov(Arena *arena, const char *path, const Project *project, const Coverage *coverage);

#endif
