/* Writes random programs that are well typed, and whose loops and chains of events all come to an end. */
#ifndef AUTHOR_H
#define AUTHOR_H

#include "suite.h"

/* The source, with a NUL after it. It has one kind of unit, and the Player can play it. */
Bytes random_program(Arena *arena, uint64_t seed);

#endif
