/* Finds where each tag and comment of an XML file lies, which its parser does not tell. */
#include "xml_document.h"

#include <string.h>

static const char *end_of_tag(const char *at) {
    while (*(at += strcspn(at, "\"'>")) && *at != '>') {
        const char *close = strchr(at + 1, *at);
        at = close ? close + 1 : at + strlen(at);
    }
    return at + (*at != '\0');
}

static Markup read_markup(const char *text, const char *at) {
    static const char *const ENCLOSED[][2] = {{"<!--", "-->"}, {"<?", "?>"}, {"<![CDATA[", "]]>"}};
    Markup markup = {.start = (uint32_t)(at - text)};
    for (size_t i = 0; i < COUNT_OF(ENCLOSED); i++) {
        const char *close =
            starts_with(at, ENCLOSED[i][0]) ? strstr(at + strlen(ENCLOSED[i][0]), ENCLOSED[i][1]) : NULL;
        if (!close) continue;
        markup.kind = i ? MARKUP_OTHER : MARKUP_COMMENT;
        markup.end = (uint32_t)(close - text) + (uint32_t)strlen(ENCLOSED[i][1]);
        return markup;
    }
    const char *end = end_of_tag(at);
    markup.kind = at[1] == '/' ? MARKUP_CLOSE : end - at > 2 && end[-2] == '/' ? MARKUP_EMPTY : MARKUP_OPEN;
    markup.end = (uint32_t)(end - text);
    return markup;
}

Markups list_markup(Arena *arena, const Source *source) {
    Markups markups = {0};
    ARRAY(uint32_t) open = {0};
    for (const char *at = source->text; (at = strchr(at, '<'));) {
        Markup markup = read_markup(source->text, at);
        markup.partner = markup.kind == MARKUP_CLOSE && open.count ? open.items[--open.count] : markups.count;
        if (markup.kind == MARKUP_OPEN) APPEND(arena, open, markups.count);
        APPEND(arena, markups, markup);
        markups.items[markup.partner].partner = markups.count - 1;
        at = source->text + markup.end;
    }
    return markups;
}

const Markup *tag_named_at(Markups markups, uint32_t offset) {
    for (uint32_t low = 0, high = markups.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (markups.items[middle].start + 1 == offset) return &markups.items[middle];
        if (markups.items[middle].start < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}
