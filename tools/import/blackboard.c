/* The entries of blackboards, and their types. A blackboard holds anything, so each entry's type is worked out from how
 * it is used, taking the surest evidence first. Where uses disagree, the value is converted when it is written out. */
#include "import.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const VALUE_TYPE_NAMES[] = {"", "bool", "num", "string", NULL};
const char *const VALUE_ZEROS[] = {"0", "false", "0", "\"\""};

Entry *entry_of(Import *import, Tree *tree, const char *key) {
    if (key[0] == '@' && !tree->is_called) key++;
    Entry *entry = map_find(&tree->entries_by_key, key);
    if (entry) return entry;
    entry = NEW(import->arena, Entry);
    entry->key = key;
    map_entry(import->arena, &tree->entries_by_key, key, strlen(key))->pointer = entry;
    APPEND(import->arena, tree->entries, entry);
    return entry;
}

Term *new_term(Import *import, TermKind kind, const char *text, Span span) {
    Term *term = NEW(import->arena, Term);
    *term = (Term){.kind = kind, .text = text, .span = span, .size = 1};
    return term;
}

Term *entry_term(Import *import, Entry *entry, Span span) {
    Term *term = new_term(import, TERM_ENTRY, entry->key, span);
    term->entry = entry;
    entry->is_used = true;
    return term;
}

/* For a key that is named where no enum could be. */
Term *key_term(Import *import, Tree *tree, const char *key, Span span) {
    Entry *entry = entry_of(import, tree, key);
    map_entry(import->arena, &import->blackboard_keys, entry->key, strlen(entry->key))->pointer = entry;
    return entry_term(import, entry, span);
}

static const char *trimmed(Import *import, const char *text, size_t length) {
    for (; length && *text == ' '; text++) length--;
    while (length && text[length - 1] == ' ') length--;
    return copy_text(import->arena, text, length);
}

Term *port_term(Import *import, Tree *tree, const char *port, const char *text, Span span) {
    const char *inner = trimmed(import, text, strlen(text));
    if (same_text(inner, "{=}") || same_text(inner, "=")) return key_term(import, tree, port, span);
    inner += inner[0] == '$'; /* the spelling of early versions */
    size_t length = strlen(inner);
    if (length < 3 || inner[0] != '{' || inner[length - 1] != '}') return new_term(import, TERM_LITERAL, text, span);
    return key_term(import, tree, trimmed(import, inner + 1, length - 2), span);
}

const char *number_in(Import *import, const char *text) {
    text = trimmed(import, text, strlen(text));
    char *end;
    double number = strtod(text, &end);
    if (end == text || *end || !isfinite(number)) return NULL;
    for (int digits = 15;; digits++) {
        const char *written = TEXT("%.*g", digits, number);
        if (digits == 17 || strtod(written, NULL) == number) return written;
    }
}

int truth_in(const char *text) {
    int found = index_of_word((const char *const[]){"false", "true", "False", "True", "FALSE", "TRUE", NULL}, text);
    return found < 0 ? -1 : found % 2;
}

void link_types(Import *import, Evidence evidence, const Term *first, const Term *second) {
    APPEND(import->arena, import->links, (TypeLink){evidence, first, second});
}

void expect_type(Import *import, Evidence evidence, const Term *term, ValueType type) {
    Term *example = new_term(import, TERM_VALUE, "", term->span);
    example->type = type;
    link_types(import, evidence, term, example);
}

/* The one entry that holds the type for all that share it. */
static Entry *leader_of(Entry *entry) {
    for (; entry->typed_like; entry = entry->typed_like)
        if (entry->typed_like->typed_like) entry->typed_like = entry->typed_like->typed_like;
    return entry;
}

/* What the tree only passes around, such as a pose, is a number that the game gives its meaning. */
ValueType type_of_entry(Entry *entry) {
    ValueType type = leader_of(entry)->type;
    return type ? type : VALUE_NUM;
}

static ValueType type_so_far(const Term *term, ValueType otherwise) {
    static const char *const TESTS[] = {"!", "&&", "||", "==", "!=", "<", "<=", ">", ">=", NULL};
    if (term->kind == TERM_VALUE || term->kind == TERM_LITERAL) return term->type;
    if (term->kind == TERM_ENTRY) return leader_of(term->entry)->type ? leader_of(term->entry)->type : otherwise;
    if (index_of_word(TESTS, term->text) >= 0) return VALUE_BOOL;
    if (same_text(term->text, "..")) return VALUE_STRING;
    if (term->kind != TERM_CHOICE && !same_text(term->text, "+")) return VALUE_NUM;
    ValueType left = type_so_far(term->left, otherwise), right = type_so_far(term->right, otherwise);
    ValueType wider = left > right ? left : right;
    return wider == VALUE_BOOL && term->kind != TERM_CHOICE ? VALUE_NUM : wider;
}

ValueType type_of_term(const Term *term) { return type_so_far(term, VALUE_NUM); }

static ValueType type_for_literal(Import *import, ValueType type, const char *text) {
    if (!*text || (type == VALUE_BOOL && (same_text(text, "0") || same_text(text, "1")))) return type;
    ValueType own = truth_in(text) >= 0 ? VALUE_BOOL : number_in(import, text) ? VALUE_NUM : VALUE_STRING;
    return own > type ? own : type;
}

/* Returns whether the entry's type changed. */
static bool learn(Import *import, Evidence evidence, const Term *term, const Term *other) {
    if (term->kind != TERM_ENTRY) return false;
    Entry *entry = leader_of(term->entry);
    ValueType before = entry->type, seen = type_so_far(other, VALUE_UNKNOWN);
    if (other->kind == TERM_LITERAL)
        entry->type = type_for_literal(import, before, other->text);
    else if (!before || (evidence == BY_ASSIGNMENT && before == VALUE_BOOL && seen == VALUE_NUM))
        entry->type = seen;
    if (other->kind == TERM_ENTRY && entry->type == seen && leader_of(other->entry) != entry)
        entry->typed_like = leader_of(other->entry);
    return entry->type != before;
}

void settle_types(Import *import) {
    enum { MOST_ROUNDS = 32 };
    for (Evidence weakest = BY_REMAPPING; weakest <= BY_TEST; weakest++) {
        bool changed = true;
        for (int round = 0; changed && round < MOST_ROUNDS; round++) {
            changed = false;
            for (uint32_t i = 0; i < import->links.count; i++) {
                const TypeLink *link = &import->links.items[i];
                if (link->evidence > weakest || (!round && link->evidence < weakest)) continue;
                changed |= learn(import, link->evidence, link->first, link->second);
                if (link->evidence != BY_ASSIGNMENT || type_so_far(link->second, VALUE_UNKNOWN) == VALUE_UNKNOWN)
                    changed |= learn(import, link->evidence, link->second, link->first);
            }
        }
    }
}
