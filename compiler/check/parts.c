/* What is particular to triggers, and which parts belong to the world. */
#include "checker.h"
#include "flow.h"

/* A trigger's own `again` is for all of its handlers together. Such an option has its `op` set. */
void share_again(Checker *checker, const Symbol *trigger) {
    const Node *property = find_property(trigger, "again");
    bool hears = false, waits = false;
    EACH_ITEM (handler, trigger->node->body->items) {
        hears |= handler->kind == NODE_ON || handler->kind == NODE_EVERY || handler->kind == NODE_WHENEVER;
        if (!property || property->op < 0 || handler->kind != NODE_ON || !handler->symbol ||
            find_word(handler, "again"))
            continue;
        Node *option = new_named(checker->arena, NODE_ARGUMENT, "again", property->span);
        option->left = new_named(checker->arena, NODE_NAME, AGAIN_WORDS[property->op], property->span);
        option->op = true;
        APPEND(checker->arena, handler->words, option);
        waits |= handler->body->effects & WAITS;
    }
    if (property && !waits)
        warning_at(checker->diagnostics, property->name_span, "`again` does nothing, since no handler here takes time");
    if (hears) return;
    warning_at(checker->diagnostics, trigger->span, "nothing sets this trigger off");
    hint(checker->diagnostics, "give it a handler: `on event(e) when condition { ... }`");
}

/* A behavior's leading variables are set once, as it is attached. But the `let`s that come last among them say what it
 * sees now, as in `let foe = nearest_enemy(9)`, so they begin each round. Such a `let` has a `word`. */
void mark_start_of_round(const Symbol *behavior) {
    Node *first = NULL;
    EACH_ITEM (statement, behavior->node->body->items) {
        if (starts_acting(statement)) break;
        bool is_let = statement->kind == NODE_LET && statement->op == BINDING_LET;
        first = !is_let ? NULL : first ? first : statement;
    }
    if (first) first->word = "round";
}

static bool has_all_defaults(const Symbol *part) {
    EACH_ITEM (parameter, part->node->items)
        if (!parameter->value) return false;
    return true;
}

void attach_world_parts(Program *program) {
    Checker checker = checker_for(program, NULL);
    const Symbols *parts = &program->declared[SYMBOL_PART];
    for (uint32_t i = 0; i < parts->count; i++) {
        const Symbol *part = parts->items[i];
        bool listens = part->notation == AS_TRIGGER || (part->flow && part->flow->listens);
        if (part->in_library || !whole_property(part, "world", listens && !part->is_placed && has_all_defaults(part)))
            continue;
        Node *statement = new_node(program->arena, NODE_DO, part->span),
             *world = new_node(program->arena, NODE_NONE, part->span);
        statement->value = new_named(program->arena, NODE_CALL, "attach", part->span);
        world->type = &program->types.unit;
        add_argument(&checker, statement->value, world);
        add_argument(&checker, statement->value, new_named(program->arena, NODE_CALL, part->name, part->span));
        check_library_call(&checker, statement->value, false);
        APPEND(program->arena, program->start->items, statement);
    }
}
