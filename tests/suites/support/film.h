/* Takes, plays and spoils replays, and edits the sources under them. */
#ifndef FILM_H
#define FILM_H

#include "suite.h"

/* In place of `use std`, this adds a declaration of each kind, which moves ids and takes no part in any fight. */
extern const char UNRELATED[];

/* The pack of a file in which the first `before` has become `after`. */
ct_pack *load_edited(const char *path, const char *before, const char *after, CompileOptions options);

Bytes film_of(Arena *arena, const ct_world *world);
ct_world *open_film(const ct_pack *pack, Bytes film);

/* `result` is that of the last ct_advance. */
void expect_match(const ct_world *world, ct_result result);

/* Plays up to the end or the first difference. The name that is missing, if any, lasts until the next call. */
ct_playback play_film(const ct_pack *pack, Bytes film);

/* Makes the size and the checksum in the header right again. */
void reseal_film(Bytes film);

/* Opens and plays copies with random changes, whose checksums are right. */
void try_forgeries(const ct_pack *pack, Bytes film, uint64_t count);

#endif
