/* Remembers the events that the game has had, so that after a rollback it can be told which come again, which are new,
 * and which have never happened. None of this is part of the world's state. */
#include "../world/runtime.h"

typedef enum Standing { EVENT_STANDS, EVENT_DOUBTED, EVENT_SETTLED } Standing;

/* In the tray, each is followed by its data. */
typedef struct Memory {
    ct_event event;
    ct_time made; /* later than its time, if a cast was catching up */
    uint64_t identity, number;
    uint32_t next, previous; /* in its bucket, and among all that are doubted: an offset in eights, plus 1 */
    Standing standing;
} Memory;

static size_t size_of_memory(const Memory *memory) { return sizeof *memory + memory->event.data_size; }
static Memory *memory_at(const History *history, size_t offset) { return (Memory *)(history->tray.bytes + offset); }
static Memory *linked_memory(const History *history, uint32_t link) {
    return memory_at(history, (size_t)(link - 1) * 8);
}

/* Returns the link to the newest. */
static uint32_t link_doubted(History *history) {
    uint32_t newest = 0;
    for (size_t at = 0; at < history->tray.size; at += size_of_memory(memory_at(history, at))) {
        Memory *memory = memory_at(history, at);
        if (memory->standing != EVENT_DOUBTED) continue;
        memory->previous = newest;
        newest = (uint32_t)(at / 8 + 1);
    }
    memset(history->buckets, 0, HISTORY_BUCKETS * sizeof *history->buckets);
    for (uint32_t link = newest; link; link = linked_memory(history, link)->previous) {
        uint32_t *bucket = &history->buckets[linked_memory(history, link)->identity % HISTORY_BUCKETS];
        linked_memory(history, link)->next = *bucket;
        *bucket = link;
    }
    return newest;
}

void cti_doubt_since(ct_world *world, uint64_t count) {
    History *history = &world->outbox.history;
    for (size_t at = 0; at < history->tray.size; at += size_of_memory(memory_at(history, at))) {
        Memory *memory = memory_at(history, at);
        bool is_later = memory->made != world->state->now ? memory->made > world->state->now : memory->number >= count;
        if (memory->standing != EVENT_STANDS || !is_later) continue;
        memory->standing = EVENT_DOUBTED;
        history->doubted++;
    }
    if (history->doubted) link_doubted(history);
}

/* Drops what no rollback can reach any more, and grows only if that frees too little. */
static bool make_room_in_history(ct_world *world, size_t needed) {
    History *history = &world->outbox.history;
    size_t kept = 0;
    if (history->full_until == cti_present(world) + 1) return false;
    for (size_t at = 0, size; at < history->tray.size; at += size) {
        const Memory *memory = memory_at(history, at);
        size = size_of_memory(memory);
        bool is_recent = world->state->now - memory->made <= history->span;
        if (memory->standing == EVENT_SETTLED || (memory->standing == EVENT_STANDS && !is_recent)) continue;
        memmove(memory_at(history, kept), memory, size);
        kept += size;
    }
    history->tray.size = kept;
    if (history->doubted) link_doubted(history);
    if (kept + needed > history->tray.capacity / 2 && kept < UINT32_MAX && cti_may_wait(world, kept + needed))
        cti_grow_tray(world, &history->tray, 2 * (kept + needed));
    bool has_room = kept + needed <= history->tray.capacity;
    history->full_until = has_room ? 0 : cti_present(world) + 1;
    return has_room;
}

static ct_novelty settle_doubt(History *history, uint64_t identity, const ct_event *event, const void *data) {
    for (uint32_t *link = &history->buckets[identity % HISTORY_BUCKETS]; *link;) {
        Memory *earlier = linked_memory(history, *link);
        if (earlier->identity != identity) {
            link = &earlier->next;
            continue;
        }
        *link = earlier->next;
        earlier->standing = EVENT_SETTLED;
        history->doubted--;
        const ct_event *was = &earlier->event;
        bool is_same = was->time == event->time && was->reason == event->reason && was->length == event->length &&
                       was->unit.bits == event->unit.bits && was->action.bits == event->action.bits &&
                       was->effect.bits == event->effect.bits && was->data_size == event->data_size &&
                       memcmp(earlier + 1, data, event->data_size) == 0;
        return is_same ? CT_NOVELTY_REPEATED : CT_NOVELTY_REVISED;
    }
    return CT_NOVELTY_NEW;
}

void cti_remember(ct_world *world, ct_event *event, const void *data) {
    History *history = &world->outbox.history;
    if (event->type == CT_EVENT_CLIP_UPDATE) return;
    uint64_t about = cti_details(world, cti_resolve(world, POOL_UNITS, event->unit.bits))->key;
    uint64_t identity = cti_mix(cti_mix(event->id, about), (uint64_t)event->type << 32 | event->kind);
    if (history->doubted) event->novelty = settle_doubt(history, identity, event, data);
    size_t size = sizeof(Memory) + event->data_size;
    if (history->tray.size + size > history->tray.capacity && !make_room_in_history(world, size)) {
        world->outbox.lost_events = true;
        return;
    }
    Memory *memory = memory_at(history, history->tray.size);
    *memory = (Memory){.event = *event, .made = cti_present(world), .identity = identity, .number = history->count++};
    memcpy(memory + 1, data, event->data_size);
    history->tray.size += size;
}

ct_result ct_finish_rollback(ct_world *world, ct_callback *undone, void *user) {
    if (!world) return CT_ERROR_ARGUMENT;
    if (world->outbox.in_query || world->outbox.calling_back) return CT_ERROR_BUSY;
    History *history = &world->outbox.history;
    world->outbox.in_query = true;
    for (uint32_t link = history->doubted ? link_doubted(history) : 0; link;
         link = linked_memory(history, link)->previous) {
        Memory *memory = linked_memory(history, link);
        memory->standing = EVENT_SETTLED;
        memory->event.data = memory + 1;
        if (undone) undone(world, &memory->event, user);
    }
    history->doubted = 0;
    world->outbox.in_query = false;
    return CT_OK;
}
