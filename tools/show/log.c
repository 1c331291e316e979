/* Puts a fight's events into words, and into JSON. */
#include "tools/tool.h"

#include <inttypes.h>
#include <string.h>

static const char *const REASONS[] = {"finished", "failed",  "interrupted", "stopped",    "abandoned", "expired",
                                      "cleared",  "removed", "replaced",    "owner_died", "faulted",   "reloaded"};

static bool is_clip(const ct_event *event) { return event->type <= CT_EVENT_CLIP_EXIT; }
static bool is_action(const ct_event *event) {
    return event->type == CT_EVENT_ACTION_START || event->type == CT_EVENT_ACTION_CANCEL;
}
static ct_kind kind_of(const ct_event *event) {
    return is_clip(event) ? CT_KIND_CLIP : is_action(event) ? CT_KIND_ACTION : CT_KIND_EVENT;
}

static uint32_t type_of(const ct_pack *pack, const ct_event *event) {
    if (event->type == CT_EVENT_FAULT) return 0;
    if (event->type == CT_EVENT_NOTICE) return pack->events[event->kind].type;
    return is_clip(event)     ? pack->clips[event->kind].type
           : is_action(event) ? pack->actions[event->kind].type
                              : pack->notes[event->kind].type;
}

/* The text of the field named at the start of `name`, or NULL. `is_empty` is set if it says nothing: if it is none, has
 * nothing in it, or is once more the unit that the event is about. */
static const char *field_text(Roster *roster, const ct_event *event, const char *name, size_t length, bool *is_empty) {
    const ct_pack *pack = roster->pack;
    const TypeRow *record = &pack->types[type_of(pack, event)];
    const ct_value *cells = event->data;
    for (uint32_t i = 0; record->kind == CT_TYPE_RECORD && i < record->fields.count; i++) {
        FieldRow field = pack->fields[record->fields.first + i];
        if (strlen(pack->strings[field.name]) == length && memcmp(pack->strings[field.name], name, length) == 0) {
            const char *text = value_text(roster, field.type, cells, false);
            *is_empty |= same_text(text, "none") || same_text(text, "[]") || same_text(text, "\"\"");
            *is_empty |= i && pack->events[event->kind].flags & CT_EVENT_HAS_SUBJECT &&
                         pack->types[field.type].kind == CT_TYPE_UNIT && cells->unit.bits == event->unit.bits;
            return text;
        }
        cells += cti_width(pack, field.type);
    }
    return NULL;
}

/* `{field}` is its value, and a part in `[ ]` is left out if a field in it is empty. */
static const char *fill_in(Roster *roster, const ct_event *event, const char *template) {
    Bytes text = {0};
    uint32_t part_start = 0;
    bool is_empty = false, in_part = false;
    for (const char *at = template; *at; at++) {
        size_t length = *at == '{' ? strcspn(at + 1, "}") : 0;
        const char *value = length && at[length + 1] ? field_text(roster, event, at + 1, length, &is_empty) : NULL;
        if (value) {
            append_bytes(roster->scratch, &text, value, strlen(value));
            at += length + 1;
        } else if (*at == (in_part ? ']' : '[')) {
            if (in_part && is_empty) text.count = part_start;
            part_start = text.count;
            in_part = !in_part;
            is_empty = false;
        } else {
            append_bytes(roster->scratch, &text, (unsigned char)*at < ' ' ? " " : at, 1);
        }
    }
    return copy_text(roster->scratch, text.items, text.count);
}

/* A clip, action or event as a designer would write it: `animation("slash", speed: 2)`, or `uninterruptible`. */
static const char *call_text(Roster *roster, const ct_event *event) {
    const ct_pack *pack = roster->pack;
    const TypeRow *record = &pack->types[type_of(pack, event)];
    const ct_value *cells = event->data;
    const char *name = ct_name(pack, kind_of(event), event->kind), *arguments = "";
    for (uint32_t i = 0; record->kind == CT_TYPE_RECORD && i < record->fields.count; i++) {
        FieldRow field = pack->fields[record->fields.first + i];
        const char *argument = value_text(roster, field.type, cells, false);
        if (i || pack->types[field.type].kind != CT_TYPE_STRING)
            argument = format_text(roster->scratch, "%s: %s", pack->strings[field.name], argument);
        if (!is_default(pack, field, cells))
            arguments = format_text(roster->scratch, "%s%s%s", arguments, *arguments ? ", " : "", argument);
        cells += cti_width(pack, field.type);
    }
    return *arguments ? format_text(roster->scratch, "%s(%s)", name, arguments) : name;
}

static const char *describe_notice(Roster *roster, const ct_event *event) {
    const EventRow *row = &roster->pack->events[event->kind];
    if (row->flags & CT_EVENT_UNLOGGED) return NULL;
    return row->log ? fill_in(roster, event, roster->pack->strings[row->log]) : call_text(roster, event);
}

const char *describe_event(Roster *roster, const ct_event *event) {
    Arena *arena = roster->scratch;
    if (event->type == CT_EVENT_NOTICE) return describe_notice(roster, event);
    const char *who = event->unit.bits ? format_text(arena, "%s: ", unit_name(roster, event->unit)) : "";
    if (event->type == CT_EVENT_LOG) {
        const char *values = fields_text(roster, type_of(roster->pack, event), event->data, false);
        return format_text(arena, "%s%s%s%s", who, one_line(arena, event->text), *values ? " " : "", values);
    }
    if (!is_clip(event) && !is_action(event)) return NULL;
    const char *what = format_text(arena, "  %s%s", who, call_text(roster, event));
    bool lasts = event->length > 0 && event->length < CT_FOREVER;
    switch (event->type) {
    case CT_EVENT_CLIP_ENTER:
        return lasts ? format_text(arena, "%s for %.4gs", what, (double)event->length / (double)CT_SECOND) : what;
    case CT_EVENT_CLIP_EXIT:
        if (event->reason == CT_REASON_FINISHED)
            return event->length < CT_FOREVER ? NULL : format_text(arena, "%s ends", what);
        return format_text(arena, "%s is cut short: %s", what, REASONS[event->reason]);
    case CT_EVENT_ACTION_START: return format_text(arena, "%s waits for the game", what);
    case CT_EVENT_ACTION_CANCEL: return format_text(arena, "%s is cancelled: %s", what, REASONS[event->reason]);
    default: return NULL;
    }
}

void print_fight_line(ct_time time, const char *line) {
    printf("%9.3fs  %s\n", (double)time / (double)CT_SECOND, line);
}

static void set_name(json_t *object, const char *key, const char *name, bool present) {
    json_object_set_new(object, key, present ? text_json(name) : json_null());
}

json_t *event_json(Roster *roster, const ct_event *event, const char *file) {
    static const char *const TYPES[] = {"",       "clip_enter",   "clip_update",   "clip_exit",
                                        "notice", "action_start", "action_cancel", "fault",
                                        "log",    "expect_failed"};
    const ct_pack *pack = roster->pack;
    json_t *object = add_time_json(json_pack("{s:s}", "type", TYPES[event->type]), event->time, NULL);
    set_name(object, "id", format_text(roster->scratch, "%016" PRIx64, event->id), true);
    set_name(object, event->type < CT_EVENT_FAULT ? "name" : "text",
             event->type < CT_EVENT_FAULT ? ct_name(pack, kind_of(event), event->kind) : event->text, true);
    set_name(object, "unit", unit_name(roster, event->unit), event->unit.bits);
    set_name(object, "source", unit_name(roster, event->source), event->source.bits);
    set_name(object, "skill", ct_name(pack, CT_KIND_SKILL, event->skill), event->skill);
    set_name(object, "buff", ct_name(pack, CT_KIND_BUFF, event->buff), event->buff);
    if (is_clip(event)) set_name(object, "track", ct_name(pack, CT_KIND_TRACK, event->track), event->track);
    if (is_clip(event)) json_object_set_new(object, "progress", number_json(event->progress));
    if (event->type == CT_EVENT_CLIP_EXIT || event->type == CT_EVENT_ACTION_CANCEL)
        set_name(object, "reason", REASONS[event->reason], true);
    if (event->type >= CT_EVENT_FAULT) set_name(object, "file", file, event->line);
    if (event->type >= CT_EVENT_FAULT)
        json_object_set_new(object, "line", event->line ? json_integer(event->line) : json_null());
    bool has_no_values = event->type >= CT_EVENT_FAULT && !type_of(pack, event);
    json_object_set_new(object, "data",
                        has_no_values ? json_array() : value_json(roster, type_of(pack, event), event->data));
    return object;
}
