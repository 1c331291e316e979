/* Modifiers of a skill's numbers: `modify fireball.radius += 2`, or for every skill with a tag, or for `skills`. */
#include "checker.h"

const char *const TUNABLE_PROPERTIES[] = {"cost", "cooldown", "range", "charges", NULL};

Symbol *runed_skill(const Checker *checker) {
    const Symbol *rune = checker->declaration;
    bool is_for_skill = rune && rune->kind == SYMBOL_BUFF && rune->node->left;
    return is_for_skill ? find_symbol(checker, rune->node->left->name, KIND(SKILL)) : NULL;
}

static Node *find_param(const Symbol *skill, const char *name) {
    EACH_ITEM (statement, skill->node->body->items)
        if (statement->kind == NODE_LET && statement->op == BINDING_PARAM && same_text(statement->name, name))
            return statement;
    return NULL;
}

bool check_tuning(Checker *checker, Node *modify) {
    const Node *target = modify->left, *holder = target->kind == NODE_MEMBER ? target->left : NULL;
    Symbol *runed = target->kind == NODE_NAME ? runed_skill(checker) : NULL;
    if (runed) {
        bool is_its_own = find_param(runed, target->name) || index_of_word(TUNABLE_PROPERTIES, target->name) >= 0;
        if (!is_its_own && find_symbol(checker, target->name, KIND(ATTRIBUTE) | KIND(POOL))) return false;
        modify->symbol = runed;
    } else if (holder && holder->kind == NODE_NAME && !find_variable(checker, holder->name)) {
        modify->symbol = find_symbol(checker, holder->name, KIND(SKILL) | KIND(TAG));
        if (!modify->symbol && !same_text(holder->name, "skills")) return false;
        mention_symbol(checker->program, holder->name_span, modify->symbol);
    } else {
        return false;
    }
    if (!checker->has_unit) {
        error_at(checker->diagnostics, target->span, "whose skill? There is no owner here");
        hint(checker->diagnostics, "put this in a rune, and `equip` the unit with that");
    }
    modify->name = target->name;
    modify->name_span = target->name_span;
    check_value(checker, modify->value, NULL);
    APPEND(checker->arena, checker->program->tunings, modify);
    return true;
}

static bool is_chosen(const Symbol *skill, const Symbol *chooser) {
    const Node *tags = chooser && chooser->kind == SYMBOL_TAG ? find_property(skill, "tags") : NULL;
    for (uint32_t i = 0; tags && i < tags->items.count; i++)
        if (tags->items.items[i]->symbol == chooser) return true;
    return !chooser || chooser == skill;
}

static void add_one_charge(Checker *checker, Symbol *skill) {
    Node *property = new_named(checker->arena, NODE_PROPERTY, "charges", skill->span);
    property->value = new_node(checker->arena, NODE_NUMBER, skill->span);
    property->value->number = 1;
    property->value->type = &checker->types->num;
    APPEND(checker->arena, skill->properties, property);
}

/* The other `param`s that it meets are added to `seen`. */
static bool uses_param(Arena *arena, const Node *formula, const Symbol *param, Symbols *seen) {
    Symbol *used = formula->kind == NODE_NAME ? formula->symbol : NULL;
    if (used == param) return true;
    if (used && used->kind == SYMBOL_VARIABLE && used->binding == BINDING_PARAM && used->node->value) {
        for (uint32_t i = 0; i < seen->count; i++)
            if (seen->items[i] == used) return false;
        APPEND(arena, *seen, used);
        return false;
    }
    EACH_CHILD (child, formula)
        if (uses_param(arena, child, param, seen)) return true;
    return false;
}

static bool follows_param(Arena *arena, const Node *formula, const Symbol *param) {
    Symbols seen = {0};
    bool follows = uses_param(arena, formula, param, &seen);
    for (uint32_t i = 0; !follows && i < seen.count; i++)
        follows = uses_param(arena, seen.items[i]->node->value, param, &seen);
    return follows;
}

/* A tuned property has its `op` set. Returns the number's type, or NULL if the skill has none of that name. */
static Type *mark_tuned(Checker *checker, Symbol *skill, const char *name) {
    const Node *param = find_param(skill, name);
    Type *type = param ? param->symbol->type : NULL;
    if (param) param->symbol->is_tuned = true;
    if (index_of_word(TUNABLE_PROPERTIES, name) < 0) return type;
    if (same_text(name, "charges") && find_property(skill, "cooldown") && !find_property(skill, name))
        add_one_charge(checker, skill);
    EACH_ITEM (property, skill->properties) {
        if (!same_text(property->name, name) || !property->value) continue;
        /* With `param range = 5` and `range: range`, the modifier must count once. */
        if (param && follows_param(checker->arena, property->value, param->symbol)) continue;
        if (param && type != property->value->type)
            error_at(checker->diagnostics, param->name_span, "a modifier of `%s` cannot tell this from the property",
                     name);
        property->op = true;
        type = property->value->type;
    }
    return type;
}

static void report_nothing_to_tune(Checker *checker, const Node *modify) {
    const Symbols *skills = &checker->program->declared[SYMBOL_SKILL];
    const Symbol *chooser = modify->symbol;
    Suggestion suggestion = {.typed = modify->name};
    for (uint32_t i = 0; i < skills->count; i++) {
        if (!is_chosen(skills->items[i], chooser)) continue;
        EACH_ITEM (statement, skills->items[i]->node->body->items)
            if (statement->kind == NODE_LET && statement->op == BINDING_PARAM) offer_name(&suggestion, statement->name);
        EACH_ITEM (property, skills->items[i]->properties)
            if (index_of_word(TUNABLE_PROPERTIES, property->name) >= 0) offer_name(&suggestion, property->name);
    }
    if (chooser && chooser->kind == SYMBOL_SKILL)
        error_at(checker->diagnostics, modify->name_span, "`%s` has no `%s` to modify", chooser->name, modify->name);
    else
        error_at(checker->diagnostics, modify->name_span, "no skill%s has a `%s` to modify",
                 chooser ? format_text(checker->arena, " tagged `%s`", chooser->name) : "", modify->name);
    if (!hint_suggestion(checker->diagnostics, &suggestion))
        hint(checker->diagnostics,
             "a skill's `param`s can be modified, and its `cost`, `cooldown`, `range` and `charges`");
}

static void resolve_tuning(Checker *checker, Node *modify) {
    Types *types = checker->types;
    const Symbols *skills = &checker->program->declared[SYMBOL_SKILL];
    bool is_one = modify->symbol && modify->symbol->kind == SYMBOL_SKILL;
    const Symbol *first = NULL;
    for (uint32_t i = 0; i < (is_one ? 1 : skills->count); i++) {
        Symbol *skill = is_one ? modify->symbol : skills->items[i];
        Type *type = is_chosen(skill, modify->symbol) ? mark_tuned(checker, skill, modify->name) : NULL;
        if (!type) continue;
        if (find_param(skill, modify->name))
            mention_symbol(checker->program, modify->name_span, find_param(skill, modify->name)->symbol);
        if (first && type != modify->type)
            error_at(checker->diagnostics, modify->name_span, "`%s` is %s in `%s`, but %s in `%s`", modify->name,
                     a_type(checker, modify->type), first->name, a_type(checker, type), skill->name);
        if (!first) first = skill, modify->type = type;
        if (!modify->symbol) continue;
        Node *name = new_named(checker->arena, NODE_NAME, skill->name, modify->span);
        name->symbol = skill;
        APPEND(checker->arena, modify->items, name);
    }
    if (!first)
        report_nothing_to_tune(checker, modify);
    else if (modify->type == &types->num || modify->type == &types->time)
        convert(checker, modify->value, modify->op <= OPERATOR_SUBTRACT ? modify->type : &types->num);
    else if (modify->type != &types->error)
        error_at(checker->diagnostics, modify->name_span, "only a num or a time can be modified, and `%s` is %s",
                 modify->name, a_type(checker, modify->type));
}

void resolve_tunings(Program *program) {
    Checker checker = checker_for(program, NULL);
    EACH_ITEM (modify, program->tunings) resolve_tuning(&checker, modify);
}
