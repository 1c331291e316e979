/* Plays two worlds of `melee` at once: on two threads that share a pack, or in two processes that each load their own.
 * It prints their checksum, then the milliseconds of the slower by the clock, and those of both in CPU time. */
#include "fighters.h"

#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct Fight {
    long count, frames;
    ct_pack *shared;
    long long checksum;
    double wall, cpu;
} Fight;

static void must(bool is_well, const char *what) {
    if (is_well) return;
    fprintf(stderr, "error: cannot %s\n", what);
    exit(1);
}

static double milliseconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* All that it writes while it is timed is on its own stack, or in its world. */
static void *run_fight(void *user) {
    Fight *fight = user;
    Host host = {.count = fight->count, .frames = fight->frames, .pack = fight->shared};
    Shown shown = {0};
    open_melee(&host, &shown);
    double wall = milliseconds(CLOCK_MONOTONIC), cpu = milliseconds(CLOCK_THREAD_CPUTIME_ID);
    engage(host.world, host.units, host.count);
    play(&host);
    fight->wall = milliseconds(CLOCK_MONOTONIC) - wall;
    fight->cpu = milliseconds(CLOCK_THREAD_CPUTIME_ID) - cpu;
    fold_melee(&host, &shown);
    fight->checksum = host.checksum;
    close_world(&host);
    if (!fight->shared) ct_pack_destroy(host.pack);
    return NULL;
}

static void run_on_threads(Fight fights[2]) {
    pthread_t other;
    require(ct_pack_load(PACK, sizeof PACK, NULL, &fights[0].shared));
    fights[1].shared = fights[0].shared;
    must(!pthread_create(&other, NULL, run_fight, &fights[1]), "start a thread");
    run_fight(&fights[0]);
    must(!pthread_join(other, NULL), "join a thread");
    ct_pack_destroy(fights[0].shared);
}

static void run_in_processes(Fight fights[2]) {
    int ends[2];
    must(!pipe(ends), "make a pipe");
    pid_t other = fork();
    must(other >= 0, "start a process");
    run_fight(&fights[0]);
    if (!other) _exit(write(ends[1], fights, sizeof *fights) != sizeof *fights);
    close(ends[1]);
    must(read(ends[0], &fights[1], sizeof *fights) == sizeof *fights, "hear from the other process");
    waitpid(other, NULL, 0);
}

int main(int argc, char **argv) {
    bool has_threads = argc == 4 && !strcmp(argv[1], "threads");
    if (!has_threads && (argc != 4 || strcmp(argv[1], "processes") != 0)) {
        fprintf(stderr, "usage: %s threads|processes UNITS FRAMES\n", argv[0]);
        return 2;
    }
    Host size = {0};
    read_size(&size, argc - 1, argv + 1, 4, 10);
    Fight fights[2] = {{.count = size.count, .frames = size.frames}, {.count = size.count, .frames = size.frames}};
    (has_threads ? run_on_threads : run_in_processes)(fights);
    must(fights[0].checksum == fights[1].checksum, "get one checksum from both worlds");
    printf("%lld %.1f %.1f\n", fights[0].checksum, fights[fights[1].wall > fights[0].wall].wall,
           fights[0].cpu + fights[1].cpu);
    return 0;
}
