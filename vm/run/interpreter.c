/* Runs steps. The verifier has bounded every operand, so only what comes from registers is checked here. */
#include "run.h"
#include "step_work.h"

static ct_value *slot(const Run *run, const Step *in) { return cti_slots(run->world, frame_at(run, in->b)) + in->k; }

/* Where a gathered list ends, or `floor` if there is none there. */
static ct_value *end_of_gathered(const Scratch *scratch, ct_value list, ct_value *floor) {
    size_t room = (size_t)(scratch->top - scratch->stack);
    if (list.bits >= room || scratch->stack + list.bits < floor) return floor;
    uint64_t count = scratch->stack[list.bits].bits;
    return count < room - list.bits - 1 ? scratch->stack + list.bits + count + 2 : scratch->top;
}

CT_INLINE bool is_cancelled(const Task *frame, bool on_persist_track) {
    return frame->state == TASK_CLOSED || (frame->flags & TASK_PERSISTING && !on_persist_track);
}

/* Most calls have a few arguments, and copying more than there are costs less than counting them. They go one at a
 * time, as they were written: a wider read would have to wait for those writes to reach the cache. */
CT_INLINE void pass_arguments(volatile ct_value *to, const ct_value *from, size_t count) {
    to[0].bits = from[0].bits, to[1].bits = from[1].bits, to[2].bits = from[2].bits, to[3].bits = from[3].bits;
    for (size_t i = CT_ARGUMENTS_COPIED; !CT_LIKELY(i >= count); i++) to[i].bits = from[i].bits;
}

/* Each run is charged to the reserve, or scripts that each set off two more would need neither a loop nor a call to go
 * on for ever. Some may start after it is spent, so that what has run out of fuel can still clean up. */
CT_RARE static bool may_begin_anyway(ct_world *world, const ct_value *registers, size_t count) {
    enum { RUNS_IN_DEBT = 1 << 14 };
    const Scratch *scratch = &world->scratch;
    if (scratch->nesting <= MAX_NESTING && scratch->reserve >= -RUNS_IN_DEBT)
        return cti_deepen(world, registers, count);
    cti_fault(world, scratch->nesting > MAX_NESTING ? TOO_DEEP : "out of fuel: scripts keep setting each other off");
    return false;
}

/* clang-format off */

/* Where the compiler can take a label's address, each step jumps straight to the next, which the processor predicts far
 * better than one shared switch. */
#if defined(__GNUC__) && !defined(CT_PORTABLE)
#pragma GCC diagnostic ignored "-Wpedantic"
#define ADDRESS(NAME) [OP_##NAME] = &&at_OP_##NAME,
#define OPCODE_ADDRESS(NAME, ...) [OP_##NAME] = &&at_OP_##NAME,
#define CALCULATION_ADDRESS(NAME, left, right, to) ADDRESS(NAME##_##left##_##right##_##to)
#define TEST_ADDRESSES(NAME, left, right, to) \
    ADDRESS(IF_##NAME##_##left##_##right) ADDRESS(UNLESS_##NAME##_##left##_##right)
#define PAIR_ADDRESS(A, B) ADDRESS(A##_THEN_##B)
#define TRIPLE_ADDRESS(A, B, C) ADDRESS(A##_THEN_##B##_THEN_##C)
#define OFFER_ADDRESSES \
    static const void *const addresses[STEP_COUNT] = { \
        CT_ARITHMETIC(OPCODE_ADDRESS) CT_OPCODES(OPCODE_ADDRESS) CT_INLINE_NATIVES(ADDRESS) CT_SPECIAL_STEPS(ADDRESS) \
        CT_CALCULATIONS(CALCULATION_ADDRESS) CT_TESTS(TEST_ADDRESSES) \
        CT_PAIRS(PAIR_ADDRESS) CT_TRIPLES(TRIPLE_ADDRESS)}; \
    if (!CT_LIKELY(world)) return *start.addresses = addresses, 0
#define BEGIN GO(in);
#define AT(op) at_##op
#define GO(step) goto *(in = (step))->address
#else
#define OFFER_ADDRESSES if (!world) return 0
#define BEGIN dispatch: switch (in->op)
#define AT(op) case op
#define GO(step) do { in = (step); goto dispatch; } while (0)
#endif
#define NEXT GO(in + 1)
#define LEAP GO((const Step *)((const char *)in + in->leap))
/* The cell below a callee's registers says, in bytes, how far down its caller's are, and which step made the call. */
#define GO_BACK \
    scratch->top = r - 1; \
    in = (const Step *)((const char *)world->pack->steps + (uint32_t)r[-1].bits); \
    r = (ct_value *)((char *)r - (r[-1].bits >> 32))
#define END_WITH(outcome) do { result = (outcome); goto done; } while (0)

/* Faults in the library are reported where the game's script called it. */
#define NOTE_SITE (scratch->sites[in->of_library] = in)
/* After any call, so that the C compiler need not keep the accumulator across it. No step counts on it there. */
#define FORGET (accumulator = 0)

#define ARITHMETIC(NAME, number, name, inputs, text) \
    AT(OP_##NAME): r[in->a] = cti_op_##name(r[in->b], r[in->c]); FORGET; NEXT;
#define CALCULATION(NAME, left, right, to) \
    AT(OP_##NAME##_##left##_##right##_##to): CALCULATE(NAME, left, right, to); NEXT;
#define TESTS(NAME, left, right, to) \
    AT(OP_IF_##NAME##_##left##_##right): if (HOLDS(NAME, left, right)) LEAP; NEXT; \
    AT(OP_UNLESS_##NAME##_##left##_##right): if (!HOLDS(NAME, left, right)) LEAP; NEXT;
#define ONE(A) AT(OP_##A): { DO_##A; } NEXT;
#define TWO(A, B) AT(OP_##A##_THEN_##B): { DO_##A; in++; DO_##B; } NEXT;
#define THREE(A, B, C) AT(OP_##A##_THEN_##B##_THEN_##C): { DO_##A; in++; DO_##B; in++; DO_##C; } NEXT;
/* For a step that calls out, and may end the run. One that may wait has a heading after it. */
#define ATTEMPT(call, length) NOTE_SITE; result = (call); FORGET; if (result != GO_ON) goto done; GO(in + (length))

/* Runs the code after a heading. Its arguments lie at the top of the scratch stack, where it leaves its results. With
 * no world, it only writes where its steps' addresses are, as `start` asks. */
static int interpret(ct_world *world, const Step *heading, Task *frame, Live *context, RunStart start) {
    OFFER_ADDRESSES;
    Scratch *scratch = &world->scratch;
    const Live *outer_context = scratch->context;
    const Step *in = heading->to, *outer_site = scratch->site;
    ct_value *r = scratch->top, *const first_registers = r, *bases[BASE_COUNT];
    const Unit *units[BASE_COUNT];
    Run run[1];
    double accumulator = 0;
    int result;
    run->world = world, run->frame = frame, run->context = context, run->fuel = world->fuel, run->start = start;
    scratch->context = context;
    scratch->top = r + heading->a;
    if (!CT_LIKELY(++scratch->nesting <= MAX_NESTING && --scratch->reserve >= 0 && scratch->top <= scratch->end) &&
        !may_begin_anyway(world, r, heading->a))
        END_WITH(FAULTED);
    if (heading->b) bases[0] = cti_slots(world, frame_within(world, frame, heading->bases[0]));
    if (heading->b > 1) bases[1] = cti_slots(world, frame_within(world, frame, heading->bases[1]));
    BEGIN {
    CT_ARITHMETIC(ARITHMETIC) CT_CALCULATIONS(CALCULATION) CT_TESTS(TESTS) CT_INLINE_NATIVES(ONE)
    CT_PAIRS(TWO) CT_TRIPLES(THREE)
    ONE(MOVE) ONE(CONSTANT) ONE(FETCH) ONE(FIND) ONE(GET_FIELD) ONE(GET_MEMBER) ONE(GATHERED) ONE(TIME_ADD_K)
    ONE(JUMP_IF) ONE(JUMP_UNLESS) ONE(LOOP) ONE(END) ONE(OUTCOME) ONE(SETTLE) ONE(PROCEED)
    ONE(APPLY_AS_USUAL) ONE(DRAIN_FOUND)
    AT(OP_JUMP): LEAP;
    AT(OP_FINITE): if (CT_LIKELY(cti_is_finite(r[in->a].num))) NEXT;
        goto fails_check;
    AT(OP_MOVE_RUN): memmove(r + in->a, r + in->b, in->c * sizeof *r); FORGET; NEXT;
    AT(OP_ZERO): memset(r + in->a, 0, in->c * sizeof *r); FORGET; NEXT;
    AT(OP_PUT_BACK): IN_M(b) = r[in->a]; NEXT;
    AT(OP_SET): IN_M(b) = in->value; NEXT;
    AT(OP_LOAD): r[in->a] = *slot(run, in); FORGET; NEXT;
    AT(OP_STORE): *slot(run, in) = r[in->a]; FORGET; NEXT;
    AT(OP_LOAD_RUN): memcpy(r + in->a, slot(run, in), in->c * sizeof *r); FORGET; NEXT;
    AT(OP_STORE_RUN): memcpy(slot(run, in), r + in->a, in->c * sizeof *r); FORGET; NEXT;
    AT(OP_SET_FIELD): if (in->k < scratch->event_cells) scratch->event[in->k] = r[in->a];
        NEXT;
    AT(OP_UNIT_MEMBER): GET_MEMBER(OWN_LIVE_OF_UNIT, in->c); NEXT;
    AT(OP_FIND_CASTER): FIND(context->caster); NEXT;
    AT(OP_FIND_OWNER): FIND(context->owner); NEXT;
    AT(OP_ATTRIBUTE): r[in->a].num = cti_attribute(world, unit_in_register(world, r[in->b]), in->k); FORGET; NEXT;
    AT(OP_WANTED): r[in->a].bits = cti_is_wanted(world, in->k, cti_unit_at(world, r[in->b].bits)->heard, context); NEXT;
    AT(OP_DRAIN):
    drain:
        NOTE_SITE;
        r[in->a].num = is_allowed(run, OP_DRAIN)
                           ? cti_drain(world, unit_in_register(world, r[in->b]), in->k, r[in->c].num) : 0;
        FORGET; NEXT;
    AT(OP_CALL):
    call: {
        ct_value *registers = scratch->top + 1, *top = registers + in->to->a;
        NOTE_SITE;
        if (!CT_LIKELY(burn_fuel(world, run))) goto out_of_fuel;
        if (!CT_LIKELY(top <= scratch->end)) goto deepen;
        scratch->top = top;
        registers[-1].bits = (uint64_t)((char *)registers - (char *)r) << 32 |
                             (uint64_t)((const char *)in - (const char *)world->pack->steps);
        pass_arguments(registers, r + in->b, in->c);
        r = registers;
        GO(in->to + 1);
    }
    AT(OP_RETURN_ONE): {
        ct_value value = r[in->a];
        if (r == first_registers) {
            *r = value;
            END_WITH(CT_OUTCOME_SUCCESS);
        }
        GO_BACK;
        r[in->a] = value;
        NEXT;
    }
    
    AT(OP_RETURN): {
        const ct_value *results = r + in->a;
        size_t count = in->c;
        if (r == first_registers) {
            memmove(r, results, count * sizeof *r);
            END_WITH(CT_OUTCOME_SUCCESS);
        }
        GO_BACK;
        cti_copy_cells(r + in->a, results, count);
        FORGET; NEXT;
    }
    AT(OP_DISCARD): scratch->top = end_of_gathered(scratch, r[in->a], r + in->k); FORGET; NEXT;
    AT(OP_GATHER):
    AT(OP_NATIVE): {
        NativeCall native = {world, run->frame, context, r + in->b, r + in->a, in->op == OP_GATHER, false};
        NOTE_SITE;
        if (CT_LIKELY(!world->link) || cti_link_allows_native(&native, (Native)in->k))
            cti_native_functions[in->k](&native);
        if (native.failed) END_WITH(refused(run));
        FORGET; NEXT;
    }
    AT(OP_EMIT):
        NOTE_SITE;
        if (is_allowed(run, OP_EMIT)) cti_emit(world, in->k, context, r + in->b);
        FORGET; NEXT;
    AT(OP_APPLY):
        NOTE_SITE;
        if (!is_allowed(run, in->k ? OP_MODIFY : OP_APPLY)) r[in->a].integer = true; /* as is likely on the server */
        else if (cti_apply_cells(run, in, r) != GO_ON) END_WITH(FAULTED);
        FORGET; NEXT;
    AT(OP_MARK): cti_act(run, in, r); FORGET; NEXT;
    AT(OP_STAY): END_WITH(suspend(run, TASK_STAYING, 0));
    
    AT(OP_WATCH_STEP): ATTEMPT(cti_watch_led(run, 0, in->next), 2);
    AT(OP_RUN): ATTEMPT(cti_run_node(run, in, r + in->b), 2);
    AT(OP_WATCH): AT(OP_JOIN): AT(OP_WAIT): AT(OP_WAIT_STEP): AT(OP_SLEEP): AT(OP_ACTION): AT(OP_AWAIT_START):
        ATTEMPT(cti_act(run, in, r), 2);
    AT(OP_LOAD_AT): AT(OP_STORE_AT): AT(OP_PICK): AT(OP_PUT): AT(OP_INDEX): AT(OP_SET_MEMBER):
        ATTEMPT(cti_index_cells(run, in, r), 1);
    AT(OP_QUERY): AT(OP_START): AT(OP_FORK): AT(OP_WAKE): AT(OP_PLAY): AT(OP_CUE): AT(OP_OPEN): AT(OP_ATTACH):
    AT(OP_LISTEN): AT(OP_MODIFY): AT(OP_HOOK): AT(OP_EVERY): AT(OP_ASK): AT(OP_NOTE): AT(OP_BIND): AT(OP_LAUNCH):
    AT(OP_PLACE): AT(OP_TUNE): AT(OP_LEAD): AT(OP_INSTALL):
        ATTEMPT(cti_act(run, in, r), 1);
    }
odd_quotient:
    accumulator = cti_floor(accumulator);
not_finite: /* which is a fault only if the step has taken in a check */
    if (cti_is_finite(accumulator) || world->pack->code[in->origin].op != OP_FINITE) {
        r[in->a].num = accumulator;
        NEXT;
    }
fails_check:
    NOTE_SITE;
    END_WITH(cti_fail_run(run, NOT_FINITE));
out_of_fuel:
    NOTE_SITE;
    END_WITH(cti_run_out_of_fuel(run));
deepen: /* and make the call again, which has been paid for */
    FORGET, run->fuel++, scratch->reserve++;
    if (cti_deepen(world, scratch->top, 1 + (size_t)in->to->a)) goto call;
    result = FAULTED;
done:
    scratch->nesting--;
    scratch->top = first_registers;
    scratch->context = outer_context;
    scratch->site = outer_site;
    return result;
}
/* clang-format on */

const void *const *cti_step_addresses(void) {
    const void *const *addresses = NULL;
    interpret(NULL, NULL, NULL, NULL, (RunStart){.addresses = &addresses});
    return addresses;
}

CT_APART static int interpret_linked(ct_world *world, const Step *heading, Task *frame, Live *context, RunStart start) {
    Stint before = cti_begin_stint(world, frame, heading->c);
    int result = interpret(world, heading, frame, context, start);
    cti_end_stint(world, before);
    return result;
}

CT_INLINE int begin(ct_world *world, const Step *heading, Task *frame, Live *context, RunStart start) {
    if (CT_LIKELY(!world->link)) return interpret(world, heading, frame, context, start);
    return interpret_linked(world, heading, frame, context, start);
}

CT_WITHIN int cti_execute_task(ct_world *world, Task *task) {
    return begin(world, world->pack->steps + world->pack->first_steps[task->pc] - 1, task, cti_live(world, task->live),
                 (RunStart){.outcome = task->outcome});
}

CT_WITHIN int cti_call_routine(ct_world *world, uint32_t function, Task *frame, Live *context) {
    return begin(world, world->pack->headings[function], frame, context, (RunStart){0});
}

int cti_call(ct_world *world, uint32_t function, Task *frame, Live *context, const ct_value *arguments,
             ct_value *results) {
    const FunctionRow *row = &world->pack->functions[function];
    if (arguments) cti_copy_cells(world->scratch.top, arguments, row->parameters);
    int result = cti_call_routine(world, function, frame, context);
    if (result >= 0) cti_copy_cells(results, world->scratch.top, row->results);
    return result;
}

/* `keeper` is the frame, or a task that keeps the frame's memory. */
CT_INLINE void handle(ct_world *world, uint32_t function, Task *frame, Task *keeper, uint64_t parent) {

    cti_pin(keeper);
    world->scratch.handlers++;
    begin(world, world->pack->headings[function], frame, cti_live(world, keeper->live),
          (RunStart){.clip = parent, .is_handler = true});
    world->scratch.handlers--;
    cti_unpin(world, keeper);
}

CT_WITHIN void cti_call_handler(ct_world *world, uint32_t function, Task *frame, ct_value argument) {
    *world->scratch.top = argument;
    handle(world, function, frame, frame, 0);
}

void cti_call_attaching(ct_world *world, uint32_t function, Task *frame, ct_value argument, uint64_t parent) {
    *world->scratch.top = argument;
    handle(world, function, frame, frame, parent);
}

CT_WITHIN void cti_call_pulse(ct_world *world, Task *pulse) {
    handle(world, pulse->code, cti_task(world, pulse->parent), pulse, 0);
}
