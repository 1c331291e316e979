/* A declaration as a tree that grows to the right. Children run from the top down, which leaves a layout no choices. */
#include "figure.h"

#include <math.h>

enum { LEVEL_GAP = 36, SIBLING_GAP = 8 };

static Card *joined(Diagram *diagram, Card *parent, Card *child) {
    if (parent) add_link(diagram, (Link){parent, child, .tone = "branch"});
    return child;
}

static void add_statement(Diagram *diagram, Card *parent, const Node *statement);

static void add_statements(Diagram *diagram, Card *parent, Nodes statements) {
    EACH_ITEM (item, statements)
        if (!is_setting(item)) add_statement(diagram, parent, item);
}

static void add_arm(Diagram *diagram, Card *choice, const char *head, Span at, Nodes statements) {
    Card *arm = joined(diagram, choice, add_card(diagram, "test", at));
    add_line(diagram, arm, (Line){.role = LINE_HEAD}, head);
    EACH_ITEM (item, statements) add_statement(diagram, arm, item);
}

static void add_arms(Diagram *diagram, Card *choice, const Node *statement) {
    add_arm(diagram, choice, "then", (Span){0}, statement->body->items);
    while (statement->right) {
        Nodes rest = statement->right->items;
        statement = rest.count == 1 ? rest.items[0] : NULL;
        if (!statement || statement->kind != NODE_IF || statement->guard) {
            add_arm(diagram, choice, "else", (Span){0}, rest);
            return;
        }
        add_arm(diagram, choice, format_text(diagram->arena, "else %s", head_of(diagram->arena, statement)),
                statement->span, statement->body->items);
    }
}

static void add_statement(Diagram *diagram, Card *parent, const Node *statement) {
    Card *card = joined(diagram, parent, add_statement_card(diagram, statement));
    if (statement->kind == NODE_IF && statement->right)
        add_arms(diagram, card, statement);
    else
        add_statements(diagram, card, statements_in(statement));
}

void build_tree(Diagram *diagram, const Node *root) {
    diagram->runs_across = diagram->is_tree = true;
    add_statement(diagram, NULL, root);
}

/* Siblings that have children are made equally wide, so that those children line up. */
static void even_out(Diagram *diagram, const double *heights) {
    double *widths = NEW_ARRAY(diagram->arena, double, diagram->cards.count);
    for (int pass = 0; pass < 2; pass++)
        for (uint32_t i = 0; i < diagram->links.count; i++) {
            const Link *link = diagram->links.items[i];
            double *width = &widths[link->from->number];
            if (heights[link->to->number] > 0) link->to->area.width = *width = fmax(*width, link->to->area.width);
        }
}

/* Every link comes after the one to its parent, so one pass back sums the heights, and one pass on shares them out. */
void place_tree(Diagram *diagram) {
    double *heights = NEW_ARRAY(diagram->arena, double, diagram->cards.count), /* of its children, each with a gap */
        *used = NEW_ARRAY(diagram->arena, double, diagram->cards.count);
    for (uint32_t i = diagram->links.count; i--;) {
        const Link *link = diagram->links.items[i];
        heights[link->from->number] += fmax(heights[link->to->number], link->to->area.height + SIBLING_GAP);
    }
    even_out(diagram, heights);
    Area *root = &diagram->cards.items[0]->area;
    diagram->width = root->width;
    diagram->height = fmax(heights[0] - SIBLING_GAP, root->height);
    root->y = (diagram->height - root->height) / 2;
    for (uint32_t i = 0; i < diagram->links.count; i++) {
        Link *link = diagram->links.items[i];
        Area *parent = &link->from->area, *child = &link->to->area;
        double share = fmax(heights[link->to->number], child->height + SIBLING_GAP);
        Point from = {parent->x + parent->width, parent->y + parent->height / 2};
        Point to = {from.x + LEVEL_GAP,
                    from.y - heights[link->from->number] / 2 + used[link->from->number] + share / 2};
        used[link->from->number] += share;
        child->x = to.x;
        child->y = to.y - child->height / 2;
        diagram->width = fmax(diagram->width, child->x + child->width);
        Point curve[] = {from, {from.x + LEVEL_GAP * 0.6, from.y}, {from.x + LEVEL_GAP * 0.2, to.y}, to};
        for (size_t j = 0; j < COUNT_OF(curve); j++) APPEND(diagram->arena, link->curve, curve[j]);
    }
}
