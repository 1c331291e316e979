/* Hosts the `melee` workload, or with a STRIDE of 100, `idle`. It uses nothing but cantrip.h and the pack's header. */
#include "fighters.h"

int main(int argc, char **argv) {
    Host host = {0};
    Shown shown = {0};
    read_size(&host, argc, argv, 4L * STRIDE, 10);
    open_melee(&host, &shown);
    start_clock(&host);
    engage(host.world, host.units, host.count / STRIDE);
    play(&host);
    fold_melee(&host, &shown);
    return report(&host, STRIDE == 1 ? "melee" : "idle");
}
