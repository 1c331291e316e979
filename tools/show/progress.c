/* A bar on standard error, for work that may take a while. */
#include "tools/tool.h"

#include <inttypes.h>

void draw_progress(Bar *progress) {
    enum { WIDTH = 30 };
    double now = seconds_now();
    if (!progress->is_shown || now - progress->drawn < 0.1) return;
    uint64_t done = atomic_load(&progress->done);
    double share = (double)done / (double)progress->total;
    progress->drawn = now;
    progress->is_on_screen = true;
    fputs("\r[", stderr);
    for (int i = 0; i < WIDTH; i++) fputc(i < (int)(share * WIDTH) ? '#' : '-', stderr);
    fprintf(stderr, "] %" PRIu64 "/%" PRIu64 ", %.0fs left\033[K", done, progress->total,
            (now - progress->began) * (1 - share) / share);
}

void clear_progress(Bar *progress) {
    if (progress->is_on_screen) fputs("\r\033[K", stderr);
    progress->is_on_screen = false;
}
