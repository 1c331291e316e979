/* Usage: describe man|SHELL|SHELL-list
 * Prints the part of the man page, or of the completion for bash, zsh or fish, that comes from the tables of the
 * commands: what each one takes, or the list of them. */
#include "tools/command.h"

#include <stdlib.h>
#include <string.h>

/* ---- What can be typed for an option or an operand ---- */

typedef struct Takes {
    enum { TAKES_TEXT, TAKES_WORDS, TAKES_FILES, TAKES_FOLDERS } kind;
    const char *list; /* the words, or the extensions of the files, with `|` between. Empty for any file */
} Takes;

static const struct {
    const char *word;
    Takes takes;
} PLACEHOLDERS[] = {{"PATH", {TAKES_FILES, "skill|xml|ctb"}},
                    {"PACK", {TAKES_FILES, "ctb"}},
                    {"MODEL", {TAKES_FILES, "fbx|gltf|glb"}},
                    {"FILE", {TAKES_FILES, ""}},
                    {"OUT", {TAKES_FILES, ""}},
                    {"DIR", {TAKES_FOLDERS, ""}}};

static Takes takes_of(const char *example) {
    if (strchr(example, '|')) return (Takes){TAKES_WORDS, example};
    if (starts_with(example, "OUT.")) return (Takes){TAKES_FILES, example + strlen("OUT.")};
    for (size_t i = 0; i < COUNT_OF(PLACEHOLDERS); i++)
        if (starts_with(example + (*example == '['), PLACEHOLDERS[i].word)) return PLACEHOLDERS[i].takes;
    return (Takes){TAKES_TEXT, ""};
}

static const char *spaced(Arena *arena, const char *list) {
    char *words = copy_text(arena, list, strlen(list));
    for (char *bar = words; (bar = strchr(bar, '|'));) *bar = ' ';
    return words;
}

/* Puts `before` in front of each of the `special` characters. */
static const char *escaped(Arena *arena, const char *text, const char *special, const char *before) {
    Bytes result = {0};
    for (; *text; text++) append_text(arena, &result, "%s%c", strchr(special, *text) ? before : "", *text);
    return result.count ? copy_text(arena, (const char *)result.items, result.count) : "";
}

static bool is_long(const Option *option) { return starts_with(option->name, "--"); }

/* ---- The man page ---- */

/* What the help puts between backticks is bold. */
static void print_roff(const char *text) {
    bool is_code = false;
    if (*text == '.' || *text == '\'') fputs("\\&", stdout);
    for (; *text; text++) {
        if (*text == '`')
            fputs((is_code = !is_code) ? "\\fB" : "\\fR", stdout);
        else if (*text == '-')
            fputs("\\-", stdout);
        else if (*text == '\\')
            fputs("\\e", stdout);
        else
            putchar(*text);
    }
}

static void describe_for_man(Arena *arena, const Command *command) {
    printf(".SS %s\n", command->name);
    print_roff(
        format_text(arena, "`cantrip %s`%s\n.PP\n%s.\n", command->name, usage_of(arena, command), command->help));
    if (command->note) print_roff(format_text(arena, "%s\n", command->note));
    EACH_OPTION (option, command) {
        puts(".TP");
        print_roff(format_text(arena, "`%s`", option->name));
        if (option->value) printf(" \\fI%s\\fR", option->value);
        print_roff(format_text(arena, "\n%s%s\n", option->help, option->repeats ? " (may be repeated)" : ""));
    }
}

/* ---- bash: the arms of a `case` ---- */

static void print_arm(Arena *arena, const char *pattern, Takes takes) {
    static const char *const KINDS[] = {"text", "words", "files", "folders"};
    printf("    '%s') echo '%s %s' ;;\n", pattern, KINDS[takes.kind], spaced(arena, takes.list));
}

static void describe_for_bash(Arena *arena, const Command *command) {
    const char *names = "--help";
    print_arm(arena, command->name, takes_of(command->operands));
    EACH_OPTION (option, command) {
        names = format_text(arena, "%s|%s", names, option->name);
        if (option->value)
            print_arm(arena, format_text(arena, "%s %s", command->name, option->name), takes_of(option->value));
    }
    print_arm(arena, format_text(arena, "%s options", command->name), (Takes){TAKES_WORDS, names});
}

static void list_for_bash(Arena *arena, const Command *command) {
    (void)arena;
    printf("%s ", command->name);
}

/* ---- zsh: what `_arguments` and `_describe` are given ---- */

static const char *zsh_text(Arena *arena, const char *text) {
    return escaped(arena, escaped(arena, text, "\\[]:", "\\"), "'", "'\\'");
}

static const char *zsh_action(Arena *arena, Takes takes) {
    switch (takes.kind) {
    case TAKES_WORDS: return format_text(arena, "(%s)", spaced(arena, takes.list));
    case TAKES_FILES: return *takes.list ? format_text(arena, "_files -g \"*.(#i)(%s)(-.)\"", takes.list) : "_files";
    case TAKES_FOLDERS: return "_files -/";
    default: return " ";
    }
}

static void describe_for_zsh(Arena *arena, const Command *command) {
    printf("%s) specs=(\n", command->name);
    EACH_OPTION (option, command) {
        printf("    '%s%s%s[%s]", option->repeats ? "*" : "", option->name, option->value && is_long(option) ? "=" : "",
               zsh_text(arena, option->help));
        if (option->value) printf(":%s:%s", zsh_text(arena, option->value), zsh_action(arena, takes_of(option->value)));
        puts("'");
    }
    if (*command->operands) printf("    '*:path:%s'\n", zsh_action(arena, takes_of(command->operands)));
    puts("    ) ;;");
}

static void list_for_zsh(Arena *arena, const Command *command) {
    printf("    '%s:%s'\n", command->name, zsh_text(arena, command->help));
}

/* ---- fish: calls of `complete` ---- */

static const char *fish_arguments(Arena *arena, Takes takes) {
    switch (takes.kind) {
    case TAKES_WORDS: return format_text(arena, " -a '%s'", spaced(arena, takes.list));
    case TAKES_FILES: return format_text(arena, " -a '(__cantrip_files \"%s\")'", takes.list);
    case TAKES_FOLDERS: return " -a '(__fish_complete_directories)'";
    default: return "";
    }
}

static void describe_for_fish(Arena *arena, const Command *command) {
    const char *start = format_text(arena, "complete -c cantrip -n '__cantrip_is_after %s'", command->name);
    if (*command->operands) printf("%s%s\n", start, fish_arguments(arena, takes_of(command->operands)));
    EACH_OPTION (option, command) {
        printf("%s %s %s -d '%s'", start, is_long(option) ? "-l" : "-o", option->name + 1 + is_long(option),
               escaped(arena, option->help, "\\'", "\\"));
        if (option->value) printf(" -x%s", fish_arguments(arena, takes_of(option->value)));
        putchar('\n');
    }
}

static void list_for_fish(Arena *arena, const Command *command) {
    printf("complete -c cantrip -n __cantrip_wants_command -a %s -d '%s'\n", command->name,
           escaped(arena, command->help, "\\'", "\\"));
}

static const struct {
    const char *name;
    void (*print)(Arena *arena, const Command *command);
} PARTS[] = {{"man", describe_for_man},   {"bash", describe_for_bash}, {"bash-list", list_for_bash},
             {"zsh", describe_for_zsh},   {"zsh-list", list_for_zsh},  {"fish", describe_for_fish},
             {"fish-list", list_for_fish}};

int main(int count, char **arguments) {
    for (size_t part = 0; count == 2 && part < COUNT_OF(PARTS); part++) {
        if (!same_text(arguments[1], PARTS[part].name)) continue;
        Arena arena = {0};
        for (size_t i = 0; i < COMMAND_COUNT; i++) PARTS[part].print(&arena, COMMANDS[i]);
        arena_free(&arena);
        return exit_status(STATUS_OK);
    }
    return (int)complain("usage: describe man|SHELL|SHELL-list");
}
