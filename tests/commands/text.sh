#!/usr/bin/env bash
# Tests `fmt`, `convert` and `schema` as a designer meets them. tests/round_trip.sh tries them on every source.
. tests/common.sh

make_project() {
    mkdir src
    printf '%s\n' 'use std' '' 'skill zap {' 'target:enemy' '      damage( target,10 ) // 看招' '}' >src/zap.skill
    printf '%s\n' 'use std' '' 'skill zap {' '  target: enemy' '  damage(target, 10) // 看招' '}' >tidy
}

test_check_changes_nothing() {
    cp src/zap.skill before
    exits 1 fmt --check src
    has out src/zap.skill
    cmp before src/zap.skill
    exits 0 fmt src
    cmp tidy src/zap.skill
    exits 0 fmt --check src
}

test_fmt_keeps_how_a_file_was_saved() {
    local encoding
    cp src/zap.skill messy
    for encoding in UTF-8 UTF-16 GBK; do
        sed 's/$/\r/' messy | iconv -f UTF-8 -t "$encoding" >src/zap.skill
        exits 0 fmt src
        sed 's/$/\r/' tidy | iconv -f UTF-8 -t "$encoding" | cmp - src/zap.skill
    done
}

test_fmt_leaves_a_broken_file_alone() {
    echo 'skill  broken { damage(' | tee before >src/broken.skill
    exits 1 fmt src
    has err src/broken.skill:1:
    cmp before src/broken.skill
}

test_convert_goes_there_and_back() {
    exits 0 convert src/zap.skill -o zap.xml
    has zap.xml '<damage target="target" amount="10"/>'
    mkdir other
    mv zap.xml other
    exits 0 convert other/zap.xml -o back.skill
    cmp tidy back.skill
}

test_a_failed_conversion_keeps_the_old_output() {
    echo 'skill broken { damage(' >src/broken.skill
    echo old | tee before >out.xml
    exits 1 convert src/broken.skill -o out.xml
    cmp before out.xml
}

test_schema_knows_the_builds_own_clips() {
    echo 'clip shout(words: string)' >src/clips.skill
    exits 0 schema src -o src.xsd
    echo '<cantrip><skill name="a"><timeline><clip from="0f" to="9f"><shout words="hi"/></clip></timeline></skill></cantrip>' >good.xml
    sed s/words/wrods/ good.xml >bad.xml
    xmllint --noout --schema src.xsd good.xml 2>err
    if xmllint --noout --schema src.xsd bad.xml 2>err; then false; fi
    has err wrods
}

run_test_functions make_project "$@"
