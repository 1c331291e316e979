#!/usr/bin/env bash
# Tests grammar/vim in Neovim, or in the Vim that VIM_PROGRAM names, and holds the rest of grammar/ to the compiler.
. tests/common.sh
root=$PWD
. tests/editors/edit.sh

test_highlighting() {
    local sample
    for sample in language mistakes; do unmarked $sample >$sample.skill; done
    edit "source $root/tests/editors/mark.vim | call Mark()" language.skill mistakes.skill
    for sample in language mistakes; do diff "$root/tests/editors/$sample.marked" $sample.skill.marked; done
}

test_indenting_agrees_with_fmt() {
    mkdir tidy
    unmarked language >tidy/language.skill
    exits 0 fmt --check tidy
    cp "$root"/graphs/*.skill "$root"/stdlib/*.skill tidy
    cp -R tidy flat
    edit 'argdo %left | execute "normal! gg=G" | write' flat/*
    diff -r tidy flat
}

test_indenting_leaves_the_inside_of_a_comment() {
    printf '%s\n' 'skill a {' '  /* {' 'first' '      second */' '  wait 1s' '}' | tee tidy >a.skill
    edit '5left | execute "normal! gg=G" | write' a.skill
    diff tidy a.skill
}

test_typing_indents_and_goes_on_with_a_comment() {
    edit 'execute "normal! i/// one\rtwo\r\<C-U>skill a {\rdamage(b,\r1)\rif c {\roops(\r}\r}" | write' a.skill
    printf '%s\n' '/// one' '/// two' 'skill a {' '  damage(b,' '         1)' '  if c {' '    oops(' '  }' '}' | diff - a.skill
}

test_make_goes_to_each_fault() {
    local list='call writefile(map(getqflist(), "v:val.type . v:val.lnum . \" \" . tr(v:val.text, \"\\n\", \" \")"), "list")'
    printf '%s\n' 'use std' 'skill 火球 { wait 3 }' 'skill b { wait 4 }' >'a b.skill'
    edit "silent make | $list | cfirst | call writefile([getline('.')[col('.') - 1 :]], 'rest')" 'a b.skill'
    diff rest <(echo '3 }')
    has list 'E2 expected a time, but this is a num hint: did you mean'
    diff <(cut -c 1-2 list) <(printf '%s\n' E2 E3)
    echo 'fn f(x: num) -> num = 1' >'a b.skill'
    edit "silent make | $list" 'a b.skill'
    diff <(cut -c 1-2 list) <(echo W1)
}

test_make_checks_the_paths_that_are_named() {
    mkdir good && echo 'use std' >good/a.skill && echo 'skill {' >bad.skill
    edit 'let g:cantrip_makeprg_params = "good" | edit good/a.skill | silent make | call writefile([len(getqflist())], "count")'
    diff count <(echo 0)
}

test_another_file_type_undoes_the_settings() {
    local show='call writefile([&shiftwidth, &expandtab, &makeprg, &indentexpr, &comments], '
    edit "edit a.txt | $show 'plain') | edit a.skill | $show 'ours') | set filetype=text | $show 'undone')"
    differ plain ours
    diff plain undone
}

# ---- Neovim starts the server ----

# serve OPTIONS FILE...: opens each file, and notes in `served` the root of its server, or `none`.
serve() {
    local options=$1
    shift
    FILES=$* SERVER_LOG=$PWD/log VIM_PROGRAM=nvim edit "lua require('cantrip').setup{ $options }
        luafile $root/tests/editors/served.lua"
}

server="cmd = '$root/tests/editors/server.sh'"

test_the_root_is_the_repository_or_the_working_directory_or_the_folder() {
    mkdir -p here/repository/{.git,deep} here/worktree/deep here/loose here-too
    touch here/worktree/.git
    cd here
    serve "$server" repository/deep/a.skill repository/b.skill worktree/deep/c.skill loose/d.skill ../here-too/e.skill
    diff served <(printf '%s\n' repository repository worktree here here-too)
    [ "$(grep -cx 'arguments: lsp' log)" = 4 ]
    lacks log '"paths"'
}

test_only_cantrip_files_are_served() {
    echo '<project><cantrip/></project>' >pom.xml
    printf '%s\n' '<?xml version="1.0"?>' '<!-- <b> -->' '<cantrip/>' >ogre.xml
    serve "$server" pom.xml units.csv notes.txt
    diff served <(printf '%s\n' none none none)
    [ ! -e log ]
    serve "$server, paths = { 'src', 'a.xml' }" units.csv pom.xml ogre.xml later.tsv
    diff served <(printf '%s\n' "${PWD##*/}" none "${PWD##*/}" "${PWD##*/}")
    grep -qE '"initializationOptions": ?\{"paths": ?\["src", ?"a.xml"\]\}' log
}

test_a_missing_server_is_reported_once() {
    serve "cmd = { 'no-such-cantrip', 'lsp' }" a.skill b.skill
    diff served <(printf '%s\n' none none)
    has notices "cannot run 'no-such-cantrip'"
    [ "$(wc -l <notices)" = 1 ]
}

# ---- The editors' words are the compiler's ----

quoted_words() { grep -oE '"[a-z_]+"' | tr -d '"'; }
as_choice() { sort -u | paste -sd '|'; }
list_in() { tr -d '\n' <"$root/compiler/$1" | grep -oE " $2\[\] = \{[^}]*" | quoted_words | as_choice; }

# Each `(one|two)` of a grammar, sorted, on a line.
choices_in() {
    local choice
    tr -d '\n' <"$root/grammar/$1" | sed -E "s/' +\\\\ \. '//g; s/\(\?:/(/g" | grep -oE '\([a-z_]+(\|[a-z_]+)+' | tr -d '(' |
        while read -r choice; do tr '|' '\n' <<<"$choice" | as_choice; done
}

test_keywords_are_those_of_the_compiler() {
    local grammar list word
    {
        grep -E '^"[a-z]+" +TOKEN' "$root/grammar/lexer.l" | quoted_words | as_choice
        for list in BINDING STATEMENT GROUP DECLARATION; do list_in read/tree.c ${list}_WORDS; done
        list_in check/relations.c RELATION_WORDS
    } >lists
    {
        grep -o 'ALLOWING([^)]*)' "$root/compiler/write/as_xml.c" | quoted_words
        grep -E '^%token' "$root/grammar/parser.y" | grep -oE '"[^a-z][a-z]+[^a-z]"' | grep -oE '[a-z]+'
    } >options
    cat "$root"/compiler/read/{dsl,forms,tokens,tree}.c | quoted_words | cat - options <(tr '|' '\n' <lists) >known
    for grammar in vim/syntax/cantrip.vim vscode/cantrip.tmLanguage.json; do
        choices_in $grammar >choices
        while read -r list; do
            grep -qxF "$list" choices || { echo "$grammar lacks the list $list" && false; }
        done <lists
        while read -r word; do
            grep -qE "[(|:'+]${word}[|)%\\(]" "$root/grammar/$grammar" || { echo "$grammar lacks $word" && false; }
        done <options
        tr '|' '\n' <choices >words
        if grep -vxFf known words; then echo "$grammar has these, and the compiler does not" && false; fi
    done
}

test_the_schema_is_current() {
    echo 'use std' >bare.skill
    exits 0 schema bare.skill
    cmp out "$root/grammar/cantrip.xsd" || { echo "run make schema" && false; }
}

run_test_functions true "$@"
