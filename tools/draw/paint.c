/* Paints a diagram whose cards and links have their places. */
#include "compiler/write/write.h"
#include "figure.h"

#include <math.h>
#include <string.h>

/* Its first word stands out. */
static void paint_statement(Canvas *canvas, double x, double baseline, const char *text) {
    size_t word = strcspn(text, *text == '(' ? " " : " (");
    paint(canvas, "<text x=\"%.0f\" y=\"%.0f\"><tspan>%s</tspan>%s</text>", x, baseline,
          escape_xml(canvas->arena, copy_text(canvas->arena, text, word), 0),
          escape_xml(canvas->arena, text + word, 0));
}

static void paint_line(Canvas *canvas, const Card *card, const Line *line, double top) {
    static const char *const CLASSES[LINE_RANK + 1] = {
        [LINE_TITLE] = "title", [LINE_DETAIL] = "detail", [LINE_MARK] = "toned", [LINE_RANK] = "rank"};
    double x = card->area.x + CARD_PADDING + line->indent * INDENT_WIDTH, height = line_height(line);
    bool is_grouped = line->tone || line->at.source;
    if (is_grouped) open_group(canvas, line->tone, line->at, "");
    if (line->role == LINE_MARK) {
        double width = widest(line->pieces) + 2 * MARK_PADDING + (line->pieces.count > 1 ? INDENT_WIDTH : 0);
        paint_rectangle(canvas, "mark", (Area){x, top + 3, width, height - 4}, 9);
        x += MARK_PADDING;
        top += 4;
    } else if (line->role == LINE_STATEMENT && line->at.source) {
        paint_rectangle(canvas, "row", (Area){card->area.x + 4, top, card->area.width - 8, height}, 3);
    }
    for (uint32_t i = 0; i < line->pieces.count; i++) {
        double baseline = top + i * LINE_HEIGHT + BASELINE;
        if (!i && !CLASSES[line->role])
            paint_statement(canvas, x, baseline, line->pieces.items[i]);
        else
            paint_text(canvas, CLASSES[line->role], x + (i ? INDENT_WIDTH : 0), baseline, line->pieces.items[i]);
    }
    if (is_grouped) close_group(canvas);
}

static void paint_pins(Canvas *canvas, const Pins *pins, double x, double top, bool are_outputs) {
    for (uint32_t i = 0; i < pins->count; i++) {
        const Pin *pin = &pins->items[i];
        double y = top + (i + 0.5) * PIN_HEIGHT;
        const char *state = pin->is_wired ? " wired" : "";
        if (pin->is_data)
            paint(canvas, "<circle class=\"pin data%s\" cx=\"%.0f\" cy=\"%.0f\" r=\"4\"/>", state, x, y);
        else
            paint(canvas, "<path class=\"pin flow%s\" d=\"M%.0f %.0fh4l5 5l-5 5h-4z\"/>", state, x - 4, y - 5);
        if (*pin->name)
            paint_text(canvas, are_outputs ? "detail end" : "detail", are_outputs ? x - CARD_PADDING : x + CARD_PADDING,
                       y + 4, pin->name);
    }
}

static void paint_card(Canvas *canvas, const Card *card) {
    if (card->also_at.source) open_group(canvas, NULL, card->also_at, "");
    open_group(canvas, card->tone, card->at, attribute(canvas, "data-talent", card->talent));
    paint_rectangle(canvas, "box", card->area, 6);
    double y = card->area.y + CARD_TOP;
    for (uint32_t i = 0; i < card->lines.count; i++) {
        paint_line(canvas, card, &card->lines.items[i], y);
        y += line_height(&card->lines.items[i]);
    }
    paint_pins(canvas, &card->inputs, card->area.x, y, false);
    paint_pins(canvas, &card->outputs, card->area.x + card->area.width, y, true);
    close_group(canvas);
    if (card->also_at.source) close_group(canvas);
}

static void paint_arrow(Canvas *canvas, Point base, Point tip) {
    double x = (tip.x - base.x) * 0.45, y = (tip.y - base.y) * 0.45;
    paint(canvas, "<path class=\"arrow\" d=\"M%.1f %.1fL%.1f %.1fL%.1f %.1fz\"/>", tip.x, tip.y, base.x - y, base.y + x,
          base.x + y, base.y - x);
}

static void paint_curve(Canvas *canvas, const Link *link) {
    const Point *points = link->curve.items;
    paint(canvas, "M%.0f %.0f", points->x, points->y);
    for (; points + 3 < link->curve.items + link->curve.count; points += 3)
        paint(canvas, "C%.0f %.0f %.0f %.0f %.0f %.0f", points[1].x, points[1].y, points[2].x, points[2].y, points[3].x,
              points[3].y);
}

static void paint_link(Canvas *canvas, const Link *link) {
    if (link->also_at.source) open_group(canvas, NULL, link->also_at, "");
    open_group(canvas, link->tone, link->at, "");
    paint(canvas, "<path class=\"wire\" d=\"");
    paint_curve(canvas, link);
    paint(canvas, "\"/>");
    if (link->has_arrow) paint_arrow(canvas, link->curve.items[link->curve.count - 1], link->tip);
    Area area = label_area(link);
    if (link->label.count) paint_rectangle(canvas, "tag", area, 5);
    for (uint32_t i = 0; i < link->label.count; i++)
        paint_text(canvas, NULL, area.x + MARK_PADDING, area.y + 2 + i * LINE_HEIGHT + BASELINE, link->label.items[i]);
    close_group(canvas);
    if (link->also_at.source) close_group(canvas);
}

/* Those of a tree all look alike, and are one path. */
static void paint_links(Canvas *canvas, const Diagram *diagram) {
    bool has_branches = diagram->is_tree && diagram->links.count;
    if (has_branches) paint(canvas, "<path class=\"wire branch\" d=\"");
    for (uint32_t i = 0; i < diagram->links.count; i++) {
        const Link *link = diagram->links.items[i];
        if (link->tone && link->curve.count) (has_branches ? paint_curve : paint_link)(canvas, link);
    }
    if (has_branches) paint(canvas, "\"/>");
}

/* Returns the width of their captions. */
static double paint_bands(Canvas *canvas, const Diagram *diagram) {
    double gutter = 0;
    for (uint32_t i = 0; i < diagram->bands.count; i++)
        gutter = fmax(gutter, ceil(widest(diagram->bands.items[i].caption)) + 2 * CARD_PADDING);
    for (uint32_t i = 0; i < diagram->bands.count; i++) {
        const Band *band = &diagram->bands.items[i];
        double top = diagram->height, bottom = 0;
        for (uint32_t j = 0; j < band->cards.count; j++) {
            top = fmin(top, band->cards.items[j]->area.y);
            bottom = fmax(bottom, band->cards.items[j]->area.y + band->cards.items[j]->area.height);
        }
        Area area = {MARGIN, MARGIN + top - 8, gutter + diagram->width + CARD_PADDING, bottom - top + 16};
        paint_rectangle(canvas, "band", area, 8);
        reach(canvas, area.x + area.width, 0);
        for (uint32_t j = 0; j < band->caption.count; j++)
            paint_text(canvas, j ? "detail" : "title", MARGIN + CARD_PADDING,
                       MARGIN + top + CARD_TOP + j * LINE_HEIGHT + BASELINE, band->caption.items[j]);
    }
    return gutter;
}

static void paint_legend(Canvas *canvas, const Diagram *diagram) {
    double x = MARGIN, y = canvas->height + LINE_HEIGHT / 2.0;
    for (uint32_t i = 0; i < diagram->legend.count; i++) {
        const Key *key = &diagram->legend.items[i];
        paint(canvas, "<g class=\"%s\"><path class=\"wire\" d=\"M%.0f %.0fh28\"/></g>", key->tone, x, y);
        paint_text(canvas, "detail", x + 36, y + 4, key->meaning);
        x += 36 + text_width(key->meaning);
        reach(canvas, x, y + 4);
        x += 24;
    }
}

void paint_diagram(Canvas *canvas, const Diagram *diagram) {
    double left = MARGIN + paint_bands(canvas, diagram);
    paint(canvas, "<g transform=\"translate(%.0f %d)\">", left, MARGIN);
    for (uint32_t i = 0; i < diagram->enclosures.count; i++)
        paint_rectangle(canvas, "enclosure", diagram->enclosures.items[i]->area, 12);
    paint_links(canvas, diagram);
    for (uint32_t i = 0; i < diagram->cards.count; i++)
        if (diagram->cards.items[i]->tone) paint_card(canvas, diagram->cards.items[i]);
    close_group(canvas);
    reach(canvas, left + diagram->width, MARGIN + diagram->height);
    paint_legend(canvas, diagram);
}
