#!/usr/bin/env bash
# The tests of `make page`. They open what `cantrip view` writes, from the disk, in Chromium.
. tests/common.sh
. tests/suites.sh

PATIENCE=${PATIENCE:-180}
for file in tests/page/*.test.js; do suite node --test-reporter=./tests/page/reporter.js "$file"; done
collect_suites
total
