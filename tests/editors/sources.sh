#!/usr/bin/env bash
# Tests the .vsix, and tries the editors' files on every source in the repository and every example in the manual.
. tests/common.sh
root=$PWD
. tests/editors/edit.sh

mark() { NODE_PATH=$root/grammar/vscode/node_modules node "$root/tests/editors/mark.js" "$root/grammar/vscode/cantrip.tmLanguage.json" "$@"; }

# Copies the sources that `fmt` can read into `tidy`, and formats them.
gather() {
    local file
    mkdir tidy
    while read -r file; do
        cp "$root/$file" "tidy/${file//\//-}"
    done < <(cd "$root" && find graphs stdlib tests -name '*.skill' -size -64k)
    awk '/^```/ { file = /^```skill/ ? "tidy/manual-" NR ".skill" : ""; next } file { print >file }' "$root"/docs/*.md
    for file in tidy/*; do
        if ! cantrip fmt "$file" >/dev/null 2>&1 || ! iconv -f UTF-8 -t UTF-8 "$file" >/dev/null 2>&1 ||
            grep -qE $'\r|^\xef\xbb\xbf' "$file" || [ ! -s "$file" ]; then rm "$file"; fi
    done
    [ "$(find tidy -type f | wc -l)" -gt 200 ]
}

test_textmate_highlighting() {
    local sample
    for sample in language mistakes; do
        unmarked $sample >$sample.skill
        mark $sample.skill
        diff "$root/tests/editors/$sample.marked" $sample.skill.marked
    done
}

test_both_grammars_agree_and_find_no_mistake() {
    gather
    cp -R tidy textmate
    mark textmate/*
    edit "source $root/tests/editors/mark.vim | call Mark()" tidy/*
    diff -r tidy textmate
    cat tidy/*.marked >all
    lacks all '‹mistake'
}

test_indenting_agrees_with_fmt() {
    gather
    grep -lE '/\*([^*]|\*[^/])*$' tidy/* | xargs rm -f # the inside of a comment is not to be flattened
    cp -R tidy flat
    edit 'argdo %left | execute "normal! gg=G" | write' flat/*
    diff -r tidy flat
}

test_the_extension() {
    unzip -q "$build/cantrip.vsix"
    EXTENSION=$PWD/extension VERSION=$(cantrip --version) timeout 120 node "$root/tests/editors/extension.test.js"
}

test_the_lock_file_names_no_registry() { lacks "$root/grammar/vscode/package-lock.json" '"resolved"'; }

run_test_functions true "$@"
