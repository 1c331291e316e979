/* libedit, whose header and ours cannot be included together. */
#ifndef CANTRIP_LINE_EDITOR_H
#define CANTRIP_LINE_EDITOR_H

#include "tools/command.h"

/* The words that `word` could become. `before` is the line up to it. */
typedef Texts Completer(void *user, const char *before, const char *word);

void open_line_editor(Arena *arena, Completer *completer, void *user);

/* NULL at the end, or after Ctrl-C. */
const char *edit_line(Arena *arena, const char *prompt);

/* For the arrow keys, in this session and in later ones. */
void remember_input(const char *input);

#endif
