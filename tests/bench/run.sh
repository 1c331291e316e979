#!/usr/bin/env bash
# Usage: [RUNS=5] [SIZE=standard|small] tests/bench/run.sh PEERS_DIR [WORKLOAD...]
# Times each benchmark beside its peers, WORKLOAD.lua and WORKLOAD.c in PEERS_DIR, and checks every checksum.
. tests/common.sh
. tests/bench/figures.sh
peers_dir=${1:-}
shift $(($# > 0))

names=${*:-$(workloads)}
[ -n "$names" ] || stop 2 "there is no benchmark in $build/bench; run \`make benchmarks\`"

runners=(cantrip)
if [ -d "$peers_dir" ]; then
    for peer in lua5.4 'luajit -joff' luajit; do
        if command -v "${peer% *}" >/dev/null; then runners+=("$peer"); else echo "Leaving out $peer: not installed."; fi
    done
    runners+=('C -O2')
else
    echo "There are no peers in \`$peers_dir\`, so these are Cantrip's times alone."
    peers_dir=.
fi

has_version() {
    case $1 in
    cantrip) true ;;
    C*) [ -f "$peers_dir/$2.c" ] ;;
    *) [ -f "$peers_dir/$2.lua" ] ;;
    esac
}

# launch RUNNER WORKLOAD UNITS FRAMES [WRAPPER...]. The Lua finds its modules from its own folder.
launch() (
    cd "$peers_dir" || exit
    case $1 in
    cantrip) program=("$build/bench/$2") ;;
    C*) program=("$work/$2") ;;
    *) read -ra program <<<"$1 $2.lua" ;;
    esac
    "${@:5}" "${program[@]}" "$3" "$4"
)

heading() { printf '\n%s\n%-10s' "$1" workload && printf '%19s' "${runners[@]}" && echo; }

# cell OURS THEIRS FORMAT: a peer's figure, and ours as a multiple of it.
cell() {
    awk -v ours="$1" -v theirs="$2" -v form="$3" \
        'BEGIN { printf "%19s", sprintf(form, theirs) (ours != "" && theirs > 0 ? sprintf(" (%.2fx)", ours / theirs) : "") }'
}

# The runners take turns, so that a change in the machine's load falls on all of them alike.
time_workload() {
    local name=$1 units frames checksum run i line ours='' middle
    read -r units frames checksum < <(row_of tests/bench/checksums "$name" "$size") ||
        stop 1 "tests/bench/checksums has no row for $name"
    if ((${#runners[@]} > 1)) && has_version C "$name"; then
        # shellcheck disable=SC2086 # CC may be several words
        command ${CC:-cc} -std=c11 -O2 -o "$work/$name" "$peers_dir/$name.c" -lm || stop 1 "cannot compile $name.c"
    fi
    for ((run = 0; run < runs; run++)); do
        for i in "${!runners[@]}"; do
            has_version "${runners[i]}" "$name" || continue
            line=$(launch "${runners[i]}" "$name" "$units" "$frames") || stop 1 "$name failed on ${runners[i]}"
            [[ $line =~ \ checksum=$checksum\ ms=([0-9.]+) ]] ||
                stop 1 "$name on ${runners[i]} should give $checksum, but printed: $line"
            echo "${BASH_REMATCH[1]}" >>"$work/$name.$i"
        done
    done
    printf '%-10s' "$name"
    for i in "${!runners[@]}"; do
        has_version "${runners[i]}" "$name" || { printf '%19s' - && continue; }
        middle=$(median "$work/$name.$i")
        cell "$ours" "$middle" %.1f
        ours=${ours:-$middle}
    done
    echo
}

# A workload that is mostly script is held against LuaJIT's interpreter, and the others against its compiler.
judge_workload() {
    local peer=luajit most=1 i
    if [[ $1 == think || $1 == formula ]]; then peer='luajit -joff' most=0.5; fi
    for i in "${!runners[@]}"; do
        if [ "${runners[i]}" = "$peer" ] && [ -f "$work/$1.$i" ]; then
            judge_ratio "$1" "$(median "$work/$1.0")" "$(median "$work/$1.$i")" "ms in $peer" $most
        fi
    done
}

peak_kib() { launch "$1" melee "$2" 300 "$gnu_time" -f %M -o "$work/peak" >/dev/null && cat "$work/peak"; }

# The difference between two sizes leaves out what a process needs before its first fighter.
weigh_melee() {
    local few=200 many=20200 runner low high bytes ours=''
    heading "Peak resident bytes per fighter, between $few and $many of them"
    printf '%-10s' melee
    for runner in "${runners[@]}"; do
        has_version "$runner" melee || { printf '%19s' - && continue; }
        { low=$(peak_kib "$runner" $few) && high=$(peak_kib "$runner" $many); } || stop 1 "melee failed on $runner"
        bytes=$(((high - low) * 1024 / (many - few)))
        cell "$ours" "$bytes" %d
        ours=${ours:-$bytes}
    done
    echo
    judge "a fighter" "$ours" bytes 500
}

heading "Median CPU ms of $runs runs at the $size size. In brackets, Cantrip over the peer: below 1 is ahead"
for name in $names; do
    time_workload "$name"
done
for name in $names; do
    judge_workload "$name"
done
grep -qw melee <<<"$names" || exit 0
for gnu_time in $(type -P gtime time); do
    "$gnu_time" --version 2>&1 | grep -q GNU || continue
    weigh_melee
    break
done
