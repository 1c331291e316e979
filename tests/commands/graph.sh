#!/usr/bin/env bash
# Tests `graph`: what its pictures say, where they put it, and how it does without Graphviz.
. tests/common.sh
root=$PWD

set_up() { printf '%s\n' 'use std' 'extern event poked(unit: unit, force: num)' >common.skill; }

# draws SOURCE ARGUMENT...: leaves out.svg, with no namespace so that paths in it are short.
draws() {
    echo "$1" >game.skill
    exits 0 graph . -o drawn.svg "${@:2}"
    sed 's/ xmlns="[^"]*"//g' drawn.svg >out.svg
    "$build/draw/inspect" .
}

value() { xmllint --xpath "string($1)" out.svg; }
is() { diff <(echo "$2") <(printf '%s\n' "$(value "$1")"); }
texts() { grep -o '<text[^>]*>.*</text>' "$1" | sed 's/<\/text>/\n/g' | sed 's/.*<text[^>]*>//; s/<[^>]*>//g'; }

says() {
    local text
    texts out.svg >said
    for text; do grep -qxF -- "$text" said || { echo "no label: $text" && cat said && false; }; done
}

# The group that a label is directly in, in the picture with this title.
group() { echo "//svg[@aria-label='$1']//g[text='$2']"; }

test_a_tree_has_its_marks_and_its_order() {
    draws 'skill jab { cooldown: 2s
             sequence loop atomic { wait 1s when caster.hp > 3; random { heal(caster, 1) weight 3; fail } } }
           behavior guard { selector reactive { check owner.hp < 5; retry(2) { perform(jab) } } }
           fn twice(x: num) -> num = 2 * x
           test "no picture" { expect twice(1) == 2 }'
    says 'cooldown: 2s' loop atomic 'when caster.hp &gt; 3' 'weight 3' reactive 'retry(2)' 'perform(jab)'
    is 'count(/svg//svg)' 2
    is "$(group 'skill jab' 'wait 1s')/@data-at" 0:2:37
    is "$(group 'skill jab' 'wait 1s')/rect/@y < $(group 'skill jab' random)/rect/@y" true
    is "$(group 'skill jab' random)/rect/@x < $(group 'skill jab' fail)/rect/@x" true
}

test_clips_stand_at_their_times() {
    draws 'const middle = 250ms
           timeline cut { frame_rate: 60
             track body { 0f..60f animation("a"); (middle)..30f effect("b"); 40f..60f effect("c") }
             track flow { 30f commit; 45f hold until now > 9s } }'
    local origin b c
    origin=$(value '//@data-origin') b="$(group 'timeline cut' 'effect("b")')/rect" c="$(group 'timeline cut' 'effect("c")')/rect"
    is //@data-scale 600
    is "$b/@x" $((origin + 150))
    is "$b/@width" 150
    is "$c/@x" $((origin + 400))
    is "//text[.='30f']/@x" $((origin + 300))
    is "//text[.='0.5s']/@x" $((origin + 300))
    is "$b/@y = $c/@y and $b/@y > $(group 'timeline cut' 'animation("a")')/rect/@y" true
    says commit 'hold until now &gt; 9s' '60 frames a second'
    is "count(//rect[contains(@class, 'computed')])" 0
}

test_a_computed_time_is_not_made_up() {
    draws 'skill cut { param delay = levels(1s, 2s)
             timeline { 0s..2s animation("a"); 1s..(delay) effect("b"); (delay) heal(caster, 1) } }'
    local bar
    bar="$(group 'skill cut: timeline' '1s..(delay) effect("b")')/rect"
    is "$bar/@class" 'box computed'
    is "$bar/@x - //@data-origin" 300
    is "$(group 'skill cut: timeline' '(delay) heal(caster, 1)')/rect/@width" 600
}

test_labels_of_instants_get_lanes() {
    draws 'timeline burst { 0f..30f animation("a"); track hit { 1f heal(caster, 1); 2f heal(caster, 2); 20f heal(caster, 3) } }'
    local y=()
    for n in 1 2 3; do y[n]=$(value "$(group 'timeline burst' "heal(caster, $n)")/text/@y"); done
    [ "${y[2]}" -ge $((y[1] + 16)) ]
    [ "${y[3]}" = "${y[1]}" ]
}

MACHINE='machine mood {
           state calm { on poked -> angry }
           state angry { state roaring { 0s..1s animation("roar"); on done -> charging }
                         state charging { modify speed += 5 }
                         when owner.hp < 30 -> calm }
           state dead { final: true }
           any { on died -> dead } }'

# joins FROM TO ATTRIBUTE: out.dot has such an edge between the nodes whose labels have these texts.
joins() {
    local from to
    from=$(grep -F -- "$1" out.dot | awk '$2 ~ /^\[/ { print $1; exit }')
    to=$(grep -F -- "$2" out.dot | awk '$2 ~ /^\[/ { print $1; exit }')
    grep -E "^ *$from(:.*)? -> $to(:.*)? \[" out.dot | grep -F -- "$3" || { echo "no edge: $*" && cat out.dot && false; }
}

test_a_machine() {
    draws "$MACHINE"
    says 'on poked' 'modify speed += 5' final 'state mood.roaring: timeline'
    is "count(//rect[@class='enclosure'])" 1
    is "$(group 'machine mood' 'state calm')/rect/@y < $(group 'machine mood' 'state angry')/rect/@y" true
    exits 0 graph . -o out.dot
    joins 'machine mood<' 'state calm' initial
    joins 'state angry' 'state roaring' initial
    joins 'state angry' 'state calm' 'when owner.hp &lt; 30'
    joins 'state roaring' 'state charging' 'on done'
    joins 'any state' 'state dead' 'on died'
}

test_a_flow_graph_tells_control_from_data() {
    draws 'graph door { var pause = 1s
             node felt = on(poked); node hard = branch(felt.force > 2); node rest = delay(); node mend = heal(felt.unit, 1)
             felt -> hard; hard.otherwise -> rest -> mend; pause -> rest.length }'
    says 'then' otherwise force condition length target
    is "count(//g[@class='flow'][@data-at])" 3
    is "count(//g[@class='data'][@data-at])" 3
    exits 0 graph . -o out.dot
    joins 'on(poked)' 'branch(' '"flow"'
    joins 'on(poked)' 'branch(' '"data"'
    joins 'branch(' 'delay(' ':o2:e'
    joins '>pause<' 'delay(' '"data"'
}

test_talents() {
    draws 'attribute pts = 9
           talents fire { points: pts; points_per_tier: 2
             talent late { tier: 1; cost: 2; requires: spark(2); excludes: other }
             talent other { tier: 1 }
             talent spark { ranks: 3; root: true; links: glow }
             talent glow { } }' --only fire
    is "//g[@data-talent='spark']/text[@class='rank']" 0/3
    is "//g[@data-talent='glow']/rect/@y < //g[@data-talent='other']/rect/@y" true
    says 'tier 1' '2 points' 'rank 2' root
    exits 0 graph . -o out.dot
    joins '>spark<' '>late<' need
    joins '>late<' '>other<' exclusion
    joins '>spark<' '>glow<' link
    [ "$(grep -c 'class="link"\|class="exclusion"' out.dot)" = 2 ]
}

test_relations_are_inherited() {
    draws 'state held; state rooted is held; state frozen is held; state free
           relations { free rejects held; free allows frozen; free clears rooted }' --only relations
    cell() { echo "//g[@data-present='$1'][@data-arriving='$2']"; }
    is "concat($(cell free held)/text, $(cell free held)/rect/@class)" 'Rbox bar'
    is "concat($(cell free rooted)/text, $(cell free rooted)/rect/@class)" 'Rbox computed'
    is "$(cell free rooted)/@data-at" 0:2:24
    is "$(cell rooted free)/title" 'free clears rooted'
    is "count($(cell held free)/*)" 1
    is "count($(cell free frozen)/text)" 0
}

test_xml_and_tables_are_labelled_in_the_words_of_text() {
    printf '%s\n' 'name,duration (s),tick' 'chill,1.5,6' >curses.csv
    draws "$MACHINE"'
           buffs from "curses.csv" { every 1s { damage(owner, tick) } }
           skill cut { tags: fire, ice; cost mana: 3; let anim = "x"
             timeline { track body { 0f..9f animation(anim); 1f..5f effect("anim"); 2f damage(target, 4, tags: fire) when now > 1s } } }
           tag fire, ice'
    says 'buff chill' 'duration: 1.5s' 'damage(owner, 6)'
    exits 0 convert game.skill common.skill -o game.xml
    rm game.skill
    exits 0 graph . -o other.svg
    diff <(sort said) <(texts other.svg | sort)
    "$build/draw/inspect" .
}

test_names_stay_text() {
    draws "$(printf 'timeline 挥剑 { track "</script>\\"&\\\\N\001" { 0f..9f animation("]]><!--\\n\357\277\277") } }')"
    is "//g[rect/@class='band']/text" '</script>"&\N␁'
    lacks drawn.svg '</script'
    exits 0 graph . -o out.dot
    dot -Tsvg out.dot | sed 's/ xmlns="[^"]*"//g' >out.svg
    is "count(//text[.='track \"</script>\\\"&\\\\N␁\"'])" 2
}

test_every_mark_is_in_a_picture_and_nothing_overlaps() {
    "$build/draw/inspect" "$root/graphs"
    for source in "$root"/tests/cases/language/{machines,flows,trees,parts}.{skill,xml} \
        "$root"/tests/cases/language/{talents,timeline-control,chinese-names}.skill "$root"/tests/cases/tables/growth.skill; do
        "$build/draw/inspect" "$source"
    done
}

test_a_whole_project_is_valid_in_both_forms() {
    exits 0 graph "$root/graphs" -o all.svg
    xmllint --noout all.svg
    lacks all.svg ' id='
    exits 0 graph "$root/graphs" -o again.svg
    cmp all.svg again.svg
    exits 0 graph "$root/graphs" -o all.dot
    dot -Tplain all.dot >plain 2>complaints
    has plain warden_phases
    lacks complaints Error
}

test_without_graphviz() {
    echo "$MACHINE" >game.skill
    local status=0
    PATH=/nowhere "$build/cantrip" graph . -o out.svg 2>err || status=$?
    [ $status = 1 ]
    has err 'cannot draw machine mood'
    has err 'install graphviz'
    has out.svg 'state mood.roaring: timeline'
    PATH=/nowhere "$build/cantrip" graph . -o out.dot
    has out.dot 'state charging'
}

test_one_bad_layout_spoils_no_other() {
    mkdir bin
    printf '#!/bin/sh\ncat >fed\n! grep -q cluster fed && exec "%s" "$@" fed\n' "$(command -v dot)" >bin/dot
    chmod +x bin/dot
    echo "$MACHINE; machine other { state only { } }" >game.skill
    PATH=$PWD/bin:$PATH exits 1 graph . -o out.svg
    has err 'cannot draw machine mood: Graphviz could not'
    has out.svg 'state only'
}

test_wrong_calls_write_nothing() {
    exits 1 graph . -o out.svg
    has err 'nothing to draw'
    echo 'skill firebolt { wait 1s }; unit imp' >game.skill
    exits 2 graph .
    exits 2 graph . -o out.png
    exits 2 graph . --only firebold -o out.svg
    has err firebolt
    exits 2 graph . --only imp -o out.svg
    has err 'no picture of its own'
    exits 1 graph . -o missing/out.svg
    echo 'skill bad { wait 3 }' >game.skill
    exits 1 graph . -o out.svg
    [ ! -e out.svg ]
    [ ! -e out.png ]
}

test_the_picture_in_the_readme_is_current() {
    awk '/^```/ && inside { exit } inside; /^```skill/ { inside = 1 }' "$root/README.md" >readme.skill
    PATH=/nowhere "$build/cantrip" graph readme.skill --only firebolt -o out.svg
    cmp out.svg "$root/docs/firebolt.svg" || { echo 'run: make picture' && false; }
}

run_test_functions set_up "$@"
