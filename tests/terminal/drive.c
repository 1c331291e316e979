/* Runs a program on a pseudo-terminal, and plays a user at it: drive STEP... -- PROGRAM ARGUMENT...
 * A step that starts with `>` is typed once the program reads key by key, and one with `!` at once.
 * Any other is awaited in the output, after all that was awaited before.
 * It prints the output, and exits as the program does. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

enum { PATIENCE = 30000, GAVE_UP = 125 }; /* the first in milliseconds */

static char output[1 << 22];
static size_t size, seen;

/* 0 at the end, or when nothing comes. */
static int read_more(int terminal) {
    struct pollfd waiting = {terminal, POLLIN, 0};
    ssize_t count = poll(&waiting, 1, PATIENCE) > 0 ? read(terminal, output + size, sizeof output - 1 - size) : 0;
    if (count > 0) size += (size_t)count;
    return count > 0;
}

static int await(int terminal, const char *text) {
    const char *found;
    while (!(found = strstr(output + seen, text)))
        if (!read_more(terminal)) return 0;
    seen = (size_t)(found - output) + strlen(text);
    return 1;
}

/* A line editor shows its prompt a moment before it takes the terminal over, and starts to read. */
static int await_line_editor(int terminal) {
    struct termios mode;
    int waited = 0;
    for (; waited < PATIENCE && tcgetattr(terminal, &mode) == 0 && mode.c_lflag & ICANON; waited++) poll(NULL, 0, 1);
    poll(NULL, 0, 30);
    return waited < PATIENCE;
}

static void become(const char *terminal, char **program) {
    setsid();
    int own = open(terminal, O_RDWR);
    ioctl(own, TIOCSCTTY, 0);
    ioctl(own, TIOCSWINSZ, &(struct winsize){.ws_row = 50, .ws_col = 200});
    for (int stream = 0; stream < 3; stream++) dup2(own, stream);
    signal(SIGINT, SIG_DFL);
    execvp(program[0], program);
    _exit(GAVE_UP);
}

int main(int count, char **arguments) {
    int last = 1, terminal = posix_openpt(O_RDWR | O_NOCTTY), status = 0;
    while (last < count && strcmp(arguments[last], "--") != 0) last++;
    if (last + 1 >= count || terminal < 0 || grantpt(terminal) || unlockpt(terminal)) return GAVE_UP;
    pid_t child = fork();
    if (!child) become(ptsname(terminal), arguments + last + 1);
    for (int i = 1; i < last; i++) {
        const char *step = arguments[i];
        int is_typed = *step == '!' || (*step == '>' && await_line_editor(terminal));
        if (is_typed ? write(terminal, step + 1, strlen(step + 1)) > 0 : await(terminal, step)) continue;
        printf("%s\nThis never came: %s\n", output, step);
        kill(child, SIGKILL);
        return GAVE_UP;
    }
    while (read_more(terminal)) {
    }
    close(terminal);
    waitpid(child, &status, 0);
    fputs(output, stdout);
    return WIFEXITED(status) ? WEXITSTATUS(status) : GAVE_UP;
}
