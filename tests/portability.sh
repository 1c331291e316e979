#!/usr/bin/env bash
# Usage: tests/portability.sh PORT...      `make portability` builds them, each named PROCESSOR-COMPILER-SETTING.
# Every port must play each fight to the same checksums, write the same save, and go on alike from another's save.
. tests/common.sh
ports=("$@")

# fight PORT ARGUMENT...
fight() {
    local port=$1 processor=${1%%-*} runner=()
    shift
    if [ "$processor" != "$(uname -m)" ] || { [ "$processor" = x86_64 ] && ! grep -qw fma /proc/cpuinfo; }; then
        runner=("qemu-$processor" -cpu max)
    fi
    timeout 600 "${runner[@]}" "$build/ports/$port/fight" "$@"
}

# A port that was meant to fuse, and did not, would show nothing.
fuses() {
    [[ $1 == *O0 ]] || "${1%%-*}-linux-gnu-objdump" -d "$build/ports/$1/fight" --disassemble=fused_probe | grep -qE 'fmadd'
}

plays_alike() {
    diff "$work/$2.${ports[0]}" "$work/$2.$1" && cmp "$work/$2.${ports[0]}.save" "$work/$2.$1.save" &&
        grep -q '^second half ' "$work/$2.$1"
}

goes_on_from() { diff <(tail -n 1 "$work/$3.$2") "$work/$3.$1.rest"; }

# The port at the other end of the list is for the other processor.
opposite() { echo "${ports[${#ports[@]} - 1 - $1]}"; }

# check NAME SECONDS PATH...
check() {
    local name=$1 seconds=$2 i
    cantrip build "${@:3}" -o "$work/$name.ctb" || exit 1
    for i in "${!ports[@]}"; do
        fight "${ports[i]}" "$work/$name.ctb" "$seconds" write "$work/$name.${ports[i]}.save" >"$work/$name.${ports[i]}" &
    done
    wait
    for i in "${!ports[@]}"; do
        fight "${ports[i]}" "$work/$name.ctb" "$seconds" read "$work/$name.$(opposite "$i").save" >"$work/$name.${ports[i]}.rest" &
    done
    wait
    for i in "${!ports[@]}"; do
        verdict "$name on ${ports[i]}" plays_alike "${ports[i]}" "$name"
        verdict "$name on ${ports[i]}, from a save made on $(opposite "$i")" goes_on_from "${ports[i]}" "$(opposite "$i")" "$name"
    done
}

# TO_TIME is only ever folded by the compiler, and MARK is never in a pack that it writes to a file.
uses_everything() {
    local names name status=0
    cantrip dump "$work/everything.ctb" | sed 's/ (ignored)$//' >"$work/listing"
    names=$(sed -nE 's/^ +X\(([A-Z_0-9]+), [0-9]+, .*"\).*/\1/p; s/^ +X\([A-Z_]+, [0-9]+, ([a-z_]+), .*[A-Z]\).*/\1/p' vm/format/opcodes.h)
    for name in $names; do
        [[ $name == TO_TIME || $name == MARK ]] || grep -qE "^ +($name( |\$)|(NATIVE|GATHER) .* $name\$)" "$work/listing" || { echo "$name" && status=1; }
    done
    return $status
}

check everything 180 graphs tests/portability/remainder.skill
verdict "the long fight leaves out instructions or natives" uses_everything
for port in "${ports[@]}"; do
    printf '%-18s%s\n' "$port" "$(tail -n 1 "$work/everything.$port" | sed 's/.* //')"
    verdict "$port fuses" fuses "$port"
done
for content in brawl skirmish council; do
    check "$content" 20 "tests/suites/content/$content.skill"
done
total
