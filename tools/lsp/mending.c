/* Makes half-typed text parse, with a name where the cursor is. */
#include "compiler/read/reader.h"
#include "lsp.h"
#include "parser.h"

const char CURSOR[] = "at_the_cursor__";

static const char *missing_brackets(Arena *arena, Span word) {
    Tokens tokens = read_tokens(&(Diagnostics){.arena = arena}, word.source, NULL);
    Bytes open = {0}, missing = {0};
    int balance = 0;
    for (const Token *token = tokens.items; token && token < tokens.items + tokens.count; token++) {
        bool opens = token->kind == TOKEN_OPEN_PAREN || token->kind == TOKEN_OPEN_BRACKET;
        bool closes = token->kind == TOKEN_CLOSE_PAREN || token->kind == TOKEN_CLOSE_BRACKET;
        balance += opens - closes;
        if (token->span.start >= word.start) continue;
        if (opens) append_text(arena, &open, token->kind == TOKEN_OPEN_PAREN ? ")" : "]");
        if (closes && open.count) open.count--;
    }
    for (; balance > 0 && open.count; balance--) append_bytes(arena, &missing, &open.items[--open.count], 1);
    return text_in(missing);
}

static bool find_cursor(Arena *arena, Node *node, Nodes *around) {
    APPEND(arena, *around, node);
    if (same_text(node->name, CURSOR) || same_text(node->word, CURSOR)) return true;
    EACH_CHILD (child, node)
        if (find_cursor(arena, child, around)) return true;
    around->count--;
    return false;
}

/* A statement that is being typed may lack its end, so each likely one is tried. */
Bytes mend_text(Arena *arena, Span word, Nodes *found) {
    static const char *const ENDS[] = {"", " { }", " += 0", ": 0", " other", "\n"};
    const char *text = word.source->text, *brackets = missing_brackets(arena, word);
    uint32_t end = word.end, fewest = UINT32_MAX;
    Bytes best = {0};
    while (is_word_byte(text[end])) end++;
    for (size_t i = 0; i < COUNT_OF(ENDS) && fewest; i++) {
        Diagnostics diagnostics = {.arena = arena};
        Source *source = NEW(arena, Source);
        Bytes tried = {0};
        Nodes around = {0};
        append_text(arena, &tried, "%.*s%s%s%s%s", (int)word.start, text, CURSOR, brackets, ENDS[i], text + end);
        source->path = word.source->path;
        read_source(&diagnostics, source, tried.items, tried.count);
        uint32_t flaws =
            find_cursor(arena, read_broken_dsl(&diagnostics, source), &around) ? diagnostics.errors : UINT32_MAX - 1;
        if (flaws < fewest) best = tried, fewest = flaws, *found = around;
    }
    return best;
}

bool is_in_prose(Arena *arena, Span word) {
    Tokens tokens = read_tokens(&(Diagnostics){.arena = arena}, word.source, NULL);
    uint32_t offset = word.end;
    const char *text = word.source->text;
    for (const Token *token = tokens.items; token && token < tokens.items + tokens.count; token++) {
        Span span = token->span;
        bool is_closed = span.end - span.start > 1 &&
                         (text[span.start] == '"' ? text[span.end - 1] == '"' : text[span.start + 1] == '*');
        bool is_number = token->kind == TOKEN_NUMBER || token->kind == TOKEN_TIME;
        if (span.start < offset && (token->kind == TOKEN_COMMENT || token->kind == TOKEN_STRING || is_number) &&
            offset + is_closed <= span.end)
            return true;
    }
    return false;
}
