#!/usr/bin/env bash
# A full disk, and then a signal, at each write, fsync, close and rename of a command in turn. Nothing may be lost.
. tests/hardships/common.sh

# at_each_call SIGNAL JUDGE ARGUMENT...: the signal is 0 for a full disk.
at_each_call() {
    local signal=$1 judge=$2 turn calls=
    shift 2
    for ((turn = 1; ; turn++)); do
        spoiled SPOILED_WRITING=$turn SPOILING_SIGNAL="$signal" -- "$@"
        [ -n "$call" ] || break
        echo "signal $signal at call $turn, a $call: exit status $status"
        now=$(state) calls+="$call "
        ((status == (signal ? 128 + signal : 1)))
        ((signal)) || grep -q '^cantrip: error: cannot write .*: No space left on device$' err
        if ((signal == 9)); then # only this leaves a draft, which the next run must not mind
            now=$(grep -v '/\.cantrip-.*\.draft$' <<<"$now")
            spoiled NOTHING=1 -- "$@"
            [ "$(state | grep -v '/\.cantrip-.*\.draft$')" = "$after" ]
        fi
        is_whole "$now"
        "$judge" "$signal" "$calls"
        restore
    done
    [[ $calls == 'write write fsync close '*'rename ' ]]
    restore
}

loses_nothing() {
    local signal
    rehearse "${@:2}"
    ((right_status == 0))
    [ "$before" != "$after" ]
    for signal in 0 "$(kill -l INT)" "$(kill -l TERM)" "$(kill -l KILL)"; do at_each_call "$signal" "$@"; done
}

# The outputs change together, unless a rename itself is stopped. The pack comes last, so Make then builds again.
outputs_agree() {
    if [[ $2 != *'rename rename'* ]] && (($1 == 0 || $1 == 9)); then
        [ "$now" = "$before" ]
    elif (($1 == 0 || $1 == 9)); then
        [ "$(grep game.ctb <<<"$now")" = "$(grep game.ctb <<<"$before")" ]
    else
        [ "$now" = "$after" ]
    fi
}

test_build_over_old_outputs() {
    echo old | tee project/game.{ctb,h,d} >/dev/null
    loses_nothing outputs_agree build . -o game.ctb --header game.h --depfile game.d
}

test_first_build() { loses_nothing outputs_agree build . -o game.ctb; }

test_fmt() { loses_nothing true fmt .; }

test_convert() {
    echo '// old' >project/b.skill
    loses_nothing true convert more/b.xml more/b.xml -o b.skill
}

test_full_standard_output() {
    local command status
    for command in 'fmt project' 'check project --format json' 'schema project' 'test project' 'run project' --help; do
        status=0
        # shellcheck disable=SC2086 # a list of words
        cantrip $command >/dev/full 2>err || status=$?
        ((status == 1))
        has err 'cannot write to standard output'
    done
    exits 0 fmt --check project
    exits 1 build project -o /dev/full --header game.h
    has err 'cannot write /dev/full: No space left on device'
    [ ! -e game.h ]
}

test_longest_file_name() {
    local name
    name=$(bytes 251 a).ctb
    exits 0 build project -o "$name"
    exits 0 test "$name"
}

run_sabotage "$@"
