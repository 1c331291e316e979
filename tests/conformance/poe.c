/* Path of Exile 3.15: a web of links, which each class enters at its own start. */
#include "conformance.h"

#include <string.h>

enum { MOST_LINKS = 16, FAR = 10000 };

typedef struct Web {
    ct_id links[MOST_TALENTS][MOST_LINKS];
    uint32_t degrees[MOST_TALENTS];
} Web;

static void add_link(Web *web, ct_id from, ct_id to) {
    insist(web->degrees[from] < MOST_LINKS, "a node has too many links");
    web->links[from][web->degrees[from]++] = to;
}

/* ---- The figures, from what the VM answers ---- */

/* Takes all that is on offer, round by round. A node costs the number of the round in which it is first offered. */
static void measure_costs(Hero hero, uint32_t *costs) {
    uint32_t nodes = ct_count(hero.pack, CT_KIND_TALENT);
    for (ct_id node = 1; node <= nodes; node++) costs[node] = status_of(hero, node).rank ? 0 : FAR;
    for (uint32_t round = 1, offered = 1; offered; round++) {
        offered = 0;
        for (ct_id node = 1; node <= nodes; node++)
            if (costs[node] == FAR && status_of(hero, node).take.answer == CT_TALENT_OK) costs[node] = round, offered++;
        for (ct_id node = 1; node <= nodes; node++)
            if (costs[node] == round) insist(take(hero, node), "a node on offer cannot be taken");
    }
}

/* Besides the classes, the pack has a unit for each node, which starts with that node alone. */
static Hero probe_at(const ct_pack *pack, ct_id node) {
    char kind[2 * LONGEST_NAME];
    snprintf(kind, sizeof kind, "at_%s", ct_name(pack, CT_KIND_TALENT, node));
    return new_hero(pack, kind);
}

static void measure_from(Hero hero, uint32_t *costs) {
    measure_costs(hero, costs);
    ct_world_destroy(hero.world);
}

static void check_class(const ct_pack *pack, const char *kind, const char *start, const uint32_t expected[4]) {
    uint32_t costs[MOST_TALENTS] = {0}, near = 0, farthest = 0;
    measure_from(new_hero(pack, kind), costs);
    for (ct_id node = 1; node <= ct_count(pack, CT_KIND_TALENT); node++) {
        near += costs[node] >= 1 && costs[node] <= 10;
        if (costs[node] != FAR && costs[node] > farthest) farthest = costs[node];
    }
    printf("         %s\n", kind);
    report("  points for its start", costs[talent_named(pack, "node", start)], 0);
    report("  points for 11455", costs[talent_named(pack, "node", "11455")], expected[0]);
    report("  points for 31961", costs[talent_named(pack, "node", "31961")], expected[1]);
    report("  nodes within 10 points", near, expected[2]);
    report("  points for the farthest node", farthest, expected[3]);
}

/* Takes each node of a cheapest way between a node and where the costs are counted from: `outwards`, from there. */
static void take_way(Hero hero, const Web *web, const uint32_t *costs, ct_id node, bool outwards) {
    if (!outwards) take(hero, node);
    for (uint32_t i = 0; costs[node] && i < web->degrees[node]; i++)
        if (costs[web->links[node][i]] + 1 == costs[node]) {
            take_way(hero, web, costs, web->links[node][i], outwards);
            break;
        }
    if (outwards) take(hero, node);
}

/* The cheapest build is three cheapest ways that meet at one node. */
static void check_both_keystones(const ct_pack *pack, const Web *web) {
    const ct_id first = talent_named(pack, "node", "11455"), second = talent_named(pack, "node", "31961");
    uint32_t costs[3][MOST_TALENTS] = {0}, fewest = FAR;
    measure_from(new_hero(pack, "witch"), costs[0]);
    measure_from(probe_at(pack, first), costs[1]);
    measure_from(probe_at(pack, second), costs[2]);
    Hero witch = new_hero(pack, "witch");
    ct_id fork = 0;
    for (ct_id node = 1; node <= ct_count(pack, CT_KIND_TALENT); node++) {
        /* A probe cannot take the witch's start, so that is one step on from the nearest of its neighbours. */
        for (int way = 1; way < 3 && !costs[0][node]; way++)
            for (uint32_t i = 0; i < web->degrees[node]; i++)
                if (costs[way][web->links[node][i]] + 1 < costs[way][node])
                    costs[way][node] = costs[way][web->links[node][i]] + 1;
        uint32_t sum = costs[0][node] + costs[1][node] + costs[2][node];
        if (sum < fewest) fewest = sum, fork = node;
    }
    for (int way = 0; way < 3; way++) take_way(witch, web, costs[way], fork, way == 0);
    report("points for a witch to hold both", fewest, 27);
    report("  keystones that she holds by that way", status_of(witch, first).rank + status_of(witch, second).rank, 2);
    report("  points that she has spent", status_of(witch, first).spent_in_tree, 27);
    ct_world_destroy(witch.world);
}

/* Finds the links as a player would: by seeing what is on offer to one who holds a node alone. */
static void discover_links(const ct_pack *pack, Web *web) {
    uint32_t nodes = ct_count(pack, CT_KIND_TALENT), starts = 0, ends = 0;
    for (ct_id node = 1; node <= nodes; node++) {
        Hero probe = probe_at(pack, node);
        Hero stranger = probe_at(pack, node % nodes + 1);
        bool is_start = status_of(stranger, node).take.answer == CT_TALENT_ONLY_GIVEN;
        ct_world_destroy(stranger.world);
        starts += is_start;
        for (ct_id other = 1; other <= nodes; other++) {
            if (status_of(probe, other).take.answer != CT_TALENT_OK) continue;
            add_link(web, node, other);
            if (is_start) add_link(web, other, node);
            ends += is_start ? 2 : 1;
        }
        ct_world_destroy(probe.world);
    }
    report("nodes", nodes, 1768);
    report("starts", starts, 7);
    report("edges", ends / 2, 2054);
}

/* ---- The tables, and the rules as they are stated ---- */

typedef struct Map {
    Web web;
    char kinds[MOST_TALENTS][32];
    uint32_t nodes;
} Map;

static void read_map(const ct_pack *pack, const char *folder, Map *map) {
    FILE *nodes = open_table(folder, "poe_nodes.csv"), *edges = open_table(folder, "poe_edges.csv");
    for (CsvRow row; read_row(nodes, &row); map->nodes++)
        snprintf(map->kinds[talent_named(pack, "node", row.cells[0])], sizeof *map->kinds, "%s", row.cells[1]);
    for (CsvRow row; read_row(edges, &row);) {
        ct_id a = talent_named(pack, "node", row.cells[0]), b = talent_named(pack, "node", row.cells[1]);
        add_link(&map->web, a, b);
        add_link(&map->web, b, a);
    }
    fclose(nodes);
    fclose(edges);
}

static bool is_start(const Map *map, ct_id node) { return strncmp(map->kinds[node], "start_", 6) == 0; }

static uint32_t count_kind(const Map *map, const char *kind) {
    uint32_t count = 0;
    for (ct_id node = 1; node <= map->nodes; node++) count += strcmp(map->kinds[node], kind) == 0;
    return count;
}

static uint32_t flood(const Map *map, const bool *is_held, bool *is_met, ct_id node) {
    if (!is_held[node] || is_met[node]) return 0;
    uint32_t count = is_met[node] = true;
    for (uint32_t i = 0; i < map->web.degrees[node]; i++) count += flood(map, is_held, is_met, map->web.links[node][i]);
    return count;
}

enum { WALK_STEPS = 20000, MOST_HELD = 160 };

/* Returns how often the VM and the rules differ. It keeps near what it holds, so that it closes loops and cuts them. */
static uint32_t walk(const ct_pack *pack, const Map *map, ct_id start, uint32_t *needed) {
    Hero hero = new_hero(pack, map->kinds[start] + strlen("start_"));
    bool is_held[MOST_TALENTS] = {0};
    ct_id held[MOST_HELD] = {start};
    uint32_t count = is_held[start] = true, differences = 0;
    uint64_t seed = start;
    for (uint32_t i = 0; i < WALK_STEPS; i++) {
        bool takes = count < MOST_HELD && roll(&seed, 3), is_met[MOST_TALENTS] = {0};
        uint32_t at = roll(&seed, count);
        ct_id node = held[at];
        for (uint32_t hops = takes ? 1 + !roll(&seed, 4) : !roll(&seed, 8); hops; hops--)
            node = map->web.links[node][roll(&seed, map->web.degrees[node])];
        ct_talent_status status = status_of(hero, node);
        bool was_held = is_held[node];
        is_held[node] = takes;
        bool allowed = was_held != takes && !is_start(map, node) &&
                       flood(map, is_held, is_met, start) == (takes ? count + 1 : count - 1);
        bool done = (takes ? take : refund)(hero, node);
        differences += done != allowed || done != ((takes ? status.take : status.refund).answer == CT_TALENT_OK) ||
                       status.rank != was_held || status.spent_in_tree != count - 1;
        *needed += !takes && status.refund.answer == CT_TALENT_STILL_NEEDED;
        if (differences) break;
        if (!done) is_held[node] = was_held;
        if (done && takes) held[count++] = node;
        if (!done || takes) continue;
        for (at = 0; held[at] != node;) at++;
        held[at] = held[--count];
    }
    ct_world_destroy(hero.world);
    return differences;
}

void check_poe(const ct_pack *pack, const char *folder) {
    static Map map;
    static Web discovered;
    puts("Path of Exile 3.15");
    read_map(pack, folder, &map);
    discover_links(pack, &discovered);
    report("small nodes in the table", count_kind(&map, "small"), 1313);
    report("notables in the table", count_kind(&map, "notable"), 390);
    report("keystones in the table", count_kind(&map, "keystone"), 37);
    report("sockets in the table", count_kind(&map, "socket"), 21);
    check_class(pack, "witch", "54447", (const uint32_t[]){10, 17, 320, 32});
    check_class(pack, "marauder", "47175", (const uint32_t[]){24, 10, 222, 32});
    check_both_keystones(pack, &discovered);
    uint32_t differences = 0, needed = 0, steps = 0;
    for (ct_id node = 1; node <= map.nodes; node++)
        if (is_start(&map, node)) differences += walk(pack, &map, node, &needed), steps += WALK_STEPS;
    report_walks(steps, needed, differences);
}
