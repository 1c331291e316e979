/* Writes terms as Cantrip expressions, converting where a value is not of the type that is wanted. */
#include "import.h"

#include <string.h>

const Code *new_code(Import *import, Level level, const char *text) {
    Code *code = NEW(import->arena, Code);
    *code = (Code){text, level, NULL};
    return code;
}

static const Code *with_opposite(Import *import, Level level, const char *text, const Code *opposite) {
    Code *code = NEW(import->arena, Code);
    *code = (Code){text, level, opposite};
    return code;
}

static const char *at_least(Import *import, const Code *code, Level level) {
    return code->level >= level ? code->text : TEXT("(%s)", code->text);
}

static const Code *infix(Import *import, Level level, const Code *left, const char *sign, const Code *right) {
    Level tighter = level <= LEVEL_AND ? level : level + 1;
    return new_code(import, level,
                    TEXT("%s %s %s", at_least(import, left, level == LEVEL_COMPARE ? tighter : level), sign,
                         at_least(import, right, tighter)));
}

const Code *negation(Import *import, const Code *code) {
    if (code->opposite) return with_opposite(import, code->opposite->level, code->opposite->text, code);
    return with_opposite(import, LEVEL_NOT, TEXT("not %s", at_least(import, code, LEVEL_ATOM)), code);
}

const Code *both(Import *import, const Code *first, const Code *second) {
    return !first ? second : !second ? first : infix(import, LEVEL_AND, first, "and", second);
}

const Code *either(Import *import, const Code *first, const Code *second) {
    return !first ? second : !second ? first : infix(import, LEVEL_OR, first, "or", second);
}

static const Code *compare(Import *import, const Code *left, const char *sign, const Code *right) {
    static const char *const OPPOSITES[] = {"==", "!=", "<", ">=", ">", "<=", NULL};
    const Code *opposite = infix(import, LEVEL_COMPARE, left, OPPOSITES[index_of_word(OPPOSITES, sign) ^ 1], right);
    return with_opposite(import, LEVEL_COMPARE, infix(import, LEVEL_COMPARE, left, sign, right)->text, opposite);
}

/* Cantrip's strings are constants, so any other has to come from the game. */
static const Code *ask_game(Import *import, Span span, const char *helper, const char *arguments) {
    warning_at(import->diagnostics, span, "Cantrip cannot work on text, so this is left to `extern fn %s`", helper);
    return new_code(import, LEVEL_ATOM, TEXT("%s(%s)", use_helper(import, helper), arguments));
}

const Code *converted(Import *import, const Code *code, ValueType from, ValueType to, Span span) {
    if (from == to) return code;
    if (to == VALUE_BOOL) return compare(import, code, "!=", new_code(import, LEVEL_ATOM, VALUE_ZEROS[from]));
    if (from == VALUE_BOOL)
        return new_code(import, LEVEL_ATOM,
                        TEXT("choose(%s, %s)", code->text, to == VALUE_NUM ? "1, 0" : "\"true\", \"false\""));
    return ask_game(import, span, to == VALUE_NUM ? "number_in_text" : "number_as_text", code->text);
}

static const Code *literal_code(Import *import, const Term *term, ValueType wanted) {
    if (wanted == VALUE_STRING) return new_code(import, LEVEL_ATOM, string_literal(import, term->text));
    int truth = *term->text ? truth_in(term->text) : 0;
    const char *number = truth < 0 ? number_in(import, term->text) : truth ? "1" : "0";
    if (!number) {
        error_at(import->diagnostics, term->span, "expected %s, but this is `%s`",
                 wanted == VALUE_NUM ? "a number" : "`true` or `false`", term->text);
        number = "0";
    }
    return new_code(import, LEVEL_ATOM, wanted == VALUE_NUM ? number : same_text(number, "0") ? "false" : "true");
}

static bool is_constant(const Term *term) { return term->kind == TERM_VALUE || term->kind == TERM_LITERAL; }

static ValueType type_beside(Import *import, const Term *term, const Term *other) {
    if (!is_constant(term)) return type_of_term(term);
    if (term->type == VALUE_STRING && type_of_term(other) == VALUE_STRING) return VALUE_STRING;
    return truth_in(term->text) >= 0 ? VALUE_BOOL : number_in(import, term->text) ? VALUE_NUM : VALUE_STRING;
}

const Code *comparison(Import *import, const char *sign, const Term *left, const Term *right) {
    ValueType first = type_beside(import, left, right), second = type_beside(import, right, left);
    ValueType type = first > second ? first : second;
    if (*sign == '<' || *sign == '>') {
        if (first == VALUE_STRING && second == VALUE_STRING)
            error_at(import->diagnostics, left->span, "`%s` on text cannot be carried over", sign);
        type = VALUE_NUM;
    }
    const Code *left_code = code_of(import, left, type);
    return compare(import, left_code, sign, code_of(import, right, type));
}

static const Code *binary_code(Import *import, const Term *term, ValueType type) {
    const char *sign = term->text;
    bool is_logic = same_text(sign, "&&") || same_text(sign, "||");
    if (type == VALUE_BOOL && !is_logic) return comparison(import, sign, term->left, term->right);
    const Code *left = code_of(import, term->left, type), *right = code_of(import, term->right, type);
    if (is_logic) return (*sign == '&' ? both : either)(import, left, right);
    if (type == VALUE_NUM && strchr("+-*/", *sign))
        return infix(import, strchr("+-", *sign) ? LEVEL_SUM : LEVEL_PRODUCT, left, sign, right);
    const char *arguments = TEXT("%s, %s", left->text, right->text);
    if (type == VALUE_STRING) return ask_game(import, term->span, "join_text", arguments);
    use_helper(import, "bitwise_and");
    const char *helper = *sign == '&' ? "bitwise_and" : *sign == '|' ? "bitwise_or" : "bitwise_xor";
    return new_code(import, LEVEL_ATOM, TEXT("%s(%s)", use_helper(import, helper), arguments));
}

static const Code *own_code(Import *import, const Term *term, ValueType type) {
    if (term->kind == TERM_ENTRY) return new_code(import, LEVEL_ATOM, term->entry->name);
    if (term->kind == TERM_BINARY) return binary_code(import, term, type);
    const Code *left = code_of(import, term->left, type);
    if (term->kind == TERM_CHOICE) {
        const Code *condition = code_of(import, term->condition, VALUE_BOOL);
        const Code *right = code_of(import, term->right, type);
        return new_code(import, LEVEL_ATOM, TEXT("choose(%s, %s, %s)", condition->text, left->text, right->text));
    }
    if (*term->text == '!') return negation(import, left);
    if (*term->text == '~') return infix(import, LEVEL_SUM, new_code(import, LEVEL_ATOM, "-1"), "-", left);
    return new_code(import, LEVEL_PRODUCT, TEXT("-%s", at_least(import, left, LEVEL_ATOM)));
}

const Code *code_of(Import *import, const Term *term, ValueType wanted) {
    if (is_constant(term)) return literal_code(import, term, wanted);
    ValueType type = type_of_term(term);
    return converted(import, own_code(import, term, type), type, wanted, term->span);
}

const char *assignment_text(Import *import, const Term *assignment) {
    Entry *entry = assignment->left->entry;
    const Term *value = assignment->right;
    ValueType type = type_of_entry(entry);
    if (type == VALUE_NUM && value->kind == TERM_BINARY && strchr("+-*/", *value->text) &&
        value->left->entry == entry && type_of_term(value) == VALUE_NUM)
        return TEXT("%s %s= %s", entry->name, value->text, code_of(import, value->right, type)->text);
    return TEXT("%s = %s", entry->name, code_of(import, value, type)->text);
}
