/* What enet_server.c and enet_client.c share: a world of the roster, a frame, and a way to send a message. */
#ifndef ENET_GAME_H
#define ENET_GAME_H

#include "cantrip.h"
#include "roster.h" /* from `cantrip build graphs -o roster.ctb --header roster.h` */

#include <enet/enet.h>
#include <stdio.h>
#include <stdlib.h>

enum { FRAME_MS = 16, OGRE_KEY = 1000 }; /* a player's unit has its peer's number for a key */

static void stop(const char *why) {
    fprintf(stderr, "%s\n", why);
    exit(EXIT_FAILURE);
}

static void must(ct_result result) {
    if (result < CT_OK) stop(ct_result_text(result));
}

static ct_world *make_world(const char *path, ct_pack **pack) {
    static char bytes[1 << 20];
    FILE *file = fopen(path, "rb");
    if (!file) stop("cannot read the pack");
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    ct_world *world;
    must(ct_pack_load(bytes, size, NULL, pack));
    must(ct_world_create(*pack, NULL, &world));
    return world;
}

/* Both ends stay on this machine. */
static ENetAddress local_address(const char *port) {
    char *end;
    long number = strtol(port, &end, 10);
    if (end == port || *end || number < 0 || number > UINT16_MAX) stop("a port is a number from 0 to 65535");
    return (ENetAddress){ENET_HOST_TO_NET_32(0x7f000001), (enet_uint16)number};
}

static void send_reliably(ENetPeer *to, const void *bytes, size_t size) {
    ENetPacket *packet = enet_packet_create(bytes, size, ENET_PACKET_FLAG_RELIABLE);
    if (!packet) stop("out of memory");
    if (enet_peer_send(to, 0, packet) < 0) enet_packet_destroy(packet);
}

/* Waits for a packet or for the end of a frame, and lets the time that took pass in the world. */
static ENetEvent wait_and_advance(ENetHost *host, ct_world *world) {
    ENetEvent event;
    if (enet_host_service(host, &event, FRAME_MS) < 0) stop("the network failed");
    must(ct_advance(world, (ct_time)enet_time_get() * CT_MILLISECOND - ct_now(world)));
    return event;
}

#endif
