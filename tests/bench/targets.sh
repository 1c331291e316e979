#!/usr/bin/env bash
# Usage: [RUNS=5] [SIZE=standard|small] tests/bench/targets.sh size|growth|frames|threads|buffs...
# Prints the figures that have a target and need no peer. docs/performance.md gives the method of each.
. tests/common.sh
. tests/bench/figures.sh
measures=$build/measures
shrink=$([ "$size" = small ] && echo 10 || echo 1)

has_valgrind() { command -v valgrind >/dev/null || ! echo "Leaving out the counts of instructions: valgrind is not installed."; }

# instructions FUNCTION COMMAND...: how many thousands run inside a function and all that it calls.
instructions() {
    valgrind -q --tool=callgrind --toggle-collect="$1" --callgrind-out-file="$work/counts" "${@:2}" >/dev/null &&
        awk '$1 == "summary:" && $2 > 0 { printf "%.0f\n", $2 / 1000; found = 1 } END { exit !found }' "$work/counts"
}

code_of() {
    size -A "$measures/$1" | awk '$1 ~ /^(\.|__)text/ { sum += $2 } END { printf "%.1f", sum / 1024; exit !sum }' ||
        stop 1 "cannot read $1"
}

measure_size() {
    local code linked whole
    printf '\nThe VM at -Os, on %s\n' "$(uname -m)"
    { code=$(code_of small_vm.o) && linked=$(code_of small_melee); } || exit
    whole=$(size "$measures/small_vm.o" | awk 'NR == 2 { printf "%.1f", ($1 + $2) / 1024 }')
    judge "machine code" "$code" KiB 160 "$whole KiB with its constants and tables for unwinding"
    judge "what melee links of it" "$linked" KiB 160 "with its host, and with unused functions left out"
}

# grow PROGRAM UNITS FRAMES: leaves the larger count in `many`.
grow() {
    local few
    { few=$(instructions ct_advance "$1" "$2" "$3") && many=$(instructions ct_advance "$1" $((10 * $2)) "$3"); } ||
        stop 1 "cannot count the instructions of ${1##*/}"
    judge_ratio "${1##*/}, from $2" "$many" "$few" thousand 13
}

measure_growth() {
    local units=1000 many alone
    printf '\nInstructions inside ct_advance, for ten times the units. In volley that is ten times the projectiles too\n'
    has_valgrind || return 0
    grow "$build/bench/melee" $units 300
    alone=$(instructions ct_advance "$build/bench/melee" $units 600) || stop 1 "cannot count the instructions of melee"
    grow "$build/bench/storm" $units 180
    grow "$build/bench/think" $units 60
    grow "$build/bench/formula" $units 60
    grow "$measures/volley" $units 120
    grow "$build/bench/idle" $((10 * units)) 600
    judge_ratio "with $((99 * units)) idle units" "$many" "$alone" "thousand for the $units fighters alone" 1.01
}

measure_frames() {
    local units frames checksum ours mean slow worst
    read -r units frames checksum < <(row_of tests/bench/checksums melee "$size")
    printf '\nThe frames of melee, each at its median of three runs\n'
    read -r ours mean slow worst < <("$measures/frames" "$units" "$frames") || stop 1 "frames failed"
    [ "$ours" = "$checksum" ] || stop 1 "frames should give $checksum, not $ours"
    judge_ratio "99th percentile" "$slow" "$mean" "us on average. The worst takes $worst" 3
}

measure_threads() {
    local run way wall cpu checksum first=''
    printf '\nTwo worlds of melee that share a pack on two threads, over two processes: medians of %d runs\n' $((2 * runs - 1))
    for ((run = 1; run < 2 * runs; run++)); do
        for way in threads processes; do
            read -r checksum wall cpu < <("$measures/threads" $way 1000 $((6000 / shrink))) || stop 1 "$way failed"
            [ "$checksum" = "${first:=$checksum}" ] || stop 1 "$way gave the checksum $checksum, not $first"
            echo "$wall" >>"$work/$way.wall"
            echo "$cpu" >>"$work/$way.cpu"
        done
    done
    judge_ratio "by the clock" "$(median "$work/threads.wall")" "$(median "$work/processes.wall")" ms 1.05
    judge_ratio "in CPU time" "$(median "$work/threads.cpu")" "$(median "$work/processes.cpu")" ms 1.05
}

# Buff N is of design N mod 10, with numbers of its own.
write_buffs() {
    awk -v kinds="$1" 'BEGIN {
        print "use std\nattribute armour = 10\nattribute attack = 10\nunit dummy"
        print "state slowed\nstate warded\nstate stunned { blocks: skills }\nrelations { warded rejects stunned }"
        design[0] = "modify armour += @"
        design[1] = "modify attack increase @%; modify speed += 1"
        design[2] = "every 1s { damage(owner, @) }"
        design[3] = "max_stacks: 5; every 500ms { heal(owner, stacks * @) }"
        design[4] = "states: slowed; modify speed *= 1 / @"
        design[5] = "states: stunned"
        design[6] = "on taking_damage(hit) { hit.amount -= @ }"
        design[7] = "var left = @; on took_damage(hit) { left -= hit.amount; remove(self) when left <= 0 }"
        design[8] = "with effect(\"glow\", scale: @)"
        design[9] = "instances: per_source; on apply { restore(owner, mana, @) }"
        for (kind = 0; kind < kinds; kind++) {
            body = design[kind % 10]
            gsub(/@/, kind + 2, body)
            printf "buff kind_%d { duration: %ds; %s }\n", kind, 5 + kind % 10, body
        }
    }' >"$work/$1.skill" && cantrip build "$work/$1.skill" -o "$work/$1.ctb"
}

measure_buffs() {
    local kinds=$((10000 / shrink)) run used few many
    printf '\nApplying a buff with %d kinds in the pack, over the same with 10\n' $kinds
    { write_buffs 10 && write_buffs $kinds; } || stop 1 "cannot compile the buffs"
    for ((run = 0; run < runs; run++)); do
        "$measures/buffs" "$work/10.ctb" 10 200 >>"$work/few" || stop 1 "buffs failed"
        for used in 10 $kinds; do
            "$measures/buffs" "$work/$kinds.ctb" "$used" 200 >>"$work/many.$used" || stop 1 "buffs failed"
        done
    done
    for used in 10 $kinds; do
        judge_ratio "$used in use, time" "$(median "$work/many.$used")" "$(median "$work/few")" ns 1.1
    done
    has_valgrind || return 0
    few=$(instructions ct_apply "$measures/buffs" "$work/10.ctb" 10 20) || stop 1 "buffs failed"
    for used in 10 $kinds; do
        many=$(instructions ct_apply "$measures/buffs" "$work/$kinds.ctb" "$used" 20) || stop 1 "buffs failed"
        judge_ratio "$used in use, instructions" "$many" "$few" thousand 1.01
    done
}

(($#)) || stop 2 "name a part: size, growth, frames, threads or buffs"
for part; do
    [ "$(type -t "measure_$part")" = function ] || stop 2 "the parts are size, growth, frames, threads and buffs, not \`$part\`"
done
for part; do
    "measure_$part"
done
