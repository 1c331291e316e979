/* Puts a made-up name at the cursor and compiles that, so that the checker itself says what is wanted there. */
#include "compiler/check/flow.h"
#include "lsp.h"

#include <string.h>

static const char *const OPENING_WORDS[] = {"let",      "var",    "keep", "param",  "const", "if",   "else",   "while",
                                            "for",      "return", "wait", "expect", "check", "on",   "every",  "pulse",
                                            "whenever", "modify", "with", "emit",   "track", "loop", "atomic", NULL};
static const char *const FILE_WORDS[] = {"use", "extern", "const", "var", "let", "on", "every", "relations", NULL};
static const char *const VALUE_WORDS[] = {"true", "false", "none", "not", NULL};

/* The protocol's numbers. */
typedef enum Icon {
    ICON_FUNCTION = 3,
    ICON_FIELD = 5,
    ICON_VARIABLE,
    ICON_CLASS,
    ICON_PROPERTY = 10,
    ICON_KEYWORD = 14,
    ICON_MEMBER = 20,
    ICON_EVENT = 23
} Icon;

/* The order of the list. */
typedef enum Rank { RANK_FITTING_VARIABLE, RANK_FITTING, RANK_NEAR, RANK_GAME, RANK_LIBRARY } Rank;

typedef struct Completion {
    const Request *request;
    Span word;      /* what has been typed of it */
    Nodes around;   /* from the file to the cursor's node, as written */
    Analysis trial; /* with the cursor's name in it */
    Program *program;
    json_t *items;
} Completion;

static void add_item(Completion *completion, const char *label, const char *after, Icon icon, Rank rank,
                     const char *detail, const char *comment) {
    Arena *arena = completion->request->arena;
    const char *text = format_text(arena, "%s%s", label, after);
    json_t *item =
        json_pack("{s:o, s:i, s:o, s:{s:o, s:o}}", "label", text_json(format_text(arena, "%s%.1s", label, after)),
                  "kind", icon, "sortText", text_json(format_text(arena, "%d%s", rank, label)), "textEdit", "range",
                  range_json(completion->word), "newText", text_json(text));
    if (detail) json_object_set_new(item, "detail", text_json(detail));
    if (comment) json_object_set_new(item, "documentation", markup_json(completion->request, "", comment));
    json_array_append_new(completion->items, item);
}

static void add_words(Completion *completion, const char *const *words, Rank rank) {
    for (; words && *words; words++) add_item(completion, *words, "", ICON_KEYWORD, rank, NULL, NULL);
}

static Icon icon_of(const Symbol *symbol) {
    switch (symbol->kind) {
    case SYMBOL_VARIABLE: return ICON_VARIABLE;
    case SYMBOL_MEMBER: return ICON_MEMBER;
    case SYMBOL_EVENT: return ICON_EVENT;
    case SYMBOL_ATTRIBUTE:
    case SYMBOL_POOL:
    case SYMBOL_PROPERTY: return ICON_PROPERTY;
    default: return symbol->kind >= SYMBOL_CLIP && symbol->kind <= SYMBOL_FN ? ICON_FUNCTION : ICON_CLASS;
    }
}

static void add_offer(Completion *completion, Offer offer, const Type *wanted) {
    const Symbol *symbol = offer.symbol;
    if (same_text(offer.name, CURSOR)) return;
    if (!symbol) {
        add_item(completion, offer.name, "", offer.type ? ICON_FIELD : ICON_CLASS, RANK_NEAR,
                 offer.type && offer.type->width ? offer.type->name : NULL, NULL);
        return;
    }
    bool is_variable = symbol->kind == SYMBOL_VARIABLE || symbol->kind == SYMBOL_PROPERTY;
    Rank rank = wanted && gives_type(completion->program, symbol, wanted)
                    ? (symbol->kind == SYMBOL_VARIABLE && !symbol->in_library ? RANK_FITTING_VARIABLE
                       : is_variable || !symbol->in_library                   ? RANK_FITTING
                                                                              : RANK_NEAR)
                : symbol->in_library ? RANK_LIBRARY
                : is_variable        ? RANK_NEAR
                                     : RANK_GAME;
    add_item(completion, offer.name, "", icon_of(symbol), rank, describe_symbol(completion->request->arena, symbol),
             doc_of(symbol));
}

#define KIND_BIT(name) (1U << SYMBOL_##name)

static void add_offers(Completion *completion, Offers offers, unsigned kinds, const Type *wanted) {
    for (uint32_t i = 0; i < offers.count; i++) {
        const Symbol *symbol = offers.items[i].symbol;
        if (!symbol || kinds & (1U << symbol->kind | (is_attachable(symbol) ? KIND_BIT(PART) : 0)))
            add_offer(completion, offers.items[i], wanted);
    }
}

/* ---- What is wanted ---- */

/* `steps` out from the cursor's own node. Beyond the file, or if the cursor was lost, a node of no interest. */
static const Node *node_around(const Completion *completion, uint32_t steps) {
    static const Node NOTHING = {.kind = NODE_NONE};
    return steps < completion->around.count ? completion->around.items[completion->around.count - 1 - steps] : &NOTHING;
}

static const Sighting *sighting_of_cursor(const Completion *completion) {
    const Insight *insight = &completion->trial.insight;
    for (uint32_t i = 0; i < insight->sightings.count; i++)
        if (same_text(insight->sightings.items[i].node->name, CURSOR)) return &insight->sightings.items[i];
    return NULL;
}

/* That of the last statement to start at or before the cursor, among those around it. */
static const Symbol *scope_in(const Node *node, uint32_t offset, const Symbol *scope) {
    EACH_CHILD (child, node)
        if (child->span.source == node->span.source && child->span.start <= offset &&
            (offset < child->span.end || child->kind == NODE_DO || child->kind == NODE_BLOCK))
            scope = scope_in(child, offset, child->scope && offset < child->span.end ? child->scope : scope);
    return scope;
}

static const Symbol *scope_at_cursor(const Completion *completion) {
    const Sighting *sighting = sighting_of_cursor(completion);
    const Node *tree = tree_of_document(&completion->trial, completion->request->document);
    return sighting ? sighting->scope : tree ? scope_in(tree, completion->word.start, NULL) : NULL;
}

static const Symbol *declaration_named(const Completion *completion, const char *name) {
    const Symbol *symbol = name ? map_find(&completion->program->game, name) : NULL;
    return symbol || !name ? symbol : map_find(&completion->program->library, name);
}

/* The one that the cursor is in. */
static const Symbol *declaration_around(const Completion *completion) {
    return completion->around.count > 1 ? declaration_named(completion, completion->around.items[1]->name) : NULL;
}

static void add_within(Completion *completion, const Symbol *holder) {
    if (holder) add_offers(completion, offer_within(completion->program, holder), ~0U, NULL);
}

static void add_members(Completion *completion) {
    const Node *holder = node_around(completion, 0)->left;
    const Sighting *sighting = sighting_of_cursor(completion);
    const Type *type = sighting && sighting->node->left ? sighting->node->left->type : NULL;
    const Symbol *graph = declaration_around(completion),
                 *variable = graph && graph->flow ? graph->flow->scope : scope_at_cursor(completion);
    const char *name = holder && holder->kind == NODE_NAME ? holder->name : NULL;
    bool is_modified = node_around(completion, 1)->kind == NODE_MODIFY;
    Program *program = completion->program;
    while (variable && !same_text(variable->name, name)) variable = variable->next;
    const Symbol *named = variable ? variable : declaration_named(completion, name);
    if (named && (is_modified || (named->kind != SYMBOL_SKILL && named->kind != SYMBOL_TAG)))
        add_within(completion, named);
    if (json_array_size(completion->items)) return;
    if (type && type != &program->types.error)
        add_offers(completion, offer_members(program, type), ~0U, sighting->wanted);
    else if (is_modified)
        add_offers(completion, offer_names(program, NULL), KIND_BIT(ATTRIBUTE), NULL);
}

static PropertyInfos properties_of(const Completion *completion, uint32_t steps) {
    const Node *holder = node_around(completion, steps), *outer = node_around(completion, steps + 2);
    if (holder->kind != NODE_DECLARATION) return (PropertyInfos){0};
    return list_properties(completion->program, holder->word,
                           outer->kind == NODE_DECLARATION && same_text(holder->word, "state"));
}

static void add_statements(Completion *completion) {
    if (completion->around.count == 3) {
        add_words(completion, DECLARATION_WORDS, RANK_NEAR);
        add_words(completion, FILE_WORDS, RANK_NEAR);
        return;
    }
    const Node *holder = node_around(completion, 3);
    PropertyInfos properties = properties_of(completion, 3);
    for (uint32_t i = 0; i < properties.count; i++) {
        const PropertyInfo *property = &properties.items[i];
        bool is_cost = same_text(property->name, "cost") && same_text(holder->word, "skill");
        if (is_cost || !find_setting(holder->body, property->name))
            add_item(completion, property->name, is_cost ? "" : ": ", ICON_PROPERTY, RANK_FITTING, property->type,
                     NULL);
    }
    add_words(completion, OPENING_WORDS, RANK_GAME);
    add_words(completion, STATEMENT_WORDS, RANK_GAME);
    add_words(completion, GROUP_WORDS, RANK_GAME);
    add_offers(completion, offer_names(completion->program, scope_at_cursor(completion)),
               KIND_BIT(VARIABLE) | KIND_BIT(PROPERTY) | KIND_BIT(FN) | KIND_BIT(ACTION) | KIND_BIT(TIMELINE) |
                   KIND_BIT(CLIP),
               NULL);
}

static bool add_choices(Completion *completion) {
    const Node *property = node_around(completion, 1);
    PropertyInfos properties = property->kind == NODE_PROPERTY ? properties_of(completion, 3) : (PropertyInfos){0};
    for (uint32_t i = 0; i < properties.count; i++)
        if (same_text(properties.items[i].name, property->name))
            add_words(completion, properties.items[i].choices, RANK_FITTING);
    return json_array_size(completion->items);
}

static void add_arguments(Completion *completion) {
    Arena *arena = completion->request->arena;
    OpenCall call = find_open_call(arena, completion->program, completion->word.source, completion->word.start);
    Parameters open = open_parameters(arena, call);
    for (uint32_t i = 0; i < open.count; i++)
        add_item(completion, open.items[i]->name, ": ", ICON_FIELD,
                 call.named.count ? RANK_FITTING_VARIABLE : RANK_NEAR, describe_parameter(arena, open.items[i]), NULL);
}

/* The kinds of symbol that alone make sense at the cursor, as bits; or 0. */
static unsigned kinds_wanted(const Completion *completion) {
    const Node *node = node_around(completion, 0), *parent = node_around(completion, 1);
    const char *property = parent->kind == NODE_PROPERTY ? parent->name : NULL;
    if (node->kind == NODE_ON || node->kind == NODE_WAIT_EVENT || same_text(node_around(completion, 2)->name, "emit"))
        return KIND_BIT(EVENT);
    if (parent->kind == NODE_MODIFY && parent->left == node) return KIND_BIT(ATTRIBUTE);
    if (same_text(property, "parts")) return KIND_BIT(PART);
    if (same_text(property, "cost") && parent->left == node) return KIND_BIT(POOL);
    return completion->trial.insight.sought_kinds;
}

static void add_all(Completion *completion) {
    const Node *node = node_around(completion, 0), *parent = node_around(completion, 1);
    const Symbol *declaration = declaration_around(completion);
    const Sighting *sighting = sighting_of_cursor(completion);
    Program *program = completion->program;
    for (size_t i = 0; node->kind == NODE_ON && hook_word(i); i++)
        add_item(completion, hook_word(i), "", ICON_KEYWORD, RANK_GAME, NULL, NULL);
    if (node->kind == NODE_NAME && parent->kind == NODE_MODIFY && declaration && declaration->kind == SYMBOL_BUFF &&
        declaration->node->left)
        add_within(completion, declaration_named(completion, declaration->node->left->name));
    if (node->kind == NODE_MEMBER) {
        add_members(completion);
    } else if (node->kind == NODE_GOTO) {
        add_within(completion, declaration);
    } else if (node->kind == NODE_RELATION) {
        add_words(completion, RELATION_WORDS, RANK_NEAR);
    } else if (parent->kind == NODE_WIRE && declaration && declaration->flow) {
        for (const Symbol *variable = declaration->flow->scope; variable; variable = variable->next)
            add_item(completion, variable->name, "", ICON_VARIABLE, RANK_NEAR, NULL, NULL);
    } else if (completion->trial.insight.seeks_type) {
        add_offers(completion, offer_types(program), ~0U, NULL);
    } else if (kinds_wanted(completion)) {
        add_offers(completion, offer_names(program, NULL), kinds_wanted(completion), NULL);
    } else if (node->kind == NODE_NAME && parent->kind == NODE_DO) {
        add_statements(completion);
    } else if (node->kind == NODE_USE) {
        add_words(completion, (const char *const[]){"std", NULL}, RANK_NEAR);
    } else if (node->kind != NODE_DECLARATION && node->kind != NODE_LET && node->kind != NODE_FOR &&
               !add_choices(completion)) {
        add_arguments(completion);
        add_words(completion, VALUE_WORDS, RANK_LIBRARY);
        add_offers(completion, offer_names(program, scope_at_cursor(completion)), ~0U,
                   sighting ? sighting->wanted : NULL);
    }
}

json_t *complete_place(const Request *request) {
    const Source *source = request->source;
    Completion completion = {request, {source, request->offset, request->offset}, .trial.insight.sought = CURSOR};

    if (source->grid || has_extension(source->path, ".xml")) return NULL;

    while (completion.word.start && is_word_byte(source->text[completion.word.start - 1])) completion.word.start--;
    if (is_in_prose(request->arena, completion.word)) return NULL;
    Overlay overlay = {source->path, mend_text(request->arena, completion.word, &completion.around)};
    analyse_with(request->server, request->build, (Overlays){&overlay, 1, 1}, FOR_NAMES, &completion.trial);
    completion.program = completion.trial.compilation.program;
    completion.items = json_array();
    add_all(&completion);
    arena_free(&completion.trial.arena);
    return completion.items;
}
