/* Shows what is in the world: `:units` and `:inspect`. */
#include "repl.h"

#define EACH_LIVE(live, world, first) \
    for (const Live *live = cti_live(world, first); live->kind; live = cti_live(world, live->next))

static void append_item(const Scene *scene, Bytes *list, const char *item) {
    append_text(scene->roster->scratch, list, "%s%s", list->count ? ", " : "", item);
}

static const char *position_text(const Scene *scene, uint32_t unit) {
    ct_vec at = cti_details(scene->world, unit)->position;
    return format_text(scene->roster->scratch, "(%s, %s, %s)", amount_text(scene, at.x), amount_text(scene, at.y),
                       amount_text(scene, at.z));
}

static const char *variables_holding(const Scene *scene, Variables variables, uint32_t unit) {
    Bytes names = {0};
    for (uint32_t i = variables.count; i--;) {
        const Variable *variable = &variables.items[i];
        if (scene->world->pack->types[variable->type].kind == CT_TYPE_UNIT &&
            variable->cells->bits == cti_unit_value(scene->world, unit).bits)
            append_item(scene, &names, variable->name);
    }
    return text_in(names);
}

static const char *doings_of(const Scene *scene, uint32_t unit) {
    const ct_world *world = scene->world;
    Bytes text = {0};
    if (!cti_is_alive(world, unit)) return "dead";
    EACH_LIVE(cast, world, cti_unit(world, unit)->casts)
    append_item(scene, &text,
                format_text(scene->roster->scratch, "casting %s", ct_name(world->pack, CT_KIND_SKILL, cast->skill)));
    EACH_LIVE(buff, world, cti_unit(world, unit)->buffs)
    append_item(scene, &text, ct_name(world->pack, CT_KIND_BUFF, buff->definition));
    return text_in(text);
}

bool list_units(Session *session, const char *none) {
    static const char *const HEADINGS[] = {"Unit", "Variable", "Team", "Health", "At", "Casts and buffs"};
    const Scene *scene = &session->stage->scene;
    const ct_world *world = scene->world;
    const Map *library = &scene->program->library;
    Variables variables = list_variables(session);
    Listing listing = {scene->roster->scratch, "llrrll", {0}};
    (void)none;
    for (size_t i = 0; i < COUNT_OF(HEADINGS); i++) add_cell(&listing, "%s", HEADINGS[i]);
    EACH_RECORD (unit, POOL_UNITS) {
        if (cti_unit(world, unit)->flags & UNIT_REMOVED) continue;
        add_cell(&listing, "%s", name_of_unit(scene, unit));
        add_cell(&listing, "%s", variables_holding(scene, variables, unit));
        add_cell(&listing, "%d", cti_details(world, unit)->team);
        add_cell(&listing, "%s/%s",
                 amount_text(scene, *cti_value(world, unit, ((Symbol *)map_find(library, "hp"))->id)),
                 amount_text(scene, *cti_value(world, unit, ((Symbol *)map_find(library, "max_hp"))->id)));
        add_cell(&listing, "%s", position_text(scene, unit));
        add_cell(&listing, "%s", doings_of(scene, unit));
    }
    if (listing.cells.count == COUNT_OF(HEADINGS))
        puts("There are no units. Try `let hero = spawn(KIND)`.");
    else
        print_aligned(&listing, "");
    return true;
}

/* ---- One unit ---- */

static void print_section(const char *heading, const Listing *listing) {
    if (!listing->cells.count) return;
    puts(heading);
    print_aligned(listing, "  ");
}

/* Those that are 0, with no modifier, are left out. */
static void print_attributes(const Scene *scene, uint32_t unit) {
    const ct_pack *pack = scene->world->pack;
    Listing listing = {scene->roster->scratch, "lrl", {0}};
    for (ct_id id = 1; id <= ct_count(pack, CT_KIND_ATTRIBUTE); id++) {
        double value = *cti_value(scene->world, unit, id), base = cti_base(scene->world, unit, id);
        if (value == base && value == (id == pack->whole.clock)) continue;
        add_cell(&listing, "%s", ct_name(pack, CT_KIND_ATTRIBUTE, id));
        add_cell(&listing, "%s", amount_text(scene, value));
        add_cell(&listing, "%s%s", value != base ? "from a base of " : "",
                 value != base ? amount_text(scene, base) : "");
    }
    print_section("Attributes", &listing);
}

static void print_buffs(const Scene *scene, uint32_t unit) {
    const ct_world *world = scene->world;
    Listing listing = {scene->roster->scratch, "lllll", {0}}, states = {scene->roster->scratch, "ll", {0}};
    EACH_LIVE(buff, world, cti_unit(world, unit)->buffs) {
        ct_time left = cti_remaining(world, buff);
        add_cell(&listing, "%s", ct_name(world->pack, CT_KIND_BUFF, buff->definition));
        add_cell(&listing, "x%u", buff->stacks);
        add_cell(&listing, "%s%s", span_of_time(scene, left), left < CT_FOREVER ? " left" : "");
        add_cell(&listing, "%s%s", buff->caster ? "from " : "", buff->caster ? name_of_unit(scene, buff->caster) : "");
        add_cell(&listing, "%s", buff->flags & BUFF_DORMANT ? "dormant" : "");
    }
    print_section("Buffs", &listing);
    for (const Hold *hold = cti_hold(world, cti_unit(world, unit)->states); hold->kind;
         hold = cti_hold(world, hold->next)) {
        if (cti_live(world, hold->live)->flags & BUFF_DORMANT) continue;
        add_cell(&states, "%s", ct_name(world->pack, CT_KIND_STATE, hold->what));
        add_cell(&states, "from %s", name_of_live(scene, cti_live(world, hold->live)));
    }
    print_section("States", &states);
}

static void print_skills(const Scene *scene, uint32_t unit) {
    ct_world *world = scene->world;
    Listing listing = {scene->roster->scratch, "llll", {0}};
    for (ct_id skill = 1; skill <= ct_count(world->pack, CT_KIND_SKILL); skill++) {
        const KnownSkill *known = cti_find_skill(world, unit, skill);
        if (!known->level) continue;
        Live cast = cti_imagine_cast(world, unit, skill, 0);
        ct_time left = cti_cooldown_left(world, unit, skill);
        uint32_t charges = cti_charges_left(world, &cast);
        add_cell(&listing, "%s", ct_name(world->pack, CT_KIND_SKILL, skill));
        add_cell(&listing, "level %u", known->level);
        if (!known->is_usable || (charges && !world->pack->skills[skill].charges))
            add_cell(&listing, known->is_usable ? "ready" : "in no slot");
        else if (charges)
            add_cell(&listing, "%u ready%s%s", charges, left ? ", and one more in " : "",
                     left ? span_of_time(scene, left) : "");
        else
            add_cell(&listing, "ready in %s", span_of_time(scene, left));
        add_cell(&listing, "%s", cti_queued_skill(world, unit) == skill ? "queued" : "");
    }
    print_section("Skills", &listing);
}

static void add_node(Listing *listing, uint32_t depth, Span span, const char *detail) {
    Span head = with_attributes(span);
    uint32_t length = (uint32_t)strcspn(head.source->text + head.start, "{\n");
    if (head.start + length < head.end && !has_extension(head.source->path, ".xml")) head.end = head.start + length;
    add_cell(listing, "%*s%s", (int)(2 * depth), "", shortened(listing->arena, head, 50));
    add_cell(listing, "%s", detail);
    add_cell(listing, "%s", span_place(listing->arena, span));
}

/* The node that a task is at. No source if it only holds others, or is the library's. */
static Span node_of(const Scene *scene, const Task *task, const char **detail) {
    const ct_world *world = scene->world;
    Arena *scratch = scene->roster->scratch;
    const char *left = task->flags & TASK_TIMED ? span_of_time(scene, task->due - cti_task_time(world, task)) : NULL;
    const Mark *mark = node_of_task(scene, task);
    Span timeline = timeline_of_task(scene, task);
    if (timeline.source)
        *detail = format_text(scratch, "at %.4gf", (double)cti_playhead(world, task) / world->pack->whole.frame);
    else if (task->kind == TASK_CLIP)
        *detail = format_text(scratch, "%.0f%% through", 100 * cti_clip_progress(world, task));
    else if (left && (task->kind == TASK_PULSE || task->state == TASK_WAITING))
        *detail = format_text(scratch, task->kind == TASK_PULSE ? "next in %s" : "%s left", left);
    bool is_shown_apart =
        mark && mark->node && (is_group(mark->node, GROUP_TIMELINE) || mark->node->kind == NODE_DECLARATION);
    return mark && !is_shown_apart ? mark->span : timeline;
}

static void add_task(const Scene *scene, Listing *listing, uint32_t depth, const Task *task) {
    const ct_world *world = scene->world;
    const char *detail = "";
    const Mark *state = state_of_task(scene, task);
    if (state) add_node(listing, depth++, state->span, "");
    Span node = node_of(scene, task, &detail);
    if (node.source) add_node(listing, depth, node, detail);
    ARRAY(const Task *) children = {0};
    for (const Task *child = cti_task(world, task->child); child->kind; child = cti_task(world, child->siblings.next))
        APPEND(listing->arena, children, child);
    while (children.count) {
        const Task *child = children.items[--children.count];
        bool is_part_of_node = child->flags & TASK_LED || task->flags & TASK_TIMELINE || task->kind == TASK_CLIP;
        add_task(scene, listing, depth + (node.source && is_part_of_node), child);
    }
}

static void print_running(const Scene *scene, uint32_t unit) {
    const ct_world *world = scene->world;
    Listing listing = {scene->roster->scratch, "lll", {0}};
    EACH_RECORD (index, POOL_LIVES) {
        const Live *live = cti_live(world, index);
        if (live->owner != unit) continue;
        add_cell(&listing, "%s", name_of_live(scene, live));
        add_cell(&listing, "%s", "");
        add_cell(&listing, "%s", "");
        uint32_t before = listing.cells.count;
        add_task(scene, &listing, 1, cti_root(world, live));
        EACH_RECORD (task, POOL_TASKS)
            if (cti_task(world, task)->live == index && cti_task(world, task)->flags & TASK_TAIL)
                add_task(scene, &listing, 1, cti_task(world, task));
        bool is_news = live->kind >= LIVE_PROJECTILE || (live->kind == LIVE_CAST && !(live->flags & LIVE_ENDED));
        if (listing.cells.count == before && !is_news) listing.cells.count -= 3;
    }
    print_section("Running", &listing);
}

bool inspect_unit(Session *session, const char *name) {
    const Scene *scene = &session->stage->scene;
    uint32_t unit = find_unit(session, name);
    if (!unit) return false;
    printf("%s, %son team %d, at %s\n", name_of_unit(scene, unit), cti_is_alive(scene->world, unit) ? "" : "dead, ",
           cti_details(scene->world, unit)->team, position_text(scene, unit));
    print_attributes(scene, unit);
    print_buffs(scene, unit);
    print_skills(scene, unit);
    print_running(scene, unit);
    return true;
}
