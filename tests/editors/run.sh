#!/usr/bin/env bash
# The tests of `make editors`, which need Node.js or Vim. Those that need only Neovim are in tests/commands/vim.sh.
. tests/common.sh
. tests/suites.sh

while read -r name; do suite tests/editors/sources.sh "$name"; done < <(grep -o '^test_[a-z_]*' tests/editors/sources.sh)
suite env VIM_PROGRAM=vim tests/commands/vim.sh
collect_suites
total
