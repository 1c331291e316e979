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

/* The root, or NULL after an error. Reads nothing but the source's text. */
Element *read_xml_document(Diagnostics *diagnostics, const Source *source);

#endif
