/* Shapes and text on SDL's renderer, in pixels. Nothing here knows of Cantrip. */
#ifndef ARENA_CANVAS_H
#define ARENA_CANVAS_H

#include <SDL.h>
#include <stdbool.h>

#if !SDL_VERSION_ATLEAST(2, 0, 18)
#error "The arena needs SDL 2.0.18 or later"
#endif

enum { CANVAS_WIDTH = 1120, CANVAS_HEIGHT = 700, LETTER_WIDTH = 6, LETTER_HEIGHT = 10 };
#define FULL_TURN 6.283185307179586

typedef struct Point {
    double x, y;
} Point;

/* A slice of a circle, `spread` radians wide. With few `corners`, it is a polygon. */
typedef struct Arc {
    Point centre;
    double heading, spread;
    int corners; /* 0 is round */
} Arc;

typedef struct Canvas {
    SDL_Window *window;
    SDL_Renderer *renderer;
    SDL_Texture *font;
} Canvas;

/* On false, SDL_GetError says why. Close it either way. */
bool canvas_open(Canvas *canvas, const char *title);
void canvas_close(Canvas *canvas);

SDL_Color faded(SDL_Color colour, double opacity);

/* Keeps drawing within a box, until SDL_RenderSetClipRect lifts that. */
void clip_to_box(const Canvas *canvas, Point corner, double width, double height);

void draw_box(const Canvas *canvas, Point corner, double width, double height, SDL_Color colour);

/* Fills an arc between two radii, in a colour that blends from the inner one to the outer. */
void draw_band(const Canvas *canvas, Arc arc, double inner, double outer, SDL_Color inside, SDL_Color outside);
void draw_disc(const Canvas *canvas, Arc arc, double radius, SDL_Color colour);
void draw_ring(const Canvas *canvas, Arc arc, double radius, SDL_Color colour);

typedef enum Align { ALIGN_LEFT, ALIGN_CENTRE, ALIGN_RIGHT } Align;

/* Draws text whose top is at a point, and gives the height that it took. It wraps at the canvas's edge. */
double draw_text(const Canvas *canvas, Point at, Align align, int scale, SDL_Color colour, const char *text);

#endif
