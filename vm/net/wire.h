/* What travels between a server and a client. A message is a 16-bit sequence number and then records, each a byte for
 * its type and the members that cti_wire_record lists for it. Units, Lives and leaves go by their index on the server.
 */
#ifndef CT_NET_WIRE_H
#define CT_NET_WIRE_H

#include "../space/space.h"

enum {
    PROTOCOL_VERSION = 1,
    SEQUENCE_SIZE = 2,
    MAX_ERRANDS = 32, /* casts of one client that the server has yet to end */
    MAX_ITEMS = 4096
};

/* Numbers never change. */
typedef enum RecordType {
    RECORD_HELLO = 1, /* these are a client's */
    RECORD_ROOT_ENTER,
    RECORD_LEAF_ENTER,
    RECORD_ROOT_LET_GO,
    RECORD_ROOT_EXIT,
    RECORD_STEERING,
    RECORD_ORDER, /* to stop or let go of casts that the client does not lead */

    RECORD_WELCOME = 32, /* and these a server's */
    RECORD_TIME,
    RECORD_CONTROL, /* these go only to a unit's authority */
    RECORD_ACCEPTED,
    RECORD_REFUSED,
    RECORD_PAID,
    RECORD_TAKEN_OVER,
    RECORD_ENDED,
    RECORD_SPAWN,
    RECORD_DESPAWN,
    RECORD_STANDING,
    RECORD_PLACE,
    RECORD_ATTRIBUTE,
    RECORD_SKILLS,
    RECORD_TALENTS,
    RECORD_STATES,
    RECORD_TUNINGS,
    RECORD_VARIABLE,
    RECORD_COOLDOWN,
    RECORD_BUFF,
    RECORD_FIELD,
    RECORD_PROJECTILE,
    RECORD_GONE,
    RECORD_TIMELINE, /* these two are leaves */
    RECORD_CLIP,
    RECORD_PLAYHEAD,
    RECORD_LEAF_CUT,
    RECORD_LET_GO,
    RECORD_NOTICE,
    RECORD_HASTENED
} RecordType;

enum RecordFlag {
    RECORD_YES = 1, /* controlled; alive; forced; reapplied; returning; jumped; stop; omits places; of a cast */
    RECORD_IS_NEW = 2,
    LEAF_LASTS = 2,
    LEAF_COMMITTED = 4,
    LEAF_LET_GO = 8,
    LEAF_ON_UNIT_CLOCK = 16,
    LEAF_RELEASED = 32,
    LEAF_LOST_BODY = 64,
    LEAF_PERSISTING = 128
};

/* An entry of a list: a skill, a talent, a state or a modifier. */
typedef struct WireItem {
    uint32_t id, level, slot;
    ct_value value;
} WireItem;

/* What a script runs on behalf of. */
typedef struct WireCause {
    uint32_t caster, skill, level, live;
} WireCause;

typedef struct Record {
    uint32_t type, flags;
    uint32_t index; /* of a Live, a leaf or an errand */
    uint32_t id;    /* a row of the pack */
    uint32_t unit, generation, other, other_generation;
    uint32_t count, choice, points;
    WireCause cause;
    uint32_t capacities[3];
    int64_t team;
    uint64_t key, seed;
    ct_time time, left, length; /* `time` is an age, a playhead, or the server's own */
    double number, way, flown;
    ct_vec position, direction;
    Curve curve;
    ct_value *cells; /* these two are only read, unless the record is */
    WireItem *items;
} Record;

typedef struct WireBytes {
    uint8_t *bytes;
    size_t size, capacity;
    bool is_short; /* memory ran out, so some are missing */
} WireBytes;

/* One description of each record serves to write it, to read it, and to tell whether it has changed. */
typedef struct NetWire {
    const ct_world *world;
    WireBytes *out;          /* it writes if it has this, */
    const uint8_t *at, *end; /* and reads if it has these. With neither it only hashes */
    uint64_t hash;
    const uint64_t *units, *lives; /* a client's handles, by the server's indices */
    bool is_bad;
} NetWire;

void cti_wire_record(NetWire *wire, Record *record);
void cti_wire_append(const ct_world *world, WireBytes *to, const void *bytes, size_t size);
void cti_wire_free(const ct_world *world, WireBytes *bytes);

static inline bool cti_frame_fits(const ct_pack *pack, uint32_t function, uint32_t used) {
    return function && used + pack->functions[function].slots <= CT_MAX_CELLS;
}

/* The same for a pack that is stripped and one that is not. */
uint64_t cti_pack_fingerprint(const ct_pack *pack);

/* ---- channel.c: one connection, which turns "at least once" into "once, and in order" ---- */

typedef struct Channel {
    uint64_t sent, received;
    WireBytes out, early;
    bool is_open;
} Channel;

/* Reads a whole message: first only to check it, and once its turn has come, to act on it. */
typedef ct_result MessageReader(void *self, const uint8_t *bytes, size_t size, bool is_first, bool acts);

ct_result cti_channel_take(const ct_world *world, Channel *channel, const void *bytes, size_t size, size_t most_kept,
                           MessageReader *read, void *self);
void cti_channel_write(const ct_world *world, Channel *channel, Record *record);

/* False if memory ran out since the last, which is the end of the connection. */
bool cti_channel_send(Channel *channel, uint32_t peer, ct_send *send, void *user);
void cti_channel_close(const ct_world *world, Channel *channel);

#endif
