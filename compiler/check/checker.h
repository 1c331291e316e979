/* What the checker's files offer each other. Declarations are checked when first needed, so order never matters. */
#ifndef CANTRIP_CHECKER_H
#define CANTRIP_CHECKER_H

#include "insight.h"

enum { MAX_HEIGHT = 1000 };

/* Where the code being checked stands. A nested construct works on a copy. */
typedef struct Checker {
    Program *program;
    Arena *arena;
    Diagnostics *diagnostics;
    Types *types;
    Symbol *declaration; /* NULL for the world's handlers */
    Symbol *scope;       /* the newest variable */
    Symbol *event;       /* the variable of the asked event that is being handled */
    const Type *heard;   /* the event of the handler around, asked or not */
    Symbol *state;       /* of the machine, if the code is in one */
    Type *self, *result;
    uint32_t base_depth;
    double frame_rate;
    bool in_library, has_unit, in_loop, can_break, can_return, in_instant;
    bool takes_node; /* the next expression may be a node, whose outcome is its value */
    bool takes_hold;
    bool hears_others; /* the handler around has a `from` */
} Checker;

/* ---- types.c ---- */

void init_types(Program *program, uint32_t tag_cells);
Type *list_type(Checker *checker, Type *element, uint32_t capacity, Span span);
const char *built_in_type(size_t index); /* its name, or NULL after the last */
Type *resolve_type(Checker *checker, const Node *written);
bool converts(const Checker *checker, const Type *from, const Type *to);

/* "a num", "an attribute". */
const char *a_type(const Checker *checker, const Type *type);
const char *a_symbol(const Checker *checker, const Symbol *symbol);

/* ---- names.c ---- */

Checker checker_for(Program *program, Symbol *declaration);
Symbol *new_symbol(Program *program, SymbolKind kind, const char *name, Span span);
void declare_files(Program *program, Nodes files);

/* Kinds as bits. The game's symbol if it is of one of them, else the library's, else NULL. */
#define KIND(name) (1U << SYMBOL_##name)
Symbol *find_symbol(const Checker *checker, const char *name, unsigned kinds);

/* The same, with an error that says `what` was wanted. */
Symbol *require_symbol(Checker *checker, const Node *name, unsigned kinds, const char *what);
void offer_symbols(const Checker *checker, Suggestion *suggestion, unsigned kinds);
bool hint_library(const Checker *checker, const char *name);
Symbol *add_symbol(Program *program, SymbolKind kind, Node *node);

/* The library's controls have names apart, so that `cooldown(1s) { }` and `cooldown(hero, blink)` both serve. */
Symbol *find_control(const Checker *checker, const char *name);
Symbol *library_symbol(const Checker *checker, const char *name);
Symbol *find_variable(const Checker *checker, const char *name);
Symbol *declare_variable(Checker *checker, const char *name, Span span, Type *type, Binding binding);

/* ---- declarations.c ---- */

Type *signature_of(Program *program, Symbol *symbol);

/* The parameters and leading variables of a declaration; or the value of a constant or a world variable. */
void check_head(Program *program, Symbol *symbol);

/* Checks a callee's body if need be, and returns its effects. Reports recursion at `call`. */
unsigned effects_of(Checker *caller, Symbol *callee, Span call);

/* ---- properties.c ---- */

void check_properties(Checker *checker, Symbol *declaration);
bool has_property(const Checker *checker, const char *name); /* whether the declaration being checked can have it */
double check_frame_rate(Checker *checker, Node *property);
void order_attributes(Program *program);

/* Makes such a statement the `with a, b` that it means. */
void hold_instead(Checker *checker, Node *property);

/* Reads a property's XML text, or its one list in brackets, as its values. */
void read_list(Checker *checker, Node *property);
Node *only_value(Checker *checker, const Node *property);

/* Whether a statement is `states: ...` or `grants: ...` where that means `with`. */
bool is_held_property(const Node *statement, SymbolKind inside);

/* ---- rigs.c, talents.c, tunings.c ---- */

void declare_nodes(Program *program, Symbol *rig);
void check_rig(Checker *checker, Symbol *rig);
void check_motion(Checker *checker, Symbol *motion);
void check_socket(Checker *checker, const Node *name);

/* Reads each talent's properties, joins the trees up, and reports what can never be taken. */
void check_talents(Program *program);

/* The skill that the rune being checked is for, or NULL. */
Symbol *runed_skill(const Checker *checker);

/* Checks a modifier if it is of a skill's number, and returns whether it is. */
bool check_tuning(Checker *checker, Node *modify);

/* Once every skill is checked, finds the numbers that each such modifier changes. */
void resolve_tunings(Program *program);

/* ---- machines.c, controls.c, flows.c, parts.c, chains.c ---- */

void declare_states(Program *program, Symbol *machine);
void check_machine(Checker *checker, Symbol *machine);
void check_state(const Checker *outer, Node *declaration);
void check_goto(Checker *checker, Node *statement);
void check_transition(Checker *checker, Node *transition);
Symbol *find_state_of(const Checker *checker, const Symbol *machine, const Node *name);

void check_control(Checker *checker, Node *statement);
void check_reactive(Checker *checker, Node *group);
void check_control_intrinsic(Checker *checker, const Node *call);
void check_passed_variables(Checker *checker, Node *call);
void report_unknown_block(Checker *checker, const Node *statement);

void check_graph(const Checker *outer, Symbol *graph);

/* A flow node as a value, or with `pin`, one of its outputs. NULL if it has no such pin, which may then be a member. */
Type *check_flow_value(Checker *checker, Node *node, Symbol *variable, const char *pin);

void mark_start_of_round(const Symbol *behavior);
void share_again(Checker *checker, const Symbol *trigger);
void attach_world_parts(Program *program);
void add_argument(Checker *checker, Node *call, Node *value);

void warn_of_events(Program *program);

/* ---- stand_ins.c ---- */

/* Checks a declaration among statements if it is meant to stand in for an extern, and returns whether it is. */
bool check_stand_in(Checker *checker, Node *declaration);

/* Moves a test's variable to where a stand-in can reach it, if that is what is using it. */
void share_with_stand_in(const Checker *checker, Symbol *variable);

/* ---- relations.c ---- */

void order_states(Program *program);
void check_relations(Program *program);

/* ---- statements.c ---- */

void check_block(const Checker *outer, Node *block);

/* For a block that ends with its last statement, and so cannot hold that one for any time. */
void check_inner_block(const Checker *checker, Node *block);
void warn_if_undone_at_once(const Checker *checker, const Node *block, const char *remedy);

void check_statement(Checker *checker, Node *statement);
void check_children(Checker *checker, Node *block, const char *parent, bool takes_weights);
void report_not_a_child(Checker *checker, const Node *child, const char *parent);
void check_binding(Checker *checker, Node *let);
void check_guard(Checker *checker, Node *statement);
void hoist_handlers(Diagnostics *diagnostics, Node *block);

/* Reports the first place under `node` with one of the effects, saying that `who` cannot have it. */
bool forbid(Checker *checker, const Node *node, unsigned effects, const char *who);
void gather_effects(Node *node);

/* ---- handlers.c, timelines.c ---- */

void check_handler(Checker *checker, Node *handler);
void check_wait_event(Checker *checker, Node *wait);
void check_every(Checker *checker, Node *every); /* or a `pulse` */
void check_whenever(Checker *checker, Node *whenever);
void check_modify(Checker *checker, Node *modify);
void check_with(Checker *checker, Node *with);
void check_timeline(const Checker *outer, Node *body);

/* A checker for code that runs later, on its own: it cannot leave the loops or the handler around it. */
Checker detached(const Checker *checker);
void allow_words(Checker *checker, const Node *node, const char *const *allowed);

/* ---- expressions.c, members.c, calls.c ---- */

/* Reads XML text as an expression, or as the string itself if a string is wanted. */
void read_text(Checker *checker, Node *node, const Type *wanted);

/* `wanted` may be NULL, and only guides. */
Type *check_expression(Checker *checker, Node *node, Type *wanted);

/* Any type that has a value. */
Type *check_value(Checker *checker, Node *node, Type *wanted);
void check_as(Checker *checker, Node *node, Type *type);
void convert(Checker *checker, Node *node, Type *type);
void check_condition(Checker *checker, Node *node);
Type *arithmetic_type(Checker *checker, Node *node);
Node *make_native(Checker *checker, Native native, Type *type, Span span);

Type *value_type(const Checker *checker, const Symbol *symbol, const Type *wanted);
Type *check_name(Checker *checker, Node *node, Type *wanted);
Type *check_member(Checker *checker, Node *node);
Type *member_of(Checker *checker, Node *node); /* whose `left` is checked */

/* Whether a checked expression can be assigned to. Reports why not. */
bool check_writable(Checker *checker, const Node *node, bool whole);

Type *check_call(Checker *checker, Node *call, Type *wanted, bool takes_node, bool takes_hold);

/* The same for a call that the compiler has made of a function of the library. */
Type *check_library_call(Checker *checker, Node *call, bool takes_hold);

Type *check_call_of(Checker *checker, Node *call, Symbol *callee, Type *wanted, bool takes_node, bool takes_hold);

/* Whether a bare name is to be read as a call with no arguments, and if so makes it one. */
bool call_if_callable(Checker *checker, Node *node, unsigned kinds);

#endif
