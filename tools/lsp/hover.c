/* What is shown over a name, a property or a time. */
#include "lsp.h"

#include <string.h>

static const char *markdown_of(Arena *arena, const char *code, const char *comment) {
    Bytes text = {0};
    const char *fence = "```";
    while (strstr(code, fence)) fence = format_text(arena, "%s`", fence);
    if (*code) append_text(arena, &text, "%scantrip\n%s\n%s%s", fence, code, fence, comment ? "\n\n" : "");
    /* A comment's `code` stays code, and the rest of it stays text. */
    for (const char *at = comment; at && *at; at++) {
        size_t quoted = *at == '`' ? strcspn(at + 1, "`\n") : 0;
        bool is_code = quoted && at[quoted + 1] == '`';
        if (!is_code && strchr("\\`*_[]<>#&~|", *at)) append_text(arena, &text, "\\");
        append_bytes(arena, &text, at, is_code ? quoted + 2 : 1);
        if (is_code) at += quoted + 1;
    }
    return text_in(text);
}

json_t *markup_json(const Request *request, const char *code, const char *comment) {
    bool is_rich = request->server->takes_markdown;
    const char *text =
        is_rich ? markdown_of(request->arena, code, comment)
                : format_text(request->arena, "%s%s%s", code, *code && comment ? "\n\n" : "", comment ? comment : "");
    return json_pack("{s:s, s:o}", "kind", is_rich ? "markdown" : "plaintext", "value", text_json(text));
}

static const char *both_units(Arena *arena, ct_time time, double frame_rate) {
    double seconds = (double)time / (double)CT_SECOND;
    return format_text(arena, "%.6gf = %.6gs, at %.6g frames a second", seconds * frame_rate, seconds, frame_rate);
}

static bool is_at(const Request *request, Span span) {
    return span.source == request->source && span.start <= request->offset && request->offset <= span.end;
}

static bool is_plain_time(const Node *node) { return node && node->kind == NODE_TIME && node->op == UNIT_FLICKS; }

static json_t *describe_time(const Request *request, Span *span) {
    for (uint32_t i = 0; i < request->insight->sightings.count; i++) {
        const Sighting *sighting = &request->insight->sightings.items[i];
        if (!is_plain_time(sighting->node) || !is_at(request, sighting->node->span)) continue;
        *span = sighting->node->span;
        return markup_json(request, "", both_units(request->arena, sighting->node->flicks, sighting->frame_rate));
    }
    return NULL;
}

/* In a table or in XML, a property's name lies apart from its values. */
static const char *property_text(Arena *arena, const Node *property) {
    Bytes text = {0};
    append_text(arena, &text, "%s%s%s:", property->name, property->left ? " " : "",
                property->left ? property->left->name : "");
    for (uint32_t i = 0; i < property->items.count; i++)
        append_text(arena, &text, "%s %s", i ? "," : "", shortened(arena, property->items.items[i]->span, 60));
    return text.items;
}

/* The numbers of a skill or a buff are what a designer looks it up for. */
static const char *with_properties(const Request *request, const Symbol *symbol, const char *head) {
    enum { MOST_SHOWN = 12 };
    Bytes text = {0};
    uint32_t count = 0;
    EACH_ITEM (property, symbol->properties)
        if (!symbol->in_library && count++ < MOST_SHOWN)
            append_text(request->arena, &text, "\n  %s%s", property_text(request->arena, property),
                        is_plain_time(property->value) ? format_text(request->arena, " // %s",
                                                                     both_units(request->arena, property->value->flicks,
                                                                                request->program->frame_rate))
                                                       : "");
    return text.count ? format_text(request->arena, "%s {%s\n}", head, text.items) : head;
}

static json_t *describe_mention(const Request *request, const Mention *mention) {
    Arena *arena = request->arena;
    const Symbol *symbol = mention->symbol;
    if (!symbol)
        return markup_json(
            request,
            format_text(arena, "%s: %s", span_text(arena, mention->span), mention->type ? mention->type->name : "?"),
            NULL);
    const char *head = describe_symbol(arena, symbol);
    const Node *value = symbol->kind == SYMBOL_VARIABLE && symbol->node ? symbol->node->value : NULL;
    if (is_plain_time(value))
        head = format_text(arena, "%s // %s", head, both_units(arena, value->flicks, request->program->frame_rate));
    return markup_json(request, with_properties(request, symbol, head), doc_of(symbol));
}

static json_t *describe_property(const Request *request, Span *span) {
    for (SymbolKind kind = 0; kind <= SYMBOL_SCENARIO; kind++)
        for (uint32_t i = 0; i < request->program->declared[kind].count; i++) {
            const Symbol *holder = request->program->declared[kind].items[i];
            EACH_ITEM (property, holder->properties) {
                PropertyInfos known = is_at(request, property->name_span)
                                          ? list_properties(request->program, holder->node->word, false)
                                          : (PropertyInfos){0};
                for (uint32_t j = 0; j < known.count; j++) {
                    if (!same_text(known.items[j].name, property->name)) continue;
                    *span = property->name_span;
                    return markup_json(request, property->name,
                                       format_text(request->arena, "A property of a %s: %s.", holder->node->word,
                                                   known.items[j].type));
                }
            }
        }
    return NULL;
}

json_t *describe_place(const Request *request) {
    const Mention *mention = mention_at(request->insight, request->source, request->offset);
    Span span = mention ? mention->span : (Span){0};
    json_t *text = mention ? describe_mention(request, mention) : describe_time(request, &span);
    if (!text) text = describe_property(request, &span);
    if (!text) return NULL;
    return json_pack("{s:o, s:o}", "contents", text, "range", range_json(span));
}
