/* Hosts the `melee` workload, or with a STRIDE of 100, `idle`. It uses nothing but cantrip.h and the pack's header. */
#include "fighters.h"

typedef struct Edges {
    long long enters, exits;
} Edges;

static void count_enter(ct_world *world, const ct_event *event, void *user) {
    count_event(world, event, &((Edges *)user)->enters);
}
static void count_exit(ct_world *world, const ct_event *event, void *user) {
    count_event(world, event, &((Edges *)user)->exits);
}

int main(int argc, char **argv) {
    Host host = {0};
    Edges animations = {0};
    long long cues = 0;
    read_size(&host, argc, argv, 4L * STRIDE, 10);
    uint32_t fighters = (uint32_t)(host.count / STRIDE);
    open_world(&host, PACK, sizeof PACK,
               (ct_world_options){.max_skills = (uint32_t)host.count,
                                  .max_effects = 10 * fighters,
                                  .max_tasks = 16 * fighters,
                                  .max_holds = 8 * fighters,
                                  .max_cells = 32 * fighters});
    require(ct_on_clip(
        host.world, MELEE_TRACK_BODY, MELEE_CLIP_ANIMATION,
        &(ct_clip_callbacks){
            .size = sizeof(ct_clip_callbacks), .enter = count_enter, .exit = count_exit, .user = &animations}));
    require(ct_on_clip(host.world, MELEE_TRACK_AUDIO, MELEE_CLIP_SOUND,
                       &(ct_clip_callbacks){.size = sizeof(ct_clip_callbacks), .enter = count_event, .user = &cues}));
    set_up(host.world, host.units, host.count);
    start_clock(&host);
    engage(host.world, host.units, fighters);
    play(&host);
    for (long u = 0; u < host.count; u++)
        fold(&host, value_of(&host, u, MELEE_ATTRIBUTE_MAX_HP) - value_of(&host, u, MELEE_ATTRIBUTE_HP));
    fold(&host, animations.enters);
    fold(&host, animations.exits);
    fold(&host, cues);
    return report(&host, STRIDE == 1 ? "melee" : "idle");
}
