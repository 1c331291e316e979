/* The arena's loop: files, keys, time, events, and then the picture.
 * Usage: arena PACK [ERRORS]    It reloads PACK whenever that changes, and shows any text that ERRORS holds. */
#include "view.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In milliseconds. A frame that took longer slows the fight, so that a stall kills nobody. */
enum { SHORTEST_FRAME = 6, LONGEST_FRAME = 100, BETWEEN_LOOKS = 200, NEWS_LIFE = 5000 };

static const struct {
    SDL_Scancode key, other_key;
    Uint8 mouse;
    const char *label;
} BINDINGS[BUTTONS] = {{SDL_SCANCODE_J, SDL_SCANCODE_J, SDL_BUTTON_LEFT, "J, L-click"},
                       {SDL_SCANCODE_K, SDL_SCANCODE_K, SDL_BUTTON_RIGHT, "K, R-click"},
                       {SDL_SCANCODE_L, SDL_SCANCODE_E, 0, "L, E"},
                       {SDL_SCANCODE_I, SDL_SCANCODE_Q, 0, "I, Q"},
                       {SDL_SCANCODE_SPACE, SDL_SCANCODE_LSHIFT, 0, "Space"}};

static const char HELP[] = "WASD or arrows: move   Enter: talk   P: pause   R: restart   Esc: quit";

typedef struct Watched {
    const char *path;
    char *bytes; /* as last read, with a NUL after them; or NULL if that failed */
    size_t size;
} Watched;

typedef struct Game {
    Fight fight;
    View view;
    Watched pack, errors;
    char news[REPORT_SIZE], refusal[REPORT_SIZE];
    Uint64 news_ends;
    Point pointer;
    bool is_paused, is_in_background, is_over;
} Game;

static void announce(Game *game, const char *news) {
    snprintf(game->news, sizeof game->news, "%s", news);
    game->news_ends = SDL_GetTicks64() + NEWS_LIFE;
}

/* ---- Files ---- */

/* Bytes are compared, as a file's time can miss the second of two quick saves. */
static bool has_changed(Watched *file) {
    size_t size = 0;
    char *bytes = file->path ? SDL_LoadFile(file->path, &size) : NULL;
    bool differs = bytes && (!file->bytes || size != file->size || memcmp(bytes, file->bytes, size) != 0);
    SDL_free(file->bytes);
    file->bytes = bytes;
    file->size = size;
    return differs;
}

static void look_at_files(Game *game) {
    if (has_changed(&game->errors) && game->errors.size) {
        fputs(game->errors.bytes, stdout);
        game->news_ends = 0; /* it told of an earlier edit */
    }
    if (!has_changed(&game->pack)) return;
    char report[REPORT_SIZE];
    bool is_reload = game->fight.world != NULL;
    bool has_loaded = fight_load(&game->fight, game->pack.bytes, game->pack.size, SDL_GetPerformanceCounter(), report);
    snprintf(game->refusal, sizeof game->refusal, "%s", has_loaded ? "" : report);
    if (is_reload) puts(report);
    if (is_reload) announce(game, has_loaded ? report : "");
}

/* ---- Inputs ---- */

/* A click aims at the pointer. A key gives no aim, and leaves that to the scripts. */
static ct_cast_answer cast(Game *game, int button, bool is_click) {
    ct_cast_options aim = {.size = sizeof aim, .aim = CT_AIM_POINT, .at = view_place_of(game->pointer)};
    ct_cast_answer answer = CT_CAST_UNKNOWN_SKILL;
    ct_cast(game->fight.world, game->fight.hero, fight_skill(&game->fight, button), is_click ? &aim : NULL, &answer);
    return answer;
}

static void press(Game *game, SDL_Scancode key, Uint8 mouse, bool is_down) {
    for (int button = 0; button < BUTTONS; button++) {
        ct_id skill = fight_skill(&game->fight, button);
        bool is_bound =
            mouse ? mouse == BINDINGS[button].mouse : key == BINDINGS[button].key || key == BINDINGS[button].other_key;
        if (!is_bound || !skill) continue;
        if (!is_down)
            ct_let_go(game->fight.world, game->fight.hero, skill);
        else if (!game->is_paused && cast(game, button, mouse) == CT_CAST_CANNOT_AFFORD)
            view_call_out(&game->view, &game->fight, game->fight.hero, "no mana");
    }
}

static void command(Game *game, SDL_Scancode key) {
    if (key == SDL_SCANCODE_ESCAPE) game->is_over = true;
    if (key == SDL_SCANCODE_P) game->is_paused = !game->is_paused;
    if (key == SDL_SCANCODE_RETURN) fight_answer(&game->fight, 0);
    if (key >= SDL_SCANCODE_1 && key <= SDL_SCANCODE_9) fight_answer(&game->fight, (int)key - SDL_SCANCODE_1);
    if (key == SDL_SCANCODE_R && fight_restart(&game->fight, SDL_GetPerformanceCounter()) == CT_OK) {
        game->view = (View){0};
        game->is_paused = false;
    }
}

static void take_input(Game *game, const SDL_Event *input) {
    switch (input->type) {
    case SDL_QUIT: game->is_over = true; break;
    case SDL_MOUSEMOTION: game->pointer = (Point){input->motion.x, input->motion.y}; break;
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP: press(game, SDL_SCANCODE_UNKNOWN, input->button.button, input->button.state); break;
    case SDL_KEYDOWN:
    case SDL_KEYUP:
        if (input->key.repeat) break;
        press(game, input->key.keysym.scancode, 0, input->key.state);
        if (input->key.state) command(game, input->key.keysym.scancode);
        break;
    case SDL_WINDOWEVENT: /* the fight waits while the player is in an editor */
        if (input->window.event == SDL_WINDOWEVENT_FOCUS_LOST) game->is_in_background = true;
        if (input->window.event == SDL_WINDOWEVENT_FOCUS_GAINED) game->is_in_background = false;
        break;
    default: break;
    }
}

/* Keys that stay down walk the hero, and cast again whenever the hero is free. */
static void obey_held_keys(Game *game) {
    const Uint8 *keys = SDL_GetKeyboardState(NULL);
    Uint32 mouse = SDL_GetMouseState(NULL, NULL);
    int east = keys[SDL_SCANCODE_D] || keys[SDL_SCANCODE_RIGHT], west = keys[SDL_SCANCODE_A] || keys[SDL_SCANCODE_LEFT];
    int north = keys[SDL_SCANCODE_W] || keys[SDL_SCANCODE_UP], south = keys[SDL_SCANCODE_S] || keys[SDL_SCANCODE_DOWN];
    fight_walk(&game->fight, (ct_vec){.x = east - west, .z = north - south});

    for (int button = BUTTONS - 1; button >= 0; button--) {
        bool is_clicked = BINDINGS[button].mouse && mouse & (Uint32)SDL_BUTTON(BINDINGS[button].mouse);
        bool is_held = is_clicked || keys[BINDINGS[button].key] || keys[BINDINGS[button].other_key];
        if (is_held && !ct_is_busy(game->fight.world, game->fight.hero)) cast(game, button, is_clicked);
    }
}

/* ---- The loop ---- */

static void hear_events(Game *game) {
    for (const ct_event *event; (event = ct_poll(game->fight.world));) {
        if (event->type == CT_EVENT_NOTICE) {
            if (event->kind == game->fight.ids.vault_won) game->fight.is_won = true;
            view_notice(&game->view, &game->fight, event);
        } else { /* a fault, or a script's `log` */
            char text[REPORT_SIZE];
            snprintf(text, sizeof text, "%s:%u: %s", event->file, (unsigned)event->line, event->text);
            if (event->type == CT_EVENT_LOG || strcmp(text, game->news) != 0) puts(text); /* faults can repeat */
            announce(game, text);
        }
    }
}

static void play(Game *game, const Canvas *canvas) {
    Captions captions = {.help = HELP};
    for (int button = 0; button < BUTTONS; button++) captions.keys[button] = BINDINGS[button].label;

    for (Uint64 last = SDL_GetTicks64(), next_look = last; !game->is_over;) {
        Uint64 now = SDL_GetTicks64();
        if (now >= next_look) {
            look_at_files(game);
            next_look = now + BETWEEN_LOOKS;
        }
        for (SDL_Event input; SDL_PollEvent(&input);) take_input(game, &input);

        captions.is_paused = game->is_paused || game->is_in_background;
        if (!captions.is_paused) {
            obey_held_keys(game);
            ct_advance(game->fight.world, (ct_time)SDL_min(now - last, LONGEST_FRAME) * CT_MILLISECOND);
        } else if (now < game->news_ends) {
            game->news_ends += now - last; /* so that it is still there when the player comes back */
        }
        last = now;
        hear_events(game);

        captions.news = now < game->news_ends ? game->news : "";
        captions.problem = game->errors.size ? game->errors.bytes : game->refusal;
        view_draw(&game->view, &game->fight, canvas, &captions);
        Uint64 spent = SDL_GetTicks64() - now;
        if (spent < SHORTEST_FRAME) SDL_Delay(SHORTEST_FRAME - (Uint32)spent); /* where there is no vertical sync */
    }
}

int main(int count, char **arguments) {
    if (count < 2 || count > 3) return fputs("Usage: arena PACK [ERRORS]\n", stderr), EXIT_FAILURE;
    setvbuf(stdout, NULL, _IONBF, 0);
    static Game game;
    game.pack.path = arguments[1];
    game.errors.path = count == 3 ? arguments[2] : NULL;
    snprintf(game.refusal, sizeof game.refusal, "cannot read %s", game.pack.path); /* unless it now can */
    look_at_files(&game);

    Canvas canvas = {0};
    bool has_started = game.fight.world && canvas_open(&canvas, "Cantrip arena");
    if (has_started)
        play(&game, &canvas);
    else
        fprintf(stderr, "arena: %s\n", *game.refusal ? game.refusal : SDL_GetError());
    canvas_close(&canvas);
    fight_close(&game.fight);
    SDL_free(game.pack.bytes);
    SDL_free(game.errors.bytes);
    return has_started ? EXIT_SUCCESS : EXIT_FAILURE;
}
