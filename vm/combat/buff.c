/* Applying, stacking and removing buffs. */
#include "../world/runtime.h"

static const BuffRow *row_of(const ct_world *world, const Live *buff) { return &world->pack->buffs[buff->definition]; }

static ct_value *arguments_of(const ct_world *world, const Live *buff) {
    return cti_slots(world, cti_root(world, buff)) + world->pack->whole.tag_cells;
}

CT_INLINE bool evaluate(ct_world *world, uint32_t formula, Live *buff, const ct_value *arguments, ct_value *value) {
    return cti_evaluate(world, formula, cti_task(world, 0), buff, arguments, value);
}

CT_WITHIN uint32_t cti_max_stacks(ct_world *world, Live *buff) {
    if (world->pack->buff_plans[buff->definition].max_stacks)
        return world->pack->buff_plans[buff->definition].max_stacks;
    ct_value most = {.num = 1};
    uint32_t formula = row_of(world, buff)->max_stacks;
    evaluate(world, formula, buff, world->pack->functions[formula].parameters ? arguments_of(world, buff) : NULL,
             &most);
    return most.num >= 1 ? cti_whole(most.num, INT32_MAX) : 1;
}

ct_time cti_own_duration(ct_world *world, Live *buff, ct_time otherwise) {
    ct_value duration = {.time = otherwise};
    evaluate(world, row_of(world, buff)->duration, buff, arguments_of(world, buff), &duration);
    return duration.time;
}

CT_INLINE void announce(ct_world *world, Role role, Live *buff) {
    if (!cti_is_wanted(world, world->pack->roles[role], cti_unit(world, buff->owner)->heard, buff)) return;
    const ct_value fields[] = {cti_unit_value(world, buff->owner),
                               {.bits = buff->definition},
                               cti_live_value(world, buff),
                               cti_unit_value(world, buff->caster),
                               {.num = buff->stacks}};
    cti_emit_role(world, role, buff, fields);
}

CT_WITHIN void cti_stacks_changed(ct_world *world, Live *buff) {
    if (buff->flags & LIVE_HAS_MODIFIERS) cti_take_amounts_below(world, cti_root(world, buff));
    announce(world, CT_ROLE_BUFF_CHANGED, buff);
}

CT_WITHIN void cti_tally_buff(ct_world *world, const Live *buff, int change) {
    uint8_t *count = &cti_unit(world, buff->owner)->buff_tallies[buff->definition % BUFF_TALLIES];
    if (*count < UINT8_MAX) *count = (uint8_t)(*count + change);
}

/* The instance that an application adds to, or NULL. */
CT_INLINE Live *find_instance(const ct_world *world, const Application *application) {
    uint32_t instances = world->pack->buffs[application->buff].instances;
    if (instances != CT_INSTANCES_ONE && instances != CT_PER_SOURCE) return NULL;
    for (Live *buff = cti_live(world, cti_buffs_if_any(world, application->unit, application->buff)); buff->kind;
         buff = cti_live(world, buff->next))
        if (buff->definition == application->buff &&
            (instances == CT_INSTANCES_ONE || buff->caster == application->source))
            return buff;
    return NULL;
}

static void grant(ct_world *world, Task *holder, Live *buff, uint32_t stacks) {
    Hold *hold = cti_new_hold(world, holder, HOLD_GRANT, stacks);
    if (!hold) return;
    hold->buff = cti_live_value(world, buff).bits;
    cti_edit_extras(world, buff)->grants++;
}

void cti_take_back_grant(ct_world *world, const Hold *hold) {
    Live *buff = cti_live(world, cti_resolve(world, POOL_LIVES, hold->buff));
    if (!buff->kind || buff->flags & LIVE_ENDED) return;
    if (--cti_edit_extras(world, buff)->grants == 0 && buff->flags & BUFF_ONLY_HELD) {
        cti_close(world, cti_root(world, buff), CT_REASON_REMOVED);
    } else if (hold->what && buff->stacks > 1) {
        cti_will_change(world, buff->owner, ASPECT_BUFFS);
        buff->stacks = buff->stacks > hold->what ? buff->stacks - hold->what : 1;
        cti_stacks_changed(world, buff);
    }
}

CT_INLINE void take_strength(ct_world *world, Live *buff) {
    ct_value strength = {0};
    if (!row_of(world, buff)->strength) return;
    evaluate(world, row_of(world, buff)->strength, buff, arguments_of(world, buff), &strength);
    cti_edit_extras(world, buff)->strength = strength.num;
}

/* Passes a level on to what nothing but this holder keeps going, and pushes their handles. */
static void pass_level_on(ct_world *world, const Live *holder) {
    Task *root = cti_root(world, holder);
    for (Task *task = root; task; task = cti_next_below(world, root, task))
        for (const Hold *hold = cti_hold(world, task->hold); hold->kind; hold = cti_hold(world, hold->older)) {
            if (hold->kind != HOLD_GRANT && hold->kind != HOLD_EFFECT) continue;
            uint32_t index = cti_resolve(world, POOL_LIVES, hold->buff);
            Live *held = cti_live(world, index);
            if (!index || held->flags & LIVE_ENDED || held->level == holder->level) continue;
            if (hold->kind == HOLD_GRANT && !(held->flags & BUFF_ONLY_HELD && cti_extras(world, held)->grants == 1))
                continue;
            held->level = holder->level;
            cti_push_handle(world, POOL_LIVES, index);
        }
    cti_take_amounts_below(world, root);
}

void cti_change_level(ct_world *world, Live *holder, uint32_t level) {
    ct_value *first = world->scratch.top;
    holder->level = level;
    pass_level_on(world, holder);
    for (const ct_value *handle = first; handle < world->scratch.top; handle++) {
        Live *held = cti_live(world, cti_resolve(world, POOL_LIVES, handle->bits));
        if (!held->kind || held->flags & LIVE_ENDED) continue;
        pass_level_on(world, held);
        if (held->kind != LIVE_BUFF || !row_of(world, held)->strength) continue;
        take_strength(world, held);
        cti_review_buffs(world, held->owner);
    }
    world->scratch.top = first;
}

/* Gives an instance what an application brings. */
CT_INLINE void absorb(ct_world *world, Live *buff, const Application *application, bool is_new) {
    uint32_t cells = world->pack->buff_plans[buff->definition].cells;
    if (cells) memmove(arguments_of(world, buff), application->arguments, cells * sizeof(ct_value));
    uint32_t most = cti_max_stacks(world, buff), room = most > buff->stacks ? most - buff->stacks : 0;
    uint32_t added = application->stacks < room ? application->stacks : room;
    buff->stacks += added;
    take_strength(world, buff);
    if (application->holder) {
        if (is_new) buff->flags |= BUFF_ONLY_HELD;
        grant(world, application->holder, buff, added);
    } else {
        cti_time_buff(world, buff, application->duration, application->stacks, added,
                      is_new || buff->flags & BUFF_ONLY_HELD);
        buff->flags &= (uint16_t)~BUFF_ONLY_HELD;
    }
}

static bool needs_review(const ct_world *world, const Live *buff) {
    return world->pack->buff_plans[buff->definition].needs_review;
}

/* Credits an instance to an application. */
CT_INLINE void credit(const ct_world *world, Live *buff, const Application *application) {
    const Live *cause = application->cause ? application->cause : cti_live(world, 0);
    buff->caster = application->source;
    buff->level = application->level ? application->level : 1;
    buff->skill = cause->skill;
    buff->cast = cti_cast_behind(world, cause);
    if (buff->root && (application->pierced || buff->flags & LIVE_HAS_EXTRAS))
        cti_edit_extras(world, buff)->pierced = application->pierced;
}

CT_INLINE void reapply(ct_world *world, Live *buff, const Application *application) {
    Task *root = cti_root(world, buff);
    uint32_t former = buff->caster;
    credit(world, buff, application);
    if (former != buff->caster) {
        cti_retain_unit(world, buff->caster);
        cti_release_unit(world, former);
    }
    absorb(world, buff, application, false);
    cti_tell_link(world, NEWS_REAPPLIED, root->live, 0);
    if (row_of(world, buff)->flags & CT_BUFF_RESTART_BEAT) cti_restart_beat(world, buff);
    cti_stacks_changed(world, buff);
    if (needs_review(world, buff)) cti_review_buffs(world, buff->owner);
    if (root->state != TASK_CLOSED && buff->flags & LIVE_HEARS_REAPPLY)
        cti_run_hooks(world, root, CT_HOOK_REAPPLY, (ct_value){0});
}

static void put_on_unit(ct_world *world, Live *buff) {
    const BuffRow *row = row_of(world, buff);
    Task *root = cti_root(world, buff);
    for (uint32_t i = 0; i < row->tags.count; i++)
        cti_slots(world, root)[i] = world->pack->constants[row->tags.first + i];
    if (row->flags & CT_BUFF_UNIT_CLOCK) root->flags |= TASK_ON_UNIT_CLOCK;
    cti_link_live(world, &cti_unit(world, buff->owner)->buffs, buff);
    cti_tally_buff(world, buff, 1);
}

static void begin_acting(ct_world *world, Live *buff) {
    Task *root = cti_root(world, buff);
    RowSpan states = row_of(world, buff)->states;
    for (uint32_t i = 0; i < states.count; i++)
        cti_link_state(world, root, buff->owner, world->pack->lists[states.first + i].item);
    announce(world, CT_ROLE_BUFF_ADDED, buff);
    buff->flags |= BUFF_NEVER_ACTED;
    if (needs_review(world, buff)) cti_review_buffs(world, buff->owner);
    if (!(buff->flags & BUFF_DORMANT)) buff->flags &= (uint16_t)~BUFF_NEVER_ACTED;
    if (world->pack->buff_plans[buff->definition].traits & STATE_BLOCKS) cti_enforce_blocks(world, buff->owner);
    cti_start_quietly(world, root);
}

CT_INLINE void add(ct_world *world, Live *buff, const Application *application) {
    Task *root = cti_root(world, buff);
    put_on_unit(world, buff);
    absorb(world, buff, application, true);
    cti_tell_link(world, NEWS_BEGAN, root->live, 0);
    begin_acting(world, buff);
    if (application->holder && !cti_extras(world, buff)->grants)
        cti_close(world, root, CT_REASON_REMOVED); /* its holder closed meanwhile */
}

Live *cti_copy_buff(ct_world *world, Live *buff, const Application *application, double strength) {
    if (!buff->kind) {
        buff = cti_begin_live(world, LIVE_BUFF, application->unit, 0, world->pack->buffs[application->buff].body);
        if (!buff) return NULL;
        buff->definition = application->buff;
        put_on_unit(world, buff);
    }
    uint32_t former = buff->caster;
    credit(world, buff, application);
    cti_retain_unit(world, buff->caster);
    cti_release_unit(world, former);
    cti_copy_cells(arguments_of(world, buff), application->arguments, world->pack->buff_plans[buff->definition].cells);
    buff->stacks = application->stacks;
    if (row_of(world, buff)->strength) cti_edit_extras(world, buff)->strength = strength;
    return buff;
}

void cti_start_copied_buff(ct_world *world, Live *buff, bool is_new, bool is_reapplied) {
    if (is_new) {
        begin_acting(world, buff);
        return;
    }
    if (is_reapplied && row_of(world, buff)->flags & CT_BUFF_RESTART_BEAT) cti_restart_beat(world, buff);
    cti_stacks_changed(world, buff);
    if (needs_review(world, buff)) cti_review_buffs(world, buff->owner);
    if (is_reapplied && !(buff->flags & LIVE_ENDED))
        cti_run_hooks(world, cti_root(world, buff), CT_HOOK_REAPPLY, (ct_value){0});
}

/* The functions below that are apart take an application by value. So the C compiler can keep it in registers on the
 * usual path, and drop what a usual application leaves out. */

/* Lets handlers change the application. One that they refuse has no stacks. */
CT_APART static Application ask_about(ct_world *world, Application application, uint32_t event) {
    ct_value fields[] = {
        cti_unit_value(world, application.unit), {.bits = application.buff},  cti_unit_value(world, application.source),
        {.time = application.duration},          {.num = application.stacks}, {0}};
    cti_ask(world, event, fields);
    application.duration = cti_clamp_time(fields[3].time);
    application.stacks = fields[5].bits ? 0 : cti_whole(fields[4].num, INT32_MAX);
    return application;
}

CT_INLINE Arrival arrival_of(const ct_pack *pack, const Application *application) {
    RowSpan states = pack->buffs[application->buff].states;
    return (Arrival){application->unit,          application->buff, application->pierced,
                     pack->lists + states.first, states.count,      pack->buff_plans[application->buff].traits};
}

CT_INLINE bool may_land(const ct_world *world, const Application *application) {
    if (!cti_is_alive(world, application->unit) || !application->stacks) return false;
    if (!(world->pack->buff_plans[application->buff].traits & STATE_MEETS << CT_REJECT)) return true;
    Arrival arrival = arrival_of(world->pack, application);
    return !cti_finds_relation(world, &arrival, CT_REJECT);
}

/* Clears what the arrival does, whose hooks may do anything, even apply this buff. Returns the instance to go on with:
 * `buff`, another, or none. */
CT_APART static Live *make_way(ct_world *world, Live *buff, bool is_new, Application application) {
    Arrival arrival = arrival_of(world->pack, &application);
    if (!cti_meets_relation(world, &arrival, CT_SUPPRESS)) cti_clear_for(world, &arrival);
    if (row_of(world, buff)->instances == CT_INSTANCES_LATEST)
        cti_remove_buffs(world, application.unit, application.buff, CT_REASON_REPLACED);
    bool lands = cti_is_alive(world, application.unit) && cti_root(world, buff)->state != TASK_CLOSED;
    Live *present = is_new ? find_instance(world, &application) : NULL;
    if (is_new && (!lands || present)) cti_discard_live(world, buff);
    return !lands ? NULL : present ? present : buff;
}

CT_INLINE ct_result land(ct_world *world, const Application *application) {
    const BuffRow *row = &world->pack->buffs[application->buff];
    /* Room is found before anything is cleared, so that a full pool changes nothing. */
    Live *buff = find_instance(world, application), *made = NULL;
    if (!cti_has_room(world, POOL_HOLDS, (buff ? 0 : row->states.count) + (application->holder != NULL)))
        return CT_ERROR_FULL;
    if (!buff) {
        buff = made = cti_begin_live(world, LIVE_BUFF, application->unit, application->source, row->body);
        if (!buff) return CT_ERROR_FULL;
        buff->definition = application->buff;
        credit(world, buff, application);
    }
    Task *root = cti_root(world, buff);
    cti_pin(root);
    if (world->pack->buff_plans[application->buff].makes_way) {
        buff = make_way(world, buff, made, *application);
        if (buff) cti_pin(cti_root(world, buff));
        cti_unpin(world, root);
        if (!buff) return CT_REFUSED;
        root = cti_root(world, buff);
    }
    cti_will_change(world, buff->owner, ASPECT_BUFFS);
    if (buff == made)
        add(world, buff, application);
    else
        reapply(world, buff, application);
    cti_unpin(world, root);
    return CT_OK;
}

/* INT64_MIN after a fault. */
CT_APART static ct_time work_out_duration(ct_world *world, Application application) {
    Live model = {.kind = LIVE_BUFF, .definition = application.buff, .owner = application.unit};
    ct_value duration = {.time = CT_FOREVER};
    credit(world, &model, &application);
    if (!evaluate(world, row_of(world, &model)->duration, &model, application.arguments, &duration)) return INT64_MIN;
    return cti_clamp_time(duration.time);
}

CT_APART static void announce_refused_buff(ct_world *world, uint32_t unit, uint32_t buff, uint32_t source,
                                           Live *cause) {
    const ct_value fields[] = {cti_unit_value(world, unit), {.bits = buff}, cti_unit_value(world, source)};
    cti_emit_role(world, CT_ROLE_BUFF_REFUSED, cause, fields);
}

CT_INLINE ct_result apply(ct_world *world, Application *application) {
    const BuffPlan *plan = &world->pack->buff_plans[application->buff];
    const Unit *unit = cti_unit(world, application->unit);
    uint32_t arriving = world->pack->roles[CT_ROLE_BUFF_ARRIVING], flags = world->pack->buffs[application->buff].flags;
    if (!(unit->flags & UNIT_ALIVE) || (application->holder && application->holder->state == TASK_CLOSED))
        return CT_REFUSED;
    if (!application->source && flags & CT_BUFF_IS_GEAR) application->source = application->unit;
    if (application->holder) application->duration = CT_FOREVER;
    if (application->duration == OWN_DURATION) application->duration = plan->duration;
    if (application->duration == OWN_DURATION) application->duration = work_out_duration(world, *application);
    if (application->duration == INT64_MIN) return CT_ERROR_SCRIPT;
    /* An instance keeps both units, so they need keeping here only if a script may run before there is one. */
    bool is_asked = cti_may_be_handled(world, arriving, unit) && !(flags & CT_BUFF_IS_HIDDEN),
         keeps = is_asked || plan->makes_way;
    if (keeps) cti_retain_unit(world, application->unit), cti_retain_unit(world, application->source);
    bool lands = may_land(world, application);
    if (lands && is_asked) {
        Application answer = ask_about(world, *application, arriving);
        application->duration = answer.duration, application->stacks = answer.stacks;
        lands = may_land(world, application);
    }
    ct_result result = lands ? land(world, application) : CT_REFUSED;
    if (result == CT_REFUSED)
        announce_refused_buff(world, application->unit, application->buff, application->source, application->cause);
    if (keeps) cti_release_unit(world, application->source), cti_release_unit(world, application->unit);
    return result;
}

ct_result cti_apply(ct_world *world, Application *application) { return apply(world, application); }

bool cti_apply_as_usual(ct_world *world, uint32_t unit, uint32_t buff, uint32_t source, Live *cause) {
    Application usual = {unit, buff, source, cause->level, 1, 0, OWN_DURATION, world->pack->constants, cause, NULL};
    return apply(world, &usual) == CT_OK;
}

void cti_buff_closing(ct_world *world, Live *buff, ct_reason reason) {
    cti_will_change(world, buff->owner, ASPECT_BUFFS);
    cti_unlink_live(world, &cti_unit(world, buff->owner)->buffs, buff);
    cti_tally_buff(world, buff, -1);
    cti_tell_link(world, NEWS_ENDED, cti_live_index(world, buff), reason);
    if (!cti_is_wanted(world, world->pack->roles[CT_ROLE_BUFF_REMOVED], cti_unit(world, buff->owner)->heard, buff))
        return;
    const ct_value fields[] = {cti_unit_value(world, buff->owner),
                               {.bits = buff->definition},
                               cti_live_value(world, buff),
                               cti_unit_value(world, buff->caster),
                               {.bits = reason}};
    cti_emit_role(world, CT_ROLE_BUFF_REMOVED, buff, fields);
}

void cti_buff_closed(ct_world *world, const Live *buff) {
    if (cti_unit(world, buff->owner)->flags & UNIT_HAS_DORMANT) cti_review_buffs(world, buff->owner);
}

uint32_t cti_remove_buffs(ct_world *world, uint32_t unit, uint32_t kind, ct_reason reason) {
    cti_retain_unit(world, unit);
    uint32_t count = cti_close_lives(world, &cti_unit(world, unit)->buffs, kind, reason);
    cti_release_unit(world, unit);
    return count;
}

uint32_t cti_count_stacks(const ct_world *world, uint32_t unit, uint32_t kind) {
    uint64_t stacks = 0;
    for (const Live *buff = cti_live(world, cti_buffs_if_any(world, unit, kind)); buff->kind;
         buff = cti_live(world, buff->next))
        if (buff->definition == kind) stacks += buff->stacks;
    return stacks < UINT32_MAX ? (uint32_t)stacks : UINT32_MAX;
}

const Live *cti_find_buff(const ct_world *world, uint32_t unit, uint32_t kind) {
    const Live *found = cti_live(world, 0);
    for (const Live *buff = cti_live(world, cti_buffs_if_any(world, unit, kind)); buff->kind;
         buff = cti_live(world, buff->next))
        if (buff->definition == kind && (!found->kind || !(buff->flags & ~found->flags & BUFF_DORMANT))) found = buff;
    return found;
}
