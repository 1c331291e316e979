/* Hosts the `melee` workload, or with a STRIDE of 100, `idle`. It uses nothing but cantrip.h and the pack's header. */
#include "melee.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static const unsigned char PACK[] = {
#include "melee.bytes"
};

static const ct_time FRAME = CT_SECOND / 30;

typedef struct Counts {
    long long enters, exits, cues, allocations;
} Counts;

static void require(ct_result result) {
    if (result == CT_OK) return;
    fprintf(stderr, "error: %s\n", ct_result_text(result));
    exit(1);
}

static void *allocate(void *user, size_t size) {
    ((Counts *)user)->allocations++;
    return malloc(size);
}

static void release(void *user, void *memory, size_t size) {
    (void)user, (void)size;
    free(memory);
}

static void count_enter(ct_world *world, const ct_event *event, void *user) {
    (void)world, (void)event, ((Counts *)user)->enters++;
}
static void count_exit(ct_world *world, const ct_event *event, void *user) {
    (void)world, (void)event, ((Counts *)user)->exits++;
}
static void count_cue(ct_world *world, const ct_event *event, void *user) {
    (void)world, (void)event, ((Counts *)user)->cues++;
}

static void give(ct_world *world, ct_unit unit, ct_id buff, const void *arguments, size_t size) {
    ct_apply_options options = {.size = sizeof options, .source = unit, .arguments = arguments, .arguments_size = size};
    require(ct_apply(world, unit, buff, &options));
}

static ct_time start_of(long fighter) { return (fighter % 4 * 5 / 2 + 10 * (fighter / 4 % 7)) * FRAME; }

static void set_up(ct_world *world, ct_unit *units, long count) {
    for (long u = 0; u < count; u++) {
        require(ct_spawn(world, MELEE_UNIT_FIGHTER, NULL, &units[u]));
        require(ct_set(world, units[u], MELEE_ATTRIBUTE_ATTACK, (double)(50 + u % 41)));
        require(ct_set(world, units[u], MELEE_ATTRIBUTE_ARMOUR, (double)(20 + u % 37)));
    }
    for (long i = 0; i < count / STRIDE; i++) {
        melee_buff_warding warding = {start_of(i)};
        if (i % 3 == 0) require(ct_set(world, units[i * STRIDE], MELEE_ATTRIBUTE_STUN_POWER, 1));
        if (i % 11 < 3) give(world, units[i * STRIDE], MELEE_BUFF_THORNS, NULL, 0);
        if (i % 13 < 4) give(world, units[i * STRIDE], MELEE_BUFF_WARDING, &warding, sizeof warding);
    }
}

/* Some fighters open at once, so this is frame 0 of the simulation. */
static void engage(ct_world *world, const ct_unit *units, long fighters) {
    for (long i = 0; i < fighters; i++) {
        melee_buff_engaged engaged = {units[(1009LL * i + 2) % fighters * STRIDE], start_of(i)};
        give(world, units[i * STRIDE], MELEE_BUFF_ENGAGED, &engaged, sizeof engaged);
    }
}

static long long fold(long long checksum, long long value) { return (checksum * 1000003 + value) % 1000000007; }

static long long checksum_of(const ct_world *world, const ct_unit *units, long count, const Counts *counts) {
    long long checksum = 0;
    for (long u = 0; u < count; u++) {
        double most, left;
        require(ct_get(world, units[u], MELEE_ATTRIBUTE_MAX_HP, &most));
        require(ct_get(world, units[u], MELEE_ATTRIBUTE_HP, &left));
        checksum = fold(checksum, (long long)(most - left));
    }
    return fold(fold(fold(checksum, counts->enters), counts->exits), counts->cues);
}

int main(int argc, char **argv) {
    long count = argc == 3 ? strtol(argv[1], NULL, 10) : 0, frames = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    if (count < 1 || count > 10000000 || frames < 1 || count % (4L * STRIDE) || frames % 10) {
        fprintf(stderr, "usage: %s UNITS FRAMES (multiples of %d and 10)\n", argv[0], 4 * STRIDE);
        return 2;
    }
    Counts counts = {0};
    uint32_t fighters = (uint32_t)(count / STRIDE);
    ct_world_options options = {.size = sizeof options,
                                .allocator = {allocate, release, &counts},
                                .max_units = (uint32_t)count,
                                .max_skills = (uint32_t)count,
                                .max_effects = 10 * fighters,
                                .max_tasks = 16 * fighters,
                                .max_holds = 8 * fighters,
                                .max_cells = 32 * fighters};
    ct_pack *pack;
    ct_world *world;
    require(ct_pack_load(PACK, sizeof PACK, NULL, &pack));
    require(ct_world_create(pack, &options, &world));
    require(ct_on_clip(world, MELEE_TRACK_BODY, MELEE_CLIP_ANIMATION,
                       &(ct_clip_callbacks){sizeof(ct_clip_callbacks), count_enter, NULL, count_exit, &counts}));
    require(ct_on_clip(world, MELEE_TRACK_AUDIO, MELEE_CLIP_SOUND,
                       &(ct_clip_callbacks){sizeof(ct_clip_callbacks), count_cue, NULL, NULL, &counts}));
    ct_unit *units = calloc((size_t)count, sizeof *units);
    require(units ? CT_OK : CT_ERROR_MEMORY);
    set_up(world, units, count);

    long last_allocation = 0;
    clock_t start = clock();
    engage(world, units, fighters);
    for (long frame = 1; frame < frames; frame++) {
        long long before = counts.allocations;
        require(ct_advance(world, FRAME));
        if (counts.allocations != before) last_allocation = frame;
    }
    double ms = (double)(clock() - start) * 1000 / CLOCKS_PER_SEC;

    printf("workload=%s units=%ld frames=%ld checksum=%lld ms=%.2f\n", STRIDE == 1 ? "melee" : "idle", count, frames,
           checksum_of(world, units, count, &counts), ms);
    if (getenv("REPORT_ALLOCATIONS")) printf("allocations=%lld last_frame=%ld\n", counts.allocations, last_allocation);
    free(units);
    ct_world_destroy(world);
    ct_pack_destroy(pack);
    return 0;
}
