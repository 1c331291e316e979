/* Reads the DSL: decides what line breaks and soft keywords mean, drives the parser, and words its errors. */
#include "parser.h"

#include <string.h>

bool continues_line(int kind) {
    return (kind >= TOKEN_PLUS && kind <= TOKEN_AT_LEAST) || (kind >= TOKEN_COLON && kind <= TOKEN_ARROW) ||
           kind == TOKEN_AND || kind == TOKEN_OR || kind == TOKEN_NOT || kind == TOKEN_IN || kind == TOKEN_WHEN;
}

static bool is_word(const Token *token, const char *word) {
    return token->kind == TOKEN_NAME && token->node && same_text(token->node->name, word);
}

static bool starts_expression(int kind) {
    return (kind >= TOKEN_NAME && kind <= TOKEN_STRING) || kind == TOKEN_OPEN_PAREN || kind == TOKEN_MINUS;
}

/* `whenever[0] = 1` assigns to a list, so a `[` starts a condition only after a space. */
static bool starts_condition(const Token *token) {
    return starts_expression(token->kind) || token->kind == TOKEN_NOT || token->kind == TOKEN_TRUE ||
           token->kind == TOKEN_FALSE || (token->kind == TOKEN_OPEN_BRACKET && token->span.start > token[-1].span.end);
}

static bool ends_statement(int kind) {
    return kind == TOKEN_START_FILE || kind == TOKEN_BREAK || kind == TOKEN_SEMICOLON || kind == TOKEN_OPEN_BRACE;
}

static void find_soft_keywords(const Reader *reader) {
    bool in_modify = false;
    for (uint32_t i = 1; i + 1 < reader->tokens.count; i++) {
        Token *token = &reader->tokens.items[i];
        const Token *before = token - 1;
        if (token->kind == TOKEN_MODIFY || token->kind == TOKEN_BREAK || token->kind == TOKEN_SEMICOLON)
            in_modify = token->kind == TOKEN_MODIFY;
        bool after_operator =
            (before->kind >= TOKEN_ASSIGN && before->kind <= TOKEN_DIVIDE_ASSIGN) || is_word(before, "increase");
        if (in_modify && after_operator && is_word(token, "live") && starts_expression(token[1].kind))
            token->kind = TOKEN_LIVE;
        if ((before->kind == TOKEN_WAIT || before->kind == TOKEN_HOLD) && is_word(token, "until"))
            token->kind = TOKEN_UNTIL;
        bool after_time = before->kind == TOKEN_TIME || before->kind == TOKEN_CLOSE_PAREN;
        if (after_time && is_word(token, "hold") && (token[1].kind == TOKEN_NAME || token[1].kind == TOKEN_OPEN_BRACE))
            token->kind = TOKEN_HOLD;
        if (ends_statement(before->kind) && is_word(token, "whenever") && starts_condition(token + 1))
            token->kind = TOKEN_WHENEVER;
    }
}

static bool is_else_if(const Token *token) { return is_word(token, "elif") || is_word(token, "elseif"); }

/* Whether a token after a `}` starts the next statement, as in `state a { } state b { }`. */
static bool starts_anew(const Token *token) {
    return (token->kind == TOKEN_NAME && !is_else_if(token)) || token->kind == TOKEN_ON || token->kind == TOKEN_EVERY ||
           token->kind == TOKEN_PULSE;
}

/* Drops the line breaks that end no statement, and adds those that a `}` stands for. */
static void join_lines(Reader *reader) {
    const Token *tokens = reader->tokens.items;
    uint32_t count = reader->tokens.count, braces = 0, kept = 1, open = 0;
    for (uint32_t i = 1; i < count; i++) braces += tokens[i - 1].kind == TOKEN_CLOSE_BRACE && starts_anew(&tokens[i]);
    Token *joined = braces ? NEW_ARRAY(reader->scratch, Token, count + braces) : reader->tokens.items;
    joined[0] = tokens[0];
    for (uint32_t i = 1; i < count; i++) {
        int kind = tokens[i].kind, before = joined[kept - 1].kind;
        if (kind == TOKEN_OPEN_PAREN || kind == TOKEN_OPEN_BRACKET) open++;
        if ((kind == TOKEN_CLOSE_PAREN || kind == TOKEN_CLOSE_BRACKET) && open) open--;
        /* A block is never an expression, so a brace shows that any `(` still open was a slip. */
        if (kind == TOKEN_OPEN_BRACE || kind == TOKEN_CLOSE_BRACE) open = 0;
        if (kind == TOKEN_BREAK && (open || reader->offsets || before == TOKEN_BREAK || continues_line(before)))
            continue;
        if ((kind == TOKEN_OPEN_BRACE || kind == TOKEN_ELSE) && before == TOKEN_BREAK) kept--;
        if (braces && !reader->offsets && before == TOKEN_CLOSE_BRACE && starts_anew(&tokens[i]))
            joined[kept++] = (Token){.kind = TOKEN_SEMICOLON, .span = tokens[i].span};
        joined[kept++] = tokens[i];
    }
    reader->tokens.items = joined;
    reader->tokens.count = reader->tokens.capacity = kept;
}

static size_t indentation(Span span) {
    const Source *source = span.source;
    return strspn(source->text + source->line_starts.items[position_of(source, span.start).line - 1], " \t");
}

typedef struct Pair {
    Span open, close;
} Pair;

/* A missing `}` makes the next one close the wrong block, which shows in how the two are indented. */
static Span likeliest_unclosed(const Pair *pairs, uint32_t count, Span outermost) {
    for (uint32_t i = 0; i < count; i++)
        if (pairs[i].open.start > outermost.start && indentation(pairs[i].close) < indentation(pairs[i].open))
            return pairs[i].open;
    return outermost;
}

static bool braces_match(Reader *reader) {
    ARRAY(Span) open = {0};
    ARRAY(Pair) pairs = {0};
    for (uint32_t i = 0; i < reader->tokens.count; i++) {
        const Token *token = &reader->tokens.items[i];
        if (token->kind == TOKEN_OPEN_BRACE) APPEND(reader->scratch, open, token->span);
        if (token->kind != TOKEN_CLOSE_BRACE) continue;
        if (!open.count) {
            error_at(reader->diagnostics, token->span, "this `}` closes nothing");
            return false;
        }
        open.count--;
        if (token[-1].kind == TOKEN_BREAK) APPEND(reader->scratch, pairs, (Pair){open.items[open.count], token->span});
    }
    if (open.count)
        error_at(reader->diagnostics, likeliest_unclosed(pairs.items, pairs.count, open.items[open.count - 1]),
                 "this `{` is never closed");
    return !open.count;
}

static bool starts_line(const Token *token) { return token[-1].kind == TOKEN_BREAK; }

/* Closes what is left open where the indentation says that it was meant to end, and drops a `}` too many. */
static void mend_braces(Reader *reader) {
    Tokens mended = {0};
    ARRAY(size_t) open = {0};
    int64_t missing = 0;
    for (uint32_t i = 0; i < reader->tokens.count; i++)
        missing +=
            (reader->tokens.items[i].kind == TOKEN_OPEN_BRACE) - (reader->tokens.items[i].kind == TOKEN_CLOSE_BRACE);
    for (uint32_t i = 0; i < reader->tokens.count; i++) {
        const Token *token = &reader->tokens.items[i];
        bool closes = token->kind == TOKEN_CLOSE_BRACE;
        while (open.count &&
               (token->kind == TOKEN_END || (missing > 0 && starts_line(token) &&
                                             indentation(token->span) + !!closes <= open.items[open.count - 1]))) {
            Span at = {token->span.source, token->span.start, token->span.start};
            APPEND(reader->scratch, mended, (Token){TOKEN_CLOSE_BRACE, at, NULL});
            APPEND(reader->scratch, mended, (Token){TOKEN_BREAK, at, NULL});
            open.count--, missing--;
        }
        if (closes && !open.count) continue;
        open.count -= closes;
        if (token->kind == TOKEN_OPEN_BRACE) APPEND(reader->scratch, open, indentation(token->span));
        APPEND(reader->scratch, mended, *token);
    }
    reader->tokens = mended;
}

int cantrip_parselex(CANTRIP_PARSESTYPE *value, Span *span, Reader *reader) {
    const Token *token = &reader->tokens.items[reader->next];
    if (token->kind != TOKEN_END) reader->next++;
    reader->last = token;
    value->TOKEN_NAME = token->node;
    *span = token->span;
    return token->kind;
}

void cantrip_parseerror(const Span *span, Reader *reader, const char *message) {
    (void)message; /* syntax errors go elsewhere, so this is the parser's stack running out */
    error_at(reader->diagnostics, *span, "this is nested more than %d deep", MAX_TREE_DEPTH);
}

static bool is_expected(const char *const *expected, int count, const char *name) {
    for (int i = 0; i < count; i++)
        if (same_text(expected[i], name)) return true;
    return false;
}

static const char *describe_expected(Arena *arena, const char *const *expected, int count) {
    if (count && count <= 3) {
        const char *text = expected[0];
        for (int i = 1; i < count; i++) text = format_text(arena, "%s or %s", text, expected[i]);
        return text;
    }
    if (is_expected(expected, count, "`if`")) return "a statement";
    if (is_expected(expected, count, "`true`")) return "a value";
    if (is_expected(expected, count, "`)`")) return is_expected(expected, count, "`,`") ? "`,` or `)`" : "`)`";
    if (is_expected(expected, count, "`]`")) return "`]`";
    if (is_expected(expected, count, "a line break")) return "the end of the statement";
    if (is_expected(expected, count, "`+=`")) return "`+=`, `-=`, `increase`, `*=`, `/=` or `=`";
    if (is_expected(expected, count, "`hold`"))
        return is_expected(expected, count, "`..`") ? "a call, `..` or `{`" : "a call or `{`";
    return is_expected(expected, count, "`{`") ? "`{`" : "an operator or the end";
}

static const Token *start_of_statement(const Token *token) {
    while (token[-1].kind != TOKEN_START_EXPRESSIONS && !ends_statement(token[-1].kind)) token--;
    return token;
}

/* What to write in place of a habit from another language, or NULL. */
static const char *advice_on_habit(const Token *token, const Token *first) {
    const Token *before = token - 1;
    switch (token->kind) {
    case TOKEN_IF: return before->kind == TOKEN_CLOSE_PAREN ? "a statement's condition follows `when`" : NULL;
    case TOKEN_FOR:
        return before->kind == TOKEN_WAIT ? "write `wait 3s`, `wait until condition` or `wait event name`" : NULL;
    case TOKEN_WAIT: return is_word(first, "node") ? "the node that waits is `delay(1s)`" : NULL;
    case TOKEN_IS: return "compare with `==`, and ask about a state with `stunned in foe.states`";
    case TOKEN_NOT: return token[1].kind == TOKEN_IN ? "write `not a in b`" : NULL;
    case TOKEN_MINUS:
        return before == first && first->kind == TOKEN_TIME ? "a clip's times are written `0f..9f`" : NULL;
    case TOKEN_OPEN_PAREN:
        if (before->kind == TOKEN_FOR) return "write `for i in 0..3 { ... }`";
        return before > first && before[-1].kind == TOKEN_DOT ? "there are no methods: write `f(a, b)` for `a.f(b)`"
                                                              : NULL;
    case TOKEN_COLON:
        if (is_word(first, "fn") && before->kind == TOKEN_CLOSE_PAREN) return "a fn's result follows `->`";
        return before > first && before[-1].kind == TOKEN_COMMA ? "put a `;` or a line break between properties" : NULL;
    default: return is_else_if(token) ? "write `else if`" : NULL;
    }
}

static void advise(Reader *reader, const Token *token, const char *const *expected, int count) {
    static const char *const UNITS[] = {"s", "ms", "f", NULL};
    const Token *before = token - 1, *first = start_of_statement(token);
    Diagnostics *diagnostics = reader->diagnostics;
    const char *text = span_text(reader->arena, token->span), *habit = advice_on_habit(token, first);
    bool compares = token->kind >= TOKEN_EQUAL && token->kind <= TOKEN_AT_LEAST;
    if (habit)
        hint(diagnostics, "%s", habit);
    else if (token->kind == TOKEN_ASSIGN && is_expected(expected, count, "`==`"))
        hint(diagnostics, is_expected(expected, count, "`,`") ? "name an argument with `:`, and compare with `==`"
                                                              : "compare with `==`");
    else if (before->kind == TOKEN_NUMBER && token->kind == TOKEN_NAME && index_of_word(UNITS, text) >= 0)
        hint(diagnostics, "did you mean `%s%s`?", before->node->name, text);
    else if (compares && is_expected(expected, count, "`and`"))
        hint(diagnostics, "join two comparisons with `and`");
    else if (first < token && first->kind == TOKEN_TIME && !reader->offsets && !is_expected(expected, count, "`)`"))
        hint(diagnostics, "after its time comes a call or a block: `6f sound(\"hit\")`, `6f { ... }`");
    else if (token->kind >= TOKEN_AND && token->kind <= TOKEN_WITH && is_expected(expected, count, "a name"))
        hint(diagnostics, "`%s` is a reserved word", text);
    else if (before->kind != TOKEN_NAME || !starts_expression(token->kind) || !is_expected(expected, count, "`:`"))
        return;
    else if (before == first)
        hint(diagnostics, "a property is `%s: ...`, and a call is `%s(...)`", before->node->name, before->node->name);
    else
        hint(diagnostics, "is `%s` missing before it?", is_word(first, "cost") ? ":" : "=");
}

void report_unexpected(Reader *reader, const char *found, const char *const *expected, int count) {
    const Token *token = reader->last;
    const char *wanted = describe_expected(reader->arena, expected, count);
    Span span = token->span;
    const Token *before = token - 1;
    if (token->kind == TOKEN_WAIT && before->kind == TOKEN_TIME && start_of_statement(token)->kind == TOKEN_TIME) {
        error_at(reader->diagnostics, span, "a timeline cannot `wait`, as everything on it has its own time");
        hint(reader->diagnostics, "give what comes next a later time, or put what waits in a `branch { ... }`");
        return;
    }
    /* What is missing at the end of a line belongs there, not at whatever the next line starts with. */
    bool far = token > reader->tokens.items + 1 && strchr(wanted, ')') &&
               memchr(span.source->text + before->span.end, '\n', span.start - before->span.end);
    if (far) span = (Span){span.source, before->span.end, before->span.end};
    if (token->node) found = format_text(reader->arena, "`%.60s`", span_text(reader->arena, token->span));
    if (far)
        error_at(reader->diagnostics, span, "expected %s", wanted);
    else
        error_at(reader->diagnostics, span, "expected %s, but found %s", wanted, found);
    if (!far) advise(reader, token, expected, count);
}

static Node *parse(Reader *reader, int start, uint32_t size) {
    Arena scratch = {0};
    reader->scratch = &scratch;
    add_token(reader, start);
    scan(reader, size);
    reader->start = reader->end = size;
    add_token(reader, TOKEN_END);
    join_lines(reader);
    find_soft_keywords(reader);
    if (!reader->is_garbled && (reader->offsets || braces_match(reader))) {
        cantrip_parseparse(reader);
    } else if (reader->mends) { /* what the parser would say of a guess would only mislead */
        Diagnostics *heard = reader->diagnostics, unheard = {.arena = reader->arena};
        reader->diagnostics = &unheard;
        mend_braces(reader);
        cantrip_parseparse(reader);
        reader->diagnostics = heard;
    }
    Node *block = new_node(reader->arena, NODE_BLOCK, reader->tokens.items[0].span);
    block->items = reader->result;
    block->lacks_tables = !reader->has_table;
    if (!is_shallow(reader->diagnostics, block)) block->items.count = 0;
    arena_free(&scratch);
    reader->scratch = NULL;
    return block;
}

Node *read_dsl(Diagnostics *diagnostics, const Source *source) {
    Reader reader = {.arena = diagnostics->arena, .diagnostics = diagnostics, .source = source, .text = source->text};
    return parse(&reader, TOKEN_START_FILE, source->size);
}

Node *read_broken_dsl(Diagnostics *diagnostics, const Source *source) {
    Reader reader = {
        .arena = diagnostics->arena, .diagnostics = diagnostics, .source = source, .text = source->text, .mends = true};
    return parse(&reader, TOKEN_START_FILE, source->size);
}

Tokens read_tokens(Diagnostics *diagnostics, const Source *source, const Node *text) {
    Reader reader = {.arena = diagnostics->arena,
                     .scratch = diagnostics->arena,
                     .diagnostics = diagnostics,
                     .source = source,
                     .text = text ? text->name : source->text,
                     .offsets = text ? text->offsets : NULL,
                     .keeps_comments = true};
    scan(&reader, (uint32_t)strlen(reader.text));
    return reader.tokens;
}

Node *read_as_expression(Diagnostics *diagnostics, const Source *source) {
    uint32_t *offsets = NEW_ARRAY(diagnostics->arena, uint32_t, source->size + 1);
    for (uint32_t i = 0; i <= source->size; i++) offsets[i] = i;
    return read_expression(diagnostics,
                           &(Node){.span = {source, 0, source->size}, .name = source->text, .offsets = offsets});
}

Nodes read_expressions(Diagnostics *diagnostics, const Node *text) {
    Reader reader = {.arena = diagnostics->arena,
                     .diagnostics = diagnostics,
                     .source = text->span.source,
                     .text = text->name,
                     .offsets = text->offsets};
    return parse(&reader, TOKEN_START_EXPRESSIONS, (uint32_t)strlen(text->name))->items;
}

Node *read_expression(Diagnostics *diagnostics, const Node *text) {
    Nodes nodes = read_expressions(diagnostics, text);
    if (nodes.count > 1) {
        error_at(diagnostics, nodes.items[1]->span, "expected one value here");
        hint(diagnostics, "a list is written `[a, b]`");
    }
    return nodes.count == 1 ? nodes.items[0] : NULL;
}

bool is_unfinished(Arena *arena, const char *text) {
    Diagnostics unheard = {.arena = arena};
    Source source = {.path = ""};
    if (!read_source(&unheard, &source, text, strlen(text))) return false;
    Reader reader = {.arena = arena, .scratch = arena, .diagnostics = &unheard, .source = &source, .text = source.text};
    scan(&reader, source.size);
    int depth = 0, last = TOKEN_BREAK;
    for (uint32_t i = 0; i < reader.tokens.count && depth >= 0; i++) {
        int kind = reader.tokens.items[i].kind;
        depth += kind == TOKEN_OPEN_PAREN || kind == TOKEN_OPEN_BRACKET || kind == TOKEN_OPEN_BRACE;
        depth -= kind == TOKEN_CLOSE_PAREN || kind == TOKEN_CLOSE_BRACKET || kind == TOKEN_CLOSE_BRACE;
        if (kind != TOKEN_BREAK) last = kind;
    }
    const Diagnostic *problem = unheard.list.items;
    if (unheard.errors) return unheard.errors == 1 && starts_with(source.text + problem->span.start, "/*");
    return depth > 0 || continues_line(last) || (last == TOKEN_BREAK && starts_with(text + strspn(text, " \t"), "///"));
}
