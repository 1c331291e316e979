/* The bytes that one cast costs. Usage: network roster.ctb
 *
 * A player casts once at a dummy while another looks on. All three machines flush 60 times a second, and messages
 * arrive in the next frame. Every byte is counted, from the press until ten seconds later, so what the cast set off is
 * too. */
#include "cantrip.h"
#include "roster.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { CASTER = 1, ONLOOKER, DUMMY };
#define FRAME (CT_SECOND / 60)

typedef struct Line {
    unsigned char message[1 << 16];
    size_t size, bytes, messages;
} Line;

static Line up[DUMMY], down[DUMMY];
static ct_world *worlds[DUMMY];
static ct_client *clients[DUMMY];
static ct_server *server;

static void must(ct_result result) {
    if (result == CT_OK) return;
    fprintf(stderr, "network: %s\n", ct_result_text(result));
    exit(EXIT_FAILURE);
}

static void carry(uint32_t peer, const void *bytes, size_t size, void *user) {
    Line *line = peer ? &down[peer] : user;
    must(size <= sizeof line->message ? CT_OK : CT_ERROR_FULL);
    memcpy(line->message, bytes, line->size = size);
    line->bytes += size;
    line->messages++;
}

static void play_frames(int count) {
    while (count--) {
        must(ct_server_flush(server));
        for (uint32_t peer = CASTER; peer <= ONLOOKER; peer++) must(ct_client_flush(clients[peer]));
        for (int i = 0; i <= ONLOOKER; i++) must(ct_advance(worlds[i], FRAME));
        for (uint32_t peer = CASTER; peer <= ONLOOKER; peer++) {
            if (up[peer].size) must(ct_server_receive(server, peer, up[peer].message, up[peer].size));
            if (down[peer].size) must(ct_client_receive(clients[peer], down[peer].message, down[peer].size));
            up[peer].size = down[peer].size = 0;
        }
    }
}

static void print_line(const Line *line) { printf("%14zu in %2zu", line->bytes, line->messages); }

static void measure(const ct_pack *pack, ct_id kind, ct_id skill, int frames_held, const char *what) {
    for (int i = 0; i <= ONLOOKER; i++) must(ct_world_create(pack, NULL, &worlds[i]));
    must(ct_server_create(worlds[0], &(ct_server_options){.size = sizeof(ct_server_options), .send = carry}, &server));
    for (uint32_t peer = CASTER; peer <= ONLOOKER; peer++) {
        ct_client_options options = {.size = sizeof options, .send = carry, .user = &up[peer]};
        must(ct_client_create(worlds[peer], &options, &clients[peer]));
        must(ct_client_connect(clients[peer]));
        must(ct_server_connect(server, peer));
        must(ct_server_set_latency(server, peer, FRAME));
    }
    ct_unit hero;
    ct_spawn_options here = {.size = sizeof here, .key = CASTER},
                     there = {.size = sizeof there, .team = 1, .position = {.z = 1.5}, .key = DUMMY};
    must(ct_spawn(worlds[0], kind, &here, &hero));
    must(ct_spawn(worlds[0], ROSTER_UNIT_DUMMY, &there, NULL));
    must(ct_server_control(server, hero, CASTER));
    play_frames(60);

    up[CASTER] = down[CASTER] = down[ONLOOKER] = (Line){.size = 0};
    hero = ct_client_unit(clients[CASTER], CASTER);
    must(ct_cast(worlds[CASTER], hero, skill, NULL, NULL));
    play_frames(frames_held);
    if (frames_held) must(ct_let_go(worlds[CASTER], hero, skill));
    play_frames(600 - frames_held);
    printf("%-14s", ct_name(pack, CT_KIND_SKILL, skill));
    print_line(&up[CASTER]), print_line(&down[CASTER]), print_line(&down[ONLOOKER]);
    printf("   %s\n", what);

    ct_server_destroy(server);
    for (int i = 0; i <= ONLOOKER; i++) ct_client_destroy(clients[i]), ct_world_destroy(worlds[i]);
}

static void drop(uint32_t peer, const void *bytes, size_t size, void *user) {
    (void)peer, (void)bytes, (void)size, (void)user;
}

static void time_flushes(const ct_pack *pack) {
    enum { UNITS = 250, FLUSHES = 2000 };
    must(ct_world_create(pack, NULL, &worlds[0]));
    must(ct_server_create(worlds[0], &(ct_server_options){.size = sizeof(ct_server_options), .send = drop}, &server));
    for (int i = 0; i < UNITS; i++) must(ct_spawn(worlds[0], ROSTER_UNIT_KNIGHT, NULL, NULL));
    clock_t start = clock();
    for (int i = 0; i < FLUSHES; i++) must(ct_server_flush(server));
    printf("A flush takes %.0f ns to look at each idle knight\n",
           1e9 * (double)(clock() - start) / CLOCKS_PER_SEC / FLUSHES / UNITS);
    ct_server_destroy(server);
    ct_world_destroy(worlds[0]);
}

int main(int count, char **arguments) {
    static char bytes[1 << 20];
    FILE *file = count == 2 ? fopen(arguments[1], "rb") : NULL;
    if (!file) return fputs("network: give the path of roster.ctb\n", stderr), EXIT_FAILURE;
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    ct_pack *pack;
    must(ct_pack_load(bytes, size, NULL, &pack));
    printf("\nBytes sent for one cast and all that it sets off, and in how many messages\n%-14s%20s%20s%20s\n", "skill",
           "caster to server", "server to caster", "to each other");
    measure(pack, ROSTER_UNIT_SWORDSMAN, ROSTER_SKILL_LONG_THRUST, 0, "one leaf, which misses");
    measure(pack, ROSTER_UNIT_KNIGHT, ROSTER_SKILL_SHIELD_BASH, 0, "one leaf, a blow and a stun");
    measure(pack, ROSTER_UNIT_SPELLBLADE, ROSTER_SKILL_ARC_SHARD, 0, "a projectile that hits");
    measure(pack, ROSTER_UNIT_PYROMANCER, ROSTER_SKILL_FIREBOLT, 0,
            "one leaf, a blow and a burn that hurts three times");
    measure(pack, ROSTER_UNIT_KNIGHT, ROSTER_SKILL_SWORD_COMBO, 90, "three leaves, three blows and a buff that stacks");
    time_flushes(pack);
    ct_pack_destroy(pack);
    return EXIT_SUCCESS;
}
