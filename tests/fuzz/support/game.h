/* A game that plays any pack at random through all of cantrip.h, and believes all that the header promises it. */
#ifndef GAME_H
#define GAME_H

#include "audit.h"

typedef struct Game {
    ct_world *world;
    uint64_t chance;
    int64_t effort; /* what is left of it. Events and instants use it up, so that a busy fight ends sooner */
    ct_action action;
    ct_effect effect;
    ct_time followed;  /* when the last cast that it followed began */
    bool answers_back; /* its callbacks give inputs */
} Game;

/* It refuses a large block, and fills the rest with bytes that make any index wild. It is for one run at a time. */
ct_allocator fuzzers_allocator(void);
size_t bytes_allocated(void);

/* Small pools and little fuel, so that their ends are met. Those that are `tight` vary with the choice. */
ct_world_options small_world(uint64_t choice, bool is_tight);

/* Listens to the world, and answers its questions. */
void join_game(Game *game, ct_world *world, uint64_t choice);

/* Spawns units, and starts some of the pack's tests, which lead where chance seldom would. */
void populate(Game *game);

ct_unit some_unit(Game *game);
void give_some_input(Game *game);
void press_something(Game *game, ct_unit unit);

/* Stops early if the effort is spent. Returns what ct_advance last did. */
ct_result pass_time(Game *game, ct_time span);

/* Inputs and pauses in turn. */
void play_rounds(Game *game, int rounds);

/* Takes the events that wait, reads all that can be read, and audits the world. */
void look_around(Game *game);

/* A snapshot, a save or a recording. It is empty if it would be very large. */
typedef ct_result Keeping(const ct_world *world, void *buffer, size_t capacity, size_t *size);
Blob keep_game(const Game *game, Keeping *keeping);

/* A load that fails must change nothing. Returns whether the world is now the save's. */
bool load_game(Game *game, Blob save);

#endif
