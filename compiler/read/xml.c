/* Turns XML elements into the tree: an element for each declaration, statement or call, and an attribute for each
 * property or argument. A value that might be a string stays text until the checker knows. */
#include "xml_document.h"

typedef struct Shape {
    Diagnostics *diagnostics;
    Arena *arena;
    Element *element;
} Shape;

static Node *read_statement(Diagnostics *diagnostics, Element *element);

static Attribute *take(const Shape *shape, const char *name) {
    for (uint32_t i = 0; i < shape->element->attributes.count; i++) {
        Attribute *attribute = &shape->element->attributes.items[i];
        if (!same_text(attribute->name, name)) continue;
        attribute->taken = true;
        return attribute;
    }
    return NULL;
}

static Node *text_of(const Shape *shape, const char *name) {
    const Attribute *attribute = take(shape, name);
    return attribute ? attribute->text : NULL;
}

static Node *required_text(const Shape *shape, const char *name) {
    Node *text = text_of(shape, name);
    if (!text)
        error_at(shape->diagnostics, shape->element->span, "<%s> needs a `%s` attribute", shape->element->name, name);
    return text;
}

static Node *parsed(const Shape *shape, const Node *text) {
    return text ? read_expression(shape->diagnostics, text) : NULL;
}

static Node *name_in(const Shape *shape, const Node *text) {
    Node *name = parsed(shape, text);
    if (!name || name->kind == NODE_NAME) return name;
    error_at(shape->diagnostics, name->span, "expected a name");
    return NULL;
}

static void take_name(const Shape *shape, Node *node, const char *attribute) {
    const Node *name = name_in(shape, required_text(shape, attribute));
    node->name = name ? name->name : "";
    if (name) node->name_span = name->span;
}

static void take_free_name(const Shape *shape, Node *node, const char *attribute) {
    const Node *text = required_text(shape, attribute);
    node->name = text ? text->name : "";
    if (text) node->name_span = text->span;
}

static int choice_of(const Shape *shape, const char *name, const char *const *choices) {
    const Node *text = text_of(shape, name);
    int choice = text ? index_of_word(choices, text->name) : 0;
    if (choice >= 0) return choice;
    error_at(shape->diagnostics, text->span, "`%s` cannot be \"%s\"", name, text->name);
    hint_choices(shape->diagnostics, text->name, choices);
    return 0;
}

static bool is_true(const Shape *shape, const char *name) {
    return choice_of(shape, name, (const char *const[]){"false", "true", NULL});
}

static void take_flag(const Shape *shape, Node *node, const char *name) {
    if (is_true(shape, name))
        APPEND(shape->arena, node->words, new_named(shape->arena, NODE_NAME, name, take(shape, name)->name_span));
}

static void take_option(const Shape *shape, Node *node, const char *name) {
    const Attribute *attribute = take(shape, name);
    if (!attribute) return;
    Node *option = new_named(shape->arena, NODE_ARGUMENT, name, attribute->name_span);
    option->left = parsed(shape, attribute->text);
    APPEND(shape->arena, node->words, option);
}

/* Each attribute that is left becomes an argument or a property. */
static void take_rest(const Shape *shape, NodeKind kind, Nodes *nodes) {
    for (uint32_t i = 0; i < shape->element->attributes.count; i++) {
        Attribute *attribute = &shape->element->attributes.items[i];
        if (attribute->taken) continue;
        attribute->taken = true;
        Node *node = new_named(shape->arena, kind, attribute->name, attribute->name_span);
        if (kind == NODE_ARGUMENT)
            node->left = attribute->text;
        else
            APPEND(shape->arena, node->items, attribute->text);
        APPEND(shape->arena, *nodes, node);
    }
}

static void report_leftovers(const Shape *shape, bool takes_children) {
    const Element *element = shape->element;
    for (uint32_t i = 0; i < element->attributes.count; i++)
        if (!element->attributes.items[i].taken)
            error_at(shape->diagnostics, element->attributes.items[i].name_span, "<%s> has no attribute `%s`",
                     element->name, element->attributes.items[i].name);
    if (!takes_children && element->children.count)
        error_at(shape->diagnostics, element->span, "<%s> cannot hold other elements", element->name);
}

static Node *read_parameter(const Shape *outer, Element *element) {
    const Shape shape = {outer->diagnostics, outer->arena, element};
    Node *parameter = new_node(shape.arena, NODE_ARGUMENT, element->span);
    take_name(&shape, parameter, "name");
    parameter->left = parsed(&shape, required_text(&shape, "type"));
    parameter->value = text_of(&shape, "default");
    parameter->op = is_true(&shape, "var");
    report_leftovers(&shape, false);
    return parameter;
}

/* Reads the children into a block. Those that belong to `owner` itself, its parameters or its `else`, go there. */
static Node *read_body(const Shape *shape, Node *owner) {
    Node *block = new_node(shape->arena, NODE_BLOCK, shape->element->span);
    for (uint32_t i = 0; i < shape->element->children.count; i++) {
        Element *child = shape->element->children.items[i];
        const Shape inner = {shape->diagnostics, shape->arena, child};
        if (owner->kind == NODE_DECLARATION && same_text(child->name, "parameter")) {
            APPEND(shape->arena, owner->items, read_parameter(shape, child));
        } else if (same_text(owner->word, "enum") && same_text(child->name, "member")) {
            Node *member = new_node(shape->arena, NODE_DO, child->span);
            member->value = name_in(&inner, required_text(&inner, "name"));
            report_leftovers(&inner, false);
            if (!member->value) continue;
            member->value->doc = child->doc;
            APPEND(shape->arena, block->items, member);
        } else if (owner->kind == NODE_IF && same_text(child->name, "else") &&
                   i + 1 == shape->element->children.count) {
            owner->right = read_body(&inner, block);
            report_leftovers(&inner, true);
        } else {
            APPEND(shape->arena, block->items, read_statement(shape->diagnostics, child));
        }
    }
    return block;
}

bool is_attribute_of(const char *word, const char *name) {
    static const char *const VALUED[] = {"attribute", "pool", "fn", "condition", "node", "property", "setter", NULL};
    if (same_text(name, "value")) return index_of_word(VALUED, word) >= 0;
    if (same_text(name, "returns")) return same_text(word, "fn") || same_text(word, "property");
    return index_of_word((const char *const[]){"name", "extern", "native", "for", "is", NULL}, name) >= 0 ||
           (same_text(name, "members") && same_text(word, "enum"));
}

static Node *own_text(const Shape *shape, const char *name) {
    return is_attribute_of(shape->element->name, name) ? text_of(shape, name) : NULL;
}

/* The attributes that are left come before the children, as they are written. But those of what may be a timeline can
 * read its variables, and so come after. */
static void take_properties(const Shape *shape, Node *block) {
    Nodes children = block->items;
    bool come_last = same_text(shape->element->name, "timeline") || same_text(shape->element->name, "state");
    if (!come_last) block->items = (Nodes){0};
    take_rest(shape, NODE_PROPERTY, &block->items);
    for (uint32_t i = 0; !come_last && i < children.count; i++) APPEND(shape->arena, block->items, children.items[i]);
}

static void read_declaration(const Shape *shape, Node *node) {
    node->word = shape->element->name;
    node->doc = shape->element->doc;
    if (has_free_name(node->word)) {
        take_free_name(shape, node, "name");
    } else {
        take_name(shape, node, "name");
    }
    take_flag(shape, node, "extern");
    take_flag(shape, node, "native");
    node->left = name_in(shape, text_of(shape, take(shape, "for") ? "for" : "is"));
    if (node->left && take(shape, "for")) node->left->word = "for";
    node->right = parsed(shape, own_text(shape, "returns"));
    node->value = own_text(shape, "value");
    const Node *members = same_text(node->word, "enum") && !shape->element->children.count
                              ? required_text(shape, "members")
                              : own_text(shape, "members");
    node->body = read_body(shape, node);
    if (members) {
        Node *list = new_node(shape->arena, NODE_LIST, members->span);
        list->items = read_expressions(shape->diagnostics, members);
        APPEND(shape->arena, node->body->items, list);
    }
    take_properties(shape, node->body);
    static const char *const RUNS[] = {"action", "timeline", "test",      "scenario", "machine", "behavior",
                                       "graph",  "dialogue", "decorator", "control",  NULL};
    bool needs_body = index_of_word(RUNS, node->word) >= 0 || (is_attribute_of(node->word, "returns") && !node->value);
    if (!node->body->items.count && (!needs_body || node->words.count)) node->body = NULL;
}

static void read_handler(const Shape *shape, Node *node) {
    take_name(shape, node, "event");
    Node *variable = name_in(shape, text_of(shape, "as"));
    if (variable) {
        APPEND(shape->arena, node->items, new_node(shape->arena, NODE_ARGUMENT, variable->span));
        node->items.items[0]->left = variable;
    }
    take_option(shape, node, "from");
    take_option(shape, node, node->kind == NODE_ON ? "priority" : "until");
    if (node->kind == NODE_ON) node->value = text_of(shape, "when");
}

static void read_wait(const Shape *shape, Node *node) {
    if (take(shape, "event")) {
        node->kind = NODE_WAIT_EVENT;
        read_handler(shape, node);
        return;
    }
    if (take(shape, "until")) node->kind = NODE_WAIT_UNTIL;
    node->value = required_text(shape, node->kind == NODE_WAIT ? "for" : "until");
}

/* One call or word inside is the clip itself, and what is inside that is its block. Anything else is a block. */
static void read_clip(const Shape *shape, Node *node) {
    bool instant = same_text(shape->element->name, "at");
    node->left = required_text(shape, instant ? "time" : "from");
    node->right = instant ? NULL : required_text(shape, "to");
    node->body = read_body(shape, node);
    if (instant && is_true(shape, "hold")) {
        node->value = make_hold(shape->arena, node->span, node->body)->value;
        node->body = NULL;
        return;
    }
    Node *only = !is_true(shape, "block") && node->body->items.count == 1 ? node->body->items.items[0] : NULL;
    if (!only || (only->kind != NODE_DO && only->kind != NODE_WORD) || (only->guard && take(shape, "when"))) return;
    node->value = only;
    node->body = only->body;
    node->guard = only->guard;
    only->body = only->guard = NULL;
}

static bool has(const Element *element, const char *name) {
    for (uint32_t i = 0; i < element->attributes.count; i++)
        if (same_text(element->attributes.items[i].name, name)) return true;
    return false;
}

static bool is_spelled_out(const Element *element) { return same_text(element->name, "do") && has(element, "call"); }

/* Only the checker knows whether an empty element is a plain call or has an empty block, so it is marked as one. */
static void read_call(const Shape *shape, Node *node) {
    if (is_spelled_out(shape->element)) {
        node->value = parsed(shape, text_of(shape, "call"));
        if (!node->value) node->value = new_named(shape->arena, NODE_NAME, "", node->span);
        if (is_true(shape, "block") || shape->element->children.count) node->body = read_body(shape, node);
        return;
    }
    node->word = "element";
    node->value = new_named(shape->arena, NODE_CALL, shape->element->name, shape->element->span);
    take_rest(shape, NODE_ARGUMENT, &node->value->items);
    if (shape->element->children.count) node->body = read_body(shape, node);
}

static NodeKind kind_of(const Element *element, int *op) {
    static const struct {
        const char *name;
        NodeKind kind;
    } STATEMENTS[] = {{"use", NODE_USE},
                      {"relation", NODE_RELATION},
                      {"cost", NODE_PROPERTY},
                      {"property", NODE_PROPERTY},
                      {"set", NODE_ASSIGN},
                      {"if", NODE_IF},
                      {"while", NODE_WHILE},
                      {"for", NODE_FOR},
                      {"return", NODE_RETURN},
                      {"wait", NODE_WAIT},
                      {"expect", NODE_EXPECT},
                      {"check", NODE_CHECK},
                      {"on", NODE_ON},
                      {"every", NODE_EVERY},
                      {"modify", NODE_MODIFY},
                      {"with", NODE_WITH},
                      {"track", NODE_TRACK},
                      {"clip", NODE_CLIP},
                      {"at", NODE_CLIP},
                      {"pulse", NODE_PULSE},
                      {"whenever", NODE_WHENEVER},
                      {"table", NODE_TABLE},
                      {"goto", NODE_GOTO},
                      {"transition", NODE_TRANSITION},
                      {"wire", NODE_WIRE}};
    const char *name = element->name;
    static const char *const NESTED[][2] = {
        {"talent", "talents"}, {"node", "rig"}, {"node", "node"},   {"node", "graph"},  {"state", "machine"},
        {"state", "state"},    {"fn", "test"},  {"action", "test"}, {"fn", "scenario"}, {"action", "scenario"}};
    bool declares = !element->parent->parent;
    for (size_t i = 0; i < COUNT_OF(NESTED); i++)
        declares |= same_text(name, NESTED[i][0]) && same_text(element->parent->name, NESTED[i][1]);
    if (declares && (index_of_word(DECLARATION_WORDS, name) >= 0 || is_library_word(name))) return NODE_DECLARATION;
    if (same_text(name, "parallel") && (has(element, "successes") || has(element, "failures"))) return NODE_DO;
    if ((same_text(name, "parallel") || same_text(name, "race")) && has(element, "for")) return NODE_FOR;
    for (size_t i = 0; i < COUNT_OF(STATEMENTS); i++)
        if (same_text(STATEMENTS[i].name, name)) return STATEMENTS[i].kind;
    const char *const *lists[] = {BINDING_WORDS, STATEMENT_WORDS, GROUP_WORDS};
    const NodeKind kinds[] = {NODE_LET, NODE_WORD, NODE_GROUP};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        if (index_of_word(lists[i], name) < 0) continue;
        *op = index_of_word(lists[i], name);
        return kinds[i];
    }
    return NODE_DO;
}

bool is_declaration_element(const char *parent, const char *name) {
    Element root = {.name = "cantrip"}, outer = {.name = parent, .parent = &root};
    Element element = {.name = name, .parent = same_text(parent, root.name) ? &root : &outer};
    return kind_of(&element, &(int){0}) == NODE_DECLARATION;
}

bool is_call_element(Arena *arena, const char *parent, const char *name, Nodes arguments) {
    static const char *const OF_PARENTS[] = {"else", "parameter", NULL};
    Element root = {0}, outer = {.name = parent, .parent = &root}, element = {.name = name, .parent = &outer};
    EACH_ITEM (argument, arguments) APPEND(arena, element.attributes, (Attribute){.name = argument->name});
    return kind_of(&element, &(int){0}) == NODE_DO && !is_spelled_out(&element) && index_of_word(OF_PARENTS, name) < 0;
}

static Nodes list_in(const Shape *shape, const char *name) {
    const Node *text = required_text(shape, name);
    return text ? read_expressions(shape->diagnostics, text) : (Nodes){0};
}

static void read_change(const Shape *shape, Node *node) {
    static const char *const WAYS[] = {"=", "+=", "-=", "*=", "/=", "increase", NULL}, *const PLAIN_WAYS[] = {
                                                                                           "=",  "+=", "-=",
                                                                                           "*=", "/=", NULL};
    bool modifies = node->kind == NODE_MODIFY;
    node->left = parsed(shape, required_text(shape, modifies ? "attribute" : "target"));
    if (modifies) required_text(shape, "op");
    node->op = choice_of(shape, "op", modifies ? WAYS : PLAIN_WAYS);
    if (node->op > OPERATOR_DIVIDE) node->op = OPERATOR_INCREASE;
    node->value = required_text(shape, "value");
    if (modifies) take_flag(shape, node, "live");
}

/* Its children, if it has any, come before the transition. */
static void read_destination(const Shape *shape, Node *node, const Node *text) {
    const Node *name = name_in(shape, text);
    node->body = read_body(shape, node);
    if (name) APPEND(shape->arena, node->body->items, new_named(shape->arena, NODE_GOTO, name->name, name->span));
}

/* Returns whether its children are its body. */
static bool read_parts(const Shape *shape, Node *node) {
    switch (node->kind) {
    case NODE_DECLARATION: read_declaration(shape, node); return false;
    case NODE_CLIP: read_clip(shape, node); return false;
    case NODE_WAIT: read_wait(shape, node); return false;
    case NODE_ON:
        read_handler(shape, node);
        take_option(shape, node, "again");
        if (!has(shape->element, "goto")) return true;
        read_destination(shape, node, text_of(shape, "goto"));
        return false;
    case NODE_ASSIGN:
    case NODE_MODIFY: read_change(shape, node); return false;
    case NODE_USE: take_name(shape, node, "module"); return false;
    case NODE_RELATION:
        take_name(shape, node, "verb");
        node->word = node->name;
        node->left = name_in(shape, required_text(shape, "subject"));
        node->items = list_in(shape, "objects");
        return false;
    case NODE_PROPERTY:
        if (same_text(shape->element->name, "property")) {
            take_name(shape, node, "name");
            if (required_text(shape, "value")) APPEND(shape->arena, node->items, text_of(shape, "value"));
            return false;
        }
        node->name = "cost";
        node->left = name_in(shape, required_text(shape, "pool"));
        node->items = list_in(shape, "amount");
        return false;
    case NODE_LET:
        take_name(shape, node, "name");
        node->right = parsed(shape, text_of(shape, "type"));
        node->value = text_of(shape, "value");
        return false;
    case NODE_RETURN: node->value = text_of(shape, "value"); return false;
    case NODE_IF:
    case NODE_WHILE:
    case NODE_EXPECT:
    case NODE_CHECK: node->value = parsed(shape, required_text(shape, "that")); return node->kind <= NODE_WHILE;
    case NODE_GOTO: take_name(shape, node, "state"); return false;
    case NODE_TRANSITION:
        node->value = required_text(shape, "when");
        read_destination(shape, node, required_text(shape, "goto"));
        return false;
    case NODE_WIRE:
        node->left = parsed(shape, required_text(shape, "from"));
        node->right = parsed(shape, required_text(shape, "to"));
        return false;
    case NODE_FOR:
        if (!same_text(shape->element->name, "for")) node->word = shape->element->name;
        take_name(shape, node, node->word ? "for" : "name");
        node->value = parsed(shape, required_text(shape, "in"));
        return true;
    case NODE_EVERY:
        node->value = required_text(shape, "period");
        take_option(shape, node, "first");
        return true;
    case NODE_TABLE:
        take_name(shape, node, "of");
        node->word = node->name;
        take_free_name(shape, node, "from");
        return shape->element->children.count;
    case NODE_PULSE: node->value = required_text(shape, "time"); return true;
    case NODE_WHENEVER: node->value = parsed(shape, required_text(shape, "that")); return true;
    case NODE_WITH:
        node->items = list_in(shape, "hold");
        return is_true(shape, "block") || shape->element->children.count;
    case NODE_TRACK:
        take_free_name(shape, node, "name");
        node->value = text_of(shape, "on");
        take_flag(shape, node, "persist");
        return true;
    case NODE_GROUP:
        if (node->op == GROUP_TIMELINE) return true; /* whose attributes are its properties */
        take_flag(shape, node, "loop");
        take_flag(shape, node, "atomic");
        take_flag(shape, node, "reactive");
        return true;
    default: return false;
    }
}

static Node *read_statement(Diagnostics *diagnostics, Element *element) {
    const Shape shape = {diagnostics, diagnostics->arena, element};
    Node *node = new_node(shape.arena, NODE_DO, element->span);
    node->kind = kind_of(element, &node->op);
    if (read_parts(&shape, node)) node->body = read_body(&shape, node);
    if (node->kind != NODE_DECLARATION && !node->guard)
        node->guard = text_of(&shape, node->kind == NODE_ON || node->kind == NODE_TRANSITION ? "if" : "when");
    if (node->kind != NODE_DECLARATION) node->weight = text_of(&shape, "weight");
    if (node->kind == NODE_TABLE && !node->body) node->body = new_node(shape.arena, NODE_BLOCK, element->span);
    if (node->kind == NODE_TABLE || (node->kind == NODE_GROUP && node->op == GROUP_TIMELINE))
        take_properties(&shape, node->body);
    if (node->kind == NODE_DO && !element->parent->parent) {
        error_at(diagnostics, element->span, "<%s> is not a declaration", element->name);
        hint_choices(diagnostics, element->name, DECLARATION_WORDS);
        return node;
    }
    if (node->kind == NODE_DO) read_call(&shape, node);
    report_leftovers(&shape, node->body || node->kind == NODE_DECLARATION || node->kind == NODE_CLIP);
    return node;
}

Node *read_xml(Diagnostics *diagnostics, const Source *source) {
    const Shape shape = {diagnostics, diagnostics->arena, read_xml_document(diagnostics, source)};
    Node *empty = new_node(shape.arena, NODE_BLOCK, (Span){source, 0, 0});
    if (!shape.element) return empty;
    if (!same_text(shape.element->name, "cantrip")) {
        error_at(diagnostics, shape.element->span, "the root element must be <cantrip>, not <%s>", shape.element->name);
        return empty;
    }
    Node *file = read_body(&shape, empty);
    take_properties(&shape, file);
    return is_shallow(diagnostics, file) ? file : empty;
}
