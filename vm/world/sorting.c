/* Sorts timers. They were set in order, so they come in a few sorted runs, often one long and the rest short. This
 * merges runs of like length first, and moves the stretches of a long one whole. */
#include "runtime.h"

enum { SHORTEST_RUN = 8, UNEVEN = 8, MOST_RUNS = 34 };

CT_INLINE bool comes_first(const Timer *a, const Timer *b, bool at_once) {
    return at_once ? a->order < b->order : cti_timer_precedes(a, b);
}

/* The first of `count` sorted timers that `timer` comes before; or with `or_ties`, that does not come before it. */
static const Timer *place_among(const Timer *sorted, size_t count, const Timer *timer, bool or_ties) {
    while (count) {
        size_t half = count / 2;
        bool is_past = or_ties ? cti_timer_precedes(sorted + half, timer) : !cti_timer_precedes(timer, sorted + half);
        sorted += is_past ? half + 1 : 0;
        count = is_past ? count - half - 1 : half;
    }
    return sorted;
}

static Timer *move_timers(Timer *to, const Timer *from, const Timer *end) {
    return (Timer *)memmove(to, from, (size_t)(end - from) * sizeof *to) + (end - from);
}

static void merge_few_from_the_right(Timer *first, const Timer *middle, const Timer *end, Timer *spare) {
    for (size_t few = (size_t)(move_timers(spare, middle, end) - spare); few; few--) {
        Timer *stop = first + (place_among(first, (size_t)(middle - first), &spare[few - 1], false) - first);
        move_timers(stop + few, stop, middle);
        stop[few - 1] = spare[few - 1];
        middle = stop;
    }
}

/* Merges two neighbouring runs, in place. Of equals, the earlier stays first. */
CT_INLINE void merge(Timer *to, const Timer *right, const Timer *end, Timer *spare, bool at_once) {
    to += place_among(to, (size_t)(right - to), right, false) - to;
    if (right - to > UNEVEN * (end - right)) {
        merge_few_from_the_right(to, right, end, spare);
        return;
    }
    const Timer *left = spare, *middle = move_timers(spare, to, right);
    if (end - right > UNEVEN * (middle - left)) {
        for (; left < middle; *to++ = *left++) {
            const Timer *stop = place_among(right, (size_t)(end - right), left, true);
            to = move_timers(to, right, stop), right = stop;
        }
    }
    while (left < middle && right < end) {
        size_t takes_right = comes_first(right, left, at_once);
        *to++ = *(takes_right ? right : left);
        right += takes_right, left += 1 - takes_right;
    }
    move_timers(to, left, middle);
}

/* Where the run from `first` ends. One that is very short is made longer. */
CT_INLINE Timer *end_of_run(Timer *first, const Timer *end, bool at_once) {
    Timer *at = first + 1;
    while (at < end && !comes_first(at, at - 1, at_once)) at++;
    for (; at < end && at < first + SHORTEST_RUN; at++) {
        Timer held = *at, *hole = at;
        for (; hole > first && comes_first(&held, hole - 1, at_once); hole--) *hole = hole[-1];
        *hole = held;
    }
    return at;
}

/* Each run that waits is more than twice as long as the next, so there are few. */
CT_INLINE void sort(Timer *timers, Timer *spare, uint32_t count, bool at_once) {
    Timer *starts[MOST_RUNS], *at = timers, *end = timers + count;
    for (int runs = 0; at < end;) {
        starts[runs++] = at;
        at = end_of_run(at, end, at_once);
        for (; runs > 1 && (at == end || starts[runs - 1] - starts[runs - 2] <= 2 * (at - starts[runs - 1])); runs--)
            merge(starts[runs - 2], starts[runs - 1], at, spare, at_once);
    }
}

void cti_sort_timers(Timer *timers, Timer *spare, uint32_t count, bool at_once) {
    if (at_once)
        sort(timers, spare, count, true);
    else
        sort(timers, spare, count, false);
}
