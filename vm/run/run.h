/* One run of a script's code, up to its end or its next wait: what the interpreter shares with its instructions. */
#ifndef CT_RUN_H
#define CT_RUN_H

#include "../space/space.h"

/* What an instruction gives if the run is not over. */
enum { GO_ON = -4 };

/* The part of a run that its starter chooses. It fits in two of the processor's registers. */
typedef struct RunStart {
    union {
        uint64_t clip;                 /* the last that it opened */
        const void *const **addresses; /* for cti_step_addresses alone */
    };
    int outcome; /* of the last node that it ran */
    uint16_t is_handler, is_bound;
} RunStart;

typedef struct Run {
    ct_world *world;
    Task *frame;
    Live *context;
    RunStart start;
    uint64_t actor; /* of the next clip, if that `is_bound` */
    uint32_t fuel;
} Run;

CT_RARE int cti_fail_run(const Run *run, const char *text);
CT_RARE int cti_run_out_of_fuel(const Run *run);

/* For an operation that could not add to the frame: it was closed, or a pool was full and has said so. */
static inline int refused(const Run *run) { return run->frame->state == TASK_CLOSED ? CANCELLED : FAULTED; }

CT_INLINE bool is_allowed(const Run *run, Opcode op) {
    return CT_LIKELY(!run->world->link) || cti_link_allows(run->world, run->context, op);
}

static inline Task *frame_within(const ct_world *world, Task *frame, uint32_t depth) {
    while (depth--) frame = cti_task(world, frame->outer);
    return frame;
}

static inline Task *frame_at(const Run *run, uint32_t depth) {
    return depth == CT_WORLD_DEPTH ? cti_task(run->world, run->world->state->start)
                                   : frame_within(run->world, run->frame, depth);
}

static inline uint32_t unit_in_register(const ct_world *world, ct_value handle) {
    return cti_resolve(world, POOL_UNITS, handle.bits);
}

/* NULL if the live thing is gone or has no such variable. */
CT_INLINE ct_value *member_at(const ct_world *world, uint32_t member, uint32_t live, uint64_t offset) {
    const MemberRow *row = &world->pack->members[member];
    const Task *root = cti_root(world, cti_live(world, live));
    const PlaceRow *places = world->pack->places + row->places.first;
    if (!root->kind || offset >= row->width) return NULL;
    if (CT_LIKELY(row->places.count && places->function == root->code))
        return cti_slots(world, root) + places->slot + offset;
    for (uint32_t low = 0, high = row->places.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (places[middle].function == root->code) return cti_slots(world, root) + places[middle].slot + offset;
        if (places[middle].function < root->code)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

static inline bool burn_fuel(ct_world *world, Run *run) {
    if (!run->fuel || --world->scratch.reserve < 0) return false;
    run->fuel--;
    return true;
}

static inline int suspend(const Run *run, TaskState state, uint32_t next) {
    if (run->frame->state == TASK_CLOSED) return CANCELLED;
    run->frame->state = (uint8_t)state;
    run->frame->pc = next;
    return SUSPENDED;
}

/* The instructions that act on the world; and the commonest of them, which need no second dispatch. */
CT_APART int cti_act(Run *run, const Step *in, ct_value *r);
CT_APART int cti_run_node(Run *run, const Step *in, const ct_value *arguments);
CT_APART int cti_apply_cells(const Run *run, const Step *in, ct_value *registers);
int cti_watch_led(Run *run, ct_time limit, uint32_t next);

/* The instructions that reach a cell through an offset in a register. */
CT_APART int cti_index_cells(const Run *run, const Step *in, ct_value *r);

#endif
