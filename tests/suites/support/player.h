/* A game that gives seeded, random inputs to a world of any pack. */
#ifndef PLAYER_H
#define PLAYER_H

#include "suite.h"

enum { PLAYER_UNITS = 6 };

/* What the suites play: one of the core, and one of the combat kit. */
#define BRAWL "tests/suites/content/brawl.skill"
#define SKIRMISH "tests/suites/content/skirmish.skill"
#define COUNCIL "tests/suites/content/council.skill"

typedef struct Player {
    const ct_pack *pack;
    ct_world *world;
    Dice dice;
    ct_unit units[PLAYER_UNITS];
    ct_action action; /* the latest to start */
    bool follows;     /* it also follows a server, so events may bear earlier times */
} Player;

/* Answers the pack's queries, and spawns units of its first kind on two teams. */
void join_world(Player *player, const ct_pack *pack, ct_world *world, uint64_t seed);

/* Goes on with the same units in another world, which is to load a save. */
void move_to_world(Player *player, const ct_pack *pack, ct_world *world);

ct_id random_id(Player *player, ct_kind kind);
ct_result replace_unit(Player *player, size_t index, ct_id kind);
ct_result give_random_input(Player *player);

/* The time until the next input: often none, or a whole number of frames, so that inputs meet other things. */
ct_time random_pause(Player *player);

#endif
