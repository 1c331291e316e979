/* A server and its clients in one process, joined by a seeded network that delays, reorders and repeats messages. */
#ifndef PARTY_H
#define PARTY_H

#include "recording.h"

enum { SEATS = 3, SERVER = 0 };
#define TICK (10 * CT_MILLISECOND)
#define MS(count) ((count)*CT_MILLISECOND)

typedef struct Parcel {
    ct_time due;
    uint32_t peer;
    bool is_for_server, is_lost;
    const uint8_t *bytes;
    size_t size;
} Parcel;

/* Seat 0 is the server's. The others are numbered as their peers are. */
typedef struct Seat {
    struct Party *party;
    ct_world *world;
    ct_client *client;
    Recording heard;
    bool is_connected;
} Seat;

typedef struct Party {
    const ct_pack *pack, *client_pack; /* the second is optional */
    ct_server_options server_options;
    bool moves_own_units, counts_memory;
    ct_time delay, jitter;
    unsigned percent_repeated;
    Dice dice;

    Arena arena;
    Ledger ledger;
    ct_server *server;
    Seat seats[1 + SEATS];
    ct_time now;
    ARRAY(Parcel) travelling, log; /* the log has each message once */
    uint32_t refusals;             /* messages that the server answered with CT_REFUSED */
    bool allows_faults;
} Party;

/* Fill in the first members, and then start it. Nobody is connected yet. */
void start_party(Party *party);
void end_party(Party *party);

void connect_seat(Party *party, uint32_t peer);
void cut_off_seat(Party *party, uint32_t peer); /* what is on its way is lost */

/* Each tick flushes every machine, advances them all, and delivers what is due. */
void run_party(Party *party, ct_time span);

/* Delivers everything with time standing still, and then brings each client up to the server's time. */
void drain_party(Party *party);

/* The RecordType of each record in a message. */
Bytes record_types(Party *party, const Parcel *parcel);

/* Spawns a unit on the server, for a peer or for the server itself. */
ct_unit spawn_for(Party *party, uint32_t peer, const char *kind, uint64_t key, int32_t team, ct_vec position);

/* The unit with a key, on any machine. */
ct_unit unit_on(const Party *party, uint32_t seat, uint64_t key);

/* Fails unless every connected client has the server's units, attributes, skills, buffs, states, cooldowns, variables,
 * fields and projectiles. Returns how many buffs and cooldowns there were. */
uint32_t assert_mirrored(const Party *party);

#endif
