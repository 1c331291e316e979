#include "command.h"
#include "vm/format/layout.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

FileKind kind_of_file(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) return FILE_MISSING;
    return S_ISREG(status.st_mode) ? FILE_PLAIN : S_ISDIR(status.st_mode) ? FILE_FOLDER : FILE_SPECIAL;
}

const char *join_path(Arena *arena, const char *folder, const char *name) {
    return format_text(arena, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name);
}

const char *real_path(Arena *arena, const char *path) {
    char *real = realpath(path, NULL);
    if (!real && errno == ENOMEM) out_of_memory();
    const char *copy = real ? copy_text(arena, real, strlen(real)) : NULL;
    free(real);
    return copy;
}

static int compare_names(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

bool list_folder(Arena *arena, const char *path, Paths *names) {
    DIR *folder = opendir(path);
    if (!folder) return false;
    for (const struct dirent *entry; errno = 0, (entry = readdir(folder));)
        APPEND(arena, *names, copy_text(arena, entry->d_name, strlen(entry->d_name)));
    int problem = errno;
    closedir(folder);
    if (names->count) qsort(names->items, names->count, sizeof *names->items, compare_names);
    errno = problem;
    return !problem;
}

bool read_file(Arena *arena, const char *path, size_t most, Bytes *bytes) {
    FILE *file = fopen(path, "rb");
    if (!file) return false;
    char chunk[1 << 16];
    struct stat status;
    size_t expected = fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    if (expected > most) expected = most + sizeof chunk;
    *bytes = (Bytes){arena_allocate(arena, expected + 1), 0, (uint32_t)expected + 1};
    for (size_t size; bytes->count <= most && (size = fread(chunk, 1, sizeof chunk, file));)
        append_bytes(arena, bytes, chunk, size);
    int problem = !ferror(file) ? 0 : errno ? errno : EIO;
    fclose(file);
    errno = problem;
    return !problem;
}

bool make_folder(const char *path) { return mkdir(path, 0777) == 0; }

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

bool make_folders(Arena *arena, const char *path) {
    for (const char *slash = strchr(path + (*path == '/'), '/'); slash; slash = strchr(slash + 1, '/'))
        make_folder(copy_text(arena, path, (size_t)(slash - path)));
    return make_folder(path) || kind_of_file(path) == FILE_FOLDER;
}

uint64_t stamp_of_file(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) return 0;
    const uint64_t parts[] = {(uint64_t)status.st_mtim.tv_sec, (uint64_t)status.st_mtim.tv_nsec,
                              (uint64_t)status.st_size, status.st_ino};
    return cti_checksum(parts, sizeof parts) | 1;
}

static bool write_all(int file, Bytes bytes) {
    for (size_t done = 0; done < bytes.count;) {
        ssize_t size = write(file, bytes.items + done, bytes.count - done);
        if (size < 0 && errno != EINTR) return false;
        if (size > 0) done += (size_t)size;
    }
    return true;
}

/* `replaced` is NULL unless this is a draft. */
static bool write_file(const char *path, Bytes bytes, const char *replaced) {
    int file = open(path, O_WRONLY | O_CREAT | (replaced ? O_EXCL : O_TRUNC), 0666);
    if (file < 0) return false;
    struct stat old;
    if (replaced && stat(replaced, &old) == 0) fchmod(file, old.st_mode & 0777);
    bool written = write_all(file, bytes);
    if (written && replaced && fsync(file) != 0) written = errno == EINVAL; /* some file systems cannot */
    int problem = errno;
    bool closed = close(file) == 0;
    if (!written) errno = problem;
    return written && closed;
}

/* Hidden, so that no tool takes it for an asset; and short, so that it fits wherever the file's own name does. */
static const char *draft_beside(Arena *arena, const char *path, size_t number) {
    const char *slash = strrchr(path, '/');
    return format_text(arena, "%.*s.cantrip-%ld-%zu.draft", slash ? (int)(slash + 1 - path) : 0, path, (long)getpid(),
                       number);
}

const char *write_files(Arena *arena, const Output *outputs, size_t count) {
    signal(SIGXFSZ, SIG_IGN);
    const char **drafts = NEW_ARRAY(arena, const char *, count), **places = NEW_ARRAY(arena, const char *, count),
               *failed = NULL;
    for (size_t i = 0; i < count; i++) { /* a device, such as /dev/null, cannot be replaced */
        FileKind kind = kind_of_file(outputs[i].path);
        places[i] = kind == FILE_MISSING ? outputs[i].path
                    : kind == FILE_PLAIN ? real_path(arena, outputs[i].path)
                                         : NULL;
        if (places[i])
            drafts[i] = draft_beside(arena, places[i], i);
        else if (kind == FILE_PLAIN || !write_file(outputs[i].path, outputs[i].bytes, NULL))
            return outputs[i].path;
    }
    /* Until the drafts are moved in or removed, an interrupt waits, and nothing takes memory. */
    sigset_t held, before;
    sigemptyset(&held);
    const int signals[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(signals); i++) sigaddset(&held, signals[i]);
    sigprocmask(SIG_BLOCK, &held, &before);
    for (size_t i = 0; i < count && !failed; i++) {
        if (!drafts[i]) continue;
        remove(drafts[i]);
        if (!write_file(drafts[i], outputs[i].bytes, places[i])) failed = outputs[i].path;
    }
    for (size_t i = 0; i < count && !failed; i++)
        if (drafts[i] && rename(drafts[i], places[i]) != 0) failed = outputs[i].path;
    int problem = errno;
    for (size_t i = 0; i < count && failed; i++)
        if (drafts[i]) remove(drafts[i]);
    sigprocmask(SIG_SETMASK, &before, NULL);
    errno = problem;
    return failed;
}

Status write_output(Arena *arena, const char *path, Bytes bytes) {
    if (!write_files(arena, &(Output){path, bytes}, 1)) return STATUS_OK;
    return complain("cannot write %s: %s", path, strerror(errno));
}

FILE *open_memory_stream(char **text, size_t *size) {
    FILE *stream = open_memstream(text, size);
    if (!stream) out_of_memory();
    return stream;
}

bool is_terminal(FILE *stream) { return isatty(fileno(stream)); }

bool wants_colour(FILE *stream) {
    const char *refusal = getenv("NO_COLOR");
    return is_terminal(stream) && !(refusal && *refusal) && !same_text(getenv("TERM"), "dumb");
}

size_t read_input(char *bytes, size_t most) {
    ssize_t count;
    while ((count = read(STDIN_FILENO, bytes, most)) < 0 && errno == EINTR) continue;
    return count < 0 ? 0 : (size_t)count;
}

bool input_comes_within(int milliseconds) {
    return poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, milliseconds) > 0;
}

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void pause_for(double seconds) { poll(NULL, 0, (int)(seconds * 1000)); }

static volatile sig_atomic_t is_interrupted;

static void note_interrupt(int number) { is_interrupted = number; }

void catch_interrupts(bool catches) {
    struct sigaction action = {.sa_handler = catches ? note_interrupt : SIG_DFL};
    sigemptyset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
}

bool take_interrupt(void) {
    if (!is_interrupted) return false;
    is_interrupted = 0;
    return true;
}

unsigned count_cores(void) {
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count < 1 ? 1 : (unsigned)count;
}

typedef struct Worker {
    void (*work)(void *context, unsigned number);
    void *context;
    unsigned number;
    pthread_t thread;
} Worker;

static void *run_worker(void *user) {
    const Worker *worker = user;
    worker->work(worker->context, worker->number);
    return NULL;
}

void run_on_threads(unsigned count, void (*work)(void *context, unsigned number), void *context) {
    Arena arena = {0};
    Worker *workers = NEW_ARRAY(&arena, Worker, count);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 8 << 20); /* as the main thread's: some systems give others far less */
    unsigned started = 1;
    for (; started < count; started++) {
        workers[started] = (Worker){work, context, .number = started};
        if (pthread_create(&workers[started].thread, &attributes, run_worker, &workers[started]) != 0) break;
    }
    work(context, 0);
    while (started > 1) pthread_join(workers[--started].thread, NULL);
    pthread_attr_destroy(&attributes);
    arena_free(&arena);
}

/* Where the shell would have found a program, with links followed. */
static const char *find_program(Arena *arena, const char *name) {
    if (strchr(name, '/')) return real_path(arena, name);
    for (const char *rest = getenv("PATH"); rest;) {
        int length = (int)strcspn(rest, ":");
        const char *path = format_text(arena, "%.*s%s%s", length, rest, length ? "/" : "", name);
        if (kind_of_file(path) == FILE_PLAIN && access(path, X_OK) == 0) return real_path(arena, path);
        rest = rest[length] ? rest + length + 1 : NULL;
    }
    return NULL;
}

void become_program(Arena *arena, const char *self, const char *name, char **arguments) {
    const char *place = find_program(arena, self), *path = NULL;
    if (place) path = format_text(arena, "%.*s/%s", (int)(strrchr(place, '/') - place), place, name);
    if (!path || kind_of_file(path) != FILE_PLAIN) path = find_program(arena, name);
    errno = ENOENT;
    if (path) execv(path, arguments);
}

extern char **environ;

/* Returns 0, or the number of an error. */
static int start_program(const char *path, char *const *arguments, int input, int output, pid_t *child) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    int problem = posix_spawn(child, path, &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return problem;
}

static Ending hear_out(Arena *arena, pid_t child, int from, double seconds, Bytes *output) {
    bool is_over = false;
    for (double deadline = seconds_now() + seconds; !is_over && seconds_now() < deadline;) {
        if (poll(&(struct pollfd){.fd = from, .events = POLLIN}, 1, 100) <= 0) continue;
        char chunk[1 << 16];
        ssize_t size = read(from, chunk, sizeof chunk);
        if (size > 0) append_bytes(arena, output, chunk, (size_t)size);
        is_over = size == 0 || (size < 0 && errno != EINTR);
    }
    if (!is_over) kill(child, SIGKILL);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
    return !is_over ? ENDED_TOO_LATE : status ? ENDED_BADLY : ENDED_WELL;
}

Ending run_program(Arena *arena, char *const *arguments, Bytes input, double seconds, Bytes *output) {
    const char *path = find_program(arena, arguments[0]);
    errno = ENOENT;
    FILE *fed = path ? tmpfile() : NULL; /* with a second pipe, each side could wait for the other */
    if (!fed) return NEVER_STARTED;
    int ends[2], problem = 0;
    Ending ending = NEVER_STARTED;
    if (fwrite(input.items, 1, input.count, fed) != input.count || fflush(fed) != 0 ||
        lseek(fileno(fed), 0, SEEK_SET) != 0 || pipe(ends) != 0) {
        problem = errno;
    } else {
        pid_t child = 0;
        fcntl(ends[0], F_SETFD, FD_CLOEXEC);
        problem = start_program(path, arguments, fileno(fed), ends[1], &child);
        close(ends[1]);
        if (!problem) ending = hear_out(arena, child, ends[0], seconds, output);
        close(ends[0]);
    }
    fclose(fed);
    errno = problem;
    return ending;
}

static const char *crash_message;
static size_t crash_message_size;

static void report_crash(int number) {
    (void)number;
    ssize_t written = write(STDERR_FILENO, crash_message, crash_message_size);
    (void)written;
    _exit(STATUS_FAULT);
}

void explain_crashes(const char *message) {
    static const int SIGNALS[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL};
    static struct sigaction before[COUNT_OF(SIGNALS)];
    static char spare[1 << 17]; /* for when it is the stack that ran out */
    static stack_t stack_before;
    crash_message = message;
    crash_message_size = message ? strlen(message) : 0;
    struct sigaction action = {.sa_handler = report_crash, .sa_flags = SA_ONSTACK};
    sigemptyset(&action.sa_mask);
    stack_t stack = {.ss_sp = spare, .ss_size = sizeof spare};
    sigaltstack(message ? &stack : &stack_before, message ? &stack_before : NULL);
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++)
        sigaction(SIGNALS[i], message ? &action : &before[i], message ? &before[i] : NULL);
}

enum { LARGE_BLOCK = 1 << 24 };

void *reserve_memory(void *user, size_t size) {
    (void)user;
    if (size < LARGE_BLOCK) return malloc(size);
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void release_memory(void *user, void *memory, size_t size) {
    (void)user;
    if (size < LARGE_BLOCK)
        free(memory);
    else
        munmap(memory, size);
}
