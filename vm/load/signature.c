/* The hash by which a game knows that its generated header fits a pack. Games keep it in their code, so what is hashed,
 * and how, can never change. */
#include "pack.h"

#include <string.h>

static uint64_t sign_number(uint64_t signature, uint64_t number) {
    signature = (signature ^ number) * UINT64_C(0x9e3779b97f4a7c15);
    return signature ^ signature >> 32;
}

static uint64_t sign_text(uint64_t signature, const ct_pack *pack, uint32_t string) {
    return sign_number(signature, pack->string_hashes[string]);
}

/* The numbers of types are not in a header, and move when a script uses another, so a type goes by its name and size.
 */
static uint64_t sign_type(uint64_t signature, const ct_pack *pack, uint32_t id) {
    for (;; id = pack->types[id].element) {
        const TypeRow *type = &pack->types[id];
        signature = sign_number(sign_number(sign_text(signature, pack, type->name), type->kind), type->width);
        if (type->kind != CT_TYPE_LIST) return signature;
    }
}

uint64_t ct_signature(const ct_pack *pack) {
    if (!pack) return 0;
    uint64_t signature = 0;
    for (ct_kind kind = CT_KIND_UNIT; kind <= CT_KIND_VARIABLE; kind++) {
        signature = sign_number(signature, ct_count(pack, kind));
        for (ct_id id = 1; id <= ct_count(pack, kind); id++)
            signature = sign_text(signature, pack, cti_name_string(pack, kind, id));
    }
    for (ct_id id = 1; id <= ct_count(pack, CT_KIND_QUERY); id++)
        signature = sign_type(signature, pack, pack->queries[id].result);
    for (ct_id id = 1; id <= ct_count(pack, CT_KIND_VARIABLE); id++)
        signature = sign_type(signature, pack, pack->variables[id].type);
    /* A sum, as the order of the types means nothing to a game. */
    for (uint32_t id = 1; id < pack->counts[CT_TABLE_TYPES]; id++) {
        const TypeRow *type = &pack->types[id];
        if (!cti_is_declared_type(pack, id)) continue;
        uint64_t layout = sign_type(0, pack, id);
        for (uint32_t i = 0; i < type->fields.count; i++) {
            FieldRow field = pack->fields[type->fields.first + i];
            layout = sign_text(layout, pack, field.name);
            if (type->kind == CT_TYPE_RECORD) layout = sign_type(layout, pack, field.type);
        }
        signature += layout;
    }
    return signature;
}
