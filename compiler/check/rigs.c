/* Checks rigs and their motions. A rig's `variables` are its nodes, each after its parent, and its `parameters` are its
 * motions. A checked key is the NODE_CLIP with its parts as `words`. */
#include "checker.h"

#include <string.h>

static const char *const PART_NAMES[] = {"position", "rotation", "scale", NULL};

static const char *socket_key(const Program *program, const Symbol *rig, const char *name) {
    return format_text(program->arena, "%s %s", rig ? rig->name : "", name);
}

static void **socket_entry(Program *program, const Symbol *rig, const char *name) {
    const char *key = socket_key(program, rig, name);
    return &map_entry(program->arena, &program->sockets, key, strlen(key))->pointer;
}

static void declare_below(Program *program, Symbol *rig, Symbol *parent, const Node *block) {
    EACH_ITEM (item, block->items) {
        if (item->kind == NODE_PROPERTY) continue;
        if (item->kind != NODE_DECLARATION || !same_text(item->word, "node") || item->items.count || item->left ||
            item->right || item->value || item->guard || item->weight || !*item->name) {
            error_at(program->diagnostics, item->span,
                     "a node holds its `position`, `rotation` and `scale`, and other nodes");
            hint(program->diagnostics, "write `node \"Hand\" { position: vec(0, 1, 0) }`");
            continue;
        }
        Symbol *node = new_symbol(program, SYMBOL_MEMBER, item->name, item->name_span);
        if (!item->body) item->body = new_node(program->arena, NODE_BLOCK, item->name_span);
        node->node = item;
        node->parent = parent;
        if (*socket_entry(program, rig, item->name))
            error_at(program->diagnostics, item->name_span, "`%s` has two nodes named \"%s\"", rig->name, item->name);
        *socket_entry(program, rig, item->name) = node;
        *socket_entry(program, NULL, item->name) = node;
        APPEND(program->arena, rig->variables, node);
        declare_below(program, rig, node, item->body);
    }
}

void declare_nodes(Program *program, Symbol *rig) { declare_below(program, rig, NULL, rig->node->body); }

static void hint_nodes(Checker *checker, const Symbol *only_rig, const char *typed) {
    const Symbols *rigs = &checker->program->declared[SYMBOL_RIG];
    Suggestion suggestion = {.typed = typed};
    for (uint32_t i = 0; i < rigs->count && checker->diagnostics->errors < MAX_ERRORS; i++)
        for (uint32_t j = 0; (!only_rig || only_rig == rigs->items[i]) && j < rigs->items[i]->variables.count; j++)
            offer_name(&suggestion, rigs->items[i]->variables.items[j]->name);
    hint_suggestion(checker->diagnostics, &suggestion);
    if (!rigs->count) hint(checker->diagnostics, "declare a `rig`, or make one from a model with `cantrip bake`");
}

void check_socket(Checker *checker, const Node *name) {
    if (!*name->name || *socket_entry(checker->program, NULL, name->name)) return;
    error_at(checker->diagnostics, name->span, "no rig has a node named \"%s\"", name->name);
    hint_nodes(checker, NULL, name->name);
}

/* `part` is a property or an argument, and its `op` becomes where it lies in a transform. */
static void check_part(Checker *checker, Node *part, Node *value, unsigned *given) {
    static const int OFFSETS[] = {CT_PART_POSITION, CT_PART_ROTATION, CT_PART_SCALE};
    int index = index_of_word(PART_NAMES, part->name);
    if (index < 0) {
        error_at(checker->diagnostics, part->name ? part->name_span : part->span,
                 "expected `position:`, `rotation:` or `scale:`");
        if (part->name) hint_choices(checker->diagnostics, part->name, PART_NAMES);
        return;
    }
    if (*given >> index & 1) error_at(checker->diagnostics, part->name_span, "`%s` is given twice", part->name);
    *given |= 1U << index;
    part->op = OFFSETS[index];
    part->value = value;
    if (!value) return;
    check_as(checker, value,
             part->op == CT_PART_ROTATION ? library_symbol(checker, "quaternion")->type : &checker->types->vec);
    forbid(checker, value, READS | ROLLS | WRITES, "a rig is fixed when compiling, and");
}

void check_rig(Checker *checker, Symbol *rig) {
    for (uint32_t i = 0; i < rig->variables.count; i++) {
        unsigned given = 0;
        EACH_ITEM (item, rig->variables.items[i]->node->body->items)
            if (item->kind == NODE_PROPERTY) check_part(checker, item, only_value(checker, item), &given);
    }
}

/* The `key(...)` of an instant, which XML writes inside it. */
static Node *key_of(const Node *clip) {
    if (clip->kind != NODE_CLIP || clip->right || clip->guard || clip->weight || (clip->value && clip->body))
        return NULL;
    const Node *statement = clip->body && clip->body->items.count == 1 ? clip->body->items.items[0] : clip->value;
    Node *call = statement && statement->kind == NODE_DO ? statement->value : NULL;
    return call && call->kind == NODE_CALL && same_text(call->name, "key") ? call : NULL;
}

static void check_keys(Checker *checker, const Node *track) {
    const Node *previous = NULL;
    EACH_ITEM (clip, track->body->items) {
        const Node *key = key_of(clip);
        if (!key || (read_text(checker, clip->left, NULL), clip->left->kind != NODE_TIME)) {
            error_at(checker->diagnostics, clip->span, "a motion's track holds only keys");
            hint(checker->diagnostics, "write `6f key(position: vec(0, 1, 0))`");
            continue;
        }
        check_as(checker, clip->left, &checker->types->time);
        if (previous && clip->left->flicks <= previous->flicks) {
            error_at(checker->diagnostics, clip->left->span, "this key is not later than the one before it");
            hint(checker->diagnostics, "keys are in the order of their times, and one key can give several parts");
        }
        previous = clip->left;
        unsigned given = 0;
        clip->words = key->items;
        EACH_ITEM (part, clip->words) check_part(checker, part, part->left, &given);
    }
}

static void add_motion(Checker *checker, Symbol *rig, Symbol *motion) {
    void **entry = socket_entry(checker->program, rig, format_text(checker->arena, "\n%s", motion->name));
    const Symbol *other = *entry;
    if (other) {
        error_at(checker->diagnostics, motion->span, "`%s` has two motions named \"%s\"", rig->name, motion->name);
        hint(checker->diagnostics, "the other is at %s", span_place(checker->arena, other->span));
    }
    *entry = motion;
    APPEND(checker->arena, rig->parameters, motion);
}

void check_motion(Checker *checker, Symbol *motion) {
    if (!motion->node->left)
        error_at(checker->diagnostics, motion->span, "a motion says which rig it is for: `motion \"%s\" for name`",
                 motion->name);
    Symbol *rig = motion->node->left ? require_symbol(checker, motion->node->left, KIND(RIG), "a rig") : NULL;
    if (!rig) return;
    add_motion(checker, rig, motion);
    EACH_ITEM (property, motion->properties) {
        if (same_text(property->name, "frame_rate"))
            checker->frame_rate = check_frame_rate(checker, property);
        else
            error_at(checker->diagnostics, property->name_span, "a motion's one property is `frame_rate`");
    }
    EACH_ITEM (track, motion->node->body->items) {
        track->symbol = *socket_entry(checker->program, rig, track->name);
        allow_words(checker, track, (const char *const[]){NULL});
        if (track->value)
            error_at(checker->diagnostics, track->value->span, "a motion's track cannot be bound to a unit");
        if (!track->symbol) {
            error_at(checker->diagnostics, track->name_span, "`%s` has no node named \"%s\"", rig->name, track->name);
            hint_nodes(checker, rig, track->name);
        } else if (track->symbol->next == motion) {
            error_at(checker->diagnostics, track->name_span, "this motion has two tracks for \"%s\"", track->name);
        } else {
            track->symbol->next = motion; /* the last to move it */
        }
        check_keys(checker, track);
    }
}
