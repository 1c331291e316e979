#!/usr/bin/env bash
# Tests `frames` against timelines whose figures were worked out by hand.
. tests/common.sh
root=$PWD

set_up() { printf '%s\n' 'use std' 'tag special, super' 'buff glow { duration: 1s }' >common.skill; }

# gives SOURCE ROW...: these are all the rows of its CSV.
gives() {
    echo "$1" >game.skill
    exits 0 frames . --format csv
    diff <(printf '%s\n' skill,move,frame_rate,startup,active,recovery,total,commit,active_at,cancels,note "${@:2}") out
}

test_hitboxes_commit_and_cancels() {
    gives 'skill cut { timeline {
             0f..20f animation("cut"); 2f commit; 1f apply(caster, glow)
             5f..7f hitbox(sphere(2)); 7f..8f hitbox(sphere(3)); 10f..13f hitbox(sphere(2))
             5f..13f hit_damage(10); 5f..13f hit_stop(9f)
             5f..9f cancel_into(special, on_hit: true); 13f..18f cancel_into([special, super]) } }' \
        'cut,tapped,30,5,8,7,20,2,"5f..8f, 10f..13f","5f..9f into special on hit; 13f..18f into [special, super]",'
}

test_what_is_active_without_a_hitbox() {
    gives 'projectile dart { speed: 1; radius: 1; range: 5; on hit(foe) { damage(foe, 1) } }
           field fire { shape: sphere(2); duration: 2s; every 500ms { damage(caster, 1) } }
           unit imp
           skill a_blow { target: enemy; apply(caster, glow); wait 3f; damage(target, 500); wait 2f; damage(target, 1); wait 1f }
           skill b_heal { target: self; wait 250ms; heal(caster, 4) }
           skill c_buff { target: ally; range: 0.1; wait 3f; apply(target, glow); wait 1f }
           skill d_shot { target: direction; wait 4f; launch(dart); wait 2f }
           skill e_field { target: point; wait 2f; place(fire, at: point) }
           skill f_summon { wait 6f; spawn(imp) }
           skill g_nothing { wait 5f; commit; wait 1f }' \
        'a_blow,tapped,30,3,2,1,6,0,"3f, 5f",,' b_heal,tapped,30,7.5,0,0,7.5,0,7.5f,, c_buff,tapped,30,3,0,1,4,0,3f,, \
        d_shot,tapped,30,4,0,2,6,0,4f,, e_field,tapped,30,2,0,0,2,0,2f,, f_summon,tapped,30,6,0,0,6,0,6f,, \
        g_nothing,tapped,30,,,,6,5,,,
}

test_a_blow_can_land_after_the_release() {
    gives 'skill bolt { target: enemy; cost mana: 30; cost hp: 5000
             timeline { 8f commit; 12f release; 20f damage(target, 40) } }' bolt,tapped,30,20,0,0,12,8,20f,,
}

test_frames_are_those_of_the_timeline() {
    gives 'frame_rate: 20
           timeline fast { frame_rate: 60; 0f..12f animation("jab"); 3f..5f hitbox(sphere(1)) }
           skill jab { fast() }
           skill slow { timeline { speed: 0.5; 0f..10f animation("slow"); 2f..3f hitbox(sphere(1)) } }
           skill waits { wait 1s; damage(caster, 1) }' \
        jab,tapped,60,3,2,7,12,0,3f..5f,, slow,tapped,20,4,2,14,20,0,4f..6f,, waits,tapped,20,20,0,0,20,0,20f,,
}

test_a_held_button_has_a_row_where_it_matters() {
    gives 'skill beam { target: enemy; every 10f { damage(target, 1) }; hold_charge(35f) }
           skill punch { timeline { 0f..10f animation("p"); 2f hold hold_charge(limit: 1s); 4f..6f hitbox(sphere(1)) } }
           skill spin { timeline { loop: true; 0f..10f animation("s"); 2f..4f hitbox(sphere(1)) } }' \
        beam,tapped,30,,,,0,0,,, 'beam,held,30,10,20,5,35,0,"10f, 20f, 30f",,' \
        punch,tapped,30,4,2,4,10,0,4f..6f,, punch,held,30,34,2,4,40,0,34f..36f,, \
        'spin,tapped,30,2,2,6,10,0,2f..4f,,it goes on while held'
}

test_each_part_of_a_combo_has_a_row() {
    gives 'timeline swing(name: string, at: time) { 0f..10f animation(name); (at)..(at + 2f) hitbox(sphere(1)) }
           skill looped { sequence loop { swing("a", 2f); swing("b", 5f) } }
           skill stepped { cooldown: 9s; keep step = 0; step = 1 - step
             if step == 1 { swing("c", 1f) } else {
               timeline { frame_rate: 60; 3f commit; 7f damage(caster, 1); 9f release } } }' \
        'looped,tapped,30,2,2,6,10,0,2f..4f,,it goes on while held' \
        'looped,"swing(""a"", 2f)",30,2,2,6,10,,2f..4f,,' 'looped,"swing(""b"", 5f)",30,5,2,3,10,,5f..7f,,' \
        stepped,tapped,30,1,2,7,10,10,1f..3f,, 'stepped,"swing(""c"", 1f)",30,1,2,7,10,10,1f..3f,,' \
        'stepped,line 5,60,7,0,2,9,3,7f,,'
}

test_what_cannot_be_measured_says_why() {
    gives 'extern fn can_see() -> bool
state dazed { blocks: skills }
unit statue { states: dazed; skills: frozen }
skill frozen { wait 1f }
skill aura { param power = 2; passive { modify speed += power } }
skill endless { with hitbox(sphere(1)); wait forever }
skill look { wait 1f; check can_see() }
skill broken { var zero = 0; wait 2f; damage(caster, 1 / zero) }' \
        'frozen,tapped,30,,,,,,,,it cannot be cast: blocked' aura,passive,,,,,,,,, \
        'endless,tapped,30,0,,,,0,0f..,,it has not ended after 60s' 'look,tapped,30,,,,1,0,,,it fails against a dummy' \
        'broken,tapped,30,,,,2,0,,,./game.skill:8:54: a number is not finite: look for a division by zero'
}

test_nothing_else_in_the_project_gets_in_the_way() {
    gives 'extern action walk(to: vec)
           unit meddler { every 1f { for foe in enemies_within(100) { stop(foe) } } }
           unit restless { skills: slam; every 2f { stop(owner) } }
           trigger arena { spawn(meddler, team: 2); on died { spawn(meddler) } }
           every 1f { spawn(meddler, team: 2) }
           skill slam { walk(caster); wait 5f; damage(caster, 1) }' slam,tapped,30,5,0,0,5,0,5f,,
}

test_level_only_and_xml() {
    echo '<cantrip><skill name="火球"><cost pool="mana" amount="9"/><wait for="levels(10f, 6f)"/>
          <heal target="caster" amount="1"/></skill><skill name="other"><wait for="1f"/></skill></cantrip>' >fire.xml
    exits 0 frames . --level 2 --only 火
    diff - out <<'END'
Skill  Start-up  Active  Recovery  Total  Commit  Active at
火球          6       0         0      6       0  6f

In frames, at 30 a second.
END
}

test_a_path_that_looks_like_a_formula_stays_text() {
    echo 'use std; skill broken { var zero = 0; damage(caster, 1 / zero) }' >'=cmd.skill'
    exits 0 frames '=cmd.skill' --format csv
    has out ",'=cmd.skill:1:"
}

test_wrong_calls() {
    exits 1 frames .
    has err 'there is no skill to measure'
    echo 'skill nap { wait 1s }' >game.skill
    exits 2 frames . --only nip
    exits 2 frames . --level 0
    exits 2 frames . --format json
    exits 0 build . -o game.ctb
    exits 2 frames game.ctb
    echo 'skill nap { wait 1 }' >game.skill
    exits 1 frames .
    has err 'game.skill:1:18: error'
}

test_the_roster_agrees_with_its_comments() {
    exits 0 frames "$root/graphs" --format csv
    has out 'quick_jab,tapped,60,3,2,7,12,0,3f..5f,3f..9f into special_move on hit,'
    has out 'siphon,held,30,15,75,0,90,0,'
    lacks out 'it cannot be cast'
    lacks out 'it fails'
}

run_test_functions set_up "$@"
