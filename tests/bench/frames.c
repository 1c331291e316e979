/* Times each frame of `melee`. It prints the checksum, then the mean, the 99th percentile and the worst, in
 * microseconds.
 *
 * Every run is the same fight, so a frame's median over a few runs keeps its own cost and drops the machine's hiccups.
 */
#include "fighters.h"

enum { RUNS = 3 };

static double cpu_microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void time_frames(Host *host, double (*times)[RUNS], int run) {
    Shown shown = {0};
    open_melee(host, &shown);
    for (long frame = 0; frame < host->frames; frame++) {
        double start = cpu_microseconds();
        if (frame)
            require(ct_advance(host->world, FRAME));
        else
            engage(host->world, host->units, host->count);
        times[frame][run] = cpu_microseconds() - start;
    }
    host->checksum = 0;
    fold_melee(host, &shown);
    close_world(host);
}

int main(int argc, char **argv) {
    Host host = {0};
    read_size(&host, argc, argv, 4, 10);
    size_t frames = (size_t)host.frames;
    double(*times)[RUNS] = calloc(frames, sizeof *times), *medians = calloc(frames, sizeof *medians), sum = 0;
    require(times && medians ? CT_OK : CT_ERROR_MEMORY);
    for (int run = 0; run < RUNS; run++) time_frames(&host, times, run);
    for (size_t frame = 0; frame < frames; frame++) sum += medians[frame] = percentile(times[frame], RUNS, 50);
    double slow = percentile(medians, frames, 99), worst = percentile(medians, frames, 100);
    printf("%lld %.1f %.1f %.1f\n", host.checksum, sum / (double)frames, slow, worst);
    free(times);
    free(medians);
    ct_pack_destroy(host.pack);
    return 0;
}
