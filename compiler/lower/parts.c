/* Lowers parts and what attaches them, and lists the variables that the game can reach. */
#include "lowerer.h"

Nodes lower_opening(const Lowerer *lowerer, Nodes statements, bool awaits_start) {
    uint32_t count = 0;
    while (count < statements.count && !starts_acting(statements.items[count])) count++;
    for (uint32_t i = 0; i < count; i++)
        if (!is_hook(statements.items[i], HOOK_ENTER)) lower_statement(lowerer, statements.items[i]);
    if (awaits_start) emit(lowerer, OP_AWAIT_START, 0, 0, 0, 0);
    for (uint32_t i = 0; i < count; i++)
        if (is_hook(statements.items[i], HOOK_ENTER)) lower_statement(lowerer, statements.items[i]);
    return count ? (Nodes){statements.items + count, statements.count - count, 0} : statements;
}

static ct_time interval_of(const Lowerer *lowerer, const Symbol *symbol) {
    const Node *interval = find_property(symbol, "interval");
    ct_time time = interval ? require_constant(lowerer, interval->value)->time : 0;
    if (time < 0) error_at(lowerer->program->diagnostics, interval->value->span, "an interval cannot be less than 0s");
    return time;
}

void lower_node_body(const Lowerer *outer, const Symbol *symbol, Nodes items, bool is_attached) {
    Lowerer inner = *outer;
    inner.nest.interval = interval_of(outer, symbol);
    inner.in_slots = true;
    if (symbol->kind == SYMBOL_TIMELINE)
        lower_timeline(outer, symbol->node->body);
    else if (symbol->notation == AS_MACHINE)
        lower_machine(&inner, symbol, items, is_attached);
    else if (symbol->notation == AS_GRAPH)
        lower_graph(&inner, symbol, items, is_attached);
    else if (!is_attached)
        lower_statements(&inner, items, symbol->effects);
    else if (symbol->notation == AS_BEHAVIOR)
        lower_repeating(&inner, lower_opening(&inner, items, true), symbol->span);
    else
        lower_statements(&inner, lower_opening(&inner, items, true), NESTS);
}

/* What a part does while it is enabled. A machine, a graph or a dialogue that ends disables itself. */
static uint32_t lower_activity(const Lowerer *starter, const Symbol *part, Nodes items) {
    Lowerer script = begin_nested(starter, CT_FUNCTION_FRAME, part->span);
    mark_entry(&script, part);
    if (part->kind == SYMBOL_PART || part->notation == AS_BEHAVIOR) {
        EACH_ITEM (item, items) item->is_once_only = part->kind == SYMBOL_PART && is_hook(item, HOOK_ENTER);
        if (find_property(part, "again")) script.nest.firing = new_slot(&script, &script.program->types.time);
        lower_node_body(&script, part, items, true);
        emit(&script, OP_STAY, 0, 0, 0, 0);
        return finish_and_add(&script);
    }
    Lowerer node = begin_nested(&script, CT_FUNCTION_FRAME, part->span);
    lower_node_body(&node, part, items, true);
    finish_and_add(&node);
    emit_run(&script, node.function, 0);
    uint32_t arguments = ask_native(&script, NATIVE_OWNER);
    emit_id(&script, reserve(&script, 1), part);
    number(&script, 0);
    emit_native(&script, NATIVE_ENABLE, reserve(&script, 1), arguments);
    return finish_and_add(&script);
}

static void note_home(Symbol *variable) {
    variable->home = variable->function;
    variable->home_index = variable->index;
}

void lower_part(const Lowerer *top, Symbol *part) {
    PartRow row = {.name = name_id(top, part)};
    row.type = type_id(top, part->signature);
    row.defaults = lower_defaults(top, part);
    row.flags = whole_property(part, "clock", 0) * CT_PART_WORLD_CLOCK |
                whole_property(part, "after_death", part->outlives) * CT_PART_OUTLIVES |
                (whole_property(part, "enabled", true) ? 0U : CT_PART_STARTS_DISABLED);
    Lowerer root = begin_top(top, CT_FUNCTION_FRAME, part->name, part->span);
    root.in_slots = true;
    allocate_parameter(&root, hidden_variable(top, &top->program->types.tags));
    for (uint32_t i = 0; i < part->parameters.count; i++) {
        allocate_parameter(&root, part->parameters.items[i]);
        note_home(part->parameters.items[i]);
    }
    Nodes others = {0};
    EACH_ITEM (statement, part->node->body->items) {
        if (statement->kind == NODE_LET && statement->symbol->parent == part && !starts_acting(statement)) {
            lower_statement(&root, statement);
            note_home(statement->symbol);
        } else {
            APPEND(top->arena, others, statement);
        }
    }
    Lowerer starter = begin_hook(&root, part->span);
    emit(&starter, OP_START, 0, 0, 0, lower_activity(&starter, part, others));
    emit(&root, OP_HOOK, CT_HOOK_SLOTTED, 0, 0, finish_and_add(&starter));
    emit(&root, OP_STAY, 0, 0, 0, 0);
    row.body = finish_and_add(&root);
    add_row(top->builder, CT_TABLE_PARTS, &row);
}

void lower_attach(const Lowerer *lowerer, const Node *call, uint32_t to, bool held) {
    const Node *part = call->items.items[1];
    uint32_t width = part->symbol->signature->width, first = reserve(lowerer, 1 + width), cells;
    lower_stored(lowerer, call->items.items[0], first);
    emit_copy(lowerer, first + 1, lower_arguments(lowerer, part->items, 0, &cells), width);
    set_place(lowerer, call->span);
    uint32_t pair = reserve(lowerer, 2), found = reserve(lowerer, 1);
    emit_copy(lowerer, pair, first, 1);
    emit_id(lowerer, pair + 1, part->symbol);
    if (held) emit_native(lowerer, NATIVE_FIND_PART, found, pair);
    emit(lowerer, OP_INSTALL, to, first, 1 + width, part->symbol->id);
    if (!held) return;
    emit_copy(lowerer, pair, to, 1);
    emit(lowerer, OP_NOT, pair + 1, found, 0, 0);
    emit_native(lowerer, NATIVE_HOLD_PART, 0, pair);
}

/* ---- What the game can reach ---- */

static void add_variable(const Lowerer *top, const Symbol *holder, Table table, const Symbol *variable) {
    const Function *frame = variable->home ? variable->home : variable->function;
    if (!frame || !variable->type->width || variable->binding > BINDING_KEEP) return;
    const char *name = holder ? format_text(top->arena, "%s.%s", holder->name, variable->name) : variable->name;
    VariableRow row = {.name = add_string(top->builder, name),
                       .holder = table,
                       .id = holder ? holder->id : 0,
                       .function = frame->id,
                       .slot = variable->home ? variable->home_index : variable->index,
                       .is_fixed = variable->binding == BINDING_LET};
    row.type = type_id(top, variable->type);
    add_row(top->builder, CT_TABLE_VARIABLES, &row);
}

void add_variables(const Lowerer *top) {
    static const struct {
        SymbolKind kind;
        Table table;
    } HOLDERS[] = {{SYMBOL_UNIT, CT_TABLE_UNITS},
                   {SYMBOL_SKILL, CT_TABLE_SKILLS},
                   {SYMBOL_BUFF, CT_TABLE_BUFFS},
                   {SYMBOL_PART, CT_TABLE_PARTS}};
    EACH_ITEM (statement, top->program->start->items)
        if (statement->kind == NODE_LET && !statement->symbol->in_library)
            add_variable(top, NULL, CT_TABLE_STRINGS, statement->symbol);
    for (size_t h = 0; h < sizeof HOLDERS / sizeof *HOLDERS; h++) {
        const Symbols *holders = &top->program->declared[HOLDERS[h].kind];
        for (uint32_t i = 0; i < holders->count; i++) {
            const Symbol *holder = holders->items[i];
            for (uint32_t j = 0; !holder->in_library && j < holder->variables.count; j++)
                if (holder->kind != SYMBOL_SKILL || holder->variables.items[j]->binding == BINDING_KEEP)
                    add_variable(top, holder, HOLDERS[h].table, holder->variables.items[j]);
        }
    }
}
