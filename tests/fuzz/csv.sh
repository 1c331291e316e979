# shellcheck shell=bash disable=SC2034,SC2154 # run.sh has these variables
. tests/fuzz/support/sources.sh
short_runs=250

write_seeds() {
    local file table
    {
        strings_in compiler/tables/*.c compiler/check/properties.c
        printf '%s\n' '"' '""' ';' $'\t' $'\r' '1,5' '1.000,5' '1 000' '5%' '(s)' '(ms)' '[a, b]' '#N/A' '，' '１' '—' $'\xc2\xa0'
    } | add_words
    grep -rlE 'from ?=?"' tests/cases/tables --include='*.skill' | while read -r file; do
        bundle "$file" 'from "([^"]*)"' >"$1/${file//\//-}"
    done
    for table in tests/cases/tables/*/*.csv; do
        printf 'use std\nunits from "t.csv"\n\ft.csv\n' | cat - "$table" >"$1/${table//\//-}"
    done
}
