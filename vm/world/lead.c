/* Frames that lead a task: they go on beside it, watch for its end, and may put another in its place. A state machine
 * leads its state so, and a reactive group its running branch. */
#include "runtime.h"

static bool is_led(const Task *task) { return (task->flags & TASK_LED) == TASK_LED && task->state != TASK_CLOSED; }

/* Siblings are newest first. */
static Task *led_before(const ct_world *world, const Task *frame, const Task *kept) {
    Task *task = cti_task(world, !kept ? frame->child : kept->parent ? kept->siblings.next : 0);
    while (task->kind && !is_led(task)) task = cti_task(world, task->siblings.next);
    return task->kind ? task : NULL;
}

void cti_drop_led(ct_world *world, Task *frame, const Task *kept, ct_reason reason) {
    for (Task *task; (task = led_before(world, frame, kept));) cti_close(world, task, reason);
    frame->flags &= (uint16_t)~TASK_DECIDED;
}

int cti_lead(ct_world *world, Task *frame, Task *led) {
    led->flags |= TASK_LED;
    led->age = ++world->state->age;
    cti_pin(led);
    int outcome = cti_start(world, led);
    if (outcome == SUSPENDED && is_led(led)) cti_drop_led(world, frame, led, CT_REASON_ABANDONED);
    /* What the older one did as it closed may have ended this one. */
    if (outcome == SUSPENDED && led->state == TASK_CLOSED && frame->flags & TASK_DECIDED) {
        frame->flags &= (uint16_t)~TASK_DECIDED;
        outcome = frame->outcome;
    }
    cti_unpin(world, led);
    return outcome == SUSPENDED ? CT_OUTCOME_RUNNING : outcome;
}

bool cti_tell_leader(ct_world *world, Task *frame, int outcome) {
    if (frame->state == TASK_WATCHING)
        cti_unschedule(world, frame);
    else if (frame->state != TASK_WAITING) /* one that is roused finds the outcome as it goes on */
        frame->flags |= TASK_DECIDED;
    frame->outcome = (uint8_t)outcome;
    return frame->state == TASK_WATCHING;
}

static bool has_flag(const ct_world *world, const Task *task, uint32_t flag) {
    return task->kind == TASK_CODE && world->pack->functions[task->code].flags & flag;
}

/* The parent of a branch, or of a fork that a later one may beat, can end at once although the task waits. */
static bool holds_up_parent(const ct_world *world, const Task *task) {
    return task->parent && (task->flags & TASK_CALLED || has_flag(world, task, CT_FUNCTION_HOLDS_UP));
}

void cti_take_over(ct_world *world, Task *task) {
    while (holds_up_parent(world, task)) {
        Task *frame = cti_task(world, task->parent);
        if (is_led(task) && has_flag(world, frame, CT_FUNCTION_REACTIVE) && world->pack->functions[frame->code].slots &&
            (led_before(world, frame, task) || frame->flags & TASK_DECIDED)) {
            cti_slots(world, frame)->bits = 0;
            cti_pin(frame), cti_pin(task);
            cti_drop_led(world, frame, task, CT_REASON_ABANDONED);
            bool goes_on = frame->state != TASK_CLOSED;
            cti_unpin(world, task), cti_unpin(world, frame);
            if (!goes_on) return;
        }
        task = frame;
    }
}

void cti_rouse(ct_world *world, Task *frame) {
    if (frame->kind != TASK_CODE || (frame->state != TASK_SLEEPING && frame->state != TASK_WATCHING)) return;
    cti_unschedule(world, frame);
    frame->state = TASK_WAITING;
    cti_wake(world, frame);
}
