/* Lists what a project declares, what uses each thing, and which of them each node is written in. */
#include "view.h"

#include <stdlib.h>

static int compare_places(Span a, Span b) {
    int by_file = a.source == b.source ? 0 : strcmp(a.source->path, b.source->path);
    return by_file ? by_file : (a.start > b.start) - (a.start < b.start);
}

static int compare_items(const void *left, const void *right) {
    const Item *a = left, *b = right;
    int by_place = compare_places(a->span, b->span);
    return by_place || !a->symbol || !b->symbol ? by_place : strcmp(a->symbol->name, b->symbol->name);
}

static MapEntry *entry_at(Arena *arena, Map *map, const void *address) {
    return map_entry(arena, map, &address, sizeof address);
}

int32_t item_of_symbol(const Catalogue *catalogue, const Symbol *symbol) {
    if (symbol && symbol->machine) symbol = symbol->machine;
    if (symbol && symbol->kind == SYMBOL_MEMBER) symbol = symbol->parent;
    return symbol ? (int32_t)entry_at(catalogue->arena, (Map *)&catalogue->by_symbol, symbol)->number - 1 : -1;
}

int32_t item_of_id(const Catalogue *catalogue, SymbolKind kind, uint32_t id) {
    return item_of_symbol(catalogue, symbol_of(&(Scene){.program = catalogue->sitter.compilation.program}, kind, id));
}

int32_t item_of_relations(const Catalogue *catalogue) {
    for (uint32_t i = 0; i < catalogue->items.count; i++)
        if (!catalogue->items.items[i].symbol) return (int32_t)i;
    return -1;
}

static uint32_t line_at(Span span, uint32_t offset) { return position_of(span.source, offset).line; }

/* ---- Extents ---- */

static uint32_t last_offset_in(const Node *node, const Source *source) {
    uint32_t last = node->span.source == source ? node->span.end : 0;
    EACH_CHILD (child, node) {
        bool is_written_here = child->kind == NODE_BLOCK || child->kind >= NODE_DECLARATION;
        uint32_t own = is_written_here ? last_offset_in(child, source) : 0;
        if (own > last) last = own;
    }
    return last;
}

/* An element's span is only its name, and a row's only a cell. */
static Span extent_of(const Symbol *symbol) {
    const Node *node = symbol->node;
    Span span = symbol->span.source->grid ? symbol->span : node->span;
    const char *text = span.source->text;
    if (span.source->grid) {
        span.start = span.source->line_starts.items[line_at(span, span.start) - 1];
        span.end += (uint32_t)strcspn(text + span.end, "\n");
    } else if (has_extension(span.source->path, ".xml") && span.start && text[span.start - 1] == '<') {
        uint32_t length = span.end - span.start, at = last_offset_in(node, span.source);
        span.end = with_attributes(span).end;
        while (text[span.end] != '/' && text[at] &&
               !(text[at] == '<' && text[at + 1] == '/' && !strncmp(text + at + 2, text + span.start, length)))
            at++;
        if (text[span.end] != '/') span.end = at;
    }
    return span;
}

/* The innermost item that a place is in. */
static int32_t item_around(const Catalogue *catalogue, Span place) {
    uint32_t low = 0, high = catalogue->items.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (compare_places(catalogue->items.items[middle].span, place) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    const Item *item = low ? &catalogue->items.items[low - 1] : NULL;
    if (!item || strcmp(item->span.source->path, place.source->path) != 0) return -1;
    if (place.start <= item->span.end) return (int32_t)low - 1;
    int32_t outer =
        item->symbol && item->symbol->kind == SYMBOL_TALENT ? item_of_symbol(catalogue, item->symbol->parent) : -1;
    return outer >= 0 && place.start <= catalogue->items.items[outer].span.end ? outer : -1;
}

/* ---- Items ---- */

static bool is_item(const Symbol *symbol, SymbolKind kind) {
    return symbol->kind == kind && !symbol->in_library && !symbol->machine && kind != SYMBOL_MEMBER &&
           !same_text(symbol->node->word, "node");
}

static void gather_items(Catalogue *catalogue) {
    const Program *program = catalogue->sitter.compilation.program;
    for (SymbolKind kind = 0; kind <= SYMBOL_VARIABLE; kind++)
        for (uint32_t i = 0; i < program->declared[kind].count; i++) {
            const Symbol *symbol = program->declared[kind].items[i];
            bool is_pool = kind == SYMBOL_ATTRIBUTE && symbol->kind == SYMBOL_POOL; /* they are one list */
            if (is_item(symbol, is_pool ? SYMBOL_POOL : kind) &&
                !entry_at(catalogue->arena, &catalogue->by_symbol, symbol)->number++)
                APPEND(catalogue->arena, catalogue->items, (Item){symbol, extent_of(symbol), NULL});
        }
    const Node *rule = NULL;
    EACH_ITEM (each, program->relations)
        if (!rule && !each->span.source->is_library) rule = each;
    if (rule) {
        Span span = rule->span;
        EACH_ITEM (tree, catalogue->sitter.compilation.trees)
            EACH_ITEM (item, tree->items)
                if (is_group(item, GROUP_RELATIONS) && item->body->items.count && item->body->items.items[0] == rule &&
                    item->span.source == span.source)
                    span = (Span){span.source, item->span.start, last_offset_in(item, span.source)};
        if (span.source->grid) span = (Span){span.source, 0, span.source->size - 1};
        APPEND(catalogue->arena, catalogue->items, (Item){NULL, span, NULL});
    }
    if (catalogue->items.count) qsort(catalogue->items.items, catalogue->items.count, sizeof(Item), compare_items);
    for (uint32_t i = 0; i < catalogue->items.count; i++)
        entry_at(catalogue->arena, &catalogue->by_symbol, catalogue->items.items[i].symbol)->number = i + 1;
}

static json_t *item_json(Catalogue *catalogue, const Item *item) {
    const Symbol *symbol = item->symbol;
    bool is_script = symbol && (symbol->kind == SYMBOL_TEST || symbol->kind == SYMBOL_SCENARIO);
    const char *word = !symbol                           ? "relations"
                       : symbol->kind == SYMBOL_VARIABLE ? BINDING_WORDS[symbol->binding]
                                                         : symbol->node->word;
    const char *head = !symbol ? word
                       : is_script
                           ? format_text(catalogue->arena, "%s %s", word, quoted(catalogue->arena, symbol->name))
                           : describe_symbol(catalogue->arena, symbol);
    const char *doc = symbol ? doc_of(symbol) : NULL;
    json_t *json = json_pack("{s:o, s:s, s:o, s:o, s:s, s:i, s:[], s:[]}", "name",
                             text_json(symbol ? symbol->name : word), "word", word, "head", text_json(head), "doc",
                             text_json(doc ? doc : ""), "place", place_key(&catalogue->atlas, item->span), "lastLine",
                             (int)line_at(item->span, item->span.end), "pictures", "usedBy");
    if (is_script) json_object_set_new(json, "fight", json_integer(symbol->id - 1));
    return json;
}

static void add_use(Catalogue *catalogue, Map *seen, int32_t used, int32_t user, Span place) {
    const int64_t key[] = {used, user, number_of_source(&catalogue->atlas, place.source), line_at(place, place.start)};
    if (used == user || map_entry(catalogue->arena, seen, key, sizeof key)->number++) return;
    json_array_append_new(json_object_get(catalogue->items.items[used].json, "usedBy"),
                          json_pack("[i, s]", user, place_key(&catalogue->atlas, place)));
}

/* What a table makes is written in its template, and so lies in no one item. */
static void add_uses_in_template(Catalogue *catalogue, Map *seen, int32_t user, const Node *node) {
    int32_t used = node->kind <= NODE_ATTRIBUTE || node->kind == NODE_ON ? item_of_symbol(catalogue, node->symbol) : -1;
    if (used >= 0 && !node->span.source->is_library) add_use(catalogue, seen, used, user, node->span);
    EACH_CHILD (child, node) add_uses_in_template(catalogue, seen, user, child);
}

static MapEntry *entry_of_place(Catalogue *catalogue, Map *map, Span place) {
    const uint64_t key[] = {(uintptr_t)place.source, place.start};
    return map_entry(catalogue->arena, map, key, sizeof key);
}

static void add_uses(Catalogue *catalogue) {
    Map seen = {0}, in_rules = {0}; /* which may be in any number of places */
    int32_t relations = item_of_relations(catalogue);
    EACH_ITEM (rule, catalogue->sitter.compilation.program->relations) {
        entry_of_place(catalogue, &in_rules, rule->left->name_span)->number = true;
        EACH_ITEM (name, rule->items) entry_of_place(catalogue, &in_rules, name->name_span)->number = true;
    }
    for (uint32_t i = 0; i < catalogue->insight.mentions.count; i++) {
        const Mention *mention = &catalogue->insight.mentions.items[i];
        int32_t used = mention->span.source->is_library ? -1 : item_of_symbol(catalogue, mention->symbol);
        if (used < 0 || !compare_places(mention->span, mention->declared)) continue;
        int32_t user = entry_of_place(catalogue, &in_rules, mention->span)->number
                           ? relations
                           : item_around(catalogue, mention->span);
        add_use(catalogue, &seen, used, user, mention->span);
    }
    for (uint32_t i = 0; i < catalogue->items.count; i++) {
        const Item *item = &catalogue->items.items[i];
        if (item->symbol && item->span.source->grid)
            add_uses_in_template(catalogue, &seen, (int32_t)i, item->symbol->node);
    }
}

/* ---- Spots ---- */

static void place_spots(Catalogue *catalogue, Map *by_node, const Node *node, int32_t item, const Spot *around) {
    if (node->kind < NODE_BLOCK) return;
    Spot *spot = entry_at(catalogue->arena, by_node, node)->pointer;
    if (spot) spot->item = item, spot->around = around;
    EACH_CHILD (child, node) place_spots(catalogue, by_node, child, item, spot ? spot : around);
}

static void find_spots(Catalogue *catalogue) {
    const Marks *marks = &catalogue->sitter.marks;
    Map by_node = {0}, by_place = {0};
    catalogue->spots = NEW_ARRAY(catalogue->arena, const Spot *, marks->list.count);
    for (uint32_t i = 0; i < marks->list.count; i++) {
        const Mark *mark = &marks->list.items[i];
        if (mark->kind != MARK_NODE) continue;
        const char *place = place_key(&catalogue->atlas, mark->span);
        MapEntry *entry = mark->node ? entry_at(catalogue->arena, &by_node, mark->node)
                                     : map_entry(catalogue->arena, &by_place, place, strlen(place));
        if (!entry->pointer)
            *(Spot *)(entry->pointer = NEW(catalogue->arena, Spot)) =
                (Spot){place, item_around(catalogue, mark->span), NULL};
        catalogue->spots[i] = entry->pointer;
    }
    for (uint32_t i = 0; i < catalogue->items.count; i++) {
        const Symbol *symbol = catalogue->items.items[i].symbol;
        if (symbol && symbol->kind != SYMBOL_TALENT_TREE)
            place_spots(catalogue, &by_node, symbol->node, (int32_t)i, NULL);
    }
}

json_t *list_items(Catalogue *catalogue) {
    json_t *list = json_array();
    gather_items(catalogue);
    for (uint32_t i = 0; i < catalogue->items.count; i++)
        json_array_append_new(list, catalogue->items.items[i].json = item_json(catalogue, &catalogue->items.items[i]));
    add_uses(catalogue);
    find_spots(catalogue);
    return list;
}
