/* The properties that each kind of declaration has, and the order that attributes' formulas imply. */
#include "checker.h"

#include <stddef.h>

typedef enum Form {
    CONSTANT, /* one value, known when compiling */
    FORMULA,  /* one value, worked out at each use */
    CHOICE,   /* one of some words: `op` is which */
    NAMES,    /* declarations */
    NAME,
    FLAG /* true or false: `op` */
} Form;

typedef struct Property {
    SymbolKind owner;
    const char *name;
    Form form;
    size_t type;
    const char *const *choices;
    SymbolKind names;
} Property;

#define OF(member) .type = offsetof(Types, member)
#define AMONG(...) .choices = ((const char *const[]){__VA_ARGS__, NULL})

/* The choices are in the order of the pack's numbers for them. */
static const Property PROPERTIES[] = {
    {SYMBOL_UNIT, "skills", NAMES, .names = SYMBOL_SKILL},
    {SYMBOL_SKILL, "target", CHOICE, AMONG("none", "enemy", "ally", "any", "self")},
    {SYMBOL_SKILL, "aim", FORMULA, OF(unit)},
    {SYMBOL_SKILL, "range", FORMULA, OF(num)},
    {SYMBOL_SKILL, "cost", FORMULA, OF(num)},
    {SYMBOL_SKILL, "cooldown", FORMULA, OF(time)},
    {SYMBOL_SKILL, "charges", FORMULA, OF(num)},
    {SYMBOL_SKILL, "cooldown_group", NAME, .names = SYMBOL_COOLDOWN_GROUP},
    {SYMBOL_SKILL, "cooldown_clock", CHOICE, AMONG("world", "unit")},
    {SYMBOL_SKILL, "buffer", FORMULA, OF(time)},
    {SYMBOL_SKILL, "lane", NAME, .names = SYMBOL_LANE},
    {SYMBOL_SKILL, "tags", NAMES, .names = SYMBOL_TAG},
    {SYMBOL_BUFF, "duration", FORMULA, OF(time)},
    {SYMBOL_BUFF, "states", NAMES, .names = SYMBOL_STATE},
    {SYMBOL_BUFF, "tags", NAMES, .names = SYMBOL_TAG},
    {SYMBOL_BUFF, "max_stacks", FORMULA, OF(num)},
    {SYMBOL_BUFF, "instances", CHOICE, AMONG("one", "per_source", "per_application", "latest")},
    {SYMBOL_BUFF, "timer", CHOICE, AMONG("shared", "per_stack")},
    {SYMBOL_BUFF, "refresh", CHOICE, AMONG("longest", "replace", "extend", "keep")},
    {SYMBOL_BUFF, "carry_over", CONSTANT, OF(num)},
    {SYMBOL_BUFF, "beat", CHOICE, AMONG("keep", "restart")},
    {SYMBOL_BUFF, "expiry", CHOICE, AMONG("all_stacks", "one_stack")},
    {SYMBOL_BUFF, "strength", FORMULA, OF(num)},
    {SYMBOL_BUFF, "clock", CHOICE, AMONG("world", "unit")},
    {SYMBOL_ATTRIBUTE, "min", FORMULA, OF(num)},
    {SYMBOL_ATTRIBUTE, "max", FORMULA, OF(num)},
    {SYMBOL_POOL, "min", FORMULA, OF(num)},
    {SYMBOL_POOL, "max", FORMULA, OF(num)},
    {SYMBOL_STATE, "blocks", NAMES, .names = SYMBOL_TAG},
    {SYMBOL_EVENT, "log", CONSTANT, OF(string)},
    {SYMBOL_EVENT, "asked", FLAG, OF(boolean)},
    {SYMBOL_CLIP, "body", FLAG, OF(boolean)},
    {SYMBOL_CLIP, "exclusive", FLAG, OF(boolean)},
};

Node *find_property(const Symbol *declaration, const char *name) {
    EACH_ITEM (property, declaration->properties)
        if (same_text(property->name, name) && !property->symbol) return property;
    return NULL;
}

static void read_list(Checker *checker, Node *property) {
    if (property->items.count && property->items.items[0]->kind == NODE_TEXT)
        property->items = read_expressions(checker->diagnostics, property->items.items[0]);
    if (property->items.count == 1 && property->items.items[0]->kind == NODE_LIST)
        property->items = property->items.items[0]->items;
}

static Node *only_value(Checker *checker, const Node *property) {
    if (property->items.count > 1) {
        error_at(checker->diagnostics, property->items.items[1]->span, "`%s` takes one value", property->name);
        if (property->items.items[1]->kind <= NODE_TIME)
            hint(checker->diagnostics, "a value for each level is written `levels(a, b, c)`");
    }
    return property->items.count ? property->items.items[0] : NULL;
}

void hold_states_instead(Checker *checker, Node *property) {
    read_list(checker, property);
    property->kind = NODE_WITH;
    property->word = property->name;
}

double check_frame_rate(Checker *checker, Node *property) {
    read_list(checker, property);
    const Node *rate = only_value(checker, property);
    if (rate && rate->kind == NODE_NUMBER && rate->number >= 1 && rate->number <= 1000) return rate->number;
    if (rate) error_at(checker->diagnostics, rate->span, "`frame_rate` is a number from 1 to 1000");
    return DEFAULT_FRAME_RATE;
}

static void check_names(Checker *checker, Node *property, const Property *rule) {
    read_list(checker, property);
    if (rule->form == NAME) only_value(checker, property);
    const char *what = format_text(checker->arena, "a %s", DECLARATION_WORDS[rule->names]);
    EACH_ITEM (name, property->items) {
        if (rule->owner == SYMBOL_STATE && name->kind == NODE_NAME && same_text(name->name, "skills"))
            property->op = true;
        else if (name->kind == NODE_CALL)
            error_at(checker->diagnostics, name->span, "expected the name of %s", what);
        else if (!(name->symbol = require_symbol(checker, name, 1U << rule->names, what)) &&
                 rule->owner == SYMBOL_STATE && lacks_hint(checker->diagnostics))
            hint(checker->diagnostics, "a state blocks `skills`, which is all of them, or those with a tag");
    }
}

static void check_choice(Checker *checker, Node *property, const Property *rule) {
    read_list(checker, property);
    const Node *word = only_value(checker, property);
    if (!word) return;
    property->op = word->kind == NODE_NAME ? index_of_word(rule->choices, word->name) : -1;
    if (property->op >= 0) return;
    const char *written = span_text(checker->arena, word->span);
    error_at(checker->diagnostics, word->span, "`%s` cannot be `%s`", property->name, written);
    hint_choices(checker->diagnostics, written, rule->choices);
}

static void check_formula(Checker *checker, Node *value, Type *type, bool is_constant, const char *name) {
    SymbolKind kind = checker->declaration->kind;
    const char *who = format_text(checker->arena, "`%s`", name);
    check_as(checker, value, type);
    if (is_constant) {
        forbid(checker, value, READS | ROLLS | WRITES,
               format_text(checker->arena, "%s is fixed when compiling, and", who));
    } else if (kind == SYMBOL_ATTRIBUTE || kind == SYMBOL_POOL) {
        if (forbid(checker, value, READS | ROLLS | WRITES, "an attribute's formula"))
            hint(checker->diagnostics, "it can use the unit's other attributes, by their bare names");
    } else {
        forbid(checker, value, WRITES, who);
    }
}

static void check_known(Checker *checker, Node *property, const Property *rule) {
    if (rule->form == NAMES || rule->form == NAME) {
        check_names(checker, property, rule);
    } else if (rule->form == CHOICE) {
        check_choice(checker, property, rule);
    } else if ((property->value = only_value(checker, property)) != NULL) {
        check_formula(checker, property->value, (Type *)((char *)checker->types + rule->type), rule->form != FORMULA,
                      property->name);
        property->op = property->value->op;
        if (rule->form == FLAG && property->value->kind != NODE_BOOL)
            error_at(checker->diagnostics, property->value->span, "`%s` is `true` or `false`", property->name);
    }
    if (!same_text(property->name, "cost")) return;
    if (property->left) {
        property->symbol = require_symbol(checker, property->left, KIND(POOL), "a pool");
    } else {
        error_at(checker->diagnostics, property->name_span, "a cost names its pool");
        hint(checker->diagnostics, "write `cost mana: 100`, or in XML <cost pool=\"mana\" amount=\"100\"/>");
    }
}

static const Property *find_rule(SymbolKind kind, const char *name) {
    for (const Property *rule = PROPERTIES; rule < PROPERTIES + COUNT_OF(PROPERTIES); rule++)
        if (rule->owner == kind && same_text(rule->name, name)) return rule;
    return NULL;
}

bool kind_has_property(SymbolKind kind, const char *name) { return find_rule(kind, name); }

/* The kinds of symbol whose names are properties of a declaration too. */
static unsigned settable_in(const Symbol *declaration) {
    return declaration->kind == SYMBOL_UNIT ? KIND(ATTRIBUTE) | KIND(POOL) : 0;
}

bool has_property(const Checker *checker, const char *name) {
    const Symbol *declaration = checker->declaration;
    return declaration && (find_rule(declaration->kind, name) || find_symbol(checker, name, settable_in(declaration)));
}

/* Catches `hp: 500` written for `max_hp: 500`, where the numbers are plain to see. */
static void warn_if_overfull(Checker *checker, const Symbol *unit, const Node *property) {
    const Node *most = property->symbol->kind == SYMBOL_POOL ? find_property(property->symbol, "max") : NULL;
    const char *name = most && most->items.count ? most->items.items[0]->name : NULL;
    const Symbol *attribute = name ? find_symbol(checker, name, KIND(ATTRIBUTE)) : NULL;
    const Node *usual = attribute ? attribute->node->value : NULL;
    EACH_ITEM (other, unit->properties)
        if (same_text(other->name, name)) return;
    if (!usual || usual->kind != NODE_NUMBER || property->value->kind != NODE_NUMBER ||
        property->value->number <= usual->number)
        return;
    warning_at(checker->diagnostics, property->name_span, "`%s` holds no more than `%s`, which is %g", property->name,
               name, usual->number);
    hint(checker->diagnostics, "did you mean `%s`?", name);
}

static void check_property(Checker *checker, const Symbol *declaration, Node *property) {
    Suggestion suggestion = {.typed = property->name};
    const char *known = "";
    if (find_rule(declaration->kind, property->name)) {
        check_known(checker, property, find_rule(declaration->kind, property->name));
        return;
    }
    const unsigned settable = settable_in(declaration);
    property->symbol = find_symbol(checker, property->name, settable);
    if (property->symbol) {
        if ((property->value = only_value(checker, property)) == NULL) return;
        check_formula(checker, property->value, &checker->types->num, true, property->name);
        warn_if_overfull(checker, declaration, property);
        return;
    }
    for (const Property *rule = PROPERTIES; rule < PROPERTIES + COUNT_OF(PROPERTIES); rule++) {
        if (rule->owner != declaration->kind) continue;
        offer_name(&suggestion, rule->name);
        known = format_text(checker->arena, "%s%s%s", known, *known ? ", " : "", rule->name);
    }
    offer_symbols(checker, &suggestion, settable);
    error_at(checker->diagnostics, property->name_span, "%s has no property `%s`", a_symbol(checker, declaration),
             property->name);
    if (hint_library(checker, property->name) || hint_suggestion(checker->diagnostics, &suggestion)) return;
    if (settable)
        hint(checker->diagnostics, "declare it first: `attribute %s = 0`", property->name);
    else if (declaration->kind == SYMBOL_SKILL && find_symbol(checker, property->name, KIND(POOL)))
        hint(checker->diagnostics, "write `cost %s: ...`", property->name);
    else if (declaration->kind == SYMBOL_BUFF && find_symbol(checker, property->name, KIND(ATTRIBUTE)))
        hint(checker->diagnostics, "write `modify %s += ...`", property->name);
    else if (*known)
        hint(checker->diagnostics, "its properties are: %s", known);
}

static void warn_without(Checker *checker, const Symbol *declaration, const char *name, const char *needed) {
    const Node *property = find_property(declaration, name);
    if (property && !find_property(declaration, needed))
        warning_at(checker->diagnostics, property->name_span, "`%s` does nothing without `%s`", name, needed);
}

void check_properties(Checker *checker, Symbol *declaration) {
    for (uint32_t i = 0; i < declaration->properties.count; i++) {
        Node *property = declaration->properties.items[i];
        if (property->guard || property->weight) {
            error_at(checker->diagnostics, property->span, "a property cannot have `when` or `weight`");
            hint(checker->diagnostics, "pick its value with `choose(condition, a, b)`");
        }
        check_property(checker, declaration, property);
        for (uint32_t j = 0; j < i && checker->diagnostics->errors < MAX_ERRORS; j++)
            if (declaration->properties.items[j]->symbol == property->symbol &&
                same_text(declaration->properties.items[j]->name, property->name))
                error_at(checker->diagnostics, property->name_span, "`%s` is given twice", property->name);
    }
    Node *value = declaration->node->value;
    bool is_pool = declaration->kind == SYMBOL_POOL;
    if (value && (is_pool || declaration->kind == SYMBOL_ATTRIBUTE))
        check_formula(checker, value, &checker->types->num, false, declaration->name);
    if (is_pool && !find_property(declaration, "max"))
        error_at(checker->diagnostics, declaration->span, "a pool needs a `max`");
    warn_without(checker, declaration, "range", "target");
    warn_without(checker, declaration, "aim", "target");
    warn_without(checker, declaration, "charges", "cooldown");
    warn_without(checker, declaration, "expiry", "max_stacks");
}

/* ---- Attributes, each after its inputs ---- */

static void visit_attribute(Program *program, Symbol *attribute, Symbols *ordered);

static void visit_inputs(Program *program, Symbol *attribute, const Node *node, Symbols *ordered) {
    if (node->kind == NODE_ATTRIBUTE) {
        Symbol *input = node->symbol;
        if (input->index == IN_PROGRESS) {
            error_at(program->diagnostics, node->span, "`%s` is derived from itself", input->name);
            if (input != attribute)
                hint(program->diagnostics, "`%s` follows from `%s`, which follows from `%s`", attribute->name,
                     input->name, attribute->name);
        }
        APPEND(program->arena, attribute->variables, input);
        if (program->depth > MAX_HEIGHT)
            error_at(program->diagnostics, node->span, "attributes are derived through too many steps here");
        else
            visit_attribute(program, input, ordered);
    }
    program->depth++;
    EACH_CHILD (child, node) visit_inputs(program, attribute, child, ordered);
    program->depth--;
}

static void visit_attribute(Program *program, Symbol *attribute, Symbols *ordered) {
    if (attribute->index) return;
    attribute->index = IN_PROGRESS;
    program->depth++;
    if (attribute->node->value) visit_inputs(program, attribute, attribute->node->value, ordered);
    EACH_ITEM (property, attribute->properties)
        if (property->value) visit_inputs(program, attribute, property->value, ordered);
    program->depth--;
    attribute->index = DONE;
    APPEND(program->arena, *ordered, attribute);
}

void order_attributes(Program *program) {
    Symbols ordered = {0};
    for (int kind = SYMBOL_ATTRIBUTE; kind <= SYMBOL_POOL; kind++)
        for (uint32_t i = 0; i < program->declared[kind].count; i++)
            visit_attribute(program, program->declared[kind].items[i], &ordered);
    program->declared[SYMBOL_ATTRIBUTE] = ordered;
    program->declared[SYMBOL_POOL].count = 0;
}
