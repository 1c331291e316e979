/* The relation matrix: a row for each state that may be present, and a column for each that may arrive. */
#include "compiler/check/insight.h"
#include "compiler/write/write.h"
#include "figure.h"

#include <math.h>

enum { CELL = 28, NAME_COLUMNS = 32, HEADER_GAP = 8 };

static const struct {
    const char *tone, *letter, *meaning;
} VERBS[] = {[CT_REJECT] = {"turn", "R", "rejects: the one that is present keeps the other off"},
             [CT_CLEAR] = {"clip", "C", "clears: the one that arrives removes the other"},
             [CT_SUPPRESS] = {"test", "S", "suppresses: the one that is present makes the other dormant"}};

/* Only states that some rule is about are shown. */
typedef struct Axis {
    ARRAY(const Symbol *) states;
    Texts names;
    uint32_t *places; /* from 1, by a state's place in the program's list */
} Axis;

static Axis make_axis(Arena *arena, const Program *program) {
    const Symbols *states = &program->declared[SYMBOL_STATE];
    Axis axis = {.places = NEW_ARRAY(arena, uint32_t, states->count + 1)};
    for (uint32_t i = 0; i < program->cells.count; i++)
        axis.places[program->cells.items[i].present] = axis.places[program->cells.items[i].arriving] = 1;
    for (uint32_t i = 0; i < states->count; i++) {
        if (!axis.places[i + 1]) continue;
        APPEND(arena, axis.states, states->items[i]);
        APPEND(arena, axis.names, wrapped(arena, states->items[i]->name, NAME_COLUMNS, 1).items[0]);
        axis.places[i + 1] = axis.states.count;
    }
    return axis;
}

void build_relations(Diagram *diagram, const Program *program) {
    Axis axis = make_axis(diagram->arena, program);
    for (uint32_t i = 0; i < axis.states.count; i++)
        add_line(diagram, add_card(diagram, "control", axis.states.items[i]->span), (Line){.role = LINE_TITLE},
                 axis.states.items[i]->name);
    for (uint32_t i = 0; i < program->cells.count; i++) {
        const RelationCell *cell = &program->cells.items[i];
        Card *present = diagram->cards.items[axis.places[cell->present] - 1],
             *arriving = diagram->cards.items[axis.places[cell->arriving] - 1];
        bool clears = cell->relation == CT_CLEAR;
        Link *link = add_link(diagram, (Link){clears ? arriving : present, clears ? present : arriving,
                                              RELATION_WORDS[cell->relation], .has_arrow = true});
        APPEND(diagram->arena, link->label, RELATION_WORDS[cell->relation]);
    }
}

static bool is_inherited(const RelationCell *cell, const Symbol *subject, const Symbol *object) {
    if (!same_text(cell->rule->left->name, subject->name)) return true;
    EACH_ITEM (name, cell->rule->items)
        if (same_text(name->name, object->name)) return false;
    return true;
}

static void paint_square(Canvas *canvas, const char *classes, Point corner, const char *letter) {
    paint_rectangle(canvas, classes, (Area){corner.x + 1, corner.y + 1, CELL - 3, CELL - 3}, 4);
    if (letter) paint_text(canvas, "toned middle", corner.x + CELL / 2.0 - 1, corner.y + CELL / 2.0 + 4, letter);
}

/* `cell` is NULL where no rule holds. */
static void paint_cell(Canvas *canvas, const RelationCell *cell, const Symbol *present, const Symbol *arriving,
                       Point corner) {
    open_group(canvas, cell ? VERBS[cell->relation].tone : NULL, cell ? cell->rule->span : (Span){0},
               format_text(canvas->arena, "%s%s", attribute(canvas, "data-present", present->name),
                           attribute(canvas, "data-arriving", arriving->name)));
    if (cell) {
        const Symbol *subject = cell->relation == CT_CLEAR ? arriving : present,
                     *object = cell->relation == CT_CLEAR ? present : arriving;
        paint_tooltip(canvas, format_text(canvas->arena, "%s %s %s", subject->name, RELATION_WORDS[cell->relation],
                                          object->name));
        paint_square(canvas, is_inherited(cell, subject, object) ? "box computed" : "box bar", corner,
                     VERBS[cell->relation].letter);
    } else {
        paint_square(canvas, "band", corner, NULL);
    }
    close_group(canvas);
}

static void paint_key(Canvas *canvas, const char *tone, const char *classes, const char *letter, const char *meaning) {
    Point corner = {MARGIN, canvas->height - MARGIN};
    open_group(canvas, tone, (Span){0}, "");
    paint_square(canvas, classes, corner, letter);
    paint_text(canvas, "detail", corner.x + CELL + HEADER_GAP, corner.y + CELL / 2.0 + 4, meaning);
    close_group(canvas);
    reach(canvas, corner.x + CELL + HEADER_GAP + text_width(meaning), corner.y + CELL);
}

void paint_relations(Canvas *canvas, const Program *program) {
    Axis axis = make_axis(canvas->arena, program);
    size_t size = axis.states.count;
    const RelationCell **cells = NEW_ARRAY(canvas->arena, const RelationCell *, size *size);
    for (uint32_t i = 0; i < program->cells.count; i++) {
        const RelationCell *cell = &program->cells.items[i];
        cells[(axis.places[cell->present] - 1) * size + axis.places[cell->arriving] - 1] = cell;
    }
    double slant = ceil(widest(axis.names) * sqrt(0.5)) + HEADER_GAP;
    Point origin = {MARGIN + ceil(fmax(widest(axis.names), text_width("present"))) + HEADER_GAP,
                    MARGIN + LINE_HEIGHT + slant + HEADER_GAP};
    paint_text(canvas, "title end", origin.x - HEADER_GAP, origin.y - HEADER_GAP, "present");
    paint_text(canvas, "title", origin.x, MARGIN + BASELINE, "arriving");
    for (uint32_t i = 0; i < size; i++) {
        double x = origin.x + (i + 0.5) * CELL, y = origin.y + i * CELL;
        paint_text(canvas, "end", origin.x - HEADER_GAP, y + CELL / 2.0 + 4, axis.names.items[i]);
        paint(canvas, "<text transform=\"translate(%.0f %.0f)rotate(-45)\">%s</text>", x, origin.y - HEADER_GAP,
              escape_xml(canvas->arena, axis.names.items[i], 0));
        reach(canvas, x + text_width(axis.names.items[i]) * sqrt(0.5) + HEADER_GAP, y + CELL + MARGIN);
        for (uint32_t j = 0; j < size; j++)
            paint_cell(canvas, cells[i * size + j], axis.states.items[i], axis.states.items[j],
                       (Point){origin.x + j * CELL, y});
    }
    for (int verb = CT_REJECT; verb <= CT_SUPPRESS; verb++)
        paint_key(canvas, VERBS[verb].tone, "box bar", VERBS[verb].letter, VERBS[verb].meaning);
    paint_key(canvas, "plain", "box computed", NULL, "the rule is about a parent state");
    paint_key(canvas, NULL, "band", NULL, "allows");
}
