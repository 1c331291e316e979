/* Finds the call that is being typed. It goes by tokens, as the call is seldom whole. */
#include "compiler/read/reader.h"
#include "insight.h"
#include "parser.h"

#include <string.h>

static const Symbol *find_callee(Arena *arena, const Program *program, const char *name) {
    const Symbol *candidates[] = {map_find(&program->game, name), map_find(&program->library, name),
                                  map_find(&program->library, format_text(arena, "%s { }", name))};
    for (size_t i = 0; i < sizeof candidates / sizeof(Symbol *); i++)
        if (candidates[i] && candidates[i]->signature &&
            (candidates[i]->node->items.count || candidates[i]->kind == SYMBOL_FN))
            return candidates[i];
    return NULL;
}

static bool is_name(const Token *token) { return token->kind == TOKEN_NAME && token->node; }

/* The bracket that is open before token `end`, or NULL. A list's is passed over. */
static const Token *open_bracket(Tokens tokens, const Token *end, bool *is_in_list) {
    int depth = 0;
    for (const Token *token = end; token > tokens.items;) {
        int kind = (--token)->kind;
        if (kind == TOKEN_OPEN_BRACE || kind == TOKEN_CLOSE_BRACE || kind == TOKEN_SEMICOLON) return NULL;
        if (kind == TOKEN_CLOSE_PAREN || kind == TOKEN_CLOSE_BRACKET) depth++;
        if ((kind != TOKEN_OPEN_PAREN && kind != TOKEN_OPEN_BRACKET) || depth-- > 0) continue;
        if (kind == TOKEN_OPEN_PAREN && token > tokens.items && is_name(token - 1)) return token;
        depth = 0;
        *is_in_list = true;
    }
    return NULL;
}

OpenCall find_open_call(Arena *arena, const Program *program, const Source *source, uint32_t offset) {
    Diagnostics unheard = {.arena = arena};
    Tokens all = read_tokens(&unheard, source, NULL), tokens = {0};
    for (uint32_t i = 0; i < all.count && all.items[i].span.start < offset; i++)
        if (all.items[i].kind != TOKEN_BREAK && all.items[i].kind != TOKEN_COMMENT) APPEND(arena, tokens, all.items[i]);
    bool is_in_list = false;
    const Token *end = tokens.count ? tokens.items + tokens.count : NULL,
                *open = end ? open_bracket(tokens, end, &is_in_list) : NULL;
    if (!open) return (OpenCall){0};
    OpenCall call = {find_callee(arena, program, open[-1].node->name), open[-1].span,
                     .is_at_start = !is_in_list && (end - 1 == open || end[-1].kind == TOKEN_COMMA)};
    if (open - 1 > tokens.items && is_name(open - 2) && index_of_word(DECLARATION_WORDS, open[-2].node->name) >= 0 &&
        !memchr(source->text + open[-2].span.end, '\n', call.name.start - open[-2].span.end))
        return (OpenCall){0};
    int depth = 0;
    for (const Token *token = open + 1; token < end; token++) {
        depth += token->kind == TOKEN_OPEN_PAREN || token->kind == TOKEN_OPEN_BRACKET;
        depth -= token->kind == TOKEN_CLOSE_PAREN || token->kind == TOKEN_CLOSE_BRACKET;
        if (!depth && token->kind == TOKEN_COMMA) call.position++, call.argument = NULL;
        if (depth || token->kind != TOKEN_COLON || !is_name(token - 1)) continue;
        call.argument = token[-1].node->name;
        APPEND(arena, call.named, call.argument);
    }
    return call;
}

Parameters open_parameters(Arena *arena, OpenCall call) {
    Parameters open = {0};
    if (!call.callee || !call.is_at_start) return open;
    const Type *signature = call.callee->signature;
    for (uint32_t i = call.position - call.named.count;
         i < call.callee->node->items.count && i < signature->fields.count; i++) {
        bool is_given = false;
        for (uint32_t j = 0; j < call.named.count; j++)
            is_given |= same_text(call.named.items[j], signature->fields.items[i].name);
        if (!is_given) APPEND(arena, open, &signature->fields.items[i]);
    }
    return open;
}
