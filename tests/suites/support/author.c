#include "author.h"

#include "phrases.h"

#include <string.h>

enum { DEEDS = MAY_CHANGE | MAY_TELL | MAY_HURT | MAY_START, TASK = MAY_WAIT | MAY_HOLD };
enum { LEAVING = MAY_BREAK | MAY_RETURN | MAY_REFUSE };

/* The rough count of statements that one run of a body may come to. Inlining saves fuel, so none may run out of it. */
enum { MOST_ROUNDS = 30, MOST_WORK = 400, ROUNDS_OF_A_LOOP = 5, MOST_PARAMETERS = 4 };

typedef struct Variable {
    const char *name, *type;
    bool is_writable;
} Variable;

/* An action's result is a `node`. */
typedef struct Routine {
    const char *name, *result, *parameters[MOST_PARAMETERS];
    unsigned parameter_count, needs, work;
} Routine;

typedef struct Place {
    unsigned rights, rounds, expression_depth, block_depth;
    uint32_t first_local;
    const char *result;
} Place;

typedef struct Writer {
    Arena *arena;
    Dice dice;
    Bytes text;
    unsigned *weights; /* of the phrases in this program */
    const char *last_variable;
    unsigned names, work, deeds, statements_in_a_block, errors_in_a_thousand;
    ARRAY(Variable) variables;
    ARRAY(Routine) routines;
} Writer;

typedef struct Block {
    const char *kind;
    unsigned gains, loses, rounds;
} Block;

static const Block BLOCKS[] = {
    {"block", 0, 0, 1},
    {"loop", MAY_BREAK, 0, ROUNDS_OF_A_LOOP},
    {"child", TASK, LEAVING, 1},
    {"rounds", TASK, LEAVING, 3},
    {"leaf", 0, LEAVING | MAY_HOLD | MAY_START, ROUNDS_OF_A_LOOP},
    {"instant", 0, LEAVING | TASK, 1},
    {"pulse", MAY_WAIT, LEAVING | MAY_HOLD, 2},
    {"ending", 0, LEAVING | TASK | MAY_START, 1},
    {"quiet", 0, LEAVING | TASK | MAY_START | MAY_HURT | MAY_TELL, MOST_ROUNDS},
    {"told", MAY_WAIT, LEAVING | MAY_HOLD | MAY_START | MAY_HURT | MAY_TELL, ROUNDS_OF_A_LOOP},
    {"asked", MAY_REFUSE, LEAVING | TASK | MAY_START | MAY_HURT | MAY_TELL, ROUNDS_OF_A_LOOP},
    {"wounded", MAY_WAIT, LEAVING | MAY_HOLD | MAY_START | MAY_HURT, ROUNDS_OF_A_LOOP},
    {"threatened", MAY_REFUSE, LEAVING | TASK | MAY_START | MAY_HURT, ROUNDS_OF_A_LOOP},
    {"chain", DEEDS, LEAVING | TASK, 2},
};

static bool one_in(Writer *writer, unsigned chances) { return !roll(&writer->dice, chances); }

static void put(Writer *writer, const char *text) { append_bytes(writer->arena, &writer->text, text, strlen(text)); }

static const char *text_since(const Writer *writer, uint32_t start) {
    return format_text(writer->arena, "%.*s", (int)(writer->text.count - start),
                       (const char *)writer->text.items + start);
}

static void write_text(Writer *writer, Place place, const char *text);

/* ---- Variables and calls ---- */

static void know(Writer *writer, const char *name, const char *type, bool is_writable) {
    APPEND(writer->arena, writer->variables, (Variable){name, type, is_writable});
}

static void declare(Writer *writer, Variable variable) {
    bool is_question = same_text(variable.type, "question");
    if (is_question || same_text(variable.type, "notice") || same_text(variable.type, "answer")) {
        know(writer, format_text(writer->arena, "%s.target", variable.name), "unit", false);
        know(writer, format_text(writer->arena, "%s.source", variable.name), "unit", false);
        know(writer, format_text(writer->arena, "%s.amount", variable.name), "num", is_question);
    }
    if (same_text(variable.type, "answer"))
        know(writer, format_text(writer->arena, "%s.refused", variable.name), "bool", false);
    know(writer, variable.name, variable.type, variable.is_writable);
}

/* Where nothing may change, a function can still assign to its own variables. */
static bool can_assign(const Writer *writer, Place place, uint32_t index) {
    return writer->variables.items[index].is_writable && (place.rights & MAY_CHANGE || index >= place.first_local);
}

static bool has_what_it_assigns(const Writer *writer, Place place, const Phrase *phrase) {
    const char *type = place.rights & MAY_CHANGE ? NULL : strchr(phrase->text, '&');
    for (uint32_t i = place.first_local; type && i < writer->variables.count; i++) {
        const char *own = writer->variables.items[i].type;
        if (can_assign(writer, place, i) && !strncmp(type + 1, own, strlen(own))) return true;
    }
    return !type;
}

/* The newest are the likeliest, and so is the one just used. The world has one of every type. */
static const char *some_variable(Writer *writer, Place place, const char *type, bool is_written) {
    const char *liked = one_in(writer, 3) ? writer->last_variable : NULL;
    for (uint32_t i = 0; liked && i < writer->variables.count; i++) {
        const Variable *variable = &writer->variables.items[i];
        if (variable->name == liked && same_text(variable->type, type) && (!is_written || can_assign(writer, place, i)))
            return liked;
    }
    for (unsigned chances = one_in(writer, 4) ? 12 : 3;;)
        for (uint32_t i = writer->variables.count; i--;) {
            const Variable *variable = &writer->variables.items[i];
            if (same_text(variable->type, type) && (!is_written || can_assign(writer, place, i)) &&
                one_in(writer, chances))
                return writer->last_variable = variable->name;
        }
}

static const Routine *some_routine(Writer *writer, Place place, const char *result) {
    const Routine *chosen = NULL;
    for (uint32_t i = 0, seen = 0; i < writer->routines.count; i++) {
        const Routine *routine = &writer->routines.items[i];
        if (same_text(routine->result, result) && !(routine->needs & ~place.rights) &&
            writer->work + routine->work * place.rounds <= MOST_WORK && one_in(writer, ++seen))
            chosen = routine;
    }
    return chosen;
}

static void write_symbol(Writer *writer, Place place, const char *symbol);

static void write_call_of(Writer *writer, Place place, const Routine *routine) {
    writer->work += routine->work * place.rounds;
    writer->deeds++;
    put(writer, routine->name);
    put(writer, "(");
    for (unsigned i = 0; i < routine->parameter_count; i++) {
        put(writer, i ? ", " : "");
        if (same_text(routine->parameters[i], "alias"))
            put(writer, "shared");
        else
            write_symbol(writer, place, routine->parameters[i]);
    }
    put(writer, ")");
}

static void write_call(Writer *writer, Place place, const char *result) {
    const Routine *routine = some_routine(writer, place, result);
    if (!routine) {
        if (same_text(result, "node"))
            put(writer, "delay(1f)");
        else if (same_text(result, "nothing"))
            write_text(writer, place, "log(\"plain\", ?num)");
        else
            put(writer, some_variable(writer, place, result, false));
        return;
    }
    write_call_of(writer, place, routine);
}

/* ---- Phrases ---- */

static Place without_deeds(Place place) {
    place.rights &= ~(unsigned)DEEDS;
    place.first_local = UINT32_MAX;
    return place;
}

static bool is_type(const char *symbol) {
    static const char *const TYPES[] = {"num", "bool", "time", "vec", "unit", "list", "pair", "limb"};
    for (size_t i = 0; i < COUNT_OF(TYPES); i++)
        if (same_text(symbol, TYPES[i])) return true;
    return false;
}

static const Phrase *some_phrase(Writer *writer, Place place, unsigned rights, const char *symbol) {
    size_t first = 0;
    while (first < PHRASE_COUNT && !same_text(PHRASES[first].symbol, symbol)) first++;
    if (first == PHRASE_COUNT) fail_msg("the grammar has no `%s`", symbol);
    size_t chosen = first;
    for (size_t i = first, total = 0; i < PHRASE_COUNT && same_text(PHRASES[i].symbol, symbol); i++) {
        if (PHRASES[i].needs & ~rights || !has_what_it_assigns(writer, place, &PHRASES[i])) continue;
        total += writer->weights[i];
        if (roll(&writer->dice, total) < writer->weights[i]) chosen = i;
    }
    return &PHRASES[chosen];
}

static void write_symbol(Writer *writer, Place place, const char *symbol) {
    if (same_text(symbol, "result")) {
        if (is_type(place.result)) write_symbol(writer, place, place.result);
        return;
    }
    if (place.rights & IN_BEHAVIOR && same_text(symbol, "bool")) place = without_deeds(place);
    unsigned depth = is_type(symbol) ? place.expression_depth++ : place.block_depth;
    unsigned rights = place.rights | (depth <= roll(&writer->dice, 3) ? MAY_NEST : 0);
    if (place.rounds * ROUNDS_OF_A_LOOP <= MOST_ROUNDS) rights |= MAY_LOOP;
    const Phrase *phrase = some_phrase(writer, place, rights, symbol);
    uint32_t start = writer->text.count;
    unsigned deeds = writer->deeds;
    writer->deeds += (phrase->needs & DEEDS) != 0;
    write_text(writer, place, phrase->text);
    /* An expression that changes nothing may come again, wherever a variable could. */
    bool is_short = writer->text.count - start < 60;
    if (same_text(symbol, "num") && strpbrk(phrase->text, "(.") && is_short && deeds == writer->deeds &&
        one_in(writer, 5))
        know(writer, text_since(writer, start), "num", false);
}

static void write_statement(Writer *writer, Place place) {
    place.rights &= ~(unsigned)MAY_ERR;
    if (roll(&writer->dice, 1000) < writer->errors_in_a_thousand) place.rights |= MAY_ERR;
    writer->work += place.rounds;
    write_symbol(writer, place, "statement");
    put(writer, "\n");
}

/* Most of what a block has worked out is logged at its end. The rest is there to be found unused. */
static void write_statements(Writer *writer, Place place, uint64_t count) {
    uint32_t known = writer->variables.count;
    put(writer, "\n");
    while (count--) write_statement(writer, place);
    for (uint32_t i = known; i < writer->variables.count; i++) {
        Variable variable = writer->variables.items[i];
        if (!is_type(variable.type) || one_in(writer, 4)) continue;
        const char *form = same_text(variable.type, "list") ? "show(%s)\n" : "log(\"local\", %s)\n";
        put(writer, format_text(writer->arena, form, variable.name));
    }
}

static void write_block(Writer *writer, Place place, const char *kind) {
    const Block *block = BLOCKS;
    while (!same_text(block->kind, kind)) block++;
    place.rights = (place.rights & ~block->loses) | block->gains;
    place.rounds *= block->rounds;
    place.expression_depth = 0;
    place.block_depth++;
    uint32_t known = writer->variables.count;
    write_statements(writer, place, 1 + roll(&writer->dice, writer->statements_in_a_block));
    writer->variables.count = known;
}

static void write_text(Writer *writer, Place place, const char *text) {
    uint32_t known = writer->variables.count;
    Variable fresh = {.name = ""};
    const char *echo = "";
    bool is_declared = false;
    while (*text) {
        size_t plain = strcspn(text, "$|?&#%!@^'`");
        append_bytes(writer->arena, &writer->text, text, plain);
        text += plain;
        if (!*text) break;
        char sign = *text++, word[32] = "";
        size_t length = strchr("^'`", sign) ? 0 : strspn(text, "abcdefghijklmnopqrstuvwxyz_");
        memcpy(word, text, length);
        text += length;
        uint32_t start = writer->text.count;
        if (sign == '#' || sign == '%')
            fresh = (Variable){format_text(writer->arena, "%s_%u", word, ++writer->names),
                               format_text(writer->arena, "%s", word), sign == '%'};
        if (sign == '@' && fresh.type && !is_declared) {
            declare(writer, fresh);
            is_declared = true;
        }
        if (sign == '#' || sign == '%' || sign == '^') put(writer, fresh.name);
        if (sign == '$') write_symbol(writer, place, word);
        if (sign == '|') write_symbol(writer, without_deeds(place), word);
        if (sign == '?' || sign == '&') put(writer, some_variable(writer, place, word, sign == '&'));
        if (sign == '|' || sign == '&') echo = text_since(writer, start);
        if (sign == '\'') put(writer, echo);
        if (sign == '!' && length) write_call(writer, place, word);
        if (sign == '!' && !length) put(writer, "!");
        if (sign == '@') write_block(writer, place, word);
    }
    if (is_declared) writer->variables.count = known;
    if (fresh.type && !is_declared) declare(writer, fresh);
}

/* ---- Declarations ---- */

static const char *written_type(const char *type) { return same_text(type, "list") ? "num[4]" : type; }

static const char *some_type(Writer *writer) {
    static const char *const TYPES[] = {"bool", "bool", "time", "vec", "unit", "unit", "list", "pair"};
    return one_in(writer, 2) ? "num" : TYPES[roll(&writer->dice, COUNT_OF(TYPES))];
}

static void write_parameters(Writer *writer, Routine *routine) {
    routine->parameter_count = (unsigned)roll(&writer->dice, MOST_PARAMETERS + 1);
    for (unsigned i = 0; i < routine->parameter_count; i++) {
        bool is_alias = same_text(routine->result, "node") && one_in(writer, 4);
        const char *type = is_alias ? "num" : some_type(writer);
        const char *name = format_text(writer->arena, "given_%u", ++writer->names);
        routine->parameters[i] = is_alias ? "alias" : type;
        put(writer,
            format_text(writer->arena, "%s%s%s: %s", i ? ", " : "", is_alias ? "var " : "", name, written_type(type)));
        know(writer, name, type, is_alias);
    }
}

static void write_routine(Writer *writer, bool is_action) {
    static const unsigned NEEDS[] = {0, 0, MAY_CHANGE, MAY_CHANGE | MAY_TELL, MAY_CHANGE | MAY_TELL | MAY_HURT, DEEDS};
    Routine routine = {.name = format_text(writer->arena, "routine_%u", ++writer->names)};
    routine.result = is_action ? "node" : one_in(writer, 4) ? "nothing" : some_type(writer);
    routine.needs = NEEDS[roll(&writer->dice, COUNT_OF(NEEDS))] | (is_action ? TASK | MAY_CHANGE : 0);
    uint32_t known = writer->variables.count;
    put(writer, format_text(writer->arena, "\n%s %s(", is_action ? "action" : "fn", routine.name));
    write_parameters(writer, &routine);
    put(writer, is_type(routine.result) ? format_text(writer->arena, ") -> %s", written_type(routine.result)) : ")");
    Place place = {.rights = routine.needs | MAY_RETURN, .rounds = 1, .first_local = known, .result = routine.result};
    writer->work = 1;
    if (is_type(routine.result) && one_in(writer, 3)) {
        write_text(writer, place, " = $result\n");
    } else {
        put(writer, " {");
        write_statements(writer, place, 1 + roll(&writer->dice, one_in(writer, 4) ? 16 : 5));
        write_text(writer, place, is_type(routine.result) ? "return $result\n}\n" : "}\n");
    }
    routine.work = writer->work;
    writer->variables.count = known;
    APPEND(writer->arena, writer->routines, routine);
}

/* Each routine is called by a pulse of its own, so that a fault in one keeps no other from running. */
static void write_drill(Writer *writer, const Routine *routine) {
    uint32_t known = writer->variables.count;
    Place place = {.rights = DEEDS | MAY_WAIT, .rounds = 1};
    bool gives = is_type(routine->result);
    writer->work = 0;
    write_text(writer, place, "\nevery $period {\n");
    know(writer, "(now / 1f)", "num", false);
    put(writer, !gives ? "" : same_text(routine->result, "list") ? "show(" : "log(\"result\", ");
    write_call_of(writer, place, routine);
    put(writer, gives ? ")\n}\n" : "\n}\n");
    writer->variables.count = known;
}

static const char PRELUDE[] = "use std\n"
                              "tag fire, frost\n"
                              "state dazed { blocks: fire }\n"
                              "attribute might = $digit$digit\n"
                              "attribute guard = $digit { min: -20; max: 90 }\n"
                              "attribute power = might * 2 - guard\n"
                              "pool rage { max: 50 }\n"
                              "record pair(weight_of: num, spot: vec)\n"
                              "event rang(target: unit, source: unit, amount: num)\n"
                              "event knocked(target: unit, source: unit, amount: num)\n"
                              "event weighing(target: unit, source: unit, var amount: num)\n"
                              "event judging(target: unit, source: unit, var amount: num)\n"
                              "buff jolt { duration: $digit`f; modify guard += $digit }\n"
                              "clip glow(strength: num)\n"
                              "const ratio = $positive / $digit\n"
                              "let fixed = $positive\n"
                              "var total = $constant\n"
                              "var shared = $constant\n"
                              "var flag = false\n"
                              "var moment = $pause\n"
                              "var corner = vec(1, 2, $constant)\n"
                              "var newest_unit: unit\n"
                              "var marked: unit\n"
                              "var row: num[4] = [$constant, $constant]\n"
                              "var table: num[3] = [$constant, $constant, $constant]\n"
                              "var couple = pair($constant, vec())\n"
                              "var chains = 0\n"
                              "every 0.5s first 0s { chains = 4 }\n"
                              "fn item(items: num[4], at: num) -> num {\n"
                              "return 0 when items.count == 0\n"
                              "return items[mod(floor(at), items.count)]\n"
                              "}\n"
                              "fn kept_within(x: num, low: num, high: num) -> num {\n"
                              "return low when x < low\nreturn high when x > high\nreturn x\n"
                              "}\n"
                              "fn kept_from_above(x: num, low: num, high: num) -> num {\n"
                              "return high when x $strict high\nreturn low when x $strict low\nreturn x\n"
                              "}\n"
                              "fn listed(a: num, b: num) -> num[4] = [a, b]\n"
                              "fn show(items: num[4]) { for each in items { log(\"item\", each) } }\n";

static const Variable WORLD[] = {{"fixed", "num", false},       {"total", "num", true},   {"shared", "num", true},
                                 {"flag", "bool", true},        {"moment", "time", true}, {"corner", "vec", true},
                                 {"newest_unit", "unit", true}, {"marked", "unit", true}, {"row", "list", true},
                                 {"couple", "pair", true}};

/* Something with a frame of its own, and the variables that its text can use. */
typedef struct Holder {
    unsigned rights;
    const char *text;
    Variable variables[5];
} Holder;

#define OWNER \
    { "owner", "unit", false }
#define CASTER \
    { "caster", "unit", false }
enum { HURTING = DEEDS & ~MAY_START };

/* Only what the game starts may start more, so a fight does not grow without end. */
static const Holder HOLDERS[] = {
    {HURTING,
     "clip shine(glare: num) {\non update(share) { total += share * glare }\non exit {@ending}\n}",
     {{"glare", "num", false}}},
    {HURTING | TASK,
     "unit fighter {\nmax_hp: $digit`00\nskills: jab, chant, drum\nparts: organ, wits\nvar tally = $constant\n"
     "var friend: unit = newest_unit\nnewest_unit = owner\nmarked = owner when not marked.alive\n$maybe_held\n"
     "$maybe_held\n}",
     {OWNER, {"tally", "num", true}, {"friend", "unit", true}}},
    {DEEDS | TASK,
     "skill jab {\ntarget: any\ntags: fire\ncooldown: $pause\nkeep uses = 0\nvar heat = $constant\nuses += 1@block"
     "@block}",
     {CASTER, {"target", "unit", false}, {"uses", "num", true}, {"heat", "num", true}, {"level", "num", false}}},
    {DEEDS | TASK,
     "skill chant {\nparam force = levels($constant, $constant) + caster.$stat\nkeep verses = 0\n"
     "passive { on $wound { verses += 1 } }\n$timeline@block}",
     {CASTER, {"force", "num", false}, {"verses", "num", true}}},
    {.text = "skill drum {\ntarget: any\napply(target, jolt)\n"
             "sequence loop {\ntimeline { 0f..$digit`f glow(total) }\ntotal += 1\n}\n}"},
    {HURTING | TASK | IN_BUFF,
     "buff hex(dose: num = 3) {\nduration: $digit$digit`f\n$stacking\nvar depth = $constant\n"
     "every $period {@pulse}\n$maybe_held\non remove {@ending}\n}",
     {OWNER, CASTER, {"dose", "num", false}, {"depth", "num", true}}},
    {HURTING | TASK | IN_BUFF,
     "buff boon(gift: num = 2) {\nduration: $digit$digit`f\n$stacking\nvar spent = 0\nmodify $stat $modifier\n"
     "$maybe_held\n$maybe_held\n}",
     {OWNER, CASTER, {"gift", "num", false}, {"spent", "num", true}}},
    {HURTING | TASK,
     "part organ {\nvar beats = 0\nvar other = owner\nevery $period first 0s {\nbeats += 1@pulse}\n$maybe_held\n}",
     {OWNER, {"beats", "num", true}, {"other", "unit", true}}},
    {HURTING | TASK | IN_BEHAVIOR,
     "behavior wits {\nvar mood = $constant\nvar nerve = $constant\n$tree\n}",
     {OWNER, {"mood", "num", true}, {"nerve", "num", true}}},
    {HURTING | TASK | IN_FIELD,
     "field cloud(density: num) {\nshape: sphere($digit)\nduration: 0.$digit`s\nvar soaked = 0\n"
     "pulse $pause {@pulse}\nevery $period {@pulse}\non enter(#unit) {@told}\n}",
     {CASTER, {"density", "num", false}, {"soaked", "num", true}}},
    {HURTING | TASK,
     "projectile dart(sting: num) {\nspeed: 1$digit\nradius: 1\npierce: 2\nvar struck = 0\n"
     "on hit(#unit) {\nstruck += 1@pulse}\n}",
     {CASTER, {"sting", "num", false}, {"struck", "num", true}}},
    {.rights = DEEDS | TASK, .text = "every $period {@pulse}"},
    {.rights = DEEDS | TASK, .text = "$maybe_handler\n$maybe_handler\n$maybe_handler"},
};

static void write_holder(Writer *writer, const Holder *holder) {
    uint32_t known = writer->variables.count;
    for (size_t i = 0; i < COUNT_OF(holder->variables) && holder->variables[i].name; i++)
        declare(writer, holder->variables[i]);
    writer->work = 0;
    put(writer, "\n");
    write_text(writer, (Place){.rights = holder->rights, .rounds = 1}, holder->text);
    put(writer, "\n");
    writer->variables.count = known;
}

/* Each program leaves some phrases out and dwells on others, so that rare things meet, and common ones can be missing.
 */
static void choose_habits(Writer *writer) {
    uint64_t tenths_left_out = roll(&writer->dice, 6);
    writer->weights = NEW_ARRAY(writer->arena, unsigned, PHRASE_COUNT);
    for (size_t i = 0; i < PHRASE_COUNT; i++) {
        bool is_first = !i || !same_text(PHRASES[i].symbol, PHRASES[i - 1].symbol);
        if (!is_first && roll(&writer->dice, 10) < tenths_left_out) continue;
        writer->weights[i] = PHRASES[i].weight * (one_in(writer, 12) ? 10 : 1);
    }
}

Bytes random_program(Arena *arena, uint64_t seed) {
    static const unsigned ERROR_RATES[] = {0, 100, 250, 600};
    Writer writer = {.arena = arena, .dice = {seed}};
    choose_habits(&writer);
    writer.statements_in_a_block = 2 + (unsigned)roll(&writer.dice, 4);
    writer.errors_in_a_thousand = ERROR_RATES[roll(&writer.dice, COUNT_OF(ERROR_RATES))];
    write_text(&writer, (Place){.rounds = 1}, PRELUDE);
    for (size_t i = 0; i < COUNT_OF(WORLD); i++) declare(&writer, WORLD[i]);
    for (uint64_t count = roll(&writer.dice, 12); count--;) write_routine(&writer, false);
    for (uint64_t count = roll(&writer.dice, 3); count--;) write_routine(&writer, true);
    for (size_t i = 0; i < COUNT_OF(HOLDERS); i++) write_holder(&writer, &HOLDERS[i]);
    for (uint32_t i = 0; i < writer.routines.count; i++) write_drill(&writer, &writer.routines.items[i]);
    append_bytes(arena, &writer.text, "", 1);
    writer.text.count--;
    return writer.text;
}
