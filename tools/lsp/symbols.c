/* A file's outline, and the search for a declaration by its name. */
#include "lsp.h"

#include <ctype.h>
#include <string.h>

/* The protocol's numbers. */
enum {
    AS_CLASS = 5,
    AS_METHOD,
    AS_PROPERTY,
    AS_ENUM = 10,
    AS_FUNCTION = 12,
    AS_VARIABLE,
    AS_CONSTANT,
    AS_KEY = 20,
    AS_STRUCT = 23,
    AS_EVENT
};

static int icon_of(const Node *node) {
    if (node->kind == NODE_LET) return node->op >= BINDING_PARAM ? AS_CONSTANT : AS_VARIABLE;
    if (node->kind == NODE_ON) return AS_EVENT;
    switch (kind_of_word(node->word)) {
    case SYMBOL_ATTRIBUTE:
    case SYMBOL_POOL: return AS_PROPERTY;
    case SYMBOL_STATE:
    case SYMBOL_TAG:
    case SYMBOL_LANE:
    case SYMBOL_COOLDOWN_GROUP: return AS_KEY;
    case SYMBOL_EVENT: return AS_EVENT;
    case SYMBOL_CLIP:
    case SYMBOL_TIMELINE:
    case SYMBOL_ACTION:
    case SYMBOL_FN: return AS_FUNCTION;
    case SYMBOL_RECORD: return AS_STRUCT;
    case SYMBOL_ENUM: return AS_ENUM;
    case SYMBOL_TEST:
    case SYMBOL_SCENARIO: return AS_METHOD;
    default: return AS_CLASS;
    }
}

/* Editors refuse a symbol whose name is blank. */
static json_t *name_json(const char *name) { return text_json(name[strspn(name, " \t\n")] ? name : "(unnamed)"); }

static void add_outline(const Request *request, json_t *list, const Node *block, const char *container);

static void add_entry(const Request *request, json_t *list, const Node *node, const char *container) {
    bool is_tree = request->server->takes_symbol_trees;
    const char *name = node->kind == NODE_ON ? format_text(request->arena, "on %s", node->name) : node->name;
    Span whole = node->span, own = node->name_span;
    if (own.start < whole.start) whole.start = own.start;
    if (own.end > whole.end) whole.end = own.end;
    json_t *entry = json_pack("{s:o, s:i}", "name", name_json(name), "kind", icon_of(node)),
           *children = is_tree ? json_array() : list;
    json_array_append_new(list, entry);
    if (is_tree) {
        const char *word = node->kind == NODE_LET ? BINDING_WORDS[node->op] : node->kind == NODE_ON ? "" : node->word;
        json_object_update_new(entry, json_pack("{s:s, s:o, s:o, s:o}", "detail", word, "range", range_json(whole),
                                                "selectionRange", range_json(own), "children", children));
    } else {
        json_object_set_new(entry, "location", location_json(request->server, whole));
        if (container) json_object_set_new(entry, "containerName", text_json(container));
    }
    if (node->kind == NODE_DECLARATION && node->body && !same_text(node->word, "test") &&
        !same_text(node->word, "scenario"))
        add_outline(request, children, node->body, name);
}

static void add_outline(const Request *request, json_t *list, const Node *block, const char *container) {
    EACH_ITEM (item, block->items) {
        bool is_listed = item->kind == NODE_DECLARATION || item->kind == NODE_ON ||
                         (item->kind == NODE_LET && (!container || item->op > BINDING_LET));
        if (is_listed && item->name) add_entry(request, list, item, container);
        if (item->kind != NODE_LIST || !item->word) continue;
        EACH_ITEM (name, item->items)
            add_entry(request, list,
                      &(Node){NODE_DECLARATION, .span = name->span, .name_span = name->span, .name = name->name,
                              .word = item->word},
                      container);
    }
}

/* From the text as written, since checking rearranges a tree. */
json_t *list_document_symbols(const Request *request) {
    Diagnostics unheard = {.arena = request->arena};
    if (request->source->grid) return NULL;
    json_t *list = json_array();
    add_outline(request, list,
                (has_extension(request->source->path, ".xml") ? read_xml : read_broken_dsl)(&unheard, request->source),
                NULL);
    return list;
}

/* Its letters come in the name, in order and in either case. */
static bool matches(const char *name, const char *query) {
    for (; *name && *query; name++) query += tolower((unsigned char)*name) == tolower((unsigned char)*query);
    return !*query;
}

json_t *list_workspace_symbols(Server *server, const json_t *params) {
    const char *query = json_string_value(json_object_get(params, "query"));
    json_t *list = json_array();
    for (Build *build = server->builds; build; build = build->next) {
        analyse_build(server, build);
        const Program *program = build->analysis.compilation.program;
        for (SymbolKind kind = 0; kind <= SYMBOL_VARIABLE; kind++)
            for (uint32_t i = 0; kind != SYMBOL_MEMBER && i < program->declared[kind].count; i++) {
                const Symbol *symbol = program->declared[kind].items[i];
                if (symbol->in_library || symbol->kind != kind || !matches(symbol->name, query ? query : "")) continue;
                json_array_append_new(list, json_pack("{s:o, s:i, s:o}", "name", name_json(symbol->name), "kind",
                                                      icon_of(symbol->node), "location",
                                                      location_json(server, symbol->span)));
            }
    }
    return list;
}
