/* What the checks of real talent trees share. They know the VM only through cantrip.h. */
#ifndef CONFORMANCE_H
#define CONFORMANCE_H

#include "cantrip.h"

#include <stdio.h>

enum { MOST_TALENTS = 2048, MOST_CELLS = 8, LONGEST_NAME = 128 };

/* One unit, in a world of its own. */
typedef struct Hero {
    const ct_pack *pack;
    ct_world *world;
    ct_unit unit;
} Hero;

typedef struct CsvRow {
    char text[512];
    const char *cells[MOST_CELLS];
} CsvRow;

/* Ends the program unless the condition holds. The functions below do so when they cannot do their work. */
void insist(bool holds, const char *what);

/* Prints a figure, and counts a failure unless it is the expected one. */
void report(const char *what, uint32_t found, uint32_t expected);

/* `needed` is how many refunds were refused because something depended on them. There must be some. */
void report_walks(uint32_t steps, uint32_t needed, uint32_t differences);

/* Opens a table at the row below its header. */
FILE *open_table(const char *folder, const char *name);
bool read_row(FILE *table, CsvRow *row);

/* The talent `prefix_name`. */
ct_id talent_named(const ct_pack *pack, const char *prefix, const char *name);

Hero new_hero(const ct_pack *pack, const char *kind);
ct_talent_status status_of(Hero hero, ct_id talent);
bool take(Hero hero, ct_id talent);
bool refund(Hero hero, ct_id talent);

/* From 0 up to but not including `sides`. */
uint32_t roll(uint64_t *state, uint32_t sides);

void check_wow(const ct_pack *pack, const char *folder);
void check_poe(const ct_pack *pack, const char *folder);

#endif
