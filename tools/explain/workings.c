/* Remembers the values that scripts have lately worked out, and picks from them those that went into a statement. */
#include "explain.h"

enum { DEEPEST = 4, MOST_REASONS = 60 };

void note_fact(Witness *witness, const Glimpse *glimpse) {
    const Mark *mark = &witness->scene.marks->list.items[glimpse->what];
    Fact fact = {
        mark, glimpse->context, glimpse->context ? cti_cast_behind(witness->scene.world, glimpse->context) : 0, {0}, 0};
    if (mark->kind == MARK_VALUE) fact.value = glimpse->cells[mark->samples.items->index];
    if (mark->kind == MARK_VALUE && mark->node->kind == NODE_ATTRIBUTE)
        fact.unit = cti_resolve(witness->scene.world, POOL_UNITS, glimpse->cells[mark->samples.items[1].index].bits);
    witness->facts[witness->fact_count++ % KEPT_FACTS] = fact;
}

static MapEntry *entry_of_mark(Arena *arena, Map *map, const Mark *mark) {
    const char *path = mark->span.source->path;
    const uint64_t key[] = {cti_checksum(path, strlen(path)), mark->span.start, mark->span.end, mark->kind,
                            mark->node ? mark->node->kind : 0};
    return map_entry(arena, map, key, sizeof key);
}

/* Code that is expanded in several places has a mark in each, and they become one. */
void carry_facts(Witness *witness, const Scene *scene) {
    static const Mark GONE = {.kind = MARK_END};
    const ct_world *old = witness->scene.world;
    Arena arena = {0};
    Map marks = {0};
    for (uint32_t i = 0; witness->fact_count && i < scene->marks->list.count; i++)
        entry_of_mark(&arena, &marks, &scene->marks->list.items[i])->pointer = &scene->marks->list.items[i];
    for (uint64_t i = 0; i < witness->fact_count && i < KEPT_FACTS; i++) {
        Fact *fact = &witness->facts[i];
        size_t live = ((uintptr_t)fact->context - (uintptr_t)cti_live(old, 0)) / sizeof(Live);
        const Mark *mark = fact->mark == &GONE ? NULL : entry_of_mark(&arena, &marks, fact->mark)->pointer;
        fact->mark = mark ? mark : &GONE;
        fact->context = live < old->capacities[POOL_LIVES] ? cti_live(scene->world, (uint32_t)live) : NULL;
    }
    arena_free(&arena);
}

typedef struct Search {
    const Witness *witness;
    Account *account;
    const Live *context; /* whose facts are wanted. It may have ended */
    const Live *present;
    uint64_t oldest;
    Span target; /* of an assignment, which is read again afterwards */
    Map shown;
} Search;

static const Fact *fact_at(const Search *search, uint64_t index) { return &search->witness->facts[index % KEPT_FACTS]; }

static bool lies_in(Span inner, Span outer) {
    return inner.source == outer.source && inner.start >= outer.start && inner.end <= outer.end;
}

static bool is_value_in(const Search *search, uint64_t index, Span span) {
    const Fact *fact = fact_at(search, index);
    return fact->mark->kind == MARK_VALUE && fact->mark->node->kind != NODE_DO && fact->context == search->context &&
           lies_in(fact->mark->span, span) && !lies_in(fact->mark->span, search->target);
}

/* The index after the last time before `end` that a node began; or `end`, if that is forgotten. */
static uint64_t start_of(const Search *search, const Node *node, uint64_t end) {
    for (uint64_t i = end; i-- > search->oldest;) {
        const Fact *fact = fact_at(search, i);
        if (fact->mark->kind == MARK_NODE && fact->mark->node == node && fact->context == search->context) return i + 1;
    }
    return end;
}

static void add_values(Search *search, uint32_t depth, Span span, uint64_t start, uint64_t end);

/* What a call within a node gives for a parameter, or NULL. */
static const Node *argument_for(const Node *node, const Symbol *parameter) {
    for (uint32_t i = 0;
         node->kind == NODE_CALL && node->symbol && i < node->symbol->parameters.count && i < node->items.count; i++)
        if (node->symbol->parameters.items[i] == parameter) return node->items.items[i];
    const Node *found = NULL;
    EACH_CHILD (child, node)
        if (!found && child->kind != NODE_BLOCK) found = argument_for(child, parameter);
    return found;
}

/* Follows a parameter to the statement of the same cast that gave it, as when a projectile was launched. */
static bool add_argument(Search *search, uint32_t depth, const Symbol *parameter, uint64_t index) {
    const Fact *use = fact_at(search, index);
    if (parameter->node && parameter->node->kind == NODE_LET) return false;
    for (uint64_t i = index; use->cast && i-- > search->oldest;) {
        const Fact *fact = fact_at(search, i);
        const Node *statement = fact->mark->kind == MARK_NODE && fact->cast == use->cast ? fact->mark->node : NULL;
        const Node *argument = statement ? argument_for(statement, parameter) : NULL;
        if (!argument) continue;
        if (!lies_in(argument->span, with_attributes(statement->span))) return false;
        const Live *context = search->context;
        add_reason(search->account, depth, "", argument->span, "given as %s",
                   shortened(search->witness->scene.roster->scratch, argument->span, 50));
        search->context = fact->context;
        add_values(search, depth + 1, argument->span, i + 1, index);
        search->context = context;
        return true;
    }
    return false;
}

/* The facts from `start` are those worked out on the way to this one. */
static void add_origin(Search *search, uint32_t depth, uint64_t start, uint64_t index) {
    const Scene *scene = &search->witness->scene;
    const Fact *fact = fact_at(search, index);
    const Node *node = fact->mark->node;
    const Symbol *symbol = node->symbol;
    if (node->kind == NODE_ATTRIBUTE && fact->unit && symbol->kind != SYMBOL_POOL) {
        if (*cti_value(scene->world, fact->unit, symbol->id) == fact->value.num)
            explain_attribute(scene, search->account, depth, fact->unit, symbol->id);
    } else if (node->kind == NODE_NAME && symbol && !symbol->in_library && add_argument(search, depth, symbol, index)) {
        return;
    } else if (!symbol || !symbol->node || symbol->in_library) {
        return;
    } else if (node->kind == NODE_CALL || (node->kind == NODE_NAME && symbol->binding == BINDING_PARAM)) {
        add_values(search, depth, with_attributes(symbol->node->span), start, index);
        if (symbol->is_tuned && search->present)
            explain_tuning(scene, search->account, depth, search->present, symbol->name);
    } else if (node->kind == NODE_NAME && symbol->binding == BINDING_LET && symbol->node->kind == NODE_LET) {
        add_values(search, depth, with_attributes(symbol->node->span), start_of(search, symbol->node, index), index);
    }
}

static void add_value(Search *search, uint32_t depth, uint64_t start, uint64_t index) {
    const Scene *scene = &search->witness->scene;
    Arena *scratch = scene->roster->scratch;
    const Fact *fact = fact_at(search, index);
    const Node *node = fact->mark->node;
    const char *text =
        format_text(scratch, "%s is %s", shortened(scratch, node->span, 50),
                    node->type->kind == CT_TYPE_NUM
                        ? amount_text(scene, fact->value.num)
                        : value_text(scene->roster, fact->mark->samples.items->type, &fact->value, false));
    if (map_entry(scratch, &search->shown, text, strlen(text))->number++) return;
    const Symbol *symbol = node->kind == NODE_NAME || node->kind == NODE_CALL ? node->symbol : NULL;
    bool is_declared = symbol && !symbol->in_library;
    add_reason(search->account, depth, "", is_declared ? symbol->span : (Span){0}, "%s", text);
    if (depth < DEEPEST) add_origin(search, depth + 1, start, index);
}

static void add_values(Search *search, uint32_t depth, Span span, uint64_t start, uint64_t end) {
    for (uint64_t i = start; i < end && search->account->reasons.count < MOST_REASONS; i++) {
        if (!is_value_in(search, i, span)) continue;
        add_value(search, depth, start, i);
        start = i + 1;
    }
}

/* A table's cell stands in a statement as a plain number. */
static void add_cells(const Scene *scene, Account *account, const Node *node) {
    if (node->kind == NODE_NUMBER && node->span.source->grid)
        add_reason(account, 1, "", node->span, "%s is from a table", amount_text(scene, node->number));
    EACH_CHILD (child, node)
        if (child->kind != NODE_BLOCK) add_cells(scene, account, child);
}

void explain_workings(const Witness *witness, Account *account, const Mark *statement, const Live *context) {
    uint64_t end = witness->fact_count;
    Search search = {witness, account, context, context, end > KEPT_FACTS ? end - KEPT_FACTS : 0, {0}, {0}};
    if (statement->node && statement->node->kind == NODE_ASSIGN) search.target = statement->node->left->span;
    if (statement->node) add_cells(&witness->scene, account, statement->node);
    for (uint64_t i = end; i-- > search.oldest;) {
        const Fact *fact = fact_at(&search, i);
        if (fact->mark->kind != MARK_NODE || fact->mark->node != statement->node ||
            fact->mark->span.start != statement->span.start || fact->context != context)
            continue;
        /* What goes into a graph's node is written on its wires. */
        Span span = statement->node ? with_attributes(statement->span)
                                    : (Span){statement->span.source, 0, statement->span.source->size};
        add_values(&search, 1, span, i + 1, end);
        return;
    }
}
