/* Types into a project of 1,000 skills through `cantrip lsp`, and times its diagnostics beside `cantrip check`.
 * Usage: editing CANTRIP EMPTY_FOLDER [EDITS_FOR_EACH_WAIT] */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { FILES = 100, SKILLS_IN_FILE = 10, TIMED = 41, EDITS = 10000, SAMPLES = 4 };

static const char SKILL[] =
    "/// One of many.\n"
    "skill spell_@ {\n  target: enemy\n  range: 15\n  tags: fire\n  cost mana: 30\n  cooldown: 4s\n"
    "  param power = levels(60, 85, @)\n\n  timeline {\n    track body { 0f..12f animation(\"throw_@\") }\n"
    "    track flow {\n      7f commit\n      12f release\n    }\n    track combat {\n"
    "      9f..12f hitbox(sphere(2)) { on hit(foe) { damage(foe, power * caster.might, tags: fire) } }\n"
    "      20f apply(target, burn_@)\n    }\n  }\n}\n\n"
    "buff burn_@ {\n  duration: 3s\n  modify speed *= 80%\n  every 1s { damage(owner, 8 * stacks, tags: fire) }\n}\n\n";

typedef struct Server {
    pid_t process;
    FILE *to, *from;
    const char *folder;
    int version;
} Server;

static void require(int holds, const char *problem) {
    if (holds) return;
    fprintf(stderr, "editing: %s\n", problem);
    exit(1);
}

static double milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void write_project(const char *folder) {
    for (int file = 0; file < FILES; file++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/skills_%d.skill", folder, file);
        FILE *out = fopen(path, "w");
        require(out != NULL, "cannot write the project");
        if (!file) fputs("use std\ntag fire\nattribute might = 1\n", out);
        for (int skill = file * SKILLS_IN_FILE; skill < (file + 1) * SKILLS_IN_FILE; skill++)
            for (const char *at = SKILL; *at; at++) fprintf(out, *at == '@' ? "%d" : "%c", *at == '@' ? skill : *at);
        fclose(out);
    }
}

static double time_check(char *cantrip, char *folder) {
    double start = milliseconds();
    int status = 1;
    pid_t process = fork();
    if (!process) execl(cantrip, cantrip, "check", folder, (char *)NULL), _exit(1);
    require(waitpid(process, &status, 0) > 0 && status == 0, "`cantrip check` failed");
    return milliseconds() - start;
}

static Server start_server(char *cantrip, const char *folder) {
    int to[2] = {-1, -1}, from[2] = {-1, -1};
    require(!pipe(to) && !pipe(from), "cannot make pipes");
    pid_t process = fork();
    if (!process) {
        dup2(to[0], STDIN_FILENO), dup2(from[1], STDOUT_FILENO);
        close(to[1]), close(from[0]);
        execl(cantrip, cantrip, "lsp", (char *)NULL), _exit(1);
    }
    close(to[0]), close(from[1]);
    return (Server){process, fdopen(to[1], "w"), fdopen(from[0], "r"), folder, 0};
}

static void post(const Server *server, const char *message) {
    fprintf(server->to, "Content-Length: %zu\r\n\r\n%s", strlen(message), message);
}

/* An odd version has a name in it that is new each time, and unknown. An even one is sound. */
static void edit(Server *server) {
    char message[8192], value[32];
    server->version++;
    snprintf(value, sizeof value, server->version % 2 ? "lost_%d" : "%d", server->version);
    snprintf(message, sizeof message,
             "{\"method\":\"textDocument/didChange\",\"params\":{\"textDocument\":{\"uri\":\"file://%s/"
             "new.skill\",\"version\":%d},"
             "\"contentChanges\":[{\"range\":{\"start\":{\"line\":1,\"character\":17},\"end\":{\"line\":1,"
             "\"character\":99}},"
             "\"text\":\"%s)\"}]}}",
             server->folder, server->version, value);
    post(server, message);
}

static void await_diagnostics(const Server *server) {
    static char body[1 << 16];
    char header[64], version[32];
    snprintf(version, sizeof version, "\"version\":%d}", server->version);
    fflush(server->to);
    do {
        require(fgets(header, sizeof header, server->from) && strchr(header, ':'), "the server has gone");
        size_t size = strtoul(strchr(header, ':') + 1, NULL, 10);
        require(size < sizeof body && fgets(header, sizeof header, server->from) &&
                    fread(body, 1, size, server->from) == size,
                "a message is cut short");
        body[size] = '\0';
    } while (!strstr(body, version));
    require(strstr(body, server->version % 2 ? "nothing named `lost_" : "\"diagnostics\":[]") != NULL,
            "the diagnostics are wrong");
}

static double resident_mebibytes(const Server *server) {
    char text[64];
    int ends[2] = {-1, -1};
    require(!pipe(ends), "cannot make a pipe");
    snprintf(text, sizeof text, "%ld", (long)server->process);
    pid_t process = fork();
    if (!process) dup2(ends[1], STDOUT_FILENO), execlp("ps", "ps", "-o", "rss=", "-p", text, (char *)NULL), _exit(1);
    close(ends[1]);
    memset(text, 0, sizeof text);
    require(read(ends[0], text, sizeof text - 1) > 0, "`ps` does not say how much memory the server has");
    close(ends[0]);
    waitpid(process, NULL, 0);
    return strtod(text, NULL) / 1024;
}

static int compare_times(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

static double median(double *times) {
    qsort(times, TIMED, sizeof *times, compare_times);
    return times[TIMED / 2];
}

static void open_project(Server *server) {
    char message[8192];
    snprintf(message, sizeof message, "{\"id\":1,\"method\":\"initialize\",\"params\":{\"rootUri\":\"file://%s\"}}",
             server->folder);
    post(server, message);
    snprintf(message, sizeof message,
             "{\"method\":\"textDocument/didOpen\",\"params\":{\"textDocument\":{\"uri\":\"file://%s/"
             "new.skill\",\"version\":0,"
             "\"text\":\"skill typed {\\n  damage(caster, 1)\\n}\\n\"}}}",
             server->folder);
    post(server, message);
    await_diagnostics(server);
}

int main(int count, char **arguments) {
    require(count >= 3, "usage: editing CANTRIP EMPTY_FOLDER [EDITS_FOR_EACH_WAIT]");
    long burst = count > 3 ? strtol(arguments[3], NULL, 10) : 25;
    require(burst > 0, "the edits for each wait are at least 1");
    write_project(arguments[2]);
    Server server = start_server(arguments[1], arguments[2]);
    open_project(&server);

    double checks[TIMED], edits[2][TIMED];
    for (int round = 0; round < TIMED; round++) {
        checks[round] = time_check(arguments[1], arguments[2]);
        for (int is_sound = 0; is_sound < 2; is_sound++) {
            double start = milliseconds();
            edit(&server);
            await_diagnostics(&server);
            edits[is_sound][round] = milliseconds() - start;
        }
    }
    double check = median(checks);
    printf("\nEditing a project of %d skills   Milliseconds  Over check\n", FILES * SKILLS_IN_FILE);
    printf("cantrip check                      %12.1f\n", check);
    printf("An edit that makes an error        %12.1f  %10.2f\n", median(edits[0]), median(edits[0]) / check);
    printf("An edit that mends it              %12.1f  %10.2f\n", median(edits[1]), median(edits[1]) / check);

    printf("\nResident MiB, waiting for diagnostics after every %ld edits\n%6d edits  %.1f\n", burst, 0,
           resident_mebibytes(&server));
    for (int done = 1; done <= EDITS; done++) {
        edit(&server);
        if (done % burst == 0 || done % (EDITS / SAMPLES) == 0) await_diagnostics(&server);
        if (done % (EDITS / SAMPLES) == 0) printf("%6d edits  %.1f\n", done, resident_mebibytes(&server));
    }
    fclose(server.to);
    waitpid(server.process, NULL, 0);
    return 0;
}
