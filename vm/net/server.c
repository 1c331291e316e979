/* A server's calls, and its connections. */
#include "link.h"

enum { MOST_PEERS = 65535, MOST_FROM_CLIENT = 1 << 16 };
#define MOST_DELAY (60 * CT_SECOND)
#define MOST_LATENCY (CT_SECOND / 2) /* a peer can make its own what it likes, and casts wait for that long */

static void lay_out_server(Link *link, Carver *carver) {
    ct_server *server = (ct_server *)link;
    const ct_world *world = link->world;
    const uint32_t *counts = world->pack->counts;
    server->peers = cti_carve(carver, (uint64_t)server->options.max_peers + 1, sizeof *server->peers);
    server->units = cti_carve(carver, (uint64_t)world->capacities[POOL_UNITS] + 1, sizeof *server->units);
    server->withheld = cti_carve(carver, counts[CT_TABLE_EVENTS], sizeof *server->withheld);
    server->reads_clock = cti_carve(carver, counts[CT_TABLE_FUNCTIONS], sizeof *server->reads_clock);
}

/* A client raises the VM's own notices itself, as it comes to know. Those that only settling can raise are sent. */
static void withhold_roles(ct_server *server) {
    for (int role = 0; role < CT_ROLE_COUNT; role++)
        if (role != CT_ROLE_HIT_LANDED && role != CT_ROLE_BUFF_REFUSED)
            server->withheld[server->link.world->pack->roles[role]] = true;
}

static bool is_delay(ct_time time) { return time >= 0 && time <= MOST_DELAY; }

ct_result ct_server_create(ct_world *world, const ct_server_options *options, ct_server **made) {
    ct_server plan = {.link.world = world};
    ct_server_options *chosen = &plan.options;
    if (made) *made = NULL;
    if (!made || !cti_read_options(chosen, sizeof *chosen, options) || chosen->max_peers > MOST_PEERS ||
        (unsigned)chosen->shortening > CT_SHORTENING_NEVER || !is_delay(chosen->max_shortening) ||
        !is_delay(chosen->patience))
        return CT_ERROR_ARGUMENT;
    if (!chosen->max_peers) chosen->max_peers = 32;
    if (!chosen->max_shortening) chosen->max_shortening = 150 * CT_MILLISECOND;
    if (!chosen->patience) chosen->patience = 250 * CT_MILLISECOND;
    plan.link.send = chosen->send;
    plan.link.user = chosen->user;
    ct_result result = cti_make_link(&plan.link, sizeof plan, lay_out_server);
    if (result != CT_OK) return result;
    ct_server *server = *made = (ct_server *)world->link;
    cti_find_clock_readers(world->pack, server->reads_clock);
    withhold_roles(server);
    world->widely_heard = UINT64_MAX;
    for (uint32_t index = 1; index < world->state->pools[POOL_TASKS].high; index++) {
        const Task *task = cti_task(world, index);
        if (task->generation & 1 && task->live) cti_task_note(&server->link, task)->has_run = true;
    }
    cti_publish_changes(server);
    return CT_OK;
}

void ct_server_destroy(ct_server *server) {
    if (!server) return;
    for (uint32_t peer = 1; peer <= server->options.max_peers; peer++)
        cti_channel_close(server->link.world, &server->peers[peer].channel);
    cti_free_link(&server->link);
}

/* ---- Peers ---- */

static bool is_peer(const ct_server *server, uint32_t peer) {
    return server && peer && peer <= server->options.max_peers;
}

static bool is_connected(const ct_server *server, uint32_t peer) {
    return is_peer(server, peer) && server->peers[peer].channel.is_open;
}

static void hang_up(ct_server *server, uint32_t number) {
    const ct_world *world = server->link.world;
    Peer *peer = &server->peers[number];
    cti_drop_errands(server, peer, 0);
    cti_channel_close(world, &peer->channel);
    *peer = (Peer){.latency = 0};
    for (uint32_t unit = 1; unit < world->state->pools[POOL_UNITS].high; unit++)
        if (server->units[unit].peer == number) server->units[unit].peer = 0;
    for (uint32_t task = 1; task < world->state->pools[POOL_TASKS].high; task++)
        if (server->link.tasks[task].authority == number) server->link.tasks[task].authority = 0;
}

static ct_result reset_peer(ct_server *server, uint32_t peer, bool connects) {
    ct_result result = is_peer(server, peer) ? cti_enter_link(&server->link) : CT_ERROR_ARGUMENT;
    if (result != CT_OK) return result;
    hang_up(server, peer);
    server->peers[peer].channel.is_open = connects;
    return cti_end_input(server->link.world, CT_OK);
}

ct_result ct_server_connect(ct_server *server, uint32_t peer) { return reset_peer(server, peer, true); }
ct_result ct_server_disconnect(ct_server *server, uint32_t peer) { return reset_peer(server, peer, false); }

ct_result ct_server_control(ct_server *server, ct_unit handle, uint32_t peer) {
    uint32_t unit;
    if (!server || (peer && !is_connected(server, peer))) return CT_ERROR_ARGUMENT;
    ct_world *world = server->link.world;
    ct_result result = cti_find_unit(world, handle, CT_TABLE_STRINGS, 0, &unit);
    if (result == CT_OK && cti_unit(world, unit)->flags & UNIT_REMOVED) result = CT_ERROR_STALE;
    if (result == CT_OK) result = server->link.is_busy ? CT_ERROR_BUSY : cti_begin_input(world);
    if (result != CT_OK || server->units[unit].peer == peer) return result;
    Peer *former = &server->peers[server->units[unit].peer];
    cti_tell_peer(server, former, &(Record){.type = RECORD_CONTROL, .unit = unit});
    cti_drop_errands(server, former, handle.bits);
    server->units[unit].peer = peer;
    cti_tell_peer(server, &server->peers[peer], &(Record){.type = RECORD_CONTROL, .unit = unit, .flags = RECORD_YES});
    return cti_end_input(server->link.world, CT_OK);
}

ct_result ct_server_set_latency(ct_server *server, uint32_t peer, ct_time one_way) {
    if (!is_connected(server, peer) || one_way < 0) return CT_ERROR_ARGUMENT;
    server->peers[peer].latency = one_way < MOST_LATENCY ? one_way : MOST_LATENCY;
    return CT_OK;
}

ct_result ct_server_withhold(ct_server *server, ct_id event, bool withheld) {
    uint32_t count = server ? server->link.world->pack->counts[CT_TABLE_EVENTS] : 0;
    if (event >= count) return CT_ERROR_ARGUMENT;
    for (uint32_t id = 1; id < count; id++)
        if (!event || id == event) server->withheld[id] = withheld;
    withhold_roles(server);
    return CT_OK;
}

/* ---- Messages ---- */

static void welcome_peer(ct_server *server, Peer *peer) {
    const ct_world *world = server->link.world;
    cti_publish_changes(server);
    /* Two mixes, since one could be undone to find the world's seed. */
    server->connections++;
    peer->seed = cti_mix(world->state->seed, server->connections) ^ cti_mix(~world->state->seed, ~server->connections);
    peer->told_time = world->state->now;
    peer->is_welcomed = true;
    cti_tell_peer(server, peer,
                  &(Record){.type = RECORD_WELCOME,
                            .count = PROTOCOL_VERSION,
                            .key = server->link.fingerprint,
                            .capacities = {world->capacities[POOL_UNITS], world->capacities[POOL_LIVES],
                                           world->capacities[POOL_TASKS]},
                            .flags = server->options.omits_places,
                            .seed = peer->seed,
                            .time = world->state->now});
    cti_publish_everything(server, peer);
}

static ct_result read_from_client(void *self, const uint8_t *bytes, size_t size, bool is_first, bool acts) {
    ct_server *server = self;
    NetWire wire = {.world = server->link.world, .at = bytes, .end = bytes + size};
    bool is_in_order = true;
    for (; wire.at < wire.end; is_first = false) {
        Record record = {0};
        if (*wire.at >= RECORD_WELCOME) return CT_ERROR_DATA; /* there is nowhere to read it into */
        cti_wire_record(&wire, &record);
        ct_result result = cti_check_record(&server->link, &wire, &record, is_first);
        if (result != CT_OK) return result;
        if (acts && is_first) welcome_peer(server, server->reading);
        if (acts && !is_first) is_in_order &= cti_hear_client(server, server->reading, &record);
    }
    if (acts) is_in_order &= cti_run_errands(server, server->reading);
    return is_in_order ? CT_OK : CT_REFUSED;
}

ct_result ct_server_receive(ct_server *server, uint32_t peer, const void *bytes, size_t size) {
    ct_result result = is_connected(server, peer) && bytes ? cti_enter_link(&server->link) : CT_ERROR_ARGUMENT;
    if (result != CT_OK) return result;
    server->reading = &server->peers[peer];
    result = size > MOST_FROM_CLIENT ? CT_ERROR_DATA
                                     : cti_channel_take(server->link.world, &server->reading->channel, bytes, size,
                                                        MOST_FROM_CLIENT, read_from_client, server);
    return cti_end_input(server->link.world, result);
}

ct_result ct_server_flush(ct_server *server) {
    ct_result result = server ? cti_enter_link(&server->link) : CT_ERROR_ARGUMENT;
    if (result != CT_OK) return result;
    Link *link = &server->link;
    for (uint32_t peer = 1; peer <= server->options.max_peers; peer++)
        if (server->peers[peer].is_welcomed) cti_run_errands(server, &server->peers[peer]);
    result = cti_end_input(link->world, CT_OK);
    cti_publish_changes(server);
    for (uint32_t peer = 1; peer <= server->options.max_peers; peer++) {
        link->is_busy = true;
        bool is_sent = cti_channel_send(&server->peers[peer].channel, peer, link->send, link->user);
        link->is_busy = false;
        if (is_sent) continue;
        ct_server_disconnect(server, peer);
        result = CT_ERROR_MEMORY;
    }
    return result;
}
