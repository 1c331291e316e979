#!/usr/bin/env bash
# What `make hardships` runs. Each script also runs alone, and takes the names of some of its tests.
. tests/common.sh
. tests/suites.sh

for script in limits growth allocations writing; do
    suite "tests/hardships/$script.sh"
done
collect_suites
total
