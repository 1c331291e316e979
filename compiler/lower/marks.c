/* Puts in the marks by which a tool follows the game's own code. Each function does nothing in an ordinary build. */
#include "marks.h"

#include "lowerer.h"

static Mark *add_mark(const Lowerer *lowerer, Mark mark) {
    Marks *marks = lowerer->program->marks;
    if (!marks || (mark.span.source->is_library && mark.kind != MARK_CHANGE)) return NULL;
    /* A watcher tells one call from another by where their registers are. */
    if (!lowerer->function->registers) lowerer->function->registers = 1;
    emit(lowerer, OP_MARK, 0, 0, 0, marks->list.count)->place = (Span){0};
    APPEND(lowerer->arena, marks->list, mark);
    return &marks->list.items[marks->list.count - 1];
}

static void add_sample(const Lowerer *lowerer, Mark *mark, const Symbol *variable) {
    Sample sample = {variable, .cells = variable->binding == BINDING_CONST ? variable->cells : NULL};
    bool lies_somewhere = variable->binding != BINDING_PARAM;
    if (!variable->type->width || variable->flow_node) return;
    if (lies_somewhere && !sample.cells) {
        if (variable->in_slot ? !is_placed_around(lowerer, variable) && variable->function != lowerer->world
                              : variable->function != lowerer->function)
            return;
        Place place = place_of_variable(lowerer, variable);
        sample = (Sample){variable, .index = place.first, .depth = place.depth, .in_slot = variable->in_slot};
    }
    sample.type = type_id(lowerer, variable->type);
    APPEND(lowerer->arena, mark->samples, sample);
}

static void add_scope(const Lowerer *lowerer, Mark *mark, const Symbol *scope) {
    for (; mark && scope; scope = scope->next) add_sample(lowerer, mark, scope);
}

static const char *name_of(const Node *node) {
    if (node->kind == NODE_CLIP) return node->value ? name_of(node->value) : NULL;
    if (node->kind == NODE_DO) return node->value->kind == NODE_CALL ? node->value->name : NULL;
    return node->kind == NODE_WORD ? STATEMENT_WORDS[node->op] : NULL;
}

void mark_statement(const Lowerer *lowerer, const Node *statement) {
    if (!lowerer->program->marks || statement == lowerer->marked) return;
    /* These only set up what runs later, or nothing at all. */
    bool is_passive = statement->kind == NODE_ON || statement->kind == NODE_EVERY || statement->kind == NODE_PULSE ||
                      statement->kind == NODE_TRANSITION || statement->kind == NODE_WHENEVER ||
                      (statement->kind == NODE_LET && statement->op >= BINDING_PARAM) ||
                      is_group(statement, GROUP_PASSIVE) || is_group(statement, GROUP_ANY);
    if (!is_passive) mark_firing(lowerer, statement, statement->scope);
}

void mark_firing(const Lowerer *lowerer, const Node *node, const Symbol *scope) {
    add_scope(lowerer, add_mark(lowerer, (Mark){MARK_NODE, node, name_of(node), node->span, {0}}), scope);
}

void mark_handler(const Lowerer *lowerer, const Node *handler) {
    const Symbol *argument = handler->kind == NODE_ON && handler->items.count ? handler->items.items[0]->symbol : NULL;
    mark_firing(lowerer, handler, argument ? argument : handler->scope);
}

bool is_only_passive(const Symbol *skill) {
    bool has_passive = false;
    EACH_ITEM (item, skill->node->body->items) {
        bool is_setting = item->kind == NODE_PROPERTY || (item->kind == NODE_LET && item->op > BINDING_VAR);
        if (!is_setting && !is_group(item, GROUP_PASSIVE)) return false;
        has_passive |= !is_setting;
    }
    return has_passive && !find_property(skill, "states");
}

void mark_entry(const Lowerer *lowerer, const Symbol *declaration) {
    if (declaration->kind == SYMBOL_SKILL && is_only_passive(declaration)) return;
    Mark mark = {MARK_NODE, declaration->node, declaration->name, declaration->node->span, {0}};
    add_scope(lowerer, add_mark(lowerer, mark),
              declaration->machine ? declaration->node->scope : declaration->fixed_scope);
}

void mark_flow_node(const Lowerer *lowerer, const char *name, Span span, Symbols pins, const Symbol *scope) {
    Mark *mark = add_mark(lowerer, (Mark){MARK_NODE, NULL, name, span, {0}});
    for (uint32_t i = 0; mark && i < pins.count; i++)
        if (pins.items[i]->is_used) add_sample(lowerer, mark, pins.items[i]);
    add_scope(lowerer, mark, scope);
}

void mark_value(const Lowerer *lowerer, const Node *value, uint32_t at, uint32_t unit) {
    Mark *mark = value->type->width ? add_mark(lowerer, (Mark){MARK_VALUE, value, NULL, value->span, {0}}) : NULL;
    if (!mark) return;
    Sample sample = {.type = type_id(lowerer, value->type), .index = at};
    APPEND(lowerer->arena, mark->samples, sample);
    if (value->kind == NODE_ATTRIBUTE) APPEND(lowerer->arena, mark->samples, (Sample){.index = unit});
}

void mark_change(const Lowerer *lowerer, const Node *statement) {
    add_mark(lowerer, (Mark){MARK_CHANGE, statement, NULL, statement->span, {0}});
}

void mark_end(const Lowerer *lowerer, const Symbol *script) {
    add_mark(lowerer, (Mark){MARK_END, script->node, script->name, script->span, {0}});
}
