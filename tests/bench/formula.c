/* Hosts the `formula` workload. It uses nothing but cantrip.h and the pack's header. */
#include "formula.h"
#include "host.h"

static const unsigned char PACK[] = {
#include "formula.bytes"
};

static void set_up(const Host *host, long u) {
    const struct {
        ct_id attribute;
        long value;
    } stats[] = {{FORMULA_ATTRIBUTE_ATTACK, 50 + u % 41}, {FORMULA_ATTRIBUTE_ARMOUR, 20 + u % 37},
                 {FORMULA_ATTRIBUTE_PIERCE, u % 43},      {FORMULA_ATTRIBUTE_RANK, 1 + u % 29},
                 {FORMULA_ATTRIBUTE_CRIT, 5 + u % 23},    {FORMULA_ATTRIBUTE_DODGE, u % 13},
                 {FORMULA_ATTRIBUTE_ELEMENT, u % 3}};
    for (size_t i = 0; i < sizeof stats / sizeof *stats; i++)
        require(ct_set_attribute(host->world, host->units[u], stats[i].attribute, (double)stats[i].value));
    require(ct_set_variable(host->world, host->units[u], FORMULA_VARIABLE_DUELLIST_NEXT,
                            &host->units[(u + 1) % host->count], sizeof(ct_unit)));
}

int main(int argc, char **argv) {
    Host host = {0};
    read_size(&host, argc, argv, 1, 1);
    uint32_t count = (uint32_t)host.count;
    open_world(&host, PACK, sizeof PACK,
               (ct_world_options){
                   .max_effects = 2 * count, .max_tasks = 5 * count, .max_holds = 3 * count, .max_cells = 16 * count});
    for (long u = 0; u < host.count; u++) require(ct_spawn(host.world, FORMULA_UNIT_DUELLIST, NULL, &host.units[u]));
    for (long u = 0; u < host.count; u++) set_up(&host, u);
    start_clock(&host);
    for (long u = 0; u < host.count; u++) require(ct_attach(host.world, host.units[u], FORMULA_PART_STRIKING, NULL, 0));
    play(&host);
    for (long u = 0; u < host.count; u++) fold(&host, variable_of(&host, u, FORMULA_VARIABLE_STRIKING_DEALT));
    return report(&host, "formula");
}
