#!/usr/bin/env bash
# Runs every test that needs nothing outside the repository. `make test` builds the programs first.
. tests/common.sh

# Puts the count that a program ends with, in our form or in cmocka's, as "PASSED FAILED".
counts_in() {
    awk '/^\[ +OK \]/ { passed++ }
         /^\[ +FAILED +\] .*[0-9]+ test\(s\)/ { for (i = 2; i <= NF; i++) if ($i ~ /^test\(s\)/) failed += $(i - 1) }
         /^[0-9]+ passed, [0-9]+ failed$/ { passed = $1; failed = $3 }
         END { print passed + 0, failed + 0 }' "$1"
}

# suite COMMAND...: starts a program that runs many tests, once a core is free.
# PATIENCE, in seconds, is only there to end a hang, and leaves room for sanitizers on a slow machine.
suites=()
suite() {
    local output=$work/suite${#suites[@]}
    suites+=("$*")
    while (($(jobs -pr | wc -l) >= ${JOBS:-$(getconf _NPROCESSORS_ONLN)})); do sleep 0.05; done
    {
        timeout "${PATIENCE:-600}" "$@" >"$output" 2>&1 </dev/null
        echo $? >"$output.status"
    } &
}

# Adds their counts. A crash, a hang or running no test fails too.
collect_suites() {
    local i status good bad
    wait
    for i in "${!suites[@]}"; do
        read -r status <"$work/suite$i.status"
        read -r good bad < <(counts_in "$work/suite$i")
        if ((!bad && (status || !good))); then bad=1; fi
        passed=$((passed + good)) failed=$((failed + bad))
        ((bad)) || continue
        echo "FAIL ${suites[i]} (exit status $status)"
        grep -avE '^(ok  |\[ +OK \]|[0-9]+ passed, [0-9]+ failed$)' "$work/suite$i" |
            awk '/^\[ RUN / { running = $0; next } running { print running; running = "" } 1; END { if (running) print running }'
    done
}

game_loop_plays_to_the_end() {
    "$build/examples/game_loop" "$build/packs/roster.ctb" >"$work/fight" || return
    tail -n 5 "$work/fight"
    grep -q ' play .* ms in$' "$work/fight" && tail -n 1 "$work/fight" | grep -qE '^the (knight|ogre) wins$'
}

peers_agree_after_rollbacks() {
    "$build/examples/rollback" "$build/packs/roster.ctb" >"$work/peers" || return
    cat "$work/peers"
    [ "$(grep -cE ' [1-9][0-9]+ rollbacks; .* taken back, and [1-9]' "$work/peers")" = 2 ] &&
        grep -qE " [1-9][0-9]* of them taken back" "$work/peers" &&
        grep -qE '^the peers agree, and were left with ([0-9]+) and \1 clips$' "$work/peers"
}

allocations() { REPORT_ALLOCATIONS=1 "$build/bench/$1" "$2" "$3" | grep -E '^allocations=[0-9]+ last_frame=[0-9]+$'; }

stops_allocating() {
    local units frames short long
    read -r units frames _ < <(row_of tests/bench/checksums "$1" small)
    short=$(allocations "$1" "$units" "$frames") && long=$(allocations "$1" "$units" $((5 * frames))) || return
    printf '%s frames: %s\n' "$frames" "$short" $((5 * frames)) "$long"
    [ "$short" = "$long" ]
}

bake_says_what_to_install() {
    local status=0 alone=$work/alone
    mkdir "$alone" && cp "$build/cantrip" "$alone" || return
    PATH=$alone cantrip bake graphs/models/swordsman.gltf -o "$alone/out.skill" 2>"$alone/err" || status=$?
    cat "$alone/err"
    [ $status = 1 ] && grep -q 'make bake.*Assimp' "$alone/err" && [ ! -e "$alone/out.skill" ] &&
        PATH=$alone cantrip bake --help >"$alone/help" && grep -q '^Usage: cantrip bake MODEL' "$alone/help"
}

bake_refuses_wrong_calls() {
    local model=graphs/models/swordsman.gltf out="-o $work/out.skill" call status
    for call in "$model" "$out" "$model $model $out" "missing.fbx $out" "Makefile $out" "$model -o $work/out.gltf" \
        "$model $out --scale 0" "$model $out --scale 2x" "$model $out --motions-only" "$model $out --strip"; do
        status=0
        # shellcheck disable=SC2086 # a list of words
        cantrip bake $call || status=$?
        [ $status = 2 ] || { echo "cantrip bake $call: exit status $status" && return 1; }
    done
}

for source in tests/suites/*_test.c; do
    suite "$build/tests/$(basename "$source" .c)"
done
suite tests/cases.sh
suite cantrip test graphs
suite cantrip test graphs --rollback
suite tests/docs.sh
for script in tests/commands/*.sh; do
    suite "$script"
done
verdict "bake says what to install" bake_says_what_to_install
verdict "bake refuses wrong calls" bake_refuses_wrong_calls
if pkg-config --exists assimp; then
    suite tests/bake.sh
else
    echo "The tests of cantrip-bake were left out: they need Assimp, which \`make bake\` installs."
fi
if pkg-config --exists libenet; then
    suite tests/enet.sh
else
    echo "The test over ENet was left out: it needs ENet, which \`scripts/dependencies.sh install net\` installs."
fi
verdict "the game loop plays a fight" game_loop_plays_to_the_end
verdict "two peers agree after their rollbacks" peers_agree_after_rollbacks
verdict "vm/cantrip.h compiles as C++" cxx -fsyntax-only vm/cantrip.h
for workload in $(workloads); do
    verdict "$workload gives its checksum" gives_checksum tests/bench/checksums "$workload" small
done
for workload in melee idle; do
    verdict "$workload stops allocating" stops_allocating "$workload"
done
collect_suites
total
