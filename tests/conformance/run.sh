#!/usr/bin/env bash
# Usage: tests/conformance/run.sh SHARED
# Checks the build against the reference material: its examples as written and in the other notation, its benchmarks'
# checksums, the figures of its talent trees, and the import of its behaviour trees.
shared=${1:-}
if [ ! -d "$shared/examples" ] || [ ! -f "$shared/bench/README.md" ] || [ ! -d "$shared/real/talents" ]; then
    echo "The reference material is not in \`$shared\`. Name its folder: make conformance SHARED=FOLDER" >&2
    exit 2
fi
. tests/common.sh
. tests/suites.sh

passes_its_tests() {
    local output status=0
    output=$(cantrip test "$1") || status=$?
    echo "$output"
    [ "$status" = 0 ] && grep -q '^[1-9][0-9]* passed, 0 failed$' <<<"$output"
}

# The figures go to descriptor 3, so that they are shown even when they are right.
measure_talents() {
    tests/conformance/convert.sh "$shared/real/talents" "$work" || return
    cantrip build "$work/wow.skill" -o "$work/wow.ctb" || return
    cantrip check "$work/poe.skill" || return # only without the probes must every node be reached from a class
    cantrip build "$work/poe.skill" "$work/probes.skill" -o "$work/poe.ctb" || return
    "$build/conformance/talents" "$shared/real/talents" "$work/wow.ctb" "$work/poe.ctb" >&3
}

# A tree with a node that only its own project defines must be refused by name and line, and go through once that node
# has a stand-in.
imports() {
    local sources=(graphs/trees/nav2.skill) stand_ins=tests/conformance/stand_ins.skill
    if grep -qE '<(Decorator ID=")?(GoalUpdater|TickAfterTimeout|WaitForEvent)' "$1" && grep -q '<BehaviorTree' "$1"; then
        ! cantrip import "$1" "${sources[@]}" -o "$work/tree.skill" 2>"$work/refusal" || return
        grep -m 1 '^[^ ]*:[0-9]*:[0-9]*: error: unknown decorator' "$work/refusal" | sed 's/^/refused, as expected: /' >&3
        grep -q ': error: unknown decorator' "$work/refusal" || return
        sources+=("$stand_ins")
    fi
    cantrip import "$1" "${sources[@]}" -o "$work/tree.skill" && cantrip check "$work/tree.skill" "${sources[@]}"
}

suite tests/round_trip.sh "$shared/examples"
trees=$(find "$shared/real/btcpp" -name '*.xml' | sort)
[ -n "$trees" ] || verdict "there is no tree in $shared/real/btcpp" false
while IFS= read -r tree; do
    verdict "$tree" imports "$tree" 3>&1
done <<<"$trees"
for example in "$shared"/examples/*; do
    verdict "$example" passes_its_tests "$example"
done
[ -n "$(workloads)" ] || verdict "there is no benchmark in $build/bench" false
for workload in $(workloads); do
    for size in small standard; do
        verdict "$workload at the $size size" gives_checksum "$shared/bench/README.md" "$workload" $size
    done
done
verdict "the talent trees" measure_talents 3>&1
collect_suites
total
