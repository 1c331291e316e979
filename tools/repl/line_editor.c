#include "line_editor.h"

#include <editline/readline.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

enum { KEPT_INPUTS = 1000 };

/* libedit's callbacks take no argument of ours. */
static struct {
    Completer *complete;
    void *user;
    Texts matches;
    const char *history_path;
} editor;

static char *next_match(const char *word, int count) {
    (void)word;
    return (uint32_t)count < editor.matches.count ? duplicate_or_exit(editor.matches.items[count]) : NULL;
}

static char **complete(const char *word, int start, int end) {
    Arena arena = {0};
    size_t length = 0;
    (void)end;
    /* `start` counts characters in some releases, and bytes in others. */
    for (int left = start; rl_line_buffer[length] && (left || (rl_line_buffer[length] & 0xc0) == 0x80); length++)
        left -= (rl_line_buffer[length] & 0xc0) != 0x80;
    if (!starts_with(rl_line_buffer + length, word) && (size_t)start < length) length = (size_t)start;
    editor.matches = editor.complete(editor.user, copy_text(&arena, rl_line_buffer, length), word);
    arena_free(&arena);
    rl_attempted_completion_over = 1;
    rl_completion_append_character = '\0';
    return rl_completion_matches(word, next_match);
}

void open_line_editor(Arena *arena, Completer *completer, void *user) {
    static char breaks[] = " \t\n\"()[]{},;:=+-*<>";
    /* Sources are UTF-8, whatever the user's locale. */
    if (!setlocale(LC_CTYPE, "") || MB_CUR_MAX == 1) setlocale(LC_CTYPE, "C.UTF-8");
    editor.complete = completer;
    editor.user = user;
    rl_readline_name = "cantrip";
    rl_attempted_completion_function = complete;
    rl_basic_word_break_characters = rl_completer_word_break_characters = breaks;
    using_history();
    stifle_history(KEPT_INPUTS);
    const char *home = getenv("HOME");
    if (home) read_history(editor.history_path = join_path(arena, home, ".cantrip_history"));
}

const char *edit_line(Arena *arena, const char *prompt) {
    char *typed = readline(prompt);
    const char *line = typed ? copy_text(arena, typed, strlen(typed)) : NULL;
    if (!typed) putchar('\n');
    free(typed);
    return line;
}

void remember_input(const char *input) {
    add_history(input);
    if (editor.history_path) write_history(editor.history_path);
}
