/* What the lexer, the parser and the code around them share. */
#ifndef CANTRIP_READER_H
#define CANTRIP_READER_H

#include "tree.h"

typedef struct Token {
    int kind;
    Span span;
    Node *node; /* for names and literals */
} Token;

typedef ARRAY(Token) Tokens;

typedef struct Reader {
    Arena *arena;
    Arena *scratch; /* for the tokens */
    Diagnostics *diagnostics;
    const Source *source;
    const char *text;
    const uint32_t *offsets; /* for an XML attribute; NULL where `text` is the source's own */
    uint32_t start, end;     /* of what the lexer has just matched */
    Bytes doc;
    Tokens tokens;
    uint32_t next;
    const Token *last; /* that the parser was given */
    Nodes result;
    bool is_garbled; /* the tokens are not what was meant, so parsing them would only mislead */
    bool has_table;
    bool keeps_comments;
    bool mends; /* it reads on whatever is wrong, for an editor */
} Reader;

/* ---- dsl.c ---- */

/* Every token, line break and comment of a source, or of a NODE_TEXT in it, as written. */
Tokens read_tokens(Diagnostics *diagnostics, const Source *source, const Node *text);

/* Whether a statement goes on past a line break that follows this kind of token. */
bool continues_line(int kind);

/* ---- tokens.c: the lexer's actions ---- */

void scan(Reader *reader, uint32_t size); /* in lexer.l */
Span matched_span(const Reader *reader);
void add_token(Reader *reader, int kind);
void add_number(Reader *reader, uint32_t digits);
void add_quoted(Reader *reader, bool closed);
void add_doc(Reader *reader);

/* Reports what was matched, says what to type, and goes on as if that had been typed. */
void add_mistake(Reader *reader, int meant, const char *advice);

/* How many bytes at the start of `text` can be part of a name. */
uint32_t name_length(const char *text, uint32_t size);

/* A copy of the text for flex, which knows no Unicode. A character beyond ASCII that is no letter is 0xfd if it may
 * follow one and 0xfe if not, and then 0xff for each further byte. Two NULs end it. */
char *mask_characters(Reader *reader, uint32_t size);
void add_name(Reader *reader);
void add_strange_character(Reader *reader);

/* ---- forms.c: the parser's actions ---- */

Node *make_node(Reader *reader, NodeKind kind, Span span, Node *value, Node *body);
Node *make_operation(Reader *reader, Operator op, Span span, Node *left, Node *right);

/* Turns a NODE_NAME into another kind of node, which keeps its name. */
Node *make_named(Node *name, NodeKind kind, Span span, Node *left, Nodes items);
Nodes with_item(Reader *reader, Nodes nodes, Node *item);
Node *make_do(Reader *reader, Node *expression);
Node *make_modify(Reader *reader, Span span, Node *place, int op, const Node *word, bool live, Node *value);

Node *make_transition(Reader *reader, Span span, Node *condition, Node *block);
Node *make_concurrent_for(const Reader *reader, const Node *word, Node *loop, Node *over, Node *body);

/* `form` has `words`, and whatever else was written. Gives the statement that its first words make it, or NULL. */
Node *make_form(Reader *reader, Node *form);

#endif
