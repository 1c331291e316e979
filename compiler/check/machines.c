/* Checks state machines. Each of a machine's states is a state of the build too, named `machine.state`. */
#include "checker.h"

#include <string.h>

enum { MAX_STATE_NESTING = 24 };

/* ---- Declaring ---- */

static bool is_of_timeline(const Node *item) {
    static const char *const SETTINGS[] = {"frame_rate", "speed", "start", "loop", "rounds", "reverse", NULL};
    return item->kind == NODE_CLIP || item->kind == NODE_TRACK ||
           (item->kind == NODE_PROPERTY && index_of_word(SETTINGS, item->name) >= 0);
}

/* Its clips and tracks become one timeline, which stands where the last of them did. */
static void sort_out_body(Program *program, Symbol *state) {
    Nodes *items = &state->node->body->items, kept = {0};
    Node *timeline = new_node(program->arena, NODE_GROUP, state->span);
    Checker checker = checker_for(program, state);
    uint32_t place = 0;
    timeline->op = GROUP_TIMELINE;
    timeline->body = new_node(program->arena, NODE_BLOCK, state->span);
    EACH_ITEM (item, *items) {
        if (is_held_property(item, SYMBOL_ACTION)) hold_instead(&checker, item);
        Nodes *list = is_of_timeline(item)          ? &timeline->body->items
                      : item->kind == NODE_PROPERTY ? &state->properties
                                                    : &kept;
        APPEND(program->arena, *list, item);
        if (is_of_timeline(item)) place = kept.count;
    }
    *items = kept;
    if (!timeline->body->items.count) return;
    APPEND(program->arena, *items, NULL);
    memmove(items->items + place + 1, items->items + place, (kept.count - place) * sizeof(Node *));
    items->items[place] = timeline;
}

static void declare_level(Program *program, Symbol *machine, Symbol *parent, const Node *body, int depth) {
    EACH_ITEM (item, body->items) {
        if (item->kind != NODE_DECLARATION || !same_text(item->word, "state")) continue;
        if (item->items.count || item->left || item->right || item->value || item->words.count || item->guard ||
            item->weight)
            error_at(program->diagnostics, item->name_span, "a machine's state is written `state name { ... }`");
        if (depth > MAX_STATE_NESTING) {
            error_at(program->diagnostics, item->name_span, "states are nested more than %d deep here",
                     MAX_STATE_NESTING);
            continue;
        }
        const char *name = item->name;
        item->name = format_text(program->arena, "%s.%s", machine->name, name);
        item->items.count = 0;
        item->left = item->right = item->value = NULL;
        if (!item->body) item->body = new_node(program->arena, NODE_BLOCK, item->name_span);
        Symbol *state = add_symbol(program, SYMBOL_STATE, item);
        item->name = name;
        state->machine = machine;
        state->parent = parent;
        state->head = state->body = DONE; /* it is checked with its machine */
        state->number = ++machine->last;
        sort_out_body(program, state);
        declare_level(program, machine, state, item->body, depth + 1);
        state->last = machine->last;
    }
}

void declare_states(Program *program, Symbol *machine) {
    declare_level(program, machine, NULL, machine->node->body, 1);
    if (machine->last) return;
    error_at(program->diagnostics, machine->span, "this machine has no states");
    hint(program->diagnostics, "write `state idle { ... }`: the first is where it starts");
}

/* ---- Transitions ---- */

static void offer_states(Suggestion *suggestion, const Node *body) {
    EACH_ITEM (item, body->items) {
        if (!is_substate(item)) continue;
        offer_name(suggestion, item->name);
        offer_states(suggestion, item->body);
    }
}

Symbol *find_state_of(const Checker *checker, const Symbol *machine, const Node *name) {
    Symbol *state = find_symbol(checker, format_text(checker->arena, "%s.%s", machine->name, name->name), KIND(STATE));
    mention_symbol(checker->program, name->name_span, state);
    if (state && state->machine == machine) return state;
    Suggestion suggestion = {.typed = name->name};
    offer_states(&suggestion, machine->node->body);
    error_at(checker->diagnostics, name->name_span, "`%s` has no state `%s`", machine->name, name->name);
    hint_suggestion(checker->diagnostics, &suggestion);
    return NULL;
}

static bool is_within(const Symbol *state, const Symbol *outer) {
    return state && (state == outer || is_below(state, outer));
}

bool reenters(const Symbol *target, const Symbol *source) {
    return whole_property(target, "reenter", whole_property(target->machine, "reenter", is_within(source, target)));
}

static bool is_in_machine(Checker *checker, const Node *statement) {
    bool inside = checker->declaration && checker->declaration->notation == AS_MACHINE;
    if (!inside) error_at(checker->diagnostics, statement->span, "a transition belongs in a `machine`");
    return inside;
}

void check_goto(Checker *checker, Node *statement) {
    statement->effects |= WRITES;
    if (!is_in_machine(checker, statement)) return;
    statement->symbol = find_state_of(checker, checker->declaration, statement);
    statement->left = new_node(checker->arena, NODE_NONE, statement->span);
    statement->left->symbol = checker->state;
    statement->right = new_node(checker->arena, NODE_NONE, statement->span);
    statement->right->symbol = checker->heard ? checker->heard->symbol : NULL;
    if (statement->right->symbol && statement->right->symbol == library_symbol(checker, "died") &&
        !checker->hears_others)
        checker->declaration->outlives = true;
}

void check_transition(Checker *checker, Node *transition) {
    Checker inner = detached(checker);
    inner.heard = NULL;
    transition->effects |= NESTS | HOLDS | WRITES;
    if (!is_in_machine(checker, transition)) return;
    check_as(checker, transition->value, &checker->types->boolean);
    forbid(checker, transition->value, CHANGES, "a condition that is read again on each step");
    check_inner_block(&inner, transition->body);
    forbid(checker, transition->body, WAITS, "a transition");
}

/* ---- Levels: the machine, and each state ---- */

static bool has_substates(const Node *body) {
    EACH_ITEM (item, body->items)
        if (is_substate(item)) return true;
    return false;
}

static bool says_how_it_ends(const Checker *checker, const Node *item) {
    return item->kind == NODE_ON &&
           index_of_word((const char *const[]){"done", "success", "failure", NULL}, item->name) >= 0 &&
           !find_symbol(checker, item->name, KIND(EVENT));
}

/* Opens up `any`, and puts what belongs to the level's own frame before the statements that act. */
static void arrange_level(Checker *checker, Node *body) {
    Nodes opened = {0}, front = {0}, back = {0};
    bool is_composite = has_substates(body);
    EACH_ITEM (item, body->items) {
        bool opens = is_composite && is_group(item, GROUP_ANY) && !item->guard && !item->weight && !item->words.count;
        Nodes parts = opens ? item->body->items : (Nodes){&item, 1, 1};
        EACH_ITEM (part, parts) {
            if (opens && part->kind != NODE_ON && part->kind != NODE_TRANSITION) {
                error_at(checker->diagnostics, part->span, "`any` holds only handlers and transitions");
                hint(checker->diagnostics, "write `on event -> state`, or `when condition -> state`");
            } else {
                APPEND(checker->arena, opened, part);
            }
        }
    }
    EACH_ITEM (item, opened) {
        if (says_how_it_ends(checker, item)) item->word = "state";
        bool leads = is_substate(item) || says_how_it_ends(checker, item) || (!back.count && !starts_acting(item));
        APPEND(checker->arena, *(leads ? &front : &back), item);
    }
    EACH_ITEM (item, back) APPEND(checker->arena, front, item);
    body->items = front;
}

static void check_level(Checker *checker, Node *body) {
    arrange_level(checker, body);
    check_block(checker, body);
    hoist_handlers(checker->diagnostics, body);
    body->effects |= WAITS | NESTS | WRITES;
}

void check_state(const Checker *outer, Node *declaration) {
    Checker checker = detached(outer);
    checker.state = declaration->symbol;
    check_properties(&checker, declaration->symbol);
    check_level(&checker, declaration->body);
    bool ends_level = whole_property(declaration->symbol, "final", false);
    declaration->effects =
        declaration->body->effects & (ends_level ? ~(unsigned)BRANCHES : ~(unsigned)(BRANCHES | FAILS));
}

/* ---- What can be reached ---- */

typedef struct Walk {
    Arena *arena;
    Symbols reached;
} Walk;

static void mark_reached(Walk *walk, Symbol *state) {
    for (; state && !state->is_placed; state = state->parent) {
        state->is_placed = true;
        APPEND(walk->arena, walk->reached, state);
    }
}

static void enter_by_default(Walk *walk, const Node *body) {
    EACH_ITEM (item, body->items) {
        if (!is_substate(item)) continue;
        mark_reached(walk, item->symbol);
        enter_by_default(walk, item->body);
        return;
    }
}

static void follow_transitions(Walk *walk, const Node *node) {
    if (node->kind == NODE_GOTO && node->symbol) {
        mark_reached(walk, node->symbol);
        enter_by_default(walk, node->symbol->node->body);
    }
    EACH_CHILD (child, node)
        if (!is_substate(child)) follow_transitions(walk, child);
}

static void warn_of_idle_parts(Checker *checker, const Node *node) {
    if (is_substate(node) && !node->symbol->is_placed) {
        warning_at(checker->diagnostics, node->name_span, "the state `%s` can never be reached", node->name);
        hint(checker->diagnostics, "no transition leads to it from the first state");
        return;
    }
    if (node->kind == NODE_GOTO && is_within(node->left->symbol, node->symbol) &&
        !reenters(node->symbol, node->left->symbol))
        warning_at(checker->diagnostics, node->span, "this does nothing, since `%s` has `reenter: false`", node->name);
    EACH_CHILD (child, node) warn_of_idle_parts(checker, child);
}

void check_machine(Checker *checker, Symbol *machine) {
    Node *body = machine->node->body;
    Walk walk = {checker->arena, {0}};
    uint32_t errors = checker->diagnostics->errors;
    check_level(checker, body);
    if (checker->diagnostics->errors > errors || errors >= MAX_ERRORS) return;
    enter_by_default(&walk, body);
    follow_transitions(&walk, body);
    for (uint32_t i = 0; i < walk.reached.count; i++) follow_transitions(&walk, walk.reached.items[i]->node->body);
    warn_of_idle_parts(checker, body);
}
