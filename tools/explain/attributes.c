/* Lays out how an attribute's modifiers make its value, in the order in which the VM applies them. */
#include "explain.h"

enum { MOST_REASONS = 80, LONGEST_QUOTE = 60 };

/* The modifiers of an attribute, or with none, those of a skill's number. */
typedef struct Subject {
    uint32_t unit, attribute, skill, name;
} Subject;

static bool applies_to(const ct_pack *pack, const Hold *hold, const Subject *subject) {
    if (subject->attribute || hold->key) return hold->key == subject->attribute;
    return cti_tunes(pack, &pack->modifiers[hold->what], subject->name, subject->skill);
}

/* `value` is what it leaves, or "". */
static void add_modifier(const Scene *scene, Account *account, uint32_t depth, const Hold *hold, const char *value) {
    Arena *scratch = scene->roster->scratch;
    const Live *live = cti_live(scene->world, hold->live);
    Span span = scene->marks->functions[scene->world->pack->modifiers[hold->what].routine - 1]->span;
    const char *quote = shortened(scratch, with_attributes(span), LONGEST_QUOTE), *sign = hold->amount < 0 ? "" : "+";
    const char *amount = amount_text(scene, hold->amount * (hold->variety == CT_MODIFY_INCREASE ? 100 : 1));
    const char *effect = hold->variety == CT_MODIFY_SET        ? format_text(scratch, "set to %s", amount)
                         : hold->variety == CT_MODIFY_MULTIPLY ? format_text(scratch, "x%s", amount)
                         : hold->variety == CT_MODIFY_ADD      ? format_text(scratch, "%s%s", sign, amount)
                                                               : format_text(scratch, "%s%s%%", sign, amount);
    add_reason(account, depth, value, span, "%s from %s%s: %s", effect, name_of_live(scene, live),
               live->flags & BUFF_DORMANT ? ", which is dormant" : "", quote);
}

/* Returns what they make of `value`. For a skill's number, that is not known, and so not shown. */
static double add_modifiers(const Scene *scene, Account *account, uint32_t depth, const Subject *subject,
                            double value) {
    const ct_world *world = scene->world;
    for (Operation operation = CT_MODIFY_ADD; operation <= CT_MODIFY_SET; operation++) {
        double before = value, increase = 1;
        for (const Hold *hold = cti_hold(world, cti_unit(world, subject->unit)->modifiers); hold->kind;
             hold = cti_hold(world, hold->next)) {
            if (hold->variety != operation || !applies_to(world->pack, hold, subject)) continue;
            bool acts = !(cti_live(world, hold->live)->flags & BUFF_DORMANT);
            if (acts && operation == CT_MODIFY_ADD) value += hold->amount;
            if (acts && operation == CT_MODIFY_INCREASE) value = cti_product(before, increase += hold->amount);
            if (acts && operation == CT_MODIFY_MULTIPLY) value = cti_product(value, hold->amount);
            if (acts && operation == CT_MODIFY_SET) value = hold->amount;
            add_modifier(scene, account, depth, hold, acts && subject->attribute ? amount_text(scene, value) : "");
        }
    }
    return value;
}

void explain_tuning(const Scene *scene, Account *account, uint32_t depth, const Live *cast, const char *name) {
    Subject subject = {cast->caster, 0, cast->skill, ct_find(scene->world->pack, CT_KIND_STRING, name)};
    add_modifiers(scene, account, depth, &subject, 0);
}

/* The attributes that a formula reads. */
static void add_inputs(const Scene *scene, Account *account, uint32_t depth, uint32_t unit, const Node *formula) {
    if (formula->kind == NODE_ATTRIBUTE && account->reasons.count < MOST_REASONS) {
        double value = *cti_value(scene->world, unit, formula->symbol->id);
        add_reason(account, depth, "", (Span){0}, "%s is %s", formula->symbol->name, amount_text(scene, value));
        explain_attribute(scene, account, depth + 1, unit, formula->symbol->id);
    }
    EACH_CHILD (child, formula) add_inputs(scene, account, depth, unit, child);
}

static void add_limit(const Scene *scene, Account *account, uint32_t depth, uint32_t unit, const Node *limit,
                      const char *value) {
    if (!limit) return;
    add_reason(account, depth, value, limit->span, "kept within %s",
               shortened(scene->roster->scratch, limit->span, LONGEST_QUOTE));
    add_inputs(scene, account, depth + 1, unit, limit->value ? limit->value : limit);
}

static void add_base(const Scene *scene, Account *account, uint32_t depth, uint32_t unit, const Symbol *attribute) {
    ct_world *world = scene->world;
    const Symbol *kind = symbol_of(scene, SYMBOL_UNIT, cti_details(world, unit)->kind);
    const Node *setting = kind ? property_about(kind, attribute) : NULL, *formula = attribute->node->value;
    double stored = *cti_base_of(world, unit, attribute->id);
    const char *base = amount_text(scene, cti_base(world, unit, attribute->id));
    if (!cti_is_finite(stored) && formula) {
        add_reason(account, depth, base, formula->span, "base, by its formula: %s",
                   shortened(scene->roster->scratch, formula->span, LONGEST_QUOTE));
        add_inputs(scene, account, depth + 1, unit, formula);
    } else if (stored != cti_usual_base(world->pack, cti_details(world, unit)->kind, attribute->id).num) {
        add_reason(account, depth, base, (Span){0}, "base, as it was last assigned");
    } else if (setting) {
        add_reason(account, depth, base, setting->span, "base, from unit %s", kind->name);
    } else {
        add_reason(account, depth, base, attribute->span, "base, by default");
    }
}

void explain_attribute(const Scene *scene, Account *account, uint32_t depth, uint32_t unit, ct_id id) {
    const Symbol *attribute = symbol_of(scene, SYMBOL_ATTRIBUTE, id);
    double value = *cti_value(scene->world, unit, id);
    if (attribute->kind == SYMBOL_POOL) {
        add_reason(account, depth, amount_text(scene, value), attribute->span, "what is left in the pool");
        if (!depth) add_limit(scene, account, depth, unit, find_property(attribute, "max"), "");
        return;
    }
    add_base(scene, account, depth, unit, attribute);
    double modified =
        add_modifiers(scene, account, depth, &(Subject){unit, id, 0, 0}, cti_base(scene->world, unit, id));
    if (modified != value)
        add_limit(scene, account, depth, unit, find_property(attribute, modified > value ? "max" : "min"),
                  amount_text(scene, value));
}
