# shellcheck shell=bash
# Runs programs of many tests side by side, and adds up their counts. It follows tests/common.sh.
# shellcheck disable=SC2154 # work is set there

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
