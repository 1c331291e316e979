#include "crowd.h"

#include "tests/suites/support/recording.h"

static const char *const BEGINS[PAIRS] = {"cast_started", "buff_added", "projectile_launched", "field_started",
                                          "spawned"};
static const char *const ENDS[PAIRS] = {"cast_ended", "buff_removed", "projectile_ended", "field_ended", "despawned"};

static void follow_clip(Crowd *crowd, const ct_event *event) {
    uint32_t at = 0;
    while (at < crowd->open_count && crowd->open[at] != event->id) at++;
    if ((at < crowd->open_count) == (event->type == CT_EVENT_CLIP_ENTER))
        fail_msg("at %jd, %s %s", (intmax_t)event->time, ct_name(crowd->player.pack, CT_KIND_CLIP, event->kind),
                 at < crowd->open_count ? "enters twice" : "goes on or exits, but is not open");
    if (event->type == CT_EVENT_CLIP_EXIT) crowd->open[at] = crowd->open[--crowd->open_count];
    if (event->type != CT_EVENT_CLIP_ENTER) return;
    assert_true(crowd->open_count < MOST_OPEN);
    crowd->open[crowd->open_count++] = event->id;
    crowd->enters++;
}

static void hear(ct_world *world, const ct_event *event, void *user) {
    Crowd *crowd = user;
    (void)world;
    crowd->heard = 31 * crowd->heard + event->id + event->novelty;
    if (event->type <= CT_EVENT_CLIP_EXIT && !crowd->may_miss_events) follow_clip(crowd, event);
    if (event->type == CT_EVENT_ACTION_START && !crowd->may_miss_events) crowd->player.action = event->action;
    if (event->type == CT_EVENT_FAULT && crowd->awaited_fault && strstr(event->text, crowd->awaited_fault))
        crowd->awaited_faults++;
    if (event->type != CT_EVENT_NOTICE) return;
    for (int pair = 0; pair < PAIRS; pair++)
        crowd->unended[pair] += (event->kind == crowd->begins[pair]) - (event->kind == crowd->ends[pair]);
    crowd->casts += event->kind == crowd->begins[0];
    crowd->deaths += event->kind == crowd->died;
}

void lead_crowd_to(Crowd *crowd, const ct_pack *pack, ct_world *world) {
    move_to_world(&crowd->player, pack, world);
    crowd->player.follows = true;
    call_back_on_everything(world, hear, crowd);
    for (int pair = 0; pair < PAIRS; pair++) {
        crowd->begins[pair] = id_of(pack, CT_KIND_EVENT, BEGINS[pair]);
        crowd->ends[pair] = id_of(pack, CT_KIND_EVENT, ENDS[pair]);
    }
    crowd->died = id_of(pack, CT_KIND_EVENT, "died");
}

static ct_result worse(ct_result a, ct_result b) {
    return a == CT_ERROR_MEMORY || b == CT_ERROR_MEMORY ? CT_ERROR_MEMORY : CT_OK;
}

typedef struct Census {
    const Crowd *crowd;
    ct_unit units[MOST_OPEN];
    uint32_t count;
} Census;

static void count_unit(ct_world *world, const ct_event *event, void *user) {
    Census *census = user;
    (void)world;
    if (event->type == CT_EVENT_NOTICE && event->kind == census->crowd->begins[PAIRS - 1])
        census->units[census->count++] = event->unit;
}

/* Scripts spawn units too, and it is for the game to clear them away. */
static ct_result despawn_units(Crowd *crowd, bool spares_the_living) {
    static Census census;
    census.crowd = crowd, census.count = 0;
    ct_result result = ct_list_open(crowd->player.world, count_unit, &census);
    for (uint32_t i = 0; i < census.count; i++)
        if (!spares_the_living || !ct_is_alive(crowd->player.world, census.units[i]))
            result = worse(result, ct_despawn(crowd->player.world, census.units[i]));
    return result;
}

/* The player only casts what its one kind of unit knows, so this brings in the rest of a pack. */
static ct_result give_wider_input(Crowd *crowd) {
    Player *player = &crowd->player;
    size_t index = roll(&player->dice, PLAYER_UNITS);
    ct_unit *unit = &player->units[index], other = player->units[roll(&player->dice, PLAYER_UNITS)];
    ct_id skill = random_id(player, CT_KIND_SKILL);
    if (!ct_is_alive(player->world, *unit)) return replace_unit(player, index, random_id(player, CT_KIND_UNIT));
    switch (roll(&player->dice, 16)) {
    case 0: return despawn_units(crowd, true);
    case 1: return ct_attach(player->world, *unit, random_id(player, CT_KIND_PART), NULL, 0);
    case 2: return ct_set_attribute(player->world, *unit, ct_find(player->pack, CT_KIND_ATTRIBUTE, "max_mana"), 900);
    case 3: return ct_set_attribute(player->world, *unit, ct_find(player->pack, CT_KIND_ATTRIBUTE, "mana"), 900);
    default: break;
    }
    ct_result taught = ct_set_skill(player->world, *unit, skill, 1);
    ct_cast_options aim = {.size = sizeof aim, .target = other};
    return worse(taught, ct_cast(player->world, *unit, skill, &aim, NULL));
}

ct_result stir_crowd(Crowd *crowd) {
    Player *player = &crowd->player;
    ct_result given = roll(&player->dice, 2) ? give_wider_input(crowd) : give_random_input(player);
    ct_result passed = ct_advance(player->world, 4 * random_pause(player));
    assert_true(passed == CT_OK || passed == CT_ERROR_SCRIPT || passed == CT_ERROR_MEMORY);
    return worse(given, passed);
}

void disperse_crowd(Crowd *crowd) {
    for (int round = 0; round < 3; round++) { /* what is left may yet spawn something */
        assert_ok(despawn_units(crowd, false));
        ct_advance(crowd->player.world, 30 * CT_SECOND);
    }
}

void expect_all_ended(const Crowd *crowd) {
    if (crowd->open_count) fail_msg("%u clips have not exited", crowd->open_count);
    for (int pair = 0; pair < PAIRS; pair++)
        if (crowd->unended[pair])
            fail_msg("%jd more of %s than of %s", (intmax_t)crowd->unended[pair], BEGINS[pair], ENDS[pair]);
}
