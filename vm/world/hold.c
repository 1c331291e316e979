/* What scopes hold, how it is undone, and the hooks that run on exit and on each step. */
#include "../space/space.h"

Hold *cti_new_hold(ct_world *world, Task *task, HoldKind kind, uint32_t what) {
    uint32_t index = task->state == TASK_CLOSED ? 0 : cti_take(world, POOL_HOLDS);
    if (!index) return NULL;
    Hold *hold = cti_hold(world, index);
    hold->kind = (uint8_t)kind;
    hold->what = what;
    hold->task = cti_task_index(world, task);
    hold->live = task->live;
    hold->age = ++world->state->age;
    hold->older = task->hold;
    task->hold = index;
    return hold;
}

void cti_append_hold(ct_world *world, uint32_t *list, Hold *hold) {
    while (*list) list = &cti_hold(world, *list)->next;
    *list = cti_hold_index(world, hold);
}

void cti_unlink_hold(ct_world *world, uint32_t *list, const Hold *hold) {
    uint32_t index = cti_hold_index(world, hold);
    while (*list && *list != index) list = &cti_hold(world, *list)->next;
    if (*list) *list = hold->next;
}

static Chain *step_chain(ct_world *world, const Hold *hold) {
    return hold->kind == HOLD_HOOK && hold->variety == CT_HOOK_MOVE ? &world->state->movers : &world->state->updaters;
}

void cti_run_on_steps(ct_world *world, Hold *hold) {
    hold->flags |= HOLD_STEPS;
    cti_chain_append(step_chain(world, hold), STEP_LINKS(world), cti_hold_index(world, hold));
}

bool cti_add_hook(ct_world *world, Task *task, Hook hook, uint32_t routine) {
    Hold *hold = cti_new_hold(world, task, HOLD_HOOK, routine);
    if (!hold) return false;
    hold->variety = (uint16_t)hook;
    if (hook == CT_HOOK_REAPPLY) cti_live(world, task->live)->flags |= LIVE_HEARS_REAPPLY;
    if (hook == CT_HOOK_STAND_IN) cti_append_hold(world, &world->state->stand_ins, hold);
    if (hook >= CT_HOOK_HIT) cti_add_box_hook(world, hold);
    if (hook == CT_HOOK_UPDATE || hook == CT_HOOK_MOVE) cti_run_on_steps(world, hold);
    return true;
}

uint32_t cti_stand_in(const ct_world *world, uint32_t name, uint32_t flags, uint32_t parameters, uint32_t results) {
    uint32_t newest = 0;
    for (const Hold *hold = cti_hold(world, world->state->stand_ins); hold->kind; hold = cti_hold(world, hold->next)) {
        const FunctionRow *row = &world->pack->functions[hold->what];
        if (row->name == name && !row->outer && row->parameters == parameters && row->results == results &&
            (row->flags & (CT_FUNCTION_FRAME | CT_FUNCTION_QUIET)) == flags)
            newest = hold->what;
    }
    return newest;
}

static void end_held_effect(ct_world *world, const Hold *hold) {
    const Live *effect = cti_live(world, cti_resolve(world, POOL_LIVES, hold->buff));
    if (effect->kind) cti_close(world, cti_root(world, effect), CT_REASON_REMOVED);
}

static void undo(ct_world *world, Hold *hold, ct_reason reason) {
    Live *live = cti_live(world, cti_task(world, hold->task)->live);
    if (hold->flags & HOLD_STEPS)
        cti_chain_remove(step_chain(world, hold), STEP_LINKS(world), cti_hold_index(world, hold));
    switch (hold->kind) {
    case HOLD_MODIFIER: cti_remove_modifier(world, hold); break;
    case HOLD_STATE: cti_remove_state(world, hold); break;
    case HOLD_HANDLER: cti_remove_handler(world, hold); break;
    case HOLD_HOOK:
        if (hold->variety == CT_HOOK_STAND_IN) cti_unlink_hold(world, &world->state->stand_ins, hold);
        break;
    case HOLD_GRANT: cti_take_back_grant(world, hold); break;
    case HOLD_SHIELD:
        if (--live->shields == 0) live->flags |= CAST_SHIELD_FELL;
        break;
    case HOLD_BOX: cti_box_closed(world, cti_box(world, hold->what), reason); break;
    case HOLD_REINS: cti_drop_reins(world, hold); break;
    case HOLD_POSE: cti_drop_pose(world, hold); break;
    case HOLD_PAUSE: cti_let_timeline_go_on(world, hold, reason); break;
    case HOLD_EFFECT: end_held_effect(world, hold); break;
    case HOLD_LOAN: cti_take_back_loan(world, hold); break;
    case HOLD_PART: cti_let_go_of_part(world, hold); break;
    case HOLD_FOLLOWER: cti_rouse(world, cti_task(world, cti_resolve(world, POOL_TASKS, hold->buff))); break;
    default: break;
    }
}

CT_WITHIN void cti_undo_hold(ct_world *world, Hold *hold, ct_reason reason) {
    if (hold->kind == HOLD_HOOK && hold->variety >= CT_HOOK_HIT && cti_box_hook_lingers(world, hold, reason)) return;
    undo(world, hold, reason);
    cti_give_back(world, POOL_HOLDS, cti_hold_index(world, hold));
}

/* A buff can hold one that holds another, for as many as there is room. So that closing them does not recurse as far,
 * those that are deep in a chain wait until the one before is done. No script runs at such a depth. */
CT_RARE static void undo_deep_hold(ct_world *world, Hold *hold, ct_reason reason) {
    Scratch *scratch = &world->scratch;
    if (hold->kind != HOLD_EFFECT && !cti_is_gift(hold)) {
        cti_undo_hold(world, hold, reason);
        return;
    }
    hold->older = scratch->put_off;
    scratch->put_off = cti_hold_index(world, hold);
    if (scratch->undoes_chain) return;
    for (scratch->undoes_chain = true; scratch->put_off; cti_undo_hold(world, hold, reason)) {
        hold = cti_hold(world, scratch->put_off);
        scratch->put_off = hold->older;
    }
    scratch->undoes_chain = false;
}

/* Exit hooks run last, so that they find the world as it is without the scope. */
void cti_undo_holds(ct_world *world, Task *task, ct_reason reason) {
    for (uint32_t *link = &task->hold; *link;) {
        Hold *hold = cti_hold(world, *link);
        if (hold->kind == HOLD_HOOK && hold->variety == CT_HOOK_EXIT) {
            link = &hold->older;
            continue;
        }
        *link = hold->older;
        if (CT_LIKELY(world->scratch.nesting <= MAX_NESTING))
            cti_undo_hold(world, hold, reason);
        else
            undo_deep_hold(world, hold, reason);
    }
    while (task->hold) {
        uint32_t index = task->hold, routine = cti_hold(world, index)->what;
        task->hold = cti_hold(world, index)->older;
        cti_give_back(world, POOL_HOLDS, index);
        if (!(cti_live(world, task->live)->flags & BUFF_NEVER_ACTED))
            cti_call_handler(world, routine, task, (ct_value){.integer = reason});
    }
}

static bool can_run(const ct_world *world, uint32_t hold) {
    const Task *task = cti_task(world, cti_hold(world, hold)->task);
    return hold && task->state != TASK_CLOSED && !cti_is_dormant(world, task);
}

/* Lists newest first, children before their parent. */
static void list_hooks(ct_world *world, const Task *task, Hook hook) {
    for (uint32_t child = task->child; child; child = cti_task(world, child)->siblings.next)
        if (cti_task(world, child)->kind != TASK_CLIP) list_hooks(world, cti_task(world, child), hook);
    for (uint32_t hold = task->hold; hold; hold = cti_hold(world, hold)->older)
        if (cti_hold(world, hold)->kind == HOLD_HOOK && cti_hold(world, hold)->variety == hook)
            cti_push_handle(world, POOL_HOLDS, hold);
}

void cti_run_hooks(ct_world *world, Task *top, Hook hook, ct_value argument) {
    ct_value *first = world->scratch.top;
    list_hooks(world, top, hook);
    for (const ct_value *handle = world->scratch.top; handle != first;) {
        uint32_t index = cti_resolve(world, POOL_HOLDS, (--handle)->bits);
        const Hold *hold = cti_hold(world, index);
        if (can_run(world, index)) cti_call_handler(world, hold->what, cti_task(world, hold->task), argument);
    }
    world->scratch.top = first;
}

double cti_progress_around(const ct_world *world, const Task *task) {
    for (; task->kind; task = cti_task(world, task->parent)) {
        const Live *live = cti_live(world, task->live);
        const Flight *flight = &cti_effect_box(world, live)->flight;
        if (task->kind == TASK_CLIP) return cti_clip_progress(world, task);
        if (task->kind != TASK_TIMED_ROOT) continue;
        return live->kind != LIVE_PROJECTILE ? cti_buff_progress(world, live)
               : flight->length > 0          ? flight->flown / flight->length
                                             : 1;
    }
    return 0;
}

static void run_step(ct_world *world, Hold *hold) {
    Task *task = cti_task(world, hold->task);
    if (hold->kind == HOLD_MODIFIER) {
        cti_take_amount(world, hold);
        return;
    }
    double progress = cti_progress_around(world, task);
    const Task *clip = cti_clip_around(world, task);
    /* Movement comes before the instant's edges. The last update is left to the clip's end, so that there is one. */
    if (!clip->kind || progress != cti_final_progress(world, clip))
        cti_call_handler(world, hold->what, task, (ct_value){.num = progress});
}

void cti_run_steps(ct_world *world, const Chain *chain) {
    ct_value *first = world->scratch.top;
    for (uint32_t hold = chain->first; hold && cti_push_handle(world, POOL_HOLDS, hold);)
        hold = cti_hold(world, hold)->steps.next;
    for (const ct_value *handle = first, *end = world->scratch.top; handle < end; handle++) {
        uint32_t index = cti_resolve(world, POOL_HOLDS, handle->bits);
        if (!can_run(world, index) || cti_misses_step(world, cti_task(world, cti_hold(world, index)->task))) continue;
        cti_refuel(world);
        run_step(world, cti_hold(world, index));
        cti_settle(world, true);
    }
    world->scratch.top = first;
}
