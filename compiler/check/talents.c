/* Joins talents into trees, and reports those that no order of taking could reach.
 *
 * What is proved here is a bound: a talent that is reported can never be taken, but one that passes may still be out of
 * reach through some knot of exclusions. */
#include "checker.h"

#include <stdlib.h>

#define EACH_OF(item, symbols)                        \
    for (Symbol **item##_at = (symbols).items, *item; \
         item##_at && item##_at < (symbols).items + (symbols).count && (item = *item##_at, true); item##_at++)

/* ---- Joining ---- */

static void join_both_ways(Program *program, Symbol *talent, const char *name) {
    const Node *property = find_property(talent, name);
    bool links = same_text(name, "links");
    for (uint32_t i = 0; property && i < property->items.count; i++) {
        Symbol *other = property->items.items[i]->symbol;
        if (other == talent)
            error_at(program->diagnostics, property->items.items[i]->span, "a talent cannot name itself in `%s`", name);
        if (!other || other == talent) continue;
        Symbols *mine = links ? &talent->talent->links : &talent->talent->excludes,
                *theirs = links ? &other->talent->links : &other->talent->excludes;
        bool is_known = false;
        EACH_OF (known, *mine) is_known |= known == other;
        if (is_known) continue;
        APPEND(program->arena, *mine, other);
        APPEND(program->arena, *theirs, talent);
    }
}

static Requirements read_requirements(Program *program, const Symbol *talent, const char *name) {
    const Node *property = find_property(talent, name);
    Requirements list = {0};
    for (uint32_t i = 0; property && i < property->items.count; i++) {
        const Node *item = property->items.items[i];
        if (!item->symbol) continue;
        uint32_t ranks = item->symbol->talent->ranks;
        if ((uint32_t)item->op > ranks)
            error_at(program->diagnostics, item->span, "`%s` has only %u rank%s", item->name, ranks,
                     ranks == 1 ? "" : "s");
        APPEND(program->arena, list, (Requirement){item->symbol, item->op ? (uint32_t)item->op : ranks});
    }
    return list;
}

static void give_talents(Program *program, const Node *property) {
    for (uint32_t i = 0; property && i < property->items.count; i++) {
        const Symbol *given = property->items.items[i]->symbol;
        if (!given || !given->talent) continue;
        given->talent->is_given = true;
        EACH_OF (rival, given->talent->excludes)
            for (uint32_t j = 0; j < i && program->diagnostics->errors < MAX_ERRORS; j++)
                if (property->items.items[j]->symbol == rival)
                    error_at(program->diagnostics, property->items.items[i]->span,
                             "a unit cannot start with both `%s` and `%s`, which exclude each other", rival->name,
                             given->name);
    }
}

static void join_talents(Program *program) {
    EACH_OF (talent, program->declared[SYMBOL_TALENT]) {
        talent->talent = NEW(program->arena, Talent);
        *talent->talent = (Talent){.ranks = whole_property(talent, "ranks", 1),
                                   .cost = whole_property(talent, "cost", 1),
                                   .tier = whole_property(talent, "tier", 0),
                                   .is_root = whole_property(talent, "root", false),
                                   .is_start = whole_property(talent, "start", false)};
        APPEND(program->arena, talent->parent->variables, talent);
    }
    EACH_OF (talent, program->declared[SYMBOL_TALENT]) {
        talent->talent->all = read_requirements(program, talent, "requires");
        talent->talent->any = read_requirements(program, talent, "requires_any");
        join_both_ways(program, talent, "links");
        join_both_ways(program, talent, "excludes");
    }
    EACH_OF (unit, program->declared[SYMBOL_UNIT]) give_talents(program, find_property(unit, "talents"));
}

static void warn_of_idle_properties(Program *program) {
    EACH_OF (tree, program->declared[SYMBOL_TALENT_TREE]) {
        bool may_warn_of_tier = !find_property(tree, "points_per_tier");
        EACH_OF (talent, tree->variables) {
            if (talent->talent->tier && may_warn_of_tier) {
                warning_at(program->diagnostics, find_property(talent, "tier")->name_span,
                           "`tier` does nothing without `points_per_tier` in `%s`", tree->name);
                may_warn_of_tier = false;
            }
            if (talent->talent->is_start && !talent->talent->is_given) {
                warning_at(program->diagnostics, talent->span, "no unit starts with `%s`", talent->name);
                hint(program->diagnostics, "name it in a unit's `talents`; one that can be taken has `root: true`");
            }
        }
    }
}

/* ---- Reaching ---- */

/* What is known of each talent, by its `index`. */
typedef struct Survey {
    Program *program;
    bool *is_reached;
    bool *has_rivals;  /* it excludes something, or what it requires does. Known once it is reached */
    uint32_t *needed;  /* the rank that the talent being looked at cannot do without */
    uint32_t *counted; /* the last sum of points that it was part of */
    uint32_t sums;
    Symbols needs; /* those with such a rank */
} Survey;

static void add_need(Survey *survey, Symbol *talent, uint32_t rank) {
    if (!survey->needed[talent->index]) APPEND(survey->program->arena, survey->needs, talent);
    if (rank > survey->needed[talent->index]) survey->needed[talent->index] = rank;
}

/* Unless points are to be counted, only what has rivals matters, and ranks are left as they were. */
static void add_needs_of(Survey *survey, Symbol *talent, bool counts_points) {
    uint32_t first = survey->needs.count;
    add_need(survey, talent, 1);
    for (uint32_t i = first; i < survey->needs.count; i++) {
        const Talent *needer = survey->needs.items[i]->talent;
        for (uint32_t j = 0; !needer->is_given && j < needer->all.count; j++) {
            Requirement need = needer->all.items[j];
            if (counts_points || survey->has_rivals[need.talent->index])
                add_need(survey, need.talent, counts_points ? need.rank : 1);
        }
    }
}

static void mark_reached(Survey *survey, const Symbol *talent) {
    const Talent *own = talent->talent;
    survey->is_reached[talent->index] = true;
    survey->has_rivals[talent->index] = own->excludes.count;
    for (uint32_t i = 0; i < own->all.count; i++)
        survey->has_rivals[talent->index] |= survey->has_rivals[own->all.items[i].talent->index];
}

static void drop_needs(Survey *survey, uint32_t kept) {
    while (survey->needs.count > kept) survey->needed[survey->needs.items[--survey->needs.count]->index] = 0;
}

static const Symbol *needed_rival(const Survey *survey, const Symbol *talent) {
    EACH_OF (rival, talent->talent->excludes)
        if (survey->needed[rival->index]) return rival;
    return NULL;
}

static const Symbol *find_clash(const Survey *survey) {
    EACH_OF (needed, survey->needs)
        if (needed_rival(survey, needed)) return needed;
    return NULL;
}

static bool is_open(const Survey *survey, const Symbol *talent) {
    return survey->is_reached[talent->index] && !needed_rival(survey, talent);
}

static bool has_open_option(Survey *survey, const Requirements *options) {
    bool found = !options->count;
    for (uint32_t i = 0, kept = survey->needs.count; !found && i < options->count; i++) {
        if (!survey->is_reached[options->items[i].talent->index]) continue;
        add_needs_of(survey, options->items[i].talent, false);
        found = !find_clash(survey);
        drop_needs(survey, kept);
    }
    return found;
}

static double full_cost(const Symbol *talent) {
    return (double)(talent->talent->ranks - talent->talent->is_start) * talent->talent->cost;
}

static bool excludes_all(const Symbol *talent, const Symbols *group) {
    uint32_t found = 0;
    EACH_OF (rival, talent->talent->excludes)
        EACH_OF (member, *group) found += rival == member;
    return found == group->count;
}

/* The most that could lie in the tiers below a talent. Of a group that all exclude each other, only the dearest counts.
 */
static double most_points_below(Survey *survey, const Symbol *talent, double enough) {
    uint32_t sum = ++survey->sums, tier = talent->talent->tier;
    double points = 0;
    EACH_OF (lower, talent->parent->variables) {
        if (points >= enough) break;
        if (lower->talent->tier >= tier || !is_open(survey, lower) || survey->counted[lower->index] == sum) continue;
        Symbol *members[64];
        members[0] = lower;
        Symbols group = {members, 1, sizeof members / sizeof(Symbol *)};
        double dearest = full_cost(lower);
        EACH_OF (rival, lower->talent->excludes) {
            if (group.count == group.capacity || rival->parent != talent->parent || rival->talent->tier >= tier ||
                !is_open(survey, rival) || survey->counted[rival->index] == sum || !excludes_all(rival, &group))
                continue;
            members[group.count++] = rival;
            if (full_cost(rival) > dearest) dearest = full_cost(rival);
        }
        EACH_OF (member, group) survey->counted[member->index] = sum;
        points += dearest;
    }
    return points;
}

static const Symbol *purse_of(const Symbol *tree) {
    const Node *points = find_property(tree, "points");
    return points && points->items.count ? points->items.items[0]->symbol : NULL;
}

/* The `max` of the attribute that a tree's points come from, where that is plain to see. */
static const Node *most_points(const Symbol *tree) {
    const Node *most = purse_of(tree) ? find_property(purse_of(tree), "max") : NULL;
    return most && most->value && most->value->kind == NODE_NUMBER ? most->value : NULL;
}

static double fewest_points(const Survey *survey, const Symbol *talent, double for_tier) {
    double below = 0, beside = 0;
    EACH_OF (needed, survey->needs) {
        double cost = (double)(survey->needed[needed->index] - needed->talent->is_given) * needed->talent->cost;
        if (needed->parent == talent->parent)
            *(needed->talent->tier < talent->talent->tier ? &below : &beside) += cost;
        else if (purse_of(needed->parent) == purse_of(talent->parent))
            beside += cost;
    }
    return (below > for_tier ? below : for_tier) + beside;
}

typedef enum Obstacle { NO_OBSTACLE, UNMET, UNLINKED, CLASHING, NO_OPTION, TIER_LOCKED, TOO_DEAR } Obstacle;

typedef struct Verdict {
    Obstacle obstacle;
    const Symbol *first, *second;
    double needed, available;
} Verdict;

static Verdict judge_needs(Survey *survey, const Symbol *talent) {
    const Talent *own = talent->talent;
    const Symbol *clash = find_clash(survey);
    if (clash) return (Verdict){CLASHING, .first = clash, .second = needed_rival(survey, clash)};
    if (!has_open_option(survey, &own->any)) return (Verdict){.obstacle = NO_OPTION};
    bool is_linked = !own->links.count || own->is_root;
    EACH_OF (link, own->links) is_linked |= is_open(survey, link);
    EACH_OF (link, own->links)
        if (!is_linked && survey->is_reached[link->index])
            return (Verdict){CLASHING, .first = link, .second = needed_rival(survey, link)};
    if (!is_linked) return (Verdict){.obstacle = UNLINKED};
    double for_tier = (double)own->tier * whole_property(talent->parent, "points_per_tier", 0),
           below = most_points_below(survey, talent, for_tier);
    if (below < for_tier) return (Verdict){TIER_LOCKED, .needed = for_tier, .available = below};
    const Node *most = most_points(talent->parent);
    double fewest = most ? fewest_points(survey, talent, for_tier) : 0;
    return most && fewest > most->number ? (Verdict){TOO_DEAR, .needed = fewest, .available = most->number}
                                         : (Verdict){0};
}

static Symbol *unmet_requirement(const Survey *survey, const Symbol *talent) {
    const Requirements *all = &talent->talent->all;
    for (uint32_t i = 0; i < all->count; i++)
        if (!survey->is_reached[all->items[i].talent->index]) return all->items[i].talent;
    return NULL;
}

static Verdict judge(Survey *survey, Symbol *talent) {
    if (talent->talent->is_given || talent->talent->is_start) return (Verdict){0};
    if (unmet_requirement(survey, talent)) return (Verdict){UNMET, .first = unmet_requirement(survey, talent)};
    add_needs_of(survey, talent, most_points(talent->parent));
    Verdict verdict = judge_needs(survey, talent);
    drop_needs(survey, 0);
    return verdict;
}

static void report_unreachable(Diagnostics *diagnostics, const Symbol *talent, Verdict verdict) {
    error_at(diagnostics, talent->span, "`%s` can never be taken", talent->name);
    switch (verdict.obstacle) {
    case UNMET:
        hint(diagnostics,
             verdict.first == talent ? "it requires itself" : "it requires `%s`, which cannot be taken before it",
             verdict.first->name);
        break;
    case UNLINKED:
        hint(diagnostics, "no chain of links leads to it from a talent with `root: true` or `start: true`");
        break;
    case CLASHING:
        hint(diagnostics, "that needs both `%s` and `%s`, which exclude each other", verdict.first->name,
             verdict.second->name);
        break;
    case NO_OPTION: hint(diagnostics, "none of its `requires_any` can be taken before it and kept"); break;
    case TIER_LOCKED:
        hint(diagnostics, "tier %u needs %g points in the tiers below, which can hold only %g", talent->talent->tier,
             verdict.needed, verdict.available);
        break;
    default:
        hint(diagnostics, "that takes at least %g points, and there are at most %g", verdict.needed, verdict.available);
        break;
    }
}

static int compare_tiers(const void *a, const void *b) {
    const Symbol *first = *(Symbol *const *)a, *second = *(Symbol *const *)b;
    if (first->talent->tier != second->talent->tier) return first->talent->tier < second->talent->tier ? -1 : 1;
    return (first->index > second->index) - (first->index < second->index);
}

/* Each is judged once, and again whenever something that it waits for is reached. Only a tier waits for no talent in
 * particular, so what is left is gone through again while that gets any further. */
static void reach_talents(Survey *survey, Symbols talents) {
    Arena *arena = survey->program->arena;
    Symbols *followers = NEW_ARRAY(arena, Symbols, talents.count), due = {0};
    bool *is_due = NEW_ARRAY(arena, bool, talents.count);
    EACH_OF (talent, talents) {
        const Talent *own = talent->talent;
        for (uint32_t i = 0; i < own->all.count; i++) APPEND(arena, followers[own->all.items[i].talent->index], talent);
        for (uint32_t i = 0; i < own->any.count; i++) APPEND(arena, followers[own->any.items[i].talent->index], talent);
        EACH_OF (link, own->links) APPEND(arena, followers[link->index], talent);
    }
    Symbols by_tier = {NEW_ARRAY(arena, Symbol *, talents.count), talents.count, talents.count};
    EACH_OF (talent, talents) by_tier.items[talent->index] = talent;
    qsort(by_tier.items, by_tier.count, sizeof(Symbol *), compare_tiers);
    for (bool grew = true; grew;) {
        grew = false;
        EACH_OF (first, by_tier) {
            APPEND(arena, due, first);
            while (due.count) {
                Symbol *talent = due.items[--due.count];
                is_due[talent->index] = false;
                if (survey->is_reached[talent->index] || judge(survey, talent).obstacle) continue;
                mark_reached(survey, talent);
                grew = true;
                EACH_OF (follower, followers[talent->index]) {
                    if (!is_due[follower->index]) APPEND(arena, due, follower);
                    is_due[follower->index] = true;
                }
            }
        }
    }
}

/* One mistake can cut off a whole branch, so only its cause is reported: of those that lack a link, one for each
 * island, and of those that lack a requirement, one for each ring. */
static void report_causes(Survey *survey, Symbols talents) {
    Program *program = survey->program;
    uint32_t *walks = NEW_ARRAY(program->arena, uint32_t, talents.count); /* the one that met it first, from 1 */
    EACH_OF (first, talents) {
        if (survey->is_reached[first->index] || program->diagnostics->errors >= MAX_ERRORS) continue;
        const uint32_t walk = first->index + 1;
        Symbol *cause = first;
        while (!walks[cause->index]) {
            walks[cause->index] = walk;
            if (unmet_requirement(survey, cause)) cause = unmet_requirement(survey, cause);
        }
        if (walks[cause->index] != walk) continue;
        Verdict verdict = judge(survey, cause);
        report_unreachable(program->diagnostics, cause, verdict);
        Symbols island = {0};
        APPEND(program->arena, island, cause);
        for (uint32_t i = 0; i < island.count; i++) {
            EACH_OF (link, island.items[i]->talent->links) {
                if (walks[link->index] || survey->is_reached[link->index] || judge(survey, link).obstacle != UNLINKED)
                    continue;
                walks[link->index] = walk;
                APPEND(program->arena, island, link);
            }
        }
    }
}

void check_talents(Program *program) {
    Symbols talents = program->declared[SYMBOL_TALENT];
    join_talents(program);
    if (program->diagnostics->errors || !talents.count) return;
    warn_of_idle_properties(program);
    Survey survey = {.program = program,
                     .is_reached = NEW_ARRAY(program->arena, bool, talents.count),
                     .has_rivals = NEW_ARRAY(program->arena, bool, talents.count),
                     .needed = NEW_ARRAY(program->arena, uint32_t, talents.count),
                     .counted = NEW_ARRAY(program->arena, uint32_t, talents.count)};
    for (uint32_t i = 0; i < talents.count; i++) talents.items[i]->index = i;
    reach_talents(&survey, talents);
    report_causes(&survey, talents);
}
