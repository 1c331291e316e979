# shellcheck shell=bash disable=SC2034,SC2154 # run.sh has these variables
. tests/fuzz/support/sources.sh
short_runs=1500 max_length=9000

# Each tree is also a seed by itself, as a short input is tried sooner.
write_seeds() {
    local file
    {
        strings_in tools/import/{script,trees,files,customs,ports,blackboard}.c
        strings_in tools/import/builtins.c | sed -E 's/^[A-Z].*/<&\/>/'
        printf ' %s="a"\n' _skipIf _failureIf _successIf _while _onSuccess _onFailure _onHalted _post _autoremap
        grep -ohE ' [a-z_]+="[^"]{0,12}"' tests/import/*.xml
    } | add_words
    for file in tests/import/*.xml; do
        bundle "$file" '<include path="([^"]*)"' >"$1/${file##*/}"
        awk -v out="$1/${file##*/}" '
            /<root/ { root = $0; sub(/main_tree_to_execute="[^"]*"/, "", root) }
            /<BehaviorTree/ { tree = out (++count); print root >tree }
            tree { print >tree }
            /<\/BehaviorTree/ { print "</root>" >tree; close(tree); tree = "" }' "$file"
    done
}
