/* Builds the tree for the parser, and tells apart the statements that share the grammar's one `form`. */
#include "reader.h"

Node *make_node(Reader *reader, NodeKind kind, Span span, Node *value, Node *body) {
    Node *node = new_node(reader->arena, kind, span);
    node->value = value;
    node->body = body;
    return node;
}

Node *make_operation(Reader *reader, Operator op, Span span, Node *left, Node *right) {
    Node *node = new_node(reader->arena, right ? NODE_BINARY : NODE_UNARY, span);
    node->op = (int)op;
    node->left = left;
    node->right = right;
    return node;
}

Node *make_named(Node *name, NodeKind kind, Span span, Node *left, Nodes items) {
    name->kind = kind;
    name->span = span;
    name->left = left;
    name->items = items;
    return name;
}

Nodes with_item(Reader *reader, Nodes nodes, Node *item) {
    if (item) APPEND(reader->arena, nodes, item);
    return nodes;
}

Node *make_do(Reader *reader, Node *expression) {
    int word = expression->kind == NODE_NAME ? index_of_word(STATEMENT_WORDS, expression->name) : -1;
    if (word < 0) return make_node(reader, NODE_DO, expression->span, expression, NULL);
    expression->kind = NODE_WORD;
    expression->op = word;
    return expression;
}

Node *make_modify(Reader *reader, Span span, Node *place, int op, const Node *word, bool live, Node *value) {
    Node *node = make_node(reader, NODE_MODIFY, span, value, NULL);
    node->left = place;
    node->op = word ? OPERATOR_INCREASE : op;
    if (live) node->words = with_item(reader, node->words, new_named(reader->arena, NODE_NAME, "live", span));
    if (word && !same_text(word->name, "increase")) {
        error_at(reader->diagnostics, word->span, "`%s` is not a way to modify", word->name);
        hint(reader->diagnostics,
             "the ways are `+=`, `-=`, `increase`, `*=`, `/=` and `=`; to decrease, write `increase -10%%`");
    }
    return node;
}

Node *make_concurrent_for(const Reader *reader, const Node *word, Node *loop, Node *over, Node *body) {
    if (!same_text(word->name, "parallel") && !same_text(word->name, "race")) {
        error_at(reader->diagnostics, word->span, "only `parallel` or `race` can come before `for`");
        return NULL;
    }
    loop->word = word->name;
    loop->value = over;
    loop->body = body;
    return loop;
}

Node *make_transition(Reader *reader, Span span, Node *condition, Node *block) {
    if (block->items.count && block->items.items[block->items.count - 1]->kind == NODE_GOTO)
        return make_node(reader, NODE_TRANSITION, span, condition, block);
    error_at(reader->diagnostics, (Span){span.source, span.start, condition->span.end},
             "a block after `when` is a transition, and ends with `-> state`");
    hint(reader->diagnostics, "write `if condition { ... }`; `when` follows the statement that it guards");
    return NULL;
}

static Node *take_word(Node *form) {
    if (!form->words.count) return NULL;
    form->words.count--;
    form->words.capacity--;
    return *form->words.items++;
}

static void take_name(Node *form) {
    const Node *name = take_word(form);
    form->name = name->name;
    form->name_span = name->span;
}

static Node *complain(const Reader *reader, const Node *form, const char *word, const char *shape) {
    error_at(reader->diagnostics, form->span, "this `%s` is not written as expected", word);
    hint(reader->diagnostics, "write `%s %s`", word, shape);
    return NULL;
}

static bool has_signature(const Node *form) { return form->items.count || form->left || form->right; }

static Node *make_binding(const Reader *reader, Node *form, int binding) {
    bool typed = form->kind == NODE_PROPERTY && form->items.count == 1;
    if (form->words.count != 1 || form->body || form->kind == NODE_LIST || (has_signature(form) && !typed))
        return complain(reader, form, BINDING_WORDS[binding], "name = value");
    form->right = typed ? form->items.items[0] : NULL;
    form->items.count = 0;
    form->kind = NODE_LET;
    form->op = binding;
    take_name(form);
    return form;
}

/* `a, b`, `tag a, b` and `a rejects b, c`. */
static Node *make_names(Reader *reader, Node *form, Node *first) {
    Nodes names = with_item(reader, (Nodes){0}, form->words.count ? form->words.items[form->words.count - 1] : first);
    EACH_ITEM (name, form->items) names = with_item(reader, names, name);
    form->items = names;
    if (form->words.count == 2) {
        form->kind = NODE_RELATION;
        form->left = first;
        form->word = form->words.items[0]->name;
        form->name_span = form->words.items[0]->span;
    } else if (form->words.count) {
        form->kind = NODE_LIST;
        form->word = first->name;
        form->doc = first->doc;
        if (form->words.count > 2) return complain(reader, form, first->name, "name, name");
    }
    form->words.count = 0;
    return form;
}

static Node *make_property(const Reader *reader, Node *form, const Node *first) {
    form->name = first->name;
    form->name_span = first->span;
    if (same_text(first->name, "cost")) form->left = take_word(form);
    if (!form->words.count && !form->value) return form;
    if (same_text(first->name, "cost")) return complain(reader, form, first->name, "mana: 100");
    if (same_text(first->name, "attribute")) return complain(reader, form, first->name, "name = value");
    error_at(reader->diagnostics, form->span, "a property has one word before its `:`");
    return NULL;
}

static Node *make_declaration(Reader *reader, Node *form, Node *first) {
    bool qualified = (same_text(first->name, "extern") || same_text(first->name, "native")) && form->words.count > 1;
    Node *kind = qualified ? take_word(form) : first;
    bool is_known = index_of_word(DECLARATION_WORDS, kind->name) >= 0 || is_library_word(kind->name);
    if (same_text(kind->name, "cost")) return complain(reader, form, kind->name, "mana: 100");
    if (!is_known) {
        Suggestion suggestion = {.typed = kind->name};
        const char *const *lists[] = {DECLARATION_WORDS, GROUP_WORDS, BINDING_WORDS,
                                      (const char *const[]){"track", "use", "emit", "wait", "expect", "modify", "check",
                                                            "every", "return", "while", NULL}};
        for (size_t i = 0; i < COUNT_OF(lists); i++)
            for (const char *const *word = lists[i]; *word; word++) offer_name(&suggestion, *word);
        error_at(reader->diagnostics, kind->span, "`%s` does not start a declaration or a statement", kind->name);
        if (same_text(kind->name, "loop") || same_text(kind->name, "atomic"))
            hint(reader->diagnostics, "write `sequence %s { ... }`", kind->name);
        else if (!hint_suggestion(reader->diagnostics, &suggestion))
            hint(reader->diagnostics, "a property is `%s: ...`, and a call is `%s(...)`", kind->name, kind->name);
        return NULL;
    }
    bool is_script = same_text(kind->name, "test") || same_text(kind->name, "scenario");
    if (form->words.count != 1 || (form->words.items[0]->kind == NODE_STRING && !has_free_name(kind->name)))
        return complain(reader, form, kind->name, is_script ? "\"what it shows\" { ... }" : "name ...");
    form->word = kind->name;
    form->doc = first->doc;
    take_name(form);
    form->words = with_item(reader, (Nodes){0}, qualified ? first : NULL);
    return form;
}

/* `emit ping(a)` is `emit(ping(a))`. */
static Node *make_emit(Reader *reader, Node *form, Node *first) {
    Node *argument = make_node(reader, NODE_ARGUMENT, form->span, NULL, NULL), *event = take_word(form);
    argument->left = make_named(event, NODE_CALL, join_spans(event->span, form->span), NULL, form->items);
    return make_do(reader, make_named(first, NODE_CALL, form->span, NULL, with_item(reader, (Nodes){0}, argument)));
}

Node *make_form(Reader *reader, Node *form) {
    Node *first = take_word(form);
    const char *word = first->name;
    int binding = index_of_word(BINDING_WORDS, word), group = index_of_word(GROUP_WORDS, word);
    bool bare = form->kind == NODE_DECLARATION && !form->value && !form->left && !form->right;
    if (form->kind == NODE_TRACK && !same_text(word, "track")) {
        error_at(reader->diagnostics, form->span, "only a track is bound to a unit with `on`");
        return NULL;
    }
    if (bare && !form->items.count && form->words.count == 2 && same_text(form->words.items[0]->name, "from") &&
        form->words.items[1]->kind == NODE_STRING) {
        reader->has_table = true;
        form->kind = NODE_TABLE;
        form->word = word;
        take_word(form);
        take_name(form);
        return form;
    }
    if (binding >= 0) form->doc = first->doc;
    if (binding >= 0 && form->words.count) return make_binding(reader, form, binding);
    if (form->kind == NODE_PROPERTY) return make_property(reader, form, first);
    bool relates = bare && !form->body && !form->items.count && form->words.count == 2 && !same_text(word, "extern") &&
                   !same_text(word, "native");
    if (form->kind == NODE_LIST || relates) return make_names(reader, form, first);
    if (same_text(word, "emit") && bare && !form->body && form->words.count == 1) return make_emit(reader, form, first);
    if (same_text(word, "use")) {
        if (!bare || form->body || form->items.count || form->words.count != 1)
            return complain(reader, form, word, "std");
        form->kind = NODE_USE;
        take_name(form);
        return form;
    }
    bool is_track = same_text(word, "track");
    bool is_taken = is_track || group >= 0 || binding >= 0 || index_of_word(DECLARATION_WORDS, word) >= 0 ||
                    same_text(word, "loop") || same_text(word, "atomic") || same_text(word, "cost");
    if (!is_taken && !form->words.count) return make_node(reader, NODE_DO, first->span, first, form->body);
    if (!is_track && (group < 0 || (group == GROUP_TIMELINE && form->words.count)))
        return make_declaration(reader, form, first);
    if ((!bare && form->kind != NODE_TRACK) || !form->body || form->items.count || (is_track && !form->words.count))
        return complain(reader, form, word, is_track ? "name { ... }" : "{ ... }");
    form->kind = is_track ? NODE_TRACK : NODE_GROUP;
    form->op = is_track ? 0 : group;
    form->name_span = first->span;
    if (is_track) take_name(form);
    return form;
}
