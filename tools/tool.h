/* What the commands of `cantrip` share. */
#ifndef CANTRIP_TOOL_H
#define CANTRIP_TOOL_H

#include "command.h"
#include "vm/debug.h"

#include <jansson.h>

extern const Command BUILD_COMMAND, CHECK_COMMAND, TEST_COMMAND, RUN_COMMAND, FMT_COMMAND, CONVERT_COMMAND,
    SCHEMA_COMMAND, REPLAY_COMMAND, DUMP_COMMAND, IMPORT_COMMAND;
extern const Option STRIP_OPTION, ONLY_OPTION, SEED_OPTION, LIMIT_OPTION, RECORD_OPTION;

/* ---- project.c ---- */

typedef struct Project {
    ARRAY(SourceFile) files;
    Paths folders;
    Compilation compilation;
    ct_pack *pack;
} Project;

/* Finds and reads the files that a call names. */
Status read_project(const Call *call, Project *project);

typedef enum PackUse { ONLY_SOURCES, SOURCES_OR_PACK, ONLY_PACK } PackUse;

/* Compiles them, prints the diagnostics and loads the pack; or loads the one pack that was named. */
Status load_project(const Call *call, Project *project, PackUse use);

/* Compiles in `arena`, and prints nothing. The tables that it reads join the project's files, in the call's arena. */
Compilation compile_project(const Call *call, Project *project, Arena *arena, CompileOptions options);

/* A wrong call if a pack is among the project's files. */
Status refuse_packs(const Call *call, const Project *project);

/* The file of the library that a path is the source of, as `stdlib/buffs.skill` is; or NULL. */
const SourceFile *library_file_at(const char *path);

void print_diagnostics(const Diagnostics *diagnostics);

/* The path by which the user knows a file that the pack names. */
const char *path_of_source(const Project *project, const char *name);

/* ---- values.c ---- */

/* Names the units of one fight: `knight`, and then `knight#2`. */
typedef struct Roster {
    Arena *arena;
    Arena *scratch; /* for text that is needed only until it is printed */
    const ct_pack *pack;
    const ct_world *world;
    Map names, counts;
} Roster;

void enrol(Roster *roster, ct_unit unit, ct_id kind);
const char *unit_name(Roster *roster, ct_unit unit);

/* `exact` keeps every digit of a number; otherwise it is rounded for reading. */
const char *value_text(Roster *roster, uint32_t type, const ct_value *cells, bool exact);
const char *number_text(Arena *arena, double number, bool exact);
const char *time_text(Arena *arena, ct_time time);
bool is_default(const ct_pack *pack, FieldRow field, const ct_value *cells);

/* A record's fields, with commas between. */
const char *fields_text(Roster *roster, uint32_t record, const ct_value *cells, bool exact);
json_t *value_json(Roster *roster, uint32_t type, const ct_value *cells);
json_t *number_json(double number);

/* Text from a pack or a file name may not be UTF-8. */
json_t *text_json(const char *text);

/* Prints one line and frees the value. */
void print_json(json_t *value);

/* In double quotes, with escapes. */
const char *quoted(Arena *arena, const char *text);

/* With a space for each control character. */
const char *one_line(Arena *arena, const char *text);

/* ---- log.c ---- */

/* A line for a designer, or NULL if the event is not worth one. */
const char *describe_event(Roster *roster, const ct_event *event);
void print_fight_line(ct_time time, const char *line);
json_t *event_json(Roster *roster, const ct_event *event, const char *file);

/* ---- rollback.c ---- */

/* Plays a fight three times over, a step at a time. */
typedef struct Rerun {
    Arena *arena;
    const ct_pack *pack;
    ct_world_options options;
    ct_callback *hear; /* gets each event once */
    void *user;

    Bytes snapshot, save;
    bool is_heard;
    uint64_t events; /* a hash of the step's */
    uint32_t unrepeated;
    void *spare; /* the memory of the last world, for the next */
    size_t spare_size;
} Rerun;

/* Completes `options`, from which the first world is then made. */
void begin_reruns(Rerun *rerun);
void listen_for_reruns(Rerun *rerun, ct_world *world);

/* Advances by a step, and replaces the world. Returns what did not come out the same, or NULL. */
const char *rerun_step(Rerun *rerun, ct_world **world);
void end_reruns(Rerun *rerun);

/* ---- play.c ---- */

/* Leaves `time` as it is if the option was not given. */
Status read_time(const Call *call, const Option *option, const ct_pack *pack, ct_time *time);

/* ---- replay.c ---- */

/* The one script that `--record` means. It stays 0 if there is none. */
Status choose_recorded(const Call *call, const Project *project, uint32_t *script);

/* Ends a world's recording, if it has one, and keeps the bytes. */
void take_recording(const Call *call, ct_world *world, Bytes *recording);
Status write_recording(const Call *call, Bytes recording);

/* ---- header.c ---- */

Bytes write_header(Arena *arena, const ct_pack *pack, const char *path);

#endif
