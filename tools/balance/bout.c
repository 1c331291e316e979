/* Plays one fight, and measures it from the notices that a game would get. */
#include "sim.h"
#include "vm/world/world.h"

typedef struct Spell {
    ct_id buff;
    uint32_t instances;
    ct_time since;
} Spell;

typedef struct Fighter {
    ct_unit unit;
    Subject who;
    ct_time born;
    bool is_out;
    ARRAY(Spell) spells; /* of the buffs that it has had */
} Fighter;

typedef struct Bout {
    const Batch *batch;
    Arena arena;
    Tallies sums; /* a `mean` here is a sum, and a `count` says of how many */
    Map by_unit;
    ARRAY(Fighter *) fighters;
    ct_id died, took_damage;
    const char *fault;
    bool is_over, has_failed;
} Bout;

static double seconds(ct_time time) { return (double)time / (double)CT_SECOND; }

static void add(Bout *bout, Measure measure, Subject subject, double amount) {
    subject.measure = measure;
    Tally *sum = tally_of(&bout->sums, subject);
    sum->count++;
    sum->mean += amount;
}

static int32_t team_of(const ct_world *world, ct_unit unit) {
    int32_t team;
    ct_get_team(world, unit, &team);
    return team;
}

/* A unit counts under the team that it first had. */
static Fighter *fighter_of(Bout *bout, const ct_world *world, ct_unit unit) {
    MapEntry *entry = map_entry(&bout->arena, &bout->by_unit, &unit, sizeof unit);
    if (entry->pointer) return entry->pointer;
    Fighter *fighter = entry->pointer = NEW(&bout->arena, Fighter);
    *fighter =
        (Fighter){unit, {.team = team_of(world, unit), .unit = kind_of_unit(world, unit)}, .born = ct_now(world)};
    if (fighter->who.unit) APPEND(&bout->arena, bout->fighters, fighter);
    return fighter;
}

static void count_spell(Bout *bout, const Fighter *fighter, const Spell *spell, ct_time now) {
    Subject subject = fighter->who;
    subject.buff = spell->buff;
    add(bout, MEASURE_UPTIME, subject, seconds(now - spell->since));
}

static void change_buff(Bout *bout, Fighter *fighter, ct_id buff, bool arrives, ct_time now) {
    if (fighter->is_out || bout->batch->pack->buffs[buff].flags & CT_BUFF_IS_HIDDEN) return;
    uint32_t at = 0;
    while (at < fighter->spells.count && fighter->spells.items[at].buff != buff) at++;
    if (at == fighter->spells.count) APPEND(&bout->arena, fighter->spells, (Spell){.buff = buff});
    Spell *spell = &fighter->spells.items[at];
    if (arrives && !spell->instances++) spell->since = now;
    if (!arrives && spell->instances && !--spell->instances) count_spell(bout, fighter, spell, now);
}

static void take_out(Bout *bout, Fighter *fighter, ct_time now) {
    if (fighter->is_out) return;
    fighter->is_out = true;
    add(bout, MEASURE_PRESENCE, fighter->who, seconds(now - fighter->born));
    for (uint32_t i = 0; i < fighter->spells.count; i++)
        if (fighter->spells.items[i].instances) count_spell(bout, fighter, &fighter->spells.items[i], now);
}

static const ct_value *field_of(const Bout *bout, const Glimpse *notice, const char *name) {
    const Symbol *event = bout->batch->program->numbered[SYMBOL_EVENT].items[notice->what - 1];
    return notice->cells + find_field(event->signature, name)->offset;
}

static void see_damage(Bout *bout, const ct_world *world, const Glimpse *notice) {
    Subject subject = fighter_of(bout, world, field_of(bout, notice, "source")->unit)->who;
    subject.skill = (ct_id)field_of(bout, notice, "skill")->bits;
    subject.buff = subject.skill ? 0 : (ct_id)field_of(bout, notice, "buff")->bits;
    add(bout, MEASURE_DAMAGE, subject, field_of(bout, notice, "amount")->num);
}

/* It watches rather than waits for callbacks, so that a unit is still there when it is told of. */
static void see(ct_world *world, const Glimpse *notice, void *user) {
    Bout *bout = user;
    if (notice->kind != GLIMPSE_NOTICE || bout->is_over) return;
    const uint32_t *roles = world->pack->roles;
    ct_id event = notice->what;
    ct_time now = ct_now(world);
    Fighter *fighter = fighter_of(bout, world, notice->cells->unit);
    Subject subject = fighter->who;
    if (event == bout->took_damage) see_damage(bout, world, notice);
    if (event == bout->died) add(bout, MEASURE_TIME_TO_KILL, subject, seconds(now - fighter->born));
    if (event == bout->died || event == roles[CT_ROLE_DESPAWNED]) take_out(bout, fighter, now);
    if (event == roles[CT_ROLE_BUFF_ADDED] || event == roles[CT_ROLE_BUFF_REMOVED])
        change_buff(bout, fighter, (ct_id)notice->cells[1].bits, event == roles[CT_ROLE_BUFF_ADDED], now);
    if (event != roles[CT_ROLE_CAST_STARTED]) return;
    subject.skill = (ct_id)notice->cells[1].bits;
    add(bout, MEASURE_CASTS, subject, 1);
}

/* The world's own parts may have spawned units and applied buffs before anything could listen. */
static void see_earlier(ct_world *world, const ct_event *event, void *user) {
    if (event->type == CT_EVENT_NOTICE &&
        (event->kind == world->pack->roles[CT_ROLE_SPAWNED] || event->kind == world->pack->roles[CT_ROLE_BUFF_ADDED]))
        see(world, &(Glimpse){GLIMPSE_NOTICE, event->kind, event->data, NULL, NULL}, user);
}

/* A team wins if it alone has anyone left. */
static void judge(Bout *bout, const ct_world *world) {
    bool has_survivor = false, is_draw = false, has_sides = false;
    int32_t winner = 0;
    for (uint32_t i = 0; i < bout->fighters.count; i++) {
        Fighter *fighter = bout->fighters.items[i];
        int32_t team = team_of(world, fighter->unit);
        has_sides |= fighter->who.team != bout->fighters.items[0]->who.team;
        is_draw |= !fighter->is_out && has_survivor && team != winner;
        if (!fighter->is_out) has_survivor = true, winner = team;
        take_out(bout, fighter, ct_now(world));
    }
    for (uint32_t i = 0; has_sides && i < bout->fighters.count; i++)
        add(bout, MEASURE_WIN_RATE, (Subject){.team = bout->fighters.items[i]->who.team}, 0);
    bool is_won = has_survivor && !is_draw;
    if (has_sides) add(bout, MEASURE_DRAW_RATE, (Subject){0}, !is_won);
    if (has_sides && is_won) add(bout, MEASURE_WIN_RATE, (Subject){.team = winner}, 1);
    if (bout->has_failed) add(bout, MEASURE_FAILURE_RATE, (Subject){0}, 1);
    add(bout, MEASURE_DURATION, (Subject){0}, seconds(ct_now(world)));
    bout->is_over = true;
}

static void hear(ct_world *world, const ct_event *event, void *user) {
    Bout *bout = user;
    bool has_ended = (int)event->type == EVENT_SCRIPT_ENDED;
    if (bout->is_over) return;
    bout->has_failed |= (int)event->type == EVENT_EXPECT_FAILED || (has_ended && event->reason != CT_REASON_FINISHED);
    if (has_ended) judge(bout, world);
    if (event->type != CT_EVENT_FAULT) return;
    bout->fault =
        format_text(&bout->arena, "%serror: at %s, %s", place_of_event(&bout->arena, bout->batch->project, event),
                    time_text(&bout->arena, event->time), event->text);
    bout->is_over = true;
}

static void subscribe(Bout *bout, ct_world *world) {
    const Program *program = bout->batch->program;
    const uint32_t *roles = world->pack->roles;
    bout->died = ((const Symbol *)map_find(&program->library, "died"))->id;
    bout->took_damage = ((const Symbol *)map_find(&program->library, "took_damage"))->id;
    const ct_id notices[] = {bout->died,
                             bout->took_damage,
                             roles[CT_ROLE_SPAWNED],
                             roles[CT_ROLE_DESPAWNED],
                             roles[CT_ROLE_BUFF_ADDED],
                             roles[CT_ROLE_BUFF_REMOVED],
                             roles[CT_ROLE_CAST_STARTED]};
    for (size_t i = 0; i < COUNT_OF(notices); i++)
        if (notices[i]) ct_on_event(world, CT_EVENT_NOTICE, notices[i], hear, bout);
    for (int type = CT_EVENT_FAULT; type < EVENT_TYPE_COUNT; type++)
        if (type != CT_EVENT_LOG) ct_on_event(world, (ct_event_type)type, 0, hear, bout);
    ct_list_open(world, see_earlier, bout);
    cti_watch(world, see, bout);
}

static void add_to_tallies(Bout *bout, Tallies *tallies) {
    for (uint32_t i = 0; i < bout->sums.list.count; i++) {
        Tally sum = bout->sums.list.items[i];
        Subject bearer = {MEASURE_PRESENCE, sum.subject.team, sum.subject.unit, 0, 0};
        bool needs_time = sum.subject.measure == MEASURE_UPTIME || sum.subject.measure == MEASURE_PRESENCE;
        if (needs_time && !(tally_of(&bout->sums, bearer)->mean > 0)) continue;
        double whole = sum.subject.measure == MEASURE_TIME_TO_KILL ? sum.count
                       : sum.subject.measure == MEASURE_UPTIME     ? tally_of(&bout->sums, bearer)->mean
                                                                   : 1;
        merge_tally(tally_of(tallies, sum.subject), (Tally){.count = 1, .mean = sum.mean / whole});
    }
}

/* A world's one large block is kept, since new pages would cost more than most fights do. */
static void *take_memory(void *user, size_t size) {
    Ring *ring = user;
    if (!ring->memory) ring->memory = reserve_memory(NULL, ring->size = size);
    return size == ring->size ? ring->memory : reserve_memory(NULL, size);
}

static void give_memory_back(void *user, void *memory, size_t size) {
    if (memory != ((Ring *)user)->memory) release_memory(NULL, memory, size);
}

void close_ring(Ring *ring) {
    if (ring->memory) release_memory(NULL, ring->memory, ring->size);
}

const char *play_bout(const Batch *batch, Ring *ring, uint64_t seed, Tallies *tallies) {
    Bout bout = {.batch = batch, .sums.arena = &bout.arena};
    ct_world_options options = roomy_world(seed);
    options.allocator = (ct_allocator){take_memory, give_memory_back, ring};
    ct_world *world;
    ct_result result = ct_world_create(batch->pack, &options, &world);
    if (result != CT_OK)
        return result == CT_ERROR_SCRIPT ? "error: the world faults as it starts" : "error: out of memory";
    subscribe(&bout, world);
    result = cti_start_script(world, batch->script);
    while (!bout.is_over && result != CT_ERROR_MEMORY && ct_now(world) < batch->limit) {
        ct_time left = batch->limit - ct_now(world);
        result = ct_advance(world, left < CT_SECOND ? left : CT_SECOND);
    }
    if (result == CT_ERROR_MEMORY) bout.fault = "error: out of memory";
    if (!bout.is_over) {
        add(&bout, MEASURE_UNFINISHED_RATE, (Subject){0}, 1);
        judge(&bout, world);
    }
    add_to_tallies(&bout, tallies);
    const char *fault = bout.fault ? format_text(tallies->arena, "%s", bout.fault) : NULL;
    ct_world_destroy(world);
    arena_free(&bout.arena);
    return fault;
}
