/* What the writers of C and of C# share. */
#include "generate.h"

#include <string.h>

const char *word_of_kind(ct_kind kind) {
    static const char *const WORDS[] = {"string",     "unit",  "skill",  "buff",    "attribute", "state",
                                        "tag",        "event", "clip",   "track",   "action",    "query",
                                        "projectile", "field", "talent", "talents", "part",      "variable"};
    return WORDS[kind];
}

char *stem_of_path(Arena *arena, const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    return copy_text(arena, name, strcspn(name, "."));
}

const char *claim_name(Arena *arena, Map *taken, const char *const *reserved, const char *name) {
    while (index_of_word(reserved, name) >= 0 || map_entry(arena, taken, name, strlen(name))->number++)
        name = format_text(arena, "%s_", name);
    return name;
}

uint32_t arguments_of(const ct_pack *pack, ct_kind kind, ct_id id) {
    switch (kind) {
    case CT_KIND_BUFF:
    case CT_KIND_EVENT:
    case CT_KIND_CLIP:
    case CT_KIND_ACTION:
    case CT_KIND_QUERY:
    case CT_KIND_PROJECTILE:
    case CT_KIND_FIELD:
    case CT_KIND_PART: /* each of these tables has the type after the name */
        return pack->words[kind][(size_t)id * cti_tables[kind].words + 1];
    default: return 0;
    }
}
