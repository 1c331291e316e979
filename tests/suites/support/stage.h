/* The fixture of the C API's suites: a world of content/embedding.skill, with a hero and a foe. */
#ifndef STAGE_H
#define STAGE_H

#include "recording.h"

typedef struct Stage {
    ct_pack *pack;
    ct_world *world;
    ct_unit hero, foe;
    Recording heard;
    Ledger ledger; /* the world's allocator */
} Stage;

/* The one stage. A test that runs with ON_STAGE finds it fresh, and fails if its world leaks. */
extern Stage stage;

int open_theatre(void **state);
int close_theatre(void **state);
int set_stage(void **state);
int clear_stage(void **state);
#define ON_STAGE(test) cmocka_unit_test_setup_teardown(test, set_stage, clear_stage)
#define STAGE_TEST(name) static void name(void **state __attribute__((unused)))

/* Starts again, with other options. */
void reset_stage(ct_world_options options);

#define ID(KIND, name) id_of(stage.pack, CT_KIND_##KIND, #name)
#define FRAME (CT_SECOND / 30)

ct_unit spawn_on_team(ct_id kind, int32_t team);
double value_of(ct_unit unit, ct_id attribute);
uint32_t stacks_of(ct_unit unit, ct_id buff);

/* The hero presses a button, or is given a buff. */
ct_result press(ct_id skill);
ct_result give(ct_id buff);

/* Records one type of event in `heard`, by callback. */
void hear(ct_event_type type, ct_id kind);

#endif
