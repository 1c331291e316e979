#!/usr/bin/env bash
# Usage: tests/conformance/convert.sh FROM TO
# Turns the talent trees of two games, in the folder FROM, into wow.skill, poe.skill and their tables in the folder TO.
set -eu
from=$1 to=$2

# A talent's name is unique only within its class, and so is a tree's.
awk -F, -v to="$to" '
    { sub(/\r$/, "") }
    NR == 1 { next }
    {
        tree = $1 "_" $2 "_tree"
        gsub(/[^A-Za-z0-9_]/, "_", tree)
        table = to "/" tree ".csv"
        if (!(tree in seen)) {
            seen[tree]
            trees[$1] = trees[$1] (trees[$1] ? ", " : "") tree
            printf "talents %s {\n  points: points\n  points_per_tier: 5\n  talents from \"%s.csv\"\n}\n", tree, tree
            print "name,tier,ranks,requires" >>table
        }
        print $1 "_" $3 "," $4 "," $6 "," ($7 ? $1 "_" $7 : "") >>table
        close(table)
    }
    END {
        print "attribute points = 51"
        for (class in trees) printf "unit %s { talents: %s }\n", class, trees[class]
    }' "$from/wow_classic.csv" >"$to/wow.skill"

# In probes.skill each node has a unit that starts there, so that the checks can look around from it.
awk -F, -v table="$to/passives.csv" -v probes="$to/probes.skill" '
    BEGIN {
        print "talents passives { talents from \"passives.csv\" }"
        print "name,start,links" >table
    }
    { sub(/\r$/, "") }
    FNR == 1 { next }
    NR == FNR { links[$1] = links[$1] " node_" $2; next }
    {
        is_start = sub(/^start_/, "", $2)
        if (is_start) printf "unit %s { talents: node_%s }\n", $2, $1
        printf "unit at_node_%s { talents: node_%s }\n", $1, $1 >probes
        print "node_" $1 "," (is_start ? "true" : "") "," links[$1] >table
    }' "$from/poe_edges.csv" "$from/poe_nodes.csv" >"$to/poe.skill"
