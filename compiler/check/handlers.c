/* Checks what a scope can hold: handlers, pulses, modifiers, and the things after `with`. */
#include "checker.h"

#include <string.h>

static const char *const AUDIENCES[] = {
    [CT_HEAR_UNIT] = "",         [CT_HEAR_OWNER] = "",          [CT_HEAR_ANY] = "any",
    [CT_HEAR_ALLIES] = "allies", [CT_HEAR_ENEMIES] = "enemies", NULL};

static const struct {
    const char *name;
    int hook;
} HOOKS[] = {{"enter", HOOK_ENTER},        {"apply", HOOK_ENTER},      {"exit", CT_HOOK_EXIT},
             {"remove", CT_HOOK_EXIT},     {"update", CT_HOOK_UPDATE}, {"move", CT_HOOK_MOVE},
             {"reapply", CT_HOOK_REAPPLY}, {"hit", CT_HOOK_HIT},       {"arrive", CT_HOOK_ARRIVE},
             {"leave", CT_HOOK_LEAVE},     {"done", HOOK_DONE},        {"success", HOOK_SUCCESS},
             {"failure", HOOK_FAILURE}};

const char *hook_word(size_t index) { return index < COUNT_OF(HOOKS) ? HOOKS[index].name : NULL; }

const char *const AGAIN_WORDS[] = {"beside", "ignore", "restart", "queue", NULL};

static Symbol *declare_argument(Checker *checker, Node *handler, Type *type) {
    if (!handler->items.count) return NULL;
    Node *argument = handler->items.items[0];
    if (!type || handler->items.count > 1 || argument->name || argument->left->kind != NODE_NAME) {
        error_at(checker->diagnostics, argument->span,
                 !type ? "`on %s` takes nothing"
                 : type->symbol && type->symbol->kind == SYMBOL_EVENT
                     ? "a handler takes one plain name, which holds all the event's fields"
                     : "`on %s` takes one plain name",
                 handler->name);
        type = &checker->types->error;
    }
    argument->symbol = declare_variable(checker, argument->left->kind == NODE_NAME ? argument->left->name : "",
                                        argument->span, type, BINDING_LET);
    return argument->symbol;
}

/* Sets `op` to the audience and `left` to the unit, and returns the event's type. */
static Type *check_audience(Checker *checker, Node *handler) {
    const Node *from = find_word(handler, "from");
    int audience = from && from->left->kind == NODE_NAME ? index_of_word(AUDIENCES, from->left->name) : -1;
    handler->op = audience >= 0 ? audience : from ? CT_HEAR_UNIT : checker->has_unit ? CT_HEAR_OWNER : CT_HEAR_ANY;
    if (from && audience < 0) {
        handler->left = from->left;
        check_as(checker, handler->left, &checker->types->unit);
        handler->effects |= handler->left->effects;
    }
    if (from && audience > CT_HEAR_ANY && !checker->has_unit)
        error_at(checker->diagnostics, from->left->span, "there is no unit here to have %s", from->left->name);
    if (!handler->symbol) return &checker->types->error;
    handler->symbol->is_handled = true;
    if (!checker->in_library) APPEND(checker->arena, checker->program->handlers, handler);
    Type *type = signature_of(checker->program, handler->symbol);
    if (from && audience != CT_HEAR_ANY && (!type->fields.count || type->fields.items->type != &checker->types->unit))
        error_at(checker->diagnostics, from->span, "`%s` is not about a unit, since its first field is none",
                 handler->name);
    return type;
}

static void check_condition_of(Checker *inner, Node *handler) {
    if (handler->value) check_as(inner, handler->value, &inner->types->boolean);
}

static void check_hook_place(Checker *checker, const Node *handler) {
    const Types *types = checker->types;
    bool of_buffs =
        same_text(handler->name, "apply") || same_text(handler->name, "remove") || handler->op == CT_HOOK_REAPPLY;
    const Type *home = of_buffs                        ? &types->buff
                       : handler->op == CT_HOOK_ARRIVE ? &types->projectile
                       : handler->op == CT_HOOK_LEAVE  ? &types->field
                                                       : checker->self;
    if (home != checker->self) {
        error_at(checker->diagnostics, handler->name_span, "`on %s` belongs in %s", handler->name,
                 a_type(checker, home));
        hint(checker->diagnostics, "elsewhere there are `on enter` and `on exit`");
    } else if (is_completion(handler) && !handler->word) {
        error_at(checker->diagnostics, handler->name_span, "`on %s` belongs directly in a state of a machine",
                 handler->name);
    } else if (handler->op == CT_HOOK_HIT && !checker->has_unit) {
        error_at(checker->diagnostics, handler->name_span, "there is nothing here that hits");
        hint(checker->diagnostics, "every hit is told as `hit_landed`");
    }
}

static void check_hook(Checker *checker, Node *handler) {
    Checker inner = detached(checker);
    Types *types = checker->types;
    if (handler->op == HOOK_ENTER && handler->items.count && checker->self == &types->field)
        handler->op = CT_HOOK_VISIT;
    allow_words(checker, handler, (const char *const[]){NULL});
    check_hook_place(checker, handler);
    bool steps = handler->op == CT_HOOK_UPDATE || handler->op == CT_HOOK_MOVE;
    bool meets_unit = handler->op == CT_HOOK_HIT || handler->op == CT_HOOK_VISIT || handler->op == CT_HOOK_LEAVE;
    declare_argument(&inner, handler,
                     steps                         ? &types->num
                     : meets_unit                  ? &types->unit
                     : handler->op == CT_HOOK_EXIT ? library_symbol(checker, "end_reason")->type
                                                   : NULL);
    check_condition_of(&inner, handler);
    (handler->op == CT_HOOK_VISIT ? check_block : check_inner_block)(&inner, handler->body);
    if (steps || handler->op == CT_HOOK_EXIT || handler->op == CT_HOOK_LEAVE || is_completion(handler))
        forbid(checker, handler->body, WAITS, format_text(checker->arena, "`on %s`", handler->name));
    handler->effects |=
        NESTS | WRITES | (handler->op == HOOK_ENTER && !(handler->body->effects & (WAITS | BRANCHES)) ? 0 : HOLDS);
}

/* In a rune, an event that names a skill is heard only for the rune's own, which is then the handler's `right`. */
static void hear_only_runed_skill(Checker *checker, Node *handler, const Type *event) {
    const Field *field = find_field(event, "skill");
    if (!runed_skill(checker) || !field || field->type != &checker->types->skill || find_word(handler, "from")) return;
    handler->right = new_node(checker->arena, NODE_FIELD, handler->span);
    handler->right->symbol = runed_skill(checker);
    handler->right->op = (int)field->offset;
}

void check_handler(Checker *checker, Node *handler) {
    Suggestion suggestion = {.typed = handler->name};
    bool is_hit = same_text(handler->name, "hit");
    handler->symbol = is_hit && checker->self == &checker->types->projectile
                          ? NULL
                          : find_symbol(checker, handler->name, KIND(EVENT));
    /* A rune has no boxes of its own, so its `on hit(foe)` is about those of its skill. */
    bool hears_hits = is_hit && !handler->symbol && runed_skill(checker) && checker->program->uses_library;
    mention_symbol(checker->program, handler->name_span, handler->symbol);
    if (hears_hits) handler->symbol = library_symbol(checker, "hit_landed");
    for (size_t i = 0; !handler->symbol && i < COUNT_OF(HOOKS); i++) {
        offer_name(&suggestion, HOOKS[i].name);
        if (!same_text(HOOKS[i].name, handler->name)) continue;
        handler->op = HOOKS[i].hook;
        check_hook(checker, handler);
        return;
    }
    if (!handler->symbol) {
        require_symbol(checker, handler, KIND(EVENT), "an event");
        hint_suggestion(checker->diagnostics, &suggestion);
        handler->type = &checker->types->error;
    }
    allow_words(checker, handler, (const char *const[]){"from", "priority", "again", NULL});
    const Node *again = find_word(handler, "again");
    if (again && (again->left->kind != NODE_NAME || index_of_word(AGAIN_WORDS, again->left->name) < 0)) {
        error_at(checker->diagnostics, again->left->span, "`again` cannot be `%s`",
                 span_text(checker->arena, again->left->span));
        hint_choices(checker->diagnostics, span_text(checker->arena, again->left->span), AGAIN_WORDS);
    }
    const Node *priority = find_word(handler, "priority");
    if (priority) check_as(checker, priority->left, &checker->types->num);
    Checker inner = detached(checker);
    Type *type = check_audience(checker, handler);
    Symbol *variable = declare_argument(&inner, handler, hears_hits ? &checker->types->unit : type);
    if (variable) variable->is_event = !hears_hits;
    hear_only_runed_skill(checker, handler, type);
    inner.heard = type;
    inner.hears_others = find_word(handler, "from") != NULL;
    if (!handler->symbol || handler->symbol->is_asked)
        inner.event = variable ? variable : declare_variable(&inner, "", handler->span, type, BINDING_LET);
    check_condition_of(&inner, handler);
    check_inner_block(&inner, handler->body);
    if (handler->symbol && handler->symbol->is_asked &&
        forbid(checker, handler->body, WAITS, "the handler of an asked event"))
        hint(checker->diagnostics,
             "`%s` happens as soon as its handlers have answered: put what waits in a `branch { ... }`", handler->name);
    if (again && !(handler->body->effects & WAITS))
        warning_at(checker->diagnostics, again->span, "`again` does nothing, since this handler takes no time");
    handler->effects |= NESTS | HOLDS | (handler->body->effects & COMMITS);
}

void check_wait_event(Checker *checker, Node *wait) {
    wait->symbol = require_symbol(checker, wait, KIND(EVENT), "an event");
    allow_words(checker, wait, (const char *const[]){"from", "until", NULL});
    declare_argument(checker, wait, check_audience(checker, wait));
    const Node *until = find_word(wait, "until");
    wait->value = until ? until->left : NULL;
    check_condition_of(checker, wait);
    wait->effects |= WAITS | NESTS;
}

void check_every(Checker *checker, Node *every) {
    allow_words(checker, every, (const char *const[]){"first", NULL});
    const Node *first = find_word(every, "first");
    check_as(checker, every->value, &checker->types->time);
    if (every->kind == NODE_EVERY && every->value->kind == NODE_TIME && every->value->flicks <= 0)
        error_at(checker->diagnostics, every->value->span, "`every` needs a period longer than 0s");
    if (first) check_as(checker, first->left, &checker->types->time);
    Checker inner = detached(checker);
    check_inner_block(&inner, every->body);
    every->effects |= NESTS | HOLDS | every->value->effects | (every->body->effects & COMMITS);
    every->op = checker->self == &checker->types->field; /* whether it is a field's pulse, which is announced */
}

void check_whenever(Checker *checker, Node *whenever) {
    Checker inner = detached(checker);
    inner.can_return = false;
    check_as(checker, whenever->value, &checker->types->boolean);
    forbid(checker, whenever->value, CHANGES, "a condition that is read again on each step");
    check_block(&inner, whenever->body);
    whenever->effects |= NESTS | HOLDS | WRITES | (whenever->body->effects & COMMITS);
}

static void check_attribute_modifier(Checker *checker, Node *modify) {
    Node *target = modify->left;
    if (target->kind == NODE_MEMBER) {
        modify->right = target->left;
        check_as(checker, modify->right, &checker->types->unit);
        modify->effects |= modify->right->effects;
        target->kind = NODE_NAME;
        target->left = NULL;
    } else if (!checker->has_unit && target->kind == NODE_NAME) {
        error_at(checker->diagnostics, target->span, "whose `%s`? There is no owner here", target->name);
        hint(checker->diagnostics, "name the unit: `modify hero.%s`", target->name);
    }
    modify->symbol = require_symbol(checker, target, KIND(ATTRIBUTE), "an attribute");
    if (target->name && !modify->symbol && find_symbol(checker, target->name, KIND(POOL)))
        hint(checker->diagnostics,
             "modify the attribute that is its `max`, or change what it holds with `drain` and `restore`");
    check_as(checker, modify->value, &checker->types->num);
}

void check_modify(Checker *checker, Node *modify) {
    if (!check_tuning(checker, modify)) check_attribute_modifier(checker, modify);
    forbid(checker, modify->value, WRITES, "a modifier's amount");
    const Node *amount = modify->value;
    if (modify->op == OPERATOR_INCREASE && amount->kind == NODE_NUMBER && amount->number >= 5 &&
        !strchr(amount->name, '%')) {
        warning_at(checker->diagnostics, amount->span, "this is an increase of %g%%", amount->number * 100);
        hint(checker->diagnostics, "did you mean `%s%%`, or `+= %s`?", amount->name, amount->name);
    }
    modify->effects |= NESTS | HOLDS | WRITES;
}

void add_argument(Checker *checker, Node *call, Node *value) {
    Node *argument = new_node(checker->arena, NODE_ARGUMENT, call->span);
    argument->left = value;
    APPEND(checker->arena, call->items, argument);
}

/* A buff, a skill or a part on its own is granted to the owner. Returns whether it was one. */
static bool check_granted(Checker *checker, Node *item) {
    bool is_named = item->kind == NODE_CALL || (item->kind == NODE_NAME && !find_variable(checker, item->name));
    const Symbol *granted = is_named ? find_symbol(checker, item->name, ~0U) : NULL;
    if (!granted || !checker->has_unit ||
        (granted->kind != SYMBOL_BUFF && granted->kind != SYMBOL_SKILL && !is_attachable(granted)))
        return false;
    Node *named = NEW(checker->arena, Node);
    *named = *item;
    *item = *new_named(checker->arena, NODE_CALL,
                       granted->kind == SYMBOL_BUFF    ? "apply"
                       : granted->kind == SYMBOL_SKILL ? "lend"
                                                       : "attach",
                       named->span);
    add_argument(checker, item, make_native(checker, NATIVE_ACTOR, &checker->types->unit, named->span));
    add_argument(checker, item, named);
    check_library_call(checker, item, true);
    return true;
}

static void check_held(Checker *checker, Node *item) {
    Types *types = checker->types;
    if (check_granted(checker, item)) return;
    call_if_callable(checker, item, KIND(CLIP));
    checker->takes_hold = checker->takes_node = true;
    const Type *type = check_expression(checker, item, &types->state);
    const Symbol *callee = item->kind == NODE_CALL ? item->symbol : NULL;
    bool holds =
        callee &&
        (callee->kind == SYMBOL_CLIP || is_intrinsic(item, INTRINSIC_APPLY) || is_intrinsic(item, INTRINSIC_ATTACH) ||
         is_intrinsic(item, INTRINSIC_LAUNCH) || is_intrinsic(item, INTRINSIC_PLACE) ||
         (callee->implementation == BY_NATIVE && cti_natives[callee->number].effect == EFFECT_HOLDS));
    if (type == &types->state && !checker->has_unit) {
        error_at(checker->diagnostics, item->span, "whose state? There is no owner here");
        hint(checker->diagnostics, "name the unit: `with hold(hero, %s)`", span_text(checker->arena, item->span));
    } else if (!holds && type != &types->state && type != &types->error) {
        error_at(checker->diagnostics, item->span, "a block cannot hold this");
        hint(checker->diagnostics, "it can hold a state, a buff, a skill, a part or a clip, and what `apply`, "
                                   "`attach`, `hold`, `lend`, `place` and `launch` make");
    }
}

void check_with(Checker *checker, Node *with) {
    EACH_ITEM (item, with->items) check_held(checker, item);
    if (with->body) check_block(checker, with->body);
    gather_effects(with);
    with->effects = (with->effects & ~(unsigned)BRANCHES) | NESTS | WRITES | (with->body ? 0 : HOLDS);
}
