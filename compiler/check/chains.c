/* Warns of events that nothing raises, and of handlers that may set each other off for ever.
 *
 * Only what is raised come what may counts towards a ring: any condition or wait on the way is taken to be its brake.
 */
#include "checker.h"

typedef struct Link {
    Symbol *event;
    const Node *site;
} Link;

typedef ARRAY(Link) Links;

typedef struct Search {
    Program *program;
    Map links; /* by event: what its handlers raise. By fn or action: what it does */
} Search;

static void find_raised(Search *search, const Node *block, bool in_library, Links *links);

static Links *links_of(Search *search, const Symbol *symbol, bool *is_new) {
    const uintptr_t key = (uintptr_t)symbol;
    MapEntry *entry = map_entry(search->program->arena, &search->links, &key, sizeof key);
    *is_new = !entry->pointer;
    if (*is_new) entry->pointer = NEW(search->program->arena, Links);
    return entry->pointer;
}

static void add_link(Search *search, Links *links, Link link) {
    work_at(search->program->diagnostics, link.site->span);
    spend(search->program->diagnostics, links->count);
    for (uint32_t i = 0; i < links->count; i++)
        if (links->items[i].event == link.event) return;
    APPEND(search->program->arena, *links, link);
}

static void find_in_expression(Search *search, const Node *node, Links *links) {
    if (!(node->effects & WRITES) || is_intrinsic(node, INTRINSIC_CHOOSE) ||
        (node->kind == NODE_BINARY && node->op >= OPERATOR_AND))
        return;
    EACH_CHILD (child, node) find_in_expression(search, child, links);
    if (is_intrinsic(node, INTRINSIC_EMIT)) add_link(search, links, (Link){node->items.items[0]->type->symbol, node});
    const Symbol *callee = node->kind == NODE_CALL ? node->symbol : NULL;
    if (!callee || callee->implementation != IN_SCRIPT || (callee->kind != SYMBOL_FN && callee->kind != SYMBOL_ACTION))
        return;
    bool is_new;
    Links *inner = links_of(search, callee, &is_new);
    if (is_new) find_raised(search, callee->node->body, callee->in_library, inner);
    for (uint32_t i = 0; i < inner->count; i++) add_link(search, links, (Link){inner->items[i].event, node});
}

bool may_leave(const Node *node) {
    if (node->kind == NODE_RETURN || node->kind == NODE_GOTO || node->kind == NODE_WORD) return true;
    EACH_CHILD (child, node)
        if (child->kind >= NODE_BLOCK && may_leave(child)) return true;
    return false;
}

/* The library's own ways out are for the dead and the refused, which may never come. */
static void find_raised(Search *search, const Node *block, bool in_library, Links *links) {
    EACH_ITEM (statement, block->items) {
        bool is_plain = statement->kind == NODE_LET || statement->kind == NODE_ASSIGN ||
                        statement->kind == NODE_RETURN || (statement->kind == NODE_DO && !statement->body);
        if (is_plain && !statement->guard && statement->value) find_in_expression(search, statement->value, links);
        if (statement->effects & (WAITS | FAILS) || (!in_library && may_leave(statement))) return;
    }
}

static void find_rings(Search *search, Symbol *event, uint32_t depth) {
    bool is_new;
    const Links *links = links_of(search, event, &is_new);
    event->index = IN_PROGRESS;
    for (uint32_t i = 0; i < links->count && depth < MAX_HEIGHT; i++) {
        Link link = links->items[i];
        if (link.event->index == NOT_STARTED) find_rings(search, link.event, depth + 1);
        if (link.event->index != IN_PROGRESS) continue;
        warning_at(search->program->diagnostics, link.site->span,
                   link.event == event ? "this raises `%s` again, and may set its own handler off for ever"
                                       : "this raises `%s`, whose handlers lead back here, and may do so for ever",
                   link.event->name);
        hint(search->program->diagnostics,
             "give a handler a condition that ends the chain, such as a tag on the damage that it deals");
    }
    event->index = DONE;
}

void warn_of_events(Program *program) {
    Search search = {program, {0}};
    EACH_ITEM (handler, program->handlers) {
        Symbol *event = handler->symbol;
        bool is_new;
        if (!event->in_library && !event->is_placed) {
            warning_at(program->diagnostics, handler->name_span, "nothing %s `%s`", event->is_asked ? "asks" : "emits",
                       event->name);
            hint(program->diagnostics, "if the game does, declare it `extern event %s`", event->name);
            event->is_placed = true;
        }
        const Node *again = find_word(handler, "again");
        if (handler->kind == NODE_ON && handler->body && !handler->value && !handler->right && !handler->left &&
            !event->is_asked && !again)
            find_raised(&search, handler->body, false, links_of(&search, event, &is_new));
    }
    EACH_ITEM (handler, program->handlers)
        if (handler->symbol->index == NOT_STARTED) find_rings(&search, handler->symbol, 0);
}
