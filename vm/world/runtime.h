/* What the VM's files offer each other. Arguments named unit, live, task and hold are indices unless they are pointers.
 *
 * Any call that can run a script can end anything. So a caller pins a task that it goes on using, and looks at its
 * state afterwards; and a loop over records that scripts may change walks a copy of their handles. */
#ifndef CT_RUNTIME_H
#define CT_RUNTIME_H

#include "../replay/hooks.h"
#include "world.h"

/* ---- interpreter.c ---- */

/* Besides a node's outcome, running code can give these. */
enum { SUSPENDED = -1, FAULTED = -2, CANCELLED = -3 };

/* Runs a task's code from its `pc`. */
int cti_execute_task(ct_world *world, Task *task);

/* Runs a function that has no frame, on `frame` and for `context`. */
int cti_call(ct_world *world, uint32_t function, Task *frame, Live *context, const ct_value *arguments,
             ct_value *results);

/* The same for one with no arguments or results. */
int cti_call_routine(ct_world *world, uint32_t function, Task *frame, Live *context);

/* The same for a formula, which is most often a constant. `value` keeps what it holds if there is none. */
CT_INLINE bool cti_evaluate(ct_world *world, uint32_t formula, Task *frame, Live *context, const ct_value *arguments,
                            ct_value *value) {
    const Shortcut *shortcut = &world->pack->shortcuts[formula];
    if (shortcut->is_constant) *value = shortcut->value;
    return !formula || shortcut->is_constant || cti_call(world, formula, frame, context, arguments, value) >= 0;
}

/* Runs a routine on a task's frame as a handler: what it raises waits until it is done. */
void cti_call_handler(ct_world *world, uint32_t function, Task *frame, ct_value argument);

void cti_call_pulse(ct_world *world, Task *pulse);

/* As cti_call_handler, with a task for the routine to attach nodes to. */
void cti_call_attaching(ct_world *world, uint32_t function, Task *frame, ct_value argument, uint64_t parent);

static inline void cti_refuel(ct_world *world) { world->scratch.reserve = (int64_t)world->fuel * FUEL_RESERVE; }

/* ---- natives.c ---- */

typedef struct NativeCall {
    ct_world *world;
    Task *frame;
    Live *context;
    const ct_value *in;
    ct_value *out; /* may overlap `in` */
    bool gathers;  /* a list stays whole on the scratch stack, and `out` gets where */
    bool failed;   /* after a fault, or because the frame is closed */
} NativeCall;

typedef void NativeFunction(NativeCall *call);
extern NativeFunction *const cti_native_functions[NATIVE_COUNT];

/* ---- task.c ---- */

typedef struct Birth {
    Task *parent;
    Task *outer; /* the frame around it in the source, if any */
    bool loose;  /* for what takes no time and must run to its end, even if the parent is closed */
} Birth;

/* A child of `parent` that shares its age and clock, with `cells` slots. NULL after a fault, or if `parent` is closed.
 */
Task *cti_new_task(ct_world *world, TaskKind kind, uint32_t code, Birth birth, uint32_t cells);

/* The same, set up to run a function with these arguments. */
Task *cti_new_frame(ct_world *world, uint32_t function, Birth birth, const ct_value *arguments);

/* A Live and its root task, not yet started, or NULL after a fault. The second fills it in from a model. */
Live *cti_begin_live(ct_world *world, LiveKind kind, uint32_t owner, uint32_t caster, uint32_t function);
Live *cti_new_live(ct_world *world, const Live *model, uint32_t function, Task *outer);

/* Frees one that never started. */
void cti_discard_live(ct_world *world, Live *live);

/* Runs a new task up to its first wait. Returns its outcome, or SUSPENDED. */
int cti_start(ct_world *world, Task *task);

/* The same, as a task of its own age whose outcome nobody waits for. */
void cti_start_beside(ct_world *world, Task *task);

/* Starts the root of a unit, a known skill or the world, pinned so that its variables outlast it. */
void cti_start_lasting(ct_world *world, const Live *live);
void cti_end_lasting(ct_world *world, uint32_t live, ct_reason reason);

/* Starts a root as a handler would run: what it raises waits until it is set up. */
void cti_start_quietly(ct_world *world, Task *root);

/* Continues a suspended task, and then each that its end continues. */
void cti_resume(ct_world *world, Task *task);

/* Ends a suspended task as if its code had, and continues whatever waits for it. */
void cti_finish(ct_world *world, Task *task, int outcome);

/* Notes a fork's outcome in its group. Returns whether the group is now decided. */
bool cti_count_fork(const ct_world *world, Task *group, int outcome);

/* Ends a task and all that it opened, innermost first. */
void cti_close(ct_world *world, Task *task, ct_reason reason);
void cti_close_children(ct_world *world, Task *task, ct_reason reason);

/* Sibling lists, newest first. */
void cti_link_task(ct_world *world, uint32_t *head, Task *task);
void cti_unlink_task(ct_world *world, uint32_t *head, Task *task);

/* The task after `at` in a walk over `top` and all below it, or NULL. The tree must not change meanwhile. */
Task *cti_next_below(const ct_world *world, const Task *top, const Task *at);

void cti_free_task(ct_world *world, Task *task);

/* How many slots a task has, if they lie among the world's cells. */
uint32_t cti_cell_count(const ct_pack *pack, const Task *task);
static inline void cti_pin(Task *task) { task->references++; }
static inline void cti_unpin(ct_world *world, Task *task) {
    if (--task->references == 0) cti_free_task(world, task);
}

/* ---- lead.c ---- */

/* Starts a task that a frame leads. Returns its outcome, or CT_OUTCOME_RUNNING. */
int cti_lead(ct_world *world, Task *frame, Task *led);

/* Tells a frame how the task that it leads has ended. Returns whether it was waiting for that. */
bool cti_tell_leader(ct_world *world, Task *frame, int outcome);
void cti_drop_led(ct_world *world, Task *frame, const Task *kept, ct_reason reason);

/* Closes the branches that the reactive frames around a task were running before it. */
void cti_take_over(ct_world *world, Task *task);
void cti_rouse(ct_world *world, Task *frame);

/* ---- timers.c ---- */

void cti_set_timer(ct_world *world, Task *task, ct_time world_time);
void cti_set_timer_ahead(ct_world *world, Task *task, ct_time world_time); /* for one that is known not to be past */

/* Sets the task's timer for a time on its own clock, at most CT_FOREVER. */
void cti_schedule(ct_world *world, Task *task, ct_time due);

CT_RARE void cti_dequeue(ct_world *world, Task *task);
static inline void cti_clear_timer(ct_world *world, Task *task) {
    if (task->place > TIMER_IN_WHEEL) cti_dequeue(world, task);
    task->place = TIMER_IDLE;
    task->stamp = 0;
}

/* Queues a task to go on as soon as the current operation is complete. */
void cti_wake(ct_world *world, Task *task);

/* The time of the next timer, or `limit` if that is sooner. */
ct_time cti_next_timer(ct_world *world, ct_time limit);

/* Takes the next timer that is due now, in a phase up to `last`;  or NULL. The second is for a loop that takes
 * them all, and that clears `scratch.ready` before and after. */
Task *cti_take_due(ct_world *world, Phase last);
Task *cti_take_next(ct_world *world, Phase last);
bool cti_is_due(ct_world *world);

/* The phase that a task's timer was set for. */
Phase cti_timer_phase(const ct_world *world, const Task *task);

/* Lists in `scratch.merging` all timers but the latecomers, and returns how many; and puts such a list back. */
uint32_t cti_gather_timers(const ct_world *world);
void cti_scatter_timers(ct_world *world, uint32_t count);

/* ---- sorting.c ---- */

static inline bool cti_timer_precedes(const Timer *a, const Timer *b) {
    return a->time != b->time ? a->time < b->time : a->order < b->order;
}

/* `spare` has room for as many again. If they are known to be all `at_once`, their order alone decides. */
void cti_sort_timers(Timer *timers, Timer *spare, uint32_t count, bool at_once);

/* ---- lookahead.c ---- */

/* Prefetches what the timers from `first` will need, up to LOOK_AHEAD of them. */
enum { LOOK_AHEAD = 32 };
void cti_look_ahead(const ct_world *world, const Timer *first, const Timer *end);

/* ---- clock.c ---- */

ct_time cti_scaled_time(const ct_world *world, uint32_t unit);
static inline bool cti_has_own_clock(const ct_world *world, uint32_t unit) {
    return world->state->has_own_clocks && cti_unit(world, unit)->flags & UNIT_OWN_CLOCK;
}
static inline ct_time cti_unit_time(const ct_world *world, uint32_t unit) {
    return cti_has_own_clock(world, unit) ? cti_scaled_time(world, unit) : world->state->now;
}

/* The time on the clock that a task follows. */
CT_RARE ct_time cti_time_of_standing(const ct_world *world, const Task *task);
CT_APART ct_time cti_time_on_own_clock(const ct_world *world, const Task *task);
static inline ct_time cti_task_time(const ct_world *world, const Task *task) {
    return world->state->has_own_clocks | world->state->has_followers ? cti_time_on_own_clock(world, task)
                                                                      : world->state->now;
}

ct_time cti_world_time(const ct_world *world, uint32_t unit, ct_time local);

static inline void cti_unschedule(ct_world *world, Task *task) {
    task->flags &= (uint16_t)~TASK_TIMED;
    cti_clear_timer(world, task);
}

void cti_set_clock_rate(ct_world *world, uint32_t unit, double rate);
void cti_move_to_world_clock(ct_world *world, Task *top);

/* The same as `now`, unless a cast is catching up. */
static inline ct_time cti_present(const ct_world *world) {
    return world->scratch.past.is_open ? world->scratch.past.present : world->state->now;
}

static inline ct_time cti_since_step(const ct_world *world) {
    ct_time since = world->state->now + world->scratch.past.skew - world->scratch.step_start;
    if (CT_LIKELY((uint64_t)since < (uint64_t)world->step)) return since;
    since %= world->step;
    return since < 0 ? since + world->step : since;
}

static inline ct_time cti_next_step(const ct_world *world) {
    return world->state->now - cti_since_step(world) + world->step;
}

/* Whether the timer just set is one of countless tiny waits. If so, clears it and reports a fault. */
enum { MAX_INSTANTS_PER_STEP = 100000 };
/* Durations and cooldowns are not waits that can fail. After this many instants, tiny ones last until the next step. */
enum { INSTANTS_UNTIL_STRETCHED = 2 * MAX_INSTANTS_PER_STEP };
#define TIME_HARDLY_PASSES "waits so short that time hardly passes"
static inline bool cti_is_tiny_wait(const ct_world *world, ct_time until) {
    return until - world->state->now <= world->step / 1000;
}
CT_RARE bool cti_stop_spinning(ct_world *world, Task *task);
static inline bool cti_is_spinning(ct_world *world, Task *task) {
    return world->state->timers.instants >= MAX_INSTANTS_PER_STEP && cti_stop_spinning(world, task);
}

/* ---- advance.c ---- */

void cti_fire_timer(ct_world *world, Task *task);

/* Has a task go on in a late phase of this instant. */
void cti_yield(ct_world *world, Task *task, Phase phase);

/* Does the work that is left of this instant, but no more than `most` rounds of it, and counts them. The second moves
 * on to the next instant, or to `end` if that is sooner. Each runs the callbacks, and returns whether a script faulted.
 */
bool cti_finish_instant(ct_world *world, uint32_t *rounds, uint64_t most);
bool cti_run_next_instant(ct_world *world, ct_time end);

/* Every input of the game is made between these two. The second finishes the instant and runs the callbacks. */
ct_result cti_begin_input(ct_world *world);
ct_result cti_end_input(ct_world *world, ct_result result);

/* In place of the first, for the inputs that a client's world takes too. */
ct_result cti_begin_local_input(ct_world *world);

/* For follow.c: makes the tests that are due now, fires the trails that are, and plays the instants of the past. */
void cti_finish_hits(ct_world *world);
void cti_fire_decisions(ct_world *world);
void cti_return_to_present(ct_world *world);

/* ---- follow.c and catch_up.c. The rest is in follow.h ---- */

void cti_tend_trail(ct_world *world, Task *trail);
void cti_end_trail(ct_world *world, Task *trail);
void cti_note_stall(ct_world *world, uint32_t unit, bool stalls); /* as its clock stops, or starts again */

/* Before the timers of a cast that stands are touched. It stands again at the end of the instant, if it should. */
void cti_let_cast_run(ct_world *world, const Live *cast);

/* Whether a task's cast stands, or another is catching up without it. */
CT_RARE bool cti_misses_this_step(const ct_world *world, const Task *task);
static inline bool cti_misses_step(const ct_world *world, const Task *task) {
    return world->state->has_followers && cti_misses_this_step(world, task);
}
bool cti_past_needs_steps(const ct_world *world);

/* When a clock's rate changes in the past, it will have gained by the present. What is not catching up must not. */
void cti_keep_in_present(const ct_world *world, Task *task, ct_time gain);

/* A unit's clock as a script reads it, which for a follower leaves out where it has stood or caught up. */
ct_time cti_clock_for(const ct_world *world, const Live *context, uint32_t unit);

/* ---- reading.c ---- */

/* Finds a unit for the game, and checks an id of a table. STRINGS stands for no id. */
ct_result cti_find_unit(const ct_world *world, ct_unit handle, Table table, ct_id id, uint32_t *unit);

/* The same, where all zeros is the world. */
ct_result cti_find_holder(const ct_world *world, ct_unit handle, Table table, ct_id id, uint32_t *unit);

/* Where a variable's cells are, if `size` is theirs. */
const Task *cti_root_holding(const ct_world *world, uint32_t unit, const VariableRow *row);
ct_result cti_find_variable(const ct_world *world, ct_unit handle, ct_id variable, size_t size, ct_value **cells);

/* ---- hold.c ---- */

/* NULL after a fault, or if the task is closed. */
Hold *cti_new_hold(ct_world *world, Task *task, HoldKind kind, uint32_t what);
static inline uint32_t cti_hold_index(const ct_world *world, const Hold *hold) {
    return (uint32_t)(hold - cti_hold(world, 0));
}

/* Whether it has given a buff, a skill or a part. */
static inline bool cti_is_gift(const Hold *hold) {
    return hold->kind == HOLD_GRANT || hold->kind == HOLD_LOAN || hold->kind == HOLD_PART;
}

/* Adds a hold at the end of a unit's list, and takes it out of any list. */
void cti_append_hold(ct_world *world, uint32_t *list, Hold *hold);
void cti_unlink_hold(ct_world *world, uint32_t *list, const Hold *hold);

/* The function of this name and shape that a test has put in place of an extern, or 0. */
uint32_t cti_stand_in(const ct_world *world, uint32_t name, uint32_t flags, uint32_t parameters, uint32_t results);

bool cti_add_hook(ct_world *world, Task *task, Hook hook, uint32_t routine);
void cti_run_on_steps(ct_world *world, Hold *hold);
void cti_undo_holds(ct_world *world, Task *task, ct_reason reason);

/* Undoes one that has been taken out of its task's list. An exit hook is dropped, and does not run. */
void cti_undo_hold(ct_world *world, Hold *hold, ct_reason reason);

/* Runs the hooks of one kind in a task and below it, oldest first, leaving out those of clips further down. */
void cti_run_hooks(ct_world *world, Task *top, Hook hook, ct_value argument);

/* The progress of the nearest clip, buff or flight around a task. */
double cti_progress_around(const ct_world *world, const Task *task);

/* Runs the step's movers, or its updates and live expressions. */
void cti_run_steps(ct_world *world, const Chain *chain);

/* ---- event.c ---- */

bool cti_add_handler(ct_world *world, Task *task, uint32_t handler, uint64_t unit, double priority);
void cti_remove_handler(ct_world *world, Hold *hold);

/* Whether a handler hears only the unit that it was given, and so is in that unit's list. */
bool cti_hears_one_unit(const ct_world *world, const Task *task, uint32_t handler);
void cti_link_handler(ct_world *world, Hold *hold);

/* Records a notice for the game, and queues it for the handlers. `cause` may be NULL. */
void cti_emit(ct_world *world, uint32_t event, Live *cause, const ct_value *fields);

static inline bool cti_may_be_handled(const ct_world *world, uint32_t event, const Unit *subject) {
    return (subject->heard | world->widely_heard) >> event % 64 & 1 &&
           (subject->heard >> event % 64 & 1 || world->listeners[event]);
}

/* Whether a notice may be worth putting together.  `heard` is its subject's. If not, this counts it as cti_emit would
 * have, so that the ids of later events do not depend on what the game listens to. */
CT_INLINE bool cti_is_wanted(const ct_world *world, uint32_t event, uint64_t heard, Live *cause) {
    if ((heard | world->widely_heard) >> event % 64 & 1) return true;
    cause->events_raised++;
    return false;
}

static inline void cti_emit_role(ct_world *world, Role role, Live *cause, const ct_value *fields) {
    if (world->pack->roles[role]) cti_emit(world, world->pack->roles[role], cause, fields);
}

void cti_ask(ct_world *world, uint32_t event, ct_value *fields);
void cti_add_chore(ct_world *world, uint32_t unit, Chore chore);

/* Does what the operations so far left pending. Pools are clamped only if they are `complete`. */
void cti_settle_pending(ct_world *world, bool complete);
static inline void cti_settle(ct_world *world, bool complete) {
    if (world->scratch.unsettled && !world->scratch.handlers) cti_settle_pending(world, complete);
}

/* ---- outbox.c ---- */

/* Keeps an event for a listener, with its time, cause and data filled in. The caller adds the rest, then posts it. */
ct_event *cti_draft(ct_world *world, const Listener *listener, int type, uint32_t kind, const Live *cause,
                    const ct_value *data, uint32_t cells);
void cti_post(ct_world *world, const Listener *listener, ct_event *event);

/* Fills in what cti_draft does, for an event that is not kept. */
void cti_begin_event(const ct_world *world, ct_event *event, int type, uint32_t kind, const Live *cause,
                     uint32_t cells);

/* Has the events that a tape checks drafted and posted, whether or not the game listens to them. */
void cti_tap_events(ct_world *world, bool taps);

/* ---- report.c ---- */

#define TOO_DEEP "too deep a chain of calls and handlers"
#define NOT_FINITE "a number is not finite: look for a division by zero"

/* Reports a fault at the place in the game's scripts that ran last. */
CT_RARE void cti_fault(ct_world *world, const char *text);
void cti_note(ct_world *world, uint32_t note, const Live *cause, const ct_value *values);
bool cti_values_are_finite(const ct_pack *pack, uint32_t type, const ct_value *values);

/* ---- timeline.c ---- */

int cti_play(ct_world *world, Task *timeline);
int cti_fire_edges(ct_world *world, Task *timeline);
void cti_request_release(ct_world *world, Task *frame);

/* Each gives record 0, or NULL for the last, if there is none. */
Task *cti_timeline_around(const ct_world *world, Task *frame);
Task *cti_clip_around(const ct_world *world, const Task *frame);
Task *cti_clip_of_entry(const ct_world *world, const Task *timeline, uint32_t entry);

int cti_fire_edge(ct_world *world, Task *timeline, const Edge *edge);
void cti_timeline_closed(ct_world *world, Task *timeline, ct_reason reason);

/* The exit of the next clip that is open with no task of its own, or NULL. */
const Edge *cti_next_shown(const ct_world *world, const Task *timeline, const Edge *after);

/* Parts a timeline from its parent, to play on by itself. */
void cti_detach_timeline(ct_world *world, Task *timeline);

/* Called as a timeline is cancelled. Returns true if it plays on instead, for the sake of its persist tracks. */
bool cti_timeline_persists(ct_world *world, Task *timeline, ct_reason reason);

/* Ends the body clips of a unit's released timelines: those whose cast passes a test, or all. */
typedef bool TailTest(const ct_world *world, const Live *cast, const void *about);
void cti_take_body(ct_world *world, uint32_t unit, TailTest *loses, const void *about, ct_reason reason);

/* Gives the caster's body to a cast, timeline or action that is starting. */
void cti_begin_node(ct_world *world, const Task *node);

/* ---- clip.c ---- */

/* With no entry, a clip starts now and is an instant, or lasts for ever: as long as its scope. */
typedef struct ClipSpan {
    uint32_t entry, actor;
    ct_time start, length;
} ClipSpan;

/* That of the timeline's entry whose routine is running. */
ClipSpan cti_current_span(const ct_world *world, const Task *timeline);

/* Returns false after a fault. `clip` gets its handle, or 0 if the clip may not open. */
bool cti_open_clip(ct_world *world, Task *frame, uint32_t cue, const ct_value *arguments, ClipSpan span,
                   uint64_t *clip);
bool cti_play_cue(ct_world *world, Task *frame, Live *context, uint32_t cue, const ct_value *arguments, uint32_t actor);
void cti_show_cue(ct_world *world, Live *context, uint32_t cue, const ct_value *arguments, uint32_t actor);
void cti_report_shown(ct_world *world, int type, const Task *timeline, const Edge *edge, double progress,
                      ct_reason reason);
void cti_adopt_shown(ct_world *world, Task *timeline, const Edge *exit);
double cti_shown_progress(const ct_world *world, const Task *timeline, const Edge *exit);
void cti_clip_reaches_end(ct_world *world, Task *clip);
void cti_clip_closed(ct_world *world, Task *clip, ct_reason reason);
void cti_report_updates(ct_world *world);

/* Keep the list of the clips and timelines that have updates to report, and make it when the game begins to listen. */
void cti_track_updates(ct_world *world, Task *task, bool is_open);
void cti_find_open_clips(ct_world *world);

/* Lists them, oldest first, as the `task` of timers in `scratch.merging`. Returns how many. */
uint32_t cti_list_open_clips(ct_world *world);

/* The id of a clip that has no task. */
uint64_t cti_shown_id(const ct_world *world, const Task *timeline, const Edge *edge);

/* Numbers a clip or timeline among those of its Live. What handlers open is counted with events, so that a hit more or
 * less renames no other clip. */
static inline uint32_t cti_count_clip(const ct_world *world, Live *live) {
    return world->scratch.handlers ? ~live->events_raised++ : live->clips_begun++;
}
ct_time cti_clip_time(const ct_world *world, const Task *clip);
double cti_clip_progress(const ct_world *world, const Task *clip);
double cti_final_progress(const ct_world *world, const Task *clip); /* 1, or going backwards, 0 */

/* The unit that plays the clips opened on a frame. */
uint32_t cti_actor(const ct_world *world, const Task *frame);
bool cti_start_action(ct_world *world, Task *frame, uint32_t action, const ct_value *arguments);
void cti_action_closed(ct_world *world, Task *action, ct_reason reason);

/* ---- transport.c ---- */

bool cti_make_steerable(ct_world *world, Task *timeline);
void cti_begin_steered(ct_world *world, Task *timeline);
int cti_fire_steered_edges(ct_world *world, Task *timeline);
void cti_drop_transport(ct_world *world, Task *timeline);
ClipSpan cti_steered_span(const ct_world *world, const Task *timeline);
bool cti_may_release(const ct_world *world, const Task *timeline);
bool cti_plays_backwards(const ct_world *world, const Task *timeline);
ct_time cti_playhead(const ct_world *world, const Task *timeline);
double cti_play_speed(const ct_world *world, const Task *timeline); /* 0 while it is held */

/* These take record 0 too, and do nothing. Before a timeline plays, they say how it will start. */
void cti_jump(ct_world *world, Task *timeline, ct_time to);
void cti_set_play_speed(ct_world *world, Task *timeline, double speed);
void cti_set_rounds(ct_world *world, Task *timeline, double rounds); /* less than 0: until the cast is let go */
void cti_go_from_point(ct_world *world, Task *timeline, ct_verdict verdict, ct_time to);
bool cti_hold_timeline(ct_world *world, Task *frame);
void cti_let_timeline_go_on(ct_world *world, const Hold *hold, ct_reason reason);

/* ---- attribute.c ---- */

void cti_init_attributes(ct_world *world, uint32_t unit);

/* The base that a kind of unit starts with. It is CT_UNSET for one that follows a formula, or a pool that starts full.
 */
ct_value cti_usual_base(const ct_pack *pack, uint32_t kind, uint32_t attribute);

/* Computes every attribute afresh, and starts each pool that is CT_UNSET. */
void cti_compute_attributes(ct_world *world, uint32_t unit);
void cti_fill_pools(ct_world *world, uint32_t unit);
void cti_clamp_pools(ct_world *world, uint32_t unit);
double cti_attribute_without_ignored(ct_world *world, uint32_t unit, uint32_t attribute);
static inline double cti_attribute(ct_world *world, uint32_t unit, uint32_t attribute) {
    return world->scratch.ignored && unit ? cti_attribute_without_ignored(world, unit, attribute)
                                          : *cti_value(world, unit, attribute);
}
double cti_base(ct_world *world, uint32_t unit, uint32_t attribute);
void cti_set_base(ct_world *world, uint32_t unit, uint32_t attribute, double value);

/* Each returns what really went, or came. */
double cti_drain(ct_world *world, uint32_t unit, uint32_t pool, double amount);
double cti_restore(ct_world *world, uint32_t unit, uint32_t pool, double amount);
void cti_recompute(ct_world *world, uint32_t unit, uint32_t attribute);
bool cti_add_modifier(ct_world *world, Task *task, uint32_t modifier, uint32_t unit);
void cti_link_modifier(ct_world *world, Hold *hold);
void cti_remove_modifier(ct_world *world, Hold *hold);
bool cti_take_amount(ct_world *world, Hold *hold);
void cti_take_amounts_below(ct_world *world, Task *top);

/* One of a skill's numbers, after the modifiers that its caster has for it. */
double cti_tune(const ct_world *world, const Live *cast, uint32_t name, double value);

/* ---- relation.c ---- */

bool cti_state_is(const ct_pack *pack, uint32_t state, uint32_t ancestor);
bool cti_has_state(const ct_world *world, uint32_t unit, uint32_t state);

/* Whether a state on the unit blocks one of these tags; or, for a skill, blocks all skills. */
bool cti_blocks(const ct_world *world, uint32_t unit, const ct_value *tags, bool is_skill);
bool cti_blocks_tag(const ct_world *world, uint32_t unit, uint32_t tag);

/* States that arrive on a unit: those of a buff, or one that a scope holds. */
typedef struct Arrival {
    uint32_t unit, buff, pierced;
    const ListRow *states;
    uint32_t count;
    unsigned traits; /* of them all */
} Arrival;

bool cti_finds_relation(const ct_world *world, const Arrival *arrival, Relation relation);
static inline bool cti_meets_relation(const ct_world *world, const Arrival *arrival, Relation relation) {
    return arrival->traits & (unsigned)STATE_MEETS << relation && cti_finds_relation(world, arrival, relation);
}
void cti_clear_for(ct_world *world, const Arrival *arrival);
bool cti_link_state(ct_world *world, Task *task, uint32_t unit, uint32_t state);
bool cti_hold_state(ct_world *world, Task *task, uint32_t unit, uint32_t state);
void cti_remove_state(ct_world *world, Hold *hold);

/* Decides again which of the unit's buffs are dormant. */
void cti_review_buffs(ct_world *world, uint32_t unit);

/* ---- buff.c ---- */

typedef struct Application {
    uint32_t unit, buff, source, level, stacks, pierced;
    ct_time duration; /* OWN_DURATION for the buff's own */
    const ct_value *arguments;
    Live *cause;
    Task *holder; /* the scope that holds the buff, if one does */
} Application;

ct_result cti_apply(ct_world *world, Application *application);

/* One stack of a buff that takes no arguments, for its own duration. Returns whether it landed. */
CT_APART bool cti_apply_as_usual(ct_world *world, uint32_t unit, uint32_t buff, uint32_t source, Live *cause);

void cti_tally_buff(ct_world *world, const Live *buff, int change);
void cti_buff_closing(ct_world *world, Live *buff, ct_reason reason);
void cti_buff_closed(ct_world *world, const Live *buff);
uint32_t cti_remove_buffs(ct_world *world, uint32_t unit, uint32_t kind, ct_reason reason); /* kind 0: all */
uint32_t cti_count_stacks(const ct_world *world, uint32_t unit, uint32_t kind);

/* The oldest instance that acts, or else the oldest, or else record 0. */
const Live *cti_find_buff(const ct_world *world, uint32_t unit, uint32_t kind);

/* Where a search of a unit's buffs for one kind starts: 0 if there is surely none. */
static inline uint32_t cti_buffs_if_any(const ct_world *world, uint32_t unit, uint32_t kind) {
    return cti_unit(world, unit)->buff_tallies[kind % BUFF_TALLIES] ? cti_unit(world, unit)->buffs : 0;
}
uint32_t cti_max_stacks(ct_world *world, Live *buff);
ct_time cti_own_duration(ct_world *world, Live *buff, ct_time otherwise);
void cti_stacks_changed(ct_world *world, Live *buff);
void cti_change_level(ct_world *world, Live *holder, uint32_t level);
void cti_take_back_grant(ct_world *world, const Hold *grant);

/* Makes a client's buff what the server says, with no rule asked. `buff` is record 0 for a new one, which is returned
 * unstarted; or NULL is, after a fault. */
Live *cti_copy_buff(ct_world *world, Live *buff, const Application *application, double strength);
void cti_start_copied_buff(ct_world *world, Live *buff, bool is_new, bool is_reapplied);

/* ---- duration.c ---- */

/* Starts or renews a buff's timers for an application that added `added` of the `asked` stacks. */
void cti_time_buff(ct_world *world, Live *buff, ct_time duration, uint32_t asked, uint32_t added, bool is_new);
void cti_buff_timer_fired(ct_world *world, Task *timer);
ct_time cti_end_of_buff(const ct_world *world, const Live *buff); /* on its clock */
ct_time cti_remaining(const ct_world *world, const Live *buff);
void cti_set_remaining(ct_world *world, Live *buff, ct_time remaining);
void cti_set_stacks(ct_world *world, Live *buff, uint32_t stacks);
double cti_buff_progress(const ct_world *world, const Live *buff);

/* The timer that ends a whole buff, projectile or field, or NULL; and the way that a client sets it. */
const Task *cti_final_timer(const ct_world *world, const Live *live);
void cti_copy_duration(ct_world *world, Live *live, ct_time left, ct_time length);
bool cti_start_pulse(ct_world *world, Task *frame, uint32_t routine, ct_time period, ct_time first);
void cti_fire_pulse(ct_world *world, Task *pulse);
void cti_restart_beat(ct_world *world, Live *buff);

/* ---- skill.c ---- */

KnownSkill *cti_find_skill(const ct_world *world, uint32_t unit, uint32_t skill);
KnownSkill *cti_find_known(const ct_world *world, uint32_t first, uint32_t id);
KnownSkill *cti_add_known(ct_world *world, uint32_t *list, uint32_t id);
void cti_drop_known(ct_world *world, uint32_t *list, const KnownSkill *known);

/* A skill that it does not know yet is learned, and can be used at once unless it `needs_slot`. */
ct_result cti_set_level(ct_world *world, uint32_t unit, uint32_t skill, uint32_t level, bool needs_slot);
ct_result cti_slot_skill(ct_world *world, uint32_t unit, uint32_t slot, uint32_t skill);
uint32_t cti_skill_in_slot(const ct_world *world, uint32_t unit, uint32_t slot);
bool cti_lend_skill(ct_world *world, Task *frame, uint32_t unit, uint32_t skill, uint32_t level);
void cti_take_back_loan(ct_world *world, const Hold *hold);
void cti_forget_skills(ct_world *world, uint32_t unit);

/* After a change to the modifiers of the unit's skills: those of its passives that use a `param` follow. */
void cti_retune_passives(ct_world *world, uint32_t unit);

/* The frame that holds the kept variables of a cast's skill. */
Task *cti_skill_frame(const ct_world *world, const Live *cast);

/* Evaluates a skill's property for a caster. `value` keeps what it holds if the skill has no such property. */
bool cti_skill_property(ct_world *world, Live *cast, uint32_t formula, ct_value *value);

/* What a cast by this unit would be, before it exists. */
Live cti_imagine_cast(const ct_world *world, uint32_t unit, uint32_t skill, uint64_t target);
ct_time cti_cooldown_left(const ct_world *world, uint32_t unit, uint32_t skill);
uint32_t cti_charges_left(ct_world *world, Live *cast);
bool cti_spend_charge(ct_world *world, Live *cast);
void cti_reduce_cooldown(ct_world *world, uint32_t unit, uint32_t skill, ct_time by);
const Task *cti_cooldown_of(const ct_world *world, uint32_t unit, uint32_t skill); /* or NULL */
void cti_copy_cooldown(ct_world *world, uint32_t unit, uint32_t skill, uint32_t spent, ct_time left, ct_time period);
void cti_cooldown_fired(ct_world *world, Task *cooldown);
Task *cti_new_unit_timer(ct_world *world, uint32_t unit, TaskKind kind, uint32_t code);
void cti_drop_unit_timer(ct_world *world, Task *timer);

/* ---- cast.c ---- */

/* The answer that a cast would get, leaving aside whether the unit is busy. Finds the cast a target. */
ct_cast_answer cti_check_cast(ct_world *world, Live *cast, Aim *aim);
ct_cast_answer cti_cast(ct_world *world, uint32_t unit, uint32_t skill, Aim aim);
Live *cti_new_cast(ct_world *world, const Live *model, Aim aim); /* for the caller to start, or NULL after a fault */
uint32_t cti_queued_skill(const ct_world *world, uint32_t unit); /* in the main lane */

static inline bool cti_is_loop_over(const ct_world *world, const Live *cast) {
    return cast->kind == LIVE_CAST &&
           (cast->flags & CAST_LET_GO || (cast->target && !(cti_unit_at(world, cast->target)->flags & UNIT_ALIVE)));
}

bool cti_is_busy(const ct_world *world, uint32_t unit); /* in the main lane */
bool cti_commit(ct_world *world, Live *cast);
void cti_cast_closed(ct_world *world, Live *cast, ct_reason reason);
void cti_let_go(ct_world *world, uint32_t unit, uint32_t skill);
void cti_stop(ct_world *world, uint32_t unit, uint32_t skill, ct_reason reason);
void cti_enforce_blocks(ct_world *world, uint32_t unit);
void cti_start_queued(ct_world *world, uint32_t unit, bool drop);

/* ---- net/link.c: where the rest of the VM meets a server or a client. Each needs a world that has a `link` ---- */

typedef enum News {
    NEWS_UNIT_CAME, /* these are about a unit */
    NEWS_UNIT_WENT,
    NEWS_CLOCK_CHANGED,
    NEWS_BEGAN, /* these are about a Live */
    NEWS_REAPPLIED,
    NEWS_LET_GO,
    NEWS_ENDED,
    NEWS_LEAF_ENDED,       /* a timeline or a clip */
    NEWS_COOLDOWN_CHANGED, /* a unit, and a skill */
    NEWS_COOLDOWN_READY
} News;

CT_RARE void cti_link_hears(ct_world *world, News news, uint32_t index, uint32_t detail);
static inline void cti_tell_link(ct_world *world, News news, uint32_t index, uint32_t detail) {
    if (world->link) cti_link_hears(world, news, index, detail);
}

/* A client's world settles nothing, and runs only the scripts of casts, buffs, projectiles and fields. */
CT_RARE bool cti_link_is_client(const ct_world *world);
static inline bool cti_is_client(const ct_world *world) { return world->link && cti_link_is_client(world); }

/* Whether an instruction or a native that changes the world is to run. If not, a native has been given its result.
 * These are not CT_RARE, which would have gcc take the work that they allow for rare too. */
CT_APART bool cti_link_allows(ct_world *world, const Live *context, Opcode op);
CT_APART bool cti_link_allows_native(NativeCall *call, Native native);

/* One run of a script's code, up to its next wait. It is in doubt once it has used what only the server knows. */
typedef struct Stint {
    Task *frame;
    const Step *site; /* of the run around it */
    bool is_own_code, is_in_doubt;
} Stint;
CT_APART Stint cti_begin_stint(ct_world *world, Task *frame, bool is_own_code); /* returns the one before */
CT_APART void cti_end_stint(ct_world *world, Stint before);

/* Whether a frame's clips play here, or are to come from the server. */
CT_APART bool cti_link_shows(ct_world *world, const Task *frame);

/* A client's game has stopped or let go of a unit's casts. Returns whether it may. */
CT_RARE bool cti_link_takes_order(ct_world *world, uint32_t unit, uint32_t skill, bool stops);
CT_RARE bool cti_link_may_move(const ct_world *world, uint32_t unit);

/* How far a clip that enters now has already come, on a client that is catching up. */
CT_RARE double cti_link_head_start(const ct_world *world, const Live *cause, ct_time length);

/* Asked before a task's code runs. Gives CT_OUTCOME_RUNNING to run it, or else what it is taken to have returned. */
CT_RARE int cti_link_admits(ct_world *world, Task *task);

/* A clip opens on a frame. `clip` is NULL for an instant with no script. */
CT_RARE void cti_link_sees_clip(ct_world *world, Task *frame, Task *clip, uint32_t cue, const ct_value *arguments,
                                uint32_t actor);
CT_RARE void cti_link_sees_notice(ct_world *world, uint32_t event, const Live *cause, const ct_value *fields);

/* Handlers of hits and of asked events run behind a veil, since no client runs them. This returns the one before. */
typedef struct Veil {
    uint32_t handlers, number;
} Veil;
CT_RARE Veil cti_draw_veil(ct_world *world);
CT_RARE void cti_lift_veil(ct_world *world, Veil before);

/* On a client: whether a unit may start a cast; and whether the server has already paid for a cast's next commit. */
CT_RARE bool cti_may_predict(const ct_world *world, uint32_t unit);
CT_RARE bool cti_is_prepaid(const ct_world *world, const Live *cast);

/* Whether a Live is only there to play, on a client, a leaf of one on the server. */
CT_RARE bool cti_link_stands_in(const ct_world *world, const Live *live);
static inline bool cti_stands_in(const ct_world *world, const Live *live) {
    return world->link && cti_link_stands_in(world, live);
}

/* Returns whether the caller is to take the costs from the pools. */
CT_RARE bool cti_link_sees_commit(ct_world *world, Live *cast, const ct_value *amounts);

/* ---- talent.c ---- */

/* `other` gets the talent that stands in the way, if one does. */
ct_talent_answer cti_check_talent(const ct_world *world, uint32_t unit, uint32_t talent, bool refunds, uint32_t *other);
ct_talent_answer cti_change_talent(ct_world *world, uint32_t unit, uint32_t talent, bool refunds, uint32_t *other);
uint32_t cti_talent_rank(const ct_world *world, uint32_t unit, uint32_t talent);
double cti_points_spent(const ct_world *world, uint32_t unit, uint32_t tree);
void cti_give_talents(ct_world *world, uint32_t unit);
ct_result cti_reset_talents(ct_world *world, uint32_t unit, uint32_t tree); /* tree 0: all */
void cti_forget_talents(ct_world *world, uint32_t unit);

/* ---- part.c. Unit 0 is the world ---- */

Live *cti_find_part(const ct_world *world, uint32_t unit, uint32_t kind); /* record 0 if there is none */

/* Gives one that is already there as it is. Record 0 for a removed unit, or after a fault. */
Live *cti_attach(ct_world *world, uint32_t unit, uint32_t kind, const ct_value *arguments);
Live *cti_attach_listed(ct_world *world, uint32_t unit, uint32_t kind, const ct_value *arguments);
void cti_enable(ct_world *world, Live *part, bool enabled);
void cti_part_closing(ct_world *world, Live *part);

/* A part that `is_new` lasts only while some scope holds it. */
bool cti_hold_part(ct_world *world, Task *frame, Live *part, bool is_new);
void cti_let_go_of_part(ct_world *world, const Hold *hold);
void cti_bury_parts(ct_world *world, uint32_t unit);

/* ---- unit.c ---- */

/* Returns the unit with a reference for the caller to release, or 0 after a fault. */
uint32_t cti_spawn(ct_world *world, uint32_t kind, const ct_spawn_options *options);
void cti_end_life(ct_world *world, uint32_t unit);
void cti_bury(ct_world *world, uint32_t unit);
void cti_despawn(ct_world *world, uint32_t unit);

/* False if either is removed, or if that would make a ring. Parent 0 is none. */
bool cti_set_parent(ct_world *world, uint32_t unit, uint32_t parent);
CT_RARE void cti_free_unit(ct_world *world, uint32_t unit);
static inline void cti_release_unit(ct_world *world, uint32_t unit) {
    if (unit && --cti_unit(world, unit)->references == 0) cti_free_unit(world, unit);
}
static inline void cti_retain_unit(const ct_world *world, uint32_t unit) {
    if (unit) cti_unit(world, unit)->references++;
}

/* Lists of Lives, newest first: those that come and go are then nearest the head. */
void cti_link_live(ct_world *world, uint32_t *list, Live *live);
void cti_unlink_live(ct_world *world, uint32_t *list, const Live *live);
static inline uint32_t cti_live_index(const ct_world *world, const Live *live) {
    return (uint32_t)(live - cti_live(world, 0));
}
static inline Task *cti_root(const ct_world *world, const Live *live) { return cti_task(world, live->root); }
static inline ct_value cti_live_value(const ct_world *world, const Live *live) {
    return (ct_value){.bits = live->root ? cti_handle(world, POOL_LIVES, cti_live_index(world, live)) : 0};
}

static inline const Extras *cti_extras(const ct_world *world, const Live *live) {
    return world->extras + (live->flags & LIVE_HAS_EXTRAS ? cti_live_index(world, live) : 0);
}

void cti_add_extras(const ct_world *world, Live *live);
static inline Extras *cti_edit_extras(const ct_world *world, Live *live) {
    if (!(live->flags & LIVE_HAS_EXTRAS)) cti_add_extras(world, live);
    return &world->extras[cti_live_index(world, live)];
}

/* The cast that a Live is, or comes from. */
static inline uint64_t cti_cast_behind(const ct_world *world, const Live *live) {
    return live->kind == LIVE_CAST ? cti_live_value(world, live).bits : live->cast;
}

/* Closes the Lives of a list that are of a kind (0: all), but none that their closing adds. Returns how many. */
uint32_t cti_close_lives(ct_world *world, const uint32_t *list, uint32_t definition, ct_reason reason);

#endif
