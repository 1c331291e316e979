/* The pack and the world, and how they are replaced while the game runs. Nothing here knows of SDL. */
#ifndef ARENA_FIGHT_H
#define ARENA_FIGHT_H

#include "cantrip.h"

/* All that the game names. An edit may renumber any of them, so they are found afresh in each pack, and the generated
 * header gives only the structs. */
/* clang-format off */
#define EACH_NAME(X)                                                                                   \
    X(UNIT, spellblade) X(PART, challenger) X(TAG, movement)                                           \
    X(ATTRIBUTE, hp) X(ATTRIBUTE, max_hp) X(ATTRIBUTE, mana) X(ATTRIBUTE, max_mana) X(ATTRIBUTE, speed) \
    X(VARIABLE, arena_reach) X(VARIABLE, arena_buttons) X(VARIABLE, vault_keeper)                      \
    X(EVENT, arena_entered) X(EVENT, answered) X(EVENT, vault_won) X(EVENT, called_out)                \
    X(EVENT, took_damage) X(EVENT, healed) X(EVENT, buff_added) X(EVENT, projectile_launched)          \
    X(CLIP, figure) X(CLIP, warning) X(CLIP, glow) X(CLIP, flash) X(CLIP, hint)                        \
    X(CLIP, hitbox) X(CLIP, line) X(CLIP, offer)
/* clang-format on */

typedef struct Ids {
#define MEMBER(KIND, name) ct_id name;
    EACH_NAME(MEMBER)
#undef MEMBER
} Ids;

enum { BUTTONS = 5, REPORT_SIZE = 1024 };

typedef struct Fight {
    ct_pack *pack;
    ct_world *world;
    Ids ids;
    ct_unit hero; /* handles outlive a reload */
    bool is_won;
} Fight;

/* Moves the fight to a new pack, or begins one if `fight` is all zeros. `report` gets a line for each thing that did
 * not carry over. On false it gets the reason instead, and the fight is as it was. */
bool fight_load(Fight *fight, const void *bytes, size_t size, uint64_t seed, char report[REPORT_SIZE]);

/* Begins again with the same pack. On an error, the fight is as it was. */
ct_result fight_restart(Fight *fight, uint64_t seed);

void fight_close(Fight *fight);

/* These give zero if there is none. */
double fight_number(const Fight *fight, ct_unit unit, ct_id attribute);
ct_unit fight_boss(const Fight *fight);
ct_id fight_skill(const Fight *fight, int button);

/* Walks the hero along a direction, or with zero stops. */
void fight_walk(const Fight *fight, ct_vec along);

/* Takes one of the dialogue's offers, counted from 0, or goes past its line. */
void fight_answer(const Fight *fight, int choice);

#endif
