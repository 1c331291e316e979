/* Lowers statements and the control blocks that stay within one task. */
#include "lowerer.h"

bool holds_something(Nodes statements) {
    EACH_ITEM (statement, statements)
        if (statement->effects & HOLDS) return true;
    return false;
}

void check_boundary(const Lowerer *lowerer) {
    if (!lowerer->on_let_go.function) return;
    Target past = new_label(lowerer);
    if (lowerer->looped) emit_jump(lowerer, OP_JUMP_UNLESS, read_variable(lowerer, lowerer->looped), past);
    emit_jump(lowerer, OP_JUMP_IF, ask_native(lowerer, NATIVE_LOOP_IS_OVER), lowerer->on_let_go);
    put_label(lowerer, past);
}

/* A restart works a `let` out again, unless that would change the world a second time. */
static bool outlasts_restart(const Lowerer *lowerer, const Node *let) {
    const Symbol *variable = let->symbol;
    bool is_of_root = variable->function == lowerer->world ||
                      (variable->parent && variable->in_slot && variable->function->is_declared);
    return is_of_root && !variable->lasting && variable->type->width &&
           (let->op != BINDING_LET || let->value->effects & (WRITES | ROLLS));
}

static void lower_unless_resumed(const Lowerer *lowerer, const Node *handler) {
    Target skipped = new_label(lowerer);
    emit_jump(lowerer, OP_JUMP_IF, ask_native(lowerer, NATIVE_RESUMED), skipped);
    lower_handler(lowerer, handler);
    put_label(lowerer, skipped);
}

static void lower_let(const Lowerer *lowerer, const Node *let) {
    Symbol *variable = let->symbol;
    if (let->op == BINDING_CONST) variable->cells = require_constant(lowerer, let->value);
    if (let->op == BINDING_KEEP && !(variable->parent && variable->parent->kind == SYMBOL_SKILL)) {
        lower_keep(lowerer, let);
        return;
    }
    if (let->op == BINDING_CONST || let->op == BINDING_PARAM || (let->op == BINDING_KEEP && variable->function)) return;
    if (variable->function != lowerer->world) allocate(lowerer, variable);
    uint32_t mark = lowerer->function->next_register, value = reserve(lowerer, variable->type->width);
    Target kept = new_label(lowerer);
    if (outlasts_restart(lowerer, let)) {
        carry(variable);
        emit_native(lowerer, NATIVE_WAS_CARRIED, value, constant(lowerer, (ct_value){.bits = variable->index}));
        emit_jump(lowerer, OP_JUMP_IF, value, kept);
    }
    if (let->value)
        lower_stored(lowerer, let->value, value);
    else
        emit_zeros(lowerer, value, variable->type->width);
    write_variable(lowerer, variable, value);
    put_label(lowerer, kept);
    lowerer->function->next_register = mark;
}

static void lower_word(const Lowerer *lowerer, const Node *word) {
    switch ((Word)word->op) {
    case WORD_COMMIT:
        emit_jump(lowerer, OP_JUMP_UNLESS, ask_native(lowerer, NATIVE_COMMIT), lowerer->on_fail);
        emit_aftermath(lowerer);
        break;
    case WORD_RELEASE: emit_native(lowerer, NATIVE_RELEASE, 0, 0); break;
    case WORD_REFUSE:
        emit(lowerer, OP_SET_FIELD, constant(lowerer, (ct_value){.bits = 1}), 0, 0, word->symbol->type->width - 1);
        mark_change(lowerer, word);
        emit_jump(lowerer, OP_JUMP, 0, lowerer->on_return);
        break;
    default:
        emit_jump(lowerer, OP_JUMP, 0,
                  word->op == WORD_FAIL    ? lowerer->on_fail
                  : word->op == WORD_BREAK ? lowerer->on_break
                                           : lowerer->on_continue);
        break;
    }
}

static void lower_if(const Lowerer *lowerer, const Node *statement) {
    Target otherwise = new_label(lowerer), done = new_label(lowerer);
    jump_when(lowerer, statement->value, false, otherwise);
    lower_block(lowerer, statement->body, false);
    emit_jump(lowerer, OP_JUMP, 0, done);
    put_label(lowerer, otherwise);
    if (statement->right) lower_block(lowerer, statement->right, false);
    put_label(lowerer, done);
}

static void lower_selector(const Lowerer *outer, const Node *group) {
    Target done = new_label(outer);
    EACH_ITEM (child, group->body->items) {
        Lowerer inner = *outer;
        inner.on_fail = new_label(outer);
        if (child->guard) jump_when(outer, child->guard, false, inner.on_fail);
        lower_unguarded(&inner, child);
        emit_jump(outer, OP_JUMP, 0, done);
        put_label(outer, inner.on_fail);
    }
    emit_jump(outer, OP_JUMP, 0, outer->on_fail);
    put_label(outer, done);
}

/* Each child has a share of the line from 0 to the total weight, and the roll falls in one. */
static void lower_random(const Lowerer *lowerer, const Node *group) {
    Nodes children = group->body->items;
    uint32_t ends = reserve(lowerer, children.count + 1), mark = lowerer->function->next_register;
    emit_zeros(lowerer, ends, 1);
    for (uint32_t i = 0; i < children.count; i++) {
        const Node *child = children.items[i];
        Target skipped = new_label(lowerer);
        emit_copy(lowerer, ends + i + 1, ends + i, 1);
        if (child->guard) jump_when(lowerer, child->guard, false, skipped);
        uint32_t weight = constant(lowerer, (ct_value){.num = 1});
        if (child->weight) lower_stored(lowerer, child->weight, weight);
        emit(lowerer, OP_ADD, ends + i + 1, ends + i,
             operate(lowerer, OP_MAX, weight, constant(lowerer, (ct_value){0})), 0);
        put_label(lowerer, skipped);
        lowerer->function->next_register = mark;
    }
    uint32_t roll = operate(lowerer, OP_MULTIPLY, ask_native(lowerer, NATIVE_RANDOM), ends + children.count),
             chosen = reserve(lowerer, 1);
    Target done = new_label(lowerer);
    for (uint32_t i = 0; i < children.count; i++) {
        Target next = new_label(lowerer);
        emit(lowerer, OP_LESS, chosen, roll, ends + i + 1, 0);
        emit_jump(lowerer, OP_JUMP_UNLESS, chosen, next);
        lower_unguarded(lowerer, children.items[i]);
        emit_jump(lowerer, OP_JUMP, 0, done);
        put_label(lowerer, next);
    }
    put_label(lowerer, done);
}

/* Returns whether letting go may end a loop after it, as it cannot inside. */
static bool lower_group(const Lowerer *lowerer, const Node *group) {
    Lowerer atomic = *lowerer;
    atomic.on_let_go = (Target){0};
    if (is_reactive(group) && group->effects & WAITS) {
        lower_reactive(lowerer, group);
        return true;
    }
    switch ((Group)group->op) {
    case GROUP_SEQUENCE:
        if (find_word(group, "loop"))
            lower_looping_sequence(lowerer, group);
        else
            lower_block(find_word(group, "atomic") ? &atomic : lowerer, group->body, true);
        return group->words.count;
    case GROUP_SELECTOR: lower_selector(lowerer, group); return false;
    case GROUP_RANDOM: lower_random(lowerer, group); return false;
    case GROUP_PARALLEL:
    case GROUP_RACE: lower_concurrent(lowerer, group); return true;
    case GROUP_BRANCH:
    case GROUP_TIMELINE: lower_detachable(lowerer, group); return true;
    default: return false; /* a passive belongs to its skill, not to the cast */
    }
}

static void lower_return(const Lowerer *lowerer, const Node *statement) {
    if (!statement->value) {
        emit_jump(lowerer, OP_JUMP, 0, lowerer->on_return);
        return;
    }
    uint32_t value = reserve(lowerer, statement->value->type->width);
    lower_stored(lowerer, statement->value, value);
    emit(lowerer, OP_RETURN, value, 0, statement->value->type->width, 0);
}

void lower_unguarded(const Lowerer *lowerer, const Node *statement) {
    uint32_t mark = lowerer->function->next_register;
    const Node *value = statement->value;
    bool is_whole = true; /* one child of its sequence, with no boundaries inside */
    set_place(lowerer, statement->span);
    mark_statement(lowerer, statement);
    switch (statement->kind) {
    case NODE_LET: lower_let(lowerer, statement), mark = lowerer->function->next_register; break;
    case NODE_GOTO: lower_goto(lowerer, statement); break;
    case NODE_STAND_IN:
        emit(lowerer, OP_HOOK, CT_HOOK_STAND_IN, 0, 0,
             add_function(lowerer->builder, function_of(lowerer, statement->symbol)));
        break;
    case NODE_TRANSITION: lower_transition(lowerer, statement); break;
    case NODE_DO:
        if (statement->body)
            lower_control(lowerer, statement);
        else if (value->kind == NODE_CALL && is_node(value->symbol))
            jump_when(lowerer, value, false, lowerer->on_fail);
        else if (statement->is_shown)
            mark_value(lowerer, statement, lower_value(lowerer, value), 0);
        else
            lower_value(lowerer, value);
        break;
    case NODE_ASSIGN: lower_assignment(lowerer, statement); break;
    case NODE_WORD: lower_word(lowerer, statement); break;
    case NODE_IF: lower_if(lowerer, statement), is_whole = false; break;
    case NODE_WHILE: lower_while(lowerer, statement), is_whole = false; break;
    case NODE_FOR:
        (statement->word ? lower_concurrent : lower_for)(lowerer, statement), is_whole = statement->word != NULL;
        break;
    case NODE_RETURN: lower_return(lowerer, statement); break;
    case NODE_WAIT: emit(lowerer, OP_WAIT, lower_value(lowerer, value), 0, 0, 0); break;
    case NODE_WAIT_UNTIL:
    case NODE_WAIT_EVENT: lower_wait_for(lowerer, statement); break;
    case NODE_EXPECT: lower_expect(lowerer, statement); break;
    case NODE_CHECK: jump_when(lowerer, value, false, lowerer->on_fail); break;
    case NODE_ON: (statement->is_once_only ? lower_unless_resumed : lower_handler)(lowerer, statement); break;
    case NODE_EVERY:
    case NODE_PULSE: lower_every(lowerer, statement); break;
    case NODE_WHENEVER: lower_whenever(lowerer, statement); break;
    case NODE_MODIFY: lower_modify(lowerer, statement); break;
    case NODE_WITH: lower_with(lowerer, statement), is_whole = false; break;
    default: is_whole = lower_group(lowerer, statement); break;
    }
    if (is_whole && statement->effects & WAITS) check_boundary(lowerer);
    lowerer->function->next_register = mark;
}

/* The statements around it report too, but the innermost is first. */
static void lower_reporting_failure(const Lowerer *outer, const Node *statement) {
    Lowerer inner = *outer;
    Target done = new_label(outer);
    inner.on_fail = inner.fatal = new_label(outer);
    lower_unguarded(&inner, statement);
    emit_jump(outer, OP_JUMP, 0, done);
    put_label(outer, inner.on_fail);
    emit_failure(outer, statement);
    emit_jump(outer, OP_JUMP, 0, outer->on_fail);
    put_label(outer, done);
}

void lower_statement(const Lowerer *lowerer, const Node *statement) {
    Target skipped = new_label(lowerer);
    if (statement->guard) jump_when(lowerer, statement->guard, false, skipped);
    if (statement->effects & FAILS && failure_is_fatal(lowerer))
        lower_reporting_failure(lowerer, statement);
    else
        lower_unguarded(lowerer, statement);
    if (statement->guard) put_label(lowerer, skipped);
}

void lower_statements(const Lowerer *outer, Nodes statements, unsigned effects) {
    Lowerer inner = *outer;
    uint32_t mark = outer->function->next_register;
    inner.in_slots = effects & (WAITS | NESTS);
    inner.nest.may_be_led &= outer->program->is_reactive && effects & WAITS;
    for (uint32_t i = 0; i < statements.count; i++) {
        if (inner.nest.may_be_led && take_over_before(&inner, statements, i)) inner.nest.may_be_led = false;
        lower_statement(&inner, statements.items[i]);
    }
    outer->function->next_register = mark;
}

void lower_child(const Lowerer *outer, const Node *child, bool is_guarded) {
    Node *only = NEW(outer->arena, Node); /* a mark may keep it */
    Lowerer inner = *outer;
    *only = *child;
    if (!is_guarded) only->guard = NULL;
    bool shares_frame = is_group(child, GROUP_SEQUENCE) && !child->words.count && !only->guard;
    if (shares_frame) inner.branch_owner = outer->function;
    if (shares_frame) mark_statement(outer, child);
    lower_statements(&inner, shares_frame ? child->body->items : (Nodes){&only, 1, 1},
                     shares_frame ? child->body->effects : child->effects);
}

void lower_lasting(const Lowerer *lowerer, Nodes statements) {
    unsigned effects = 0;
    EACH_ITEM (statement, statements) effects |= statement->effects;
    lower_statements(lowerer, statements, effects);
    if (effects & (HOLDS | BRANCHES)) emit(lowerer, OP_STAY, 0, 0, 0, 0);
}

void start_lasting(const Lowerer *lowerer, Nodes statements, Span span) {
    if (!statements.count) return;
    Lowerer script = begin_nested(lowerer, CT_FUNCTION_FRAME, span);
    lower_lasting(&script, statements);
    emit(lowerer, OP_START, 0, 0, 0, finish_and_add(&script));
}
