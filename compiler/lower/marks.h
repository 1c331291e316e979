/* Code that is compiled to be watched has MARK instructions in it. This says what each of them stands for. */
#ifndef CANTRIP_MARKS_H
#define CANTRIP_MARKS_H

#include "compiler/check/program.h"
#include "compiler/optimise/ir.h"

typedef enum MarkKind {
    MARK_NODE,   /* a statement, a clip, a state, a graph's node or a declaration is about to run */
    MARK_VALUE,  /* a name, an attribute or a call has been worked out */
    MARK_CHANGE, /* a statement has changed or refused the event that is being asked */
    MARK_END     /* a test or a scenario has run its last statement */
} MarkKind;

/* Where a value lies when its mark is reached. */
typedef struct Sample {
    const Symbol *variable; /* NULL for an expression. A `param` lies nowhere: its `id` is its formula, or 0 */
    uint32_t type;          /* in the pack */
    uint32_t index, depth;  /* a register, or a slot of the frame that many out */
    bool in_slot;
    const ct_value *cells; /* of a constant */
} Sample;

typedef struct Mark {
    MarkKind kind;
    const Node *node; /* NULL for a graph's node */
    const char *name; /* of what it calls or declares, or NULL */
    Span span;
    ARRAY(Sample) samples; /* the variables in sight, nearest first; or the value, and then an attribute's unit */
} Mark;

/* When a clip of a timeline plays. */
typedef struct ClipTimes {
    const Node *clip;
    Span player;        /* of the function that plays its timeline */
    ct_time start, end; /* -1 if it is worked out only as the timeline starts */
} ClipTimes;

typedef struct Marks {
    ARRAY(Mark) list;
    ARRAY(ClipTimes) clips;
    const Function **functions; /* these two by id, less 1 */
    ARRAY(const Type *) types;
} Marks;

/* Whether a skill has a `passive` and nothing to cast. Its start then has no mark. */
bool is_only_passive(const Symbol *skill);

#endif
