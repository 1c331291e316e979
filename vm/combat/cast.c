/* The life of a cast: its checks, the queue, commit, letting go, and what stops it. */
#include "../space/space.h"

#include <string.h>

static const SkillRow *skill_of(const ct_world *world, const Live *cast) { return &world->pack->skills[cast->skill]; }

static const ct_value *declared_tags(const ct_world *world, const SkillRow *skill) {
    return world->pack->constants + skill->tags.first;
}

static void announce_cast(ct_world *world, Role role, Live *cast, ct_reason reason) {
    const ct_value fields[] = {cti_unit_value(world, cast->owner),
                               {.bits = cast->skill},
                               cti_live_value(world, cast),
                               {.bits = cast->target},
                               {.bits = reason}};
    if (role == CT_ROLE_CAST_LET_GO || !cti_stands_in(world, cast)) cti_emit_role(world, role, cast, fields);
}

/* ---- Checks ---- */

/* Pushes the amount of each cost, for the caller to pop. */
static ct_cast_answer check_costs(ct_world *world, Live *cast) {
    RowSpan costs = skill_of(world, cast)->costs;
    for (const CostRow *cost = world->pack->costs + costs.first; costs.count--; cost++) {
        ct_value *amount = cti_push(world, 1);
        if (!amount) return CT_CAST_FAULTED;
        amount->num = 0;
        if (!cti_skill_property(world, cast, cost->amount, amount) || !cti_is_finite(amount->num))
            return CT_CAST_FAULTED;
        if (amount->num > cti_attribute(world, cast->owner, cost->pool)) return CT_CAST_CANNOT_AFFORD;
    }
    return CT_CAST_STARTED;
}

static ct_cast_answer check_means(ct_world *world, Live *cast, Aim *aim) {
    ct_value *top = world->scratch.top;
    ct_cast_answer answer = check_costs(world, cast);
    world->scratch.top = top;
    return answer == CT_CAST_STARTED ? cti_check_aim(world, cast, aim) : answer;
}

ct_cast_answer cti_check_cast(ct_world *world, Live *cast, Aim *aim) {
    if (!cast->level) return CT_CAST_UNKNOWN_SKILL;
    if (!cti_is_alive(world, cast->owner)) return CT_CAST_DEAD;
    if (world->link && !cti_may_predict(world, cast->owner)) return CT_CAST_BLOCKED;
    if (cti_blocks(world, cast->owner, declared_tags(world, skill_of(world, cast)), true)) return CT_CAST_BLOCKED;
    return cti_charges_left(world, cast) ? check_means(world, cast, aim) : CT_CAST_ON_COOLDOWN;
}

/* Whether a follower could pay is for its server to say, so it pays what it has. */
CT_RARE static void pay_regardless(ct_world *world, Live *cast) {
    RowSpan costs = skill_of(world, cast)->costs;
    cti_spend_charge(world, cast);
    for (const CostRow *cost = world->pack->costs + costs.first; costs.count--; cost++) {
        ct_value amount = {0};
        if (cti_skill_property(world, cast, cost->amount, &amount))
            cti_drain(world, cast->owner, cost->pool, amount.num);
    }
}

bool cti_commit(ct_world *world, Live *cast) {
    if (cast->kind != LIVE_CAST || cast->flags & CAST_PAID_THIS_ROUND) return true;
    if (cast->flags & LIVE_ENDED) return false;
    ct_value *amounts = world->scratch.top;
    Aim aim = cti_aim_of(world, cast);
    bool paid = (world->link && cti_is_prepaid(world, cast)) ||
                (cti_check_aim(world, cast, &aim) == CT_CAST_STARTED && check_costs(world, cast) == CT_CAST_STARTED &&
                 cti_spend_charge(world, cast));
    bool drains = paid && (!world->link || cti_link_sees_commit(world, cast, amounts));
    RowSpan costs = skill_of(world, cast)->costs;
    for (uint32_t i = 0; drains && i < costs.count; i++)
        cti_drain(world, cast->owner, world->pack->costs[costs.first + i].pool, amounts[i].num);
    world->scratch.top = amounts;
    if (!paid && !(cast->flags & CAST_FOLLOWS)) return false;
    if (!paid) pay_regardless(world, cast);
    cast->flags |= CAST_COMMITTED | CAST_PAID_THIS_ROUND;
    announce_cast(world, CT_ROLE_CAST_COMMITTED, cast, CT_REASON_FINISHED);
    return true;
}

/* ---- Starting and queueing ---- */

static bool is_lane_busy(const ct_world *world, uint32_t unit, uint32_t lane) {
    for (const Live *cast = cti_live(world, cti_unit(world, unit)->casts); cast->kind;
         cast = cti_live(world, cast->next))
        if (skill_of(world, cast)->lane == lane) return true;
    return false;
}

bool cti_is_busy(const ct_world *world, uint32_t unit) { return is_lane_busy(world, unit, 0); }

/* The next queued cast in a unit's timers, from `index` on; or NULL. */
static Task *next_queued(const ct_world *world, uint32_t index) {
    Task *timer = cti_task(world, index);
    while (timer->kind && timer->kind != TASK_QUEUED) timer = cti_task(world, timer->siblings.next);
    return timer->kind ? timer : NULL;
}

static Task *queued_in_lane(const ct_world *world, uint32_t unit, uint32_t lane) {
    Task *queued = next_queued(world, cti_unit(world, unit)->timers);
    while (queued && world->pack->skills[queued->code].lane != lane) queued = next_queued(world, queued->siblings.next);
    return queued;
}

uint32_t cti_queued_skill(const ct_world *world, uint32_t unit) {
    const Task *queued = queued_in_lane(world, unit, 0);
    return queued ? queued->code : 0;
}

Live *cti_new_cast(ct_world *world, const Live *model, Aim aim) {
    const SkillRow *skill = skill_of(world, model);
    Live *cast = cti_new_live(world, model, skill->body, cti_skill_frame(world, model));
    if (!cast) return NULL;
    Task *root = cti_root(world, cast), *queued = queued_in_lane(world, cast->owner, skill->lane);
    if (queued) cti_drop_unit_timer(world, queued);
    root->flags |= TASK_ON_UNIT_CLOCK;
    memcpy(cti_slots(world, root), declared_tags(world, skill), skill->tags.count * sizeof(ct_value));
    cti_link_live(world, &cti_unit(world, cast->owner)->casts, cast);
    cti_take_aim(world, cast, aim);
    cti_tell_link(world, NEWS_BEGAN, root->live, 0);
    announce_cast(world, CT_ROLE_CAST_STARTED, cast, CT_REASON_FINISHED);
    return cast;
}

static ct_cast_answer begin_cast(ct_world *world, const Live *model, Aim aim) {
    const Live *cast = cti_new_cast(world, model, aim);
    if (cast) cti_start(world, cti_root(world, cast));
    return cast ? CT_CAST_STARTED : CT_CAST_FAULTED;
}

static ct_cast_answer enqueue(ct_world *world, Live *cast, Aim aim) {
    const SkillRow *skill = skill_of(world, cast);
    ct_value buffer = {.time = CT_FOREVER};
    if (!cti_skill_property(world, cast, skill->buffer, &buffer)) return CT_CAST_FAULTED;
    Task *earlier = queued_in_lane(world, cast->owner, skill->lane);
    if (earlier) cti_drop_unit_timer(world, earlier);
    Task *queued = cti_new_unit_timer(world, cast->owner, TASK_QUEUED, cast->skill);
    if (!queued) return CT_CAST_FAULTED;
    queued->slots = cti_take_cells(world, AIM_CELLS);
    if (!queued->slots) {
        cti_drop_unit_timer(world, queued);
        return CT_CAST_FAULTED;
    }
    memcpy(cti_slots(world, queued), &aim, sizeof aim);
    queued->flags |= TASK_ON_UNIT_CLOCK;
    queued->phase = PHASE_BUFFER;
    cti_schedule(world, queued, cti_time_sum(cti_task_time(world, queued), buffer.time));
    const ct_value fields[] = {cti_unit_value(world, cast->owner), {.bits = cast->skill}};
    cti_emit_role(world, CT_ROLE_CAST_QUEUED, cast, fields);
    return CT_CAST_QUEUED;
}

static bool can_wait_out(const SkillRow *skill, ct_cast_answer answer) {
    return skill->buffer && (answer == CT_CAST_BLOCKED || answer == CT_CAST_ON_COOLDOWN);
}

static void announce_refusal(ct_world *world, Live *cast, ct_cast_answer answer) {
    const ct_value fields[] = {cti_unit_value(world, cast->owner), {.bits = cast->skill}, {.bits = answer}};
    cti_emit_role(world, CT_ROLE_CAST_REFUSED, cast, fields);
}

/* Lets handlers end the cast that is in the way, or refuse the new one. */
static bool may_wait(ct_world *world, uint32_t unit, uint32_t skill) {
    ct_value fields[] = {cti_unit_value(world, unit), {.bits = skill}, {0}};
    if (world->pack->roles[CT_ROLE_CAST_WAITING]) cti_ask(world, world->pack->roles[CT_ROLE_CAST_WAITING], fields);
    return !fields[2].bits;
}

static ct_cast_answer try_cast(ct_world *world, uint32_t unit, uint32_t skill, Aim given, bool has_asked) {
    Live cast = cti_imagine_cast(world, unit, skill, given.target);
    const SkillRow *row = skill_of(world, &cast);
    Aim aim = given;
    ct_cast_answer answer = cti_check_cast(world, &cast, &aim);
    bool waits = can_wait_out(row, answer), is_busy = is_lane_busy(world, unit, row->lane);
    if (waits) answer = check_means(world, &cast, &aim);
    if (answer == CT_CAST_STARTED && is_busy && !waits && !has_asked) {
        if (may_wait(world, unit, skill)) return try_cast(world, unit, skill, given, true);
        answer = CT_CAST_BLOCKED;
    }
    if (answer != CT_CAST_STARTED) {
        announce_refusal(world, &cast, answer);
        return answer;
    }
    if (waits || is_busy) return enqueue(world, &cast, given);
    world->scratch.casts++;
    answer = begin_cast(world, &cast, aim);
    world->scratch.casts--;
    return answer;
}

ct_cast_answer cti_cast(ct_world *world, uint32_t unit, uint32_t skill, Aim aim) {
    if (!unit) return CT_CAST_DEAD;
    cti_retain_unit(world, unit);
    ct_cast_answer answer = try_cast(world, unit, skill, aim, false);
    cti_release_unit(world, unit);
    return answer;
}

void cti_start_queued(ct_world *world, uint32_t unit, bool drop) {
    for (Task *queued = next_queued(world, cti_unit(world, unit)->timers), *next; queued; queued = next) {
        next = next_queued(world, queued->siblings.next);
        Aim aim;
        memcpy(&aim, cti_slots(world, queued), sizeof aim);
        Live cast = cti_imagine_cast(world, unit, queued->code, aim.target);
        if (is_lane_busy(world, unit, skill_of(world, &cast)->lane)) continue;
        ct_cast_answer answer = drop ? CT_CAST_FAULTED : cti_check_cast(world, &cast, &aim);
        if (can_wait_out(skill_of(world, &cast), answer)) continue;
        if (drop) cti_fault(world, "casts keep queueing each other without time passing");
        if (queued->flags & TASK_LET_GO) cast.flags |= CAST_LET_GO;
        cti_drop_unit_timer(world, queued);
        if (answer != CT_CAST_STARTED) {
            announce_refusal(world, &cast, answer);
            continue;
        }
        if (next) cti_add_chore(world, unit, CHORE_NEXT_CAST); /* the list may not survive what starts */
        begin_cast(world, &cast, aim);
        return;
    }
}

/* ---- Ending ---- */

void cti_cast_closed(ct_world *world, Live *cast, ct_reason reason) {
    Unit *unit = cti_unit(world, cast->owner);
    cti_unlink_live(world, &unit->casts, cast);
    announce_cast(world, CT_ROLE_CAST_ENDED, cast, reason);
    cti_tell_link(world, NEWS_ENDED, cti_live_index(world, cast), reason);
    if (next_queued(world, unit->timers)) cti_add_chore(world, cast->owner, CHORE_NEXT_CAST);
}

void cti_let_go(ct_world *world, uint32_t unit, uint32_t skill) {
    for (Task *queued = next_queued(world, cti_unit(world, unit)->timers); queued;
         queued = next_queued(world, queued->siblings.next))
        if (!skill || queued->code == skill) queued->flags |= TASK_LET_GO;
    for (Live *cast = cti_live(world, cti_unit(world, unit)->casts); cast->kind; cast = cti_live(world, cast->next)) {
        if ((skill && cast->skill != skill) || cast->flags & (CAST_LET_GO | LIVE_ENDED)) continue;
        cast->flags |= CAST_LET_GO;
        cti_tell_link(world, NEWS_LET_GO, cti_live_index(world, cast), 0);
        announce_cast(world, CT_ROLE_CAST_LET_GO, cast, CT_REASON_FINISHED);
    }
}

void cti_stop(ct_world *world, uint32_t unit, uint32_t skill, ct_reason reason) {
    for (Task *queued = next_queued(world, cti_unit(world, unit)->timers), *next; queued; queued = next) {
        next = next_queued(world, queued->siblings.next);
        if (!skill || queued->code == skill) cti_drop_unit_timer(world, queued);
    }
    cti_retain_unit(world, unit);
    cti_close_lives(world, &cti_unit(world, unit)->casts, skill, reason);
    cti_release_unit(world, unit);
}

static bool is_blocked(const ct_world *world, const Live *cast, const void *unused) {
    (void)unused;
    const Task *root = cti_root(world, cast); /* with no code, as after a reload, it has no tags */
    return root->code && cti_blocks(world, cast->owner, cti_slots(world, root), true);
}

void cti_enforce_blocks(ct_world *world, uint32_t index) {
    Unit *unit = cti_unit(world, index);
    if (!unit->states) return;
    /* The end of one cast can wake a state that interrupts the next, and so on through every unit. */
    if (world->scratch.nesting > 2 * MAX_NESTING) {
        cti_fault(world, TOO_DEEP);
        return;
    }
    for (Task *queued = next_queued(world, unit->timers), *next; queued; queued = next) {
        const SkillRow *skill = &world->pack->skills[queued->code];
        next = next_queued(world, queued->siblings.next);
        if (!skill->buffer && cti_blocks(world, index, declared_tags(world, skill), true))
            cti_drop_unit_timer(world, queued);
    }
    cti_retain_unit(world, index);
    for (const Live *cast = cti_live(world, unit->casts); cast->kind;) {
        bool spared = cast->flags & LIVE_ENDED || cast->shields || (cast->flags & CAST_SHIELD_FELL && cast->in_edges);
        bool stops = !spared && is_blocked(world, cast, NULL);
        if (stops) cti_close(world, cti_root(world, cast), CT_REASON_INTERRUPTED);
        cast = cti_live(world, stops ? unit->casts : cast->next);
    }
    cti_take_body(world, index, is_blocked, NULL, CT_REASON_INTERRUPTED);
    cti_release_unit(world, index);
}
