/* Reads variables where they lie, with no code run, so that it can be done in the middle of an instant. */
#include "repl.h"

static const Variable *find_variable_in(Variables variables, const char *name) {
    for (uint32_t i = 0; i < variables.count; i++)
        if (same_text(variables.items[i].name, name)) return &variables.items[i];
    return NULL;
}

static void add_variable(const Scene *scene, Variables *variables, Variable variable) {
    if (variable.type && variable.name && *variable.name && *variable.name != '_' &&
        !find_variable_in(*variables, variable.name))
        APPEND(scene->roster->scratch, *variables, variable);
}

static void add_fields(const Scene *scene, Variables *variables, uint32_t record, const ct_value *cells) {
    const ct_pack *pack = scene->world->pack;
    const TypeRow *type = &pack->types[record];
    for (uint32_t i = 0; type->kind == CT_TYPE_RECORD && i < type->fields.count; i++) {
        FieldRow field = pack->fields[type->fields.first + i];
        add_variable(scene, variables, (Variable){pack->strings[field.name], field.type, cells});
        cells += cti_width(pack, field.type);
    }
}

static void add_value(const Scene *scene, Variables *variables, const char *name, const Type *type, ct_value value) {
    ct_value *cell = NEW(scene->roster->scratch, ct_value);
    *cell = value;
    add_variable(scene, variables, (Variable){name, type->id, cell});
}

static void add_context(const Scene *scene, Variables *variables, const Live *context) {
    const Types *types = &scene->program->types;
    if (!context || !context->owner) return;
    bool is_cast = context->kind == LIVE_CAST;
    if (!is_cast) add_value(scene, variables, "owner", &types->unit, cti_unit_value(scene->world, context->owner));
    if (is_cast || context->caster != context->owner)
        add_value(scene, variables, "caster", &types->unit, cti_unit_value(scene->world, context->caster));
    if (is_cast && context->target)
        add_value(scene, variables, "target", &types->unit, (ct_value){.bits = context->target});
    if (context->kind == LIVE_BUFF)
        add_value(scene, variables, "stacks", &types->num, (ct_value){.num = context->stacks});
    if (context->skill) add_value(scene, variables, "level", &types->num, (ct_value){.num = context->level});
}

static void add_paused(const Scene *scene, Variables *variables, const Glimpse *pause) {
    if (pause->kind != GLIMPSE_MARK) {
        add_fields(scene, variables, scene->world->pack->events[pause->what].type, pause->cells);
        return;
    }
    const Mark *mark = &scene->marks->list.items[pause->what];
    for (uint32_t i = 0; i < mark->samples.count; i++) {
        const Sample *sample = &mark->samples.items[i];
        ct_value value = {0};
        const Symbol *variable = sample->variable;
        Live context = pause->context ? *pause->context : (Live){0};
        bool is_of_skill = context.kind == LIVE_CAST || context.kind == LIVE_SKILL;
        if (variable->binding != BINDING_PARAM)
            add_variable(scene, variables,
                         (Variable){variable->name, sample->type, cells_of_sample(scene, sample, pause)});
        else if (variable->id && is_of_skill && cti_skill_property(scene->world, &context, variable->id, &value))
            add_value(scene, variables, variable->name, variable->type, value);
    }
    add_context(scene, variables, pause->context);
}

/* The world's own variables and the typed ones, newest first. */
static void add_lasting(const Session *session, Variables *variables) {
    const Stage *stage = session->stage;
    const ct_world *world = stage->scene.world;
    const ct_pack *pack = world->pack;
    const Task *root = cti_task(world, world->state->start);
    RowSpan layout = pack->functions[root->code].layout;
    for (uint32_t i = stage->setup.pieces.count; i--;) {
        const Piece *piece = &stage->setup.pieces.items[i];
        const ct_value *cells = cti_slots(world, root);
        if (piece->kind != PIECE_VARIABLE) continue;
        const char *slot = slot_of_variable(stage->scene.roster->scratch, piece->name, piece->input);
        for (const SlotRow *row = pack->slots + layout.first; row < pack->slots + layout.first + layout.count; row++) {
            if (same_text(pack->strings[row->name], slot))
                add_variable(&stage->scene, variables, (Variable){piece->name, row->type, cells});
            cells += cti_width(pack, row->type);
        }
    }
    for (const VariableRow *row = pack->variables + 1; row < pack->variables + pack->counts[CT_TABLE_VARIABLES]; row++)
        if (!row->holder)
            add_variable(&stage->scene, variables,
                         (Variable){pack->strings[row->name], row->type, cti_slots(world, root) + row->slot});
}

Variables list_variables(const Session *session) {
    Variables variables = {0};
    if (session->pause) add_paused(&session->stage->scene, &variables, session->pause);
    add_lasting(session, &variables);
    return variables;
}

const char *describe_value(const Scene *scene, uint32_t type, const ct_value *cells) {
    const ct_world *world = scene->world;
    if (world->pack->types[type].kind != CT_TYPE_LIVE || !cells->bits)
        return value_text(scene->roster, type, cells, false);
    const Live *live = cti_live(world, cti_resolve(world, POOL_LIVES, cells->bits));
    if (!live->kind || live->flags & LIVE_ENDED)
        return format_text(scene->roster->scratch, "a %s that has ended",
                           world->pack->strings[world->pack->types[type].name]);
    return format_text(scene->roster->scratch, "%s%s%s", name_of_live(scene, live), live->owner ? " of " : "",
                       live->owner ? name_of_unit(scene, live->owner) : "");
}

bool print_variables(Session *session, const char *none) {

    Variables variables = {0};
    (void)none;
    if (session->pause)
        add_paused(&session->stage->scene, &variables, session->pause);
    else
        add_lasting(session, &variables);
    for (uint32_t i = 0; i < variables.count; i++) {
        const Variable *variable = &variables.items[variables.count - 1 - i];
        if (session->pause) variable = &variables.items[i];
        printf("%s = %s\n", variable->name, describe_value(&session->stage->scene, variable->type, variable->cells));
    }
    if (!variables.count) puts("There are no variables.");
    return true;
}

/* Follows a path such as `hit.target.hp`. No `cells` if it cannot. */
static Variable follow(const Session *session, const char *path) {
    const Scene *scene = &session->stage->scene;
    const ct_pack *pack = scene->world->pack;
    Variables members = list_variables(session);
    for (;;) {
        size_t length = strcspn(path, ".");
        const Variable *found = find_variable_in(members, copy_text(scene->roster->scratch, path, length));
        if (!found || !path[length]) return found ? *found : (Variable){0};
        path += length + 1;
        members = (Variables){0};
        add_fields(scene, &members, found->type, found->cells);
        uint32_t unit = pack->types[found->type].kind == CT_TYPE_UNIT
                            ? cti_resolve(scene->world, POOL_UNITS, found->cells->bits)
                            : 0;
        for (ct_id id = 1; unit && id <= ct_count(pack, CT_KIND_ATTRIBUTE); id++)
            add_value(scene, &members, ct_name(pack, CT_KIND_ATTRIBUTE, id), &scene->program->types.num,
                      (ct_value){.num = *cti_value(scene->world, unit, id)});
    }
}

bool print_if_variable(Session *session, const char *text) {
    Variable variable = follow(session, text);
    if (variable.cells) puts(describe_value(&session->stage->scene, variable.type, variable.cells));
    return variable.cells;
}

uint32_t find_unit(Session *session, const char *name) {
    const Scene *scene = &session->stage->scene;
    const ct_world *world = scene->world;
    Variable variable = follow(session, name);
    if (variable.cells && world->pack->types[variable.type].kind != CT_TYPE_UNIT)
        return refuse("`%s` is not a unit", name);
    if (variable.cells) {
        uint32_t unit = cti_resolve(world, POOL_UNITS, variable.cells->bits);
        return unit ? unit : refuse("`%s` is no unit in the world", name);
    }
    EACH_RECORD (unit, POOL_UNITS)
        if (same_text(name_of_unit(scene, unit), name)) return unit;
    return refuse("there is no unit or variable named `%s`; `:units` lists them", name);
}
