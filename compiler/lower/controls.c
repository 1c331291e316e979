/* Lowers the nodes whose code is made anew at each use: controls, which run the children written there, and nodes with
 * a `keep` or a `var` parameter, which reach into the frames around them. */
#include "lowerer.h"

enum { MOST_EXPANSIONS = 20000 };

/* One use of a control. Its children are nodes of the frame where it is used. */
typedef struct Expansion {
    const struct Expansion *outer;
    const Function *site;
    Nodes children;
    Function **code;
} Expansion;

void count_expansion(const Lowerer *lowerer, Span span) {
    Diagnostics *diagnostics = lowerer->program->diagnostics;
    Function *whole = lowerer->function;
    while (whole->outer) whole = whole->outer;
    if (++whole->expansions <= MOST_EXPANSIONS) return;
    error_at(diagnostics, span, "this makes too much code");
    hint(diagnostics, "each use of a control, or of a node with a `keep` or a `var` parameter, is a copy "
                      "of it; so is each path that a graph takes beside another");
    abandon_work(diagnostics);
}

/* Gives a node's parameters their places, and returns the first register of those that are passed by value. */
static uint32_t bind_parameters(const Lowerer *outer, const Lowerer *inner, const Node *call) {
    const Symbol *callee = call->symbol;
    bool *is_alias = NEW_ARRAY(outer->arena, bool, call->items.count);
    Nodes values = {0};
    for (uint32_t i = 0; i < call->items.count; i++) {
        const Field *field = &callee->signature->fields.items[i];
        is_alias[i] = field->is_var && call->items.items[i] != field->node->value;
        if (!is_alias[i]) APPEND(outer->arena, values, call->items.items[i]);
    }
    uint32_t width, first = lower_arguments(outer, values, 0, &width);
    for (uint32_t i = 0; i < call->items.count; i++) {
        Symbol *parameter = callee->parameters.items[i];
        if (!is_alias[i]) {
            allocate_parameter(inner, parameter);
            continue;
        }
        const Symbol *passed = call->items.items[i]->symbol;
        parameter->function = passed->function;
        parameter->in_slot = passed->in_slot;
        parameter->index = passed->index;
    }
    return first;
}

static void expand(const Lowerer *outer, const Node *call, const Expansion *expansion) {
    count_expansion(outer, call->span);
    const Symbol *callee = call->symbol;
    Lowerer inner = begin_scope(outer, callee->span, true);
    inner.on_return = exit_with(&inner, CT_OUTCOME_SUCCESS);
    inner.fatal = (Target){0};
    inner.mode = IN_TASK;
    inner.actor = NULL;
    inner.track = 0;
    inner.nest = (Nest){.expansion = expansion, .may_be_led = outer->nest.may_be_led};
    if (callee->in_library) inner.function->place = call->span;
    if (is_control(callee) || is_attachable(callee))
        inner.on_let_go = (Target){0};
    else if (callee->kind == SYMBOL_ACTION && callee->effects & WAITS)
        inner.function->flags |= CT_FUNCTION_TAKES_BODY;
    uint32_t arguments = bind_parameters(outer, &inner, call);
    mark_entry(&inner, callee);
    lower_node_body(&inner, callee, callee->node->body->items, false);
    set_place(outer, call->span);
    run_nested(outer, &inner, arguments);
}

void lower_expanded_call(const Lowerer *outer, const Node *call, uint32_t to) {
    Lowerer caller = *outer;
    Target done = new_label(outer);
    caller.on_fail = new_label(outer);
    expand(&caller, call, NULL);
    emit_constant(outer, to, (ct_value){.bits = 1});
    emit_jump(outer, OP_JUMP, 0, done);
    put_label(outer, caller.on_fail);
    emit_zeros(outer, to, 1);
    put_label(outer, done);
}

void lower_control(const Lowerer *lowerer, const Node *statement) {
    const Symbol *control = statement->value->symbol;
    const Node *block = statement->body;
    bool has_one = control->notation == AS_DECORATOR;
    Node *whole = statement->body;
    Expansion expansion = {lowerer->nest.expansion, frame_of(lowerer), has_one ? (Nodes){&whole, 1, 1} : block->items,
                           NULL};
    expansion.code = NEW_ARRAY(lowerer->arena, Function *, expansion.children.count);
    for (uint32_t i = 0; i < expansion.children.count; i++) {
        const Node *child = expansion.children.items[i];
        Lowerer inner = begin_nested(lowerer, CT_FUNCTION_FRAME, child->span);
        if (has_one)
            lower_statements(&inner, block->items, block->effects);
        else
            lower_child(&inner, child, !control->reads_scores);
        finish_and_add(&inner);
        expansion.code[i] = inner.function;
    }
    expand(lowerer, statement->value, &expansion);
}

static void run_child(const Lowerer *lowerer, uint32_t index, uint32_t to) {
    const Expansion *expansion = lowerer->nest.expansion;
    uint32_t depth = depth_of(lowerer, expansion->site);
    emit_copy(lowerer, to, emit_run_from(lowerer, expansion->code[index], 0, depth), 1);
}

static void score_child(const Lowerer *lowerer, uint32_t index, uint32_t to) {
    const Node *child = lowerer->nest.expansion->children.items[index];
    Lowerer site = *lowerer;
    Target barred = new_label(lowerer);
    site.nest.expansion = lowerer->nest.expansion->outer;
    if (child->guard) jump_when(&site, child->guard, false, barred);
    if (child->weight)
        lower_stored(&site, child->weight, to);
    else
        emit_constant(lowerer, to, (ct_value){.num = 1});
    put_label(lowerer, barred);
}

/* A child that is not there fails, and scores 0. */
void lower_control_intrinsic(const Lowerer *lowerer, const Node *call, uint32_t to) {
    uint32_t count = lowerer->nest.expansion->children.count;
    if (is_intrinsic(call, INTRINSIC_CHILD_COUNT)) {
        emit_constant(lowerer, to, (ct_value){.num = count});
        return;
    }
    uint32_t index = lower_value(lowerer, call->items.items[0]), mark = lowerer->function->next_register;
    Target done = new_label(lowerer);
    emit_zeros(lowerer, to, 1);
    for (uint32_t i = 0; i < count; i++) {
        Target other = new_label(lowerer);
        emit_jump(lowerer, OP_JUMP_UNLESS, operate(lowerer, OP_EQUAL, index, number(lowerer, i)), other);
        (is_intrinsic(call, INTRINSIC_CHILD) ? run_child : score_child)(lowerer, i, to);
        emit_jump(lowerer, OP_JUMP, 0, done);
        put_label(lowerer, other);
        lowerer->function->next_register = mark;
    }
    put_label(lowerer, done);
}

/* It lives in the outermost frame, which outlasts the node, and gets its value when first reached. */
void lower_keep(const Lowerer *lowerer, const Node *let) {
    Lowerer keeper = *lowerer;
    while (keeper.function->outer) keeper.function = keeper.function->outer;
    Symbol *variable = let->symbol, *is_set = new_slot(&keeper, &lowerer->program->types.boolean);
    keeper.in_slots = true;
    allocate(&keeper, variable);
    if (!let->value) return;
    Target done = new_label(lowerer);
    uint32_t value = reserve(lowerer, variable->type->width);
    emit_jump(lowerer, OP_JUMP_IF, read_variable(lowerer, is_set), done);
    lower_stored(lowerer, let->value, value);
    write_variable(lowerer, variable, value);
    write_variable(lowerer, is_set, number(lowerer, 1));
    put_label(lowerer, done);
}
