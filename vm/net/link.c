/* What a server and a client share: which code runs where, and what counts as settling the fight. */
#include "link.h"

#include "../run/natives.h"

static ct_server *server_of(const ct_world *world) { return (ct_server *)world->link; }
static ct_client *client_of(const ct_world *world) { return (ct_client *)world->link; }

bool cti_link_is_client(const ct_world *world) { return world->link->is_client; }

/* ---- Its life ---- */

static void lay_out_link(Link *link, size_t size, LinkLayout *layout, Carver *carver) {
    const ct_world *world = link->world;
    cti_carve(carver, 1, size);
    link->tasks = cti_carve(carver, (uint64_t)world->capacities[POOL_TASKS] + 1, sizeof *link->tasks);
    link->lives = cti_carve(carver, (uint64_t)world->capacities[POOL_LIVES] + 1, sizeof *link->lives);
    link->values = cti_carve(carver, (uint64_t)world->capacities[POOL_UNITS] + 1,
                             world->pack->counts[CT_TABLE_ATTRIBUTES] * sizeof *link->values);
    link->items = cti_carve(carver, MAX_ITEMS, sizeof *link->items);
    link->cells = cti_carve(carver, CT_MAX_CELLS, sizeof *link->cells);
    link->first_variable = cti_carve(carver, world->pack->counts[CT_TABLE_FUNCTIONS], sizeof *link->first_variable);
    link->next_variable = cti_carve(carver, world->pack->counts[CT_TABLE_VARIABLES], sizeof *link->next_variable);
    layout(link, carver);
}

/* No client has parts, and a buff's parameters go with the buff. */
static void list_variables(Link *link) {
    const ct_pack *pack = link->world->pack;
    for (uint32_t id = pack->counts[CT_TABLE_VARIABLES] - 1; id; id--) {
        const VariableRow *row = &pack->variables[id];
        bool is_argument = row->holder == CT_TABLE_BUFFS && row->is_fixed &&
                           row->slot < pack->whole.tag_cells + pack->buff_plans[row->id].cells;
        if (row->holder == CT_TABLE_PARTS || is_argument) continue;
        link->next_variable[id] = link->first_variable[row->function];
        link->first_variable[row->function] = id;
    }
}

static bool is_in_callback(const ct_world *world) { return world->outbox.calling_back || world->outbox.in_query; }

ct_result cti_make_link(Link *plan, size_t size, LinkLayout *layout) {
    ct_world *world = plan->world;
    if (!world || world->link || !plan->send) return CT_ERROR_ARGUMENT;
    if (is_in_callback(world)) return CT_ERROR_BUSY;
    if (world->tape) return CT_REFUSED; /* a replay has no place for messages */
    Carver carver = {0};
    lay_out_link(plan, size, layout, &carver);
    plan->size = (size_t)carver.used;
    carver = (Carver){cti_allocate_zeros(&world->allocator, carver.used), 0};
    if (!carver.base) return CT_ERROR_MEMORY;
    lay_out_link(plan, size, layout, &carver);
    list_variables(plan);
    plan->fingerprint = cti_pack_fingerprint(world->pack);
    world->link = memcpy(carver.base, plan, size);
    return CT_OK;
}

void cti_free_link(Link *link) {
    ct_world *world = link->world;
    world->link = NULL;
    cti_release_carved(world->allocator, link, link->size);
}

ct_result cti_enter_link(Link *link) {
    if (!link) return CT_ERROR_ARGUMENT;
    return link->is_busy || is_in_callback(link->world) ? CT_ERROR_BUSY : cti_begin_local_input(link->world);
}

ct_result cti_check_record(const Link *link, const NetWire *wire, const Record *record, bool must_greet) {
    bool greets = record->type == RECORD_HELLO || record->type == RECORD_WELCOME;
    if (wire->is_bad || (record->type >= RECORD_WELCOME) != link->is_client || greets != must_greet)
        return CT_ERROR_DATA;
    if (greets && record->count != PROTOCOL_VERSION) return CT_ERROR_VERSION;
    return greets && record->key != link->fingerprint ? CT_ERROR_PACK : CT_OK;
}

/* ---- Who runs what ---- */

Veil cti_draw_veil(ct_world *world) {
    Link *link = world->link;
    Veil before = link->veil;
    link->veils += link->veils == UINT32_MAX ? 2 : 1; /* never 0 */
    link->veil = (Veil){world->scratch.handlers + 1, link->veils};
    return before;
}

void cti_lift_veil(ct_world *world, Veil before) { world->link->veil = before; }

/* What a veiled handler sets off in turn, such as an exit hook, runs deeper, and clients run that themselves. */
static uint32_t veil_in_force(const Link *link) {
    return link->veil.handlers == link->world->scratch.handlers ? link->veil.number : 0;
}

Sight cti_sight(Link *link, const Task *frame) {
    const TaskNote *note = cti_task_note(link, frame);
    if (link->stint.is_in_doubt && link->stint.frame == frame) return SIGHT_NOBODY;
    return veil_in_force(link) && note->veil != veil_in_force(link) ? SIGHT_NOBODY : (Sight)note->sight;
}

static Sight sight_at_birth(Link *link, const Task *task) {
    const ct_world *world = link->world;
    const Live *live = cti_live(world, task->live);
    if (cti_root(world, live) == task)
        return task->kind == TASK_TIMED_ROOT ? SIGHT_EVERYONE
               : live->kind == LIVE_CAST     ? SIGHT_AUTHORITY
                                             : SIGHT_NOBODY;
    const Task *above = cti_task(world, task->parent ? task->parent : task->outer);
    /* A clip brings its own script with it, but not a block that was written beside it. */
    if (above->kind == TASK_CLIP && task->code != world->pack->cue_plans[above->code].body)
        above = cti_task(world, above->outer);
    bool is_from_doubt = link->stint.is_in_doubt && link->stint.frame == cti_task(world, task->outer);
    return task->kind == TASK_VISIT || is_from_doubt ? SIGHT_NOBODY : cti_sight(link, above);
}

static bool is_timeline_code(const ct_world *world, const Task *task) {
    return task->kind == TASK_CODE && world->pack->scores[task->code].timeline;
}

TaskNote *cti_task_note(Link *link, const Task *task) {
    TaskNote *note = &link->tasks[cti_task_index(link->world, task)];
    if (note->generation == task->generation) return note;
    Sight sight = sight_at_birth(link, task);
    bool is_leaf = sight != SIGHT_EVERYONE && (task->kind == TASK_CLIP || is_timeline_code(link->world, task));
    const Errand *errand = sight == SIGHT_AUTHORITY ? cti_errand_of(link, cti_live(link->world, task->live)) : NULL;
    *note = (TaskNote){.generation = task->generation,
                       .veil = veil_in_force(link),
                       .sight = (uint8_t)(is_leaf ? SIGHT_EVERYONE : sight),
                       .is_leaf = is_leaf,
                       .is_servers = sight == SIGHT_NOBODY};
    if (errand) note->authority = link->is_client ? 1 : cti_peer_number((ct_server *)link, errand->peer);
    return note;
}

LiveNote *cti_live_note(const Link *link, const Live *live) {
    LiveNote *note = &link->lives[live->root ? cti_live_index(link->world, live) : 0];
    if (live->root && note->generation != live->generation) *note = (LiveNote){.generation = live->generation};
    return note;
}

bool cti_link_stands_in(const ct_world *world, const Live *live) { return cti_live_note(world->link, live)->stands_in; }

Errand *cti_errand_of(const Link *link, const Live *live) {
    Errand *errand = cti_live_note(link, live)->errand;
    return errand && !errand->is_taken_over ? errand : NULL;
}

int cti_link_admits(ct_world *world, Task *task) {
    Link *link = world->link;
    const Live *live = cti_live(world, task->live);
    TaskNote *note = cti_task_note(link, task);
    bool is_root = cti_root(world, live) == task, enters_leaf = note->is_leaf && !note->has_run;
    Errand *errand = note->authority ? cti_errand_of(link, live) : NULL;
    if (is_root && cti_link_stands_in(world, live)) return CT_OUTCOME_SUCCESS; /* its leaf is over */
    if (link->is_client && is_root && note->sight == SIGHT_NOBODY) {
        task->state = TASK_STAYING; /* it is here only to hold variables */
        return SUSPENDED;
    }
    if (link->is_client && enters_leaf && note->is_servers) return CT_OUTCOME_SUCCESS; /* it is sent, if it plays */
    if (link->is_client && errand && enters_leaf) cti_predict_leaf(client_of(world), errand, task);
    if (errand && enters_leaf && errand->is_in_doubt) {
        if (link->is_client) {
            errand->is_stalled = true;
            task->state = TASK_STAYING;
            return SUSPENDED;
        }
        cti_take_errand_over(server_of(world), errand);
        errand = NULL;
    }
    if (!link->is_client && errand && (enters_leaf || (note->has_run && !note->is_leaf)) &&
        !cti_passes_gate(server_of(world), errand, task, enters_leaf))
        return SUSPENDED;
    note->has_run = true;
    if (!link->is_client && enters_leaf) cti_publish_timeline(server_of(world), task);
    return CT_OUTCOME_RUNNING;
}

/* ---- What only the server knows ---- */

Stint cti_begin_stint(ct_world *world, Task *frame, bool is_own_code) {
    Link *link = world->link;
    Stint before = link->stint;
    bool is_in_doubt = is_own_code && cti_task_note(link, frame)->is_in_doubt;
    link->stint = (Stint){frame, world->scratch.site, is_own_code, is_in_doubt};
    return before;
}

void cti_end_stint(ct_world *world, Stint before) { world->link->stint = before; }

/* Both ends come to this at the same place in the code. From there on, its clips and timelines are leaves. A tree
 * cannot be led by a client that does not know the way, so the server takes that over once it has something to show. */
static void fall_into_doubt(Link *link) {
    Stint *stint = &link->stint;
    Sight sight = stint->frame && stint->frame->live ? cti_sight(link, stint->frame) : SIGHT_NOBODY;
    if (sight == SIGHT_NOBODY) return;
    Errand *errand = cti_errand_of(link, cti_live(link->world, stint->frame->live));
    if (errand && sight == SIGHT_AUTHORITY && stint->is_own_code) {
        errand->is_in_doubt = true;
        return;
    }
    stint->is_in_doubt = true;
    if (stint->is_own_code) cti_task_note(link, stint->frame)->is_in_doubt = true;
}

/* What counts is whether the game's script uses the result. The library always looks at its own. */
static void doubt_result(Link *link) {
    const Step *site = link->world->scratch.site;
    if (site && site != link->stint.site && link->stint.frame && link->stint.frame->live &&
        cti_sight(link, link->stint.frame) != SIGHT_NOBODY && cti_is_result_used(link->world->pack, site))
        fall_into_doubt(link);
}

/* Asked by both ends as a frame is about to show or to move something. */
static bool is_foreseen(Link *link, const Task *frame) {
    Sight sight = cti_sight(link, frame);
    Errand *errand = sight == SIGHT_AUTHORITY ? cti_errand_of(link, cti_live(link->world, frame->live)) : NULL;
    if (!errand || !errand->is_in_doubt) return sight != SIGHT_NOBODY;
    if (!link->is_client) cti_take_errand_over((ct_server *)link, errand);
    return false;
}

bool cti_link_shows(ct_world *world, const Task *frame) {
    return is_foreseen(world->link, frame) || !world->link->is_client;
}

/* ---- What settles ---- */

/* The first such thing that a cast does is the end of its wind-up. */
static void note_act(const Link *link, const Live *context) {
    Errand *errand = cti_errand_of(link, context);
    if (errand) errand->has_acted = true;
}

bool cti_link_allows(ct_world *world, const Live *context, Opcode op) {
    Link *link = world->link;
    switch (op) {
    case OP_PLAY: link->stint.is_in_doubt = false; return true; /* each entry is a run of its own */
    case OP_ACTION: return !link->is_client || cti_errand_of(link, context);
    case OP_CUE: return !link->is_catching_up;
    case OP_MODIFY: return !link->is_client;
    case OP_EMIT: note_act(link, context); return !link->is_client;
    case OP_ASK:
    case OP_APPLY:
    case OP_DRAIN:
    case OP_LAUNCH:
    case OP_PLACE:
    case OP_INSTALL:
        note_act(link, context);
        doubt_result(link);
        return !link->is_client;
    default: return true;
    }
}

/* What a native changes. Any that is not named here is taken to settle something. */
typedef enum Reach { REACH_ITSELF, REACH_OWN_LIVE, REACH_OWN_BODY, REACH_OWN_UNIT, REACH_OWN_CAST, REACH_WORLD } Reach;

static Reach reach_of_native(Native native) {
    switch (native) {
    case NATIVE_COMMIT:
    case NATIVE_COMMIT_IF_NEVER:
    case NATIVE_SET_ROUND:
    case NATIVE_RELEASE:
    case NATIVE_HOLD_SHIELD:
    case NATIVE_HOLD_POSE:
    case NATIVE_HOLD_TIMELINE:
    case NATIVE_OBEY_POINT:
    case NATIVE_FLY:
    case NATIVE_SPREAD:
    case NATIVE_ANNOUNCE_PULSE:
    case NATIVE_INSIDE:
    case NATIVE_TAKE_OVER:
    case NATIVE_DROP_LED:
    case NATIVE_END_TASK:
    case NATIVE_FOLLOW_TASK: return REACH_ITSELF;
    case NATIVE_JUMP:
    case NATIVE_SET_PLAY_SPEED:
    case NATIVE_SET_ROUNDS:
    case NATIVE_SET_CAST_CHARGE:
    case NATIVE_SET_LIVE_TARGET:
    case NATIVE_SET_LIVE_POINT:
    case NATIVE_SET_LIVE_DIRECTION: return REACH_OWN_LIVE;
    case NATIVE_SET_POSITION:
    case NATIVE_SET_FACING:
    case NATIVE_MOVE:
    case NATIVE_TELEPORT:
    case NATIVE_TAKE_REINS: return REACH_OWN_BODY;
    case NATIVE_LET_GO:
    case NATIVE_STOP:
    case NATIVE_HOLD_STATE: return REACH_OWN_UNIT;
    case NATIVE_LIVE_END:
    case NATIVE_REPLACE_CAST: return REACH_OWN_CAST;
    default: return cti_natives[native].effect < EFFECT_WRITES ? REACH_ITSELF : REACH_WORLD;
    }
}

/* A client cannot follow a timeline that is steered by a script that it does not run. */
static void watch_steering(ct_server *server, const NativeCall *call, Native native) {
    const Live *steered = call->in->bits ? live_in(call, LIVE_NONE) : call->context;
    if (!steered->root || (steered == call->context && cti_sight(&server->link, call->frame) == SIGHT_EVERYONE)) return;
    Errand *errand = cti_errand_of(&server->link, steered);
    if (native == NATIVE_JUMP) cti_live_note(&server->link, steered)->has_jumped = true;
    if (errand && (steered != call->context || cti_sight(&server->link, call->frame) == SIGHT_NOBODY))
        cti_take_errand_over(server, errand);
}

static void watch_native(ct_server *server, const NativeCall *call, Native native, bool is_on_own_unit) {
    Reach reach = reach_of_native(native);
    if ((reach == REACH_WORLD && cti_natives[native].effect == EFFECT_WRITES && native != NATIVE_RESHAPE) ||
        native == NATIVE_OPEN_HITBOX || native == NATIVE_TELEPORT || native == NATIVE_HOLD_TIMELINE)
        note_act(&server->link, call->context);
    if (native == NATIVE_JUMP || native == NATIVE_SET_PLAY_SPEED || native == NATIVE_SET_ROUNDS)
        watch_steering(server, call, native);
    if (reach != REACH_OWN_BODY) return;
    UnitNote *note = &server->units[unit_in(call, 0)];
    if (!is_on_own_unit) note->is_forced = true;
    if (is_on_own_unit && native == NATIVE_TELEPORT) note->jumps++;
}

static bool lets_client_run(const NativeCall *call, Native native, Errand *errand, bool is_on_own_unit) {
    Link *link = call->world->link;
    bool is_sure = !link->stint.is_in_doubt;
    switch (reach_of_native(native)) {
    case REACH_ITSELF: return native != NATIVE_ANNOUNCE_PULSE || !link->is_catching_up;
    case REACH_OWN_LIVE: return (!call->in->bits || live_in(call, LIVE_NONE) == call->context) && is_sure;
    case REACH_OWN_BODY: return is_on_own_unit;
    case REACH_OWN_UNIT: return is_on_own_unit && (native == NATIVE_HOLD_STATE || is_sure);
    case REACH_OWN_CAST: return errand && is_sure && cti_errand_of(link, live_in(call, LIVE_CAST));
    default: return false;
    }
}

bool cti_link_allows_native(NativeCall *call, Native native) {
    ct_world *world = call->world;
    Errand *errand = cti_errand_of(world->link, call->context);
    bool is_on_own_unit = errand && cti_natives[native].in && call->in->bits == errand->unit;
    /* Both ends roll the same dice for the tree itself. All other rolls are the server's secret. */
    if (native == NATIVE_RANDOM && errand && !world->scratch.handlers &&
        cti_sight(world->link, call->frame) == SIGHT_AUTHORITY) {
        call->out->num = (double)(cti_mix(++errand->dice, 0) >> 11) / 0x1p53;
        return false;
    }
    Reach reach = reach_of_native(native);
    if (native == NATIVE_RANDOM) fall_into_doubt(world->link);
    if (reach == REACH_WORLD && cti_natives[native].out && native != NATIVE_REACH_POINT) doubt_result(world->link);
    if (reach == REACH_OWN_BODY && is_on_own_unit) {
        is_on_own_unit = is_foreseen(world->link, call->frame);
        errand->has_moved |= is_on_own_unit;
    }
    if (!world->link->is_client) {
        watch_native(server_of(world), call, native, is_on_own_unit);
        return true;
    }
    if (native == NATIVE_REACH_POINT) { /* it holds there until the server's notice of that point comes */
        LiveNote *note = cti_live_note(world->link, call->context);
        note->has_reached_point = true;
        call->out->num = call->context->kind == LIVE_CAST ? ++note->points : 0;
        return false;
    }
    bool runs = lets_client_run(call, native, errand, is_on_own_unit);
    if (runs && native != NATIVE_HOLD_STATE) return true;
    if (native == NATIVE_ANNOUNCE_PULSE && cti_is_effect(call->context)) cti_effect_box(world, call->context)->pulses++;
    /* What a state would clear is for the server to say. */
    if (runs && id_in(call, 1, CT_TABLE_STATES))
        cti_link_state(world, call->frame, unit_in(call, 0), id_in(call, 1, CT_TABLE_STATES));
    if (cti_natives[native].out) call->out->bits = native == NATIVE_HOLD_STATE;
    return false;
}

/* ---- News ---- */

/* Its handle may be stale by the time that the game hears of it. */
static void note_departure(ct_client *client, uint32_t unit) {
    const ct_world *world = client->link.world;
    client->departed[client->next_departed] =
        (DepartedUnit){cti_unit_value(world, unit).bits, cti_details(world, unit)->key};
    client->next_departed = (client->next_departed + 1) % cti_most_departed(world);
}

void cti_link_hears(ct_world *world, News news, uint32_t index, uint32_t detail) {
    if (!world->link->is_client)
        cti_publish_news(server_of(world), news, index, detail);
    else if (news == NEWS_UNIT_WENT)
        note_departure(client_of(world), index);
    else if (news >= NEWS_BEGAN && news <= NEWS_ENDED && cti_live(world, index)->kind == LIVE_CAST)
        cti_predict_news(client_of(world), news, cti_live(world, index), (ct_reason)detail);
}

void cti_link_sees_clip(ct_world *world, Task *frame, Task *clip, uint32_t cue, const ct_value *arguments,
                        uint32_t actor) {
    bool is_leaf = clip ? cti_task_note(world->link, clip)->is_leaf : cti_sight(world->link, frame) != SIGHT_EVERYONE;
    if (is_leaf && !world->link->is_client) cti_publish_clip(server_of(world), frame, clip, cue, arguments, actor);
}

void cti_link_sees_notice(ct_world *world, uint32_t event, const Live *cause, const ct_value *fields) {
    if (!world->link->is_client) cti_publish_notice(server_of(world), event, cause, fields);
}

bool cti_is_prepaid(const ct_world *world, const Live *cast) {
    const Errand *errand = cti_errand_of(world->link, cast);
    return world->link->is_client && (!errand || errand->is_over || errand->confirmed > errand->paid);
}

bool cti_link_sees_commit(ct_world *world, Live *cast, const ct_value *amounts) {
    Errand *errand = cti_errand_of(world->link, cast);
    if (world->link->is_client) {
        if (errand) cti_predict_commit(client_of(world), errand, cti_is_prepaid(world, cast) ? NULL : amounts);
        return false;
    }
    if (errand) {
        cti_tell_peer(server_of(world), errand->peer, &(Record){.type = RECORD_PAID, .index = errand->index});
        errand->has_acted |= errand->is_hastened; /* a skill with no `commit` commits as its wind-up begins */
    }
    cti_publish_cooldown(server_of(world), NULL, cast->owner, cast->skill);
    return true;
}
