/* Modifiers of a skill's numbers: `modify fireball.radius += 2`, or for every skill with a tag, or for `skills`. */
#include "checker.h"

#include <string.h>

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

static void list_skills_by_tag(Program *program) {
    const Symbols *skills = &program->declared[SYMBOL_SKILL];
    for (uint32_t i = 0; i < skills->count; i++) {
        const Node *tags = find_property(skills->items[i], "tags");
        for (uint32_t j = 0; tags && j < tags->items.count; j++) {
            Symbol *tag = tags->items.items[j]->symbol;
            if (!tag || (tag->variables.count && tag->variables.items[tag->variables.count - 1] == skills->items[i]))
                continue;
            APPEND(program->arena, tag->variables, skills->items[i]);
        }
    }
}

static Symbols chosen_skills(const Checker *checker, Node *modify) {
    if (!modify->symbol) return checker->program->declared[SYMBOL_SKILL];
    return modify->symbol->kind == SYMBOL_TAG ? modify->symbol->variables : (Symbols){&modify->symbol, 1, 1};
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

static void report_nothing_to_tune(Checker *checker, const Node *modify, const Symbols *skills) {
    const Symbol *chooser = modify->symbol;
    Suggestion suggestion = {.typed = modify->name};
    for (uint32_t i = 0; checker->diagnostics->errors < MAX_ERRORS && i < skills->count; i++) {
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

/* What a modifier changes. It is worked out once for all that name the same number of the same skills. */
typedef struct Tuned {
    Type *type;   /* NULL if there is nothing */
    Nodes skills; /* none for all */
    Symbols params;
    bool is_sound;
} Tuned;

static Tuned find_tuned(Checker *checker, const Node *modify, const Symbols *skills) {
    Tuned tuned = {0};
    const Symbol *first = NULL;
    uint32_t errors = checker->diagnostics->errors;
    for (uint32_t i = 0; i < skills->count; i++) {
        Symbol *skill = skills->items[i];
        spend(checker->diagnostics,
              (uint64_t)NODE_PARTS * (1 + skill->node->body->items.count + skill->properties.count));
        Type *type = mark_tuned(checker, skill, modify->name);
        if (!type) continue;
        const Node *param = find_param(skill, modify->name);
        if (param) APPEND(checker->arena, tuned.params, param->symbol);
        if (first && type != tuned.type)
            error_at(checker->diagnostics, modify->name_span, "`%s` is %s in `%s`, but %s in `%s`", modify->name,
                     a_type(checker, tuned.type), first->name, a_type(checker, type), skill->name);
        if (!first) first = skill, tuned.type = type;
        if (!modify->symbol) continue;
        Node *name = new_named(checker->arena, NODE_NAME, skill->name, modify->span);
        name->symbol = skill;
        APPEND(checker->arena, tuned.skills, name);
    }
    tuned.is_sound = errors == checker->diagnostics->errors;
    return tuned;
}

static void resolve_tuning(Checker *checker, Map *known, Node *modify) {
    Types *types = checker->types;
    const Symbols skills = chosen_skills(checker, modify);
    work_at(checker->diagnostics, modify->span);
    const char *key = format_text(checker->arena, "%p %s", (void *)modify->symbol, modify->name);
    MapEntry *entry = map_entry(checker->arena, known, key, strlen(key));
    if (!entry->pointer) entry->pointer = NEW(checker->arena, Tuned);
    Tuned *tuned = entry->pointer;
    if (!tuned->is_sound) *tuned = find_tuned(checker, modify, &skills); /* each has its own errors */
    for (uint32_t i = 0; checker->program->insight && i < tuned->params.count; i++)
        mention_symbol(checker->program, modify->name_span, tuned->params.items[i]);
    modify->items = tuned->skills;
    if (tuned->type) modify->type = tuned->type;
    if (!tuned->type)
        report_nothing_to_tune(checker, modify, &skills);
    else if (modify->type == &types->num || modify->type == &types->time)
        convert(checker, modify->value, modify->op <= OPERATOR_SUBTRACT ? modify->type : &types->num);
    else if (modify->type != &types->error)
        error_at(checker->diagnostics, modify->name_span, "only a num or a time can be modified, and `%s` is %s",
                 modify->name, a_type(checker, modify->type));
}

void resolve_tunings(Program *program) {
    Checker checker = checker_for(program, NULL);
    Map known = {0};
    if (program->tunings.count) list_skills_by_tag(program);
    EACH_ITEM (modify, program->tunings) resolve_tuning(&checker, &known, modify);
}
