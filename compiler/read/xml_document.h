/* An XML file as elements whose attributes know where each of their bytes stands in the source. */
#ifndef CANTRIP_XML_DOCUMENT_H
#define CANTRIP_XML_DOCUMENT_H

#include "tree.h"

typedef struct Attribute {
    const char *name;
    Span name_span;
    Node *text; /* a NODE_TEXT */
    bool taken;
} Attribute;

typedef struct Element {
    const char *name, *doc;
    Span span; /* of its name in the start tag */
    ARRAY(Attribute) attributes;
    ARRAY(struct Element *) children;
    struct Element *parent;
} Element;

/* libxml2 may take a lack of memory for a fault in the text, or leave something out. After this it exits instead. */
void prepare_xml_library(void);

/* The root, or NULL after an error. Reads nothing but the source's text. */
Element *read_xml_document(Diagnostics *diagnostics, const Source *source);

/* ---- xml.c ---- */

/* Whether an attribute is part of this kind of declaration, and so cannot be one of its properties. */
bool is_attribute_of(const char *word, const char *name);

bool is_declaration_element(const char *parent, const char *name);

/* Whether an element with these named arguments, inside one that is named `parent`, is read as a call. */
bool is_call_element(Arena *arena, const char *parent, const char *name, Nodes arguments);

/* ---- markup.c ---- */

typedef enum MarkupKind { MARKUP_OPEN, MARKUP_CLOSE, MARKUP_EMPTY, MARKUP_COMMENT, MARKUP_OTHER } MarkupKind;

typedef struct Markup {
    MarkupKind kind;
    uint32_t start, end;
    uint32_t partner; /* the index of the other tag of a pair; otherwise its own */
} Markup;

typedef ARRAY(Markup) Markups;

/* The tags, comments and instructions of a document that is well-formed, in order. */
Markups list_markup(Arena *arena, const Source *source);

/* The start tag of the element whose name is at this offset, or NULL. */
const Markup *tag_named_at(Markups markups, uint32_t offset);

#endif
