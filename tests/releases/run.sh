#!/usr/bin/env bash
# Opens what each release has stored, as docs/releases.md says.
. tests/common.sh
set -o pipefail

passes_its_tests() { cantrip test "$1" | diff "$stored/tests.txt" -; }
plays_as_it_did() { "$old/game" "$stored/roster.ctb" "$stored/fight.cts" "$stored/fight.ctr" | diff "$stored/game.txt" -; }

# Ids may have moved, and events' hashes with them.
plays_with_new_pack() {
    diff <(grep -v '^with this pack' "$stored/game.txt") \
        <("$old/game" "$old/new.ctb" "$stored/fight.cts" "$stored/fight.ctr" 2>&1 | grep -v '^with this pack')
}

# A line for each function's type, each member's type and place, and each constant's value.
facts_of() {
    sed 's/^#include.*//' "$1" | command "${CC:-cc}" -E -P -dD -x c - | awk -f tests/releases/facts.awk >"$work/facts.c" &&
        cc -include "$1" "$work/facts.c" -o "$work/facts" && "$work/facts" | sort
}

keeps_its_header() {
    facts_of "$old/cantrip.h" >"$old/then" && facts_of vm/cantrip.h >"$old/now" && grep -q ct_advance "$old/then" &&
        ! comm -23 "$old/then" "$old/now" | grep .
}

for stored in tests/releases/*/; do
    version=$(basename "$stored") old=$work/$(basename "$stored")
    mkdir "$old" && tar -C "$old" -xzf "$stored/sources.tar.gz"
    verdict "the pack of $version passes its tests" passes_its_tests "$stored/roster.ctb"
    verdict "a game of $version links" cc -I"$old" tests/releases/game.c "$build/libcantrip.a" -lm -o "$old/game"
    verdict "the save and the replay of $version play as they did" plays_as_it_did
    verdict "the sources of $version compile" cantrip build "$old/sources" -o "$old/new.ctb"
    verdict "the sources of $version pass their tests" passes_its_tests "$old/new.ctb"
    verdict "the save and the replay of $version open with a new pack" plays_with_new_pack
    verdict "all that was in the header of $version is as it was" keeps_its_header
done
verdict "this version has stored its files" test -d "tests/releases/$(cantrip --version | cut -d ' ' -f 2)"
total
