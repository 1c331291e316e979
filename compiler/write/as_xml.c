/* Writes a tree that was read from the DSL as XML. */
#include "page.h"

#include <libxml/tree.h>
#include <string.h>

/* An element while it is put together. */
typedef struct Tag {
    Page *page;
    const char *name, *parent;
    const Node *node;
    Texts attributes;
    Nodes parameters, children;
    const Node *otherwise; /* the block after `else` */
    uint32_t end;          /* of its block in the source, if it has one */
} Tag;

static void write_statement(Page *page, const char *parent, const Node *node);

const char *escape_xml(Arena *arena, const char *text, char quote) {
    Bytes out = {0};
    for (; *text; text++) {
        const char *escape = *text == '&'     ? "&amp;"
                             : *text == '<'   ? "&lt;"
                             : !quote         ? (*text == '>' ? "&gt;" : NULL)
                             : *text == quote ? (quote == '"' ? "&quot;" : "&apos;")
                             : *text == '\n'  ? "&#10;"
                             : *text == '\t'  ? "&#9;"
                                              : NULL;
        append_bytes(arena, &out, escape ? escape : text, escape ? strlen(escape) : 1);
    }
    return text_in(out);
}

bool is_xml_name(const char *name) {
    return xmlValidateNCName((const xmlChar *)name, 0) == 0 && !same_text(name, "xmlns");
}

static void add_text(Tag *tag, const char *name, const char *text) {
    Arena *arena = tag->page->arena;
    char quote = strchr(text, '"') && !strchr(text, '\'') ? '\'' : '"';
    const char *attribute = format_text(arena, "%s=%c%s%c", name, quote, escape_xml(arena, text, quote), quote);
    APPEND(arena, tag->attributes, attribute);
}

static void add(Tag *tag, const char *name, const Node *expression) {
    if (expression) add_text(tag, name, spell(tag->page->arena, expression));
}

/* For a place that may take a string. Braces make an expression of any text. */
static void add_value(Tag *tag, const char *name, const Node *value, Reading usual) {
    if (!value) return;
    Arena *arena = tag->page->arena;
    Reading reading = reading_at(tag->page, value, usual);
    if (reading == READ_AS_EXPRESSION)
        add(tag, name, value);
    else if (reading == READ_AS_STRING && value->kind == NODE_STRING && !is_braced(value->name))
        add_text(tag, name, value->name);
    else
        add_text(tag, name, format_text(arena, "{%s}", spell(arena, value)));
}

static void report_no_form(const Page *page, const Node *node) {
    error_at(page->diagnostics, node->span, "this cannot be written in XML, as it means nothing here");
    hint(page->diagnostics, "`cantrip check` says why");
}

static void add_words(Tag *tag, const char *const *allowed) {
    EACH_ITEM (word, tag->node->words) {
        if (index_of_word(allowed, word->name) < 0 || find_word(tag->node, word->name) != word)
            report_no_form(tag->page, word);
        if (word->left)
            add(tag, word->name, word->left);
        else
            add_text(tag, word->name, "true");
    }
}

#define ALLOWING(...) ((const char *const[]){__VA_ARGS__, NULL})

static void set_block(Tag *tag, const Node *block) {
    if (!block) return;
    tag->children = block->items;
    tag->end = block->span.end;
}

static void add_property(Tag *tag, const char *name, const Node *property) {
    if (property->items.count == 1)
        add_value(tag, name, property->items.items[0],
                  same_text(property->name, "log") ? READ_AS_STRING : READ_AS_EXPRESSION);
    else
        add_text(tag, name, spell_all(tag->page->arena, property->items));
}

/* Whether a comment stands before an item of the block, in it, or after it on its line. */
static bool is_commented(const Tag *tag, uint32_t index, uint32_t first) {
    const Page *page = tag->page;
    const Node *item = tag->children.items[index];
    uint32_t from = index ? tag->children.items[index - 1]->span.end : first;
    uint32_t to = item->span.end + (uint32_t)strcspn(page->source->text + item->span.end, "\n");
    if (to > tag->end) to = tag->end;
    for (uint32_t i = page->next_comment; i < page->comments.count && page->comments.items[i].start < to; i++) {
        uint32_t start = page->comments.items[i].start;
        if (start >= item->span.start || (start >= from && memchr(page->source->text + from, '\n', start - from)))
            return true;
    }
    return false;
}

/* A property is an attribute, unless that would part it from its comment or change its order. */
static void take_properties(Tag *tag, const char *word) {
    Nodes rest = {0};
    Map taken = {0};
    bool is_in_order = true;
    for (uint32_t i = 0; i < tag->children.count; i++) {
        Node *item = tag->children.items[i];
        bool is_property = item->kind == NODE_PROPERTY && !item->left;
        bool fits = is_property && is_in_order && !item->guard && !item->weight && is_xml_name(item->name) &&
                    !(word ? is_attribute_of(word, item->name)
                           : same_text(item->name, "of") || same_text(item->name, "from")) &&
                    !keeps_its_place(tag->node, !same_text(tag->parent, "cantrip"), item) &&
                    !is_commented(tag, i, tag->node->body->span.start) &&
                    !map_entry(tag->page->arena, &taken, item->name, strlen(item->name))->number++;
        if (fits)
            add_property(tag, item->name, item);
        else
            APPEND(tag->page->arena, rest, item);
        is_in_order &= fits || !(is_property || item->kind == NODE_TABLE);
    }
    tag->children = rest;
}

/* The members of an enum are one attribute, unless they have comments. */
static void take_members(Tag *tag) {
    Nodes members = {0};
    EACH_ITEM (line, tag->children) {
        Nodes names = line->kind == NODE_LIST && !line->word
                          ? line->items
                          : (Nodes){line->kind == NODE_DO ? &line->value : &line, 1, 1};
        EACH_ITEM (name, names) {
            if (name->kind != NODE_NAME && name->kind != NODE_WORD) report_no_form(tag->page, name);
            APPEND(tag->page->arena, members, new_named(tag->page->arena, NODE_NAME, name->name, name->span));
        }
    }
    bool is_plain = !has_comments(tag->page, tag->end);
    if (is_plain) add_text(tag, "members", spell_all(tag->page->arena, members));
    tag->children = is_plain ? (Nodes){0} : members;
}

static void describe_declaration(Tag *tag) {
    const Node *node = tag->node;
    tag->name = node->word;
    add_text(tag, "name", node->name);
    add_words(tag, ALLOWING("extern", "native"));
    if (node->left) add_text(tag, node->left->word ? "for" : "is", node->left->name);
    if ((node->right && !is_attribute_of(node->word, "returns")) ||
        (node->value && !is_attribute_of(node->word, "value")))
        report_no_form(tag->page, node);
    add(tag, "returns", node->right);
    add_value(tag, "value", node->value, node->words.count ? READ_AS_EXPRESSION : reading_of_type(node->right));
    tag->parameters = node->items;
    set_block(tag, node->body);
    if (same_text(node->word, "enum"))
        take_members(tag);
    else
        take_properties(tag, node->word);
}

/* The arguments by name, or none at all if that cannot be done. */
static bool name_arguments(const Page *page, const Node *call, Nodes *named) {
    const Symbol *callee = callee_at(page, call);
    bool is_log = is_library_log(callee), has_named = false;
    for (uint32_t i = 0; i < call->items.count; i++) {
        Node *argument = NEW(page->arena, Node);
        *argument = *call->items.items[i];
        if (!callee || argument->value || argument->op) return false;
        if (!argument->name && (has_named || i >= callee->node->items.count || (is_log && i))) return false;
        has_named |= argument->name != NULL;
        if (!argument->name) argument->name = callee->signature->fields.items[i].name;
        EACH_ITEM (other, *named)
            if (same_text(other->name, argument->name)) return false;
        if (!is_xml_name(argument->name)) return false;
        APPEND(page->arena, *named, argument);
    }
    return true;
}

static void describe_call(Tag *tag, const Node *call, const Node *block) {
    Page *page = tag->page;
    Nodes named = {0};
    const Symbol *callee = call->kind == NODE_CALL || call->kind == NODE_NAME ? callee_at(page, call) : NULL;
    bool is_plain = callee && is_xml_name(call->name) && name_arguments(page, call, &named) &&
                    is_call_element(page->arena, tag->parent, call->name, named) &&
                    (!block || block->items.count || is_control(callee));
    tag->name = is_plain ? call->name : "do";
    set_block(tag, block);
    if (!is_plain) {
        add(tag, "call", call);
        if (block && !block->items.count) add_text(tag, "block", "true");
        return;
    }
    EACH_ITEM (argument, named)
        add_value(tag, argument->name, argument->left,
                  reading_of_parameter(find_field(callee->signature, argument->name)));
}

/* XML takes a clip's only child for the clip itself. For a fn at an instant, that comes to the same. */
static bool could_be_misread(const Page *page, const Node *clip) {
    const Node *only = clip->body->items.count == 1 ? clip->body->items.items[0] : NULL;
    if (!only || (only->kind != NODE_DO && only->kind != NODE_WORD)) return false;
    const Symbol *callee =
        only->kind == NODE_DO && only->value->kind == NODE_CALL ? callee_at(page, only->value) : NULL;
    return clip->right || only->guard || !callee || callee->kind != SYMBOL_FN || callee->notation;
}

static void describe_clip(Tag *tag) {
    const Node *clip = tag->node;
    tag->name = clip->right ? "clip" : "at";
    add(tag, clip->right ? "from" : "time", clip->left);
    add(tag, "to", clip->right);
    if (clip->value && clip->value->kind == NODE_HOLD) {
        if (clip->right) report_no_form(tag->page, clip);
        add_text(tag, "hold", "true");
        set_block(tag, clip->value->body);
    } else if (clip->value) {
        Node *inner = NEW(tag->page->arena, Node);
        *inner = *clip->value;
        inner->body = clip->body;
        if (clip->body && clip->value->kind != NODE_DO) report_no_form(tag->page, clip->body);
        APPEND(tag->page->arena, tag->children, inner);
    } else {
        if (could_be_misread(tag->page, clip)) add_text(tag, "block", "true");
        set_block(tag, clip->body);
    }
}

/* A last `-> state` becomes the attribute `goto`. */
static void take_destination(Tag *tag) {
    const Node *last = tag->children.count ? tag->children.items[tag->children.count - 1] : NULL;
    if (!last || last->kind != NODE_GOTO || last->guard || last->weight) return;
    add_text(tag, "goto", last->name);
    tag->children.count--;
}

static void describe_handler(Tag *tag) {
    const Node *node = tag->node;
    tag->name = node->kind == NODE_ON ? "on" : "wait";
    add_text(tag, "event", node->name);
    if (node->items.count > 1) report_no_form(tag->page, node->items.items[1]);
    if (node->items.count) add(tag, "as", node->items.items[0]);
    add_words(tag, node->kind == NODE_ON ? ALLOWING("from", "priority", "again") : ALLOWING("from", "until"));
    add(tag, "when", node->value);
    set_block(tag, node->body);
    take_destination(tag);
}

static void describe_change(Tag *tag) {
    const Node *node = tag->node;
    bool modifies = node->kind == NODE_MODIFY;
    tag->name = modifies ? "modify" : "set";
    add(tag, modifies ? "attribute" : "target", node->left);
    if (modifies || node->op) add_text(tag, "op", operator_of_change(tag->page, node));
    add_value(tag, "value", node->value, modifies || node->op ? READ_AS_EXPRESSION : READ_UNKNOWN);
    add_words(tag, ALLOWING("live"));
}

static void describe_property(Tag *tag) {
    const Node *node = tag->node;
    tag->name = node->left ? "cost" : "property";
    add_text(tag, node->left ? "pool" : "name", node->left ? node->left->name : node->name);
    add_property(tag, node->left ? "amount" : "value", node);
}

/* Those that are an element with one value, and perhaps a block. */
static bool describe_simple(Tag *tag) {
    static const char *const FORMS[][2] = {[NODE_IF] = {"if", "that"},
                                           [NODE_WHILE] = {"while", "that"},
                                           [NODE_WAIT] = {"wait", "for"},
                                           [NODE_WAIT_UNTIL] = {"wait", "until"},
                                           [NODE_EXPECT] = {"expect", "that"},
                                           [NODE_CHECK] = {"check", "that"},
                                           [NODE_EVERY] = {"every", "period"},
                                           [NODE_PULSE] = {"pulse", "time"},
                                           [NODE_WHENEVER] = {"whenever", "that"},
                                           [NODE_TRANSITION] = {"transition", "when"}};
    const Node *node = tag->node;
    if (node->kind >= COUNT_OF(FORMS) || !FORMS[node->kind][0]) return false;
    tag->name = FORMS[node->kind][0];
    add(tag, FORMS[node->kind][1], node->value);
    add_words(tag, ALLOWING("first"));
    set_block(tag, node->body);
    tag->otherwise = node->right;
    if (node->kind == NODE_TRANSITION) take_destination(tag);
    return true;
}

static void describe(Tag *tag) {
    const Node *node = tag->node;
    Arena *arena = tag->page->arena;
    switch (node->kind) {
    case NODE_DECLARATION: describe_declaration(tag); return;
    case NODE_DO: describe_call(tag, node->value, node->body); return;
    case NODE_CLIP: describe_clip(tag); return;
    case NODE_ON:
    case NODE_WAIT_EVENT: describe_handler(tag); return;
    case NODE_ASSIGN:
    case NODE_MODIFY: describe_change(tag); return;
    case NODE_PROPERTY: describe_property(tag); return;
    case NODE_NAME: tag->name = "member", add_text(tag, "name", node->name); return;
    case NODE_USE: tag->name = "use", add_text(tag, "module", node->name); return;
    case NODE_WORD: tag->name = STATEMENT_WORDS[node->op]; return;
    case NODE_GOTO: tag->name = "goto", add_text(tag, "state", node->name); return;
    case NODE_WIRE: tag->name = "wire", add(tag, "from", node->left), add(tag, "to", node->right); return;
    case NODE_RETURN: tag->name = "return", add_value(tag, "value", node->value, READ_UNKNOWN); return;
    case NODE_RELATION:
        tag->name = "relation";
        add(tag, "subject", node->left), add_text(tag, "verb", node->word),
            add_text(tag, "objects", spell_all(arena, node->items));
        return;
    case NODE_LET:
        tag->name = BINDING_WORDS[node->op];
        add_text(tag, "name", node->name), add(tag, "type", node->right);
        add_value(tag, "value", node->value, reading_of_type(node->right));
        return;
    case NODE_FOR:
        tag->name = node->word ? node->word : "for";
        add_text(tag, node->word ? "for" : "name", node->name), add(tag, "in", node->value);
        break;
    case NODE_TABLE: tag->name = "table", add_text(tag, "of", node->word), add_text(tag, "from", node->name); break;
    case NODE_WITH:
        tag->name = "with";
        add_text(tag, "hold", spell_all(arena, node->items));
        if (node->body && !node->body->items.count) add_text(tag, "block", "true");
        break;
    case NODE_TRACK:
        tag->name = "track";
        add_text(tag, "name", node->name), add_words(tag, ALLOWING("persist")), add(tag, "on", node->value);
        break;
    case NODE_GROUP: tag->name = GROUP_WORDS[node->op], add_words(tag, ALLOWING("loop", "atomic", "reactive")); break;
    default:
        if (!describe_simple(tag)) report_no_form(tag->page, node);
        return;
    }
    set_block(tag, node->body);
    if (node->body && (node->kind == NODE_TABLE || is_group(node, GROUP_TIMELINE))) take_properties(tag, NULL);
}

static void write_start(const Tag *tag, const char *end) {
    Page *page = tag->page;
    put(page, "<%s", tag->name);
    for (uint32_t i = 0; i < tag->attributes.count; i++) {
        Page before = *page;
        put(page, " %s", tag->attributes.items[i]);
        if (!i || page->is_inline || !is_too_wide(page)) continue;
        go_back(page, &before);
        break_line(page);
        put(page, "%*s%s", (int)width_of(tag->name, strlen(tag->name)) + 2, "", tag->attributes.items[i]);
    }
    put(page, "%s", end);
}

static void write_parameter(Page *page, const Node *parameter) {
    Tag tag = {page, "parameter", .node = parameter};
    if (!parameter->name) {
        report_no_form(page, parameter);
        return;
    }
    add_text(&tag, "name", parameter->name);
    add(&tag, "type", parameter->left);
    add_value(&tag, "default", parameter->value, reading_of_type(parameter->left));
    if (parameter->op) add_text(&tag, "var", "true");
    begin_line(page, parameter->span.start);
    write_start(&tag, "/>");
}

static void write_tag(const Tag *tag);

static void write_inside(const Tag *tag) {
    Page *page = tag->page;
    page->depth++;
    page->starts_block = true;
    EACH_ITEM (parameter, tag->parameters) write_parameter(page, parameter);
    EACH_ITEM (child, tag->children) write_statement(page, tag->name, child);
    put_comments(page, tag->end);
    if (tag->otherwise) {
        Tag otherwise = {page, "else", .node = tag->otherwise};
        set_block(&otherwise, tag->otherwise);
        page->starts_block = true;
        begin_line(page, tag->otherwise->span.start);
        write_tag(&otherwise);
    }
    page->depth--;
}

static void write_tag(const Tag *tag) {
    Page *page = tag->page;
    bool has_parts = tag->parameters.count || tag->otherwise;
    if (!has_parts && !tag->children.count && !has_comments(page, tag->end)) {
        write_start(tag, "/>");
        return;
    }
    Page before = *page;
    write_start(tag, ">");
    bool is_short = !has_parts && tag->children.count == 1 &&
                    is_one_line(page, tag->node->span.start, tag->end ? tag->end : tag->node->span.end);
    if (is_short && !page->is_inline && page->line_start == before.line_start) {
        before = *page;
        page->is_inline = true;
        write_inside(tag);
        put(page, "</%s>", tag->name);
        bool fits = page->is_inline && !is_too_wide(page);
        page->is_inline = false;
        if (fits) return;
        go_back(page, &before);
    }
    if (!is_short) page->is_inline = false; /* which tells a line that was being tried that it has failed */
    write_inside(tag);
    if (!page->is_inline) break_line(page);
    put(page, "</%s>", tag->name);
}

/* `tag a, b` and `a -> b -> c` are several elements. */
static void write_statement(Page *page, const char *parent, const Node *node) {
    if (node->kind == NODE_WIRE && node->value) {
        page->is_inline = false;
        write_statement(page, parent, node->value);
    }
    if (node->kind == NODE_LIST && node->word && !node->guard && !node->weight) {
        EACH_ITEM (name, node->items) {
            Node declaration = {.kind = NODE_DECLARATION,
                                .word = node->word,
                                .name = name->name,
                                .span = name == node->items.items[0] ? node->span : name->span};
            write_statement(page, parent, &declaration);
        }
        return;
    }
    Tag tag = {page, "", parent, node, .end = 0};
    if (!page->is_inline) put_comments(page, node->span.start);
    describe(&tag);
    if (node->kind == NODE_DECLARATION && (node->guard || node->weight || !is_declaration_element(parent, node->word)))
        report_no_form(page, node);
    add(&tag, node->kind == NODE_ON || node->kind == NODE_TRANSITION ? "if" : "when", node->guard);
    add(&tag, "weight", node->weight);
    begin_line(page, node->span.start);
    write_tag(&tag);
}

/* XML has no way to write most control characters. */
static void check_characters(const Page *page) {
    for (uint32_t i = 0; i < page->out.count; i++) {
        const char *at = page->out.items + i;
        bool is_control = (unsigned char)*at < ' ' && *at != '\n' && *at != '\t';
        if (!is_control && !starts_with(at, "\xef\xbf\xbe") && !starts_with(at, "\xef\xbf\xbf")) continue;
        const char *text = page->source->text, *found = strstr(text, copy_text(page->arena, at, is_control ? 1 : 3));
        uint32_t offset = found ? (uint32_t)(found - text) : 0;
        error_at(page->diagnostics, (Span){page->source, offset, offset}, "XML cannot hold this control character");
        return;
    }
}

void write_as_xml(Page *page, const Node *file) {
    Tag root = {page, "cantrip", .node = file};
    EACH_ITEM (item, file->items) {
        bool is_setting = item->kind == NODE_PROPERTY && same_text(item->name, "frame_rate") && !root.attributes.count;
        if (is_setting)
            add_property(&root, item->name, item);
        else if (item->kind == NODE_PROPERTY || item->kind == NODE_DO)
            report_no_form(page, item);
        else
            APPEND(page->arena, root.children, item);
    }
    put(page, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>");
    break_line(page);
    write_start(&root, ">");
    root.end = UINT32_MAX;
    write_inside(&root);
    break_line(page);
    put(page, "</cantrip>");
    check_characters(page);
}
