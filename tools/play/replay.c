/* `cantrip replay`, and what `cantrip run --record` adds to a run. */
#include "tools/tool.h"

#include <errno.h>
#include <string.h>

static const Option LONGEST_OPTION = {"--limit", "TIME",
                                      .help = "refuse a replay that lasts longer than this (default: 86400s)"};

enum { LARGEST_REPLAY = 1 << 30, LINES_AROUND = 3, MOST_LINES = 256 };

/* ---- Recording ---- */

static Status check_recording_path(const Call *call, const Project *project) {
    static const char *const TAKEN[] = {".skill", ".xml", ".csv", ".tsv", ".ctb"};
    const char *path = given(call, &RECORD_OPTION), *real = real_path(call->arena, path);
    bool is_taken = false;
    for (size_t i = 0; i < COUNT_OF(TAKEN); i++) is_taken |= has_extension(path, TAKEN[i]);
    for (uint32_t i = 0; real && i < project->files.count; i++)
        is_taken |= same_text(real, real_path(call->arena, project->files.items[i].path));
    if (is_taken) return wrong_call(call, "%s is a source's or a pack's name; try `--record fight.ctr`", path);
    if (kind_of_file(path) == FILE_FOLDER) return wrong_call(call, "%s is a folder; try `--record fight.ctr`", path);
    return STATUS_OK;
}

Status choose_recorded(const Call *call, const Project *project, uint32_t *script) {
    const ct_pack *pack = project->pack;
    const char *only = given(call, &ONLY_OPTION), *names = "";
    uint32_t count = 0, exact_count = 0, exact = 0;
    for (uint32_t id = 1; id < pack->counts[CT_TABLE_SCRIPTS]; id++) {
        const char *name = pack->strings[pack->scripts[id].name];
        if (only && !strstr(name, only)) continue;
        if (same_text(name, only)) exact = id, exact_count++;
        if (++count <= LINES_AROUND)
            names = format_text(call->arena, "%s%s%s", names, count > 1 ? ", " : "", quoted(call->arena, name));
        *script = id;
    }
    if (exact_count == 1) *script = exact;
    if (count > 1 && exact_count != 1)
        return wrong_call(call, "a replay holds one fight, and there are %u: %s%s; name one with `--only`", count,
                          names, count > LINES_AROUND ? " and more" : "");
    return check_recording_path(call, project);
}

void take_recording(const Call *call, ct_world *world, Bytes *recording) {
    size_t size;
    if (ct_get_recording(world, NULL, 0, &size) != CT_ERROR_FULL || size > LARGEST_REPLAY) return;
    Bytes bytes = {arena_allocate(call->arena, size), (uint32_t)size, (uint32_t)size};
    if (ct_get_recording(world, bytes.items, size, &size) == CT_OK) *recording = bytes;
    ct_record(world, false);
}

Status write_recording(const Call *call, Bytes recording) {
    const char *path = given(call, &RECORD_OPTION);
    if (!recording.count) return complain("%s was not written: the fight did not start, or is too long to keep", path);
    fflush(stdout);
    return write_output(call->arena, path, recording);
}

/* ---- Playing ---- */

typedef struct Line {
    ct_time time;
    const char *text;
} Line;

typedef struct Showing {
    const Call *call;
    const Project *project;
    Roster roster;
    uint32_t script;
    bool is_over;  /* the script has ended, and `run` would print no more */
    bool is_quiet; /* the fight is played on only to see what comes after the difference */
    Arena kept;
    ARRAY(Line) lines; /* the latest, which include all of this instant's and a few before them */
} Showing;

static void keep_line(Showing *showing, ct_time time, const char *text) {
    uint32_t count = showing->lines.count;
    const Line *lines = showing->lines.items;
    if (count >= MOST_LINES && lines[count - 1].time != time && !showing->is_quiet) {
        Arena old = showing->kept;
        showing->kept = (Arena){0};
        memset(&showing->lines, 0, sizeof showing->lines);
        for (uint32_t i = count - LINES_AROUND; i < count; i++) keep_line(showing, lines[i].time, lines[i].text);
        arena_free(&old);
    }
    APPEND(&showing->kept, showing->lines, (Line){time, copy_text(&showing->kept, text, strlen(text))});
}

static void hear_replay(ct_world *world, const ct_event *event, void *user) {
    Showing *showing = user;
    Roster *roster = &showing->roster;
    if (event->type == CT_EVENT_NOTICE && event->kind == roster->pack->roles[CT_ROLE_SPAWNED])
        enrol(roster, event->unit, kind_of_unit(world, event->unit));
    const char *file = path_of_source(showing->project, event->file), *line = NULL;
    bool ends = (int)event->type == EVENT_SCRIPT_ENDED;
    bool fails = event->type == CT_EVENT_FAULT || (int)event->type == EVENT_EXPECT_FAILED;
    if (fails) {
        const char *place = format_text(roster->scratch, "%s:%u:%u: ", file, event->line, event->column);
        line = format_text(roster->scratch, "%serror: %s%s", event->line ? place : "",
                           event->type == CT_EVENT_FAULT ? "" : "expected ", one_line(roster->scratch, event->text));
    } else if (!ends && !showing->call->wants_json) {
        line = describe_event(roster, event);
    }
    if (line) keep_line(showing, event->time, line);
    if (!showing->is_over && !showing->is_quiet && !ends) {
        if (showing->call->wants_json)
            print_json(event_json(roster, event, file));
        else if (line)
            print_fight_line(event->time, line);
    }
    showing->is_over |= showing->script && (ends || fails);
    arena_free(roster->scratch);
}

static const char *const ASPECTS[] = {"attributes", "positions", "buffs",   "cooldowns", "random",
                                      "events",     "clips",     "queries", "inputs"};

typedef enum Change { CHANGE_OTHER, CHANGE_GONE, CHANGE_NEW } Change;

static Change change_in(const ct_playback *playback, size_t aspect) {
    bool then = playback->changed_then >> aspect & 1, now = playback->changed_now >> aspect & 1;
    return then == now ? CHANGE_OTHER : then ? CHANGE_GONE : CHANGE_NEW;
}

static json_t *difference_json(const ct_playback *playback, double frame) {
    static const char *const CHANGES[] = {"other", "gone", "new"};
    if (!playback->differs) return json_null();
    json_t *aspects = json_object();
    for (size_t i = 0; i < COUNT_OF(ASPECTS); i++)
        if (playback->differs >> i & 1)
            json_object_set_new(aspects, ASPECTS[i], json_string(CHANGES[change_in(playback, i)]));
    json_t *missing = playback->missing ? json_pack("{s:s, s:o}", "kind", playback->missing_kind, "name",
                                                    text_json(playback->missing))
                                        : json_null();
    return add_time_json(
        json_object(), playback->time,
        json_pack("{s:o, s:o, s:o}", "frame", number_json(frame), "aspects", aspects, "missing", missing));
}

/* `before` is how many lines there were when the instant was over. */
static void print_lines_around(const Showing *showing, ct_time time, uint32_t before) {
    const Line *lines = showing->lines.items;
    uint32_t first = before;
    while (first && lines[first - 1].time == time) first--;
    puts("Now, around that instant:");
    for (uint32_t i = first > LINES_AROUND ? first - LINES_AROUND : 0; i <= showing->lines.count; i++) {
        if (i == first && first == before) printf(">%8.3fs  (nothing to show)\n", (double)time / (double)CT_SECOND);
        if (i == showing->lines.count || i == before + LINES_AROUND) break;
        printf("%c%8.3fs  %s\n", i >= first && i < before ? '>' : ' ', (double)lines[i].time / (double)CT_SECOND,
               lines[i].text);
    }
}

static void explain_difference(Showing *showing, ct_world *world, ct_playback playback, double frame) {
    static const char *const CHANGES[] = {"not as recorded", "something happened then, and nothing does now",
                                          "nothing happened then, and something does now"};
    Arena *arena = showing->roster.arena;
    printf("\n%s the replay first differs at %s, frame %.10g\n",
           wants_colour(stdout) ? "\033[1;31mFAIL\033[0m" : "FAIL", time_text(arena, playback.time), frame);
    if (playback.missing)
        printf("     the sources no longer have the %s `%s`\n", playback.missing_kind,
               one_line(arena, playback.missing));
    for (size_t i = 0; i < COUNT_OF(ASPECTS); i++)
        if (playback.differs >> i & 1)
            printf("     %s: %s\n", ASPECTS[i],
                   1U << i == CT_ASPECT_INPUTS ? "one can no longer be given" : CHANGES[change_in(&playback, i)]);
    uint32_t before = showing->lines.count;
    showing->is_quiet = true;
    ct_advance(world, CT_SECOND);
    print_lines_around(showing, playback.time, before);
}

static void announce_replay(const Showing *showing) {
    const ct_pack *pack = showing->roster.pack;
    const ScriptRow *row = &pack->scripts[showing->script];
    const char *kind = !showing->script ? "replay" : row->is_test ? "test" : "scenario";
    const char *name = showing->script ? pack->strings[row->name] : showing->call->paths.items[0];
    if (showing->call->wants_json)
        print_json(json_pack("{s:s, s:s, s:o}", "type", "start", "kind", kind, "name", text_json(name)));
    else
        printf("%s %s\n", kind, quoted(showing->roster.arena, name));
}

static Status show_replay(Showing *showing, ct_world *world) {
    const ct_clip_callbacks clips = {sizeof clips, hear_replay, NULL, hear_replay, showing};
    ct_on_clip(world, 0, 0, &clips);
    for (int type = CT_EVENT_NOTICE; type < EVENT_TYPE_COUNT; type++)
        ct_on_event(world, (ct_event_type)type, 0, hear_replay, showing);
    announce_replay(showing);
    ct_result result;
    do result = ct_advance(world, ct_get_playback(world)->length);
    while (result == CT_OK || result == CT_ERROR_SCRIPT);
    if (result < CT_OK) return complain("cannot play %s: %s", showing->call->paths.items[0], ct_result_text(result));
    ct_playback playback = *ct_get_playback(world);
    double frame = (double)playback.time / showing->roster.pack->whole.frame;
    if (showing->call->wants_json)
        print_json(add_time_json(
            json_pack("{s:s}", "type", "end"), ct_now(world),
            json_pack("{s:b, s:o}", "matches", !playback.differs, "difference", difference_json(&playback, frame))));
    else if (playback.differs)
        explain_difference(showing, world, playback, frame);
    else
        printf("\n%s the replay matches, all %s of it\n", wants_colour(stdout) ? "\033[32mok\033[0m  " : "ok  ",
               time_text(showing->roster.arena, playback.length));
    return playback.differs ? STATUS_FAULT : STATUS_OK;
}

static Status open_and_show(const Call *call, const Project *project, Bytes bytes) {
    const char *path = call->paths.items[0], *problem = "";
    ct_time limit = 24 * (3600 * CT_SECOND);
    Status status = read_time(call, &LONGEST_OPTION, project->pack, &limit);
    if (status != STATUS_OK) return status;
    ct_replay_options options = {
        .size = sizeof options, .allocator = {reserve_memory, release_memory, NULL}, .problem = &problem};
    ct_world *world;
    if (ct_replay_open(project->pack, bytes.items, bytes.count, &options, &world) != CT_OK)
        return complain("cannot play %s: %s", path, problem);
    Arena scratch = {0};
    Showing showing = {call, project, .script = cti_script_of_replay(world),
                       .roster = {.arena = call->arena, .scratch = &scratch, .pack = project->pack, .world = world}};
    ct_time length = ct_get_playback(world)->length;
    status = length <= limit ? show_replay(&showing, world)
                             : complain("%s lasts %s; `--limit` gives it longer", path, time_text(call->arena, length));
    arena_free(&showing.kept);
    arena_free(&scratch);
    ct_world_destroy(world);
    return status;
}

static Status run_replay(const Call *call) {
    const char *path = call->paths.items[0];
    if (call->paths.count < 2 || kind_of_file(path) == FILE_FOLDER || has_extension(path, ".skill") ||
        has_extension(path, ".xml"))
        return wrong_call(call,
                          "name the replay, and then the sources or the pack: `cantrip replay fight.ctr PATH...`");
    Bytes bytes;
    if (!read_file(call->arena, path, LARGEST_REPLAY, &bytes))
        return wrong_call(call, "cannot read %s: %s", path, strerror(errno));
    if (bytes.count > LARGEST_REPLAY) return complain("cannot play %s: it is larger than 1 GiB", path);
    Call sources = *call;
    sources.paths.items++, sources.paths.count--;
    Project project = {0};
    Status status = read_project(&sources, &project);
    if (status == STATUS_OK) status = load_project(&sources, &project, SOURCES_OR_PACK);
    if (status == STATUS_OK) status = open_and_show(call, &project, bytes);
    ct_pack_destroy(project.pack);
    return status;
}

const Command REPLAY_COMMAND = {
    "replay",
    "FILE PATH...",
    "Play a recorded fight again, and name the first instant that differs",
    OPTIONS(&FORMAT_OPTION, &LONGEST_OPTION),
    run_replay,
    "FILE is from `cantrip run --record` or from a game. A PATH is a source, a folder of them, or a pack."};
