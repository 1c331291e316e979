/* A client over ENet. It holds its knight's button down until the ogre falls. Usage: enet_client roster.ctb PORT */
#include "enet_game.h"

static ct_pack *pack;

static void send_to_server(uint32_t peer, const void *bytes, size_t size, void *connection) {
    (void)peer;
    send_reliably(connection, bytes, size);
}

/* These hear the player's own casts at once, and all else when the server's word comes. */
static void play_animation(ct_world *world, const ct_event *event, void *user) {
    (void)world, (void)user;
    const roster_clip_animation *animation = event->data;
    printf("play %s\n", ct_name(pack, CT_KIND_STRING, (ct_id)animation->name));
}

static void show_damage(ct_world *world, const ct_event *event, void *client) {
    (void)world;
    const roster_event_took_damage *hit = event->data;
    printf("%s takes %g\n", ct_client_key(client, hit->target) == OGRE_KEY ? "the ogre" : "a knight", hit->amount);
}

int main(int count, char **arguments) {
    if (count != 3) stop("Usage: enet_client roster.ctb PORT");
    ENetAddress address = local_address(arguments[2]), own_address = local_address("0");
    ENetHost *host = enet_initialize() == 0 ? enet_host_create(&own_address, 1, 1, 0, 0) : NULL;
    ENetPeer *connection = host ? enet_host_connect(host, &address, 1, 0) : NULL;
    if (!connection) stop("cannot open a connection");
    enet_time_set(0);

    ct_world *world = make_world(arguments[1], &pack);
    ct_client *client;
    ct_client_options options = {.size = sizeof options, .send = send_to_server, .user = connection};
    must(ct_client_create(world, &options, &client));
    ct_clip_callbacks animations = {.size = sizeof animations, .enter = play_animation};
    must(ct_on_clip(world, 0, ROSTER_CLIP_ANIMATION, &animations));
    must(ct_on_event(world, CT_EVENT_NOTICE, ROSTER_EVENT_TOOK_DAMAGE, show_damage, client));

    bool is_leaving = false;
    for (ENetEvent event; (event = wait_and_advance(host, world)).type != ENET_EVENT_TYPE_DISCONNECT;) {
        if (event.type == ENET_EVENT_TYPE_CONNECT) must(ct_client_connect(client));
        if (event.type == ENET_EVENT_TYPE_RECEIVE) {
            must(ct_client_receive(client, event.packet->data, event.packet->dataLength));
            enet_packet_destroy(event.packet);
        }
        ct_unit knight = ct_client_unit(client, connection->outgoingPeerID + 1U),
                ogre = ct_client_unit(client, OGRE_KEY);
        if (is_leaving || !ct_client_controls(client, knight)) {
            /* The server has yet to answer. */
        } else if (ct_is_alive(world, ogre) && ct_is_alive(world, knight)) {
            if (!ct_is_busy(world, knight)) must(ct_cast(world, knight, ROSTER_SKILL_SWORD_COMBO, NULL, NULL));
        } else {
            double health;
            must(ct_get_attribute(world, knight, ROSTER_ATTRIBUTE_HP, &health));
            printf("the ogre is %s, and the knight has %g health\n", ct_is_alive(world, ogre) ? "alive" : "dead",
                   health);
            enet_peer_disconnect_later(connection, 0);
            is_leaving = true;
        }
        must(ct_client_flush(client));
    }
    if (!is_leaving) stop("the server is not there, or has hung up");

    ct_client_destroy(client);
    ct_world_destroy(world);
    ct_pack_destroy(pack);
    enet_host_destroy(host);
    enet_deinitialize();
    return EXIT_SUCCESS;
}
