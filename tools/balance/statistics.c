/* Means, and how far they can be trusted. */
#include "sim.h"

#include <math.h>

static const double Z = 1.959963984540054; /* 97.5% of the normal distribution lies below it */

Tally *tally_of(Tallies *tallies, Subject subject) {
    MapEntry *place = map_entry(tallies->arena, &tallies->places, &subject, sizeof subject);
    if (!place->number) {
        APPEND(tallies->arena, tallies->list, (Tally){.subject = subject});
        place->number = tallies->list.count;
    }
    return &tallies->list.items[place->number - 1];
}

/* By differences, since a sum of squares loses all its digits when the values are large and close. */
void merge_tally(Tally *into, Tally other) {
    if (other.count <= 0) return;
    double count = into->count + other.count, gap = other.mean - into->mean;
    into->squares += other.squares + gap * gap * into->count * other.count / count;
    into->mean += gap * (other.count / count);
    into->count = count;
}

/* The 97.5% point of Student's t: exact for few degrees of freedom, and then by the Cornish-Fisher series. */
static double student(double freedom) {
    static const double FEW[] = {12.706205, 4.302653, 3.182446, 2.776445, 2.570582, 2.446912, 2.364624, 2.306004};
    if ((size_t)freedom <= COUNT_OF(FEW)) return FEW[(size_t)freedom - 1];
    double s = Z * Z, first = (s + 1) / 4, second = ((5 * s + 16) * s + 3) / 96,
           third = (((3 * s + 19) * s + 17) * s - 15) / 384,
           fourth = ((((79 * s + 776) * s + 1482) * s - 1920) * s - 945) / 92160;
    return Z * (1 + (first + (second + (third + fourth / freedom) / freedom) / freedom) / freedom);
}

Interval interval_of(const Tally *tally) {
    double n = tally->count, mean = tally->mean;
    if (is_rate((Measure)tally->subject.measure)) {
        double weight = Z * Z / n, centre = (mean + weight / 2) / (1 + weight),
               half = sqrt(weight * (mean * (1 - mean) + weight / 4)) / (1 + weight);
        return (Interval){mean > 0 ? centre - half : 0, mean < 1 ? centre + half : 1, true};
    }
    if (n < 2) return (Interval){0};
    double half = student(n - 1) * sqrt(tally->squares / (n - 1) / n);
    double most = tally->subject.measure == MEASURE_UPTIME ? 1 : INFINITY;
    return (Interval){fmax(mean - half, 0), fmin(mean + half, most), true};
}
