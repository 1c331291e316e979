/* `cantrip test --rollback`: each step is played, played again from a snapshot, and played a third time in a fresh
 * world that has loaded a save. All three must give the same events and the same state. The fight goes on in the third.
 */
#include "tools/tool.h"

/* A world takes a great deal of address space, and mapping it anew would cost more than the step. */
static void *allocate_or_reuse(void *user, size_t size) {
    Rerun *rerun = user;
    void *spare = rerun->spare;
    if (!spare || size != rerun->spare_size) return reserve_memory(NULL, size);
    rerun->spare = NULL;
    rerun->spare_size = 0;
    return spare;
}

static void keep_largest(void *user, void *memory, size_t size) {
    Rerun *rerun = user;
    if (size < rerun->spare_size || size < 1 << 20) {
        release_memory(NULL, memory, size);
        return;
    }
    end_reruns(rerun);
    rerun->spare = memory;
    rerun->spare_size = size;
}

void begin_reruns(Rerun *rerun) {
    rerun->options.allocator = (ct_allocator){allocate_or_reuse, keep_largest, rerun};
    rerun->options.rollback_span = rerun->pack->whole.frame;
    rerun->is_heard = true;
}

void end_reruns(Rerun *rerun) { release_memory(NULL, rerun->spare, rerun->spare_size); }

static void note_event(ct_world *world, const ct_event *event, void *user) {
    Rerun *rerun = user;
    const uint64_t words[] = {rerun->events,
                              event->type,
                              event->kind,
                              (uint64_t)event->time,
                              event->id,
                              event->unit.bits,
                              event->source.bits,
                              event->reason,
                              event->action.bits,
                              event->effect.bits,
                              (ct_value){.num = event->progress}.bits,
                              cti_checksum(event->data, event->data_size)};
    rerun->events = cti_checksum(words, sizeof words);
    if (event->type == CT_EVENT_CLIP_UPDATE) return;
    rerun->unrepeated += event->novelty != CT_NOVELTY_REPEATED;
    if (rerun->is_heard) rerun->hear(world, event, rerun->user);
}

static void note_undone(ct_world *world, const ct_event *event, void *user) {
    (void)world, (void)event;
    ((Rerun *)user)->unrepeated++;
}

void listen_for_reruns(Rerun *rerun, ct_world *world) {
    ct_on_clip(world, 0, 0, &(ct_clip_callbacks){sizeof(ct_clip_callbacks), note_event, note_event, note_event, rerun});
    for (int type = CT_EVENT_NOTICE; type < EVENT_TYPE_COUNT; type++)
        ct_on_event(world, (ct_event_type)type, 0, note_event, rerun);
}

void keep_world(Arena *arena, const ct_world *world, ct_result (*write)(const ct_world *, void *, size_t, size_t *),
                Bytes *bytes) {
    size_t size;
    while (write(world, bytes->items, bytes->capacity, &size) == CT_ERROR_FULL)
        bytes->items = array_reserve(arena, bytes->items, &bytes->capacity, size, 1);
    bytes->count = (uint32_t)size;
}

typedef struct Outcome {
    uint64_t state, events;
} Outcome;

static Outcome play_step(Rerun *rerun, ct_world *world, bool is_heard) {
    rerun->is_heard = is_heard;
    rerun->events = rerun->unrepeated = 0;
    ct_advance(world, rerun->pack->whole.frame);
    return (Outcome){ct_checksum(world), rerun->events};
}

static const char *describe_mismatch(Rerun *rerun, const char *way, const ct_world *right, const ct_world *wrong) {
    char field[512];
    ct_find_difference(right, wrong, field, sizeof field);
    return format_text(rerun->arena, "the step comes out differently from a %s: %s", way,
                       *field ? field : "its events are not the same");
}

const char *rerun_step(Rerun *rerun, ct_world **world) {
    ct_world *old = *world, *fresh;
    keep_world(rerun->arena, old, ct_snapshot, &rerun->snapshot);
    keep_world(rerun->arena, old, ct_save, &rerun->save);
    Outcome first = play_step(rerun, old, false);
    ct_restore(old, rerun->snapshot.items, rerun->snapshot.count);
    Outcome restored = play_step(rerun, old, false);
    ct_finish_rollback(old, note_undone, rerun);
    bool repeats = restored.state == first.state && restored.events == first.events && !rerun->unrepeated;

    ct_result result = ct_world_create(rerun->pack, &rerun->options, &fresh);
    if (result != CT_OK) return ct_result_text(result);
    listen_for_reruns(rerun, fresh);
    const char *problem = NULL;
    if (ct_load(fresh, rerun->save.items, rerun->save.count,
                &(ct_load_options){sizeof(ct_load_options), &problem, NULL, NULL}) != CT_OK) {
        problem = format_text(rerun->arena, "its save does not load: %s", problem);
    } else {
        Outcome loaded = play_step(rerun, fresh, true);
        if (!repeats)
            problem = describe_mismatch(rerun, "snapshot", fresh, old);
        else if (loaded.state != first.state || loaded.events != first.events)
            problem = describe_mismatch(rerun, "save", old, fresh);
    }
    ct_world_destroy(old);
    *world = fresh;
    return problem;
}
