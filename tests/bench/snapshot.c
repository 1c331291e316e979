/* Times a snapshot and a restore of 100 fighters of `melee`, beside a plain copy of their live bytes. */
#include "fighters.h"
#include "world/world.h" /* only to count those bytes */

enum { FIGHTERS = 100, MOMENTS = 41, REPEATS = 1000, ROOM = 1 << 20 };
enum { COPY, SNAPSHOT, RESTORE, CHECKSUM, SAVE, LOAD, WAYS };

/* The records and cells in use. Free records, timers and the world's own counters are left out. */
static size_t live_bytes(const ct_world *world) {
    const WorldState *state = world->state;
    size_t bytes = state->cells_used * sizeof(ct_value) +
                   state->pools[POOL_UNITS].used * (sizeof(Details) + world->row * sizeof(double));
    for (PoolId pool = 0; pool < POOL_COUNT; pool++) bytes += state->pools[pool].used * cti_record_size(pool);
    return bytes;
}

static double microseconds_of(int way, ct_world *world, size_t *size) {
    static char buffer[ROOM], other[ROOM];
    void *(*volatile copy)(void *, const void *, size_t) = memcpy;
    int rounds = way >= CHECKSUM ? REPEATS / 100 : REPEATS;
    memset(other, way, live_bytes(world)); /* or the system would give one page of zeros for all of it */
    clock_t start = clock();
    for (int round = 0; round < rounds; round++) {
        if (way == COPY) copy(buffer, other, *size = live_bytes(world));
        if (way == SNAPSHOT || way == SAVE) require((way == SAVE ? ct_save : ct_snapshot)(world, buffer, ROOM, size));
        if (way == RESTORE) require(ct_restore(world, buffer, *size));
        if (way == CHECKSUM) ct_checksum(world);
        if (way == LOAD) require(ct_load(world, buffer, *size, NULL));
    }
    return (double)(clock() - start) * 1e6 / CLOCKS_PER_SEC / rounds;
}

static double median(double *values) { return percentile(values, MOMENTS, 50); }

int main(void) {
    static const char *const NAMES[WAYS] = {"copy", "snapshot", "restore", "checksum", "save", "load"};
    static double times[WAYS][MOMENTS], ratios[WAYS][MOMENTS], sizes[WAYS][MOMENTS];
    Host host = {.count = FIGHTERS};
    open_world(&host, PACK, sizeof PACK, (ct_world_options){0});
    set_up(host.world, host.units, FIGHTERS);
    engage(host.world, host.units, FIGHTERS);
    for (int moment = 0; moment < MOMENTS; moment++) {
        size_t size = 0;
        require(ct_advance(host.world, 37 * FRAME));
        for (int way = 0; way < WAYS; way++) {
            times[way][moment] = microseconds_of(way, host.world, &size);
            ratios[way][moment] = times[way][moment] / times[COPY][moment];
            sizes[way][moment] = way == CHECKSUM ? sizeof(uint64_t) : (double)size;
        }
    }
    printf("\nKeeping %d fighters: medians over %d moments of a fight, beside memcpy of their live bytes\n", FIGHTERS,
           MOMENTS);
    for (int way = 0; way < WAYS; way++)
        printf("%-10s%9.1f us (%.2fx)%9.0f bytes\n", NAMES[way], median(times[way]), median(ratios[way]),
               median(sizes[way]));
    close_world(&host);
    ct_pack_destroy(host.pack);
    return 0;
}
