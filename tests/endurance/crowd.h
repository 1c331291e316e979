/* A game that keeps units of every kind fighting at random, and checks that whatever begins also ends. */
#ifndef CROWD_H
#define CROWD_H

#include "tests/suites/support/player.h"

enum { MOST_OPEN = 4096, PAIRS = 5 };

typedef struct Crowd {
    Player player;
    uint64_t open[MOST_OPEN]; /* the ids of the clips that have entered and not exited */
    uint32_t open_count;
    ct_id begins[PAIRS], ends[PAIRS]; /* notices that come in pairs */
    int64_t unended[PAIRS];
    ct_id died;
    uint64_t enters, casts, deaths, heard; /* the last is a hash of all events */
    const char *awaited_fault;             /* a part of its text */
    uint64_t awaited_faults;
    bool may_miss_events;
} Crowd;

/* Listens to a world, which is new or is about to load the crowd's save. */
void lead_crowd_to(Crowd *crowd, const ct_pack *pack, ct_world *world);

/* Gives an input and lets some time pass. Returns CT_ERROR_MEMORY if any call did, and otherwise CT_OK. */
ct_result stir_crowd(Crowd *crowd);

/* Despawns every unit, and waits for what they have launched. */
void disperse_crowd(Crowd *crowd);

void expect_all_ended(const Crowd *crowd);

#endif
