#!/bin/sh
# Usage: play.sh CANTRIP ARENA PACK SOURCE...
# Plays the arena, and builds its pack again whenever a source changes. The compiler's errors go to PACK.errors, which
# the game shows. A build that fails leaves the old pack whole.
set -u
[ $# -ge 4 ] || { echo "Usage: $0 CANTRIP ARENA PACK SOURCE..." >&2 && exit 2; }
cantrip=$1 arena=$2 pack=$3
shift 3

stamp() { find "$@" -type f \( -name '*.skill' -o -name '*.xml' -o -name '*.csv' \) -exec cksum {} + 2>&1; }

built=$(stamp "$@")
"$cantrip" build "$@" -o "$pack" && : >"$pack.errors" || exit 1

"$arena" "$pack" "$pack.errors" &
game=$!
trap 'kill "$game"' HUP INT TERM

while kill -0 "$game" 2>/dev/null; do
    sleep 0.2
    now=$(stamp "$@")
    [ "$now" != "$built" ] || continue
    built=$now
    if "$cantrip" build "$@" -o "$pack" 2>"$pack.said"; then
        cat "$pack.said" # warnings
        : >"$pack.said"
    fi
    mv "$pack.said" "$pack.errors"
done
wait "$game"
