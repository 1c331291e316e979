/* Lowers flow graphs.
 *
 * Control runs in threads, which are tasks of the graph's frame. A thread's function has the code of every node that it
 * can reach, and its first slots are the pins that are read: a thread starts with a copy of those of its starter. */
#include "compiler/check/flow.h"
#include "lowerer.h"

typedef struct Graph {
    const Flow *flow;
    const Function *frame;
    const Symbol *threads, *finished, *outcome;
    uint32_t pin_cells;
} Graph;

typedef struct Stop {
    const FlowNode *node;
    Target label;
} Stop;

typedef struct Thread {
    Lowerer lowerer;
    const Graph *graph;
    ARRAY(Stop) stops; /* in the order of their code */
    uint32_t written;  /* how many of them have it */
    Map places;        /* by node: its place among the stops, from 1 */
    const Symbol *next;
    Target back;
} Thread;

static void move_pins(const Graph *graph, Function *function) {
    for (uint32_t i = 0; i < graph->flow->variables.count; i++) graph->flow->variables.items[i]->function = function;
}

static void set_pin(const Lowerer *lowerer, const Symbol *pin, uint32_t value) {
    if (pin && pin->is_used) write_variable(lowerer, pin, value);
}

static void add_to(const Lowerer *lowerer, const Symbol *variable, double amount) {
    uint32_t old = read_variable(lowerer, variable);
    write_variable(lowerer, variable, operate(lowerer, OP_ADD, old, constant(lowerer, (ct_value){.num = amount})));
}

static void wake_graph(const Lowerer *lowerer, const Graph *graph) {
    emit(lowerer, OP_WAKE, depth_of(lowerer, graph->frame), 0, 0, 0);
}

/* Returns whether the wire only works a gate. */
static bool work_gate(const Lowerer *lowerer, Wire wire) {
    if (wire.input == GATE_ENTER) return false;
    const Symbol *closed = wire.to->output;
    write_variable(lowerer, closed,
                   wire.input == GATE_TOGGLE ? operate(lowerer, OP_NOT, read_variable(lowerer, closed), 0)
                                             : constant(lowerer, (ct_value){.bits = wire.input == GATE_CLOSE}));
    return true;
}

static const Function *lower_thread(const Lowerer *outer, const Graph *graph, const FlowNode *first, bool is_counted);

/* Takes a wire in a new thread, which has the pins at `pins`. A loop waits for the thread of its round. */
static void take_wire(const Lowerer *lowerer, const Graph *graph, Wire wire, uint32_t pins, bool waits) {
    Target over = new_label(lowerer);
    emit_jump(lowerer, OP_JUMP_IF, read_variable(lowerer, graph->finished), over);
    if (!work_gate(lowerer, wire)) {
        count_expansion(lowerer, wire.written->span);
        const Function *thread = lower_thread(lowerer, graph, wire.to, !waits && !graph->flow->listens);
        if (waits) {
            emit_run(lowerer, thread, pins);
        } else {
            emit(lowerer, OP_START, depth_of(lowerer, graph->frame), pins, graph->pin_cells, thread->id);
            emit_aftermath(lowerer);
        }
    }
    put_label(lowerer, over);
}

static void go_to(Thread *thread, const FlowNode *node) {
    const Lowerer *lowerer = &thread->lowerer;
    const uintptr_t key = (uintptr_t)node;
    MapEntry *place = map_entry(lowerer->arena, &thread->places, &key, sizeof key);
    if (!place->number) {
        APPEND(lowerer->arena, thread->stops, (Stop){node, new_label(lowerer)});
        place->number = thread->stops.count;
    }
    bool goes_back = place->number <= thread->written;
    if (goes_back) write_variable(lowerer, thread->next, number(lowerer, place->number));
    emit_jump(lowerer, OP_JUMP, 0, goes_back ? thread->back : thread->stops.items[place->number - 1].label);
}

static void leave_by(Thread *thread, const FlowNode *node, int way) {
    const Lowerer *lowerer = &thread->lowerer;
    const Graph *graph = thread->graph;
    const Wires *wires = &node->ways[way];
    bool is_round = is_loop_node(node) && way == WAY_ASIDE;
    uint32_t mark = lowerer->function->next_register;
    for (uint32_t i = 0; i < wires->count; i++) {
        if (goes_on(node, way, i)) {
            if (!work_gate(lowerer, wires->items[i])) go_to(thread, wires->items[i].to);
            break;
        }
        uint32_t pins = read_place(lowerer, (Place){.storage = IN_SLOTS}, graph->pin_cells);
        take_wire(lowerer, graph, wires->items[i], pins, i + 1 == wires->count);
        emit_jump(lowerer, OP_JUMP_IF, read_variable(lowerer, graph->finished), lowerer->on_return);
        lowerer->function->next_register = mark;
    }
    if (!is_round) emit_jump(lowerer, OP_JUMP, 0, lowerer->on_return);
}

static void lower_rounds(Thread *thread, const FlowNode *node) {
    const Lowerer *lowerer = &thread->lowerer;
    Type *type = node->value->type;
    const Symbol *course = new_slot(lowerer, type), *index = new_slot(lowerer, &lowerer->program->types.num);
    uint32_t value = reserve(lowerer, type->width);
    lower_stored(lowerer, node->value, value);
    write_variable(lowerer, course, value);
    write_variable(lowerer, index, number(lowerer, 0));
    Target again = new_label(lowerer), done = new_label(lowerer);
    put_label(lowerer, again);
    Place items = place_of_variable(lowerer, course); /* a list starts with its count */
    uint32_t at = read_variable(lowerer, index);
    emit_jump(lowerer, OP_JUMP_UNLESS, operate(lowerer, OP_LESS, at, read_place(lowerer, items, 1)), done);
    set_pin(lowerer, node->pins.items[0], at);
    if (type->element)
        set_pin(lowerer, node->output, read_place(lowerer, element_of(lowerer, items, type, at), type->element->width));
    add_to(lowerer, index, 1);
    leave_by(thread, node, WAY_ASIDE);
    set_place(lowerer, node->span);
    emit_jump(lowerer, OP_JUMP, 0, again);
    put_label(lowerer, done);
}

static void lower_finish(const Lowerer *lowerer, const Graph *graph, const FlowNode *node) {
    uint32_t yes = constant(lowerer, (ct_value){.bits = 1});
    Target late = new_label(lowerer);
    emit_jump(lowerer, OP_JUMP_IF, read_variable(lowerer, graph->finished), late);
    write_variable(lowerer, graph->outcome, node->value ? lower_value(lowerer, node->value) : yes);
    write_variable(lowerer, graph->finished, yes);
    wake_graph(lowerer, graph);
    put_label(lowerer, late);
}

static void lower_node(Thread *thread, const FlowNode *node) {
    const Lowerer *lowerer = &thread->lowerer;
    Target aside = new_label(lowerer);
    set_place(lowerer, node->span);
    mark_flow_node(lowerer, node->name, node->span, thread->graph->flow->variables, thread->graph->flow->scope);
    Lowerer unmarked = *lowerer;
    unmarked.marked = node->value;
    switch (node->kind) {
    case FLOW_CALL: {
        uint32_t result = reserve(lowerer, node->value->type->width);
        lower_stored(lowerer, node->value, result);
        set_pin(lowerer, node->output, result);
        if (node->value->kind == NODE_CALL && is_node(node->value->symbol))
            emit_jump(lowerer, OP_JUMP_UNLESS, result, aside);
        break;
    }
    case FLOW_BRANCH: jump_when(lowerer, node->value, false, aside); break;
    case FLOW_GATE: emit_jump(lowerer, OP_JUMP_IF, read_variable(lowerer, node->output), aside); break;
    case FLOW_SET: lower_statement(&unmarked, node->value); break;
    case FLOW_FINISH: lower_finish(lowerer, thread->graph, node); break;
    default: lower_rounds(thread, node); break;
    }
    leave_by(thread, node, WAY_ON);
    put_label(lowerer, aside);
    if (!is_loop_node(node)) leave_by(thread, node, WAY_ASIDE);
}

/* A hook counts it off, since a fault may end it anywhere. */
static void count_thread(const Lowerer *lowerer, const Graph *graph, Span span) {
    Lowerer ending = begin_hook(lowerer, span);
    add_to(&ending, graph->threads, -1);
    wake_graph(&ending, graph);
    emit(lowerer, OP_HOOK, CT_HOOK_EXIT, 0, 0, finish_and_add(&ending));
    add_to(lowerer, graph->threads, 1);
}

/* Whether a wire of the thread can lead back to a node, by its place among the stops, is known only at the end. So the
 * jumps that take control there are written last, and moved to the top: the optimiser wants one way into a loop. */
static void add_way_back(Thread *thread, uint32_t position) {
    const Lowerer *lowerer = &thread->lowerer;
    Ops *ops = &lowerer->function->ops, rest = {0};
    for (uint32_t i = position; i < ops->count; i++) APPEND(lowerer->arena, rest, ops->items[i]);
    ops->count = position;
    Target top = new_label(lowerer);
    put_label(lowerer, top);
    for (uint32_t i = 1, mark = lowerer->function->next_register; i < thread->stops.count; i++) {
        emit_jump(lowerer, OP_JUMP_IF, holds_number(lowerer, thread->next, i + 1), thread->stops.items[i].label);
        lowerer->function->next_register = mark;
    }
    for (uint32_t i = 0; i < rest.count; i++) APPEND(lowerer->arena, *ops, rest.items[i]);
    put_label(lowerer, thread->back);
    emit_jump(lowerer, OP_JUMP, 0, top);
}

static const Function *lower_thread(const Lowerer *outer, const Graph *graph, const FlowNode *first, bool is_counted) {
    Thread thread = {.lowerer = begin_nested(outer, CT_FUNCTION_FRAME, first->span), .graph = graph};
    Lowerer *lowerer = &thread.lowerer;
    Function *function = lowerer->function;
    lowerer->in_slots = true;
    for (uint32_t i = 0; i < graph->flow->variables.count; i++) {
        const Symbol *pin = graph->flow->variables.items[i];
        if (pin->is_used) add_slot(outer->arena, function, pin->name, pin->type);
    }
    function->parameters = graph->pin_cells;
    thread.next = new_slot(lowerer, &outer->program->types.num);
    thread.back = new_label(lowerer);
    move_pins(graph, function);
    if (is_counted) count_thread(lowerer, graph, first->span);
    uint32_t position = function->ops.count;
    go_to(&thread, first);
    while (thread.written < thread.stops.count && !outer->program->diagnostics->errors) {
        Stop stop = thread.stops.items[thread.written++];
        function->next_register = 0;
        put_label(lowerer, stop.label);
        lower_node(&thread, stop.node);
        emit_jump(lowerer, OP_JUMP, 0, lowerer->on_return);
    }
    add_way_back(&thread, position);
    finish_and_add(lowerer);
    move_pins(graph, outer->function);
    return function;
}

static void start_from(const Lowerer *lowerer, const Graph *graph, const FlowNode *node) {
    uint32_t pins = reserve(lowerer, graph->pin_cells);
    emit_zeros(lowerer, pins, graph->pin_cells);
    for (uint32_t i = 0; node->output && node->output->is_used && i < node->output->type->width; i++)
        emit(lowerer, OP_GET_FIELD, pins + node->output->index + i, 0, 0, i);
    for (uint32_t i = 0; i < node->ways[WAY_ON].count; i++)
        take_wire(lowerer, graph, node->ways[WAY_ON].items[i], pins, false);
}

static void set_up_nodes(const Lowerer *lowerer, Graph *graph) {
    const Flow *flow = graph->flow;
    for (uint32_t i = 0; i < flow->variables.count; i++) {
        Symbol *pin = flow->variables.items[i];
        pin->in_slot = true;
        pin->index = graph->pin_cells;
        if (pin->is_used) graph->pin_cells += pin->type->width;
    }
    for (uint32_t i = 0; i < flow->nodes.count; i++) {
        FlowNode *node = flow->nodes.items[i];
        if (node->kind != FLOW_GATE) continue;
        node->output = new_slot(lowerer, &lowerer->program->types.boolean);
        if (node->value) write_variable(lowerer, node->output, lower_value(lowerer, node->value));
    }
    for (uint32_t i = 0; i < flow->nodes.count; i++) {
        const FlowNode *node = flow->nodes.items[i];
        if (node->kind != FLOW_EVENT) continue;
        Lowerer routine = begin_handler(lowerer, node->span);
        mark_flow_node(&routine, node->name, node->span, (Symbols){0}, flow->scope);
        start_from(&routine, graph, node);
        emit_listen(lowerer, node->value, &routine);
    }
}

/* A graph that listens goes on until a `finish`. Any other also ends with its last thread. */
void lower_graph(const Lowerer *outer, const Symbol *symbol, Nodes items, bool is_attached) {
    Lowerer inner = *outer, *lowerer = &inner;
    Types *types = &outer->program->types;
    Graph graph = {.flow = symbol->flow, .frame = outer->function};
    graph.threads = new_slot(outer, &types->num);
    graph.finished = new_slot(outer, &types->boolean);
    graph.outcome = new_slot(outer, &types->boolean);
    inner.in_slots = true;
    lower_statements(lowerer, lower_opening(lowerer, items, false), NESTS);
    set_up_nodes(lowerer, &graph);
    if (is_attached) emit(lowerer, OP_AWAIT_START, 0, 0, 0, 0);
    start_from(lowerer, &graph, graph.flow->nodes.items[0]);
    Target again = new_label(lowerer), finished = new_label(lowerer);
    put_label(lowerer, again);
    emit_jump(lowerer, OP_JUMP_IF, read_variable(lowerer, graph.finished), finished);
    if (!graph.flow->listens)
        emit_jump(lowerer, OP_JUMP_UNLESS, read_variable(lowerer, graph.threads), lowerer->on_return);
    emit(lowerer, OP_SLEEP, 0, 0, 0, 0);
    emit_jump(lowerer, OP_JUMP, 0, again);
    put_label(lowerer, finished);
    emit_jump(lowerer, OP_JUMP_UNLESS, read_variable(lowerer, graph.outcome), lowerer->on_fail);
}
