/* Runs bytecode. The verifier has bounded every operand, so only what comes from registers is checked here. */
#include "space.h"

#include <string.h>

enum { GO_ON = -4 };

typedef struct Run {
    ct_world *world;
    Task *frame;
    Live *context;
    uint32_t fuel;
    int outcome;    /* of the last node that it ran */
    uint64_t clip;  /* the last that it opened */
    uint64_t actor; /* of the next clip */
    bool is_handler, is_bound;
} Run;

CT_INLINE int execute(Run *run, const FunctionRow *function, uint32_t pc, const ct_value *arguments, ct_value *results);

CT_RARE static int fault(const Run *run, const char *text) {
    cti_fault(run->world, text);
    return FAULTED;
}

/* For an operation that could not add to the frame: it was closed, or a pool was full and has said so. */
static int refused(const Run *run) { return run->frame->state == TASK_CLOSED ? CANCELLED : FAULTED; }

static int proceed_if(const Run *run, bool done) { return done ? GO_ON : refused(run); }

CT_INLINE bool is_allowed(const Run *run, Opcode op) {
    return CT_LIKELY(!run->world->link) || cti_link_allows(run->world, run->context, op);
}

static Task *frame_at(const Run *run, uint32_t depth) {
    if (depth == CT_WORLD_DEPTH) return cti_task(run->world, run->world->state->start);
    Task *frame = run->frame;
    while (depth--) frame = cti_task(run->world, frame->outer);
    return frame;
}

static ct_value *slot(const Run *run, const Step *in) { return cti_slots(run->world, frame_at(run, in->b)) + in->k; }

static uint32_t unit_in_register(const ct_world *world, ct_value handle) {
    return cti_resolve(world, POOL_UNITS, handle.bits);
}

/* NULL if the offset leaves the frame. */
static ct_value *slot_at(const Run *run, const Step *in, ct_value offset) {
    const Task *frame = frame_at(run, in->b);
    bool inside = offset.bits < run->world->pack->functions[frame->code].slots - in->k;
    return inside ? cti_slots(run->world, frame) + in->k + offset.bits : NULL;
}

/* NULL if the live thing is gone or has no such variable. */
static ct_value *member_at(const ct_world *world, uint32_t member, ct_value handle, ct_value offset) {
    const MemberRow *row = &world->pack->members[member];
    const Task *root = cti_root(world, cti_live(world, cti_resolve(world, POOL_LIVES, handle.bits)));
    const PlaceRow *places = world->pack->places + row->places.first;
    if (!root->kind || offset.bits >= row->width) return NULL;
    for (uint32_t low = 0, high = row->places.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (places[middle].function == root->code) return cti_slots(world, root) + places[middle].slot + offset.bits;
        if (places[middle].function < root->code)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

static bool burn_fuel(Run *run) {
    if (!run->fuel || --run->world->scratch.reserve < 0) return false;
    run->fuel--;
    return true;
}
static const char OUT_OF_FUEL[] = "out of fuel: this runs on and on without waiting";

static int suspend(const Run *run, TaskState state, uint32_t next) {
    if (run->frame->state == TASK_CLOSED) return CANCELLED;
    run->frame->state = (uint8_t)state;
    run->frame->pc = next;
    return SUSPENDED;
}

static int wait_until(const Run *run, ct_time due, uint32_t next) {
    if (run->frame->state == TASK_CLOSED) return CANCELLED;
    cti_schedule(run->world, run->frame, due);
    return cti_is_spinning(run->world, run->frame) ? FAULTED : suspend(run, TASK_WAITING, next);
}

CT_APART static int run_node(Run *run, const Step *in, const ct_value *arguments, uint32_t next) {
    bool waits = run->world->pack->functions[in->k].flags & CT_FUNCTION_WAITS;
    if (!burn_fuel(run)) return fault(run, OUT_OF_FUEL);
    Task *child =
        cti_new_frame(run->world, in->k, (Birth){run->frame, frame_at(run, in->a), run->is_handler}, arguments);
    if (!child) return refused(run);
    child->flags |= TASK_CALLED;
    run->outcome = cti_start(run->world, child);
    if (run->outcome != SUSPENDED) return GO_ON;
    return waits ? suspend(run, TASK_CALLING, next) : CANCELLED;
}

static int fork_node(const Run *run, uint32_t function, const ct_value *arguments) {
    Task *group = run->frame;
    if (group->flags & TASK_DECIDED) return GO_ON;
    Task *child = cti_new_frame(run->world, function, (Birth){group, group, false}, arguments);
    if (!child) return refused(run);
    child->flags |= TASK_FORKED;
    child->age = ++run->world->state->age;
    group->count++;
    int outcome = cti_start(run->world, child);
    if (outcome != SUSPENDED) cti_count_fork(run->world, group, outcome);
    return GO_ON;
}

static int join(Run *run, uint32_t next) {
    Task *group = run->frame;
    if (!(group->flags & TASK_DECIDED)) group->outcome = CT_OUTCOME_SUCCESS;
    run->outcome = group->outcome;
    return group->flags & TASK_DECIDED || !group->count ? GO_ON : suspend(run, TASK_JOINING, next);
}

static int start_node(const Run *run, uint32_t function, Task *parent, const ct_value *arguments) {
    if (!parent->kind || parent->state == TASK_CLOSED) return GO_ON;
    Task *child = cti_new_frame(run->world, function, (Birth){parent, run->frame, false}, arguments);
    if (!child) return FAULTED;
    cti_start_beside(run->world, child);
    return GO_ON;
}

static int lead(Run *run, uint32_t function, const ct_value *arguments) {
    if (!burn_fuel(run)) return fault(run, OUT_OF_FUEL);
    Task *led = cti_new_frame(run->world, function, (Birth){run->frame, run->frame, false}, arguments);
    if (!led) return refused(run);
    run->outcome = cti_lead(run->world, run->frame, led);
    return GO_ON;
}

CT_INLINE int watch(Run *run, ct_time limit, uint32_t next) {
    Task *frame = run->frame;
    if (frame->flags & TASK_DECIDED) {
        frame->flags &= (uint16_t)~TASK_DECIDED;
        run->outcome = frame->outcome;
        return GO_ON;
    }
    if (frame->state == TASK_CLOSED || frame->kind != TASK_CODE) return CANCELLED;
    frame->outcome = CT_OUTCOME_RUNNING;
    if (limit == 0) cti_set_timer(run->world, frame, cti_next_step(run->world));
    if (limit > 0) cti_schedule(run->world, frame, cti_time_sum(cti_task_time(run->world, frame), limit));
    return limit > 0 && cti_is_spinning(run->world, frame) ? FAULTED : suspend(run, TASK_WATCHING, next);
}

static int yield(const Run *run, Phase phase, uint32_t next) {
    if (run->frame->state != TASK_CLOSED) cti_yield(run->world, run->frame, phase);
    return suspend(run, TASK_WAITING, next);
}

static int await_start(const Run *run, uint32_t next) {
    const Details *details = cti_details(run->world, run->frame->unit);
    bool is_new = details->born == run->world->state->now && details->age >= run->world->state->first_unstarted;
    return run->frame->unit && is_new ? yield(run, PHASE_START, next) : GO_ON;
}

CT_APART static int ask_game(const Run *run, const Step *in, ct_value *registers) {
    ct_world *world = run->world;
    const Answerer *answerer = &world->outbox.answerers[in->k];
    uint32_t type = world->pack->queries[in->k].result;
    size_t size = cti_width(world->pack, type) * sizeof(ct_value);
    ct_value *answer = cti_push(world, cti_width(world->pack, type));
    if (!answer) return FAULTED;
    memset(answer, 0, size);
    world->outbox.in_query = true;
    bool is_answered = answerer->answer;
    if (world->tape)
        is_answered = cti_ask_on_tape(world, in->k, registers + in->b, answer);
    else if (is_answered)
        answerer->answer(world, registers + in->b, answer, answerer->user);
    world->outbox.in_query = false;
    world->scratch.top = answer;
    if (!is_answered) return fault(run, "no game answers this extern fn");
    if (!cti_values_are_finite(world->pack, type, answer))
        return fault(run, "the game's answer is not a finite number");
    memcpy(registers + in->a, answer, size);
    return GO_ON;
}

CT_RARE static int ask_stand_in(Run *run, const Step *in, ct_value *r) {
    const ct_pack *pack = run->world->pack;
    const QueryRow *query = &pack->queries[in->k];
    uint32_t function = cti_stand_in(run->world, query->name, CT_FUNCTION_QUIET, in->c, cti_width(pack, query->result));
    if (!function) return ask_game(run, in, r);
    if (!burn_fuel(run)) return fault(run, OUT_OF_FUEL);
    const Step *site = run->world->scratch.site;
    int result = execute(run, &pack->functions[function], pack->functions[function].code.first, r + in->b, r + in->a);
    run->world->scratch.site = site;
    return result < 0 ? result : GO_ON;
}

static int start_action(Run *run, const Step *in, const ct_value *arguments, uint32_t next) {
    ct_world *world = run->world;
    Step node = {.k = cti_stand_in(world, world->pack->actions[in->k].name, CT_FUNCTION_FRAME, in->c, 0)};
    if (node.k) return run_node(run, &node, arguments, next);
    return cti_start_action(world, run->frame, in->k, arguments) ? suspend(run, TASK_CALLING, next) : refused(run);
}

CT_APART static int apply(const Run *run, const Step *in, ct_value *registers) {
    ct_world *world = run->world;
    const ct_pack *pack = world->pack;
    const ct_value *cells = registers + in->b;
    ct_result result = CT_REFUSED;
    if (cti_is_id(pack, CT_TABLE_BUFFS, cells[1].bits)) {
        const BuffRow *buff = &pack->buffs[cells[1].bits];
        bool given = (uint32_t)in->c - CT_APPLY_CELLS == pack->buff_plans[cells[1].bits].cells;
        if (!given && !buff->defaults.count) return fault(run, "this buff needs arguments");
        Application application = {
            .unit = cti_resolve(world, POOL_UNITS, cells[0].bits),
            .buff = (uint32_t)cells[1].bits,
            .source = cti_resolve(world, POOL_UNITS, cells[2].bits),
            .level = run->context->level,
            .duration = cti_clamp_time(cells[3].time),
            .stacks = cti_whole(cells[4].num, INT32_MAX),
            .pierced = cti_is_id(pack, CT_TABLE_STATE_SETS, cells[5].bits) ? (uint32_t)cells[5].bits : 0,
            .arguments = given ? cells + CT_APPLY_CELLS : pack->constants + buff->defaults.first,
            .cause = run->context,
            .holder = in->k ? run->frame : NULL,
        };
        result = cti_apply(world, &application);
    }
    registers[in->a].integer = result == CT_OK;
    return GO_ON;
}

CT_APART static int launch(const Run *run, const Step *in, ct_value *registers) {
    ct_world *world = run->world;
    const ct_value *cells = registers + in->b;
    bool is_field = in->op == OP_PLACE;
    Launch launch = {.kind = is_field ? LIVE_FIELD : LIVE_PROJECTILE,
                     .definition = (uint32_t)cells[0].bits,
                     .source = unit_in_register(world, cells[1]),
                     .unit = unit_in_register(world, cells[2]),
                     .from = cti_read_vec(cells + 3),
                     .direction = cti_read_vec(cells + 6),
                     .to = cti_read_vec(cells + 9),
                     .has_end = cells[12].bits,
                     .arguments = cells + CT_LAUNCH_CELLS,
                     .cause = run->context,
                     .holder = in->k ? run->frame : NULL};
    if (!cti_is_id(world->pack, is_field ? CT_TABLE_FIELD_KINDS : CT_TABLE_PROJECTILES, cells[0].bits) ||
        cti_width(world->pack, cti_effect_row(world->pack, is_field, launch.definition).type) !=
            (uint32_t)in->c - CT_LAUNCH_CELLS)
        return fault(run, "there is no such projectile or field");
    if (!cti_is_finite_vec(launch.from) || !cti_is_finite_vec(launch.to)) return fault(run, NOT_FINITE);
    /* A field around a unit that is gone would be around nothing. */
    registers[in->a].bits = is_field && cells[2].bits && !launch.unit ? 0 : cti_launch(world, &launch);
    return GO_ON;
}

/* A clip that is bound to no unit does not play. */
CT_APART static int play_clip(Run *run, const Step *in, const ct_value *arguments) {
    ct_world *world = run->world;
    uint32_t actor = run->is_bound ? cti_resolve(world, POOL_UNITS, run->actor) : 0;
    bool plays = (actor || !run->is_bound) && (!world->link || cti_link_shows(world, run->frame));
    run->is_bound = false;
    if (in->op == OP_CUE)
        return !plays || cti_play_cue(world, run->frame, run->context, in->k, arguments, actor) ? GO_ON : FAULTED;
    ClipSpan span = in->a ? cti_current_span(world, run->frame) : (ClipSpan){.length = CT_FOREVER};
    span.actor = actor;
    run->clip = 0;
    return proceed_if(run, !plays || cti_open_clip(world, run->frame, in->k, arguments, span, &run->clip));
}

/* Where a gathered list ends, or `floor` if there is none there. */
static ct_value *end_of_gathered(const Scratch *scratch, ct_value list, ct_value *floor) {
    size_t room = (size_t)(scratch->top - scratch->stack);
    if (list.bits >= room || scratch->stack + list.bits < floor) return floor;
    return scratch->stack + list.bits + 1 + cti_whole(scratch->stack[list.bits].num, (uint32_t)(room - list.bits - 1));
}

static ct_value gathered_cell(const Scratch *scratch, ct_value list, ct_value index) {
    uint64_t at = list.bits + cti_whole(index.num, INT32_MAX);
    return at < (uint64_t)(scratch->top - scratch->stack) ? scratch->stack[at] : (ct_value){0};
}

/* The instructions that act on the world. `next` is where a suspended task goes on. */
CT_APART static int act(Run *run, const Step *in, ct_value *r, uint32_t next) {
    ct_world *world = run->world;
    Task *frame = run->frame;
    if (!is_allowed(run, (Opcode)in->op)) {
        if (cti_opcodes[in->op].operands[0] == OPERAND_OUT) r[in->a].bits = 0;
        run->is_bound = false;
        return in->op == OP_ACTION ? suspend(run, TASK_STAYING, 0) : GO_ON;
    }
    switch (in->op) {
    case OP_QUERY: return world->state->stand_ins ? ask_stand_in(run, in, r) : ask_game(run, in, r);
    case OP_MARK: cti_show(world, (Glimpse){GLIMPSE_MARK, in->k, r, frame, run->context}); return GO_ON;

    case OP_START: return start_node(run, in->k, frame_at(run, in->a), r + in->b);
    case OP_ATTACH:
        return start_node(run, in->k, cti_task(world, cti_resolve(world, POOL_TASKS, run->clip)), r + in->b);
    case OP_FORK: return fork_node(run, in->k, r + in->b);
    case OP_JOIN: return join(run, next);
    case OP_WAIT:
        if (r[in->a].time > 0) return wait_until(run, cti_time_sum(cti_task_time(world, frame), r[in->a].time), next);
        return frame->phase == PHASE_SCRIPT && !world->scratch.is_overdue &&
                       !(world->pack->functions[frame->code].flags & CT_FUNCTION_OF_LIBRARY)
                   ? yield(run, PHASE_LAST, next)
                   : GO_ON;
    case OP_AWAIT_START: return await_start(run, next);
    case OP_LEAD: return lead(run, in->k, r + in->b);
    case OP_INSTALL: {
        uint32_t unit = unit_in_register(world, r[in->b]);
        bool is_listed = !run->is_handler && frame == cti_root(world, run->context) && unit == frame->unit &&
                         (run->context->kind == LIVE_UNIT || run->context->kind == LIVE_WORLD);
        r[in->a] =
            unit || !r[in->b].bits
                ? cti_live_value(world, (is_listed ? cti_attach_listed : cti_attach)(world, unit, in->k, r + in->b + 1))
                : (ct_value){0};
        return GO_ON;
    }
    case OP_WAIT_STEP:
        if (frame->state != TASK_CLOSED) cti_set_timer(world, frame, cti_next_step(world));
        return suspend(run, TASK_WAITING, next);
    case OP_SLEEP: return suspend(run, TASK_SLEEPING, next);

    case OP_WAKE: cti_rouse(world, frame_at(run, in->a)); return GO_ON;
    case OP_PLAY: return frame->state == TASK_CLOSED ? CANCELLED : cti_play(world, frame);
    case OP_ACTION: return start_action(run, in, r + in->b, next);
    case OP_BIND: run->actor = r[in->a].bits, run->is_bound = true; return GO_ON;
    case OP_CUE:
    case OP_OPEN: return play_clip(run, in, r + in->b);
    case OP_LAUNCH:
    case OP_PLACE: return launch(run, in, r);
    case OP_TUNE: r[in->a].num = cti_tune(world, run->context, in->k, r[in->b].num); return GO_ON;
    case OP_LISTEN: return proceed_if(run, cti_add_handler(world, frame, in->k, r[in->a].bits, r[in->b].num));
    case OP_MODIFY: return proceed_if(run, cti_add_modifier(world, frame, in->k, unit_in_register(world, r[in->a])));
    case OP_HOOK: return proceed_if(run, cti_add_hook(world, frame, (Hook)in->a, in->k));
    case OP_EVERY:
        if (r[in->a].time <= 0) return fault(run, "`every` needs a period longer than 0s");
        return proceed_if(run, cti_start_pulse(world, frame, in->k, r[in->a].time, r[in->b].time));

    case OP_ASK: cti_ask(world, in->k, r + in->a); return GO_ON;

    default: cti_note(world, in->k, run->context, r + in->b); return GO_ON;
    }
}

/* The instructions that reach a cell through an offset in a register. */
CT_APART static int index_cells(const Run *run, const Step *in, ct_value *r) {
    ct_value *cell = NULL, value = r[in->a];
    switch (in->op) {
    case OP_INDEX: {
        double index = r[in->b].num;
        if (!(index >= 0 && index < r[in->c].num && index < CT_MAX_CELLS) || index != cti_floor(index))
            return fault(run, "there is no element at this index");
        r[in->a].bits = (uint64_t)index * in->k;
        return GO_ON;
    }
    case OP_LOAD_AT:
    case OP_STORE_AT: cell = slot_at(run, in, r[in->c]); break;
    case OP_PICK: cell = r[in->c].bits < in->k ? r + in->b + r[in->c].bits : NULL; break;
    case OP_PUT:
        cell = r[in->c].bits < in->k ? r + in->a + r[in->c].bits : NULL;
        value = r[in->b];
        break;
    default: cell = member_at(run->world, in->k, r[in->b], r[in->c]); break;
    }
    if (cti_opcodes[in->op].operands[0] == OPERAND_OUT)
        r[in->a] = cell ? *cell : (ct_value){0};
    else if (cell)
        *cell = value;
    return GO_ON;
}

CT_APART static int call_deeper(Run *run, const Step *in, ct_value *r) {
    return execute(run, in->callee, in->callee->code.first, r + in->b, r + in->a);
}

static bool is_cancelled(const Task *frame, bool on_persist_track) {
    return frame->state == TASK_CLOSED || (frame->flags & TASK_PERSISTING && !on_persist_track);
}

/* Where the compiler can take a label's address, each instruction jumps straight to the next, which the processor
 * predicts far better than one shared switch. */
#if defined(__GNUC__) && !defined(CT_PORTABLE)
#pragma GCC diagnostic ignored "-Wpedantic"
#define ADDRESS(NAME, ...) [OP_##NAME] = &&at_OP_##NAME,
#define INLINE_ADDRESS(NAME) ADDRESS(NAME, 0)
#define PAIR_ADDRESS(A, B) ADDRESS(A##_##B, 0)
#define TRIPLE_ADDRESS(A, B, C) ADDRESS(A##_##B##_##C, 0)
#define BEGIN                                                                                                       \
    static const void *const addresses[STEP_COUNT] = {CT_ARITHMETIC(ADDRESS) CT_OPCODES(ADDRESS) CT_INLINE_NATIVES( \
        INLINE_ADDRESS) CT_PAIRS(PAIR_ADDRESS) CT_TRIPLES(TRIPLE_ADDRESS)};                                         \
    GO(in);
#define AT(op) at_##op
#define GO(step) goto *addresses[(in = (step))->op]
#else
#define BEGIN \
    for (;;) switch (in->op)
#define AT(op) case op
#define GO(step)     \
    {                \
        in = (step); \
        continue;    \
    }
#endif
#define NEXT GO(in + 1)

/* clang-format off */
/* The instructions that fused steps are made of. */
#define DO_ARITHMETIC(name) r[in->a] = cti_op_##name(r[in->b], r[in->c])
#define DO_ADD DO_ARITHMETIC(add)
#define DO_SUBTRACT DO_ARITHMETIC(subtract)
#define DO_MULTIPLY DO_ARITHMETIC(multiply)
#define DO_DIVIDE DO_ARITHMETIC(divide)
#define DO_MAX DO_ARITHMETIC(max)
#define DO_LESS DO_ARITHMETIC(less)
#define DO_AT_MOST DO_ARITHMETIC(at_most)
#define DO_EQUAL DO_ARITHMETIC(equal)
#define DO_SAME DO_ARITHMETIC(same)
#define DO_NOT DO_ARITHMETIC(is_zero)
#define DO_FLOOR DO_ARITHMETIC(floor)
#define DO_MOVE r[in->a] = r[in->b]
#define DO_CONSTANT r[in->a] = in->value
#define DO_FINITE if (!CT_LIKELY(cti_is_finite(r[in->a].num))) goto not_finite
#define DO_JUMP_IF if (r[in->a].bits) GO(in->to)
#define DO_JUMP_UNLESS if (!r[in->a].bits) GO(in->to)
#define DO_GET_FIELD r[in->a] = in->k < scratch->event_cells ? scratch->event[in->k] : (ct_value){0}
#define DO_ATTRIBUTE r[in->a].num = cti_attribute(world, unit_in_register(world, r[in->b]), in->k)
#define DO_DRAIN r[in->a].num = CT_LIKELY(!world->link) || (*site = in, is_allowed(run, OP_DRAIN)) ? cti_drain(world, unit_in_register(world, r[in->b]), in->k, r[in->c].num) : 0
#define DO_OUTCOME r[in->a].integer = run->outcome
#define DO_WANTED r[in->a].bits = cti_is_wanted(world, in->k, cti_unit_at(world, r[in->b].bits), run->context)
#define DO_SETTLE cti_settle(world, false)
#define DO_PROCEED cti_settle(world, !scratch->casts); if (is_cancelled(run->frame, in->k)) return CANCELLED
#define DO_CASTER r[in->a] = cti_unit_value(world, run->context->caster)
#define DO_OWNER r[in->a] = cti_unit_value(world, run->context->owner)
#define DO_TARGET r[in->a].bits = CT_LIKELY(run->context->kind == LIVE_CAST) ? run->context->target : cti_target_of(world, run->context)
#define DO_STACKS r[in->a].num = run->context->kind == LIVE_BUFF ? run->context->stacks : 0
#define DO_ALIVE r[in->a].bits = cti_unit_at(world, r[in->b].bits)->flags & UNIT_ALIVE
#define DO_LOOP_IS_OVER r[in->a].bits = cti_is_loop_over(world, run->context)
#define DO_CAUSE_CAST r[in->a].bits = cti_cast_behind(world, run->context)
#define DO_CAUSE_SKILL r[in->a].bits = run->context->skill
#define DO_CAUSE_BUFF r[in->a].bits = run->context->kind == LIVE_BUFF ? run->context->definition : 0

#define ARITHMETIC(NAME, number, name, inputs, text) AT(OP_##NAME): DO_ARITHMETIC(name); NEXT;
#define ONE(A) AT(OP_##A): { DO_##A; } NEXT;
#define TWO(A, B) AT(OP_##A##_##B): { DO_##A; in++; DO_##B; } NEXT;
#define THREE(A, B, C) AT(OP_##A##_##B##_##C): { DO_##A; in++; DO_##B; in++; DO_##C; } NEXT;
/* Faults in the library are reported where the game's script called it. */
#define SITE_FOR(function) ((function)->flags & CT_FUNCTION_OF_LIBRARY ? &scratch->library_site : &scratch->site)

static int interpret(Run *run, const FunctionRow *function, const Step *in, ct_value *r, ct_value *results) {
    ct_world *world = run->world;
    Scratch *scratch = &world->scratch;
    const Step **site = SITE_FOR(function);
    /* One call deep needs no new C frame, and that is as deep as most go once the optimiser has inlined the rest. */
    const Step *call = NULL;
    ct_value *caller = NULL;
    int result;
    BEGIN {
    CT_ARITHMETIC(ARITHMETIC) CT_INLINE_NATIVES(ONE) CT_PAIRS(TWO) CT_TRIPLES(THREE)
    ONE(MOVE) ONE(CONSTANT) ONE(FINITE) ONE(JUMP_IF) ONE(JUMP_UNLESS) ONE(GET_FIELD) ONE(ATTRIBUTE) ONE(DRAIN)
    ONE(OUTCOME) ONE(WANTED) ONE(SETTLE) ONE(PROCEED)
    AT(OP_MOVE_RUN): memmove(r + in->a, r + in->b, in->c * sizeof *r); NEXT;
    AT(OP_ZERO): memset(r + in->a, 0, in->c * sizeof *r); NEXT;
    AT(OP_LOAD): r[in->a] = *slot(run, in); NEXT;
    AT(OP_STORE): *slot(run, in) = r[in->a]; NEXT;
    AT(OP_LOAD_RUN): memcpy(r + in->a, slot(run, in), in->c * sizeof *r); NEXT;
    AT(OP_STORE_RUN): memcpy(slot(run, in), r + in->a, in->c * sizeof *r); NEXT;
    AT(OP_SET_FIELD): if (in->k < scratch->event_cells) scratch->event[in->k] = r[in->a];
        NEXT;
    AT(OP_JUMP):
        if (in->to > in || burn_fuel(run)) GO(in->to);
        *site = in;
        return fault(run, OUT_OF_FUEL);
    AT(OP_END):
        if (!call) return (int)in->k;
        goto resume;
    AT(OP_RETURN):
        cti_copy_cells(call ? caller + call->a : results, r + in->a, in->c);
        if (!call) return CT_OUTCOME_SUCCESS;
    resume:
        scratch->top = r;
        r = caller, in = call, call = NULL, site = SITE_FOR(function);
        NEXT;
    AT(OP_CALL):
        *site = in;
        if (!burn_fuel(run)) return fault(run, OUT_OF_FUEL);
        if (CT_LIKELY(!call && in->callee->registers <= scratch->end - scratch->top)) {
            call = in, caller = r, site = SITE_FOR(in->callee);
            r = scratch->top;
            scratch->top += in->callee->registers;
            cti_copy_cells(r, caller + in->b, in->c);
            GO(world->pack->steps + in->callee->code.first);
        }
        result = call_deeper(run, in, r);
        if (result < 0) return result;
        NEXT;
    AT(OP_GATHERED): r[in->a] = gathered_cell(scratch, r[in->b], r[in->c]); NEXT;
    AT(OP_DISCARD):
        scratch->top = end_of_gathered(scratch, r[in->a], r + (call ? call->callee : function)->registers);
        NEXT;
    AT(OP_GATHER):
    AT(OP_NATIVE): {
        NativeCall native = {world, run->frame, run->context, r + in->b, r + in->a, in->op == OP_GATHER, false};
        *site = in;
        if (CT_LIKELY(!world->link) || cti_link_allows_native(&native, (Native)in->k)) cti_native_functions[in->k](&native);
        if (native.failed) return refused(run);
        NEXT;
    }
    AT(OP_LOAD_AT): AT(OP_STORE_AT): AT(OP_PICK): AT(OP_PUT): AT(OP_INDEX): AT(OP_GET_MEMBER): AT(OP_SET_MEMBER):
        *site = in;
        result = index_cells(run, in, r);
        if (result != GO_ON) return result;
        NEXT;
    AT(OP_EMIT):
        *site = in;
        if (is_allowed(run, OP_EMIT)) cti_emit(world, in->k, run->context, r + in->b);
        NEXT;
    AT(OP_APPLY):
        *site = in;
        if (!is_allowed(run, in->k ? OP_MODIFY : OP_APPLY)) r[in->a].integer = true; /* as is likely on the server */
        else if (apply(run, in, r) != GO_ON) return FAULTED;
        NEXT;
    AT(OP_MARK): act(run, in, r, 0); NEXT;
    AT(OP_STAY): return suspend(run, TASK_STAYING, 0);
    AT(OP_WATCH):
        *site = in;
        result = watch(run, r[in->a].time, (uint32_t)(in - world->pack->steps) + 1);
        if (result != GO_ON) return result;
        NEXT;
    AT(OP_RUN):
        *site = in;
        result = run_node(run, in, r + in->b, (uint32_t)(in - world->pack->steps) + 1);
        if (result != GO_ON) return result;
        NEXT;
    AT(OP_QUERY): AT(OP_START): AT(OP_FORK): AT(OP_JOIN): AT(OP_WAIT): AT(OP_WAIT_STEP): AT(OP_SLEEP):
    AT(OP_WAKE): AT(OP_PLAY): AT(OP_ACTION): AT(OP_CUE): AT(OP_OPEN): AT(OP_ATTACH): AT(OP_LISTEN):
    AT(OP_MODIFY): AT(OP_HOOK): AT(OP_EVERY): AT(OP_ASK): AT(OP_NOTE): AT(OP_BIND): AT(OP_LAUNCH): AT(OP_PLACE):
    AT(OP_TUNE): AT(OP_LEAD): AT(OP_AWAIT_START): AT(OP_INSTALL):
        *site = in;
        result = act(run, in, r, (uint32_t)(in - world->pack->steps) + 1);
        if (result != GO_ON) return result;
        NEXT;
    }
not_finite:
    *site = in;
    return fault(run, NOT_FINITE);
}
/* clang-format on */

CT_INLINE int execute(Run *run, const FunctionRow *function, uint32_t pc, const ct_value *arguments,
                      ct_value *results) {
    Scratch *scratch = &run->world->scratch;
    ct_value *registers = scratch->top;
    if (scratch->nesting >= MAX_NESTING || function->registers > scratch->end - registers)
        return fault(run, "too deep a chain of calls and handlers");
    scratch->top += function->registers;
    scratch->nesting++;
    for (uint32_t i = 0; arguments && i < function->parameters; i++) registers[i] = arguments[i];
    int result = interpret(run, function, run->world->pack->steps + pc, registers, results);
    scratch->nesting--;
    scratch->top = registers;
    return result;
}

CT_APART static int execute_linked(Run *run, uint32_t function, uint32_t pc, const ct_value *arguments,
                                   ct_value *results) {
    const FunctionRow *row = &run->world->pack->functions[function];
    Stint before = cti_begin_stint(run->world, run->frame, row->flags & CT_FUNCTION_FRAME);
    int result = execute(run, row, pc, arguments, results);
    cti_end_stint(run->world, before);
    return result;
}

CT_INLINE int begin(Run run, uint32_t function, uint32_t pc, const ct_value *arguments, ct_value *results) {
    Scratch *scratch = &run.world->scratch;
    const Live *context = scratch->context;
    const Step *site = scratch->site;
    scratch->context = run.context;
    run.fuel = run.world->fuel;
    int result = CT_LIKELY(!run.world->link)
                     ? execute(&run, &run.world->pack->functions[function], pc, arguments, results)
                     : execute_linked(&run, function, pc, arguments, results);
    scratch->context = context;
    scratch->site = site;
    return result;
}

CT_WITHIN int cti_execute_task(ct_world *world, Task *task) {

    Run run = {.world = world, .frame = task, .context = cti_live(world, task->live), .outcome = task->outcome};
    return begin(run, task->code, task->pc, NULL, NULL);
}

int cti_call(ct_world *world, uint32_t function, Task *frame, Live *context, const ct_value *arguments,
             ct_value *results) {
    const FunctionRow *row = &world->pack->functions[function];
    return begin((Run){.world = world, .frame = frame, .context = context}, function, row->code.first, arguments,
                 results);
}

/* `keeper` is the frame, or a task that keeps the frame's memory. */
CT_INLINE void handle(ct_world *world, uint32_t function, Task *frame, Task *keeper, const ct_value *argument,
                      uint64_t parent) {
    Run run = {
        .world = world, .clip = parent, .frame = frame, .context = cti_live(world, keeper->live), .is_handler = true};
    cti_pin(keeper);
    world->scratch.handlers++;
    begin(run, function, world->pack->functions[function].code.first, argument, NULL);
    world->scratch.handlers--;
    cti_unpin(world, keeper);
}

CT_WITHIN void cti_call_handler(ct_world *world, uint32_t function, Task *frame, ct_value argument) {
    handle(world, function, frame, frame, &argument, 0);
}

void cti_call_attaching(ct_world *world, uint32_t function, Task *frame, ct_value argument, uint64_t parent) {
    handle(world, function, frame, frame, &argument, parent);
}

CT_WITHIN void cti_call_pulse(ct_world *world, Task *pulse) {
    handle(world, pulse->code, cti_task(world, pulse->parent), pulse, NULL, 0);
}
