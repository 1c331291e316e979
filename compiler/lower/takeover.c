/* Finds where a node is sure to take time. From there on, a new leaf of a reactive group is sure to take the place of
 * the old one, which can then be closed before the new one acts. */
#include "lowerer.h"

static bool may_stop(const Node *statement) { return statement->effects & (WAITS | FAILS) || may_leave(statement); }

static bool leads_to_waiting(Nodes statements, uint32_t first) {
    while (first < statements.count && !may_stop(statements.items[first])) first++;
    return first < statements.count && !statements.items[first]->guard && surely_waits(statements.items[first]);
}

static bool may_decide_at_once(const Node *group, const Node *child) {
    return (group->op == GROUP_RACE || child->effects & FAILS) && !surely_waits(child);
}

uint32_t first_fork_to_hold_up(const Node *group) {
    uint32_t index = group->body->items.count;
    while (index && !may_decide_at_once(group, group->body->items.items[index - 1])) index--;
    return index ? index - 1 : 0;
}

static bool forks_surely_wait(const Node *group) {
    bool one_waits = false;
    EACH_ITEM (child, group->body->items) {
        if (surely_waits(child))
            one_waits |= !child->guard;
        else if (group->op == GROUP_RACE || child->effects & FAILS)
            return false;
    }
    return one_waits;
}

static bool can_end(const Symbol *machine) {
    EACH_ITEM (item, machine->node->body->items)
        if (is_substate(item) && whole_property(item->symbol, "final", false)) return true;
    return false;
}

/* The answer is kept, since forks that call forks would otherwise take exponential time. */
static bool callee_surely_waits(Symbol *callee) {
    if (callee->kind == SYMBOL_TIMELINE || callee->implementation != IN_SCRIPT) return true;
    if (callee->notation == AS_MACHINE) return !can_end(callee);
    if (!callee->is_waiting_known) callee->surely_waits = leads_to_waiting(callee->node->body->items, 0);
    callee->is_waiting_known = true;
    return callee->surely_waits;
}

bool surely_waits(const Node *statement) {
    if (!(statement->effects & WAITS)) return false;
    if (statement->kind == NODE_WITH || (is_group(statement, GROUP_SEQUENCE) && !is_reactive(statement)))
        return statement->body && leads_to_waiting(statement->body->items, 0);
    if (is_group(statement, GROUP_PARALLEL) || is_group(statement, GROUP_RACE)) return forks_surely_wait(statement);
    if (statement->kind != NODE_DO || statement->body || statement->value->kind != NODE_CALL)
        return statement->kind == NODE_WAIT || statement->kind == NODE_WAIT_EVENT ||
               is_group(statement, GROUP_TIMELINE);
    Symbol *callee = statement->value->symbol;
    return is_node(callee) && callee->notation != AS_GRAPH && !is_intrinsic(statement->value, INTRINSIC_CHILD) &&
           callee_surely_waits(callee);
}

/* A `wait` may turn out to be of 0s, so nothing is closed for its sake until something is about to act. */
static bool can_put_off(const Node *statement) {
    if (!(statement->effects & WAITS)) return false;
    if (statement->kind != NODE_DO) return statement->kind == NODE_WAIT || is_group(statement, GROUP_SEQUENCE);
    const Symbol *callee = statement->value->symbol;
    return callee->kind == SYMBOL_ACTION && callee->implementation == IN_SCRIPT && callee->notation != AS_MACHINE;
}

bool take_over_before(const Lowerer *lowerer, Nodes statements, uint32_t index) {
    if ((index && !may_stop(statements.items[index - 1])) || !leads_to_waiting(statements, index)) return false;
    if (can_put_off(statements.items[index])) return false;
    emit_native(lowerer, NATIVE_TAKE_OVER, 0, 0);
    emit_aftermath(lowerer);
    return true;
}
