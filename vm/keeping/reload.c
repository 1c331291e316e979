/* Brings a world that was saved with other code into line with its pack: what has changed ends, or starts again. */
#include "keeping.h"

Table cti_table_of_live(LiveKind kind) {
    static const uint8_t TABLES[] = {
        [LIVE_CAST] = CT_TABLE_SKILLS,      [LIVE_BUFF] = CT_TABLE_BUFFS,  [LIVE_SKILL] = CT_TABLE_SKILLS,
        [LIVE_UNIT] = CT_TABLE_UNITS,       [LIVE_WORLD] = CT_TABLE_UNITS, [LIVE_SCRIPT] = CT_TABLE_SCRIPTS,
        [LIVE_TALENT] = CT_TABLE_TALENTS,   [LIVE_PART] = CT_TABLE_PARTS,  [LIVE_PROJECTILE] = CT_TABLE_PROJECTILES,
        [LIVE_FIELD] = CT_TABLE_FIELD_KINDS};
    return (Table)TABLES[kind];
}

uint32_t cti_body_of(const ct_pack *pack, const Live *live) {
    switch (live->kind) {
    case LIVE_CAST: return pack->skills[live->definition].body;
    case LIVE_BUFF: return pack->buffs[live->definition].body;
    case LIVE_SKILL: return pack->skills[live->definition].known;
    case LIVE_UNIT: return pack->units[live->definition].body;
    case LIVE_WORLD: return pack->whole.start;
    case LIVE_SCRIPT: return pack->scripts[live->definition].body;
    case LIVE_TALENT: return pack->talents[live->definition].body;
    case LIVE_PART: return pack->parts[live->definition].body;
    default: return cti_effect_row(pack, live->kind == LIVE_FIELD, live->definition).body;
    }
}

bool cti_restarts(const ct_pack *pack, const Live *live) {
    return live->kind != LIVE_CAST && live->kind != LIVE_PROJECTILE && live->kind != LIVE_SCRIPT &&
           cti_body_of(pack, live);
}

void cti_note_change(Stream *stream, ct_change_type type, Table table, const char *name, uint32_t unit,
                     const char *holder) {
    ct_change *change = cti_add_to_tray(stream, &stream->changes, sizeof *change);
    ct_kind kind = (unsigned)table <= CT_KIND_VARIABLE ? (ct_kind)table : CT_KIND_STRING;
    stream->is_other_pack = true;
    if (change) *change = (ct_change){type, kind, name, holder, cti_unit_value(stream->world, unit).unit};
}

/* ---- Roots ---- */

enum { ROOT_IS_NEW = BUFF_TURNED }; /* of a unit, skill, talent or world that has only now gained code */

static void put_constants(const ct_pack *pack, ct_value *to, RowSpan constants) {
    cti_copy_cells(to, pack->constants + constants.first, constants.count);
}

typedef enum Sweep { MARK_UNSET, CLEAR_UNSET, CLEAR_OTHERS } Sweep;

static void sweep_variables(const ct_world *world, const Task *root, Sweep sweep) {
    const ct_pack *pack = world->pack;
    const FunctionRow *function = &pack->functions[root->code];
    ct_value *first = cti_slots(world, root), *cells = first;
    for (uint32_t i = 0; i < function->layout.count; i++) {
        const SlotRow *row = &pack->slots[function->layout.first + i];
        uint32_t width = cti_width(pack, row->type);
        bool is_carried = row->flags & CT_SLOT_IS_CARRIED && width;
        if (sweep == MARK_UNSET && is_carried) cells->bits = CT_UNSET;
        if (sweep == CLEAR_UNSET && is_carried && cells->bits == CT_UNSET) cells->bits = 0;
        if (sweep == CLEAR_OTHERS && !is_carried && cells >= first + function->parameters)
            memset(cells, 0, width * sizeof *cells);
        cells += width;
    }
}

void cti_prepare_root(ct_world *world, const Task *root) {
    const ct_pack *pack = world->pack;
    const Live *live = cti_live(world, root->live);
    ProjectileRow row = cti_effect_row(pack, true, live->kind == LIVE_FIELD ? live->definition : 0);
    if (live->kind == LIVE_BUFF)
        row.type = pack->buffs[live->definition].type, row.tags = pack->buffs[live->definition].tags;
    if (live->kind == LIVE_PART) row.type = pack->parts[live->definition].type;
    put_constants(pack, cti_slots(world, root), row.tags);
    if (pack->types[row.type].kind == CT_TYPE_RECORD)
        cti_put_defaults(pack, cti_slots(world, root) + pack->whole.tag_cells, pack->types[row.type].fields);
    if (root->state != TASK_CLOSED) sweep_variables(world, root, MARK_UNSET);
}

/* For a declaration that has gained variables or handlers. Its code is run with that of the others that restart. */
static uint32_t add_root(Stream *stream, uint32_t keeper, LiveKind kind, uint32_t unit, uint32_t definition,
                         uint32_t level) {
    ct_world *world = stream->world;
    const Live model = {.kind = (uint8_t)kind,
                        .flags = LIVE_IS_STALE | ROOT_IS_NEW,
                        .definition = definition,
                        .owner = unit,
                        .caster = unit,
                        .level = level ? level : 1,
                        .skill = kind == LIVE_SKILL ? definition : 0};
    uint32_t body = cti_body_of(world->pack, &model), cells = world->pack->functions[body].slots;
    if (keeper || !body || !cti_has_spare(stream, POOL_LIVES) || !cti_has_spare(stream, POOL_TASKS)) return keeper;
    uint32_t trial = cells > OWN_SLOTS ? cti_try_cells(world, cells) : 0;
    if (cells > OWN_SLOTS && !trial) return cti_refuse_for_room(stream);
    if (trial) cti_give_back_cells(world, trial, cells);

    const Live *live = cti_new_live(world, &model, body, NULL);
    Task *root = cti_root(world, live);
    root->state = TASK_STAYING;
    cti_pin(root);
    cti_prepare_root(world, root);
    return cti_live_index(world, live);
}

static void add_known_roots(Stream *stream, LiveKind kind, uint32_t unit, uint32_t first) {
    for (KnownSkill *known = cti_known(stream->world, first); known->skill;
         known = cti_known(stream->world, known->next)) {
        stream->is_other_pack |= !known->level;
        known->live = add_root(stream, known->live, kind, unit, known->skill, known->level);
    }
}

static void note_stale_lives(Stream *stream) {
    const ct_world *world = stream->world;
    EACH_RECORD (index, POOL_LIVES) stream->is_other_pack |= (cti_live(world, index)->flags & LIVE_IS_STALE) != 0;
}

/* The clips that husks were showing become tasks, so that they exit as any others do. */
static void adopt_orphans(Stream *stream) {
    ct_world *world = stream->world;
    for (size_t at = 0; at < stream->orphans.size;) {
        const Orphan *orphan = (const Orphan *)(stream->orphans.bytes + at);
        uint32_t cells = world->pack->cue_plans[orphan->cue].cells;
        at += sizeof *orphan + cells * sizeof(ct_value);
        Task *timeline = cti_task(world, orphan->timeline);
        Task *clip = cti_new_task(world, TASK_CLIP, orphan->cue, (Birth){timeline, NULL, false}, cells);
        if (!clip) continue;
        cti_copy_cells(cti_slots(world, clip), (const ct_value *)(orphan + 1), cells);
        clip->state = TASK_STAYING;
        clip->age = orphan->id;
        clip->origin = orphan->start;
        clip->due = orphan->length;
        cti_track_updates(world, clip, true);
    }
}

void cti_add_missing_roots(Stream *stream) {
    ct_world *world = stream->world;
    if (stream->result != CT_OK) return;
    note_stale_lives(stream);
    uint64_t age = world->state->age;
    uint32_t keeper = add_root(stream, cti_task(world, world->state->start)->live, LIVE_WORLD, 0, 0, 1);
    world->state->start = cti_live(world, keeper)->root;
    EACH_RECORD (unit, POOL_UNITS) {
        Details *details = cti_details(world, unit);
        if (cti_unit(world, unit)->flags & UNIT_REMOVED) continue;
        stream->is_other_pack |= !details->kind;
        details->self = add_root(stream, details->self, LIVE_UNIT, unit, details->kind, 1);
        add_known_roots(stream, LIVE_SKILL, unit, details->skills);
        add_known_roots(stream, LIVE_TALENT, unit, details->talents);
    }
    stream->is_other_pack |= world->state->age != age;
}

/* ---- Ending and restarting ---- */

/* The buffs, skills and parts that old code gave go to the root, which keeps them until the new code has had the chance
 * to give them too. So they keep their stacks and variables. */
static void pass_gifts_to_root(ct_world *world, Task *root) {
    for (Task *task = cti_next_below(world, root, root); task; task = cti_next_below(world, root, task))
        for (uint32_t *link = &task->hold, index; (index = *link);) {
            Hold *hold = cti_hold(world, index);
            if (!cti_is_gift(hold)) {
                link = &hold->older;
                continue;
            }
            *link = hold->older;
            hold->task = cti_task_index(world, root);
            hold->older = root->hold;
            root->hold = index;
        }
}

/* Where the new code has granted the same buff, its grant takes over the old one's share of the stacks. */
static void hand_on_stacks(const ct_world *world, Task *root, Hold *old, uint64_t age) {
    for (Task *task = root; task; task = cti_next_below(world, root, task))
        for (Hold *hold = cti_hold(world, task->hold); hold->kind; hold = cti_hold(world, hold->older)) {
            if (hold->kind != HOLD_GRANT || hold->age <= age || hold->buff != old->buff) continue;
            uint32_t added = hold->what;
            hold->what = old->what;
            old->what = added;
            return;
        }
}

/* Undoes those of a root's holds, up to an age, that are `gifts` or that are not. Its own box stays. */
static void undo_old_holds(ct_world *world, Task *root, uint64_t age, bool gifts) {
    const Box *own = cti_effect_box(world, cti_live(world, root->live));
    for (uint32_t *link = &root->hold; *link;) {
        Hold *hold = cti_hold(world, *link);
        if (hold->age > age || cti_is_gift(hold) != gifts ||
            (hold->kind == HOLD_BOX && cti_box(world, hold->what) == own)) {
            link = &hold->older;
            continue;
        }
        *link = hold->older;
        if (hold->kind == HOLD_GRANT) hand_on_stacks(world, root, hold, age);
        cti_undo_hold(world, hold, CT_REASON_RELOADED);
        link = &root->hold;
    }
}

/* The innermost of a machine's own states that it holds, which are named `machine.state`; or 0. */
static uint32_t state_of_machine(const ct_world *world, const Live *part) {
    const char *machine = ct_name(world->pack, CT_KIND_PART, part->definition);
    size_t length = strlen(machine);
    for (const Hold *hold = cti_hold(world, cti_unit(world, part->owner)->states); hold->kind;
         hold = cti_hold(world, hold->next)) {
        const char *state = ct_name(world->pack, CT_KIND_STATE, hold->what);
        if (cti_live(world, hold->live) == part && strncmp(state, machine, length) == 0 && state[length] == '.')
            return hold->what;
    }
    return 0;
}

/* Undoes all that a root has opened, but for its gifts, its own box and the timers of its stacks. */
static void strip_root(ct_world *world, Live *live) {
    uint64_t age = world->state->age;
    Task *root = cti_root(world, live);
    Box *box = cti_effect_box(world, live);
    if (live->kind == LIVE_PART) live->former_state = state_of_machine(world, live);
    if (box->role) cti_see_visitors_off(world, box, true);
    pass_gifts_to_root(world, root);
    for (Task *child = cti_task(world, root->child); child->kind;) {
        bool is_shown = child->kind == TASK_CLIP || child->kind == TASK_ACTION;
        bool closes = child->kind != TASK_STACK && child->state != TASK_CLOSED && (child->age <= age || is_shown);
        if (closes) cti_close(world, child, CT_REASON_RELOADED);
        child = cti_task(world, closes ? root->child : child->siblings.next);
    }
    undo_old_holds(world, root, age, false);
    if (root->state == TASK_CLOSED || !(box->flags & BOX_BEGUN)) return;
    cti_announce_effect(world, CT_ROLE_FIELD_ENDED, box, (ct_value){.bits = CT_REASON_RELOADED});
    box->flags &= ~(uint32_t)BOX_BEGUN;
}

static void run_root_again(ct_world *world, Live *live) {
    const ct_pack *pack = world->pack;
    Task *root = cti_root(world, live);
    RowSpan states = pack->buffs[live->kind == LIVE_BUFF ? live->definition : 0].states;
    ct_time left = live->kind == LIVE_FIELD ? cti_remaining(world, live) : CT_FOREVER;
    for (uint32_t i = 0; i < states.count; i++)
        cti_link_state(world, root, live->owner, pack->lists[states.first + i].item);
    sweep_variables(world, root, CLEAR_OTHERS);
    root->pc = pack->functions[root->code].code.first;
    world->scratch.restarting = root;
    cti_start(world, root);
    if (root->state != TASK_CLOSED && left < CT_FOREVER) cti_set_remaining(world, live, left);
    bool is_usable = live->kind == LIVE_SKILL && cti_find_skill(world, live->owner, live->skill)->is_usable;
    if (is_usable || live->flags & PART_ENABLED) cti_run_hooks(world, root, CT_HOOK_SLOTTED, (ct_value){0});
    world->scratch.restarting = NULL;
    if (live->kind == LIVE_PART) live->former_state = 0;
}

static void note_renewal(Stream *stream, const Live *live, ct_change_type type) {
    const ct_pack *pack = stream->world->pack;
    Table table = cti_table_of_live((LiveKind)live->kind);
    const char *name = pack->strings[pack->words[table][(size_t)live->definition * cti_tables[table].words]];
    if (live->definition || live->kind == LIVE_WORLD)
        cti_note_change(stream, type, table, live->definition ? name : "world", live->owner, "");
}

/* Marks the parts that a unit's code or the world's has listed, or ends those that are still marked. */
static void review_listed_parts(Stream *stream, uint32_t unit, bool ends) {
    ct_world *world = stream->world;
    const uint32_t *list = unit ? &cti_details(world, unit)->parts : &world->state->parts;
    for (Live *part = cti_live(world, *list); part->kind;) {
        bool goes = ends && part->flags & PART_UNCLAIMED;
        if (!ends && part->flags & PART_IS_LISTED) part->flags |= PART_UNCLAIMED;
        if (goes) {
            part->flags &= (uint16_t) ~(PART_UNCLAIMED | LIVE_IS_STALE);
            note_renewal(stream, part, CT_CHANGE_DROPPED);
            cti_close(world, cti_root(world, part), CT_REASON_RELOADED);
        }
        part = cti_live(world, goes ? *list : part->next);
    }
}

static void renew(Stream *stream, Live *live) {
    ct_world *world = stream->world;
    Task *root = cti_root(world, live);
    uint64_t age = world->state->age;
    bool is_lasting = cti_is_keeper(live) || live->kind == LIVE_WORLD, is_new = live->flags & ROOT_IS_NEW && is_lasting;
    bool is_of_dead = cti_is_keeper(live) && !cti_is_alive(world, live->owner), is_over = root->state == TASK_CLOSED;
    bool restarts = cti_restarts(world->pack, live) && !is_of_dead && !is_over;
    bool lists_parts = (live->kind == LIVE_WORLD || live->kind == LIVE_UNIT) && !is_of_dead && !is_over;
    if (!is_new)
        note_renewal(stream, live, restarts || (is_lasting && !is_over) ? CT_CHANGE_RESTARTED : CT_CHANGE_CANCELLED);
    if (lists_parts) review_listed_parts(stream, live->owner, false);
    if (restarts) strip_root(world, live);
    if (restarts && root->state == TASK_STAYING) run_root_again(world, live);
    sweep_variables(world, root, CLEAR_UNSET);
    if (restarts)
        undo_old_holds(world, root, age, true);
    else
        cti_close(world, root, CT_REASON_RELOADED);
    if (lists_parts) review_listed_parts(stream, live->owner, true);
    live->flags &= (uint16_t) ~(LIVE_IS_STALE | (is_new ? ROOT_IS_NEW : 0));
}

/* What only ends goes first. Then come the world and the units, since the rest may read their variables. */
static void renew_stale_lives(Stream *stream) {
    ct_world *world = stream->world;
    for (int round = 0; round < 4; round++)
        EACH_RECORD (index, POOL_LIVES) {
            Live *live = cti_live(world, index);
            Task *root = cti_root(world, live);
            int turn = !cti_restarts(world->pack, live) ? 0
                       : live->kind == LIVE_WORLD       ? 1
                       : live->kind == LIVE_UNIT        ? 2
                                                        : 3;
            if (turn != round || !(live->flags & LIVE_IS_STALE)) continue;
            cti_refuel(world);
            cti_pin(root);
            renew(stream, live);
            cti_unpin(world, root);
        }
}

/* Those that are left are in released timelines. */
static void close_husks(ct_world *world) {
    EACH_RECORD (index, POOL_TASKS) {
        Task *task = cti_task(world, index);
        if (task->kind != TASK_CODE || task->code) continue;
        while (task->parent) task = cti_task(world, task->parent);
        cti_close(world, task, CT_REASON_RELOADED);
    }
}

/* One that is at level 0 is new to the unit's kind. It takes its place in the kind's loadout, if that is empty. */
static void teach_new_skills(ct_world *world, uint32_t unit) {
    const Details *details = cti_details(world, unit);
    RowSpan loadout = world->pack->units[details->kind].loadout;
    for (const KnownSkill *known = cti_known(world, details->skills); known->skill;) {
        uint32_t skill = known->level ? 0 : known->skill;
        if (skill) cti_set_level(world, unit, skill, 1, known->needs_slot);
        for (uint32_t i = 0; skill && i < loadout.count; i++)
            if (world->pack->lists[loadout.first + i].item == skill && !cti_skill_in_slot(world, unit, i + 1))
                cti_slot_skill(world, unit, i + 1, skill);
        known = cti_known(world, skill ? details->skills : known->next);
    }
}

/* One that has no level of its own, and is not lent, is one that the unit's kind has lost. */
static void forget_lost_skills(ct_world *world, uint32_t unit) {
    const uint32_t *list = &cti_details(world, unit)->skills;
    for (const KnownSkill *known = cti_known(world, *list); known->skill;) {
        bool is_lost = !known->own_level && !known->loans;
        if (is_lost) cti_set_level(world, unit, known->skill, 0, false);
        known = cti_known(world, is_lost ? *list : known->next);
    }
}

static void review_unit(ct_world *world, uint32_t unit) {
    cti_refuel(world);
    cti_retain_unit(world, unit);
    if (!cti_details(world, unit)->kind) cti_despawn(world, unit);
    teach_new_skills(world, unit);
    forget_lost_skills(world, unit);
    cti_give_talents(world, unit);
    cti_review_buffs(world, unit);
    cti_enforce_blocks(world, unit);
    cti_add_chore(world, unit, CHORE_NEXT_CAST);
    cti_release_unit(world, unit);
}

void cti_reload(Stream *stream) {
    ct_world *world = stream->world;
    /* As in a handler, notices wait and pools are not clamped, so none sees a buff between its old code and its new. */
    world->scratch.handlers++;
    adopt_orphans(stream);
    EACH_RECORD (unit, POOL_UNITS) {
        cti_refuel(world);
        cti_compute_attributes(world, unit);
        cti_add_chore(world, unit, CHORE_CLAMP);
    }
    renew_stale_lives(stream);
    close_husks(world);
    EACH_RECORD (unit, POOL_UNITS) review_unit(world, unit);
    world->scratch.handlers--;
}
