/* Checks the parts of behaviour trees: reactive groups, and the controls and decorators that are written in the
 * language. */
#include "checker.h"

void check_reactive(Checker *checker, Node *group) {
    Checker inner = detached(checker);
    bool is_sequence = group->op == GROUP_SEQUENCE, can_fail = !is_sequence;
    const char *name = is_sequence ? "sequence reactive" : "selector reactive";
    inner.can_return = false;
    if (group->words.count > 1)
        error_at(checker->diagnostics, group->words.items[1]->span,
                 "a reactive sequence cannot also loop or be atomic");
    if (!group->body->items.count)
        error_at(checker->diagnostics, group->name_span, "this `%s` has nothing in it", name);
    EACH_ITEM (child, group->body->items) {
        check_statement(&inner, child);
        forbid(checker, child->guard, WAITS | RUNS | CHANGES, "a guard that is read again on each step");
        if (child->effects & HOLDS || (child->kind == NODE_LET && (!is_sequence || child->effects & WAITS)))
            report_not_a_child(checker, child, name);
        if (!is_sequence && !can_fail) {
            warning_at(checker->diagnostics, child->span, "this can never be reached");
            hint(checker->diagnostics, "a child before it cannot fail");
        }
        can_fail =
            is_sequence ? can_fail || child->effects & FAILS : can_fail && (child->guard || child->effects & FAILS);
        group->body->effects |= child->effects & ~(unsigned)(FAILS | BRANCHES);
    }
    if (can_fail) group->body->effects |= FAILS;
    group->effects |= group->body->effects | NESTS | RUNS;
    checker->program->is_reactive = true;
}

void report_unknown_block(Checker *checker, const Node *statement) {
    const Node *name = statement->value;
    const Symbol *other = find_symbol(checker, name->name, ~0U);
    const Symbols *actions = &checker->program->declared[SYMBOL_ACTION];
    Suggestion suggestion = {.typed = name->name};
    for (const char *const *word = GROUP_WORDS; *word; word++) offer_name(&suggestion, *word);
    for (uint32_t i = 0; i < actions->count; i++)
        if (is_control(actions->items[i])) offer_name(&suggestion, actions->items[i]->name);
    if (other) {
        error_at(checker->diagnostics, name->name_span, "`%s` is %s, which cannot be followed by a block", name->name,
                 a_symbol(checker, other));
        if (other->kind == SYMBOL_CLIP)
            hint(checker->diagnostics, "write `with %s(...) { ... }`, or give it times in a timeline", name->name);
        return;
    }
    error_at(checker->diagnostics, name->name_span, "`%s` does not start a declaration or a statement", name->name);
    if (!hint_library(checker, format_text(checker->arena, "%s { }", name->name)) &&
        !hint_suggestion(checker->diagnostics, &suggestion))
        hint(checker->diagnostics, "a block can follow a `control` or a `decorator`");
}

/* Whether a control's code takes time even if none of its children does. */
static bool waits_by_itself(const Node *node) {
    if (!(node->effects & WAITS) || is_intrinsic(node, INTRINSIC_CHILD)) return false;
    bool only_passes_on = node->kind == NODE_GROUP
                              ? node->op <= GROUP_RANDOM && !find_word(node, "loop")
                              : node->kind != NODE_CALL && !(node->kind == NODE_FOR && node->word) &&
                                    (node->kind < NODE_WAIT || node->kind > NODE_WAIT_EVENT);
    EACH_CHILD (child, node) only_passes_on = only_passes_on && !waits_by_itself(child);
    return !only_passes_on;
}

void check_control(Checker *checker, Node *statement) {
    Node *call = statement->value;
    Symbol *control = find_control(checker, call->name);
    Checker inner = detached(checker);
    inner.can_return = false;
    statement->effects |= RUNS | NESTS | WRITES;
    if (!control) {
        report_unknown_block(checker, statement);
        statement->effects |= WAITS | FAILS;
        return;
    }
    call->kind = NODE_CALL;
    call->type = check_call_of(checker, call, control, NULL, true, false);
    if (!waits_by_itself(control->node->body)) call->effects &= ~(unsigned)WAITS;
    if (control->notation == AS_DECORATOR)
        check_inner_block(&inner, statement->body);
    else
        check_children(&inner, statement->body, control->name, control->reads_scores);
    if (control->notation == AS_CONTROL && !statement->body->items.count)
        error_at(checker->diagnostics, call->name_span, "this `%s` has nothing in it", control->name);
    statement->effects |= call->effects | (control->effects & FAILS) | (statement->body->effects & (WAITS | COMMITS));
}

void check_control_intrinsic(Checker *checker, const Node *call) {
    if (checker->declaration && is_control(checker->declaration)) {
        checker->declaration->reads_scores |= is_intrinsic(call, INTRINSIC_SCORE);
        return;
    }
    error_at(checker->diagnostics, call->name_span, "`%s` belongs in a `control` or a `decorator`", call->name);
}

/* A `var` parameter is another name for the variable that is passed. */
void check_passed_variables(Checker *checker, Node *call) {
    call->effects |= NESTS;
    for (uint32_t i = 0; i < call->items.count; i++) {
        const Field *field = &call->symbol->signature->fields.items[i];
        const Node *value = call->items.items[i];
        if (!field->is_var || value == field->node->value || value->type == &checker->types->error) continue;
        if (value->kind == NODE_NAME && value->symbol->kind == SYMBOL_VARIABLE && value->type == field->type) {
            check_writable(checker, value, true);
        } else {
            error_at(checker->diagnostics, value->span, "`%s` may change its `%s`, so this must be a variable",
                     call->name, field->name);
            hint(checker->diagnostics, "declare one first: `var %s: %s`", field->name, field->type->name);
        }
    }
}
