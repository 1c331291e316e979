/* The grammar from which random programs are written. */
#ifndef PHRASES_H
#define PHRASES_H

#include <stddef.h>

/* What a place in a program may do. A handler may do less than what raises its event, so that every chain ends. */
typedef enum Right {
    MAY_CHANGE = 1 << 0, /* variables and attributes */
    MAY_TELL = 1 << 1,   /* the program's own events */
    MAY_HURT = 1 << 2,
    MAY_START = 1 << 3, /* buffs, casts, fields and the like, and end them */
    MAY_WAIT = 1 << 4,
    MAY_HOLD = 1 << 5,
    MAY_BREAK = 1 << 6,
    MAY_RETURN = 1 << 7,
    MAY_REFUSE = 1 << 8,
    MAY_LOOP = 1 << 9,
    MAY_NEST = 1 << 10, /* expressions and blocks, until they are deep enough */
    MAY_ERR = 1 << 11,  /* what is likely to fault */
    IN_FIELD = 1 << 12,
    IN_BUFF = 1 << 13,
    IN_BEHAVIOR = 1 << 14
} Right;

/* One way to write a symbol. In its text:
 *
 *   $symbol   any phrase of that symbol
 *   |symbol   one that changes nothing
 *   ?type     a variable of that type, and &type one that can be assigned to
 *   #type     a new variable, and %type one that can be assigned to. It is known in the phrase's blocks, or if there
 *             are none, after the phrase. ^ is its name again
 *   '         the last |symbol or &type again
 *   !type     a call of a function that gives that type
 *   @kind     the statements of a block of that kind
 *   `         nothing, to end a word */
typedef struct Phrase {
    const char *symbol;
    unsigned weight, needs;
    const char *text;
} Phrase;

/* Those of one symbol are together. Its first needs nothing, and every program may use that. */
extern const Phrase PHRASES[];
extern const size_t PHRASE_COUNT;

#endif
