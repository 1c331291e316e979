# shellcheck shell=bash
# What the benchmarks' scripts share: their settings, and the line that holds a figure against its target.
runs=${RUNS:-5} size=${SIZE:-standard}

stop() {
    echo "$0: $2" >&2
    exit "$1"
}

[[ $runs =~ ^[1-9][0-9]*$ ]] || stop 2 "RUNS is a whole number from 1, not \`$runs\`"
[[ $size =~ ^(small|standard)$ ]] || stop 2 "SIZE is small or standard, not \`$size\`"

median() { sort -n "$1" | awk '{ at[NR] = $1 } END { print (at[int((NR + 1) / 2)] + at[int(NR / 2) + 1]) / 2 }'; }

# judge WHAT FIGURE UNIT MOST [DETAIL]
judge() {
    awk -v what="$1" -v figure="$2" -v unit="$3" -v most="$4" -v detail="${5:-}" 'BEGIN {
        printf "%-26s%9s %-6s  target at most %-6s%-8s%s\n", what, figure, unit, most, figure <= most ? "met" : "MISSED", detail
    }'
}

# judge_ratio WHAT OURS OTHER UNIT MOST
judge_ratio() {
    local ratio
    ratio=$(awk -v ours="$2" -v other="$3" 'BEGIN { if (other <= 0) exit 1; printf "%.3f", ours / other }') ||
        stop 1 "$1 is too short to measure"
    judge "$1" "$ratio" times "$5" "$2 over $3 $4"
}
