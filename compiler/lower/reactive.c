/* Lowers reactive groups, and behaviors that start again when they end.
 *
 * A reactive group and those inside it are one function, which runs from the top on each step. A child that takes time
 * is a leaf: a task that the function leads. Leaves are numbered from 1, and the first slot says which is running. */
#include "lowerer.h"

/* A bit for each leaf. Those from the last bit on share it, so one of them may be closed only after an action. */
typedef uint64_t Leaves;
enum { LAST_BIT = 63 };

typedef struct Tree {
    const Symbol *running;
    Target top, watched, tick, *after_leaf; /* the top watches a leaf if one is running, and else goes on to `tick` */
    uint32_t outcome;                       /* the register in which a leaf's arrives */
    uint32_t leaves;                        /* so far */
} Tree;

/* What can still be reached in this look at the tree, after a child succeeds and after it fails. */
typedef struct Ahead {
    Leaves success, failure;
} Ahead;

static bool is_flattened(const Node *node) {
    if (!is_group(node, GROUP_SEQUENCE) && !is_group(node, GROUP_SELECTOR)) return false;
    return is_reactive(node) ||
           (!node->words.count && !(node->body->effects & (WAITS | BRANCHES)) && !holds_something(node->body->items));
}

static uint32_t count_leaves(const Node *node) {
    if (!(node->effects & WAITS) || !is_flattened(node)) return (node->effects & WAITS) != 0;
    uint32_t count = 0;
    EACH_ITEM (child, node->body->items) count += count_leaves(child);
    return count;
}

static Leaves reachable_after(const Node *node, Ahead ahead) {
    return ahead.success | (node->effects & FAILS ? ahead.failure : 0);
}

/* What can be reached from a node's start. `next_leaf` is the first one after it. For a group, `each` may take what
 * lies ahead of each child. */
static Leaves reachable_from(const Node *node, uint32_t next_leaf, Ahead ahead, Ahead *each) {
    if (!is_flattened(node)) {
        if (!(node->effects & WAITS)) return reachable_after(node, ahead);
        Leaves own = UINT64_C(1) << (next_leaf > LAST_BIT ? LAST_BIT : next_leaf - 1);
        return own | (surely_waits(node) ? 0 : reachable_after(node, ahead));
    }
    Leaves *onward = node->op == GROUP_SEQUENCE ? &ahead.success : &ahead.failure;
    for (uint32_t i = node->body->items.count; i--;) {
        const Node *child = node->body->items.items[i];
        if (each) each[i] = ahead;
        *onward = reachable_from(child, next_leaf, ahead, NULL) | (child->guard ? *onward : 0);
        next_leaf -= count_leaves(child);
    }
    return *onward;
}

static void jump_if_among(const Lowerer *lowerer, uint32_t leaf, Leaves leaves, Target target) {
    uint32_t mark = lowerer->function->next_register;
    for (uint32_t first = 1; first <= LAST_BIT; first++) {
        if (!(leaves >> first & 1)) continue;
        Target below = new_label(lowerer);
        emit_jump(lowerer, OP_JUMP_IF, operate(lowerer, OP_LESS, leaf, number(lowerer, first)), below);
        while (first <= LAST_BIT && leaves >> first & 1) first++;
        uint32_t end = number(lowerer, first > LAST_BIT ? UINT32_MAX : first);
        emit_jump(lowerer, OP_JUMP_IF, operate(lowerer, OP_LESS, leaf, end), target);
        put_label(lowerer, below);
        lowerer->function->next_register = mark;
    }
}

/* Closes the running leaf, unless it can be reached. */
static void drop_leaf(const Lowerer *lowerer, const Tree *tree, Leaves reachable) {
    Target done = new_label(lowerer);
    uint32_t running = read_variable(lowerer, tree->running);
    emit_jump(lowerer, OP_JUMP_UNLESS, running, done);
    jump_if_among(lowerer, running, reachable, done);
    write_variable(lowerer, tree->running, number(lowerer, 0));
    emit_native(lowerer, NATIVE_DROP_LED, 0, number(lowerer, 0));
    emit_aftermath(lowerer);
    put_label(lowerer, done);
}

static uint32_t is_running(const Lowerer *lowerer, uint32_t outcome) {
    return operate(lowerer, OP_SAME, outcome, constant(lowerer, (ct_value){.bits = CT_OUTCOME_RUNNING}));
}

static void emit_watch(const Lowerer *lowerer) {
    emit(lowerer, OP_WATCH, constant(lowerer, (ct_value){.time = lowerer->nest.interval}), 0, 0, 0);
}

static void lower_leaf(const Lowerer *lowerer, Tree *tree, const Node *node) {
    uint32_t leaf = ++tree->leaves;
    Target runs_on = new_label(lowerer), ended = new_label(lowerer);
    Lowerer inner = begin_nested(lowerer, CT_FUNCTION_FRAME, node->span);
    inner.nest.may_be_led = true;
    lower_child(&inner, node, false);
    emit_jump(lowerer, OP_JUMP_IF, holds_number(lowerer, tree->running, leaf), runs_on);
    emit(lowerer, OP_LEAD, 0, 0, 0, finish_and_add(&inner));
    emit(lowerer, OP_OUTCOME, tree->outcome, 0, 0, 0);
    emit_jump(lowerer, OP_JUMP_UNLESS, is_running(lowerer, tree->outcome), ended);
    write_variable(lowerer, tree->running, number(lowerer, leaf));
    emit_aftermath(lowerer);
    emit_jump(lowerer, OP_JUMP, 0, tree->top);
    put_label(lowerer, runs_on);
    emit_watch(lowerer);
    emit_jump(lowerer, OP_JUMP, 0, tree->watched);
    put_label(lowerer, ended);
    put_label(lowerer, tree->after_leaf[leaf]);
    emit_aftermath(lowerer);
    emit_jump(lowerer, OP_JUMP_UNLESS, tree->outcome, lowerer->on_fail);
}

static void lower_branch(const Lowerer *lowerer, Tree *tree, const Node *node, Ahead ahead);

static void lower_children(const Lowerer *outer, Tree *tree, const Node *group, Ahead beyond) {
    Ahead *ahead = NEW_ARRAY(outer->arena, Ahead, group->body->items.count);
    reachable_from(group, tree->leaves + 1 + count_leaves(group), beyond, ahead);
    bool is_selector = group->op == GROUP_SELECTOR;
    Target done = new_label(outer);
    for (uint32_t i = 0; i < group->body->items.count; i++) {
        const Node *child = group->body->items.items[i];
        Lowerer inner = *outer;
        Target next = new_label(outer);
        if (is_selector) inner.on_fail = next;
        if (child->guard) jump_when(outer, child->guard, false, next);
        lower_branch(&inner, tree, child, ahead[i]);
        if (is_selector) emit_jump(outer, OP_JUMP, 0, done);
        put_label(outer, next);
    }
    if (is_selector) emit_jump(outer, OP_JUMP, 0, outer->on_fail);
    put_label(outer, done);
}

static void lower_branch(const Lowerer *lowerer, Tree *tree, const Node *node, Ahead ahead) {
    uint32_t mark = lowerer->function->next_register;
    set_place(lowerer, node->span);
    if (is_flattened(node)) {
        mark_statement(lowerer, node);
        lower_children(lowerer, tree, node, ahead);
    } else if (node->effects & WAITS) {
        lower_leaf(lowerer, tree, node);
    } else {
        if (node->effects & WRITES) drop_leaf(lowerer, tree, reachable_after(node, ahead));
        lower_unguarded(lowerer, node);
    }
    lowerer->function->next_register = mark;
}

/* When the running leaf ends, the tree goes on from there without looking at what came before. */
static void watch_leaf(const Lowerer *lowerer, const Tree *tree, uint32_t leaves) {
    emit_jump(lowerer, OP_JUMP_UNLESS, read_variable(lowerer, tree->running), tree->tick);
    emit_watch(lowerer);
    put_label(lowerer, tree->watched);
    emit(lowerer, OP_OUTCOME, tree->outcome, 0, 0, 0);
    emit_jump(lowerer, OP_JUMP_IF, is_running(lowerer, tree->outcome), tree->tick);
    uint32_t ended = read_variable(lowerer, tree->running), mark = lowerer->function->next_register;
    write_variable(lowerer, tree->running, number(lowerer, 0));
    for (uint32_t leaf = 1; leaf <= leaves; leaf++) {
        tree->after_leaf[leaf] = new_label(lowerer);
        emit_jump(lowerer, OP_JUMP_IF, operate(lowerer, OP_SAME, ended, number(lowerer, leaf)), tree->after_leaf[leaf]);
        lowerer->function->next_register = mark;
    }
    put_label(lowerer, tree->tick);
}

static void lower_tree(const Lowerer *outer, const Node *group, bool repeats) {
    Lowerer inner = begin_nested(outer, CT_FUNCTION_FRAME | CT_FUNCTION_REACTIVE, group->span);
    uint32_t leaves = count_leaves(group);
    Tree tree = {.running = new_slot(&inner, &outer->program->types.num), .top = new_label(&inner)};
    tree.watched = new_label(&inner), tree.tick = new_label(&inner);
    tree.after_leaf = NEW_ARRAY(outer->arena, Target, leaves + 1);
    tree.outcome = reserve(&inner, 1);
    inner.in_slots = true;
    if (repeats) inner.on_fail = new_label(&inner);
    put_label(&inner, tree.top);
    watch_leaf(&inner, &tree, leaves);
    lower_children(&inner, &tree, group, (Ahead){0, 0});
    if (repeats) {
        put_label(&inner, inner.on_fail);
        drop_leaf(&inner, &tree, 0);
        emit_watch(&inner);
        emit_jump(&inner, OP_JUMP, 0, tree.tick);
    }
    run_nested(outer, &inner, 0);
}

void lower_reactive(const Lowerer *lowerer, const Node *group) { lower_tree(lowerer, group, false); }

/* A round has a frame of its own, so that a fault ends only that round. */
static void lower_round(const Lowerer *outer, Nodes statements, Span span) {
    const Node *only = statements.count == 1 ? statements.items[0] : NULL;
    if (only && is_reactive(only) && !only->guard && only->effects & WAITS) {
        mark_statement(outer, only);
        lower_tree(outer, only, true);
        return;
    }
    unsigned effects = 0;
    EACH_ITEM (statement, statements) effects |= statement->effects;
    Lowerer round = begin_scope(outer, span, true);
    lower_statements(&round, statements, effects);
    run_nested(outer, &round, 0);
}

void lower_repeating(const Lowerer *outer, Nodes statements, Span span) {
    Lowerer inner = *outer;
    Target again = new_label(outer);
    inner.on_fail = inner.on_return = new_label(outer);
    put_label(outer, again);
    lower_round(&inner, statements, span);
    put_label(outer, inner.on_fail);
    if (outer->nest.interval)
        emit(outer, OP_WAIT, constant(outer, (ct_value){.time = outer->nest.interval}), 0, 0, 0);
    else
        emit(outer, OP_WAIT_STEP, 0, 0, 0, 0);
    emit_jump(outer, OP_JUMP, 0, again);
}
