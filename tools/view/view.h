/* `cantrip view`. page/data.js says what is written. */
#ifndef CANTRIP_VIEW_H
#define CANTRIP_VIEW_H

#include "compiler/check/insight.h"
#include "tools/draw/draw.h"
#include "tools/explain/explain.h"

/* ---- catalogue.c: the project's items, and what lies in each ---- */

typedef struct Item {
    const Symbol *symbol; /* NULL for the relation table */
    Span span;
    json_t *json;
} Item;

/* A node of the source, which may have many marks. */
typedef struct Spot {
    const char *place;
    int32_t item;
    const struct Spot *around;
} Spot;

typedef struct Catalogue {
    Arena *arena;
    Sitter sitter;
    Insight insight;
    Atlas atlas;
    const ct_pack *pack;
    ARRAY(Item) items; /* in the order of their places */
    Map by_symbol;
    const Spot **spots; /* by mark */
} Catalogue;

/* Lists the items of a sitter that has no errors. Returns their JSON, which holds that of each. */
json_t *list_items(Catalogue *catalogue);

/* Each is -1 if there is none. */
int32_t item_of_symbol(const Catalogue *catalogue, const Symbol *symbol);
int32_t item_of_id(const Catalogue *catalogue, SymbolKind kind, uint32_t id);
int32_t item_of_relations(const Catalogue *catalogue);

/* ---- rules.c: each adds its members to the Project ---- */

void add_relations(Catalogue *catalogue, json_t *project);
void add_talents(const Catalogue *catalogue, json_t *project);

/* ---- reel.c: a fight, as it is being written down ---- */

enum { MOST_VALUES = 5 };

/* It keeps a key only where a straight line from the last one no longer serves. */
typedef struct Track {
    Bytes keys;
    uint32_t key_moment, moment; /* of the last key, and of the last values */
    double key[MOST_VALUES], values[MOST_VALUES];
    double lowest[MOST_VALUES], highest[MOST_VALUES]; /* the slopes that pass near all the values since the key */
} Track;

/* Something that lasts for some moments. */
typedef struct Stretch {
    uint32_t from, to;
    const char *json; /* what comes before those two */
    Track *track;
} Stretch;

typedef struct Stretches {
    Map latest; /* by what they are of */
    ARRAY(Stretch) list;
} Stretches;

typedef struct Reel {
    Arena *arena;
    ARRAY(ct_time) times;
    Map numbers;
    Texts texts;
} Reel;

static inline uint32_t present_moment(const Reel *reel) { return reel->times.count - 1; }
uint32_t number_of_text(Reel *reel, const char *text);

/* Notes that something is there at the present moment. It goes on from its last stretch if that had a moment in the
 * last `gap` of time. A new one has no `json`. NULL if it has been noted already. */
Stretch *go_on_with(Reel *reel, Stretches *stretches, const void *key, size_t size, ct_time gap);

/* A track has the same `count` and `tolerance` throughout. */
void add_values(const Reel *reel, Track *track, const double *values, uint32_t count, double tolerance);
const char *track_json(const Reel *reel, Track *track, uint32_t count, double tolerance);

/* ---- outlines.c ---- */

enum { BOX_VALUES = 5 };

/* Gives a Box's form and values. */
const char *look_down_on(const Shape *shape, double values[BOX_VALUES]);
double angle_of(ct_vec way);

/* ---- survey.c: what is in the world at a moment ---- */

typedef struct Figure {
    const char *name;
    int32_t item;
    uint32_t from, to;
    Track pose, state;
} Figure;

/* A box or a unit as it was within an instant, which it may not outlast. */
typedef struct Trace {
    uint64_t handle;
    int32_t figure;
    const char *role, *name; /* of a box */
    Shape shape;
    double pose[MOST_VALUES], state[MOST_VALUES]; /* of a unit */
} Trace;

typedef struct Survey {
    Catalogue *catalogue;
    Scene scene;
    Reel reel;
    Map numbers; /* of the figures, by handle */
    ARRAY(Figure *) figures;
    ARRAY(Trace) traces;                                    /* since the last moment */
    Stretches buffs, active, fired, playheads, boxes, seen; /* the last: each box, whatever its form */
} Survey;

/* -1 for none. */
int32_t figure_of(Survey *survey, ct_unit unit);
void survey_world(Survey *survey);
void trace_glimpse(Survey *survey, const Glimpse *glimpse);
void note_firing(Survey *survey, int32_t figure, const Spot *spot);

/* As members of the Fight. */
void write_survey(Survey *survey, Arena *arena, Bytes *json);

/* ---- fight.c ---- */

typedef struct Filming {
    const Project *project;
    Catalogue *catalogue;
    Scene scene; /* with no world */
    uint64_t seed;
    ct_time limit;
    Bar *progress;
} Filming;

/* Plays a script, appends its Fight to `page`, and returns its entry for the Project. */
json_t *film_fight(const Filming *filming, uint32_t script, Arena *arena, Bytes *page);

/* ---- page.c ---- */

void begin_page(Arena *arena, Bytes *page, const char *title);
void end_page(Arena *arena, Bytes *page);

/* Takes the value over. What it writes can stand in a <script>. */
void append_json(Arena *arena, Bytes *page, json_t *value);

/* The rest of the element is to follow, and then `close_data`. */
void open_data(Arena *arena, Bytes *page, const char *id);
void close_data(Arena *arena, Bytes *page);

#endif
