# shellcheck shell=bash disable=SC2034 # run.sh reads these variables
. tests/fuzz/support/packs.sh
short_runs=3000 max_length=30000

write_seeds() { write_own_seeds save "$1"; }
