/* `cantrip frames`: casts each skill in the real VM, at a dummy that no box can hit, and times what it does. */
#include "compiler/lower/marks.h"
#include "tools/tool.h"
#include "vm/runtime.h"

#include <string.h>

static const Option TABLE_FORMAT_OPTION = {"--format", "text|csv", .help = "csv is for a spreadsheet (default: text)"};
static const Option LEVEL_OPTION = {"--level", "N", .help = "the level at which skills are cast (default: 1)"};

static const char STAGE[] = "use std\n"
                            "unit _frames_caster\n"
                            "unit _frames_dummy { with intangible; on dying { refuse } }\n";
enum { LONGEST_CAST = 60, MOST_PRESSES = 16 }; /* the first in seconds */

/* What makes frames active. A move has only the last of these that it does at all. */
typedef enum Deed { DEED_NONE, DEED_BUFF, DEED_STRIKE, DEED_HITBOX, DEED_CANCEL } Deed;

typedef struct Window {
    Deed deed;
    ct_time start, end; /* the end is -1 while it is open */
    uint64_t id;
    const char *into;
} Window;

/* A whole cast, or one of the timelines that it plays in turn. Times are the world's, and -1 if they never came. */
typedef struct Move {
    const Node *timeline; /* the statement that plays it */
    ct_time start, commit, end;
    ARRAY(Window) windows;
} Move;

typedef struct Trial {
    Roster roster;
    const Project *project;
    const Program *program;
    const Marks *marks;
    ct_id skill;
    uint32_t level;
    ct_unit caster, dummy;
    bool splits;    /* each timeline is a move */
    bool is_stale;  /* a timeline has come round again, so all that follows is known */
    bool has_ended; /* the cast */
    ARRAY(Move) moves;
    const char *note;
} Trial;

/* Costs go, so that any unit can cast. */
static void set_stage(void *context, Program *program, Nodes *trees) {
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

static bool is_one_of(const Trial *trial, ct_id id, const char *const *names) {
    for (; *names; names++)
        if (((const Symbol *)map_find(&trial->program->library, *names))->id == id) return true;
    return false;
}

#define IS_ONE_OF(trial, id, ...) is_one_of(trial, id, (const char *const[]){__VA_ARGS__, NULL})

static Move *present_move(const Trial *trial) {
    return trial->moves.count && !trial->is_stale ? &trial->moves.items[trial->moves.count - 1] : NULL;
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

static void see_mark(Trial *trial, const ct_world *world, const Mark *mark, const Live *cast) {
    const Node *node = mark->kind == MARK_NODE ? mark->node : NULL;
    const Node *call = node && node->kind == NODE_DO && node->value->kind == NODE_CALL ? node->value : NULL;
    bool starts_timeline = node && (is_group(node, GROUP_TIMELINE) || (call && call->symbol->kind == SYMBOL_TIMELINE));
    if (!trial->splits || trial->is_stale || !starts_timeline || is_playing(world, cast)) return;
    end_move(trial, ct_now(world));
    for (uint32_t i = 0; i < trial->moves.count; i++) {
        Span played = trial->moves.items[i].timeline->span;
        trial->is_stale |= played.source == node->span.source && played.start == node->span.start;
    }
    if (!trial->is_stale) APPEND(trial->roster.arena, trial->moves, (Move){node, ct_now(world), -1, -1, {0}});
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
        see_mark(trial, world, &trial->marks->list.items[glimpse->what], cast);
        return;
    }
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
                                  place_of_event(trial->roster.arena, trial->project, event), event->text);
    if (event->type != CT_EVENT_NOTICE) return;
    if (IS_ONE_OF(trial, event->kind, "point_reached"))
        ct_decide(world, trial->caster, trial->skill, &(ct_decision){.size = sizeof(ct_decision)});
    if (IS_ONE_OF(trial, event->kind, "cast_ended") && event->skill == trial->skill && !trial->note &&
        ((const ct_value *)event->data)[4].integer == CT_REASON_FAILED)
        trial->note = "it fails against a dummy";
}

static void answer_with_zeros(const ct_world *world, const void *arguments, void *result, void *user) {
    (void)world, (void)arguments, (void)result, (void)user;
}

static bool is_listed(const ct_pack *pack, RowSpan list, ct_id id) {
    for (uint32_t i = 0; i < list.count; i++)
        if (pack->lists[list.first + i].item == id) return true;
    return false;
}

/* The first kind that has the skill, since its rig and attributes may set how that plays; or else a blank one. */
static ct_id choose_caster(const ct_pack *pack, ct_id skill) {
    for (uint32_t kind = 1; kind < pack->counts[CT_TABLE_UNITS]; kind++)
        if (is_listed(pack, pack->units[kind].skills, skill) || is_listed(pack, pack->units[kind].learns, skill))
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

static ct_world *open_stage(Trial *trial) {
    const ct_pack *pack = trial->roster.pack;
    ct_world *world;
    if (ct_world_create(pack, NULL, &world) != CT_OK) return NULL;
    ct_spawn_options ahead = {.size = sizeof ahead, .team = pack->skills[trial->skill].target != CT_TARGET_ALLY};
    ahead.position.z = 1;
    ct_spawn(world, choose_caster(pack, trial->skill), NULL, &trial->caster);
    ct_spawn(world, ct_find(pack, CT_KIND_UNIT, "_frames_dummy"), &ahead, &trial->dummy);
    const Details *caster = cti_details(world, cti_resolve(world, POOL_UNITS, trial->caster.bits));
    put_to_sleep(world, trial->caster, cti_root(world, cti_live(world, caster->self)));
    put_to_sleep(world, (ct_unit){0}, cti_task(world, world->state->start));
    ct_set_skill(world, trial->caster, trial->skill, trial->level);
    ct_slot_skill(world, trial->caster, 1, trial->skill); /* in case it needs a slot */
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
    return answer == CT_CAST_STARTED;
}

static void tap(Trial *trial) {
    ct_world *world = open_stage(trial);
    APPEND(trial->roster.arena, trial->moves, (Move){NULL, 0, -1, -1, {0}});
    if (world && press(trial, world)) {
        ct_let_go(world, trial->caster, trial->skill);
        ct_advance(world, LONGEST_CAST * CT_SECOND);
        if (!trial->has_ended && !trial->note)
            trial->note = format_text(trial->roster.arena, "it has not ended after %ds", LONGEST_CAST);
    } else if (!trial->note) {
        trial->note = "it cannot be cast";
    }
    ct_world_destroy(world);
}

/* Holds the button, and presses it again as each cast ends, for as long as that brings new timelines. */
static void hold_down(Trial *trial) {
    ct_world *world = open_stage(trial);
    trial->splits = true;
    for (uint32_t presses = 0; world && presses <= trial->moves.count && presses < MOST_PRESSES; presses++) {
        if (trial->is_stale || !press(trial, world)) break;
        for (ct_time end = ct_now(world) + LONGEST_CAST * CT_SECOND;
             !trial->has_ended && !trial->is_stale && ct_now(world) < end;)
            ct_advance(world, trial->roster.pack->whole.frame);
        if (!trial->has_ended) break;
    }
    if (world) ct_let_go(world, trial->caster, trial->skill), ct_advance(world, LONGEST_CAST * CT_SECOND);
    ct_world_destroy(world);
}

/* ---- The table ---- */

static const char *frames_text(const Trial *trial, ct_time time) {
    return format_text(trial->roster.arena, "%.10g",
                       round(100.0 * (double)time / trial->roster.pack->whole.frame) / 100);
}

static void add_frames(Listing *listing, const Trial *trial, bool is_known, ct_time time) {
    add_cell(listing, "%s", is_known ? frames_text(trial, time) : "");
}

static const char *window_text(const Trial *trial, const Move *move, Window window) {
    const char *start = frames_text(trial, window.start - move->start);
    if (window.start == window.end) return format_text(trial->roster.arena, "%sf", start);
    return format_text(trial->roster.arena, "%sf..%s%s", start,
                       window.end < 0 ? "" : frames_text(trial, window.end - move->start), window.end < 0 ? "" : "f");
}

/* Windows that touch are one. Leaves in `whole` the first start and the last end. */
static const char *list_active(const Trial *trial, const Move *move, Window *whole) {
    enum { MOST_LISTED = 6 };
    Arena *arena = trial->roster.arena;
    ARRAY(Window) joined = {0};
    Bytes text = {0};
    for (uint32_t i = 0; i < move->windows.count; i++) {
        Window window = move->windows.items[i], *last = joined.count ? &joined.items[joined.count - 1] : NULL;
        if (window.deed == DEED_CANCEL || window.deed < whole->deed) continue;
        if (window.deed > whole->deed) *whole = window, joined.count = 0, last = NULL;
        if (!last || (last->end >= 0 && window.start > last->end))
            APPEND(arena, joined, window);
        else if (last->end >= 0 && (window.end < 0 || window.end > last->end))
            last->end = window.end;
        whole->end = joined.items[joined.count - 1].end;
    }
    for (uint32_t i = 0; i < joined.count && i <= MOST_LISTED; i++)
        append_text(arena, &text, "%s%s", i ? ", " : "",
                    i < MOST_LISTED ? window_text(trial, move, joined.items[i])
                                    : format_text(arena, "and %u more", joined.count - i));
    return text_in(text);
}

static const char *list_cancels(const Trial *trial, const Move *move) {
    Bytes text = {0};
    for (uint32_t i = 0; i < move->windows.count; i++)
        if (move->windows.items[i].deed == DEED_CANCEL)
            append_text(trial->roster.arena, &text, "%s%s into %s", text.count ? "; " : "",
                        window_text(trial, move, move->windows.items[i]), move->windows.items[i].into);
    return text_in(text);
}

static void add_row(Listing *listing, const Trial *trial, const Move *move) {
    const Node *timeline = move->timeline;
    Window active = {0};
    const char *windows = list_active(trial, move, &active);
    bool has_end = active.deed && active.end >= 0;
    add_cell(listing, "%s", ct_name(trial->roster.pack, CT_KIND_SKILL, trial->skill));
    if (timeline && timeline->kind == NODE_GROUP)
        add_cell(listing, "line %u", position_of(timeline->span.source, timeline->span.start).line);
    else
        add_cell(listing, "%s", timeline ? shortened(listing->arena, timeline->value->span, 40) : "");
    add_frames(listing, trial, active.deed, active.start - move->start);
    add_frames(listing, trial, has_end, active.end - active.start);
    add_frames(listing, trial, has_end && move->end >= 0, move->end > active.end ? move->end - active.end : 0);
    add_frames(listing, trial, move->end >= 0, move->end - move->start);
    add_frames(listing, trial, move->commit >= 0, move->commit - move->start);
    add_cell(listing, "%s", windows);
    add_cell(listing, "%s", list_cancels(trial, move));
    add_cell(listing, "%s", trial->note && !timeline ? trial->note : "");
}

static void add_skill(Listing *listing, const Trial *model) {
    Trial tapped = *model, held = *model;
    tap(&tapped);
    add_row(listing, &tapped, tapped.moves.items);
    hold_down(&held);
    for (uint32_t i = 0; held.moves.count > 1 && i < held.moves.count; i++)
        add_row(listing, &held, &held.moves.items[i]);
}

static Status print_frames(const Call *call, Trial *model) {
    static const char *const HEADINGS[][2] = {{"Skill", "skill"},   {"Timeline", "timeline"},   {"Start-up", "startup"},
                                              {"Active", "active"}, {"Recovery", "recovery"},   {"Total", "total"},
                                              {"Commit", "commit"}, {"Active at", "active_at"}, {"Cancels", "cancels"},
                                              {"", "note"}};
    const ct_pack *pack = model->roster.pack;
    const char *only = given(call, &ONLY_OPTION);
    bool is_csv = same_text(given(call, &TABLE_FORMAT_OPTION), "csv");
    Listing listing = {call->arena, "llrrrrrlll", {0}};
    for (size_t i = 0; i < COUNT_OF(HEADINGS); i++) add_cell(&listing, "%s", HEADINGS[i][is_csv]);
    for (model->skill = 1; model->skill <= ct_count(pack, CT_KIND_SKILL); model->skill++)
        if (!only || strstr(ct_name(pack, CT_KIND_SKILL, model->skill), only)) add_skill(&listing, model);
    if (listing.cells.count == COUNT_OF(HEADINGS))
        return only ? wrong_call(call, "no skill has `%s` in its name", only)
                    : complain("there is no skill to measure");
    if (is_csv) {
        print_csv(&listing);
    } else {
        print_aligned(&listing, "");
        printf("\nIn frames, at %.10g a second.\n", model->program->frame_rate);
    }
    return STATUS_OK;
}

static Status run_frames(const Call *call) {
    Project project = {0};
    Marks marks = {0};
    ct_pack *pack = NULL;
    uint64_t level = 1;
    Status status = read_whole_number(call, &LEVEL_OPTION, 1, INT32_MAX, &level);
    if (status == STATUS_OK) status = read_project(call, &project);
    if (status == STATUS_OK) status = load_project(call, &project, ONLY_SOURCES);
    ct_pack_destroy(project.pack);
    if (status != STATUS_OK) return status;
    Compilation staged =
        compile_project(call, &project, call->arena, (CompileOptions){.editor.edit = set_stage, .marks = &marks});
    if (staged.diagnostics.errors) print_diagnostics(&staged.diagnostics);
    status = staged.diagnostics.errors ? STATUS_FAULT : load_compiled(&staged, &pack);
    Trial model = {
        {call->arena, call->arena, .pack = pack}, &project, staged.program, &marks, .level = (uint32_t)level};
    if (status == STATUS_OK) status = print_frames(call, &model);
    ct_pack_destroy(pack);
    return status;
}

const Command FRAMES_COMMAND = {"frames",
                                "PATH...",
                                "Print each skill's start-up, active and recovery frames, commit and cancel windows",
                                OPTIONS(&ONLY_OPTION, &LEVEL_OPTION, &TABLE_FORMAT_OPTION),
                                run_frames,
                                NULL};
