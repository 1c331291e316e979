#!/usr/bin/env bash
# Tests the reports of `cantrip test`, its watching, and stand-ins where tests/cases cannot reach them.
. tests/common.sh
root=$PWD

set_up() {
    mkdir src
    printf '%s\n' 'use std' 'fn double(n: num) -> num = 2 * n' 'test "doubles" { expect double(2) == 4 }' >src/a.skill
}

# ---- JUnit ----

# reads XPATH TEXT
reads() { diff <(echo "$2") - <<<"$(xmllint --xpath "string($1)" report.xml)"; }

test_junit_counts_and_places() {
    printf '%s\n' 'test "fails" {' '  expect double(2) < 3' '}' 'test "passes" { }' 'scenario "is left out" { }' >src/b.skill
    exits 1 test src --junit report.xml
    reads 'concat(/testsuites/@tests, /testsuites/@failures, /testsuites/@errors, count(//testsuite))' 3102
    reads 'concat(//testsuite[2]/@name, " ", //testsuite[2]/@tests, //testsuite[2]/@failures)' 'src/b.skill 21'
    reads 'concat(//testcase[@name="passes"]/@file, ":", //testcase[@name="passes"]/@line)' src/b.skill:4
    reads '//testcase[@name="fails"]/failure/@message' 'src/b.skill:2:10: error: at 0s, expected double(2) < 3'
    reads //failure "$(grep -A 2 ': error: ' out)"
}

test_junit_keeps_awkward_text_as_text() {
    printf '%s\n' 'test "<a b=\"c\">&amp; ]]> 火\t'\''\n." { expect "]]><" == "&" }' >'src/<&".skill'
    printf 'test "bell \a" { fail }\n' >$'src/\xff.skill' || printf 'test "bell \a" { fail }\n' >'src/?.skill'
    exits 1 test src --junit report.xml
    xmllint --noout report.xml
    reads '//testsuite[1]/@name' 'src/<&".skill'
    reads '//testsuite[1]/testcase/@name' $'<a b="c">&amp; ]]> 火\t\'\n.'
    reads 'contains(//testsuite[1]//failure, '\''"]]><" == "&"'\'')' true
    reads 'count(//testcase[@name="bell ?" and @file="src/?.skill"]/failure)' 1
}

test_junit_tells_of_a_project_that_does_not_compile() {
    exits 0 test src --junit report.xml
    echo 'skill nap { wait 3 }' >src/b.skill
    exits 1 test src --junit report.xml
    reads 'concat(/testsuites/@tests, /testsuites/@failures, /testsuites/@errors)' 101
    reads 'starts-with(//error/@message, "src/b.skill:1:18: error: expected a time")' true
}

test_junit_of_a_pack_and_of_no_tests() {
    exits 0 build src -o game.ctb
    exits 0 test game.ctb --junit report.xml
    reads 'concat(//testcase/@name, " ", //testcase/@file)' 'doubles game.ctb'
    echo 'use std' >src/a.skill
    exits 0 test src --junit report.xml
    reads /testsuites/@tests 0
}

test_reports_harm_no_source() {
    cp src/a.skill before
    exits 2 test src --junit src/a.skill
    exits 2 test src --lcov ./src/../src/a.skill
    exits 2 test src --junit both --lcov both
    cmp before src/a.skill
    exits 0 test src --junit src/report.xml
    exits 0 test src --junit src/report.xml
    exits 1 test src --junit missing/report.xml
    has err 'cannot write missing/report.xml'
}

# ---- Coverage ----

# counts LINE,COUNT...: these are all the lines of the tracefile.
counts() { diff <(printf 'DA:%s\n' "$@") <(grep ^DA: lcov.info); }

test_coverage_of_statements_and_clips() {
    cat >src/a.skill <<'END'
use std
unit hero { skills: jab, aura }
fn size(n: num) -> num {
  if n > 5 { return 2 }
  return 1
}
skill jab {
  timeline {
    0f..9f animation("jab")
    2f damage(caster, size(1))
    4f heal(caster, 1) when false
  }
}
skill aura {
  passive { modify speed += 1 }
}
skill unused {
  wait 1s
}
test "two jabs" {
  let me = spawn(hero)
  for round in 0..2 { cast(me, jab); wait 1s }
}
END
    exits 0 test src --coverage --lcov lcov.info
    # Each line has one node, but for line 4, which has two.
    counts 3,2 4,2 5,2 7,2 8,2 9,2 10,2 11,0 15,1 17,0 18,0
    diff <(printf '%s\n' TN: SF:src/a.skill LF:11 LH:8 end_of_record) <(grep -v ^DA: lcov.info)
    diff - out <<'END'
ok   two jabs
1 passed, 0 failed

File         Nodes       Lines       Never reached
src/a.skill   8/12  66%   8/11  72%  4:14, 11, 17-18
All           8/12  66%   8/11  72%
END
    mv lcov.info first.info
    exits 0 test src --lcov lcov.info --rollback --slice 7ms
    cmp first.info lcov.info
    lacks out Nodes
}

test_coverage_of_xml_leaves_out_the_tests() {
    rm src/a.skill
    cat >src/a.xml <<'END'
<cantrip>
  <use module="std"/>
  <fn name="weather" extern="true" returns="num"/>
  <action name="rest">
    <if that="weather() > 0">
      <wait for="1s"/>
      <else><wait for="2s"/></else>
    </if>
  </action>
  <test name="rests">
    <fn name="weather" returns="num" value="1"/>
    <rest/>
    <expect that="now == 1s"/>
  </test>
  <scenario name="is never played">
    <rest/>
  </scenario>
</cantrip>
END
    exits 0 test src --lcov lcov.info
    counts 4,1 5,1 6,1 7,0
}

test_coverage_of_graphs() {
    cat >src/a.skill <<'END'
use std
extern event knock(unit: unit)
extern event lever(strength: num)
machine door {
  state shut {
    on knock -> open
  }
  state open {
    on knock -> broken
  }
  state broken
}
behavior guard {
  selector {
    wait 1s when owner.hp > 0
    wait 2s
  }
}
graph gate {
  node pulled = on(lever)
  node choice = branch(pulled.strength > 5)
  node quick = delay(1s)
  node slow = delay(2s)
  pulled.then -> choice
  choice.then -> quick
  choice.otherwise -> slow
}
unit house { parts: door, guard }
test "all three" {
  let home = spawn(house)
  wait 100ms
  emit knock(home)
  emit lever(9)
  wait 100ms
}
END
    exits 0 test src --lcov lcov.info
    counts 4,1 5,1 6,1 8,1 9,0 11,0 13,1 14,1 15,1 16,0 19,1 20,1 21,1 22,1 23,0 28,1
}

test_coverage_runs_from_the_start_of_the_world_to_the_end_of_the_test() {
    cat >src/a.skill <<'END'
use std
fn first() -> num = 3
var ticks = first()
every 100ms { ticks += 1 }
test "passes" { wait 250ms }
test "fails" { wait 350ms; expect false }
END
    exits 1 test src --lcov lcov.info
    counts 2,2 3,2 4,5
}

test_coverage_of_the_roster() {
    exits 0 test "$root/graphs" --coverage
    grep -E '/pyromancer.skill +16/16 +100% +15/15 +100%$' out
    exits 0 build src -o game.ctb
    exits 2 test game.ctb --coverage
}

# ---- Watching ----

# next_round TEXT: waits for one more round, which must print TEXT.
next_round() {
    local tries
    rounds=$((rounds + 1))
    for ((tries = 0; tries < 1200; tries++)); do
        if awk -v round=$rounds '/^Watching/ { seen++ } END { exit seen < round }' log; then break; fi
        sleep 0.05
    done
    awk -v round=$rounds 'seen == round - 1; /^Watching/ { seen++ }' log >round
    has round "$1"
    has round Watching
}

start_watching() {
    : >log
    cantrip test "$@" --watch >log 2>&1 </dev/null &
    watcher=$! rounds=0
    trap 'kill "$watcher" 2>/dev/null' EXIT
}

# As editors do, so that no round sees half a file.
save() { echo "$2" >draft && mv draft "$1"; }

test_watch_follows_a_project() {
    start_watching src --junit src/report.xml
    next_round '1 passed, 0 failed'
    save src/b.skill 'test "new" { expect double(1) == 3 }'
    next_round '1 passed, 1 failed'
    save src/b.skill 'test "new" { expect double(1) == 2 }'
    next_round '2 passed, 0 failed'
    save src/b.skill 'test "new" { expect double(1 }'
    next_round 'src/b.skill:1:'
    has src/report.xml 'errors="1"'
    save src/b.skill 'units from "units.csv"; test "new" { expect spawn(imp).hp == 7 }'
    next_round units.csv
    save src/units.csv $'name,max_hp\nimp,7'
    next_round '2 passed, 0 failed'
    save src/units.csv $'name,max_hp\nimp,8'
    next_round '1 passed, 1 failed'
    mkdir deep
    save deep/c.skill 'test "deep" { }'
    mv deep src
    next_round '2 passed, 1 failed'
    touch src/notes.txt src/.b.skill.swp src/b.skill~
    sleep 0.4 # a round for those, or for its own report, would be taken for the next
    rm src/b.skill
    next_round '2 passed, 0 failed'
}

test_watch_starts_on_a_broken_file_and_outlasts_its_removal() {
    save a.skill 'test "a" {'
    start_watching a.skill
    next_round '1 error'
    rm a.skill
    next_round 'cannot read a.skill'
    save a.skill 'test "a" { }'
    next_round '1 passed, 0 failed'
}

test_watch_ends_at_an_interrupt_or_a_wrong_call() {
    cc -D_XOPEN_SOURCE=700 -D_DEFAULT_SOURCE -D_DARWIN_C_SOURCE "$root/tests/terminal/drive.c" -o drive
    ./drive '1 passed' 'Ctrl-C ends it' $'!\x03' -- cantrip test src --watch
    exits 2 test nowhere --watch
}

# ---- Stand-ins ----

test_stand_ins_are_in_packs_and_replays() {
    local cases=$root/tests/cases/language/stand-ins.skill
    exits 0 test "$cases"
    mv out from-source
    exits 0 build "$cases" --strip -o game.ctb
    exits 0 test game.ctb --rollback
    cmp from-source out
    exits 0 run "$cases" --only 'share the variables' --record fight.ctr
    exits 0 replay fight.ctr "$cases"
    has out 'the replay matches'
    sed 's/is_foggy = false/is_foggy = true/' "$cases" >changed.skill
    exits 1 replay fight.ctr changed.skill
}

run_test_functions set_up "$@"
