/* The `cantrip` command: picks what to run. */
#include "tool.h"

#define PLAYING (TAKES(ONLY) | TAKES(SEED) | TAKES(SLICE) | TAKES(LIMIT))

static const Command *const COMMANDS[] = {
    &(const Command){"build", "PATH... -o OUT.ctb", "Compile sources to a pack",
                     TAKES(OUTPUT) | TAKES(HEADER) | TAKES(DEPFILE) | TAKES(STRIP), run_build, NULL},
    &(const Command){"check", "PATH...", "Report errors and warnings, and write nothing", TAKES(FORMAT), run_check,
                     NULL},
    &(const Command){"test", "PATH...", "Run the `test` blocks of sources or of a pack", PLAYING | TAKES(ROLLBACK),
                     run_tests, NULL},
    &(const Command){"run", "PATH...",
                     "Play the `scenario` and `test` blocks of sources or of a pack, and print the fight",
                     PLAYING | TAKES(FORMAT) | TAKES(RECORD), run_fights, NULL},
    &(const Command){
        "replay", "FILE PATH...", "Play a recorded fight again, and name the first instant that differs",
        TAKES(FORMAT) | TAKES(LONGEST), run_replay,
        "FILE is from `cantrip run --record` or from a game. A PATH is a source, a folder of them, or a pack."},
    &(const Command){"dump", "PACK", "List a pack's declarations and bytecode", 0, run_dump, NULL},
    &(const Command){"import", "FILE.xml [FILE]... -o OUT.skill", "Write BehaviorTree.CPP trees as source text",
                     TAKES(SOURCE), run_import,
                     "A further FILE is more XML, with trees or node models, or a .skill file that defines nodes which "
                     "the trees use."},
    &BAKE_COMMAND,
};

static void print_overview(FILE *out) {
    fputs("Cantrip compiles and plays combat scripts.\n\nUsage: cantrip COMMAND [OPTION]... PATH...\n\n", out);
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) fprintf(out, "  %-7s%s\n", COMMANDS[i]->name, COMMANDS[i]->help);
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
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        offer_name(&suggestion, COMMANDS[i]->name);
        if (!same_text(COMMANDS[i]->name, suggestion.typed)) continue;
        if (!helps) return run_command(call, COMMANDS[i], arguments + 1);
        print_help(call->arena, COMMANDS[i]);
        return STATUS_OK;
    }
    return report_unknown(call, "command", &suggestion);
}

int main(int count, char **arguments) {
    Arena arena = {0};
    Call call = {.arena = &arena, .arguments = arguments};
    Status status = count ? dispatch(&call, arguments + 1) : STATUS_WRONG_CALL;
    arena_free(&arena);
    return exit_status(status);
}
