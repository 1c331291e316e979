/* Plays, on the server, the casts of which a client is the authority.
 *
 * The server runs the whole tree itself, so a client can neither invent a leaf nor skip one. It only waits at each leaf
 * until the client has entered the same one. If the client goes another way or falls silent, the server takes the cast
 * over and plays it to its end as it would a monster's. */
#include "link.h"

static ct_time patience_for(const ct_server *server, const Errand *errand) {
    return server->options.patience + 2 * errand->peer->latency;
}

static ct_time lesser_time(ct_time a, ct_time b) { return a < b ? a : b; }

static ct_time shortening_for(const ct_server *server, const Errand *errand) {
    ct_shortening how = server->options.shortening;
    /* A script that reads its unit's clock, as a held charge does, would count the time that was made up. */
    if (server->reads_clock[server->link.world->pack->skills[errand->skill].body]) return 0;
    ct_time wanted = how == CT_SHORTENING_NEVER ? 0 : errand->peer->latency * (how == CT_SHORTENING_BOTH_WAYS ? 2 : 1);
    return lesser_time(wanted, server->options.max_shortening);
}

static void tell_of_errand(ct_server *server, const Errand *errand, RecordType type, uint32_t choice) {
    cti_tell_peer(server, errand->peer, &(Record){.type = type, .index = errand->index, .choice = choice});
}

static Task *root_of_errand(const ct_world *world, const Errand *errand) {
    const Live *cast = cti_live_at(world, errand->unit ? errand->cast : 0);
    return cti_is_running(cast) ? cti_root(world, cast) : NULL;
}

/* ---- Ending ---- */

/* The client may have predicted what never happened, so it is told again of the place and the cooldown. */
static void end_errand(ct_server *server, Errand *errand, RecordType type, uint32_t choice) {
    ct_world *world = server->link.world;
    uint32_t unit = cti_resolve(world, POOL_UNITS, errand->unit);
    bool is_in_question = errand->has_moved || type != RECORD_ENDED || choice != CT_REASON_FINISHED;
    if (unit) cti_publish_place(server, unit, is_in_question ? errand->peer : NULL);
    tell_of_errand(server, errand, type, choice);
    errand->unit = 0;
    if (unit) cti_publish_cooldown(server, errand->peer, unit, errand->skill);
}

void cti_errand_ended(ct_server *server, Live *cast, ct_reason reason) {
    ct_world *world = server->link.world;
    LiveNote *note = cti_live_note(&server->link, cast);
    Errand *errand = note->errand;
    server->units[cast->owner].idle_since[world->pack->skills[cast->skill].lane % LANE_NOTES] = world->state->now;
    if (!errand) return;
    note->errand = NULL;
    cti_publish_unit(server, cast->owner); /* so that what stopped it also stops the cast that the client has queued */
    end_errand(server, errand, RECORD_ENDED, reason);
}

void cti_take_errand_over(ct_server *server, Errand *errand) {
    ct_world *world = server->link.world;
    Task *root = root_of_errand(world, errand);
    if (!root || errand->is_taken_over) return;
    errand->is_taken_over = true;
    tell_of_errand(server, errand, RECORD_TAKEN_OVER, 0);
    server->joining = errand->peer; /* the others already have the leaves that are playing */
    for (Task *task = root; task; task = cti_next_below(world, root, task)) {
        TaskNote *note = cti_task_note(&server->link, task);
        bool was_own = note->is_leaf && note->authority;
        note->authority = 0;
        if (note->gate && task->state == TASK_WAITING) cti_wake(world, task);
        note->gate = GATE_OPEN;
        if (!was_own || task->state == TASK_CLOSED) continue;
        if (task->flags & TASK_TIMELINE) cti_publish_timeline(server, task);
        if (task->kind == TASK_CLIP)
            cti_publish_clip(server, cti_task(world, task->outer), task, task->code, cti_slots(world, task),
                             task->count);
    }
    server->joining = NULL;
    for (; errand->said_count; errand->said_count--)
        if (errand->said[errand->said_count - 1] == LETS_GO) cti_let_go(world, root->unit, errand->skill);
}

void cti_drop_errands(ct_server *server, Peer *peer, uint64_t unit) {
    ct_world *world = server->link.world;
    for (Errand *errand = peer->errands; errand < peer->errands + MAX_ERRANDS; errand++) {
        if (!errand->unit || (unit && errand->unit != unit)) continue;
        Live *cast = cti_live_at(world, errand->cast);
        if (!cast->kind) {
            end_errand(server, errand, RECORD_REFUSED, CT_CAST_BLOCKED);
            continue;
        }
        cti_take_errand_over(server, errand);
        cti_live_note(&server->link, cast)->errand = NULL;
        end_errand(server, errand, RECORD_ENDED, CT_REASON_ABANDONED);
        cti_let_go(world, cast->owner, cast->skill);
    }
}

/* ---- Gates ---- */

static void drop_first_said(const ct_world *world, Errand *errand) {
    memmove(errand->said, errand->said + 1, --errand->said_count * sizeof *errand->said);
    errand->since = world->state->now;
}

/* The button is let go only once the server has entered every leaf that the client had by then. */
static void follow_button(ct_world *world, Errand *errand) {
    while (errand->said_count && errand->said[0] == LETS_GO) {
        drop_first_said(world, errand);
        cti_let_go(world, cti_resolve(world, POOL_UNITS, errand->unit), errand->skill);
    }
}

static bool asks_about_button(const ct_pack *pack, uint32_t function) {
    RowSpan code = pack->functions[function].code;
    for (const Instruction *in = pack->code + code.first; code.count--; in++)
        if (in->op == OP_NATIVE && in->k == NATIVE_LOOP_IS_OVER) return true;
    return false;
}

static bool knows_button(const ct_world *world, const Errand *errand) {
    return errand->said_count || errand->has_exited || cti_is_loop_over(world, cti_live_at(world, errand->cast));
}

static bool wait_at_gate(ct_server *server, Task *task, Gate gate, ct_time limit) {
    ct_world *world = server->link.world;
    TaskNote *note = cti_task_note(&server->link, task);
    note->gate = (uint8_t)gate;
    note->since = world->state->now;
    task->state = TASK_WAITING;
    cti_set_timer(world, task, cti_time_sum(world->state->now, limit));
    return false;
}

bool cti_passes_gate(ct_server *server, Errand *errand, Task *task, bool is_leaf) {
    ct_world *world = server->link.world;
    TaskNote *note = cti_task_note(&server->link, task);
    ct_time waited = note->gate ? world->state->now - note->since : 0;
    bool has_waited = note->gate;
    note->gate = GATE_OPEN;
    errand->slack = lesser_time(errand->slack + waited, server->options.max_shortening);
    errand->ahead -= waited;
    if (!is_leaf) {
        /* It is ahead of the client, so a loop must not go round before word can have come that the button is up. */
        ct_time left = errand->ahead + errand->peer->latency / 2 + world->step;
        return has_waited || left <= 0 || task->child || knows_button(world, errand) ||
               !asks_about_button(world->pack, task->code) || wait_at_gate(server, task, GATE_AT_LOOP, left);
    }
    if (!errand->said_count || errand->said[0] != task->code) {
        if (!has_waited) return wait_at_gate(server, task, GATE_AT_LEAF, patience_for(server, errand));
        cti_take_errand_over(server, errand);
        return true;
    }
    drop_first_said(world, errand);
    follow_button(world, errand);
    if (!errand->is_hastened) errand->ahead = 0;
    if (errand->fresh_count < MOST_SAID) errand->fresh[errand->fresh_count++] = cti_task_handle(world, task);
    return true;
}

/* A task that may now go on from its gate; or with `any_leaf`, any that waits at a leaf. */
static Task *find_at_gate(ct_server *server, const Errand *errand, bool any_leaf) {
    const ct_world *world = server->link.world;
    Task *root = errand->is_taken_over ? NULL : root_of_errand(world, errand);
    for (Task *task = root; task; task = cti_next_below(world, root, task)) {
        Gate gate = (Gate)cti_task_note(&server->link, task)->gate;
        if (gate == GATE_AT_LEAF && (any_leaf || (errand->said_count && errand->said[0] == task->code))) return task;
        if (gate == GATE_AT_LOOP && !any_leaf && knows_button(world, errand)) return task;
    }
    return NULL;
}

/* Only time that the cast has really lost is made up, so that it never plays faster than its tree allows. */
static void shorten_wind_ups(ct_server *server, Errand *errand) {
    ct_world *world = server->link.world;
    ct_time span = lesser_time(errand->slack, shortening_for(server, errand)), most = 0;
    bool had_acted = errand->has_acted;
    errand->is_hastened = true;
    for (uint32_t i = 0, count = errand->fresh_count; i < count; i++) {
        Task *top = cti_open_task(world, errand->fresh[i]);
        errand->has_acted = had_acted;
        ct_time gone = top ? cti_hasten(world, top, span, &errand->has_acted) : 0;
        if (gone > most) most = gone;
    }
    errand->is_hastened = false;
    errand->slack -= most;
    errand->ahead += most;
}

/* Returns false if the client has gone a way that the tree does not. */
static bool follow_client(ct_server *server, Errand *errand) {
    ct_world *world = server->link.world;
    follow_button(world, errand);
    for (Task *task; (task = find_at_gate(server, errand, false)); shorten_wind_ups(server, errand)) {
        errand->has_acted = false;
        errand->fresh_count = 0;
        for (; task; task = find_at_gate(server, errand, false)) {
            cti_clear_timer(world, task);
            cti_refuel(world);
            cti_resume(world, task);
            cti_settle(world, true);
        }
    }
    bool is_stuck = (errand->said_count || errand->has_exited) && find_at_gate(server, errand, true),
         is_astray = errand->said_count && world->state->now - errand->since > patience_for(server, errand);
    bool is_in_step = !is_stuck || !errand->said_count;
    if (is_stuck || is_astray) cti_take_errand_over(server, errand);
    return is_in_step;
}

/* ---- Starting ---- */

void cti_errand_began(ct_server *server, Live *cast) {
    ct_world *world = server->link.world;
    Errand *errand = server->starting;
    if (!errand) return;
    server->starting = NULL;
    errand->cast = cti_live_value(world, cast).bits;
    errand->since = world->state->now;
    cti_live_note(&server->link, cast)->errand = errand;
    cti_tell_peer(
        server, errand->peer,
        &(Record){.type = RECORD_ACCEPTED, .index = errand->index, .cause.live = cti_live_index(world, cast)});
    follow_button(world, errand);
}

static bool is_lane_taken(const ct_world *world, uint32_t unit, uint32_t lane) {
    const Live *cast = cti_live(world, cti_unit(world, unit)->casts);
    while (cast->kind && world->pack->skills[cast->skill].lane != lane) cast = cti_live(world, cast->next);
    return cast->kind;
}

/* CT_CAST_QUEUED if it has come a little early, as jitter makes it. */
static ct_cast_answer start_errand(ct_server *server, Errand *errand) {
    ct_world *world = server->link.world;
    const SkillRow *skill = &world->pack->skills[errand->skill];
    uint32_t unit = cti_resolve(world, POOL_UNITS, errand->unit);
    if (!unit) return CT_CAST_DEAD;
    ct_time now = world->state->now, left = errand->since + patience_for(server, errand) - now;
    Live model = cti_imagine_cast(world, unit, errand->skill, errand->aim.target);
    Aim aim = errand->aim;
    cti_refuel(world);
    ct_cast_answer answer = cti_check_cast(world, &model, &aim);
    if (answer == CT_CAST_ON_COOLDOWN && cti_cooldown_left(world, unit, errand->skill) < left) {
        errand->has_awaited_cooldown = true;
        return CT_CAST_QUEUED;
    }
    if (answer != CT_CAST_STARTED) return answer;
    if (is_lane_taken(world, unit, skill->lane)) return left > 0 ? CT_CAST_QUEUED : CT_CAST_BLOCKED;

    const UnitNote *note = &server->units[unit];
    errand->slack = lesser_time(now - note->idle_since[skill->lane % LANE_NOTES], server->options.max_shortening);
    if (note->ready_group == skill->group) errand->slack = lesser_time(errand->slack, now - note->ready_since);
    bool is_overdue = errand->has_awaited_cooldown && note->ready_group == skill->group &&
                      !cti_cooldown_of(world, unit, errand->skill);
    server->starting = errand;
    answer = cti_cast(world, unit, errand->skill, aim);
    server->starting = NULL;
    cti_settle(world, true);
    if (!errand->cast) return answer > CT_CAST_QUEUED ? answer : CT_CAST_BLOCKED;
    /* It was due as the cooldown ended. Waiting for the server's next frame must not add up from cast to cast. */
    if (is_overdue && errand->slack && cti_cooldown_of(world, unit, errand->skill))
        cti_reduce_cooldown(world, unit, errand->skill, errand->slack);
    const Task *root = root_of_errand(world, errand);
    errand->fresh[0] = root ? cti_task_handle(world, root) : 0;
    errand->fresh_count = root ? 1 : 0;
    shorten_wind_ups(server, errand);
    return CT_CAST_STARTED;
}

static Errand *errand_after(Peer *peer, uint64_t number) {
    Errand *next = NULL;
    for (Errand *errand = peer->errands; errand < peer->errands + MAX_ERRANDS; errand++)
        if (errand->unit && errand->number > number && (!next || errand->number < next->number)) next = errand;
    return next;
}

bool cti_run_errands(ct_server *server, Peer *peer) {
    bool is_in_order = true;
    for (Errand *errand = errand_after(peer, 0); errand; errand = errand_after(peer, errand->number)) {
        ct_cast_answer answer = errand->cast ? CT_CAST_STARTED : start_errand(server, errand);
        if (answer > CT_CAST_QUEUED) end_errand(server, errand, RECORD_REFUSED, answer);
        if (answer > CT_CAST_QUEUED || (answer == CT_CAST_STARTED && errand->unit && !follow_client(server, errand)))
            is_in_order = false;
    }
    cti_settle(server->link.world, true);
    return is_in_order;
}

/* ---- What the client says ---- */

static uint64_t handle_said(uint32_t index, uint32_t generation) {
    return index ? (uint64_t)(generation | 1) << 32 | index : 0;
}

static uint32_t unit_of_peer(const ct_server *server, const Peer *peer, const Record *record) {
    uint32_t unit = cti_resolve(server->link.world, POOL_UNITS, handle_said(record->unit, record->generation));
    return server->units[unit].peer == cti_peer_number(server, peer) ? unit : 0;
}

static bool hear_root_enter(ct_server *server, Peer *peer, Errand *errand, const Record *record) {
    const ct_world *world = server->link.world;
    uint64_t target = handle_said(record->other, record->other_generation);
    if (errand->unit) return false;
    /* A target that is gone must stay no target, or the skill's own rule would pick another. */
    if (target && !cti_resolve(world, POOL_UNITS, target)) target = (uint64_t)1 << 32;
    *errand = (Errand){.unit = cti_unit_value(world, unit_of_peer(server, peer, record)).bits,
                       .dice = cti_mix(peer->seed, ++peer->errands_begun),
                       .skill = record->id,
                       .index = record->index,
                       .since = world->state->now,
                       .peer = peer,
                       .number = peer->errands_begun,
                       .aim = {target, record->choice, record->position}};
    if (!errand->unit) tell_of_errand(server, errand, RECORD_REFUSED, CT_CAST_BLOCKED);
    return errand->unit;
}

/* A player can always stop. Whether anything else ends a cast is for the server to find. */
static void hear_root_exit(ct_server *server, Errand *errand, ct_reason reason) {
    ct_world *world = server->link.world;
    errand->has_exited = true;
    if (reason != CT_REASON_STOPPED && reason != CT_REASON_REPLACED) return;
    cti_run_errands(server, errand->peer); /* it may have begun in this very message */
    Task *root = root_of_errand(world, errand);
    if (root)
        cti_close(world, root, reason);
    else if (errand->unit)
        end_errand(server, errand, RECORD_ENDED, reason);
    cti_settle(world, true);
}

/* For the casts that the unit had when the client got it, and those that the server began or took over. */
static bool hear_order(ct_server *server, Peer *peer, const Record *record) {
    ct_world *world = server->link.world;
    uint32_t unit = unit_of_peer(server, peer, record);
    uint16_t done = record->flags ? LIVE_ENDED : LIVE_ENDED | CAST_LET_GO;
    if (!unit) return false;
    cti_retain_unit(world, unit);
    uint64_t age = world->state->age; /* not those that stopping one begins */
    for (const Live *cast = cti_live(world, cti_unit(world, unit)->casts); cast->kind;) {
        bool is_meant = (!record->id || cast->skill == record->id) && !(cast->flags & done) &&
                        !cti_errand_of(&server->link, cast) && cti_root(world, cast)->age <= age;
        if (is_meant && record->flags) cti_close(world, cti_root(world, cast), CT_REASON_STOPPED);
        if (is_meant && !record->flags) cti_let_go(world, unit, cast->skill);
        cast = cti_live(world, is_meant ? cti_unit(world, unit)->casts : cast->next);
    }
    cti_release_unit(world, unit);
    cti_settle(world, true);
    return true;
}

bool cti_hear_client(ct_server *server, Peer *peer, const Record *record) {
    ct_world *world = server->link.world;
    Errand *errand = &peer->errands[record->index];
    if (record->type == RECORD_ROOT_ENTER) return hear_root_enter(server, peer, errand, record);
    if (record->type == RECORD_ORDER) return hear_order(server, peer, record);
    if (record->type == RECORD_STEERING) {
        uint32_t unit = unit_of_peer(server, peer, record);
        if (unit) cti_details(world, unit)->steering = cti_direction(record->direction, (ct_vec){0, 0, 0});
        return unit;
    }
    if (!errand->unit) return true; /* its end is on the way to the client */
    if (record->type == RECORD_ROOT_EXIT) {
        hear_root_exit(server, errand, (ct_reason)record->choice);
        return true;
    }
    if (errand->said_count == MOST_SAID) cti_run_errands(server, peer);
    if (errand->said_count == MOST_SAID) cti_take_errand_over(server, errand);
    if (errand->said_count == MOST_SAID || (errand->is_taken_over && record->type == RECORD_LEAF_ENTER)) return true;
    if (errand->cast && !errand->said_count) errand->since = world->state->now;
    errand->said[errand->said_count++] = record->type == RECORD_LEAF_ENTER ? record->id : LETS_GO;
    return true;
}
