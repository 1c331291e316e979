/* What the ports of built-in nodes mean. */
#include "import.h"
#include "vm/format/arithmetic.h"

#include <stdlib.h>
#include <string.h>

bool is_on(Import *import, const TreeNode *node, const char *port, bool otherwise) {
    const Term *value = argument_of(node, port);
    return value ? same_text(code_of(import, value, VALUE_BOOL)->text, "true") : otherwise;
}

Outcome outcome_in(Import *import, const TreeNode *node, const char *port, Outcome otherwise) {
    static const char *const NAMES[] = {"FAILURE", "SUCCESS", "RUNNING", "SKIPPED", NULL};
    const Term *value = argument_of(node, port);
    int found = value ? index_of_word(NAMES, value->text) : (int)otherwise;
    if (found >= 0) return (Outcome)found;
    error_at(import->diagnostics, value->span, "`%s` is not a result", value->text);
    hint_choices(import->diagnostics, value->text, NAMES);
    return otherwise;
}

/* A count, where a negative one stands for `base` more than itself; or, with no base, for no limit. */
const char *count_text(Import *import, const Term *count, uint32_t base) {
    const char *text = code_of(import, count, VALUE_NUM)->text;
    if (count->kind == TERM_ENTRY)
        return TEXT("choose(%s < 0, %s, %s)", text, base ? TEXT("%s + %u", text, base) : "unlimited", text);
    double number = strtod(text, NULL) + base;
    return text[0] != '-' ? text : base ? TEXT("%g", number > 0 ? number : 0) : "unlimited";
}

const char *duration_text(Import *import, const Term *milliseconds) {
    const char *text = code_of(import, milliseconds, VALUE_NUM)->text;
    if (text[0] == '-') error_at(import->diagnostics, milliseconds->span, "a time cannot be negative");
    if (milliseconds->kind == TERM_ENTRY) return TEXT("%s * 1ms", text);
    double number = strtod(text, NULL);
    if (cti_nearest_flick(number * (double)CT_MILLISECOND) >= CT_FOREVER / 2) return "forever";
    return number >= 1000 ? TEXT("%.15gs", number / 1000) : TEXT("%sms", text);
}

const char *threshold_text(Import *import, const TreeNode *node, const char *start, const char *otherwise) {
    const Term *count = argument_of(node, TEXT("%s_count", start));
    if (!count) count = argument_of(node, TEXT("%s_threshold", start));
    if (!count && same_text(start, "success")) count = argument_of(node, "threshold");
    if (!count) return otherwise;
    const char *text = count_text(import, count, node->children.count + 1);
    if (count->kind != TERM_ENTRY && strtod(text, NULL) > node->children.count)
        error_at(import->diagnostics, count->span, "this is more than the %u children of `%s`", node->children.count,
                 node->id);
    return text;
}

/* A list in the source, of the items of `a;b;c`. */
const char *items_text(Import *import, const Term *queue, ValueType type) {
    Bytes items = {0};
    for (const char *at = queue->text; *at; at += *at == ';') {
        size_t length = strcspn(at, ";");
        const Term *item = new_term(import, TERM_LITERAL, copy_text(import->arena, at, length), queue->span);
        append_text(import->arena, &items, "%s%s", items.count ? ", " : "", code_of(import, item, type)->text);
        at += length;
    }
    return TEXT("[%s]", text_in(items));
}
