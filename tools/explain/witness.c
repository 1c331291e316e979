/* Follows asked events from handler to handler, and keeps an account of each damage and refusal. */
#include "explain.h"

enum { FIRST_UNIT, SECOND_UNIT, AMOUNT }; /* the cells of every event of damage or healing */
enum { LONGEST_QUOTE = 70 };

static void discard(Account *account) {
    arena_free(&account->arena);
    *account = (Account){0};
}

static void keep(Witness *witness, Account *account, Topic topic, const char *what) {
    const Scene *scene = &witness->scene;
    Account *place = &witness->accounts[witness->count++ % KEPT_ACCOUNTS];
    if (witness->count - witness->first > KEPT_ACCOUNTS) witness->first++;
    discard(place);
    *place = *account;
    place->topic = topic;
    place->summary = format_text(&place->arena, "At %s, %s", span_of_time(scene, ct_now(scene->world)), what);
    *account = (Account){0};
}

static void end_inquiry(Witness *witness) { discard(&witness->inquiries[--witness->depth].account); }

static void end_inquiries(Witness *witness) {
    while (witness->depth) end_inquiry(witness);
    discard(&witness->veto);
}

void begin_watching(Witness *witness, Scene scene, bool goes_on) {
    end_inquiries(witness);
    if (goes_on)
        carry_facts(witness, &scene);
    else
        witness->fact_count = 0;
    witness->scene = scene;
    witness->dealing = library_event(&scene, "dealing_damage");
    witness->taking = library_event(&scene, "taking_damage");
    witness->took = library_event(&scene, "took_damage");
    witness->healing = library_event(&scene, "healing");
    witness->healed = library_event(&scene, "healed");
    witness->spell = library_event(&scene, "spell_arriving");
}

void forget_accounts(Witness *witness, uint64_t count) {
    if (count < witness->count) witness->count = count;
    if (count < witness->first) witness->first = count;
}

void dismiss_witness(Witness *witness) {
    end_inquiries(witness);
    for (uint32_t i = 0; i < KEPT_ACCOUNTS; i++) discard(&witness->accounts[i]);
}

const Account *recall(const Witness *witness, uint64_t first, unsigned topics, uint64_t skipped) {
    for (uint64_t i = witness->count; i-- > first && i >= witness->first;) {
        const Account *account = &witness->accounts[i % KEPT_ACCOUNTS];
        if (topics >> account->topic & 1 && !skipped--) return account;
    }
    return NULL;
}

/* ---- Asked events ---- */

static Inquiry *innermost(Witness *witness) { return witness->depth ? &witness->inquiries[witness->depth - 1] : NULL; }

static bool has_amount(const Witness *witness, ct_id event) {
    return event == witness->dealing || event == witness->taking || event == witness->healing;
}

static bool is_refused(const Witness *witness, const Inquiry *inquiry) {
    return inquiry->fields[witness->scene.world->pack->event_widths[inquiry->event] - 1].bits;
}

static bool may_refuse_cast_or_buff(const Witness *witness, ct_id event) {
    const uint32_t *roles = witness->scene.world->pack->roles;
    return event == witness->spell || event == roles[CT_ROLE_BUFF_ARRIVING] || event == roles[CT_ROLE_CAST_WAITING];
}

static const char *unit_in(const Witness *witness, const ct_value *fields, int cell) {
    return unit_name(witness->scene.roster, fields[cell].unit);
}

static void add_first_amount(Witness *witness, Inquiry *inquiry, const Live *context) {
    const Scene *scene = &witness->scene;
    const Step *site = scene->world->scratch.site;

    const Mark *statement = site ? scene->nodes[site->origin] : NULL;
    const char *amount = amount_text(scene, inquiry->fields[AMOUNT].num),
               *dealer = context ? name_of_live(scene, context) : "the game";
    if (!statement) {
        const Symbol *skill = context ? symbol_of(scene, SYMBOL_SKILL, context->skill) : NULL;
        add_reason(&inquiry->account, 0, amount, skill ? skill->span : (Span){0}, "from %s", dealer);
        return;
    }
    add_reason(&inquiry->account, 0, amount, statement->span, "from %s: %s", dealer,
               shortened(scene->roster->scratch, whole_span(statement), LONGEST_QUOTE));
    explain_workings(witness, &inquiry->account, statement, context);
}

/* The two events of one damage share an inquiry. */
static void see_asked(Witness *witness, const Glimpse *glimpse) {
    Inquiry *inquiry = innermost(witness);
    bool goes_on =
        glimpse->what == witness->taking && inquiry && inquiry->is_answered && inquiry->event == witness->dealing;
    if (!goes_on && witness->depth == COUNT_OF(witness->inquiries)) end_inquiries(witness);
    if (!goes_on) inquiry = &witness->inquiries[witness->depth++];
    *inquiry = (Inquiry){glimpse->what, glimpse->cells, inquiry->account, false};
    if (!goes_on && has_amount(witness, glimpse->what)) add_first_amount(witness, inquiry, glimpse->context);
}

static void see_change(Witness *witness, const Mark *change, const Live *context) {
    const Scene *scene = &witness->scene;
    Inquiry *inquiry = innermost(witness);
    if (!inquiry || inquiry->is_answered) return;
    bool changes_health = has_amount(witness, inquiry->event);
    if (!changes_health && !may_refuse_cast_or_buff(witness, inquiry->event)) return;
    const char *amount =
        changes_health ? amount_text(scene, is_refused(witness, inquiry) ? 0 : inquiry->fields[AMOUNT].num) : "";
    add_reason(&inquiry->account, 0, amount, change->span, "by %s%s%s: %s", name_of_live(scene, context),
               context->owner ? " of " : "", context->owner ? name_of_unit(scene, context->owner) : "",
               shortened(scene->roster->scratch, whole_span(change), LONGEST_QUOTE));
    for (uint64_t i = witness->fact_count; i-- && witness->fact_count - i <= KEPT_FACTS;) {
        const Fact *fact = &witness->facts[i % KEPT_FACTS];
        if (fact->mark->kind != MARK_NODE || fact->mark->node != change->node) continue;
        explain_workings(witness, &inquiry->account, fact->mark, context);
        break;
    }
}

static ct_value field_in(const Scene *scene, const Inquiry *inquiry, const char *name) {
    return inquiry->fields[find_field(symbol_of(scene, SYMBOL_EVENT, inquiry->event)->signature, name)->offset];
}

static void see_answer(Witness *witness, const Glimpse *glimpse) {
    const Scene *scene = &witness->scene;
    const ct_value *fields = glimpse->cells;
    while (witness->depth && (innermost(witness)->is_answered || innermost(witness)->fields != fields))
        end_inquiry(witness);
    Inquiry *inquiry = innermost(witness);
    if (!inquiry) return;
    bool is_dealing = inquiry->event == witness->dealing, refused = is_refused(witness, inquiry);
    inquiry->is_answered = true;
    if (has_amount(witness, inquiry->event) && !refused) return;
    if (has_amount(witness, inquiry->event))
        keep(witness, &inquiry->account, inquiry->event == witness->healing ? TOPIC_HEALING : TOPIC_DAMAGE,
             format_text(scene->roster->scratch,
                         inquiry->event == witness->healing ? "healing of %s was refused" : "damage to %s was refused",
                         unit_in(witness, fields, is_dealing)));
    else if (inquiry->event == witness->spell && refused)
        keep(witness, &inquiry->account, TOPIC_CAST,
             format_text(scene->roster->scratch, "%s blocked %s from %s", unit_in(witness, fields, FIRST_UNIT),
                         ct_name(scene->world->pack, CT_KIND_SKILL, (ct_id)field_in(scene, inquiry, "skill").bits),
                         unit_in(witness, fields, SECOND_UNIT)));
    else if (refused || (inquiry->event == scene->world->pack->roles[CT_ROLE_BUFF_ARRIVING] &&
                         field_in(scene, inquiry, "stacks").num < 1))
        witness->veto = inquiry->account, inquiry->account = (Account){0};
    end_inquiry(witness);
}

/* ---- Notices ---- */

static void see_outcome(Witness *witness, const ct_value *fields, bool heals) {
    const Scene *scene = &witness->scene;
    Inquiry *inquiry = innermost(witness);
    if (!inquiry || !inquiry->is_answered || inquiry->event != (heals ? witness->healing : witness->taking)) return;
    const char *lost = amount_text(scene, fields[AMOUNT].num), *asked = "";
    for (uint32_t i = 0; i < inquiry->account.reasons.count; i++)
        if (!inquiry->account.reasons.items[i].depth) asked = inquiry->account.reasons.items[i].value;
    if (!same_text(lost, asked))
        add_reason(&inquiry->account, 0, lost, (Span){0},
                   *asked == '-' ? "it is never less than 0"
                   : heals       ? "all the health that it had room for"
                                 : "all the health that it could lose");
    keep(witness, &inquiry->account, heals ? TOPIC_HEALING : TOPIC_DAMAGE,
         format_text(scene->roster->scratch, heals ? "%s gained %s health%s%s" : "%s took %s damage%s%s",
                     unit_in(witness, fields, FIRST_UNIT), lost, fields[SECOND_UNIT].bits ? " from " : "",
                     fields[SECOND_UNIT].bits ? unit_in(witness, fields, SECOND_UNIT) : ""));
    end_inquiry(witness);
}

static void see_refusal(Witness *witness, const Glimpse *notice, bool is_cast) {
    const Scene *scene = &witness->scene;
    const ct_pack *pack = scene->world->pack;
    const char *unit = unit_in(witness, notice->cells, FIRST_UNIT);
    const char *name = ct_name(pack, is_cast ? CT_KIND_SKILL : CT_KIND_BUFF, (ct_id)notice->cells[1].bits);
    if (!witness->veto.reasons.count)
        (is_cast ? explain_refused_cast : explain_refused_buff)(scene, &witness->veto, notice);
    keep(witness, &witness->veto, is_cast ? TOPIC_CAST : TOPIC_BUFF,
         format_text(scene->roster->scratch, is_cast ? "%s could not cast %s" : "%s shrugged off %s", unit, name));
}

void witness_glimpse(Witness *witness, const Glimpse *glimpse) {
    const uint32_t *roles = witness->scene.world->pack->roles;
    const Mark *mark = glimpse->kind == GLIMPSE_MARK ? &witness->scene.marks->list.items[glimpse->what] : NULL;
    ct_id notice = glimpse->kind == GLIMPSE_NOTICE ? glimpse->what : 0;
    Aside aside = cti_step_aside(witness->scene.world);
    if (notice && (notice == roles[CT_ROLE_CAST_REFUSED] || notice == roles[CT_ROLE_BUFF_REFUSED]))
        see_refusal(witness, glimpse, notice == roles[CT_ROLE_CAST_REFUSED]);
    discard(&witness->veto);
    if (mark && mark->kind == MARK_CHANGE) see_change(witness, mark, glimpse->context);
    if (mark) note_fact(witness, glimpse);
    if (notice && (notice == witness->took || notice == witness->healed))
        see_outcome(witness, glimpse->cells, notice == witness->healed);
    if (glimpse->kind == GLIMPSE_ASKED) see_asked(witness, glimpse);
    if (glimpse->kind == GLIMPSE_ANSWERED) see_answer(witness, glimpse);
    cti_step_back(witness->scene.world, aside);
}
