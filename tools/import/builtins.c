/* Writes BehaviorTree.CPP's built-in nodes. */
#include "import.h"

#include <string.h>

static const char *local_name(const Writer *writer, const char *wanted) {
    return claim_local(writer->import, &writer->tree->local_names, wanted);
}

static Written plainly(Statement *statement) { return (Written){.statement = statement}; }
static Written surely(Statement *statement) { return (Written){.statement = statement, .never_fails = true}; }

static Written write_only_child(const Writer *writer, const TreeNode *node, Skip skip) {
    return write_child(writer, node->children.items[0], skip);
}

static Written wrapped(Import *import, const char *head, Written child) {
    child.statement = new_block(import, head, child.statement, NULL);
    return child;
}

/* Skips the node, child and all, unless a condition holds at its start. */
static Written only_if(Import *import, Written child, const Code *condition) {
    child.runs = both(import, condition, child.runs);
    child.can_skip = child.needs_guard = true;
    return child;
}

/* ---- Controls ---- */

static Written write_group(const Writer *writer, const TreeNode *node) {
    if (starts_with(node->id, "Async"))
        warning_at(writer->import->diagnostics, node->span, "`%s` will not pause between its children", node->id);
    return write_children(writer, node, node->builtin->detail);
}

static Written write_memory(const Writer *writer, const TreeNode *node) {
    bool rewinds = node->version == 3 && same_text(node->id, "SequenceStar");
    return write_children(writer, node, use_helper(writer->import, rewinds ? "sequence_star" : "sequence_with_memory"));
}

static Written write_parallel(const Writer *writer, const TreeNode *node) {
    Import *import = writer->import;
    const char *all = TEXT("%u", node->children.count);
    const char *successes = threshold_text(import, node, "success", all);
    const char *failures = threshold_text(import, node, "failure", "1");
    const Term *count = argument_of(node, "success_count");
    Written whole = write_children(writer, node,
                                   same_text(successes, all) && same_text(failures, "1")
                                       ? "parallel"
                                       : TEXT("parallel(successes: %s, failures: %s)", successes, failures));
    if (whole.has_skippable_child && count && count->text[0] != '-')
        warning_at(import->diagnostics, node->span, "a skipped child will count as a success in this `%s`", node->id);
    return whole;
}

static Written write_parallel_all(const Writer *writer, const TreeNode *node) {
    Import *import = writer->import;
    const Term *most = argument_of(node, "max_failures");
    const char *name = use_helper(import, "parallel_all");
    return write_children(writer, node,
                          most ? TEXT("%s(max_failures: %s)", name, count_text(import, most, node->children.count + 1))
                               : name);
}

static Written write_try(const Writer *writer, const TreeNode *node) {
    if (is_on(writer->import, node, "catch_on_halt", false))
        error_at(writer->import->diagnostics, node->span,
                 "`catch_on_halt` cannot be carried over: a node that is being closed cannot run another");
    Written whole = write_children(writer, node, use_helper(writer->import, "try_catch"));
    whole.needs_guard = whole.can_skip;
    return whole;
}

/* Of several branches one runs, so whether that is skipped is not known from outside. */
static Statement *add_branch(const Writer *writer, const TreeNode *node, uint32_t index, Written *whole) {
    if (index >= node->children.count) return new_line(writer->import, "fail");
    Written branch = write_child(writer, node->children.items[index], writer->skip);
    whole->can_skip |= branch.can_skip;
    return branch.statement;
}

/* Runs the first child, and returns an expression for whether it succeeded. */
static const char *add_test(const Writer *writer, const TreeNode *node, Statement *block, bool needs_name) {
    Import *import = writer->import;
    Statement *test = write_only_child(writer, node, SKIP_FAILS).statement;
    if (test->value) block->comment = test->comment;
    if (test->value && !needs_name) return test->value;
    const char *holds = local_name(writer, "holds");
    add_child(import, block,
              test->value ? new_line(import, "let %s = %s", holds, test->value)
                          : new_line(import, "var %s = true", holds));
    if (test->value) return holds;
    Statement *choice = new_block(import, "selector", NULL, NULL);
    add_child(import, choice, test);
    add_child(import, choice, new_line(import, "%s = false", holds));
    add_child(import, block, choice);
    return holds;
}

static Written write_if(const Writer *writer, const TreeNode *node) {
    Import *import = writer->import;
    Written whole = plainly(new_block(import, "sequence", NULL, NULL));
    const char *holds = add_test(writer, node, whole.statement, false);
    Statement *choice = new_block(import, TEXT("if %s", holds), add_branch(writer, node, 1, &whole), NULL);
    choice->otherwise = new_block(import, "else", add_branch(writer, node, 2, &whole), NULL);
    add_child(import, whole.statement, choice);
    if (whole.statement->body.count > 1) return whole;
    choice->comment = whole.statement->comment;
    whole.statement = choice;
    return whole;
}

static Written write_while(const Writer *writer, const TreeNode *node) {
    Import *import = writer->import;
    Written whole = plainly(new_block(import, "sequence reactive", NULL, NULL));
    const Code *holds = new_code(import, LEVEL_ATOM, add_test(writer, node, whole.statement, true));
    add_child(import, whole.statement, guarded(import, add_branch(writer, node, 1, &whole), holds));
    add_child(import, whole.statement, guarded(import, add_branch(writer, node, 2, &whole), negation(import, holds)));
    return whole;
}

static Written write_switch(const Writer *writer, const TreeNode *node) {
    Import *import = writer->import;
    const char *name = local_name(writer, "case"), *chosen = TEXT("%u", node->children.count);
    for (uint32_t i = node->children.count - 1; i; i--) {
        const Term *variable = argument_of(node, "variable"), *value = argument_of(node, TEXT("case_%u", i));
        if (variable && value && *value->text)
            chosen = TEXT("choose(%s, %u, %s)", comparison(import, "==", variable, value)->text, i, chosen);
    }
    Written whole =
        plainly(new_block(import, "sequence reactive", new_line(import, "let %s = %s", name, chosen), NULL));
    for (uint32_t i = 0; i < node->children.count; i++)
        add_child(import, whole.statement,
                  guarded(import, add_branch(writer, node, i, &whole),
                          new_code(import, LEVEL_COMPARE, TEXT("%s == %u", name, i + 1))));
    return whole;
}

/* ---- Decorators ---- */

static Written write_inverter(const Writer *writer, const TreeNode *node) {
    return wrapped(writer->import, "invert",
                   write_only_child(writer, node, writer->skip == SKIP_FAILS ? SKIP_SUCCEEDS : SKIP_FAILS));
}

static Written write_force(const Writer *writer, const TreeNode *node) {
    Written whole = wrapped(writer->import, node->builtin->detail, write_only_child(writer, node, SKIP_SUCCEEDS));
    whole.never_fails = same_text(node->id, "ForceSuccess");
    whole.needs_guard = whole.never_fails != (writer->skip == SKIP_SUCCEEDS);
    return whole;
}

static Written write_repeat(const Writer *writer, const TreeNode *node) {
    Import *import = writer->import;
    const char *name = node->builtin->detail, *count = count_text(import, node->arguments.items[0].value, 0);
    Skip ends_it = same_text(name, "repeat") ? SKIP_FAILS : SKIP_SUCCEEDS;
    Written whole = wrapped(import, same_text(count, "unlimited") ? name : TEXT("%s(%s)", name, count),
                            write_only_child(writer, node, ends_it));
    whole.needs_guard = writer->skip != ends_it;
    /* A later round may be skipped though the first was not. */
    whole.skips_late = whole.can_skip;
    return whole;
}

static Written write_keep_running(const Writer *writer, const TreeNode *node) {
    const char *name = use_helper(writer->import, "keep_running_until_failure");
    return plainly(wrapped(writer->import, name, write_only_child(writer, node, SKIP_SUCCEEDS)).statement);
}

static Written write_timeout(const Writer *writer, const TreeNode *node) {
    Import *import = writer->import;
    const Term *limit = argument_of(node, "msec");
    const char *time = duration_text(import, limit);
    if (limit->kind == TERM_ENTRY) time = TEXT("choose(%s == 0s, forever, %s)", time, time);
    return wrapped(import, TEXT("timeout(%s)", same_text(time, "0ms") ? "forever" : time),
                   write_only_child(writer, node, writer->skip));
}

static Statement *wait_for(Import *import, const TreeNode *node) {
    return new_line(import, "wait %s", duration_text(import, node->arguments.items[0].value));
}

static Written write_delay(const Writer *writer, const TreeNode *node) {
    Written child = write_only_child(writer, node, writer->skip);
    Statement *steps = new_block(writer->import, "sequence", wait_for(writer->import, node), child.statement);
    return (Written){.statement = steps, .can_skip = child.can_skip};
}

static Written write_run_once(const Writer *writer, const TreeNode *node) {
    Import *import = writer->import;
    bool then_skips = is_on(import, node, "then_skip", true);
    Written child = write_only_child(writer, node, writer->skip);
    child.needs_guard = child.can_skip;
    if (!then_skips) return wrapped(import, use_helper(import, "run_once"), child);
    const char *has_run = new_keep(writer, "has_run", "false");
    if (child.can_skip && !child.runs)
        warning_at(import->diagnostics, node->span, "this `RunOnce` will count a skipped child as having run");
    child = wrapped(import, TEXT("%s(%s)", use_helper(import, "note_end"), has_run), child);
    return only_if(import, child, negation(import, new_code(import, LEVEL_ATOM, has_run)));
}

/* The child, if a condition holds at its start; and otherwise a given outcome. */
static Written write_gate(const Writer *writer, const TreeNode *node, const Code *condition, Outcome otherwise) {
    Import *import = writer->import;
    Written child = write_only_child(writer, node, writer->skip);
    if (otherwise == SKIPPED) return only_if(import, child, condition);
    Statement *gate =
        otherwise == RUNNING ? new_line(import, "wait until %s", condition->text) : new_check(import, condition);
    child.statement = otherwise == SUCCESS ? new_block(import, TEXT("if %s", condition->text), child.statement, NULL)
                                           : new_block(import, "sequence", gate, child.statement);
    if (child.runs) child.runs = either(import, negation(import, condition), child.runs);
    return child;
}

static Written write_precondition(const Writer *writer, const TreeNode *node) {
    Import *import = writer->import;
    return write_gate(writer, node, code_of(import, node->code.items[node->code.count - 1], VALUE_BOOL),
                      outcome_in(import, node, "else", FAILURE));
}

static Written write_blackboard_check(const Writer *writer, const TreeNode *node) {
    Import *import = writer->import;
    const Code *same = comparison(import, "==", argument_of(node, "value_A"), argument_of(node, "value_B"));
    Outcome otherwise = outcome_in(import, node, "return_on_mismatch", FAILURE);
    Statement *child = write_only_child(writer, node, writer->skip).statement;
    Writer watcher = *writer;
    watcher.skip = otherwise == FAILURE ? SKIP_FAILS : otherwise == SUCCESS ? SKIP_SUCCEEDS : writer->skip;
    if (otherwise != RUNNING) return plainly(only_while(&watcher, child, same));
    Statement *wait = guarded(import, new_line(import, "wait forever"), negation(import, same));
    Statement *group = new_block(import, "sequence reactive", wait, NULL);
    add_child(import, group, child->guard ? new_block(import, "sequence", child, NULL) : child);
    return plainly(group);
}

static Statement *begin_loop(const Writer *writer, const TreeNode *node) {
    Import *import = writer->import;
    const Term *queue = argument_of(node, "queue"), *value = argument_of(node, "value");
    ValueType type = (ValueType)index_of_word(VALUE_TYPE_NAMES, node->builtin->detail);
    const char *head, *item;
    if (queue->kind == TERM_LITERAL) {
        item = local_name(writer, "item");
        head = TEXT("for %s in %s", item, items_text(import, queue, type));
    } else {
        const char *handle = code_of(import, queue, VALUE_NUM)->text;
        const char *pop = use_helper(import, TEXT("queue_pop_%s", node->builtin->detail));
        warning_at(import->diagnostics, queue->span, "the game must hold this queue, and answer `extern fn %s`", pop);
        item = TEXT("%s(%s)", pop, handle);
        head = TEXT("while %s(%s) > 0", use_helper(import, "queue_length"), handle);
    }
    const Code *taken = converted(import, new_code(import, LEVEL_ATOM, item), type, type_of_term(value), value->span);
    return new_block(import, head, new_line(import, "%s = %s", value->entry->name, taken->text), NULL);
}

static Written write_loop(const Writer *writer, const TreeNode *node) {
    Import *import = writer->import;
    Statement *loop = begin_loop(writer, node);
    add_step(import, loop, write_only_child(writer, node, SKIP_SUCCEEDS).statement);
    add_child(import, loop, new_line(import, "next_step()"));
    Outcome end = outcome_in(import, node, "if_empty", SUCCESS);
    bool fails = end == FAILURE || (end == SKIPPED && writer->skip == SKIP_FAILS);
    Statement *last = fails ? new_line(import, "fail") : end == RUNNING ? new_line(import, "wait forever") : NULL;
    return (Written){.statement = new_block(import, "sequence", loop, last), .can_skip = end == SKIPPED};
}

/* The three nodes that ask whether an entry was written since they last looked. */
static Written write_updated(const Writer *writer, const TreeNode *node) {
    Import *import = writer->import;
    Entry *entry = argument_of(node, "entry")->entry;
    warning_at(import->diagnostics, node->span, "`%s` will see only the writes that change `%s`", node->id, entry->key);
    const char *seen = new_keep(writer, TEXT("last_%s", entry->name), VALUE_ZEROS[type_of_entry(entry)]);
    const Code *changed = new_code(import, LEVEL_COMPARE, TEXT("%s != %s", entry->name, seen));
    Statement *look = new_line(import, "%s = %s", seen, entry->name);
    if (!node->children.count) return plainly(new_block(import, "sequence", new_check(import, changed), look));
    Written child = write_only_child(writer, node, writer->skip);
    Written whole = {.statement = new_block(import, "sequence", look, child.statement), .can_skip = child.can_skip};
    if (same_text(node->id, "SkipUnlessUpdated")) return only_if(import, whole, changed);
    whole.statement = new_block(import, "sequence", new_line(import, "wait until %s", changed->text), whole.statement);
    return whole;
}

/* ---- Leaves ---- */

static Written write_word(const Writer *writer, const TreeNode *node) {
    return plainly(new_line(writer->import, "%s", node->builtin->detail));
}

static Written write_script(const Writer *writer, const TreeNode *node) {
    return surely(script_statement(writer->import, node->code));
}

static Written write_script_condition(const Writer *writer, const TreeNode *node) {
    Import *import = writer->import;
    Script before = node->code;
    const Term *last = before.items[before.count - 1];
    bool assigns = last->kind == TERM_ASSIGNMENT;
    before.count -= !assigns;
    Statement *check = new_check(import, code_of(import, assigns ? last->left : last, VALUE_BOOL));
    return plainly(before.count ? new_block(import, "sequence", script_statement(import, before), check) : check);
}

static Written write_sleep(const Writer *writer, const TreeNode *node) {
    Statement *wait = wait_for(writer->import, node);
    return surely(same_text(wait->head, "wait 0ms") ? new_line(writer->import, "check true") : wait);
}

static Written write_set(const Writer *writer, const TreeNode *node) {
    Import *import = writer->import;
    Term assignment = {.left = argument_of(node, "output_key"), .right = argument_of(node, "value")};
    if (assignment.left) return surely(new_line(import, "%s", assignment_text(import, &assignment)));
    warning_at(import->diagnostics, node->span, "this `%s` has no `output_key`, so it sets nothing", node->id);
    return plainly(new_line(import, "check true"));
}

static Written write_unset(const Writer *writer, const TreeNode *node) {
    Entry *entry = argument_of(node, "key")->entry;
    const char *zero = VALUE_ZEROS[type_of_entry(entry)];
    warning_at(writer->import->diagnostics, node->span, "a variable cannot be unset, so `%s` will be set to %s",
               entry->key, zero);
    return surely(new_line(writer->import, "%s = %s", entry->name, zero));
}

#define CHECK_PORTS "a!value_A a!value_B l:return_on_mismatch"
#define LOOP_PORTS "q!queue w!value l:if_empty"
#define SWITCH_PORTS "a:variable a:case_1 a:case_2"

static const Builtin BUILTINS[] = {
    {"Sequence", 1, ANY_NUMBER, "", write_group, "sequence"},
    {"AsyncSequence", 1, ANY_NUMBER, "", write_group, "sequence"},
    {"ReactiveSequence", 1, ANY_NUMBER, "", write_group, "sequence reactive"},
    {"Fallback", 1, ANY_NUMBER, "", write_group, "selector"},
    {"AsyncFallback", 1, ANY_NUMBER, "", write_group, "selector"},
    {"ReactiveFallback", 1, ANY_NUMBER, "", write_group, "selector reactive"},
    {"SequenceWithMemory", 1, ANY_NUMBER, "", write_memory, NULL},
    {"SequenceStar", 1, ANY_NUMBER, "", write_memory, NULL},
    {"Parallel", 1, ANY_NUMBER, "n:success_count n:failure_count n:success_threshold n:failure_threshold n:threshold",
     write_parallel, NULL},
    {"ParallelAll", 1, ANY_NUMBER, "n:max_failures", write_parallel_all, NULL},
    {"TryCatch", 2, ANY_NUMBER, "l:catch_on_halt", write_try, NULL},
    {"IfThenElse", 2, 3, "", write_if, NULL},
    {"WhileDoElse", 2, 3, "", write_while, NULL},
    {"Switch2", 3, 3, SWITCH_PORTS, write_switch, NULL},
    {"Switch3", 4, 4, SWITCH_PORTS " a:case_3", write_switch, NULL},
    {"Switch4", 5, 5, SWITCH_PORTS " a:case_3 a:case_4", write_switch, NULL},
    {"Switch5", 6, 6, SWITCH_PORTS " a:case_3 a:case_4 a:case_5", write_switch, NULL},
    {"Switch6", 7, 7, SWITCH_PORTS " a:case_3 a:case_4 a:case_5 a:case_6", write_switch, NULL},
    {"Inverter", 1, 1, "", write_inverter, NULL},
    {"ForceSuccess", 1, 1, "", write_force, "force_success"},
    {"ForceFailure", 1, 1, "", write_force, "force_failure"},
    {"Repeat", 1, 1, "n!num_cycles", write_repeat, "repeat"},
    {"RetryUntilSuccessful", 1, 1, "n!num_attempts", write_repeat, "retry"},
    {"RetryUntilSuccesful", 1, 1, "n!num_attempts", write_repeat, "retry"},
    {"KeepRunningUntilFailure", 1, 1, "", write_keep_running, NULL},
    {"Timeout", 1, 1, "n!msec", write_timeout, NULL},
    {"Delay", 1, 1, "n!delay_msec", write_delay, NULL},
    {"RunOnce", 1, 1, "l:then_skip", write_run_once, NULL},
    {"Precondition", 1, 1, "i!if l:else", write_precondition, NULL},
    {"BlackboardCheckInt", 1, 1, CHECK_PORTS, write_blackboard_check, NULL},
    {"BlackboardCheckDouble", 1, 1, CHECK_PORTS, write_blackboard_check, NULL},
    {"BlackboardCheckString", 1, 1, CHECK_PORTS, write_blackboard_check, NULL},
    {"BlackboardCheckBool", 1, 1, CHECK_PORTS, write_blackboard_check, NULL},
    {"LoopInt", 1, 1, LOOP_PORTS, write_loop, "num"},
    {"LoopDouble", 1, 1, LOOP_PORTS, write_loop, "num"},
    {"LoopBool", 1, 1, LOOP_PORTS, write_loop, "bool"},
    {"LoopString", 1, 1, LOOP_PORTS, write_loop, "string"},
    {"SkipUnlessUpdated", 1, 1, "k!entry", write_updated, NULL},
    {"WaitValueUpdate", 1, 1, "k!entry", write_updated, NULL},
    {"WasEntryUpdated", 0, 0, "k!entry", write_updated, NULL},
    {"AlwaysSuccess", 0, 0, "", write_word, "check true"},
    {"AlwaysFailure", 0, 0, "", write_word, "fail"},
    {"Script", 0, 0, "x!code", write_script, NULL},
    {"ScriptCondition", 0, 0, "c!code", write_script_condition, NULL},
    {"Sleep", 0, 0, "n!msec", write_sleep, NULL},
    {"SetBlackboard", 0, 0, "w:output_key a!value", write_set, NULL},
    {"UnsetBlackboard", 0, 0, "w!key", write_unset, NULL},
};

const Builtin *find_builtin(const char *id) {
    for (size_t i = 0; i < COUNT_OF(BUILTINS); i++)
        if (same_text(BUILTINS[i].id, id)) return &BUILTINS[i];
    return NULL;
}
