/* Checks expressions: literals, operators, lists and conversions. */
#include "checker.h"
#include "vm/format/arithmetic.h"

#include <string.h>

static Type *failed(const Checker *checker) { return &checker->types->error; }

void read_text(Checker *checker, Node *node, const Type *wanted) {
    if (node->kind != NODE_TEXT) return;
    const Node *braced = unbraced(checker->arena, node);
    if (wanted == &checker->types->string && !braced) {
        const Symbol *variable = find_variable(checker, node->name);
        if (variable && variable->type == wanted) {
            warning_at(checker->diagnostics, node->span, "this is the text \"%s\", not the variable", node->name);
            hint(checker->diagnostics, "write `{%s}` for the variable, or `{\"%s\"}` for the text", node->name,
                 node->name);
        }
        node->kind = NODE_STRING;
        return;
    }
    if (braced) *node = *braced;
    bool is_set = wanted && (wanted->kind == CT_TYPE_TAGS || wanted->kind == CT_TYPE_STATES);
    Nodes items = is_set ? read_expressions(checker->diagnostics, node) : (Nodes){0};
    const Node *read = !is_set ? read_expression(checker->diagnostics, node) : items.count == 1 ? items.items[0] : NULL;
    if (read)
        *node = *read;
    else
        *node = (Node){.kind = items.count ? NODE_LIST : NODE_NONE,
                       .span = node->span,
                       .name_span = node->span,
                       .items = items,
                       .type = failed(checker)};
}

Node *make_native(Checker *checker, Native native, Type *type, Span span) {
    Node *node = new_node(checker->arena, NODE_NATIVE, span);
    node->op = (int)native;
    node->type = type;
    node->effects = READS;
    return node;
}

static void explain_mismatch(Checker *checker, const Node *node, const Type *wanted) {
    Types *types = checker->types;
    const char *text = span_text(checker->arena, node->span);
    if (wanted == &types->time && node->kind == NODE_NUMBER)
        hint(checker->diagnostics, "did you mean `%ss`? Frames are `%sf`, and milliseconds `%sms`", node->name,
             node->name, node->name);
    else if (wanted == &types->time && node->type == &types->num)
        hint(checker->diagnostics, "multiply it by a time, as in `n * 1s`");
    else if (wanted == &types->num && node->type == &types->time)
        hint(checker->diagnostics, "divide it by a time, as in `t / 1s`");
    else if (wanted == &types->boolean && node->type == &types->num)
        hint(checker->diagnostics, "compare it with something, as in `%s > 0`", text);
    else if (wanted == &types->boolean && node->type->kind >= CT_TYPE_UNIT && node->type->kind <= CT_TYPE_LIVE)
        hint(checker->diagnostics, "write `%s != none`", text);
    else if (wanted == &types->num && (node->type == &types->attribute || node->type == &types->pool))
        hint(checker->diagnostics, "say whose, as in `%s.%s`", checker->self == &types->cast ? "caster" : "owner",
             text);
    else if (wanted == &types->unit && node->type == &types->unit_kind)
        hint(checker->diagnostics, "that is a kind of unit: make one with `spawn(%s)`", text);
    else if (wanted == &types->buff_kind && node->type == &types->state)
        hint(checker->diagnostics, "a state comes with a buff: `buff name { states: %s }`", text);
    else if (wanted == &types->state && node->type == &types->buff_kind)
        hint(checker->diagnostics, "ask about a buff with `stacks(unit, %s) > 0`", text);
    else if (wanted == &types->vec && node->kind == NODE_LIST)
        hint(checker->diagnostics, "write `vec(x, y, z)`");
    else if (node->kind == NODE_LIST && node->type->element == wanted)
        hint(checker->diagnostics, "a value for each level is written `levels(a, b, c)`");
}

void convert(Checker *checker, Node *node, Type *type) {
    if (!converts(checker, node->type, type)) {
        error_at(checker->diagnostics, node->span, "expected %s, but this is %s", a_type(checker, type),
                 a_type(checker, node->type));
        explain_mismatch(checker, node, type);
    } else if (type->width > node->type->width && node->type->width) {
        Node *inner = NEW(checker->arena, Node);
        *inner = *node;
        *node =
            (Node){.kind = NODE_CONVERT, .span = inner->span, .name_span = inner->span, .left = inner, .type = type};
        node->effects = inner->effects | (type == &checker->types->vec ? READS : 0);
    }
}

Type *check_value(Checker *checker, Node *node, Type *wanted) {
    Type *type = check_expression(checker, node, wanted);
    if (type != &checker->types->nothing) return type;
    error_at(checker->diagnostics, node->span, "this gives no value");
    return node->type = failed(checker);
}

void check_as(Checker *checker, Node *node, Type *type) {
    check_value(checker, node, type);
    convert(checker, node, type);
}

void check_condition(Checker *checker, Node *node) {
    checker->takes_node = true;
    check_as(checker, node, &checker->types->boolean);
    bool in_tree = checker->declaration && checker->declaration->notation == AS_BEHAVIOR;
    if (in_tree && !(node->effects & RUNS) && forbid(checker, node, CHANGES, "a condition of a behavior"))
        hint(checker->diagnostics, "do it in a statement of its own, or in an `action`");
}

static Type *check_time(Checker *checker, Node *node) {
    const double per_unit[] = {(double)CT_SECOND, (double)CT_MILLISECOND, (double)CT_SECOND / checker->frame_rate};
    if (node->op != UNIT_FLICKS) node->flicks = cti_nearest_flick(node->number * per_unit[node->op]);
    node->op = UNIT_FLICKS;
    if (node->flicks >= CT_FOREVER) {
        error_at(checker->diagnostics, node->span, "this time is too long");
        hint(checker->diagnostics, "write `forever`");
    }
    return &checker->types->time;
}

static Type *check_list(Checker *checker, Node *list, Type *wanted) {
    Types *types = checker->types;
    Type *element = wanted == &types->states ? &types->state
                    : wanted == &types->tags ? wanted
                    : wanted                 ? wanted->element
                                             : NULL;
    EACH_ITEM (item, list->items) {
        Type *type = check_value(checker, item, element);
        if (!element) element = type;
        convert(checker, item, element);
        if (wanted == &types->states && type == element &&
            (item->kind != NODE_NAME || item->symbol->kind != SYMBOL_STATE))
            error_at(checker->diagnostics, item->span, "a set of states is made of their names");
    }
    if (wanted == &types->states || wanted == failed(checker)) return wanted;
    if (element == &types->tags && !(wanted && wanted->element)) return element;
    if (wanted && wanted->element && wanted->capacity >= list->items.count) return wanted;
    if (element) return list_type(checker, element, list->items.count, list->span);
    error_at(checker->diagnostics, list->span, "what kind of list is this?");
    hint(checker->diagnostics, "give its type and capacity, as in `var foes: unit[8]`");
    return failed(checker);
}

Type *arithmetic_type(Checker *checker, Node *node) {
    Types *types = checker->types;
    Type *left = node->left->type, *right = node->right->type, *num = &types->num;
    if (left == failed(checker) || right == failed(checker)) return failed(checker);
    bool scalable_left = left == num || left == &types->time || left == &types->vec;
    bool scalable_right = right == num || right == &types->time || right == &types->vec;
    if (node->op <= OPERATOR_SUBTRACT && left == right && (scalable_left || left == &types->tags)) return left;
    if (node->op >= OPERATOR_MULTIPLY && scalable_left && right == num) return left;
    if (node->op == OPERATOR_MULTIPLY && left == num && scalable_right) return right;
    if (node->op == OPERATOR_DIVIDE && left == &types->time && right == left) return num;
    error_at(checker->diagnostics, node->span, "`%s` does not work on %s and %s", OPERATOR_TEXTS[node->op],
             a_type(checker, left), a_type(checker, right));
    explain_mismatch(checker, node->left, scalable_right ? right : num);
    explain_mismatch(checker, node->right, scalable_left ? left : num);
    return failed(checker);
}

/* `state in x.states` */
static Type *check_has_state(Checker *checker, Node *node, Node *holder) {
    Types *types = checker->types;
    check_as(checker, node->left, &types->state);
    Node *test = make_native(checker, holder->type == &types->unit ? NATIVE_HAS_STATE : NATIVE_BUFF_HAS_STATE,
                             &types->boolean, node->span);
    Node *subject = holder;
    if (holder->type == &types->buff) {
        subject = make_native(checker, NATIVE_LIVE_KIND, &types->buff_kind, holder->span);
        APPEND(checker->arena, subject->items, holder);
        gather_effects(subject);
    }
    APPEND(checker->arena, test->items, subject);
    APPEND(checker->arena, test->items, node->left);
    *node = *test;
    return &types->boolean;
}

static Type *check_in(Checker *checker, Node *node) {
    Types *types = checker->types;
    Node *set = node->right;
    if (set->kind == NODE_MEMBER && same_text(set->name, "states")) {
        const Type *holder = check_value(checker, set->left, NULL);
        if (holder == &types->unit || holder == &types->buff || holder == &types->buff_kind)
            return check_has_state(checker, node, set->left);
        set->type = member_of(checker, set);
        gather_effects(set);
    } else if (set->kind == NODE_LIST && node->left->kind != NODE_NAME) {
        Type *element = check_value(checker, node->left, NULL);
        check_as(checker, set,
                 element == &types->tags ? element : list_type(checker, element, set->items.count, set->span));
        return &types->boolean;
    } else {
        check_value(checker, set, NULL);
    }
    Type *element = set->type == &types->tags || set->type == failed(checker) ? set->type : set->type->element;
    if (element) {
        check_as(checker, node->left, element);
        return &types->boolean;
    }
    error_at(checker->diagnostics, set->span, "`in` looks in tags, a list or a unit's states, not in %s",
             a_type(checker, set->type));
    if (set->type == &types->unit)
        hint(checker->diagnostics, "write `%s.states`", span_text(checker->arena, set->span));
    return failed(checker);
}

/* Whether an expression needs to know its type to be understood, as an enum's member and `none` do. */
static bool needs_context(const Checker *checker, const Node *node) {
    if (node->kind != NODE_NAME) return node->kind == NODE_LIST;
    return !find_variable(checker, node->name) && !map_find(&checker->program->properties, node->name) &&
           !find_symbol(checker, node->name, KIND(VARIABLE));
}

static Type *check_comparison(Checker *checker, Node *node) {
    Types *types = checker->types;
    bool right_first = needs_context(checker, node->left) && !needs_context(checker, node->right);
    Node *first = right_first ? node->right : node->left, *second = right_first ? node->left : node->right;
    check_value(checker, second, check_value(checker, first, NULL));
    if (first->type == failed(checker) || second->type == failed(checker)) return &types->boolean;
    if (first->type->element && converts(checker, first->type, second->type)) convert(checker, first, second->type);
    if (second->type->element && converts(checker, second->type, first->type)) convert(checker, second, first->type);
    const Type *type = first->type;
    bool ordered = type == &types->num || type == &types->time;
    if (type != second->type) {
        error_at(checker->diagnostics, node->span, "%s cannot be compared with %s", a_type(checker, node->left->type),
                 a_type(checker, node->right->type));
        explain_mismatch(checker, node->left, node->right->type);
        explain_mismatch(checker, node->right, node->left->type);
    } else if (node->op >= OPERATOR_NEAR && !ordered && !(node->op == OPERATOR_NEAR && type == &types->vec)) {
        error_at(checker->diagnostics, node->span, "`%s` does not work on %s", OPERATOR_TEXTS[node->op],
                 a_type(checker, type));
    }
    return &types->boolean;
}

static Type *check_operation(Checker *checker, Node *node, Type *wanted, bool takes_node) {
    Types *types = checker->types;
    if (node->op == OPERATOR_AND || node->op == OPERATOR_OR || node->op == OPERATOR_NOT) {
        EACH_CHILD (operand, node) {
            checker->takes_node = takes_node;
            check_as(checker, operand, &types->boolean);
        }
        return &types->boolean;
    }
    if (node->op == OPERATOR_IN) return check_in(checker, node);
    if (is_comparison(node->op)) return check_comparison(checker, node);
    if (node->op == OPERATOR_RANGE) {
        error_at(checker->diagnostics, node->span, "a range belongs in `for i in a..b`, or at the start of a clip");
        return failed(checker);
    }
    Type *left = check_value(checker, node->left, wanted == &types->tags || wanted == &types->num ? wanted : NULL);
    if (node->right) {
        check_value(checker, node->right, left == &types->tags ? left : &types->num);
        return arithmetic_type(checker, node);
    }
    if (left == &types->num || left == &types->time || left == &types->vec || left == failed(checker)) return left;
    error_at(checker->diagnostics, node->span, "`-` does not work on %s", a_type(checker, left));
    return failed(checker);
}

static Type *check_index(Checker *checker, Node *node) {
    const Type *list = check_value(checker, node->left, NULL);
    check_as(checker, node->right, &checker->types->num);
    if (list->element) return list->element;
    if (list != failed(checker))
        error_at(checker->diagnostics, node->left->span, "this is %s, not a list", a_type(checker, list));
    return failed(checker);
}

static Type *type_of(Checker *checker, Node *node, Type *wanted) {
    bool takes_node = checker->takes_node, takes_hold = checker->takes_hold;
    checker->takes_node = checker->takes_hold = false;
    switch (node->kind) {
    case NODE_NUMBER: return &checker->types->num;
    case NODE_STRING: return &checker->types->string;
    case NODE_BOOL: return &checker->types->boolean;
    case NODE_TIME: return check_time(checker, node);
    case NODE_NAME: return check_name(checker, node, wanted);
    case NODE_LIST: return check_list(checker, node, wanted);
    case NODE_CALL: return check_call(checker, node, wanted, takes_node, takes_hold);
    case NODE_MEMBER: return check_member(checker, node);
    case NODE_INDEX: return check_index(checker, node);
    case NODE_UNARY:
    case NODE_BINARY: return check_operation(checker, node, wanted, takes_node);
    default: return node->type;
    }
}

Type *check_expression(Checker *checker, Node *node, Type *wanted) {
    Insight *insight = checker->program->insight;
    if (insight && same_text(insight->focus, node->span.source->path))
        APPEND(checker->arena, insight->sightings,
               (Sighting){node->span, node, wanted, checker->scope, checker->frame_rate});
    work_at(checker->diagnostics, node->span);
    read_text(checker, node, wanted);
    uint32_t height = ++checker->program->depth - checker->base_depth;
    if (checker->declaration && height > checker->declaration->height) checker->declaration->height = height;
    node->type = type_of(checker, node, wanted);
    checker->program->depth--;
    gather_effects(node);
    return node->type;
}
