/* Lists the names that could be typed at a place, for completion. */
#include "checker.h"
#include "flow.h"

#include <string.h>

typedef struct Offering {
    Program *program;
    Offers offers;
    Map seen;
} Offering;

static void offer(Offering *offering, Offer made) {
    Arena *arena = offering->program->arena;
    if (!is_plain_name(arena, made.name)) return;
    if (!map_entry(arena, &offering->seen, made.name, strlen(made.name))->number++)
        APPEND(arena, offering->offers, made);
}

static void offer_symbol(Offering *offering, const Symbol *symbol) {
    if (is_public(offering->program, symbol)) offer(offering, (Offer){symbol->name, symbol, NULL});
}

static void offer_properties(Offering *offering, const Type *holder) {
    const Symbols *properties = &offering->program->declared[SYMBOL_PROPERTY];
    for (uint32_t i = 0; i < properties->count; i++) {
        const Type *signature = properties->items[i]->signature;
        if (signature && (signature->fields.count ? signature->fields.items->type : NULL) == holder)
            offer_symbol(offering, properties->items[i]);
    }
}

static void offer_kind(Offering *offering, SymbolKind kind, bool of_library) {
    const Symbols *symbols = &offering->program->declared[kind];
    for (uint32_t i = 0; i < symbols->count; i++)
        if (symbols->items[i]->in_library == of_library && !has_free_name(symbols->items[i]->node->word))
            offer_symbol(offering, symbols->items[i]);
}

Offers offer_names(Program *program, const Symbol *scope) {
    Offering offering = {.program = program};
    for (; scope; scope = scope->next) offer_symbol(&offering, scope);
    for (int of_library = 0; of_library < 2; of_library++) {
        if (of_library) offer_properties(&offering, NULL);
        for (SymbolKind kind = 0; kind <= SYMBOL_VARIABLE; kind++)
            if (kind != SYMBOL_PROPERTY && kind != SYMBOL_SETTER) offer_kind(&offering, kind, of_library);
    }
    return offering.offers;
}

static const Symbol *variable_named(const Symbol *holder, const char *name) {
    for (uint32_t i = 0; i < holder->variables.count; i++)
        if (same_text(holder->variables.items[i]->name, name)) return holder->variables.items[i];
    return NULL;
}

static void offer_shared(Offering *offering, const Type *holder) {
    Program *program = offering->program;
    const char *start = format_text(program->arena, "%s.", holder->name);
    for (uint32_t i = 0; i < program->declared[SYMBOL_SHARED].count; i++) {
        const Symbol *shared = program->declared[SYMBOL_SHARED].items[i];
        if (!starts_with(shared->name, start)) continue;
        const char *name = shared->name + strlen(start);
        const Symbol *variable = variable_named(shared->variables.items[0], name);
        if (*name != '_') offer(offering, (Offer){name, variable, variable ? NULL : &program->types.tags});
    }
}

Offers offer_members(Program *program, const Type *holder) {
    Offering offering = {.program = program};
    const Types *types = &program->types;
    for (uint32_t i = 0; holder->kind != CT_TYPE_ENUM && i < holder->fields.count; i++)
        offer(&offering, (Offer){holder->fields.items[i].name, NULL, holder->fields.items[i].type});
    if (holder->element) offer(&offering, (Offer){"count", NULL, &types->num});
    for (int of_library = 0; holder == &types->unit && of_library < 2; of_library++) {
        offer_kind(&offering, SYMBOL_ATTRIBUTE, of_library);
        offer_kind(&offering, SYMBOL_POOL, of_library);
    }
    if (holder == &types->unit) offer(&offering, (Offer){"states", NULL, &types->states});
    offer_properties(&offering, holder);
    offer_shared(&offering, holder);
    return offering.offers;
}

static void offer_symbols_in(Offering *offering, Symbols symbols) {
    for (uint32_t i = 0; i < symbols.count; i++) offer_symbol(offering, symbols.items[i]);
}

static void offer_pins(Offering *offering, const FlowNode *node) {
    static const char *const WAYS[] = {"then", "done", "otherwise", "each", "failed"};
    const Type *control = &offering->program->types.nothing, *output = node->output ? node->output->type : NULL;
    const Symbol *callee = node->value && node->value->kind == NODE_CALL ? node->value->symbol : NULL;
    for (size_t i = 0; i < COUNT_OF(WAYS); i++)
        if (way_named(node, WAYS[i]) >= 0) offer(offering, (Offer){WAYS[i], NULL, control});
    for (int i = GATE_OPEN; node->kind == FLOW_GATE && i <= GATE_TOGGLE; i++)
        offer(offering, (Offer){GATE_INPUTS[i], NULL, control});
    offer_symbols_in(offering, node->pins);
    if (callee) offer_symbols_in(offering, callee->parameters);
    Offers members = output ? offer_members(offering->program, output) : (Offers){0};
    for (uint32_t i = 0; i < members.count; i++) offer(offering, members.items[i]);
}

Offers offer_within(Program *program, const Symbol *holder) {
    Offering offering = {.program = program};
    const Symbols *states = &program->declared[SYMBOL_STATE];
    if (holder->flow_node) offer_pins(&offering, holder->flow_node);
    if (holder->kind == SYMBOL_ENUM) offer_symbols_in(&offering, holder->variables);
    for (uint32_t i = 0; i < states->count; i++)
        if (states->items[i]->machine == holder)
            offer(&offering, (Offer){states->items[i]->node->name, states->items[i], NULL});
    if (holder->kind != SYMBOL_SKILL && holder->kind != SYMBOL_TAG) return offering.offers;
    EACH_ITEM (let, holder->node->body->items)
        if (let->kind == NODE_LET && let->op == BINDING_PARAM && let->symbol) offer_symbol(&offering, let->symbol);
    for (const char *const *name = TUNABLE_PROPERTIES; *name; name++)
        offer(&offering, (Offer){*name, NULL, &program->types.nothing});
    return offering.offers;
}

Offers offer_types(Program *program) {
    Offering offering = {.program = program};
    for (size_t i = 0; built_in_type(i); i++) offer(&offering, (Offer){built_in_type(i), NULL, NULL});
    for (int of_library = 0; of_library < 2; of_library++) {
        offer_kind(&offering, SYMBOL_RECORD, of_library);
        offer_kind(&offering, SYMBOL_ENUM, of_library);
    }
    return offering.offers;
}

bool gives_type(Program *program, const Symbol *symbol, const Type *wanted) {
    Checker checker = checker_for(program, NULL);
    const Types *types = &program->types;
    const Type *type = symbol->kind == SYMBOL_RECORD ? symbol->signature : value_type(&checker, symbol, wanted);
    if (wanted == &types->buff_call) wanted = &types->buff_kind;
    if (wanted == &types->projectile_call) wanted = &types->projectile_kind;
    if (wanted == &types->field_call) wanted = &types->field_kind;
    if (wanted == &types->part_call) wanted = &types->part_kind;
    return type && type != &types->error && symbol->kind != SYMBOL_ENUM && converts(&checker, type, wanted);
}
