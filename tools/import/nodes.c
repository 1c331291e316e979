/* Writes what any node may have: its pre-conditions, its post-conditions, and the result SKIPPED.
 *
 * A sequence goes on after a skipped child as after a success, and a fallback as after a failure, so each parent says
 * which of the two a skip should become. A node whose children are all skipped is skipped too. Where its statement
 * would then end the wrong way, it gets a guard made of its children's. */
#include "import.h"

#include <string.h>

const char *new_keep(const Writer *writer, const char *wanted, const char *value) {
    Import *import = writer->import;
    const char *name = claim_local(import, &writer->tree->local_names, wanted);
    APPEND(import->arena, *writer->keeps, TEXT("keep %s = %s", name, value));
    return name;
}

static Writer inside(const Writer *writer, Skip skip) {
    return (Writer){.import = writer->import, .tree = writer->tree, .keeps = writer->keeps, .skip = skip};
}

Written write_child(const Writer *writer, const TreeNode *child, Skip skip) {
    Writer inner = inside(writer, skip);
    return write_node(&inner, child);
}

Written write_children(const Writer *writer, const TreeNode *node, const char *head) {
    Import *import = writer->import;
    bool is_choice = starts_with(head, "selector"), is_known = true;
    Writer inner = inside(writer, is_choice ? SKIP_FAILS : SKIP_SUCCEEDS);
    inner.in_choice = is_choice;
    inner.in_reactive = same_text(head, "sequence reactive") || same_text(head, "selector reactive");
    Written whole = {.statement = new_block(import, head, NULL, NULL), .can_skip = true};
    for (uint32_t i = 0; i < node->children.count; i++) {
        Written child = write_node(&inner, node->children.items[i]);
        (same_text(head, "sequence") ? add_step : add_child)(import, whole.statement, child.statement);
        whole.can_skip &= child.can_skip;
        whole.has_skippable_child |= child.can_skip;
        whole.skips_late |= child.skips_late;
        is_known &= child.runs != NULL;
        whole.runs = whole.can_skip && is_known ? either(import, whole.runs, child.runs) : NULL;
    }
    whole.needs_guard = whole.can_skip && writer->skip != inner.skip;
    return whole;
}

Statement *skipped_unless(const Writer *writer, Statement *statement, const Code *condition) {
    Import *import = writer->import;
    if (!condition) return statement;
    /* A reactive group would read the guard again on each step, so there it goes inside. */
    if (writer->skip == SKIP_FAILS && (!writer->in_choice || writer->in_reactive))
        return new_block(import, "sequence", new_check(import, condition), statement);
    statement = guarded(import, statement, condition);
    return writer->in_reactive ? new_block(import, "sequence", statement, NULL) : statement;
}

Statement *only_while(const Writer *writer, Statement *statement, const Code *condition) {
    Import *import = writer->import;
    if (writer->in_reactive && !statement->guard) return guarded(import, statement, condition);
    Statement *watcher = new_block(import, "sequence reactive", NULL, NULL);
    if (writer->skip == SKIP_FAILS) add_child(import, watcher, new_check(import, condition));
    add_child(import, watcher, writer->skip == SKIP_FAILS ? statement : guarded(import, statement, condition));
    return watcher;
}

static const Code *condition_of(Import *import, const TreeNode *node, Moment moment) {
    Script script = node->scripts[moment];
    return script.count ? code_of(import, script.items[script.count - 1], VALUE_BOOL) : NULL;
}

/* What follows a success or a failure. */
static Statement *aftermath(Import *import, const TreeNode *node, Moment moment) {
    Statement *steps = new_block(import, "sequence", script_statement(import, node->scripts[moment]),
                                 script_statement(import, node->scripts[POST]));
    if (moment == ON_FAILURE) add_child(import, steps, new_line(import, "fail"));
    return steps;
}

static Statement *with_post_conditions(const Writer *writer, const TreeNode *node, Written core) {
    Import *import = writer->import;
    Statement *statement = core.statement;
    if (node->scripts[ON_HALTED].count) {
        const char *reason = claim_local(import, &writer->tree->local_names, "reason");
        Statement *if_halted = new_block(import, TEXT("if %s != finished and %s != failed", reason, reason),
                                         script_statement(import, node->scripts[ON_HALTED]), NULL);
        statement =
            new_block(import, "sequence", new_block(import, TEXT("on exit(%s)", reason), if_halted, NULL), statement);
        statement->is_scope = true;
    }
    if (node->scripts[ON_SUCCESS].count || node->scripts[POST].count)
        statement = new_block(import, "sequence", statement, aftermath(import, node, ON_SUCCESS));
    if (core.never_fails || !(node->scripts[ON_FAILURE].count || node->scripts[POST].count)) return statement;
    Statement *choice = new_block(import, "selector", NULL, NULL);
    add_child(import, choice, statement->guard ? new_block(import, "sequence", statement, NULL) : statement);
    add_child(import, choice, aftermath(import, node, ON_FAILURE));
    return choice;
}

/* `_failureIf` and `_successIf`, which give a result in place of the node. */
static Statement *with_verdicts(Import *import, const TreeNode *node, Statement *statement) {
    Statement *rest = new_block(import, "else", statement, NULL);
    for (int moment = SUCCESS_IF; moment >= FAILURE_IF; moment--) {
        const Code *condition = condition_of(import, node, (Moment)moment);
        if (!condition) continue;
        bool is_first = moment == FAILURE_IF || !node->scripts[FAILURE_IF].count;
        Statement *branch = new_block(import, TEXT("%sif %s", is_first ? "" : "else ", condition->text),
                                      aftermath(import, node, moment == FAILURE_IF ? ON_FAILURE : ON_SUCCESS), NULL);
        branch->otherwise = rest;
        rest = branch;
    }
    return rest;
}

Written write_node(const Writer *writer, const TreeNode *node) {
    Import *import = writer->import;
    work_at(import->diagnostics, node->span);
    const Code *skip_if = condition_of(import, node, SKIP_IF), *stays = condition_of(import, node, WHILE);
    const Code *verdict =
        either(import, condition_of(import, node, FAILURE_IF), condition_of(import, node, SUCCESS_IF));
    bool has_post = node->scripts[ON_SUCCESS].count || node->scripts[ON_FAILURE].count || node->scripts[POST].count;
    Writer plain = inside(writer, writer->skip);
    Written written = (node->builtin  ? node->builtin->write
                       : node->custom ? write_custom
                                      : write_subtree)(&plain, node);

    const Code *starts = skip_if ? negation(import, skip_if) : NULL, *guard = starts;
    if (written.can_skip && (written.needs_guard || has_post)) {
        guard = both(import, guard, written.runs);
        if (!written.runs || written.skips_late)
            warning_at(import->diagnostics, node->span, "if what is in this `%s` is skipped%s, it may end %s", node->id,
                       written.runs ? " after it has started" : "", "with a result instead of being skipped too");
    }
    /* A guard that a node has made for itself must not be read by the group around it. */
    Statement *statement = with_post_conditions(writer, node, written);
    if (statement->guard && (writer->in_reactive || writer->in_choice))
        statement = new_block(import, "sequence", statement, NULL);
    if (stays) statement = only_while(guard || verdict ? &plain : writer, statement, stays);
    statement = skipped_unless(verdict ? &plain : writer, statement, guard);
    if (verdict) statement = with_verdicts(import, node, statement);
    statement->comment = join_lines(import, node->comment, statement->comment);

    Written result = {.statement = statement, .can_skip = written.can_skip || starts || stays};
    result.skips_late = stays || (written.can_skip && written.skips_late);
    if (result.can_skip && (written.runs || !written.can_skip))
        result.runs = either(import, verdict, both(import, both(import, starts, stays), written.runs));
    return result;
}
