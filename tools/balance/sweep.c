/* `--sweep`: the values to try, and putting one in the place of what the source says. */
#include "sim.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_POINTS = 10000 };

const Option SWEEP_OPTION = {"--sweep", "NAME=VALUES",
                             "try each value: fireball.power=40,60 or knight.max_hp=100..200:25", .repeats = true};

typedef struct Quantity {
    double number;
    const char *unit;
} Quantity;

static bool read_quantity(Arena *arena, const char *text, size_t length, Quantity *quantity) {
    char *copy = copy_text(arena, text, length), *unit;
    quantity->number = strtod(copy, &unit);
    quantity->unit = unit;
    return unit > copy && isfinite(quantity->number) &&
           index_of_word((const char *const[]){"", "%", "s", "ms", "f", NULL}, unit) >= 0;
}

/* `from..to` or `from..to:step`, with both ends. */
static Status add_range(const Call *call, Sweep *sweep, const char *text) {
    const char *dots = strstr(text, ".."), *colon = dots + strcspn(dots, ":");
    Quantity from = {0}, to = {0};
    bool is_sound = read_quantity(call->arena, text, (size_t)(dots - text), &from) &&
                    read_quantity(call->arena, dots + 2, (size_t)(colon - dots - 2), &to);
    Quantity step = {1, from.unit};
    if (is_sound && *colon) is_sound = read_quantity(call->arena, colon + 1, strlen(colon + 1), &step);
    if (!is_sound || !same_text(from.unit, to.unit) || !same_text(from.unit, step.unit) || step.number <= 0 ||
        to.number < from.number)
        return wrong_call(call, "a range rises, in one unit, as in `10..50:10` or `1s..2s:0.25s`; `%s` does not", text);
    double steps = fmin(floor((to.number - from.number) / step.number + 1e-9), MOST_POINTS);
    for (int i = 0; i <= (int)steps; i++) {
        double value = from.number + i * step.number;
        APPEND(call->arena, sweep->values,
               format_text(call->arena, "%.12g%s", fabs(value) < step.number * 1e-9 ? 0 : value, from.unit));
    }
    return STATUS_OK;
}

/* Up to the next comma that is in no brackets or quotes. */
static size_t length_of_value(const char *text) {
    size_t length = 0;
    for (int depth = 0, is_quoted = 0; text[length] && (text[length] != ',' || depth || is_quoted); length++) {
        is_quoted ^= text[length] == '"';
        if (!is_quoted) depth += !!strchr("([", text[length]) - !!strchr(")]", text[length]);
    }
    return length;
}

static Status read_sweep(const Call *call, const char *text, Sweep *sweep) {
    const char *rest = strchr(text, '=');
    if (!rest || rest == text || !rest[1])
        return wrong_call(call, "`--sweep` is written as in `--sweep fireball.power=40,60`, not `%s`", text);
    sweep->name = copy_text(call->arena, text, (size_t)(rest - text));
    Status status = STATUS_OK;
    for (size_t length; *rest && status == STATUS_OK; rest += length) {
        rest += 1 + strspn(rest + 1, " ");
        const char *value = copy_text(call->arena, rest, length = length_of_value(rest));
        if (!length) return wrong_call(call, "a value is missing in `--sweep %s`", text);
        if (strstr(value, "..") && *value != '"')
            status = add_range(call, sweep, value);
        else
            APPEND(call->arena, sweep->values, value);
    }
    return status;
}

Status read_sweeps(const Call *call, Sweeps *sweeps, uint32_t *points) {
    *points = 1;
    for (uint32_t i = 0; i < call->options.count; i++) {
        Sweep sweep = {0};
        if (call->options.items[i].option != &SWEEP_OPTION) continue;
        if (read_sweep(call, call->options.items[i].value, &sweep) != STATUS_OK) return STATUS_WRONG_CALL;
        for (uint32_t j = 0; j < sweeps->count; j++)
            if (same_text(sweeps->items[j].name, sweep.name))
                return wrong_call(call, "`%s` is swept twice", sweep.name);
        if ((uint64_t)*points * sweep.values.count > MOST_POINTS)
            return wrong_call(call, "a sweep can have at most %d combinations of values", MOST_POINTS);
        *points *= sweep.values.count;
        APPEND(call->arena, *sweeps, sweep);
    }
    return STATUS_OK;
}

void choose_point(const Sweeps *sweeps, uint32_t point) {
    for (uint32_t i = sweeps->count; i--; point /= sweeps->items[i].values.count)
        sweeps->items[i].at = point % sweeps->items[i].values.count;
}

/* ---- In the tree ---- */

/* Where the value of a variable, a parameter or a property of the declaration is; or NULL. */
static Node **find_value(Node *declaration, const char *name, Suggestion *suggestion) {
    EACH_ITEM (parameter, declaration->items)
        if (parameter->name && parameter->value) {
            if (same_text(parameter->name, name)) return &parameter->value;
            offer_name(suggestion, parameter->name);
        }
    Nodes items = declaration->body ? declaration->body->items : (Nodes){0};
    EACH_ITEM (item, items) {
        if (item->kind != NODE_LET && (item->kind != NODE_PROPERTY || item->items.count != 1)) continue;
        if (same_text(item->name, name)) return item->kind == NODE_LET ? &item->value : item->items.items;
        offer_name(suggestion, item->name);
    }
    return NULL;
}

/* The checker says so if it cannot have that property. */
static void add_property(Arena *arena, Node *declaration, const char *name, Span span, Node *value) {
    Node *property = new_named(arena, NODE_PROPERTY, name, span);
    if (!declaration->body) declaration->body = new_node(arena, NODE_BLOCK, declaration->span);
    APPEND(arena, property->items, value);
    APPEND(arena, declaration->body->items, property);
}

static void report_undeclared(Diagnostics *diagnostics, Nodes trees, Span span, const char *name) {
    Suggestion suggestion = {.typed = name};
    error_at(diagnostics, span, "the project declares nothing named `%s`", name);
    EACH_ITEM (tree, trees)
        EACH_ITEM (item, tree->items) {
            if (tree->span.source->is_library || (item->kind != NODE_DECLARATION && item->kind != NODE_LET)) continue;
            if (find_value(item, name, &(Suggestion){.typed = name}))
                hint(diagnostics, "did you mean `%s.%s`?", item->name, name);
            offer_name(&suggestion, item->name);
        }
    if (lacks_hint(diagnostics)) hint_suggestion(diagnostics, &suggestion);
}

static void apply_sweep(Program *program, Nodes trees, const Sweep *sweep, uint32_t order) {
    Diagnostics *diagnostics = program->diagnostics;
    const Source *named = make_source(diagnostics, "--sweep", sweep->name, 2 * order);
    const char *dot = strchr(sweep->name, '.');
    const char *holder = dot ? copy_text(program->arena, sweep->name, (size_t)(dot - sweep->name)) : sweep->name;
    Span span = {named, 0, named->size};
    Node *declaration = find_declared(trees, holder);
    Node *value = read_as_expression(
        diagnostics, make_source(diagnostics, "--sweep", sweep->values.items[sweep->at], 2 * order + 1));
    if (!declaration) report_undeclared(diagnostics, trees, span, holder);
    if (!declaration || !value) return;
    Suggestion suggestion = {.typed = dot ? dot + 1 : ""};
    bool has_value = declaration->kind == NODE_LET || same_text(declaration->word, "attribute");
    Node **place = dot ? find_value(declaration, dot + 1, &suggestion) : has_value ? &declaration->value : NULL;
    if (place) {
        *place = value;
    } else if (!dot) {
        error_at(diagnostics, span, "`%s` has no one value", holder);
        hint(diagnostics, "name one of its numbers, as in `%s.name`", holder);
    } else if (has_value || (suggestion.best && !kind_has_property(kind_of_word(declaration->word), dot + 1) &&
                             !find_declared(trees, dot + 1))) {
        error_at(diagnostics, span, "`%s` has no `%s`", holder, dot + 1);
        hint_suggestion(diagnostics, &suggestion);
    } else {
        add_property(program->arena, declaration, dot + 1, span, value);
    }
}

static void apply_sweeps(void *context, Program *program, Nodes *trees) {
    const Sweeps *sweeps = context;
    for (uint32_t i = 0; i < sweeps->count; i++) apply_sweep(program, *trees, &sweeps->items[i], i);
}

TreeEditor sweep_editor(Sweeps *sweeps) { return (TreeEditor){apply_sweeps, sweeps}; }
