/* Bounds the time and memory of a piece of work by the size of its sources, however they multiply each other. */
#include "source.h"

#include <setjmp.h>

struct Escape {
    jmp_buf place;
};

bool work_within_limits(Diagnostics *diagnostics, void (*work)(void *context), void *context) {
    struct Escape escape;
    diagnostics->effort.escape = &escape;
    diagnostics->effort.steps_left += FREE_STEPS + (int64_t)diagnostics->arena->used;
    if (setjmp(escape.place)) {
        diagnostics->effort.escape = NULL;
        return false;
    }
    work(context);
    diagnostics->effort.escape = NULL;
    return true;
}

_Noreturn void abandon_work(Diagnostics *diagnostics) { longjmp(diagnostics->effort.escape->place, 1); }

void refuse_effort(Diagnostics *diagnostics) {
    if (!diagnostics->effort.escape || !diagnostics->effort.place.source) return;
    error_at(diagnostics, diagnostics->effort.place, "this takes too much work for sources of this size");
    hint(diagnostics, "something here is copied or searched very many times: split it up, or move what is shared into "
                      "a fn or an action");
    abandon_work(diagnostics);
}
