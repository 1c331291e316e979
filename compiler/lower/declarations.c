/* Lowers the declarations that have code: functions, nodes, clips, units, skills, buffs and tests. */
#include "lowerer.h"

static void allocate_parameters(const Lowerer *lowerer, const Symbols *parameters) {
    for (uint32_t i = 0; parameters && i < parameters->count; i++) allocate_parameter(lowerer, parameters->items[i]);
}

static void lower_action(Lowerer *lowerer, const Symbol *action) {
    lowerer->nest.may_be_led = true;
    if (hears_letting_go(action)) {
        lowerer->function->flags |= CT_FUNCTION_TAKES_BODY;
        lowerer->looped = hidden_variable(lowerer, &lowerer->program->types.boolean);
        lowerer->on_let_go = exit_with(lowerer, OUTCOME_LET_GO);
        allocate_parameter(lowerer, lowerer->looped);
    }
    mark_entry(lowerer, action);
    lower_node_body(lowerer, action, action->node->body->items, false);
}

Function *function_of(const Lowerer *outer, Symbol *symbol) {
    const Node *body = symbol->node->body;
    /* With no motion in the build, an animation is only shown, which takes no task. */
    bool is_idle = !body->items.count ||
                   (whole_property(symbol, "needs_motions", false) && !outer->program->declared[SYMBOL_MOTION].count);
    if (symbol->function || (symbol->kind == SYMBOL_CLIP && is_idle)) return symbol->function;
    bool has_frame = symbol->kind == SYMBOL_CLIP || is_node(symbol);
    Lowerer lowerer = begin_top(outer, has_frame ? CT_FUNCTION_FRAME : 0, symbol->name, symbol->span);
    allocate_parameters(&lowerer, &symbol->parameters);
    if (symbol->kind != SYMBOL_ACTION) mark_entry(&lowerer, symbol);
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

static uint32_t lower_tuned_formula(const Lowerer *outer, const Symbol *declaration, const char *name,
                                    const Node *value, bool is_tuned) {
    if (!value) return 0;
    Lowerer formula = begin_nested(outer, 0, value->span);
    formula.mode = IN_ONE_GO;
    formula.function->results = value->type->width;
    formula.function->name = format_text(outer->arena, "%s.%s", declaration->name, name);
    if (declaration->kind == SYMBOL_ATTRIBUTE || declaration->kind == SYMBOL_POOL)
        allocate_parameter(&formula, hidden_variable(outer, &outer->program->types.unit));
    allocate_parameters(&formula, &declaration->parameters);
    uint32_t result = reserve(&formula, value->type->width);
    lower_tuned(&formula, value, name, is_tuned, result);
    emit(&formula, OP_RETURN, result, 0, value->type->width, 0);
    return finish_and_add(&formula);
}

uint32_t lower_formula(const Lowerer *outer, const Symbol *declaration, const char *name, const Node *value) {
    return lower_tuned_formula(outer, declaration, name, value, false);
}

uint32_t lower_property(const Lowerer *outer, const Symbol *declaration, const char *name) {
    const Node *property = find_property(declaration, name);
    return property ? lower_tuned_formula(outer, declaration, name, property->value, property->op) : 0;
}

static uint32_t choice(const Symbol *declaration, const char *name) { return whole_property(declaration, name, 0); }

static Symbol *named_by(const Symbol *declaration, const char *name) {
    const Node *property = find_property(declaration, name);
    return property && property->items.count ? property->items.items[0]->symbol : NULL;
}

static bool has_statement(Nodes statements, NodeKind kind) {
    EACH_ITEM (statement, statements)
        if (statement->kind == kind) return true;
    return false;
}

/* A unit acts only when all that are spawned at its instant exist. */
static void start_with_its_instant(const Lowerer *root, Nodes statements, Span span) {
    if (!statements.count) return;
    Lowerer script = begin_nested(root, CT_FUNCTION_FRAME, span);
    emit(&script, OP_AWAIT_START, 0, 0, 0, 0);
    lower_lasting(&script, statements);
    emit(root, OP_START, 0, 0, 0, finish_and_add(&script));
}

static void lower_setup(const Lowerer *root, const Symbol *declaration, Nodes setup, Nodes script) {
    Lowerer inner = *root;
    bool ends_with_pulses = declaration->kind == SYMBOL_FIELD && !find_property(declaration, "duration") &&
                            has_statement(setup, NODE_PULSE) && !has_statement(setup, NODE_EVERY) &&
                            !has_statement(script, NODE_PULSE) && !has_statement(script, NODE_EVERY);
    inner.in_slots = true;
    if (ends_with_pulses) {
        Symbol *last = hidden_variable(root, &root->program->types.time);
        allocate(&inner, last);
        inner.last_pulse = last;
    }
    lower_statements(&inner, setup, NESTS);
    (declaration->kind == SYMBOL_UNIT ? start_with_its_instant : start_lasting)(root, script, declaration->span);
    if (!ends_with_pulses) return;
    uint32_t arguments = ask_native(root, NATIVE_SELF);
    read_variable(root, inner.last_pulse);
    emit_native(root, NATIVE_SET_BUFF_REMAINING, 0, arguments);
    emit_aftermath(root);
}

static Nodes names_in(const Symbol *declaration, const char *name) {
    const Node *property = find_property(declaration, name);
    return property ? property->items : (Nodes){0};
}

/* For what the VM sets up before a root's code runs: a change to it must restart the root too. */
static void fold_names(const Lowerer *root, const Symbol *declaration, const char *property) {
    Nodes names = names_in(declaration, property);
    EACH_ITEM (named, names)
        if (named->symbol) root->function->fingerprint = fold_text(root->function->fingerprint, named->symbol->name);
}

/* The root of a buff, a unit or the like only sets things up, as its timer is the buff's own and a dormant buff must
 * not act. The rest is a task below it. */
static uint32_t lower_root(Lowerer *root, Symbol *declaration) {
    fold_names(root, declaration, "tags");
    fold_names(root, declaration, "states");
    mark_entry(root, declaration);
    Nodes setup = {0}, parts = {0}, script = {0};
    bool leading = true;
    EACH_ITEM (statement, declaration->node->body->items) {
        leading &= !starts_acting(statement);
        bool lists_parts =
            statement->kind == NODE_WITH && same_text(statement->word, "parts") && declaration->kind == SYMBOL_UNIT;
        if (is_hook(statement, HOOK_ENTER)) statement->is_once_only = true;
        Nodes *list = !leading || is_hook(statement, HOOK_ENTER) ? &script : lists_parts ? &parts : &setup;
        APPEND(root->arena, *list, statement);
    }
    /* A unit's parts may read its variables, and are not held: they outlast its death. */
    EACH_ITEM (statement, parts) {
        statement->op = true;
        APPEND(root->arena, setup, statement);
    }
    lower_setup(root, declaration, setup, script);
    emit(root, OP_STAY, 0, 0, 0, 0);
    declaration->function = root->function;
    return finish_and_add(root);
}

static void add_once(const Lowerer *top, Map *added, Symbols *symbols, Symbol *symbol) {
    if (add_to_set(top->arena, added, symbol)) APPEND(top->arena, *symbols, symbol);
}

/* A skill in the loadout is learned, and a talent that is given opens its tree. */
static void add_growth(const Lowerer *top, const Symbol *unit, UnitRow *row) {
    Nodes loadout = names_in(unit, "loadout"), learns = names_in(unit, "learns"), talents = names_in(unit, "talents");
    Symbols learned = {0}, trees = {0}, given = {0};
    Map added = {0};
    EACH_ITEM (skill, loadout) add_once(top, &added, &learned, skill->symbol);
    EACH_ITEM (skill, learns) add_once(top, &added, &learned, skill->symbol);
    EACH_ITEM (named, talents) {
        add_once(top, &added, &trees, named->symbol->talent ? named->symbol->parent : named->symbol);
        if (named->symbol->talent) add_once(top, &added, &given, named->symbol);
    }
    row->learns = list_of_symbols(top, learned);
    row->loadout = list_of_names(top, find_property(unit, "loadout"));
    row->slots = whole_property(unit, "slots", loadout.count);
    row->trees = list_of_symbols(top, trees);
    row->talents = list_of_symbols(top, given);
}

void lower_unit(const Lowerer *top, Symbol *unit) {
    UnitRow row = {.name = name_id(top, unit), .skills = list_of_names(top, find_property(unit, "skills"))};
    const Node *radius = find_property(unit, "radius");
    const ct_value *size = radius ? require_constant(top, radius->value) : NULL;
    if (size && size->num < 0)
        error_at(top->program->diagnostics, radius->value->span, "a radius cannot be less than 0");
    if (size) row.radius = add_constant(top->builder, *size);
    if (named_by(unit, "rig")) row.rig = named_by(unit, "rig")->id;
    add_growth(top, unit, &row);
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

RowSpan lower_defaults(const Lowerer *top, const Symbol *declaration) {
    const Type *signature = declaration->signature;
    ct_value *cells = NEW_ARRAY(top->arena, ct_value, signature->width);
    for (uint32_t i = 0; i < signature->fields.count; i++) {
        const Field *field = &signature->fields.items[i];
        const ct_value *value = field->node->value ? try_constant(top, field->node->value) : NULL;
        if (!value) return (RowSpan){0, 0};
        for (uint32_t cell = 0; cell < field->type->width; cell++) cells[field->offset + cell] = value[cell];
    }
    return add_constants(top->builder, cells, signature->width);
}

void lower_buff(const Lowerer *top, Symbol *buff) {
    const Node *carry_over = find_property(buff, "carry_over");
    BuffRow row = {.name = name_id(top, buff),
                   .type = type_id(top, buff->signature),
                   .instances = choice(buff, "instances"),
                   .refresh = choice(buff, "refresh")};
    row.flags = choice(buff, "clock") * CT_BUFF_UNIT_CLOCK | choice(buff, "timer") * CT_BUFF_STACK_TIMERS |
                choice(buff, "beat") * CT_BUFF_RESTART_BEAT | choice(buff, "expiry") * CT_BUFF_DROP_ONE;
    bool is_gear = !same_text(buff->node->word, "buff");
    row.flags |= (is_gear ? CT_BUFF_IS_GEAR : 0U) | whole_property(buff, "hidden", is_gear) * CT_BUFF_IS_HIDDEN;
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

void lower_effect(const Lowerer *top, Symbol *effect) {
    ProjectileRow row = {.name = name_id(top, effect)};
    row.type = type_id(top, effect->signature);
    row.tags = set_of_tags(top, find_property(effect, "tags"));
    Lowerer root = begin_top(top, CT_FUNCTION_FRAME, effect->name, effect->span);
    allocate_parameter(&root, hidden_variable(top, &top->program->types.tags));
    allocate_parameters(&root, &effect->parameters);
    lower_value(&root, effect->node->value);
    row.body = lower_root(&root, effect);
    if (effect->kind == SYMBOL_PROJECTILE)
        add_row(top->builder, CT_TABLE_PROJECTILES, &row);
    else
        add_row(top->builder, CT_TABLE_FIELD_KINDS, &(FieldKindRow){row.name, row.type, row.tags, row.body});
}

static RowSpan add_requirements(const Lowerer *top, const Requirements *list) {
    uint32_t first = next_row(top->builder, CT_TABLE_REQUIREMENTS);
    for (uint32_t i = 0; i < list->count; i++)
        add_row(top->builder, CT_TABLE_REQUIREMENTS, &(RequirementRow){list->items[i].talent->id, list->items[i].rank});
    return rows_since(top->builder, CT_TABLE_REQUIREMENTS, first);
}

void lower_talent(const Lowerer *top, Symbol *talent) {
    const Talent *own = talent->talent;
    TalentRow row = {.name = name_id(top, talent),
                     .tree = talent->parent->id,
                     .flags = (own->is_root ? CT_TALENT_IS_ROOT : 0U) | (own->is_start ? CT_TALENT_IS_START : 0U),
                     .ranks = own->ranks,
                     .cost = own->cost,
                     .tier = own->tier};
    row.needs_all = add_requirements(top, &own->all);
    row.needs_any = add_requirements(top, &own->any);
    row.links = list_of_symbols(top, own->links);
    row.excludes = list_of_symbols(top, own->excludes);
    if (talent->node->body->items.count) {
        Lowerer root = begin_top(top, CT_FUNCTION_FRAME, talent->name, talent->span);
        row.body = lower_root(&root, talent);
    }
    add_row(top->builder, CT_TABLE_TALENTS, &row);
}

void lower_talent_tree(const Lowerer *top, const Symbol *tree) {
    const Symbol *points = named_by(tree, "points");
    add_row(top->builder, CT_TABLE_TALENT_TREES,
            &(TalentTreeRow){name_id(top, tree), points ? points->id : 0, choice(tree, "points_per_tier")});
}

static uint32_t lower_cast(const Lowerer *known, Symbol *skill) {
    Lowerer cast = begin_nested(known, CT_FUNCTION_FRAME | CT_FUNCTION_TAKES_BODY, skill->span);
    cast.function->name = skill->name;
    allocate_parameter(&cast, hidden_variable(known, &known->program->types.tags));
    cast.on_return = new_label(&cast);
    mark_entry(&cast, skill);
    bool commits_itself = skill->effects & COMMITS;
    Lowerer start = cast;
    start.marked = &(Node){.kind = NODE_WORD, .op = WORD_COMMIT, .span = skill->span};
    if (!commits_itself) lower_statement(&start, start.marked);
    lower_statements(&cast, skill->node->body->items, skill->effects);
    put_label(&cast, cast.on_return);
    if (commits_itself) emit_jump(&cast, OP_JUMP_UNLESS, ask_native(&cast, NATIVE_COMMIT_IF_NEVER), cast.on_fail);
    skill->function = cast.function;
    return finish_and_add(&cast);
}

/* They start whenever the skill becomes usable, and the VM closes them when it no longer is. */
static void lower_passives(const Lowerer *known, const Symbol *skill) {
    Lowerer routine = begin_hook(known, skill->span);
    EACH_ITEM (statement, skill->node->body->items) {
        if (!is_group(statement, GROUP_PASSIVE)) continue;
        Target skipped = new_label(&routine);
        if (statement->guard) jump_when(&routine, statement->guard, false, skipped);
        start_lasting(&routine, statement->body->items, statement->span);
        put_label(&routine, skipped);
    }
    emit(known, OP_HOOK, CT_HOOK_SLOTTED, 0, 0, finish_and_add(&routine));
}

/* The frame for what outlasts a cast, if the skill has any such thing. */
static Lowerer begin_known(const Lowerer *top, const Symbol *skill) {
    Lowerer known = skill->keeps ? begin_top(top, CT_FUNCTION_FRAME, skill->name, skill->span) : *top;
    bool has_passive = false;
    EACH_ITEM (statement, skill->node->body->items) {
        bool keeps = statement->kind == NODE_LET && statement->op == BINDING_KEEP;
        has_passive |= is_group(statement, GROUP_PASSIVE);
        if (!known.function && (keeps || has_passive))
            known = begin_top(top, CT_FUNCTION_FRAME, skill->name, skill->span);
        if (keeps) lower_statement(&known, statement);
    }
    if (has_passive) lower_passives(&known, skill);
    return known;
}

/* A `param` lies nowhere, so a tool that wants to show one has to work it out. */
static void add_formulas_of_params(const Lowerer *known, const Symbol *skill) {
    EACH_ITEM (let, skill->node->body->items)
        if (let->kind == NODE_LET && let->op == BINDING_PARAM && let->symbol->type->width == 1 &&
            !(let->value->effects & ROLLS))
            let->symbol->id = lower_tuned_formula(known, skill, let->name, let->value, let->symbol->is_tuned);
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
                    &(CostRow){property->symbol->id,
                               lower_tuned_formula(&known, skill, "cost", property->value, property->op)});
    row.costs = rows_since(top->builder, CT_TABLE_COSTS, first);
    if (top->program->marks) add_formulas_of_params(&known, skill);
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
    mark_end(&root, script);
    if (script->node->is_shown && (holds_something(script->node->body->items) || script->effects & BRANCHES))
        emit(&root, OP_STAY, 0, 0, 0, 0);
    return finish_and_add(&root);
}
