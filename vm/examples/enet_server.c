/* A server over ENet. Each player who connects gets a knight, and the server plays a wounded ogre. It ends when the
 * last player has left. Usage: enet_server roster.ctb PORT, where port 0 is any that is free. */
#include "enet_game.h"

enum { PLAYERS = 8 };

static ENetHost *host;

static void send_to_player(uint32_t peer, const void *bytes, size_t size, void *user) {
    (void)user;
    send_reliably(&host->peers[peer - 1], bytes, size);
}

int main(int count, char **arguments) {
    if (count != 3) stop("Usage: enet_server roster.ctb PORT");
    ENetAddress address = local_address(arguments[2]);
    if (enet_initialize() != 0 || !(host = enet_host_create(&address, PLAYERS, 1, 0, 0))) stop("cannot listen there");
    enet_time_set(0);

    ct_pack *pack;
    ct_world *world = make_world(arguments[1], &pack);
    ct_server *server;
    ct_server_options options = {.size = sizeof options, .send = send_to_player, .max_peers = PLAYERS};
    must(ct_server_create(world, &options, &server));

    ct_unit ogre, knights[1 + PLAYERS] = {{0}};
    ct_spawn_options lair = {.size = sizeof lair, .team = 1, .position = {.z = 6}, .key = OGRE_KEY};
    must(ct_spawn(world, ROSTER_UNIT_OGRE, &lair, &ogre));
    must(ct_set_attribute(world, ogre, ROSTER_ATTRIBUTE_HP, 50));
    printf("listening on port %u\n", host->address.port);
    fflush(stdout);

    for (int joined = 0, left = 0; !joined || left < joined;) {
        ENetEvent event = wait_and_advance(host, world);
        uint32_t peer = event.type ? event.peer->incomingPeerID + 1U : 0;
        if (event.type == ENET_EVENT_TYPE_CONNECT) {
            ct_spawn_options door = {.size = sizeof door, .position = {.x = peer}, .key = peer};
            must(ct_server_connect(server, peer));
            must(ct_spawn(world, ROSTER_UNIT_KNIGHT, &door, &knights[peer]));
            must(ct_server_control(server, knights[peer], peer));
            joined++;
        } else if (event.type == ENET_EVENT_TYPE_RECEIVE) {
            must(ct_server_set_latency(server, peer, event.peer->roundTripTime * CT_MILLISECOND / 2));
            ct_result result = ct_server_receive(server, peer, event.packet->data, event.packet->dataLength);
            if (result < CT_OK && result != CT_ERROR_SCRIPT) {
                printf("dropping player %u: %s\n", (unsigned)peer, ct_result_text(result));
                enet_peer_disconnect(event.peer, 0);
            }
            enet_packet_destroy(event.packet);
        } else if (event.type == ENET_EVENT_TYPE_DISCONNECT && knights[peer].bits) {
            double health;
            must(ct_get_attribute(world, knights[peer], ROSTER_ATTRIBUTE_HP, &health));
            printf("the ogre is %s, and the knight has %g health\n", ct_is_alive(world, ogre) ? "alive" : "dead",
                   health);
            must(ct_server_disconnect(server, peer));
            must(ct_despawn(world, knights[peer]));
            knights[peer].bits = 0;
            left++;
        }
        if (!ct_is_busy(world, ogre)) must(ct_cast(world, ogre, ROSTER_SKILL_CLUB, NULL, NULL));
        must(ct_server_flush(server));
    }

    enet_host_flush(host);
    ct_server_destroy(server);
    ct_world_destroy(world);
    ct_pack_destroy(pack);
    enet_host_destroy(host);
    enet_deinitialize();
    return EXIT_SUCCESS;
}
