/* The life of a task: made, run, suspended, closed and freed.
 *
 * A scope, a timeline or an action is a frame of its own below the one that called it. It keeps the caller's age, so
 * the chain behaves as one task, and `release` has only to cut one link. Closing takes effect at once, while memory is
 * counted by reference, so that code which was cancelled from under itself can still finish its statement. */
#include "../space/space.h"

#include <string.h>

void cti_link_task(ct_world *world, uint32_t *head, Task *task) {
    uint32_t index = cti_task_index(world, task);
    task->siblings = (Links){0, *head};
    if (*head) cti_task(world, *head)->siblings.previous = index;
    *head = index;
}

void cti_unlink_task(ct_world *world, uint32_t *head, Task *task) {
    Links links = task->siblings;
    *(links.previous ? &cti_task(world, links.previous)->siblings.next : head) = links.next;
    if (links.next) cti_task(world, links.next)->siblings.previous = links.previous;
    task->siblings = (Links){0, 0};
}

Task *cti_next_below(const ct_world *world, const Task *top, const Task *at) {
    if (at->child) return cti_task(world, at->child);
    for (; at != top; at = cti_task(world, at->parent))
        if (at->siblings.next) return cti_task(world, at->siblings.next);
    return NULL;
}

CT_WITHIN uint32_t cti_cell_count(const ct_pack *pack, const Task *task) {
    switch (task->kind) {
    case TASK_QUEUED: return AIM_CELLS;
    case TASK_TRAIL: return task->count;
    case TASK_CLIP: return pack->cue_plans[task->code].cells;

    case TASK_ACTION: return cti_width(pack, pack->actions[task->code].type);
    default: return pack->functions[task->code].slots;
    }
}

CT_INLINE Task *take_task(ct_world *world, TaskKind kind, uint32_t code, uint32_t cells) {
    uint32_t index = cti_take(world, POOL_TASKS);
    if (!index) return NULL;
    Task *task = cti_task(world, index);
    task->slots = cells > OWN_SLOTS ? cti_take_cells(world, cells) : 0;
    if (cells > OWN_SLOTS && !task->slots) {
        cti_give_back(world, POOL_TASKS, index);
        return NULL;
    }
    task->kind = (uint8_t)kind;
    task->code = code;
    task->references = 1;

    return task;
}

CT_WITHIN Task *cti_new_task(ct_world *world, TaskKind kind, uint32_t code, Birth birth, uint32_t cells) {
    Task *parent = birth.parent, *outer = birth.outer;
    if (parent->state == TASK_CLOSED && !birth.loose) return NULL;
    if (parent->depth >= 2 * CT_MAX_FRAME_DEPTH) {
        cti_fault(world, "nodes are nested too deeply");
        return NULL;
    }
    Task *task = take_task(world, kind, code, cells);
    if (!task) return NULL;
    if (!outer) outer = parent;
    cti_pin(outer);
    task->outer = cti_task_index(world, outer);
    task->depth = (uint8_t)(parent->depth + 1);
    task->flags = parent->flags & (TASK_ON_UNIT_CLOCK | TASK_LOST_BODY);
    task->phase = parent->phase == PHASE_SCRIPT ? PHASE_SCRIPT : PHASE_DUE;
    task->live = parent->live;
    task->unit = parent->unit;
    task->age = parent->age;
    if (birth.loose) return task;
    task->parent = cti_task_index(world, parent);
    cti_link_task(world, &parent->child, task);
    return task;
}

CT_WITHIN Task *cti_new_frame(ct_world *world, uint32_t function, Birth birth, const ct_value *arguments) {
    const FunctionRow *row = &world->pack->functions[function];
    if (!row->outer) birth.outer = NULL;
    Task *task = cti_new_task(world, TASK_CODE, function, birth, row->slots);
    if (!task) return NULL;
    task->pc = row->code.first;
    for (uint32_t i = 0; i < row->parameters; i++) cti_slots(world, task)[i] = arguments[i];
    return task;
}

CT_INLINE uint64_t next_key(ct_world *world, LiveKind kind, uint32_t owner) {
    Details *details = cti_details(world, owner);
    if (!owner) return cti_mix(0, world->state->lives_begun++);
    if (kind == LIVE_CAST) return cti_mix(details->key, UINT64_C(1) << 32 | details->casts_begun++);
    if (kind >= LIVE_PROJECTILE) return cti_mix(details->key, UINT64_C(2) << 32 | details->launches++);
    return cti_mix(0, cti_unit(world, owner)->next_key++);
}

CT_WITHIN Live *cti_begin_live(ct_world *world, LiveKind kind, uint32_t owner, uint32_t caster, uint32_t function) {
    const FunctionRow *row = &world->pack->functions[function];
    if (!cti_has_room(world, POOL_LIVES, 1)) return NULL;
    Task *root = take_task(world, kind == LIVE_BUFF || kind >= LIVE_PROJECTILE ? TASK_TIMED_ROOT : TASK_CODE, function,
                           row->slots);
    if (!root) return NULL;
    root->live = cti_take(world, POOL_LIVES);
    root->pc = row->code.first;
    root->unit = owner;
    root->age = ++world->state->age;
    root->phase = kind == LIVE_SCRIPT ? PHASE_SCRIPT : PHASE_DUE;
    Live *live = cti_live(world, root->live);
    live->kind = (uint8_t)kind;
    live->owner = owner;
    live->caster = caster;
    live->root = cti_task_index(world, root);
    root->started = world->state->now;

    live->key = next_key(world, kind, owner);
    cti_retain_unit(world, owner);
    cti_retain_unit(world, caster);
    return live;
}

Live *cti_new_live(ct_world *world, const Live *model, uint32_t function, Task *outer) {
    Live *live = cti_begin_live(world, model->kind, model->owner, model->caster, function);
    if (!live) return NULL;
    if (world->pack->functions[function].outer) {
        cti_pin(outer);
        cti_root(world, live)->outer = cti_task_index(world, outer);
    }
    live->flags = model->flags;
    live->definition = model->definition;
    live->level = model->level;
    live->skill = model->skill;
    live->target = model->target;
    return live;
}

void cti_add_extras(const ct_world *world, Live *live) {
    uint32_t index = cti_live_index(world, live), *last = (uint32_t *)&world->state->last_with_extras;
    memset(&world->extras[index], 0, sizeof(Extras));
    live->flags |= LIVE_HAS_EXTRAS;
    if (index > *last) *last = index;
}

void cti_discard_live(ct_world *world, Live *live) { cti_unpin(world, cti_root(world, live)); }

void cti_free_task(ct_world *world, Task *task) {
    while (task) {
        uint32_t index = cti_task_index(world, task), outer = task->outer;
        const Live *live = cti_live(world, task->live);
        if (live->root == index) {
            cti_release_unit(world, live->owner);
            cti_release_unit(world, live->caster);
            cti_give_back(world, POOL_LIVES, task->live);
        }
        if (task->kind == TASK_CLIP)
            cti_release_unit(world, task->count);
        else if (task->flags & TASK_STEERED)
            cti_drop_transport(world, task);
        if (task->slots) cti_give_back_cells(world, task->slots, cti_cell_count(world->pack, task));
        cti_give_back(world, POOL_TASKS, index);
        task = outer && --cti_task(world, outer)->references == 0 ? cti_task(world, outer) : NULL;
    }
}

/* ---- Closing ---- */

CT_INLINE void leave_parent(ct_world *world, Task *task) {
    if (task->parent) cti_unlink_task(world, &cti_task(world, task->parent)->child, task);
    if (task->flags & TASK_IN_TAILS) cti_unlink_task(world, &cti_unit(world, task->unit)->tails, task);
    task->flags &= (uint16_t)~TASK_IN_TAILS;
    task->parent = 0;
}

void cti_close_children(ct_world *world, Task *task, ct_reason reason) {
    bool by_itself = task->kind == TASK_CODE && (reason == CT_REASON_FINISHED || reason == CT_REASON_FAILED);
    while (task->child) {
        Task *child = cti_task(world, task->child);
        if (child->state == TASK_CLOSED) /* it is closing further down the C stack, and a hook of its led here */
            leave_parent(world, child);
        else
            cti_close(world, child, by_itself && child->kind != TASK_CLIP ? CT_REASON_ABANDONED : reason);
    }
}

CT_RARE static void report_script_end(ct_world *world, const Live *script, ct_reason reason) {
    const Listener *listener = cti_listener(&world->outbox, EVENT_SCRIPT_ENDED, 0);
    if (!listener) return;
    ct_event *event = cti_draft(world, listener, EVENT_SCRIPT_ENDED, script->definition, script, NULL, 0);
    event->reason = reason;
    cti_post(world, listener, event);
}

static void close_now(ct_world *world, Task *task, ct_reason reason) {
    Live *live = cti_live(world, task->live);
    bool is_root = live->root == cti_task_index(world, task);
    task->state = TASK_CLOSED;
    if (is_root) live->flags |= LIVE_ENDED;
    if (task->kind == TASK_TIMED_ROOT)
        (live->kind == LIVE_BUFF ? cti_buff_closing : cti_effect_closing)(world, live, reason);
    if (is_root && live->kind == LIVE_PART) cti_part_closing(world, live);
    cti_unschedule(world, task);
    if (task->child) cti_close_children(world, task, reason);
    if (task->hold) cti_undo_holds(world, task, reason);
    if (task->flags & TASK_TIMELINE) cti_timeline_closed(world, task, reason);
    if (task->kind == TASK_CLIP) cti_clip_closed(world, task, reason);
    if (task->kind == TASK_ACTION) cti_action_closed(world, task, reason);
    leave_parent(world, task);
    if (is_root && live->kind == LIVE_CAST) cti_cast_closed(world, live, reason);
    if (is_root && live->kind == LIVE_BUFF) cti_buff_closed(world, live);
    if (is_root && live->kind == LIVE_SCRIPT) report_script_end(world, live, reason);
    cti_unpin(world, task);
}

void cti_close(ct_world *world, Task *task, ct_reason reason) {
    if (task->state == TASK_CLOSED) return;
    cti_pin(task);
    world->scratch.nesting++;
    if (task->kind == TASK_CLIP && reason == CT_REASON_FINISHED) cti_clip_reaches_end(world, task);
    bool cancelled = reason != CT_REASON_FINISHED && reason != CT_REASON_FAILED && reason != CT_REASON_FAULTED;
    bool plays_on = cancelled && task->flags & TASK_TIMELINE && cti_timeline_persists(world, task, reason);
    if (!plays_on && task->state != TASK_CLOSED) close_now(world, task, reason);
    world->scratch.nesting--;
    cti_unpin(world, task);
}

/* Closes a task that has nothing in it, no timer and no Live of its own, and that nothing else keeps. */
CT_INLINE void drop_leaf(ct_world *world, Task *task) {
    Task *outer = cti_task(world, task->outer);
    leave_parent(world, task);
    task->state = TASK_CLOSED;
    if (task->slots) cti_give_back_cells(world, task->slots, cti_cell_count(world->pack, task));
    cti_give_back(world, POOL_TASKS, cti_task_index(world, task));
    cti_unpin(world, outer);
}

/* ---- Running ---- */

bool cti_count_fork(const ct_world *world, Task *group, int outcome) {
    bool race = world->pack->functions[group->code].flags & CT_FUNCTION_RACE;
    group->count--;
    if (!(group->flags & TASK_DECIDED) && (race || outcome == CT_OUTCOME_FAILURE)) {
        group->flags |= TASK_DECIDED;
        group->outcome = (uint8_t)outcome;
    }
    return group->flags & TASK_DECIDED || group->count == 0;
}

/* Acts on what a slice of a task's code returned. Gives the outcome for its parent, or SUSPENDED if there is none. */
static int conclude(ct_world *world, Task *task, int result) {
    bool was_free = task->flags & TASK_TAIL;
    int outcome = result == FAULTED ? CT_OUTCOME_FAILURE : result;
    if (task->state == TASK_CLOSED) {
        outcome = SUSPENDED;
    } else if (result != SUSPENDED) {
        cti_close(world, task, result == FAULTED ? CT_REASON_FAULTED : outcome ? CT_REASON_FINISHED : CT_REASON_FAILED);
    } else if (task->flags & TASK_RELEASING && !was_free) {
        cti_detach_timeline(world, task);
        outcome = CT_OUTCOME_SUCCESS;
    }
    Live *live = cti_live(world, task->live);
    if (live->flags & CAST_SHIELD_FELL && !live->in_edges) {
        live->flags &= (uint16_t)~CAST_SHIELD_FELL;
        cti_enforce_blocks(world, live->owner);
    }
    return was_free || outcome == CANCELLED ? SUSPENDED : outcome;
}

CT_INLINE int run_code(ct_world *world, Task *task, bool is_new) {
    task->state = TASK_RUNNING;
    int verdict = world->link ? cti_link_admits(world, task) : CT_OUTCOME_RUNNING;
    if (verdict != CT_OUTCOME_RUNNING) return verdict;
    /* Many a task has only one instruction, and needs no interpreter. */
    unsigned first = is_new && world->scratch.nesting < MAX_NESTING ? world->pack->code[task->pc].op : OP_END;
    if (first == OP_PLAY) return cti_play(world, task);
    if (first == OP_STAY) {
        task->state = TASK_STAYING, task->pc = 0;
        return SUSPENDED;
    }
    return cti_execute_task(world, task);
}

CT_INLINE int run_slice(ct_world *world, Task *task) {
    if (task->state != TASK_PLAYING) return run_code(world, task, false);
    task->state = TASK_RUNNING;
    return cti_fire_edges(world, task);
}

/* Whether the end of a slice is no concern of anything but the task itself. */
CT_INLINE bool only_waits(const ct_world *world, const Task *task, int result) {
    return result == SUSPENDED && !(task->flags & TASK_RELEASING) &&
           !(cti_live(world, task->live)->flags & CAST_SHIELD_FELL);
}

int cti_start(ct_world *world, Task *task) {
    cti_pin(task);
    if (world->pack->functions[task->code].flags & CT_FUNCTION_TAKES_BODY && cti_unit(world, task->unit)->tails)
        cti_begin_node(world, task);
    int outcome = SUSPENDED;
    if (task->state != TASK_CLOSED) {
        int result = run_code(world, task, true);
        if (!only_waits(world, task, result)) outcome = conclude(world, task, result);
    }
    cti_unpin(world, task);
    return outcome;
}

void cti_start_beside(ct_world *world, Task *task) {
    task->age = ++world->state->age;
    if (cti_is_dormant(world, task)) {
        task->state = TASK_WAITING;
        task->flags |= TASK_PARKED;
    } else {
        cti_start(world, task);
    }
}

CT_WITHIN void cti_start_quietly(ct_world *world, Task *root) {
    world->scratch.handlers++;
    cti_start(world, root);
    world->scratch.handlers--;
}

void cti_start_lasting(ct_world *world, const Live *live) {
    cti_pin(cti_root(world, live));
    cti_start_quietly(world, cti_root(world, live));
}

void cti_end_lasting(ct_world *world, uint32_t live, ct_reason reason) {
    if (!live) return;
    Task *root = cti_root(world, cti_live(world, live));
    cti_close(world, root, reason);
    cti_unpin(world, root);
}

/* Ends the slice of a pinned task, and unpins it. Returns its parent, pinned, if that is now to go on. */
CT_APART static Task *hand_over(ct_world *world, Task *task, int result) {
    Task *parent = task->flags & (TASK_CALLED | TASK_FORKED) && task->parent ? cti_task(world, task->parent) : NULL;
    bool led = (task->flags & TASK_LED) == TASK_LED, forked = task->flags & TASK_FORKED && !led;
    if (parent) cti_pin(parent);
    int outcome = result;
    bool only_ends = result >= 0 && parent && task->kind == TASK_CODE && task->references == 2 &&
                     task->state != TASK_CLOSED &&
                     !(task->child | task->hold | task->place | (task->flags & TASK_STEERED)) &&
                     !(cti_live(world, task->live)->flags & CAST_SHIELD_FELL);
    if (only_ends) {
        if (task->flags & TASK_TIMELINE)
            cti_timeline_closed(world, task, result ? CT_REASON_FINISHED : CT_REASON_FAILED);
        drop_leaf(world, task);
    } else {
        outcome = conclude(world, task, result);
        cti_unpin(world, task);
    }
    if (!parent) return NULL;
    if (outcome != SUSPENDED && forked && cti_count_fork(world, parent, outcome) && parent->state == TASK_JOINING)
        return parent;
    if (outcome != SUSPENDED && led && cti_tell_leader(world, parent, outcome)) return parent;
    if (outcome != SUSPENDED && !forked && !led && parent->state == TASK_CALLING) {
        parent->outcome = (uint8_t)outcome;
        return parent;
    }
    cti_unpin(world, parent);
    return NULL;
}

CT_INLINE void run_chain(ct_world *world, Task *task) {
    while (task) {
        int result = run_slice(world, task);
        if (only_waits(world, task, result)) {
            cti_unpin(world, task);
            return;
        }
        task = hand_over(world, task, result);
    }
}

CT_WITHIN void cti_resume(ct_world *world, Task *task) {
    if (cti_is_dormant(world, task)) {
        task->flags |= TASK_PARKED;
        return;
    }
    cti_pin(task);
    run_chain(world, task);
}

void cti_finish(ct_world *world, Task *task, int outcome) {
    cti_pin(task);
    Task *parent = hand_over(world, task, outcome);
    if (!parent) return;
    cti_resume(world, parent);
    cti_unpin(world, parent);
}
