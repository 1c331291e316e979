/* Pictures of a project, for `cantrip graph` and `cantrip view`. */
#ifndef CANTRIP_DRAW_H
#define CANTRIP_DRAW_H

#include "compiler/lower/marks.h"
#include "tools/tool.h"

/* ---- atlas.c ---- */

/* Numbers the sources that pictures and pages point into. */
typedef struct Atlas {
    Arena *arena;
    Map numbers;
    ARRAY(const Source *) sources;
} Atlas;

uint32_t number_of_source(Atlas *atlas, const Source *source);

/* "FILE:LINE:COLUMN" of its start, with the file as its number. */
const char *place_key(Atlas *atlas, Span span);

/* ---- Pictures ---- */

/* A compilation with marks, and what is kept of the trees as they were written. */
typedef struct Sitter {
    Compilation compilation;
    Marks marks;
    Nodes written;
} Sitter;

/* Prints nothing. */
void compile_for_drawing(const Call *call, Project *project, Sitter *sitter, struct Insight *insight);

typedef struct Picture {
    const char *kind; /* tree, machine, flow, talents, timeline or relations */
    const char *title;
    const Symbol *owner; /* the declaration that it is of, or is in. NULL for the relations */
    const char *svg;     /* one element, to be shown with PICTURE_STYLE; or NULL, with a `problem` */
    const char *problem;
} Picture;

typedef ARRAY(Picture) Pictures;

/* Graphviz's answers, which are kept from one drawing of a project to the next. All zeros is empty. */
typedef struct Layouts {
    Arena arena;
    Map known;
} Layouts;

/* All that there are, in the atlas's arena. */
Pictures draw_pictures(const Sitter *sitter, Atlas *atlas, Layouts *layouts, Bar *progress);

/* CSS, for light and for dark. */
const char *picture_style(Arena *arena);

#endif
