/* The `cantrip` command: reads its arguments, and gives help. */
#include "tool.h"

#include <string.h>

static const struct {
    const char *name, *value, *help;
} OPTIONS[OPTION_COUNT] = {
    [OPTION_OUTPUT] = {"-o", "OUT.ctb", "the pack to write"},
    [OPTION_HEADER] = {"--header", "OUT.h", "also write a C header with the pack's ids and structs"},
    [OPTION_DEPFILE] = {"--depfile", "OUT.d", "also write what the pack depends on, for Make or Ninja"},
    [OPTION_STRIP] = {"--strip", NULL, "leave out file names and line numbers"},
    [OPTION_FORMAT] = {"--format", "json", "write JSON for a program to read (default: text)"},
    [OPTION_ONLY] = {"--only", "TEXT", "only those whose name contains TEXT"},
    [OPTION_SEED] = {"--seed", "N", "the seed of the random streams (default: 0)"},
    [OPTION_SLICE] = {"--slice", "TIME", "how much time each advance gets, such as 16ms or 1f (default: 1s)"},
    [OPTION_LIMIT] = {"--limit", "TIME", "fail one that has not ended by this time of the fight (default: 3600s)"},
};

#define TAKES(name) (1U << OPTION_##name)
#define PLAYING (TAKES(ONLY) | TAKES(SEED) | TAKES(SLICE) | TAKES(LIMIT))

typedef struct Command {
    const char *name, *operands, *help;
    unsigned options;
    Status (*run)(const Call *call);
} Command;

static const Command COMMANDS[] = {
    {"build", "PATH... -o OUT.ctb", "Compile sources to a pack",
     TAKES(OUTPUT) | TAKES(HEADER) | TAKES(DEPFILE) | TAKES(STRIP), run_build},
    {"check", "PATH...", "Report errors and warnings, and write nothing", TAKES(FORMAT), run_check},
    {"test", "PATH...", "Run the `test` blocks of sources or of a pack", PLAYING, run_tests},
    {"run", "PATH...", "Play the `scenario` and `test` blocks of sources or of a pack, and print the fight",
     PLAYING | TAKES(FORMAT), run_fights},
    {"dump", "PACK", "List a pack's declarations and bytecode", 0, run_dump},
};

static const char NOTES[] =
    "\nA PATH is a .skill or .xml file, or a folder, which is searched for them.\n"
    "Exit status: 0 for success, 1 for faults in the content or failed tests, 2 for a wrong call.\n";

static void print_overview(FILE *out) {
    fputs("Cantrip compiles and plays combat scripts.\n\nUsage: cantrip COMMAND [OPTION]... PATH...\n\n", out);
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) fprintf(out, "  %-7s%s\n", COMMANDS[i].name, COMMANDS[i].help);
    fprintf(out,
            "\n`cantrip COMMAND --help` lists a command's options, and `cantrip --version` prints the version.\n%s",
            NOTES);
}

static void print_help(Arena *arena, const Command *command) {
    printf("%s.\n\nUsage: cantrip %s %s%s\n\n", command->help, command->name, command->operands,
           command->options ? " [OPTION]..." : "");
    for (int i = 0; i < OPTION_COUNT; i++)
        if (command->options & 1U << i)
            printf("  %-17s%s\n",
                   format_text(arena, "%s %s", OPTIONS[i].name, OPTIONS[i].value ? OPTIONS[i].value : ""),
                   OPTIONS[i].help);
    printf("  %-17s%s\n%s", "--help", "print this", NOTES);
}

static void PRINTF_LIKE(1, 0) print_error(const char *format, va_list arguments) {
    fputs(wants_colour(stderr) ? "cantrip: \033[1;31merror:\033[0m " : "cantrip: error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

Status complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_error(format, arguments);
    va_end(arguments);
    return STATUS_FAULT;
}

Status wrong_call(const Call *call, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_error(format, arguments);
    va_end(arguments);
    fprintf(stderr, "Try `cantrip %s%s--help`.\n", call->command ? call->command : "", call->command ? " " : "");
    return STATUS_WRONG_CALL;
}

static Status report_unknown(const Call *call, const char *what, const Suggestion *suggestion) {
    const char *advice = suggestion->best ? format_text(call->arena, "; did you mean `%s`?", suggestion->best) : "";
    return wrong_call(call, "there is no %s `%s`%s", what, suggestion->typed, advice);
}

/* Reads the option at `*next`, and its value. */
static Status read_option(Call *call, const Command *command, char ***next) {
    const char *argument = *(*next)++, *equals = strchr(argument, '=');
    Suggestion suggestion = {.typed =
                                 equals ? copy_text(call->arena, argument, (size_t)(equals - argument)) : argument};
    for (int i = 0; i < OPTION_COUNT; i++) {
        if (!(command->options & 1U << i)) continue;
        offer_name(&suggestion, OPTIONS[i].name);
        if (!same_text(OPTIONS[i].name, suggestion.typed)) continue;
        if (call->options[i]) return wrong_call(call, "`%s` is given twice", OPTIONS[i].name);
        if (!OPTIONS[i].value && equals) return wrong_call(call, "`%s` takes no value", OPTIONS[i].name);
        call->options[i] = !OPTIONS[i].value ? "" : equals ? equals + 1 : *(*next)++;
        if (OPTIONS[i].value && (!call->options[i] || (!*call->options[i] && i != OPTION_ONLY)))
            return wrong_call(call, "`%s` needs a value, as in `%s %s`", OPTIONS[i].name, OPTIONS[i].name,
                              OPTIONS[i].value);
        return STATUS_OK;
    }
    return report_unknown(call, "option", &suggestion);
}

static bool asks_for_help(const char *argument) { return same_text(argument, "--help") || same_text(argument, "-h"); }

static Status run_command(Call *call, const Command *command, char **next) {
    call->command = command->name;
    for (char **at = next; *at && !same_text(*at, "--"); at++) {
        if (!asks_for_help(*at)) continue;
        print_help(call->arena, command);
        return STATUS_OK;
    }
    for (bool only_paths = false; *next;) {
        if (!only_paths && same_text(*next, "--")) {
            only_paths = true;
            next++;
        } else if (only_paths || (*next)[0] != '-') {
            APPEND(call->arena, call->paths, *next++);
        } else if (read_option(call, command, &next) != STATUS_OK) {
            return STATUS_WRONG_CALL;
        }
    }
    const char *format = call->options[OPTION_FORMAT];
    call->wants_json = same_text(format, "json");
    if (format && !call->wants_json && !same_text(format, "text"))
        return wrong_call(call, "`--format` is `text` or `json`, not `%s`", format);
    if (!call->paths.count) return wrong_call(call, "usage: cantrip %s %s", command->name, command->operands);
    return command->run(call);
}

static Status dispatch(Call *call, char **arguments) {
    bool helps = same_text(arguments[0], "help") || asks_for_help(arguments[0]);
    if (!arguments[0] || (helps && !arguments[1])) {
        print_overview(helps ? stdout : stderr);
        return helps ? STATUS_OK : STATUS_WRONG_CALL;
    }
    if (same_text(arguments[0], "--version")) {
        puts("cantrip " CT_VERSION);
        return STATUS_OK;
    }
    Suggestion suggestion = {.typed = arguments[helps]};
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        offer_name(&suggestion, COMMANDS[i].name);
        if (!same_text(COMMANDS[i].name, suggestion.typed)) continue;
        if (!helps) return run_command(call, &COMMANDS[i], arguments + 1);
        print_help(call->arena, &COMMANDS[i]);
        return STATUS_OK;
    }
    return report_unknown(call, "command", &suggestion);
}

int main(int count, char **arguments) {
    Arena arena = {0};
    Call call = {.arena = &arena};
    Status status = count ? dispatch(&call, arguments + 1) : STATUS_WRONG_CALL;
    arena_free(&arena);
    if (fflush(stdout) != 0 || ferror(stdout)) status = complain("cannot write to standard output");
    return (int)status;
}
