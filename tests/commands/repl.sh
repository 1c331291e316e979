#!/usr/bin/env bash
# The REPL, from a pipe and through a terminal.
# shellcheck disable=SC2016 # the backticks are in messages
. tests/common.sh
root=$PWD

set_up() {
    cat >game.skill <<'END'
use std
tag spell, fire
attribute armor = 0 { max: 300 }
attribute wit = 2
attribute might = 1 + wit / 4
state controlled { blocks: spell }
state stunned is controlled
state unstoppable
relations { unstoppable rejects controlled }

unit mage { max_mana: 100; skills: bolt, blink }
unit wolf { max_hp: 200; armor: 20; speed: 6 }

fn mitigation(armor: num) -> num = 100 / (100 + armor)
on taking_damage(hit) { hit.amount *= mitigation(hit.target.armor) }

skill bolt {
  target: enemy
  range: 15
  tags: spell
  cost mana: 40
  cooldown: 2s
  param power = 40
  wait 10f
  let amount = power * caster.might
  damage(target, amount, tags: fire)
  apply(target, chill)
}
skill blink { cooldown: 1s }

buff chill {
  duration: 3s
  modify speed *= 50%
  every 1s { damage(owner, 6) }
}
buff daze { duration: 2s; states: stunned }
buff frenzy { states: unstoppable }
buff plate { modify armor += 30 }
extern fn is_night() -> bool

scenario "ambush" {
  let left = spawn(mage, team: 1)
  let right = spawn(wolf, team: 2)
  cast(left, bolt, right)
  wait 3s
  cast(left, bolt, right)
  wait 1s
}
END
}

CAST='let hero = spawn(mage, team: 1); let foe = spawn(wolf, team: 2)'

# types STATUS LINE...: pipes the lines in. Runs of spaces in `out` become one.
types() {
    local wanted=$1 status=0
    shift
    printf '%s\n' "$@" | cantrip repl game.skill >raw 2>err || status=$?
    tr -s ' ' <raw >out
    [ "$status" = "$wanted" ] || { echo "exit status $status, not $wanted" && cat raw err && false; }
}

# says LINE...: `out` ends so.
says() { diff <(printf '%s\n' "$@") <(tail -n $# out); }

test_expressions_statements_and_declarations_run() {
    types 0 "$CAST" '1 + 2 * 3' '2s + 15f' 'fn twice(x: num) -> num {' '  return x *' '    2' '}' 'const LUCK = 4' \
        'var n = twice(LUCK)' 'for i in 0..3 { n += i }' 'n' 'let n = "again"' 'n' '[hero, foe]' 'foe.hp > 3'
    says 7 2.5s 11 '"again"' '[mage, wolf]' true
}

test_it_needs_no_project() {
    printf 'unit rat { max_hp: 7 }\nlet rat1 = spawn(rat)\nrat1.hp' | cantrip repl >out
    ends_with out 7
}

test_input_as_windows_saves_it() {
    printf '\xef\xbb\xbflet 血量 = 5\r\nif 血量 > 1 {\r\n\r\n  log("多")\r\n}\r\n// done\r\n:step 2\r\n' | cantrip repl >out
    has out 多
    has out 'frame 2.'
    printf '6 * 7\r:step 3\r' | iconv -t UTF-16 | cantrip repl >out
    says 42 'Now 0.1s, frame 3.'
    printf '6 * 7\r:step 3\r' | cantrip repl >out
    says 42 'Now 0.1s, frame 3.'
}

test_what_is_typed_keeps_running_through_later_inputs() {
    types 0 "$CAST" 'var total = 0' 'on took_damage(e) { total += e.amount }' 'modify foe.armor += 30' 'cast(hero, bolt, foe)' \
        'tag new' 'buff more { }' 'let x = 1' 'wait 4s' 'total'
    says 52
    lacks out cancelled
}

test_an_error_never_costs_the_world() {
    types 1 "$CAST" 'cast(hero, bolt, foe)' ':step 5' 'foe.hpp' '1 +* 2' 'skill bolt { damage(1) }' 'buff a { oops }' 'f(' ':what' \
        'let lost = 1; damage(foe, 50); foe.hp = 0 / 0' 'damage(foe, 9); expect foe.hp == 1' 'damage(foe, 9); fail' \
        'while true { }' 'lost' ':step -1' ':inspect' ':inspect nobody' ':why' ':play nothing' ':break 900' ':break blot' \
        ':step 5' 'foe.hp'
    says 150
    has err '<input 3>:1:5: error: a unit has no `hpp`'
    has err 'there is nothing named `lost`'
    has err 'left: 192.5'
    has err 'there is no damage or refusal to explain'
    has err 'did you mean `bolt`?'
    has err 'nothing runs on line 900'
    [ "$(grep -c 'error:' err)" -ge 17 ]
}

test_a_fault_in_the_fight_stops_the_step_there() {
    types 1 "$CAST" 'buff bad { every 1s { owner.hp = 0 / 0 } }' 'apply(foe, bad)' ':step 10s' 'foe.hp'
    says 'Now 1s, frame 30.' 200
}

test_a_wait_that_never_ends_comes_back() {
    types 0 'var done = false' 'wait until done; log("woken")' 'done = true' ':step'
    has out 'still waiting after 600s'
    has out woken
}

test_units_and_inspect() {
    types 0 "$CAST" 'spawn(wolf)' 'cast(hero, bolt, foe)' ':step 4' ':inspect hero' ':step 36' ':inspect wolf' ':units' ':inspect wolf#2'
    has out 'bolt level 1 ready in 1.867s'
    has out 'wait 10f 0.2s left game.skill:24'
    has out 'speed 3 from a base of 6'
    has out 'chill x1 2s left from mage'
    has out 'every 1s next in 1s game.skill:34'
    has out 'wolf foe 2 145/200 (0, 0, 0) chill'
    has out 'wolf#2, on team 0'
}

test_inspect_shows_states_of_machines_and_released_timelines() {
    types 0 "$CAST" 'machine mood { state calm { when owner.hp < 9 -> wild; wait 5s }; state wild { } }' 'attach(foe, mood)' \
        'skill blink { timeline { 2f release; 0f..20f { log("") } } }' 'cast(hero, blink)' ':step 10' ':inspect foe' ':inspect hero'
    has out 'state calm <input 2>:1'
    lacks out wild
    has out 'wait 5s 4.667s left'
    has out 'timeline at 10f'
    has out '0f..20f 50% through'
}

test_why_damage() {
    types 0 "$CAST" 'apply(foe, plate)' 'buff focus { modify bolt.power += 8; modify wit *= 2 }' 'apply(hero, focus)' \
        'cast(hero, bolt, foe)' 'wait 2s' ':why damage 2'
    says 'At 0.333s, wolf took 64 damage from mage' \
        ' 96 from skill bolt: damage(target, amount, tags: fire) game.skill:26' \
        ' amount is 96 game.skill:25' \
        ' power is 48 game.skill:23' \
        ' +8 from buff focus: modify bolt.power += 8 <input 3>:1' \
        ' caster.might is 2' \
        ' 2 base, by its formula: 1 + wit / 4 game.skill:5' \
        ' wit is 4' \
        ' 2 base, by default game.skill:4' \
        ' 4 x2 from buff focus: modify wit *= 2 <input 3>:1' \
        ' 64 by the world: hit.amount *= mitigation(hit.target.armor) game.skill:15' \
        ' hit.target.armor is 50' \
        ' 20 base, from unit wolf game.skill:12' \
        ' 50 +30 from buff plate: modify armor += 30 game.skill:38' \
        ' mitigation(hit.target.armor) is 0.666667 game.skill:14' \
        ' armor is 50 game.skill:14'
}

test_why_damage_that_is_nested_refused_or_too_much() {
    types 0 "$CAST" 'buff thorns { on taking_damage(hit) { damage(hit.source, 5, owner); hit.amount -= 1 } }' 'apply(foe, thorns)' \
        'damage(foe, 60, hero)' ':why 2' ':why' 'buff ward { on taking_damage { refuse } }' 'apply(hero, ward)' 'damage(hero, 1)' ':why' \
        'damage(foe, 6000)' ':why'
    has out 'At 0s, mage took 5 damage from wolf'
    has out 'At 0s, wolf took 49 damage from mage'
    has out 'by buff thorns of wolf: hit.amount -= 1'
    has out 'damage to mage was refused'
    has out ' 0 by buff ward of mage: refuse'
    ends_with out ' 151 all the health that it could lose'
}

test_why_healing_and_in_xml() {
    echo '<cantrip><skill name="mend"><heal target="caster" amount="caster.wit * 20"/></skill></cantrip>' >mend.xml
    printf '%s\n' "$CAST" 'on healing(h) { h.amount /= 2 }' 'set_level(hero, mend, 1); hero.hp = 85; cast(hero, mend)' ':why healing' |
        cantrip repl . | tr -s ' ' >out
    has out 'At 0s, mage gained 15 health from mage'
    has out '40 from skill mend: heal target="caster" amount="caster.wit * 20" ./mend.xml:1'
    has out 'caster.wit is 2'
    says ' 20 by <input 2>: h.amount /= 2 <input 2>:1' ' 15 all the health that it had room for'
}

test_why_an_attribute_follows_the_order_of_the_vm() {
    types 0 "$CAST" 'buff a { modify armor *= 4; modify armor increase 50% }' 'buff b { modify armor increase 30%; modify armor -= 5 }' \
        'apply(foe, a); apply(foe, b); apply(foe, plate)' ':why foe.armor'
    sed -i 's/:.*//' out
    says "wolf's armor is 300" ' 20 base, from unit wolf game.skill' ' 15 -5 from buff b' ' 45 +30 from buff plate' \
        ' 67.5 +50% from buff a' ' 81 +30% from buff b' ' 324 x4 from buff a' ' 300 kept within max'
}

test_why_a_cast_was_refused() {
    types 0 "$CAST" 'cast(foe, bolt, hero)' ':why' 'cast(hero, bolt, hero)' ':why' \
        'cast(hero, bolt, spawn(wolf, at: vec(0, 0, 20)))' ':why' 'cast(hero, bolt, foe)' ':step 15' 'cast(hero, bolt, foe)' ':why' \
        'apply(hero, daze)' 'cast(hero, bolt, foe)' ':why cast' ':step 3s' 'hero.mana = 12' 'cast(hero, bolt, foe)' ':why'
    has out 'wolf does not know it game.skill:12'
    has out 'bolt has target: enemy game.skill:18'
    has out 'wolf#2 is 20 away'
    has out 'its range is 15 game.skill:19'
    has out 'it is ready in 1.5s'
    has out 'mage is stunned, from buff daze, for another 2s game.skill:36'
    has out 'controlled has blocks: spell game.skill:6'
    has out 'it costs 40 mana, and mage has 12 game.skill:21'
}

test_why_a_buff_was_refused() {
    types 0 "$CAST" 'apply(foe, frenzy)' 'apply(foe, daze)' ':why buff'
    says 'At 0s, wolf shrugged off daze' ' daze brings stunned game.skill:36' ' wolf is unstoppable, from buff frenzy game.skill:37' \
        ' the rule is: unstoppable rejects controlled game.skill:9'
    types 0 "$CAST" 'buff charm { on buff_arriving(e) { refuse when e.kind == chill } }' 'apply(foe, charm)' 'apply(foe, chill)' ':why'
    says 'At 0s, wolf shrugged off chill' ' by buff charm of wolf: refuse when e.kind == chill <input 2>:1'
}

test_breakpoints_on_a_line_an_event_and_a_node() {
    types 0 "$CAST" ':break game.skill:26' ':break buff_added' ':break mitigation' 'cast(hero, bolt, foe)' ':step 1s' ':vars' 'target.hp' \
        ':continue' 'armor' ':continue' ':vars' ':delete' ':continue' 'foe.hp'
    has out 'Paused at 0.333s, in skill bolt of mage, before game.skill:26: damage(target, amount, tags: fire)'
    has out 'amount = 60'
    has out 'power = 40'
    grep -qx 200 out
    grep -qx 20 out
    has out 'as buff_added is raised'
    has out 'kind = chill'
    says 'Now 1s, frame 30.' 150
}

test_a_line_stops_once_each_time_and_next_goes_by_nodes() {
    types 0 "$CAST" 'apply(foe, chill)' ':break 34' ':step 5s' ':continue' ':next' ':next' 'foe.hp = 7' 'now'
    [ "$(grep -c 'Paused at 1s' out)" = 1 ]
    has out 'Paused at 2s, in buff chill of wolf, before game.skill:34: damage(owner, 6)'
    has out 'before game.skill:15'
    says 2s
}

# A fight with dice in it is the same however it is stepped, paused, questioned and rewound.
test_the_repl_changes_no_fight() {
    local fight=(cantrip repl "$root/graphs" --seed 5)
    cantrip run "$root/graphs" --only duel --seed 5 | grep '^ ' >wanted
    printf ':play duel\n' | "${fight[@]}" | diff - wanted
    { printf '%s\n' ':play duel' ':rewind to 2s' ':break took_damage' ':step 1s' ':why' ':inspect he' ':delete' 'he.hp' \
        'buff unused { }' ':step 7' ':reload' ':rewind to 2s' 'log("again")' ':continue'; } | "${fight[@]}" >out
    diff <(sed '1,/again/d' out | grep '^ ') <(awk '$1 + 0 > 2' wanted)
}

test_rewind_and_undo() {
    types 0 "$CAST" 'cast(hero, bolt, foe)' 'wait 2s' 'let late = spawn(wolf)' ':step 2s' ':rewind 2500ms' ':vars' ':why' 'foe.hp' \
        'damage(foe, 12)' ':undo' 'foe.hp' ':rewind 100s' 'foe.hp' 'spawn(wolf)' 'wait 10f' 'foe.hp'
    has out 'Now 1.5s, frame 45.'
    lacks out 'late ='
    has out 'At 1.333s, wolf took 5 damage'
    [ "$(grep -x '[0-9]*' out | xargs)" = '145 10 145 200 150' ]
    lacks out 'wolf#3'
}

# converse: what is typed goes to descriptor 3, and `sync_up` waits until it has all been done.
converse() {
    mkfifo typing
    cantrip repl game.skill <typing >out 2>err &
    exec 3>typing
}
sync_up() {
    echo "\"$1\"" >&3
    for _ in $(seq 1200); do
        if grep -qF "\"$1\"" out; then return; fi
        sleep 0.05
    done
    false
}

test_reload_in_mid_fight() {
    converse
    printf '%s\n' "$CAST" 'buff plate { modify armor += 1 }' 'cast(hero, bolt, foe)' ':step 1s' >&3
    sync_up first
    cp game.skill good
    echo 'skill broken {' >>game.skill
    echo ':reload' >&3
    sync_up second
    sed 's/damage(owner, 6)/damage(owner, 12)/; s/power = 40/power = 80/' good >game.skill
    printf '%s\n' ':reload' ':step 1s' 'foe.hp' ':rewind to 0s' ':undo' \
        'cast(hero, bolt, foe)' 'wait 10f' 'foe.hp' >&3
    exec 3>&-
    wait $! || [ $? = 1 ]
    has err 'nothing was reloaded'
    has out 'chill on wolf starts again with its new code.'
    has out 'plate is now as the files have it.'
    has out 'bolt on mage is cancelled'
    grep -qx 140 out
    ends_with out 100
}

test_reload_drops_what_no_longer_compiles() {
    converse
    printf '%s\n' "$CAST" 'fn soak() -> num = mitigation(1)' 'on died { log("x", soak()) }' >&3
    sync_up first
    sed -i '/mitigation/d' game.skill
    printf '%s\n' ':reload' 'foe.hp' >&3
    exec 3>&-
    wait $!
    has out 'soak is dropped'
    ends_with out 200
}

test_save_writes_a_test_that_passes() {
    types 0 "$CAST" 'fn is_night() -> bool = true' 'buff moon { modify wit += 2 when is_night() }' 'apply(hero, moon)' \
        'cast(hero, bolt, foe)' 'wait 5s' ':rewind to 1s' ':step 1' 'foe.hp' 'mitigation(50)' 'cooldown(hero, bolt)' 'foe.hp < 3' \
        'check_cast(hero, bolt, foe)' ':save night.skill by "moon" light' ':save night.skill again'
    has night.skill '  wait 31f'
    has night.skill '  expect foe.hp ~= 133.3333333'
    has night.skill '  expect cooldown(hero, bolt) == 29f'
    has night.skill '  expect not (foe.hp < 3)'
    has night.skill '  fn is_night() -> bool = true'
    exits 0 test .
    ends_with out '2 passed, 0 failed'
    exits 0 fmt --check night.skill
    sed -i 's/power = 40/power = 41/' game.skill
    exits 1 test .
}

test_save_follows_a_scenario_that_was_rewound_and_keeps_the_file() {
    sed -i 's/$/\r/' game.skill
    cp game.skill before
    types 0 ':play amb' ':rewind to 2s' 'apply(right, plate)' ':step 2s' 'right.hp' ':save game.skill plated'
    cmp before <(head -c "$(wc -c <before)" game.skill)
    [ "$(grep -vc $'\r$' game.skill || true)" = 0 ]
    has game.skill 'branch {'
    has game.skill 'expect right.hp == 97'
    exits 0 test game.skill
}

test_save_copes_with_retyped_names_and_with_inputs_cut_short() {
    types 1 'let foe = 1' 'let foe = spawn(wolf)' 'wait 2s; let late = spawn(wolf)' ':rewind to 1s' ':step 2s' 'late.hp' \
        ':break took_damage' 'wait 1s; damage(foe, 6); wait 1s; damage(foe, 6)' 'foe.hp + 0' ':delete' ':continue' 'foe.hp' \
        'damage(foe, 6); wait 1s; expect foe.hp == 1' 'wait 1s; fail; damage(foe, 6)' 'return' 'foe.hp' 'now' ':save a.skill t'
    ends_with out 'ok t'
    [ "$(grep -o 'expect.*' a.skill | xargs)" = \
        'expect late.hp == 200 expect foe.hp + 0 == 195 expect foe.hp == 190 expect foe.hp == 185 expect now == 7s' ]
    has err 'nothing to return from'
}

test_a_typed_extern_goes_with_the_stand_ins_of_tests() {
    echo 'test "t" { fn is_night() -> bool = false; expect not is_night() }' >>game.skill
    types 1 'fn is_night() -> bool = true' ':reload' 'is_night()' 'spawn(wolf)' ':save a.skill t'
    grep -qx true out
    ends_with err 'error: there is already a test named "t"'
}

test_looking_at_the_world_cannot_fault_it() {
    types 0 "$CAST" 'const L = [1]' 'skill blink { charges: L[level + 5] }' 'skill bolt { param bad = L[level + 5]; log("x") }' \
        ':inspect hero' ':break log' 'cast(hero, bolt)' ':vars' ':continue' ':step 1s'
    ends_with out 'Now 1s, frame 30.'
}

test_undo_says_what_it_took_back_and_keeps_later_code() {
    types 0 "$CAST" ':step 2s' ':reload' 'buff plate { modify armor += 1 }' ':rewind to 1s' ':undo' 'apply(foe, plate)' 'foe.armor' ':undo'
    has out 'Undone: 1s of the fight'
    grep -qx 21 out
    has out 'Undone: apply(foe, plate)'
}

test_a_new_world_has_no_past_to_explain() {
    types 1 "$CAST" 'damage(foe, 6)' ':reset' ':why' ':continue' ':undo' ':why'
    has err 'there is no damage or refusal'
    has err 'nothing is waiting'
    has out 'wolf took 5 damage'
}

test_why_follows_a_number_back_to_its_cast() {
    types 0 "$CAST" 'buff rot(bite: num) { every 1s { damage(owner, bite) } }' 'buff focus { modify bolt.power += 8 }' \
        'skill bolt { target: enemy; param power = 40; apply(target, rot(power / 2)) }' 'apply(hero, focus)' \
        'on dealing_damage(d) { d.amount *= 2 when chance(100%) }' 'cast(hero, bolt, foe)' 'wait 1s' ':why' ':why hero.bolt.power' \
        'find_buff(foe, rot)'
    has out 'given as power / 2 <input 4>:1'
    [ "$(grep -c '+8 from buff focus' out)" = 2 ]
    has out 'd.amount *= 2 when chance(100%)'
    has out "mage's bolt.power is 48, at level 1"
    ends_with out 'buff rot of wolf'
}

test_save_refuses_what_would_break_the_project() {
    cp game.skill before
    types 1 ':save a.skill empty' "$CAST" ':save a.txt name' ':save a.skill' ':save no/such/a.skill name' 'buff plate { }' ':save game.skill name'
    [ "$(grep -c '^\(cantrip: \)\?error' err)" = 5 ]
    cmp before game.skill
    [ ! -e a.skill ]
}

test_a_project_that_does_not_compile_or_exist() {
    exits 2 repl missing.skill
    echo 'skill {' >>game.skill
    exits 1 repl game.skill
    has err 'game.skill:49'
}

drive() {
    [ -x "$work/drive" ] || cc -D_XOPEN_SOURCE=700 -D_DEFAULT_SOURCE -D_DARWIN_C_SOURCE "$root/tests/terminal/drive.c" -o "$work/drive"
    HOME=$PWD TERM=xterm "$work/drive" "$@" -- cantrip repl game.skill >out || { cat out && false; }
}

test_through_a_terminal() {
    drive '0s> ' $'>let 狼 = spawn(wol\t, faci\tvec(1, 0, 0))\r' 'wolf appears' '0s> ' \
        $'>狼.max_h\t + 1\r' 201 '0s> ' \
        $'>\e[A\x7f22\r' 222 '0s> ' \
        $'>fn f() -> num {\r' '. ' $'>return 6 * 7\r' '7' '. ' $'>}\r' '0s> ' $'>f()\r' 42 '0s> ' \
        $'>:insp\t 狼\r' 'wolf, on team 0' '0s> ' \
        $'>if true {\r' '. ' $'>\x03' '0s> ' \
        $'>nonsense\r' error '0s> ' \
        $'>:step 1s\r' 'frame 30' '1s> ' \
        $'>:break chill\r' '1s> ' $'>apply(狼, chill)\r' '1s paused> ' $'>:continue\r' true '1s> ' \
        $'>every 100s { log("ti", 5 + 6) }\r' '1s> ' $'>:step 9000000s\r' 'ti 11' $'!\x03' 'Stopped at' 's> ' \
        $'>狼.max_hp * 4\r' 800 's> ' $'>\x04'
    drive '0s> ' $'>\e[A' 'max_hp * 4' $'>\x15:quit\r'
}

run_test_functions set_up "$@"
