/* World of Warcraft Classic: ranks, tiers, prerequisites, and three trees that share their points. */
#include "conformance.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_IN_CLASS = 64, PLENTY = 1000, LEVEL_60 = 51 };

/* A hero, with the talents that the VM lets it have. */
typedef struct Character {
    Hero hero;
    ct_id talents[MOST_IN_CLASS];
    uint32_t count;
} Character;

static void set_points(Hero hero, uint32_t points) {
    ct_id attribute = ct_find(hero.pack, CT_KIND_ATTRIBUTE, "points");
    insist(ct_set_attribute(hero.world, hero.unit, attribute, points) == CT_OK, "cannot set the points");
}

/* Tree 0 means all of the class's. */
static Character new_character(const ct_pack *pack, const char *kind, ct_id tree) {
    Character character = {.hero = new_hero(pack, kind)};
    for (ct_id talent = 1; talent <= ct_count(pack, CT_KIND_TALENT); talent++) {
        ct_talent_status status = status_of(character.hero, talent);
        if (status.take.answer == CT_TALENT_UNKNOWN || (tree && status.tree != tree)) continue;
        insist(character.count < MOST_IN_CLASS, "a class has too many talents");
        character.talents[character.count++] = talent;
    }
    return character;
}

/* ---- The figures, from what the VM answers ---- */

typedef struct Route {
    ct_id steps[PLENTY];
    uint32_t count;
} Route;

static bool step(const Character *character, Route *route, ct_id talent) {
    if (route->count == PLENTY || !take(character->hero, talent)) return false;
    route->steps[route->count++] = talent;
    return true;
}

static void take_all_but(const Character *character, ct_id left_out) {
    for (bool grew = true; grew;) {
        grew = false;
        for (uint32_t i = 0; i < character->count; i++)
            while (character->talents[i] != left_out && take(character->hero, character->talents[i])) grew = true;
    }
}

static void reset(const Character *character) {
    insist(ct_reset_talents(character->hero.world, character->hero.unit, 0) == CT_OK, "cannot reset");
}

/* The ranks without which the VM does not offer the goal, however much else is held: no build can lack them. */
static void find_essentials(const Character *character, ct_id goal, uint32_t *essential) {
    for (uint32_t i = 0; i < character->count; i++) {
        ct_id talent = character->talents[i];
        for (uint32_t most = status_of(character->hero, talent).max_rank, rank = 0; talent != goal && rank < most;
             rank++) {
            reset(character);
            take_all_but(character, talent);
            for (uint32_t held = 0; held < rank; held++) take(character->hero, talent);
            take_all_but(character, talent);
            if (status_of(character->hero, goal).rank) break;
            essential[talent] = rank + 1;
        }
    }
    reset(character);
}

/* Adds points until the goal is on offer: one that no build can lack wherever that is possible, and otherwise any, as
 * a tier is then what is wanted. */
static void reach(const Character *character, ct_id goal, const uint32_t *essential, Route *route) {
    while (!step(character, route, goal)) {
        bool moved = false;
        for (int fills = 0; fills < 2 && !moved; fills++)
            for (uint32_t i = 0; i < character->count && !moved; i++) {
                ct_id talent = character->talents[i];
                moved = (fills || status_of(character->hero, talent).rank < essential[talent]) &&
                        step(character, route, talent);
            }
        if (!moved) return;
    }
}

/* For goals in different trees. */
static uint32_t fewest_points(const ct_pack *pack, const char *kind, const ct_id *goals, uint32_t count, Route *route) {
    Hero probe = new_hero(pack, kind);
    route->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t essential[MOST_TALENTS] = {0};
        Character character = new_character(pack, kind, status_of(probe, goals[i]).tree);
        set_points(character.hero, PLENTY);
        find_essentials(&character, goals[i], essential);
        reach(&character, goals[i], essential, route);
        insist(status_of(character.hero, goals[i]).rank == 1, "a talent is out of reach");
        ct_world_destroy(character.hero.world);
    }
    ct_world_destroy(probe.world);
    return route->count;
}

/* How many of a route's steps a warrior can take before it is told that it has no points. */
static uint32_t steps_paid_for(const ct_pack *pack, const Route *route, uint32_t points) {
    Hero hero = new_hero(pack, "warrior");
    set_points(hero, points);
    uint32_t taken = 0;
    while (taken < route->count && take(hero, route->steps[taken])) taken++;
    insist(taken == route->count || status_of(hero, route->steps[taken]).take.answer == CT_TALENT_NO_POINTS,
           "a route is refused for another reason than points");
    ct_world_destroy(hero.world);
    return taken;
}

static void check_pair(const ct_pack *pack, const char *what, const char *other, uint32_t expected) {
    const ct_id goals[] = {talent_named(pack, "warrior", "mortalStrike"), talent_named(pack, "warrior", other)};
    Route route;
    report(what, fewest_points(pack, "warrior", goals, 2, &route), expected);
    report("  of which a warrior at level 60 can spend", steps_paid_for(pack, &route, LEVEL_60), LEVEL_60);
    report("  and one with just enough", steps_paid_for(pack, &route, expected), expected);
}

enum { MOST_COUNTED = 11, SEEN_SLOTS = 1 << 16 };

typedef struct Census {
    Character character;
    uint64_t seen[SEEN_SLOTS]; /* builds, with three bits for each talent's rank */
    uint32_t builds[MOST_COUNTED + 1], total;
} Census;

static bool is_new(Census *census, uint64_t build) {
    uint64_t at = build * UINT64_C(0x9e3779b97f4a7c15) >> 48;
    for (; census->seen[at]; at = (at + 1) % SEEN_SLOTS)
        if (census->seen[at] == build) return false;
    insist(++census->total < SEEN_SLOTS, "there are too many builds");
    census->seen[at] = build;
    return true;
}

static void count_builds(Census *census, uint64_t build, uint32_t points) {
    const Character *character = &census->character;
    census->builds[points]++;
    for (uint32_t i = 0; i < character->count; i++) {
        if (!take(character->hero, character->talents[i])) continue;
        uint64_t next = build + (UINT64_C(1) << 3 * i);
        insist(points < MOST_COUNTED, "a point was spent that the warrior does not have");
        if (is_new(census, next)) count_builds(census, next, points + 1);
        insist(refund(character->hero, character->talents[i]), "the last point cannot be taken back");
    }
}

static void check_builds(const ct_pack *pack) {
    static Census census;
    census.character = new_character(pack, "warrior", ct_find(pack, CT_KIND_TALENT_TREE, "warrior_arms_tree"));
    insist(census.character.count <= 21, "the tree is too large to count");
    set_points(census.character.hero, MOST_COUNTED);
    count_builds(&census, 0, 0);
    report("builds of 5 points in arms", census.builds[5], 15);
    report("builds of 6 points in arms", census.builds[6], 60);
    report("builds of 11 points in arms", census.builds[11], 1333);
    ct_world_destroy(census.character.hero.world);
}

/* ---- The table, and the rules as they are stated ---- */

typedef struct Talent {
    char kind[LONGEST_NAME], tree[LONGEST_NAME];
    uint32_t tier, ranks;
    ct_id required;
} Talent;

static Talent table[MOST_TALENTS];

static void read_talents(const ct_pack *pack, const char *folder) {
    FILE *file = open_table(folder, "wow_classic.csv");
    for (CsvRow row; read_row(file, &row);) {
        Talent *talent = &table[talent_named(pack, row.cells[0], row.cells[2])];
        snprintf(talent->kind, sizeof talent->kind, "%s", row.cells[0]);
        snprintf(talent->tree, sizeof talent->tree, "%s", row.cells[1]);
        talent->tier = (uint32_t)strtoul(row.cells[3], NULL, 10);
        talent->ranks = (uint32_t)strtoul(row.cells[5], NULL, 10);
        talent->required = *row.cells[6] ? talent_named(pack, row.cells[0], row.cells[6]) : 0;
    }
    fclose(file);
}

static bool is_legal(const Character *character, const int *ranks) {
    int total = 0;
    for (uint32_t i = 0; i < character->count; i++) {
        const Talent *talent = &table[character->talents[i]];
        int rank = ranks[character->talents[i]], below = 0;
        total += rank;
        if (rank < 0 || rank > (int)talent->ranks) return false;
        if (!rank) continue;
        for (const ct_id *other = character->talents; other < character->talents + character->count; other++)
            if (table[*other].tier < talent->tier && strcmp(table[*other].tree, talent->tree) == 0)
                below += ranks[*other];
        if (below < 5 * (int)talent->tier || ranks[talent->required] < (int)table[talent->required].ranks) return false;
    }
    return total <= LEVEL_60;
}

enum { WALK_STEPS = 20000 };

/* Returns how often the VM and the rules differ. Half the points go to one tree, so that the walk gets deep into it. */
static uint32_t walk(const ct_pack *pack, const char *kind, uint64_t seed, uint32_t *needed) {
    Character character = new_character(pack, kind, 0);
    int ranks[MOST_TALENTS] = {0};
    uint32_t differences = 0;
    for (uint32_t i = 0; i < WALK_STEPS; i++) {
        uint32_t third = character.count / 3, favoured = i * 3 / WALK_STEPS * third;
        bool is_favoured = roll(&seed, 2);
        ct_id talent = character.talents[is_favoured ? favoured + roll(&seed, third) : roll(&seed, character.count)];
        int change = roll(&seed, 100) < (is_favoured ? 80 : 30) ? 1 : -1;
        ct_talent_status status = status_of(character.hero, talent);
        differences += (int)status.rank != ranks[talent];
        ranks[talent] += change;
        bool allowed = is_legal(&character, ranks), done = (change > 0 ? take : refund)(character.hero, talent);
        differences += done != allowed || done != ((change > 0 ? status.take : status.refund).answer == CT_TALENT_OK);
        *needed += change < 0 && status.refund.answer == CT_TALENT_STILL_NEEDED;
        if (!done) ranks[talent] -= change;
    }
    ct_world_destroy(character.hero.world);
    return differences;
}

/* ---- The checks ---- */

static void check_counts(const ct_pack *pack) {
    uint32_t ranks = 0, prerequisites = 0, in_same_tier = 0;
    for (ct_id kind = 1; kind <= ct_count(pack, CT_KIND_UNIT); kind++) {
        Character character = new_character(pack, ct_name(pack, CT_KIND_UNIT, kind), 0);
        set_points(character.hero, PLENTY);
        for (const ct_id *talent = character.talents; talent < character.talents + character.count; talent++) {
            ranks += status_of(character.hero, *talent).max_rank;
            reset(&character);
            take_all_but(&character, *talent);
            for (const ct_id *other = character.talents; other < character.talents + character.count; other++) {
                ct_talent_reply verdict = status_of(character.hero, *other).take;
                if (verdict.answer != CT_TALENT_NEEDS_TALENT || verdict.other != *talent) continue;
                prerequisites++;
                in_same_tier += table[*other].tier == table[*talent].tier;
            }
        }
        ct_world_destroy(character.hero.world);
    }
    report("classes", ct_count(pack, CT_KIND_UNIT), 9);
    report("trees", ct_count(pack, CT_KIND_TALENT_TREE), 27);
    report("talents", ct_count(pack, CT_KIND_TALENT), 432);
    report("ranks", ranks, 1357);
    report("prerequisites", prerequisites, 64);
    report("prerequisites in the same tier", in_same_tier, 3);
}

static void check_fewest_points(const ct_pack *pack) {
    uint32_t fewest[MOST_TALENTS] = {0}, exceptions = 0;
    for (ct_id talent = 1; talent <= ct_count(pack, CT_KIND_TALENT); talent++) {
        fewest[talent] = fewest_points(pack, table[talent].kind, &talent, 1, &(Route){0});
        exceptions += fewest[talent] != 5 * table[talent].tier + 1;
    }
    report("points for mortalStrike", fewest[talent_named(pack, "warrior", "mortalStrike")], 31);
    report("points for impale", fewest[talent_named(pack, "warrior", "impale")], 16);
    report("talents that do not take 5 x tier + 1", exceptions, 3);
    report("points for improvedNaturesGrasp", fewest[talent_named(pack, "druid", "improvedNaturesGrasp")], 2);
    report("points for improvedVampiricEmbrace", fewest[talent_named(pack, "priest", "improvedVampiricEmbrace")], 22);
    report("points for improvedCurseOfExhaustion", fewest[talent_named(pack, "warlock", "improvedCurseOfExhaustion")],
           22);
}

void check_wow(const ct_pack *pack, const char *folder) {
    puts("World of Warcraft Classic");
    read_talents(pack, folder);
    check_counts(pack);
    check_fewest_points(pack);
    check_builds(pack);
    check_pair(pack, "points for mortalStrike and bloodthirst", "bloodthirst", 62);
    check_pair(pack, "points for mortalStrike and deathWish", "deathWish", 52);
    uint32_t differences = 0, needed = 0, kinds = ct_count(pack, CT_KIND_UNIT);
    for (ct_id kind = 1; kind <= kinds; kind++)
        differences += walk(pack, ct_name(pack, CT_KIND_UNIT, kind), kind, &needed);
    report_walks(kinds * WALK_STEPS, needed, differences);
}
