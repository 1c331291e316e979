/* Reads BehaviorTree.CPP's scripting language, and notes what it shows of the types of entries. */
#include "import.h"

#include <ctype.h>
#include <string.h>

enum { DEEPEST_NESTING = 64, LARGEST_TERM = 2000 };

typedef struct Parser {
    Import *import;
    Tree *tree;
    const Node *text;
    const char *at;
    int depth;
    bool failed;
} Parser;

/* From the loosest. */
enum { COMPARISONS = 2 };
static const char *const BINARY[][7] = {
    {"||"}, {"&&"}, {"==", "!=", "<=", ">=", "<", ">"}, {"|", "^"}, {"&"}, {"+", "-", ".."}, {"*", "/"}};
static const char *const ASSIGNMENTS[] = {":=", "=", "+=", "-=", "*=", "/=", NULL};
static const char *const PAIRS[] = {"||", "&&", "==", "!=", "<=", ">=", "..", ":=", "+=", "-=", "*=", "/=", NULL};

static Span here(Parser *parser) {
    while (isspace((unsigned char)*parser->at)) parser->at++;
    uint32_t offset = parser->text->offsets[parser->at - parser->text->name];
    return (Span){parser->text->span.source, offset, offset};
}

static Term *give_up(Parser *parser, const char *problem) {
    Span span = here(parser);
    if (!parser->failed) error_at(parser->import->diagnostics, span, "cannot read this script: %s", problem);
    parser->failed = true;
    parser->at += strlen(parser->at);
    return new_term(parser->import, TERM_LITERAL, "0", span);
}

static const char *accept_any(Parser *parser, const char *const *signs) {
    here(parser);
    if (!*parser->at) return NULL;
    char sign[3] = {parser->at[0], parser->at[1], '\0'};
    if (index_of_word(PAIRS, sign) < 0) sign[1] = '\0';
    int found = index_of_word(signs, sign);
    if (found < 0) return NULL;
    parser->at += strlen(sign);
    return signs[found];
}

static bool accept(Parser *parser, const char *sign) { return accept_any(parser, (const char *const[]){sign, NULL}); }

static Term *value_term(const Parser *parser, ValueType type, const char *text, Span span) {
    Term *term = new_term(parser->import, TERM_VALUE, text, span);
    term->type = type;
    return term;
}

static Term *combine(Parser *parser, TermKind kind, const char *sign, Term *left, Term *right) {
    Term *term = new_term(parser->import, kind, sign, left->span);
    term->left = left;
    term->right = right;
    term->size += left->size + (right ? right->size : 0);
    return term->size > LARGEST_TERM ? give_up(parser, "the expression is too long") : term;
}

static bool is_in_word(char letter) { return isalnum((unsigned char)letter) || letter == '_' || letter & 0x80; }

static Term *read_number(Parser *parser, Span span) {
    const char *start = parser->at, *end = start;
    bool is_hex = start[0] == '0' && tolower((unsigned char)start[1]) == 'x';
    while (is_in_word(*end) || (*end == '.' && end[1] != '.') ||
           ((*end == '-' || *end == '+') && !is_hex && tolower((unsigned char)end[-1]) == 'e'))
        end++;
    const char *number = number_in(parser->import, copy_text(parser->import->arena, start, (size_t)(end - start)));
    if (!number) return give_up(parser, "this is not a number");
    parser->at = end;
    return value_term(parser, VALUE_NUM, number, span);
}

static Term *read_choice(Parser *parser);

static Term *read_atom(Parser *parser) {
    Import *import = parser->import;
    Span span = here(parser);
    const char *start = parser->at;
    if (accept(parser, "(")) {
        Term *inner = read_choice(parser);
        if (accept_any(parser, ASSIGNMENTS)) return give_up(parser, "an assignment must be a statement of its own");
        return accept(parser, ")") ? inner : give_up(parser, "expected `)`");
    }
    if (*start == '\'' || *start == '"') {
        const char *end = strchr(start + 1, *start);
        if (!end) return give_up(parser, "this text has no closing quote");
        parser->at = end + 1;
        return value_term(parser, VALUE_STRING, copy_text(import->arena, start + 1, (size_t)(end - start - 1)), span);
    }
    if (isdigit((unsigned char)*start)) return read_number(parser, span);
    if (!is_in_word(start[*start == '@'])) return give_up(parser, "expected a value");
    for (parser->at++; is_in_word(*parser->at);) parser->at++;
    const char *word = copy_text(import->arena, start, (size_t)(parser->at - start));
    if (same_text(word, "true") || same_text(word, "false")) return value_term(parser, VALUE_BOOL, word, span);
    return entry_term(import, entry_of(import, parser->tree, word), span);
}

static Term *read_unary(Parser *parser) {
    if (parser->depth >= DEEPEST_NESTING) return give_up(parser, "it is nested too deeply");
    const char *sign = accept_any(parser, (const char *const[]){"-", "~", "!", NULL});
    parser->depth++;
    Term *term = sign ? read_unary(parser) : read_atom(parser);
    parser->depth--;
    if (!sign) return term;
    expect_type(parser->import, *sign == '!' ? BY_TEST : BY_USE, term, *sign == '!' ? VALUE_BOOL : VALUE_NUM);
    return combine(parser, TERM_UNARY, sign, term, NULL);
}

static Term *make_binary(Parser *parser, const char *sign, Term *left, Term *right) {
    Term *operands[] = {left, right};
    bool is_logic = same_text(sign, "&&") || same_text(sign, "||");
    if (same_text(sign, "==") || same_text(sign, "!=") || same_text(sign, "+"))
        link_types(parser->import, BY_USE, left, right);
    else
        for (size_t i = 0; i < COUNT_OF(operands); i++)
            expect_type(parser->import, is_logic || *sign == '.' ? BY_TEST : BY_USE, operands[i],
                        is_logic       ? VALUE_BOOL
                        : *sign == '.' ? VALUE_STRING
                                       : VALUE_NUM);
    return combine(parser, TERM_BINARY, sign, left, right);
}

static Term *read_binary(Parser *parser, size_t level) {
    if (level == COUNT_OF(BINARY)) return read_unary(parser);
    Term *whole = read_binary(parser, level + 1), *last = NULL;
    for (const char *sign; (sign = accept_any(parser, BINARY[level]));) {
        Term *right = read_binary(parser, level + 1);
        whole = last ? make_binary(parser, "&&", whole, make_binary(parser, sign, last, right))
                     : make_binary(parser, sign, whole, right);
        if (level == COMPARISONS) last = right; /* `a < b < c` */
    }
    return whole;
}

static Term *read_choice(Parser *parser) {
    Term *condition = read_binary(parser, 0);
    if (!accept(parser, "?")) return condition;
    parser->depth++;
    Term *first = read_choice(parser);
    Term *second = accept(parser, ":") ? read_choice(parser) : give_up(parser, "expected `:`");
    parser->depth--;
    expect_type(parser->import, BY_TEST, condition, VALUE_BOOL);
    link_types(parser->import, BY_USE, first, second);
    Term *choice = combine(parser, TERM_CHOICE, "?", first, second);
    choice->condition = condition;
    choice->size += condition->size;
    return choice;
}

static Term *read_statement(Parser *parser) {
    Import *import = parser->import;
    Term *left = read_choice(parser);
    const char *sign = accept_any(parser, ASSIGNMENTS);
    if (!sign) return left;
    if (left->kind != TERM_ENTRY) return give_up(parser, "only an entry can be assigned to");
    key_term(import, parser->tree, left->entry->key, left->span)->entry->is_written = true;
    Term *value = read_choice(parser);
    if (*sign != ':' && *sign != '=') value = make_binary(parser, TEXT("%c", *sign), left, value);
    link_types(import, BY_ASSIGNMENT, left, value);
    return combine(parser, TERM_ASSIGNMENT, "=", left, value);
}

Script read_script(Import *import, Tree *tree, const Node *text) {
    Parser parser = {.import = import, .tree = tree, .text = text, .at = text->name};
    Script script = {0};
    for (;;) {
        while (accept(&parser, ";")) continue;
        if (!*parser.at) return script;
        Term *statement = read_statement(&parser);
        APPEND(import->arena, script, statement);
        if (!accept(&parser, ";") && *parser.at) give_up(&parser, "expected an operator or `;`");
    }
}
