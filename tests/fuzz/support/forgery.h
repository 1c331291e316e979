/* What the VM's fuzzers share in forging bytes: chance, headers that are put right, and mutations by whole records. */
#ifndef FORGERY_H
#define FORGERY_H

#include "vm/cantrip.h"

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

/* A finding, unless the condition holds. */
#define INSIST(condition) ((condition) ? (void)0 : give_up(#condition, __FILE__, __LINE__))
_Noreturn void give_up(const char *condition, const char *file, int line);

/* From 0 up to but not including `sides`, or 0 if there are none. */
uint32_t draw(uint64_t *chance, uint64_t sides);
#define DRAW_FROM(chance, choices) (choices)[draw(chance, sizeof(choices) / sizeof *(choices))]

/* One near `old`, a small one, or one at the edge of what a count or a time may be. */
uint64_t odd_integer(uint64_t *chance, uint64_t old);
double odd_number(uint64_t *chance);

/* Bytes that the holder frees. */
typedef struct Blob {
    uint8_t *bytes;
    size_t size;
} Blob;

/* Exactly as large as the data, so that a read past its end is seen. */
Blob copy_blob(const uint8_t *data, size_t size);

/* A pack, a save and a replay start alike. An input has a number of its own in place of the checksum, from which its
 * pack and its play are chosen. The copy has the true size and checksum. */
enum { AT_CHOICE = 8, AT_SIZE = 24, FORGED_HEADER_SIZE = 32 };
void put_integer(uint8_t *at, uint64_t value, size_t size);
void mend_checksum(uint8_t *bytes, size_t size);
Blob mended_copy(const uint8_t *data, size_t size, size_t size_of_size);

/* Where the records of an input lie. They may nest. */
enum { MOST_PIECES = 1 << 15 };
typedef struct Pieces {
    size_t starts[MOST_PIECES], ends[MOST_PIECES], count;
} Pieces;
void add_piece(Pieces *pieces, size_t start, size_t end);

/* Lists the records, and returns whether all of the input could be read. */
typedef bool Splitter(const uint8_t *data, size_t size, Pieces *pieces);

/* Drops, repeats, moves and alters records. Most of what it makes can still be read. */
size_t mutate_pieces(uint8_t *data, size_t size, size_t capacity, uint64_t *chance, Splitter *split);

/* Puts `count` bytes in place of those from `start` to `end`, if there is room. Returns the new size. */
size_t splice(Blob input, size_t capacity, size_t start, size_t end, const uint8_t *bytes, size_t count);

#endif
