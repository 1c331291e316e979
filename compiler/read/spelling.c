/* Writes expressions back as text, the same however they were spaced or escaped. */
#include "parser.h"

#include <string.h>

static void spell_into(Arena *arena, Bytes *out, const Node *node);

static void spell_items(Arena *arena, Bytes *out, const char *open, Nodes items, const char *close) {
    append_text(arena, out, "%s", open);
    for (uint32_t i = 0; i < items.count; i++) {
        if (i) append_text(arena, out, ", ");
        spell_into(arena, out, items.items[i]);
    }
    append_text(arena, out, "%s", close);
}

static void spell_operation(Arena *arena, Bytes *out, const Node *node) {
    if (node->kind == NODE_UNARY) append_text(arena, out, node->op == OPERATOR_NOT ? "not " : "-");
    spell_into(arena, out, node->left);
    if (node->kind == NODE_UNARY) return;
    const char *right = node->op == OPERATOR_RANGE ? spell(arena, node->right) : NULL;
    if (right) {
        append_text(arena, out, "..%s%s", *right == '.' ? " " : "", right);
        return;
    }
    append_text(arena, out, " %s ", OPERATOR_TEXTS[node->op]);
    spell_into(arena, out, node->right);
}

static void spell_into(Arena *arena, Bytes *out, const Node *node) {
    if (node->is_bracketed) append_text(arena, out, "(");
    switch (node->kind) {
    case NODE_STRING: append_text(arena, out, "%s", spell_string(arena, node->name)); break;
    case NODE_BOOL: append_text(arena, out, node->op ? "true" : "false"); break;
    case NODE_LIST: spell_items(arena, out, "[", node->items, "]"); break;
    case NODE_CALL:
        append_text(arena, out, "%s", node->name);
        spell_items(arena, out, "(", node->items, ")");
        break;
    case NODE_MEMBER:
        spell_into(arena, out, node->left);
        append_text(arena, out, ".%s", node->name);
        break;
    case NODE_INDEX:
        spell_into(arena, out, node->left);
        spell_items(arena, out, "[", (Nodes){(Node *[]){node->right}, 1, 1}, "]");
        break;
    case NODE_UNARY:
    case NODE_BINARY: spell_operation(arena, out, node); break;
    case NODE_ARGUMENT:
        if (node->name) append_text(arena, out, "%s%s: ", node->op ? "var " : "", node->name);
        spell_into(arena, out, node->left);
        if (node->value) spell_items(arena, out, " = ", (Nodes){(Node *[]){node->value}, 1, 1}, "");
        break;
    default: append_text(arena, out, "%s", node->name ? node->name : span_text(arena, node->span)); break;
    }
    if (node->is_bracketed) append_text(arena, out, ")");
}

const char *spell(Arena *arena, const Node *expression) {
    Bytes out = {0};
    spell_into(arena, &out, expression);
    return text_in(out);
}

const char *spell_all(Arena *arena, Nodes expressions) {
    Bytes out = {0};
    spell_items(arena, &out, "", expressions, "");
    return text_in(out);
}

const char *spell_string(Arena *arena, const char *text) {
    static const char MEANINGS[] = "\n\t\"\\", ESCAPES[] = "nt\"\\";
    Bytes out = {0};
    append_bytes(arena, &out, "\"", 1);
    for (; *text; text++) {
        const char *special = strchr(MEANINGS, *text);
        if (special) append_bytes(arena, &out, "\\", 1);
        append_bytes(arena, &out, special ? &ESCAPES[special - MEANINGS] : text, 1);
    }
    append_bytes(arena, &out, "\"", 1);
    return out.items;
}

bool is_plain_name(Arena *arena, const char *text) {
    Diagnostics unheard = {.arena = arena};
    Source source = {.text = text};
    Tokens tokens = read_tokens(&unheard, &source, NULL);
    return !unheard.errors && tokens.count == 1 && tokens.items->kind == TOKEN_NAME &&
           same_text(tokens.items->node->name, text);
}
