/* A whole game in one page: a knight fights an ogre at 60 frames a second. Usage: game_loop roster.ctb */
#include "cantrip.h"
#include "roster.h" /* from `cantrip build graphs -o roster.ctb --header roster.h` */

#include <stdio.h>
#include <stdlib.h>

static void must(ct_result result) {
    if (result >= CT_OK) return;
    fprintf(stderr, "game_loop: %s\n", ct_result_text(result));
    exit(EXIT_FAILURE);
}

static ct_pack *pack;
static ct_time frame_time; /* when the frame that is being made will be drawn */

/* The clip began at its exact time, perhaps between two frames, so the game starts it that far in. */
static void play_animation(ct_world *world, const ct_event *event, void *user) {
    (void)world, (void)user;
    const roster_clip_animation *animation = event->data;
    printf("%6.3fs  play %s, %.1f ms in\n", (double)frame_time / CT_SECOND,
           ct_name(pack, CT_KIND_STRING, (ct_id)animation->name),
           1000.0 * (double)(frame_time - event->time) / CT_SECOND);
}

int main(int count, char **arguments) {
    static char bytes[1 << 20];
    FILE *file = count == 2 ? fopen(arguments[1], "rb") : NULL;
    if (!file) return fputs("game_loop: give the path of roster.ctb\n", stderr), EXIT_FAILURE;
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);

    ct_world *world;
    must(ct_pack_load(bytes, size, NULL, &pack));
    if (ct_signature(pack) != ROSTER_SIGNATURE) return fputs("game_loop: roster.h is stale\n", stderr), EXIT_FAILURE;
    must(ct_world_create(pack, NULL, &world));
    ct_clip_callbacks animations = {.size = sizeof animations, .enter = play_animation};
    must(ct_on_clip(world, ROSTER_TRACK_BODY, ROSTER_CLIP_ANIMATION, &animations));

    ct_unit knight, ogre;
    ct_spawn_options across = {.size = sizeof across, .team = 1, .position = {.z = 6}};
    must(ct_spawn(world, ROSTER_UNIT_KNIGHT, NULL, &knight));
    must(ct_spawn(world, ROSTER_UNIT_OGRE, &across, &ogre));

    while (ct_is_alive(world, knight) && ct_is_alive(world, ogre)) {
        /* Both hold their buttons down. A cast that the rules refuse is no error. */
        if (!ct_is_busy(world, knight)) must(ct_cast(world, knight, ROSTER_SKILL_SWORD_COMBO, NULL, NULL));
        if (!ct_is_busy(world, ogre)) must(ct_cast(world, ogre, ROSTER_SKILL_CLUB, NULL, NULL));
        frame_time += CT_SECOND / 60;
        must(ct_advance(world, frame_time - ct_now(world)));
    }

    printf("the %s wins\n", ct_is_alive(world, knight) ? "knight" : "ogre");
    ct_world_destroy(world);
    ct_pack_destroy(pack);
    return EXIT_SUCCESS;
}
