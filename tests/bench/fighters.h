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
        require(ct_set_attribute(world, units[u], MELEE_ATTRIBUTE_ATTACK, (double)(50 + u % 41)));
        require(ct_set_attribute(world, units[u], MELEE_ATTRIBUTE_ARMOUR, (double)(20 + u % 37)));
    }
    for (long i = 0; i < count / STRIDE; i++) {
        melee_buff_warding warding = {start_of(i)};
        if (i % 3 == 0) require(ct_set_attribute(world, units[i * STRIDE], MELEE_ATTRIBUTE_STUN_POWER, 1));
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

/* What the game has been told of. */
typedef struct Shown {
    long long enters, exits, cues;
} Shown;

static inline void count_enter(ct_world *world, const ct_event *event, void *user) {
    count_event(world, event, &((Shown *)user)->enters);
}
static inline void count_exit(ct_world *world, const ct_event *event, void *user) {
    count_event(world, event, &((Shown *)user)->exits);
}

/* Makes the workload's world, with units that are ready to engage. */
static inline void open_melee(Host *host, Shown *shown) {
    uint32_t fighters = (uint32_t)(host->count / STRIDE);
    open_world(host, PACK, sizeof PACK,
               (ct_world_options){.max_skills = (uint32_t)host->count,
                                  .max_effects = 10 * fighters,
                                  .max_tasks = 16 * fighters,
                                  .max_holds = 8 * fighters,
                                  .max_cells = 32 * fighters});
    require(
        ct_on_clip(host->world, MELEE_TRACK_BODY, MELEE_CLIP_ANIMATION,
                   &(ct_clip_callbacks){
                       .size = sizeof(ct_clip_callbacks), .enter = count_enter, .exit = count_exit, .user = shown}));
    require(ct_on_clip(
        host->world, MELEE_TRACK_AUDIO, MELEE_CLIP_SOUND,
        &(ct_clip_callbacks){.size = sizeof(ct_clip_callbacks), .enter = count_event, .user = &shown->cues}));
    set_up(host->world, host->units, host->count);
}

static inline void fold_melee(Host *host, const Shown *shown) {
    for (long u = 0; u < host->count; u++)
        fold(host, value_of(host, u, MELEE_ATTRIBUTE_MAX_HP) - value_of(host, u, MELEE_ATTRIBUTE_HP));
    fold(host, shown->enters);
    fold(host, shown->exits);
    fold(host, shown->cues);
}

#endif
