/* Source for a game's own language, with a pack's ids and the layout of its data. */
#ifndef CANTRIP_GENERATE_H
#define CANTRIP_GENERATE_H

#include "tools/tool.h"

/* The name of the file gives that of the class. */
Bytes write_csharp(Arena *arena, const ct_pack *pack, const char *path);

/* ---- generate.c: what it shares with write_header ---- */

/* The word for a kind in a generated name. */
const char *word_of_kind(ct_kind kind);

/* A file's name, up to its first dot. */
char *stem_of_path(Arena *arena, const char *path);

/* Names that the language would not tell apart, from each other or from the NULL-ended `reserved`, get a closing `_`.
 */
const char *claim_name(Arena *arena, Map *taken, const char *const *reserved, const char *name);

/* The record of a declaration's parameters or fields, or 0 if it has none. */
uint32_t arguments_of(const ct_pack *pack, ct_kind kind, ct_id id);

#endif
