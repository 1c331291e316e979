/* Says why things came out as they did, from what the real VM was seen to do. The code must have marks in it. */
#ifndef CANTRIP_EXPLAIN_H
#define CANTRIP_EXPLAIN_H

#include "compiler/lower/marks.h"
#include "tools/tool.h"
#include "vm/world/runtime.h"

/* A world, and the source that it runs. */
typedef struct Scene {
    ct_world *world;
    Program *program;
    const Marks *marks;
    Roster *roster;
    const Mark **nodes, **first_nodes; /* see index_nodes */
} Scene;

/* One step. Those that follow it at a greater depth say where its numbers came from. */
typedef struct Reason {
    uint32_t depth;
    const char *value, *text, *place; /* the first and the last may be "" */
    Span span;                        /* of the place, for as long as the compilation lasts */
} Reason;

typedef enum Topic { TOPIC_DAMAGE, TOPIC_CAST, TOPIC_BUFF, TOPIC_HEALING, TOPIC_ATTRIBUTE } Topic;

/* All its text is in its own arena, so it outlasts the scene. */
typedef struct Account {
    Arena arena;
    Topic topic;
    const char *summary;
    ARRAY(Reason) reasons;
} Account;

/* ---- scene.c ---- */

void add_reason(Account *account, uint32_t depth, const char *value, Span place, const char *format, ...)
    PRINTF_LIKE(5, 6);
void print_account(const Account *account);

/* The declaration of an id of the pack, or NULL. */
const Symbol *symbol_of(const Scene *scene, SymbolKind kind, uint32_t id);

/* The id of one of the library's events. */
ct_id library_event(const Scene *scene, const char *name);

/* Where a declaration's property is written, or else the declaration. */
Span place_of_property(const Symbol *declaration, const char *name);

/* A unit's setting of an attribute, or a skill's cost in a pool; or NULL. */
const Node *property_about(const Symbol *declaration, const Symbol *attribute);

/* These are in the roster's scratch arena. */
const char *name_of_unit(const Scene *scene, uint32_t unit);
const char *name_of_live(const Scene *scene, const Live *live); /* such as "buff chill" */
const char *amount_text(const Scene *scene, double amount);
const char *span_of_time(const Scene *scene, ct_time time);

/* A statement with its `when`; and in XML, an element with its attributes. */
Span whole_span(const Mark *mark);
Span with_attributes(Span span);

/* Finds the node that each instruction belongs to, and each function's first. They are NULL in the library. */
void index_nodes(Arena *arena, Scene *scene);

/* The node that a task waits in, and the machine's state that it holds; or NULL. */
const Mark *node_of_task(const Scene *scene, const Task *task);
const Mark *state_of_task(const Scene *scene, const Task *task);

/* Where the timeline that a task plays is written. No source if it plays none of the game's. */
Span timeline_of_task(const Scene *scene, const Task *task);

const ct_value *cells_of_sample(const Scene *scene, const Sample *sample, const Glimpse *glimpse);

/* ---- attributes.c ---- */

/* Adds the steps from an attribute's base to its value. */
void explain_attribute(const Scene *scene, Account *account, uint32_t depth, uint32_t unit, ct_id attribute);

/* Adds the modifiers of a cast's `param` or property of this name. */
void explain_tuning(const Scene *scene, Account *account, uint32_t depth, const Live *cast, const char *name);

/* ---- refusals.c: each fills in an account as its notice is raised ---- */

void explain_refused_cast(const Scene *scene, Account *account, const Glimpse *notice);
void explain_refused_buff(const Scene *scene, Account *account, const Glimpse *notice);

/* ---- witness.c ---- */

enum { KEPT_FACTS = 8192, KEPT_ACCOUNTS = 256 };

/* A mark that was reached. */
typedef struct Fact {
    const Mark *mark;
    const Live *context;
    uint64_t cast; /* that is behind it */
    ct_value value;
    uint32_t unit; /* whose attribute it is */
} Fact;

/* An event that is being asked, or damage that is being dealt. */
typedef struct Inquiry {
    ct_id event;
    const ct_value *fields;
    Account account;
    bool is_answered;
} Inquiry;

/* Watches a scene, and keeps accounts of the latest damage and refusals. */
typedef struct Witness {
    Scene scene;
    ct_id dealing, taking, took, healing, healed, spell;
    Fact facts[KEPT_FACTS];
    uint64_t fact_count;
    Inquiry inquiries[MAX_NESTING];
    uint32_t depth;
    Account veto; /* of the event just answered, if a notice of refusal is to follow */
    Account accounts[KEPT_ACCOUNTS];
    uint64_t first, count; /* of all the accounts that there have been, those from `first` are kept */

} Witness;

/* `goes_on` is for a scene that `carry_facts` can take. */
void begin_watching(Witness *witness, Scene scene, bool goes_on);
void witness_glimpse(Witness *witness, const Glimpse *glimpse);

/* Keeps only the first `count` accounts. */
void forget_accounts(Witness *witness, uint64_t count);
void dismiss_witness(Witness *witness);

/* Of the accounts from `first` whose topic is among the bits of `topics`, the latest but `skipped`; or NULL. */
const Account *recall(const Witness *witness, uint64_t first, unsigned topics, uint64_t skipped);

/* ---- workings.c ---- */

void note_fact(Witness *witness, const Glimpse *glimpse);

/* Moves the facts to a scene that has the same fight and the same files, while the old one is still there. */
void carry_facts(Witness *witness, const Scene *scene);

/* Adds the values that went into a statement that has just run, or is running. */
void explain_workings(const Witness *witness, Account *account, const Mark *statement, const Live *context);

#endif
