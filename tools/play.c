/* `cantrip test` and `cantrip run`: each script plays in a fresh world of the VM that games link. */
#include "tool.h"
#include "vm/format/arithmetic.h"

#include <stdlib.h>
#include <string.h>

const Option ONLY_OPTION = {"--only", "TEXT", "only those whose name contains TEXT", .may_be_empty = true};
const Option SEED_OPTION = {"--seed", "N", .help = "the seed of the random streams (default: 0)"};
const Option LIMIT_OPTION = {"--limit", "TIME",
                             .help = "fail one that has not ended by this time of the fight (default: 3600s)"};
const Option RECORD_OPTION = {"--record", "OUT.ctr", .help = "also write a replay of the one fight that is played"};
static const Option SLICE_OPTION = {"--slice", "TIME",
                                    .help = "how much time each advance gets, such as 16ms or 1f (default: 1s)"};
static const Option ROLLBACK_OPTION = {
    "--rollback", .help = "play each step again from a snapshot, and again from a save, and compare"};

typedef struct Settings {
    uint64_t seed;
    ct_time slice, limit;
    bool shows_fight;
    uint32_t recorded; /* a script, or 0 */
    Bytes *recording;
} Settings;

typedef struct Play {
    const Call *call;
    const Project *project;
    const Settings *settings;
    Roster roster;
    const char *failure;
    ct_time end;
    bool is_over;
} Play;

Status read_time(const Call *call, const Option *option, const ct_pack *pack, ct_time *time) {
    const char *text = given(call, option);
    if (!text) return STATUS_OK;
    char *unit;
    double number = strtod(text, &unit);
    double flicks = same_text(unit, "s")    ? (double)CT_SECOND
                    : same_text(unit, "ms") ? (double)CT_MILLISECOND
                    : same_text(unit, "f")  ? pack->whole.frame
                                            : 0;
    *time = cti_nearest_flick(number * flicks);
    if (*time > 0 && *time < CT_FOREVER / 2) return STATUS_OK;
    return wrong_call(call, "`%s` is a time above 0, such as 1s, 16ms or 2f, not `%s`", option->name, text);
}

static Status read_settings(const Call *call, const ct_pack *pack, Settings *settings) {
    Status status = read_whole_number(call, &SEED_OPTION, 0, UINT64_MAX, &settings->seed);
    if (status == STATUS_OK) status = read_time(call, &SLICE_OPTION, pack, &settings->slice);
    return status == STATUS_OK ? read_time(call, &LIMIT_OPTION, pack, &settings->limit) : status;
}

static void fail(Play *play, const char *file, uint32_t line, uint32_t column, const char *message) {
    Arena *arena = play->roster.arena;
    const char *place = line ? format_text(arena, "%s:%u:%u: ", path_of_source(play->project, file), line, column) : "";
    play->failure = format_text(arena, "%serror: %s", place, message);
    play->is_over = true;
}

static const char *describe_expectation(Play *play, const ct_event *event) {
    Roster *roster = &play->roster;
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
    Arena *scratch = play->roster.scratch;
    if (play->is_over) return;
    play->roster.world = world;
    play->end = event->time;
    if (event->type == CT_EVENT_NOTICE && event->kind == play->roster.pack->roles[CT_ROLE_SPAWNED])
        enrol(&play->roster, event->unit, cti_kind_of_unit(world, event->unit));
    if ((int)event->type == EVENT_SCRIPT_ENDED) {
        play->is_over = true;
        if (event->reason != CT_REASON_FINISHED)
            fail(play, "", 0, 0,
                 format_text(scratch, "at %s, a node, a `check` or a `fail` made it fail",
                             time_text(scratch, event->time)));
    } else if (play->settings->shows_fight) {
        show(play, event);
    }
    if ((int)event->type == EVENT_EXPECT_FAILED)
        fail(play, event->file, event->line, event->column, describe_expectation(play, event));
    if (event->type == CT_EVENT_FAULT)
        fail(play, event->file, event->line, event->column,
             format_text(scratch, "at %s, %s", time_text(scratch, event->time), event->text));
    if (play->is_over) take_recording(play->call, world, play->settings->recording);
    arena_free(scratch);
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
        fail(play, "", 0, 0,
             format_text(arena, "after %s, %s. This is a bug in Cantrip", time_text(arena, start), problem));
}

/* Returns false if the world faulted before the script could start. */
static bool play_script(Play *play, uint32_t script) {
    const Settings *settings = play->settings;
    ct_world_options options = {.size = sizeof options,
                                .allocator = {reserve_memory, release_memory, NULL},
                                .seed = settings->seed,
                                .max_units = 16384,
                                .max_effects = 1 << 17,
                                .max_tasks = 1 << 18,
                                .max_holds = 1 << 17};
    Rerun rerun = {play->roster.arena, play->roster.pack, options, hear, play, .spare = NULL};
    bool reruns = given(play->call, &ROLLBACK_OPTION);
    if (reruns) begin_reruns(&rerun);
    ct_world *world;
    ct_result result = ct_world_create(play->roster.pack, &rerun.options, &world);
    if (result != CT_OK) {
        fail(play, "", 0, 0,
             result == CT_ERROR_SCRIPT ? "the first value of a world's variable faulted" : ct_result_text(result));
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
        fail(play, "", 0, 0,
             result == CT_ERROR_MEMORY
                 ? "out of memory"
                 : format_text(play->roster.arena, "it had not ended after %s; `--limit` gives it longer",
                               time_text(play->roster.arena, play->end)));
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
    Settings quiet = *play->settings;
    quiet.shows_fight = false;
    quiet.recorded = 0;
    Play replay = {play->call, project, &quiet,
                   .roster = {.arena = play->roster.arena, .scratch = play->roster.scratch, .pack = pack}};
    play_script(&replay, pack->counts[CT_TABLE_SCRIPTS] - 1);
    if (replay.failure) play->failure = replay.failure;
    ct_pack_destroy(pack);
}

/* Returns whether it passed. */
static bool play_and_report(const Call *call, const Project *project, const Settings *settings, uint32_t script) {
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
        print_json(json_pack("{s:s, s:o, s:b, s:o}", "type", "end", "time",
                             number_json((double)play.end / (double)CT_SECOND), "passed", !play.failure, "failure",
                             play.failure ? text_json(play.failure) : json_null()));
    } else {
        if (!settings->shows_fight || play.failure) printf("%s %s\n", verdict, one_line(&arena, name));
        if (play.failure) puts(play.failure);
        if (settings->shows_fight) putchar('\n');
    }
    bool passed = !play.failure;
    arena_free(&scratch);
    arena_free(&arena);
    return passed;
}

static Status play_all(const Call *call, const Project *project, const Settings *settings) {
    const ct_pack *pack = project->pack;
    const char *only = given(call, &ONLY_OPTION), *what = settings->shows_fight ? "scenario or test" : "test";
    uint32_t passed = 0, failed = 0;
    for (uint32_t script = 1; script < pack->counts[CT_TABLE_SCRIPTS]; script++) {
        const ScriptRow *row = &pack->scripts[script];
        if ((!row->is_test && !settings->shows_fight) || (only && !strstr(pack->strings[row->name], only))) continue;
        if (settings->recorded && script != settings->recorded) continue;
        ++*(play_and_report(call, project, settings, script) ? &passed : &failed);
    }
    if (only && !passed && !failed) return wrong_call(call, "no %s has `%s` in its name", what, only);
    if (settings->shows_fight && !passed && !failed)
        return complain("there is no scenario or test to play; add `scenario \"name\" { ... }`");
    if (!settings->shows_fight) printf("%u passed, %u failed\n", passed, failed);
    if (settings->recorded && write_recording(call, *settings->recording) != STATUS_OK) return STATUS_FAULT;
    return failed ? STATUS_FAULT : STATUS_OK;
}

static Status play_project(const Call *call, bool shows_fight) {
    Project project = {0};
    Settings settings = {
        .slice = CT_SECOND, .limit = 3600 * CT_SECOND, .shows_fight = shows_fight, .recording = &(Bytes){0}};
    Status status = read_project(call, &project);
    if (status == STATUS_OK) status = load_project(call, &project, SOURCES_OR_PACK);
    if (status == STATUS_OK) status = read_settings(call, project.pack, &settings);
    if (status == STATUS_OK && given(call, &RECORD_OPTION))
        status = choose_recorded(call, &project, &settings.recorded);
    if (status == STATUS_OK) status = play_all(call, &project, &settings);
    ct_pack_destroy(project.pack);
    return status;
}

static Status run_tests(const Call *call) { return play_project(call, false); }
static Status run_fights(const Call *call) { return play_project(call, true); }

#define PLAYING &ONLY_OPTION, &SEED_OPTION, &SLICE_OPTION, &LIMIT_OPTION

const Command TEST_COMMAND = {
    "test",    "PATH...", "Run the `test` blocks of sources or of a pack", OPTIONS(PLAYING, &ROLLBACK_OPTION),
    run_tests, NULL};
const Command RUN_COMMAND = {"run",
                             "PATH...",
                             "Play the `scenario` and `test` blocks of sources or of a pack, and print the fight",
                             OPTIONS(PLAYING, &FORMAT_OPTION, &RECORD_OPTION),
                             run_fights,
                             NULL};
