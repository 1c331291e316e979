/* The natives that machines, trees and triggers are made with, and those of parts and families. */
#include "natives.h"

/* ---- Tasks ---- */

NATIVE(take_over) { cti_take_over(call->world, call->frame); }

NATIVE(drop_led) {
    cti_drop_led(call->world, call->frame, NULL, call->in->bits ? CT_REASON_REPLACED : CT_REASON_ABANDONED);
}

/* A script can name only a frame of its own Live that nothing waits for. */
static Task *task_in(const NativeCall *call) {
    Task *task = cti_task(call->world, cti_resolve(call->world, POOL_TASKS, call->in->bits));
    bool is_its_own = task->kind == TASK_CODE && task->parent && !(task->flags & TASK_LED) &&
                      cti_live(call->world, task->live) == call->context;
    return is_its_own && task->state != TASK_CLOSED ? task : NULL;
}

GETTER(this_task, bits, cti_handle(call->world, POOL_TASKS, cti_task_index(call->world, call->frame)))
GETTER(task_runs, bits, task_in(call) != NULL)

NATIVE(end_task) {
    if (task_in(call)) cti_close(call->world, task_in(call), CT_REASON_REPLACED);
}

/* The running frame is woken when that task ends, if it has not. */
NATIVE(follow_task) {
    Task *leader = task_in(call);
    Hold *hold = leader ? cti_new_hold(call->world, leader, HOLD_FOLLOWER, 0) : NULL;
    if (hold) hold->buff = cti_handle(call->world, POOL_TASKS, cti_task_index(call->world, call->frame));
    call->failed = leader && !hold;
    call->out->bits = hold != NULL;
}

NATIVE(was_carried) {
    const Scratch *scratch = &call->world->scratch;
    call->out->bits = call->frame == scratch->restarting &&
                      call->in->bits < call->world->pack->functions[call->frame->code].slots &&
                      cti_slots(call->world, call->frame)[call->in->bits].bits != CT_UNSET;
}

/* Not 0 while a reload restarts the running thing. For a machine, it is the state that it was in. */
NATIVE(resumed) {
    const Live *live = call->context;
    bool is_restarting = call->world->scratch.restarting == cti_root(call->world, live);
    call->out->bits = !is_restarting                                  ? 0
                      : live->kind == LIVE_PART && live->former_state ? live->former_state
                                                                      : UINT32_MAX;
}

/* ---- Parts ---- */

static Live *part_in(const NativeCall *call) {
    bool is_gone = call->in->bits && !unit_in(call, 0);
    return cti_find_part(call->world, unit_in(call, 0), is_gone ? 0 : id_in(call, 1, CT_TABLE_PARTS));
}

GETTER(find_part, bits, cti_live_value(call->world, part_in(call)).bits)
GETTER(part_enabled, bits, (live_in(call, LIVE_PART)->flags & PART_ENABLED) != 0)

NATIVE(hold_part) {
    call->failed = !cti_hold_part(call->world, call->frame, live_in(call, LIVE_PART), call->in[1].bits);
}

NATIVE(detach) {
    const Live *part = part_in(call);
    call->out->bits = part->kind != LIVE_NONE;
    if (part->kind) cti_close(call->world, cti_root(call->world, part), CT_REASON_REMOVED);
}

NATIVE(enable) {
    Live *part = part_in(call);
    bool enabled = call->in[2].bits;
    call->out->bits = part->kind != LIVE_NONE;
    cti_enable(call->world, part, enabled);
}

/* ---- Families ---- */

GETTER(parent, bits, UNIT_HANDLE(details_at(call, 0)->parent))

NATIVE(set_parent) {
    uint32_t unit = unit_in(call, 0), parent = unit_in(call, 1);
    bool both_present = unit && !((unit_at(call, 0)->flags | unit_at(call, 1)->flags) & UNIT_REMOVED);
    if (both_present && !cti_set_parent(call->world, unit, parent))
        fail_native(call, "a unit cannot be its own ancestor");
}

NATIVE(children) {
    ct_value *list = cti_begin_list(call);
    for (uint32_t child = details_at(call, 0)->children.first; child && !call->failed;
         child = cti_details(call->world, child)->siblings.next)
        call->failed = !cti_push_handle(call->world, POOL_UNITS, child);
    cti_end_list(call, list);
}
