/* Lays out the DSL. It works on tokens, so it cannot lose any, and it keeps the line breaks that the author chose. */
#include "page.h"
#include "parser.h"

#include <string.h>

/* A bracket that is open. */
typedef struct Nesting {
    uint32_t inside, outside; /* the indentation of a line in it, and of one that starts by closing it */
    uint32_t statement;       /* that of the statement which it is part of */
    bool is_block, spans_lines;
} Nesting;

typedef struct Line {
    Bytes code;
    const char *comment; /* that ends it, after some code */
    uint32_t width;
} Line;

typedef struct Layout {
    Arena *arena;
    const Source *source;
    Tokens tokens;
    bool *starts_node; /* by offset: this tells `-x` from `a - x`, and `(a)` from `f(a)` */
    bool *spans_lines; /* by token, for each `{` */
    ARRAY(Nesting) open;
    ARRAY(Line) lines;
    const Token *last, *last_code; /* that were written */
    uint32_t indentation, statement;
    uint32_t breaks; /* since the last token */
} Layout;

static void note_starts(const Layout *layout, const Node *node) {
    layout->starts_node[node->span.start] = layout->starts_node[node->name_span.start] = true;
    EACH_CHILD (child, node) note_starts(layout, child);
}

static bool has_break(const Layout *layout, const Token *token) {
    return token->kind == TOKEN_BREAK ||
           (token->kind == TOKEN_COMMENT &&
            memchr(layout->source->text + token->span.start, '\n', token->span.end - token->span.start));
}

static void find_long_blocks(const Layout *layout) {
    ARRAY(uint32_t) open = {0};
    for (uint32_t i = 0, last_break = 0; i < layout->tokens.count; i++) {
        const Token *token = &layout->tokens.items[i];
        if (has_break(layout, token)) last_break = i;
        if (token->kind == TOKEN_OPEN_BRACE) APPEND(layout->arena, open, i);
        if (token->kind != TOKEN_CLOSE_BRACE || !open.count) continue;
        open.count--;
        layout->spans_lines[open.items[open.count]] = last_break > open.items[open.count];
    }
}

static bool opens(int kind) {
    return kind == TOKEN_OPEN_PAREN || kind == TOKEN_OPEN_BRACKET || kind == TOKEN_OPEN_BRACE;
}
static bool closes(int kind) {
    return kind == TOKEN_CLOSE_PAREN || kind == TOKEN_CLOSE_BRACKET || kind == TOKEN_CLOSE_BRACE;
}

static bool needs_space(const Layout *layout, const Token *before, const Token *token) {
    const char *text = layout->source->text;
    switch (token->kind) {
    case TOKEN_COMMA:
    case TOKEN_SEMICOLON:
    case TOKEN_COLON:
    case TOKEN_CLOSE_PAREN:
    case TOKEN_CLOSE_BRACKET:
    case TOKEN_DOT:
    case TOKEN_RANGE: return false;
    case TOKEN_COMMENT: return true;
    default: break;
    }
    switch (before->kind) {
    case TOKEN_OPEN_PAREN:
    case TOKEN_OPEN_BRACKET:
    case TOKEN_DOT: return false;
    case TOKEN_RANGE: return text[token->span.start] == '.';
    case TOKEN_MINUS: return !layout->starts_node[before->span.start];
    default: return token->kind == TOKEN_OPEN_BRACE || !opens(token->kind) || layout->starts_node[token->span.start];
    }
}

static void start_line(Layout *layout, const Token *token) {
    const Nesting *around = &layout->open.items[layout->open.count - 1];
    int before = layout->last_code ? layout->last_code->kind : TOKEN_SEMICOLON;
    bool is_at_edge = !layout->last || opens(layout->last->kind) || closes(token->kind) ||
                      (opens(before) && layout->lines.items[layout->lines.count - 1].comment);
    if (layout->breaks > 1 && !is_at_edge) APPEND(layout->arena, layout->lines, (Line){.width = 0});
    bool continues = around->is_block && continues_line(before);
    layout->indentation = closes(token->kind) ? around->outside : around->inside + (continues ? INDENT : 0);
    if (around->is_block && !continues && token->kind != TOKEN_COMMENT) layout->statement = layout->indentation;
    Line line = {.width = layout->indentation};
    append_text(layout->arena, &line.code, "%*s", (int)layout->indentation, "");
    APPEND(layout->arena, layout->lines, line);
}

static bool ends_line(const Layout *layout, const Token *token) {
    const Token *next = token + 1, *end = layout->tokens.items + layout->tokens.count;
    while (next < end && next->kind == TOKEN_COMMENT && !has_break(layout, next)) next++;
    return next == end || has_break(layout, next);
}

static void nest(Layout *layout, const Token *token, const Line *line) {
    if (closes(token->kind) && layout->open.count > 1)
        layout->statement = layout->open.items[--layout->open.count].statement;
    if (!opens(token->kind)) return;
    bool is_block = token->kind == TOKEN_OPEN_BRACE;
    uint32_t outside = is_block ? layout->statement : layout->indentation;
    APPEND(layout->arena, layout->open,
           (Nesting){is_block || ends_line(layout, token) || line->width > PAGE_WIDTH ? outside + INDENT : line->width,
                     outside, layout->statement, is_block, layout->spans_lines[token - layout->tokens.items]});
}

/* A block that spans lines has its braces apart from what is in it. */
static bool must_break_before(const Layout *layout, const Token *token) {
    if (!layout->open.items[layout->open.count - 1].spans_lines || token->kind == TOKEN_COMMENT) return false;
    return token->kind == TOKEN_CLOSE_BRACE || layout->last_code->kind == TOKEN_OPEN_BRACE;
}

static bool is_idle_semicolon(const Layout *layout, const Token *token) {
    if (token->kind != TOKEN_SEMICOLON) return false;
    const Token *next = token + 1, *end = layout->tokens.items + layout->tokens.count;
    while (next < end && (next->kind == TOKEN_COMMENT || next->kind == TOKEN_BREAK)) next++;
    int before = layout->last_code ? layout->last_code->kind : TOKEN_OPEN_BRACE;
    if (continues_line(before)) return false; /* as after the last comma of an enum */
    return next == end || next->kind == TOKEN_CLOSE_BRACE || next->kind == TOKEN_SEMICOLON ||
           before == TOKEN_OPEN_BRACE || layout->breaks || ends_line(layout, token);
}

static void write_token(Layout *layout, const Token *token) {
    const char *text = layout->source->text + token->span.start;
    size_t size = token->span.end - token->span.start;
    if (token->kind == TOKEN_COMMENT) size = without_last_spaces(text, size);
    bool starts = !layout->last || layout->breaks || must_break_before(layout, token);
    if (starts) start_line(layout, token);
    Line *line = &layout->lines.items[layout->lines.count - 1];
    if (!starts && token->kind == TOKEN_COMMENT && text[1] == '/') {
        line->comment = copy_text(layout->arena, text, size);
    } else {
        bool has_space = !starts && needs_space(layout, layout->last, token);
        append_text(layout->arena, &line->code, "%s%.*s", has_space ? " " : "", (int)size, text);
        line->width += has_space + width_of(text, size);
    }
    nest(layout, token, line);
    layout->last = token;
    layout->breaks = 0;
    if (token->kind != TOKEN_COMMENT) layout->last_code = token;
}

/* The comments that end neighbouring lines start in one column. */
static Bytes join_lines(const Layout *layout) {
    Bytes out = {0};
    append_text(layout->arena, &out, "%s", "");
    for (uint32_t i = 0, column = 0; i < layout->lines.count; i++) {
        const Line *line = &layout->lines.items[i];
        if (!line->comment) column = 0;
        for (uint32_t j = i; (!i || !line[-1].comment) && j < layout->lines.count && layout->lines.items[j].comment;
             j++)
            if (layout->lines.items[j].width > column && layout->lines.items[j].width < PAGE_WIDTH)
                column = layout->lines.items[j].width;
        append_text(layout->arena, &out, "%s%*s%s\n", text_in(line->code),
                    !line->comment         ? 0
                    : column > line->width ? (int)(column - line->width) + 1
                                           : 1,
                    "", line->comment ? line->comment : "");
    }
    return out;
}

static bool is_same_tree(const Node *a, const Node *b) {
    if (!a || !b) return a == b;
    if (a->kind != b->kind || a->op != b->op || child_count(a) != child_count(b) ||
        (a->name && !same_text(a->name, b->name)))
        return false;
    for (uint32_t i = 0; i < child_count(a); i++)
        if (!is_same_tree(child_at(a, i), child_at(b, i))) return false;
    return true;
}

Bytes format_dsl(Diagnostics *diagnostics, const Source *source, const Node *tree) {
    Arena *arena = diagnostics->arena;
    Layout layout = {arena, source, read_tokens(diagnostics, source, NULL), NEW_ARRAY(arena, bool, source->size + 1),
                     .last = NULL};
    layout.spans_lines = NEW_ARRAY(arena, bool, layout.tokens.count);
    note_starts(&layout, tree);
    find_long_blocks(&layout);
    APPEND(arena, layout.open, (Nesting){.is_block = true});
    for (uint32_t i = 0; i < layout.tokens.count; i++) {
        const Token *token = &layout.tokens.items[i];
        if (token->kind == TOKEN_BREAK)
            layout.breaks++;
        else if (!is_idle_semicolon(&layout, token))
            write_token(&layout, token);
    }
    Bytes text = join_lines(&layout);
    Diagnostics unheard = {.arena = arena};
    Source *again = NEW(arena, Source);
    if (!read_source(&unheard, again, text.items, text.count) || !is_same_tree(tree, read_dsl(&unheard, again)) ||
        unheard.errors)
        error_at(diagnostics, (Span){source, 0, 0},
                 "formatting would change what this file means, which is a bug in Cantrip");
    return text;
}
