/* Lowers state machines.
 *
 * The machine and each state are a level, with a frame inside that of the level above. One that has states leads the
 * active one. A transition only leaves a request in the machine's frame, and wakes the level that must change state. */
#include "lowerer.h"

typedef struct Machine {
    const Symbol *target;  /* the place of the state asked for, or 0 */
    const Symbol *changer; /* the depth of the level that must change */
    const Symbol *asker;   /* that of the level that asked */
    const Symbol *cause;   /* the event that it heard, or 0 */
    const Symbol *active;  /* the place of the innermost active state */
} Machine;

typedef struct Level {
    const struct Level *outer;
    const Machine *machine;
    const Symbol *state; /* NULL for the machine itself */
    const Node *body;
    const Function *frame;
    uint32_t depth;
    const Symbol *is_left; /* of a state with a `release`, after which a timeline may outlive it */
    Target serve;          /* if it has states: where it takes the requests that are for it */
} Level;

static void jump_unless_between(const Lowerer *lowerer, const Symbol *place, uint32_t first, uint32_t last,
                                Target outside) {
    uint32_t value = read_variable(lowerer, place);
    emit_jump(lowerer, OP_JUMP_IF, operate(lowerer, OP_LESS, value, number(lowerer, first)), outside);
    emit_jump(lowerer, OP_JUMP_IF, operate(lowerer, OP_LESS, number(lowerer, last), value), outside);
}

/* ---- Transitions ---- */

/* The first request of an instant stands, unless a later one comes from further out or leaves more. For one event it is
 * the other way round: a state's own answer comes before a general one. */
static void jump_unless_preferred(const Lowerer *lowerer, const Level *changer, uint32_t cause, Target refused) {
    const Level *own = lowerer->nest.level;
    const Machine *machine = own->machine;
    Target preferred = new_label(lowerer), unrelated = new_label(lowerer);
    emit_jump(lowerer, OP_JUMP_UNLESS, read_variable(lowerer, machine->target), preferred);
    uint32_t asker = read_variable(lowerer, machine->asker), depth = number(lowerer, own->depth);
    if (cause) {
        emit_jump(lowerer, OP_JUMP_UNLESS, holds_number(lowerer, machine->cause, cause), unrelated);
        emit_jump(lowerer, OP_JUMP_IF, operate(lowerer, OP_LESS, asker, depth), preferred);
        emit_jump(lowerer, OP_JUMP, 0, refused);
    }
    put_label(lowerer, unrelated);
    emit_jump(lowerer, OP_JUMP_IF, operate(lowerer, OP_LESS, depth, asker), preferred);
    uint32_t leaves = number(lowerer, changer->depth);
    emit_jump(lowerer, OP_JUMP_UNLESS, operate(lowerer, OP_LESS, leaves, read_variable(lowerer, machine->changer)),
              refused);
    put_label(lowerer, preferred);
}

static void request(const Lowerer *lowerer, const Level *changer, uint32_t target, uint32_t cause) {
    const Machine *machine = changer->machine;
    write_variable(lowerer, machine->target, target);
    write_variable(lowerer, machine->changer, number(lowerer, changer->depth));
    write_variable(lowerer, machine->asker, number(lowerer, lowerer->nest.level->depth));
    write_variable(lowerer, machine->cause, number(lowerer, cause));
}

void lower_goto(const Lowerer *lowerer, const Node *statement) {
    const Symbol *target = statement->symbol, *heard = statement->right->symbol;
    const Level *own = lowerer->nest.level, *changer = own;
    while (!is_below(target, changer->state)) changer = changer->outer;
    Target asked = new_label(lowerer), ignored = new_label(lowerer), inactive = new_label(lowerer);
    if (own->is_left) emit_jump(lowerer, OP_JUMP_IF, read_variable(lowerer, own->is_left), ignored);
    if (!reenters(target, own->state)) {
        jump_unless_between(lowerer, own->machine->active, target->number, target->last, inactive);
        emit_jump(lowerer, OP_JUMP, 0, ignored);
        put_label(lowerer, inactive);
    }
    /* By its name, since its id would change with every event that is added to the project. */
    uint32_t cause = heard ? (uint32_t)(fold_text(0, heard->name) >> 32) | 1 : 0;
    jump_unless_preferred(lowerer, changer, cause, asked);
    request(lowerer, changer, number(lowerer, target->number), cause);
    emit(lowerer, OP_WAKE, depth_of(lowerer, changer->frame), 0, 0, 0);
    put_label(lowerer, asked);
    if (changer != own && lowerer->function == own->serve.function) {
        /* While the request waits for a step, one for a state of this level may take its place. */
        emit_jump(lowerer, OP_JUMP, 0, own->serve);
    } else if (changer != own && lowerer->nest.can_stay) {
        emit(lowerer, OP_STAY, 0, 0, 0, 0);
    } else {
        emit_aftermath(lowerer);
        if (changer != own) emit_jump(lowerer, OP_JUMP, 0, lowerer->on_return);
    }
    put_label(lowerer, ignored);
}

/* A transition on a condition, or a handler of the level's end. */
static void lower_in_place(const Lowerer *outer, const Node *item) {
    Lowerer inner = *outer;
    inner.on_fail = inner.on_return = new_label(outer);
    if (item->value) jump_when(outer, item->value, false, inner.on_return);
    mark_handler(outer, item);
    lower_block(&inner, item->body, false);
    put_label(outer, inner.on_return);
}

void lower_transition(const Lowerer *lowerer, const Node *transition) {
    Lowerer routine = begin_hook(lowerer, transition->span);
    routine.function->repeats = true;
    lower_in_place(&routine, transition);
    emit(lowerer, OP_HOOK, CT_HOOK_UPDATE, 0, 0, finish_and_add(&routine));
}

/* ---- Levels ---- */

static void lower_completion(const Lowerer *lowerer, const Symbol *outcome) {
    EACH_ITEM (item, lowerer->nest.level->body->items) {
        if (!is_completion(item)) continue;
        Target other = new_label(lowerer);
        if (item->op != HOOK_DONE)
            emit_jump(lowerer, item->op == HOOK_SUCCESS ? OP_JUMP_UNLESS : OP_JUMP_IF, read_variable(lowerer, outcome),
                      other);
        lower_in_place(lowerer, item);
        put_label(lowerer, other);
    }
}

static bool is_final(const Level *level) { return !level->state || whole_property(level->state, "final", false); }

static void end_level(const Lowerer *lowerer, const Symbol *outcome) {
    emit_jump(lowerer, OP_JUMP_UNLESS, read_variable(lowerer, outcome), lowerer->on_fail);
    emit_jump(lowerer, OP_JUMP, 0, lowerer->on_return);
}

/* A request that a level below has not taken up ends with that level. */
static void forget_below(const Lowerer *lowerer, const Level *level) {
    const Machine *machine = level->machine;
    Target kept = new_label(lowerer);
    uint32_t depth = number(lowerer, level->depth);
    emit_jump(lowerer, OP_JUMP_UNLESS, operate(lowerer, OP_LESS, depth, read_variable(lowerer, machine->changer)),
              kept);
    write_variable(lowerer, machine->target, number(lowerer, 0));
    put_label(lowerer, kept);
}

static void jump_unless_asked(const Lowerer *lowerer, const Level *level, Target target) {
    emit_jump(lowerer, OP_JUMP_UNLESS, read_variable(lowerer, level->machine->target), target);
    emit_jump(lowerer, OP_JUMP_UNLESS, holds_number(lowerer, level->machine->changer, level->depth), target);
}

static uint32_t lower_state(const Lowerer *outer, const Symbol *state);

typedef struct Driver {
    Symbols entered; /* a bit for each state entered since the level last slept */
    Target too_soon, led;
} Driver;

/* Enters a state, if the request is for it or for one inside it. */
static void enter_if_asked(const Lowerer *lowerer, const Driver *driver, const Symbol *state, uint32_t index) {
    const Level *level = lowerer->nest.level;
    const Machine *machine = level->machine;
    const Symbol *entered = driver->entered.items[index / 64];
    uint32_t mark = lowerer->function->next_register, code = lower_state(lowerer, state);
    Target other = new_label(lowerer);
    jump_unless_between(lowerer, machine->target, state->number, state->last, other);
    uint32_t bits = read_variable(lowerer, entered),
             bit = constant(lowerer, (ct_value){.bits = UINT64_C(1) << index % 64});
    emit_jump(lowerer, OP_JUMP_UNLESS, operate(lowerer, OP_WITHOUT, bit, bits), driver->too_soon);
    write_variable(lowerer, entered, operate(lowerer, OP_TIME_ADD, bits, bit));
    uint32_t goal = read_variable(lowerer, machine->target);
    write_variable(lowerer, machine->target, number(lowerer, 0));
    emit_native(lowerer, NATIVE_DROP_LED, 0, number(lowerer, 1));
    forget_below(lowerer, level);
    write_variable(lowerer, machine->active, number(lowerer, state->number));
    emit_aftermath(lowerer);
    emit(lowerer, OP_LEAD, 0, goal, state->last > state->number, code);
    emit_jump(lowerer, OP_JUMP, 0, driver->led);
    put_label(lowerer, other);
    lowerer->function->next_register = mark;
}

/* Asks for the state that leads to `goal`, or for the first, unless something else is asked for already. */
static void request_first(const Lowerer *lowerer, const Level *level, const Symbol *goal) {
    uint32_t own = level->state ? level->state->number : 0;
    Target done = new_label(lowerer);
    emit_jump(lowerer, OP_JUMP_IF, read_variable(lowerer, level->machine->target), done);
    uint32_t first = number(lowerer, own + 1);
    request(lowerer, level, goal ? operate(lowerer, OP_MAX, read_variable(lowerer, goal), first) : first, 0);
    put_label(lowerer, done);
}

/* States that lead to each other in no time would never stop, so a second entry waits for the next step. */
static void lead_states(const Lowerer *lowerer, const Level *level, const Symbol *goal) {
    Types *types = &lowerer->program->types;
    Driver driver = {.too_soon = new_label(lowerer), .led = new_label(lowerer)};
    Target watch = new_label(lowerer), again = new_label(lowerer);
    const Symbol *outcome = new_slot(lowerer, &types->boolean);
    uint32_t limit = reserve(lowerer, 1), index = 0;
    request_first(lowerer, level, goal);
    put_label(lowerer, level->serve);
    emit_constant(lowerer, limit, (ct_value){.time = -1});
    jump_unless_asked(lowerer, level, watch);
    EACH_ITEM (item, level->body->items) {
        if (!is_substate(item)) continue;
        if (index % 64 == 0) APPEND(lowerer->arena, driver.entered, new_slot(lowerer, &types->time));
        enter_if_asked(lowerer, &driver, item->symbol, index++);
    }
    put_label(lowerer, driver.too_soon);
    emit_zeros(lowerer, limit, 1);
    put_label(lowerer, watch);
    emit(lowerer, OP_WATCH, limit, 0, 0, 0);
    for (uint32_t i = 0; i < driver.entered.count; i++)
        write_variable(lowerer, driver.entered.items[i], number(lowerer, 0));
    put_label(lowerer, driver.led);
    uint32_t ended = operate(lowerer, OP_OUTCOME, 0, 0);
    emit_aftermath(lowerer);
    emit_jump(lowerer, OP_JUMP_IF,
              operate(lowerer, OP_SAME, ended, constant(lowerer, (ct_value){.bits = CT_OUTCOME_RUNNING})), again);
    write_variable(lowerer, outcome, ended);
    write_variable(lowerer, level->machine->active, number(lowerer, level->state ? level->state->number : 0));
    forget_below(lowerer, level);
    lower_completion(lowerer, outcome);
    if (is_final(level)) {
        Target ends = new_label(lowerer);
        jump_unless_asked(lowerer, level, ends);
        emit_jump(lowerer, OP_JUMP, 0, again);
        put_label(lowerer, ends);
        end_level(lowerer, outcome);
    }
    put_label(lowerer, again);
    emit_jump(lowerer, OP_JUMP, 0, level->serve);
}

static void run_script(const Lowerer *lowerer, Nodes script) {
    const Symbol *outcome = new_slot(lowerer, &lowerer->program->types.boolean);
    Lowerer inner = *lowerer;
    inner.on_fail = new_label(lowerer);
    inner.on_return = new_label(lowerer);
    lower_statements(&inner, script, WAITS);
    put_label(lowerer, inner.on_return);
    write_variable(lowerer, outcome, constant(lowerer, (ct_value){.bits = 1}));
    put_label(lowerer, inner.on_fail);
    lower_completion(lowerer, outcome);
    if (is_final(lowerer->nest.level))
        end_level(lowerer, outcome);
    else
        emit(lowerer, OP_STAY, 0, 0, 0, 0);
}

static void lower_level(Lowerer *lowerer, const Level *level, Nodes items, const Symbol *goal, bool is_attached) {
    Nodes own = {0};
    EACH_ITEM (item, items)
        if (!is_substate(item) && !is_completion(item)) APPEND(lowerer->arena, own, item);
    lowerer->nest.level = level;
    lowerer->nest.can_stay = lowerer->in_slots = true;
    Nodes script = lower_opening(lowerer, own, is_attached);
    Nodes opening = {own.items, own.count - script.count, 0};
    EACH_ITEM (item, opening)
        if (item->kind == NODE_TRANSITION) lower_in_place(lowerer, item);
    if (level->state && !goal) {
        run_script(lowerer, script);
        return;
    }
    start_lasting(lowerer, script, level->body->span);
    lead_states(lowerer, level, goal);
}

static void announce(const Lowerer *lowerer, const char *event, const Symbol *state) {
    uint32_t fields = ask_native(lowerer, NATIVE_OWNER);
    emit_id(lowerer, reserve(lowerer, 1), state);
    emit(lowerer, OP_EMIT, 0, fields, 2, ((const Symbol *)map_find(&lowerer->program->library, event))->id);
}

static bool has_release(const Node *node) {
    EACH_CHILD (child, node)
        if (!is_substate(child) && has_release(child)) return true;
    return node->kind == NODE_WORD && node->op == WORD_RELEASE;
}

/* The hook is the state's first, and so runs after those that may still ask for a transition. */
static const Symbol *note_leaving(const Lowerer *lowerer, Span span) {
    const Symbol *is_left = new_slot(lowerer, &lowerer->program->types.boolean);
    Lowerer leaving = begin_hook(lowerer, span);
    write_variable(&leaving, is_left, constant(&leaving, (ct_value){.bits = 1}));
    emit(lowerer, OP_HOOK, CT_HOOK_EXIT, 0, 0, finish_and_add(&leaving));
    return is_left;
}

static uint32_t lower_state(const Lowerer *outer, const Symbol *state) {
    Lowerer inner = begin_nested(outer, CT_FUNCTION_FRAME, state->span);
    const Level *above = outer->nest.level;
    Level level = {.outer = above,
                   .machine = above->machine,
                   .state = state,
                   .body = state->node->body,
                   .frame = inner.function,
                   .depth = above->depth + 1};
    Symbol *goal = state->last > state->number ? hidden_variable(outer, &outer->program->types.num) : NULL;
    inner.function->name = state->name;
    if (goal) allocate_parameter(&inner, goal);
    if (goal) level.serve = new_label(&inner);
    if (has_release(level.body)) level.is_left = note_leaving(&inner, state->span);
    if (outer->program->uses_library) {
        Lowerer leaving = begin_hook(&inner, state->span);
        announce(&leaving, "state_exited", state);
        emit(&inner, OP_HOOK, CT_HOOK_EXIT, 0, 0, finish_and_add(&leaving));
        announce(&inner, "state_entered", state);
    }
    uint32_t held = ask_native(&inner, NATIVE_OWNER);
    emit_id(&inner, reserve(&inner, 1), state);
    emit_native(&inner, NATIVE_HOLD_STATE, reserve(&inner, 1), held);
    mark_entry(&inner, state);
    lower_level(&inner, &level, level.body->items, goal, false);
    return finish_and_add(&inner);
}

static void aim_at_resumed(const Lowerer *lowerer, const Node *body, uint32_t resumed, const Symbol *goal) {
    EACH_ITEM (item, body->items) {
        if (!is_substate(item)) continue;
        uint32_t mark = lowerer->function->next_register, state = reserve(lowerer, 1);
        Target other = new_label(lowerer);
        emit_id(lowerer, state, item->symbol);
        emit_jump(lowerer, OP_JUMP_UNLESS, operate(lowerer, OP_SAME, resumed, state), other);
        write_variable(lowerer, goal, number(lowerer, item->symbol->number));
        put_label(lowerer, other);
        lowerer->function->next_register = mark;
        aim_at_resumed(lowerer, item->symbol->node->body, resumed, goal);
    }
}

/* A machine that a reload restarts goes back to the state that it was in, if it still has that. */
static const Symbol *goal_after_reload(const Lowerer *lowerer, const Node *body) {
    const Symbol *goal = new_slot(lowerer, &lowerer->program->types.num);
    uint32_t resumed = ask_native(lowerer, NATIVE_RESUMED);
    Target done = new_label(lowerer);
    emit_jump(lowerer, OP_JUMP_UNLESS, resumed, done);
    aim_at_resumed(lowerer, body, resumed, goal);
    put_label(lowerer, done);
    return goal;
}

void lower_machine(const Lowerer *outer, const Symbol *symbol, Nodes items, bool is_attached) {
    Lowerer inner = *outer;
    Machine machine;
    const Symbol **slots[] = {&machine.target, &machine.changer, &machine.asker, &machine.cause, &machine.active};
    for (size_t i = 0; i < sizeof slots / sizeof *slots; i++) *slots[i] = new_slot(outer, &outer->program->types.num);
    Level level = {
        .machine = &machine, .body = symbol->node->body, .frame = outer->function, .serve = new_label(outer)};
    lower_level(&inner, &level, items, is_attached ? goal_after_reload(outer, level.body) : NULL, is_attached);
}
