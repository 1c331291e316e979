/* The `cantrip` command: picks what to run. */
#include "compiler/read/xml_document.h"
#include "tool.h"

#include <stdlib.h>

static void print_overview(FILE *out) {
    fputs("Cantrip compiles and plays combat scripts.\n\nUsage: cantrip COMMAND [OPTION]... PATH...\n\n", out);
    for (size_t i = 0; i < COMMAND_COUNT; i++) fprintf(out, "  %-9s%s\n", COMMANDS[i]->name, COMMANDS[i]->help);
    fputs("\n`cantrip COMMAND --help` lists a command's options, and `cantrip --version` prints the version.\n", out);
    print_notes(out, NULL);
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
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        offer_name(&suggestion, COMMANDS[i]->name);
        if (!same_text(COMMANDS[i]->name, suggestion.typed)) continue;
        if (!helps) return run_command(call, COMMANDS[i], arguments + 1);
        print_help(call->arena, COMMANDS[i]);
        return STATUS_OK;
    }
    return report_unknown(call, "command", &suggestion);
}

int main(int count, char **arguments) {
    json_set_alloc_funcs(allocate_or_exit, free); /* Jansson would leave out of its output what it had no room for */
    prepare_xml_library();
    Arena arena = {0};
    Call call = {.arena = &arena, .arguments = arguments};
    Status status = count ? dispatch(&call, arguments + 1) : STATUS_WRONG_CALL;
    arena_free(&arena);
    return exit_status(status);
}
