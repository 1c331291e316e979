/* Writes a diagram in DOT: for Graphviz to lay out, or for people to keep. */
#include "compiler/write/write.h"
#include "figure.h"

typedef struct DotWriter {
    Arena *arena;
    Bytes *out;
    const Diagram *diagram;
    const char *prefix;
    void (*write_card)(const struct DotWriter *writer, const Card *card);
    void (*write_more)(const struct DotWriter *writer, const Enclosure *enclosure); /* or NULL */
} DotWriter;

#define WRITE(...) append_text(writer->arena, writer->out, __VA_ARGS__)

static void write_cards(const DotWriter *writer, const Enclosure *enclosure) {
    const Diagram *diagram = writer->diagram;
    for (uint32_t i = 0; i < diagram->cards.count; i++) {
        const Card *card = diagram->cards.items[i];
        if (card->enclosure != enclosure) continue;
        WRITE("    %sn%u [", writer->prefix, card->number);
        if (card->tone)
            writer->write_card(writer, card);
        else
            WRITE("shape=point, style=invis, width=0.01, height=0.01");
        WRITE("];\n");
    }
    if (writer->write_more) writer->write_more(writer, enclosure);
    for (uint32_t i = 0; i < diagram->enclosures.count; i++) {
        if (diagram->enclosures.items[i]->outer != enclosure) continue;
        WRITE("    subgraph cluster_%se%u {\n    label=\"\"; margin=14;\n", writer->prefix, i);
        write_cards(writer, diagram->enclosures.items[i]);
        WRITE("    }\n");
    }
}

static const char *end_of(const DotWriter *writer, const Link *link, bool is_start) {
    uint32_t pin = is_start ? link->from_pin : link->to_pin;
    return format_text(writer->arena, "%sn%u%s", writer->prefix, (is_start ? link->from : link->to)->number,
                       pin ? format_text(writer->arena, is_start ? ":o%u:e" : ":i%u:w", pin) : "");
}

/* Leaves its list of attributes open. */
static void begin_edge(const DotWriter *writer, const Link *link, const char *tail, const char *head,
                       const char *arrow) {
    WRITE("    %s -> %s [dir=%s%s%s", tail, head, arrow, link->is_loose ? ", constraint=false" : "",
          link->tone ? "" : ", style=invis, weight=0");
}

/* ---- For layout ---- */

static const char TABLE[] = "<table border=\"0\" cellborder=\"0\" cellspacing=\"0\" cellpadding=\"0\">";

static void write_blank(const DotWriter *writer, const char *attributes, double width, double height) {
    WRITE("<td%s width=\"%.0f\" height=\"%.0f\" fixedsize=\"true\"></td>", attributes, width, height);
}

static void write_blank_card(const DotWriter *writer, const Card *card) {
    Area area = card->area;
    if (!pin_rows(card)) {
        WRITE("shape=box, fixedsize=true, label=\"\", width=%.4f, height=%.4f", area.width / 72, area.height / 72);
        return;
    }
    area.width += 2 * CLEARANCE;
    WRITE("shape=none, margin=0, width=0, height=0, label=<%s<tr>", TABLE);
    write_blank(writer, " colspan=\"2\"", area.width, area.height - pin_rows(card) * PIN_HEIGHT - CARD_TOP + CLEARANCE);
    for (uint32_t row = 1; row <= pin_rows(card); row++) {
        WRITE("</tr><tr>");
        write_blank(writer, format_text(writer->arena, " port=\"i%u\"", row), area.width / 2, PIN_HEIGHT);
        write_blank(writer, format_text(writer->arena, " port=\"o%u\"", row), area.width / 2, PIN_HEIGHT);
    }
    WRITE("</tr><tr>");
    write_blank(writer, " colspan=\"2\"", area.width, CARD_TOP + CLEARANCE);
    WRITE("</tr></table>>");
}

/* Graphviz may run wires through an edge's own label, and let it stick out of a cluster. It does neither to a node. */
static bool has_label_node(const Link *link) { return link->label.count && link->from != link->to; }

static const Enclosure *enclosure_of(const Link *link) {
    for (const Enclosure *first = link->from->enclosure; first; first = first->outer)
        for (const Enclosure *second = link->to->enclosure; second; second = second->outer)
            if (first == second) return first;
    return NULL;
}

static void write_label_nodes(const DotWriter *writer, const Enclosure *enclosure) {
    for (uint32_t i = 0; i < writer->diagram->links.count; i++) {
        const Link *link = writer->diagram->links.items[i];
        if (!has_label_node(link) || enclosure_of(link) != enclosure) continue;
        WRITE("    l%u [", i);
        write_blank_card(writer, &(Card){.area = label_area(link)});
        WRITE("];\n");
    }
}

/* Left to itself, Graphviz breaks a cycle anywhere, and a machine may then start at the bottom. So a link that leads
 * back is given from its end. */
static void write_blank_link(const DotWriter *writer, const Link *link, uint32_t number) {
    const char *tail = end_of(writer, link, !link->leads_back), *head = end_of(writer, link, link->leads_back);
    const char *arrow = link->leads_back ? "back" : link->has_arrow ? "forward" : "none";
    if (has_label_node(link)) {
        const char *label = format_text(writer->arena, "l%u", number);
        WRITE("    %s -> %s [dir=%s, id=a%u];\n", tail, label, link->leads_back ? arrow : "none", number);
        begin_edge(writer, link, label, head, link->leads_back ? "none" : arrow);
        WRITE(", id=b%u];\n", number);
        return;
    }
    begin_edge(writer, link, tail, head, arrow);
    if (link->label.count) {
        WRITE(", label=<%s<tr>", TABLE);
        write_blank(writer, "", label_area(link).width, label_area(link).height);
        WRITE("</tr></table>>");
    }
    WRITE(", id=a%u];\n", number);
}

const char *dot_for_layout(const Diagram *diagram) {
    Bytes out = {0};
    const DotWriter *writer = &(DotWriter){diagram->arena, &out, diagram, "", write_blank_card, write_label_nodes};
    WRITE("digraph {\n    %s; edge [arrowsize=0.8];\n",
          diagram->runs_across ? "rankdir=LR; nodesep=0.25; ranksep=0.5" : "nodesep=0.4; ranksep=0.36");
    write_cards(writer, NULL);
    for (uint32_t i = 0; i < diagram->links.count; i++) write_blank_link(writer, diagram->links.items[i], i);
    WRITE("}\n");
    return out.items;
}

/* ---- For keeping ---- */

/* Graphviz reads its own escapes, such as \N, in any label. */
static const char *label_text(Arena *arena, const char *text) {
    Bytes out = {0};
    for (text = escape_xml(arena, printable(arena, text), 0); *text; text++) {
        if (*text == '\\') append_bytes(arena, &out, text, 1);
        append_bytes(arena, &out, text, 1);
    }
    return text_in(out);
}

static void write_pieces(const DotWriter *writer, Texts pieces, uint32_t indent) {
    for (uint32_t i = 0; i < pieces.count; i++)
        WRITE("%*s%s<br align=\"left\"/>", 2 * (int)(indent + (i > 0)), "", label_text(writer->arena, pieces.items[i]));
}

static void write_pin(const DotWriter *writer, const Pins *pins, uint32_t row, bool is_output) {
    WRITE("<td port=\"%c%u\" align=\"%s\">%s</td>", is_output ? 'o' : 'i', row + 1, is_output ? "right" : "left",
          row < pins->count ? label_text(writer->arena, pins->items[row].name) : "");
}

static void write_labelled_card(const DotWriter *writer, const Card *card) {
    if (writer->diagram->is_tree) WRITE("ordering=out, ");
    WRITE("class=\"%s\", label=<<table style=\"rounded\" cellborder=\"0\" cellspacing=\"0\" cellpadding=\"4\">",
          card->tone);
    for (uint32_t i = 0; i < card->lines.count; i++) {
        const Line *line = &card->lines.items[i];
        const char *tag = line->role == LINE_TITLE ? "b" : line->role == LINE_MARK ? "i" : NULL;
        WRITE("<tr><td colspan=\"2\" align=\"left\">");
        if (tag) WRITE("<%s>", tag);
        write_pieces(writer, line->pieces, line->indent);
        if (tag) WRITE("</%s>", tag);
        WRITE("</td></tr>");
    }
    for (uint32_t row = 0; row < pin_rows(card); row++) {
        WRITE("<tr>");
        write_pin(writer, &card->inputs, row, false);
        write_pin(writer, &card->outputs, row, true);
        WRITE("</tr>");
    }
    WRITE("</table>>");
}

void append_dot(Bytes *out, const Diagram *diagram, const char *prefix, const char *title) {
    static const char *const DASHED[] = {"data", "option", "initial", NULL};
    const DotWriter *writer = &(DotWriter){diagram->arena, out, diagram, prefix, write_labelled_card, NULL};
    uint32_t *children = NEW_ARRAY(writer->arena, uint32_t, diagram->cards.count);
    WRITE("  subgraph cluster_%s {\n    label=<%s>;\n", prefix, label_text(writer->arena, title));
    write_cards(writer, NULL);
    for (uint32_t i = 0; i < diagram->links.count; i++) {
        const Link *link = diagram->links.items[i];
        begin_edge(writer, link, end_of(writer, link, true), end_of(writer, link, false),
                   link->has_arrow || link->to_pin ? "forward" : "none");
        if (diagram->is_tree) WRITE(", label=%u", ++children[link->from->number]); /* a layout may lose their order */
        if (link->tone) WRITE(", class=\"%s\"", link->tone);

        if (index_of_word(DASHED, link->tone) >= 0) WRITE(", style=dashed");
        if (same_text(link->tone, "exclusion")) WRITE(", style=dotted, color=red");
        if (link->label.count) {
            WRITE(", label=<");
            write_pieces(writer, link->label, 0);
            WRITE(">");
        }
        WRITE("];\n");
    }
    WRITE("  }\n");
}
