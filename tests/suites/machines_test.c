/* Compares random state machines with a naive evaluator, which walks the states themselves. */
#include "support/trial.h"

enum { MOST_SUBSTATES = 3, DEEPEST = 3, MOST_STATES = 40, MOST_ITEMS = 4, MOST_NOTICES = 1024, NO_SIGNAL = SIGNALS };

typedef enum Verb { ACT, FLIP, CHECK, WORK, GO, VERB_COUNT } Verb;
typedef enum Trigger { ON_SIGNAL, WHEN, ON_DONE, ON_SUCCESS, ON_FAILURE } Trigger;
typedef enum Reentry { BY_DEFAULT, ALWAYS_REENTER, NEVER_REENTER } Reentry;

typedef struct State State;

typedef struct Statement {
    Verb verb;
    unsigned number;
    int length;
    Condition condition, guard;
    State *target;
} Statement;

typedef struct Transition {
    Trigger trigger;
    unsigned signal, echo; /* a handler raises its echo before it asks */
    Condition condition;
    State *target;
} Transition;

/* The first is the machine itself. */
struct State {
    unsigned number, depth, substate_count, statement_count, transition_count;
    State *parent, *substates[MOST_SUBSTATES];
    Statement statements[MOST_ITEMS];
    Transition transitions[MOST_ITEMS];
    bool is_final;
    Reentry reentry;

    bool is_active, was_entered; /* since the level above it last slept */
    State *current;
    const Statement *working;
    unsigned entry; /* counts entries of all states */
    int due;
};

typedef struct Request {
    State *target, *changer;
    const State *asker;
    unsigned signal;
    bool is_new;
} Request;

typedef struct Machine {
    Trial *trial;
    State states[MOST_STATES];
    unsigned count, entries;
    Request request;
    bool is_called; /* by a behavior, which notes how it ends, and so starts it again */
    int restart;
} Machine;

/* ---- Making a machine ---- */

static State *grow(Machine *machine, State *parent) {
    Trial *trial = machine->trial;
    State *state = &machine->states[machine->count];
    *state =
        (State){.number = machine->count++, .parent = parent, .depth = parent ? parent->depth + 1 : 0, .due = NEVER};
    state->is_final = !parent || (parent->substates[0] && pick(trial, parent->parent ? 3 : 8) == 0);
    state->reentry = pick(trial, 5) ? BY_DEFAULT : (Reentry)(1 + pick(trial, 2));
    if (!parent || (state->depth < DEEPEST && pick(trial, 5) < 2))
        state->substate_count = parent ? 1 + pick(trial, MOST_SUBSTATES) : MOST_SUBSTATES;
    for (unsigned i = 0; i < state->substate_count; i++) state->substates[i] = grow(machine, state);
    return state;
}

static State *random_target(Machine *machine, const State *from) {
    const State *near = from->substate_count && (!from->parent || pick(machine->trial, 2)) ? from : from->parent;
    if (pick(machine->trial, 2)) return near->substates[pick(machine->trial, near->substate_count)];
    return &machine->states[1 + pick(machine->trial, machine->count - 1)];
}

static void furnish(Machine *machine, State *state) {
    static const Trigger TRIGGERS[] = {ON_SIGNAL, ON_SIGNAL, ON_SIGNAL, ON_SIGNAL,  ON_SIGNAL,
                                       WHEN,      WHEN,      ON_DONE,   ON_SUCCESS, ON_FAILURE};
    Trial *trial = machine->trial;
    state->statement_count = state->substate_count ? 0 : pick(trial, MOST_ITEMS + 1);
    for (unsigned i = 0; i < state->statement_count; i++) {
        Statement *statement = &state->statements[i];
        statement->verb = pick(trial, 4) ? (Verb)pick(trial, VERB_COUNT) : WORK;
        statement->number = 100 * state->number + i;
        statement->length = 1 + (int)pick(trial, 6);
        statement->condition = random_condition(trial, 100);
        statement->guard = random_condition(trial, 30);
        statement->target = random_target(machine, state);
    }
    state->transition_count = pick(trial, MOST_ITEMS + 1);
    for (unsigned i = 0; i < state->transition_count; i++) {
        Transition *transition = &state->transitions[i];
        transition->trigger = TRIGGERS[pick(trial, COUNT_OF(TRIGGERS))];
        transition->signal = pick(trial, SIGNALS);
        transition->echo = pick(trial, 3) ? NO_SIGNAL : transition->signal + 1;
        transition->condition = random_condition(trial, transition->trigger == WHEN ? 100 : 25);
        transition->target = random_target(machine, state);
    }
}

static void write_statement(Trial *trial, const Statement *statement) {
    switch (statement->verb) {
    case ACT: write_source(trial, "note(acted, %u)", statement->number); break;
    case FLIP: write_source(trial, "flag%u = not flag%u", statement->condition.flag, statement->condition.flag); break;
    case CHECK: write_condition(trial, "check ", statement->condition); break;
    case WORK: write_source(trial, "work(%u, %dms)", statement->number, statement->length * TICK_MS); break;
    default: write_source(trial, "-> s%u", statement->target->number); break;
    }
    write_condition(trial, " when ", statement->guard);
}

static void write_transition(Trial *trial, const Transition *transition) {
    static const char *const WORDS[] = {"on signal", "", "on done", "on success", "on failure"};
    write_source(trial, "%s", WORDS[transition->trigger]);
    if (transition->trigger == ON_SIGNAL) write_source(trial, "%u", transition->signal);
    write_condition(trial, transition->trigger == WHEN ? "when " : " when ", transition->condition);
    if (transition->trigger == ON_SIGNAL && transition->echo != NO_SIGNAL)
        write_source(trial, " { emit signal%u(owner); -> s%u }", transition->echo, transition->target->number);
    else
        write_source(trial, " -> s%u", transition->target->number);
}

static void write_body(Trial *trial, const State *state) {
    int indent = 2 * (int)state->depth + 2;
    write_source(trial, " { on enter { note(deed.started, %u) }; on exit { note(deed.ended, %u) }", state->number,
                 state->number);
    if (state->parent && state->is_final) write_source(trial, "; final: true");
    if (state->reentry) write_source(trial, "; reenter: %s", state->reentry == ALWAYS_REENTER ? "true" : "false");
    for (unsigned i = 0; i < state->statement_count; i++) {
        write_source(trial, "\n%*s", indent, "");
        write_statement(trial, &state->statements[i]);
    }
    for (unsigned i = 0; i < state->transition_count; i++) {
        write_source(trial, "\n%*s", indent, "");
        write_transition(trial, &state->transitions[i]);
    }
    for (unsigned i = 0; i < state->substate_count; i++) {
        write_source(trial, "\n%*sstate s%u", indent, "", state->substates[i]->number);
        write_body(trial, state->substates[i]);
    }
    write_source(trial, "\n%*s}", indent - 2, "");
}

static void write_machine(const Machine *machine) {
    Trial *trial = machine->trial;
    if (machine->is_called)
        write_source(trial,
                     "behavior subject_%u { if called_%u() { note(succeeded, 0) } else { note(deed.failed, 0) } }\n",
                     trial->seed, trial->seed);
    write_source(trial, "machine %s_%u", machine->is_called ? "called" : "subject", trial->seed);
    write_body(trial, machine->states);
    write_source(trial, "\n");
}

/* ---- The evaluator ---- */

static bool is_within(const State *state, const State *outer) {
    return state && (state == outer || is_within(state->parent, outer));
}

static bool may_reenter(const Machine *machine, const State *target, const State *asker) {
    Reentry reentry = target->reentry ? target->reentry : machine->states->reentry;
    return reentry ? reentry == ALWAYS_REENTER : is_within(asker, target);
}

static bool beats(Request later, Request first) {
    if (!first.target) return true;
    if (later.signal != NO_SIGNAL && later.signal == first.signal) return later.asker->depth > first.asker->depth;
    return later.asker->depth < first.asker->depth || later.changer->depth < first.changer->depth;
}

/* Returns whether the asker is to be left, and so does no more. */
static bool ask(Machine *machine, State *asker, State *target, unsigned signal) {
    if (target->is_active && !may_reenter(machine, target, asker)) return false;
    Request request = {target, asker, asker, signal, true};
    while (request.changer->parent && !is_within(target->parent, request.changer))
        request.changer = request.changer->parent;
    if (beats(request, machine->request)) machine->request = request;
    return request.changer != asker;
}

static bool ask_on(Machine *machine, State *state, Trigger trigger, Trigger or_trigger) {
    for (const Transition *each = state->transitions; each < state->transitions + state->transition_count; each++)
        if ((each->trigger == trigger || each->trigger == or_trigger) && holds(machine->trial, each->condition) &&
            ask(machine, state, each->target, NO_SIGNAL))
            return true;
    return false;
}

static void leave(Machine *machine, State *state) {
    if (!state || !state->is_active) return;
    leave(machine, state->current);
    if (state->working) expect_deed(machine->trial, CLOSED, state->working->number);
    expect_deed(machine->trial, ENDED, state->number);
    if (machine->request.changer == state) machine->request = (Request){0};
    if (state->parent) state->parent->current = NULL;
    state->is_active = false;
    state->working = NULL;
    state->due = NEVER;
}

/* What a state had to do is over. Only a final one ends with that. */
static Status complete(Machine *machine, State *state, Status status) {
    bool is_left = ask_on(machine, state, ON_DONE, status == SUCCESS ? ON_SUCCESS : ON_FAILURE);
    if (is_left || !state->is_final || machine->request.changer == state) return RUNNING;
    leave(machine, state);
    return status;
}

static Status run_statements(Machine *machine, State *state, const Statement *next) {
    Trial *trial = machine->trial;
    for (; next < state->statements + state->statement_count; next++) {
        if (!holds(trial, next->guard)) continue;
        if (next->verb == ACT) expect_deed(trial, ACTED, next->number);
        if (next->verb == FLIP) trial->flags[next->condition.flag] ^= true;
        if (next->verb == CHECK && !holds(trial, next->condition)) return complete(machine, state, FAILURE);
        if (next->verb == GO && ask(machine, state, next->target, NO_SIGNAL)) return RUNNING;
        if (next->verb != WORK) continue;
        expect_deed(trial, STARTED, next->number);
        state->working = next;
        state->due = trial->now + next->length;
        return RUNNING;
    }
    return complete(machine, state, SUCCESS);
}

static Status enter(Machine *machine, State *state, State *goal);

/* A level wakes, perhaps because its state has ended, and takes the requests that are for it. */
static Status change_states(Machine *machine, State *level, Status of_state) {
    level->due = NEVER;
    for (unsigned i = 0; i < level->substate_count; i++) level->substates[i]->was_entered = false;
    for (;;) {
        Status status = of_state == RUNNING ? RUNNING : complete(machine, level, of_state);
        if (status != RUNNING || machine->request.changer != level) return status;
        State *goal = machine->request.target, *next = goal;
        while (next->parent != level) next = next->parent;
        if (next->was_entered) break;
        machine->request = (Request){0};
        leave(machine, level->current);
        level->current = next;
        of_state = enter(machine, next, goal);
    }
    machine->request.is_new = false;
    level->due = next_step(machine->trial);
    return RUNNING;
}

static Status enter(Machine *machine, State *state, State *goal) {
    state->is_active = state->was_entered = true;
    state->entry = ++machine->entries;
    expect_deed(machine->trial, STARTED, state->number);
    if (ask_on(machine, state, WHEN, WHEN)) return RUNNING;
    if (!state->substate_count) return run_statements(machine, state, state->statements);
    if (!machine->request.target)
        machine->request = (Request){goal == state ? state->substates[0] : goal, state, state, NO_SIGNAL, true};
    return change_states(machine, state, RUNNING);
}

static void pass_up(Machine *machine, const State *state, Status status) {
    for (; status != RUNNING && state->parent; state = state->parent)
        status = change_states(machine, state->parent, status);
    if (status == RUNNING || !machine->is_called) return;
    expect_deed(machine->trial, status == SUCCESS ? SUCCEEDED : FAILED, 0);
    machine->restart = next_step(machine->trial);
}

static void take_requests(Machine *machine) {
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it takes the end of a chain of states for a null machine
    while (machine->request.is_new) {
        State *changer = machine->request.changer;
        pass_up(machine, changer, change_states(machine, changer, RUNNING));
    }
}

static void fire_timer(Machine *machine, State *state) {
    const Statement *work = state->working;
    state->working = NULL;
    state->due = NEVER;
    if (work) expect_deed(machine->trial, ENDED, work->number);
    pass_up(machine, state, work ? run_statements(machine, state, work + 1) : change_states(machine, state, RUNNING));
    take_requests(machine);
}

/* The conditions of the states that are active already are read once, from the outermost. */
static void read_conditions(Machine *machine) {
    unsigned last_entry = machine->entries;
    for (State *state = machine->states; state < machine->states + machine->count; state++)
        for (const Transition *each = state->transitions; each < state->transitions + state->transition_count; each++) {
            if (!state->is_active || state->entry > last_entry || each->trigger != WHEN) continue;
            if (holds(machine->trial, each->condition)) ask(machine, state, each->target, NO_SIGNAL);
            take_requests(machine);
        }
}

static void deliver(Machine *machine, unsigned signal) {
    unsigned notices[MOST_NOTICES] = {signal}, count = 1;
    for (unsigned i = 0; i < count; i++)
        for (State *state = machine->states; state && state->is_active; state = state->current)
            for (const Transition *each = state->transitions; each < state->transitions + state->transition_count;
                 each++) {
                if (each->trigger != ON_SIGNAL || each->signal != notices[i] || !holds(machine->trial, each->condition))
                    continue;
                if (each->echo != NO_SIGNAL) notices[count++] = each->echo;
                ask(machine, state, each->target, notices[i]);
            }
    take_requests(machine);
}

static void write_and_evaluate(Trial *trial) {
    Machine machine = {.trial = trial, .is_called = pick(trial, 2)};
    State *top = grow(&machine, NULL);
    for (unsigned i = 0; i < machine.count; i++) furnish(&machine, &machine.states[i]);
    write_machine(&machine);
    for (;; trial->now++) {
        if (machine.restart == trial->now) pass_up(&machine, top, enter(&machine, top, top));
        for (State *state = top; state < top + machine.count; state++)
            if (state->due == trial->now) fire_timer(&machine, state);
        if (trial->now && trial->now % TICKS_PER_STEP == 0) read_conditions(&machine);
        if (trial->now == TICKS) break;
        if (pick(trial, 4) == 0) flip_some_flag(trial);
        while (pick(trial, 3) == 0) {
            unsigned signal = pick(trial, SIGNALS);
            send_signal(trial, signal);
            deliver(&machine, signal);
        }
    }
    leave(&machine, top);
}

static void random_machines_do_what_the_evaluator_does(void **state) {
    (void)state;
    run_trials(write_and_evaluate, 400);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_machines_do_what_the_evaluator_does)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
