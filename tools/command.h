/* What `cantrip` and cantrip-bake share: the call, and the system. */
#ifndef CANTRIP_COMMAND_H
#define CANTRIP_COMMAND_H

#include "compiler/compiler.h"

typedef enum Status { STATUS_OK = 0, STATUS_FAULT = 1, STATUS_WRONG_CALL = 2 } Status;

/* Each command declares its own options, and knows them by their addresses. */
typedef struct Option {
    const char *name;
    const char *value; /* an example for the help, or NULL if it takes none. `a|b` lists the only values allowed */
    const char *help;
    bool repeats, may_be_empty;
} Option;

typedef Texts Paths;

typedef struct GivenOption {
    const Option *option;
    const char *value; /* empty if it takes none */
} GivenOption;

typedef struct Call {
    Arena *arena;
    char **arguments; /* as `main` got them */
    const char *command;
    Paths paths;
    ARRAY(GivenOption) options;
    bool wants_json;
} Call;

/* ---- arguments.c ---- */

#define OPTIONS(...) ((const Option *const[]){__VA_ARGS__, NULL})

typedef struct Command {
    const char *name;
    const char *operands; /* at least one is needed, unless this is empty or starts with `[` */
    const char *help;
    const Option *const *options; /* NULL if it has none */
    Status (*run)(const Call *call);
    const char *note; /* on its operands, if they are not sources */
} Command;

#define EACH_OPTION(option, command)                                                                             \
    for (const Option *const *option##_at = (command)->options, *option; option##_at && (option = *option##_at); \
         option##_at++)

extern const Option FORMAT_OPTION, SOURCE_OPTION;

/* The option's value, or NULL if it was not given. */
const char *given(const Call *call, const Option *option);

/* Leaves `number` as it is if the option was not given. */
Status read_whole_number(const Call *call, const Option *option, uint64_t least, uint64_t most, uint64_t *number);

Status run_command(Call *call, const Command *command, char **next);
bool asks_for_help(const char *argument);
const char *usage_of(Arena *arena, const Command *command); /* what follows its name */
void print_help(Arena *arena, const Command *command);
void print_notes(FILE *out, const Command *command);

/* What `main` returns, once standard output is flushed. */
int exit_status(Status status);

/* Each prints one line to standard error and returns its status. */
Status complain(const char *format, ...) PRINTF_LIKE(1, 2);
Status wrong_call(const Call *call, const char *format, ...) PRINTF_LIKE(2, 3);
Status report_unknown(const Call *call, const char *what, const Suggestion *suggestion);

/* ---- commands.c ---- */

extern const Command *const COMMANDS[];
extern const size_t COMMAND_COUNT;

/* ---- bake/call.c: the part of `cantrip bake` that needs no Assimp ---- */

extern const Command BAKE_COMMAND;
extern const Option RIG_OPTION, NODES_OPTION, ANIMATION_OPTION, NAME_OPTION, MOTIONS_ONLY_OPTION, SCALE_OPTION;
Status check_bake_call(const Call *call);

/* ---- system.c: all that goes beyond standard C ---- */

typedef enum FileKind { FILE_MISSING, FILE_PLAIN, FILE_FOLDER, FILE_SPECIAL } FileKind;

FileKind kind_of_file(const char *path);

const char *join_path(Arena *arena, const char *folder, const char *name);

/* With links followed; NULL if it does not exist. */
const char *real_path(Arena *arena, const char *path);

/* These set errno when they return false. */
bool list_folder(Arena *arena, const char *path, Paths *names);
bool read_file(Arena *arena, const char *path, size_t most, Bytes *bytes);
bool make_folder(const char *path);
bool make_folders(Arena *arena, const char *path); /* and those above it, unless they are there */

/* Changes when the file, or the list of a folder, does. 0 if it is missing. */
uint64_t stamp_of_file(const char *path);

typedef struct Output {
    const char *path;
    Bytes bytes;
} Output;

/* Writes all the files beside their places, and only then moves them in. A file that is replaced keeps its
 * permissions. Returns the path that failed, or NULL. */
const char *write_files(Arena *arena, const Output *outputs, size_t count);

/* The same for one file. It complains if it cannot. */
Status write_output(Arena *arena, const char *path, Bytes bytes);

/* Once it is closed, `text` has what was printed to it, for the caller to free. */
FILE *open_memory_stream(char **text, size_t *size);

bool is_terminal(FILE *stream);
bool wants_colour(FILE *stream);

/* Reads what has come on standard input, past stdio's buffer, and waits if nothing has. 0 at the end. */
size_t read_input(char *bytes, size_t most);
bool input_comes_within(int milliseconds);

double seconds_now(void); /* from any fixed moment */
void pause_for(double seconds);

/* While it catches them, Ctrl-C does not end the program, and `take_interrupt` tells of each one once. */
void catch_interrupts(bool catches);
bool take_interrupt(void);

unsigned count_cores(void);

/* Runs `work` on this thread, as number 0, and on up to `count` - 1 more, and returns when all have. */
void run_on_threads(unsigned count, void (*work)(void *context, unsigned number), void *context);

/* As a ct_allocator's two functions. A large block, such as a roomy world, costs only the pages that are touched. */
void *reserve_memory(void *user, size_t size);
void release_memory(void *user, void *memory, size_t size);

/* Becomes the program `name`, from the folder of the running program `self` or else from PATH. It returns only if it
 * cannot, with errno set. */
void become_program(Arena *arena, const char *self, const char *name, char **arguments);

typedef enum Ending { ENDED_WELL, ENDED_BADLY, ENDED_TOO_LATE, NEVER_STARTED } Ending;

/* Runs a program from PATH on some input, for at most so many seconds, and adds what it prints to `output`. Its
 * standard error is dropped. NEVER_STARTED comes with errno set. */
Ending run_program(Arena *arena, char *const *arguments, Bytes input, double seconds, Bytes *output);

/* Until it is called with NULL, a crash prints `message` and exits with STATUS_FAULT. */
void explain_crashes(const char *message);

#endif
