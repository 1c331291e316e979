/* What the hosts of the workloads share: their arguments, their clock, and the line that they print. */
#ifndef CANTRIP_BENCH_HOST_H
#define CANTRIP_BENCH_HOST_H

#include "cantrip.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define FRAME (CT_SECOND / 30)

typedef struct Host {
    long count, frames, last_allocation;
    long long allocations, checksum;
    ct_pack *pack;
    ct_world *world;
    ct_unit *units;
    clock_t start;
    double ms;
} Host;

static inline void require(ct_result result) {
    if (result == CT_OK) return;
    fprintf(stderr, "error: %s\n", ct_result_text(result));
    exit(1);
}

static inline void *allocate(void *user, size_t size) {
    ((Host *)user)->allocations++;
    return malloc(size);
}

static inline void release(void *user, void *memory, size_t size) {
    (void)user, (void)size;
    free(memory);
}

/* A callback whose `user` is a count. */
static inline void count_event(ct_world *world, const ct_event *event, void *user) {
    (void)world, (void)event, ++*(long long *)user;
}

static inline void read_size(Host *host, int argc, char **argv, long unit_multiple, long frame_multiple) {
    host->count = argc == 3 ? strtol(argv[1], NULL, 10) : 0;
    host->frames = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    if (host->count > 0 && host->count <= 10000000 && host->frames > 0 && host->count % unit_multiple == 0 &&
        host->frames % frame_multiple == 0)
        return;
    fprintf(stderr, "usage: %s UNITS FRAMES (multiples of %ld and %ld)\n", argv[0], unit_multiple, frame_multiple);
    exit(2);
}

/* It loads the pack, unless the host has been given one. */
static inline void open_world(Host *host, const unsigned char *pack, size_t size, ct_world_options options) {
    options.size = sizeof options;
    options.allocator = (ct_allocator){allocate, release, host};
    options.max_units = (uint32_t)host->count;
    if (!host->pack) require(ct_pack_load(pack, size, NULL, &host->pack));
    require(ct_world_create(host->pack, &options, &host->world));
    host->units = calloc((size_t)host->count, sizeof *host->units);
    require(host->units ? CT_OK : CT_ERROR_MEMORY);
}

static inline void give(ct_world *world, ct_unit unit, ct_id buff, const void *arguments, size_t size) {
    ct_apply_options options = {.size = sizeof options, .source = unit, .arguments = arguments, .arguments_size = size};
    require(ct_apply(world, unit, buff, &options));
}

/* What the host does between this and `play` is frame 0. */
static inline void start_clock(Host *host) { host->start = clock(); }

static inline void play(Host *host) {
    for (long frame = 1; frame < host->frames; frame++) {
        long long before = host->allocations;
        require(ct_advance(host->world, FRAME));
        if (host->allocations != before) host->last_allocation = frame;
    }
    host->ms = (double)(clock() - host->start) * 1000 / CLOCKS_PER_SEC;
}

static inline void fold(Host *host, long long value) {
    host->checksum = (host->checksum * 1000003 + value) % 1000000007;
}

static inline long long value_of(const Host *host, long unit, ct_id attribute) {
    double value;
    require(ct_get_attribute(host->world, host->units[unit], attribute, &value));
    return (long long)value;
}

static inline long long variable_of(const Host *host, long unit, ct_id variable) {
    double value;
    require(ct_get_variable(host->world, host->units[unit], variable, &value, sizeof value));
    return (long long)value;
}

static inline int compare_numbers(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The least of the values that so many in a hundred do not exceed. It sorts them. */
static inline double percentile(double *values, size_t count, size_t percent) {
    qsort(values, count, sizeof *values, compare_numbers);
    return values[(count * percent + 99) / 100 - 1];
}

static inline void close_world(Host *host) {
    free(host->units);
    ct_world_destroy(host->world);
}

static inline int report(Host *host, const char *workload) {
    printf("workload=%s units=%ld frames=%ld checksum=%lld ms=%.2f\n", workload, host->count, host->frames,
           host->checksum, host->ms);
    if (getenv("REPORT_ALLOCATIONS"))
        printf("allocations=%lld last_frame=%ld\n", host->allocations, host->last_allocation);
    close_world(host);
    ct_pack_destroy(host->pack);
    return 0;
}

#endif
