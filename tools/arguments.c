/* Reads a command's arguments, gives its help, and reports errors. */
#include "command.h"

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
    [OPTION_ROLLBACK] = {"--rollback", NULL,
                         "play each step again from a snapshot, and again from a save, and compare"},
    [OPTION_RECORD] = {"--record", "OUT.ctr", "also write a replay of the one fight that is played"},
    [OPTION_LONGEST] = {"--limit", "TIME", "refuse a replay that lasts longer than this (default: 86400s)"},
    [OPTION_SOURCE] = {"-o", "OUT.skill", "the source to write"},
    [OPTION_RIG] = {"--rig", "NAME", "the rig's name (default: knight_rig for Knight.fbx)"},
    [OPTION_NODES] = {"--nodes", "A,B", "only these nodes and their ancestors"},
    [OPTION_ANIMATION] = {"--animation", "NAME", "only this animation"},
    [OPTION_NAME] = {"--name", "NAME", "what to call the motion, if there is just one"},
    [OPTION_MOTIONS_ONLY] = {"--motions-only", NULL, "leave out the rig, which another file declares"},
    [OPTION_SCALE] = {"--scale", "N", "multiply all lengths, which are in metres, by N"},
};

void print_notes(FILE *out, const Command *command) {
    fprintf(out, "\n%s\nExit status: 0 for success, 1 for faults in the content or failed tests, 2 for a wrong call.\n",
            command && command->note ? command->note
                                     : "A PATH is a .skill or .xml file, or a folder, which is searched for them.");
}

void print_help(Arena *arena, const Command *command) {
    printf("%s.\n\nUsage: cantrip %s %s%s\n\n", command->help, command->name, command->operands,
           command->options ? " [OPTION]..." : "");
    for (int i = 0; i < OPTION_COUNT; i++)
        if (command->options & 1U << i)
            printf("  %-18s%s\n",
                   format_text(arena, "%s %s", OPTIONS[i].name, OPTIONS[i].value ? OPTIONS[i].value : ""),
                   OPTIONS[i].help);
    printf("  %-18s%s\n", "--help", "print this");
    print_notes(stdout, command);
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

Status report_unknown(const Call *call, const char *what, const Suggestion *suggestion) {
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

bool asks_for_help(const char *argument) { return same_text(argument, "--help") || same_text(argument, "-h"); }

Status run_command(Call *call, const Command *command, char **next) {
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

int exit_status(Status status) {
    if (fflush(stdout) != 0 || ferror(stdout)) status = complain("cannot write to standard output");
    return (int)status;
}
