#include "patching.h"

enum { SECTIONS_AT = 28 };

uint32_t word_at(const char *bytes) {
    uint32_t word = 0;
    for (int i = 4; i--;) word = word << 8 | (unsigned char)bytes[i];
    return word;
}

void put_word(char *bytes, uint32_t word) {
    for (int i = 0; i < 4; i++) bytes[i] = (char)(word >> 8 * i);
}

void repair_checksum(Bytes pack) {
    uint64_t checksum = cti_checksum(pack.items + CT_CHECKSUM_END, pack.count - CT_CHECKSUM_END);
    put_word(pack.items + CT_MAGIC_SIZE, (uint32_t)checksum);
    put_word(pack.items + CT_MAGIC_SIZE + 4, (uint32_t)(checksum >> 32));
}

char *section_of(Bytes pack, Table table) {
    char *section = pack.items + CT_HEADER_SIZE;
    for (uint32_t left = word_at(pack.items + SECTIONS_AT); left > 1 && word_at(section) != table; left--)
        section += CT_SECTION_HEADER_SIZE + word_at(section + 12);
    return section;
}

char *row_of(Bytes pack, Table table, uint32_t id) {
    char *section = section_of(pack, table);
    return section + CT_SECTION_HEADER_SIZE + (size_t)(id - 1) * word_at(section + 8) * 4;
}

uint32_t rows_in(Bytes pack, Table table) { return word_at(section_of(pack, table) + 4); }

void put_instruction(Bytes pack, uint32_t id, Instruction in) {
    char *code = row_of(pack, CT_TABLE_CODE, id);
    put_word(code, in.op | (uint32_t)in.flags << 8 | (uint32_t)in.a << 16);
    put_word(code + 4, in.b | (uint32_t)in.c << 16);
    put_word(code + 8, in.k);
}
