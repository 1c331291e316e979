/* Plays a test or a scenario in a fresh world of the VM that games link. */
#include "tools/tool.h"
#include "vm/format/arithmetic.h"

#include <stdlib.h>
#include <string.h>

const Option ONLY_OPTION = {"--only", "TEXT", "only those whose name contains TEXT", .may_be_empty = true};
const Option SEED_OPTION = {"--seed", "N", .help = "the seed of the random streams (default: 0)"};
const Option LIMIT_OPTION = {"--limit", "TIME",
                             .help = "fail one that has not ended by this time of the fight (default: 3600s)"};
const Option RECORD_OPTION = {"--record", "OUT.ctr", .help = "also write a replay of the one fight that is played"};

typedef struct Play {
    const Call *call;
    const Project *project;
    const PlaySettings *settings;
    Roster roster;
    const char *failure;
    ct_time end;
    bool is_over;
} Play;

ct_world_options roomy_world(uint64_t seed) {
    return (ct_world_options){.size = sizeof(ct_world_options),
                              .allocator = {reserve_memory, release_memory, NULL},
                              .seed = seed,
                              .max_units = 16384,
                              .max_effects = 1 << 17,
                              .max_tasks = 1 << 18,
                              .max_holds = 1 << 17};
}

ct_time time_in_text(const char *text, const ct_pack *pack) {
    char *unit;
    double number = strtod(text, &unit);
    double flicks = same_text(unit, "s")    ? (double)CT_SECOND
                    : same_text(unit, "ms") ? (double)CT_MILLISECOND
                    : same_text(unit, "f")  ? pack->whole.frame
                                            : 0;
    ct_time time = cti_nearest_flick(number * flicks);
    return unit > text && flicks > 0 && number >= 0 && time < CT_FOREVER / 2 ? time : -1;
}

Status read_time(const Call *call, const Option *option, const ct_pack *pack, ct_time *time) {
    const char *text = given(call, option);
    if (!text || (*time = time_in_text(text, pack)) > 0) return STATUS_OK;
    return wrong_call(call, "`%s` is a time above 0, such as 1s, 16ms or 2f, not `%s`", option->name, text);
}

uint32_t choose_script(Arena *arena, const ct_pack *pack, const char *name, const char **problem) {
    enum { MOST_LISTED = 8 };
    uint32_t chosen = 0, best = 1, count = 0;
    Bytes names = {0};
    for (uint32_t script = 1; script < pack->counts[CT_TABLE_SCRIPTS]; script++) {
        const char *own = pack->strings[pack->scripts[script].name];
        bool is_scenario = !pack->scripts[script].is_test;
        uint32_t fit = !name ? is_scenario : !strstr(own, name) ? 0 : 1 + is_scenario + 2U * same_text(own, name);
        if (fit < best || !*own) continue;
        if (fit > best) best = fit, count = names.count = 0;
        if (++count <= MOST_LISTED) append_text(arena, &names, "%s%s", count > 1 ? ", " : "", quoted(arena, own));
        chosen = script;
    }
    if (count == 1) return chosen;
    *problem = count  ? format_text(arena, "choose one of %s%s", names.items, count > MOST_LISTED ? ", ..." : "")
               : name ? format_text(arena, "no scenario or test has `%s` in its name", name)
                      : "there is no scenario to play; add `scenario \"name\" { ... }`";
    return 0;
}

const char *place_of_event(Arena *arena, const Project *project, const ct_event *event) {
    if (!event || !event->line) return "";
    return format_text(arena, "%s:%u:%u: ", path_of_source(project, event->file), event->line, event->column);
}

/* `event` may be NULL. */
static void fail(Play *play, const ct_event *event, const char *message) {
    Arena *arena = play->call->arena;
    play->failure = format_text(arena, "%serror: %s", place_of_event(arena, play->project, event), message);
    play->is_over = true;
}

/* "at 1s, expected ...", with both sides of a comparison. */
static const char *describe_expectation(Roster *roster, const ct_event *event) {
    const ct_pack *pack = roster->pack;
    const TypeRow *sides = &pack->types[pack->notes[event->kind].type];
    const char *text = format_text(roster->scratch, "at %s, expected %s", time_text(roster->scratch, event->time),
                                   one_line(roster->scratch, event->text));
    if (sides->kind != CT_TYPE_RECORD || sides->fields.count != 2) return text;
    uint32_t left = pack->fields[sides->fields.first].type, right = pack->fields[sides->fields.first + 1].type;
    const ct_value *cells = event->data;
    return format_text(roster->scratch, "%s\n     left: %s\n    right: %s", text, value_text(roster, left, cells, true),
                       value_text(roster, right, cells + cti_width(pack, left), true));
}

const char *failure_of_event(Roster *roster, const ct_event *event, bool is_live) {
    const ct_pack *pack = roster->pack;
    if ((int)event->type == EVENT_EXPECT_FAILED) return describe_expectation(roster, event);
    const char *cause = event->type == CT_EVENT_FAULT ? event->text : NULL;
    if ((int)event->type == EVENT_SCRIPT_ENDED && event->reason != CT_REASON_FINISHED &&
        event->reason != CT_REASON_RELOADED)
        cause = format_text(roster->scratch, "a node, a `check` or a `fail` made %s fail",
                            is_live ? pack->strings[pack->scripts[event->kind].name] : "it");
    if (!cause || is_live) return cause;
    return format_text(roster->scratch, "at %s, %s", time_text(roster->scratch, event->time), cause);
}

const char *failure_of_creation(ct_result result) {
    return result == CT_ERROR_SCRIPT ? "the first value of a world's variable faulted" : ct_result_text(result);
}

const char *failure_of_limit(Arena *arena, ct_time time) {
    return format_text(arena, "it had not ended after %s; `--limit` gives it longer", time_text(arena, time));
}

static void show(Play *play, const ct_event *event) {
    if (play->call->wants_json) {
        print_json(event_json(&play->roster, event, path_of_source(play->project, event->file)));
        return;
    }
    const char *line = describe_event(&play->roster, event);
    if (line) print_fight_line(event->time, line);
}

static void hear(ct_world *world, const ct_event *event, void *user) {
    Play *play = user;
    if (play->is_over) return;
    play->roster.world = world;
    play->end = event->time;
    if (event->type == CT_EVENT_NOTICE && event->kind == play->roster.pack->roles[CT_ROLE_SPAWNED])
        enrol(&play->roster, event->unit, kind_of_unit(world, event->unit));
    play->is_over = (int)event->type == EVENT_SCRIPT_ENDED;
    if (!play->is_over && play->settings->shows_fight) show(play, event);
    const char *failure = failure_of_event(&play->roster, event, false);
    if (failure) fail(play, event, failure);
    if (play->is_over) take_recording(play->call, world, play->settings->recording);
    arena_free(play->roster.scratch);
}

static void subscribe(Play *play, ct_world *world) {
    const ct_clip_callbacks clips = {sizeof clips, hear, NULL, hear, play};
    if (play->settings->shows_fight) ct_on_clip(world, 0, 0, &clips);
    for (int type = CT_EVENT_NOTICE; type < EVENT_TYPE_COUNT; type++)
        ct_on_event(world, (ct_event_type)type, 0, hear, play);
}

static void play_step_again(Play *play, Rerun *rerun, ct_world **world) {
    Arena *arena = play->roster.arena;
    ct_time start = ct_now(*world);
    const char *problem = rerun_step(rerun, world);
    if (problem)
        fail(play, NULL,
             format_text(arena, "after %s, %s. This is a bug in Cantrip", time_text(arena, start), problem));
}

/* Returns false if the world faulted before the script could start. */
static bool play_script(Play *play, uint32_t script) {
    const PlaySettings *settings = play->settings;

    Rerun rerun = {play->roster.arena, play->roster.pack, roomy_world(settings->seed), hear, play, .spare = NULL};
    bool reruns = settings->reruns;
    if (reruns) begin_reruns(&rerun);
    ct_world *world;
    ct_result result = ct_world_create(play->roster.pack, &rerun.options, &world);
    if (result != CT_OK) {
        fail(play, NULL, failure_of_creation(result));
        end_reruns(&rerun);
        return result != CT_ERROR_SCRIPT;
    }
    play->roster.world = world;
    if (reruns)
        listen_for_reruns(&rerun, world);
    else
        subscribe(play, world);
    if (script == settings->recorded) ct_record(world, true);

    result = cti_start_script(world, script);
    while (!play->is_over && result != CT_ERROR_MEMORY && ct_now(world) < settings->limit) {
        ct_time left = settings->limit - ct_now(world);

        if (reruns)
            play_step_again(play, &rerun, &world);
        else
            result = ct_advance(world, settings->slice < left ? settings->slice : left);
    }
    if (!play->is_over) {
        play->end = ct_now(world);
        fail(play, NULL, result == CT_ERROR_MEMORY ? "out of memory" : failure_of_limit(play->roster.arena, play->end));
    }
    take_recording(play->call, world, settings->recording);
    ct_world_destroy(world);
    end_reruns(&rerun);
    return true;
}

/* Nothing can listen to a world that is being made, so its start is compiled and played again as a script. */
static void locate_fault_in_start(Play *play) {
    const Project *project = play->project;
    if (!project->compilation.pack.count) return;
    Compilation again = compile(play->roster.arena, project->files.items, project->files.count,
                                (CompileOptions){.starts_in_script = true});
    ct_pack *pack;
    if (ct_pack_load(again.pack.items, again.pack.count, NULL, &pack) != CT_OK) return;
    PlaySettings quiet = *play->settings;
    quiet.shows_fight = false;
    quiet.recorded = 0;

    Play replay = {play->call, project, &quiet,
                   .roster = {.arena = play->roster.arena, .scratch = play->roster.scratch, .pack = pack}};
    play_script(&replay, pack->counts[CT_TABLE_SCRIPTS] - 1);
    if (replay.failure) play->failure = replay.failure;
    ct_pack_destroy(pack);
}

const char *play_and_report(const Call *call, const Project *project, const PlaySettings *settings, uint32_t script) {
    Arena arena = {0}, scratch = {0};
    Play play = {call, project, settings, .roster = {.arena = &arena, .scratch = &scratch, .pack = project->pack}};
    const ScriptRow *row = &project->pack->scripts[script];
    const char *kind = row->is_test ? "test" : "scenario", *name = project->pack->strings[row->name];
    if (call->wants_json)
        print_json(json_pack("{s:s, s:s, s:o}", "type", "start", "kind", kind, "name", text_json(name)));
    else if (settings->shows_fight)
        printf("%s %s\n", kind, quoted(&arena, name));
    if (!play_script(&play, script)) locate_fault_in_start(&play);
    bool colour = wants_colour(stdout);
    const char *verdict = play.failure ? (colour ? "\033[1;31mFAIL\033[0m" : "FAIL")
                          : colour     ? "\033[32mok\033[0m  "
                                       : "ok  ";
    if (call->wants_json) {
        print_json(add_time_json(json_pack("{s:s}", "type", "end"), play.end,
                                 json_pack("{s:b, s:o}", "passed", !play.failure, "failure",
                                           play.failure ? text_json(play.failure) : json_null())));
    } else {
        if (!settings->shows_fight || play.failure) printf("%s %s\n", verdict, one_line(&arena, name));
        if (play.failure) puts(play.failure);
        if (settings->shows_fight) putchar('\n');
    }

    arena_free(&scratch);
    arena_free(&arena);
    return play.failure;
}
