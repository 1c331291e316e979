/* Prints the nanoseconds that it takes to apply a buff, as the median over some rounds.
 *
 * The pack has the buffs kind_0, kind_1 and so on, and a kind's design is its number mod 10. In a round each unit gets
 * four designs, which are the same whatever the pack. Which kind of that design it gets is drawn from those in use:
 * all, or ten that lie evenly through the pack. */
#include "host.h"

#include <string.h>

enum { UNITS = 500, BUFFS_A_UNIT = 4, APPLIED = UNITS * BUFFS_A_UNIT, DESIGNS = 10 };
enum { MOST_KINDS = 10000, MOST_ROUNDS = 1000, ROOM = 1 << 25 };

static ct_id kinds[MOST_KINDS];

static long find_kinds(const ct_pack *pack) {
    long count = 0;
    for (ct_id id = 1; id <= ct_count(pack, CT_KIND_BUFF); id++) {
        const char *name = ct_name(pack, CT_KIND_BUFF, id);
        long number = strncmp(name, "kind_", 5) ? -1 : strtol(name + 5, NULL, 10);
        if (number >= 0 && number < MOST_KINDS) kinds[number] = id, count++;
    }
    return count;
}

static void draw(ct_id *drawn, long count, long used, uint64_t *dice) {
    for (long i = 0; i < APPLIED; i++) {
        *dice = *dice * UINT64_C(6364136223846793005) + 1;
        long design = i % DESIGNS, variants = count / DESIGNS;
        long variant = used == DESIGNS ? design * variants / DESIGNS : (long)(*dice >> 33) % variants;
        drawn[i] = kinds[variant * DESIGNS + design];
    }
}

static double time_round(const Host *host, const ct_id *drawn) {
    struct timespec start, end;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    for (long i = 0; i < APPLIED; i++) give(host->world, host->units[i / BUFFS_A_UNIT], drawn[i], NULL, 0);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    for (long i = 0; i < APPLIED; i++) require(ct_remove(host->world, host->units[i / BUFFS_A_UNIT], drawn[i]));
    require(ct_advance(host->world, FRAME));
    return ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) / APPLIED;
}

static int usage(void) {
    fprintf(stderr, "usage: buffs PACK KINDS_IN_USE ROUNDS (10 kinds or all, and at most %d rounds)\n", MOST_ROUNDS);
    return 2;
}

int main(int argc, char **argv) {
    static unsigned char bytes[ROOM];
    static double times[MOST_ROUNDS];
    FILE *file = argc == 4 ? fopen(argv[1], "rb") : NULL;
    if (!file) return usage();
    size_t size = fread(bytes, 1, ROOM, file);
    fclose(file);
    Host host = {.count = UNITS};
    open_world(&host, bytes, size, (ct_world_options){0});
    long count = find_kinds(host.pack), used = strtol(argv[2], NULL, 10), rounds = strtol(argv[3], NULL, 10);
    bool is_sound = count >= DESIGNS && (used == DESIGNS || used == count) && rounds > 0 && rounds <= MOST_ROUNDS;
    if (is_sound) {
        ct_id dummy = ct_find(host.pack, CT_KIND_UNIT, "dummy"), drawn[APPLIED];
        for (long u = 0; u < UNITS; u++) require(ct_spawn(host.world, dummy, NULL, &host.units[u]));
        uint64_t dice = 1;
        for (long round = 0; round < rounds; round++) {
            draw(drawn, count, used, &dice);
            times[round] = time_round(&host, drawn);
        }
        printf("%.1f\n", percentile(times, (size_t)rounds, 50));
    }
    close_world(&host);
    ct_pack_destroy(host.pack);
    return is_sound ? 0 : usage();
}
