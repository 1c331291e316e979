/* What the files of lowering offer each other.
 *
 * A block that holds something becomes a function with a frame of its own, so that closing the frame undoes it. Code
 * that runs later, such as a handler, becomes a routine on the frame around it. A variable lives in a slot if its block
 * waits or has such code inside, and otherwise in registers. */
#ifndef CANTRIP_LOWERER_H
#define CANTRIP_LOWERER_H

#include "lower.h"

enum { OUTCOME_LET_GO = 2, FIRST_ESCAPE = 3, MOST_OPS = 1000000 };

/* What follows a call that changed the world. */
typedef enum Mode {
    IN_TASK,  /* notices are delivered, and the task stops if it was cancelled */
    IN_FN,    /* notices are delivered, and it runs to its end */
    IN_ONE_GO /* nothing: a handler's notices wait for it, and a library function is a single call */
} Mode;

/* What nested code inherits from the graph around it. */
typedef struct Nest {
    const struct Expansion *expansion; /* in a control */
    const struct Level *level;         /* in a machine */
    const Symbol *firing;              /* in a trigger whose handlers share one `again` */
    ct_time interval;                  /* at which a behavior looks again; 0 is each step */
    bool may_be_led;                   /* it may run under a reactive group */
    bool can_stay; /* it is a state's own task, which can stop where it is until the state is left */
} Nest;

/* Where the code being lowered stands. A nested construct works on a copy. */
typedef struct Lowerer {
    Program *program;
    Builder *builder;
    Arena *arena;
    Function *function;
    Function *world, *branch_owner;
    Target on_fail, on_break, on_continue, on_return;
    Target on_let_go;       /* set where letting go ends a loop */
    Target fatal;           /* in a test or scenario: the `on_fail` that nothing catches */
    Symbol *looped;         /* in an action: whether its caller stands in such a place */
    Symbol *actor;          /* the unit that the track is bound to */
    const Symbol *gathered; /* the list of a loop around, which lies on the stack of `gatherer` */
    const Function *gatherer;
    const Node *marked;       /* a statement whose mark is in place already */
    const Symbol *last_pulse; /* in a field that ends with its pulses: the latest time so far */
    Nest nest;
    Mode mode;
    uint32_t track;
    uint32_t old; /* the register of NODE_OLD */
    bool optimises, persists, in_slots;
} Lowerer;

/* ---- functions.c ---- */

/* Starts a function nested in the present frame, with no way out but its own. */
Lowerer begin_nested(const Lowerer *outer, uint32_t flags, Span span);
Lowerer begin_top(const Lowerer *outer, uint32_t flags, const char *name, Span span);

/* Ends the code in success, and optimises it. */
Function *finish(Lowerer *lowerer);

/* The same, and adds it to the pack. */
uint32_t finish_and_add(Lowerer *lowerer);
void discard(const Lowerer *trial); /* in place of finishing */

Op *emit(const Lowerer *lowerer, uint32_t op, uint32_t a, uint32_t b, uint32_t c, uint32_t k);
void emit_constant(const Lowerer *lowerer, uint32_t to, ct_value value);
void emit_native(const Lowerer *lowerer, Native native, uint32_t to, uint32_t arguments);
void emit_copy(const Lowerer *lowerer, uint32_t to, uint32_t from, uint32_t count);
void emit_zeros(const Lowerer *lowerer, uint32_t to, uint32_t count);
void emit_aftermath(const Lowerer *lowerer);

/* Each returns a new register with the result. */
uint32_t constant(const Lowerer *lowerer, ct_value value);
uint32_t number(const Lowerer *lowerer, uint32_t value);
uint32_t holds_number(const Lowerer *lowerer, const Symbol *variable, uint32_t value);
uint32_t operate(const Lowerer *lowerer, uint32_t op, uint32_t b, uint32_t c);
uint32_t ask_native(const Lowerer *lowerer, Native native);

uint32_t reserve(const Lowerer *lowerer, uint32_t count);
void set_place(const Lowerer *lowerer, Span span);
Target new_label(const Lowerer *lowerer);
void put_label(const Lowerer *lowerer, Target label);
static inline bool failure_is_fatal(const Lowerer *lowerer) {
    return lowerer->fatal.function && lowerer->fatal.function == lowerer->on_fail.function &&
           lowerer->fatal.label == lowerer->on_fail.label;
}
Target exit_with(const Lowerer *lowerer, uint32_t outcome);

/* `op` is JUMP, JUMP_IF or JUMP_UNLESS. The target may be in a function around this one. */
void emit_jump(const Lowerer *lowerer, uint32_t op, uint32_t condition, Target target);

/* Runs a finished node, and returns the register with its outcome. */
uint32_t emit_run(const Lowerer *lowerer, const Function *node, uint32_t arguments);

uint32_t emit_run_from(const Lowerer *lowerer, const Function *node, uint32_t arguments, uint32_t depth);

/* The same for a nested one, and goes where its outcome says. */
void run_nested(const Lowerer *lowerer, Lowerer *inner, uint32_t arguments);

/* How many frames out `frame` is. */
uint32_t depth_of(const Lowerer *lowerer, const Function *frame);
Function *frame_of(const Lowerer *lowerer);

/* ---- fingerprints.c ---- */

uint64_t fold_word(uint64_t fingerprint, uint64_t word);
uint64_t fold_text(uint64_t fingerprint, const char *text);
uint64_t fold_cue(const Lowerer *lowerer, uint64_t fingerprint, uint32_t cue);

/* A constant whose bits depend on how the pack is numbered, and whose `meaning` does not. */
void emit_numbered(const Lowerer *lowerer, uint32_t to, uint64_t bits, uint64_t meaning);
void emit_id(const Lowerer *lowerer, uint32_t to, const Symbol *symbol);

/* These two read code that has not been optimised. The second is for an expression that is constant. */
uint64_t fingerprint_of(const Lowerer *lowerer, const Function *function);
uint64_t fingerprint_of_value(const Lowerer *lowerer, const Node *value);
void add_function_keys(const Lowerer *top);

/* ---- marks.c ---- */

void mark_statement(const Lowerer *lowerer, const Node *statement);
void mark_firing(const Lowerer *lowerer, const Node *node, const Symbol *scope);
void mark_handler(const Lowerer *lowerer, const Node *handler); /* or anything else that runs its block later */
void mark_entry(const Lowerer *lowerer, const Symbol *declaration);
void mark_flow_node(const Lowerer *lowerer, const char *name, Span span, Symbols pins, const Symbol *scope);

/* `at` is its register, and `unit` that of an attribute's unit. */
void mark_value(const Lowerer *lowerer, const Node *value, uint32_t at, uint32_t unit);
void mark_change(const Lowerer *lowerer, const Node *statement);
void mark_end(const Lowerer *lowerer, const Symbol *script);

/* ---- places.c ---- */

typedef enum Storage { IN_REGISTERS, IN_SLOTS, IN_LIVE_THING } Storage;

/* Some cells, perhaps at an offset that is known only when running. */
typedef struct Place {
    Storage storage;
    uint32_t first, end; /* `end` bounds the offset, in registers */
    uint32_t depth;
    uint32_t handle, member;
    uint32_t offset;
    bool has_offset;
} Place;

/* Takes the next slots of a frame for a variable, and returns the first. */
uint32_t add_slot(Arena *arena, Function *frame, const char *name, Type *type);
void allocate(const Lowerer *lowerer, Symbol *variable);
/* Has a variable of a root keep its value when a reload restarts that. */
void carry(const Symbol *variable);
void allocate_parameter(const Lowerer *lowerer, Symbol *variable);
Symbol *hidden_variable(const Lowerer *lowerer, Type *type);
Symbol *new_slot(const Lowerer *lowerer, Type *type); /* a hidden variable of the present frame, zero at first */

/* A node that is lowered more than once has places left over from the last time, and those are not. */
bool is_placed_around(const Lowerer *lowerer, const Symbol *variable);
Place place_of_variable(const Lowerer *lowerer, const Symbol *variable);
Place place_of(const Lowerer *lowerer, const Node *node);
Place element_of(const Lowerer *lowerer, Place list, const Type *type, uint32_t index);
uint32_t read_place(const Lowerer *lowerer, Place place, uint32_t width);
void write_place(const Lowerer *lowerer, Place place, uint32_t width, uint32_t from);
uint32_t read_variable(const Lowerer *lowerer, const Symbol *variable);
void write_variable(const Lowerer *lowerer, const Symbol *variable, uint32_t from);
void lower_assignment(const Lowerer *lowerer, const Node *assign);
void lower_list_change(const Lowerer *lowerer, const Node *call, uint32_t to);

/* ---- expressions.c ---- */

void lower_into(const Lowerer *lowerer, const Node *node, uint32_t to);
uint32_t lower_value(const Lowerer *lowerer, const Node *node);

/* For a value that is stored or passed on, and so must be finite. */
void lower_stored(const Lowerer *lowerer, const Node *node, uint32_t to);
void jump_when(const Lowerer *lowerer, const Node *condition, bool truth, Target target);
void lower_comparison(const Lowerer *lowerer, const Node *node, uint32_t left, uint32_t right, uint32_t to);

/* The value of an expression if it is known now; otherwise NULL. */
const ct_value *try_constant(const Lowerer *lowerer, const Node *node);

/* The same, with an error and zeros if it is not. */
const ct_value *require_constant(const Lowerer *lowerer, const Node *node);

/* ---- calls.c ---- */

void lower_call(const Lowerer *lowerer, const Node *call, uint32_t to);

/* Calls a fn, however it is implemented, on arguments that are in place. */
void emit_call(const Lowerer *lowerer, Symbol *callee, uint32_t to, uint32_t arguments);

/* Puts values side by side in new registers, with room for `extra` more. Returns the first. */
uint32_t lower_arguments(const Lowerer *lowerer, Nodes values, uint32_t extra, uint32_t *width);
void lower_apply(const Lowerer *lowerer, const Node *call, uint32_t to, bool held);
void lower_launch(const Lowerer *lowerer, const Node *call, uint32_t to, bool held); /* or a `place` */

/* A kind of clip on the present track. */
uint32_t cue_id(const Lowerer *lowerer, const Symbol *clip);

/* `op` is CUE or OPEN. `call` may be NULL, for a clip that is only a block. */
void lower_clip(const Lowerer *lowerer, const Node *call, uint32_t op, bool for_entry);
void lower_expect(const Lowerer *lowerer, const Node *expect);

/* Reports, as a failed `expect` does, that a statement has failed its test. */
void emit_failure(const Lowerer *lowerer, const Node *statement);

/* ---- statements.c, loops.c, scopes.c, timelines.c ---- */

void lower_statement(const Lowerer *lowerer, const Node *statement);
void lower_unguarded(const Lowerer *lowerer, const Node *statement);
void lower_statements(const Lowerer *outer, Nodes statements, unsigned effects);

/* The one statement of a function. */
void lower_child(const Lowerer *outer, const Node *child, bool is_guarded);

/* A frame that goes on with the code around it, and can leave the loops there. */
Lowerer begin_scope(const Lowerer *outer, Span span, bool owns_branches);

/* Gives the block a frame if it needs one. */
void lower_block(const Lowerer *outer, const Node *block, bool owns_branches);
bool holds_something(Nodes statements);
void check_boundary(const Lowerer *lowerer);
void lower_while(const Lowerer *outer, const Node *loop);
void lower_for(const Lowerer *outer, const Node *loop);
void lower_looping_sequence(const Lowerer *outer, const Node *loop);

/* Statements that keep what they hold, when they are done, until their task is closed. */
void lower_lasting(const Lowerer *lowerer, Nodes statements);

/* The same, as a task of the present frame. */
void start_lasting(const Lowerer *lowerer, Nodes statements, Span span);

/* A routine for a handler or a hook. */
Lowerer begin_handler(const Lowerer *outer, Span span);

Lowerer begin_hook(const Lowerer *outer, Span span); /* the same, with an argument that it ignores */
void emit_listen(const Lowerer *lowerer, const Node *handler, Lowerer *routine);
void lower_handler(const Lowerer *lowerer, const Node *handler);
void lower_every(const Lowerer *lowerer, const Node *every); /* or a `pulse` */
void lower_whenever(const Lowerer *outer, const Node *whenever);
void lower_modify(const Lowerer *lowerer, const Node *modify);
void lower_with(const Lowerer *lowerer, const Node *with);
void lower_wait_for(const Lowerer *lowerer, const Node *wait);
void lower_concurrent(const Lowerer *lowerer, const Node *group);

/* A branch or an inline timeline: nodes that may outlast the round of the loop that started them. */
void lower_detachable(const Lowerer *lowerer, const Node *group);

/* Ends a function, whose parameters are in place, by playing a timeline's body. */
void lower_timeline(const Lowerer *outer, const Node *body);

/* Ends a routine with a block, in a frame of its own if it needs one. `argument` may be NULL. */
void lower_routine_body(const Lowerer *routine, const Node *block, Symbol *argument);

/* ---- controls.c, reactive.c, machines.c, flows.c, parts.c ---- */

/* Counts one more copy of some code, and abandons the build if its declaration has too many. */
void count_expansion(const Lowerer *lowerer, Span span);
void lower_expanded_call(const Lowerer *outer, const Node *call, uint32_t to);
void lower_control(const Lowerer *lowerer, const Node *statement);
void lower_control_intrinsic(const Lowerer *lowerer, const Node *call, uint32_t to);
void lower_keep(const Lowerer *lowerer, const Node *let);

void lower_reactive(const Lowerer *lowerer, const Node *group);

/* Statements that start again, for ever, a step or an interval after they end. */
void lower_repeating(const Lowerer *outer, Nodes statements, Span span);

/* Has a reactive group close its old branch, if this is the first statement from which the new one must take time. */
bool take_over_before(const Lowerer *lowerer, Nodes statements, uint32_t index);

/* Whether a statement takes time whenever it runs. A `wait` is taken to be longer than 0s. */
bool surely_waits(const Node *statement);

/* Of a `parallel` or a `race`: the first child after which none can end the group at once. */
uint32_t first_fork_to_hold_up(const Node *group);

void lower_goto(const Lowerer *lowerer, const Node *statement);
void lower_transition(const Lowerer *lowerer, const Node *transition);

/* These fill a function whose parameters are in place. `items` is the body, less what a part's root has taken. */
void lower_node_body(const Lowerer *outer, const Symbol *symbol, Nodes items, bool is_attached);
void lower_machine(const Lowerer *outer, const Symbol *symbol, Nodes items, bool is_attached);
void lower_graph(const Lowerer *outer, const Symbol *symbol, Nodes items, bool is_attached);

/* Lowers what sets a body up, then its `on enter`, and returns the statements that act. */
Nodes lower_opening(const Lowerer *lowerer, Nodes statements, bool awaits_start);
void lower_part(const Lowerer *top, Symbol *part);
void lower_attach(const Lowerer *lowerer, const Node *call, uint32_t to, bool held);
void add_variables(const Lowerer *top);

/* ---- declarations.c, rigs.c, tables.c ---- */

/* The code of a fn, action, timeline or clip, lowered when first needed. */
Function *function_of(const Lowerer *lowerer, Symbol *symbol);

/* Whether an action takes one more argument, which says that letting go ends a loop around it. */
static inline bool hears_letting_go(const Symbol *node) {
    return node->kind == SYMBOL_ACTION && node->implementation == IN_SCRIPT && node->effects & WAITS &&
           !node->is_stand_in && !is_attachable(node);
}

void lower_unit(const Lowerer *top, Symbol *unit);
void lower_skill(const Lowerer *top, Symbol *skill);
void lower_buff(const Lowerer *top, Symbol *buff);
void lower_effect(const Lowerer *top, Symbol *effect); /* a projectile or a field */
void lower_talent(const Lowerer *top, Symbol *talent);
void lower_talent_tree(const Lowerer *top, const Symbol *tree);
void lower_rig(const Lowerer *top, const Symbol *rig);
uint32_t lower_script(const Lowerer *top, const Symbol *script);

/* A quiet function that gives a value from a declaration's parameters. 0 if there is no expression. */
uint32_t lower_formula(const Lowerer *outer, const Symbol *declaration, const char *name, const Node *value);
uint32_t lower_property(const Lowerer *outer, const Symbol *declaration, const char *name);

/* A `param` or a property of the running skill, with the modifiers of that name if it `is_tuned`. */
void lower_tuned(const Lowerer *lowerer, const Node *value, const char *name, bool is_tuned, uint32_t to);

/* The default arguments of a buff or a part, if all are constant. */
RowSpan lower_defaults(const Lowerer *top, const Symbol *declaration);

uint32_t type_id(const Lowerer *lowerer, Type *type);
uint32_t name_id(const Lowerer *lowerer, const Symbol *symbol);
uint32_t member_id(const Lowerer *lowerer, Symbol *shared);

/* The declarations that a property names, as a list of ids, or as the cells of a tag set. */
RowSpan list_of_names(const Lowerer *lowerer, const Node *property);
RowSpan list_of_symbols(const Lowerer *lowerer, Symbols symbols);
RowSpan set_of_tags(const Lowerer *lowerer, const Node *property);

#endif
