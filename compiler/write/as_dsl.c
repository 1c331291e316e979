/* Writes a tree that was read from XML in the DSL. */
#include "page.h"

#include <string.h>

static void write_statement(Page *page, const Node *node, const Node *owner);

static Node *parsed(const Page *page, const Node *text) {
    const Node *inner = unbraced(page->arena, text);
    Node *list = new_node(page->arena, NODE_LIST, text->span);
    list->items = read_expressions(page->diagnostics, inner ? inner : text);
    return list->items.count == 1 ? list->items.items[0] : list;
}

static const char *value_of(const Page *page, const Node *value, Reading usual) {
    if (value->kind != NODE_TEXT) return spell(page->arena, value);
    Reading reading = is_braced(value->name) ? READ_AS_EXPRESSION : reading_at(page, value, usual);
    if (reading == READ_AS_EXPRESSION) return spell(page->arena, parsed(page, value));
    if (reading == READ_UNKNOWN) {
        error_at(page->diagnostics, value->span,
                 "is this a string or an expression? What it is given to is not declared");
        hint(page->diagnostics, "name the rest of the build after the file: `cantrip convert FILE PATH... -o OUT`");
    }
    return spell_string(page->arena, value->name);
}

static void put_value(Page *page, const char *before, const Node *value) {
    if (value) put(page, "%s%s", before, value_of(page, value, READ_AS_EXPRESSION));
}

static const char *free_name(const Page *page, const char *name) {
    return is_plain_name(page->arena, name) ? name : spell_string(page->arena, name);
}

static void put_words(Page *page, const Node *node) {
    EACH_ITEM (word, node->words) {
        put(page, " %s", word->name);
        put_value(page, " ", word->left);
    }
}

static uint32_t end_of(const Page *page, const Node *node) {
    const Markup *tag = tag_named_at(page->markups, node->span.start);
    return tag ? page->markups.items[tag->partner].end : node->span.end;
}

/* ---- Blocks ---- */

static bool is_attribute(const Node *item) {
    return item->kind == NODE_PROPERTY && item->span.source->text[item->span.start - 1] != '<';
}

/* The attributes of a timeline or a state were read last, but most read better first. */
static Nodes in_order(const Page *page, const Node *owner, const Node *block) {
    Nodes ordered = {0};
    for (int is_first = 1; is_first >= 0; is_first--)
        EACH_ITEM (item, block->items)
            if ((is_attribute(item) && !keeps_its_place(owner, page->depth > 0, item)) == is_first)
                APPEND(page->arena, ordered, item);
    return ordered;
}

static bool put_on_one_line(Page *page, Nodes items, const Node *owner) {
    Page before = *page;
    page->is_inline = true;
    page->depth++;
    for (uint32_t i = 0; i < items.count; i++) {
        put(page, i ? "; " : " { ");
        write_statement(page, items.items[i], owner);
    }
    page->depth--;
    put(page, items.count ? " }" : " { }");
    page->is_inline = before.is_inline;
    if (page->is_inline || !is_too_wide(page) || !items.count) return true;
    go_back(page, &before);
    return false;
}

/* `owner` is given if its attributes are among the items. */
static void put_block(Page *page, const Node *block, const Node *owner, uint32_t end) {
    Nodes items = in_order(page, owner, block);
    bool is_short =
        page->is_inline || is_one_line(page, block->span.start, end) || (!items.count && !has_comments(page, end));
    if (is_short && put_on_one_line(page, items, owner)) return;
    put(page, " {");
    page->depth++;
    page->starts_block = true;
    EACH_ITEM (item, items) {
        if (is_attribute(item) && !has_comments(page, item->span.start))
            break_line(page);
        else
            begin_line(page, item->span.start);
        write_statement(page, item, owner);
    }
    put_comments(page, end);
    page->depth--;
    break_line(page);
    put(page, "}");
}

static void put_body(Page *page, const Node *block) {
    if (block) put_block(page, block, NULL, end_of(page, block));
}

/* ---- Declarations ---- */

static void put_parameters(Page *page, const Node *declaration) {
    Nodes parameters = declaration->items;
    if (!parameters.count) return;
    uint32_t end = end_of(page, parameters.items[parameters.count - 1]);
    end += (uint32_t)strcspn(page->source->text + end, "\n");
    if (end > end_of(page, declaration)) end = end_of(page, declaration);
    bool has_lines = has_comments(page, end) && !page->is_inline;
    put(page, "(");
    page->depth++;
    for (uint32_t i = 0; i < parameters.count; i++) {
        const Node *parameter = parameters.items[i];
        if (has_lines) begin_line(page, parameter->span.start);
        put(page, "%s%s: %s", parameter->op ? "var " : "", parameter->name, spell(page->arena, parameter->left));
        if (parameter->value) put(page, " = %s", value_of(page, parameter->value, reading_of_type(parameter->left)));
        if (i + 1 < parameters.count) put(page, has_lines ? "," : ", ");
    }
    if (has_lines) put_comments(page, end);
    page->depth--;
    if (has_lines) break_line(page);
    put(page, ")");
}

static void write_declaration(Page *page, const Node *node) {
    static const char *const QUOTED[] = {"test", "scenario", "motion", NULL};
    EACH_ITEM (word, node->words) put(page, "%s ", word->name);
    bool is_quoted = index_of_word(QUOTED, node->word) >= 0 || (same_text(node->word, "node") && !node->value);
    put(page, "%s %s", node->word, is_quoted ? spell_string(page->arena, node->name) : free_name(page, node->name));
    put_parameters(page, node);
    if (!node->items.count && same_text(node->word, "fn")) put(page, "()");
    if (node->left) put(page, " %s %s", node->left->word ? "for" : "is", node->left->name);
    put_value(page, " -> ", node->right);
    if (node->value)
        put(page, " = %s",
            value_of(page, node->value, node->words.count ? READ_AS_EXPRESSION : reading_of_type(node->right)));
    if (node->body) put_block(page, node->body, node, end_of(page, node));
}

/* An editor's properties on a graph's node may be any text. */
static void write_property(Page *page, const Node *property, const Node *owner) {
    put(page, "%s%s%s: ", property->name, property->left ? " " : "", property->left ? property->left->name : "");
    const Node *text =
        property->items.count && property->items.items[0]->kind == NODE_TEXT ? property->items.items[0] : NULL;
    if (!text) {
        put(page, "%s", spell_all(page->arena, property->items));
        return;
    }
    Diagnostics unheard = {.arena = page->arena};
    Nodes values = read_expressions(&unheard, text);
    bool is_free = owner && same_text(owner->word, "node") && owner->value && unheard.errors;
    Reading usual = is_free || same_text(property->name, "log") ? READ_AS_STRING : READ_AS_EXPRESSION;
    bool is_list = values.count > 1 && !unheard.errors && reading_at(page, text, usual) == READ_AS_EXPRESSION;
    put(page, "%s", is_list ? spell_all(page->arena, values) : value_of(page, text, usual));
}

/* ---- Calls ---- */

static const Node *find_argument(const Node *call, const char *name) {
    EACH_ITEM (argument, call->items)
        if (same_text(argument->name, name)) return argument;
    return NULL;
}

/* The leading arguments that have no default go by position. */
static const char *arguments_of(const Page *page, const Node *call) {
    const Symbol *callee = callee_at(page, call);
    bool is_log = is_library_log(callee);
    Nodes placed = {0};
    Bytes text = {0};
    if (is_log && call->items.count) APPEND(page->arena, placed, call->items.items[0]);
    for (uint32_t i = 0; callee && !is_log && i < callee->node->items.count; i++) {
        const Field *field = &callee->signature->fields.items[i];
        const Node *argument = find_argument(call, field->name);
        if (!argument || (field->node->value && i)) break;
        APPEND(page->arena, placed, (Node *)argument);
    }
    for (uint32_t i = 0; i < placed.count + call->items.count; i++) {
        const Node *argument = i < placed.count ? placed.items[i] : call->items.items[i - placed.count];
        if (i >= placed.count && find_argument(&(Node){.items = placed}, argument->name)) continue;
        Reading usual = is_log ? (i ? READ_AS_EXPRESSION : READ_AS_STRING)
                               : reading_of_parameter(callee ? find_field(callee->signature, argument->name) : NULL);
        append_text(page->arena, &text, "%s%s%s%s", text.count ? ", " : "", i < placed.count ? "" : argument->name,
                    i < placed.count ? "" : ": ", value_of(page, argument->left, usual));
    }
    return text_in(text);
}

static void write_call(Page *page, const Node *statement, const Node *block, bool is_clip) {
    const Node *call = statement->value;
    const Symbol *callee = callee_at(page, call);
    bool has_block = block || (statement->word && callee && is_control(callee));
    const char *arguments = statement->word ? arguments_of(page, call) : NULL;
    const Node *notice = statement->word && same_text(call->name, "emit") && call->items.count == 1
                             ? parsed(page, call->items.items[0]->left)
                             : NULL;
    if (!arguments)
        put(page, "%s", spell(page->arena, call));
    else if (notice && notice->kind == NODE_CALL && !notice->is_bracketed && !is_clip && !has_block)
        put(page, "emit %s", arguments);
    else
        put(page, *arguments || !has_block || !callee || !is_control(callee) ? "%s(%s)" : "%s%s", call->name,
            arguments);
    if (has_block) put_body(page, block ? block : new_node(page->arena, NODE_BLOCK, statement->span));
}

static const char *edge_of(const Page *page, const Node *text) {
    const Node *time = parsed(page, text);
    bool is_bare = time->is_bracketed || time->kind == NODE_TIME || time->kind == NODE_NUMBER;
    return format_text(page->arena, is_bare ? "%s" : "(%s)", spell(page->arena, time));
}

static void write_clip(Page *page, const Node *clip) {
    const Node *value = clip->value;
    put(page, "%s", edge_of(page, clip->left));
    if (clip->right) put(page, "..%s%s", *edge_of(page, clip->right) == '.' ? " " : "", edge_of(page, clip->right));
    if (!value) {
        put_body(page, clip->body);
    } else if (value->kind == NODE_WORD) {
        put(page, " %s", STATEMENT_WORDS[value->op]);
    } else if (value->kind == NODE_DO) {
        put(page, " ");
        write_call(page, value, clip->body, true);
    } else {
        const Node *only = value->body->items.count == 1 ? value->body->items.items[0] : NULL;
        put(page, " hold");
        if (only && only->kind == NODE_WAIT_UNTIL && !only->guard)
            put_value(page, " until ", only->value);
        else
            put_body(page, value->body);
    }
}

/* ---- The rest ---- */

static void put_outcome(Page *page, const Node *block) {
    const Node *only = block->items.count == 1 ? block->items.items[0] : NULL;
    if (only && only->kind == NODE_GOTO && !only->guard && !only->weight)
        put(page, " -> %s", only->name);
    else
        put_body(page, block);
}

static void write_handler(Page *page, const Node *node) {
    put(page, "%s %s", node->kind == NODE_ON ? "on" : "wait event", node->name);
    if (node->items.count) put(page, "(%s)", node->items.items[0]->left->name);
    put_words(page, node);
    put_value(page, " when ", node->value);
    if (node->body) put_outcome(page, node->body);
}

static void write_if(Page *page, const Node *node) {
    const Node *otherwise = node->right,
               *only = otherwise && otherwise->items.count == 1 ? otherwise->items.items[0] : NULL;
    put_value(page, "if ", node->value);
    put_block(page, node->body, NULL, otherwise ? otherwise->span.start : end_of(page, node));
    if (!otherwise) return;
    bool chains =
        only && only->kind == NODE_IF && !only->guard && !only->weight && !has_comments(page, only->span.start);
    put(page, chains ? " else " : " else");
    if (chains)
        write_if(page, only);
    else
        put_body(page, otherwise);
}

static void write_change(Page *page, const Node *node) {
    bool modifies = node->kind == NODE_MODIFY, is_plain = modifies || node->op;
    const char *value =
        value_of(page, node->value, is_plain || page->is_in_template ? READ_AS_EXPRESSION : READ_UNKNOWN);
    put(page, "%s%s %s%s %s", modifies ? "modify " : "", spell(page->arena, node->left), operator_of_change(page, node),
        node->words.count ? " live" : "", value);
}

static void write_table(Page *page, const Node *table) {
    put(page, "%s from %s", table->word, spell_string(page->arena, table->name));
    page->is_in_template = true;
    if (table->body->items.count) put_block(page, table->body, table, end_of(page, table));
    page->is_in_template = false;
}

static void write_unguarded(Page *page, const Node *node, const Node *owner) {
    static const char *const OPENINGS[] = {
        [NODE_WHILE] = "while ",   [NODE_WAIT] = "wait ",         [NODE_WAIT_UNTIL] = "wait until ",
        [NODE_EXPECT] = "expect ", [NODE_CHECK] = "check ",       [NODE_EVERY] = "every ",
        [NODE_PULSE] = "pulse ",   [NODE_WHENEVER] = "whenever ", [NODE_CLIP] = NULL};
    switch (node->kind) {
    case NODE_DECLARATION: write_declaration(page, node); return;
    case NODE_PROPERTY: write_property(page, node, owner); return;
    case NODE_DO: write_call(page, node, node->body, false); return;
    case NODE_CLIP: write_clip(page, node); return;
    case NODE_ON:
    case NODE_WAIT_EVENT: write_handler(page, node); return;
    case NODE_IF: write_if(page, node); return;
    case NODE_ASSIGN:
    case NODE_MODIFY: write_change(page, node); return;
    case NODE_TABLE: write_table(page, node); return;
    case NODE_USE: put(page, "use %s", node->name); return;
    case NODE_WORD: put(page, "%s", STATEMENT_WORDS[node->op]); return;
    case NODE_GOTO: put(page, "-> %s", node->name); return;
    case NODE_LIST: put(page, "%s", spell_all(page->arena, node->items)); return;
    case NODE_WIRE: put_value(page, "", node->left), put_value(page, " -> ", node->right); return;
    case NODE_TRANSITION: put_value(page, "when ", node->value), put_outcome(page, node->body); return;
    case NODE_RETURN: put(page, "return"), put_value(page, " ", node->value); return;
    case NODE_RELATION:
        put(page, "%s %s %s", node->left->name, node->word, spell_all(page->arena, node->items));
        return;
    case NODE_LET:
        put(page, "%s %s", BINDING_WORDS[node->op], node->name);
        put_value(page, ": ", node->right);
        if (node->value) put(page, " = %s", value_of(page, node->value, reading_of_type(node->right)));
        return;
    case NODE_GROUP:
        put(page, "%s", GROUP_WORDS[node->op]), put_words(page, node);
        put_block(page, node->body, node, end_of(page, node));
        return;
    case NODE_FOR:
        put(page, "%s%sfor %s", node->word ? node->word : "", node->word ? " " : "", node->name),
            put_value(page, " in ", node->value);
        break;
    case NODE_WITH: put(page, "with %s", spell_all(page->arena, node->items)); break;
    case NODE_TRACK:
        put(page, "track %s", free_name(page, node->name)), put_words(page, node), put_value(page, " on ", node->value);
        break;
    default: put_value(page, OPENINGS[node->kind], node->value), put_words(page, node); break;
    }
    put_body(page, node->body);
}

static void write_statement(Page *page, const Node *node, const Node *owner) {
    write_unguarded(page, node, owner);
    put_value(page, " when ", node->guard);
    put_value(page, " weight ", node->weight);
}

void write_as_dsl(Page *page, const Node *file) {
    EACH_ITEM (item, file->items) {
        begin_line(page, item->span.start);
        write_statement(page, item, NULL);
    }
}
