/* A checked flow graph. A wire of data has become an argument of the node that it leads to. */
#ifndef CANTRIP_FLOW_H
#define CANTRIP_FLOW_H

#include "program.h"

/* From FLOW_EVENT on, in the order of their names. */
typedef enum FlowKind {
    FLOW_VALUE, /* worked out wherever it is read */
    FLOW_CALL,
    FLOW_START,
    FLOW_EVENT,
    FLOW_BRANCH,
    FLOW_LOOP,
    FLOW_FOR_EACH,
    FLOW_GATE,
    FLOW_SET,
    FLOW_FINISH
} FlowKind;

/* The second way out is a call's `failed`, a branch's `otherwise` and a loop's `each`. */
enum { WAY_ON, WAY_ASIDE, WAY_COUNT };

typedef enum GateInput { GATE_ENTER, GATE_OPEN, GATE_CLOSE, GATE_TOGGLE } GateInput;
extern const char *const GATE_INPUTS[];

typedef struct FlowNode FlowNode;

typedef struct Wire {
    const Node *written;
    FlowNode *to;
    GateInput input;
} Wire;

/* All but the last start a thread of their own, in order. */
typedef ARRAY(Wire) Wires;

typedef struct Reading {
    FlowNode *source;
    Span span;
} Reading;

struct FlowNode {
    FlowKind kind;
    const char *name;
    Span span;
    Node *value;    /* what it works out or does; or its one input; or an event's NODE_ON */
    Symbol *output; /* its result, its event, its item, or a gate's being closed */
    Symbols pins;   /* its other outputs, by their names */
    Wires ways[WAY_COUNT];
    ARRAY(Reading) readings;
    Progress progress;
    uint32_t height, mark;
    bool is_entered;
};

typedef struct Flow {
    ARRAY(FlowNode *) nodes; /* the first is `start` */
    Symbols variables;       /* of each thread */
    FlowNode *checking;
    Symbol *scope;
    uint32_t marks;
    bool listens;
} Flow;

/* The way out that a pin names, or -1. */
int way_named(const FlowNode *node, const char *pin);

static inline bool is_loop_node(const FlowNode *node) { return node->kind == FLOW_LOOP || node->kind == FLOW_FOR_EACH; }

/* Whether a wire goes on within its own chain, and so may lead back to what came before. */
static inline bool goes_on(const FlowNode *node, int way, uint32_t index) {
    return index + 1 == node->ways[way].count && !(is_loop_node(node) && way == WAY_ASIDE);
}

#endif
