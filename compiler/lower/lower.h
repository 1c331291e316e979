/* Turns a checked program into the rows of a pack. */
#ifndef CANTRIP_LOWER_H
#define CANTRIP_LOWER_H

#include "compiler/check/program.h"
#include "compiler/pack/builder.h"

/* It may add errors, for what needs the values of constants to be seen. */
void lower_program(Program *program, Builder *builder, bool optimises);

#endif
