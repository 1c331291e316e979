#include "forgery.h"

#include "vm/world/world.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

void give_up(const char *condition, const char *file, int line) {
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
    abort();
}

uint32_t draw(uint64_t *chance, uint64_t sides) { return (uint32_t)((cti_mix(++*chance, 0) >> 32) * sides >> 32); }

uint64_t odd_integer(uint64_t *chance, uint64_t old) {
    static const unsigned POWERS[] = {7, 8, 10, 12, 14, 16, 20, 24, 28, 31, 32, 33, 53, 59, 60, 61, 62, 63};
    switch (draw(chance, 8)) {
    case 0: return 0;
    case 1: return draw(chance, 4);
    case 2: return draw(chance, 32);
    case 3: return old + draw(chance, 9) - 4;
    case 4: return old ^ UINT64_C(1) << draw(chance, draw(chance, 2) ? 8 : 64);
    case 5: return draw(chance, 2) ? old * 2 : (uint64_t)draw(chance, 40) * CT_SECOND / 30;
    case 6: return 0 - (UINT64_C(1) << DRAW_FROM(chance, POWERS));
    default: return (UINT64_C(1) << DRAW_FROM(chance, POWERS)) - draw(chance, 4);
    }
}

double odd_number(uint64_t *chance) {
    static const double SIZES[] = {0,      1,    2,     0.5,    64,      360,      1e-9, 1e9,
                                   0x1p31, 1e30, 1e300, 5e-324, DBL_MAX, INFINITY, NAN};
    double size = DRAW_FROM(chance, SIZES);
    return draw(chance, 3) ? size : -size;
}

/* ---- Headers ---- */

Blob copy_blob(const uint8_t *data, size_t size) {
    Blob copy = {malloc(size ? size : 1), size};
    INSIST(copy.bytes);
    if (size) memcpy(copy.bytes, data, size);
    return copy;
}

void put_integer(uint8_t *at, uint64_t value, size_t size) {
    for (size_t i = 0; i < size; i++) at[i] = (uint8_t)(value >> 8 * i);
}

void mend_checksum(uint8_t *bytes, size_t size) {
    put_integer(bytes + CT_MAGIC_SIZE, cti_checksum(bytes + CT_CHECKSUM_END, size - CT_CHECKSUM_END), 8);
}

Blob mended_copy(const uint8_t *data, size_t size, size_t size_of_size) {
    Blob copy = copy_blob(data, size);
    put_integer(copy.bytes + AT_SIZE, size, size_of_size);
    mend_checksum(copy.bytes, size);
    return copy;
}

/* ---- Records ---- */

void add_piece(Pieces *pieces, size_t start, size_t end) {
    if (pieces->count == MOST_PIECES || start >= end) return;
    pieces->starts[pieces->count] = start;
    pieces->ends[pieces->count++] = end;
}

size_t splice(Blob input, size_t capacity, size_t start, size_t end, const uint8_t *bytes, size_t count) {
    size_t size = input.size - (end - start) + count;
    if (size > capacity) return input.size;
    Blob added = copy_blob(bytes, count);
    memmove(input.bytes + start + count, input.bytes + end, input.size - end);
    memcpy(input.bytes + start, added.bytes, count);
    free(added.bytes);
    return size;
}

/* All three formats keep a whole number as seven bits a byte, and most with its sign in the lowest bit. */
static size_t alter_integer(Blob input, size_t capacity, size_t start, size_t limit, uint64_t *chance) {
    uint8_t bytes[10];
    uint64_t value = 0;
    size_t end = start, count = 0;
    do value |= (uint64_t)(input.bytes[end] & 127) << 7 * (end - start);
    while (input.bytes[end++] & 128 && end < limit && end - start < sizeof bytes);
    value = draw(chance, 2) ? odd_integer(chance, value) : odd_integer(chance, value >> 1) << 1 | !draw(chance, 6);
    for (; value >= 128; value >>= 7) bytes[count++] = (uint8_t)(value | 128);
    bytes[count++] = (uint8_t)value;
    return splice(input, capacity, start, end, bytes, count);
}

/* One of the same type, if a few tries find one. */
static size_t piece_like(const uint8_t *data, const Pieces *pieces, size_t model, uint64_t *chance) {
    size_t piece = draw(chance, pieces->count);
    for (int tries = 200; tries && data[pieces->starts[piece]] != data[pieces->starts[model]]; tries--)
        piece = draw(chance, pieces->count);
    return piece;
}

static size_t mutate_piece(Blob input, size_t capacity, const Pieces *pieces, size_t piece, uint64_t *chance) {
    size_t start = pieces->starts[piece], end = pieces->ends[piece], length = end - start;
    size_t other = draw(chance, 2) ? draw(chance, pieces->count) : piece_like(input.bytes, pieces, piece, chance);
    const uint8_t *others = input.bytes + pieces->starts[other];
    size_t others_length = pieces->ends[other] - pieces->starts[other];
    switch (draw(chance, 10)) {
    case 0: return splice(input, capacity, start, end, NULL, 0);
    case 1: return splice(input, capacity, start, end, others, others_length);
    case 2: return splice(input, capacity, end, end, others, others_length);
    case 3: /* what follows the other one there follows this one here */
        if (++other == pieces->count) return input.size;
        return splice(input, capacity, end, end, input.bytes + pieces->starts[other],
                      pieces->ends[other] - pieces->starts[other]);
    case 4:
        if (length > 8) put_integer(input.bytes + end - 8, (ct_value){.num = odd_number(chance)}.bits, 8);
        return input.size;
    case 5: {
        uint8_t bytes[64];
        if (length > sizeof bytes) length = sizeof bytes;
        size_t count = LLVMFuzzerMutate(memcpy(bytes, input.bytes + start, length), length, sizeof bytes);
        return splice(input, capacity, start, start + length, bytes, count);
    }
    default: {
        size_t at = length > 1 ? 1 + draw(chance, length - 1) : 0;
        while (at > 2 && input.bytes[start + at - 1] & 128) at--;
        return alter_integer(input, capacity, start + at, end, chance);
    }
    }
}

size_t mutate_pieces(uint8_t *data, size_t size, size_t capacity, uint64_t *chance, Splitter *split) {
    static Pieces pieces, unused;
    pieces.count = 0;
    split(data, size, &pieces);
    if (!pieces.count || !draw(chance, 50)) return LLVMFuzzerMutate(data, size, capacity);
    Blob original = copy_blob(data, size);
    for (int tries = draw(chance, 10) ? 6 : 1; tries; tries--) {
        memcpy(data, original.bytes, original.size);
        size = mutate_piece((Blob){data, original.size}, capacity, &pieces, draw(chance, pieces.count), chance);
        unused.count = 0;
        if ((size != original.size || memcmp(data, original.bytes, size) != 0) && split(data, size, &unused)) break;
    }
    free(original.bytes);
    return size;
}
