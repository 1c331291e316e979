#include "canvas.h"

#include "font.h"

#include <math.h>

enum { ROUND_CORNERS = 64, MARGIN = 24 };

static SDL_Texture *make_font(SDL_Renderer *renderer) {
    static Uint32 pixels[FONT_HEIGHT][FONT_WIDTH];
    for (int y = 0; y < FONT_HEIGHT; y++)
        for (int x = 0; x < FONT_WIDTH; x++) pixels[y][x] = FONT[y][x] == '#' ? 0xffffffff : 0;
    SDL_Texture *font =
        SDL_CreateTexture(renderer, SDL_PIXELFORMAT_RGBA32, SDL_TEXTUREACCESS_STATIC, FONT_WIDTH, FONT_HEIGHT);
    SDL_UpdateTexture(font, NULL, pixels, sizeof pixels[0]);
    SDL_SetTextureBlendMode(font, SDL_BLENDMODE_BLEND);
    return font;
}

bool canvas_open(Canvas *canvas, const char *title) {
    *canvas = (Canvas){0};
    if (SDL_Init(SDL_INIT_VIDEO) != 0) return false;
    if (SDL_strcmp(SDL_GetCurrentVideoDriver(), "offscreen") == 0) { /* SDL's last resort, which nobody could see */
        SDL_SetError("there is no screen to play on");
        return false;
    }
    canvas->window = SDL_CreateWindow(title, SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, CANVAS_WIDTH,
                                      CANVAS_HEIGHT, SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    if (!canvas->window) return false;
    SDL_SetHint(SDL_HINT_RENDER_VSYNC, "1");
    canvas->renderer = SDL_CreateRenderer(canvas->window, -1, 0);
    if (!canvas->renderer) return false;
    SDL_RenderSetLogicalSize(canvas->renderer, CANVAS_WIDTH, CANVAS_HEIGHT);
    SDL_SetRenderDrawBlendMode(canvas->renderer, SDL_BLENDMODE_BLEND);
    SDL_StopTextInput(); /* or a held key may call up an input method */
    canvas->font = make_font(canvas->renderer);
    return canvas->font != NULL;
}

void canvas_close(Canvas *canvas) {
    if (canvas->renderer) SDL_DestroyRenderer(canvas->renderer); /* and its textures */
    if (canvas->window) SDL_DestroyWindow(canvas->window);
    SDL_Quit();
}

SDL_Color faded(SDL_Color colour, double opacity) {
    colour.a = (Uint8)(colour.a * fmin(fmax(opacity, 0), 1));
    return colour;
}

/* Scripts may give any number, and SDL turns these into ints. */
static float bounded(double pixels) { return (float)fmin(fmax(pixels, -8000), 8000); }

void clip_to_box(const Canvas *canvas, Point corner, double width, double height) {
    SDL_Rect box = {(int)bounded(corner.x), (int)bounded(corner.y), (int)bounded(width), (int)bounded(height)};
    SDL_RenderSetClipRect(canvas->renderer, &box);
}

void draw_box(const Canvas *canvas, Point corner, double width, double height, SDL_Color colour) {
    SDL_FRect box = {bounded(corner.x), bounded(corner.y), bounded(width), bounded(height)};
    if (box.w < 1 || box.h < 1) return;
    SDL_SetRenderDrawColor(canvas->renderer, colour.r, colour.g, colour.b, colour.a);
    SDL_RenderFillRectF(canvas->renderer, &box);
}

static SDL_Vertex vertex_on(Arc arc, double angle, double radius, SDL_Color colour) {
    SDL_FPoint at = {bounded(arc.centre.x + radius * cos(angle)), bounded(arc.centre.y + radius * sin(angle))};
    return (SDL_Vertex){.position = at, .color = colour};
}

void draw_band(const Canvas *canvas, Arc arc, double inner, double outer, SDL_Color inside, SDL_Color outside) {
    SDL_Vertex triangles[6 * ROUND_CORNERS], *next = triangles;
    int slices = arc.corners >= 3 && arc.corners < ROUND_CORNERS ? arc.corners : ROUND_CORNERS;
    double slice = arc.spread / slices, start = arc.heading - (arc.spread < FULL_TURN ? arc.spread / 2 : 0);
    for (int i = 0; i < slices; i++, next += 6) {
        next[0] = vertex_on(arc, start + slice * i, inner, inside);
        next[1] = next[3] = vertex_on(arc, start + slice * i, outer, outside);
        next[2] = next[4] = vertex_on(arc, start + slice * (i + 1), inner, inside);
        next[5] = vertex_on(arc, start + slice * (i + 1), outer, outside);
    }
    SDL_RenderGeometry(canvas->renderer, NULL, triangles, 6 * slices, NULL, 0);
}

/* The edges of these two fade out, so that they are not jagged. */
void draw_disc(const Canvas *canvas, Arc arc, double radius, SDL_Color colour) {
    draw_band(canvas, arc, 0, radius, colour, colour);
    draw_band(canvas, arc, radius, radius + 2, colour, faded(colour, 0));
}

void draw_ring(const Canvas *canvas, Arc arc, double radius, SDL_Color colour) {
    draw_band(canvas, arc, radius - 3, radius, faded(colour, 0), colour);
    draw_band(canvas, arc, radius, radius + 2, colour, faded(colour, 0));
}

static bool starts_letter(char byte) { return (byte & 0xc0) != 0x80; }

static void draw_letter(const Canvas *canvas, Point at, int scale, SDL_Color colour, char letter) {
    int index = (letter >= ' ' && letter <= '~' ? letter : letter == '\t' ? ' ' : '?') - ' ';
    SDL_Rect from = {index % FONT_COLUMNS * LETTER_WIDTH, index / FONT_COLUMNS * FONT_ROWS, LETTER_WIDTH, FONT_ROWS};
    SDL_Rect to = {(int)bounded(at.x), (int)bounded(at.y), from.w * scale, from.h * scale};
    SDL_SetTextureColorMod(canvas->font, colour.r, colour.g, colour.b);
    SDL_SetTextureAlphaMod(canvas->font, colour.a);
    SDL_RenderCopy(canvas->renderer, canvas->font, &from, &to);
}

double draw_text(const Canvas *canvas, Point at, Align align, int scale, SDL_Color colour, const char *text) {
    double top = at.y, step = LETTER_WIDTH * scale;
    double room = (CANVAS_WIDTH - MARGIN - (align == ALIGN_LEFT ? at.x : MARGIN)) / step;
    while (*text && at.y < CANVAS_HEIGHT) {
        const char *end = text;
        int letters = 0;
        for (; *end && *end != '\n' && (letters < room || !letters); end++) letters += starts_letter(*end);
        Point pen = {at.x - letters * step * (align == ALIGN_RIGHT ? 1 : align == ALIGN_CENTRE ? 0.5 : 0), at.y};
        for (; text < end; text++) {
            if (!starts_letter(*text)) continue;
            draw_letter(canvas, (Point){pen.x + 2, pen.y + 2}, scale, (SDL_Color){0, 0, 0, colour.a / 2}, *text);
            draw_letter(canvas, pen, scale, colour, *text);
            pen.x += step;
        }
        text += *text == '\n';
        at.y += LETTER_HEIGHT * scale;
    }
    return at.y - top;
}
