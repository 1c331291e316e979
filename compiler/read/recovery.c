#include "recovery.h"

#include "xml_document.h"

#include <string.h>

static bool is_xml(const Source *source) { return source->text[strspn(source->text, " \t\n")] == '<'; }

/* The text from the start of the file's item that has this place, to the start of the next item. */
static Span stretch_around(const Node *tree, Span place) {
    Span stretch = {place.source, 0, place.source->size};
    EACH_ITEM (item, tree->items) {
        if (item->span.source != place.source) continue;
        if (item->span.start <= place.start && item->span.start > stretch.start) stretch.start = item->span.start;
        if (item->span.start > place.start && item->span.start < stretch.end) stretch.end = item->span.start;
    }
    return stretch;
}

static Node *tree_of(Nodes trees, const Source *source) {
    EACH_ITEM (tree, trees)
        if (tree->span.source == source) return tree;
    return NULL;
}

static bool holds(Span stretch, Span place) {
    return stretch.source == place.source && place.start >= stretch.start && place.start <= stretch.end;
}

bool drop_unread_elements(const Diagnostics *diagnostics, Nodes trees) {
    for (uint32_t i = 0; i < diagnostics->list.count; i++) {
        Span place = diagnostics->list.items[i].span;
        if (place.source->is_library) return false;
        Node *tree = is_xml(place.source) ? tree_of(trees, place.source) : NULL;
        uint32_t start = tree ? stretch_around(tree, place).start : 0;
        for (uint32_t j = 0; tree && j < tree->items.count; j++)
            if (tree->items.items[j]->span.start == start)
                *tree->items.items[j] = (Node){.kind = NODE_BLOCK, .span = tree->items.items[j]->span};
    }
    return diagnostics->errors < MAX_ERRORS;
}

static bool has_word(Span stretch, const char *word, size_t length) {
    const char *text = stretch.source->text;
    for (uint32_t at = stretch.start; length && at + length <= stretch.end; at++)
        if (memcmp(text + at, word, length) == 0 && !is_word_byte(text[at + length]) &&
            !(at && is_word_byte(text[at - 1])))
            return true;
    return false;
}

/* It is in the damaged stretch, or is about a name there, or about the library that a lost `use std` brought in. */
static bool is_echo(const Diagnostic *diagnostic, Span damaged) {
    if (holds(damaged, diagnostic->span)) return true;
    for (const char *open = diagnostic->message, *close; (open = strchr(open, '`')) && (close = strchr(open + 1, '`'));
         open = close + 1)
        if (has_word(damaged, open + 1, (size_t)(close - open - 1))) return true;
    return diagnostic->hint && strstr(diagnostic->hint, "`use std`") && has_word(damaged, "std", 3);
}

void drop_echoes(Diagnostics *diagnostics, uint32_t misread, Nodes trees) {
    Span *damaged = NEW_ARRAY(diagnostics->arena, Span, misread);
    bool lost_table = false; /* and so any number of declarations */
    for (uint32_t i = 0; i < misread; i++) {
        Span place = diagnostics->list.items[i].span;
        const Node *tree = tree_of(trees, place.source);
        damaged[i] = tree ? stretch_around(tree, place) : (Span){place.source, 0, place.source->size};
        lost_table |= strstr(span_text(diagnostics->arena, damaged[i]), ".csv\"") || place.source->grid;
    }
    uint32_t kept = misread;
    for (uint32_t i = misread; i < diagnostics->list.count; i++) {
        const Diagnostic *diagnostic = &diagnostics->list.items[i];
        bool is_dropped = !diagnostic->is_error || lost_table;
        for (uint32_t j = 0; j < misread && !is_dropped; j++) is_dropped = is_echo(diagnostic, damaged[j]);
        if (is_dropped)
            --*(diagnostic->is_error ? &diagnostics->errors : &diagnostics->warnings);
        else
            diagnostics->list.items[kept++] = *diagnostic;
    }
    diagnostics->list.count = kept;
}
