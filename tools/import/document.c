/* BehaviorTree.CPP's parser lets through what XML forbids, such as `a && b < c` in an attribute and `--` in a comment.
 * These are masked byte for byte while the strict reader runs, so that every place stays true. */
#include "import.h"

#include <string.h>

static const char SPACE[] = " \t\n";
enum { MASK = '_' };

typedef struct Remark {
    uint32_t at;
    const char *text;
    bool looks_back; /* it is about the element before it */
} Remark;

typedef struct Masking {
    Arena *arena;
    const char *original;
    char *masked;
    ARRAY(Remark) remarks;
    uint32_t next_remark;
    Element *previous;
} Masking;

static bool is_reference(const char *text) {
    static const char *const NAMES[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&apos;"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (starts_with(text, NAMES[i])) return true;
    size_t digits = text[1] == '#' ? strspn(text + 2, "0123456789abcdefABCDEFx") : 0;
    return digits && text[2 + digits] == ';';
}

static size_t mask_tag(Masking *masking, size_t at) {
    const char *text = masking->original;
    char quote = 0;
    for (at++; text[at] && (quote || text[at] != '>'); at++) {
        if (!quote && (text[at] == '"' || text[at] == '\''))
            quote = text[at];
        else if (text[at] == quote)
            quote = 0;
        else if (quote && (text[at] == '<' || (text[at] == '&' && !is_reference(text + at))))
            masking->masked[at] = MASK;
    }
    return at + (text[at] != '\0');
}

/* Blanks a comment or some text, and keeps what lies inside its brackets. */
static void take_remark(Masking *masking, size_t start, size_t end, size_t opening, size_t closing, bool looks_back) {
    for (size_t at = start; at < end; at++)
        if (masking->masked[at] != '\n') masking->masked[at] = ' ';
    const char *text = copy_text(masking->arena, masking->original + start + opening, end - start - opening - closing);
    bool is_ruler = !text[strspn(text, " \t\n/-=#*")];
    if (!is_ruler) APPEND(masking->arena, masking->remarks, (Remark){(uint32_t)start, text, looks_back});
}

static bool comment_looks_back(const char *text, size_t start, size_t end) {
    while (start && (text[start - 1] == ' ' || text[start - 1] == '\t')) start--;
    bool ends_line = start && text[start - 1] != '\n' && text[end + strspn(text + end, " \t")] == '\n';
    return ends_line || starts_with(text + end + strspn(text + end, SPACE), "</");
}

static void mask_text(Masking *masking) {
    const char *text = masking->original;
    int depth = 0;
    for (size_t at = 0, end; text[at]; at = end) {
        bool is_comment = starts_with(text + at, "<!--");
        if (is_comment || starts_with(text + at, "<![CDATA[")) {
            size_t opening = strlen(is_comment ? "<!--" : "<![CDATA[");
            const char *closing = strstr(text + at + opening, is_comment ? "-->" : "]]>");
            if (!closing) return;
            end = (size_t)(closing - text) + 3;
            take_remark(masking, at, end, opening, 3, !is_comment || comment_looks_back(text, at, end));
        } else if (text[at] == '<') {
            end = mask_tag(masking, at);
            if (text[at + 1] == '/')
                depth--;
            else if (end > at + 2 && !strchr("?!", text[at + 1]) && text[end - 2] != '/')
                depth++;
        } else {
            end = at + strcspn(text + at, "<");
            if (depth > 0) take_remark(masking, at, end, 0, 0, true);
        }
    }
}

static void give_remarks(Masking *masking, Element *next, uint32_t before) {
    Bytes docs[2] = {{0}, {0}};
    Element *owners[2] = {next, masking->previous ? masking->previous : next};
    for (; masking->next_remark < masking->remarks.count; masking->next_remark++) {
        const Remark *remark = &masking->remarks.items[masking->next_remark];
        if (remark->at >= before) break;
        append_bytes(masking->arena, &docs[remark->looks_back], remark->text, strlen(remark->text));
        append_bytes(masking->arena, &docs[remark->looks_back], "\n", 1);
    }
    for (int i = 0; i < 2; i++)
        if (docs[i].count)
            owners[i]->doc = format_text(masking->arena, "%s%.*s", owners[i]->doc ? owners[i]->doc : "",
                                         (int)docs[i].count, docs[i].items);
}

static void restore(Masking *masking, Element *element) {
    give_remarks(masking, element, element->span.start);
    masking->previous = element;
    for (uint32_t i = 0; i < element->attributes.count; i++) {
        Node *value = element->attributes.items[i].text;
        char *text = copy_text(masking->arena, value->name, strlen(value->name));
        for (size_t at = 0; text[at]; at++)
            if (masking->masked[value->offsets[at]] == MASK) text[at] = masking->original[value->offsets[at]];
        value->name = text;
    }
    for (uint32_t i = 0; i < element->children.count; i++) restore(masking, element->children.items[i]);
}

Element *read_lenient_xml(Diagnostics *diagnostics, Source *source) {
    Masking masking = {.arena = diagnostics->arena, .original = source->text};
    masking.masked = copy_text(masking.arena, source->text, source->size);
    mask_text(&masking);
    const char *start = masking.masked + strspn(masking.masked, SPACE);
    const char *declaration_end = starts_with(start, "<?xml") ? strstr(start, "?>") : NULL;
    if (!strchr(declaration_end ? declaration_end : start, '<')) {
        error_at(diagnostics, (Span){source, 0, 0}, "this file has no <root> element");
        return NULL;
    }
    source->text = masking.masked;
    Element *root = read_xml_document(diagnostics, source);
    source->text = masking.original;
    if (!root) return NULL;
    restore(&masking, root);
    give_remarks(&masking, root, UINT32_MAX);
    return root;
}

const Attribute *find_attribute(const Element *element, const char *name) {
    for (uint32_t i = 0; i < element->attributes.count; i++)
        if (same_text(element->attributes.items[i].name, name)) return &element->attributes.items[i];
    return NULL;
}

const char *attribute_text(const Element *element, const char *name) {
    const Attribute *attribute = find_attribute(element, name);
    return attribute && *attribute->text->name ? attribute->text->name : NULL;
}
