/* Checks timelines: their tracks, clips and instants. */
#include "checker.h"

static void check_edge(Checker *checker, Node *clip, Node *edge) {
    if (!edge) return;
    check_as(checker, edge, &checker->types->time);
    forbid(checker, edge, WRITES, "a clip's time");
    clip->effects |= edge->effects;
}

static const Symbol *callee_of(const Node *statement) {
    return statement && statement->kind == NODE_DO && statement->value->kind == NODE_CALL ? statement->value->symbol
                                                                                          : NULL;
}

static void check_clip(const Checker *checker, Node *clip) {
    Checker inner = detached(checker);
    check_edge(&inner, clip, clip->left);
    check_edge(&inner, clip, clip->right);
    check_guard(&inner, clip);
    forbid(&inner, clip->guard, WAITS, "the guard of a clip");
    inner.in_instant = !clip->right;
    if (clip->value) check_statement(&inner, clip->value);
    const Symbol *callee = callee_of(clip->value);
    bool is_clip = callee && callee->kind == SYMBOL_CLIP,
         is_sound = !clip->value || clip->value->kind == NODE_WORD || callee;
    inner.in_instant &= !is_clip;
    if (clip->body) (clip->right || is_clip ? check_block : check_inner_block)(&inner, clip->body);
    if (is_sound && clip->value && clip->body && !is_clip) {
        error_at(inner.diagnostics, clip->body->span, "only a clip can be followed by a block");
    } else if (is_sound && clip->value && clip->right && !is_clip && !(callee && is_node(callee))) {
        error_at(inner.diagnostics, clip->value->span,
                 "this takes no time, so it cannot last from one time to another");
        hint(inner.diagnostics, "give it one time, as in `%s %s`", span_text(inner.arena, clip->left->span),
             span_text(inner.arena, clip->value->span));
    } else if (!clip->right && forbid(&inner, clip->body ? clip->body : clip->value, WAITS, "an instant")) {
        hint(inner.diagnostics, "give it an end, as in `0s..1s`, or put what waits in a `branch { ... }`");
    }
    unsigned inside = (clip->value ? clip->value->effects : 0) | (clip->body ? clip->body->effects : 0);
    clip->effects |= inside & (clip->right ? COMMITS : COMMITS | FAILS);
}

static void check_track(Checker *checker, Node *track) {
    allow_words(checker, track, (const char *const[]){"persist", NULL});
    if (track->guard || track->weight)
        error_at(checker->diagnostics, track->name_span,
                 "a track cannot have `when` or `weight`, but its clips can have `when`");
    EACH_ITEM (clip, track->body->items) {
        if (clip->kind == NODE_CLIP) {
            check_clip(checker, clip);
        } else {
            error_at(checker->diagnostics, clip->span, "everything on a track starts with its time");
            hint(checker->diagnostics, "write `6f ...` for an instant, or `0f..9f ...` for a clip");
        }
        track->effects |= clip->effects;
    }
    track->body->effects = track->effects;
}

void check_timeline(const Checker *outer, Node *body) {
    Checker checker = detached(outer);
    checker.can_return = false;
    EACH_ITEM (item, body->items)
        if (item->kind == NODE_PROPERTY && same_text(item->name, "frame_rate"))
            checker.frame_rate = check_frame_rate(&checker, item);
    EACH_ITEM (item, body->items) {
        if (item->kind == NODE_TRACK) {
            check_track(&checker, item);
        } else if (item->kind == NODE_CLIP) {
            check_clip(&checker, item);
        } else if (item->kind != NODE_PROPERTY || same_text(item->name, "states")) {
            check_statement(&checker, item);
            if (item->kind != NODE_LET && item->kind != NODE_ON && !(item->effects & HOLDS)) {
                error_at(checker.diagnostics, item->span, "in a timeline, this needs a time");
                hint(checker.diagnostics, "write `0s { ... }` for what happens at the start");
            } else {
                forbid(&checker, item, WAITS, "the head of a timeline");
            }
        } else if (!same_text(item->name, "frame_rate")) {
            error_at(checker.diagnostics, item->name_span, "a timeline has no property `%s`", item->name);
            hint_choices(checker.diagnostics, item->name, (const char *const[]){"frame_rate", "states", NULL});
        }
        body->effects |= item->effects & ~(unsigned)HOLDS;
    }
    body->effects |= WAITS | NESTS | WRITES;
}
