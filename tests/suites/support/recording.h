/* Keeps copies of a world's events, to look through or to compare. */
#ifndef RECORDING_H
#define RECORDING_H

#include "suite.h"

typedef struct Recording {
    Arena arena;
    ARRAY(ct_event) events;
} Recording;

/* A ct_callback, whose `user` is a Recording. */
void record_event(ct_world *world, const ct_event *event, void *recording);

void call_back_on_everything(ct_world *world, ct_callback *callback, void *user);
void keep_everything(ct_world *world);
void record_polled(ct_world *world, Recording *recording);

uint32_t count_events(const Recording *recording, ct_event_type type);

/* The event of a type at an index from 0 among those of its type. Fails the test if there is none. */
const ct_event *nth_event(const Recording *recording, ct_event_type type, uint32_t index);

/* Cell `index` of an event's data. */
ct_value cell_of(const ct_event *event, size_t index);

void forget_events(Recording *recording);

#endif
