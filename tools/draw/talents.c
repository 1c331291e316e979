/* A talent tree: a band for each tier, and links for what talents need and rule out. */
#include "figure.h"

#include <string.h>

typedef struct Seat {
    const Symbol *talent;
    Card *card;
    uint32_t order; /* from 1, by how many links it is from a way in */
} Seat;

typedef struct Grove {
    Diagram *diagram;
    const Symbol *tree;
    Map seats; /* by name */
} Grove;

static const char *points_text(Arena *arena, double points) {
    return format_text(arena, "%.0f point%s", points, points == 1 ? "" : "s");
}

static void describe_talent(Diagram *diagram, Card *card, const Symbol *symbol) {
    const Talent *talent = symbol->talent;
    card->talent = symbol->name;
    add_line(diagram, card, (Line){.role = LINE_RANK}, format_text(diagram->arena, "0/%u", talent->ranks));
    add_line(diagram, card, (Line){.role = LINE_DETAIL},
             format_text(diagram->arena, "%s%s", points_text(diagram->arena, talent->cost),
                         talent->ranks > 1 ? " a rank" : ""));
    if (talent->is_root || talent->is_start)
        add_line(diagram, card, (Line){LINE_MARK, .tone = "turn"}, talent->is_start ? "start" : "root");
}

/* One of another tree is only named. */
static Seat *seat_of(Grove *grove, const Symbol *talent) {
    Diagram *diagram = grove->diagram;
    MapEntry *entry = map_entry(diagram->arena, &grove->seats, talent->name, strlen(talent->name));
    if (entry->pointer) return entry->pointer;
    bool is_own = talent->parent == grove->tree;
    Seat *seat = entry->pointer = NEW(diagram->arena, Seat);
    *seat = (Seat){talent, add_card(diagram, is_own ? "control" : "plain", talent->node->span), 0};
    add_line(diagram, seat->card, (Line){.role = LINE_TITLE}, talent->name);
    if (is_own)
        describe_talent(diagram, seat->card, talent);
    else
        add_line(diagram, seat->card, (Line){.role = LINE_DETAIL},
                 format_text(diagram->arena, "in %s", talent->parent->name));
    return seat;
}

static Link *join(Grove *grove, const Symbol *from, const Symbol *to, const char *tone, const char *meaning) {
    Link link = {seat_of(grove, from)->card, seat_of(grove, to)->card, .tone = tone};
    link.is_loose = from->parent == to->parent && from->talent->tier > to->talent->tier;
    add_key(grove->diagram, tone, meaning);
    return add_link(grove->diagram, link);
}

static void add_needs(Grove *grove, const Symbol *talent, Requirements needs, const char *tone, const char *meaning) {
    Arena *arena = grove->diagram->arena;
    for (uint32_t i = 0; i < needs.count; i++) {
        Link *link = join(grove, needs.items[i].talent, talent, tone, meaning);
        link->has_arrow = true;
        if (needs.items[i].talent->talent->ranks > 1)
            APPEND(arena, link->label, format_text(arena, "rank %u", needs.items[i].rank));
    }
}

/* Links have no direction, so they are drawn as leading away from where a unit can begin. */
static void add_links(Grove *grove) {
    Symbols queue = {0}, talents = grove->tree->variables;
    for (uint32_t next = 0, pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < talents.count; i++) {
            const Talent *own = talents.items[i]->talent;
            Seat *seat = seat_of(grove, talents.items[i]);
            if (seat->order || !(pass || own->is_root || own->is_start)) continue;
            APPEND(grove->diagram->arena, queue, talents.items[i]);
            seat->order = queue.count;
        }
        for (; next < queue.count; next++) {
            const Symbol *talent = queue.items[next];
            for (uint32_t i = 0; i < talent->talent->links.count; i++) {
                Symbol *other = talent->talent->links.items[i];
                Seat *seat = seat_of(grove, other);
                if (!seat->order && other->parent == grove->tree) {
                    APPEND(grove->diagram->arena, queue, other);
                    seat->order = queue.count;
                }
                if (!seat->order || seat->order > next + 1) join(grove, talent, other, "link", "links");
            }
        }
    }
}

/* Unseen links through one point keep each tier below the one before. */
static void add_tiers(Grove *grove) {
    Diagram *diagram = grove->diagram;
    Symbols talents = grove->tree->variables;
    double points = whole_property(grove->tree, "points_per_tier", 0);
    for (int64_t tier = -1, next = 0;; tier = next) {
        next = INT64_MAX;
        for (uint32_t i = 0; i < talents.count; i++)
            if (talents.items[i]->talent->tier > tier && talents.items[i]->talent->tier < next)
                next = talents.items[i]->talent->tier;
        if (next == INT64_MAX) break;
        Band band = {0};
        APPEND(diagram->arena, band.caption, format_text(diagram->arena, "tier %u", (uint32_t)next));
        if (next && points > 0)
            APPEND(diagram->arena, band.caption, points_text(diagram->arena, (double)next * points));
        Card *gate = tier < 0 ? NULL : add_card(diagram, NULL, (Span){0});
        for (uint32_t i = 0; i < talents.count; i++) {
            Card *card = seat_of(grove, talents.items[i])->card;
            if (talents.items[i]->talent->tier == tier) add_link(diagram, (Link){.from = card, .to = gate});
            if (talents.items[i]->talent->tier != next) continue;
            APPEND(diagram->arena, band.cards, card);
            if (gate) add_link(diagram, (Link){.from = gate, .to = card});
        }
        if (next || talents.count > band.cards.count) APPEND(diagram->arena, diagram->bands, band);
    }
}

void build_talents(Diagram *diagram, const Node *tree) {
    Grove grove = {diagram, checked(tree)->symbol, {0}};
    Symbols talents = grove.tree->variables;
    if (!talents.count) add_statement_card(diagram, tree);
    for (uint32_t i = 0; i < talents.count; i++) seat_of(&grove, talents.items[i]);
    for (uint32_t i = 0; i < talents.count; i++) {
        const Symbol *talent = talents.items[i];
        add_needs(&grove, talent, talent->talent->all, "need", "requires");
        add_needs(&grove, talent, talent->talent->any, "option", "requires any");
        for (uint32_t j = 0; j < talent->talent->excludes.count; j++) {
            const Symbol *rival = talent->talent->excludes.items[j];
            if (rival->parent != grove.tree || seat_of(&grove, rival)->card->number > i)
                join(&grove, talent, rival, "exclusion", "excludes")->is_loose = true;
        }
    }
    add_links(&grove);
    add_tiers(&grove);
}
