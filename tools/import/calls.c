/* Writes the uses of subtrees, of the user's own nodes, and of the leaves that the game carries out. */
#include "import.h"

#include <string.h>

static Written call_of(Import *import, const char *name, Paths arguments) {
    Statement *call = new_line(import, "%s%s", call_text(import, name, arguments), arguments.count ? "" : "()");
    call->value = call->head;
    return (Written){.statement = call};
}

Written write_subtree(const Writer *writer, const TreeNode *node) {
    Import *import = writer->import;
    Tree *callee = node->subtree;
    Skip skip = callee->can_skip ? writer->skip : SKIP_SUCCEEDS;
    write_tree(import, callee, skip);
    Paths arguments = {0};
    for (uint32_t i = 0; i < callee->entries.count; i++) {
        Entry *entry = callee->entries.items[i];
        const Term *given = argument_of(node, entry->key);
        if (!is_parameter(entry) || (!given && !is_variable_parameter(entry))) continue;
        ValueType type = type_of_entry(entry);
        const char *value = given ? code_of(import, given, type)->text : VALUE_ZEROS[type];
        /* Each use has a blackboard of its own, which outlasts a run. */
        if (is_variable_parameter(entry) && (!given || given->kind != TERM_ENTRY))
            value = new_keep(writer, TEXT("%s_%s", callee->names[SKIP_SUCCEEDS], entry->name), value);
        APPEND(import->arena, arguments, TEXT("%s: %s", entry->name, value));
    }
    Written written = call_of(import, callee->names[skip], arguments);
    written.can_skip = callee->can_skip;
    return written;
}

static Written write_defined(const Writer *writer, const TreeNode *node) {
    Import *import = writer->import;
    const Custom *custom = node->custom;
    Paths arguments = {0};
    for (uint32_t i = 0; i < node->arguments.count; i++) {
        const Term *given = node->arguments.items[i].value;
        const Port *port = port_of(import, node->custom, node->arguments.items[i].port);
        const char *value = code_of(import, given, port->entry.type)->text;
        if (port->direction != PORT_IN && given->kind != TERM_ENTRY)
            value = new_keep(writer, TEXT("%s_%s", custom->name, port->entry.name), value);
        else if (port->direction != PORT_IN && type_of_term(given) != port->entry.type)
            error_at(import->diagnostics, given->span, "`%s` is used elsewhere as a %s, but `%s` writes a %s to it",
                     given->entry->key, VALUE_TYPE_NAMES[type_of_term(given)], custom->name,
                     VALUE_TYPE_NAMES[port->entry.type]);
        APPEND(import->arena, arguments, TEXT("%s: %s", port->entry.name, value));
    }
    if (!node->children.count) return call_of(import, custom->name, arguments);
    const char *head = call_text(import, custom->name, arguments);
    Written written;
    if (same_text(custom->definition->word, "control")) {
        written = write_children(writer, node, head);
    } else {
        written = write_child(writer, node->children.items[0], writer->skip);
        written.statement = new_block(import, head, written.statement, NULL);
    }
    written.needs_guard = written.can_skip;
    return written;
}

static const char *reader_of(Import *import, const Custom *custom, Port *port) {
    if (!port->reader) port->reader = claim_global(import, TEXT("%s_%s", custom->name, port->entry.name), "output");
    return port->reader;
}

/* An extern node cannot write to a variable, so one with outputs is used through a behavior that asks for them when it
 * has ended. Uses that give the same ports share one. */
static const char *wrapper_for(Import *import, const TreeNode *node) {
    Custom *custom = node->custom;
    Paths parameters = {0}, passed = {0};
    Statement *reads = new_block(import, "sequence", NULL, NULL);
    Map names = {0};
    for (uint32_t i = 0; i < custom->ports.count; i++) {
        Port *port = custom->ports.items[i];
        const Term *given = argument_of(node, port->entry.key);
        if (!given || (port->direction == PORT_OUT && given->kind != TERM_ENTRY)) continue;
        const char *name = port->entry.name;
        bool is_output = is_written_back(port, given);
        ValueType type = type_of_entry(&port->entry), held = is_output ? type_of_term(given) : type;
        const char *value = converted(import, new_code(import, LEVEL_ATOM, name), held, type, given->span)->text;
        claim_local(import, &names, name);
        APPEND(import->arena, parameters, TEXT("%s%s: %s", is_output ? "var " : "", name, VALUE_TYPE_NAMES[held]));
        if (port->direction != PORT_OUT) APPEND(import->arena, passed, TEXT("%s: %s", name, value));
        if (!is_output) continue;
        const Code *answer = new_code(import, LEVEL_ATOM, TEXT("%s(%s)", reader_of(import, custom, port), value));
        add_child(import, reads,
                  new_line(import, "%s = %s", name, converted(import, answer, type, held, given->span)->text));
    }
    const char *key = call_text(import, custom->name, parameters), *name = map_find(&import->wrappers, key);
    if (name) return name;
    char *claimed = TEXT("%s", claim_global(import, TEXT("run_%s", custom->name), "node"));
    map_entry(import->arena, &import->wrappers, key, strlen(key))->pointer = claimed;
    const char *result = claim_local(import, &names, "succeeded");
    Statement *run = new_line(import, "let %s = %s", result, call_of(import, custom->name, passed).statement->head);
    Statement *wrapper = new_block(import, TEXT("behavior %s", call_text(import, claimed, parameters)), run, reads);
    add_child(import, wrapper, new_line(import, "check %s", result));
    append_text(import->arena, &import->wrapper_text, "\n");
    print_statement(import, &import->wrapper_text, wrapper, 0);
    return claimed;
}

Written write_custom(const Writer *writer, const TreeNode *node) {
    Import *import = writer->import;
    if (!is_carried_out_by_game(node->custom)) return write_defined(writer, node);
    Paths arguments = {0};
    bool has_outputs = false;
    for (uint32_t i = 0; i < node->arguments.count; i++) {
        const Term *given = node->arguments.items[i].value;
        Port *port = port_of(import, node->custom, node->arguments.items[i].port);
        bool is_output = is_written_back(port, given);
        if (port->direction == PORT_OUT && !is_output) continue;
        has_outputs |= is_output;
        const char *value = is_output ? given->entry->name : code_of(import, given, type_of_entry(&port->entry))->text;
        APPEND(import->arena, arguments, TEXT("%s: %s", port->entry.name, value));
    }
    return call_of(import, has_outputs ? wrapper_for(import, node) : node->custom->name, arguments);
}
