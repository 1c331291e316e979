/* Finds the call that is being typed. It goes by tokens, as the call is seldom whole. */
#include "compiler/read/reader.h"
#include "lsp.h"
#include "parser.h"

#include <string.h>

static const Symbol *find_callee(const Request *request, const char *name) {
    const Program *program = request->program;
    const Symbol *candidates[] = {map_find(&program->game, name), map_find(&program->library, name),
                                  map_find(&program->library, format_text(request->arena, "%s { }", name))};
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

OpenCall find_open_call(const Request *request, uint32_t offset) {
    Diagnostics unheard = {.arena = request->arena};
    Tokens all = read_tokens(&unheard, request->source, NULL), tokens = {0};
    for (uint32_t i = 0; i < all.count && all.items[i].span.start < offset; i++)
        if (all.items[i].kind != TOKEN_BREAK && all.items[i].kind != TOKEN_COMMENT)
            APPEND(request->arena, tokens, all.items[i]);
    bool is_in_list = false;
    const Token *end = tokens.count ? tokens.items + tokens.count : NULL,
                *open = end ? open_bracket(tokens, end, &is_in_list) : NULL;
    if (!open) return (OpenCall){0};
    OpenCall call = {find_callee(request, open[-1].node->name), open[-1].span,
                     .is_at_start = !is_in_list && (end - 1 == open || end[-1].kind == TOKEN_COMMA)};
    const Mention *mention = mention_at(request->insight, request->source, call.name.start);
    if (mention && mention->declared.source == request->source && mention->declared.start == call.name.start)
        return (OpenCall){0};
    int depth = 0;
    for (const Token *token = open + 1; token < end; token++) {
        depth += token->kind == TOKEN_OPEN_PAREN || token->kind == TOKEN_OPEN_BRACKET;
        depth -= token->kind == TOKEN_CLOSE_PAREN || token->kind == TOKEN_CLOSE_BRACKET;
        if (!depth && token->kind == TOKEN_COMMA) call.position++, call.argument = NULL;
        if (depth || token->kind != TOKEN_COLON || !is_name(token - 1)) continue;
        call.argument = token[-1].node->name;
        APPEND(request->arena, call.named, call.argument);
    }
    return call;
}

static json_t *signature_json(const Request *request, const Symbol *callee, const OpenCall *call) {
    const char *label = describe_symbol(request->arena, callee), *at = strchr(label, '(');
    json_t *parameters = json_array();
    uint32_t count = callee->node->items.count, active = call->named.count ? count : call->position;
    for (uint32_t i = 0; at && i < count && i < callee->signature->fields.count; i++) {
        const Field *field = &callee->signature->fields.items[i];
        const char *text = describe_parameter(request->arena, field), *start = strstr(at, text);
        if (!start) break;
        at = start + strlen(text);
        json_array_append_new(parameters,
                              json_pack("{s:[I, I]}", "label", (json_int_t)count_units(label, (size_t)(start - label)),
                                        (json_int_t)count_units(label, (size_t)(at - label))));
        if (same_text(field->name, call->argument)) active = i;
    }
    return json_pack("{s:o, s:{s:s, s:o}, s:o, s:I}", "label", text_json(label), "documentation", "kind", "markdown",
                     "value", text_json(markdown_of(request->arena, "", doc_of(callee))), "parameters", parameters,
                     "activeParameter", (json_int_t)active);
}

json_t *describe_call(const Request *request) {
    OpenCall call =
        has_extension(request->source->path, ".xml") ? (OpenCall){0} : find_open_call(request, request->offset);
    if (!call.callee) return NULL;
    const Mention *chosen = mention_at(request->insight, request->source, call.name.start);
    json_t *signatures = json_array();
    size_t active = 0;
    for (const Symbol *overload = call.callee; overload; overload = overload->next) {
        if (chosen && chosen->symbol == overload) active = json_array_size(signatures);
        json_array_append_new(signatures, signature_json(request, overload, &call));
    }
    return json_pack("{s:o, s:I, s:O}", "signatures", signatures, "activeSignature", (json_int_t)active,
                     "activeParameter", json_object_get(json_array_get(signatures, active), "activeParameter"));
}
