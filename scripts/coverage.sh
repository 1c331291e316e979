#!/bin/sh
# Usage: coverage.sh BUILD      Prints the share of lines that have run in each folder, and lists the rest in BUILD/unreached.
# A line of a header counts once, and has run if it has in any file.
set -eu
find "$1/objects" -name '*.gcda' -exec gcov --stdout {} + 2>/dev/null | awk -F : -v unreached="$1/unreached" '
$3 == "Source" {
    file = $4
    sub(/^\.\//, "", file)
    while (sub(/[^\/.]+\/\.\.\//, "", file)) continue
}
file ~ /^(compiler|tools|vm)\// && $1 ~ /[0-9#]/ { has_run[file ":" $2 + 0] += $1 !~ /#/ }
END {
    for (line in has_run) {
        folder = substr(line, 1, index(line, "/"))
        lines[folder]++
        if (has_run[line]) reached[folder]++; else print line | "sort -t : -k 1,1 -k 2n >" unreached
    }
    for (folder in lines) printf "%-10s %6d of %6d lines, %.1f%%\n", folder, reached[folder], lines[folder], 100 * reached[folder] / lines[folder]
}' | sort
