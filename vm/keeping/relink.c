/* Makes a world of the records that were read from a save. It checks all that the rest of the VM takes for granted, and
 * builds the lists and counts that the save left out. Nothing here runs a script. */
#include "keeping.h"

#include <stdlib.h>

enum { LONGEST_OUTER_CHAIN = 4096 };

static bool is_root_task(const ct_world *world, const Task *task) {
    return cti_root(world, cti_live(world, task->live)) == task;
}

/* ---- Tasks ---- */

/* Its Live lasts as long as its root does, so the frames that keep a task's memory must lead there, and then end. */
static bool outers_are_sound(const ct_world *world, const Task *task) {
    const Task *root = cti_root(world, cti_live(world, task->live));
    bool meets_root = false;
    for (int count = 0; task->kind; task = cti_task(world, task->outer)) {
        if (++count > LONGEST_OUTER_CHAIN || cti_is_unit_timer(task)) return false;
        meets_root |= task == root;
    }
    return meets_root;
}

static bool frame_is_sound(const ct_world *world, const Task *task) {
    const FunctionRow *function = &world->pack->functions[task->code];
    const Task *outer = cti_task(world, task->outer);
    bool is_timeline = world->pack->scores[task->code].timeline, plays = task->flags & TASK_TIMELINE;
    if (task->code && !(function->flags & CT_FUNCTION_FRAME)) return false;
    if (function->outer && (!cti_is_frame(outer) || outer->code != function->outer)) return false;
    if (task->flags & (TASK_TIMELINE | TASK_STEERED) && !is_timeline) return false;
    if (task->flags & TASK_RELEASING && (!plays || is_root_task(world, task))) return false;
    if (task->flags & TASK_PARKED && task->kind != TASK_CODE) return false;
    return task->state == TASK_CLOSED || plays == (task->state == TASK_PLAYING);
}

static bool fits_its_parent(const ct_world *world, const Task *task) {
    const Task *parent = cti_task(world, task->parent);
    const Live *live = cti_live(world, task->live);
    if (!task->parent)
        return task->state == TASK_CLOSED || is_root_task(world, task) ||
               (task->kind == TASK_CODE && task->flags & TASK_TAIL);
    if (task->state == TASK_CLOSED || parent->state == TASK_CLOSED || parent->live != task->live ||
        parent->depth >= task->depth)
        return false;
    bool counts_forks = cti_is_frame(parent) && !world->pack->scores[parent->code].timeline;
    if (task->flags & TASK_LED && !((task->flags & TASK_LED) == TASK_FORKED ? counts_forks : cti_is_frame(parent)))
        return false;
    switch (task->kind) {
    case TASK_PULSE:
        return cti_is_frame(parent) && parent == cti_task(world, task->outer) && task->period > 0 &&
               cti_is_routine(world->pack, task->code, parent->code, 0, 0);
    case TASK_STACK: return task->parent == live->root && live->kind == LIVE_BUFF;
    case TASK_FLIGHT: return task->parent == live->root && live->kind == LIVE_PROJECTILE;
    default: return true;
    }
}

static bool task_is_sound(const ct_world *world, const Task *task) {
    const unsigned of_frames = TASK_TIMELINE | TASK_RELEASING | TASK_PARKED | TASK_IN_TAILS | TASK_TAIL;
    bool has_timer = task->kind != TASK_CLIP && task->kind != TASK_ACTION && task->kind != TASK_VISIT;
    if (!cti_is_frame(task) &&
        task->flags & (of_frames | (task->kind == TASK_CLIP ? 0 : TASK_STEERED) | (has_timer ? 0 : TASK_TIMED)))
        return false;
    if (cti_is_unit_timer(task)) return task->references && !task->parent && task->period >= 0;
    if (task->state == TASK_CLOSED && (task->hold || task->child)) return false;
    if (task->flags & TASK_IN_TAILS && (task->parent || !(task->flags & TASK_TAIL) || task->state == TASK_CLOSED))
        return false;
    if ((task->references != 0) != (task->parent || task->flags & TASK_IN_TAILS)) return false;
    if (task->kind == TASK_TIMED_ROOT && !is_root_task(world, task)) return false;
    if (cti_is_frame(task) ? !frame_is_sound(world, task)
                           : task->state != TASK_CLOSED && task->state != TASK_STAYING && task->state > TASK_WAITING)
        return false;
    return outers_are_sound(world, task) && fits_its_parent(world, task);
}

static bool link_clip(const ct_world *world, Task *clip) {
    const Task *timeline = cti_task(world, clip->outer);
    RowSpan entries = cti_entries_of(world->pack, cti_is_frame(timeline) ? timeline->code : 0);
    if (!entries.count) clip->pc = 0, clip->flags &= (uint16_t)~TASK_STEERED;
    if (clip->pc > entries.count || (clip->pc && clip->parent && clip->parent != clip->outer)) return false;
    if (clip->pc) clip->pc += entries.first - 1;
    cti_retain_unit(world, clip->count);
    return clip->due >= 0;
}

static bool link_tasks(ct_world *world) {
    EACH_RECORD (index, POOL_TASKS)
        if (!task_is_sound(world, cti_task(world, index))) return false;
    EACH_RECORD (index, POOL_TASKS) {
        Task *task = cti_task(world, index);
        task->references = task->state != TASK_CLOSED && !cti_is_unit_timer(task);
    }
    EACH_RECORD (index, POOL_TASKS) {
        Task *task = cti_task(world, index);
        if (task->outer) cti_pin(cti_task(world, task->outer));
        if (task->state != TASK_CLOSED && (task->kind == TASK_CLIP || task->flags & TASK_TIMELINE))
            task->flags |= TASK_OPEN;
        if (task->kind == TASK_CLIP && !link_clip(world, task)) return false;
    }
    return true;
}

/* ---- Live things and units ---- */

static bool link_live(ct_world *world, Live *live) {
    Task *root = cti_root(world, live);
    LiveKind kind = (LiveKind)live->kind;
    bool is_listed = live->in_edges, is_in_lists = kind == LIVE_CAST || kind == LIVE_BUFF || kind == LIVE_PART;
    bool is_timed = kind == LIVE_BUFF || cti_is_effect(live), is_over = root->state == TASK_CLOSED;
    bool needs_owner = kind == LIVE_CAST || kind == LIVE_BUFF || kind == LIVE_SKILL || kind == LIVE_TALENT;
    if (root->kind != (is_timed ? TASK_TIMED_ROOT : TASK_CODE) || cti_live(world, root->live) != live) return false;
    if ((is_in_lists && is_listed == is_over) || (needs_owner && !live->owner) || (root->outer && kind != LIVE_CAST))
        return false;
    live->in_edges = 0;
    if (is_over) live->flags |= LIVE_ENDED;
    if (is_listed && !is_in_lists) cti_pin(root);
    if (is_listed && kind == LIVE_BUFF) cti_tally_buff(world, live, 1);
    if (is_listed && kind == LIVE_UNIT && cti_unit(world, live->owner)->flags & UNIT_REMOVED) {
        live->flags |= UNIT_DISOWNED;
        return is_over && live->caster == live->owner;
    }
    cti_retain_unit(world, live->owner);
    cti_retain_unit(world, live->caster);
    return kind != LIVE_UNIT || live->caster == live->owner;
}

static bool link_unit(ct_world *world, uint32_t index) {
    Unit *unit = cti_unit(world, index);
    const Details *details = cti_details(world, index);
    bool is_removed = unit->flags & UNIT_REMOVED;
    unit->references += (uint32_t)!is_removed + ((unit->flags & UNIT_MOVING) != 0);
    for (const Task *timer = cti_task(world, unit->timers); timer->kind; timer = cti_task(world, timer->siblings.next))
        if (!cti_is_unit_timer(timer) || timer->unit != index) return false;
    for (const Task *tail = cti_task(world, unit->tails); tail->kind; tail = cti_task(world, tail->siblings.next))
        if (!(tail->flags & TASK_IN_TAILS) || tail->unit != index) return false;
    if (is_removed && (unit->flags & UNIT_ALIVE || details->skills || details->talents || details->parts)) return false;
    return cti_is_finite_vec(details->position) && cti_is_finite_vec(details->facing) && details->radius >= 0 &&
           cti_is_finite(details->clock_rate) && details->clock_rate >= 0;
}

/* ---- Holds and boxes, which join their lists from the oldest to the newest ---- */

static bool link_routine(ct_world *world, Hold *hold) {
    const ct_pack *pack = world->pack;
    Task *frame = cti_task(world, hold->task);
    Live *live = cti_live(world, hold->live);
    if (!cti_is_frame(frame)) return false;
    if (hold->kind == HOLD_HANDLER) {
        if (!cti_is_routine(pack, pack->handlers[hold->what].routine, frame->code, 0, 0)) return false;
        hold->key = pack->handlers[hold->what].event;
        bool for_one = cti_hears_one_unit(world, frame, hold->what);
        if (!for_one) hold->unit = 0;
        if (hold->unit || !for_one) cti_link_handler(world, hold);
    } else if (hold->kind == HOLD_MODIFIER) {
        const ModifierRow *row = &pack->modifiers[hold->what];
        if (!cti_is_routine(pack, row->routine, frame->code, 0, 1) ||
            !(pack->functions[row->routine].flags & CT_FUNCTION_QUIET))
            return false;
        if (hold->unit) cti_link_modifier(world, hold);
    } else if (hold->variety == CT_HOOK_STAND_IN) { /* its shape is checked where it is called */
        cti_append_hold(world, &world->state->stand_ins, hold);
    } else {
        Task *clip = cti_task(world, hold->key);
        if (!cti_is_routine(pack, hold->what, frame->code, 1, 0) || (clip->kind && clip->kind != TASK_CLIP))
            return false;
        if (hold->variety == CT_HOOK_REAPPLY) live->flags |= LIVE_HEARS_REAPPLY;
        if (hold->variety == CT_HOOK_UPDATE || hold->variety == CT_HOOK_MOVE) cti_run_on_steps(world, hold);
        if (hold->variety < CT_HOOK_HIT) return true;
        cti_pin(frame);
        if (clip->kind) cti_pin(clip);
        cti_append_hold(world, &cti_edit_extras(world, live)->hooks, hold);
    }
    return true;
}

static void push_hold(const ct_world *world, uint32_t *list, Hold *hold) {
    hold->next = *list;
    *list = cti_hold_index(world, hold);
}

static bool link_holder_of_unit(ct_world *world, Hold *hold) {
    Details *details = cti_details(world, hold->unit);
    if (!hold->unit || !cti_is_finite(hold->amount)) return false;
    cti_retain_unit(world, hold->unit);
    if (hold->kind == HOLD_POSE) {
        hold->what = cti_find_motion(world, hold->unit, hold->what);
        push_hold(world, &details->poses, hold);
    } else if (hold->variety) {
        details->reins = cti_hold_index(world, hold);
        hold->variety = 0;
    }
    return true;
}

static bool link_hold(ct_world *world, Hold *hold) {
    Live *live = cti_live(world, hold->live), *held = cti_live(world, cti_resolve(world, POOL_LIVES, hold->buff));
    switch (hold->kind) {
    case HOLD_MODIFIER:
    case HOLD_HANDLER:
    case HOLD_HOOK: return link_routine(world, hold);
    case HOLD_STATE:
        if (hold->unit) push_hold(world, &cti_unit(world, hold->unit)->states, hold);
        return true;
    case HOLD_GRANT:
    case HOLD_PART:
        if (held->kind) cti_edit_extras(world, held)->grants++;
        return !held->kind || held->kind == (hold->kind == HOLD_GRANT ? LIVE_BUFF : LIVE_PART);
    case HOLD_EFFECT: return !held->kind || cti_is_effect(held);
    case HOLD_SHIELD: return live->kind == LIVE_CAST && ++live->shields;
    case HOLD_BOX:
        return hold->what && cti_box(world, hold->what)->task == hold->task &&
               !cti_box(world, hold->what)->references++;
    case HOLD_REINS:
    case HOLD_POSE: return link_holder_of_unit(world, hold);
    case HOLD_PAUSE: {
        const Task *timeline = cti_task(world, cti_resolve(world, POOL_TASKS, hold->buff));
        if (!cti_has_transport(timeline)) hold->buff = 0;
        return true;
    }
    case HOLD_LOAN: {
        KnownSkill *known = cti_find_skill(world, hold->unit, hold->key);
        hold->key = 0;
        if (!known->level) return true;
        hold->buff = cti_handle(world, POOL_SKILLS, (uint32_t)(known - cti_known(world, 0)));
        cti_append_hold(world, &known->loans, hold);
        return true;
    }
    default: return true;
    }
}

static bool link_effect_box(ct_world *world, Box *box, bool is_held) {
    Live *live = cti_live_of_box(world, box);
    Extras *extras = cti_edit_extras(world, live);
    if (live->kind != (box->role == BOX_FIELD ? LIVE_FIELD : LIVE_PROJECTILE) || live->root != box->task || extras->box)
        return false;
    extras->box = cti_box_index(world, box);
    if (box->unit && is_held) {
        box->next = cti_details(world, box->unit)->fields;
        cti_details(world, box->unit)->fields = extras->box;
    }
    return is_held != ((live->flags & LIVE_ENDED) != 0) && (box->role == BOX_FIELD || !box->unit);
}

/* Its `references` so far say whether a hold has it. */
static bool link_box(ct_world *world, Box *box) {
    Task *frame = cti_task(world, box->task), *clip = cti_task(world, box->clip);
    const Box *memory = cti_box(world, box->memory);
    bool is_held = box->references, is_tested = box->role != BOX_HURT && box->role != BOX_GROUP;
    if (!frame->live || (clip->kind && clip->kind != TASK_CLIP) || !box->memory) return false;
    if (memory != box && (box->role != BOX_HIT || box->marks || memory->memory != box->memory ||
                          (memory->role != BOX_HIT && memory->role != BOX_GROUP)))
        return false;
    if (box->flags & (BOX_TESTED | BOX_DUE) && (!is_tested || (box->flags & BOX_TESTED && !is_held))) return false;
    if (box->role <= BOX_HURT && !box->unit) return false;
    if (!is_held) box->flags |= BOX_CLOSED;
    box->node = box->node ? cti_find_node(world, box->unit, box->node) : 0;
    cti_pin(frame);
    if (clip->kind) cti_pin(clip);
    cti_retain_unit(world, box->unit);
    cti_edit_extras(world, cti_live(world, frame->live))->boxes++;
    if (box->role == BOX_HURT && is_held) {
        box->next = cti_details(world, box->unit)->hurtboxes;
        cti_details(world, box->unit)->hurtboxes = cti_box_index(world, box);
    }
    return box->role < BOX_PROJECTILE || link_effect_box(world, box, is_held);
}

typedef struct Aged {
    uint64_t age;
    uint32_t index;
} Aged;

static int compare_ages(const void *left, const void *right) {
    const Aged *a = left, *b = right;
    return a->age != b->age ? (a->age > b->age) - (a->age < b->age) : (a->index > b->index) - (a->index < b->index);
}

static bool link_by_age(Stream *stream, PoolId pool) {
    ct_world *world = stream->world;
    Tray tray = {0};
    size_t count = 0;
    Aged *order = cti_add_to_tray(stream, &tray, world->state->pools[pool].high * sizeof *order);
    if (!order) return false;
    EACH_RECORD (index, pool)
        order[count++] = (Aged){pool == POOL_HOLDS ? cti_hold(world, index)->age : cti_box(world, index)->age, index};
    qsort(order, count, sizeof *order, compare_ages);
    bool is_sound = true;
    for (size_t i = 0; is_sound && i < count; i++)
        is_sound = pool == POOL_HOLDS ? link_hold(world, cti_hold(world, order[i].index))
                                      : link_box(world, cti_box(world, order[i].index));
    cti_free_tray(world, &tray);
    return is_sound;
}

static bool count_box_references(const ct_world *world) {
    EACH_RECORD (index, POOL_BOXES) {
        Box *box = cti_box(world, index);
        box->references += (box->flags & BOX_DUE) != 0;
        cti_box(world, box->memory)->references += box->memory != index;
    }
    EACH_RECORD (index, POOL_BOXES)
        if (!cti_box(world, index)->references) return false;
    EACH_RECORD (index, POOL_LIVES) {
        const Live *live = cti_live(world, index);
        if (cti_is_effect(live) && !(live->flags & LIVE_ENDED) && !cti_extras(world, live)->box) return false;
    }
    return true;
}

static bool link_all(Stream *stream) {
    ct_world *world = stream->world;
    if (!link_tasks(world)) return false;
    EACH_RECORD (index, POOL_LIVES)
        if (!link_live(world, cti_live(world, index))) return false;
    EACH_RECORD (index, POOL_UNITS)
        if (!link_unit(world, index)) return false;
    return link_by_age(stream, POOL_HOLDS) && link_by_age(stream, POOL_BOXES) && count_box_references(world);
}

/* What only a dropped hook or a dropped skill was keeping. */
static void free_the_unkept(ct_world *world) {
    EACH_RECORD (index, POOL_UNITS) cti_retain_unit(world, index);
    EACH_RECORD (index, POOL_TASKS) {
        Task *task = cti_task(world, index);
        if (cti_is_unit_timer(task) && !task->code)
            cti_drop_unit_timer(world, task);
        else if (!cti_is_unit_timer(task) && !task->references)
            cti_free_task(world, task);
    }
    EACH_RECORD (index, POOL_UNITS) {
        cti_measure_reach(world, index);
        cti_release_unit(world, index);
    }
}

void cti_relink(Stream *stream) {
    if (stream->result == CT_OK && cti_require(stream, link_all(stream))) free_the_unkept(stream->world);
}
