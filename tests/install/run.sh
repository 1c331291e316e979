#!/usr/bin/env bash
# Installs Cantrip in each way, outside the checkout, and uses it as a studio would. `make installs` builds it first.
. tests/common.sh
PATH=${PATH#*:}
. tests/suites.sh

for origin in clone archive package; do
    suite tests/install/origins.sh test_from_$origin
done
for script in layout assets completion; do
    suite tests/install/$script.sh
done
collect_suites
total
