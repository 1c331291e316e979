/* Says what a statement is, in the DSL's words. */
#include "figure.h"

static const char *spelled(Arena *arena, const char *before, const Node *value) {
    return value ? format_text(arena, "%s%s", before, spell(arena, value)) : "";
}

static const char *options_of(Arena *arena, const Node *node) {
    Bytes text = {0};
    EACH_ITEM (word, node->words) append_text(arena, &text, " %s%s", word->name, spelled(arena, " ", word->left));
    return text_in(text);
}

static const char *free_name(Arena *arena, const char *name) {
    return is_plain_name(arena, name) ? name : spell_string(arena, name);
}

static const char *head_of_declaration(Arena *arena, const Node *node) {
    Bytes text = {0};
    append_text(arena, &text, "%s %s", node->word,
                has_free_name(node->word) ? free_name(arena, node->name) : node->name);
    if (node->items.count) append_text(arena, &text, "(%s)", spell_all(arena, node->items));
    if (node->left) append_text(arena, &text, " %s %s", node->left->word ? "for" : "is", node->left->name);
    append_text(arena, &text, "%s%s", spelled(arena, " -> ", node->right), spelled(arena, " = ", node->value));
    return text.items;
}

static const char *head_of_call(Arena *arena, const Node *statement) {
    const Node *call = statement->value;
    if (call->kind != NODE_CALL) return spell(arena, call);
    if (same_text(call->name, "emit") && call->items.count == 1)
        return spelled(arena, "emit ", call->items.items[0]->left);
    return statement->body && !call->items.count ? call->name : spell(arena, call);
}

static const char *head_of_handler(Arena *arena, const Node *node) {
    return format_text(arena, "%s %s%s%s%s", node->kind == NODE_ON ? "on" : "wait event", node->name,
                       node->items.count ? format_text(arena, "(%s)", spell(arena, node->items.items[0]->left)) : "",
                       options_of(arena, node), spelled(arena, " when ", node->value));
}

static const char *head_of_change(Arena *arena, const Node *node) {
    return format_text(arena, "%s%s %s%s%s %s", node->kind == NODE_MODIFY ? "modify " : "", spell(arena, node->left),
                       OPERATOR_TEXTS[node->op], node->op && node->op <= OPERATOR_DIVIDE ? "=" : "",
                       options_of(arena, node), spell(arena, node->value));
}

static const char *edge_of(Arena *arena, const Node *time) {
    return format_text(arena, time->is_bracketed || time->kind == NODE_TIME ? "%s" : "(%s)", spell(arena, time));
}

const char *times_of(Arena *arena, const Node *clip) {
    const char *start = edge_of(arena, clip->left);
    return clip->right ? format_text(arena, "%s..%s", start, edge_of(arena, clip->right)) : start;
}

const char *head_of(Arena *arena, const Node *node) {
    static const char *const OPENINGS[NODE_CLIP + 1] = {
        [NODE_IF] = "if",         [NODE_WHILE] = "while",           [NODE_RETURN] = "return",
        [NODE_WAIT] = "wait",     [NODE_WAIT_UNTIL] = "wait until", [NODE_EXPECT] = "expect",
        [NODE_CHECK] = "check",   [NODE_EVERY] = "every",           [NODE_PULSE] = "pulse",
        [NODE_HOLD] = "hold",     [NODE_WHENEVER] = "whenever",     [NODE_TRANSITION] = "when",
        [NODE_BLOCK] = "sequence"};
    switch (node->kind) {
    case NODE_DECLARATION: return head_of_declaration(arena, node);
    case NODE_DO: return head_of_call(arena, node);
    case NODE_ON:
    case NODE_WAIT_EVENT: return head_of_handler(arena, node);
    case NODE_ASSIGN:
    case NODE_MODIFY: return head_of_change(arena, node);
    case NODE_WORD: return STATEMENT_WORDS[node->op];
    case NODE_GROUP: return GROUP_WORDS[node->op];
    case NODE_GOTO: return format_text(arena, "-> %s", node->name);
    case NODE_WITH: return format_text(arena, "with %s", spell_all(arena, node->items));
    case NODE_PROPERTY:
        return format_text(arena, "%s%s: %s", node->name, spelled(arena, " ", node->left),
                           spell_all(arena, node->items));
    case NODE_LET:
        return format_text(arena, "%s %s%s%s", BINDING_WORDS[node->op], node->name, spelled(arena, ": ", node->right),
                           spelled(arena, " = ", node->value));
    case NODE_FOR:
        return format_text(arena, "%s%sfor %s in %s", node->word ? node->word : "", node->word ? " " : "", node->name,
                           spell(arena, node->value));
    case NODE_TRACK:
        return format_text(arena, "track %s%s%s", free_name(arena, node->name), options_of(arena, node),
                           spelled(arena, " on ", node->value));
    case NODE_CLIP:
        return format_text(arena, "%s%s%s", times_of(arena, node), node->value ? " " : "",
                           node->value ? head_of(arena, node->value) : "");
    default:
        if (!OPENINGS[node->kind]) return span_text(arena, node->span);
        return format_text(arena, "%s%s%s", OPENINGS[node->kind], spelled(arena, " ", node->value),
                           options_of(arena, node));
    }
}

Nodes statements_in(const Node *statement) {
    if (statement->kind == NODE_BLOCK) return statement->items;
    if (statement->body) return statement->body->items;
    return statement->kind == NODE_CLIP && statement->value ? statements_in(statement->value) : (Nodes){0};
}

static void append_summaries(Arena *arena, Bytes *text, Nodes statements) {
    for (uint32_t i = 0; i < statements.count; i++) {
        const Node *item = statements.items[i];
        append_text(arena, text, "%s%s%s%s", i ? "; " : "", item->kind == NODE_CLIP ? times_of(arena, item) : "",
                    item->kind == NODE_CLIP ? " " : "", summary_of(arena, item));
    }
}

const char *summary_of(Arena *arena, const Node *statement) {
    const Node *told = statement->kind == NODE_CLIP ? statement->value : statement;
    Nodes inside = statements_in(statement);
    bool has_braces = told && inside.count && !(told->kind == NODE_HOLD && inside.count == 1);
    if (told && told->kind == NODE_HOLD && inside.count == 1 && inside.items[0]->kind == NODE_WAIT_UNTIL &&
        !inside.items[0]->guard)
        return format_text(arena, "hold until %s%s", spell(arena, inside.items[0]->value),
                           spelled(arena, " when ", statement->guard));
    Bytes text = {0};
    if (told) append_text(arena, &text, "%s%s", head_of(arena, told), has_braces ? " { " : inside.count ? " " : "");
    append_summaries(arena, &text, inside);
    if (has_braces) append_text(arena, &text, " }");
    if (statement->kind == NODE_IF && statement->right) {
        append_text(arena, &text, " else { ");
        append_summaries(arena, &text, statement->right->items);
        append_text(arena, &text, " }");
    }
    return format_text(arena, "%s%s", text.count ? text.items : "{ }", spelled(arena, " when ", statement->guard));
}

bool is_setting(const Node *statement) {
    return statement->kind == NODE_PROPERTY || (statement->kind == NODE_LET && statement->op >= BINDING_PARAM);
}

static const char *tone_of_call(const Node *statement) {
    const Node *meaning = checked(statement);
    const Symbol *callee = meaning->value ? meaning->value->symbol : NULL;
    if (meaning->kind == NODE_CHECK || (callee && callee->notation == AS_CONDITION)) return "test";
    if (callee && is_control(callee)) return callee->notation == AS_DECORATOR ? "decorator" : "control";
    return callee && callee->kind == SYMBOL_CLIP ? "clip" : callee && is_node(callee) ? "action" : "call";
}

const char *tone_of(const Node *statement) {
    switch (statement->kind) {
    case NODE_DECLARATION: return "root";
    case NODE_DO: return tone_of_call(statement);
    case NODE_CLIP: return statement->value ? tone_of(statement->value) : "call";
    case NODE_GROUP:
    case NODE_WHILE:
    case NODE_FOR:
    case NODE_TRACK: return "control";
    case NODE_IF:
    case NODE_CHECK:
    case NODE_EXPECT: return "test";
    case NODE_ON:
    case NODE_EVERY:
    case NODE_PULSE:
    case NODE_WHENEVER:
    case NODE_TRANSITION: return "event";
    case NODE_WAIT:
    case NODE_WAIT_UNTIL:
    case NODE_WAIT_EVENT:
    case NODE_HOLD: return "action";
    case NODE_WORD:
    case NODE_RETURN:
    case NODE_GOTO: return "turn";
    case NODE_WITH:
    case NODE_MODIFY: return "decorator";
    default: return "plain";
    }
}
