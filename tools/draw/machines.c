/* A state machine: a card for each state that lists what it does, and a link for each transition. A state with states
 * in it heads an enclosure. */
#include "figure.h"

enum { LABEL_COLUMNS = 28, LABEL_LINES = 6 };

typedef struct Chart {
    Diagram *diagram;
    Card **states; /* by their numbers. The first is the machine */
    Card *any;
} Chart;

static bool is_state(const Node *node) { return node->kind == NODE_DECLARATION; }

static Card **card_of(const Chart *chart, const Symbol *state) {
    return &chart->states[state->machine ? state->number : 0];
}

/* Whether its link says all that there is to say. */
static bool is_bare_transition(const Node *node) {
    Nodes inside = statements_in(node);
    return (node->kind == NODE_ON || node->kind == NODE_TRANSITION) && inside.count == 1 &&
           inside.items[0]->kind == NODE_GOTO;
}

static void list_statements(const Chart *chart, Card *card, Nodes statements) {
    EACH_ITEM (item, statements) {
        if (is_group(item, GROUP_ANY))
            list_statements(chart, card, statements_in(item));
        else if (!is_state(item) && !is_setting(item) && !is_bare_transition(item))
            add_outline(chart->diagram, card, item, 0);
    }
}

static Card *add_state(const Chart *chart, const Node *state, Enclosure *enclosure) {
    const Symbol *symbol = checked(state)->symbol;
    Card *card = *card_of(chart, symbol) = add_statement_card(chart->diagram, state), *first = NULL;
    if (symbol->machine) card->tone = "control";
    if (symbol->machine && symbol->last > symbol->number) enclosure = add_enclosure(chart->diagram, enclosure);
    card->enclosure = enclosure;
    list_statements(chart, card, statements_in(state));
    EACH_ITEM (item, statements_in(state)) {
        Card *inner = is_state(item) ? add_state(chart, item, enclosure) : NULL;
        if (!first) first = inner;
    }
    if (first) add_link(chart->diagram, (Link){card, first, "initial", .has_arrow = true});
    return card;
}

static Card *any_state(Chart *chart) {
    if (chart->any) return chart->any;
    chart->any = add_card(chart->diagram, "plain", (Span){0});
    add_line(chart->diagram, chart->any, (Line){.role = LINE_TITLE}, "any state");
    return chart->any;
}

static const char *followed_by(Arena *arena, const char *cause, const char *more) {
    return format_text(arena, "%s%s%s", cause, *cause ? ", " : "", more);
}

/* `cause` tells what leads to the statement, and `handler` is the nearest around it. */
static void add_transitions(Chart *chart, Card *from, const Node *statement, const char *cause, Span handler) {
    Arena *arena = chart->diagram->arena;
    NodeKind kind = statement->kind;
    bool is_handler = same_text(tone_of(statement), "event");
    if (is_state(statement)) from = *card_of(chart, checked(statement)->symbol);
    if (statement->guard)
        cause = followed_by(arena, cause, format_text(arena, "when %s", spell(arena, statement->guard)));
    if (kind == NODE_GOTO) {
        Link link = {from == chart->states[0] ? any_state(chart) : from,
                     *card_of(chart, checked(statement)->symbol),
                     "transition",
                     handler.source ? handler : statement->span,
                     handler.source ? statement->span : handler,
                     wrapped(arena, *cause ? cause : "then", LABEL_COLUMNS, LABEL_LINES),
                     .has_arrow = true};
        link.leads_back = link.from != chart->any && link.to->number < link.from->number;
        add_link(chart->diagram, link);
        return;
    }
    const char *inside = kind == NODE_CLIP
                             ? followed_by(arena, cause, format_text(arena, "at %s", times_of(arena, statement)))
                         : is_handler || kind == NODE_IF ? followed_by(arena, cause, head_of(arena, statement))
                                                         : cause;
    EACH_ITEM (item, statements_in(statement))
        add_transitions(chart, from, item, inside, is_handler ? statement->span : handler);
    for (uint32_t i = 0; kind == NODE_IF && statement->right && i < statement->right->items.count; i++)
        add_transitions(chart, from, statement->right->items.items[i], followed_by(arena, cause, "else"), handler);
}

void build_machine(Diagram *diagram, const Node *machine) {
    Chart chart = {diagram, NEW_ARRAY(diagram->arena, Card *, checked(machine)->symbol->last + 1), NULL};
    add_state(&chart, machine, NULL);
    add_transitions(&chart, NULL, machine, "", (Span){0});
    add_key(diagram, "initial", "starts in");
    add_key(diagram, "transition", "transition");
}
