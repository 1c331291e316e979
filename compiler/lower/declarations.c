/* Lowers the declarations that have code: functions, nodes, clips, units, skills, buffs and tests. */
#include "lowerer.h"

static void allocate_parameters(const Lowerer *lowerer, const Symbols *parameters) {
    for (uint32_t i = 0; parameters && i < parameters->count; i++) allocate_parameter(lowerer, parameters->items[i]);
}

static void lower_action(Lowerer *lowerer, const Symbol *action) {
    if (action->effects & WAITS) {
        lowerer->function->flags |= CT_FUNCTION_TAKES_BODY;
        lowerer->looped = hidden_variable(lowerer, &lowerer->program->types.boolean);
        lowerer->on_let_go = exit_with(lowerer, OUTCOME_LET_GO);
        allocate_parameter(lowerer, lowerer->looped);
    }
    lower_statements(lowerer, action->node->body->items, action->effects);
}

Function *function_of(const Lowerer *outer, Symbol *symbol) {
    const Node *body = symbol->node->body;
    if (symbol->function || (symbol->kind == SYMBOL_CLIP && !body->items.count)) return symbol->function;
    bool has_frame = symbol->kind == SYMBOL_CLIP || is_node(symbol);
    Lowerer lowerer = begin_top(outer, has_frame ? CT_FUNCTION_FRAME : 0, symbol->name, symbol->span);
    allocate_parameters(&lowerer, &symbol->parameters);
    if (symbol->kind == SYMBOL_TIMELINE) {
        lower_timeline(&lowerer, body);
    } else if (symbol->kind == SYMBOL_ACTION) {
        lower_action(&lowerer, symbol);
    } else if (symbol->kind == SYMBOL_CLIP) {
        lower_lasting(&lowerer, body->items);
    } else {
        lowerer.mode = symbol->in_library ? IN_ONE_GO : IN_FN;
        lowerer.function->results = symbol->type->width;
        if (symbol->type->width) lowerer.on_fail = lowerer.on_return = new_label(&lowerer);
        lower_statements(&lowerer, body->items, body->effects);
        if (symbol->type->width) put_label(&lowerer, lowerer.on_return);
    }
    symbol->function = finish(&lowerer);
    /* A fn goes into the pack only if some call of it is not inlined. */
    if (has_frame) add_function(outer->builder, symbol->function);
    if (symbol->kind == SYMBOL_CLIP)
        ((ClipRow *)row_at(outer->builder, CT_TABLE_CLIPS, symbol->id))->body = symbol->function->id;
    return symbol->function;
}

uint32_t lower_formula(const Lowerer *outer, const Symbol *declaration, const char *name, const Node *value) {
    if (!value) return 0;
    Lowerer formula = begin_nested(outer, 0, value->span);
    formula.mode = IN_ONE_GO;
    formula.function->results = 1;
    formula.function->name = format_text(outer->arena, "%s.%s", declaration->name, name);
    if (declaration->kind == SYMBOL_ATTRIBUTE || declaration->kind == SYMBOL_POOL)
        allocate_parameter(&formula, hidden_variable(outer, &outer->program->types.unit));
    allocate_parameters(&formula, &declaration->parameters);
    uint32_t result = reserve(&formula, 1);
    lower_stored(&formula, value, result);
    emit(&formula, OP_RETURN, result, 0, 1, 0);
    return finish_and_add(&formula);
}

uint32_t lower_property(const Lowerer *outer, const Symbol *declaration, const char *name) {
    const Node *property = find_property(declaration, name);
    return property ? lower_formula(outer, declaration, name, property->value) : 0;
}

static uint32_t choice(const Symbol *declaration, const char *name) {
    const Node *property = find_property(declaration, name);
    return property ? (uint32_t)property->op : 0;
}

static void start_lasting(const Lowerer *root, Nodes statements, Span span) {
    if (!statements.count) return;
    Lowerer script = begin_nested(root, CT_FUNCTION_FRAME, span);
    lower_lasting(&script, statements);
    emit(root, OP_START, 0, 0, 0, finish_and_add(&script));
}

/* The root of a buff or a unit only sets things up, as its timer is the buff's own and a dormant buff must not act.
 * The rest is a task below it. */
static uint32_t lower_root(Lowerer *root, Symbol *declaration) {
    Nodes setup = {0}, script = {0};
    bool leading = true;
    EACH_ITEM (statement, declaration->node->body->items) {
        leading &= !starts_acting(statement);
        bool enters = statement->kind == NODE_ON && !statement->symbol && statement->op == HOOK_ENTER;
        Nodes *part = leading && !enters ? &setup : &script;
        APPEND(root->arena, *part, statement);
    }
    lower_statements(root, setup, NESTS);
    start_lasting(root, script, declaration->span);
    emit(root, OP_STAY, 0, 0, 0, 0);
    declaration->function = root->function;
    return finish_and_add(root);
}

void lower_unit(const Lowerer *top, Symbol *unit) {
    UnitRow row = {.name = name_id(top, unit), .skills = list_of_names(top, find_property(unit, "skills"))};
    uint32_t first = next_row(top->builder, CT_TABLE_SETTINGS);
    EACH_ITEM (property, unit->properties)
        if (property->symbol)
            add_row(top->builder, CT_TABLE_SETTINGS,
                    &(SettingRow){property->symbol->id,
                                  add_constant(top->builder, *require_constant(top, property->value))});
    row.settings = rows_since(top->builder, CT_TABLE_SETTINGS, first);
    if (unit->node->body->items.count) {
        Lowerer root = begin_top(top, CT_FUNCTION_FRAME, unit->name, unit->span);
        row.body = lower_root(&root, unit);
    }
    add_row(top->builder, CT_TABLE_UNITS, &row);
}

static RowSpan lower_defaults(const Lowerer *top, const Symbol *buff) {
    ct_value *cells = NEW_ARRAY(top->arena, ct_value, buff->signature->width);
    for (uint32_t i = 0; i < buff->signature->fields.count; i++) {
        const Field *field = &buff->signature->fields.items[i];
        const ct_value *value = field->node->value ? try_constant(top, field->node->value) : NULL;
        if (!value) return (RowSpan){0, 0};
        for (uint32_t cell = 0; cell < field->type->width; cell++) cells[field->offset + cell] = value[cell];
    }
    return add_constants(top->builder, cells, buff->signature->width);
}

void lower_buff(const Lowerer *top, Symbol *buff) {
    const Node *carry_over = find_property(buff, "carry_over");
    BuffRow row = {.name = name_id(top, buff),
                   .type = type_id(top, buff->signature),
                   .instances = choice(buff, "instances"),
                   .refresh = choice(buff, "refresh")};
    row.flags = choice(buff, "clock") * CT_BUFF_UNIT_CLOCK | choice(buff, "timer") * CT_BUFF_STACK_TIMERS |
                choice(buff, "beat") * CT_BUFF_RESTART_BEAT | choice(buff, "expiry") * CT_BUFF_DROP_ONE;
    row.tags = set_of_tags(top, find_property(buff, "tags"));
    row.defaults = lower_defaults(top, buff);
    row.states = list_of_names(top, find_property(buff, "states"));
    row.duration = lower_property(top, buff, "duration");
    row.max_stacks = lower_property(top, buff, "max_stacks");
    row.strength = lower_property(top, buff, "strength");
    if (row.strength && !find_property(buff, "instances")) row.instances = CT_PER_APPLICATION;
    if (carry_over) row.carry_over = add_constant(top->builder, *require_constant(top, carry_over->value));
    Lowerer root = begin_top(top, CT_FUNCTION_FRAME, buff->name, buff->span);
    allocate_parameter(&root, hidden_variable(top, &top->program->types.tags));
    allocate_parameters(&root, &buff->parameters);
    row.body = lower_root(&root, buff);
    add_row(top->builder, CT_TABLE_BUFFS, &row);
}

static uint32_t lower_cast(const Lowerer *known, Symbol *skill) {
    Lowerer cast = begin_nested(known, CT_FUNCTION_FRAME | CT_FUNCTION_TAKES_BODY, skill->span);
    cast.function->name = skill->name;
    allocate_parameter(&cast, hidden_variable(known, &known->program->types.tags));
    cast.on_return = new_label(&cast);
    bool commits_itself = skill->effects & COMMITS;
    if (!commits_itself) lower_statement(&cast, &(Node){.kind = NODE_WORD, .op = WORD_COMMIT, .span = skill->span});
    lower_statements(&cast, skill->node->body->items, skill->effects);
    put_label(&cast, cast.on_return);
    if (commits_itself) emit_jump(&cast, OP_JUMP_UNLESS, ask_native(&cast, NATIVE_COMMIT_IF_NEVER), cast.on_fail);
    skill->function = cast.function;
    return finish_and_add(&cast);
}

/* The frame for what outlasts a cast, if the skill has any such thing. */
static Lowerer begin_known(const Lowerer *top, const Symbol *skill) {
    Lowerer known = *top;
    for (int passives = 0; passives < 2; passives++)
        EACH_ITEM (statement, skill->node->body->items) {
            if (passives ? !is_group(statement, GROUP_PASSIVE)
                         : statement->kind != NODE_LET || statement->op != BINDING_KEEP)
                continue;
            if (!known.function) known = begin_top(top, CT_FUNCTION_FRAME, skill->name, skill->span);
            Target skipped = new_label(&known);
            if (statement->guard) jump_when(&known, statement->guard, false, skipped);
            if (passives)
                start_lasting(&known, statement->body->items, statement->span);
            else
                lower_statement(&known, statement);
            put_label(&known, skipped);
        }
    return known;
}

static Symbol *named_by(const Symbol *skill, const char *name) {
    const Node *property = find_property(skill, name);
    return property && property->items.count ? property->items.items[0]->symbol : NULL;
}

void lower_skill(const Lowerer *top, Symbol *skill) {
    Lowerer known = begin_known(top, skill);
    Symbol *group = named_by(skill, "cooldown_group"), *lane = named_by(skill, "lane");
    if (group && !group->index) group->index = skill->id; /* a group goes by its first skill */
    SkillRow row = {.name = name_id(top, skill),
                    .flags = choice(skill, "cooldown_clock") * CT_SKILL_UNIT_CLOCK,
                    .target = choice(skill, "target"),
                    .group = group ? group->index : skill->id,
                    .lane = lane ? lane->id : 0};
    row.tags = set_of_tags(top, find_property(skill, "tags"));
    row.aim = lower_property(&known, skill, "aim");
    row.range = lower_property(&known, skill, "range");
    row.cooldown = lower_property(&known, skill, "cooldown");
    row.charges = lower_property(&known, skill, "charges");
    row.buffer = lower_property(&known, skill, "buffer");
    uint32_t first = next_row(top->builder, CT_TABLE_COSTS);
    EACH_ITEM (property, skill->properties)
        if (property->symbol)
            add_row(top->builder, CT_TABLE_COSTS,
                    &(CostRow){property->symbol->id, lower_formula(&known, skill, "cost", property->value)});
    row.costs = rows_since(top->builder, CT_TABLE_COSTS, first);
    row.body = lower_cast(&known, skill);
    if (known.function) {
        emit(&known, OP_STAY, 0, 0, 0, 0);
        row.known = finish_and_add(&known);
    }
    add_row(top->builder, CT_TABLE_SKILLS, &row);
}

uint32_t lower_script(const Lowerer *top, const Symbol *script) {
    Lowerer root = begin_top(top, CT_FUNCTION_FRAME, script->name, script->span);
    root.fatal = root.on_fail;
    lower_statements(&root, script->node->body->items, script->effects);
    return finish_and_add(&root);
}
