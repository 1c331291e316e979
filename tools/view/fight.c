/* Plays a scenario or a test on the real VM, an instant at a time, and writes down all that it does. */
#include "view.h"

typedef struct Firing {
    int32_t figure;
    const Spot *spot;
} Firing;

typedef struct Film {
    const Filming *filming;
    Arena arena, scratch;
    Roster roster;
    Survey survey;
    Witness *witness;
    Bytes log, accounts;
    Map known_accounts;
    ARRAY(int32_t) owed; /* an account, or -1, for each notice that the watcher has seen. It is heard later */
    uint32_t paid;
    ARRAY(Firing) firings; /* since the last moment */
    const char *failure;
    bool is_over, is_eventful;
} Film;

static int32_t add_account(Film *film, const Account *account) {
    Reel *reel = &film->survey.reel;
    Bytes json = {0};
    append_text(&film->scratch, &json, "[%u,[", number_of_text(reel, account->summary));
    for (uint32_t i = 0; i < account->reasons.count; i++) {
        const Reason *reason = &account->reasons.items[i];
        const char *place = reason->span.source ? place_key(&film->filming->catalogue->atlas, reason->span) : "";
        uint32_t value = number_of_text(reel, reason->value), text = number_of_text(reel, reason->text);
        append_text(&film->scratch, &json, "%s[%u,%u,%u,%u]", i ? "," : "", reason->depth, value, text,
                    number_of_text(reel, place));
    }
    MapEntry *entry = map_entry(&film->arena, &film->known_accounts, json.items, json.count);
    if (!entry->number) {
        entry->number = film->known_accounts.count;
        append_text(&film->arena, &film->accounts, "%s%s]]", film->accounts.count ? "," : "", json.items);
    }
    return (int32_t)entry->number - 1;
}

static void watch(ct_world *world, const Glimpse *glimpse, void *user) {
    Film *film = user;
    uint64_t accounts = film->witness->count;
    bool is_notice = glimpse->kind == GLIMPSE_NOTICE;
    if (is_notice && glimpse->what == world->pack->roles[CT_ROLE_SPAWNED])
        figure_of(&film->survey, glimpse->cells->unit);
    witness_glimpse(film->witness, glimpse);
    trace_glimpse(&film->survey, glimpse);
    if (is_notice) {
        int32_t account = film->witness->count > accounts ? add_account(film, recall(film->witness, 0, ~0U, 0)) : -1;
        APPEND(&film->arena, film->owed, account);
    }
    const Spot *spot = glimpse->kind == GLIMPSE_MARK ? film->filming->catalogue->spots[glimpse->what] : NULL;
    if (!spot) return;
    Firing firing = {
        figure_of(&film->survey, cti_unit_value(world, glimpse->context ? glimpse->context->owner : 0).unit), spot};
    APPEND(&film->arena, film->firings, firing);
}

static void fail(Film *film, const ct_event *event, const char *message) {
    film->failure =
        format_text(&film->arena, "%s%s", place_of_event(&film->arena, film->filming->project, event), message);
    film->is_over = true;
}

static void hear(ct_world *world, const ct_event *event, void *user) {
    (void)world;
    Film *film = user;
    Reel *reel = &film->survey.reel;
    int32_t account =
        event->type == CT_EVENT_NOTICE && film->paid < film->owed.count ? film->owed.items[film->paid++] : -1;
    if (film->is_over) return;
    film->is_eventful = true;
    const char *line = (int)event->type <= CT_EVENT_LOG ? describe_event(&film->roster, event) : NULL;
    if (line) {
        uint32_t text = number_of_text(reel, line);
        append_text(&film->arena, &film->log, "%s[%u,%u,%d,%d]", film->log.count ? "," : "", reel->times.count, text,
                    figure_of(&film->survey, event->unit), account);
    }
    film->is_over = (int)event->type == EVENT_SCRIPT_ENDED;
    const char *failure = failure_of_event(&film->roster, event, false);
    if (failure) fail(film, event, failure);
}

static void take_moment(Film *film) {
    Survey *survey = &film->survey;
    APPEND(&film->arena, survey->reel.times, ct_now(survey->scene.world));
    survey_world(survey);
    for (uint32_t i = 0; i < film->firings.count; i++)
        note_firing(survey, film->firings.items[i].figure, film->firings.items[i].spot);
    film->firings.count = film->owed.count = film->paid = 0;
    film->is_eventful = false;
    arena_free(&film->scratch);
}

static void play_through(Film *film, ct_world *world, uint32_t script) {
    const Filming *filming = film->filming;
    const ct_time frame = world->pack->whole.frame;
    film->roster.world = film->survey.scene.world = world;
    begin_watching(film->witness, film->survey.scene, false);
    EACH_RECORD (unit, POOL_UNITS) figure_of(&film->survey, cti_unit_value(world, unit).unit);
    ct_on_clip(world, 0, 0, &(ct_clip_callbacks){sizeof(ct_clip_callbacks), hear, NULL, hear, film});
    for (int type = CT_EVENT_NOTICE; type < EVENT_TYPE_COUNT; type++)
        ct_on_event(world, (ct_event_type)type, 0, hear, film);
    cti_watch(world, watch, film);
    cti_halt(world, true);
    cti_start_script(world, script);
    for (;;) {
        if (ct_advance(world, 0) == CT_ERROR_MEMORY) out_of_memory();
        ct_time now = ct_now(world), next = now - now % frame + frame;
        if (!film->is_over && now >= filming->limit) fail(film, NULL, failure_of_limit(&film->scratch, now));
        if (film->is_eventful || film->is_over || now % frame == 0) take_moment(film);
        if (film->is_over) return;
        ct_advance(world, (next < filming->limit ? next : filming->limit) - now);
        draw_progress(filming->progress);
    }
}

json_t *film_fight(const Filming *filming, uint32_t script, Arena *arena, Bytes *page) {
    const ct_pack *pack = filming->catalogue->pack;
    Film film = {.filming = filming};
    film.roster = (Roster){&film.arena, &film.scratch, .pack = pack};
    film.survey = (Survey){filming->catalogue, filming->scene, .reel.arena = &film.arena};
    film.survey.scene.roster = &film.roster;
    film.witness = NEW(&film.arena, Witness);
    ct_world_options options = roomy_world(filming->seed);
    ct_world *world = NULL;
    ct_result result = ct_world_create(pack, &options, &world);
    if (result == CT_OK) {
        play_through(&film, world, script);
    } else {
        fail(&film, NULL, failure_of_creation(result));
        APPEND(&film.arena, film.survey.reel.times, 0);
    }
    append_text(arena, page, "{\"log\":[%s],\"accounts\":[%s],", text_in(film.log), text_in(film.accounts));
    write_survey(&film.survey, arena, page);
    append_text(arena, page, "}");
    json_t *entry = json_pack("{s:o, s:o, s:o?}", "name", text_json(pack->strings[pack->scripts[script].name]),
                              "seconds", number_json((double)ct_now(world) / (double)CT_SECOND), "failure",
                              film.failure ? text_json(film.failure) : NULL);
    dismiss_witness(film.witness);
    ct_world_destroy(world);
    arena_free(&film.scratch);
    arena_free(&film.arena);
    return entry;
}
