/* Resolves the names in expressions: bare ones, those after a dot, and whether they can be assigned to. */
#include "checker.h"

#include <string.h>

Type *value_type(const Checker *checker, const Symbol *symbol, const Type *wanted) {
    Types *types = checker->types;
    SymbolKind inside = checker->declaration ? checker->declaration->kind : SYMBOL_TEST;
    bool in_formula = inside == SYMBOL_ATTRIBUTE || inside == SYMBOL_POOL;
    if (is_attachable(symbol)) return &types->part_kind;
    switch (symbol->kind) {
    case SYMBOL_UNIT: return &types->unit_kind;
    case SYMBOL_SKILL: return &types->skill;
    case SYMBOL_BUFF: return &types->buff_kind;
    case SYMBOL_PROJECTILE: return &types->projectile_kind;
    case SYMBOL_FIELD: return &types->field_kind;
    case SYMBOL_TALENT: return &types->talent;
    case SYMBOL_TALENT_TREE: return &types->talent_tree;
    case SYMBOL_ATTRIBUTE: return in_formula ? &types->num : &types->attribute;
    case SYMBOL_POOL: return in_formula ? &types->num : &types->pool;
    case SYMBOL_STATE: return &types->state;
    case SYMBOL_TAG: return wanted == &types->tag ? &types->tag : &types->tags;
    case SYMBOL_PROPERTY: return same_text(symbol->name, "self") ? checker->self : symbol->type;
    default: return symbol->type;
    }
}

static Symbol *find_member(const Symbol *enumeration, const char *name) {
    return map_find(&enumeration->type->members, name);
}

/* The one member of any enum with this name, the game's before the library's. */
static Symbol *find_any_member(Checker *checker, const Node *name) {
    const Symbols *members = map_find(&checker->program->members, name->name);
    Symbol *found = NULL;
    for (uint32_t i = 0; members && i < members->count; i++) {
        Symbol *member = members->items[i];
        if (!find_symbol(checker, member->parent->name, KIND(ENUM))) continue;
        if (found && found->in_library == member->in_library) {
            error_at(checker->diagnostics, name->span, "`%s` is a member of both `%s` and `%s`", name->name,
                     found->parent->name, member->parent->name);
            hint(checker->diagnostics, "write `%s.%s`", member->parent->name, name->name);
        }
        found = member;
    }
    return found;
}

/* The library's property of a type, or of the running script if `holder` is NULL. */
static Symbol *find_property_of(const Checker *checker, const char *name, const Type *holder) {
    if (!checker->program->uses_library && !checker->in_library) return NULL;
    for (Symbol *property = map_find(&checker->program->properties, name); property; property = property->next) {
        const Type *signature = signature_of(checker->program, property);
        if ((signature->fields.count ? signature->fields.items->type : NULL) == holder) return property;
    }
    return NULL;
}

static void offer_properties(const Checker *checker, Suggestion *suggestion, const Type *holder) {
    const Symbols *properties = &checker->program->declared[SYMBOL_PROPERTY];
    for (uint32_t i = 0; i < properties->count; i++)
        if (find_property_of(checker, properties->items[i]->name, holder))
            offer_name(suggestion, properties->items[i]->name);
}

static void check_context(Checker *checker, const Node *node) {
    const char *name = node->name;
    Types *types = checker->types;
    if (checker->in_library || same_text(name, "now")) return;
    if (!checker->has_unit) {
        error_at(checker->diagnostics, node->span, "there is no `%s` here, outside any skill or buff", name);
    } else if (same_text(name, "inside") && checker->declaration->kind <= SYMBOL_TALENT &&
               checker->self != &types->field) {
        error_at(checker->diagnostics, node->span, "only a field has `inside`");
        hint(checker->diagnostics, "write `inside(field)`, or search with `enemies_within(radius)`");
    } else if (((same_text(name, "target") && checker->self != &types->projectile) || same_text(name, "held")) &&
               checker->self != &types->cast) {
        error_at(checker->diagnostics, node->span, "only a cast has `%s`", name);
        if (same_text(name, "target")) hint(checker->diagnostics, "the unit that carries this is `owner`");
    } else if (same_text(name, "target") && checker->declaration->kind == SYMBOL_SKILL &&
               !find_property(checker->declaration, "target")) {
        warning_at(checker->diagnostics, checker->declaration->span,
                   "`%s` uses `target`, but does not say what it targets", checker->declaration->name);
        hint(checker->diagnostics, "add `target: enemy`, `ally`, `any` or `self`; or `none`, if it can do without one");
    } else if (same_text(name, "stacks") && checker->declaration->kind <= SYMBOL_TALENT &&
               checker->self != &types->buff) {
        error_at(checker->diagnostics, node->span, "only a buff has `stacks`");
        hint(checker->diagnostics, "write `stacks(unit, buff)`");
    }
}

static Type *use_property(Checker *checker, Node *node, Symbol *property) {
    node->kind = NODE_CALL;
    node->symbol = property;
    mention_symbol(checker->program, node->name_span, property);
    node->effects |= effects_of(checker, property, node->span);
    if (node->left) APPEND(checker->arena, node->items, node->left);
    node->left = NULL;
    return property->type;
}

static Type *use_symbol(Checker *checker, Node *node, Symbol *symbol, const Type *wanted) {
    Type *type = value_type(checker, symbol, wanted);
    node->symbol = symbol;
    symbol->is_used = true;
    mention_symbol(checker->program, node->name_span, symbol);
    if (symbol->kind == SYMBOL_PROPERTY) {
        check_context(checker, node);
        if (symbol->implementation == BY_INTRINSIC) check_control_intrinsic(checker, node);
        if (type == &checker->types->unit && same_text(symbol->name, "self"))
            symbol = find_property_of(checker, "owner", NULL);
        use_property(checker, node, symbol);
    } else if (symbol->kind == SYMBOL_VARIABLE) {
        bool is_global =
            map_find(symbol->in_library ? &checker->program->library : &checker->program->game, symbol->name) == symbol;
        if (symbol->binding == BINDING_PARAM) node->effects |= symbol->effects;
        if (!is_global) share_with_stand_in(checker, symbol);
        is_global |= symbol->lasting != NULL;
        if (symbol->binding == BINDING_KEEP || symbol->is_asked || (is_global && symbol->binding != BINDING_CONST))
            node->effects |= READS;
    } else if (type == &checker->types->num) {
        node->kind = NODE_ATTRIBUTE;
    }
    return type;
}

static const char *field_names(const Checker *checker, const Type *type) {
    const char *names = "";
    for (uint32_t i = 0; i < type->fields.count && i < 20; i++)
        names = format_text(checker->arena, "%s%s%s", names, i ? ", " : "", type->fields.items[i].name);
    return names;
}

static Type *report_unknown(Checker *checker, const Node *node, const Type *wanted) {
    const Symbol *other = find_symbol(checker, node->name, ~0U);
    Suggestion suggestion = {.typed = node->name};
    bool is_reference = wanted && (wanted->kind == CT_TYPE_REFERENCE || wanted->kind == CT_TYPE_ENUM);
    for (const Symbol *variable = checker->scope; variable; variable = variable->next)
        offer_name(&suggestion, variable->name);
    for (uint32_t i = 0; wanted && wanted->kind == CT_TYPE_ENUM && i < wanted->fields.count; i++)
        offer_name(&suggestion, wanted->fields.items[i].name);
    if (wanted && wanted->kind == CT_TYPE_REFERENCE) offer_symbols(checker, &suggestion, 1U << wanted->refers);
    if (!is_reference || !suggestion.best) {
        for (const char *const *word = (const char *const[]){"true", "false", "none", NULL}; *word; word++)
            offer_name(&suggestion, *word);
        offer_properties(checker, &suggestion, NULL);
        offer_symbols(checker, &suggestion, (KIND(EVENT) - 1) | KIND(VARIABLE) | KIND(MEMBER));
    }
    if (other) {
        error_at(checker->diagnostics, node->span, "`%s` is %s, which is not a value", node->name,
                 a_symbol(checker, other));
        if (other->kind >= SYMBOL_EVENT && other->kind <= SYMBOL_RECORD)
            hint(checker->diagnostics, "call it: `%s(...)`", node->name);
        return &checker->types->error;
    }
    error_at(checker->diagnostics, node->span, "there is nothing named `%s`", node->name);
    if (checker->heard && find_field(checker->heard, node->name))
        hint(checker->diagnostics, "name the event, as in `on %s(e)`, and write `e.%s`", checker->heard->name,
             node->name);
    else if (hint_library(checker, node->name) || hint_suggestion(checker->diagnostics, &suggestion))
        return &checker->types->error;
    else if (wanted == &checker->types->string)
        hint(checker->diagnostics, "text goes in quotes: `\"%s\"`", node->name);
    else if (wanted && wanted->kind == CT_TYPE_ENUM)
        hint(checker->diagnostics, "the choices are: %s", field_names(checker, wanted));
    return &checker->types->error;
}

static Symbol *find_global_value(Checker *checker, const Node *node, bool of_library) {
    Symbol *symbol = of_library            ? map_find(&checker->program->library, node->name)
                     : checker->in_library ? NULL
                                           : map_find(&checker->program->game, node->name);
    if (!symbol || symbol->kind == SYMBOL_RIG ||
        (symbol->kind > SYMBOL_TAG && symbol->kind != SYMBOL_VARIABLE && !is_attachable(symbol)))
        return NULL;
    if (of_library && !checker->in_library && (!checker->program->uses_library || node->name[0] == '_')) return NULL;
    return symbol;
}

/* Of the things with this name, the nearest that has the wanted type; or else the nearest. */
Type *check_name(Checker *checker, Node *node, Type *wanted) {
    Symbol *variable = find_variable(checker, node->name);
    if (variable && variable->flow_node) {
        mention_symbol(checker->program, node->name_span, variable);
        return check_flow_value(checker, node, variable, NULL);
    }
    Symbol *member = wanted && wanted->kind == CT_TYPE_ENUM ? find_member(wanted->symbol, node->name) : NULL;
    Symbol *candidates[] = {variable, member, find_global_value(checker, node, false),
                            find_property_of(checker, node->name, NULL), find_global_value(checker, node, true)};
    Symbol *nearest = NULL;
    for (size_t i = 0; i < sizeof candidates / sizeof(Symbol *); i++) {
        Symbol *symbol = candidates[i];
        if (!symbol) continue;
        if (symbol->kind == SYMBOL_VARIABLE && symbol != variable) effects_of(checker, symbol, node->span);
        if (symbol->kind == SYMBOL_VARIABLE && symbol->head != DONE) return &checker->types->error;
        if (!wanted || converts(checker, value_type(checker, symbol, wanted), wanted))
            return use_symbol(checker, node, symbol, wanted);
        if (!nearest) nearest = symbol;
        if (symbol->kind == SYMBOL_VARIABLE && wanted->kind != CT_TYPE_REFERENCE && wanted->kind != CT_TYPE_ENUM) break;
    }
    if (!nearest && !(wanted && wanted->kind == CT_TYPE_ENUM)) nearest = find_any_member(checker, node);
    if (nearest && !(wanted && same_text(node->name, "none") && nearest->kind == SYMBOL_MEMBER))
        return use_symbol(checker, node, nearest, wanted);
    for (Symbol *lasting = lasting_scope(checker->program, node->span.source); lasting; lasting = lasting->next)
        if (same_text(lasting->name, node->name)) return use_symbol(checker, node, lasting, wanted);
    if (!same_text(node->name, "none")) return report_unknown(checker, node, wanted);
    node->kind = NODE_NONE;
    if (wanted &&
        (wanted == &checker->types->error || (wanted->kind >= CT_TYPE_UNIT && wanted->kind <= CT_TYPE_REFERENCE)))
        return wanted;
    error_at(checker->diagnostics, node->span, wanted ? "%s cannot be `none`" : "`none` of %s?",
             wanted ? a_type(checker, wanted) : "what");
    if (!wanted) hint(checker->diagnostics, "give its type, as in `var foe: unit = none`");
    return &checker->types->error;
}

/* Every declaration with a variable of this name must give it one type. */
static Type *shared_type(Checker *checker, const Node *node, Symbol *shared) {
    if (shared->head == DONE) return shared->type;
    const Symbol *first = NULL;
    bool complete = true, is_kept = strncmp(shared->name, "known_skill.", 12) == 0;
    shared->binding = BINDING_VAR;
    for (uint32_t i = 0; i < shared->variables.count; i++) {
        Symbol *holder = shared->variables.items[i];
        if (checker->program->depth < MAX_HEIGHT) check_head(checker->program, holder);
        complete &= holder->head == DONE;
        for (uint32_t j = 0; j < holder->variables.count; j++) {
            Symbol *variable = holder->variables.items[j];
            if (!same_text(variable->name, node->name) || variable->binding > BINDING_KEEP ||
                (variable->binding == BINDING_KEEP && holder->kind == SYMBOL_SKILL) != is_kept)
                continue;
            variable->is_used = true;
            if (variable->binding == BINDING_LET) shared->binding = BINDING_LET;
            if (first && first->type != variable->type) {
                error_at(checker->diagnostics, node->name_span, "`%s` is %s in `%s`, but %s in `%s`", node->name,
                         a_type(checker, first->type), first->parent->name, a_type(checker, variable->type),
                         holder->name);
                hint(checker->diagnostics, "rename one of them");
            }
            if (!first) first = variable;
            APPEND(checker->arena, shared->parameters, variable);
        }
    }
    if (first && complete) {
        shared->head = DONE;
        return shared->type = first->type;
    }
    error_at(checker->diagnostics, node->name_span, "`%s` is needed here before its own first value is worked out",
             node->name);
    return &checker->types->error;
}

static Type *use_shared(Checker *checker, Node *node, Symbol *shared) {
    Types *types = checker->types;
    if (node->left->type == &types->unit) {
        Node *self = make_native(checker, NATIVE_UNIT_SELF, &types->known_skill, node->span);
        APPEND(checker->arena, self->items, node->left);
        gather_effects(self);
        node->left = self;
    } else if (same_text(node->name, "tags") && node->left->type != &types->known_skill) {
        shared->type = &types->tags;
        shared->binding = BINDING_VAR;
        shared->head = DONE;
    }
    node->kind = NODE_SHARED;
    node->symbol = shared;
    node->effects |= READS;
    shared->is_used = true;
    Type *type = shared_type(checker, node, shared);
    for (uint32_t i = 0; checker->program->insight && i < shared->parameters.count; i++)
        mention_symbol(checker->program, node->name_span, shared->parameters.items[i]);
    return type;
}

static Type *report_no_member(Checker *checker, const Node *node) {
    const Type *holder = node->left->type;
    Suggestion suggestion = {.typed = node->name};
    const char *fields = field_names(checker, holder), *subject = span_text(checker->arena, node->left->span);
    Symbol *function = find_symbol(checker, node->name, KIND(FN));
    const Type *taken = function ? signature_of(checker->program, function) : NULL;
    for (uint32_t i = 0; i < holder->fields.count; i++) offer_name(&suggestion, holder->fields.items[i].name);
    offer_properties(checker, &suggestion, holder);
    if (holder == &checker->types->unit) offer_symbols(checker, &suggestion, KIND(ATTRIBUTE) | KIND(POOL));
    const Symbols *shared = &checker->program->declared[SYMBOL_SHARED];
    for (size_t i = 0, length = strlen(holder->name); i < shared->count; i++)
        if (strncmp(shared->items[i]->name, holder->name, length) == 0 && shared->items[i]->name[length] == '.')
            offer_name(&suggestion, shared->items[i]->name + length + 1);
    error_at(checker->diagnostics, node->name_span, "%s has no `%s`", a_type(checker, holder), node->name);
    if (same_text(node->name, "states"))
        hint(checker->diagnostics, "states are asked about one at a time: `stunned in foe.states`");
    else if (holder == &checker->types->unit && find_symbol(checker, node->name, KIND(STATE)))
        hint(checker->diagnostics, "write `%s in %s.states`", node->name, subject);
    else if (taken && taken->fields.count && taken->fields.items->type == holder)
        hint(checker->diagnostics, "write `%s(%s%s)`", node->name, subject, taken->fields.count > 1 ? ", ..." : "");
    else if (holder->element)
        hint(checker->diagnostics, "a list has `count`");
    else if (!hint_library(checker, node->name) && !hint_suggestion(checker->diagnostics, &suggestion) && *fields)
        hint(checker->diagnostics, "it has: %s", fields);
    return &checker->types->error;
}

Type *member_of(Checker *checker, Node *node) {
    Types *types = checker->types;
    Type *holder = node->left->type;
    if (holder == &types->error) return holder;
    const Field *field = holder->kind == CT_TYPE_ENUM ? NULL : find_field(holder, node->name);
    if (field || (holder->element && same_text(node->name, "count"))) {
        if (field && field->node)
            mention(checker->program, field->name,
                    (Mention){node->name_span, field->node->name_span, NULL, field->type});
        node->kind = NODE_FIELD;
        node->op = field ? (int)field->offset : 0;
        return field ? field->type : &types->num;
    }
    Symbol *attribute = holder == &types->unit ? find_symbol(checker, node->name, KIND(ATTRIBUTE) | KIND(POOL)) : NULL;
    if (attribute) {
        node->kind = NODE_ATTRIBUTE;
        node->symbol = attribute;
        mention_symbol(checker->program, node->name_span, attribute);
        node->effects |= READS;
        return &types->num;
    }
    Symbol *property = find_property_of(checker, node->name, holder);
    if (property) return use_property(checker, node, property);
    Symbol *shared = holder->symbol ? NULL
                                    : map_find(&checker->program->shared,
                                               format_text(checker->arena, "%s.%s", holder->name, node->name));
    if (shared) return use_shared(checker, node, shared);
    if (!same_text(node->name, "tags") || !(holder == &types->skill || holder == &types->buff_kind ||
                                            (holder->kind == CT_TYPE_LIVE && holder != &types->known_skill)))
        return report_no_member(checker, node);
    /* With none of its kind declared at all, a live one has no tags either. */
    node->kind = holder->kind == CT_TYPE_LIVE ? NODE_NONE : NODE_KIND_TAGS;
    return &types->tags;
}

static Type *check_machine_state(Checker *checker, Node *node, const Symbol *machine) {
    mention_symbol(checker->program, node->left->name_span, machine);
    node->kind = NODE_NAME;
    node->left = NULL;
    node->symbol = find_state_of(checker, machine, node);
    return node->symbol ? &checker->types->state : &checker->types->error;
}

Type *check_member(Checker *checker, Node *node) {
    Symbol *variable = node->left->kind == NODE_NAME ? find_variable(checker, node->left->name) : NULL;
    const Symbol *machine =
        node->left->kind == NODE_NAME && !variable ? find_symbol(checker, node->left->name, KIND(ACTION)) : NULL;
    if (variable && variable->flow_node) mention_symbol(checker->program, node->left->name_span, variable);
    Type *pin = variable && variable->flow_node ? check_flow_value(checker, node, variable, node->name) : NULL;
    if (pin) return pin;
    if (machine && machine->notation == AS_MACHINE) return check_machine_state(checker, node, machine);

    const Symbol *enumeration =
        node->left->kind == NODE_NAME ? find_symbol(checker, node->left->name, KIND(ENUM)) : NULL;
    Symbol *member = enumeration ? find_member(enumeration, node->name) : NULL;
    if (enumeration && !member && find_variable(checker, enumeration->name)) enumeration = NULL;
    if (!enumeration) {
        check_value(checker, node->left, NULL);
        return member_of(checker, node);
    }
    node->left->type = enumeration->type;
    mention_symbol(checker->program, node->left->name_span, enumeration);
    mention_symbol(checker->program, node->name_span, member);
    if (!member) return report_no_member(checker, node);
    *node = (Node){
        .kind = NODE_NAME, .span = node->span, .name_span = node->name_span, .name = node->name, .symbol = member};
    return member->type;
}

static bool refuse_write(Checker *checker, const Node *node, const char *advice) {
    error_at(checker->diagnostics, node->span, "`%s` cannot be changed", span_text(checker->arena, node->span));
    if (advice) hint(checker->diagnostics, "%s", advice);
    return false;
}

static bool check_event_field(Checker *checker, const Node *node) {
    const Symbol *variable = node->left->symbol;
    if (!find_field(variable->type, node->name)->is_var)
        return refuse_write(checker, node, "only the `var` fields of an event can be");
    return variable == checker->event || refuse_write(checker, node, "by the time that this runs, the event is over");
}

bool check_writable(Checker *checker, const Node *node, bool whole) {
    if (node->type == &checker->types->error) return false;
    const char *part_advice = "give the whole of it a new value";
    switch (node->kind) {
    case NODE_NAME:
        if (node->symbol->kind != SYMBOL_VARIABLE)
            return refuse_write(
                checker, node,
                node->symbol->kind == SYMBOL_ATTRIBUTE || node->symbol->kind == SYMBOL_POOL
                    ? format_text(checker->arena, "say whose, as in `owner.%s`%s", node->name,
                                  node->symbol->kind == SYMBOL_POOL ? "" : "; or hold a change with `modify`")
                    : NULL);
        if (node->symbol->binding == BINDING_VAR || node->symbol->binding == BINDING_KEEP) return true;
        return refuse_write(checker, node, node->symbol->node ? "declare it with `var`" : "copy it into a `var` first");
    case NODE_FIELD:
        if (node->left->type->element) return refuse_write(checker, node, "use `push`, `remove_at` or `clear`");
        if (node->left->kind == NODE_NAME && node->left->symbol->is_event) return check_event_field(checker, node);
        return check_writable(checker, node->left, false);
    case NODE_INDEX: return check_writable(checker, node->left, false);
    case NODE_SHARED:
        return node->symbol->binding == BINDING_VAR ||
               refuse_write(checker, node, "declare it with `var` wherever it is declared");
    case NODE_ATTRIBUTE: return true;
    case NODE_CALL:
        return (node->symbol->setter && whole) ||
               refuse_write(checker, node, node->symbol->setter ? part_advice : NULL);
    default: return refuse_write(checker, node, NULL);
    }
}
