/* The REPL's own commands, and the loop that reads them. */
#include "repl.h"

#include <stdarg.h>
#include <stdlib.h>

static const Option ECHO_OPTION = {"--echo", .help = "from a pipe, print each input before what it gives"};

bool refuse(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    fputs("error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return false;
}

/* A bare number counts frames. -1 after an error. */
static ct_time read_span(Session *session, const char *text) {
    const ct_pack *pack = session->stage->project.pack;
    ct_time time = time_in_text(text, pack);
    if (time < 0) time = time_in_text(format_text(&session->stage->scratch, "%sf", text), pack);
    if (time < 0) refuse("`%s` is not a time, such as 2s, 300ms or 5f", text);
    return time;
}

static bool tell_time(Session *session, bool went_well) {
    const Scene *scene = &session->stage->scene;
    ct_time now = ct_now(scene->world);
    if (!session->pending && !session->is_over)
        printf("Now %s, frame %s.\n", span_of_time(scene, now),
               amount_text(scene, (double)now / scene->world->pack->whole.frame));
    return went_well;
}

static bool step(Session *session, const char *text) {
    ct_time span = read_span(session, *text ? text : "1f");
    return span >= 0 && tell_time(session, !span || pass_time(session, span, false));
}

static bool go_on(Session *session, const char *none) {
    (void)none;
    return session->pause || tell_time(session, pass_time(session, 0, true));
}

static bool next_node(Session *session, const char *none) {
    session->run.stops_at_next_node = true;
    return go_on(session, none);
}

static bool rewind_by(Session *session, const char *text) {
    bool is_absolute = starts_with(text, "to ");
    ct_time now = ct_now(session->stage->scene.world),
            time = read_span(session, is_absolute ? text + 2 + strspn(text + 2, " ") : text);
    if (time < 0) return false;
    if (is_absolute && time > now) return refuse("that is still to come; `:step` goes forward");
    return rewind_to(session, is_absolute ? time : time < now ? now - time : 0) && tell_time(session, true);
}

static bool take_back(Session *session, const char *none) {
    (void)none;
    return undo(session) && tell_time(session, true);
}

static bool read_again(Session *session, const char *none) {
    (void)none;
    if (reload(session) != STATUS_OK) return refuse("nothing was reloaded, and the world is as it was");
    puts("Reloaded.");
    return true;
}

static bool play(Session *session, const char *name) {
    size_t length = strlen(name);
    bool is_quoted = length > 1 && *name == '"' && name[length - 1] == '"';
    return play_afresh(session, is_quoted ? copy_text(session->arena, name + 1, length - 2) : name);
}

static bool reset(Session *session, const char *none) {
    (void)none;
    return play_afresh(session, NULL);
}

static bool quit(Session *session, const char *none) {
    (void)none;
    return session->is_over = true;
}

static bool help(Session *session, const char *none);

/* What a command does to a pause. */
typedef enum Manner { LOOKS, RESUMES, ENDS_INSTANT } Manner;

typedef struct Order {
    const char *name, *operands, *help;
    bool (*obey)(Session *session, const char *operands);
    Manner manner;
} Order;

/* A name may be cut short, and then means the first that starts so. */
static const Order ORDERS[] = {
    {":units", "", "list the units", list_units, LOOKS},
    {":inspect", "UNIT", "show a unit's attributes, buffs, cooldowns and running nodes", inspect_unit, LOOKS},
    {":why", "[damage|healing|cast|buff] [N]", "explain the last blow, cure or refusal, or the Nth last", explain_why,
     LOOKS},
    {":why", "UNIT.ATTRIBUTE", "explain an attribute's value", explain_why, LOOKS},
    {":why", "UNIT.SKILL.PARAM", "explain a skill's number", explain_why, LOOKS},
    {":step", "[TIME]", "let time pass: 2s, 300ms, or a number of frames (default: 1)", step, ENDS_INSTANT},
    {":rewind", "TIME", "go back by that much; `:rewind to TIME` goes back to then", rewind_by, ENDS_INSTANT},
    {":undo", "", "take back the last input that changed anything, other than a reload", take_back, ENDS_INSTANT},
    {":reload", "", "read the files again, and go on with the same fight", read_again, ENDS_INSTANT},
    {":play", "[NAME]", "play a scenario or a test in a new world, and keep its variables", play, ENDS_INSTANT},
    {":reset", "", "start again with an empty world", reset, ENDS_INSTANT},
    {":break", "[FILE:LINE|EVENT|NODE]", "pause there from now on, or list the breakpoints", add_breakpoint, LOOKS},
    {":delete", "[N]", "delete a breakpoint, or all", delete_breakpoint, LOOKS},
    {":vars", "", "show the variables", print_variables, LOOKS},
    {":next", "", "run to the next node", next_node, RESUMES},
    {":continue", "", "run to the next breakpoint, or to the end of what is waiting", go_on, RESUMES},
    {":save", "FILE.skill NAME", "add what was done to this world to a file, as a test", save_as_test, ENDS_INSTANT},
    {":help", "", "show this", help, LOOKS},
    {":quit", "", "leave; so does Ctrl-D", quit, RESUMES},
};

static bool help(Session *session, const char *none) {
    Listing listing = {&session->stage->scratch, "ll", {0}};
    (void)none;
    puts("Type an expression, a statement or a declaration. Time passes only when you `wait` or `:step`.");
    for (size_t i = 0; i < COUNT_OF(ORDERS); i++) {
        add_cell(&listing, "%s %s", ORDERS[i].name, ORDERS[i].operands);
        add_cell(&listing, "%s", ORDERS[i].help);
    }
    print_aligned(&listing, "  ");
    return true;
}

Texts list_commands(Arena *arena) {
    Texts names = {0};
    for (size_t i = 0; i < COUNT_OF(ORDERS); i++) APPEND(arena, names, ORDERS[i].name);
    return names;
}

/* NULL after an error. */
static const Order *find_order(Session *session, const char *input, const char **operands) {
    size_t length = strcspn(input, " \t");
    Suggestion suggestion = {.typed = copy_text(&session->stage->scratch, input, length)};
    *operands = input + length + strspn(input + length, " \t");
    for (const Order *order = ORDERS; order < ORDERS + COUNT_OF(ORDERS); order++) {
        offer_name(&suggestion, order->name);
        if (length == 1 || !starts_with(order->name, suggestion.typed)) continue;
        if (**operands ? *order->operands : !*order->operands || *order->operands == '[') return order;
        refuse("write `%s%s%s`", order->name, *order->operands ? " " : "", order->operands);
        return NULL;
    }
    refuse("there is no command `%s`; %s`%s`%s", suggestion.typed, suggestion.best ? "did you mean " : "",
           suggestion.best ? suggestion.best : ":help", suggestion.best ? "?" : " lists them");
    return NULL;
}

static bool look(Session *session, const Order *order, const char *operands) {
    Aside aside = cti_step_aside(session->stage->scene.world);
    bool went_well = order->obey(session, operands);
    cti_step_back(session->stage->scene.world, aside);
    return went_well;
}

Sequel obey(Session *session, const char *input) {
    const char *operands = NULL;
    const Order *order = *input == ':' ? find_order(session, input, &operands) : NULL;
    Manner manner = order ? order->manner : *input == ':' ? LOOKS : ENDS_INSTANT;
    if (session->pause && *input != ':' && print_if_variable(session, input)) return STAY_PAUSED;
    if (session->pause && manner == ENDS_INSTANT) {
        puts("The instant runs to its end first.");
        session->pending = input;
        return GO_ON;
    }
    if (manner == LOOKS)
        session->has_failed |= !order || !look(session, order, operands);
    else
        session->has_failed |= !(order ? order->obey(session, operands) : run_typed(session, input));
    if (!session->pause) {
        session->run = (Run){0};
        arena_free(&session->stage->scratch);
    }
    return manner == LOOKS ? STAY_PAUSED : GO_ON;
}

static Status run_repl(const Call *call) {
    Session *session = NEW(call->arena, Session);
    session->call = call;
    session->arena = call->arena;
    session->echoes = given(call, &ECHO_OPTION);
    Status status = read_whole_number(call, &SEED_OPTION, 0, UINT64_MAX, &session->seed);
    if (status == STATUS_OK) status = reload(session);
    if (status != STATUS_OK) return status;
    open_input(session);
    while (!session->is_over) {
        const char *input = session->pending ? session->pending : read_whole_input(session);
        session->pending = NULL;
        if (input) obey(session, input);
    }
    close_stage(session->stage);
    forget_acts(session, 0);
    dismiss_witness(&session->witness);
    return session->has_failed && !session->is_interactive ? STATUS_FAULT : STATUS_OK;
}

const Command REPL_COMMAND = {"repl",
                              "[PATH...]",
                              "Try skills in a live world that can be rewound and explained",
                              OPTIONS(&SEED_OPTION, &ECHO_OPTION),
                              run_repl,
                              NULL};
