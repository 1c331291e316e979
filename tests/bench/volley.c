/* Hosts the `volley` workload. The ground grows with the units, so each projectile has as many about it at any size. */
#include "volley.h"
#include "host.h"

static const unsigned char PACK[] = {
#include "volley.bytes"
};

enum { ARCHER_STRIDE = 5, MARCHER_STRIDE = 4 };

static void set_up(const Host *host) {
    long width = 1;
    while (width * width < host->count) width++;
    for (long u = 0; u < host->count; u++) {
        long row = u / width;
        ct_spawn_options options = {.size = sizeof options,
                                    .team = (int32_t)(u / 3 % 2),
                                    .position = {(double)(4 * (u % width) + u % 3), 0, (double)(4 * row + u % 7 % 4)}};
        require(ct_spawn(host->world, u % ARCHER_STRIDE ? VOLLEY_UNIT_SOLDIER : VOLLEY_UNIT_ARCHER, &options,
                         &host->units[u]));
        require(ct_set_attribute(host->world, host->units[u], VOLLEY_ATTRIBUTE_ATTACK, (double)(6 * (5 + u % 11))));
        if (u % MARCHER_STRIDE == 0)
            require(ct_set_velocity(host->world, host->units[u], (ct_vec){(double)(u % 3 - 1), 0, 1}));
    }
}

int main(int argc, char **argv) {
    Host host = {0};
    long long launched = 0, ended = 0, lost = 0;
    read_size(&host, argc, argv, 1, 1);
    open_world(&host, PACK, sizeof PACK, (ct_world_options){0});
    require(ct_on_event(host.world, CT_EVENT_NOTICE, VOLLEY_EVENT_PROJECTILE_LAUNCHED, count_event, &launched));
    require(ct_on_event(host.world, CT_EVENT_NOTICE, VOLLEY_EVENT_PROJECTILE_ENDED, count_event, &ended));
    set_up(&host);
    start_clock(&host);
    for (long u = 0; u < host.count; u += ARCHER_STRIDE) {
        volley_buff_shooting shooting = {u / ARCHER_STRIDE % 6 * FRAME};
        give(host.world, host.units[u], VOLLEY_BUFF_SHOOTING, &shooting, sizeof shooting);
    }
    play(&host);
    for (long u = 0; u < host.count; u++) {
        long long wounds = value_of(&host, u, VOLLEY_ATTRIBUTE_MAX_HP) - value_of(&host, u, VOLLEY_ATTRIBUTE_HP);
        fold(&host, wounds);
        lost += wounds;
    }
    printf("launched=%lld flying=%lld damage=%lld\n", launched, launched - ended, lost);
    return report(&host, "volley");
}
