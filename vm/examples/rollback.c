/* A two-player game with rollback. Usage: rollback roster.ctb
 *
 * Both peers are in this process, joined by a link that delays each button by a few frames. Each plays its own buttons
 * at once and guesses that the other pressed none. When a late button proves that wrong, it restores that frame and
 * plays forward again. A real game sends the same messages over its own transport. */
#include "cantrip.h"
#include "roster.h" /* from `cantrip build graphs -o roster.ctb --header roster.h` */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define FRAME (CT_SECOND / 60)
enum { FRAMES = 3600, WINDOW = 12, SNAPSHOT_ROOM = 1 << 17 };

typedef struct Peer {
    int player;
    ct_world *world;
    ct_unit units[2];
    ct_id buttons[FRAMES][2]; /* as far as it knows; 0 is none */
    char snapshots[WINDOW][SNAPSHOT_ROOM];
    size_t sizes[WINDOW];
    int rollbacks, played, stopped, spared;
} Peer;

static void must(ct_result result) {
    if (result >= CT_OK) return;
    fprintf(stderr, "rollback: %s\n", ct_result_text(result));
    exit(EXIT_FAILURE);
}

static void start_clip(ct_world *world, const ct_event *event, void *user) {
    Peer *peer = user;
    (void)world;
    ++*(event->novelty == CT_NOVELTY_NEW ? &peer->played : &peer->spared);
}

static void take_back(ct_world *world, const ct_event *event, void *user) {
    (void)world;
    if (event->type == CT_EVENT_CLIP_ENTER) ((Peer *)user)->stopped++;
}

static void begin(Peer *peer, const ct_pack *pack, int player) {
    ct_world_options options = {.size = sizeof options, .seed = 7, .max_units = 16, .rollback_span = WINDOW * FRAME};
    ct_clip_callbacks clips = {.size = sizeof clips, .enter = start_clip, .user = peer};
    peer->player = player;
    must(ct_world_create(pack, &options, &peer->world));
    must(ct_on_clip(peer->world, 0, 0, &clips));
    for (int i = 0; i < 2; i++) {
        ct_spawn_options place = {
            .size = sizeof place, .team = i, .key = (uint64_t)i + 1, .position.z = 2 * i, .facing.z = 1 - 2 * i};
        must(ct_spawn(peer->world, ROSTER_UNIT_KNIGHT, &place, &peer->units[i]));
        must(ct_set_attribute(peer->world, peer->units[i], ROSTER_ATTRIBUTE_MAX_HP, 5000));
        must(ct_set_attribute(peer->world, peer->units[i], ROSTER_ATTRIBUTE_HP, 5000));
    }
}

static void play_frame(Peer *peer, int frame) {
    must(ct_snapshot(peer->world, peer->snapshots[frame % WINDOW], SNAPSHOT_ROOM, &peer->sizes[frame % WINDOW]));
    for (int i = 0; i < 2; i++) { /* in one order on both peers */
        if (!peer->buttons[frame][i]) continue;
        must(ct_cast(peer->world, peer->units[i], peer->buttons[frame][i], NULL, NULL));
        must(ct_let_go(peer->world, peer->units[i], 0));
    }
    must(ct_advance(peer->world, FRAME));
}

/* A message has come: the other player pressed a button at an earlier frame. */
static void correct(Peer *peer, int pressed_at, ct_id button, int now) {
    peer->buttons[pressed_at][!peer->player] = button;
    must(ct_restore(peer->world, peer->snapshots[pressed_at % WINDOW], peer->sizes[pressed_at % WINDOW]));
    for (int frame = pressed_at; frame < now; frame++) play_frame(peer, frame);
    must(ct_finish_rollback(peer->world, take_back, peer));
    peer->rollbacks++;
}

/* These two stand in for the players' hands and for the network. */
static unsigned scramble(int frame, int player) { return (unsigned)(frame * 2 + player + 1) * 2654435761U >> 16; }

static ct_id button_of(int frame, int player) {
    const ct_id skills[] = {ROSTER_SKILL_SWORD_COMBO, ROSTER_SKILL_SHIELD_BASH};
    return frame < FRAMES - WINDOW && scramble(frame, player) % 19 == 0 ? skills[scramble(frame, player) / 19 % 2] : 0;
}

static int arrival_of(int frame, int player) { return frame + 2 + (int)(scramble(frame, player) % (WINDOW - 3)); }

int main(int count, char **arguments) {
    static char bytes[1 << 20];
    static Peer peers[2];
    FILE *file = count == 2 ? fopen(arguments[1], "rb") : NULL;
    if (!file) return fputs("rollback: give the path of roster.ctb\n", stderr), EXIT_FAILURE;
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);

    ct_pack *pack;
    must(ct_pack_load(bytes, size, NULL, &pack));
    for (int player = 0; player < 2; player++) begin(&peers[player], pack, player);
    for (int now = 0; now < FRAMES; now++) {
        for (Peer *peer = peers; peer < peers + 2; peer++) {
            for (int then = now < WINDOW ? 0 : now - WINDOW; then < now; then++)
                if (button_of(then, !peer->player) && arrival_of(then, !peer->player) == now)
                    correct(peer, then, button_of(then, !peer->player), now);
            peer->buttons[now][peer->player] = button_of(now, peer->player);
            play_frame(peer, now);
        }
    }

    char difference[200];
    must(ct_find_difference(peers[0].world, peers[1].world, difference, sizeof difference));
    for (const Peer *peer = peers; peer < peers + 2; peer++) {
        printf("player %d: %d rollbacks; %d clips started, %d of them taken back, and %d not started twice; checksum "
               "%016" PRIx64 "\n",
               peer->player + 1, peer->rollbacks, peer->played, peer->stopped, peer->spared, ct_checksum(peer->world));
        ct_world_destroy(peer->world);
    }
    ct_pack_destroy(pack);
    if (*difference) return printf("the peers differ in %s\n", difference), EXIT_FAILURE;
    printf("the peers agree, and were left with %d and %d clips\n", peers[0].played - peers[0].stopped,
           peers[1].played - peers[1].stopped);
    return EXIT_SUCCESS;
}
