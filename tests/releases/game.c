/* A game of an earlier release: it is compiled against that release's cantrip.h and roster.h, and so may use nothing
 * that the first release lacked. It prints what a stored save and a stored replay give.
 *
 * Usage: game PACK SAVE REPLAY */
#include "cantrip.h"
#include "roster.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Tally {
    const ct_pack *pack;
    uint64_t events, hash;
    double damage;
} Tally;

static void must(ct_result result, const char *what) {
    if (result == CT_OK) return;
    printf("cannot %s: %s\n", what, ct_result_text(result));
    exit(EXIT_FAILURE);
}

static size_t read_whole(const char *path, char *bytes, size_t room) {
    FILE *file = fopen(path, "rb");
    must(file ? CT_OK : CT_ERROR_ARGUMENT, path);
    size_t size = fread(bytes, 1, room, file);
    fclose(file);
    return size;
}

static bool fits_header(const ct_pack *pack) { return ct_signature(pack) == ROSTER_SIGNATURE; }

static void count(ct_world *world, const ct_event *event, void *user) {
    Tally *tally = user;
    (void)world;
    const uint64_t words[] = {event->type, event->kind,      (uint64_t)event->time,
                              event->id,   event->unit.bits, event->reason};
    tally->events++;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) tally->hash = tally->hash * 1000003 + words[i];
    for (size_t i = 0; i < event->data_size; i++)
        tally->hash = tally->hash * 1000003 + ((const unsigned char *)event->data)[i];
    if (fits_header(tally->pack) && event->type == CT_EVENT_NOTICE && event->kind == ROSTER_EVENT_TOOK_DAMAGE)
        tally->damage += ((const roster_event_took_damage *)event->data)->amount;
}

static void show_unit(ct_world *world, const ct_event *event, void *user) {
    const ct_pack *pack = user;
    double hp;
    ct_vec at;
    if (event->type != CT_EVENT_NOTICE || event->kind != ct_find(pack, CT_KIND_EVENT, "spawned")) return;
    must(ct_get_attribute(world, event->unit, ct_find(pack, CT_KIND_ATTRIBUTE, "hp"), &hp), "read");
    must(ct_get_position(world, event->unit, &at), "read");
    printf("  unit %016" PRIx64 " has %.17g hp at %.17g, %.17g\n", event->unit.bits, hp, at.x, at.z);
}

static void play_and_show(const ct_pack *pack, ct_world *world, const char *what) {
    Tally tally = {.pack = pack};
    ct_on_clip(world, 0, 0, &(ct_clip_callbacks){sizeof(ct_clip_callbacks), count, count, count, &tally});
    for (ct_event_type type = CT_EVENT_NOTICE; type <= CT_EVENT_ACTION_CANCEL; type++)
        ct_on_event(world, type, 0, count, &tally);
    for (int second = 0; second < 20 || (ct_get_playback(world) && !ct_get_playback(world)->has_ended); second++)
        if (ct_advance(world, CT_SECOND) == CT_DIFFERS) printf("%s differs at %" PRId64 "\n", what, ct_now(world));
    printf("%s reaches %" PRId64 "\n", what, ct_now(world));
    must(ct_list_open(world, show_unit, (void *)pack), "list");
    if (fits_header(pack))
        printf("with this pack, %" PRIu64 " events hash to %016" PRIx64 " and deal %.17g\n", tally.events, tally.hash,
               tally.damage);
    ct_world_destroy(world);
}

int main(int argument_count, char **arguments) {
    static char bytes[1 << 22];
    ct_pack *pack;
    ct_world *world;
    must(argument_count == 4 ? CT_OK : CT_ERROR_ARGUMENT, "tell what is wanted");
    must(ct_pack_load(bytes, read_whole(arguments[1], bytes, sizeof bytes), NULL, &pack), "load the pack");
    must(ct_world_create(pack, &(ct_world_options){.size = sizeof(ct_world_options), .fuel = 5000}, &world),
         "make a world");
    must(ct_load(world, bytes, read_whole(arguments[2], bytes, sizeof bytes), NULL), "load the save");
    play_and_show(pack, world, "the save");
    must(ct_replay_open(pack, bytes, read_whole(arguments[3], bytes, sizeof bytes), NULL, &world), "open the replay");
    play_and_show(pack, world, "the replay");
    ct_pack_destroy(pack);
    return EXIT_SUCCESS;
}
