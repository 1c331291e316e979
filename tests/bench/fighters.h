/* The fighters of `melee`, for the programs that measure them. */
#ifndef CANTRIP_BENCH_FIGHTERS_H
#define CANTRIP_BENCH_FIGHTERS_H

#include "host.h"
#include "melee.h"

static const unsigned char PACK[] = {
#include "melee.bytes"
};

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

static void engage(ct_world *world, const ct_unit *units, long fighters) {
    for (long i = 0; i < fighters; i++) {
        melee_buff_engaged engaged = {units[(1009LL * i + 2) % fighters * STRIDE], start_of(i)};
        give(world, units[i * STRIDE], MELEE_BUFF_ENGAGED, &engaged, sizeof engaged);
    }
}

#endif
