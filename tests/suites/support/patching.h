/* Reads and changes the bytes of a pack. */
#ifndef PATCHING_H
#define PATCHING_H

#include "suite.h"

uint32_t word_at(const char *bytes);
void put_word(char *bytes, uint32_t word);

/* The last section, if that table is empty and so has none. */
char *section_of(Bytes pack, Table table);
char *row_of(Bytes pack, Table table, uint32_t id);
uint32_t rows_in(Bytes pack, Table table);

void put_instruction(Bytes pack, uint32_t id, Instruction in);
void repair_checksum(Bytes pack);

#endif
