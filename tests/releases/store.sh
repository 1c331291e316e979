#!/usr/bin/env bash
# Stores what this release makes, in a folder named for its version, for every later release to open. Run `make` first.
. tests/common.sh
set -e
version=$(cantrip --version | cut -d ' ' -f 2)
folder=$PWD/tests/releases/$version
[ ! -e "$folder" ] || { echo "$folder is there already, and what a release has stored never changes." >&2 && exit 1; }

mkdir -p "$work/sources" "$work/$version"
cp -R graphs tests/portability/remainder.skill "$work/sources"
rm -r "$work/sources/graphs/models"
cp vm/cantrip.h "$work"
cc -Ivm tests/portability/fight.c "$build/libcantrip.a" -lm -o "$work/fight"
cantrip build "$work/sources" -o "$work/$version/roster.ctb" --header "$work/roster.h"
cc -I"$work" tests/releases/game.c "$build/libcantrip.a" -lm -o "$work/game"

cd "$work/$version"
../fight roster.ctb 60 write fight >/dev/null
../game roster.ctb fight.cts fight.ctr >game.txt
cantrip test roster.ctb >tests.txt
tar -C .. --owner=0 --group=0 --numeric-owner --sort=name -czf sources.tar.gz cantrip.h roster.h sources
cp -R . "$folder"
