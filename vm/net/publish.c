/* Tells a server's peers what happens. What begins, ends or is raised is told at once, so that order is kept. What only
 * changes is found by comparing with what was last told, so that it is told once however often it changed. */
#include "link.h"

#include "../follow/follow.h"

static bool is_in_use(const ct_world *world, PoolId pool, uint32_t index) {
    return cti_generation(world, pool, index) & 1;
}

static bool is_on_show(const ct_world *world, uint32_t unit) {
    return is_in_use(world, POOL_UNITS, unit) && !(cti_unit(world, unit)->flags & UNIT_REMOVED);
}

void cti_tell_peer(ct_server *server, Peer *peer, Record *record) {
    const ct_world *world = server->link.world;
    ct_time passed = world->state->now - peer->told_time;
    if (!peer->is_welcomed) return;
    if (passed) cti_channel_write(world, &peer->channel, &(Record){.type = RECORD_TIME, .time = passed});
    peer->told_time = world->state->now;
    cti_channel_write(world, &peer->channel, record);
}

static void tell_all_but(ct_server *server, uint32_t spared, Record *record) {
    if (server->joining) cti_tell_peer(server, server->joining, record);
    for (uint32_t peer = 1; !server->joining && peer <= server->options.max_peers; peer++)
        if (peer != spared) cti_tell_peer(server, &server->peers[peer], record);
}

static uint64_t hash_of_record(const ct_server *server, uint64_t hash, Record *record) {
    NetWire wire = {.world = server->link.world, .hash = hash};
    cti_wire_record(&wire, record);
    return wire.hash;
}

/* Whether something is to be told, which it then counts as having been. */
static bool is_news(const ct_server *server, uint64_t *told, uint64_t hash) {
    if (server->joining) return true;
    bool differs = *told != hash;
    *told = hash;
    return differs;
}

static WireCause wire_cause_of(const ct_world *world, const Live *live) {
    return (WireCause){live->caster, live->skill, live->level, live->root ? cti_live_index(world, live) : 0};
}

/* ---- Units ---- */

static void tell_of_unit(ct_server *server, Record *record) {
    uint64_t *told = &server->units[record->unit].hashes[record->type - RECORD_STANDING];
    bool is_empty = record->type != RECORD_STANDING && !record->count; /* as a client's lists start */
    if (is_news(server, told, is_empty ? 0 : hash_of_record(server, 0, record)) && !(is_empty && server->joining))
        tell_all_but(server, 0, record);
}

static void add_wire_item(ct_server *server, Record *record, WireItem item) {
    if (record->count < MAX_ITEMS) server->link.items[record->count++] = item;
}

static void publish_known(ct_server *server, uint32_t unit, RecordType type, uint32_t first) {
    const ct_world *world = server->link.world;
    Record record = {.type = type, .unit = unit, .items = server->link.items};
    for (const KnownSkill *known = cti_known(world, first); known->skill; known = cti_known(world, known->next))
        if (known->level)
            add_wire_item(server, &record,
                          (WireItem){known->skill, known->level, known->slot, {.bits = known->is_usable}});
    tell_of_unit(server, &record);
}

/* A client gets these with the buff. */
static bool is_state_of_buff(const ct_world *world, const Hold *hold) {
    const Live *live = cti_live(world, hold->live);
    if (live->kind != LIVE_BUFF || live->root != hold->task || live->owner != hold->unit) return false;
    RowSpan states = world->pack->buffs[live->definition].states;
    while (states.count && world->pack->lists[states.first + states.count - 1].item != hold->what) states.count--;
    return states.count;
}

static void publish_holds(ct_server *server, uint32_t unit, RecordType type, uint32_t first) {
    const ct_world *world = server->link.world;
    Record record = {.type = type, .unit = unit, .items = server->link.items};
    for (const Hold *hold = cti_hold(world, first); hold->kind; hold = cti_hold(world, hold->next)) {
        const Live *live = cti_live(world, hold->live);
        if (live->flags & BUFF_DORMANT || cti_task(world, hold->task)->state == TASK_CLOSED) continue;
        if (type == RECORD_TUNINGS && !hold->key)
            add_wire_item(server, &record, (WireItem){.id = hold->what, .value.num = hold->amount});
        if (type != RECORD_STATES || is_state_of_buff(world, hold)) continue;
        bool is_predicted = live->owner == unit && cti_errand_of(&server->link, live) &&
                            cti_task_note(&server->link, cti_task(world, hold->task))->sight != SIGHT_NOBODY;
        add_wire_item(server, &record, (WireItem){.id = hold->what, .value.bits = is_predicted});
    }
    tell_of_unit(server, &record);
}

static void publish_place(ct_server *server, uint32_t unit, bool is_new) {
    const Details *details = cti_details(server->link.world, unit);
    UnitNote *note = &server->units[unit];
    Record record = {.type = RECORD_PLACE, .unit = unit, .position = details->position, .direction = details->facing};
    bool has_moved = is_news(server, &note->hashes[RECORD_PLACE - RECORD_STANDING], hash_of_record(server, 0, &record));
    record.flags = is_new || note->is_forced || note->jumps != details->jumps;
    note->is_forced = false;
    note->jumps = details->jumps;
    if (is_new || (has_moved && !server->options.omits_places)) tell_all_but(server, 0, &record);
}

void cti_publish_place(ct_server *server, uint32_t unit, Peer *even_if_omitted) {
    const Details *details = cti_details(server->link.world, unit);
    if (!is_on_show(server->link.world, unit)) return;
    publish_place(server, unit, false);
    if (even_if_omitted && server->options.omits_places)
        cti_tell_peer(
            server, even_if_omitted,
            &(Record){.type = RECORD_PLACE, .unit = unit, .position = details->position, .direction = details->facing});
}

void cti_publish_cooldown(ct_server *server, Peer *only, uint32_t unit, uint32_t skill) {
    const ct_world *world = server->link.world;
    const Task *cooldown = cti_cooldown_of(world, unit, skill);
    Record record = {.type = RECORD_COOLDOWN, .unit = unit, .id = cooldown ? cooldown->pc : skill};
    if (cooldown) {
        record.count = cooldown->count;
        record.left = cti_cooldown_left(world, unit, skill);
        record.length = cooldown->period;
    }
    if (only && (cooldown || world->pack->skills[skill].cooldown)) cti_tell_peer(server, only, &record);
    if (!only && (cooldown || world->pack->skills[skill].cooldown)) tell_all_but(server, 0, &record);
}

static void publish_cooldowns(ct_server *server, uint32_t unit, uint16_t having) {
    const ct_world *world = server->link.world;
    for (const Task *timer = cti_task(world, cti_unit(world, unit)->timers); timer->kind;
         timer = cti_task(world, timer->siblings.next))
        if (timer->kind == TASK_COOLDOWN && (timer->flags & having) == having)
            cti_publish_cooldown(server, NULL, unit, timer->pc);
}

static void publish_attribute(ct_server *server, uint32_t unit, uint32_t id) {
    const ct_world *world = server->link.world;
    double value = *cti_value(world, unit, id), *told = cti_told(&server->link, unit, id);
    if (value == (server->joining ? 0 : *told)) return;
    *told = value;
    tell_all_but(server, 0, &(Record){.type = RECORD_ATTRIBUTE, .unit = unit, .id = id, .number = value});
    /* One may have run out on a client that heard late of a slower clock. */
    if (id == world->pack->whole.clock) publish_cooldowns(server, unit, TASK_ON_UNIT_CLOCK);
}

void cti_publish_unit(ct_server *server, uint32_t unit) {
    const ct_world *world = server->link.world;
    const Details *details = cti_details(world, unit);
    if (!is_on_show(world, unit)) return;
    for (uint32_t id = 1; id < world->pack->counts[CT_TABLE_ATTRIBUTES]; id++) publish_attribute(server, unit, id);
    publish_known(server, unit, RECORD_SKILLS, details->skills);
    publish_known(server, unit, RECORD_TALENTS, details->talents);
    publish_holds(server, unit, RECORD_TUNINGS, cti_unit(world, unit)->modifiers);
    publish_holds(server, unit, RECORD_STATES, cti_unit(world, unit)->states);
}

static void publish_standing(ct_server *server, uint32_t unit) {
    const ct_world *world = server->link.world;
    const Details *details = cti_details(world, unit);
    tell_of_unit(server, &(Record){.type = RECORD_STANDING,
                                   .unit = unit,
                                   .flags = cti_is_alive(world, unit),
                                   .team = details->team,
                                   .other = details->parent,
                                   .number = details->radius});
}

static void publish_spawn(ct_server *server, uint32_t unit) {
    const ct_world *world = server->link.world;
    const Details *details = cti_details(world, unit);
    tell_all_but(server, 0,
                 &(Record){.type = RECORD_SPAWN,
                           .unit = unit,
                           .generation = cti_generation(world, POOL_UNITS, unit),
                           .id = details->kind,
                           .key = details->key});
    publish_place(server, unit, true);
}

/* ---- Buffs, fields and projectiles ---- */

static void describe_flight(const ct_world *world, const Box *box, Record *record, bool for_hash) {
    const Flight *flight = &box->flight;
    bool is_homing = flight->path == PATH_HOMING;
    record->other = cti_resolve(world, POOL_UNITS, flight->target);
    record->choice = flight->path;
    record->number = flight->speed;
    record->way = flight->length;
    record->curve = flight->curve;
    record->flown = flight->flown;
    if (box->flags & BOX_RETURNING) record->flags |= RECORD_YES;
    if (!for_hash) return;
    /* Only a change of course is news. */
    record->position = flight->curve.points[0];
    record->direction = (ct_vec){0, 0, 0};
    record->flown = flight->travelled;
    if (is_homing) record->curve.points[3] = record->direction;
}

/* For a hash, times are as on the clock and not from now, so that they stay the same as time passes. */
static Record describe_live(const ct_world *world, const Live *live, bool for_hash) {
    const Task *root = cti_root(world, live), *end = cti_final_timer(world, live);
    const Box *box = cti_effect_box(world, live);
    Record record = {.type = live->kind == LIVE_BUFF    ? RECORD_BUFF
                             : live->kind == LIVE_FIELD ? RECORD_FIELD
                                                        : RECORD_PROJECTILE,
                     .index = cti_live_index(world, live),
                     .id = live->definition,
                     .unit = live->owner,
                     .cause = {live->caster, live->skill, live->level, 0},
                     .left = CT_FOREVER,
                     .time = world->state->now - root->started,
                     .cells = cti_slots(world, root) + world->pack->whole.tag_cells};
    if (!for_hash) record.cause.live = cti_resolve(world, POOL_LIVES, live->cast);
    if (end && end->due < CT_FOREVER) {
        record.left = end->due - (for_hash ? 0 : cti_task_time(world, end));
        record.length = end->due - end->origin;
    }
    if (live->kind == LIVE_BUFF) {
        record.count = live->stacks;
        record.choice = cti_extras(world, live)->pierced;
        record.number = cti_extras(world, live)->strength;
        return record;
    }
    record.other = box->unit;
    record.position = box->pose.position;
    record.direction = box->flight.direction;
    if (live->kind == LIVE_PROJECTILE) describe_flight(world, box, &record, for_hash);
    return record;
}

static void publish_live(ct_server *server, const Live *live, uint32_t flags) {
    const ct_world *world = server->link.world;
    LiveNote *note = cti_live_note(&server->link, live);
    Record record = describe_live(world, live, true);
    if (!is_news(server, &note->hash, hash_of_record(server, 0, &record)) && !flags) return;
    note->is_sent = true;
    record = describe_live(world, live, false);
    record.flags |= flags;
    tell_all_but(server, 0, &record);
}

static uint64_t walk_variables(ct_server *server, const Live *live, bool tells) {
    const ct_world *world = server->link.world;
    const Task *root = cti_root(world, live);
    uint64_t hash = 1;
    for (uint32_t id = server->link.first_variable[root->code]; id; id = server->link.next_variable[id]) {
        Record record = {.type = RECORD_VARIABLE,
                         .unit = live->owner,
                         .index = root->live,
                         .id = id,
                         .cells = cti_slots(world, root) + world->pack->variables[id].slot};
        if (tells) tell_all_but(server, 0, &record);
        hash = hash_of_record(server, hash, &record);
    }
    return hash;
}

static void publish_variables(ct_server *server, const Live *live) {
    const ct_world *world = server->link.world;
    if (!server->link.first_variable[cti_root(world, live)->code] || (live->owner && !is_on_show(world, live->owner)))
        return;
    if (is_news(server, &cti_live_note(&server->link, live)->variables, walk_variables(server, live, false)))
        walk_variables(server, live, true);
}

static void publish_end(ct_server *server, const Live *live, ct_reason reason) {
    const ct_world *world = server->link.world;
    LiveNote *note = cti_live_note(&server->link, live);
    if (!note->is_sent) return;
    note->is_sent = false;
    if (live->kind == LIVE_BUFF) publish_variables(server, live); /* for its `on remove` */
    tell_all_but(server, 0,
                 &(Record){.type = RECORD_GONE,
                           .index = cti_live_index(world, live),
                           .choice = reason,
                           .flags = live->kind == LIVE_PROJECTILE,
                           .position = cti_effect_box(world, live)->pose.position});
}

/* ---- Leaves ---- */

static Record describe_leaf(ct_server *server, const Task *frame, const Task *leaf, bool is_of_cast) {
    const ct_world *world = server->link.world;
    const Live *live = cti_live(world, frame->live);
    const Extras *extras = cti_extras(world, live);
    Record record = {.unit = live->owner, .cause = wire_cause_of(world, live)};
    if (!server->joining) cti_publish_unit(server, live->owner);
    if (frame->flags & TASK_ON_UNIT_CLOCK) record.flags |= LEAF_ON_UNIT_CLOCK;
    if (live->flags & CAST_COMMITTED) record.flags |= LEAF_COMMITTED;
    if (live->flags & CAST_LET_GO) record.flags |= LEAF_LET_GO;
    if (!leaf) return record;
    record.flags |= is_of_cast ? LEAF_LASTS | RECORD_YES : LEAF_LASTS;
    record.index = cti_task_index(world, leaf);
    if (!is_of_cast) return record;
    record.other = cti_resolve(world, POOL_UNITS, live->target);
    record.choice = (uint32_t)extras->aim;
    record.position = extras->point;
    record.direction = extras->direction;
    record.number = extras->charge;
    const Task *trail = cti_trail_of(world, live);
    if (trail) /* a timeline that holds at a point will reach it again */
        record.points = (uint32_t)cti_trail(world, trail)[TRAIL_REACHED].bits -
                        (cti_play_speed(world, leaf) == 0 && leaf->flags & TASK_TIMELINE);
    return record;
}

static void publish_playhead(ct_server *server, const Task *timeline) {
    const ct_world *world = server->link.world;
    TaskNote *note = cti_task_note(&server->link, timeline);
    ct_value speed = {.num = cti_play_speed(world, timeline)};
    LiveNote *of_live = cti_live_note(&server->link, cti_live(world, timeline->live));
    /* Whatever steers it moves its origin. */
    uint64_t hash = cti_mix(speed.bits, (uint64_t)timeline->origin);
    if (!(timeline->flags & TASK_STEERED) || !is_news(server, &note->steering, hash)) return;
    tell_all_but(server, note->authority,
                 &(Record){.type = RECORD_PLAYHEAD,
                           .index = cti_task_index(world, timeline),
                           .flags = of_live->has_jumped,
                           .time = cti_playhead(world, timeline),
                           .number = speed.num});
    of_live->has_jumped = false;
}

/* Those who look on shorten a wind-up as the server does, so that they see the blow as it lands. */
void cti_publish_leap(ct_server *server, Task *top, ct_time span) {
    const ct_world *world = server->link.world;
    for (const Task *task = top; task; task = cti_next_below(world, top, task)) {
        const TaskNote *note = task->flags & TASK_TIMELINE ? cti_task_note(&server->link, task) : NULL;
        if (note && note->is_leaf)
            tell_all_but(server, note->authority,
                         &(Record){.type = RECORD_HASTENED, .index = cti_task_index(world, task), .time = span});
    }
}

/* A timeline goes with its arguments, and with the variables of the frames around it in the source. */
void cti_publish_timeline(ct_server *server, Task *timeline) {
    const ct_world *world = server->link.world;
    Record record = describe_leaf(server, timeline, timeline, cti_live(world, timeline->live)->kind == LIVE_CAST);
    record.type = RECORD_TIMELINE;
    record.id = timeline->code;
    record.time = cti_playhead(world, timeline);
    record.cells = server->link.cells;
    if (timeline->flags & TASK_TAIL) record.flags |= LEAF_RELEASED;
    if (timeline->flags & TASK_LOST_BODY) record.flags |= LEAF_LOST_BODY;
    if (timeline->flags & TASK_PERSISTING) record.flags |= LEAF_PERSISTING;
    const Task *frame = timeline;
    for (uint32_t used = 0, function = frame->code; cti_frame_fits(world->pack, function, used);) {
        const FunctionRow *row = &world->pack->functions[function];
        cti_copy_cells(record.cells + used, cti_slots(world, frame), row->slots);
        used += row->slots;
        frame = cti_task(world, frame->outer);
        function = row->outer;
    }
    tell_all_but(server, cti_task_note(&server->link, timeline)->authority, &record);
}

void cti_publish_clip(ct_server *server, Task *frame, Task *clip, uint32_t cue, const ct_value *arguments,
                      uint32_t actor) {
    const ct_world *world = server->link.world;
    bool is_of_tree = cti_sight(&server->link, frame) == SIGHT_AUTHORITY, lasts = clip && clip->due;
    const Errand *errand = is_of_tree ? cti_errand_of(&server->link, cti_live(world, frame->live)) : NULL;
    Record record = describe_leaf(server, frame, lasts ? clip : NULL, is_of_tree);
    record.type = RECORD_CLIP;
    record.id = cue;
    record.count = actor;
    record.cells = (ct_value *)arguments;
    tell_all_but(server, errand ? cti_peer_number(server, errand->peer) : 0, &record);
}

/* A timeline that only ran to its end has done so on the clients too. */
static void publish_leaf_end(ct_server *server, const Task *leaf, ct_reason reason) {
    const ct_world *world = server->link.world;
    const TaskNote *note = &server->link.tasks[cti_task_index(world, leaf)];
    if (note->generation != leaf->generation || !note->is_leaf) return;
    if (leaf->kind == TASK_CLIP ? leaf->due : reason != CT_REASON_FINISHED || leaf->flags & TASK_STEERED)
        tell_all_but(server, note->authority,
                     &(Record){.type = RECORD_LEAF_CUT,
                               .index = cti_task_index(world, leaf),
                               .choice = reason,
                               .time = cti_playhead(world, leaf)});
}

static void publish_letting_go(ct_server *server, const Live *cast) {
    const Errand *errand = cti_errand_of(&server->link, cast);
    tell_all_but(server, errand ? cti_peer_number(server, errand->peer) : 0,
                 &(Record){.type = RECORD_LET_GO, .unit = cast->owner, .id = cast->skill});
}

void cti_publish_notice(ct_server *server, uint32_t event, const Live *cause, const ct_value *fields) {
    const ct_world *world = server->link.world;
    if (server->withheld[event] && event != world->pack->roles[CT_ROLE_POINT_DECIDED]) return;
    if (!cause) cause = cti_live(world, 0);
    tell_all_but(server, 0,
                 &(Record){.type = RECORD_NOTICE,
                           .id = event,
                           .unit = cause->owner,
                           .cause = wire_cause_of(world, cause),
                           .cells = (ct_value *)fields});
}

/* ---- When ---- */

static void publish_news_of_live(ct_server *server, News news, Live *live, ct_reason reason) {
    if (live->kind == LIVE_CAST) {
        if (news == NEWS_BEGAN) cti_errand_began(server, live);
        if (news == NEWS_LET_GO) publish_letting_go(server, live);
        if (news == NEWS_ENDED) cti_errand_ended(server, live, reason);
    } else if (news == NEWS_ENDED) {
        publish_end(server, live, reason);
    } else {
        cti_publish_unit(server, live->owner); /* its script may read that */
        publish_live(server, live, news == NEWS_BEGAN ? RECORD_IS_NEW : RECORD_YES);
    }
}

void cti_publish_news(ct_server *server, News news, uint32_t index, uint32_t detail) {
    ct_world *world = server->link.world;
    switch (news) {
    case NEWS_UNIT_CAME:
        server->units[index] = (UnitNote){.idle_since = {0}};
        memset(cti_told(&server->link, index, 0), 0, world->pack->counts[CT_TABLE_ATTRIBUTES] * sizeof(double));
        publish_spawn(server, index);
        publish_standing(server, index);
        break;
    case NEWS_UNIT_WENT:
        cti_publish_unit(server, index);
        server->units[index].peer = 0;
        tell_all_but(server, 0, &(Record){.type = RECORD_DESPAWN, .unit = index});
        break;
    case NEWS_CLOCK_CHANGED:
        if (is_on_show(world, index)) publish_attribute(server, index, world->pack->whole.clock);
        break;
    case NEWS_LEAF_ENDED: publish_leaf_end(server, cti_task(world, index), (ct_reason)detail); break;
    case NEWS_COOLDOWN_CHANGED:
        if (cti_cooldown_of(world, index, detail))
            cti_publish_cooldown(server, NULL, index, detail);
        else
            tell_all_but(server, 0, &(Record){.type = RECORD_COOLDOWN, .unit = index, .id = detail});
        break;
    case NEWS_COOLDOWN_READY:
        server->units[index].ready_group = world->pack->skills[detail].group;
        server->units[index].ready_since = world->state->now;
        break;
    default: publish_news_of_live(server, news, cti_live(world, index), (ct_reason)detail); break;
    }
}

static void publish_lives(ct_server *server) {
    const ct_world *world = server->link.world;
    for (uint32_t index = 1; index < world->state->pools[POOL_LIVES].high; index++) {
        const Live *live = cti_live(world, index);
        if (!is_in_use(world, POOL_LIVES, index)) continue;
        if (cti_root(world, live)->kind == TASK_TIMED_ROOT) {
            if (!cti_is_running(live)) continue;
            publish_live(server, live, server->joining ? RECORD_IS_NEW : 0);
        }
        publish_variables(server, live);
    }
}

static void publish_leaves(ct_server *server) {
    const ct_world *world = server->link.world;
    for (uint32_t index = 1; index < world->state->pools[POOL_TASKS].high; index++) {
        Task *task = cti_task(world, index);
        if (!is_in_use(world, POOL_TASKS, index) || task->state == TASK_CLOSED ||
            !(task->flags & TASK_TIMELINE || task->kind == TASK_CLIP) || !cti_task_note(&server->link, task)->is_leaf)
            continue;
        if (server->joining && task->kind == TASK_CLIP)
            cti_publish_clip(server, cti_task(world, task->outer), task, task->code, cti_slots(world, task),
                             task->count);
        if (task->kind == TASK_CLIP) continue;
        if (server->joining) cti_publish_timeline(server, task);
        publish_playhead(server, task);
    }
}

void cti_publish_changes(ct_server *server) {
    const ct_world *world = server->link.world;
    for (uint32_t unit = 1; unit < world->state->pools[POOL_UNITS].high; unit++) {
        if (!is_on_show(world, unit)) continue;
        cti_publish_unit(server, unit);
        publish_standing(server, unit);
        if (!server->joining) publish_place(server, unit, false);
        if (server->joining) publish_cooldowns(server, unit, 0);
    }
    publish_lives(server);
    publish_leaves(server);
}

void cti_publish_everything(ct_server *server, Peer *peer) {
    const ct_world *world = server->link.world;
    server->joining = peer;
    for (uint32_t unit = 1; unit < world->state->pools[POOL_UNITS].high; unit++) {
        if (!is_on_show(world, unit)) continue;
        publish_spawn(server, unit);
        if (server->units[unit].peer == cti_peer_number(server, peer))
            cti_tell_peer(server, peer, &(Record){.type = RECORD_CONTROL, .unit = unit, .flags = RECORD_YES});
    }
    cti_publish_changes(server);
    server->joining = NULL;
}
