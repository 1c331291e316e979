#!/usr/bin/env bash
# Usage: tests/endurance/run.sh PROGRAM...      `make endurance` builds them.
. tests/common.sh
. tests/suites.sh
for program; do suite "$program"; done
collect_suites
grep -ahv '^\[' "$work"/suite? # what they measured
total
