#!/usr/bin/env bash
# What `cantrip view` writes. tests/page/ opens it in a browser.
. tests/common.sh
root=$PWD

set_up() {
    mkdir src
    cat >src/a.skill <<'END'
use std
unit archer { skills: shoot }
unit deer { max_hp: 50 }
projectile arrow { speed: 10; range: 30; shape: sphere(0.25); on hit(foe) { damage(foe, 12.5) } }
/// Looses an arrow.
skill shoot {
  target: direction
  timeline {
    0f..6f hitbox(oriented_box(vec(1, 1, 4), at: vec(0, 0, 2)))
    6f launch(arrow)
  }
}
scenario "hunt" {
  let hero = spawn(archer, team: 1)
  spawn(deer, team: 2, at: vec(10.25, 0, 0))
  cast(hero, shoot, along: vec(1, 0, 0))
  wait 2s
}
END
}

# data ID: the JSON of one element of out.html, kept in `data`.
data() { sed -n "s|^<script type=\"application/json\" id=\"$1\">\\(.*\\)</script>\$|\\1|p" out.html >data; }

test_a_fight_is_written_as_the_vm_played_it() {
    exits 0 view src -o out.html
    data fight-0
    has data '"pose":[0,10.25,0,0,0,60,10.25,0,0,0],"state":[0,50,50,2,1,35,50,50,2,1,36,37.5,50,2,1,60,37.5,50,2,1],"name":"deer"'
    has data '"role":"hitbox","form":"rectangle","unit":0,"name":"skill shoot","from":0,"to":6,"track":[0,2,0,90,1,4,5,2,0,90,1,4]'
    has data '"name":"projectile arrow","from":6,"to":36,"track":[6,0,0,0,0.25,0,35,9.667,0,0,0.25,0]'
    has data '"At 1.2s, deer took 12.5 damage from archer"'
    data project
    has data '{"name":"hunt","seconds":2,"failure":null}'
    grep -qE '"name":"shoot","word":"skill","head":"skill shoot","doc":"Looses an arrow.","place":"0:6:1","lastLine":12,"pictures":\[[0-9,]+\],"usedBy":\[\[0,"0:2:23"\],\[4,"0:16:14"\]\]' data
    has data '"watch":null'
    mv out.html first.html
    exits 0 view src -o out.html
    cmp first.html out.html
}

test_what_is_tilted_or_takes_no_time_is_still_seen() {
    cat >src/a.skill <<'END'
use std
attribute points = 0
unit hero { skills: burst; talents: lore; on enter { owner.points = 3 } }
unit imp
talents lore { points: points; talent wit { } }
projectile ray { path: instant; range: 8; radius: 0.5 }
field blast { shape: sphere(2); pulse 0s { log("bang") } }
skill burst {
  target: direction
  launch(ray); place(blast, at: vec(3, 0, 0))
  timeline { 0f..2f hitbox(sector(4, 120, height: 0.2, rotation: angles(0, 0, 90))); 1f hitbox(sphere(7)) }
}
scenario "brief" {
  let first = spawn(hero)
  let servant = summon(imp, vec(9, 0, 9), master: first)
  cast(first, burst, along: vec(0, 0, 1))
  wait 1s
  kill(servant, first)
  despawn(spawn(imp, team: 3))
  wait 1s
}
END
    exits 0 view src -o out.html
    data fight-0
    has data '"form":"capsule","unit":0,"name":"projectile ray","from":0,"to":1,"track":[0,0,4,0,0.5,8]'
    has data '"name":"field blast","from":0,"to":1,"track":[0,3,0,0,2,0]'
    has data '"form":"rectangle","unit":0,"name":"skill burst","from":0,"to":2,"track":[0,0,2,0,0.2,4,'
    has data '"from":1,"to":2,"track":[1,0,0,0,7,0]'
    has data '29,100,100,0,1,30,0,100,0,0],"name":"imp"'
    has data '"from":30,"to":31,"pose":[30,0,0,0,0],"state":[30,100,100,3,'
    data project
    has data '"points":[3]'
}

test_fights_that_fail_or_never_end_are_shown_so() {
    printf '%s\n' 'test "wrong" { wait 1s; expect 1 == 2 }' 'test "faults" { spawn(deer).hp = 0 / 0 }' \
        'scenario "endless" { wait forever }' >src/b.skill
    exits 0 view src -o out.html --limit 3s
    data project
    has data '"seconds":1,"failure":"src/b.skill:1:32: at 1s, expected 1 == 2'
    has data 'at 0s, a number is not finite'
    has data '"seconds":3,"failure":"it had not ended after 3s'
}

test_text_stays_text() {
    mv src '<b>&'
    printf '%s\n' '/// </script><!-- <SCRIPT>' 'test "</script>" { log("</ScRiPt>") }' >'<b>&/<i>.skill'
    exits 0 view '<b>&' -o out.html
    has out.html '<title>&lt;b'
    [ "$(grep -oi '</script' out.html | wc -l)" = "$(grep -oi '<script' out.html | wc -l)" ]
    data project
    lacks data '<!--'
    has data '\u003c/script>'
}

test_a_failure_leaves_the_old_page() {
    echo old >out.html
    exits 2 view src
    exits 2 view src -o src/a.skill
    exits 2 view src -o out.html --limit soon
    exits 1 view src -o no/such/out.html
    echo 'skill {' >src/b.skill
    exits 1 view src -o out.html
    has err 'src/b.skill:1:'
    ends_with out.html old
}

test_without_graphviz_all_else_works() {
    echo 'machine mood { state calm { wait 1s; -> wild }; state wild { -> calm when false } }' >src/b.skill
    PATH=$build "$build/cantrip" view src -o out.html 2>err
    has err Graphviz
    data project
    grep -q '"kind":"timeline"[^}]*"problem":null' data
    grep -q '"kind":"machine"[^}]*"problem":"[^}]*Graphviz' data
}

drive() {
    cc -D_XOPEN_SOURCE=700 -D_DEFAULT_SOURCE -D_DARWIN_C_SOURCE "$root/tests/terminal/drive.c" -o drive
    ./drive "$@" >out || { cat out && false; }
}

test_it_shows_progress_on_a_terminal() {
    echo 'scenario "endless" { wait forever }' >src/b.skill
    drive '[' '/' 's left' $'!\x03' -- sh -c 'trap : INT; cantrip view src -o out.html --limit 9000000s; true'
    [ ! -e out.html ]
}

test_a_watch_that_ends_leaves_a_page_that_asks_for_nothing() {
    drive 'Wrote out.html' 'Ctrl-C ends it' $'!\x03' -- cantrip view src -o out.html --watch
    [ ! -e out.html.status.js ]
    data project
    has data '"watch":null}'
}

run_test_functions set_up "$@"
