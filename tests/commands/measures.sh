#!/usr/bin/env bash
# Tests that the measures of `make bench` do their work, and judge rightly. No time is compared with anything.
. tests/common.sh
. tests/bench/figures.sh
root=$PWD

measure() { (cd "$root" && BUILD=$build RUNS=1 SIZE=small tests/bench/targets.sh "$@") >out 2>err; }

test_a_figure_is_held_against_its_target() {
    judge_ratio even 130 10 ms 13 >out
    grep -qE '^even +13.000 times +target at most 13 +met +130 over 10 ms$' out
    judge_ratio over 1000 10 ms 13 >out
    grep -qE '^over +100.000 times +target at most 13 +MISSED ' out
    judge large 1000.5 KiB 160 >out
    has out MISSED
}

test_frames_and_threads_play_the_fight_of_melee() {
    measure frames threads
    [ "$(grep -cE ' times +target at most [0-9.]+ +(met|MISSED) ' out)" = 3 ]
    read -r units frames checksum < <(row_of "$root/tests/bench/checksums" melee small)
    for way in threads processes; do
        "$build/measures/threads" $way "$units" "$frames" | grep -q "^$checksum "
    done
}

test_volley_keeps_its_projectiles_in_step_with_its_units() {
    "$build/measures/volley" 1000 60 >out
    grep -qE '^launched=2000 flying=1[0-9]{3} damage=[1-9][0-9]{4}$' out
}

test_an_unknown_part_is_named() {
    measure frames speed && false
    has err "not \`speed\`"
    [ ! -s out ]
}

run_test_functions true "$@"
