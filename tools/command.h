/* What `cantrip` and cantrip-bake share: the call, and the system. */
#ifndef CANTRIP_COMMAND_H
#define CANTRIP_COMMAND_H

#include "compiler/compiler.h"

typedef enum Status { STATUS_OK = 0, STATUS_FAULT = 1, STATUS_WRONG_CALL = 2 } Status;

typedef enum Option {
    OPTION_OUTPUT,
    OPTION_HEADER,
    OPTION_DEPFILE,
    OPTION_STRIP,
    OPTION_FORMAT,
    OPTION_ONLY,
    OPTION_SEED,
    OPTION_SLICE,
    OPTION_LIMIT,
    OPTION_ROLLBACK,
    OPTION_RECORD,
    OPTION_LONGEST,
    OPTION_SOURCE,
    OPTION_RIG,
    OPTION_NODES,
    OPTION_ANIMATION,
    OPTION_NAME,
    OPTION_MOTIONS_ONLY,
    OPTION_SCALE,
    OPTION_COUNT
} Option;

typedef ARRAY(const char *) Paths;

typedef struct Call {
    Arena *arena;
    char **arguments; /* as `main` got them */
    const char *command;
    Paths paths;
    const char *options[OPTION_COUNT]; /* NULL if not given */
    bool wants_json;
} Call;

/* ---- arguments.c ---- */

#define TAKES(name) (1U << OPTION_##name)

typedef struct Command {
    const char *name, *operands, *help;
    unsigned options;
    Status (*run)(const Call *call);
    const char *note; /* on its operands, if they are not sources */
} Command;

Status run_command(Call *call, const Command *command, char **next);
bool asks_for_help(const char *argument);
void print_help(Arena *arena, const Command *command);
void print_notes(FILE *out, const Command *command);

/* What `main` returns, once standard output is flushed. */
int exit_status(Status status);

/* Each prints one line to standard error and returns its status. */
Status complain(const char *format, ...) PRINTF_LIKE(1, 2);
Status wrong_call(const Call *call, const char *format, ...) PRINTF_LIKE(2, 3);
Status report_unknown(const Call *call, const char *what, const Suggestion *suggestion);

/* ---- bake.c: the part of `cantrip bake` that needs no Assimp ---- */

extern const Command BAKE_COMMAND;
Status check_bake_call(const Call *call);

/* ---- system.c: all that goes beyond standard C ---- */

typedef enum FileKind { FILE_MISSING, FILE_PLAIN, FILE_FOLDER, FILE_SPECIAL } FileKind;

FileKind kind_of_file(const char *path);

/* With links followed; NULL if it does not exist. */
const char *real_path(Arena *arena, const char *path);

/* These set errno when they return false. */
bool list_folder(Arena *arena, const char *path, Paths *names);
bool read_file(Arena *arena, const char *path, size_t most, Bytes *bytes);

typedef struct Output {
    const char *path;
    Bytes bytes;
} Output;

/* Writes all the files beside their places, and only then moves them in. Returns the path that failed, or NULL. */
const char *write_files(Arena *arena, const Output *outputs, size_t count);

bool wants_colour(FILE *stream);

/* As a ct_allocator's two functions. A large block, such as a roomy world, costs only the pages that are touched. */
void *reserve_memory(void *user, size_t size);
void release_memory(void *user, void *memory, size_t size);

/* Becomes the program `name`, from the folder of the running program `self` or else from PATH. It returns only if it
 * cannot, with errno set. */
void become_program(Arena *arena, const char *self, const char *name, char **arguments);

/* Until it is called with NULL, a crash prints `message` and exits with STATUS_FAULT. */
void explain_crashes(const char *message);

#endif
