/* Events inside the world: handlers, the queue of notices, and the work that waits for an operation to complete. */
#include "runtime.h"

/* A queued notice is these cells, and then its fields. */
enum { NOTICE_EVENT, NOTICE_CHAIN, NOTICE_AGE, NOTICE_HEAD };

static bool hears_first(const Hold *a, const Hold *b) {
    return a->priority != b->priority ? a->priority > b->priority : a->age < b->age;
}

static bool has_subject(const ct_pack *pack, uint32_t event) {
    return pack->events[event].flags & CT_EVENT_HAS_SUBJECT;
}

static uint32_t subject_of(const ct_world *world, uint32_t event, const ct_value *fields) {
    return has_subject(world->pack, event) ? cti_resolve(world, POOL_UNITS, fields->bits) : 0;
}

/* A handler for one unit's events is in that unit's list, and any other in its event's. */
static uint32_t *list_of(const ct_world *world, const Hold *hold) {
    return hold->unit ? &cti_unit(world, hold->unit)->handlers : &world->listeners[hold->key];
}

bool cti_add_handler(ct_world *world, Task *task, uint32_t handler, uint64_t unit, double priority) {
    const HandlerRow *row = &world->pack->handlers[handler];
    bool for_one = row->audience == CT_HEAR_UNIT && has_subject(world->pack, row->event);
    uint32_t subject = for_one ? cti_resolve(world, POOL_UNITS, unit) : 0;
    if (for_one && !subject) return true;
    Hold *hold = cti_new_hold(world, task, HOLD_HANDLER, handler);
    if (!hold) return false;
    hold->key = row->event;
    hold->unit = subject;
    hold->priority = priority;
    uint32_t *link = list_of(world, hold);
    while (*link && hears_first(cti_hold(world, *link), hold)) link = &cti_hold(world, *link)->next;
    hold->next = *link;
    *link = cti_hold_index(world, hold);
    if (subject) cti_unit(world, subject)->heard |= UINT64_C(1) << row->event % 64;
    return true;
}

void cti_remove_handler(ct_world *world, Hold *hold) {
    cti_unlink_hold(world, list_of(world, hold), hold);
    if (!hold->unit) return;
    Unit *unit = cti_unit(world, hold->unit);
    unit->heard = 0;
    for (const Hold *other = cti_hold(world, unit->handlers); other->kind; other = cti_hold(world, other->next))
        unit->heard |= UINT64_C(1) << other->key % 64;
}

static uint32_t next_for(const ct_world *world, uint32_t hold, uint32_t event) {
    while (hold && cti_hold(world, hold)->key != event) hold = cti_hold(world, hold)->next;
    return hold;
}

static bool anyone_hears(const ct_world *world, uint32_t event, const ct_value *fields) {
    return cti_may_be_handled(world, event, subject_of(world, event, fields));
}

static bool wants(const ct_world *world, const Hold *hold, uint32_t subject) {
    const Task *task = cti_task(world, hold->task);
    if (hold->flags & HOLD_BUSY || task->state == TASK_CLOSED || cti_is_dormant(world, task)) return false;
    uint32_t audience = world->pack->handlers[hold->what].audience;
    if (audience < CT_HEAR_ALLIES) return true;
    bool same_team = cti_unit(world, subject)->team == cti_unit(world, task->unit)->team;
    return subject && same_team == (audience == CT_HEAR_ALLIES);
}

/* Pushes the handles of the handlers that were there at `age`, in the order in which they hear. */
static void list_handlers(ct_world *world, uint32_t event, uint32_t subject, uint64_t age) {
    uint32_t own = next_for(world, cti_unit(world, subject)->handlers, event), wide = world->listeners[event];
    while (own || wide) {
        bool own_first = own && (!wide || hears_first(cti_hold(world, own), cti_hold(world, wide)));
        uint32_t hold = own_first ? own : wide;
        if (own_first)
            own = next_for(world, cti_hold(world, own)->next, event);
        else
            wide = cti_hold(world, wide)->next;
        if (cti_hold(world, hold)->age > age) continue;
        ct_value *cell = cti_push(world, 1);
        if (!cell) return;
        cell->bits = cti_handle(world, POOL_HOLDS, hold);
    }
}

static void dispatch(ct_world *world, uint32_t event, ct_value *fields, uint64_t age) {
    Scratch *scratch = &world->scratch;
    const EventRow *row = &world->pack->events[event];
    uint32_t subject = subject_of(world, event, fields), outer_cells = scratch->event_cells;
    ct_value *first = scratch->top, *outer_event = scratch->event;
    list_handlers(world, event, subject, age);
    scratch->event = fields;
    scratch->event_cells = cti_width(world->pack, row->type);
    for (const ct_value *handle = first, *end = scratch->top; handle < end; handle++) {
        uint32_t index = cti_resolve(world, POOL_HOLDS, handle->bits);
        Hold *hold = cti_hold(world, index);
        if (!index || !wants(world, hold, subject)) continue;
        if (--scratch->reserve < 0) {
            cti_fault(world, "a chain of events is too long, and was cut");
            break;
        }
        hold->flags |= HOLD_BUSY;
        cti_call_handler(world, world->pack->handlers[hold->what].routine, cti_task(world, hold->task), (ct_value){0});
        if (cti_resolve(world, POOL_HOLDS, handle->bits)) hold->flags &= (uint8_t)~HOLD_BUSY;
        if (row->flags & CT_EVENT_IS_ASKED && fields[scratch->event_cells - 1].bits) break;
    }
    scratch->event = outer_event;
    scratch->event_cells = outer_cells;
    scratch->top = first;
}

void cti_ask(ct_world *world, uint32_t event, ct_value *fields) {
    if (anyone_hears(world, event, fields)) dispatch(world, event, fields, world->state->age);
}

void cti_emit(ct_world *world, uint32_t event, Live *cause, const ct_value *fields) {
    Scratch *scratch = &world->scratch;
    uint32_t cells = cti_width(world->pack, world->pack->events[event].type);
    uint64_t number = cti_count_event(world, cause);
    const Listener *listener = cti_listener(&world->outbox, CT_EVENT_NOTICE, event);
    if (listener) {
        ct_event notice = cti_describe(world, CT_EVENT_NOTICE, event, cause);
        notice.id = cti_mix(cti_mix(notice.id, event), number);
        if (has_subject(world->pack, event)) notice.unit = fields->unit;
        notice.data = fields;
        notice.data_size = cells * sizeof *fields;
        cti_record(world, listener, event, &notice);
    }
    if (!anyone_hears(world, event, fields)) return;
    if (scratch->chain >= MAX_CHAIN || NOTICE_HEAD + cells > scratch->notices_capacity - scratch->notices_written) {
        if (!scratch->chain_cut) cti_fault(world, "a chain of events is too long, and was cut");
        scratch->chain_cut = true;
        return;
    }
    ct_value *notice = scratch->notices + scratch->notices_written;
    notice[NOTICE_EVENT].bits = event;
    notice[NOTICE_CHAIN].bits = scratch->chain + 1;
    notice[NOTICE_AGE].bits = world->state->age;
    for (uint32_t i = 0; i < cells; i++) notice[NOTICE_HEAD + i] = fields[i];
    scratch->notices_written += NOTICE_HEAD + cells;
    scratch->unsettled = true;
}

static void deliver_notices(ct_world *world) {
    Scratch *scratch = &world->scratch;
    uint32_t chain = scratch->chain;
    while (scratch->notices_read < scratch->notices_written) {
        ct_value *notice = scratch->notices + scratch->notices_read;
        uint32_t event = (uint32_t)notice[NOTICE_EVENT].bits;
        scratch->notices_read += NOTICE_HEAD + cti_width(world->pack, world->pack->events[event].type);
        scratch->chain = (uint32_t)notice[NOTICE_CHAIN].bits;
        dispatch(world, event, notice + NOTICE_HEAD, notice[NOTICE_AGE].bits);
    }
    scratch->notices_read = scratch->notices_written = 0;
    scratch->chain = chain;
    scratch->chain_cut = false;
}

void cti_add_chore(ct_world *world, uint32_t unit, Chore chore) {
    UnitQueue *queue = &world->scratch.chores[chore];
    uint32_t *flags = &cti_unit(world, unit)->flags, flag = (uint32_t)UNIT_FIRST_CHORE << chore;
    if (*flags & flag) return;
    *flags |= flag;
    cti_retain_unit(world, unit);
    queue->units[(queue->first + queue->count++) % world->capacities[POOL_UNITS]] = unit;
    world->scratch.unsettled = true;
}

static bool do_chore(ct_world *world, Chore chore, bool give_up) {
    UnitQueue *queue = &world->scratch.chores[chore];
    if (!queue->count) return false;
    uint32_t unit = queue->units[queue->first];
    queue->first = --queue->count ? (queue->first + 1) % world->capacities[POOL_UNITS] : 0;
    cti_unit(world, unit)->flags &= ~((uint32_t)UNIT_FIRST_CHORE << chore);
    if (chore == CHORE_BURY) cti_bury(world, unit);
    if (chore == CHORE_CLAMP) cti_clamp_pools(world, unit);
    if (chore == CHORE_NEXT_CAST) cti_start_queued(world, unit, give_up);
    cti_release_unit(world, unit);
    return true;
}

static bool wake_next(ct_world *world, bool give_up) {
    if (!world->state->timers.woken.first) return false;
    Task *task = cti_task(world, world->state->timers.woken.first);
    cti_clear_timer(world, task);
    if (!give_up) {
        cti_fire_timer(world, task);
        return true;
    }
    cti_fault(world, "tasks keep waking each other without time passing");
    cti_finish(world, task, FAULTED);
    return true;
}

void cti_settle_pending(ct_world *world, bool complete) {
    Scratch *scratch = &world->scratch;
    const WorldState *state = world->state;
    /* Tasks that are woken from here settle too, but leave further wakes to this loop, so the C stack stays flat. */
    bool outermost = !scratch->draining;
    int64_t patience = 4096 + 4 * ((int64_t)state->pools[POOL_TASKS].used + state->pools[POOL_UNITS].used);
    scratch->draining = true;
    for (bool busy = true; busy; patience--) {
        if (scratch->notices_written) deliver_notices(world);
        busy = do_chore(world, CHORE_BURY, false) || (complete && do_chore(world, CHORE_CLAMP, false)) ||
               (outermost && (wake_next(world, patience < 0) || do_chore(world, CHORE_NEXT_CAST, patience < 0)));
    }
    scratch->draining = !outermost;
    scratch->unsettled =
        state->timers.woken.first || scratch->chores[CHORE_CLAMP].count || scratch->chores[CHORE_NEXT_CAST].count;
}
