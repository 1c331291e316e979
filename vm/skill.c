/* The skills that a unit knows: levels, passives, cooldowns and charges. */
#include "runtime.h"

KnownSkill *cti_find_skill(const ct_world *world, uint32_t unit, uint32_t skill) {
    KnownSkill *known = cti_known(world, cti_details(world, unit)->skills);
    while (known->skill && known->skill != skill) known = cti_known(world, known->next);
    return known;
}

static void forget(ct_world *world, uint32_t unit, const KnownSkill *known) {
    uint32_t *link = &cti_details(world, unit)->skills, skill = known->skill, live = known->live;
    while (cti_known(world, *link) != known) link = &cti_known(world, *link)->next;
    uint32_t index = *link;
    *link = known->next;
    cti_give_back(world, POOL_SKILLS, index);
    cti_retain_unit(world, unit);
    cti_stop(world, unit, skill, CT_REASON_STOPPED);
    if (live) {
        Task *root = cti_root(world, cti_live(world, live));
        cti_close(world, root, CT_REASON_REMOVED);
        cti_unpin(world, root);
    }
    cti_release_unit(world, unit);
}

static ct_result learn(ct_world *world, uint32_t unit, uint32_t skill, uint32_t level) {
    uint32_t function = world->pack->skills[skill].known;
    if (!cti_has_room(world, POOL_SKILLS, 1)) return CT_ERROR_FULL;
    Live model = {
        .kind = LIVE_SKILL, .definition = skill, .skill = skill, .owner = unit, .caster = unit, .level = level};
    const Live *live = function ? cti_new_live(world, &model, function, NULL) : cti_live(world, 0);
    if (!live) return CT_ERROR_FULL;
    uint32_t *link = &cti_details(world, unit)->skills;
    while (*link) link = &cti_known(world, *link)->next;
    *link = cti_take(world, POOL_SKILLS);
    KnownSkill *known = cti_known(world, *link);
    known->skill = skill;
    known->level = level;
    known->live = cti_live_index(world, live);
    if (function) cti_start_lasting(world, live);
    return CT_OK;
}

ct_result cti_set_level(ct_world *world, uint32_t unit, uint32_t skill, uint32_t level) {
    KnownSkill *known = cti_find_skill(world, unit, skill);
    if (!known->skill)
        return !level ? CT_OK : cti_is_alive(world, unit) ? learn(world, unit, skill, level) : CT_REFUSED;
    if (!level) {
        forget(world, unit, known);
        return CT_OK;
    }
    known->level = level;
    if (known->live) {
        cti_live(world, known->live)->level = level;
        cti_take_amounts_below(world, cti_root(world, cti_live(world, known->live)));
    }
    return CT_OK;
}

Live cti_imagine_cast(const ct_world *world, uint32_t unit, uint32_t skill, uint64_t target) {
    uint32_t level = cti_find_skill(world, unit, skill)->level;
    return (Live){.kind = LIVE_CAST,
                  .definition = skill,
                  .skill = skill,
                  .owner = unit,
                  .caster = unit,
                  .level = level,
                  .target = target};
}

Task *cti_skill_frame(const ct_world *world, const Live *cast) {
    if (cast->root) return cti_task(world, cti_root(world, cast)->outer); /* even if the skill was forgotten since */
    return cti_root(world, cti_live(world, cti_find_skill(world, cast->owner, cast->skill)->live));
}

bool cti_skill_property(ct_world *world, Live *cast, uint32_t formula, ct_value *value) {
    return !formula || cti_evaluate(world, formula, cti_skill_frame(world, cast), cast, NULL, value);
}

/* ---- Timers that belong to a unit and to no cast ---- */

Task *cti_new_unit_timer(ct_world *world, uint32_t unit, TaskKind kind, uint32_t code) {
    uint32_t index = cti_take(world, POOL_TASKS);
    if (!index) return NULL;
    Task *timer = cti_task(world, index);
    timer->kind = (uint8_t)kind;
    timer->code = code;
    timer->unit = unit;
    timer->age = ++world->state->age;
    cti_link_task(world, &cti_unit(world, unit)->timers, timer);
    return timer;
}

void cti_drop_unit_timer(ct_world *world, Task *timer) {
    cti_unschedule(world, timer);
    cti_unlink_task(world, &cti_unit(world, timer->unit)->timers, timer);
    cti_give_back(world, POOL_TASKS, cti_task_index(world, timer));
}

/* ---- Cooldowns. A group has a timer only while some charge is spent ---- */

static Task *find_cooldown(const ct_world *world, uint32_t unit, uint32_t skill) {
    Task *timer = cti_task(world, cti_unit(world, unit)->timers);
    while (timer->kind && (timer->kind != TASK_COOLDOWN || timer->code != world->pack->skills[skill].group))
        timer = cti_task(world, timer->siblings.next);
    return timer->kind ? timer : NULL;
}

ct_time cti_cooldown_left(const ct_world *world, uint32_t unit, uint32_t skill) {
    const Task *cooldown = find_cooldown(world, unit, skill);
    if (!cooldown) return 0;
    ct_time left = cooldown->due >= CT_FOREVER ? CT_FOREVER : cooldown->due - cti_task_time(world, cooldown);
    return left > 0 ? left : 0;
}

static uint32_t max_charges(ct_world *world, Live *cast) {
    ct_value charges = {.num = 1};
    cti_skill_property(world, cast, world->pack->skills[cast->skill].charges, &charges);
    return charges.num >= 1 ? cti_whole(charges.num, INT32_MAX) : 1;
}

uint32_t cti_charges_left(ct_world *world, Live *cast) {
    const Task *cooldown = find_cooldown(world, cast->owner, cast->skill);
    uint32_t most = max_charges(world, cast), spent = cooldown ? cooldown->count : 0;
    return most > spent ? most - spent : 0;
}

static Task *start_cooldown(ct_world *world, uint32_t unit, uint32_t skill, ct_time period) {
    const SkillRow *row = &world->pack->skills[skill];
    Task *cooldown = cti_new_unit_timer(world, unit, TASK_COOLDOWN, row->group);
    if (!cooldown) return NULL;
    cooldown->phase = PHASE_COOLDOWN;
    cooldown->pc = skill;
    cooldown->count = 1;
    cooldown->period = period;
    if (row->flags & CT_SKILL_UNIT_CLOCK) cooldown->flags |= TASK_ON_UNIT_CLOCK;
    cti_schedule(world, cooldown, cti_time_sum(cti_task_time(world, cooldown), period));
    return cooldown;
}

bool cti_spend_charge(ct_world *world, Live *cast) {
    ct_value period = {0};
    if (!cti_skill_property(world, cast, world->pack->skills[cast->skill].cooldown, &period)) return false;
    if (period.time <= 0) return true;
    Task *cooldown = find_cooldown(world, cast->owner, cast->skill);
    if (!cooldown) return start_cooldown(world, cast->owner, cast->skill, cti_clamp_time(period.time));
    cooldown->period = cti_clamp_time(period.time);
    cooldown->pc = cast->skill;
    ct_time end = cti_time_sum(cti_task_time(world, cooldown), period.time);
    if (cooldown->count < max_charges(world, cast))
        cooldown->count++;
    else if (end > cooldown->due) /* a later round of a loop */
        cti_schedule(world, cooldown, end);
    return true;
}

/* Gives back each charge that is due by now, if the next one is due at `due`. */
static void recharge(ct_world *world, Task *cooldown, ct_time due, ct_time now) {
    const ct_value fields[] = {cti_unit_value(world, cooldown->unit), {.bits = cooldown->pc}};
    Live cause = {.owner = cooldown->unit, .skill = cooldown->pc, .key = cti_details(world, cooldown->unit)->key};
    if (due <= now) cti_add_chore(world, cooldown->unit, CHORE_NEXT_CAST);
    for (; cooldown->count && due <= now; due = cti_time_sum(due, cooldown->period)) {
        cooldown->count--;
        cti_emit_role(world, CT_ROLE_COOLDOWN_READY, &cause, fields);
    }
    if (cooldown->count)
        cti_schedule(world, cooldown, due);
    else
        cti_drop_unit_timer(world, cooldown);
}

void cti_cooldown_fired(ct_world *world, Task *cooldown) { recharge(world, cooldown, cooldown->due, cooldown->due); }

void cti_reduce_cooldown(ct_world *world, uint32_t unit, uint32_t skill, ct_time by) {
    Task *cooldown = find_cooldown(world, unit, skill);
    by = cti_clamp_time(by);
    if (cooldown) {
        ct_time due = by >= CT_FOREVER ? -CT_FOREVER : cti_time_sum(cooldown->due, -by);
        if (by >= CT_FOREVER) cooldown->period = 0;
        recharge(world, cooldown, due, cti_task_time(world, cooldown));
    } else if (by < 0 && !(cti_unit(world, unit)->flags & UNIT_REMOVED)) {
        start_cooldown(world, unit, skill, -by);
    }
}
