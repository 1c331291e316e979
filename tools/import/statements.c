/* The statements of the output, and their layout. */
#include "import.h"

#include <string.h>

enum { LINE_WIDTH = 120 };

Statement *new_line(Import *import, const char *format, ...) {
    Statement *statement = NEW(import->arena, Statement);
    va_list arguments;
    va_start(arguments, format);
    statement->head = format_text_list(import->arena, format, arguments);
    va_end(arguments);
    return statement;
}

Statement *new_check(Import *import, const Code *condition) {
    Statement *statement = new_line(import, "check %s", condition->text);
    statement->value = condition->text;
    return statement;
}

void add_child(Import *import, Statement *block, Statement *child) { APPEND(import->arena, block->body, child); }

void add_step(Import *import, Statement *block, Statement *step) {
    if (!step) return;
    bool melts = same_text(step->head, "sequence") && !step->guard && !step->is_scope && !step->comment;
    if (!melts) add_child(import, block, step);
    for (uint32_t i = 0; melts && i < step->body.count; i++) add_child(import, block, step->body.items[i]);
}

Statement *new_block(Import *import, const char *head, Statement *first, Statement *second) {
    Statement *block = NEW(import->arena, Statement);
    *block = (Statement){.head = head, .has_block = true};
    add_step(import, block, first);
    add_step(import, block, second);
    return block;
}

Statement *guarded(Import *import, Statement *statement, const Code *guard) {
    if (!guard) return statement;
    if (statement->guard || strncmp(statement->head, "if ", 3) == 0)
        statement = new_block(import, "sequence", statement, NULL);
    statement->guard = guard;
    statement->value = NULL;
    return statement;
}

Statement *script_statement(Import *import, Script script) {
    Statement *block = new_block(import, "sequence", NULL, NULL);
    for (uint32_t i = 0; i < script.count; i++) {
        if (script.items[i]->kind == TERM_ASSIGNMENT)
            add_child(import, block, new_line(import, "%s", assignment_text(import, script.items[i])));
        else
            warning_at(import->diagnostics, script.items[i]->span, "this value is not used, and is left out");
    }
    return block->body.count == 1 ? block->body.items[0] : block;
}

/* The length of the text up to and with the next comma, `and` or `or`, after which a line may break. */
static size_t piece_length(const char *text) {
    bool in_string = false;
    size_t at = 0;
    for (; text[at]; at++) {
        if (in_string && text[at] == '\\')
            at++;
        else if (text[at] == '"')
            in_string = !in_string;
        else if (!in_string && text[at] == ',')
            return at + 1;
        else if (!in_string && (strncmp(text + at, " and ", 5) == 0 || strncmp(text + at, " or ", 4) == 0))
            return at + 1 + strcspn(text + at + 1, " ");
    }
    return at;
}

static void add_wrapped(Import *import, Bytes *out, const char *text, int depth) {
    size_t column = 2 * (size_t)depth;
    append_text(import->arena, out, "%*s", 2 * depth, "");
    for (const char *at = text; *at;) {
        size_t length = piece_length(at);
        if (at != text && column + length > LINE_WIDTH) {
            append_text(import->arena, out, "\n%*s", 2 * depth + 3, "");
            column = 2 * (size_t)depth + 3;
        }
        append_bytes(import->arena, out, at, length);
        column += length;
        at += length;
    }
    append_text(import->arena, out, "\n");
}

static bool is_short(const Statement *block, int depth) {
    if (!block->body.count) return true;
    const Statement *only = block->body.items[0];
    return block->body.count == 1 && !only->has_block && !only->comment && !only->guard && !block->guard &&
           2 * (size_t)depth + strlen(block->head) + strlen(only->head) + strlen(" {  }") <= LINE_WIDTH;
}

void print_statement(Import *import, Bytes *out, const Statement *statement, int depth) {
    add_comment(import, out, depth, "//", statement->comment);
    const char *guard = statement->guard ? TEXT(" when %s", statement->guard->text) : "", *line = statement->head;
    if (statement->has_block && !statement->otherwise && is_short(statement, depth)) {
        line = statement->body.count ? TEXT("%s { %s }", line, statement->body.items[0]->head) : TEXT("%s { }", line);
    } else if (statement->has_block) {
        for (const Statement *part = statement; part; part = part->otherwise) {
            add_wrapped(import, out, TEXT("%s%s {", part == statement ? "" : "} ", part->head), depth);
            for (uint32_t i = 0; i < part->body.count; i++)
                print_statement(import, out, part->body.items[i], depth + 1);
        }
        line = "}";
    }
    add_wrapped(import, out, TEXT("%s%s", line, guard), depth);
}
