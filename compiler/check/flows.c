/* Checks flow graphs: their nodes, their pins, and the wires between them. */
#include "checker.h"
#include "flow.h"

enum { MAX_DATA_CHAIN = 100 };

static const char *const BUILT_IN_NODES[] = {"on", "branch", "loop", "for_each", "gate", "set", "finish", NULL};
const char *const GATE_INPUTS[] = {"enter", "open", "close", "toggle", NULL};

#define EACH_NODE(node)                                   \
    for (FlowNode **node##_at = flow->nodes.items, *node; \
         node##_at < flow->nodes.items + flow->nodes.count && (node = *node##_at, true); node##_at++)

/* ---- Nodes ---- */

static FlowNode *add_node(Checker *checker, Flow *flow, const char *name, Span span) {
    const Symbol *other = find_variable(checker, name);
    if (other)
        error_at(checker->diagnostics, span, "this graph already has %s named `%s`",
                 other->flow_node ? "a node" : "a variable", name);
    FlowNode *node = NEW(checker->arena, FlowNode);
    *node = (FlowNode){.name = name, .span = span};
    declare_variable(checker, name, span, &checker->types->error, BINDING_LET)->flow_node = node;
    APPEND(checker->arena, flow->nodes, node);
    return node;
}

/* What an editor keeps in a node's block means nothing here. */
static void declare_node(Checker *checker, Flow *flow, Node *declaration) {
    bool is_sound = declaration->value && !declaration->items.count && !declaration->left && !declaration->right &&
                    !declaration->guard && !declaration->weight;
    for (uint32_t i = 0; declaration->body && i < declaration->body->items.count; i++)
        is_sound &= declaration->body->items.items[i]->kind == NODE_PROPERTY;
    FlowNode *node = add_node(checker, flow, declaration->name, declaration->name_span);
    if (!is_sound) {
        error_at(checker->diagnostics, declaration->span, "a node is written `node name = call(...)`");
        hint(checker->diagnostics, "a block after that holds only what an editor keeps, such as `{ at: 120, 40 }`");
        node->progress = DONE;
        return;
    }
    Node *value = node->value = declaration->value;
    read_text(checker, value, NULL);
    const unsigned callable = KIND(FN) | KIND(ACTION) | KIND(TIMELINE) | KIND(CLIP) | KIND(EVENT) | KIND(RECORD);
    bool is_named = value->kind == NODE_CALL || (value->kind == NODE_NAME && !find_variable(checker, value->name));
    const Symbol *own = is_named ? find_symbol(checker, value->name, callable) : NULL;
    int built_in = is_named && (!own || own->in_library) ? index_of_word(BUILT_IN_NODES, value->name) : -1;
    if (built_in >= 0 || (own && !(value->kind == NODE_NAME && map_find(&checker->program->properties, value->name))))
        value->kind = NODE_CALL;
    if (built_in >= 0) node->kind = (FlowKind)(FLOW_EVENT + built_in);
    flow->listens |= node->kind == FLOW_EVENT;
}

static Symbol *add_pin(Checker *checker, FlowNode *node, const char *name, Type *type) {
    Symbol *pin = new_symbol(checker->program, SYMBOL_VARIABLE, name, node->span);
    pin->type = type;
    pin->binding = BINDING_VAR;
    pin->head = DONE;
    APPEND(checker->arena, node->pins, pin);
    APPEND(checker->arena, checker->declaration->flow->variables, pin);
    return pin;
}

/* The arguments of a built-in node, by position or by name. Those after the `needed` ones may be missing. */
static bool take_inputs(Checker *checker, const Node *call, const char *const *names, uint32_t needed, Node **inputs) {
    uint32_t position = 0, errors = checker->diagnostics->errors;
    EACH_ITEM (argument, call->items) {
        int index = argument->name ? index_of_word(names, argument->name) : names[position] ? (int)position++ : -1;
        if (index < 0 && argument->name) {
            error_at(checker->diagnostics, argument->name_span, "`%s` has no input `%s`", call->name, argument->name);
            hint_choices(checker->diagnostics, argument->name, names);
        } else if (index < 0 || inputs[index]) {
            error_at(checker->diagnostics, argument->span,
                     index < 0 ? "this is one argument too many" : "this input is given twice");
        } else {
            inputs[index] = argument->left;
        }
    }
    for (uint32_t i = 0; i < needed && checker->diagnostics->errors == errors; i++)
        if (!inputs[i]) error_at(checker->diagnostics, call->name_span, "`%s` needs its `%s`", call->name, names[i]);
    return checker->diagnostics->errors == errors && (!needed || inputs[needed - 1]);
}

static void check_event_node(Checker *checker, FlowNode *node) {
    Node *inputs[2] = {NULL, NULL};
    if (!take_inputs(checker, node->value, (const char *const[]){"name", "from", NULL}, 1, inputs)) return;
    if (!require_symbol(checker, inputs[0], KIND(EVENT), "an event")) return;
    Node *handler = new_named(checker->arena, NODE_ON, inputs[0]->name, inputs[0]->span);
    handler->body = new_node(checker->arena, NODE_BLOCK, node->span);
    if (inputs[1]) {
        APPEND(checker->arena, handler->words, new_named(checker->arena, NODE_ARGUMENT, "from", inputs[1]->span));
        handler->words.items[0]->left = inputs[1];
    }
    check_handler(checker, node->value = handler);
    node->output = add_pin(checker, node, "result", handler->symbol->signature);
}

static void check_built_in(Checker *checker, FlowNode *node) {
    static const char *const INPUTS[][3] = {{"condition"},         {"times"},  {"list"}, {"closed"},
                                            {"variable", "value"}, {"success"}};
    Types *types = checker->types;
    Node *inputs[2] = {NULL, NULL};
    uint32_t needed = node->kind == FLOW_SET ? 2 : node->kind < FLOW_GATE;
    if (!take_inputs(checker, node->value, INPUTS[node->kind - FLOW_BRANCH], needed, inputs)) return;
    if (node->kind == FLOW_SET) {
        *node->value = (Node){.kind = NODE_ASSIGN, .span = node->value->span, .left = inputs[0], .value = inputs[1]};
        check_statement(checker, node->value);
        return;
    }
    node->value = inputs[0];
    if (!node->value) return; /* a gate or a `finish` with its default */
    const Type *list = node->kind == FLOW_FOR_EACH ? check_value(checker, node->value, NULL) : NULL;
    if (!list) check_as(checker, node->value, node->kind == FLOW_LOOP ? &types->num : &types->boolean);
    forbid(checker, node->value, node->kind == FLOW_GATE ? WRITES : 0, "how a gate starts");
    if (list && !list->element && list != &types->error)
        error_at(checker->diagnostics, node->value->span, "expected a list, but this is %s", a_type(checker, list));
    if (is_loop_node(node)) node->output = add_pin(checker, node, "index", &types->num);
    if (list) node->output = add_pin(checker, node, "item", list->element ? list->element : &types->error);
}

/* A `var` parameter that is given nothing is an output. */
static void add_output_pins(Checker *checker, FlowNode *node, Symbol *callee) {
    const Type *signature = signature_of(checker->program, callee);
    Node *call = node->value;
    for (uint32_t i = 0, written = call->items.count; i < callee->node->items.count; i++) {
        const Field *field = &signature->fields.items[i];
        bool is_given = i < written && !call->items.items[i]->name;
        EACH_ITEM (argument, call->items) is_given |= same_text(argument->name, field->name);
        if (!field->is_var || is_given) continue;
        Node *pin = new_named(checker->arena, NODE_NAME, field->name, node->span);
        pin->symbol = add_pin(checker, node, field->name, field->type);
        pin->symbol->is_used = true;
        pin->type = field->type;
        add_argument(checker, call, pin);
        call->items.items[call->items.count - 1]->name = field->name;
        call->items.items[call->items.count - 1]->type = field->type;
    }
}

static void check_call_node(Checker *checker, FlowNode *node) {
    Node *value = node->value;
    Symbol *callee = value->kind == NODE_CALL ? find_symbol(checker, value->name, KIND(ACTION) | KIND(EVENT)) : NULL;
    if (callee && callee->kind == SYMBOL_EVENT && node->is_entered) {
        signature_of(checker->program, callee);
        node->value = new_named(checker->arena, NODE_CALL, callee->is_asked ? "ask" : "emit", value->span);
        add_argument(checker, node->value, value);
        check_library_call(checker, node->value, false);
    } else {
        if (callee && callee->kind == SYMBOL_ACTION) add_output_pins(checker, node, callee);
        checker->takes_node = true;
        check_expression(checker, value, NULL);
    }
    value = node->value;
    if (node->is_entered || value->effects & WRITES || !value->type->width) {
        node->kind = FLOW_CALL;
        if (value->type != &checker->types->nothing) node->output = add_pin(checker, node, "result", value->type);
        return;
    }
    node->output = new_symbol(checker->program, SYMBOL_VARIABLE, node->name, node->span);
    node->output->binding = BINDING_PARAM;
    node->output->type = value->type;
    node->output->node = new_node(checker->arena, NODE_LET, node->span);
    node->output->node->value = value;
}

static void check_node(const Checker *reader, FlowNode *node) {
    Flow *flow = reader->declaration->flow;
    FlowNode *outer = flow->checking;
    Checker checker = detached(reader);
    if (node->progress) return;
    checker.scope = flow->scope;
    node->progress = IN_PROGRESS;
    flow->checking = node;
    (node->kind == FLOW_VALUE   ? check_call_node
     : node->kind == FLOW_EVENT ? check_event_node
                                : check_built_in)(&checker, node);
    flow->checking = outer;
    node->progress = DONE;
}

/* ---- Data ---- */

int way_named(const FlowNode *node, const char *pin) {
    const char *aside = node->kind == FLOW_BRANCH ? "otherwise"
                        : is_loop_node(node)      ? "each"
                        : node->kind <= FLOW_CALL ? "failed"
                                                  : NULL;
    if (node->kind == FLOW_FINISH) return -1;
    if (same_text(pin, "then") ? !is_loop_node(node) : same_text(pin, "done") && node->kind != FLOW_BRANCH)
        return WAY_ON;
    return same_text(pin, aside) ? WAY_ASIDE : -1;
}

/* A pin of a call's node is a parameter of what it calls. */
static void mention_pin(Checker *checker, Span span, const Node *call, const char *pin) {
    if (!call || call->kind != NODE_CALL || !call->symbol) return;
    for (uint32_t i = 0; i < call->symbol->parameters.count; i++)
        if (same_text(call->symbol->parameters.items[i]->name, pin))
            mention_symbol(checker->program, span, call->symbol->parameters.items[i]);
}

Type *check_flow_value(Checker *checker, Node *use, Symbol *variable, const char *pin) {
    FlowNode *source = variable->flow_node, *reader = checker->declaration->flow->checking;
    Type *failed = &checker->types->error;
    if (checker->program->depth <= MAX_HEIGHT) check_node(checker, source);
    if (source->progress != DONE || source->height >= MAX_DATA_CHAIN) {
        error_at(checker->diagnostics, use->span,
                 source->progress == IN_PROGRESS ? "this makes a cycle of data, through `%s`"
                                                 : "`%s` is at the end of too long a chain of data",
                 source->name);
        hint(checker->diagnostics, "carry the value in a variable of the graph, with a `set` node");
        return failed;
    }
    Symbol *output = !pin || same_text(pin, "result") ? source->output : NULL;
    for (uint32_t i = 0; i < source->pins.count; i++)
        if (same_text(source->pins.items[i]->name, pin)) output = source->pins.items[i];
    bool is_control =
        pin && !output && way_named(source, pin) >= 0 && !(source->output && find_field(source->output->type, pin));
    if (is_control)
        error_at(checker->diagnostics, use->span, "`%s.%s` is a pin of control, and has no value", source->name, pin);
    else if (!source->output && !output && source->value && !checker->diagnostics->errors)
        error_at(checker->diagnostics, use->span, "`%s` gives no value%s", source->name,
                 pin ? format_text(checker->arena, " named `%s`", pin) : "");
    if (!output) return is_control || !source->output ? failed : NULL;
    if (source->kind == FLOW_VALUE && source->height >= reader->height) reader->height = source->height + 1;
    if (source->kind != FLOW_VALUE) APPEND(checker->arena, reader->readings, (Reading){source, use->span});
    for (uint32_t i = 0; source->kind == FLOW_VALUE && i < source->readings.count; i++) {
        bool is_known = false;
        spend(checker->diagnostics, reader->readings.count);
        for (uint32_t j = 0; j < reader->readings.count; j++)
            is_known |= reader->readings.items[j].source == source->readings.items[i].source;
        if (!is_known) APPEND(checker->arena, reader->readings, (Reading){source->readings.items[i].source, use->span});
    }
    if (pin) mention_pin(checker, use->name_span, source->value, pin);
    output->is_used = true;
    *use = (Node){.kind = NODE_NAME,
                  .span = use->span,
                  .name_span = use->span,
                  .name = source->name,
                  .symbol = output,
                  .effects = READS | (source->kind == FLOW_VALUE ? source->value->effects : 0)};
    return output->type;
}

/* ---- Wires ---- */

/* The node that one end of a wire names, as `node` or `node.pin`; or NULL. */
static FlowNode *node_at(const Checker *checker, const Node *end) {
    const Node *name = end->kind == NODE_MEMBER ? end->left : end;
    const Symbol *variable = name->kind == NODE_NAME ? find_variable(checker, name->name) : NULL;
    mention_symbol(checker->program, name->name_span, variable);
    return variable ? variable->flow_node : NULL;
}

static void report_no_node(Checker *checker, const Node *end) {
    const Flow *flow = checker->declaration->flow;
    const Node *name = end->kind == NODE_MEMBER ? end->left : end;
    Suggestion suggestion = {.typed = span_text(checker->arena, name->span)};
    EACH_NODE(node) offer_name(&suggestion, node->name);
    error_at(checker->diagnostics, name->span, "this graph has no node `%s`", suggestion.typed);
    hint_suggestion(checker->diagnostics, &suggestion);
}

static void connect_data(Checker *checker, const Node *wire, FlowNode *to) {
    if (!to->value || to->value->kind != NODE_CALL) {
        if (to->value || to->kind == FLOW_START)
            error_at(checker->diagnostics, wire->span, "`%s` has no input `%s`", to->name, wire->right->name);
        return;
    }
    Node *argument = new_named(checker->arena, NODE_ARGUMENT, wire->right->name, wire->span);
    argument->name_span = wire->right->name_span;
    argument->left = wire->left;
    wire->left->span = wire->span;
    APPEND(checker->arena, to->value->items, argument);
}

static void connect(Checker *checker, const Node *wire) {
    if (wire->value) connect(checker, wire->value);
    FlowNode *from = node_at(checker, wire->left), *to = node_at(checker, wire->right);
    const char *out = wire->left->kind == NODE_MEMBER ? wire->left->name : NULL,
               *in = wire->right->kind == NODE_MEMBER ? wire->right->name : NULL;
    int input = !in ? GATE_ENTER : to && to->kind == FLOW_GATE ? index_of_word(GATE_INPUTS, in) : -1;
    int way = from ? way_named(from, out ? out : is_loop_node(from) ? "done" : "then") : -1;
    if (wire->guard || wire->weight) {
        error_at(checker->diagnostics, wire->span, "a wire cannot have `when` or `weight`: put a `branch` node in it");
    } else if (!to || (input >= 0 && !from)) {
        report_no_node(checker, to ? wire->left : wire->right);
    } else if (input < 0) {
        connect_data(checker, wire, to);
    } else if (way < 0) {
        error_at(checker->diagnostics, wire->span, "`%s` is not a pin of control",
                 span_text(checker->arena, wire->left->span));
        hint(checker->diagnostics, "%s; data goes to an input, as in `-> %s.name`",
             from->kind == FLOW_FINISH   ? "nothing follows a `finish`"
             : from->kind == FLOW_BRANCH ? "control leaves by `then` or `otherwise`"
             : is_loop_node(from)        ? "control leaves by `each` or `done`"
             : from->kind <= FLOW_CALL   ? "control leaves by `then`, which is also called `done`, or by `failed`"
                                         : "control leaves by `then`, which is also called `done`",
             to->name);
    } else if (to->kind == FLOW_START || to->kind == FLOW_EVENT) {
        error_at(checker->diagnostics, wire->span, "control begins at `%s`, so no wire can lead into it", to->name);
    } else {
        to->is_entered = true;
        APPEND(checker->arena, from->ways[way], (Wire){wire, to, (GateInput)input});
    }
}

static uint32_t push_unmarked(FlowNode **stack, uint32_t depth, const Wire *wires, uint32_t count, uint32_t mark) {
    for (uint32_t i = 0; i < count; i++)
        if (wires[i].input == GATE_ENTER && wires[i].to->mark != mark) (stack[depth++] = wires[i].to)->mark = mark;
    return depth;
}

/* Gives a new mark to what some wires lead to, and to all that follows. Opening a gate does not pass through it. */
static void mark_from(FlowNode **stack, const Wire *wires, uint32_t count, uint32_t mark) {
    for (uint32_t depth = push_unmarked(stack, 0, wires, count, mark); depth;) {
        const FlowNode *node = stack[--depth];
        for (int way = 0; way < WAY_COUNT; way++)
            depth = push_unmarked(stack, depth, node->ways[way].items, node->ways[way].count, mark);
    }
}

/* The wire by which control comes back to a node, from those that have the latest mark. */
static const Node *wire_back(const Flow *flow, const FlowNode *home, Wire out) {
    EACH_NODE(node) {
        for (int way = 0; node != home && node->mark == flow->marks && way < WAY_COUNT; way++)
            for (uint32_t i = 0; out.to != home && i < node->ways[way].count; i++)
                if (node->ways[way].items[i].to == home) return node->ways[way].items[i].written;
    }
    return out.written;
}

/* A wire that starts a thread or a loop's round must come to an end. One that leads back is made the last. */
static void order_wires(Checker *checker, Flow *flow, FlowNode **stack, FlowNode *node, int way) {
    Wires *wires = &node->ways[way];
    bool may_return = !(is_loop_node(node) && way == WAY_ASIDE);
    for (uint32_t i = wires->count; (wires->count > 1 || !may_return) && i--;) {
        Wire wire = wires->items[i];
        mark_from(stack, &wire, 1, ++flow->marks);
        if (node->mark != flow->marks) continue;
        if (!may_return) {
            error_at(checker->diagnostics, wire_back(flow, node, wire)->span, "this leads back to `%s`, %s", node->name,
                     is_loop_node(node) && way == WAY_ASIDE ? "which goes on by itself when each round ends"
                                                            : "and so does another wire from that pin");
            return;
        }
        for (uint32_t at = i; at + 1 < wires->count; at++) wires->items[at] = wires->items[at + 1];
        wires->items[wires->count - 1] = wire;
        may_return = false;
    }
}

static void mark_after(FlowNode **stack, const FlowNode *node, uint32_t mark) {
    for (int way = 0; way < WAY_COUNT; way++) mark_from(stack, node->ways[way].items, node->ways[way].count, mark);
}

/* Gives a new mark to all that control can reach without passing through `avoided`, which may be NULL. */
static uint32_t mark_reached(Flow *flow, FlowNode **stack, FlowNode *avoided) {
    uint32_t mark = ++flow->marks;
    if (avoided) avoided->mark = mark;
    EACH_NODE(node) {
        if (node != avoided && (node->kind == FLOW_START || node->kind == FLOW_EVENT))
            mark_after(stack, node, node->mark = mark);
    }
    return mark;
}

static void check_reading(Checker *checker, Flow *flow, FlowNode **stack, const FlowNode *node, Reading reading) {
    mark_after(stack, reading.source, ++flow->marks);
    if (node->mark != flow->marks || node->kind == FLOW_EVENT || node->kind == FLOW_GATE) {
        error_at(checker->diagnostics, reading.span, "`%s` has not run when `%s` needs its value", reading.source->name,
                 node->name);
        hint(checker->diagnostics,
             "wire control from the one to the other, or keep the value in a variable of the graph");
        return;
    }
    uint32_t reached_without = mark_reached(flow, stack, reading.source);
    if (node->mark != reached_without) return;
    warning_at(checker->diagnostics, reading.span,
               "control can reach `%s` without passing `%s`, whose value is then empty", node->name,
               reading.source->name);
    hint(checker->diagnostics, "keep the value in a variable of the graph, with a `set` node on each way");
}

static uint32_t wires_from(const FlowNode *node) { return node->ways[WAY_ON].count + node->ways[WAY_ASIDE].count; }

static void check_order(Checker *checker, Flow *flow) {
    FlowNode **stack = NEW_ARRAY(checker->arena, FlowNode *, flow->nodes.count);
    uint64_t size = flow->nodes.count;
    EACH_NODE(node) size += wires_from(node);
    EACH_NODE(node) {
        uint64_t walks = node->kind == FLOW_VALUE ? 0 : 3 * node->readings.count;
        work_at(checker->diagnostics, node->span);
        spend(checker->diagnostics, size * (walks + wires_from(node)));
        for (int way = 0; way < WAY_COUNT; way++) order_wires(checker, flow, stack, node, way);
        if (node->kind == FLOW_CALL && node->ways[WAY_ASIDE].count &&
            !(node->value->kind == NODE_CALL && is_node(node->value->symbol)))
            error_at(checker->diagnostics, node->ways[WAY_ASIDE].items->written->span,
                     "`%s` cannot fail: only an action or another node can", node->name);
        for (uint32_t i = 0; node->kind != FLOW_VALUE && i < node->readings.count; i++)
            check_reading(checker, flow, stack, node, node->readings.items[i]);
    }
    uint32_t reached = mark_reached(flow, stack, NULL);
    EACH_NODE(node) {
        bool has_wires = wires_from(node) > 0;
        if (node->kind == FLOW_VALUE ? node->output->is_used && !has_wires : node->mark == reached) continue;
        warning_at(checker->diagnostics, node->span,
                   node->kind == FLOW_VALUE && !has_wires ? "nothing reads `%s`" : "`%s` can never be reached",
                   node->name);
        hint(checker->diagnostics, "control comes from `start`, or from a node such as `on(event)`");
    }
}

void check_graph(const Checker *outer, Symbol *graph) {
    Checker checker = *outer;
    Node *body = graph->node->body;
    Flow *flow = graph->flow = NEW(checker.arena, Flow);
    Nodes declarations = {0}, wires = {0}, others = {0};
    EACH_ITEM (item, body->items) {
        bool is_declared = item->kind == NODE_DECLARATION && same_text(item->word, "node");
        APPEND(checker.arena, *(is_declared ? &declarations : item->kind == NODE_WIRE ? &wires : &others), item);
        if (is_declared || item->kind == NODE_WIRE) continue;
        check_statement(&checker, item);
        body->effects |= item->effects & ~(unsigned)HOLDS;
        if (!starts_acting(item) || (item->kind == NODE_WITH && !item->body)) continue;
        error_at(checker.diagnostics, item->span, "in a graph, this must be a node");
        hint(checker.diagnostics, "write `node name = ...`, and wire it: `start -> name`");
    }
    body->items = others;
    FlowNode *start = add_node(&checker, flow, "start", graph->span);
    start->kind = FLOW_START;
    start->progress = DONE;
    EACH_ITEM (declaration, declarations) declare_node(&checker, flow, declaration);
    flow->scope = checker.scope;
    EACH_ITEM (wire, wires) connect(&checker, wire);
    EACH_NODE(node) {
        check_node(&checker, node);
        if (node->value) body->effects |= node->value->effects & COMMITS;
        if (node->kind == FLOW_FINISH && node->value) body->effects |= FAILS;
    }
    body->effects |= WAITS | NESTS | WRITES | RUNS;
    if (!checker.diagnostics->errors) check_order(&checker, flow);
}
