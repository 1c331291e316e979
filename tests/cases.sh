#!/bin/sh
# Runs the language cases: tests/cases.sh [FILE...], by default every file under tests/cases.
#
# Each file is one build, given to `cantrip test`. It must print no diagnostic and pass at least one test, unless its
# comments (// or <!-- -->) say otherwise:
#
#   error: COLUMN: TEXT     this line has that error, from the compiler or from a test that fails or faults
#   warning: COLUMN: TEXT   this line has that warning
#   error: NAME.csv:LINE:COLUMN: TEXT   a table has that error, or that warning; these come after the file's own
#   hint: TEXT              the diagnostic before it has that hint
#   left: TEXT, right: TEXT the sides of the failed `expect` before it
#   prints: TEXT            the next line of `cantrip run`; together they are all of it, apart from spacing
#
# Several may share a line. Those on a line of their own are about the last line of code above them.
# Every case must also give the same log in two sizes of slice, and the same results with --rollback.
set -u

cantrip=${BUILD:-build}/cantrip
scratch=$(mktemp -d) || exit 1
trap 'rm -rf "$scratch"' EXIT

# Prints the expectations of a case whose words match a pattern.
expectations() {
    awk -v words="$2" '
        BEGIN { opening = "(//|<!--) (error|warning|hint|left|right|prints): " }
        !/^[ \t]*(\/\/|<!--)/ { line = NR }
        {
            for (rest = $0; match(rest, opening);) {
                rest = substr(rest, RSTART)
                sub(/^[^ ]* /, "", rest)
                text = match(rest, opening) ? substr(rest, 1, RSTART - 1) : rest
                sub(/ *(-->)? *$/, "", text)
                if (text !~ "^(" words "): ") continue
                if (text ~ /^(error|warning): [0-9]+: /) text = line ": " text
                sub(/^prints: /, "", text)
                print text
            }
        }' "$1"
}

# Puts what `cantrip test` printed into the same form.
diagnostics() {
    sed -nE -e 's/^[^ ]*\/([^ /]*\.csv:[0-9]+:[0-9]+): (error|warning): /\2: \1: /p' -e t \
        -e 's/^[^ ]*:([0-9]+):([0-9]+): (error|warning): /\1: \3: \2: /p' \
        -e 's/^error: /1: error: 0: /p' -e 's/^ *(= )?(hint|left|right): /\2: /p' "$1"
}

squeeze() {
    sed -E -e 's/ +/ /g' -e 's/^ //' -e '/^$/d'
}

# Prints what is wrong with a case, and nothing if it passes.
problems() {
    "$cantrip" test "$1" >"$scratch/output" 2>&1
    status=$?
    expectations "$1" 'error|warning|hint|left|right' >"$scratch/expected"
    diagnostics "$scratch/output" | diff "$scratch/expected" -
    wanted=0
    grep -qE '^([0-9]*: )?error: ' "$scratch/expected" && wanted=1
    [ "$status" -eq "$wanted" ] || echo "exit status $status, not $wanted"
    [ "$status" -le 1 ] || cat "$scratch/output"
    grep -q '^[0-9]* passed, ' "$scratch/output" || return # it did not compile, so there is no fight
    "$cantrip" test "$1" --rollback 2>&1 | diff "$scratch/output" -
    "$cantrip" run "$1" >"$scratch/fight" 2>&1
    "$cantrip" run "$1" --slice 7ms 2>&1 | diff "$scratch/fight" -
    expectations "$1" prints | squeeze >"$scratch/log"
    if [ -s "$scratch/log" ]; then
        squeeze <"$scratch/fight" | diff "$scratch/log" -
    elif [ ! -s "$scratch/expected" ] && grep -q '^0 passed, 0 failed' "$scratch/output"; then
        echo "it has no test and expects nothing"
    fi
}

if [ "${1:-}" = --each ]; then
    shift
    for file; do
        found=$(problems "$file" </dev/null)
        if [ -z "$found" ]; then
            echo "ok  $file"
        else
            printf 'FAIL %s (< expected, > found)\n%s\n' "$file" "$found"
        fi
    done
    exit 0
fi

if [ $# -eq 0 ]; then
    find tests/cases -name '*.skill' -o -name '*.xml' | sort
else
    printf '%s\n' "$@"
fi >"$scratch/cases"

xargs -n 8 -P "${JOBS:-$(getconf _NPROCESSORS_ONLN)}" "$0" --each <"$scratch/cases" >"$scratch/results"
grep -v '^ok  ' "$scratch/results"
passed=$(grep -c '^ok  ' "$scratch/results")
failed=$(($(wc -l <"$scratch/cases") - passed))
echo "$passed passed, $failed failed"
[ "$failed" -eq 0 ] && [ "$passed" -gt 0 ]
