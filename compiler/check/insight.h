/* What the checker finds out about the text, for editors and for the converter. */
#ifndef CANTRIP_INSIGHT_H
#define CANTRIP_INSIGHT_H

#include "program.h"

/* A name in the text, and where what it means is declared. A declaration's own name is one too. */
typedef struct Mention {
    Span span, declared;
    const Symbol *symbol; /* NULL for a field, a parameter in a call, or a node of a graph */
    const Type *type;     /* of one with no symbol, if it has a value */
} Mention;

/* An expression, as it was before it was checked. */
typedef struct Sighting {
    Span span;
    const Node *node;
    const Type *wanted; /* or NULL */
    const Symbol *scope;
    double frame_rate;
} Sighting;

typedef struct Insight {
    const char *focus;     /* the path of the one source whose expressions are wanted, or NULL */
    const char *sought;    /* a name that stands for a cursor, or NULL */
    unsigned sought_kinds; /* as bits, the kinds of symbol that it had to be one of */
    bool seeks_type;
    ARRAY(Mention) mentions;
    ARRAY(Sighting) sightings;
} Insight;

/* Each does nothing unless the program has an insight. The first leaves out a span that does not spell the name. */
void mention(const Program *program, const char *name, Mention made);
void mention_symbol(const Program *program, Span span, const Symbol *symbol);

/* ---- What the language has, beyond what a program declares ---- */

typedef struct PropertyInfo {
    const char *name;
    const char *const *choices; /* or NULL */
    const char *type;           /* in words */
} PropertyInfo;

typedef ARRAY(PropertyInfo) PropertyInfos;

/* Those of a kind of declaration, of a machine's state if `is_nested`, with a unit's attributes and pools. */
PropertyInfos list_properties(Program *program, const char *word, bool is_nested);

/* What may follow `on`, other than an event; NULL after the last. */
const char *hook_word(size_t index);

/* The properties of a skill that a modifier can change. */
extern const char *const TUNABLE_PROPERTIES[];

/* In the order of Relation. */
extern const char *const RELATION_WORDS[];

/* A declaration's head, such as `fn heal(target: unit, amount: num) -> num`. */
const char *describe_symbol(Arena *arena, const Symbol *symbol);
const char *describe_parameter(Arena *arena, const Field *field);

/* Its `///` comment, or NULL. */
const char *doc_of(const Symbol *symbol);

/* Whether a game's code can name it. */
bool is_public(const Program *program, const Symbol *symbol);

/* ---- offers.c: what could be typed at a place in a checked program ---- */

typedef struct Offer {
    const char *name;
    const Symbol *symbol; /* NULL for a field or a built-in type */
    const Type *type;     /* of a field */
} Offer;

typedef ARRAY(Offer) Offers;

/* The variables in `scope`, nearest first, and then every name that a game's code can use. Each name comes once. */
Offers offer_names(Program *program, const Symbol *scope);

/* What may follow a dot after a value of this type. */
Offers offer_members(Program *program, const Type *holder);

/* What may follow a dot after the name of a declaration or of a graph's node: members, states, `param`s or pins. */
Offers offer_within(Program *program, const Symbol *holder);

Offers offer_types(Program *program);

/* Whether a symbol, as a value or as a call, gives this type. */
bool gives_type(Program *program, const Symbol *symbol, const Type *wanted);

/* ---- open_calls.c ---- */

/* The call whose brackets a place is in. */
typedef struct OpenCall {
    const Symbol *callee; /* the first of its overloads; NULL if there is no call */
    Span name;
    uint32_t position;    /* of the argument */
    const char *argument; /* its name, if it has one */
    Texts named;          /* those that have been given so far */
    bool is_at_start;     /* of an argument */
} OpenCall;

OpenCall find_open_call(Arena *arena, const Program *program, const Source *source, uint32_t offset);

/* Those that could be named at that place. */
typedef ARRAY(const Field *) Parameters;
Parameters open_parameters(Arena *arena, OpenCall call);

#endif
