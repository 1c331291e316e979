/* A client's own casts. Each starts at once, and its costs and cooldown are shown as paid until the server has spoken.
 */
#include "link.h"

/* How long a cast may play on here once it has finished on the server, which can be a little ahead. */
#define GRACE (250 * CT_MILLISECOND)

#define EACH_ERRAND(errand, client) for (errand = (client)->errands; errand < (client)->errands + MAX_ERRANDS; errand++)

static void tell_server(ct_client *client, const Errand *errand, Record record) {
    record.index = errand->index;
    if (!errand->is_over) cti_channel_write(client->link.world, &client->channel, &record);
}

static uint32_t first_free_errand(const ct_client *client) {
    uint32_t index = 0;
    while (index < MAX_ERRANDS && client->errands[index].unit) index++;
    return index;
}

bool cti_may_predict(const ct_world *world, uint32_t unit) {
    const ct_client *client = (const ct_client *)world->link;
    return !world->link->is_client || (client->mirrored[unit].is_controlled && first_free_errand(client) < MAX_ERRANDS);
}

bool cti_is_predicting(const ct_client *client, uint32_t unit) {
    const Errand *errand;
    if (unit && !client->mirrored[unit].is_controlled) return false;
    EACH_ERRAND(errand, client)
    if (errand->unit && (!unit || errand->unit == cti_unit_value(client->link.world, unit).bits)) return true;
    return false;
}

/* ---- What it has paid ---- */

/* MOST_LEADS if there is none. */
static uint32_t find_lead(const ct_client *client, uint64_t unit, uint32_t skill) {
    uint32_t group = client->link.world->pack->skills[skill].group, at = 0;
    while (at < MOST_LEADS && (client->leads[at].unit != unit || client->leads[at].group != group)) at++;
    return at;
}

ct_time cti_cooldown_lead(const ct_client *client, uint32_t unit, uint32_t skill) {
    uint32_t at = find_lead(client, cti_unit_value(client->link.world, unit).bits, skill);
    return at < MOST_LEADS ? client->leads[at].time : 0;
}

/* The next press will take as long to reach the server as this one did, so it need not wait for the server's clock. */
static void measure_lead(ct_client *client, const Errand *errand) {
    const ct_world *world = client->link.world;
    const SkillRow *skill = &world->pack->skills[errand->skill];
    if (!skill->cooldown) return;
    uint32_t at = find_lead(client, errand->unit, errand->skill);
    if (at == MOST_LEADS) at = client->next_lead++ % MOST_LEADS;
    Task clock = {.unit = cti_resolve(world, POOL_UNITS, errand->unit),
                  .flags = skill->flags & CT_SKILL_UNIT_CLOCK ? TASK_ON_UNIT_CLOCK : 0};
    ct_time lead = cti_time_sum(world->state->now - errand->paid_at, -cti_lateness(client));
    bool was_ahead = errand->paid > errand->confirmed && lead > 0;
    client->leads[at] =
        (CooldownLead){errand->unit, skill->group, was_ahead ? cti_on_clock_of(world, &clock, lead) : 0};
}

double cti_owed(const ct_client *client, uint32_t unit, uint32_t pool, uint32_t skill) {
    const ct_world *world = client->link.world;
    const SkillRow *skills = world->pack->skills;
    const Errand *errand;
    double owed = 0;
    if (!client->mirrored[unit].is_controlled) return 0;
    EACH_ERRAND(errand, client) {
        if (errand->unit != cti_unit_value(world, unit).bits || errand->paid <= errand->confirmed) continue;
        RowSpan costs = skills[errand->skill].costs;
        for (uint32_t i = 0; pool && i < costs.count && i < MOST_COSTS; i++)
            if (world->pack->costs[costs.first + i].pool == pool)
                owed += cti_product(errand->costs[i], errand->paid - errand->confirmed);
        if (!pool && skills[errand->skill].group == skills[skill].group) owed++;
    }
    return owed;
}

static void show_pools(ct_client *client, const Errand *errand) {
    const ct_world *world = client->link.world;
    uint32_t unit = cti_resolve(world, POOL_UNITS, errand->unit);
    RowSpan costs = world->pack->skills[errand->skill].costs;
    for (uint32_t i = 0; unit && i < costs.count; i++)
        cti_show_attribute(client, unit, world->pack->costs[costs.first + i].pool);
}

void cti_predict_commit(ct_client *client, Errand *errand, const ct_value *amounts) {
    uint32_t count = client->link.world->pack->skills[errand->skill].costs.count;
    if (errand->is_over) return;
    for (uint32_t i = 0; amounts && i < count && i < MOST_COSTS; i++)
        errand->costs[i] = amounts[i].num > 0 ? amounts[i].num : 0;
    errand->paid++;
    errand->paid_at = client->link.world->state->now;
    show_pools(client, errand);
}

bool cti_is_moved_by_prediction(const ct_client *client, uint32_t unit) {
    const Errand *errand;
    EACH_ERRAND(errand, client)
    if (errand->has_moved && errand->unit == cti_unit_value(client->link.world, unit).bits) return true;
    return false;
}

/* ---- What it tells the server ---- */

static void begin_prediction(ct_client *client, Live *cast) {
    const ct_world *world = client->link.world;
    uint32_t index = first_free_errand(client);
    if (index == MAX_ERRANDS) return;
    Errand *errand = cti_live_note(&client->link, cast)->errand = &client->errands[index];
    *errand = (Errand){.unit = cti_unit_value(world, cast->owner).bits,
                       .cast = cti_live_value(world, cast).bits,
                       .dice = cti_mix(client->seed, ++client->errands_begun),
                       .skill = cast->skill,
                       .index = index,
                       .has_turned = !cti_is_zero_vec(cti_extras(world, cast)->direction)};
    Aim aim = cti_aim_of(world, cast);
    const MirroredUnit *caster = &client->mirrored[cast->owner],
                       *target = &client->mirrored[cti_resolve(world, POOL_UNITS, aim.target)];
    tell_server(client, errand,
                (Record){.type = RECORD_ROOT_ENTER,
                         .unit = caster->index,
                         .generation = caster->generation,
                         .id = cast->skill,
                         .other = target->index,
                         .other_generation = target->generation,
                         .choice = (uint32_t)aim.kind,
                         .position = aim.at});
    if (cast->flags & CAST_LET_GO) tell_server(client, errand, (Record){.type = RECORD_ROOT_LET_GO});
}

void cti_predict_leaf(ct_client *client, const Errand *errand, const Task *timeline) {
    tell_server(client, errand, (Record){.type = RECORD_LEAF_ENTER, .id = timeline->code});
}

static void forget_prediction(ct_client *client, Errand *errand) {
    ct_world *world = client->link.world;
    uint32_t unit = cti_resolve(world, POOL_UNITS, errand->unit);
    cti_live_note(&client->link, cti_live_at(world, errand->cast))->errand = NULL;
    errand->unit = 0;
    if (!unit || !errand->has_moved) return;
    if (!client->moves_own_units && !cti_is_moved_by_prediction(client, unit)) cti_show_place(client, unit);
    /* A move was cut at another place on the server. The game may have walked the unit on since, and that stays. */
    ct_vec gap = cti_minus(client->mirrored[unit].position, errand->left_at);
    if (client->moves_own_units && errand->was_cut)
        cti_put(world, unit, cti_plus(cti_details(world, unit)->position, gap), false);
}

void cti_predict_news(ct_client *client, News news, Live *cast, ct_reason reason) {
    Errand *errand = cti_live_note(&client->link, cast)->errand;
    if (news == NEWS_BEGAN) begin_prediction(client, cast);
    if (!errand) return;
    tell_server(client, errand,
                (Record){.type = news == NEWS_LET_GO ? RECORD_ROOT_LET_GO : RECORD_ROOT_EXIT, .choice = reason});
    if (news != NEWS_ENDED) return;
    errand->left_at = cti_details(client->link.world, cast->owner)->position;
    errand->was_cut |= reason != CT_REASON_FINISHED;
    if (errand->is_over) forget_prediction(client, errand);
}

/* ---- What the server answers ---- */

static bool is_turned_by_prediction(const ct_client *client, uint64_t unit) {
    const Errand *errand;
    EACH_ERRAND(errand, client)
    if (errand->unit == unit && errand->has_turned && !errand->is_over) return true;
    return false;
}

/* Ends what a cast that never really began has released too, and takes back its moves. */
static void undo_prediction(ct_client *client, Errand *errand, ct_reason reason) {
    ct_world *world = client->link.world;
    uint64_t cast = errand->cast;
    uint32_t unit = cti_resolve(world, POOL_UNITS, errand->unit);
    if (cti_live_at(world, cast)->kind) cti_live_at(world, cast)->flags &= (uint16_t)~CAST_COMMITTED;
    for (uint32_t index = 1; index < world->state->pools[POOL_TASKS].high; index++) {
        Task *task = cti_task(world, index);
        if (task->generation & 1 && task->flags & TASK_TAIL && task->live == cti_resolve(world, POOL_LIVES, cast))
            cti_close(world, task, reason);
    }
    if (errand->has_turned && !is_turned_by_prediction(client, errand->unit))
        cti_face(world, unit, client->mirrored[unit].facing);
    if (unit && errand->has_moved) cti_show_place(client, unit);
}

static void end_prediction(ct_client *client, Errand *errand, ct_reason reason) {
    ct_world *world = client->link.world;
    bool was_real = errand->confirmed;
    errand->is_over = true;
    errand->was_cut |= reason != CT_REASON_FINISHED;
    errand->since = world->state->now;
    errand->paid = errand->confirmed;
    show_pools(client, errand);
    if (!was_real) undo_prediction(client, errand, reason);
    const Live *cast = cti_live_at(world, errand->cast);
    if (!cti_is_running(cast))
        forget_prediction(client, errand);
    else if (reason != CT_REASON_FINISHED || errand->is_taken_over || errand->is_stalled)
        cti_close(world, cti_root(world, cast), reason);
}

/* The cast stays, so that its unit is busy and its button can be let go, but its leaves now come from the server. */
static void give_up_prediction(ct_client *client, Errand *errand) {
    ct_world *world = client->link.world;
    Live *cast = cti_live_at(world, errand->cast);
    uint32_t unit = cti_resolve(world, POOL_UNITS, errand->unit);
    errand->is_taken_over = true;
    if (unit && errand->has_moved) cti_show_place(client, unit);
    errand->has_moved = false;
    if (!cti_is_running(cast)) return;
    Task *root = cti_root(world, cast);
    cti_unschedule(world, root);
    root->state = TASK_STAYING;
    cti_pin(root);
    cti_close_children(world, root, CT_REASON_REPLACED);
    cti_undo_holds(world, root, CT_REASON_REPLACED);
    cti_unpin(world, root);
}

static void announce_denial(ct_world *world, const Errand *errand, uint32_t answer) {
    uint32_t unit = cti_resolve(world, POOL_UNITS, errand->unit);
    Live cause = {.owner = unit, .caster = unit, .skill = errand->skill, .key = errand->dice};
    const ct_value fields[] = {{.bits = errand->unit}, {.bits = errand->skill}, {.bits = answer}};
    cti_emit_role(world, CT_ROLE_CAST_REFUSED, &cause, fields);
}

void cti_hear_verdict(ct_client *client, const Record *record) {
    Errand *errand = &client->errands[record->index];
    if (!errand->unit || errand->is_over) return;
    switch (record->type) {
    case RECORD_ACCEPTED:
        if (record->cause.live) client->lives[record->cause.live] = errand->cast;
        break;
    case RECORD_PAID:
        /* The pools are shown again when their new values come, later in this message. */
        measure_lead(client, errand);
        errand->confirmed++;
        break;
    case RECORD_TAKEN_OVER: give_up_prediction(client, errand); break;
    case RECORD_REFUSED:
        announce_denial(client->link.world, errand, record->choice);
        end_prediction(client, errand, CT_REASON_STOPPED);
        break;
    default: end_prediction(client, errand, (ct_reason)record->choice); break;
    }
}

void cti_review_predictions(ct_client *client) {
    ct_world *world = client->link.world;
    Errand *errand;
    EACH_ERRAND(errand, client) {
        if (errand->unit) show_pools(client, errand);
        const Live *cast = cti_live_at(world, errand->cast);
        if (errand->unit && errand->is_over && cti_is_running(cast) && world->state->now - errand->since > GRACE)
            cti_close(world, cti_root(world, cast), CT_REASON_ABANDONED);
    }
}

void cti_drop_predictions(ct_client *client) {
    Errand *errand;
    for (uint32_t unit = 1; unit < client->link.world->state->pools[POOL_UNITS].high; unit++)
        client->mirrored[unit].is_controlled = false;
    EACH_ERRAND(errand, client)
    if (errand->unit) end_prediction(client, errand, CT_REASON_STOPPED);
}
