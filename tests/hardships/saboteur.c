/* Preloaded into the command, this spoils one call of the C library, and writes a line to descriptor 9 when it has.
 *   SPOILED_ALLOCATION=N    the Nth malloc, calloc or realloc fails
 *   EVERY_ALLOCATION=1      all are counted, and not only some of those from a place that makes many
 *   SPOILED_WRITING=N       the Nth write, fsync, close or rename fails as on a full disk;
 *   SPOILING_SIGNAL=NUMBER  or else that signal comes just before it */
#define _GNU_SOURCE /* NOLINT: the C library's own name */
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { REPORT = 9, MOST_CALLERS = 1024, ALL_AT_FIRST = 3, THEN_ONE_IN = 20 };

static long allocations_left, writings_left, spoiling_signal, counts_all;

static struct {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    ssize_t (*write)(int, const void *, size_t);
    int (*fsync)(int);
    int (*close)(int);
    int (*rename)(const char *, const char *);
} real;

/* dlsym may itself ask for memory, and does without. */
static bool find_real_calls(void) {
    static bool has_begun;
    if (has_begun) return real.rename;
    has_begun = true;
#define FIND(name) (*(void **)&real.name = dlsym(RTLD_NEXT, #name))
    FIND(malloc), FIND(calloc), FIND(realloc), FIND(write), FIND(fsync), FIND(close), FIND(rename);
    return true;
}

static long setting(const char *name) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : 0;
}

/* It runs after the other libraries have started, so only the command's own calls count. */
__attribute__((constructor)) static void begin(void) {
    find_real_calls();
    allocations_left = setting("SPOILED_ALLOCATION");
    counts_all = setting("EVERY_ALLOCATION");
    writings_left = setting("SPOILED_WRITING");
    spoiling_signal = setting("SPOILING_SIGNAL");
    if (spoiling_signal) signal((int)spoiling_signal, SIG_DFL); /* a shell's background jobs ignore some */
}

static bool is_turn(long *left, const char *line, size_t size) {
    if (--*left) return false;
    if (real.write(REPORT, line, size) < 0) abort();
    return true;
}

static bool is_counted(const void *caller) {
    static const void *callers[MOST_CALLERS];
    static long counts[MOST_CALLERS];
    size_t at = 0;
    while (at + 1 < MOST_CALLERS && callers[at] && callers[at] != caller) at++;
    callers[at] = caller;
    return counts_all || ++counts[at] <= ALL_AT_FIRST || counts[at] % THEN_ONE_IN == 0;
}

static bool lacks_memory(const void *caller) {
    if (find_real_calls() && !(is_counted(caller) && is_turn(&allocations_left, "allocation\n", sizeof "allocation")))
        return false;
    errno = ENOMEM;
    return true;
}

static bool lacks_space(const char *line, size_t size) {
    if (!find_real_calls() || !is_turn(&writings_left, line, size)) return false;
    if (spoiling_signal) raise((int)spoiling_signal);
    errno = ENOSPC;
    return !spoiling_signal;
}

#define LACKS_MEMORY lacks_memory(__builtin_return_address(0))
#define LACKS_SPACE(call) lacks_space(call "\n", sizeof(call))

void *malloc(size_t size) { return LACKS_MEMORY ? NULL : real.malloc(size); }
void *calloc(size_t count, size_t size) { return LACKS_MEMORY ? NULL : real.calloc(count, size); }
void *realloc(void *memory, size_t size) { return LACKS_MEMORY ? NULL : real.realloc(memory, size); }

/* Every file is written in two halves, so that the second can be spoiled. */
ssize_t write(int file, const void *bytes, size_t size) {
    static bool is_second_half;
    if (LACKS_SPACE("write")) return -1;
    is_second_half = !is_second_half && size > 1;
    return real.write(file, bytes, is_second_half ? size / 2 : size);
}

int fsync(int file) { return LACKS_SPACE("fsync") ? -1 : real.fsync(file); }
int rename(const char *from, const char *to) { return LACKS_SPACE("rename") ? -1 : real.rename(from, to); }

int close(int file) {
    bool fails = LACKS_SPACE("close");
    int result = real.close(file);
    if (fails) errno = ENOSPC;
    return fails ? -1 : result;
}
