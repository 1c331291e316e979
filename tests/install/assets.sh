#!/usr/bin/env bash
# cantrip_add_pack builds what must be built, and nothing else, under Make and under Ninja.
. tests/install/common.sh
prefix="$work/the prefix"
make_here install PREFIX="$prefix" >/dev/null || exit 1

set_up() {
    cp -R "$root/tests/install/game" 'my game'
    cd 'my game'
    "$prefix/bin/cantrip" init combat
    mkdir 'combat/more units' tables
    printf 'name,max_hp\nimp,30\n' >'tables/small ones.csv'
    echo 'units from "../../tables/small ones.csv"' >'combat/more units/imps.skill'
    cp "$root/graphs/swordsman_rig.skill" combat
}

configure() { cmake -S . -B '../my build' -DCMAKE_PREFIX_PATH="$prefix" "$@"; }

# Waits until a file that is written would be newer than all that has been built, however coarse the clock of files.
let_time_pass() {
    touch ../before
    until touch ../after && [ ../after -nt ../before ]; do sleep 0.01; done
}

# builds [pack] [game]: a build makes just these, and one more makes nothing.
builds() {
    local wanted
    for wanted in "$*" ''; do
        cmake --build '../my build' >../log 2>&1 || { cat ../log && false; }
        [ "$(sed -n -e 's/.*Building Cantrip pack.*/pack/p' -e 's/.*Building C object.*/game/p' ../log | uniq | xargs)" = "$wanted" ] ||
            { echo "it should have built: ${wanted:-nothing}" && cat ../log && false; }
    done
    let_time_pass
}

follows_its_sources() {
    local out='../my build'
    configure -G "$1"
    builds pack game
    plays "$out/game" "$out/combat.ctb"
    cp "$out/game" ../old_game

    touch 'tables/small ones.csv' && builds pack
    touch combat/swordsman_rig.skill && builds pack
    touch game.c && builds game
    touch "$prefix/bin/cantrip" && builds pack

    # A new number leaves the header as it was, so an old game plays the new pack.
    sed -i 's/power = 14/power = 20/' combat/skills.skill && builds pack
    [ "$(../old_game "$out/combat.ctb")" = 'the mage has 80 hp' ]
    sed -i 's/power = 20/power = 14/' combat/skills.skill

    # A new name changes it, and the old game can tell.
    echo 'unit bat { max_hp: 5 }' >'combat/more units/bat.skill' && builds pack game
    has "$out/combat.h" COMBAT_UNIT_BAT
    plays "$out/game" "$out/combat.ctb"
    fails ../old_game "$out/combat.ctb"
    has out 'combat.h is stale'

    rm 'combat/more units/bat.skill' && builds pack game
    lacks "$out/combat.h" COMBAT_UNIT_BAT
    rm -r 'combat/more units' tables && builds pack game
    lacks "$out/combat.h" COMBAT_UNIT_IMP
    rm "$out/combat.ctb" && builds pack
    rm "$out/combat.h" && builds game

    # An error fails each build, until it is put right.
    echo 'unit {' >combat/typo.skill
    fails cmake --build "$out"
    fails cmake --build "$out"
    has out 'typo.skill:1:'
    rm combat/typo.skill && builds pack
}

test_under_make() { follows_its_sources 'Unix Makefiles'; }
test_under_ninja() { follows_its_sources Ninja; }

# only_packs LINE...: a project with no compiler, which has only the function's own file.
only_packs() {
    cp "$prefix/lib/cmake/Cantrip/CantripAddPack.cmake" .
    printf '%s\n' 'cmake_minimum_required(VERSION 3.21)' 'project(packs NONE)' 'include(CantripAddPack.cmake)' "$@" >CMakeLists.txt
}

test_options() {
    echo 'unit bat { max_hp: 5 }' >'a bat.skill'
    only_packs 'cantrip_add_pack(shipped SOURCES combat "a bat.skill" OUTPUT "game data/all.ctb" HEADER ids/all.h' \
        'CSHARP Scripts/All.cs STRIP)'
    PATH=$prefix/bin:$PATH configure -G Ninja
    builds pack
    "$prefix/bin/cantrip" build combat 'a bat.skill' -o all.ctb --header all.h --csharp All.cs --strip
    cmp all.ctb '../my build/game data/all.ctb'
    cmp all.h '../my build/ids/all.h'
    cmp All.cs '../my build/Scripts/All.cs'
}

test_a_cross_build_runs_the_hosts_command() {
    printf '#!/bin/sh\ntouch "%s/ran" && exec "%s" "$@"\n' "$PWD" "$prefix/bin/cantrip" >'host cantrip'
    chmod +x 'host cantrip'
    local cross=(-G Ninja -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH=OFF
        -DCMAKE_MAKE_PROGRAM="$(command -v ninja)" -DCMAKE_C_COMPILER="$(type -P cc)")
    fails configure "${cross[@]}"
    has out CANTRIP_EXECUTABLE
    configure "${cross[@]}" -DCANTRIP_EXECUTABLE="$PWD/host cantrip"
    builds pack game
    [ -e ran ]
}

test_wrong_calls() {
    refuses() { only_packs "cantrip_add_pack($1)" && fails configure && has out "$2"; }
    refuses 'a combat' 'does not understand: combat'
    refuses 'a STRIP' 'needs SOURCES'
    refuses 'a SOURCES combat HEADER' 'needs a value after HEADER'
}

run_test_functions set_up "$@"
