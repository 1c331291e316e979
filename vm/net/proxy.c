/* Plays, on a client, the leaves of scripts that it does not run. Each gets a Live of its own, which stands in for the
 * cast or part on the server: it runs no code, and ends with its leaf. */
#include "link.h"

/* A timeline that is this far from the server's is put right. Less may only be a wind-up that the server shortened. */
#define MOST_DRIFT (250 * CT_MILLISECOND)

static Live *stand_in_for_cast(ct_client *client, const Record *record, const Live *model) {
    ct_world *world = client->link.world;
    const SkillRow *skill = &world->pack->skills[model->skill];
    Task *known = cti_skill_frame(world, model);
    if (!skill->body || (skill->known && !known->kind) || !cti_is_alive(world, model->owner)) return NULL;
    Live *cast = cti_new_live(world, model, skill->body, known);
    if (!cast) return NULL;
    cti_copy_cells(cti_slots(world, cti_root(world, cast)), world->pack->constants + skill->tags.first,
                   skill->tags.count);
    cti_link_live(world, &cti_unit(world, cast->owner)->casts, cast);
    cast->shields = 1; /* the server says what interrupts it */
    cast->target = client->units[record->other];
    Extras *extras = cti_edit_extras(world, cast);
    extras->aim = record->choice;
    extras->point = record->position;
    extras->direction = record->direction;
    extras->charge = record->number;
    cti_live_note(&client->link, cast)->points = record->points;
    return cast;
}

static Task *new_stand_in(ct_client *client, const Record *record) {
    ct_world *world = client->link.world;
    Live model = {.kind = LIVE_CAST,
                  .definition = record->cause.skill,
                  .skill = record->cause.skill,
                  .level = record->cause.level,
                  .owner = cti_mirrored_unit(client, record->unit),
                  .caster = cti_mirrored_unit(client, record->cause.caster)};
    if (record->flags & LEAF_COMMITTED) model.flags |= CAST_COMMITTED;
    if (record->flags & LEAF_LET_GO) model.flags |= CAST_LET_GO;
    Live *live = record->flags & RECORD_YES ? stand_in_for_cast(client, record, &model) : NULL;
    if (live && record->cause.live &&
        !cti_errand_of(&client->link, cti_live_at(world, client->lives[record->cause.live])))
        client->lives[record->cause.live] = cti_live_value(world, live).bits;
    if (!live) {
        model.kind = LIVE_PART;
        model.definition = 0;
        if (!(live = cti_new_live(world, &model, 0, NULL))) return NULL;
        cti_link_live(world, live->owner ? &cti_details(world, live->owner)->parts : &world->state->parts, live);
    }
    Task *root = cti_root(world, live);
    cti_live_note(&client->link, live)->stands_in = true;
    root->state = TASK_CALLING;
    if (record->flags & LEAF_ON_UNIT_CLOCK && live->owner) root->flags |= TASK_ON_UNIT_CLOCK;
    cti_task_note(&client->link, root)->sight = SIGHT_EVERYONE;
    return root;
}

/* Makes a frame after those around it in the source. `used` is where its cells start. NULL after a fault. */
static Task *rebuild_frame(ct_world *world, Task *root, const Record *record, uint32_t function, uint32_t used,
                           int depth) {
    const FunctionRow *row = &world->pack->functions[function];
    Task *outer = row->outer && depth < CT_MAX_FRAME_DEPTH
                      ? rebuild_frame(world, root, record, row->outer, used + row->slots, depth + 1)
                      : NULL;
    Task *frame =
        row->outer && !outer ? NULL : cti_new_task(world, TASK_CODE, function, (Birth){root, outer, false}, row->slots);
    if (!frame) return NULL;
    frame->pc = row->code.first;
    frame->state = TASK_STAYING;
    if (cti_frame_fits(world->pack, function, used))
        cti_copy_cells(cti_slots(world, frame), record->cells + used, row->slots);
    return frame;
}

/* Returns whether the stand-in is still needed. */
static bool play_timeline_proxy(ct_client *client, Task *root, const Record *record) {
    ct_world *world = client->link.world;
    Task *timeline = rebuild_frame(world, root, record, record->id, 0, 0);
    if (!timeline) return false;
    uint64_t handle = client->leaves[record->index] = cti_task_handle(world, timeline);
    timeline->flags |= TASK_CALLED;
    if (record->flags & LEAF_LOST_BODY) timeline->flags |= TASK_LOST_BODY;
    if (record->flags & LEAF_PERSISTING) timeline->flags |= TASK_PERSISTING;
    if (record->time) cti_jump(world, timeline, record->time);
    client->link.behind = cti_lateness(client);
    bool waits = cti_start(world, timeline) == SUSPENDED;
    client->link.behind = 0;
    timeline = cti_open_task(world, handle);
    if (timeline && record->flags & LEAF_RELEASED && timeline->parent) cti_detach_timeline(world, timeline);
    if (timeline) cti_hasten(world, timeline, cti_lateness(client), NULL);
    return waits && !(record->flags & LEAF_RELEASED);
}

static bool play_clip_proxy(ct_client *client, Task *root, const Record *record) {
    ct_world *world = client->link.world;
    ClipSpan span = {.actor = cti_mirrored_unit(client, record->count), .length = CT_FOREVER};
    if (!(record->flags & LEAF_LASTS)) {
        cti_play_cue(world, root, cti_live(world, root->live), record->id, record->cells, span.actor);
        return false;
    }
    cti_open_clip(world, root, record->id, record->cells, span, &client->leaves[record->index]);
    return client->leaves[record->index];
}

void cti_play_proxy(ct_client *client, const Record *record) {
    ct_world *world = client->link.world;
    /* A clip of a buff or a projectile that is here too is played by that, so that its event names it. */
    const Live *host = cti_live_at(world, client->lives[record->cause.live]);
    bool is_hosted =
        record->type == RECORD_CLIP && cti_is_running(host) && cti_root(world, host)->kind == TASK_TIMED_ROOT;
    Task *root = is_hosted ? cti_root(world, host) : new_stand_in(client, record);
    if (!root) return;
    cti_pin(root);
    bool lasts = (record->type == RECORD_CLIP ? play_clip_proxy : play_timeline_proxy)(client, root, record);
    if (!lasts && !is_hosted) cti_close(world, root, CT_REASON_FINISHED);
    cti_unpin(world, root);
}

static Task *holder_of_timeline(const ct_world *world, Task *timeline) {
    for (Task *task = timeline; task; task = cti_next_below(world, timeline, task))
        for (const Hold *hold = cti_hold(world, task->hold); hold->kind; hold = cti_hold(world, hold->older))
            if (hold->kind == HOLD_PAUSE && task != timeline && hold->buff == cti_task_handle(world, timeline))
                return task;
    return NULL;
}

/* A proxy steers itself as its script says. This is for what only the server knows of. */
void cti_steer_proxy(ct_client *client, const Record *record) {
    ct_world *world = client->link.world;
    Task *timeline = cti_open_task(world, client->leaves[record->index]);
    if (!timeline || !(timeline->flags & TASK_TIMELINE)) return;
    cti_pin(timeline);
    Task *holder = holder_of_timeline(world, timeline);
    if (holder && record->number != 0) cti_close(world, holder, CT_REASON_FINISHED);
    ct_time there = cti_time_sum(record->time,
                                 cti_nearest_flick(cti_product((double)cti_lateness(client), record->number))),
            drift = cti_time_sum(there, -cti_playhead(world, timeline));
    bool will_hold = !record->flags && record->number == 0 && drift > 0 && drift <= MOST_DRIFT;
    if (will_hold) cti_hasten(world, timeline, drift, NULL);
    if (cti_play_speed(world, timeline) != record->number) cti_set_play_speed(world, timeline, record->number);
    if (record->flags || drift > MOST_DRIFT || drift < -MOST_DRIFT) cti_jump(world, timeline, there);
    cti_unpin(world, timeline);
}

void cti_hasten_proxy(ct_client *client, const Record *record) {
    Task *timeline = cti_open_task(client->link.world, client->leaves[record->index]);
    if (timeline) cti_hasten(client->link.world, timeline, record->time, NULL);
}

/* The server may have decided a point before a cast here has come to it. */
void cti_bring_to_point(ct_client *client, uint64_t handle, double serial) {
    ct_world *world = client->link.world;
    const Live *cast = cti_live_at(world, handle);
    LiveNote *note = cti_live_note(&client->link, cast);
    if (!cti_is_running(cast) || note->points >= serial) return;
    note->has_reached_point = false;
    cti_hasten(world, cti_root(world, cast), MOST_DRIFT, &note->has_reached_point);
}

void cti_cut_proxy(ct_client *client, const Record *record) {
    ct_world *world = client->link.world;
    Task *leaf = cti_open_task(world, client->leaves[record->index]);
    if (!leaf) return;
    /* The server's wind-up may have been shorter, so what it has played and this has not is played at once. */
    ct_time behind = record->choice == CT_REASON_FINISHED ? MOST_DRIFT : record->time - cti_playhead(world, leaf);
    if (leaf->flags & TASK_TIMELINE && behind <= MOST_DRIFT) cti_hasten(world, leaf, behind, NULL);
    if (!(leaf = cti_open_task(world, client->leaves[record->index]))) return;
    const Live *live = cti_live(world, leaf->live);
    Task *root = cti_root(world, live);
    bool stands_in = cti_stands_in(world, live);
    cti_pin(root);
    cti_close(world, leaf, (ct_reason)record->choice);
    if (stands_in) cti_close(world, root, (ct_reason)record->choice);
    cti_unpin(world, root);
}
