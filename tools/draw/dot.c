/* Writes a diagram in DOT: for Graphviz to lay out, or for people to keep. */
#include "compiler/write/write.h"
#include "figure.h"

typedef struct DotWriter {
    Arena *arena;
    Bytes *out;
    const Diagram *diagram;
    const char *prefix;
    void (*write_card)(const struct DotWriter *writer, const Card *card);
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
    for (uint32_t i = 0; i < diagram->enclosures.count; i++) {
        if (diagram->enclosures.items[i]->outer != enclosure) continue;
        WRITE("    subgraph cluster_%se%u {\n    label=\"\"; margin=14;\n", writer->prefix, i);
        write_cards(writer, diagram->enclosures.items[i]);
        WRITE("    }\n");
    }
}

/* Leaves its list of attributes open. */
static void begin_link(const DotWriter *writer, const Link *link) {
    WRITE("    %sn%u", writer->prefix, link->from->number);
    if (link->from_pin) WRITE(":o%u:e", link->from_pin);
    WRITE(" -> %sn%u", writer->prefix, link->to->number);
    if (link->to_pin) WRITE(":i%u:w", link->to_pin);
    WRITE(" [dir=%s%s%s", link->has_arrow ? "forward" : "none", link->is_loose ? ", constraint=false" : "",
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
    WRITE("shape=none, margin=0, width=0, height=0, label=<%s<tr>", TABLE);
    write_blank(writer, " colspan=\"2\"", area.width, area.height - pin_rows(card) * PIN_HEIGHT - CARD_TOP);
    for (uint32_t row = 1; row <= pin_rows(card); row++) {
        WRITE("</tr><tr>");
        write_blank(writer, format_text(writer->arena, " port=\"i%u\"", row), area.width / 2, PIN_HEIGHT);
        write_blank(writer, format_text(writer->arena, " port=\"o%u\"", row), area.width / 2, PIN_HEIGHT);
    }
    WRITE("</tr><tr>");
    write_blank(writer, " colspan=\"2\"", area.width, CARD_TOP);
    WRITE("</tr></table>>");
}

const char *dot_for_layout(const Diagram *diagram) {
    Bytes out = {0};
    const DotWriter *writer = &(DotWriter){diagram->arena, &out, diagram, "", write_blank_card};
    WRITE("digraph {\n    %s; edge [arrowsize=0.8];\n", diagram->runs_across   ? "rankdir=LR; nodesep=0.4; ranksep=0.7"
                                                        : diagram->bands.count ? "nodesep=0.5; ranksep=0.35"
                                                                               : "nodesep=0.5; ranksep=0.55");
    write_cards(writer, NULL);
    for (uint32_t i = 0; i < diagram->links.count; i++) {
        const Link *link = diagram->links.items[i];
        begin_link(writer, link);
        if (link->label.count) {
            WRITE(", label=<%s<tr>", TABLE);
            write_blank(writer, "", label_area(link).width, label_area(link).height);
            WRITE("</tr></table>>");
        }
        WRITE(", id=%u];\n", i);
    }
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
    const DotWriter *writer = &(DotWriter){diagram->arena, out, diagram, prefix, write_labelled_card};
    WRITE("  subgraph cluster_%s {\n    label=<%s>;\n", prefix, label_text(writer->arena, title));
    write_cards(writer, NULL);
    for (uint32_t i = 0; i < diagram->links.count; i++) {
        const Link *link = diagram->links.items[i];
        begin_link(writer, link);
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
