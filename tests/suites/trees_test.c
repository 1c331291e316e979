/* Compares random behaviour trees with a naive evaluator, which walks the tree itself. */
#include "support/recording.h"
#include "support/trial.h"

enum { MOST_CHILDREN = 4, DEEPEST = 4, MOST_NODES = 512, NO_LIMIT = 0 };

/* clang-format off */
typedef enum Kind {
    ACT, FLIP, CHECK, WORK, AWAIT,
    SEQUENCE, SELECTOR, REACTIVE_SEQUENCE, REACTIVE_SELECTOR, PARALLEL, RACE, QUORUM, UTILITY,
    SUBTREE, INVERT, FORCE_SUCCESS, FORCE_FAILURE, REPEAT, RETRY, TIMEOUT, COOLDOWN, ONCE, KIND_COUNT
} Kind;
/* clang-format on */

/* From SUBTREE on, a node has one child, which is the sequence that its block makes. */
typedef struct Branch {
    Kind kind;
    unsigned number, count, place;
    struct Branch *parent, *children[MOST_CHILDREN];
    Condition guard, condition; /* in a UTILITY, the condition also picks one of the weights */
    int amount, failures, weights[2], interval;

    bool is_running;
    unsigned age, timer_age, at, won, lost;
    int began, due;
    struct Branch *leaf; /* of a reactive group */
    bool has_failed;

    bool is_spent; /* these last from one run to the next */
    int ready;
    const struct Branch *chosen;
} Branch;

typedef struct Tree {
    Trial *trial;
    Branch nodes[MOST_NODES];
    unsigned count, ages;
} Tree;

#define EACH_OF(child, node) \
    for (Branch *const *at_ = (node)->children, *child; at_ < (node)->children + (node)->count && (child = *at_); at_++)

/* ---- What is sure before a node runs. Only when a pre-empted leaf is closed depends on this ---- */

static bool is_reactive(const Branch *node) {
    return node->kind == REACTIVE_SEQUENCE || node->kind == REACTIVE_SELECTOR;
}
static bool is_selector(const Branch *node) { return node->kind == SELECTOR || node->kind == REACTIVE_SELECTOR; }

static bool any_child(const Branch *node, bool test(const Branch *)) {
    EACH_OF (child, node)
        if (test(child)) return true;
    return false;
}

static bool may_wait(const Branch *node) {
    return node->kind == WORK || node->kind == AWAIT || (node->kind >= PARALLEL && node->kind <= UTILITY) ||
           (node->kind >= REPEAT && node->kind <= TIMEOUT) || any_child(node, may_wait);
}

static bool may_act(const Branch *node) {
    return node->kind <= FLIP || node->kind >= SUBTREE || any_child(node, may_act);
}

static bool may_fail(const Branch *node);
static bool surely_succeeds(const Branch *node) { return !node->guard.exists && !may_fail(node); }

static bool may_fail(const Branch *node) {
    if (is_selector(node)) return !any_child(node, surely_succeeds);
    if (node->kind >= QUORUM && node->kind != SUBTREE) return node->kind != FORCE_SUCCESS;
    return node->kind == CHECK || any_child(node, may_fail);
}

static bool surely_waits(const Branch *node);

static bool waits_from(const Branch *sequence, unsigned place) {
    for (; place < sequence->count; place++) {
        const Branch *child = sequence->children[place];
        if (may_wait(child) || may_fail(child)) return !child->guard.exists && surely_waits(child);
    }
    return false;
}

static bool may_be_decided_from(const Branch *group, unsigned place) {
    for (; place < group->count; place++)
        if (!surely_waits(group->children[place]) && (group->kind != PARALLEL || may_fail(group->children[place])))
            return true;
    return false;
}

static bool is_unguarded_and_waits(const Branch *node) { return !node->guard.exists && surely_waits(node); }

static bool surely_waits(const Branch *node) {
    switch (node->kind) {
    case SEQUENCE: return waits_from(node, 0);
    case SUBTREE: return surely_waits(node->children[0]);
    case PARALLEL:
    case RACE: return any_child(node, is_unguarded_and_waits) && !may_be_decided_from(node, 0);
    default: return node->kind == WORK;
    }
}

/* Whether the reactive group around a node looks into it, and does not run it as a whole. */
static bool is_open(const Branch *node) {
    return is_reactive(node) || ((node->kind == SEQUENCE || node->kind == SELECTOR) && !may_wait(node));
}

static bool may_reach_after(const Branch *top, const Branch *node, Status status);

static bool may_reach_from(const Branch *top, const Branch *group, unsigned place) {
    if (place == group->count) return may_reach_after(top, group, is_selector(group) ? FAILURE : SUCCESS);
    const Branch *child = group->children[place];
    if (child == top->leaf || (child->guard.exists && may_reach_from(top, group, place + 1))) return true;
    if (is_reactive(child) && may_wait(child)) return may_reach_from(top, child, 0);
    if (surely_waits(child)) return false;
    return may_reach_after(top, child, SUCCESS) || (may_fail(child) && may_reach_after(top, child, FAILURE));
}

static bool may_reach_after(const Branch *top, const Branch *node, Status status) {
    if (node == top) return false;
    if (is_selector(node->parent) == (status == SUCCESS)) return may_reach_after(top, node->parent, status);
    return may_reach_from(top, node->parent, node->place + 1);
}

/* ---- Making a tree ---- */

static Kind random_kind(Trial *trial, int depth) {
    static const Kind LEAVES[] = {ACT, ACT, FLIP, CHECK, CHECK, CHECK, WORK, WORK, WORK, WORK, AWAIT};
    if (pick(trial, DEEPEST) < (unsigned)depth) return LEAVES[pick(trial, COUNT_OF(LEAVES))];
    if (pick(trial, 5) < 3) return (Kind)(SEQUENCE + (depth ? pick(trial, 4) : 2 + pick(trial, 2)));
    return (Kind)(SEQUENCE + pick(trial, KIND_COUNT - SEQUENCE));
}

static Branch *grow(Tree *tree, Kind kind, int depth, int interval) {
    Trial *trial = tree->trial;
    assert_true(tree->count < MOST_NODES);
    Branch *node = &tree->nodes[tree->count];
    *node = (Branch){.kind = kind, .number = tree->count++, .interval = interval, .due = NEVER};
    node->condition = random_condition(trial, 100);
    node->count = kind < SEQUENCE ? 0 : kind >= SUBTREE ? 1 : 1 + pick(trial, depth < 2 ? MOST_CHILDREN : 3);
    node->amount = (int)(kind == QUORUM                    ? 1 + pick(trial, node->count)
                         : kind == REPEAT || kind == RETRY ? pick(trial, 4)
                         : kind == UTILITY                 ? pick(trial, 3)
                                                           : 1 + pick(trial, 10));
    node->failures = 1 + (int)pick(trial, node->count);
    for (int i = 0; i < 2; i++) node->weights[i] = (int)pick(trial, 5);
    for (unsigned i = 0; i < node->count; i++) {
        Branch *child = kind >= SUBTREE ? grow(tree, SEQUENCE, depth, kind == SUBTREE ? 0 : interval)
                                        : grow(tree, random_kind(trial, depth + 1), depth + 1, interval);
        if (kind < SUBTREE) child->guard = random_condition(trial, 25);
        if (is_selector(node) && i + 1 < node->count && !may_fail(child)) child->guard.exists = true;
        child->parent = node;
        child->place = i;
        node->children[i] = child;
    }
    return node;
}

static void write_node(Trial *trial, const Branch *node, int indent);

static void write_block(Trial *trial, const Branch *node, int indent) {
    write_source(trial, " {\n");
    EACH_OF (child, node) write_node(trial, child, indent + 2);
    write_source(trial, "%*s}", indent, "");
}

static void write_head(Trial *trial, const Branch *node) {
    static const char *const WORDS[KIND_COUNT] = {[SEQUENCE] = "sequence",
                                                  "selector",
                                                  "sequence reactive",
                                                  "selector reactive",
                                                  "parallel",
                                                  "race",
                                                  [INVERT] = "invert",
                                                  "force_success",
                                                  "force_failure",
                                                  "repeat",
                                                  "retry",
                                                  "timeout",
                                                  "cooldown",
                                                  "once"};
    switch (node->kind) {
    case ACT: write_source(trial, "note(acted, %u)", node->number); break;
    case FLIP: write_source(trial, "flag%u = not flag%u", node->condition.flag, node->condition.flag); break;
    case CHECK: write_condition(trial, "check ", node->condition); break;
    case WORK: write_source(trial, "work(%u, %dms)", node->number, node->amount * TICK_MS); break;
    case AWAIT: write_condition(trial, "wait until ", node->condition); break;
    case QUORUM: write_source(trial, "parallel(successes: %d, failures: %d)", node->amount, node->failures); break;
    case UTILITY: write_source(trial, "utility(inertia: %d)", node->amount); break;
    case SUBTREE: write_source(trial, "subtree_%u_%u()", trial->seed, node->number); break;
    default: write_source(trial, "%s", WORDS[node->kind]); break;
    }
    if ((node->kind == REPEAT || node->kind == RETRY) && node->amount != NO_LIMIT)
        write_source(trial, "(%d)", node->amount);
    if (node->kind == TIMEOUT || node->kind == COOLDOWN) write_source(trial, "(%dms)", node->amount * TICK_MS);
}

static void write_node(Trial *trial, const Branch *node, int indent) {
    write_source(trial, "%*s", indent, "");
    write_head(trial, node);
    if (node->count && node->kind != SUBTREE)
        write_block(trial, node->kind > SUBTREE ? node->children[0] : node, indent);
    if (node->parent && node->parent->kind == UTILITY) {
        write_condition(trial, " weight choose(", node->condition);
        write_source(trial, ", %d, %d)", node->weights[true], node->weights[false]);
    }
    write_condition(trial, " when ", node->guard);
    write_source(trial, "\n");
}

static void write_tree(const Tree *tree, bool reports) {
    Trial *trial = tree->trial;
    const Branch *root = tree->nodes;
    for (const Branch *node = root; node < root + tree->count; node++) {
        if (node->kind != SUBTREE) continue;
        write_source(trial, "%s subtree_%u_%u", node->number % 2 ? "action" : "behavior", trial->seed, node->number);
        write_block(trial, node->children[0], 0);
        write_source(trial, "\n");
    }
    write_source(trial, "behavior subject_%u {\n", trial->seed);
    if (root->interval) write_source(trial, "  interval: %dms\n", root->interval * TICK_MS);
    if (reports)
        write_source(trial, "  if subtree_%u_0() { note(succeeded, 0) } else { note(deed.failed, 0) }\n", trial->seed);
    else
        write_node(trial, root, 2);
    write_source(trial, "}\n");
}

/* ---- The evaluator ---- */

static Status start(Tree *tree, Branch *node, unsigned age);

static void close_node(Tree *tree, Branch *node);

static void close_children(Tree *tree, const Branch *node) {
    for (unsigned i = node->count; i--;) close_node(tree, node->children[i]);
}

static void close_node(Tree *tree, Branch *node) {
    close_children(tree, node);
    if (node->is_running && node->kind == WORK) expect_deed(tree->trial, CLOSED, node->number);
    if (node->is_running && node->kind == COOLDOWN) node->ready = tree->trial->now + node->amount;
    node->is_running = false;
    node->leaf = NULL;
    node->due = NEVER;
}

static Status conclude(Tree *tree, Branch *node, Status status) {
    node->is_running = status == RUNNING;
    if (!node->is_running) close_node(tree, node);
    return status;
}

static Status sleep_until(Branch *node, int due, unsigned age) {
    node->due = due;
    node->timer_age = age;
    return RUNNING;
}

static void drop_leaf(Tree *tree, Branch *top) {
    if (top->leaf) close_node(tree, top->leaf);
    top->leaf = NULL;
}

static bool contains(const Branch *node, const Branch *inner) {
    return inner && (inner == node || contains(node, inner->parent));
}

/* The node is about to wait. Each group above closes its old leaf, as far up as that makes the new one wait too. */
static void take_over(Tree *tree, const Branch *waiting) {
    for (const Branch *node = waiting; node->parent; node = node->parent) {
        Branch *above = node->parent;
        if (above->kind == QUORUM) return;
        if ((above->kind == PARALLEL || above->kind == RACE) && may_be_decided_from(above, node->place + 1)) return;
        if (!contains(above->leaf, waiting)) drop_leaf(tree, above);
    }
}

static Status visit(Tree *tree, Branch *top, Branch *node);

static Status look_from(Tree *tree, Branch *top, const Branch *group, unsigned place) {
    Status goes_on = is_selector(group) ? FAILURE : SUCCESS, status = goes_on;
    for (; place < group->count && status == goes_on; place++)
        if (holds(tree->trial, group->children[place]->guard)) status = visit(tree, top, group->children[place]);
    return status;
}

static Status visit(Tree *tree, Branch *top, Branch *node) {
    if (node == top->leaf) return RUNNING;
    if (is_open(node)) return look_from(tree, top, node, 0);
    if (!may_wait(node)) {
        if (may_act(node) && !may_reach_after(top, node, SUCCESS) &&
            !(may_fail(node) && may_reach_after(top, node, FAILURE)))
            drop_leaf(tree, top);
        return start(tree, node, top->age);
    }
    Status status = start(tree, node, ++tree->ages);
    if (status != RUNNING) return status;
    drop_leaf(tree, top);
    top->leaf = node;
    return RUNNING;
}

static Status keep_looking(const Tree *tree, Branch *top, Status status) {
    if (status != RUNNING) return status;
    return sleep_until(top, top->interval ? tree->trial->now + top->interval : next_step(tree->trial), top->age);
}

static Status look_beyond_leaf(Tree *tree, Branch *top, Status status) {
    const Branch *node = top->leaf;
    top->leaf = NULL;
    for (; node != top && status != RUNNING; node = node->parent)
        if (is_selector(node->parent) == (status == FAILURE))
            status = look_from(tree, top, node->parent, node->place + 1);
    return keep_looking(tree, top, status);
}

static Status run_in_order(Tree *tree, Branch *group, unsigned place) {
    Status goes_on = is_selector(group) ? FAILURE : SUCCESS, status = goes_on;
    for (; place < group->count && status == goes_on; place++) {
        Branch *child = group->children[place];
        if (group->kind == SEQUENCE && waits_from(group, place)) take_over(tree, group);
        if (holds(tree->trial, child->guard)) status = start(tree, child, group->age);
    }
    return status;
}

/* Counts the end of one of the children that run side by side. */
static Status tally(Branch *group, Status status) {
    if (status == RUNNING || group->kind == RACE) return status;
    int won = (int)(group->won += status == SUCCESS), lost = (int)(group->lost += status == FAILURE);
    if (group->kind == PARALLEL) return lost ? FAILURE : won == (int)group->count ? SUCCESS : RUNNING;
    if (won >= group->amount) return SUCCESS;
    return lost >= group->failures || (int)group->count - lost < group->amount ? FAILURE : RUNNING;
}

static Status run_side_by_side(Tree *tree, Branch *group) {
    bool any_runs = false;
    group->won = group->lost = 0;
    EACH_OF (child, group) {
        bool runs = holds(tree->trial, child->guard);
        if (!runs && group->kind == RACE) continue;
        Status status = tally(group, runs ? start(tree, child, ++tree->ages) : SUCCESS);
        if (status != RUNNING) return status;
        any_runs |= runs;
    }
    return any_runs ? RUNNING : SUCCESS;
}

static Branch *best_child(const Tree *tree, const Branch *utility) {
    Branch *best = NULL;
    int most = 0;
    EACH_OF (child, utility) {
        int weight = child->weights[holds(tree->trial, child->condition)];
        if (!weight || child->has_failed || !holds(tree->trial, child->guard)) continue;
        if (child == utility->chosen) weight += utility->amount;
        if (weight > most) best = child, most = weight;
    }
    return best;
}

static Status after_child(Tree *tree, Branch *node, Branch *child, Status status);

static Status run_best_child(Tree *tree, Branch *utility) {
    Branch *best = best_child(tree, utility);
    if (!best) return FAILURE;
    if (best->is_running) return sleep_until(utility, next_step(tree->trial), utility->timer_age);
    close_children(tree, utility);
    utility->chosen = best;
    sleep_until(utility, next_step(tree->trial), ++tree->ages);
    return after_child(tree, utility, best, start(tree, best, ++tree->ages));
}

static Status run_block(Tree *tree, Branch *node) {
    node->began = tree->trial->now;
    return after_child(tree, node, node->children[0], start(tree, node->children[0], node->age));
}

static Status run_another_round(Tree *tree, Branch *node, Status status) {
    if ((int)++node->at == node->amount) return status;
    if (node->amount == NO_LIMIT && node->began == tree->trial->now)
        return sleep_until(node, next_step(tree->trial), node->age);
    return run_block(tree, node);
}

static Status after_child(Tree *tree, Branch *node, Branch *child, Status status) {
    if (status == RUNNING) return RUNNING;
    switch (node->kind) {
    case SEQUENCE: return status == SUCCESS ? run_in_order(tree, node, child->place + 1) : FAILURE;
    case SELECTOR: return status == FAILURE ? run_in_order(tree, node, child->place + 1) : SUCCESS;
    case PARALLEL:
    case RACE:
    case QUORUM: return tally(node, status);
    case UTILITY:
        child->has_failed = status == FAILURE;
        return status == FAILURE ? run_best_child(tree, node) : SUCCESS;
    case INVERT: return status == SUCCESS ? FAILURE : SUCCESS;
    case FORCE_SUCCESS: return SUCCESS;
    case FORCE_FAILURE: return FAILURE;
    case REPEAT: return status == SUCCESS ? run_another_round(tree, node, status) : FAILURE;
    case RETRY: return status == FAILURE ? run_another_round(tree, node, status) : SUCCESS;
    case COOLDOWN:
        if (status == SUCCESS || tree->trial->now > node->began) node->ready = tree->trial->now + node->amount;
        return status;
    case ONCE: node->is_spent = status == SUCCESS; return status;
    default: return status;
    }
}

static Status begin(Tree *tree, Branch *node) {
    Trial *trial = tree->trial;
    switch (node->kind) {
    case ACT: expect_deed(trial, ACTED, node->number); return SUCCESS;
    case FLIP: trial->flags[node->condition.flag] ^= true; return SUCCESS;
    case CHECK: return holds(trial, node->condition) ? SUCCESS : FAILURE;
    case WORK:
        expect_deed(trial, STARTED, node->number);
        return sleep_until(node, trial->now + node->amount, node->age);
    case AWAIT: return holds(trial, node->condition) ? SUCCESS : sleep_until(node, NEVER, ++tree->ages);
    case SEQUENCE:
    case SELECTOR: return run_in_order(tree, node, 0);
    case REACTIVE_SEQUENCE:
    case REACTIVE_SELECTOR: return keep_looking(tree, node, look_from(tree, node, node, 0));
    case PARALLEL:
    case RACE:
    case QUORUM: return run_side_by_side(tree, node);
    case UTILITY:
        EACH_OF (child, node) child->has_failed = false;
        return run_best_child(tree, node);
    case TIMEOUT: {
        Status status = start(tree, node->children[0], ++tree->ages);
        return status == RUNNING ? sleep_until(node, trial->now + node->amount, ++tree->ages) : status;
    }
    default: return node->is_spent || trial->now < node->ready ? FAILURE : run_block(tree, node);
    }
}

static Status start(Tree *tree, Branch *node, unsigned age) {
    node->age = age;
    node->at = 0;
    if (surely_waits(node)) take_over(tree, node);
    return conclude(tree, node, begin(tree, node));
}

static Status wake(Tree *tree, Branch *node) {
    node->due = NEVER;
    switch (node->kind) {
    case WORK: expect_deed(tree->trial, ENDED, node->number); return SUCCESS;
    case AWAIT: return SUCCESS;
    case TIMEOUT: return FAILURE;
    case UTILITY: return run_best_child(tree, node);
    case REPEAT:
    case RETRY: return run_block(tree, node);
    default: return keep_looking(tree, node, look_from(tree, node, node, 0));
    }
}

/* Goes down to the node whose time has come, and brings back up what comes of that. */
static Status resume(Tree *tree, Branch *node, Branch *woken) {
    if (node == woken) return conclude(tree, node, wake(tree, node));
    if (node->leaf) {
        Status status = resume(tree, node->leaf, woken);
        return status == RUNNING ? RUNNING : conclude(tree, node, look_beyond_leaf(tree, node, status));
    }
    Branch *child = woken;
    while (child->parent != node) child = child->parent;
    return conclude(tree, node, after_child(tree, node, child, resume(tree, child, woken)));
}

static Branch *oldest_due(Tree *tree) {
    Branch *oldest = NULL;
    for (Branch *node = tree->nodes; node < tree->nodes + tree->count; node++)
        if (node->due == tree->trial->now && (!oldest || node->timer_age < oldest->timer_age)) oldest = node;
    return oldest;
}

typedef struct Behavior {
    Tree tree;
    bool reports; /* its root is a subtree, and it notes how that ends */
    int restart;
} Behavior;

static void follow_root(Behavior *behavior, Status status) {
    Trial *trial = behavior->tree.trial;
    int interval = behavior->tree.nodes->interval;
    if (status == RUNNING) return;
    if (behavior->reports) expect_deed(trial, status == SUCCESS ? SUCCEEDED : FAILED, 0);
    behavior->restart = interval ? trial->now + interval : next_step(trial);
}

/* Each `wait until` that is there already is read once, the oldest first. */
static void read_conditions(Behavior *behavior) {
    Tree *tree = &behavior->tree;
    for (unsigned age = 0, last = tree->ages; age <= last; age++)
        for (Branch *node = tree->nodes; node < tree->nodes + tree->count; node++)
            if (node->kind == AWAIT && node->is_running && node->timer_age == age &&
                holds(tree->trial, node->condition))
                follow_root(behavior, resume(tree, tree->nodes, node));
}

static void write_and_evaluate(Trial *trial) {
    Behavior *behavior = NEW(trial->arena, Behavior);
    Tree *tree = &behavior->tree;
    tree->trial = trial;
    behavior->reports = pick(trial, 3) == 0;
    int interval = pick(trial, 4) ? 0 : 1 + (int)pick(trial, 5);
    Branch *root = grow(tree, behavior->reports ? SUBTREE : random_kind(trial, 0), 0, interval);
    write_tree(tree, behavior->reports);
    for (;; trial->now++) {
        if (behavior->restart == trial->now) follow_root(behavior, start(tree, root, 0));
        for (Branch *due; (due = oldest_due(tree));) follow_root(behavior, resume(tree, root, due));
        if (trial->now && trial->now % TICKS_PER_STEP == 0) read_conditions(behavior);
        if (trial->now == TICKS) break;
        if (pick(trial, 3) == 0) flip_some_flag(trial);
    }
    close_node(tree, root);
}

static void random_trees_do_what_the_evaluator_does(void **state) {
    (void)state;
    run_trials(write_and_evaluate, 500);
}

static void a_behavior_starts_again_after_a_fault(void **state) {
    static const char SOURCE[] = "use std\n"
                                 "var zero = 0\n"
                                 "behavior plain { zero = 1 / zero }\n"
                                 "behavior watchful { sequence reactive { zero = 1 / zero; wait 1s } }\n"
                                 "scenario \"both\" { attach(world, plain); attach(world, watchful) }\n";
    (void)state;
    Recording faults = {0};
    ct_pack *pack = load_bytes(compile_source(&faults.arena, SOURCE, sizeof SOURCE - 1, (CompileOptions){0}));
    ct_world *world;
    assert_ok(ct_world_create(pack, NULL, &world));
    assert_ok(ct_on_event(world, CT_EVENT_FAULT, 0, record_event, &faults));
    cti_start_script(world, 1);
    assert_same(ct_advance(world, 2 * CT_SECOND / 30), CT_ERROR_SCRIPT);
    assert_int_equal(faults.events.count, 2 * 3);
    ct_world_destroy(world);
    ct_pack_destroy(pack);
    forget_events(&faults);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_trees_do_what_the_evaluator_does),
                                       cmocka_unit_test(a_behavior_starts_again_after_a_fault)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
