/* Attributes, their modifiers, and pools. A value is computed afresh from the modifiers present whenever one of its
 * inputs changes, so reading costs a load and removing a modifier leaves no trace. */
#include "../api/debug.h"
#include "../space/space.h"

#include <float.h>

/* `otherwise` if there is no formula, or it faults. */
CT_APART static double run_formula(ct_world *world, uint32_t formula, uint32_t unit, double otherwise) {
    ct_value argument = cti_unit_value(world, unit), result = {0};
    if (!cti_evaluate(world, formula, cti_task(world, 0), cti_live(world, 0), &argument, &result)) return otherwise;
    return cti_is_finite(result.num) ? result.num : otherwise;
}

CT_INLINE double formula_of_unit(ct_world *world, uint32_t formula, uint32_t unit, double otherwise) {
    return formula ? run_formula(world, formula, unit, otherwise) : otherwise;
}

static double clamp(ct_world *world, uint32_t unit, uint32_t attribute, double value) {
    const AttributeRow *row = &world->pack->attributes[attribute];
    double high = formula_of_unit(world, row->high, unit, DBL_MAX),
           low = formula_of_unit(world, row->low, unit, row->is_pool ? 0 : -DBL_MAX);
    if (value > high) value = high;
    return value >= low ? value : low;
}

double cti_base(ct_world *world, uint32_t unit, uint32_t attribute) {
    if (world->pack->attributes[attribute].is_pool) return *cti_value(world, unit, attribute);
    double base = *cti_base_of(world, unit, attribute);
    return cti_is_finite(base) ? base : formula_of_unit(world, world->pack->attributes[attribute].formula, unit, 0);
}

/* The task that stands for a modifier's source: a buff's root, or else the scope that holds it. */
static uint32_t source_of(const ct_world *world, const Hold *hold) {
    const Live *live = cti_live(world, cti_task(world, hold->task)->live);
    return live->kind == LIVE_BUFF ? live->root : hold->task;
}

/* What modifiers apply to: an attribute, or with none, a skill's number of some name. */
typedef struct Modified {
    uint32_t unit, attribute, name, skill;
} Modified;

bool cti_tunes(const ct_pack *pack, const ModifierRow *row, uint32_t name, uint32_t skill) {
    return row->tuning == name && (!row->skills.count || cti_is_listed(pack, row->skills, skill));
}

CT_INLINE double modify(const ct_world *world, const Modified *what, double value) {
    double increase = 1;
    const Hold *set = NULL;
    bool multiplies = false;
    for (int pass = 0; pass == 0 || (pass == 1 && multiplies); pass++) {
        for (const Hold *hold = cti_hold(world, cti_unit(world, what->unit)->modifiers); hold->kind;
             hold = cti_hold(world, hold->next)) {
            if (hold->key != what->attribute || cti_live(world, hold->live)->flags & BUFF_DORMANT) continue;
            if (!what->attribute &&
                !cti_tunes(world->pack, &world->pack->modifiers[hold->what], what->name, what->skill))
                continue;
            if (world->scratch.ignored && source_of(world, hold) == world->scratch.ignored) continue;
            if (hold->variety == CT_MODIFY_MULTIPLY) multiplies = true;
            if (pass == 1 && hold->variety == CT_MODIFY_MULTIPLY) value = cti_product(value, hold->amount);
            if (pass == 0 && hold->variety == CT_MODIFY_ADD) value += hold->amount;
            if (pass == 0 && hold->variety == CT_MODIFY_INCREASE) increase += hold->amount;
            if (hold->variety == CT_MODIFY_SET) set = hold;
        }
        if (pass == 0) value = cti_product(value, increase);
    }
    return set ? set->amount : value;
}

double cti_tune(const ct_world *world, const Live *cast, uint32_t name, double value) {
    return modify(world, &(Modified){cast->owner, 0, name, cast->skill}, value);
}

static double compute(ct_world *world, uint32_t unit, uint32_t attribute) {
    double value = modify(world, &(Modified){unit, attribute, 0, 0}, cti_base(world, unit, attribute));
    if (!cti_is_finite(value)) {
        cti_fault(world, "an attribute's modifiers make it too large to hold");
        value = value > 0 ? DBL_MAX : value < 0 ? -DBL_MAX : 0;
    }
    return clamp(world, unit, attribute, value);
}

double cti_attribute_without_ignored(ct_world *world, uint32_t unit, uint32_t attribute) {
    bool stored = world->pack->attributes[attribute].is_pool || !cti_unit(world, unit)->modifiers;
    if (stored || --world->scratch.reserve < 0) return *cti_value(world, unit, attribute);
    return compute(world, unit, attribute);
}

static void store(ct_world *world, uint32_t unit, uint32_t attribute) {
    if (world->pack->attributes[attribute].is_pool) {
        cti_add_chore(world, unit, CHORE_CLAMP);
        return;
    }
    if (cti_unit(world, unit)->flags & UNIT_MOVING && attribute == cti_details(world, unit)->pace)
        cti_count_way(world, unit);
    cti_will_change(world, unit, ASPECT_ATTRIBUTES);
    double value = *cti_value(world, unit, attribute) = compute(world, unit, attribute);
    if (attribute == world->pack->whole.clock && value != cti_details(world, unit)->clock_rate) {
        cti_set_clock_rate(world, unit, value);
        cti_tell_link(world, NEWS_CLOCK_CHANGED, unit, 0);
    }
}

static void update_dependents(ct_world *world, uint32_t unit, uint32_t attribute) {
    RowSpan dependents = world->pack->attributes[attribute].dependents;
    for (uint32_t i = 0; i < dependents.count; i++)
        if (world->pack->lists[dependents.first + i].item)
            store(world, unit, world->pack->lists[dependents.first + i].item);
}

void cti_recompute(ct_world *world, uint32_t unit, uint32_t attribute) {
    if (!attribute) {
        cti_retune_passives(world, unit);
        return;
    }
    store(world, unit, attribute);
    update_dependents(world, unit, attribute);
}

CT_INLINE void set_pool(ct_world *world, uint32_t unit, uint32_t pool, double value) {
    cti_will_change(world, unit, ASPECT_ATTRIBUTES);
    *cti_value(world, unit, pool) = value;
    if (world->pack->attributes[pool].dependents.count) update_dependents(world, unit, pool);
}

void cti_fill_pools(ct_world *world, uint32_t unit) {
    for (uint32_t id = 1; id < world->pack->counts[CT_TABLE_ATTRIBUTES]; id++) {
        const AttributeRow *row = &world->pack->attributes[id];
        if (!row->is_pool) continue;
        double start = *cti_base_of(world, unit, id);
        if (!cti_is_finite(start)) start = formula_of_unit(world, row->high, unit, 0);
        set_pool(world, unit, id, clamp(world, unit, id, start));
    }
}

void cti_clamp_pools(ct_world *world, uint32_t unit) {
    for (uint32_t id = 1; id < world->pack->counts[CT_TABLE_ATTRIBUTES]; id++) {
        double before = *cti_value(world, unit, id);
        double after = world->pack->attributes[id].is_pool ? clamp(world, unit, id, before) : before;
        if (after != before) set_pool(world, unit, id, after);
    }
}

ct_value cti_usual_base(const ct_pack *pack, uint32_t kind, uint32_t attribute) {
    const AttributeRow *row = &pack->attributes[attribute];
    RowSpan settings = pack->units[kind].settings;
    while (settings.count--)
        if (pack->settings[settings.first + settings.count].attribute == attribute)
            return pack->constants[pack->settings[settings.first + settings.count].value];
    return row->formula || (row->is_pool && !row->initial) ? (ct_value){.bits = CT_UNSET}
                                                           : pack->constants[row->initial];
}

/* Each attribute comes after its inputs. */
static void compute_all(ct_world *world, uint32_t unit, bool is_new) {
    for (uint32_t id = 1; id < world->pack->counts[CT_TABLE_ATTRIBUTES]; id++) {
        const AttributeRow *row = &world->pack->attributes[id];
        double base = *cti_base_of(world, unit, id), *value = cti_value(world, unit, id);
        if (!row->is_pool && (is_new || compute(world, unit, id) != *value))
            store(world, unit, id);
        else if (row->is_pool && (is_new || !cti_is_finite(*value)))
            *value = cti_is_finite(base) ? base : formula_of_unit(world, row->high, unit, 0);
    }
}

void cti_compute_attributes(ct_world *world, uint32_t unit) { compute_all(world, unit, false); }

void cti_init_attributes(ct_world *world, uint32_t unit) {
    memset(cti_value(world, unit, 1), 0, world->row * sizeof(double));
    for (uint32_t id = 1; id < world->pack->counts[CT_TABLE_ATTRIBUTES]; id++)
        *cti_base_of(world, unit, id) = cti_usual_base(world->pack, cti_details(world, unit)->kind, id).num;
    compute_all(world, unit, true);
}

/* A pool may lie above its maximum until the operation that lowered that is complete. Draining leaves it there. */
CT_WITHIN double cti_drain(ct_world *world, uint32_t unit, uint32_t pool, double amount) {
    if (!cti_is_alive(world, unit) || !(amount > 0)) return 0;
    double limit = formula_of_unit(world, world->pack->attributes[pool].low, unit, 0),
           before = *cti_value(world, unit, pool);
    if (before <= limit) return 0;
    bool cut = before - amount < limit;
    set_pool(world, unit, pool, cut ? limit : before - amount);
    return cut ? before - limit : amount;
}

double cti_restore(ct_world *world, uint32_t unit, uint32_t pool, double amount) {
    if (!cti_is_alive(world, unit) || !(amount > 0)) return 0;
    double limit = formula_of_unit(world, world->pack->attributes[pool].high, unit, DBL_MAX),
           before = *cti_value(world, unit, pool);
    if (before >= limit) return 0;
    bool cut = before + amount > limit;
    set_pool(world, unit, pool, cut ? limit : before + amount);
    return cut ? limit - before : amount;
}

void cti_set_base(ct_world *world, uint32_t unit, uint32_t attribute, double value) {
    if (!world->pack->attributes[attribute].is_pool) {
        *cti_base_of(world, unit, attribute) = value;
        cti_recompute(world, unit, attribute);
    } else if (cti_is_alive(world, unit)) {
        set_pool(world, unit, attribute, clamp(world, unit, attribute, value));
    }
}

static bool read_amount(ct_world *world, Hold *hold) {
    Task *frame = cti_task(world, hold->task);
    ct_value amount = {0};
    world->scratch.ignored = source_of(world, hold);
    bool known = cti_evaluate(world, world->pack->modifiers[hold->what].routine, frame, cti_live(world, frame->live),
                              NULL, &amount);
    world->scratch.ignored = 0;
    if (!known || !cti_is_finite(amount.num)) return false;
    hold->amount = amount.num;
    return true;
}

bool cti_take_amount(ct_world *world, Hold *hold) {
    double before = hold->amount;
    if (!hold->unit) return true;
    if (!read_amount(world, hold)) return false;
    if (hold->amount != before) cti_recompute(world, hold->unit, hold->key);
    return true;
}

void cti_take_amounts_below(ct_world *world, Task *top) {
    for (Task *task = top; task; task = cti_next_below(world, top, task))
        for (Hold *hold = cti_hold(world, task->hold); hold->kind; hold = cti_hold(world, hold->older))
            if (hold->kind == HOLD_MODIFIER) cti_take_amount(world, hold);
}

void cti_link_modifier(ct_world *world, Hold *hold) {
    const ModifierRow *row = &world->pack->modifiers[hold->what];
    cti_live(world, hold->live)->flags |= LIVE_HAS_MODIFIERS;
    hold->key = row->attribute;
    hold->variety = (uint16_t)row->operation;
    cti_append_hold(world, &cti_unit(world, hold->unit)->modifiers, hold);
    if (row->is_live) cti_run_on_steps(world, hold);
}

bool cti_add_modifier(ct_world *world, Task *task, uint32_t modifier, uint32_t unit) {
    const ModifierRow *row = &world->pack->modifiers[modifier];
    if (!unit) return true;
    Hold *hold = cti_new_hold(world, task, HOLD_MODIFIER, modifier);
    if (!hold || !read_amount(world, hold)) return false;
    hold->unit = unit;
    cti_link_modifier(world, hold);
    cti_recompute(world, unit, row->attribute);
    return true;
}

void cti_remove_modifier(ct_world *world, Hold *hold) {
    if (!hold->unit) return;
    cti_unlink_hold(world, &cti_unit(world, hold->unit)->modifiers, hold);
    cti_recompute(world, hold->unit, hold->key);
}
