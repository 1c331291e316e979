/* Gathers lines into whole inputs, from a terminal or a pipe. */
#include "line_editor.h"
#include "repl.h"

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

void open_input(Session *session) {
    session->is_interactive = is_terminal(stdin) && is_terminal(stdout);
    if (!session->is_interactive) return;
    open_line_editor(session->arena, complete_word, session);
    catch_interrupts(true);
    puts("Cantrip " CT_VERSION ". Type `:help` for the commands.");
}

static bool read_more(Session *session) {
    char bytes[1 << 16];
    size_t size = read_input(bytes, sizeof bytes);
    if (size) append_bytes(session->arena, &session->piped, bytes, size);
    return size;
}

/* UTF-16 cannot be cut into lines as it comes, so it is read whole, as a source is. */
static void decode_whole(Session *session) {
    Diagnostics diagnostics = {.arena = session->arena};
    Source source = {.path = "<input>"};
    while (read_more(session)) {
    }
    session->has_failed |= !read_source(&diagnostics, &source, session->piped.items, session->piped.count);
    print_diagnostics(&diagnostics);
    session->piped = (Bytes){0};
    if (!diagnostics.errors) append_text(session->arena, &session->piped, "%s", source.text);
}

static const char *read_from_pipe(Session *session) {
    const Bytes *piped = &session->piped;
    if (!piped->count && read_more(session) && memchr(piped->items, '\0', piped->count)) decode_whole(session);
    if (!session->piped_used && starts_with(text_in(*piped), BYTE_ORDER_MARK))
        session->piped_used = sizeof BYTE_ORDER_MARK - 1;
    uint32_t start = session->piped_used, end = start;
    for (; (end < piped->count || read_more(session)) && piped->items[end] != '\n'; end++)
        if (end > start && piped->items[end - 1] == '\r') break;
    if (start == piped->count) return NULL;
    session->piped_used = end + (end < piped->count && piped->items[end] == '\n');
    return copy_text(session->arena, piped->items + start, end - start);
}

/* NULL at the end, or after Ctrl-C. */
static const char *read_line(Session *session, const char *prompt) {
    const char *unread = session->unread;
    session->unread = NULL;
    fflush(stdout);
    if (unread) return unread;
    if (!session->is_interactive) return read_from_pipe(session);
    take_interrupt();
    return edit_line(session->arena, prompt);
}

static const char *trimmed(Arena *arena, const char *text) {
    size_t length = strlen(text += strspn(text, " \t\r\n"));
    while (length && strchr(" \t\r\n", text[length - 1])) length--;
    return copy_text(arena, text, length);
}

static bool needs_more(const char *text) {
    Arena arena = {0};
    bool does = text[strspn(text, " \t")] != ':' && is_unfinished(&arena, text);
    arena_free(&arena);
    return does;
}

static const char *first_prompt(const Session *session) {
    const Scene *scene = &session->stage->scene;
    if (!session->is_interactive) return "> ";
    return format_text(scene->roster->scratch, "%s%s> ", span_of_time(scene, ct_now(scene->world)),
                       session->pause ? " paused" : "");
}

/* "" if it was blank, or given up. */
static const char *read_lines(Session *session) {
    const char *prompt = first_prompt(session);
    Bytes text = {0};
    do {
        const char *line = read_line(session, prompt);
        if (!line && take_interrupt()) return "";
        if (!line) return text.count ? text.items : NULL;
        /* A command ends an input that was left open, so that its mistake is shown. */
        if (text.count && *line == ':') return session->unread = line, text.items;
        const char *shown = trimmed(session->arena, line);
        if (session->echoes && !session->is_interactive && (*shown || text.count))
            printf("%s%.*s\n", prompt, (int)strcspn(line, "\r"), line);
        append_text(session->arena, &text, "%s\n", line);
        prompt = format_text(session->arena, "%*s", (int)strlen(prompt), ". ");
    } while (needs_more(text.items));
    return text.items;
}

const char *read_whole_input(Session *session) {
    for (const char *input; (input = read_lines(session));) {
        input = trimmed(session->arena, input);
        if (!*input) continue;
        if (session->is_interactive) remember_input(input);
        return input;
    }
    session->is_over = true;
    return NULL;
}
