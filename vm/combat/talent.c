/* Talent trees: what a unit may take, what it may give back, and the scopes that its talents hold. */
#include "../api/debug.h"
#include "../world/runtime.h"

#define EACH_TAKEN(taken)                                                                             \
    for (const KnownSkill *taken = cti_known(world, cti_details(world, unit)->talents); taken->skill; \
         taken = cti_known(world, taken->next))
#define EACH_LISTED(item, span) \
    for (const ListRow *item = pack->lists + (span).first; item < pack->lists + (span).first + (span).count; item++)

/* A unit's talents, laid out by id for as long as one question takes. */
typedef struct Build {
    const ct_world *world;
    uint32_t unit;
    uint32_t *ranks;
} Build;

static Build open_build(const ct_world *world, uint32_t unit) {
    EACH_TAKEN (taken) world->scratch.ranks[taken->skill] = taken->level;
    return (Build){world, unit, world->scratch.ranks};
}

static ct_talent_answer close_build(const Build *build, ct_talent_answer answer) {
    const ct_world *world = build->world;
    uint32_t unit = build->unit;
    EACH_TAKEN (taken) build->ranks[taken->skill] = 0;
    return answer;
}

bool cti_is_listed(const ct_pack *pack, RowSpan list, uint32_t id) {
    EACH_LISTED (row, list)
        if (row->item == id) return true;
    return false;
}

static const UnitRow *kind_row(const ct_world *world, uint32_t unit) {
    return &world->pack->units[cti_details(world, unit)->kind];
}

/* The ranks that a unit starts with cost nothing, and stay. */
static uint32_t given_ranks(const ct_world *world, uint32_t unit, uint32_t talent) {
    return cti_is_listed(world->pack, kind_row(world, unit)->talents, talent);
}

static KnownSkill *find_taken(const ct_world *world, uint32_t unit, uint32_t talent) {
    return cti_find_known(world, cti_details(world, unit)->talents, talent);
}

uint32_t cti_talent_rank(const ct_world *world, uint32_t unit, uint32_t talent) {
    return find_taken(world, unit, talent)->level;
}

static double points_in(const Build *build, uint32_t talent) {
    return (double)(build->ranks[talent] - given_ranks(build->world, build->unit, talent)) *
           build->world->pack->talents[talent].cost;
}

/* In the tiers of one tree below `tier`; or with `sharing`, in every tree that draws on the same points. */
static double points_spent(const Build *build, uint32_t tree, uint32_t tier, bool sharing) {
    const ct_world *world = build->world;
    const ct_pack *pack = world->pack;
    uint32_t unit = build->unit, purse = pack->talent_trees[tree].points;
    double spent = 0;
    EACH_TAKEN (taken) {
        const TalentRow *row = &pack->talents[taken->skill];
        bool counts = sharing ? pack->talent_trees[row->tree].points == purse : row->tree == tree && row->tier < tier;
        if (counts && build->ranks[taken->skill]) spent += points_in(build, taken->skill);
    }
    return spent;
}

double cti_points_spent(const ct_world *world, uint32_t unit, uint32_t tree) {
    Build build = open_build(world, unit);
    double spent = points_spent(&build, tree, UINT32_MAX, false);
    close_build(&build, CT_TALENT_OK);
    return spent;
}

/* The first requirement that is met, or the first that is not. */
static uint32_t find_requirement(const Build *build, RowSpan span, bool met) {
    for (const RequirementRow *row = build->world->pack->requirements + span.first; span.count--; row++)
        if ((build->ranks[row->talent] >= row->rank) == met) return row->talent;
    return 0;
}

static bool is_linked(const Build *build, uint32_t talent) {
    const ct_pack *pack = build->world->pack;
    const TalentRow *row = &pack->talents[talent];
    EACH_LISTED (link, row->links)
        if (build->ranks[link->item]) return true;
    return !row->links.count || row->flags & CT_TALENT_IS_ROOT || given_ranks(build->world, build->unit, talent);
}

/* What a talent needs of the others. It is the same for each of its ranks. */
static ct_talent_answer check_standing(const Build *build, uint32_t talent, uint32_t *other) {
    const ct_pack *pack = build->world->pack;
    const TalentRow *row = &pack->talents[talent];
    double for_tier = (double)row->tier * pack->talent_trees[row->tree].points_per_tier;
    if (for_tier > 0 && points_spent(build, row->tree, row->tier, false) < for_tier) return CT_TALENT_TIER_LOCKED;
    *other = find_requirement(build, row->needs_all, false);
    if (!*other && row->needs_any.count && !find_requirement(build, row->needs_any, true))
        *other = pack->requirements[row->needs_any.first].talent;
    return *other ? CT_TALENT_NEEDS_TALENT : is_linked(build, talent) ? CT_TALENT_OK : CT_TALENT_NOT_LINKED;
}

static ct_talent_answer check_taking(const Build *build, uint32_t talent, uint32_t *other) {
    const ct_world *world = build->world;
    const ct_pack *pack = world->pack;
    const TalentRow *row = &pack->talents[talent];
    uint32_t unit = build->unit, purse = pack->talent_trees[row->tree].points;
    if (!talent || !cti_is_listed(pack, kind_row(world, unit)->trees, row->tree)) return CT_TALENT_UNKNOWN;
    if (!cti_is_alive(world, unit)) return CT_TALENT_DEAD;
    if (build->ranks[talent] >= row->ranks) return CT_TALENT_AT_MAXIMUM;
    if (row->flags & CT_TALENT_IS_START && !given_ranks(world, unit, talent)) return CT_TALENT_ONLY_GIVEN;
    EACH_LISTED (rival, row->excludes)
        if (build->ranks[rival->item]) return *other = rival->item, CT_TALENT_EXCLUDED;
    ct_talent_answer answer = check_standing(build, talent, other);
    if (answer != CT_TALENT_OK) return answer;
    bool is_free = !purse || !row->cost;
    return is_free || points_spent(build, row->tree, 0, true) + row->cost <= *cti_value(world, unit, purse)
               ? CT_TALENT_OK
               : CT_TALENT_NO_POINTS;
}

/* Takes the unit's talents again from nothing, with one rank less of `refunded`, and returns one that no order of
 * taking gets to; or 0. So talents cannot hold each other up in a ring. */
static uint32_t find_unsupported(const Build *build, uint32_t refunded) {
    const ct_world *world = build->world;
    uint32_t unit = build->unit, *waiting = world->scratch.talent_queue, count = 0, unread, unsupported = 0;
    EACH_TAKEN (taken) {
        build->ranks[taken->skill] = given_ranks(world, unit, taken->skill);
        waiting[count++] = (uint32_t)(taken - cti_known(world, 0));
    }
    /* The order in which they were taken nearly always serves, and its reverse does where a loop of links was cut. */
    for (bool grew = true, backwards = false, is_whole = false; grew && !is_whole; backwards = !backwards) {
        grew = false, unsupported = 0;
        for (uint32_t i = 0; i < count; i++) {
            const KnownSkill *taken = cti_known(world, waiting[backwards ? count - 1 - i : i]);
            uint32_t rank = taken->level - (taken->skill == refunded);
            if (build->ranks[taken->skill] >= rank) continue;
            if (check_standing(build, taken->skill, &unread) == CT_TALENT_OK)
                build->ranks[taken->skill] = rank, grew = true;
            else if (!unsupported || unsupported == refunded || (backwards && taken->skill != refunded))
                unsupported = taken->skill;
        }
        is_whole = !unsupported;
    }
    return unsupported;
}

static ct_talent_answer check_refund(const Build *build, uint32_t talent, uint32_t *other) {
    if (!build->ranks[talent]) return CT_TALENT_NOT_TAKEN;
    if (!cti_is_alive(build->world, build->unit)) return CT_TALENT_DEAD;
    if (build->ranks[talent] <= given_ranks(build->world, build->unit, talent)) return CT_TALENT_ONLY_GIVEN;
    *other = find_unsupported(build, talent);
    return *other ? CT_TALENT_STILL_NEEDED : CT_TALENT_OK;
}

ct_talent_answer cti_check_talent(const ct_world *world, uint32_t unit, uint32_t talent, bool refunds,
                                  uint32_t *other) {
    Build build = open_build(world, unit);
    *other = 0;
    return close_build(&build, (refunds ? check_refund : check_taking)(&build, talent, other));
}

/* Its scope starts afresh at each rank. */
static ct_result set_rank(ct_world *world, uint32_t unit, uint32_t talent, uint32_t rank) {
    uint32_t function = rank ? world->pack->talents[talent].body : 0, *list = &cti_details(world, unit)->talents;
    KnownSkill *taken = find_taken(world, unit, talent);
    if (!taken->skill && !cti_has_room(world, POOL_SKILLS, 1)) return CT_ERROR_FULL;
    Live model = {.kind = LIVE_TALENT,
                  .definition = talent,
                  .owner = unit,
                  .caster = unit,
                  .level = rank,
                  .key = cti_details(world, unit)->key};
    const Live *live = function ? cti_new_live(world, &model, function, NULL) : cti_live(world, 0);
    if (!live) return CT_ERROR_FULL;
    if (!taken->skill) taken = cti_add_known(world, list, talent);
    uint32_t former = taken->live;
    taken->level = rank;
    taken->live = cti_live_index(world, live);
    if (!rank) cti_drop_known(world, list, taken);
    const ct_value fields[] = {cti_unit_value(world, unit), {.bits = talent}, {.num = rank}};
    if (cti_is_alive(world, unit)) cti_emit_role(world, CT_ROLE_TALENT_CHANGED, &model, fields);
    cti_retain_unit(world, unit);
    if (function) cti_root(world, live)->references += 2; /* for as long as it is taken, and for this call */
    cti_end_lasting(world, former, rank ? CT_REASON_REPLACED : CT_REASON_REMOVED);
    if (function) {
        cti_start_quietly(world, cti_root(world, live));
        cti_unpin(world, cti_root(world, live));
    }
    cti_release_unit(world, unit);
    return CT_OK;
}

ct_talent_answer cti_change_talent(ct_world *world, uint32_t unit, uint32_t talent, bool refunds, uint32_t *other) {
    ct_talent_answer answer = cti_check_talent(world, unit, talent, refunds, other);
    uint32_t rank = cti_talent_rank(world, unit, talent);
    if (answer != CT_TALENT_OK) return answer;
    return set_rank(world, unit, talent, refunds ? rank - 1 : rank + 1) == CT_OK ? CT_TALENT_OK : CT_TALENT_FAULTED;
}

void cti_give_talents(ct_world *world, uint32_t unit) {
    const ct_pack *pack = world->pack;
    EACH_LISTED (talent, kind_row(world, unit)->talents)
        if (talent->item && cti_is_alive(world, unit) && !find_taken(world, unit, talent->item)->skill)
            set_rank(world, unit, talent->item, 1);
}

/* The newest talent of the tree that has a rank to give back; or else one of another tree that depended on those. */
static uint32_t next_to_reset(const ct_world *world, uint32_t unit, uint32_t tree) {
    uint32_t talent = 0;
    EACH_TAKEN (taken) {
        bool is_in_tree = !tree || world->pack->talents[taken->skill].tree == tree;
        if (is_in_tree && taken->level > given_ranks(world, unit, taken->skill)) talent = taken->skill;
    }
    if (talent) return talent;
    Build build = open_build(world, unit);
    talent = find_unsupported(&build, 0);
    close_build(&build, CT_TALENT_OK);
    return talent;
}

/* The hooks of what ends could take talents again, so this goes round no more often than there are talents. */
ct_result cti_reset_talents(ct_world *world, uint32_t unit, uint32_t tree) {
    ct_result result = cti_is_alive(world, unit) ? CT_OK : CT_REFUSED;
    for (uint32_t left = world->pack->counts[CT_TABLE_TALENTS]; left && result == CT_OK; left--) {
        uint32_t talent = cti_is_alive(world, unit) ? next_to_reset(world, unit, tree) : 0;
        if (!talent) break;
        result = set_rank(world, unit, talent, given_ranks(world, unit, talent));
    }
    return result;
}

void cti_forget_talents(ct_world *world, uint32_t unit) {
    for (const uint32_t *first = &cti_details(world, unit)->talents; *first;)
        set_rank(world, unit, cti_known(world, *first)->skill, 0);
}
