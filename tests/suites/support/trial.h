/* Plays random behaviors and machines in the VM, and compares what they do with what an evaluator expects. */
#ifndef TRIAL_H
#define TRIAL_H

#include "suite.h"

/* Time is counted in ticks of half a step, so that things fall both on steps and between them. */
enum { TICK_MS = 50, TICKS_PER_STEP = 2, TICKS = 60, NEVER = 1000000 };

/* Scripts can use the variables `flag0`..., the events `signal0`..., and `note(deed, number)`. */
enum { FLAGS = 4, SIGNALS = 3 };

typedef enum Deed { ACTED, STARTED, ENDED, CLOSED, SUCCEEDED, FAILED, DEED_COUNT } Deed;
typedef enum Status { FAILURE, SUCCESS, RUNNING } Status;

typedef struct Condition {
    bool exists, wanted;
    unsigned flag;
} Condition;

typedef struct Trial {
    Arena *arena;
    unsigned seed;
    Dice dice;
    Bytes source, inputs, expected;
    int now;
    bool flags[FLAGS];
} Trial;

unsigned pick(Trial *trial, unsigned choices);
void write_source(Trial *trial, const char *format, ...) PRINTF_LIKE(2, 3);

/* One that does not exist always holds. */
Condition random_condition(Trial *trial, unsigned percent_that_exist);
bool holds(const Trial *trial, Condition condition);
void write_condition(Trial *trial, const char *before, Condition condition);

int next_step(const Trial *trial);
void expect_deed(Trial *trial, Deed deed, unsigned number);

/* The game's inputs, which come last in the present tick. */
void flip_some_flag(Trial *trial);
void send_signal(Trial *trial, unsigned signal);

/* Declares `subject_SEED`, and works out what it does on a unit that is there from tick 0 to tick TICKS. */
typedef void Author(Trial *trial);

/* Fails unless each trial does as expected, optimised, not optimised, and with marks. Each is also upset, by full pools
 * or by being stopped from inside: it must still end all that it starts, and leave nothing behind. TRIALS in the
 * environment makes the search longer, and FIRST_TRIAL moves it. */
void run_trials(Author *author, unsigned count);

#endif
