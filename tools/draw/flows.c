/* A flow graph: a card with pins for each node, wires of control, and wires of data. */
#include "compiler/check/flow.h"
#include "figure.h"

#include <string.h>

typedef struct Placed {
    const FlowNode *node; /* NULL for a value that comes from no node */
    Card *card;
} Placed;

typedef struct Board {
    Diagram *diagram;
    Map nodes, values; /* a Placed, by its name or its text */
} Board;

static Placed *place(Board *board, Map *map, const char *name, Placed placed) {
    Placed *kept = NEW(board->diagram->arena, Placed);
    *kept = placed;
    map_entry(board->diagram->arena, map, name, strlen(name))->pointer = kept;
    return kept;
}

static const char *way_name(const FlowNode *node, int way) {
    if (node->kind == FLOW_START) return "start";
    if (is_loop_node(node)) return way == WAY_ON ? "done" : "each";
    return way == WAY_ON ? "then" : node->kind == FLOW_BRANCH ? "otherwise" : "failed";
}

static void add_control_pins(Diagram *diagram, const FlowNode *node, Card *card) {
    if (node->kind == FLOW_VALUE) return;
    if (node->kind != FLOW_START && node->kind != FLOW_EVENT) pin_named(diagram, &card->inputs, "", false);
    if (is_loop_node(node)) pin_named(diagram, &card->outputs, way_name(node, WAY_ASIDE), false);
    if (node->kind != FLOW_FINISH) pin_named(diagram, &card->outputs, way_name(node, WAY_ON), false);
    if (node->kind == FLOW_BRANCH) pin_named(diagram, &card->outputs, way_name(node, WAY_ASIDE), false);
}

static void add_node(Board *board, const FlowNode *node, const Node *written) {
    static const char *const TONES[] = {
        [FLOW_VALUE] = "clip",  [FLOW_CALL] = "call",    [FLOW_START] = "root",       [FLOW_EVENT] = "event",
        [FLOW_BRANCH] = "test", [FLOW_LOOP] = "control", [FLOW_FOR_EACH] = "control", [FLOW_GATE] = "decorator",
        [FLOW_SET] = "plain",   [FLOW_FINISH] = "turn"};
    Diagram *diagram = board->diagram;
    Card *card = add_card(diagram, TONES[node->kind], node->span);
    add_line(diagram, card, (Line){.role = LINE_DETAIL}, node->name);
    add_line(diagram, card, (Line){.role = LINE_HEAD}, spell(diagram->arena, written->value));
    add_control_pins(diagram, node, card);
    place(board, &board->nodes, node->name, (Placed){node, card});
}

static void add_control_wires(const Board *board, const FlowNode *node) {
    Diagram *diagram = board->diagram;
    Card *from = ((Placed *)map_find(&board->nodes, node->name))->card;
    for (int way = 0; way < WAY_COUNT; way++)
        for (uint32_t i = 0; i < node->ways[way].count; i++) {
            const Wire *wire = &node->ways[way].items[i];
            Card *to = ((Placed *)map_find(&board->nodes, wire->to->name))->card;
            Link link = {from, to, "flow", .at = wire->written->span};
            link.from_pin = pin_named(diagram, &from->outputs, way_name(node, way), false);
            link.to_pin = pin_named(diagram, &to->inputs, wire->input ? GATE_INPUTS[wire->input] : "", false);
            add_link(diagram, link);
            add_key(diagram, "flow", "control");
        }
}

static void add_data_wire(Diagram *diagram, Card *from, const char *output, Card *to, const char *input, Span at) {
    Link link = {from, to, "data", .at = at};
    link.from_pin = pin_named(diagram, &from->outputs, output, true);
    link.to_pin = pin_named(diagram, &to->inputs, input, true);
    add_link(diagram, link);
    add_key(diagram, "data", "data");
}

/* The node that an expression names, as `node` or `node.pin`; or NULL. */
static const Placed *node_named(const Board *board, const Node *expression) {
    const Node *name = expression->kind == NODE_MEMBER ? expression->left : expression;
    return name->kind == NODE_NAME ? map_find(&board->nodes, name->name) : NULL;
}

/* Wires an input to each node that an expression reads. */
static void add_readings(const Board *board, const Node *expression, Card *to, const char *input, Span at) {
    const Placed *source = node_named(board, expression);
    if (source) {
        const char *whole = is_loop_node(source->node) ? source->node->output->name : "result";
        add_data_wire(board->diagram, source->card, expression->kind == NODE_MEMBER ? expression->name : whole, to,
                      input, at);
        return;
    }
    EACH_CHILD (child, expression) add_readings(board, child, to, input, at);
}

static const char *input_name(const FlowNode *node, const Node *call, uint32_t position) {
    static const char *const BUILT_IN[FLOW_FINISH + 1][2] = {
        [FLOW_EVENT] = {"name", "from"}, [FLOW_BRANCH] = {"condition"}, [FLOW_LOOP] = {"times"},
        [FLOW_FOR_EACH] = {"list"},      [FLOW_GATE] = {"closed"},      [FLOW_SET] = {"variable", "value"},
        [FLOW_FINISH] = {"success"}};
    if (position < 2 && BUILT_IN[node->kind][position]) return BUILT_IN[node->kind][position];
    const Symbol *callee = checked(call)->symbol;
    const Type *signature = callee ? callee->signature : NULL;
    return signature && position < signature->fields.count ? signature->fields.items[position].name : "value";
}

static void add_arguments(const Board *board, const Node *written) {
    const Placed *to = map_find(&board->nodes, written->name);
    const Node *value = written->value;
    if (value->kind != NODE_CALL) {
        add_readings(board, value, to->card, "value", to->node->span);
        return;
    }
    for (uint32_t i = 0; i < value->items.count; i++) {
        const Node *argument = value->items.items[i];
        const char *input = argument->name ? argument->name : input_name(to->node, value, i);
        bool names_event = to->node->kind == FLOW_EVENT && same_text(input, "name");
        if (!names_event) add_readings(board, argument->left, to->card, input, argument->span);
    }
}

/* A wire of data may start at a variable or any other expression, which then gets a card. */
static void add_written_wire(Board *board, const Node *wire) {
    Diagram *diagram = board->diagram;
    if (wire->value) add_written_wire(board, wire->value);
    const Placed *to = node_named(board, wire->right);
    const char *input = wire->right->kind == NODE_MEMBER ? wire->right->name : NULL;
    if (!to || !input || (to->node->kind == FLOW_GATE && index_of_word(GATE_INPUTS, input) >= 0)) return;
    if (node_named(board, wire->left)) {
        add_readings(board, wire->left, to->card, input, wire->span);
        return;
    }
    const char *text = spell(diagram->arena, wire->left);
    const Placed *source = map_find(&board->values, text);
    if (!source) {
        source = place(board, &board->values, text, (Placed){NULL, add_card(diagram, "clip", wire->left->span)});
        add_line(diagram, source->card, (Line){.role = LINE_HEAD}, text);
        add_readings(board, wire->left, source->card, "value", wire->left->span);
    }
    add_data_wire(diagram, source->card, "value", to->card, input, wire->span);
}

void build_flow(Diagram *diagram, const Node *graph) {
    const Flow *flow = checked(graph)->symbol->flow;
    Board board = {.diagram = diagram};
    Card *start = add_statement_card(diagram, graph);
    diagram->runs_across = true;

    add_control_pins(diagram, flow->nodes.items[0], start);
    place(&board, &board.nodes, flow->nodes.items[0]->name, (Placed){flow->nodes.items[0], start});
    uint32_t declared = 0;
    EACH_ITEM (item, statements_in(graph)) {
        if (item->kind == NODE_DECLARATION)
            add_node(&board, flow->nodes.items[++declared], item);
        else if (item->kind != NODE_WIRE && !is_setting(item))
            add_outline(diagram, start, item, 0);
    }
    for (uint32_t i = 0; i < flow->nodes.count; i++) add_control_wires(&board, flow->nodes.items[i]);
    EACH_ITEM (item, statements_in(graph)) {
        if (item->kind == NODE_DECLARATION) add_arguments(&board, item);
        if (item->kind == NODE_WIRE) add_written_wire(&board, item);
    }
}
