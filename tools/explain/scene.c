/* Finds the source behind the things in a world, and puts them into words. */
#include "explain.h"

#include <stdarg.h>

void add_reason(Account *account, uint32_t depth, const char *value, Span place, const char *format, ...) {
    Arena *arena = &account->arena;
    va_list arguments;
    va_start(arguments, format);
    Reason reason = {depth, format_text(arena, "%s", value), format_text_list(arena, format, arguments),
                     place.source ? span_place(arena, place) : "", place};
    va_end(arguments);
    APPEND(arena, account->reasons, reason);
}

void print_account(const Account *account) {
    Arena arena = {0};
    Listing listing = {&arena, "rll", {0}};
    puts(account->summary);
    for (uint32_t i = 0; i < account->reasons.count; i++) {
        const Reason *reason = &account->reasons.items[i];
        bool is_inner = reason->depth && *reason->value;
        add_cell(&listing, "%s", reason->depth ? "" : reason->value);
        add_cell(&listing, "%*s%s%s%s", (int)(2 * reason->depth), "", is_inner ? reason->value : "",
                 is_inner ? "  " : "", reason->text);
        add_cell(&listing, "%s", reason->place);
    }
    print_aligned(&listing, "  ");
    arena_free(&arena);
}

const Symbol *symbol_of(const Scene *scene, SymbolKind kind, uint32_t id) {
    const Symbols *numbered = &scene->program->numbered[kind];
    return id && id <= numbered->count ? numbered->items[id - 1] : NULL;
}

ct_id library_event(const Scene *scene, const char *name) {
    const Symbol *event = map_find(&scene->program->library, name);
    return event ? event->id : 0;
}

Span place_of_property(const Symbol *declaration, const char *name) {
    if (!declaration) return (Span){0};
    const Node *property = find_property(declaration, name);
    return property ? property->span : declaration->span;
}

const Node *property_about(const Symbol *declaration, const Symbol *attribute) {
    EACH_ITEM (property, declaration->properties)
        if (property->symbol == attribute) return property;
    return NULL;
}

const char *name_of_unit(const Scene *scene, uint32_t unit) {
    return unit_name(scene->roster, cti_unit_value(scene->world, unit).unit);
}

const char *name_of_live(const Scene *scene, const Live *live) {
    static const SymbolKind KINDS[] = {[LIVE_CAST] = SYMBOL_SKILL,
                                       [LIVE_BUFF] = SYMBOL_BUFF,
                                       [LIVE_SKILL] = SYMBOL_SKILL,
                                       [LIVE_UNIT] = SYMBOL_UNIT,
                                       [LIVE_TALENT] = SYMBOL_TALENT,
                                       [LIVE_PART] = SYMBOL_PART,
                                       [LIVE_PROJECTILE] = SYMBOL_PROJECTILE,
                                       [LIVE_FIELD] = SYMBOL_FIELD};
    const ct_pack *pack = scene->world->pack;
    if (live->kind == LIVE_SCRIPT) return pack->strings[pack->scripts[live->definition].name];
    if (live->kind == LIVE_NONE || live->kind == LIVE_WORLD) return "the world";
    const Symbol *symbol = symbol_of(scene, KINDS[live->kind], live->definition);
    return symbol ? format_text(scene->roster->scratch, "%s %s", symbol->node->word, symbol->name) : "a unit";
}

const char *amount_text(const Scene *scene, double amount) {
    Arena *scratch = scene->roster->scratch;
    return fabs(amount) < 1e4 && amount != cti_floor(amount) ? format_text(scratch, "%.6g", amount)
                                                             : number_text(scratch, amount, false);
}

const char *span_of_time(const Scene *scene, ct_time time) { return rounded_time_text(scene->roster->scratch, time); }

Span with_attributes(Span span) {
    const char *text = span.source->text;
    if (!span.start || text[span.start - 1] != '<' || !has_extension(span.source->path, ".xml")) return span;
    for (char quote = 0; text[span.end] && (quote || !strchr("/>", text[span.end])); span.end++)
        if (quote ? text[span.end] == quote : strchr("\"'", text[span.end]) != NULL)
            quote = (char)(quote ? 0 : text[span.end]);
    return span;
}

Span whole_span(const Mark *mark) {
    const Node *guard = mark->node ? mark->node->guard : NULL;
    return guard && guard->span.end > mark->span.end && !has_extension(mark->span.source->path, ".xml")
               ? join_spans(mark->span, guard->span)
               : with_attributes(mark->span);
}

void index_nodes(Arena *arena, Scene *scene) {
    const ct_pack *pack = scene->roster->pack;
    scene->nodes = NEW_ARRAY(arena, const Mark *, pack->counts[CT_TABLE_CODE]);
    scene->first_nodes = NEW_ARRAY(arena, const Mark *, pack->counts[CT_TABLE_FUNCTIONS]);
    for (uint32_t function = 1; function < pack->counts[CT_TABLE_FUNCTIONS]; function++) {
        RowSpan code = pack->functions[function].code;
        const Mark *node = NULL;
        for (uint32_t at = code.first; at < code.first + code.count; at++) {
            const Mark *mark = pack->code[at].op == OP_MARK ? &scene->marks->list.items[pack->code[at].k] : NULL;
            if (mark && mark->kind == MARK_NODE) node = mark;
            if (!scene->first_nodes[function]) scene->first_nodes[function] = node;
            scene->nodes[at] = node;
        }
    }
}

const Mark *node_of_task(const Scene *scene, const Task *task) {
    if (task->kind == TASK_PULSE) return scene->first_nodes[task->code];
    if (task->kind == TASK_CLIP) return scene->first_nodes[scene->world->pack->entries[task->pc].routine];
    if (task->kind > TASK_TIMED_ROOT || task->flags & TASK_TIMELINE || task->state == TASK_RUNNING ||
        task->state >= TASK_PLAYING)
        return NULL;
    const Mark *mark = scene->nodes[task->pc - 1];
    /* A machine's transitions wait in code that has no mark of its own. */
    return mark && mark->node && (mark->node->kind == NODE_GOTO || mark->node->kind == NODE_TRANSITION) ? NULL : mark;
}

const Mark *state_of_task(const Scene *scene, const Task *task) {
    const Mark *entry = task->kind == TASK_CODE ? scene->first_nodes[task->code] : NULL;
    return entry && entry->node && is_substate(entry->node) ? entry : NULL;
}

Span timeline_of_task(const Scene *scene, const Task *task) {
    if (task->kind != TASK_CODE || !(task->flags & TASK_TIMELINE)) return (Span){0};
    Span span = scene->marks->functions[task->code - 1]->span;
    return span.source->is_library ? (Span){0} : span;
}

const ct_value *cells_of_sample(const Scene *scene, const Sample *sample, const Glimpse *glimpse) {
    const ct_world *world = scene->world;
    if (sample->cells || !sample->in_slot) return sample->cells ? sample->cells : glimpse->cells + sample->index;
    const Task *frame = sample->depth == CT_WORLD_DEPTH ? cti_task(world, world->state->start) : glimpse->frame;
    for (uint32_t i = 0; sample->depth != CT_WORLD_DEPTH && i < sample->depth; i++)
        frame = cti_task(world, frame->outer);
    return cti_slots(world, frame) + sample->index;
}
