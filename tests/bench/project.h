/* Writes a large project twice: in Cantrip, and as the Lua tables and functions that would stand in its place.
 *
 * Each declaration is put together from pieces, which are written here in both languages. In a piece, `@` is the
 * declaration's number, and each of these is drawn once for both:
 *   $1 $2 $3  small numbers, which rise     $x $y $z  larger numbers, which rise     $a  an attribute
 *   $b $c     buffs                         $s $r     states                         $t  a tag       $w  a word
 */
#ifndef BENCH_PROJECT_H
#define BENCH_PROJECT_H

#include <stdint.h>
#include <stdio.h>

enum { DECLARATIONS_IN_FILE = 50, SKILLS_FOR_STATE = 50, STATES_IN_FAMILY = 10 };

typedef struct Piece {
    const char *cantrip, *lua;
} Piece;

/* clang-format off */
static const Piece PREAMBLE = {
    "use std\n\nattribute attack = 10\nattribute armor = 0 { min: 0 }\nattribute focus = 10\nattribute haste = 1\n"
    "attribute luck = 5\nattribute spirit = 10\n\ntag physical, fire, frost, shock, poison, holy, spell\n\n"
    "on taking_damage(hit) priority 100 when physical in hit.tags {\n"
    "  hit.amount = round(hit.amount * 100 / (100 + hit.target.armor))\n}\n\n",
    "attributes = { attack = { base = 10 }, armor = { base = 0, min = 0 }, focus = { base = 10 }, haste = { base = 1 },\n"
    "  luck = { base = 5 }, spirit = { base = 10 } }\n\n"
    "tags = { \"physical\", \"fire\", \"frost\", \"shock\", \"poison\", \"holy\", \"spell\" }\n\n"
    "rules = { taking_damage = { priority = 100, function(hit)\n  if hit.tags.physical then\n"
    "    hit.amount = round(hit.amount * 100 / (100 + hit.target.armor))\n  end\nend } }\n\n"
    "skills, buffs, states, relations = {}, {}, {}, {}\n\n"};

static const Piece FAMILY = {"state state_@ { blocks: $t }\n", "states.state_@ = { blocks = { \"$t\" } }\n"};
static const Piece RELATIONS = {"relations {\n  state_@ rejects $r\n  state_@ clears $r\n}\n\n",
                                "relations.state_@ = {\n  rejects = { \"$r\" },\n  clears = { \"$r\" },\n}\n\n"};

/* The Lua is one file, so that luac starts once, with a function where Cantrip has a file. */
static const Piece FILE_HEAD = {"use std\n\n", ";(function(skills, buffs)\n\n"};
static const Piece FILE_END = {"", "end)(skills, buffs)\n\n"};
static const Piece END = {"}\n\n", "}\n\n"};

static const Piece SKILL_HEAD = {
    "/// A $w for the $t school.\nskill skill_@ {\n  target: enemy\n  range: $3\n  tags: spell, $t\n",
    "--- A $w for the $t school.\nskills.skill_@ = {\n  target = \"enemy\",\n  range = $3,\n"
    "  tags = { \"spell\", \"$t\" },\n"};

static const Piece COSTS[] = {
    {"  cost mana: $x\n", "  cost = { mana = $x },\n"},
    {"  cost mana: levels($x, $y, $z)\n", "  cost = { mana = { $x, $y, $z } },\n"},
    {"  cost hp: caster.max_hp * $2%\n", "  cost = { hp = function(cast) return cast.caster.max_hp * $2 / 100 end },\n"}};

static const Piece COOLDOWNS[] = {
    {"  cooldown: $2s\n", "  cooldown = $2,\n"},
    {"  cooldown: levels($3s, $2s, $1s)\n", "  cooldown = { $3, $2, $1 },\n"},
    {"  cooldown: $3s\n  charges: 2\n", "  cooldown = $3,\n  charges = 2,\n"},
    {"  cooldown: $3s / caster.haste\n", "  cooldown = function(cast) return $3 / cast.caster.haste end,\n"}};

static const Piece POWERS[] = {
    {"  param power = levels($x, $y, $z)\n\n", "  power = { $x, $y, $z },\n\n"},
    {"  param power = $y\n\n", "  power = $y,\n\n"},
    {"  param power = $x + caster.$a * 1.$1\n\n", "  power = function(cast) return $x + cast.caster.$a * 1.$1 end,\n\n"}};

static const Piece SKILL_BODIES[] = {
    {"  timeline {\n    track body { 0f..$3f animation(\"$w_@\") }\n"
     "    track flow {\n      $1f commit\n      $3f release\n    }\n"
     "    track fx { $1f..$2f effect(\"$t_$w\") }\n"
     "    track combat {\n      $2f {\n        damage(target, power + caster.$a * 0.$x, tags: $t)\n"
     "        apply(target, $b)\n      }\n    }\n  }\n",
     "  timeline = {\n    body = { { from = 0, to = $3, animation = \"$w_@\" } },\n"
     "    flow = {\n      { at = $1, commit = true },\n      { at = $3, release = true },\n    },\n"
     "    fx = { { from = $1, to = $2, effect = \"$t_$w\" } },\n"
     "    combat = {\n      { at = $2, run = function(cast)\n"
     "        damage(cast, cast.target, cast.power + cast.caster.$a * 0.$x, \"$t\")\n"
     "        apply(cast, cast.target, \"$b\")\n      end },\n    },\n  },\n"},
    {"  timeline {\n    track body { 0f..$3f animation(\"$w_@\") }\n"
     "    track sound { $1f sound(\"$w\") }\n"
     "    track combat {\n      $1f..$2f hitbox(sphere(1.$1)) {\n        on hit(foe) {\n"
     "          damage(foe, power * 100 / (100 + foe.$a), tags: $t)\n"
     "          apply(foe, $b) when chance($3%)\n        }\n      }\n    }\n  }\n",
     "  timeline = {\n    body = { { from = 0, to = $3, animation = \"$w_@\" } },\n"
     "    sound = { { at = $1, sound = \"$w\" } },\n"
     "    combat = {\n      { from = $1, to = $2, hitbox = sphere(1.$1),\n        hit = function(cast, foe)\n"
     "          damage(cast, foe, cast.power * 100 / (100 + foe.$a), \"$t\")\n"
     "          if chance($3 / 100) then apply(cast, foe, \"$b\") end\n        end,\n      },\n    },\n  },\n"},
    {"  timeline {\n    track body {\n      0f..$1f animation(\"wind_up\")\n      $1f..$3f animation(\"$w_@\")\n    }\n"
     "    track combat {\n      $1f { damage(target, power / 2, tags: physical) }\n"
     "      $2f {\n        if $s in target.states {\n          damage(target, power * 1.$2, tags: $t)\n"
     "        } else {\n          apply(target, $b)\n        }\n      }\n    }\n  }\n",
     "  timeline = {\n    body = {\n      { from = 0, to = $1, animation = \"wind_up\" },\n"
     "      { from = $1, to = $3, animation = \"$w_@\" },\n    },\n"
     "    combat = {\n      { at = $1, run = function(cast) damage(cast, cast.target, cast.power / 2, \"physical\") end },\n"
     "      { at = $2, run = function(cast)\n        if cast.target.states.$s then\n"
     "          damage(cast, cast.target, cast.power * 1.$2, \"$t\")\n"
     "        else\n          apply(cast, cast.target, \"$b\")\n        end\n      end },\n    },\n  },\n"},
    {"  wait $zms\n  commit\n  for foe in enemies_within($2) {\n"
     "    damage(foe, power * (1 - distance(caster, foe) / $3), tags: $t)\n"
     "    apply(foe, $b, duration: 1.$1s)\n  }\n  apply(caster, $c)\n",
     "  run = function(cast)\n    wait($z / 1000)\n    commit(cast)\n    for _, foe in ipairs(enemies_within(cast, $2)) do\n"
     "      damage(cast, foe, cast.power * (1 - distance(cast.caster, foe) / $3), \"$t\")\n"
     "      apply(cast, foe, \"$b\", 1.$1)\n    end\n    apply(cast, cast.caster, \"$c\")\n  end,\n"},
    {"  with animation(\"$w_@\"), effect(\"$t_beam\") {\n"
     "    every $zms { heal(caster, damage(target, power / $2, tags: $t) * $x%) }\n    wait $1s\n  }\n",
     "  run = function(cast)\n    local shown <close> = show(cast, { animation = \"$w_@\", effect = \"$t_beam\" })\n"
     "    local pulse <close> = every($z / 1000, function()\n"
     "      heal(cast, cast.caster, damage(cast, cast.target, cast.power / $2, \"$t\") * $x / 100)\n    end)\n"
     "    wait($1)\n  end,\n"},
    {"  passive {\n    on dealt_damage(hit) when $t in hit.tags { apply(owner, $b) }\n  }\n"
     "  let missing = 1 - target.hp / target.max_hp\n"
     "  damage(target, min(power * (1 + missing), $z + caster.$a), tags: $t)\n",
     "  passive = {\n    dealt_damage = function(self, hit)\n"
     "      if hit.tags.$t then apply(self, self.owner, \"$b\") end\n    end,\n  },\n"
     "  run = function(cast)\n    local missing = 1 - cast.target.hp / cast.target.max_hp\n"
     "    damage(cast, cast.target, math.min(cast.power * (1 + missing), $z + cast.caster.$a), \"$t\")\n  end,\n"}};

static const Piece BUFF_HEAD = {"buff buff_@ {\n  duration: $2s\n  tags: $t\n",
                                "buffs.buff_@ = {\n  duration = $2,\n  tags = { \"$t\" },\n"};

static const Piece STACKINGS[] = {
    {"", ""},
    {"  max_stacks: $2\n", "  max_stacks = $2,\n"},
    {"  states: $s\n", "  states = { \"$s\" },\n"},
    {"  states: $s, $r\n  instances: latest\n", "  states = { \"$s\", \"$r\" },\n  instances = \"latest\",\n"}};

static const Piece MODIFIERS[] = {
    {"  modify $a += $x\n", "  modifiers = { { \"$a\", add = $x } },\n"},
    {"  modify $a increase $2% * stacks\n",
     "  modifiers = { { \"$a\", increase = function(buff) return $2 / 100 * buff.stacks end } },\n"},
    {"  modify speed *= 0.$x\n  modify $a -= levels($1, $2, $3)\n",
     "  modifiers = { { \"speed\", multiply = 0.$x }, { \"$a\", add = { -$1, -$2, -$3 } } },\n"}};

static const Piece BUFF_BODIES[] = {
    {"", ""},
    {"  every 1s { damage(owner, $2 * stacks + caster.$a * $3%, tags: $t) }\n",
     "  period = 1,\n  pulse = function(buff)\n"
     "    damage(buff, buff.owner, $2 * buff.stacks + buff.caster.$a * $3 / 100, \"$t\")\n  end,\n"},
    {"  with effect(\"$t_$w\")\n  every $zms { heal(owner, owner.max_hp * $1%) }\n",
     "  effect = \"$t_$w\",\n  period = $z / 1000,\n"
     "  pulse = function(buff) heal(buff, buff.owner, buff.owner.max_hp * $1 / 100) end,\n"},
    {"  var left = $z\n\n  on taking_damage(hit) {\n    let soaked = min(left, hit.amount)\n"
     "    hit.amount -= soaked\n    left -= soaked\n    remove(self) when left == 0\n  }\n",
     "  variables = { left = $z },\n\n  taking_damage = function(buff, hit)\n"
     "    local soaked = math.min(buff.left, hit.amount)\n    hit.amount = hit.amount - soaked\n"
     "    buff.left = buff.left - soaked\n    if buff.left == 0 then remove(buff) end\n  end,\n"},
    {"  on took_damage(hit) when hit.source != owner and not $t in hit.tags {\n"
     "    damage(hit.source, $1 + hit.amount * $3%, tags: $t)\n  }\n",
     "  took_damage = function(buff, hit)\n    if hit.source ~= buff.owner and not hit.tags.$t then\n"
     "      damage(buff, hit.source, $1 + hit.amount * $3 / 100, \"$t\")\n    end\n  end,\n"},
    {"  on remove(reason) when reason == expired {\n    damage(owner, $y, tags: $t)\n    apply(owner, $b)\n  }\n",
     "  remove = function(buff, reason)\n    if reason == \"expired\" then\n"
     "      damage(buff, buff.owner, $y, \"$t\")\n      apply(buff, buff.owner, \"$b\")\n    end\n  end,\n"}};
/* clang-format on */

typedef struct Author {
    FILE *cantrip, *lua;
    uint64_t seed;
    unsigned skills, number;
} Author;

typedef struct Blanks {
    char texts['z' + 1][24];
} Blanks;

static unsigned draw(Author *author, size_t count) {
    author->seed = author->seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (unsigned)((author->seed >> 33) % count);
}

#define ANY_OF(author, choices) (choices)[draw(author, sizeof(choices) / sizeof *(choices))]
#define FILL(blank, ...) snprintf(blanks->texts[blank], sizeof *blanks->texts, __VA_ARGS__)

static void fill_blanks(Author *author, Blanks *blanks) {
    static const char *const ATTRIBUTES[] = {"attack", "armor", "focus", "luck", "spirit"};
    static const char *const TAGS[] = {"fire", "frost", "shock", "poison", "holy"};
    static const char *const WORDS[] = {"bolt", "slash", "nova", "lance", "wave", "strike", "volley", "brand"};
    unsigned small = 0, large = 0, half = author->skills / SKILLS_FOR_STATE / 2;
    for (int i = 0; i < 3; i++) {
        FILL('1' + i, "%u", small += 1 + draw(author, 9));
        FILL('x' + i, "%u", large += 10 + draw(author, 80));
    }
    FILL('a', "%s", ANY_OF(author, ATTRIBUTES));
    FILL('t', "%s", ANY_OF(author, TAGS));
    FILL('w', "%s", ANY_OF(author, WORDS));
    FILL('b', "buff_%u", draw(author, author->skills));
    FILL('c', "buff_%u", draw(author, author->skills));
    FILL('s', "state_%u", draw(author, half));
    FILL('r', "state_%u", half + draw(author, half));
}

static void write_filled(FILE *out, const char *text, const Blanks *blanks, unsigned number) {
    for (; *text; text++)
        if (*text == '@')
            fprintf(out, "%u", number);
        else if (*text == '$')
            fputs(blanks->texts[(unsigned char)*++text], out);
        else
            fputc(*text, out);
}

static void write_piece(Author *author, Piece piece) {
    Blanks blanks;
    fill_blanks(author, &blanks);
    write_filled(author->cantrip, piece.cantrip, &blanks, author->number);
    write_filled(author->lua, piece.lua, &blanks, author->number);
}

static void write_rules(Author *author) {
    write_piece(author, PREAMBLE);
    unsigned states = author->skills / SKILLS_FOR_STATE;
    for (unsigned state = 0; state < states; state++) {
        unsigned family = state - state % STATES_IN_FAMILY;
        author->number = state;
        if (state == family) {
            write_piece(author, FAMILY);
            continue;
        }
        fprintf(author->cantrip, "state state_%u is state_%u\n", state, family);
        fprintf(author->lua, "states.state_%u = { parent = \"state_%u\" }\n", state, family);
        if (state < states / 2) write_piece(author, RELATIONS); /* about the other half, so that no rules conflict */
    }
}

/* A skill and a buff for each number from `first` on. */
static void write_content(Author *author, unsigned first) {
    write_piece(author, FILE_HEAD);
    for (author->number = first; author->number < first + DECLARATIONS_IN_FILE; author->number++) {
        write_piece(author, SKILL_HEAD);
        write_piece(author, ANY_OF(author, COSTS));
        write_piece(author, ANY_OF(author, COOLDOWNS));
        write_piece(author, ANY_OF(author, POWERS));
        write_piece(author, ANY_OF(author, SKILL_BODIES));
        write_piece(author, END);
        write_piece(author, BUFF_HEAD);
        write_piece(author, ANY_OF(author, STACKINGS));
        write_piece(author, ANY_OF(author, MODIFIERS));
        write_piece(author, ANY_OF(author, BUFF_BODIES));
        write_piece(author, END);
    }
    write_piece(author, FILE_END);
}

#endif
