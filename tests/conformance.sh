#!/usr/bin/env bash
# Usage: tests/conformance.sh SHARED
# Checks the build against the reference material: its examples as written, and its benchmarks' checksums.
shared=${1:-}
if [ ! -d "$shared/examples" ] || [ ! -f "$shared/bench/README.md" ]; then
    echo "The reference material is not in \`$shared\`. Name its folder: make conformance SHARED=FOLDER" >&2
    exit 2
fi
. tests/common.sh

passes_its_tests() {
    local output status=0
    output=$(cantrip test "$1") || status=$?
    echo "$output"
    [ "$status" = 0 ] && grep -q '^[1-9][0-9]* passed, 0 failed$' <<<"$output"
}

for example in "$shared"/examples/*; do
    verdict "$example" passes_its_tests "$example"
done
[ -n "$(workloads)" ] || verdict "there is no benchmark in $build/bench" false
for workload in $(workloads); do
    for size in small standard; do
        verdict "$workload at the $size size" gives_checksum "$shared/bench/README.md" "$workload" $size
    done
done
total
