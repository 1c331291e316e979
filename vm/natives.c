/* The natives: each checks its cells, which may hold any bits, and calls the part of the VM that does the work. */
#include "runtime.h"

#include <string.h>

static uint32_t unit_in(const NativeCall *call, int i) {
    return cti_resolve(call->world, POOL_UNITS, call->in[i].bits);
}
static Unit *unit_at(const NativeCall *call, int i) { return cti_unit(call->world, unit_in(call, i)); }

static Details *details_at(const NativeCall *call, int i) { return cti_details(call->world, unit_in(call, i)); }

static uint32_t id_in(const NativeCall *call, int i, Table table) {
    return cti_is_id(call->world->pack, table, call->in[i].bits) ? (uint32_t)call->in[i].bits : 0;
}

/* The live thing in the first cell, if it is of this kind (0: any); otherwise zeros. */
static Live *live_in(const NativeCall *call, LiveKind kind) {
    Live *live = cti_live(call->world, cti_resolve(call->world, POOL_LIVES, call->in[0].bits));
    return !kind || live->kind == kind ? live : cti_live(call->world, 0);
}

static bool is_running(const Live *live) { return live->kind && !(live->flags & LIVE_ENDED); }

CT_INLINE bool finite_in(NativeCall *call, int first, int count) {
    for (int i = first; i < first + count; i++) call->failed |= !cti_is_finite(call->in[i].num);
    if (call->failed) cti_fault(call->world, "a number is not finite: look for a division by zero");
    return !call->failed;
}

static ct_vec vec_in(const NativeCall *call, int i) {
    return (ct_vec){call->in[i].num, call->in[i + 1].num, call->in[i + 2].num};
}

static int32_t team_in(const NativeCall *call, int i) {
    double team = call->in[i].num;
    return team < 0 ? -(int32_t)cti_whole(-team, INT32_MAX) : (int32_t)cti_whole(team, INT32_MAX);
}

#define NATIVE(name) static void native_##name(NativeCall *call)
#define GETTER(name, member, value) \
    NATIVE(name) { call->out->member = (value); }
#define UNIT_HANDLE(unit) cti_unit_value(call->world, unit).bits

/* ---- The running script ---- */

GETTER(now, time, call->world->state->now)

GETTER(level, num, call->context->level ? call->context->level : 1)

GETTER(self, bits, cti_live_value(call->world, call->context).bits)
GETTER(commit, bits, cti_commit(call->world, call->context))
GETTER(commit_if_never, bits, call->context->flags &CAST_COMMITTED || cti_commit(call->world, call->context))

NATIVE(random) {
    uint64_t *stream =
        call->context->owner ? &cti_details(call->world, call->context->owner)->random : &call->world->state->random;
    call->out->num = (double)(cti_mix(++*stream, 0) >> 11) / 0x1p53;
}

NATIVE(set_round) {
    Live *cast = call->context;
    if (cast->kind != LIVE_CAST) return;
    cast->flags &= (uint16_t)~CAST_PAID_THIS_ROUND;
    if (call->in->bits && cast->flags & CAST_COMMITTED) cast->flags |= CAST_PAID_THIS_ROUND;
}

NATIVE(release) { cti_request_release(call->world, call->frame); }

NATIVE(hold_state) {
    uint32_t state = id_in(call, 1, CT_TABLE_STATES);
    call->out->bits = state && cti_hold_state(call->world, call->frame, unit_in(call, 0), state);
}

NATIVE(hold_shield) {
    Live *live = cti_live(call->world, call->frame->live);
    if (live->kind != LIVE_CAST) return;
    call->failed = !cti_new_hold(call->world, call->frame, HOLD_SHIELD, 0);
    if (!call->failed) live->shields++;
}

/* ---- Units ---- */

NATIVE(spawn) {
    uint32_t kind = id_in(call, 0, CT_TABLE_UNITS), unit = 0;
    Live *cause = call->context;
    if (!finite_in(call, 1, 4)) return;
    uint64_t key = cause->root ? cti_mix(cause->key, cause->events_raised++) : 0;
    if (kind) unit = cti_spawn(call->world, kind, team_in(call, 1), vec_in(call, 2), key);
    call->out->bits = UNIT_HANDLE(unit);
    cti_release_unit(call->world, unit);
}

NATIVE(despawn) { cti_despawn(call->world, unit_in(call, 0)); }
NATIVE(end_life) { cti_end_life(call->world, unit_in(call, 0)); }

GETTER(unit_kind, bits, details_at(call, 0)->kind)
GETTER(unit_self, bits, cti_live_value(call->world, cti_live(call->world, details_at(call, 0)->self)).bits)
GETTER(team, num, details_at(call, 0)->team)

NATIVE(set_team) {
    if (finite_in(call, 1, 1) && unit_in(call, 0)) details_at(call, 0)->team = team_in(call, 1);
}

NATIVE(position) {
    ct_vec position = details_at(call, 0)->position;
    call->out[0].num = position.x, call->out[1].num = position.y, call->out[2].num = position.z;
}

NATIVE(set_position) {
    if (finite_in(call, 1, 3) && unit_in(call, 0)) details_at(call, 0)->position = vec_in(call, 1);
}

/* The living units within a radius: nearest first, then oldest. */
NATIVE(units_within) {
    const ct_world *world = call->world;
    ct_vec centre = vec_in(call, 0);
    double radius = call->in[3].num, distances[CT_MAX_LISTED + 1];
    uint32_t found[CT_MAX_LISTED + 1], count = 0;
    for (uint32_t index = 1; index < world->state->pools[POOL_UNITS].high; index++) {
        const Unit *unit = cti_unit(world, index);
        double distance = cti_distance(centre, cti_details(world, index)->position);
        if (!(unit->generation & 1 && unit->flags & UNIT_ALIVE && distance <= radius)) continue;
        uint32_t at = count;
        for (; at && (distances[at - 1] > distance ||
                      (distances[at - 1] == distance &&
                       cti_details(world, found[at - 1])->age > cti_details(world, index)->age));
             at--)
            found[at] = found[at - 1], distances[at] = distances[at - 1];
        found[at] = index, distances[at] = distance;
        count += count < CT_MAX_LISTED;
    }
    call->out->num = count;
    for (uint32_t i = 0; i < CT_MAX_LISTED; i++) call->out[1 + i].bits = i < count ? UNIT_HANDLE(found[i]) : 0;
}

/* ---- Attributes and states ---- */

NATIVE(value) {
    uint32_t attribute = id_in(call, 1, CT_TABLE_ATTRIBUTES);
    call->out->num = attribute ? cti_attribute(call->world, unit_in(call, 0), attribute) : 0;
}

NATIVE(base) {
    uint32_t attribute = id_in(call, 1, CT_TABLE_ATTRIBUTES);
    call->out->num = attribute ? cti_base(call->world, unit_in(call, 0), attribute) : 0;
}

NATIVE(set_base) {
    uint32_t unit = unit_in(call, 0), attribute = id_in(call, 1, CT_TABLE_ATTRIBUTES);
    if (finite_in(call, 2, 1) && unit && attribute) cti_set_base(call->world, unit, attribute, call->in[2].num);
}

static bool is_pool_change(NativeCall *call) {
    return finite_in(call, 2, 1) && call->world->pack->attributes[id_in(call, 1, CT_TABLE_ATTRIBUTES)].is_pool;
}

GETTER(drain, num,
       is_pool_change(call) ? cti_drain(call->world, unit_in(call, 0), (uint32_t)call->in[1].bits, call->in[2].num) : 0)
GETTER(restore, num,
       is_pool_change(call) ? cti_restore(call->world, unit_in(call, 0), (uint32_t)call->in[1].bits, call->in[2].num)
                            : 0)

GETTER(has_state, bits, cti_has_state(call->world, unit_in(call, 0), id_in(call, 1, CT_TABLE_STATES)))
GETTER(is_blocked, bits, cti_blocks_tag(call->world, unit_in(call, 0), id_in(call, 1, CT_TABLE_TAGS)))

/* ---- Skills ---- */

static uint32_t skill_in(const NativeCall *call) { return id_in(call, 1, CT_TABLE_SKILLS); }
static const KnownSkill *known_in(const NativeCall *call) {
    return cti_find_skill(call->world, unit_in(call, 0), skill_in(call));
}

/* The oldest, oldest first. */
static void list_lives(const NativeCall *call, uint32_t first) {
    uint32_t total = 0;
    for (const Live *live = cti_live(call->world, first); live->kind; live = cti_live(call->world, live->next))
        total += is_running(live);
    memset(call->out, 0, (1 + CT_MAX_LISTED) * sizeof *call->out);
    call->out->num = total < CT_MAX_LISTED ? total : CT_MAX_LISTED;
    for (const Live *live = cti_live(call->world, first); live->kind; live = cti_live(call->world, live->next))
        if (is_running(live) && total-- <= CT_MAX_LISTED) call->out[total + 1] = cti_live_value(call->world, live);
}

GETTER(cast, bits, cti_cast(call->world, unit_in(call, 0), skill_in(call), call->in[2].bits))

NATIVE(check_cast) {
    Live cast = cti_imagine_cast(call->world, unit_in(call, 0), skill_in(call), call->in[2].bits);
    call->out->bits = cti_check_cast(call->world, &cast);
}

NATIVE(let_go) { cti_let_go(call->world, unit_in(call, 0), skill_in(call)); }
NATIVE(stop) { cti_stop(call->world, unit_in(call, 0), skill_in(call), CT_REASON_STOPPED); }
GETTER(busy, bits, cti_is_busy(call->world, unit_in(call, 0)))
NATIVE(casts) { list_lives(call, unit_at(call, 0)->casts); }
GETTER(skill_level, num, known_in(call)->level)
GETTER(known, bits, cti_live_value(call->world, cti_live(call->world, known_in(call)->live)).bits)
GETTER(cooldown, time, cti_cooldown_left(call->world, unit_in(call, 0), skill_in(call)))

NATIVE(set_level) {
    if (finite_in(call, 2, 1) && skill_in(call))
        cti_set_level(call->world, unit_in(call, 0), skill_in(call), cti_whole(call->in[2].num, INT32_MAX));
}

NATIVE(charges) {
    Live cast = cti_imagine_cast(call->world, unit_in(call, 0), skill_in(call), 0);
    call->out->num = cast.level ? cti_charges_left(call->world, &cast) : 0;
}

NATIVE(reduce_cooldown) {
    if (unit_in(call, 0) && skill_in(call))
        cti_reduce_cooldown(call->world, unit_in(call, 0), skill_in(call), call->in[2].time);
}

/* ---- Buffs, and live things in general ---- */

static uint32_t buff_in(const NativeCall *call) { return id_in(call, 1, CT_TABLE_BUFFS); }

NATIVE(buffs) { list_lives(call, unit_at(call, 0)->buffs); }
GETTER(count_stacks, num, cti_count_stacks(call->world, unit_in(call, 0), buff_in(call)))
GETTER(remove_kind, bits,
       buff_in(call) && cti_remove_buffs(call->world, unit_in(call, 0), buff_in(call), CT_REASON_REMOVED))

/* The oldest instance that acts, or else the oldest. */
NATIVE(find_buff) {
    const Live *found = cti_live(call->world, 0);
    for (const Live *buff = cti_live(call->world, unit_at(call, 0)->buffs); buff->kind;
         buff = cti_live(call->world, buff->next))
        if (buff->definition == buff_in(call) && (!found->kind || !(buff->flags & ~found->flags & BUFF_DORMANT)))
            found = buff;
    *call->out = cti_live_value(call->world, found);
}

NATIVE(live_end) {
    const Live *live = live_in(call, LIVE_NONE);
    if (live->kind == LIVE_BUFF)
        cti_close(call->world, cti_root(call->world, live), CT_REASON_REMOVED);
    else if (live->kind == LIVE_CAST)
        cti_close(call->world, cti_root(call->world, live), CT_REASON_STOPPED);
}

GETTER(live_running, bits, is_running(live_in(call, LIVE_NONE)))
GETTER(live_kind, bits, live_in(call, LIVE_NONE)->definition)
GETTER(live_owner, bits, UNIT_HANDLE(live_in(call, LIVE_NONE)->owner))
GETTER(live_caster, bits, UNIT_HANDLE(live_in(call, LIVE_NONE)->caster))
GETTER(live_target, bits, live_in(call, LIVE_CAST)->target)
GETTER(live_level, num, live_in(call, LIVE_NONE)->level)
GETTER(live_elapsed, time,
       live_in(call, LIVE_NONE)->kind
           ? call->world->state->now - cti_root(call->world, live_in(call, LIVE_NONE))->started
           : 0)
GETTER(cast_held, bits, is_running(live_in(call, LIVE_CAST)) && !(live_in(call, LIVE_CAST)->flags & CAST_LET_GO))
GETTER(cast_committed, bits, (live_in(call, LIVE_CAST)->flags & CAST_COMMITTED) != 0)
GETTER(buff_stacks, num, live_in(call, LIVE_BUFF)->stacks)
GETTER(buff_remaining, time, live_in(call, LIVE_BUFF)->kind ? cti_remaining(call->world, live_in(call, LIVE_BUFF)) : 0)
GETTER(buff_progress, num,
       live_in(call, LIVE_BUFF)->kind ? cti_buff_progress(call->world, live_in(call, LIVE_BUFF)) : 0)
GETTER(buff_active, bits, is_running(live_in(call, LIVE_BUFF)) && !(live_in(call, LIVE_BUFF)->flags & BUFF_DORMANT))

NATIVE(set_live_target) {
    if (live_in(call, LIVE_CAST)->kind) live_in(call, LIVE_CAST)->target = call->in[1].bits;
}

NATIVE(set_buff_stacks) {
    Live *buff = live_in(call, LIVE_BUFF);
    if (finite_in(call, 1, 1) && is_running(buff))
        cti_set_stacks(call->world, buff, cti_whole(call->in[1].num, INT32_MAX));
}

NATIVE(set_buff_remaining) {
    if (is_running(live_in(call, LIVE_BUFF)))
        cti_set_remaining(call->world, live_in(call, LIVE_BUFF), call->in[1].time);
}

/* One cell of a declaration's tags: the id, whether it is a buff's, and which cell. */
NATIVE(kind_tag_cell) {
    const ct_pack *pack = call->world->pack;
    RowSpan tags = call->in[1].bits ? pack->buffs[id_in(call, 0, CT_TABLE_BUFFS)].tags
                                    : pack->skills[id_in(call, 0, CT_TABLE_SKILLS)].tags;
    call->out->bits = call->in[2].bits < tags.count ? pack->constants[tags.first + call->in[2].bits].bits : 0;
}

NATIVE(buff_has_state) {
    const ct_pack *pack = call->world->pack;
    RowSpan states = pack->buffs[id_in(call, 0, CT_TABLE_BUFFS)].states;
    bool found = false;
    for (uint32_t i = 0; i < states.count; i++)
        found |= cti_state_is(pack, pack->lists[states.first + i].item, id_in(call, 1, CT_TABLE_STATES));
    call->out->bits = found;
}

/* The interpreter has these inline. */
#define native_caster NULL
#define native_target NULL
#define native_owner NULL
#define native_stacks NULL
#define native_alive NULL
#define native_loop_is_over NULL
#define native_cause_cast NULL
#define native_cause_skill NULL
#define native_cause_buff NULL

#define ENTRY(NAME, number, name, in, out, effect) [number] = native_##name,
NativeFunction *const cti_native_functions[NATIVE_COUNT] = {CT_NATIVES(ENTRY)};
