/* `cantrip repl`. Each input is compiled with the project, and run in a copy of the world that a save carries over to
 * the new pack. The copy replaces the world only if all went well. */
#ifndef CANTRIP_REPL_H
#define CANTRIP_REPL_H

#include "tools/explain/explain.h"

typedef enum PieceKind {
    PIECE_DECLARATION, /* one item of an input */
    PIECE_VARIABLE,    /* `text` is its type */
    PIECE_SCRIPT,      /* the statements of an input, for as long as they run or hold something */
    PIECE_PLAYED       /* a scenario or a test of the project, for as long */
} PieceKind;

/* Something that an input has added to the project. */
typedef struct Piece {
    PieceKind kind;
    uint32_t input, item;
    const char *text, *name;
    Binding binding;
} Piece;

typedef ARRAY(Piece) Pieces;

/* All that is compiled. */
typedef struct Setup {
    const Project *project;
    uint32_t read_after; /* so many inputs, whose declarations give way to those of the files */
    Pieces pieces;
} Setup;

/* A world, as it was. */
typedef struct Still {
    Setup setup;
    Bytes save; /* empty for a new world */
    Roster roster;
    uint64_t accounts;
} Still;

/* A setup that has been compiled, and a world of it. */
typedef struct Stage {
    Arena arena, scratch;
    Setup setup;
    Project project;
    Marks marks;
    Roster roster;
    Scene scene;
    const Node *script; /* that of the last piece, if it has one */
} Stage;

/* How far a script has come: the statement that it last began, and when. */
typedef struct Headway {
    uint32_t offset; /* in its source */
    ct_time time;
} Headway;

/* What was done to the world, or asked of it. */
typedef struct Act {
    Arena arena;
    Still before;
    Setup setup;        /* with which it was done */
    Piece script;       /* no `text` if it ran none */
    const char *answer; /* of a question, which changed nothing: an `expect`, or NULL */
    ct_time start, end;
    Headway headway;
    uint32_t inputs; /* how many there had been by its end */
    bool starts_afresh, is_question, is_reload, is_unfinished, ends_script;
    bool has_failed, was_cut; /* an error was shown; and its script ended by that */
} Act;

typedef struct Breakpoint {
    const char *name, *path; /* one of them; or neither, once it is deleted */
    uint32_t line;
} Breakpoint;

/* How the world is being run. */
typedef struct Run {
    const char *awaited; /* the name of a script */
    const char *answer;  /* see Act */
    bool is_quiet, has_ended, has_failed, was_cut, must_stop, stops_at_next_node;
    Headway headway; /* of the awaited script */
    const Mark *last_node;
    ct_time last_node_time;
} Run;

typedef struct Session {
    const Call *call;
    Arena *arena;
    uint64_t seed;
    Stage *stage;
    Witness witness;
    ARRAY(Act) history;
    ARRAY(Breakpoint) breakpoints;
    Texts strings; /* all that were typed, as the world may still hold any of them */
    Run run;
    const Glimpse *pause; /* where a breakpoint has stopped the world */
    const char *pending;  /* an input that ended a pause, and is still to be done */
    const char *unread;   /* a line that ended the input before it */
    Bytes piped;
    uint32_t piped_used, inputs;
    bool is_interactive, echoes, has_failed, is_over;
} Session;

/* ---- pieces.c ---- */

/* An input as statements and declarations, or as the one expression that it is. */
Node *read_typed(Diagnostics *diagnostics, const char *text, uint32_t input);
bool is_declaration(const Node *item);
bool declares_same(const Node *a, const Node *b);
Node *find_script(Nodes trees, const Piece *played);
const char *name_of_input(Arena *arena, uint32_t input);
const char *slot_of_variable(Arena *arena, const char *name, uint32_t input);

/* Compiles a stage's setup. What was typed before input `newest` and no longer compiles is dropped from it, but for
 * the declarations that `newest` itself breaks. */
Compilation compile_setup(Session *session, Stage *stage, uint32_t newest);

/* ---- stage.c ---- */

Setup copy_setup(Arena *arena, Setup setup);
Setup without_world(Arena *arena, Setup setup); /* only its declarations */
Still take_still(Session *session, Arena *arena);

/* Compiles `setup`, and loads `still` into it. NULL after an error, which it prints. */
Stage *open_stage(Session *session, Setup setup, const Still *still, uint32_t newest);

/* Makes it the session's, and returns the one before. */
Stage *swap_stage(Session *session, Stage *stage);
void close_stage(Stage *stage);

/* ---- running.c ---- */

#define LONGEST_WAIT (600 * CT_SECOND)

static inline ct_time now_of(const Session *session) { return ct_now(session->stage->scene.world); }

void listen_to_world(Session *session, Stage *stage);

/* Until `end`, or until the awaited script ends, something faults, or the user stops it. */
void run_until(Session *session, ct_time end);

/* ---- scripts.c and history.c: each returns false after an error, which it prints ---- */

bool run_typed(Session *session, const char *text);
bool play_afresh(Session *session, const char *name); /* NULL for an empty world */

/* Starts an act's script on the session's stage, and adds its variables to that. */
void begin_script(Session *session, const Act *act);

/* An act is ended, which adds it to the history, or else its arena is freed. */
Act begin_act(Session *session);
void end_act(Session *session, Act *act);
void forget_acts(Session *session, uint32_t kept);

bool pass_time(Session *session, ct_time span, bool until_script_ends);
bool rewind_to(Session *session, ct_time time);
bool undo(Session *session);
Status reload(Session *session);

/* The place in the history of the act that began the present world. */
uint32_t first_act(const Session *session);

/* ---- breakpoints.c ---- */

bool add_breakpoint(Session *session, const char *where);
bool delete_breakpoint(Session *session, const char *number);
void consider_pausing(Session *session, const Glimpse *glimpse);

/* ---- variables.c ---- */

typedef struct Variable {
    const char *name;
    uint32_t type; /* in the pack */
    const ct_value *cells;
} Variable;

typedef ARRAY(Variable) Variables;

/* Those at the breakpoint, and then those that were typed. Each name comes once. */
Variables list_variables(const Session *session);
bool print_variables(Session *session, const char *none);

/* Prints a variable or a member of it without running anything. False if the text is not so simple. */
bool print_if_variable(Session *session, const char *text);

/* As `value_text`, but it says what a buff, a cast or the like is. */
const char *describe_value(const Scene *scene, uint32_t type, const ct_value *cells);

/* By a variable, or by its name in the log. 0 after an error. */
uint32_t find_unit(Session *session, const char *name);

/* ---- inspect.c ---- */

bool list_units(Session *session, const char *none);
bool inspect_unit(Session *session, const char *name);
bool explain_why(Session *session, const char *what);

/* ---- save.c ---- */

bool save_as_test(Session *session, const char *arguments);

/* An `expect` that an expression has this value, or NULL if the value cannot be written. */
const char *expectation_of(Session *session, const Node *expression, uint32_t type, const ct_value *cells);

/* ---- commands.c ---- */

typedef enum Sequel { STAY_PAUSED, GO_ON } Sequel;

/* Does one input. The result means something only during a pause. */
Sequel obey(Session *session, const char *input);
Texts list_commands(Arena *arena);

/* Prints an error, and returns false. */
bool refuse(const char *format, ...) PRINTF_LIKE(1, 2);

/* ---- input.c and completion.c ---- */

void open_input(Session *session);
Texts complete_word(void *user, const char *before, const char *word);

/* A whole input, of as many lines as it needs; or NULL at the end. */
const char *read_whole_input(Session *session);

#endif
