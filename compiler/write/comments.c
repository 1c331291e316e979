/* Turns comments into those of the other notation, in a way that can be undone.
 *
 * XML forbids `--` in a comment, so there each gap between two dashes has one more space. A line comment gains a space
 * at its end. A block comment keeps its stars where it would otherwise come back as another kind. */
#include "page.h"
#include "parser.h"

#include <string.h>

static const char *shift_dashes(Arena *arena, const char *text, size_t size, bool widens) {
    Bytes out = {0};
    for (size_t at = 0; at < size; at++) {
        append_bytes(arena, &out, text + at, 1);
        size_t gap = text[at] == '-' ? strspn(text + at + 1, " ") : 0;
        if (text[at] != '-' || at + gap + 1 >= size || text[at + gap + 1] != '-') continue;
        if (widens)
            append_bytes(arena, &out, " ", 1);
        else
            at += gap > 0;
    }
    return text_in(out);
}

size_t without_last_spaces(const char *text, size_t size) {
    while (size && (text[size - 1] == ' ' || text[size - 1] == '\t')) size--;
    return size;
}

void translate_dsl_comments(Page *page) {
    Tokens tokens = read_tokens(page->diagnostics, page->source, NULL);
    for (uint32_t i = 0; i < tokens.count; i++) {
        Span span = tokens.items[i].span;
        if (tokens.items[i].kind != TOKEN_COMMENT) continue;
        const char *text = page->source->text + span.start;
        size_t size = span.end - span.start;
        bool is_line = text[1] == '/';
        bool is_bare = !is_line && memchr(text, '\n', size) && !strchr("/*", text[2]) && text[size - 3] != '-';
        const char *inside = is_line   ? shift_dashes(page->arena, text + 2, without_last_spaces(text, size) - 2, true)
                             : is_bare ? shift_dashes(page->arena, text + 2, size - 4, true)
                                       : shift_dashes(page->arena, text + 1, size - 2, true);
        const char *comment = format_text(page->arena, "<!--%s%s-->", inside, is_line ? " " : "");
        APPEND(page->arena, page->comments, (Comment){span.start, comment});
    }
}

static const char *as_line_comments(Arena *arena, const char *text, const char *opening) {
    Bytes out = {0};
    for (size_t length;; text += length + 1) {
        length = strcspn(text, "\n");
        size_t margin = out.count ? strspn(text, " \t") : 0;
        append_text(arena, &out, "%s%s%s%.*s", out.count ? "\n" : "", opening, out.count && length > margin ? " " : "",
                    (int)without_last_spaces(text + margin, length - margin), text + margin);
        if (!text[length]) return out.items;
    }
}

static const char *as_dsl_comment(Arena *arena, const char *text) {
    size_t size = strlen(text);
    const char *end = size > 1 ? strstr(text + 1, "*/") : NULL;
    if (size > 1 && text[0] == '*' && text[size - 1] == '*' && !end) return format_text(arena, "/%s/", text);
    if (text[0] == '/' && text[1] != '/') return as_line_comments(arena, text + 1, "///");
    if (strchr(text, '\n') && !strstr(text, "*/")) return format_text(arena, "/*%s*/", text);
    return as_line_comments(arena, text, "//");
}

/* An attribute's expression may have comments of its own. */
static void add_from_attributes(Page *page, const Element *element) {
    for (uint32_t index = 0; index < element->attributes.count; index++) {
        const Attribute *attribute = &element->attributes.items[index];
        const Node *inner = unbraced(page->arena, attribute->text), *text = inner ? inner : attribute->text;
        bool may_be_text = same_text(attribute->name, "name") || same_text(element->name, "table");
        if (!strchr(text->name, '/') ||
            (!inner && (may_be_text || reading_at(page, text, READ_AS_EXPRESSION) == READ_AS_STRING)))
            continue;
        Diagnostics unheard = {.arena = page->arena};
        Tokens tokens =
            read_expressions(&unheard, text).count ? read_tokens(&unheard, page->source, text) : (Tokens){0};
        for (uint32_t i = 0, at = 0; i < tokens.count; i++) {
            Span span = tokens.items[i].span;
            if (tokens.items[i].kind != TOKEN_COMMENT) continue;
            while (text->offsets[at] < span.start) at++;
            uint32_t first = at;
            while (text->name[at] && text->offsets[at] < span.end) at++;
            APPEND(page->arena, page->comments,
                   (Comment){span.start, copy_text(page->arena, text->name + first, at - first)});
        }
    }
}

static void add_markup_comments(Page *page, uint32_t before, uint32_t *next) {
    for (; *next < page->markups.count && page->markups.items[*next].start < before; ++*next) {
        Markup markup = page->markups.items[*next];
        if (markup.kind != MARKUP_COMMENT) continue;
        const char *text =
            shift_dashes(page->arena, page->source->text + markup.start + 4, markup.end - markup.start - 7, false);
        APPEND(page->arena, page->comments, (Comment){markup.start, as_dsl_comment(page->arena, text)});
    }
}

static void add_comments_of(Page *page, const Element *element, uint32_t *next) {
    add_markup_comments(page, element->span.start, next);
    add_from_attributes(page, element);
    for (uint32_t i = 0; i < element->children.count; i++) add_comments_of(page, element->children.items[i], next);
}

void translate_xml_comments(Page *page) {
    uint32_t next = 0;
    add_comments_of(page, read_xml_document(page->diagnostics, page->source), &next);
    add_markup_comments(page, UINT32_MAX, &next);
}
