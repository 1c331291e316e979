# shellcheck shell=bash disable=SC2034,SC2154 # run.sh has these variables
. tests/fuzz/support/sources.sh
short_runs=500

write_seeds() {
    local file
    add_language_words
    { sources_ending skill && examples_in_manual skill "$work/dsl.examples"; } | some 5 | while read -r file; do
        cp "$file" "$1/${file//\//-}"
    done
}
