# shellcheck shell=bash disable=SC2034,SC2154 # run.sh and packs.sh share these variables
. tests/fuzz/support/packs.sh
short_runs=500 max_length=140000

# The roster is too large to be fuzzed quickly.
write_seeds() { build_packs && cp "$packs"/tests-*.ctb "$1"; }
