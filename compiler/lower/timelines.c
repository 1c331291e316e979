/* Lowers a timeline to a table of entries, each with a routine, and checks what its times show to be wrong. */
#include "lowerer.h"
#include "marks.h"

#include <stdlib.h>
#include <string.h>

typedef struct Entry {
    const Node *clip, *track;
    const Symbol *kind; /* of clip, if it is one */
    EntryRow row;
    ct_time start, end; /* unless they are computed */
} Entry;

typedef ARRAY(Entry) Entries;

static void fold_in(const Lowerer *timeline, uint64_t word) {
    timeline->function->fingerprint = fold_word(timeline->function->fingerprint, word);
}

static uint32_t store_time(const Lowerer *timeline, const Node *time) {
    uint32_t value = lower_value(timeline, time);
    return emit(timeline, OP_STORE, value, 0, 0, new_slot(timeline, time->type)->index)->k;
}

static void lower_times(const Lowerer *timeline, Entry *entry) {
    const Node *from = entry->clip->left, *to = entry->clip->right ? entry->clip->right : from;
    const ct_value *start = try_constant(timeline, from), *end = try_constant(timeline, to);
    if (timeline->program->marks)
        APPEND(timeline->arena, timeline->program->marks->clips,
               (ClipTimes){entry->clip, timeline->function->span, start ? start->time : -1, end ? end->time : -1});
    if (start && end) {
        entry->start = start->time, entry->end = end->time;
        entry->row.start = add_constant(timeline->builder, *start);
        entry->row.end = add_constant(timeline->builder, *end);
        if (start->time < 0) error_at(timeline->program->diagnostics, from->span, "this is before the timeline starts");
        if (end->time < start->time)
            error_at(timeline->program->diagnostics, to->span, "this clip ends before it starts");
        return;
    }
    uint32_t mark = timeline->function->next_register;
    entry->row.flags |= CT_ENTRY_COMPUTED;
    entry->row.start = entry->row.end = store_time(timeline, from);
    if (to != from) entry->row.end = store_time(timeline, to);
    timeline->function->next_register = mark;
}

/* Most entries only release or show something, and need no code. */
static bool lower_plain_entry(const Lowerer *timeline, Entry *entry, const Node *call) {
    const Node *value = entry->clip->value;
    if (!value) return false;
    if (!entry->clip->right && value->kind == NODE_WORD && value->op == WORD_RELEASE && !value->guard) {
        entry->row.kind = CT_ENTRY_RELEASE;
        return true;
    }
    if (!entry->kind || timeline->actor || value->guard || function_of(timeline, call->symbol)) return false;
    ct_value *cells = NEW_ARRAY(timeline->arena, ct_value, entry->kind->signature->width), *at = cells;
    EACH_ITEM (argument, call->items) {
        const ct_value *known = try_constant(timeline, argument);
        if (!known) return false;
        memcpy(at, known, argument->type->width * sizeof *at);
        at += argument->type->width;
        fold_in(timeline, fingerprint_of_value(timeline, argument));
    }
    entry->row.kind = entry->clip->right ? CT_ENTRY_CLIP : CT_ENTRY_INSTANT;
    entry->row.cue = cue_id(timeline, call->symbol);
    entry->row.arguments = add_constants(timeline->builder, cells, entry->kind->signature->width);
    return true;
}

static void lower_hold(const Lowerer *routine, const Node *block) {
    Lowerer holder = begin_nested(routine, CT_FUNCTION_FRAME, block->span);
    emit_native(&holder, NATIVE_HOLD_TIMELINE, 0, 0);
    lower_statements(&holder, block->items, block->effects);
    emit(routine, OP_START, 0, 0, 0, finish_and_add(&holder));
    emit_aftermath(routine);
}

static void lower_entry(const Lowerer *timeline, Entry *entry) {
    const Node *clip = entry->clip, *call = clip->value && clip->value->kind == NODE_DO ? clip->value->value : NULL;
    entry->kind = call && call->symbol->kind == SYMBOL_CLIP ? call->symbol : NULL;
    bool is_watched = timeline->program->marks && !clip->span.source->is_library;
    if (!clip->guard && !clip->body && !is_watched && lower_plain_entry(timeline, entry, call)) return;
    Lowerer routine = begin_nested(timeline, 0, clip->span);
    routine.persists = entry->row.flags & CT_ENTRY_PERSISTS;
    if (clip->guard) jump_when(&routine, clip->guard, false, routine.on_return);
    mark_firing(&routine, clip, clip->scope);
    routine.marked = clip->value;
    if (clip->right || (entry->kind && clip->body)) {
        entry->row.kind = CT_ENTRY_CLIP;
        lower_clip(&routine, entry->kind ? call : NULL, OP_OPEN, true);
        if (!entry->kind || clip->body) {
            Lowerer script = begin_nested(&routine, CT_FUNCTION_FRAME, clip->span);
            script.marked = clip->value;
            if (clip->body) script.actor = NULL; /* what is inside a clip has its actor */
            lower_lasting(&script, clip->body ? clip->body->items : (Nodes){(Node *[]){clip->value}, 1, 1});
            emit(&routine, OP_ATTACH, 0, 0, 0, finish_and_add(&script));
        }
    } else if (clip->value && clip->value->kind == NODE_HOLD) {
        entry->row.kind = CT_ENTRY_INSTANT;
        lower_hold(&routine, clip->value->body);
    } else if (clip->value) {
        bool is_word = clip->value->kind == NODE_WORD;
        entry->row.kind = is_word && clip->value->op == WORD_COMMIT    ? CT_ENTRY_COMMIT
                          : is_word && clip->value->op == WORD_RELEASE ? CT_ENTRY_RELEASE
                                                                       : CT_ENTRY_INSTANT;
        lower_statement(&routine, clip->value);
    } else {
        entry->row.kind = CT_ENTRY_INSTANT;
        lower_routine_body(&routine, clip->body, NULL);
    }
    entry->row.routine = finish_and_add(&routine);
}

static void add_entries(const Lowerer *timeline, Entries *entries, Nodes clips, const Node *track) {
    Lowerer inner = *timeline;
    inner.track = 0;
    if (track && track->symbol) inner.actor = track->symbol;
    if (track) {
        MapEntry *known = map_entry(timeline->arena, &timeline->builder->tracks, track->name, strlen(track->name));
        if (!known->number)
            known->number =
                add_row(timeline->builder, CT_TABLE_TRACKS, &(TrackRow){add_string(timeline->builder, track->name)});
        inner.track = known->number;
    }
    EACH_ITEM (clip, clips) {
        Entry entry = {
            .clip = clip, .track = track, .row.flags = track && find_word(track, "persist") ? CT_ENTRY_PERSISTS : 0};
        if (clip->effects & COMMITS) entry.row.flags |= CT_ENTRY_COMMITS;
        set_place(timeline, clip->span);
        lower_times(&inner, &entry);
        lower_entry(&inner, &entry);
        APPEND(timeline->arena, *entries, entry);
    }
}

static bool releases(const Node *node) {
    if (node->kind == NODE_WORD) return node->op == WORD_RELEASE;
    EACH_CHILD (child, node)
        if (!is_group(child, GROUP_TIMELINE) && releases(child)) return true;
    return false;
}

static bool is_fixed(const Entry *entry) { return !(entry->row.flags & CT_ENTRY_COMPUTED); }

static void check_release(Diagnostics *diagnostics, const Entries *entries) {
    const Entry *release = NULL, *end = entries->items + entries->count;
    for (const Entry *entry = entries->items; entry < end; entry++)
        if (is_fixed(entry) && (!release || entry->start < release->start) && releases(entry->clip)) release = entry;
    for (const Entry *entry = entries->items; release && entry < end; entry++) {
        if (!is_fixed(entry) || entry->start <= release->start) continue;
        if (entry->clip->effects & COMMITS) {
            error_at(diagnostics, entry->clip->span, "this commits after the `release`, when the cast may be over");
            hint(diagnostics, "the `release` is at %s", span_text(diagnostics->arena, release->clip->left->span));
        } else if (entry->row.kind == CT_ENTRY_RELEASE && release->row.kind == CT_ENTRY_RELEASE &&
                   !release->clip->guard) {
            warning_at(diagnostics, entry->clip->span, "this timeline has already been released");
        }
    }
}

static int compare_in_time(const void *left, const void *right) {
    const Entry *a = *(const Entry *const *)left, *b = *(const Entry *const *)right;
    if (a->kind != b->kind) return a->kind->id < b->kind->id ? -1 : 1;
    if (a->start != b->start) return a->start < b->start ? -1 : 1;
    if (a->end != b->end) return a->end < b->end ? -1 : 1;
    return (a > b) - (a < b);
}

/* The one that is written later is blamed. */
static void warn_of_overlap(Diagnostics *diagnostics, const Entry *a, const Entry *b) {
    warning_at(diagnostics, (a > b ? a : b)->clip->span, "this overlaps another `%s` on the same track", a->kind->name);
    hint(diagnostics, "the other is at %s; to layer them, use two tracks",
         span_place(diagnostics->arena, (a > b ? b : a)->clip->span));
}

/* In the order of time, each need only be held against the one before it that ends last. Two that both have guards may
 * never play together. */
static void check_track_for_overlaps(Diagnostics *diagnostics, const Entry **clips, uint32_t count) {
    qsort((void *)clips, count, sizeof *clips, compare_in_time);
    const Entry *last = NULL, *last_unguarded = NULL;
    for (uint32_t i = 0; i < count; i++) {
        const Entry *entry = clips[i];
        if (last && last->kind != entry->kind) last = last_unguarded = NULL;
        const Entry *rival = entry->clip->guard ? last_unguarded : last;
        if (rival && entry->start < rival->end) warn_of_overlap(diagnostics, rival, entry);
        if (!last || entry->end > last->end) last = entry;
        if (!entry->clip->guard && (!last_unguarded || entry->end > last_unguarded->end)) last_unguarded = entry;
    }
}

static void check_overlaps(Diagnostics *diagnostics, const Entries *entries) {
    const Entry **clips = NEW_ARRAY(diagnostics->arena, const Entry *, entries->count);
    for (uint32_t i = 0, count = 0; i < entries->count; i++) {
        const Entry *entry = &entries->items[i];
        if (entry->kind && is_fixed(entry) && whole_property(entry->kind, "exclusive", false)) clips[count++] = entry;
        if (i + 1 < entries->count && entry[1].track == entry->track) continue;
        check_track_for_overlaps(diagnostics, clips, count);
        count = 0;
    }
}

/* These natives take a cast, or none for the timeline around them, and then a value. */
static void steer(const Lowerer *timeline, Native native, uint32_t value) {
    uint32_t arguments = constant(timeline, (ct_value){0});
    emit_copy(timeline, reserve(timeline, 1), value, 1);
    emit_native(timeline, native, 0, arguments);
}

static void lower_settings(const Lowerer *timeline, const Node *body) {
    const Node *speed = find_setting(body, "speed"), *reverse = find_setting(body, "reverse"),
               *start = find_setting(body, "start"), *rounds = find_setting(body, "rounds"),
               *loop = find_setting(body, "loop");
    uint32_t pace = speed || reverse ? constant(timeline, (ct_value){.num = 1}) : 0;
    Target forwards = new_label(timeline), done = new_label(timeline);
    if (speed) lower_stored(timeline, speed->value, pace);
    if (reverse) {
        jump_when(timeline, reverse->value, false, forwards);
        emit(timeline, OP_NEGATE, pace, pace, 0, 0);
        put_label(timeline, forwards);
    }
    if (speed || reverse) steer(timeline, NATIVE_SET_PLAY_SPEED, pace);
    if (start) steer(timeline, NATIVE_JUMP, lower_value(timeline, start->value));
    if (rounds)
        steer(
            timeline, NATIVE_SET_ROUNDS,
            operate(timeline, OP_MAX, lower_value(timeline, rounds->value), constant(timeline, (ct_value){.num = 1})));
    if (!loop) return;
    jump_when(timeline, loop->value, false, done);
    steer(timeline, NATIVE_SET_ROUNDS, constant(timeline, (ct_value){.num = -1}));
    put_label(timeline, done);
}

static void add_entry(const Lowerer *timeline, const Entry *entry) {
    const EntryRow *row = &entry->row;
    add_row(timeline->builder, CT_TABLE_ENTRIES, row);
    fold_in(timeline, (uint64_t)row->kind << 32 | row->flags);
    fold_in(timeline, (uint64_t)entry->start);
    fold_in(timeline, (uint64_t)entry->end);
    if (row->cue) fold_in(timeline, fold_cue(timeline, 0, row->cue));
    if (row->routine) fold_in(timeline, timeline->builder->functions.items[row->routine - 1]->fingerprint);
}

void lower_timeline(const Lowerer *outer, const Node *body) {
    Lowerer timeline = *outer;
    Entries entries = {0};
    timeline.in_slots = true;
    timeline.function->flags |= CT_FUNCTION_TAKES_BODY;
    EACH_ITEM (item, body->items) {
        if (item->kind == NODE_TRACK)
            add_entries(&timeline, &entries, item->body->items, item);
        else if (item->kind == NODE_CLIP)
            add_entries(&timeline, &entries, (Nodes){&item, 1, 1}, NULL);
        else if (item->kind != NODE_PROPERTY)
            lower_statement(&timeline, item);
    }
    lower_settings(&timeline, body);
    if (entries.count) check_release(timeline.program->diagnostics, &entries);
    check_overlaps(timeline.program->diagnostics, &entries);
    uint32_t first = next_row(timeline.builder, CT_TABLE_ENTRIES);
    for (uint32_t i = 0; i < entries.count; i++) add_entry(&timeline, &entries.items[i]);
    TimelineRow row = {rows_since(timeline.builder, CT_TABLE_ENTRIES, first)};
    set_place(&timeline, body->span);
    emit(&timeline, OP_PLAY, 0, 0, 0, add_row(timeline.builder, CT_TABLE_TIMELINES, &row));
}
