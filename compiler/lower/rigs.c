/* Lowers a rig to its nodes, and each of its motions to channels of keys. */
#include "lowerer.h"

#include <stdlib.h>
#include <string.h>

static void add_node(const Lowerer *top, Symbol *node) {
    ct_value rest[CT_TRANSFORM_CELLS] = {[CT_PART_ROTATION + 3] = {.num = 1}, {.num = 1}, {.num = 1}, {.num = 1}};
    EACH_ITEM (part, node->node->body->items)
        if (part->kind == NODE_PROPERTY)
            memcpy(rest + part->op, require_constant(top, part->value), part->value->type->width * sizeof *rest);
    NodeRow row = {.name = add_string(top->builder, node->name), .parent = node->parent ? node->parent->id : 0};
    row.rest = add_constants(top->builder, rest, CT_TRANSFORM_CELLS);
    node->id = add_row(top->builder, CT_TABLE_NODES, &row);
}

static void add_channel(const Lowerer *top, const Node *track, uint32_t offset) {
    ARRAY(ct_value) keys = {0};
    EACH_ITEM (key, track->body->items)
        EACH_ITEM (part, key->words) {
            if ((uint32_t)part->op != offset) continue;
            const ct_value *value = require_constant(top, part->value);
            APPEND(top->arena, keys, (ct_value){.time = key->left->flicks});
            for (uint32_t i = 0; i < cti_channel_width(offset); i++) APPEND(top->arena, keys, value[i]);
        }
    if (keys.count)
        add_row(top->builder, CT_TABLE_CHANNELS,
                &(ChannelRow){track->symbol->id, offset, add_constants(top->builder, keys.items, keys.count)});
}

static int compare_tracks(const void *left, const void *right) {
    uint32_t a = (*(Node *const *)left)->symbol->id, b = (*(Node *const *)right)->symbol->id;
    return (a > b) - (a < b);
}

static void add_motion(const Lowerer *top, const Symbol *motion) {
    Nodes tracks = motion->node->body->items;
    ct_value length = {0};
    uint32_t first = next_row(top->builder, CT_TABLE_CHANNELS);
    if (tracks.count) qsort(tracks.items, tracks.count, sizeof(Node *), compare_tracks);
    EACH_ITEM (track, tracks) {
        add_channel(top, track, CT_PART_POSITION);
        add_channel(top, track, CT_PART_ROTATION);
        add_channel(top, track, CT_PART_SCALE);
        EACH_ITEM (key, track->body->items)
            if (key->left->flicks > length.time) length.time = key->left->flicks;
    }
    MotionRow row = {.name = add_string(top->builder, motion->name),
                     .channels = rows_since(top->builder, CT_TABLE_CHANNELS, first)};
    row.length = add_constant(top->builder, length);
    add_row(top->builder, CT_TABLE_MOTIONS, &row);
}

void lower_rig(const Lowerer *top, const Symbol *rig) {
    Builder *builder = top->builder;
    uint32_t first_node = next_row(builder, CT_TABLE_NODES), first_motion = next_row(builder, CT_TABLE_MOTIONS);
    for (uint32_t i = 0; i < rig->variables.count; i++) add_node(top, rig->variables.items[i]);
    for (uint32_t i = 0; i < rig->parameters.count; i++) add_motion(top, rig->parameters.items[i]);
    add_row(builder, CT_TABLE_RIGS,
            &(RigRow){name_id(top, rig), rows_since(builder, CT_TABLE_NODES, first_node),
                      rows_since(builder, CT_TABLE_MOTIONS, first_motion)});
}
