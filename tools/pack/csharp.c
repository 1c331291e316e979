/* Writes the C# class of a pack, for vm/bindings/csharp: typed ids, enums, and a struct for each row of arguments.
 *
 * Every field of a struct is made of whole cells, so its layout is the VM's on any platform. A script's names could
 * hide any other, so each name from outside is written in full. None of it needs `unsafe`. */
#include "generate.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#define BINDING "global::Cantrip."
#define SEQUENTIAL                                                                                                \
    "    [global::System.Runtime.InteropServices.StructLayout(global::System.Runtime.InteropServices.LayoutKind." \
    "Sequential)]\n"
#define SPAN_OF "global::System.Runtime.InteropServices.MemoryMarshal.CreateSpan"

typedef struct Class {
    Arena *arena;
    const ct_pack *pack;
    const char **type_names; /* of records and enums, by id */
    Map taken, lists;        /* the second has each list's name, by its element and capacity */
    Bytes text, list_text;
} Class;

static const struct {
    const char *group, *id;
} KINDS[] = {{"Strings", "StringId"},
             {"Units", "UnitKindId"},
             {"Skills", "SkillId"},
             {"Buffs", "BuffId"},
             {"Attributes", "AttributeId"},
             {"States", "StateId"},
             {"Tags", "TagId"},
             {"Events", "EventId"},
             {"Clips", "ClipId"},
             {"Tracks", "TrackId"},
             {"Actions", "ActionId"},
             {"Queries", "QueryId"},
             {"Projectiles", "ProjectileId"},
             {"Fields", "FieldId"},
             {"Talents", "TalentId"},
             {"TalentTrees", "TalentTreeId"},
             {"Parts", "PartId"},
             {"Variables", "VariableId"}};

/* ---- Names ---- */

/* What every type inherits. No keyword can come up, since no name starts with a small ASCII letter. */
static const char *const INHERITED[] = {"Equals",          "Finalize",        "GetHashCode", "GetType",
                                        "MemberwiseClone", "ReferenceEquals", "ToString",    NULL};

/* .NET allows a name 1,023 bytes, and compilers make longer ones of ours. */
enum { LONGEST_NAME = 400 };

/* C# reads a name in UTF-16 units, so it takes no character that needs two. */
static bool is_allowed(utf8proc_int32_t code) {
    utf8proc_category_t category = utf8proc_category(code);
    return code <= 0xffff && category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NL &&
           category != UTF8PROC_CATEGORY_ME;
}

/* `took_damage` is TookDamage, `stance.idle` is Stance_Idle, and a letter that C# does not take is U and its code. */
static const char *pascal_case(Arena *arena, const char *name) {
    Bytes text = {0};
    bool starts_word = true, has_begun = false;
    while (*name && text.count < LONGEST_NAME) {
        utf8proc_int32_t code;
        utf8proc_ssize_t length = utf8proc_iterate((const utf8proc_uint8_t *)name, -1, &code);
        name += length > 0 ? length : 1;
        if (length <= 0 || (code < 0x80 && !isalnum(code))) {
            if (code == '.' || (code == '_' && !has_begun)) append_text(arena, &text, "_");
            starts_word = true;
            continue;
        }
        if (starts_word) code = utf8proc_totitle(code);
        utf8proc_uint8_t bytes[4];
        if (!is_allowed(code)) {
            append_text(arena, &text, "U%04X", (unsigned)code);
        } else {
            if (!text.count && utf8proc_category(code) > UTF8PROC_CATEGORY_LO) append_text(arena, &text, "_");
            append_bytes(arena, &text, bytes, (size_t)utf8proc_encode_char(code, bytes));
        }
        starts_word = false;
        has_begun = true;
    }
    return text.count ? text.items : "_";
}

static const char *claim(Arena *arena, Map *taken, const char *name) {
    return claim_name(arena, taken, INHERITED, name);
}

/* A member cannot have the name of the type that it is in. */
static Map scope_of(Arena *arena, const char *type) {
    Map taken = {0};
    claim(arena, &taken, type);
    return taken;
}

/* The class is in no namespace, so it must not hide those that it uses, the types that every game uses, or a discard.
 */
static const char *name_class(Class *out, const char *path) {
    static const char *const HIDDEN[] = {"Cantrip", "System", "Pack", "World", "_", NULL};
    static const char *const MEMBERS[] = {"Signature", "Load", "TagSet"};
    for (size_t i = 0; i < COUNT_OF(MEMBERS); i++) claim(out->arena, &out->taken, MEMBERS[i]);
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) claim(out->arena, &out->taken, KINDS[i].group);
    const char *name = pascal_case(out->arena, stem_of_path(out->arena, path));
    return claim(out->arena, &out->taken, claim_name(out->arena, &(Map){0}, HIDDEN, name));
}

typedef struct Named {
    const char *name;
    uint32_t type;
} Named;

typedef ARRAY(Named) NamedTypes;

static int compare_named(const void *a, const void *b) {
    const Named *first = a, *second = b;
    return strcmp(first->name, second->name);
}

/* The numbers of types move when code changes, so neither the order nor the names here depend on them. */
static NamedTypes name_types(Class *out) {
    const ct_pack *pack = out->pack;
    Arena *arena = out->arena;
    NamedTypes types = {0};
    for (ct_kind kind = CT_KIND_UNIT; kind <= CT_KIND_VARIABLE; kind++) {
        for (ct_id id = 1; id <= ct_count(pack, kind); id++) {
            uint32_t type = arguments_of(pack, kind, id);
            if (!type) continue;
            const char *name = format_text(arena, "%s%s", pascal_case(arena, ct_name(pack, kind, id)),
                                           pascal_case(arena, word_of_kind(kind)));
            out->type_names[type] = claim(arena, &out->taken, name);
        }
    }
    for (uint32_t type = 1; type < pack->counts[CT_TABLE_TYPES]; type++)
        if (cti_is_declared_type(pack, type))
            APPEND(arena, types, (Named){pack->strings[pack->types[type].name], type});
    if (types.count) qsort(types.items, types.count, sizeof *types.items, compare_named);
    for (uint32_t i = 0; i < types.count; i++) {
        const char **name = &out->type_names[types.items[i].type];
        if (!*name) *name = claim(arena, &out->taken, pascal_case(arena, types.items[i].name));
    }
    return types;
}

/* ---- Types ---- */

static const char *list_name(Class *out, const TypeRow *list);

static const char *type_name(Class *out, uint32_t id) {
    const TypeRow *type = &out->pack->types[id];
    switch ((TypeKind)type->kind) {
    case CT_TYPE_NOTHING: return BINDING "NoData";
    case CT_TYPE_NUM: return "double";
    case CT_TYPE_BOOL: return "bool";
    case CT_TYPE_TIME: return BINDING "Flicks";
    case CT_TYPE_STRING: return BINDING "StringId";
    case CT_TYPE_UNIT: return BINDING "UnitHandle";
    case CT_TYPE_LIVE: return BINDING "EffectHandle";
    case CT_TYPE_TAGS: return "TagSet";
    case CT_TYPE_STATES: return "long";
    case CT_TYPE_REFERENCE: return format_text(out->arena, BINDING "%s", KINDS[type->limit].id);
    case CT_TYPE_VEC: return BINDING "Vec";
    case CT_TYPE_LIST: return list_name(out, type);
    case CT_TYPE_ENUM:
    case CT_TYPE_RECORD: break;
    }
    return out->type_names[id];
}

/* A bool or an id is narrower than a cell, so it lies in a `long` behind a property. */
static bool is_narrow(const Class *out, uint32_t id) {
    TypeKind kind = (TypeKind)out->pack->types[id].kind;
    return kind == CT_TYPE_BOOL || kind == CT_TYPE_STRING || kind == CT_TYPE_REFERENCE;
}

/* The `get` and `set` of a value that lies in `place`. */
static const char *accessors(Class *out, uint32_t id, const char *place) {
    if (out->pack->types[id].kind == CT_TYPE_BOOL)
        return format_text(out->arena, "get => %s != 0; set => %s = value ? 1 : 0;", place, place);
    if (is_narrow(out, id))
        return format_text(out->arena, "get => (%s)%s; set => %s = (long)value;", type_name(out, id), place, place);
    return format_text(out->arena, "get => %s; set => %s = value;", place, place);
}

/* Fields in a row stand in for an array, which C# 9 cannot put inside a struct. */
static void print_items(Arena *arena, Bytes *text, const char *type, uint32_t count) {
    append_text(arena, text, "        private %s item0", type);
    for (uint32_t i = 1; i < count; i++) append_text(arena, text, ",%sitem%u", i % 10 ? " " : "\n            ", i);
    append_text(arena, text, ";\n        private global::System.Span<%s> Items => " SPAN_OF "(ref item0, %u);\n", type,
                count);
}

static void print_list(Class *out, const TypeRow *list, const char *name, const char *element) {
    Arena *arena = out->arena;
    Bytes *text = &out->list_text;
    append_text(arena, text, "\n" SEQUENTIAL "    public struct %s\n    {\n        private double count;\n", name);
    print_items(arena, text, is_narrow(out, list->element) ? "long" : element, list->limit);
    append_text(arena, text,
                "        public const int Capacity = %u;\n"
                "        public readonly int Count => (int)count;\n"
                "        public %s this[int index] { %s }\n"
                "        public void Add(%s item)\n"
                "        {\n"
                "            if (Count >= Capacity) throw new global::System.InvalidOperationException(\"The list is "
                "full.\");\n"
                "            count++;\n"
                "            this[Count - 1] = item;\n"
                "        }\n"
                "    }\n",
                list->limit, element, accessors(out, list->element, "Items.Slice(0, Count)[index]"), element);
}

/* `num[8]` is DoubleList8. It is written when it is first named. */
static const char *list_name(Class *out, const TypeRow *list) {
    Arena *arena = out->arena;
    const char *element = type_name(out, list->element), *dot = strrchr(element, '.');
    const char *key = format_text(arena, "%s[%u]", element, list->limit), *known = map_find(&out->lists, key);
    if (known) return known;
    char *name = format_text(arena, "%sList%u", pascal_case(arena, dot ? dot + 1 : element), list->limit);
    name = format_text(arena, "%s", claim(arena, &out->taken, name));
    map_entry(arena, &out->lists, key, strlen(key))->pointer = name;
    print_list(out, list, name, element);
    return name;
}

static void print_tag_set(Class *out) {
    uint32_t cells = out->pack->whole.tag_cells;
    append_text(out->arena, &out->text, "\n" SEQUENTIAL "    public struct TagSet\n    {\n");
    print_items(out->arena, &out->text, "ulong", cells);
    append_text(out->arena, &out->text,
                "        public bool Contains(" BINDING "TagId tag) =>\n"
                "            (uint)tag - 1 < %u && (Items[((int)tag - 1) / 64] >> ((int)tag - 1) %% 64 & 1) != 0;\n"
                "        public void Add(" BINDING "TagId tag) => Cell(tag) |= 1UL << ((int)tag - 1) %% 64;\n"
                "        public void Remove(" BINDING "TagId tag) => Cell(tag) &= ~(1UL << ((int)tag - 1) %% 64);\n"
                "        private ref ulong Cell(" BINDING "TagId tag) => ref Items[((int)tag - 1) >> 6];\n"
                "    }\n",
                cells * 64);
}

static void print_type(Class *out, uint32_t id) {
    const ct_pack *pack = out->pack;
    Arena *arena = out->arena;
    const TypeRow *type = &pack->types[id];
    bool is_enum = type->kind == CT_TYPE_ENUM;
    Map members = is_enum ? (Map){0} : scope_of(arena, out->type_names[id]);
    append_text(arena, &out->text,
                is_enum ? "\n    public enum %s : long\n    {\n" : "\n" SEQUENTIAL "    public struct %s\n    {\n",
                out->type_names[id]);
    for (uint32_t i = 0; i < type->fields.count; i++) {
        FieldRow field = pack->fields[type->fields.first + i];
        const char *name = claim(arena, &members, pascal_case(arena, pack->strings[field.name]));
        if (is_enum)
            append_text(arena, &out->text, "        %s = %u,\n", name, i);
        else if (is_narrow(out, field.type))
            append_text(arena, &out->text, "        private long cell%u;\n        public %s %s { readonly %s }\n", i,
                        type_name(out, field.type), name, accessors(out, field.type, format_text(arena, "cell%u", i)));
        else
            append_text(arena, &out->text, "        public %s %s;\n", type_name(out, field.type), name);
    }
    append_text(arena, &out->text, "    }\n");
}

/* ---- Ids ---- */

/* The type that an id is tied to, or NULL if the binding carries no data for it. */
static const char *data_name(Class *out, ct_kind kind, ct_id id) {
    uint32_t type = arguments_of(out->pack, kind, id);
    if (kind == CT_KIND_VARIABLE) return type_name(out, out->pack->variables[id].type);
    if (kind == CT_KIND_QUERY)
        return format_text(out->arena, "global::System.Func<%s, %s>", type_name(out, type),
                           type_name(out, out->pack->queries[id].result));
    return type && kind != CT_KIND_PROJECTILE && kind != CT_KIND_FIELD ? type_name(out, type) : NULL;
}

/* A typed id is a property, not a field, so that the class has nothing to set up. */
static void print_ids(Class *out, ct_kind kind) {
    Arena *arena = out->arena;
    const char *id_type = format_text(arena, BINDING "%s", KINDS[kind].id);
    Map members = scope_of(arena, KINDS[kind].group);
    append_text(arena, &out->text, "\n    public static class %s\n    {\n", KINDS[kind].group);
    for (ct_id id = 1; id <= ct_count(out->pack, kind); id++) {
        const char *name = claim(arena, &members, pascal_case(arena, ct_name(out->pack, kind, id)));
        const char *data = data_name(out, kind, id);
        if (data)
            append_text(arena, &out->text, "        public static " BINDING "Typed<%s, %s> %s => new((%s)%u);\n",
                        id_type, data, name, id_type, id);
        else
            append_text(arena, &out->text, "        public const %s %s = (%s)%u;\n", id_type, name, id_type, id);
    }
    append_text(arena, &out->text, "    }\n");
}

Bytes write_csharp(Arena *arena, const ct_pack *pack, const char *path) {
    Class out = {.arena = arena, .pack = pack};
    out.type_names = NEW_ARRAY(arena, const char *, pack->counts[CT_TABLE_TYPES]);
    append_text(arena, &out.text,
                "// <auto-generated>\n"
                "// Written by `cantrip build`, for the pack that was built with it. Do not edit.\n"
                "// </auto-generated>\n"
                "#pragma warning disable CS0169, CS1591 // fields that are reached by address, and no comments\n\n"
                "public static class %s\n{\n"
                "    public const ulong Signature = 0x%016" PRIx64 ";\n\n"
                "    /// <summary>Loads the pack, and throws if this file is stale for it.</summary>\n"
                "    public static " BINDING "Pack Load(global::System.ReadOnlySpan<byte> bytes) =>\n"
                "        " BINDING "Pack.Load(bytes, Signature);\n",
                name_class(&out, path), ct_signature(pack));
    NamedTypes types = name_types(&out);
    for (ct_kind kind = CT_KIND_UNIT; kind <= CT_KIND_VARIABLE; kind++)
        if (ct_count(pack, kind)) print_ids(&out, kind);
    for (uint32_t i = 0; i < types.count; i++) print_type(&out, types.items[i].type);
    print_tag_set(&out);
    append_text(arena, &out.text, "%s}\n", text_in(out.list_text));
    return out.text;
}
