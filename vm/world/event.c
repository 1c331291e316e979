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

/* A unit's handlers are grouped by event. Those that scripts raise are the most frequent, and come first. */
static bool comes_before(const ct_world *world, const Hold *a, const Hold *b) {
    bool a_scripted = world->pack->scripted_events >> a->key % 64 & 1,
         b_scripted = world->pack->scripted_events >> b->key % 64 & 1;
    return a_scripted != b_scripted ? a_scripted : a->key != b->key ? a->key < b->key : hears_first(a, b);
}

static void survey_handlers(const ct_world *world, Unit *unit) {
    unit->heard = 0;
    for (Hold *hold = cti_hold(world, unit->handlers); hold->kind; hold = cti_hold(world, hold->next)) {
        unit->heard |= UINT64_C(1) << hold->key % 64;
        hold->flags = (uint8_t)(cti_hold(world, hold->next)->key == hold->key ? hold->flags | HOLD_HAS_PEER
                                                                              : hold->flags & ~HOLD_HAS_PEER);
    }
}

bool cti_hears_one_unit(const ct_world *world, const Task *task, uint32_t handler) {
    const HandlerRow *row = &world->pack->handlers[handler];
    const Live *live = cti_live(world, task->live);
    bool is_of_world = !live->owner && live->kind != LIVE_FIELD && live->kind != LIVE_PROJECTILE;
    return (row->audience == CT_HEAR_UNIT || (row->audience == CT_HEAR_OWNER && !is_of_world)) &&
           has_subject(world->pack, row->event);
}

void cti_link_handler(ct_world *world, Hold *hold) {
    uint32_t *link = list_of(world, hold);
    while (*link && comes_before(world, cti_hold(world, *link), hold)) link = &cti_hold(world, *link)->next;
    hold->next = *link;
    *link = cti_hold_index(world, hold);
    if (hold->unit)
        survey_handlers(world, cti_unit(world, hold->unit));
    else
        world->widely_heard |= UINT64_C(1) << hold->key % 64;
}

bool cti_add_handler(ct_world *world, Task *task, uint32_t handler, uint64_t unit, double priority) {
    bool for_one = cti_hears_one_unit(world, task, handler);
    uint32_t subject = for_one ? cti_resolve(world, POOL_UNITS, unit) : 0;
    if (for_one && !subject) return true;
    Hold *hold = cti_new_hold(world, task, HOLD_HANDLER, handler);
    if (!hold) return false;
    hold->key = world->pack->handlers[handler].event;
    hold->unit = subject;
    hold->priority = priority;
    cti_link_handler(world, hold);
    return true;
}

void cti_remove_handler(ct_world *world, Hold *hold) {
    cti_unlink_hold(world, list_of(world, hold), hold);
    if (hold->unit) survey_handlers(world, cti_unit(world, hold->unit));
}

static uint32_t first_for(const ct_world *world, uint32_t hold, uint32_t event) {
    while (hold && cti_hold(world, hold)->key != event) hold = cti_hold(world, hold)->next;
    return hold;
}

static uint32_t next_for_same(const Hold *hold) { return hold->flags & HOLD_HAS_PEER ? hold->next : 0; }

static bool anyone_hears(const ct_world *world, uint32_t event, const ct_value *fields) {
    return cti_may_be_handled(world, event, cti_unit(world, subject_of(world, event, fields)));
}

CT_INLINE bool wants(const ct_world *world, const Hold *hold, uint32_t subject) {
    const Task *task = cti_task(world, hold->task);
    if (hold->flags & HOLD_BUSY || task->state == TASK_CLOSED || cti_live(world, hold->live)->flags & BUFF_DORMANT)
        return false;
    uint32_t audience = world->pack->handlers[hold->what].audience;
    if (audience < CT_HEAR_ALLIES) return true;
    bool same_team = cti_details(world, subject)->team == cti_details(world, cti_live(world, hold->live)->owner)->team;
    return subject && same_team == (audience == CT_HEAR_ALLIES);
}

/* Pushes the handles of the handlers that were there at `age`, in the order in which they hear. */
static void list_handlers(ct_world *world, uint32_t event, uint32_t subject, uint64_t age) {
    uint32_t own = first_for(world, cti_unit(world, subject)->handlers, event), wide = world->listeners[event];
    while (own || wide) {
        bool own_first = own && (!wide || hears_first(cti_hold(world, own), cti_hold(world, wide)));
        uint32_t hold = own_first ? own : wide;
        if (own_first)
            own = next_for_same(cti_hold(world, own));
        else
            wide = cti_hold(world, wide)->next;
        if (cti_hold(world, hold)->age > age) continue;
        if (!cti_push_handle(world, POOL_HOLDS, hold)) return;
    }
}

CT_INLINE void call_handler(ct_world *world, Hold *hold) {
    uint32_t generation = hold->generation;
    hold->flags |= HOLD_BUSY;
    cti_call_handler(world, world->pack->handlers[hold->what].routine, cti_task(world, hold->task), (ct_value){0});
    if (hold->generation == generation) hold->flags &= (uint8_t)~HOLD_BUSY;
}

CT_APART static void call_handlers(ct_world *world, uint32_t event, uint32_t subject, uint64_t age) {
    Scratch *scratch = &world->scratch;
    ct_value *first = scratch->top;
    list_handlers(world, event, subject, age);
    for (const ct_value *handle = first, *end = scratch->top; handle < end; handle++) {
        uint32_t index = cti_resolve(world, POOL_HOLDS, handle->bits);
        if (!index || !wants(world, cti_hold(world, index), subject)) continue;
        if (--scratch->reserve < 0) {
            cti_fault(world, "a chain of events is too long, and was cut");
            break;
        }
        call_handler(world, cti_hold(world, index));
        if (world->pack->events[event].flags & CT_EVENT_IS_ASKED && scratch->event[scratch->event_cells - 1].bits)
            break;
    }
    scratch->top = first;
}

CT_INLINE void dispatch(ct_world *world, uint32_t event, ct_value *fields, uint64_t age) {
    Scratch *scratch = &world->scratch;
    uint32_t subject = subject_of(world, event, fields), outer_cells = scratch->event_cells;
    ct_value *outer_event = scratch->event;
    Hold *only = cti_hold(world, first_for(world, cti_unit(world, subject)->handlers, event));
    scratch->event = fields;
    scratch->event_cells = world->pack->event_widths[event];
    if (only->flags & HOLD_HAS_PEER || world->listeners[event] || --scratch->reserve < 0)
        call_handlers(world, event, subject, age);
    else if (only->kind && only->age <= age && wants(world, only, subject))
        call_handler(world, only);
    scratch->event = outer_event;
    scratch->event_cells = outer_cells;
}

void cti_ask(ct_world *world, uint32_t event, ct_value *fields) {
    cti_show(world, (Glimpse){GLIMPSE_ASKED, event, fields, NULL, world->scratch.context});
    if (anyone_hears(world, event, fields)) {
        Veil veil = world->link ? cti_draw_veil(world) : (Veil){0, 0};
        dispatch(world, event, fields, world->state->age);
        if (world->link) cti_lift_veil(world, veil);
    }
    cti_show(world, (Glimpse){GLIMPSE_ANSWERED, event, fields, NULL, world->scratch.context});
}

CT_APART static void report_notice(ct_world *world, uint32_t event, const Live *cause, const ct_value *fields,
                                   uint64_t number) {
    const Listener *listener = &world->outbox.listeners[CT_EVENT_NOTICE][event];
    ct_event *notice = cti_draft(world, listener, CT_EVENT_NOTICE, event, cause ? cause : cti_live(world, 0), fields,
                                 world->pack->event_widths[event]);
    notice->id = cti_mix(cti_mix(notice->id, event), number);
    if (has_subject(world->pack, event)) notice->unit = fields->unit;
    cti_post(world, listener, notice);
    cti_show(world, (Glimpse){GLIMPSE_NOTICE, event, fields, NULL, cause});
}

/* A notice that no running thing raised is counted by the unit that it is about, if there is one. */
CT_APART static uint64_t count_for_unit(ct_world *world, uint32_t event, const Live *cause, const ct_value *fields) {
    uint32_t unit = cause && cause->owner ? cause->owner : subject_of(world, event, fields);
    Details *details = cti_details(world, unit);
    return unit ? cti_mix(details->key, details->notices++) : world->state->inputs++;
}

void cti_emit(ct_world *world, uint32_t event, Live *cause, const ct_value *fields) {
    Scratch *scratch = &world->scratch;
    uint32_t cells = world->pack->event_widths[event];
    uint64_t number = cause && cause->root ? cause->events_raised++ : count_for_unit(world, event, cause, fields);
    if (world->link) cti_link_sees_notice(world, event, cause, fields);
    if (cti_listener(&world->outbox, CT_EVENT_NOTICE, event)) report_notice(world, event, cause, fields, number);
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
    cti_copy_cells(notice + NOTICE_HEAD, fields, cells);
    scratch->notices_written += NOTICE_HEAD + cells;
    scratch->unsettled = true;
}

static void deliver_notices(ct_world *world) {
    Scratch *scratch = &world->scratch;
    uint32_t chain = scratch->chain;
    while (scratch->notices_read < scratch->notices_written) {
        ct_value *notice = scratch->notices + scratch->notices_read;
        uint32_t event = (uint32_t)notice[NOTICE_EVENT].bits;
        scratch->notices_read += NOTICE_HEAD + world->pack->event_widths[event];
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
    world->scratch.chore_count++;
    world->scratch.unsettled = true;
}

static bool do_chore(ct_world *world, Chore chore, bool give_up) {
    UnitQueue *queue = &world->scratch.chores[chore];
    if (!queue->count) return false;
    world->scratch.chore_count--;
    uint32_t unit = queue->units[queue->first];
    queue->first = --queue->count ? (queue->first + 1) % world->capacities[POOL_UNITS] : 0;
    /* Pools are clamped in order, so one that follows another needs no second round. */
    if (chore == CHORE_CLAMP) cti_clamp_pools(world, unit);
    cti_unit(world, unit)->flags &= ~((uint32_t)UNIT_FIRST_CHORE << chore);
    if (chore == CHORE_BURY) cti_bury(world, unit);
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
        if (!scratch->chore_count && !state->timers.woken.first) break;
        busy = do_chore(world, CHORE_BURY, false) || (complete && do_chore(world, CHORE_CLAMP, false)) ||
               (outermost && (wake_next(world, patience < 0) || do_chore(world, CHORE_NEXT_CAST, patience < 0)));
    }
    scratch->draining = !outermost;
    scratch->unsettled = state->timers.woken.first || scratch->chore_count;
}
