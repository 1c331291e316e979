/* `cantrip frames`: what is seen when a skill is cast with nothing in its way. */
#ifndef CANTRIP_FRAMES_H
#define CANTRIP_FRAMES_H

#include "compiler/lower/marks.h"
#include "tools/tool.h"

/* All but a cancel make frames active. A move has only the last of those that it does at all. */
typedef enum Deed { DEED_NONE, DEED_BUFF, DEED_STRIKE, DEED_HITBOX, DEED_CANCEL } Deed;

typedef struct Window {
    Deed deed;
    ct_time start, end; /* the end is -1 while it is open */
    uint64_t id;
    const char *into;
} Window;

/* A whole cast, or one of the timelines that it plays in turn. Times are the world's, and -1 if they never came. */
typedef struct Move {
    const Node *timeline; /* the statement that plays it, unless it is a whole cast */
    ct_time start, commit, end;
    double frame_rate;     /* of its first timeline, or else the project's */
    ARRAY(Window) windows; /* by their starts */
} Move;

typedef ARRAY(Move) Moves;

/* The project, compiled with marks and with `set_stage` as its editor. */
typedef struct Stage {
    Arena *arena;
    const Project *project;
    const Program *program;
    const Marks *marks;
    const ct_pack *pack;
    uint32_t level;
} Stage;

void set_stage(void *context, Program *program, Nodes *trees);

/* The last is held, and pressed again as each cast ends, for as long as that brings new timelines. */
typedef enum Button { BUTTON_TAPPED, BUTTON_HELD, BUTTON_REPEATED } Button;

typedef struct Rehearsal {
    Moves moves;      /* one for each timeline if the button is repeated, and otherwise just one */
    const char *note; /* on what went wrong, or NULL */
} Rehearsal;

Rehearsal rehearse(const Stage *stage, ct_id skill, Button button);

#endif
