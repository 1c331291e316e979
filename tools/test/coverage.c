/* Says which of the game's nodes the tests have run. The tests' own statements do not count. */
#include "test.h"

#include <inttypes.h>
#include <stdlib.h>

/* A node of the source. Each copy of its code has a mark. */
typedef struct Spot {
    Span span;
    Position position;
    uint64_t count;
    bool is_boundary, starts_script; /* the first is no node, but the start of an item at the top of a file */
} Spot;

typedef ARRAY(Spot) Spots;

Status begin_coverage(const Call *call, Project *project, Coverage *coverage) {
    Compilation marked = compile_project(call, project, call->arena, (CompileOptions){.marks = &coverage->marks});
    if (marked.diagnostics.errors) print_diagnostics(&marked.diagnostics);
    if (marked.diagnostics.errors || load_compiled(&marked, &coverage->pack) != STATUS_OK) return STATUS_FAULT;
    coverage->trees = marked.trees;
    coverage->counts = NEW_ARRAY(call->arena, uint64_t, coverage->marks.list.count + 1);
    return STATUS_OK;
}

typedef struct Count {
    const Coverage *coverage;
    bool is_over;
} Count;

static void count_mark(ct_world *world, const Glimpse *glimpse, void *user) {
    Count *count = user;
    (void)world;
    if (glimpse->kind != GLIMPSE_MARK || count->is_over) return;
    count->coverage->counts[glimpse->what]++;
    count->is_over = count->coverage->marks.list.items[glimpse->what].kind == MARK_END;
}

static void stop_counting(ct_world *world, const ct_event *event, void *user) {
    (void)world, (void)event;
    ((Count *)user)->is_over = true;
}

/* In a world of its own, so that neither slices nor rollbacks change the counts. */
void measure_coverage(const Coverage *coverage, const PlaySettings *settings, uint32_t script) {
    Count count = {coverage, false};
    ct_world_options options = roomy_world(settings->seed);
    ct_world *world;
    if (cti_create_watched(coverage->pack, &options, count_mark, &count, &world) != CT_OK) return;
    const int endings[] = {CT_EVENT_FAULT, EVENT_EXPECT_FAILED, EVENT_SCRIPT_ENDED};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        ct_on_event(world, (ct_event_type)endings[i], 0, stop_counting, &count);
    ct_result result = cti_start_script(world, script);
    while (!count.is_over && result != CT_ERROR_MEMORY && ct_now(world) < settings->limit) {
        ct_time left = settings->limit - ct_now(world);
        result = ct_advance(world, left < CT_SECOND ? left : CT_SECOND);
    }
    ct_world_destroy(world);
}

static int compare_spots(const void *left, const void *right) {
    Span a = ((const Spot *)left)->span, b = ((const Spot *)right)->span;
    if (a.source->order != b.source->order) return a.source->order < b.source->order ? -1 : 1;
    return a.start != b.start ? (a.start < b.start ? -1 : 1) : (a.end < b.end) - (a.end > b.end);
}

/* An element's span is only its name, so a script is taken to last until the next item of its file. */
static void add_boundaries(Arena *arena, Nodes trees, Spots *spots) {
    EACH_ITEM (tree, trees)
        EACH_ITEM (item, tree->items) {
            bool is_script =
                item->kind == NODE_DECLARATION && (same_text(item->word, "test") || same_text(item->word, "scenario"));
            Span onwards = {item->span.source, item->span.start, UINT32_MAX};
            APPEND(arena, *spots, (Spot){onwards, .is_boundary = true, .starts_script = is_script});
        }
}

/* In the order of the sources. */
static Spots find_spots(Arena *arena, const Coverage *coverage) {
    Spots all = {0}, spots = {0};
    for (uint32_t i = 0; i < coverage->marks.list.count; i++)
        if (coverage->marks.list.items[i].kind == MARK_NODE)
            APPEND(arena, all, (Spot){coverage->marks.list.items[i].span, .count = coverage->counts[i]});
    add_boundaries(arena, coverage->trees, &all);
    if (all.count) qsort(all.items, all.count, sizeof *all.items, compare_spots);
    const Source *in_script = NULL;
    for (uint32_t i = 0; i < all.count; i++) {
        Spot spot = all.items[i];
        if (spot.is_boundary) in_script = spot.starts_script ? spot.span.source : NULL;
        if (spot.is_boundary || spot.span.source == in_script) continue;
        spot.position = position_of(spot.span.source, spot.span.start);
        if (spots.count && compare_spots(&spot, &spots.items[spots.count - 1]) == 0)
            spots.items[spots.count - 1].count += spot.count;
        else
            APPEND(arena, spots, spot);
    }
    return spots;
}

static uint32_t end_of_file(Spots spots, uint32_t first) {
    uint32_t end = first;
    while (end < spots.count && spots.items[end].span.source->order == spots.items[first].span.source->order) end++;
    return end;
}

/* Moves past the nodes that start on one line, and returns the most that any of them ran. */
static uint64_t take_line(const Spot **next, const Spot *end) {
    uint64_t most = 0;
    for (uint32_t line = (*next)->position.line; *next < end && (*next)->position.line == line; ++*next)
        if ((*next)->count > most) most = (*next)->count;
    return most;
}

typedef struct Share {
    uint32_t reached, all;
} Share;

static void count_in(Share *file, Share *total, bool is_reached) {
    file->all++, total->all++;
    file->reached += is_reached, total->reached += is_reached;
}

/* Rounded down, so that only all is 100%. */
static void add_share(Listing *listing, Share share) {
    add_cell(listing, "%u/%u", share.reached, share.all);
    add_cell(listing, "%u%%", share.all ? (unsigned)(100 * (uint64_t)share.reached / share.all) : 100);
}

/* Runs of whole lines as `12-15`, and a node on a line that was reached as `20:31`. */
static const char *list_unreached(Arena *arena, const Spot *first, const Spot *end) {
    Bytes text = {0};
    for (const Spot *next = first; first < end; first = next) {
        if (take_line(&next, end)) {
            for (const Spot *spot = first; spot < next; spot++)
                if (!spot->count) append_text(arena, &text, ", %u:%u", spot->position.line, spot->position.column);
            continue;
        }
        for (const Spot *further = next; further < end && !take_line(&further, end);) next = further;
        append_text(arena, &text, ", %u", first->position.line);
        if (next[-1].position.line > first->position.line) append_text(arena, &text, "-%u", next[-1].position.line);
    }
    return text.count ? text.items + 2 : "";
}

void print_coverage(Arena *arena, const Coverage *coverage) {
    static const char *const HEADINGS[] = {"File", "Nodes", "", "Lines", "", "Never reached"};
    Spots spots = find_spots(arena, coverage);
    Listing listing = {arena, "lrrrrl", {0}};
    Share all_nodes = {0}, all_lines = {0};
    for (size_t i = 0; i < COUNT_OF(HEADINGS); i++) add_cell(&listing, "%s", HEADINGS[i]);
    for (uint32_t first = 0; first < spots.count; first = end_of_file(spots, first)) {
        const Spot *start = spots.items + first, *end = spots.items + end_of_file(spots, first);
        Share nodes = {0}, lines = {0};
        for (const Spot *spot = start; spot < end; spot++) count_in(&nodes, &all_nodes, spot->count);
        for (const Spot *next = start; next < end;) count_in(&lines, &all_lines, take_line(&next, end));
        add_cell(&listing, "%s", start->span.source->path);
        add_share(&listing, nodes);
        add_share(&listing, lines);
        add_cell(&listing, "%s", list_unreached(arena, start, end));
    }
    add_cell(&listing, "All");
    add_share(&listing, all_nodes);
    add_share(&listing, all_lines);
    add_cell(&listing, "%s", "");
    putchar('\n');
    print_aligned(&listing, "");
}

Status write_lcov(Arena *arena, const char *path, const Coverage *coverage) {
    Spots spots = find_spots(arena, coverage);
    Bytes out = {0};
    append_text(arena, &out, "TN:\n");
    for (uint32_t first = 0; first < spots.count; first = end_of_file(spots, first)) {
        const Spot *next = spots.items + first, *end = spots.items + end_of_file(spots, first);
        Share lines = {0}, unused = {0};
        append_text(arena, &out, "SF:%s\n", one_line(arena, next->span.source->path));
        while (next < end) {
            uint32_t line = next->position.line;
            uint64_t count = take_line(&next, end);
            count_in(&lines, &unused, count);
            append_text(arena, &out, "DA:%u,%" PRIu64 "\n", line, count);
        }
        append_text(arena, &out, "LF:%u\nLH:%u\nend_of_record\n", lines.all, lines.reached);
    }
    return write_output(arena, path, out);
}
