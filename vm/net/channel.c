/* One connection. It numbers the messages that go out, drops those that come twice, and keeps those that come early. */
#include "wire.h"

enum { MOST_AHEAD = 1024 };

/* In `early`, each is followed by its bytes. */
typedef struct EarlyMessage {
    uint64_t number;
    size_t size;
} EarlyMessage;

/* Where the message with a number starts, or the end of them all. */
static size_t find_early(const Channel *channel, uint64_t number, EarlyMessage *found) {
    size_t at = 0;
    for (; at < channel->early.size; at += sizeof *found + found->size) {
        memcpy(found, channel->early.bytes + at, sizeof *found);
        if (found->number == number) break;
    }
    return at;
}

static ct_result keep_early(const ct_world *world, Channel *channel, EarlyMessage message, const uint8_t *bytes,
                            size_t most_kept) {
    WireBytes *early = &channel->early;
    size_t before = early->size;
    if (find_early(channel, message.number, &(EarlyMessage){0, 0}) < before) return CT_OK;
    if (before + message.size > most_kept) return CT_ERROR_FULL;
    cti_wire_append(world, early, &message, sizeof message);
    cti_wire_append(world, early, bytes, message.size);
    if (!early->is_short) return CT_OK;
    early->size = before;
    early->is_short = false;
    return CT_ERROR_MEMORY;
}

ct_result cti_channel_take(const ct_world *world, Channel *channel, const void *bytes, size_t size, size_t most_kept,
                           MessageReader *read, void *self) {
    const uint8_t *message = bytes;
    if (size <= SEQUENCE_SIZE) return CT_ERROR_DATA;
    uint64_t ahead = (message[0] + 256U * message[1] - channel->received) & 0xffff, behind = 0x10000 - ahead;
    bool is_repeat = behind <= 0x8000 && behind <= channel->received;
    uint64_t number = is_repeat ? channel->received - behind : channel->received + ahead;
    message += SEQUENCE_SIZE, size -= SEQUENCE_SIZE;
    ct_result result = read(self, message, size, number == 0, false);
    if (result != CT_OK || is_repeat) return result;
    if (ahead > MOST_AHEAD) return CT_ERROR_FULL;
    if (ahead) return keep_early(world, channel, (EarlyMessage){number, size}, message, most_kept);

    result = read(self, message, size, channel->received++ == 0, true);
    WireBytes *early = &channel->early;
    EarlyMessage next = {0, 0};
    for (size_t at; (at = find_early(channel, channel->received, &next)) < early->size; channel->received++) {
        size_t end = at + sizeof next + next.size;
        ct_result later = read(self, early->bytes + at + sizeof next, next.size, false, true);
        if (result == CT_OK) result = later;
        memmove(early->bytes + at, early->bytes + end, early->size - end);
        early->size -= end - at;
    }
    return result;
}

void cti_channel_write(const ct_world *world, Channel *channel, Record *record) {
    const uint8_t sequence[SEQUENCE_SIZE] = {(uint8_t)channel->sent, (uint8_t)(channel->sent >> 8)};
    if (!channel->is_open) return;
    if (!channel->out.size) cti_wire_append(world, &channel->out, sequence, sizeof sequence);
    cti_wire_record(&(NetWire){.world = world, .out = &channel->out}, record);
}

bool cti_channel_send(Channel *channel, uint32_t peer, ct_send *send, void *user) {
    if (channel->out.is_short) return false;
    if (!channel->out.size) return true;
    send(peer, channel->out.bytes, channel->out.size, user);
    channel->out.size = 0;
    channel->sent++;
    return true;
}

void cti_channel_close(const ct_world *world, Channel *channel) {
    cti_wire_free(world, &channel->out);
    cti_wire_free(world, &channel->early);
    *channel = (Channel){0};
}
