/* `cantrip frames`: makes a table of what each skill does in its rehearsals. */
#include "frames.h"

#include <math.h>
#include <string.h>

static const Option TABLE_FORMAT_OPTION = {"--format", "text|csv", .help = "csv is for a spreadsheet (default: text)"};
static const Option LEVEL_OPTION = {"--level", "N", .help = "the level at which skills are cast (default: 1)"};

typedef enum TableColumn {
    COLUMN_SKILL,
    COLUMN_MOVE,
    COLUMN_RATE,
    COLUMN_STARTUP,
    COLUMN_ACTIVE,
    COLUMN_RECOVERY,
    COLUMN_TOTAL,
    COLUMN_COMMIT,
    COLUMN_ACTIVE_AT,
    COLUMN_CANCELS,
    COLUMN_NOTE,
    COLUMN_COUNT
} TableColumn;

/* A cell that is NULL is empty. */
typedef struct TableRow {
    const char *cells[COLUMN_COUNT];
} TableRow;

typedef ARRAY(TableRow) TableRows;

static const TableRow TITLES = {
    {"Skill", "Move", "Rate", "Start-up", "Active", "Recovery", "Total", "Commit", "Active at", "Cancels"}};
static const TableRow KEYS = {{"skill", "move", "frame_rate", "startup", "active", "recovery", "total", "commit",
                               "active_at", "cancels", "note"}};
static const char ALIGNMENTS[] = "llrrrrrrlll";
static const char TAPPED[] = "tapped";

static const char *rate_text(Arena *arena, double frame_rate) { return format_text(arena, "%.10g", frame_rate); }

static const char *frames_text(Arena *arena, const Move *move, ct_time time) {
    return format_text(arena, "%.10g", round(100 * move->frame_rate * (double)time / (double)CT_SECOND) / 100);
}

static const char *window_text(Arena *arena, const Move *move, Window window) {
    const char *start = frames_text(arena, move, window.start - move->start);
    if (window.end < 0) return format_text(arena, "%sf..", start);
    if (window.start == window.end) return format_text(arena, "%sf", start);
    return format_text(arena, "%sf..%sf", start, frames_text(arena, move, window.end - move->start));
}

/* Windows that touch are one. Leaves in `whole` the first start and the last end. */
static const char *list_active(Arena *arena, const Move *move, Window *whole) {
    enum { MOST_LISTED = 6 };
    ARRAY(Window) joined = {0};
    Bytes text = {0};
    for (uint32_t i = 0; i < move->windows.count; i++) {
        Window window = move->windows.items[i], *last = joined.count ? &joined.items[joined.count - 1] : NULL;
        if (window.deed == DEED_CANCEL || window.deed < whole->deed) continue;
        if (window.deed > whole->deed) *whole = window, joined.count = 0, last = NULL;
        if (!last || (last->end >= 0 && window.start > last->end))
            APPEND(arena, joined, window);
        else if (last->end >= 0 && (window.end < 0 || window.end > last->end))
            last->end = window.end;
        whole->end = joined.items[joined.count - 1].end;
    }
    for (uint32_t i = 0; i < joined.count && i <= MOST_LISTED; i++)
        append_text(arena, &text, "%s%s", i ? ", " : "",
                    i < MOST_LISTED ? window_text(arena, move, joined.items[i])
                                    : format_text(arena, "and %u more", joined.count - i));
    return text_in(text);
}

static const char *list_cancels(Arena *arena, const Move *move) {
    Bytes text = {0};
    for (uint32_t i = 0; i < move->windows.count; i++)
        if (move->windows.items[i].deed == DEED_CANCEL)
            append_text(arena, &text, "%s%s into %s", text.count ? "; " : "",
                        window_text(arena, move, move->windows.items[i]), move->windows.items[i].into);
    return text_in(text);
}

static TableRow row_of(Arena *arena, const char *skill, const char *name, const Move *move, const char *note) {
    Window active = {0};
    TableRow row = {{skill, name, rate_text(arena, move->frame_rate), [COLUMN_NOTE] = note}};
    row.cells[COLUMN_ACTIVE_AT] = list_active(arena, move, &active);
    row.cells[COLUMN_CANCELS] = list_cancels(arena, move);
    bool has_end = active.deed && active.end >= 0;
    if (active.deed) row.cells[COLUMN_STARTUP] = frames_text(arena, move, active.start - move->start);
    if (has_end) row.cells[COLUMN_ACTIVE] = frames_text(arena, move, active.end - active.start);
    if (has_end && move->end >= 0)
        row.cells[COLUMN_RECOVERY] = frames_text(arena, move, move->end > active.end ? move->end - active.end : 0);
    if (move->end >= 0) row.cells[COLUMN_TOTAL] = frames_text(arena, move, move->end - move->start);
    if (move->commit >= 0) row.cells[COLUMN_COMMIT] = frames_text(arena, move, move->commit - move->start);
    return row;
}

static const char *cell_of(const TableRow *row, TableColumn column) {
    return row->cells[column] ? row->cells[column] : "";
}

static bool has_same_figures(const TableRow *a, const TableRow *b) {
    for (TableColumn column = COLUMN_RATE; column < COLUMN_COUNT; column++)
        if (!same_text(cell_of(a, column), cell_of(b, column))) return false;
    return true;
}

static const char *name_of_timeline(Arena *arena, const Node *timeline) {
    if (timeline->kind != NODE_GROUP) return shortened(arena, timeline->value->span, 40);
    return format_text(arena, "line %u", position_of(timeline->span.source, timeline->span.start).line);
}

static void add_skill(TableRows *rows, const Stage *stage, const Symbol *skill) {
    Arena *arena = stage->arena;
    if (is_only_passive(skill)) {
        APPEND(arena, *rows, (TableRow){{skill->name, "passive"}});
        return;
    }
    Rehearsal tapped = rehearse(stage, skill->id, BUTTON_TAPPED), held = rehearse(stage, skill->id, BUTTON_HELD),
              repeated = rehearse(stage, skill->id, BUTTON_REPEATED);
    TableRow tap = row_of(arena, skill->name, TAPPED, tapped.moves.items, tapped.note),
             hold = row_of(arena, skill->name, "held", held.moves.items, held.note);
    bool hold_ends = held.moves.items->end >= 0;
    if (!hold_ends && !tapped.note) tap.cells[COLUMN_NOTE] = "it goes on while held";
    APPEND(arena, *rows, tap);
    if (hold_ends && !has_same_figures(&tap, &hold)) APPEND(arena, *rows, hold);
    for (const Move *move = repeated.moves.items;
         repeated.moves.count > 1 && move < repeated.moves.items + repeated.moves.count; move++) {
        TableRow part = row_of(arena, skill->name, name_of_timeline(arena, move->timeline), move, NULL);
        APPEND(arena, *rows, part);
    }
}

/* For a terminal, it leaves out what goes without saying, and then the columns that say nothing. */
static void thin_out(TableRows rows, TableRow *titles, const char *usual_rate) {
    for (TableColumn column = 0; column < COLUMN_COUNT; column++) {
        const char *usual = column == COLUMN_MOVE ? TAPPED : column == COLUMN_RATE ? usual_rate : "";
        bool is_used = false;
        for (TableRow *row = rows.items; row < rows.items + rows.count; row++) {
            if (same_text(cell_of(row, column), usual)) row->cells[column] = NULL;
            is_used |= *cell_of(row, column) != 0;
        }
        if (!is_used) titles->cells[column] = NULL;
    }
}

static Status print_frames(const Call *call, const Stage *stage) {
    const Symbols *skills = &stage->program->numbered[SYMBOL_SKILL];
    const char *only = given(call, &ONLY_OPTION), *rate = rate_text(call->arena, stage->program->frame_rate);
    TableRows rows = {0};
    for (uint32_t i = 0; i < skills->count; i++)
        if (!only || strstr(skills->items[i]->name, only)) add_skill(&rows, stage, skills->items[i]);
    if (!rows.count)
        return only ? wrong_call(call, "no skill has `%s` in its name", only)
                    : complain("there is no skill to measure");
    bool is_csv = same_text(given(call, &TABLE_FORMAT_OPTION), "csv");
    TableRow headings = is_csv ? KEYS : TITLES;
    if (!is_csv) thin_out(rows, &headings, rate);
    Listing listing = {call->arena, ALIGNMENTS, {0}};
    for (uint32_t i = 0; i <= rows.count; i++)
        for (TableColumn column = 0; column < COLUMN_COUNT; column++)
            add_cell(&listing, "%s",
                     is_csv || column != COLUMN_NOTE ? cell_of(i ? &rows.items[i - 1] : &headings, column) : "");
    if (is_csv) {
        print_csv(&listing);
        return STATUS_OK;
    }
    print_aligned(&listing, "");
    printf("\nIn frames, at %s a second%s.\n", rate, headings.cells[COLUMN_RATE] ? " where no rate is given" : "");
    for (const TableRow *row = rows.items; row < rows.items + rows.count; row++)
        if (row->cells[COLUMN_NOTE])
            printf("%s%s: %s\n", row->cells[COLUMN_SKILL], row->cells[COLUMN_MOVE] ? ", held" : "",
                   one_line(call->arena, row->cells[COLUMN_NOTE]));
    return STATUS_OK;
}

static Status run_frames(const Call *call) {
    Project project = {0};
    Marks marks = {0};
    ct_pack *pack = NULL;
    uint64_t level = 1;
    Status status = read_whole_number(call, &LEVEL_OPTION, 1, INT32_MAX, &level);
    if (status == STATUS_OK) status = read_project(call, &project);
    if (status == STATUS_OK) status = load_project(call, &project, ONLY_SOURCES);
    ct_pack_destroy(project.pack);
    if (status != STATUS_OK) return status;
    Compilation staged =
        compile_project(call, &project, call->arena, (CompileOptions){.editor.edit = set_stage, .marks = &marks});
    if (staged.diagnostics.errors) print_diagnostics(&staged.diagnostics);
    status = staged.diagnostics.errors ? STATUS_FAULT : load_compiled(&staged, &pack);
    Stage stage = {call->arena, &project, staged.program, &marks, pack, (uint32_t)level};
    if (status == STATUS_OK) status = print_frames(call, &stage);
    ct_pack_destroy(pack);
    return status;
}

const Command FRAMES_COMMAND = {"frames",
                                "PATH...",
                                "Print each skill's start-up, active and recovery frames, commit and cancel windows",
                                OPTIONS(&ONLY_OPTION, &LEVEL_OPTION, &TABLE_FORMAT_OPTION),
                                run_frames,
                                NULL};
