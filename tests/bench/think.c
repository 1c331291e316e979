/* Hosts the `think` workload. It uses nothing but cantrip.h and the pack's header. */
#include "think.h"
#include "host.h"

static const unsigned char PACK[] = {
#include "think.bytes"
};

int main(int argc, char **argv) {
    static const ct_id BLACKBOARD[] = {THINK_VARIABLE_THINK_HEALTH, THINK_VARIABLE_THINK_ENERGY,
                                       THINK_VARIABLE_THINK_AMMO,   THINK_VARIABLE_THINK_THREAT,
                                       THINK_VARIABLE_THINK_SCORE,  THINK_VARIABLE_THINK_HALTS};
    Host host = {0};
    read_size(&host, argc, argv, 1, 1);
    uint32_t count = (uint32_t)host.count;
    open_world(&host, PACK, sizeof PACK,
               (ct_world_options){
                   .max_effects = count, .max_tasks = 5 * count, .max_holds = 3 * count, .max_cells = 32 * count});
    for (long u = 0; u < host.count; u++) require(ct_spawn(host.world, THINK_UNIT_AGENT, NULL, &host.units[u]));
    start_clock(&host);
    for (long u = 0; u < host.count; u++) {
        think_part_think start = {(double)(20 + u % 81), (double)(u % 53), (double)(u % 7), (double)(37 * u % 200),
                                  (double)(1 + u % 11)};
        require(ct_attach(host.world, host.units[u], THINK_PART_THINK, &start, sizeof start));
    }
    play(&host);
    for (long u = 0; u < host.count; u++)
        for (size_t i = 0; i < sizeof BLACKBOARD / sizeof *BLACKBOARD; i++)
            fold(&host, variable_of(&host, u, BLACKBOARD[i]));
    return report(&host, "think");
}
