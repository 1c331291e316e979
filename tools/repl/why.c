/* `:why`: picks what is to be explained. */
#include "repl.h"

#include <stdlib.h>

static bool explain_param(Session *session, const char *holder, const Symbol *skill, const char *name) {
    const Scene *scene = &session->stage->scene;
    const Node *param = NULL;
    EACH_ITEM (let, skill->node->body->items)
        if (let->kind == NODE_LET && let->op == BINDING_PARAM && same_text(let->name, name)) param = let;
    if (!param) return refuse("`%s` has no `param` named `%s`", skill->name, name);
    uint32_t unit = find_unit(session, holder);
    if (!unit) return false;
    Live cast = cti_imagine_cast(scene->world, unit, skill->id, 0);
    ct_value value = {0};
    cast.level = cti_find_skill(scene->world, unit, skill->id)->level;
    if (!cast.level) return refuse("%s does not know %s", name_of_unit(scene, unit), skill->name);
    if (!param->symbol->id || !cti_skill_property(scene->world, &cast, param->symbol->id, &value))
        return refuse("`%s` cannot be worked out outside a cast", name);
    Account account = {.topic = TOPIC_ATTRIBUTE};
    account.summary =
        format_text(&account.arena, "%s's %s.%s is %s, at level %u", name_of_unit(scene, unit), skill->name, name,
                    value_text(scene->roster, param->symbol->type->id, &value, false), cast.level);
    add_reason(&account, 0, "", param->span, "%s", shortened(&account.arena, param->span, 60));
    explain_tuning(scene, &account, 0, &cast, name);
    print_account(&account);
    arena_free(&account.arena);
    return true;
}

static bool explain_value(Session *session, const char *holder, const char *name) {
    const Scene *scene = &session->stage->scene;
    const ct_pack *pack = scene->world->pack;
    const char *dot = strrchr(holder, '.');
    const Symbol *skill = dot ? map_find(&scene->program->game, dot + 1) : NULL;
    if (skill && skill->kind == SYMBOL_SKILL)
        return explain_param(session, copy_text(scene->roster->scratch, holder, (size_t)(dot - holder)), skill, name);
    uint32_t unit = find_unit(session, holder);
    if (!unit) return false;
    const Symbol *symbol = map_find(&scene->program->game, name);
    if (!symbol || (symbol->kind != SYMBOL_ATTRIBUTE && symbol->kind != SYMBOL_POOL))
        symbol = map_find(&scene->program->library, name);
    if (!symbol || (symbol->kind != SYMBOL_ATTRIBUTE && symbol->kind != SYMBOL_POOL))
        return refuse("there is no attribute `%s`", name);
    Account account = {.topic = TOPIC_ATTRIBUTE};
    account.summary = format_text(&account.arena, "%s's %s is %s", name_of_unit(scene, unit),
                                  ct_name(pack, CT_KIND_ATTRIBUTE, symbol->id),
                                  amount_text(scene, *cti_value(scene->world, unit, symbol->id)));
    explain_attribute(scene, &account, 0, unit, symbol->id);
    print_account(&account);
    arena_free(&account.arena);
    return true;
}

bool explain_why(Session *session, const char *what) {
    static const char *const TOPICS[] = {"damage", "cast", "buff", "healing", NULL};
    static const char *const MISSING[] = {"damage or refusal", "damage", "refused cast", "refused buff", "healing"};
    Arena *scratch = &session->stage->scratch;
    const char *dot = strrchr(what, '.');
    if (dot) return explain_value(session, copy_text(scratch, what, (size_t)(dot - what)), dot + 1);
    size_t length = strcspn(what, " \t");
    int topic = index_of_word(TOPICS, copy_text(scratch, what, length));
    const char *number = topic < 0 ? what : what + length;
    char *end;
    unsigned long back = strtoul(number, &end, 10);
    if (*end || (*number && !back))
        return refuse("write `:why`, `:why damage`, `:why cast`, `:why buff`, `:why healing` or `:why UNIT.ATTRIBUTE`");
    const Act *start = session->history.count ? &session->history.items[first_act(session)] : NULL;
    const Account *account = recall(&session->witness, start && start->starts_afresh ? start->before.accounts : 0,
                                    topic < 0 ? ~0U : 1U << topic, back ? back - 1 : 0);
    if (!account) return refuse("there is no %s to explain%s", MISSING[topic + 1], back > 1 ? " that far back" : "");
    print_account(account);
    return true;
}
