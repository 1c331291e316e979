/* Reads a command's arguments, gives its help, and reports errors. */
#include "command.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const Option FORMAT_OPTION = {"--format", "text|json", .help = "json is for a program to read (default: text)"};
const Option SOURCE_OPTION = {"-o", "OUT.skill", .help = "the source to write"};

const char *given(const Call *call, const Option *option) {
    for (uint32_t i = 0; i < call->options.count; i++)
        if (call->options.items[i].option == option) return call->options.items[i].value;
    return NULL;
}

Status read_whole_number(const Call *call, const Option *option, uint64_t least, uint64_t most, uint64_t *number) {
    const char *text = given(call, option);
    if (!text) return STATUS_OK;
    char *end;
    errno = 0;
    *number = strtoull(text, &end, 10);
    if (isdigit((unsigned char)*text) && !*end && !errno && *number >= least && *number <= most) return STATUS_OK;
    return wrong_call(call, "`%s` is a whole number from %" PRIu64 "%s, not `%s`", option->name, least,
                      most == UINT64_MAX ? "" : format_text(call->arena, " to %" PRIu64, most), text);
}

void print_notes(FILE *out, const Command *command) {
    fprintf(out, "\n%s\nExit status: 0 for success, 1 for faults in the content or failed tests, 2 for a wrong call.\n",
            command && command->note ? command->note
                                     : "A PATH is a .skill or .xml file, or a folder, which is searched for them.");
}

const char *usage_of(Arena *arena, const Command *command) {
    return format_text(arena, "%s%s%s", *command->operands ? " " : "", command->operands,
                       command->options ? " [OPTION]..." : "");
}

void print_help(Arena *arena, const Command *command) {
    printf("%s.\n\nUsage: cantrip %s%s\n\n", command->help, command->name, usage_of(arena, command));
    EACH_OPTION (option, command)
        printf("  %-24s %s\n", format_text(arena, "%s %s", option->name, option->value ? option->value : ""),
               option->help);
    printf("  %-24s %s\n", "--help", "print this");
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

static Status check_choice(const Call *call, const Option *option, const char *value) {
    const char *choices = "";
    for (const char *rest = option->value; *rest;) {
        size_t length = strcspn(rest, "|");
        if (strlen(value) == length && strncmp(rest, value, length) == 0) return STATUS_OK;
        choices = format_text(call->arena, "%s%s`%.*s`", choices,
                              !*choices      ? ""
                              : rest[length] ? ", "
                                             : " or ",
                              (int)length, rest);
        rest += length + (rest[length] != 0);
    }
    return wrong_call(call, "`%s` is %s, not `%s`", option->name, choices, value);
}

static Status add_option(Call *call, const Option *option, const char *value) {
    if (given(call, option) && !option->repeats) return wrong_call(call, "`%s` is given twice", option->name);
    if (option->value && (!value || (!*value && !option->may_be_empty)))
        return wrong_call(call, "`%s` needs a value, as in `%s %s`", option->name, option->name, option->value);
    if (option->value && strchr(option->value, '|') && check_choice(call, option, value) != STATUS_OK)
        return STATUS_WRONG_CALL;
    APPEND(call->arena, call->options, (GivenOption){option, value});
    call->wants_json |= same_text(option->name, "--format") && same_text(value, "json");
    return STATUS_OK;
}

/* Reads the option at `*next`, and its value. */
static Status read_option(Call *call, const Command *command, char ***next) {
    const char *argument = *(*next)++, *equals = strchr(argument, '=');
    Suggestion suggestion = {.typed =
                                 equals ? copy_text(call->arena, argument, (size_t)(equals - argument)) : argument};
    EACH_OPTION (option, command) {
        offer_name(&suggestion, option->name);
        if (!same_text(option->name, suggestion.typed)) continue;
        if (!option->value && equals) return wrong_call(call, "`%s` takes no value", option->name);
        return add_option(call, option, !option->value ? "" : equals ? equals + 1 : *(*next)++);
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
    bool is_wrong = *command->operands ? !call->paths.count && *command->operands != '[' : call->paths.count > 0;
    if (is_wrong) return wrong_call(call, "usage: cantrip %s %s", command->name, command->operands);
    return command->run(call);
}

int exit_status(Status status) {
    if (fflush(stdout) != 0 || ferror(stdout)) status = complain("cannot write to standard output");
    return (int)status;
}
