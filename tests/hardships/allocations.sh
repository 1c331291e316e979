#!/usr/bin/env bash
# Fails each allocation of a command in turn. It must do all as usual, or else say why not and spoil no file.
# To save time, a place that allocates often fails only its first few times and then now and again, unless
# EVERY_ALLOCATION=1 is set.
. tests/hardships/common.sh

survives() {
    local turn now said printed refusals=0
    rehearse "$@"
    for ((turn = 1; ; turn++)); do
        spoiled SPOILED_ALLOCATION=$turn -- "$@"
        [ -n "$call" ] || break
        now=$(state)
        IFS= read -r -d '' said <err || IFS= read -r -d '' printed <out || true
        said+=$printed # a test's failure goes to standard output
        if ((status == 1)) && [[ $said == *'out of memory'* || $said == *'Cannot allocate memory'* ]]; then
            refusals=$((refusals + 1))
            is_whole "$now"
        elif ((status != right_status)) || [ "$now" != "$after" ] || ! cmp -s out right.out || ! cmp -s err right.err; then
            echo "allocation $turn: exit status $status" && head -c 1000 err out && false
        fi
        [ "$now" = "$before" ] || restore
    done
    ((refusals > 10))
}

test_build() {
    echo old >project/game.ctb
    survives build . -o game.ctb --header game.h --depfile game.d
    ((right_status == 0))
}

test_check() {
    printf 'name,max_hp\nchevalié,seven\n' >project/units.csv
    survives check . --format json
    has right.out '"cell"'
}

test_fmt() {
    survives fmt .
    [ "$(wc -l <right.out)" = 3 ]
}

test_convert() {
    survives convert more/b.xml more/b.xml -o b.skill
    ((right_status == 0))
}

test_import() {
    tree '<Sequence><ＯpenDoor/><SubTree ID="Other"/></Sequence>' '<include path="more/other.xml"/>' >project/tree.xml
    tree '<Script code="a := 1"/>' | sed s/Main/Other/ >project/more/other.xml
    survives import tree.xml -o tree.skill
    ((right_status == 0))
}

test_test() {
    survives test . --lcov lines.info
    has right.out '1 passed'
}

run_sabotage "$@"
