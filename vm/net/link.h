/* A server or a client, and what their files offer each other. None of it is part of the world's state.
 *
 * A client runs the scripts of buffs, projectiles, fields and its own casts, with all that settles left out. Of any
 * other script it sees only the leaves: the timelines, and the clips outside timelines. */
#ifndef CT_NET_LINK_H
#define CT_NET_LINK_H

#include "wire.h"

/* Who else runs the code of a task on the server. */
typedef enum Sight {
    SIGHT_NOBODY,
    SIGHT_AUTHORITY, /* it is a cast's tree, outside its leaves */
    SIGHT_EVERYONE
} Sight;

typedef enum Gate { GATE_OPEN, GATE_AT_LEAF, GATE_AT_LOOP } Gate;

/* Notes lie beside the world's records, and hold only for the generation that they name. */
typedef struct TaskNote {
    uint32_t generation;
    uint32_t veil;       /* that it began behind */
    uint32_t authority;  /* the peer that plays this leaf by itself */
    uint8_t sight, gate; /* a Sight and a Gate */
    bool has_run, is_leaf, is_in_doubt;
    bool is_servers;   /* it began in code that no client can follow */
    uint64_t steering; /* a hash, as last sent */
    ct_time since;     /* at its gate */
} TaskNote;

enum { MOST_SAID = 8, MOST_COSTS = 8, LETS_GO = 0 };

/* A cast of which a client is the authority. Both ends know it by its place in an array. */
typedef struct Errand {
    uint64_t unit, cast; /* handles. `unit` is 0 if it is not in use, and `cast` until it starts */
    uint64_t dice;       /* its tree's random stream */
    uint32_t skill, index;
    bool is_taken_over, has_moved;
    bool is_in_doubt; /* its tree has used what only the server knows */
    ct_time since;    /* the server: when it was asked for, and then when `said` last moved. A client: when it ended */

    /* The server's. */
    struct Peer *peer;
    uint64_t number;
    Aim aim;
    uint32_t said[MOST_SAID], said_count; /* leaves that the client has entered and the server has not, or LETS_GO */
    uint64_t fresh[MOST_SAID];            /* leaves whose wind-ups have yet to be shortened */
    uint32_t fresh_count;
    ct_time slack; /* time that it has lost, and may make up */
    ct_time ahead; /* of the client's messages */
    bool has_exited, has_acted, is_hastened, has_awaited_cooldown;

    /* A client's. */
    uint32_t paid, confirmed;
    double costs[MOST_COSTS];
    ct_time paid_at;
    ct_vec left_at;  /* where its unit was as it ended here */
    bool is_over;    /* on the server */
    bool is_stalled; /* at a leaf that it is in doubt of */
    bool has_turned, was_cut;
} Errand;

typedef struct LiveNote {
    uint32_t generation;
    bool is_sent, stands_in;
    bool has_jumped; /* one of its timelines has, in a way that no client foresaw */
    bool has_reached_point, has_told_variables;
    uint32_t points; /* that a cast has reached, on a client */
    Errand *errand;
    uint64_t hash, variables; /* as last sent */
} LiveNote;

typedef struct Link {
    ct_world *world;
    size_t size;
    ct_send *send;
    void *user;
    uint64_t fingerprint;
    TaskNote *tasks;
    LiveNote *lives;
    double *values;  /* by unit and attribute, as the server last told them */
    WireItem *items; /* these two are for the record in hand */
    ct_value *cells;
    uint32_t *first_variable, *next_variable; /* those that are sent: by function, and by variable */
    Stint stint;
    ct_time behind; /* how long ago what a client is now starting began on the server */
    Veil veil;
    uint32_t veils;
    bool is_client, is_busy;
    bool is_catching_up; /* with what is long past, so instants are not shown */
} Link;

/* ---- link.c ---- */

typedef void LinkLayout(Link *link, Carver *carver);

/* Allocates a server or a client, of which `plan` is the start, and gives the world to it. */
ct_result cti_make_link(Link *plan, size_t size, LinkLayout *layout);
void cti_free_link(Link *link);

/* A call that acts on the world begins so, and ends as an input does. */
ct_result cti_enter_link(Link *link);

TaskNote *cti_task_note(Link *link, const Task *task);
LiveNote *cti_live_note(const Link *link, const Live *live);
Sight cti_sight(Link *link, const Task *frame);

/* The errand of a cast that its client still plays, or NULL. */
Errand *cti_errand_of(const Link *link, const Live *live);

static inline double *cti_told(const Link *link, uint32_t unit, uint32_t attribute) {
    return &link->values[(size_t)unit * link->world->pack->counts[CT_TABLE_ATTRIBUTES] + attribute];
}

static inline Live *cti_live_at(const ct_world *world, uint64_t handle) {
    return cti_live(world, cti_resolve(world, POOL_LIVES, handle));
}

/* NULL if it is gone or closed. */
static inline Task *cti_open_task(const ct_world *world, uint64_t handle) {
    Task *task = cti_task(world, cti_resolve(world, POOL_TASKS, handle));
    return task->kind && task->state != TASK_CLOSED ? task : NULL;
}

static inline uint64_t cti_task_handle(const ct_world *world, const Task *task) {
    return cti_handle(world, POOL_TASKS, cti_task_index(world, task));
}

static inline bool cti_is_running(const Live *live) { return live->kind && !(live->flags & LIVE_ENDED); }

/* What both ends check of a greeting, and that a message has one only at the start of a connection. */
ct_result cti_check_record(const Link *link, const NetWire *wire, const Record *record, bool must_greet);

/* ---- foresight.c ---- */

bool cti_is_result_used(const ct_pack *pack, const Step *step);

/* Marks each function that reads a unit's clock, or runs one that does. */
void cti_find_clock_readers(const ct_pack *pack, bool *reads);

/* ---- hasten.c ---- */

ct_time cti_on_clock_of(const ct_world *world, const Task *task, ct_time span);

/* Has a task and all below it be as if they had begun `span` earlier. What that makes due has yet to fire. */
void cti_shift_tasks(ct_world *world, Task *top, ct_time span);

/* The same, but fires each timer in its turn, and stops once `enough` is true. Returns how far it came. */
ct_time cti_hasten(ct_world *world, Task *top, ct_time span, const bool *enough);
void cti_fire_what_is_due(ct_world *world);

/* ---- The server ---- */

typedef struct Peer {
    Channel channel;
    bool is_welcomed;
    ct_time latency, told_time;
    uint64_t seed, errands_begun;
    Errand errands[MAX_ERRANDS];
} Peer;

enum { UNIT_HASHES = RECORD_TUNINGS - RECORD_STANDING + 1, LANE_NOTES = 4 };

typedef struct UnitNote {
    uint32_t peer;
    uint32_t jumps;
    bool is_forced;               /* a script has moved it in a way that its authority did not foresee */
    uint64_t hashes[UNIT_HASHES]; /* by the type of record */
    ct_time idle_since[LANE_NOTES], ready_since;
    uint32_t ready_group;
} UnitNote;

struct ct_server {
    Link link;
    ct_server_options options;
    Peer *peers; /* from 1 */
    UnitNote *units;
    bool *withheld;    /* by event */
    bool *reads_clock; /* by function */
    Peer *reading;     /* whose message is in hand */
    Peer *joining;     /* who alone is being told, and of everything */
    Errand *starting;
    uint64_t connections;
};

static inline uint32_t cti_peer_number(const ct_server *server, const Peer *peer) {
    return (uint32_t)(peer - server->peers);
}

/* publish.c: tells the peers what has changed. */
void cti_tell_peer(ct_server *server, Peer *peer, Record *record);
void cti_publish_news(ct_server *server, News news, uint32_t index, uint32_t detail);
void cti_publish_unit(ct_server *server, uint32_t unit);
void cti_publish_cooldown(ct_server *server, Peer *only, uint32_t unit, uint32_t skill);
void cti_publish_place(ct_server *server, uint32_t unit, Peer *even_if_omitted);
void cti_publish_leap(ct_server *server, Task *top, ct_time span);
void cti_publish_timeline(ct_server *server, Task *timeline);
void cti_publish_clip(ct_server *server, Task *frame, Task *clip, uint32_t cue, const ct_value *arguments,
                      uint32_t actor);
void cti_publish_notice(ct_server *server, uint32_t event, const Live *cause, const ct_value *fields);
void cti_publish_changes(ct_server *server);
void cti_publish_everything(ct_server *server, Peer *peer);

/* authority.c: plays the casts that clients lead. The first returns whether the record was in order. */
bool cti_hear_client(ct_server *server, Peer *peer, const Record *record);
bool cti_run_errands(ct_server *server, Peer *peer);                 /* false if it refused one */
void cti_drop_errands(ct_server *server, Peer *peer, uint64_t unit); /* unit 0: all */
void cti_take_errand_over(ct_server *server, Errand *errand);
void cti_errand_began(ct_server *server, Live *cast);
void cti_errand_ended(ct_server *server, Live *cast, ct_reason reason);
bool cti_passes_gate(ct_server *server, Errand *errand, Task *task, bool is_leaf);

/* ---- The client ---- */

typedef struct MirroredUnit {
    uint32_t index, generation; /* the server's */
    uint64_t holder;            /* the Task that holds its states and the modifiers of its skills */
    uint64_t tuner;
    ct_vec position, facing, steering; /* as last told, to or by the server */
    bool is_controlled;
} MirroredUnit;

typedef struct DepartedUnit {
    uint64_t unit, key;
} DepartedUnit;

/* How much sooner a player's commit was here than it is in the server's time as shown. So is the cooldown's end. */
typedef struct CooldownLead {
    uint64_t unit;
    uint32_t group;
    ct_time time;
} CooldownLead;

enum { MOST_LEADS = 128 };

struct ct_client {
    Link link;
    Channel channel;
    bool moves_own_units, is_welcomed, places_are_omitted;
    uint64_t *units, *lives, *leaves; /* handles, by the server's indices */
    MirroredUnit *mirrored;           /* by this world's */
    ct_value *variables;              /* as the server last told them: see cti_told_slots */
    DepartedUnit *departed;           /* these two are rings */
    CooldownLead leads[MOST_LEADS];
    uint32_t next_departed, next_lead;
    Errand errands[MAX_ERRANDS];
    uint64_t seed, errands_begun;
    ct_time stamp;                     /* the server's time for the record in hand */
    ct_time lag;                       /* this world's time, less the server's time that it shows */
    ct_time least_lag, measured_since; /* of the messages lately */
};

static inline uint32_t cti_most_departed(const ct_world *world) { return 2 * world->capacities[POOL_UNITS] + 1; }

static inline ct_value *cti_told_slots(const ct_client *client, const Task *root) {
    const ct_world *world = client->link.world;
    return client->variables +
           (root->slots ? root->slots : world->cell_capacity + (size_t)OWN_SLOTS * cti_task_index(world, root));
}

/* How long ago the record in hand happened, in the time that is shown. */
static inline ct_time cti_lateness(const ct_client *client) {
    return cti_time_sum(client->link.world->state->now - client->lag, -client->stamp);
}

/* mirror.c and proxy.c: act on the server's records. */
void cti_mirror(ct_client *client, const Record *record);
void cti_empty_mirror(ct_client *client);
void cti_show_attribute(ct_client *client, uint32_t unit, uint32_t attribute);
void cti_show_place(ct_client *client, uint32_t unit);
void cti_show_variables(ct_client *client);
void cti_hasten_proxy(ct_client *client, const Record *record);
void cti_play_proxy(ct_client *client, const Record *record);
void cti_steer_proxy(ct_client *client, const Record *record);
void cti_bring_to_point(ct_client *client, uint64_t cast, double serial);
void cti_cut_proxy(ct_client *client, const Record *record);

static inline uint32_t cti_mirrored_unit(const ct_client *client, uint32_t index) {
    return cti_resolve(client->link.world, POOL_UNITS, client->units[index]);
}

/* prediction.c: the client's own casts. */
void cti_predict_news(ct_client *client, News news, Live *cast, ct_reason reason);
void cti_predict_leaf(ct_client *client, const Errand *errand, const Task *timeline);
void cti_predict_commit(ct_client *client, Errand *errand, const ct_value *amounts);
void cti_hear_verdict(ct_client *client, const Record *record);
void cti_review_predictions(ct_client *client);
void cti_drop_predictions(ct_client *client);

/* What the unit's casts have paid and the server has not: from a pool, or with none, charges of a skill's group. */
double cti_owed(const ct_client *client, uint32_t unit, uint32_t pool, uint32_t skill);
bool cti_is_predicting(const ct_client *client, uint32_t unit); /* unit 0: any */
ct_time cti_cooldown_lead(const ct_client *client, uint32_t unit, uint32_t skill);
bool cti_is_moved_by_prediction(const ct_client *client, uint32_t unit);

#endif
