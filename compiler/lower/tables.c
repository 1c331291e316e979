/* Numbers the declarations, and fills the pack's tables in an order that depends on nothing but the sources. */
#include "lowerer.h"
#include "marks.h"
#include "vm/format/arithmetic.h"

#include <stdlib.h>
#include <string.h>

static bool is_packed(const Program *program, const Symbol *symbol) {
    return !symbol->in_library || program->uses_library;
}

#define EACH_PACKED(symbol, kind)                                                                   \
    for (uint32_t symbol##_at = 0; symbol##_at < top->program->declared[kind].count; symbol##_at++) \
        for (Symbol *symbol = top->program->declared[kind].items[symbol##_at];                      \
             symbol && is_packed(top->program, symbol); symbol = NULL)

uint32_t name_id(const Lowerer *lowerer, const Symbol *symbol) {
    const Symbol *own = symbol->in_library ? map_find(&lowerer->program->game, symbol->name) : NULL;
    return add_string(lowerer->builder, own ? format_text(lowerer->arena, "std.%s", symbol->name) : symbol->name);
}

static FieldRow field_row(const Lowerer *lowerer, const Field *field) {
    FieldRow row = {.name = add_string(lowerer->builder, field->name)};
    row.type = type_id(lowerer, field->type);
    const Node *value = field->node ? field->node->value : NULL;
    const ct_value *usual = value && value->type ? try_constant(lowerer, value) : NULL;
    if (usual) row.usual = add_constants(lowerer->builder, usual, field->type->width);
    return row;
}

uint32_t type_id(const Lowerer *lowerer, Type *type) {
    static const ct_kind KINDS[] = {[SYMBOL_UNIT] = CT_KIND_UNIT,      [SYMBOL_SKILL] = CT_KIND_SKILL,
                                    [SYMBOL_BUFF] = CT_KIND_BUFF,      [SYMBOL_ATTRIBUTE] = CT_KIND_ATTRIBUTE,
                                    [SYMBOL_POOL] = CT_KIND_ATTRIBUTE, [SYMBOL_STATE] = CT_KIND_STATE,
                                    [SYMBOL_TAG] = CT_KIND_TAG,        [SYMBOL_PROJECTILE] = CT_KIND_PROJECTILE,
                                    [SYMBOL_FIELD] = CT_KIND_FIELD,    [SYMBOL_PART] = CT_KIND_PART,
                                    [SYMBOL_TALENT] = CT_KIND_TALENT,  [SYMBOL_TALENT_TREE] = CT_KIND_TALENT_TREE};
    if (type->id || !type->width) return type->id;
    TypeRow row = {.kind = type->kind,
                   .width = type->width,
                   .depth = type->depth,
                   .limit = type->kind == CT_TYPE_REFERENCE ? KINDS[type->refers] : type->capacity};
    row.name = type->symbol ? name_id(lowerer, type->symbol) : add_string(lowerer->builder, type->name);
    if (type->element) row.element = type_id(lowerer, type->element);
    FieldRow *fields = NEW_ARRAY(lowerer->arena, FieldRow, type->fields.count);
    for (uint32_t i = 0; i < type->fields.count; i++) fields[i] = field_row(lowerer, &type->fields.items[i]);
    uint32_t first = next_row(lowerer->builder, CT_TABLE_FIELDS);
    for (uint32_t i = 0; i < type->fields.count; i++) add_row(lowerer->builder, CT_TABLE_FIELDS, &fields[i]);
    row.fields = rows_since(lowerer->builder, CT_TABLE_FIELDS, first);
    if (lowerer->program->marks) APPEND(lowerer->arena, lowerer->program->marks->types, type);
    return type->id = add_row(lowerer->builder, CT_TABLE_TYPES, &row);
}

uint32_t member_id(const Lowerer *lowerer, Symbol *shared) {
    if (!shared->id)
        shared->id = add_row(lowerer->builder, CT_TABLE_MEMBERS,
                             &(MemberRow){add_string(lowerer->builder, shared->name), shared->type->width, {0, 0}});
    return shared->id;
}

RowSpan list_of_names(const Lowerer *lowerer, const Node *property) {
    uint32_t first = next_row(lowerer->builder, CT_TABLE_LISTS);
    for (uint32_t i = 0; property && i < property->items.count; i++)
        add_row(lowerer->builder, CT_TABLE_LISTS, &property->items.items[i]->symbol->id);
    return rows_since(lowerer->builder, CT_TABLE_LISTS, first);
}

RowSpan list_of_symbols(const Lowerer *lowerer, Symbols symbols) {
    uint32_t first = next_row(lowerer->builder, CT_TABLE_LISTS);
    for (uint32_t i = 0; i < symbols.count; i++) add_row(lowerer->builder, CT_TABLE_LISTS, &symbols.items[i]->id);
    return rows_since(lowerer->builder, CT_TABLE_LISTS, first);
}

static void add_tags(ct_value *cells, const Node *property) {
    for (uint32_t i = 0; property && i < property->items.count; i++) {
        const Symbol *tag = property->items.items[i]->symbol;
        if (tag) cells[(tag->id - 1) / 64].bits |= UINT64_C(1) << (tag->id - 1) % 64;
    }
}

RowSpan set_of_tags(const Lowerer *lowerer, const Node *property) {
    ct_value cells[CT_MAX_TAG_CELLS] = {{0}};
    add_tags(cells, property);
    return add_constants(lowerer->builder, cells, lowerer->program->types.tags.width);
}

static void number_declarations(const Lowerer *top) {
    for (int kind = 0; kind <= SYMBOL_LANE; kind++) {
        uint32_t count = 0;
        bool only_externs = kind == SYMBOL_FN || kind == SYMBOL_ACTION;
        EACH_PACKED(symbol, kind) {
            if (only_externs && symbol->implementation != IN_GAME) continue;
            symbol->id = ++count;
            APPEND(top->arena, top->program->numbered[kind], symbol);
        }
    }
}

/* A state blocks what its parents do. The set of each state alone has the state's own id. */
static void add_states(const Lowerer *top) {
    Builder *builder = top->builder;
    const Program *program = top->program;
    uint32_t cell = 0;
    EACH_PACKED(state, SYMBOL_STATE) {
        StateRow row = {.name = name_id(top, state), .parent = state->parent ? state->parent->id : 0};
        ct_value blocked[CT_MAX_TAG_CELLS] = {{0}};
        bool blocks = false;
        for (const Symbol *ancestor = state; ancestor; ancestor = ancestor->parent) {
            const Node *property = find_property(ancestor, "blocks");
            add_tags(blocked, property);
            blocks |= property != NULL;
            row.blocks_all |= property && property->op;
        }
        if (blocks) row.blocks = add_constants(builder, blocked, program->types.tags.width);
        uint32_t first = next_row(builder, CT_TABLE_RELATIONS);
        for (; cell < program->cells.count && program->cells.items[cell].arriving == state->index; cell++) {
            const Symbol *present = program->declared[SYMBOL_STATE].items[program->cells.items[cell].present - 1];
            add_row(builder, CT_TABLE_RELATIONS, &(RelationRow){present->id, program->cells.items[cell].relation});
        }
        row.relations = rows_since(builder, CT_TABLE_RELATIONS, first);
        add_row(builder, CT_TABLE_STATES, &row);
        add_row(builder, CT_TABLE_STATE_SETS, &(StateSetRow){{add_row(builder, CT_TABLE_LISTS, &state->id), 1}});
    }
}

/* By id, the attributes that follow from each, directly or not, in their own order. */
static Symbols *find_dependents(const Lowerer *top) {
    Symbols *dependents = NEW_ARRAY(top->arena, Symbols, top->program->numbered[SYMBOL_ATTRIBUTE].count + 1);
    Symbols waiting = {0};
    EACH_PACKED(attribute, SYMBOL_ATTRIBUTE) {
        APPEND(top->arena, waiting, attribute);
        while (waiting.count) {
            const Symbols *inputs = &waiting.items[--waiting.count]->variables;
            work_at(top->program->diagnostics, attribute->span);
            spend(top->program->diagnostics, inputs->count);
            for (uint32_t i = 0; i < inputs->count; i++) {
                Symbols *list = &dependents[inputs->items[i]->id];
                if (list->count && list->items[list->count - 1] == attribute) continue;
                APPEND(top->arena, *list, attribute);
                APPEND(top->arena, waiting, inputs->items[i]);
            }
        }
    }
    return dependents;
}

static void add_attributes(const Lowerer *top, ProjectRow *project) {
    const Symbols *dependents = find_dependents(top);
    EACH_PACKED(attribute, SYMBOL_ATTRIBUTE) {
        const Node *value = attribute->node->value;
        AttributeRow row = {.name = name_id(top, attribute), .is_pool = attribute->kind == SYMBOL_POOL};
        const ct_value *initial = !value ? NULL : row.is_pool ? require_constant(top, value) : try_constant(top, value);
        if (initial) row.initial = add_constant(top->builder, *initial);
        row.formula = lower_formula(top, attribute, "base", initial ? NULL : value);
        row.low = lower_property(top, attribute, "min");
        row.high = lower_property(top, attribute, "max");
        row.dependents = list_of_symbols(top, dependents[attribute->id]);
        add_row(top->builder, CT_TABLE_ATTRIBUTES, &row);
        if (attribute->implementation == BY_ROLE) project->clock = attribute->id;
    }
}

static void add_events(const Lowerer *top, ProjectRow *project) {
    uint32_t roles[CT_ROLE_COUNT] = {0};
    EACH_PACKED(event, SYMBOL_EVENT) {
        const Node *log = find_property(event, "log");
        bool has_subject =
            event->signature->fields.count && event->signature->fields.items->type == &top->program->types.unit;
        EventRow row = {.name = name_id(top, event),
                        .flags =
                            (event->is_asked ? CT_EVENT_IS_ASKED : 0U) | (has_subject ? CT_EVENT_HAS_SUBJECT : 0U)};
        row.type = type_id(top, event->signature);
        if (log) row.log = (uint32_t)require_constant(top, log->value)->bits;
        if (log && !row.log) row.flags |= CT_EVENT_UNLOGGED;
        add_row(top->builder, CT_TABLE_EVENTS, &row);
        if (event->implementation == BY_ROLE) roles[event->number] = event->id;
    }
    project->roles = (RowSpan){next_row(top->builder, CT_TABLE_LISTS), CT_ROLE_COUNT};
    for (int role = 0; role < CT_ROLE_COUNT; role++) add_row(top->builder, CT_TABLE_LISTS, &roles[role]);
}

/* What the game sees of clips, extern actions and queries. */
static void add_interfaces(const Lowerer *top) {
    EACH_PACKED(tag, SYMBOL_TAG) add_row(top->builder, CT_TABLE_TAGS, &(TagRow){name_id(top, tag)});
    EACH_PACKED(clip, SYMBOL_CLIP) {
        const Node *body = find_property(clip, "body");
        ClipRow row = {.name = name_id(top, clip), .flags = body && body->op ? CT_CLIP_OF_BODY : 0};
        row.type = type_id(top, clip->signature);
        add_row(top->builder, CT_TABLE_CLIPS, &row);
    }
    for (SymbolKind kind = SYMBOL_ACTION; kind <= SYMBOL_FN; kind++) EACH_PACKED(symbol, kind) {
            if (symbol->implementation != IN_GAME) continue;
            QueryRow row = {.name = name_id(top, symbol)};
            row.type = type_id(top, symbol->signature);
            if (kind == SYMBOL_ACTION) add_row(top->builder, CT_TABLE_ACTIONS, &(ActionRow){row.name, row.type});
            row.result = type_id(top, symbol->type);
            if (kind == SYMBOL_FN) add_row(top->builder, CT_TABLE_QUERIES, &row);
        }
}

static int compare_scripts(const void *left, const void *right) {
    Span a = (*(Symbol *const *)left)->span, b = (*(Symbol *const *)right)->span;
    if (a.source != b.source) return a.source->order < b.source->order ? -1 : 1;
    return (a.start > b.start) - (a.start < b.start);
}

static void add_scripts(const Lowerer *top) {
    Symbols scripts = {0};
    for (SymbolKind kind = SYMBOL_TEST; kind <= SYMBOL_SCENARIO; kind++)
        EACH_PACKED(script, kind) APPEND(top->arena, scripts, script);
    if (scripts.count) qsort(scripts.items, scripts.count, sizeof(Symbol *), compare_scripts);
    for (uint32_t i = 0; i < scripts.count; i++) {
        ScriptRow row = {.name = add_string(top->builder, scripts.items[i]->name),
                         .is_test = scripts.items[i]->kind == SYMBOL_TEST};
        row.body = lower_script(top, scripts.items[i]);
        scripts.items[i]->id = add_row(top->builder, CT_TABLE_SCRIPTS, &row);
    }
}

static void add_start_as_script(const Lowerer *top) {
    Lowerer root = begin_top(top, CT_FUNCTION_FRAME, "world", top->program->start->span);
    root.function->flags &= ~(uint32_t)CT_FUNCTION_OF_LIBRARY;
    lower_statements(&root, top->program->start->items, NESTS);
    ScriptRow row = {.body = finish_and_add(&root)};
    add_row(top->builder, CT_TABLE_SCRIPTS, &row);
}

/* Holders are lowered in the order declared, so their places come sorted by function. Tags are first in any frame. */
static void add_places(const Lowerer *top) {
    EACH_PACKED(shared, SYMBOL_SHARED) {
        if (!shared->id) continue;
        uint32_t first = next_row(top->builder, CT_TABLE_PLACES);
        bool is_tags = !shared->parameters.count;
        const Symbols *holders = is_tags ? &shared->variables : &shared->parameters;
        for (uint32_t i = 0; i < holders->count; i++) {
            const Symbol *holder = holders->items[i];
            if (holder->home)
                add_row(top->builder, CT_TABLE_PLACES, &(PlaceRow){holder->home->id, holder->home_index});
            else if (holder->function)
                add_row(top->builder, CT_TABLE_PLACES, &(PlaceRow){holder->function->id, is_tags ? 0 : holder->index});
        }
        ((MemberRow *)row_at(top->builder, CT_TABLE_MEMBERS, shared->id))->places =
            rows_since(top->builder, CT_TABLE_PLACES, first);
    }
}

void lower_program(Program *program, Builder *builder, bool optimises) {
    Lowerer outside = {.program = program, .builder = builder, .arena = program->arena, .optimises = optimises},
            *top = &outside;
    Lowerer world = begin_top(top, CT_FUNCTION_FRAME, "world", program->start->span);
    outside.world = world.world = world.function;
    world.function->flags &= ~(uint32_t)CT_FUNCTION_OF_LIBRARY;
    world.in_slots = true;
    EACH_ITEM (statement, program->start->items)
        if (statement->kind == NODE_LET) allocate(&world, statement->symbol);

    ProjectRow project = {.frame = (uint32_t)cti_nearest_flick((double)CT_SECOND / program->frame_rate),
                          .tag_cells = program->types.tags.width};
    number_declarations(top);
    add_states(top);
    add_interfaces(top);
    add_attributes(top, &project);
    add_events(top, &project);
    EACH_PACKED(unit, SYMBOL_UNIT) lower_unit(top, unit);
    EACH_PACKED(skill, SYMBOL_SKILL) lower_skill(top, skill);
    EACH_PACKED(buff, SYMBOL_BUFF) lower_buff(top, buff);
    EACH_PACKED(projectile, SYMBOL_PROJECTILE) lower_effect(top, projectile);
    EACH_PACKED(field, SYMBOL_FIELD) lower_effect(top, field);
    EACH_PACKED(part, SYMBOL_PART) lower_part(top, part);
    EACH_PACKED(talent, SYMBOL_TALENT) lower_talent(top, talent);
    EACH_PACKED(tree, SYMBOL_TALENT_TREE) lower_talent_tree(top, tree);
    EACH_PACKED(rig, SYMBOL_RIG) lower_rig(top, rig);
    /* Even what nothing uses, for the mistakes that only lowering finds. */
    for (SymbolKind kind = SYMBOL_CLIP; kind <= SYMBOL_FN; kind++) EACH_PACKED(symbol, kind)
    if (!symbol->in_library && symbol->implementation == IN_SCRIPT && !is_attachable(symbol) && !is_control(symbol))
        function_of(top, symbol);
    EACH_PACKED(symbol, SYMBOL_VARIABLE)
    if (symbol->binding == BINDING_CONST && !symbol->cells) symbol->cells = require_constant(top, symbol->node->value);
    /* Lasting variables come after the world's own slots, and so move none of them. */
    if (!program->starts_in_script) lower_statements(&world, program->start->items, NESTS);
    EACH_ITEM (let, program->lasting) allocate(&world, let->symbol);
    add_scripts(top);
    if (program->starts_in_script) add_start_as_script(top);
    if (program->start->items.count || world.function->slots) {
        emit(&world, OP_STAY, 0, 0, 0, 0);
        project.start = finish_and_add(&world);
    }
    for (uint32_t i = 0; i < program->strings.count; i++) add_string(builder, program->strings.items[i]);
    add_places(top);
    add_variables(top);
    add_function_keys(top);
    add_row(builder, CT_TABLE_PROJECT, &project);
    if (program->marks) program->marks->functions = builder->functions.items;
}
