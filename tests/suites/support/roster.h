/* The example content in graphs/, compiled in this process. */
#ifndef ROSTER_H
#define ROSTER_H

#include "suite.h"

/* Gives the text to compile in place of a file's. */
typedef const char *Edit(Arena *arena, const char *path, const char *text);

/* `edit` may be NULL. */
Bytes compile_roster(Arena *arena, CompileOptions options, Edit *edit);
ct_pack *load_roster(CompileOptions options, Edit *edit);

#endif
