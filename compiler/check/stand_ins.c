/* A `fn` or an `action` written in a test takes the place of the extern of that name.
 *
 * It runs as part of whatever calls it, far from the test's frame, so the test's variables that it uses live in the
 * world's frame instead. */
#include "checker.h"

void share_with_stand_in(const Checker *checker, Symbol *variable) {
    const Symbol *stand_in = checker->declaration;
    if (!stand_in || !stand_in->is_stand_in || variable->lasting || variable->binding > BINDING_VAR) return;
    for (const Symbol *outside = stand_in->node->scope; outside; outside = outside->next)
        if (outside == variable)
            variable->lasting = format_text(checker->arena, "%s of %s", variable->name, stand_in->parent->name);
}

static bool has_signature_of(const Symbol *stand_in, const Symbol *original) {
    const Type *own = stand_in->signature, *other = original->signature;
    bool is_same = stand_in->kind == original->kind && stand_in->type == original->type &&
                   own->fields.count == other->fields.count;
    for (uint32_t i = 0; is_same && i < own->fields.count; i++)
        is_same = own->fields.items[i].type == other->fields.items[i].type && !own->fields.items[i].is_var;
    return is_same;
}

static bool is_directly_in(const Symbol *script, const Node *statement) {
    EACH_ITEM (item, script->node->body->items)
        if (item == statement) return true;
    return false;
}

/* Returns whether it is sound enough to be checked further. */
static bool check_form(Checker *checker, const Node *node, const Symbol *original) {
    if (!is_directly_in(checker->declaration, node) || node->guard)
        error_at(checker->diagnostics, node->name_span, "a stand-in belongs directly in its test, with no `when`");
    else if (!node->body == !node->value || node->left || node->words.count ||
             (original->kind == SYMBOL_ACTION && !node->body))
        error_at(checker->diagnostics, node->name_span, "a stand-in is written as an ordinary `%s`, with a body",
                 original->node->word);
    else
        return true;
    return false;
}

static void report_no_extern(const Checker *checker, const Node *declaration, SymbolKind kind) {
    const Symbols *alike = &checker->program->declared[kind];
    Suggestion suggestion = {.typed = declaration->name};
    error_at(checker->diagnostics, declaration->name_span, "there is no `extern` named `%s` to stand in for",
             declaration->name);
    for (uint32_t i = 0; i < alike->count; i++)
        if (alike->items[i]->implementation == IN_GAME) offer_name(&suggestion, alike->items[i]->name);
    if (!hint_suggestion(checker->diagnostics, &suggestion))
        hint(checker->diagnostics, "any other declaration belongs at the top of a file");
}

bool check_stand_in(Checker *checker, Node *declaration) {
    Symbol *script = checker->declaration;
    bool is_in_script = script && (script->kind == SYMBOL_TEST || script->kind == SYMBOL_SCENARIO);
    if (!is_in_script || declaration->kind != NODE_DECLARATION) return false;
    SymbolKind kind = kind_of_word(declaration->word);
    if ((kind != SYMBOL_FN && kind != SYMBOL_ACTION) || notation_of_word(declaration->word) != AS_PLAIN) return false;
    const Symbol *original = find_symbol(checker, declaration->name, KIND(FN) | KIND(ACTION));
    if (!original || original->implementation != IN_GAME) {
        report_no_extern(checker, declaration, kind);
        return true;
    }
    mention_symbol(checker->program, declaration->name_span, original);
    if (!check_form(checker, declaration, original)) return true;
    if (!declaration->body) declaration->body = new_node(checker->arena, NODE_BLOCK, declaration->name_span);
    Symbol *symbol = declaration->symbol =
        new_symbol(checker->program, kind, declaration->name, declaration->name_span);
    symbol->node = declaration;
    symbol->parent = script;
    symbol->is_stand_in = true;
    uint32_t errors = checker->diagnostics->errors;
    signature_of(checker->program, symbol);
    if (checker->diagnostics->errors > errors) return true;
    if (!has_signature_of(symbol, original)) {
        error_at(checker->diagnostics, declaration->name_span,
                 "this does not match the `extern` that it stands in for");
        hint(checker->diagnostics, "that is `%s`", describe_symbol(checker->arena, original));
        return true;
    }
    effects_of(checker, symbol, declaration->name_span);
    forbid(checker, declaration->body, kind == SYMBOL_FN ? WRITES : COMMITS,
           kind == SYMBOL_FN ? "what stands in for an `extern fn`" : "a stand-in");
    declaration->kind = NODE_STAND_IN;
    declaration->effects = HOLDS | NESTS | WRITES;
    return true;
}
