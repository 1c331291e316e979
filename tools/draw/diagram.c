/* Builds and measures cards and links. */
#include "figure.h"

#include <math.h>

enum { CARD_COLUMNS = 52, MOST_PIECES = 8 };

Card *add_card(Diagram *diagram, const char *tone, Span at) {
    Card *card = NEW(diagram->arena, Card);
    *card = (Card){.tone = tone, .at = at, .number = diagram->cards.count};
    APPEND(diagram->arena, diagram->cards, card);
    return card;
}

void add_line(Diagram *diagram, Card *card, Line line, const char *text) {
    line.pieces = wrapped(diagram->arena, text, CARD_COLUMNS, MOST_PIECES);
    APPEND(diagram->arena, card->lines, line);
}

Link *add_link(Diagram *diagram, Link link) {
    Link *added = NEW(diagram->arena, Link);
    *added = link;
    if (link.from_pin) link.from->outputs.items[link.from_pin - 1].is_wired = true;
    if (link.to_pin) link.to->inputs.items[link.to_pin - 1].is_wired = true;
    APPEND(diagram->arena, diagram->links, added);
    return added;
}

Enclosure *add_enclosure(Diagram *diagram, Enclosure *outer) {
    Enclosure *enclosure = NEW(diagram->arena, Enclosure);
    *enclosure = (Enclosure){outer, .number = diagram->enclosures.count};
    APPEND(diagram->arena, diagram->enclosures, enclosure);
    return enclosure;
}

void add_key(Diagram *diagram, const char *tone, const char *meaning) {
    for (uint32_t i = 0; i < diagram->legend.count; i++)
        if (same_text(diagram->legend.items[i].tone, tone)) return;
    APPEND(diagram->arena, diagram->legend, (Key){tone, meaning});
}

uint32_t pin_named(Diagram *diagram, Pins *pins, const char *name, bool is_data) {
    for (uint32_t i = 0; i < pins->count; i++)
        if (same_text(pins->items[i].name, name) && pins->items[i].is_data == is_data) return i + 1;
    APPEND(diagram->arena, *pins, (Pin){name, is_data, false});
    return pins->count;
}

/* ---- Statements ---- */

static void add_marks(Diagram *diagram, Card *card, const Node *statement, uint32_t indent) {
    Arena *arena = diagram->arena;
    Line mark = {LINE_MARK, "turn", .indent = indent};
    for (uint32_t i = 0; statement->kind == NODE_GROUP && i < statement->words.count; i++)
        add_line(diagram, card, mark, statement->words.items[i]->name);
    mark.tone = "test";
    if (statement->guard) add_line(diagram, card, mark, format_text(arena, "when %s", spell(arena, statement->guard)));
    mark.tone = "decorator";
    if (statement->weight)
        add_line(diagram, card, mark, format_text(arena, "weight %s", spell(arena, statement->weight)));
}

static void add_setting(Diagram *diagram, Card *card, const Node *setting) {
    static const char *const MARKED[] = {"loop", "atomic", "reverse", "final", "root", "start", NULL};
    const Node *value = setting->items.count == 1 ? setting->items.items[0] : NULL;
    if (value && value->kind == NODE_BOOL && value->op && index_of_word(MARKED, setting->name) >= 0)
        add_line(diagram, card, (Line){LINE_MARK, .tone = "turn"}, setting->name);
    else
        add_line(diagram, card, (Line){LINE_DETAIL, .at = setting->span}, head_of(diagram->arena, setting));
    add_marks(diagram, card, setting, 1);
}

Card *add_statement_card(Diagram *diagram, const Node *statement) {
    Card *card = add_card(diagram, tone_of(statement), statement->span);
    add_line(diagram, card, (Line){.role = statement->kind == NODE_DECLARATION ? LINE_TITLE : LINE_HEAD},
             head_of(diagram->arena, statement));
    /* Attaching a part to the world, and playing a state's clips, have their marks at its name. */
    const Symbol *symbol = statement->kind == NODE_DECLARATION ? checked(statement)->symbol : NULL;
    if (symbol && (symbol->machine || is_attachable(symbol))) card->also_at = symbol->span;
    add_marks(diagram, card, statement, 0);
    if (statement->kind == NODE_CLIP && statement->value) add_marks(diagram, card, statement->value, 0);
    EACH_ITEM (item, statements_in(statement))
        if (is_setting(item)) add_setting(diagram, card, item);
    return card;
}

void add_outline(Diagram *diagram, Card *card, const Node *statement, uint32_t indent) {
    add_line(diagram, card, (Line){LINE_STATEMENT, tone_of(statement), statement->span, .indent = indent},
             head_of(diagram->arena, statement));
    add_marks(diagram, card, statement, indent + 1);
    EACH_ITEM (item, statements_in(statement)) add_outline(diagram, card, item, indent + 1);
    if (statement->kind != NODE_IF || !statement->right) return;
    add_line(diagram, card, (Line){LINE_STATEMENT, "test", .indent = indent}, "else");
    EACH_ITEM (item, statement->right->items) add_outline(diagram, card, item, indent + 1);
}

/* ---- Sizes ---- */

double line_height(const Line *line) { return line->pieces.count * LINE_HEIGHT + (line->role == LINE_MARK ? 6 : 0); }

uint32_t pin_rows(const Card *card) {
    return card->inputs.count > card->outputs.count ? card->inputs.count : card->outputs.count;
}

static double pin_width(const Pins *pins, uint32_t row) {
    return row < pins->count ? text_width(pins->items[row].name) + CARD_PADDING : 0;
}

static void measure_card(Card *card) {
    double width = 0, height = pin_rows(card) * PIN_HEIGHT;
    for (uint32_t i = 0; i < card->lines.count; i++) {
        const Line *line = &card->lines.items[i];
        width = fmax(width, line->indent * INDENT_WIDTH + widest(line->pieces) +
                                (line->pieces.count > 1 ? INDENT_WIDTH : 0) +
                                (line->role == LINE_MARK ? 2 * MARK_PADDING : 0));
        height += line_height(line);
    }
    for (uint32_t row = 0; row < pin_rows(card); row++)
        width = fmax(width, pin_width(&card->inputs, row) + pin_width(&card->outputs, row));
    card->area.width = 2 * ceil(width / 2) + 2 * CARD_PADDING;
    card->area.height = height + 2 * CARD_TOP;
}

void measure_cards(Diagram *diagram) {
    for (uint32_t i = 0; i < diagram->cards.count; i++) measure_card(diagram->cards.items[i]);
}

Area label_area(const Link *link) {
    double width = ceil(widest(link->label)) + 2 * MARK_PADDING, height = link->label.count * LINE_HEIGHT + 4;
    return (Area){link->label_centre.x - width / 2, link->label_centre.y - height / 2, width, height};
}

bool overlap(Area a, Area b) {
    return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}
