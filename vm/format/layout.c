#include "layout.h"

#define NUMBER(name) {#name, COLUMN_NUMBER, CT_TABLE_STRINGS},
#define REFERENCE(name, table) {#name, COLUMN_REFERENCE, CT_TABLE_##table},
#define SPAN(name, table) {#name, COLUMN_SPAN, CT_TABLE_##table},
#define LIST(name, table) {#name, COLUMN_LIST, CT_TABLE_##table},
#define COLUMNS(NAME, number, Row, member) \
    static const Column member##_columns[] = {CT_##NAME##_COLUMNS(NUMBER, REFERENCE, SPAN, LIST)};
CT_TABLES(COLUMNS)

#define TABLE(NAME, number, Row, member) \
    [number] = {#member, member##_columns, sizeof member##_columns / sizeof(Column), sizeof(Row) / sizeof(uint32_t)},
const TableInfo cti_tables[CT_TABLE_COUNT] = {{"strings", NULL, 0, 0}, CT_TABLES(TABLE)};

#define ROLE(NAME, name, fields) {#name, fields},
const RoleInfo cti_roles[CT_ROLE_COUNT] = {CT_ROLES(ROLE)};

uint64_t cti_checksum(const void *bytes, size_t size) {
    const unsigned char *byte = bytes;
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < size; i++) hash = (hash ^ byte[i]) * UINT64_C(0x100000001b3);
    return hash;
}
