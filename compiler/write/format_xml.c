/* Lays out XML. Like the DSL's formatter, it changes only white space, and keeps the line breaks that the author chose.
 */
#include "page.h"

#include <string.h>

static const char SPACE[] = " \t\n";

static uint32_t count_breaks(const char *text, size_t size) {
    uint32_t breaks = 0;
    for (size_t i = 0; i < size; i++) breaks += text[i] == '\n';
    return breaks;
}

/* Attributes on further lines stand under the first. */
static void put_tag(Page *page, Markup tag) {
    const char *at = page->source->text + tag.start, *end = page->source->text + tag.end;
    size_t length = 2 + strcspn(at + 2, " \t\n/>");
    put(page, "%.*s", (int)length, at);
    uint32_t column = page->out.count - page->line_start < PAGE_WIDTH
                          ? width_of(page->out.items + page->line_start, page->out.count - page->line_start) + 1
                          : page->depth * INDENT + 2 * INDENT;
    bool is_first = true;
    for (at += length; at += length = strspn(at, SPACE), at < end && *at != '/' && *at != '>'; is_first = false) {
        if (!is_first && count_breaks(at - length, length)) put(page, "\n%*s", (int)column - 1, "");
        const char *quote = at + strcspn(at, "\"'"), *close = strchr(quote + 1, *quote);
        put(page, " %.*s=%.*s", (int)strcspn(at, "= \t\n"), at, (int)(close + 1 - quote), quote);
        at = close + 1;
    }
    put(page, tag.kind == MARKUP_EMPTY ? "/>" : ">");
}

static bool spans_lines(const Page *page, const Markup *tag) {
    const Markup *other = &page->markups.items[tag->partner], *open = other < tag ? other : tag,
                 *close = other < tag ? tag : other;
    for (const Markup *at = open; at < close; at++)
        if (memchr(page->source->text + at->end, '\n', at[1].start - at->end)) return true;
    return false;
}

Bytes format_xml(Arena *arena, const Source *source) {
    Page page = {.arena = arena, .source = source, .markups = list_markup(arena, source)};
    for (uint32_t i = 0; i < page.markups.count; i++) {
        const Markup *markup = &page.markups.items[i], *before = &page.markups.items[i ? i - 1 : 0];
        uint32_t breaks = i ? count_breaks(source->text + before->end, markup->start - before->end) : 1;
        bool is_tag = markup->kind <= MARKUP_EMPTY;
        if (!breaks && is_tag)
            breaks = (before->kind == MARKUP_OPEN && spans_lines(&page, before)) ||
                     (markup->kind == MARKUP_CLOSE && spans_lines(&page, markup));
        page.depth -= markup->kind == MARKUP_CLOSE;
        if (breaks > 1 && before->kind != MARKUP_OPEN && markup->kind != MARKUP_CLOSE) put(&page, "\n");
        if (breaks)
            break_line(&page);
        else if (!is_tag)
            put(&page, " ");
        if (is_tag)
            put_tag(&page, *markup);
        else
            put(&page, "%.*s", (int)(markup->end - markup->start), source->text + markup->start);
        page.depth += markup->kind == MARKUP_OPEN;
    }
    put(&page, "\n");
    return page.out;
}
