/* Finds the rule behind a refused cast or buff, while the world is still as it was when it refused. */
#include "explain.h"
#include "vm/space/space.h"

#define EACH_ACTING_STATE(hold, world, unit)                                            \
    for (const Hold *hold = cti_hold(world, cti_unit(world, unit)->states); hold->kind; \
         hold = cti_hold(world, hold->next))                                            \
        if (!(cti_live(world, hold->live)->flags & BUFF_DORMANT))

static const char *quote(const Scene *scene, Span span) { return shortened(scene->roster->scratch, span, 60); }

static void add_state(const Scene *scene, Account *account, const Hold *hold) {
    const Live *holder = cti_live(scene->world, hold->live);
    ct_time left = holder->kind == LIVE_BUFF ? cti_remaining(scene->world, holder) : CT_FOREVER;
    const Mark *held = scene->first_nodes[cti_task(scene->world, hold->task)->code];
    const Symbol *buff = holder->kind == LIVE_BUFF ? symbol_of(scene, SYMBOL_BUFF, holder->definition) : NULL;
    add_reason(account, 0, "",
               buff   ? place_of_property(buff, "states")
               : held ? held->span
                      : (Span){0},
               "%s is %s, from %s%s%s", name_of_unit(scene, hold->unit),
               symbol_of(scene, SYMBOL_STATE, hold->what)->name, name_of_live(scene, holder),
               left < CT_FOREVER ? ", for another " : "", left < CT_FOREVER ? span_of_time(scene, left) : "");
}

static void add_property(const Scene *scene, Account *account, const Symbol *declaration, const char *name) {
    const Node *property = find_property(declaration, name);
    if (property)
        add_reason(account, 0, "", property->span, "%s has %s", declaration->name, quote(scene, property->span));
}

static void add_blocks(const Scene *scene, Account *account, const Live *cast, const Symbol *skill) {
    const ct_pack *pack = scene->world->pack;
    const ct_value *tags = pack->constants + pack->skills[cast->skill].tags.first;
    bool by_tag = false;
    EACH_ACTING_STATE(hold, scene->world, cast->owner) {
        if (!cti_state_blocks(pack, hold->what, tags, true)) continue;
        add_state(scene, account, hold);
        for (const Symbol *state = symbol_of(scene, SYMBOL_STATE, hold->what); state; state = state->parent)
            if (cti_state_blocks(pack, state->id, tags, true)) add_property(scene, account, state, "blocks");
        by_tag |= !pack->states[hold->what].blocks_all;
    }
    if (by_tag) add_property(scene, account, skill, "tags");
}

static double number_of(const Scene *scene, const Live *cast, uint32_t formula) {
    Live copy = *cast;
    ct_value value = {0};
    cti_skill_property(scene->world, &copy, formula, &value);
    return value.num;
}

static void add_costs(const Scene *scene, Account *account, const Live *cast, const Symbol *skill) {
    const ct_pack *pack = scene->world->pack;
    RowSpan costs = pack->skills[cast->skill].costs;
    for (const CostRow *cost = pack->costs + costs.first; costs.count--; cost++) {
        double needed = number_of(scene, cast, cost->amount), had = *cti_value(scene->world, cast->owner, cost->pool);
        if (needed <= had) continue;
        const char *pool = ct_name(pack, CT_KIND_ATTRIBUTE, cost->pool);
        Span place = property_about(skill, symbol_of(scene, SYMBOL_ATTRIBUTE, cost->pool))->span;
        add_reason(account, 0, "", place, "it costs %s %s, and %s has %s", amount_text(scene, needed), pool,
                   name_of_unit(scene, cast->owner), amount_text(scene, had));
        explain_tuning(scene, account, 1, cast, "cost");
    }
}

static void add_cooldown(const Scene *scene, Account *account, const Live *cast, const Symbol *skill) {
    const Task *cooldown = cti_cooldown_of(scene->world, cast->owner, cast->skill);
    const Symbol *spent = cooldown ? symbol_of(scene, SYMBOL_SKILL, cooldown->pc) : NULL;
    if (!spent) spent = skill;
    add_reason(account, 0, "", (Span){0}, "it is ready in %s, out of %s",
               span_of_time(scene, cti_cooldown_left(scene->world, cast->owner, cast->skill)),
               span_of_time(scene, cooldown ? cooldown->period : 0));
    if (spent != skill)
        add_reason(account, 0, "", place_of_property(skill, "cooldown_group"), "it shares the cooldown of %s",
                   spent->name);
    add_property(scene, account, spent, "cooldown");
    explain_tuning(scene, account, 1, cast, "cooldown");
    add_property(scene, account, skill, "charges");
}

static void add_aim(const Scene *scene, Account *account, const Live *cast, const Symbol *skill, bool is_too_far) {
    const ct_world *world = scene->world;
    uint32_t target = cti_resolve(world, POOL_UNITS, cast->target);
    const Details *from = cti_details(world, cast->owner), *to = cti_details(world, target);
    if (is_too_far && target)
        add_reason(account, 0, "", (Span){0}, "%s is %s away", name_of_unit(scene, target),
                   amount_text(scene, cti_distance(from->position, to->position)));
    else if (target && cti_is_alive(world, target))
        add_reason(account, 0, "", (Span){0}, "%s is on team %d, and %s on team %d", name_of_unit(scene, cast->owner),
                   from->team, name_of_unit(scene, target), to->team);
    else if (!is_too_far)
        add_reason(account, 0, "", (Span){0},
                   cast->target ? "its target is dead" : "it was given no target, and found none");
    if (!is_too_far) {
        add_property(scene, account, skill, "target");
        if (!cast->target) add_property(scene, account, skill, "aim");
        return;
    }
    add_reason(account, 0, "", place_of_property(skill, "range"), "its range is %s",
               amount_text(scene, number_of(scene, cast, world->pack->skills[cast->skill].range)));
    explain_tuning(scene, account, 1, cast, "range");
}

void explain_refused_cast(const Scene *scene, Account *account, const Glimpse *notice) {
    const ct_world *world = scene->world;
    const Live *cast = notice->context;
    const Symbol *skill = symbol_of(scene, SYMBOL_SKILL, (uint32_t)notice->cells[1].bits);
    if (!skill || !cast || cast->kind != LIVE_CAST) return;
    const char *caster = name_of_unit(scene, cast->owner);
    const Symbol *kind = symbol_of(scene, SYMBOL_UNIT, cti_details(world, cast->owner)->kind);
    bool is_known = cti_find_skill(world, cast->owner, cast->skill)->level;
    switch ((ct_cast_answer)notice->cells[2].integer) {
    case CT_CAST_UNKNOWN_SKILL:
        add_reason(account, 0, "", place_of_property(kind, is_known ? "loadout" : "skills"),
                   is_known ? "%s knows it, but has it in no slot" : "%s does not know it", caster);
        break;
    case CT_CAST_DEAD: add_reason(account, 0, "", (Span){0}, "%s is dead", caster); break;
    case CT_CAST_BLOCKED: add_blocks(scene, account, cast, skill); break;
    case CT_CAST_ON_COOLDOWN: add_cooldown(scene, account, cast, skill); break;
    case CT_CAST_CANNOT_AFFORD: add_costs(scene, account, cast, skill); break;
    case CT_CAST_NO_TARGET: add_aim(scene, account, cast, skill, false); break;
    case CT_CAST_OUT_OF_RANGE: add_aim(scene, account, cast, skill, true); break;
    default: add_reason(account, 0, "", skill->span, "one of its properties faulted, or the world is full");
    }
}

static const Node *rule_that_rejects(const Scene *scene, const Symbol *present, const Symbol *arriving) {
    const Program *program = scene->program;
    for (uint32_t i = 0; i < program->cells.count; i++) {
        const RelationCell *cell = &program->cells.items[i];
        Symbol *const *states = program->declared[SYMBOL_STATE].items;
        if (cell->relation == CT_REJECT && states[cell->present - 1] == present &&
            states[cell->arriving - 1] == arriving)
            return cell->rule;
    }
    return NULL;
}

void explain_refused_buff(const Scene *scene, Account *account, const Glimpse *notice) {
    const ct_world *world = scene->world;
    uint32_t unit = cti_resolve(world, POOL_UNITS, notice->cells[0].bits);
    const Symbol *buff = symbol_of(scene, SYMBOL_BUFF, (uint32_t)notice->cells[1].bits);
    if (!buff) return;
    RowSpan states = world->pack->buffs[buff->id].states;
    EACH_ACTING_STATE(hold, world, unit)
    for (uint32_t i = 0; i < states.count; i++) {
        const Symbol *arriving = symbol_of(scene, SYMBOL_STATE, world->pack->lists[states.first + i].item);
        const Node *rule = rule_that_rejects(scene, symbol_of(scene, SYMBOL_STATE, hold->what), arriving);
        if (!rule) continue;
        add_reason(account, 0, "", place_of_property(buff, "states"), "%s brings %s", buff->name, arriving->name);
        add_state(scene, account, hold);
        add_reason(account, 0, "", rule->span, "the rule is: %s rejects %s", rule->left->name,
                   spell_all(scene->roster->scratch, rule->items));
    }
    if (!account->reasons.count)
        add_reason(account, 0, "", (Span){0},
                   cti_is_alive(world, unit) ? "it came with no stacks" : "its target is dead");
}
