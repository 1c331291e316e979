/* Prints what `cantrip sim` has measured: for a designer, for a spreadsheet or for a program. */
#include "sim.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *key, *title;
} MEASURES[] = {{"win_rate", "Win rate"},
                {"draw_rate", "Draws"},
                {"unfinished_rate", "Unfinished"},
                {"failure_rate", "Failed expects"},
                {"duration", "Duration"},
                {"time_to_kill", "Time to kill"},
                {"damage", "Damage"},
                {"casts", "Casts"},
                {"uptime", "Uptime"}};

static int compare_names(const char *a, const char *b) { return strcmp(a ? a : "", b ? b : ""); }

/* By what is measured, and then by point, so that a sweep's values stand together. */
static int compare_rows(const void *left, const void *right) {
    const Finding *a = left, *b = right;
    Subject first = a->tally.subject, second = b->tally.subject;
    if (first.measure != second.measure) return first.measure < second.measure ? -1 : 1;
    if (first.team != second.team) return first.team < second.team ? -1 : 1;
    int order = compare_names(a->unit, b->unit);
    if (!order) order = compare_names(a->buff, b->buff);
    if (!order) order = compare_names(a->skill, b->skill);
    return order ? order : (a->point > b->point) - (a->point < b->point);
}

static uint32_t number_name(Arena *arena, Report *report, const ct_pack *pack, ct_kind kind, ct_id id) {
    if (!id) return 0;
    const char *name = format_text(arena, "%s", ct_name(pack, kind, id));
    MapEntry *entry = map_entry(arena, &report->numbers, name, strlen(name));
    if (!entry->number) {
        APPEND(arena, report->names, name);
        entry->number = report->names.count;
    }
    return (uint32_t)entry->number;
}

void add_point(Arena *arena, Report *report, const ct_pack *pack, const Tallies *tallies) {
    Tallies named = {.arena = report->subjects.arena = arena};
    for (uint32_t i = 0; i < tallies->list.count; i++) {
        Subject subject = tallies->list.items[i].subject;
        subject.unit = number_name(arena, report, pack, CT_KIND_UNIT, subject.unit);
        subject.skill = number_name(arena, report, pack, CT_KIND_SKILL, subject.skill);
        subject.buff = number_name(arena, report, pack, CT_KIND_BUFF, subject.buff);
        merge_tally(tally_of(&named, subject), tallies->list.items[i]);
        if (subject.measure != MEASURE_PRESENCE) tally_of(&report->subjects, subject);
    }
    APPEND(arena, report->by_point, named);
}

static const char *name_or_null(const Report *report, uint32_t number) {
    return number ? report->names.items[number - 1] : NULL;
}

/* A run that says nothing of the subject counts as 0, unless nobody died in it, or there was nobody to have the buff.
 */
static void add_row(Arena *arena, Report *report, Subject subject, uint32_t point) {
    Tallies *tallies = &report->by_point.items[point];
    Tally tally = *tally_of(tallies, subject);
    double runs = subject.measure == MEASURE_TIME_TO_KILL ? tally.count
                  : subject.measure == MEASURE_UPTIME
                      ? tally_of(tallies, (Subject){MEASURE_PRESENCE, subject.team, subject.unit, 0, 0})->count
                      : (double)report->runs;
    if (runs < 1) return;
    merge_tally(&tally, (Tally){.count = runs - tally.count});
    if (is_rate((Measure)subject.measure)) tally.mean = round(tally.mean * runs) / runs;
    APPEND(arena, report->rows,
           (Finding){point, tally, name_or_null(report, subject.unit), name_or_null(report, subject.skill),
                     name_or_null(report, subject.buff)});
}

static bool has_team(const Finding *row) { return row->unit || row->tally.subject.measure == MEASURE_WIN_RATE; }

static double deviation_of(const Tally *tally) { return sqrt(tally->squares / (tally->count - 1)); }

static const char *value_at(const Report *report, const Finding *row, uint32_t sweep) {
    choose_point(&report->sweeps, row->point);
    return report->sweeps.items[sweep].values.items[report->sweeps.items[sweep].at];
}

/* ---- For a designer ---- */

static const char *rounded(Arena *arena, Measure measure, double value) {
    if (is_rate(measure) || measure == MEASURE_UPTIME) return format_text(arena, "%.1f%%", 100 * value);
    return format_text(arena, measure <= MEASURE_TIME_TO_KILL ? "%.2fs" : "%.2f", value);
}

static const char *subject_text(Arena *arena, const Finding *row) {
    Measure measure = (Measure)row->tally.subject.measure;
    const char *what = row->skill ? row->skill : row->buff ? row->buff : measure == MEASURE_DAMAGE ? "no skill" : NULL;
    const char *team = has_team(row) ? format_text(arena, "team %d", row->tally.subject.team) : "";
    const char *who = row->unit ? format_text(arena, "%s (%s)", row->unit, team) : team;
    return what ? format_text(arena, "%s%s%s", who, *who ? ": " : "", what) : who;
}

static Listing begin_listing(Arena *arena, const char *before, uint32_t sweeps, const char *after) {
    char *alignments = format_text(arena, "%s%*s%s", before, (int)sweeps, "", after);
    memset(alignments + strlen(before), 'r', sweeps);
    return (Listing){arena, alignments, {0}};
}

static void print_text(Arena *arena, const Report *report) {
    Listing listing = begin_listing(arena, "ll", report->sweeps.count, "rrrl");
    add_cell(&listing, "%s", ""), add_cell(&listing, "%s", "");
    for (uint32_t i = 0; i < report->sweeps.count; i++) add_cell(&listing, "%s", report->sweeps.items[i].name);
    add_cell(&listing, "Mean"), add_cell(&listing, "95%% from"), add_cell(&listing, "to");
    add_cell(&listing, "%s", "");
    const char *last_subject = NULL;
    for (uint32_t i = 0; i < report->rows.count; i++) {
        const Finding *row = &report->rows.items[i];
        Measure measure = (Measure)row->tally.subject.measure;
        Interval interval = interval_of(&row->tally);
        const char *subject = subject_text(arena, row);
        bool is_first = !i || row[-1].tally.subject.measure != measure;
        add_cell(&listing, "%s", is_first ? MEASURES[measure].title : "");
        add_cell(&listing, "%s", is_first || !same_text(subject, last_subject) ? subject : "");
        last_subject = subject;
        for (uint32_t j = 0; j < report->sweeps.count; j++) add_cell(&listing, "%s", value_at(report, row, j));
        add_cell(&listing, "%s", rounded(arena, measure, row->tally.mean));
        add_cell(&listing, "%s", interval.is_known ? rounded(arena, measure, interval.low) : "");
        add_cell(&listing, "%s", interval.is_known ? rounded(arena, measure, interval.high) : "");
        add_cell(&listing, "%s",
                 row->tally.count < (double)report->runs ? format_text(arena, "in %.0f of the runs", row->tally.count)
                                                         : "");
    }
    printf("%s, %" PRIu64 " run%s%s\n\n", quoted(arena, report->scenario), report->runs, report->runs == 1 ? "" : "s",
           report->sweeps.count ? " each" : "");
    print_aligned(&listing, "");
}

/* ---- For programs ---- */

static void print_as_csv(Arena *arena, const Report *report) {
    static const char *const HEADINGS[] = {"measure", "team", "unit", "skill",     "buff",
                                           "mean",    "low",  "high", "deviation", "runs"};
    Listing listing = begin_listing(arena, "", report->sweeps.count, "llllllllll");
    for (uint32_t i = 0; i < report->sweeps.count; i++) add_cell(&listing, "%s", report->sweeps.items[i].name);
    for (size_t i = 0; i < COUNT_OF(HEADINGS); i++) add_cell(&listing, "%s", HEADINGS[i]);
    for (uint32_t i = 0; i < report->rows.count; i++) {
        const Finding *row = &report->rows.items[i];
        Interval interval = interval_of(&row->tally);
        for (uint32_t j = 0; j < report->sweeps.count; j++) add_cell(&listing, "%s", value_at(report, row, j));
        add_cell(&listing, "%s", MEASURES[row->tally.subject.measure].key);
        add_cell(&listing, "%s", has_team(row) ? format_text(arena, "%d", row->tally.subject.team) : "");
        const char *names[] = {row->unit, row->skill, row->buff};
        for (size_t j = 0; j < COUNT_OF(names); j++) add_cell(&listing, "%s", names[j] ? names[j] : "");
        const double numbers[] = {row->tally.mean, interval.is_known ? interval.low : NAN,
                                  interval.is_known ? interval.high : NAN, deviation_of(&row->tally), row->tally.count};
        for (size_t j = 0; j < COUNT_OF(numbers); j++)
            add_cell(&listing, "%s", isfinite(numbers[j]) ? number_text(arena, numbers[j], false) : "");
    }
    print_csv(&listing);
}

static json_t *name_json(const char *name) { return name ? text_json(name) : json_null(); }

static json_t *row_json(const Report *report, const Finding *row) {
    Interval interval = interval_of(&row->tally);
    json_t *sweep = json_object();
    for (uint32_t i = 0; i < report->sweeps.count; i++)
        json_object_set_new(sweep, report->sweeps.items[i].name, text_json(value_at(report, row, i)));
    return json_pack("{s:o, s:s, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "sweep", sweep, "measure",
                     MEASURES[row->tally.subject.measure].key, "team",
                     has_team(row) ? json_integer(row->tally.subject.team) : json_null(), "unit", name_json(row->unit),
                     "skill", name_json(row->skill), "buff", name_json(row->buff), "mean", number_json(row->tally.mean),
                     "low", number_json(interval.is_known ? interval.low : NAN), "high",
                     number_json(interval.is_known ? interval.high : NAN), "deviation",
                     number_json(deviation_of(&row->tally)), "runs", number_json(row->tally.count));
}

void print_report(Arena *arena, Report *report, const char *format) {
    for (uint32_t i = 0; i < report->subjects.list.count; i++)
        for (uint32_t point = 0; point < report->points; point++)
            add_row(arena, report, report->subjects.list.items[i].subject, point);
    if (report->rows.count) qsort(report->rows.items, report->rows.count, sizeof(Finding), compare_rows);
    if (!same_text(format, "json")) {
        (same_text(format, "csv") ? print_as_csv : print_text)(arena, report);
        return;
    }
    json_t *results = json_array();
    for (uint32_t i = 0; i < report->rows.count; i++)
        json_array_append_new(results, row_json(report, &report->rows.items[i]));
    print_json(json_pack("{s:o, s:I, s:o}", "scenario", text_json(report->scenario), "runs", (json_int_t)report->runs,
                         "results", results));
}
