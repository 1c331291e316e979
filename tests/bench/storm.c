/* Hosts the `storm` workload. It uses nothing but cantrip.h and the pack's header. */
#include "storm.h"
#include "host.h"

static const unsigned char PACK[] = {
#include "storm.bytes"
};

enum { CASTER_STRIDE = 10 };

static void set_up(const Host *host) {
    long width = 1;
    while (width * width < host->count) width++;
    for (long u = 0; u < host->count; u++) {
        long row = u / width;
        ct_spawn_options options = {.size = sizeof options,
                                    .team = (int32_t)(u / 3 % 2),
                                    .position = {(double)(4 * (u % width) + u % 3), 0, (double)(4 * row + u % 7 % 4)}};
        require(ct_spawn(host->world, u % CASTER_STRIDE ? STORM_UNIT_SOLDIER : STORM_UNIT_STORMCALLER, &options,
                         &host->units[u]));
        require(ct_set_attribute(host->world, host->units[u], STORM_ATTRIBUTE_ATTACK, (double)(50 + u % 41)));
        require(ct_set_attribute(host->world, host->units[u], STORM_ATTRIBUTE_ARMOUR, (double)(20 + u % 37)));
        require(ct_set_attribute(host->world, host->units[u], STORM_ATTRIBUTE_SERIAL, (double)u));
    }
}

int main(int argc, char **argv) {
    Host host = {0};
    long long casts = 0, pulses = 0;
    read_size(&host, argc, argv, 1, 1);
    open_world(&host, PACK, sizeof PACK, (ct_world_options){0});
    require(ct_on_event(host.world, CT_EVENT_NOTICE, STORM_EVENT_CAST_STARTED, count_event, &casts));
    require(ct_on_event(host.world, CT_EVENT_NOTICE, STORM_EVENT_FIELD_PULSED, count_event, &pulses));
    set_up(&host);
    start_clock(&host);
    for (long u = 0; u < host.count; u += CASTER_STRIDE) {
        storm_buff_storming storming = {u / CASTER_STRIDE % 60 * FRAME};
        give(host.world, host.units[u], STORM_BUFF_STORMING, &storming, sizeof storming);
    }
    play(&host);
    for (long u = 0; u < host.count; u++)
        fold(&host, value_of(&host, u, STORM_ATTRIBUTE_MAX_HP) - value_of(&host, u, STORM_ATTRIBUTE_HP));
    fold(&host, casts);
    fold(&host, pulses);
    return report(&host, "storm");
}
