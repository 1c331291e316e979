#!/usr/bin/env bash
# `cantrip init`.
. tests/common.sh

test_the_project_builds_passes_and_is_tidy() {
    exits 0 init "my games/新 one/"
    has out 'my games/新 one/units.skill'
    cd "my games/新 one"
    exits 0 build . -o game.ctb
    [ ! -s err ]
    exits 0 test .
    ends_with out '1 passed, 0 failed'
    exits 0 fmt --check .
    exits 0 sim . --runs 10
}

test_it_overwrites_nothing() {
    echo mine >notes.txt
    echo mine >skills.skill
    exits 1 init .
    has err 'skills.skill already exists'
    ends_with skills.skill mine
    [ ! -e fights.skill ]
    rm skills.skill
    exits 0 init .
    ends_with notes.txt mine
}

test_wrong_calls() {
    exits 2 init
    exits 2 init a b
    exits 2 init ''
    touch file
    exits 1 init file
    has err 'cannot make the folder file'
}

run_test_functions true "$@"
