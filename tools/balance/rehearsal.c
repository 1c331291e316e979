/* Casts a skill in the real VM, at a dummy that no box can hit, and times what it does. */
#include "frames.h"
#include "vm/world/runtime.h"

static const char STAGE[] = "use std\n"
                            "unit _frames_caster\n"
                            "unit _frames_dummy { with intangible; on dying { refuse } }\n";
enum { LONGEST_CAST = 60, MOST_PRESSES = 16 }; /* the first in seconds */

typedef struct Trial {
    Stage stage;
    Roster roster;
    ct_id skill;
    ct_unit caster, dummy;
    bool splits;    /* each timeline is a move */
    bool is_stale;  /* a timeline has come round again, so all that follows is known */
    bool has_ended; /* the cast */
    Moves moves;
    const char *note;
} Trial;

/* Costs go, so that any unit can cast. */
void set_stage(void *context, Program *program, Nodes *trees) {
    (void)context;
    EACH_ITEM (tree, *trees)
        EACH_ITEM (item, tree->items) {
            if (item->kind != NODE_DECLARATION || !same_text(item->word, "skill") || !item->body) continue;
            EACH_ITEM (property, item->body->items)
                if (property->kind == NODE_PROPERTY && same_text(property->name, "cost") && property->items.count)
                    property->items.items[0] = new_named(program->arena, NODE_NUMBER, "0", property->span);
        }
    Node *stage = read_dsl(program->diagnostics, make_source(program->diagnostics, "frames", STAGE, 0));

    ((Source *)stage->span.source)->is_library = true; /* so that the game's own names cannot get in its way */
    APPEND(program->arena, *trees, stage);
}

static const Symbol *from_library(const Trial *trial, const char *name) {
    return map_find(&trial->stage.program->library, name);
}

static bool is_one_of(const Trial *trial, ct_id id, const char *const *names) {
    for (; *names; names++)
        if (from_library(trial, *names)->id == id) return true;
    return false;
}

#define IS_ONE_OF(trial, id, ...) is_one_of(trial, id, (const char *const[]){__VA_ARGS__, NULL})

static Move *present_move(const Trial *trial) {
    return trial->moves.count && !trial->is_stale ? &trial->moves.items[trial->moves.count - 1] : NULL;
}

static void begin_move(Trial *trial, const Node *timeline, ct_time now) {
    APPEND(trial->roster.arena, trial->moves, (Move){timeline, now, -1, -1, 0, {0}});
}

static void end_move(const Trial *trial, ct_time now) {
    Move *move = present_move(trial);
    if (move && move->end < 0) move->end = now;
}

static bool is_playing(const ct_world *world, const Live *cast) {
    const Task *root = cti_root(world, cast);
    for (const Task *task = root; task; task = cti_next_below(world, root, task))
        if (task->state == TASK_PLAYING) return true;
    return false;
}

static void split_at(Trial *trial, const Node *node, ct_time now) {
    end_move(trial, now);
    for (uint32_t i = 0; i < trial->moves.count; i++) {
        Span played = trial->moves.items[i].timeline->span;
        trial->is_stale |= played.source == node->span.source && played.start == node->span.start;
    }
    if (!trial->is_stale) begin_move(trial, node, now);
}

static void see_node(Trial *trial, const ct_world *world, const Node *node, const Live *cast) {
    bool is_unnamed = is_group(node, GROUP_TIMELINE),
         is_call =
             node->kind == NODE_DO && node->value->kind == NODE_CALL && node->value->symbol->kind == SYMBOL_TIMELINE,
         is_entry = node->kind == NODE_DECLARATION && same_text(node->word, "timeline");
    if (trial->splits && !trial->is_stale && (is_unnamed || is_call) && !is_playing(world, cast))
        split_at(trial, node, ct_now(world));
    Move *move = present_move(trial);
    if (!move || move->frame_rate > 0 || !(is_unnamed || is_entry)) return;
    const Node *rate = find_setting(node->body, "frame_rate");
    move->frame_rate = rate ? rate->items.items[0]->number : trial->stage.program->frame_rate;
}

/* A projectile or a field tells of its own start. */
static const Live *cast_behind(const Trial *trial, const ct_world *world, const Glimpse *glimpse) {
    const Live *cause = glimpse->context;
    if (cause && glimpse->kind == GLIMPSE_NOTICE &&
        IS_ONE_OF(trial, glimpse->what, "projectile_launched", "field_started"))
        return cti_live(world, cti_resolve(world, POOL_LIVES, cause->cast));
    return cause && cause->kind == LIVE_CAST ? cause : world->scratch.context;
}

static void watch(ct_world *world, const Glimpse *glimpse, void *user) {
    Trial *trial = user;
    Move *move = present_move(trial);
    const Live *cast = cast_behind(trial, world, glimpse);
    if (!cast || cast->kind != LIVE_CAST || cast->skill != trial->skill || cast->owner != (uint32_t)trial->caster.bits)
        return;
    ct_time now = ct_now(world);
    if (glimpse->kind == GLIMPSE_MARK) {
        const Mark *mark = &trial->stage.marks->list.items[glimpse->what];
        if (mark->kind == MARK_NODE && mark->node) see_node(trial, world, mark->node, cast);
        return;
    }
    if (glimpse->kind == GLIMPSE_BOX_CLOSES) return;
    ct_id event = glimpse->what;
    if (IS_ONE_OF(trial, event, "cast_ended")) trial->has_ended = true, end_move(trial, now);
    if (!move) return;
    if (IS_ONE_OF(trial, event, "cast_committed") && move->commit < 0 && move->end < 0) move->commit = now;
    Deed deed = IS_ONE_OF(trial, event, "dealing_damage", "healing", "projectile_launched", "field_started", "spawned")
                    ? DEED_STRIKE
                : IS_ONE_OF(trial, event, "buff_added", "buff_changed") ? DEED_BUFF
                                                                        : DEED_NONE;
    if (deed) APPEND(trial->roster.arena, move->windows, (Window){deed, now, now, 0, NULL});
}

static const char *describe_cancel(Trial *trial, const ct_event *event) {
    const ct_pack *pack = trial->roster.pack;
    const ct_value *cells = event->data;
    uint32_t tags = pack->fields[pack->types[pack->clips[event->kind].type].fields.first].type;
    return format_text(trial->roster.arena, "%s%s", value_text(&trial->roster, tags, cells, false),
                       cells[cti_width(pack, tags)].bits ? " on hit" : "");
}

static void hear_clip(ct_world *world, const ct_event *event, void *user) {
    Trial *trial = user;
    Move *move = present_move(trial);
    (void)world;
    for (uint32_t i = 0; event->type == CT_EVENT_CLIP_EXIT && i < trial->moves.count; i++)
        for (uint32_t j = 0; j < trial->moves.items[i].windows.count; j++) {
            Window *window = &trial->moves.items[i].windows.items[j];
            if (window->id == event->id && window->end < 0) window->end = event->time;
        }
    if (!move || event->type != CT_EVENT_CLIP_ENTER || event->skill != trial->skill || event->buff ||
        event->effect.bits)
        return;
    if (IS_ONE_OF(trial, event->kind, "hitbox", "keyed_hitbox", "curve_hitbox", "self_hitbox"))
        APPEND(trial->roster.arena, move->windows, (Window){DEED_HITBOX, event->time, -1, event->id, NULL});
    if (!IS_ONE_OF(trial, event->kind, "cancel_into")) return;
    const char *into = describe_cancel(trial, event);
    APPEND(trial->roster.arena, move->windows, (Window){DEED_CANCEL, event->time, -1, event->id, into});
}

/* The game and the server answer at once. */
static void hear(ct_world *world, const ct_event *event, void *user) {
    Trial *trial = user;
    if (event->type == CT_EVENT_ACTION_START) ct_finish_action(world, event->action, true);
    if (event->type == CT_EVENT_FAULT && !trial->note)
        trial->note = format_text(trial->roster.arena, "%s%s",
                                  place_of_event(trial->roster.arena, trial->stage.project, event), event->text);
    if (event->type != CT_EVENT_NOTICE) return;
    if (IS_ONE_OF(trial, event->kind, "point_reached"))
        ct_decide(world, trial->caster, trial->skill, &(ct_decision){.size = sizeof(ct_decision)});
    const Symbol *ended = from_library(trial, "cast_ended");
    if (event->kind != ended->id || event->skill != trial->skill || trial->note) return;
    if (((const ct_value *)event->data)[find_field(ended->signature, "reason")->offset].integer == CT_REASON_FAILED)
        trial->note = "it fails against a dummy";
}

static void answer_with_zeros(const ct_world *world, const ct_question *question, void *user) {
    (void)world, (void)question, (void)user;
}

/* The first kind that has the skill, since its rig and attributes may set how that plays; or else a blank one. */
static ct_id choose_caster(const ct_pack *pack, ct_id skill) {
    for (uint32_t kind = 1; kind < pack->counts[CT_TABLE_UNITS]; kind++)
        if (cti_is_listed(pack, pack->units[kind].skills, skill) ||
            cti_is_listed(pack, pack->units[kind].learns, skill))
            return kind;
    return ct_find(pack, CT_KIND_UNIT, "_frames_caster");
}

/* Leaves a unit, or the world, nothing that would act of its own accord. */
static void put_to_sleep(ct_world *world, ct_unit unit, const Task *root) {
    for (ct_id part = 1; part <= ct_count(world->pack, CT_KIND_PART); part++) ct_enable(world, unit, part, false);
    for (Task *child = cti_task(world, root->child); child->kind;) {
        bool acts = child->kind == TASK_CODE || child->kind == TASK_PULSE;
        if (acts) cti_close(world, child, CT_REASON_STOPPED);
        child = cti_task(world, acts ? root->child : child->siblings.next);
    }
}

static void find_bystander(ct_world *world, const ct_event *event, void *user) {
    if (event->type == CT_EVENT_NOTICE && event->kind == world->pack->roles[CT_ROLE_SPAWNED])
        *(ct_unit *)user = event->unit;
}

/* The world's own parts may have spawned some units. */
static void clear_stage(ct_world *world) {
    put_to_sleep(world, (ct_unit){0}, cti_task(world, world->state->start));
    for (uint32_t left = world->state->pools[POOL_UNITS].used; left; left--) {
        ct_unit bystander = {0};
        ct_list_open(world, find_bystander, &bystander);
        ct_despawn(world, bystander);
    }
}

static ct_world *open_stage(Trial *trial) {
    const ct_pack *pack = trial->roster.pack;
    ct_world *world;
    ct_result result = ct_world_create(pack, NULL, &world);
    if (result != CT_OK) {
        trial->note = result == CT_ERROR_SCRIPT ? "the world faults as it starts" : ct_result_text(result);
        return NULL;
    }
    clear_stage(world);
    ct_spawn_options ahead = {.size = sizeof ahead, .team = pack->skills[trial->skill].target != CT_TARGET_ALLY};
    ahead.position.z = 1;
    ct_spawn(world, choose_caster(pack, trial->skill), NULL, &trial->caster);
    ct_spawn(world, ct_find(pack, CT_KIND_UNIT, "_frames_dummy"), &ahead, &trial->dummy);
    const Details *caster = cti_details(world, cti_resolve(world, POOL_UNITS, trial->caster.bits));
    put_to_sleep(world, trial->caster, cti_root(world, cti_live(world, caster->self)));
    ct_set_skill(world, trial->caster, trial->skill, trial->stage.level);
    ct_set_slot(world, trial->caster, 1, trial->skill); /* in case it needs a slot */
    ct_on_clip(world, 0, 0, &(ct_clip_callbacks){sizeof(ct_clip_callbacks), hear_clip, NULL, hear_clip, trial});
    for (int type = CT_EVENT_NOTICE; type <= CT_EVENT_FAULT; type++)
        ct_on_event(world, (ct_event_type)type, 0, hear, trial);
    for (ct_id query = 1; query <= ct_count(pack, CT_KIND_QUERY); query++)
        ct_on_query(world, query, answer_with_zeros, NULL);
    cti_watch(world, watch, trial);
    return world;
}

static bool press(Trial *trial, ct_world *world) {
    ct_cast_options options = {.size = sizeof options, .target = trial->dummy};
    ct_cast_answer answer = CT_CAST_FAULTED;
    trial->has_ended = false;
    cti_reduce_cooldown(world, cti_resolve(world, POOL_UNITS, trial->caster.bits), trial->skill, CT_FOREVER);
    ct_cast(world, trial->caster, trial->skill, &options, &answer);
    if (answer == CT_CAST_OUT_OF_RANGE) {
        ct_vec here;
        ct_get_position(world, trial->caster, &here);
        ct_teleport(world, trial->dummy, here);
        ct_cast(world, trial->caster, trial->skill, &options, &answer);
    }
    if (answer != CT_CAST_STARTED && !trial->note)
        trial->note = format_text(trial->roster.arena, "it cannot be cast: %s",
                                  from_library(trial, "cast_answer")->variables.items[answer]->name);
    return answer == CT_CAST_STARTED;
}

static void press_once(Trial *trial, ct_world *world, bool lets_go) {
    if (!press(trial, world)) return;
    if (lets_go) ct_let_go(world, trial->caster, trial->skill);
    ct_advance(world, LONGEST_CAST * CT_SECOND);
    if (!trial->has_ended && !trial->note)
        trial->note = format_text(trial->roster.arena, "it has not ended after %ds", LONGEST_CAST);
}

static void press_repeatedly(Trial *trial, ct_world *world) {
    for (uint32_t presses = 0; presses <= trial->moves.count && presses < MOST_PRESSES; presses++) {
        if (trial->is_stale || !press(trial, world)) break;
        for (ct_time end = ct_now(world) + LONGEST_CAST * CT_SECOND;
             !trial->has_ended && !trial->is_stale && ct_now(world) < end;)
            ct_advance(world, trial->roster.pack->whole.frame);
        if (!trial->has_ended) break;
    }
    ct_let_go(world, trial->caster, trial->skill);
    ct_advance(world, LONGEST_CAST * CT_SECOND);
}

Rehearsal rehearse(const Stage *stage, ct_id skill, Button button) {
    Trial trial = {
        *stage, {stage->arena, stage->arena, .pack = stage->pack}, skill, .splits = button == BUTTON_REPEATED};
    ct_world *world = open_stage(&trial);
    if (!trial.splits) begin_move(&trial, NULL, 0);
    if (world && trial.splits) press_repeatedly(&trial, world);
    if (world && !trial.splits) press_once(&trial, world, button == BUTTON_TAPPED);
    ct_world_destroy(world);
    for (uint32_t i = 0; i < trial.moves.count; i++)
        if (!(trial.moves.items[i].frame_rate > 0)) trial.moves.items[i].frame_rate = stage->program->frame_rate;
    return (Rehearsal){trial.moves, trial.note};
}
