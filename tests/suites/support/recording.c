#include "recording.h"

#include <string.h>

void record_event(ct_world *world, const ct_event *event, void *recording) {
    (void)world;
    Recording *kept = recording;
    ct_event copy = *event;
    void *data = arena_allocate(&kept->arena, event->data_size + 1);
    copy.data = event->data_size ? memcpy(data, event->data, event->data_size) : data;
    APPEND(&kept->arena, kept->events, copy);
}

void call_back_on_everything(ct_world *world, ct_callback *callback, void *user) {
    const ct_clip_callbacks clips = {sizeof clips, callback, callback, callback, user};
    assert_ok(ct_on_clip(world, 0, 0, &clips));
    for (ct_event_type type = CT_EVENT_NOTICE; type <= CT_EVENT_LOG; type++)
        assert_ok(ct_on_event(world, type, 0, callback, user));
}

void keep_everything(ct_world *world) {
    for (ct_event_type type = CT_EVENT_CLIP_ENTER; type <= CT_EVENT_LOG; type++)
        assert_ok(ct_listen(world, type, 0, true));
}

void record_polled(ct_world *world, Recording *recording) {
    for (const ct_event *event; (event = ct_poll(world));) record_event(world, event, recording);
}

uint32_t count_events(const Recording *recording, ct_event_type type) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < recording->events.count; i++) count += recording->events.items[i].type == type;
    return count;
}

const ct_event *nth_event(const Recording *recording, ct_event_type type, uint32_t index) {
    static const ct_event none;
    for (uint32_t i = 0, seen = 0; i < recording->events.count; i++)
        if (recording->events.items[i].type == type && seen++ == index) return &recording->events.items[i];
    fail_msg("there is no event %u of type %d", index, (int)type);
    return &none;
}

ct_value cell_of(const ct_event *event, size_t index) {
    assert_true(index < event->data_size / sizeof(ct_value));
    return ((const ct_value *)event->data)[index];
}

void forget_events(Recording *recording) {
    arena_free(&recording->arena);
    *recording = (Recording){0};
}
