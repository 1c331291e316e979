/* Writes source text: tidied, in the other notation, or as a schema. */
#ifndef CANTRIP_WRITE_H
#define CANTRIP_WRITE_H

#include "compiler/check/insight.h"

/* Lays out a source of either notation. It changes only white space, and a `;` that ends a line. False after errors of
 * syntax. */
bool format_source(Diagnostics *diagnostics, const Source *source, Bytes *text);

/* Writes a source in the other notation. `insight` is from checking its build, with the source as the focus: XML needs
 * the names of parameters, and the DSL needs to know which attributes are strings. False after errors. */
bool convert_source(Diagnostics *diagnostics, const Source *source, const Insight *insight, Bytes *text);

/* An XSD of all that a checked program's XML can say. */
Bytes write_schema(Program *program);

/* For an attribute's value or an element's text. */
const char *escape_xml(Arena *arena, const char *text, char quote);

#endif
