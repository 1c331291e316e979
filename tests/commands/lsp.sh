#!/usr/bin/env bash
# The language server: from headless Neovim, and byte by byte for what no good client sends.
. tests/common.sh
export ROOT=$PWD

set_up() { export HOME=$PWD/.home XDG_CACHE_HOME=$PWD/.cache XDG_STATE_HOME=$PWD/.state; }

in_neovim() {
    case $1 in
    paths_*) export PATHS=game ;;
    no_damaged_*) cp -R "$ROOT/graphs" . ;;
    esac
    TEST=$1 nvim --headless -u NONE -i NONE --cmd "set runtimepath^=$ROOT/grammar/vim" --cmd 'filetype on' \
        -c "luafile $ROOT/tests/lsp/tests.lua" -c cquit </dev/null || { cat .cache/nvim/lsp.log .state/nvim/lsp.log 2>/dev/null; false; }
}

while read -r name; do
    eval "test_$name() { in_neovim $name; }"
done < <(sed -n 's/^function tests\.\([a-z0-9_]*\)().*/\1/p' tests/lsp/tests.lua)

frame() { for message; do printf 'Content-Length: %d\r\n\r\n%s' "${#message}" "$message"; done; }

START='{"id":1,"method":"initialize","params":{}}'
opening() { printf '{"method":"textDocument/didOpen","params":{"textDocument":{"uri":"untitled:a","text":"%s"}}}' "$1"; }
asking() {
    printf '{"id":"%s","method":"textDocument/%s","params":{"textDocument":{"uri":"untitled:a"},"position":%s}}' "$1" "$1" "$2"
}

test_the_order_of_its_life_and_its_exit_status() {
    frame '{"id":0,"method":"shutdown"}' "$START" '{"id":2,"method":"no/such"}' '{"method":"$/unknown"}' \
        '{"id":3,"method":"shutdown"}' '{"id":4,"method":"workspace/symbol"}' '{"method":"exit"}' | cantrip lsp --stdio >out
    has out '"id":0,"error":{"code":-32002'
    has out '"id":2,"error":{"code":-32601'
    has out '"id":3,"result":null'
    has out '"id":4,"error":{"code":-32600'
    [ "$(grep -ao Content-Length out | wc -l)" = 5 ]
    frame "$START" '{"method":"exit"}' | cantrip lsp >out || [ $? = 1 ]
    exits 1 lsp
}

test_bad_messages_are_answered_and_survived() {
    {
        frame "$START" '{"id":' '[]' '{"id":5,"method":"textDocument/hover","params":7}' '{"method":"textDocument/didOpen"}' \
            '{"method":"textDocument/didChange","params":{"textDocument":{"uri":"untitled:b"},"contentChanges":[{}]}}' \
            "$(opening 'const A = 1 /* \ud83d */ + B\r\nconst B = 2')" \
            '{"method":"textDocument/didChange","params":{"textDocument":{"uri":"untitled:a"},"contentChanges":[{"range":{"start":{"line":99},"end":{"line":1e3}}}]}}'
        printf 'content-type: x\ncontent-length: 2\n\n{}'
        frame "$(opening 'const A = 1 /* \ud83d */ + B\r\nconst B = 2')" "$(asking definition '{"line":0,"character":999}')" \
            "$(asking hover '{"line":-5,"character":"x"}')" "$(opening 'tag a\u0000')" "$(asking completion '{}')" '{"id":9,"method":"shutdown"}'
        printf 'Content-Length: 99\r\n\r\n{"cut'
    } | cantrip lsp >out
    has out '"id":null,"error":{"code":-32700'
    has out '"id":5,"error":{"code":-32602'
    has out '"id":"definition","result":[{"uri":"untitled:a","range":{"start":{"line":1,"character":6}'
    has out '"id":"hover","result":null'
    has out '"id":9,"result":null'
}

# shellcheck disable=SC2094 # the client waits for what the server has written
test_a_plain_client_with_nested_folders_and_unopened_files() {
    mkdir inner
    echo 'tag fire' >a.skill
    echo 'skill s { tags: fire }' >inner/b.skill
    {
        frame "{\"id\":1,\"method\":\"initialize\",\"params\":{\"workspaceFolders\":[{\"uri\":\"file://$PWD\"},{\"uri\":\"file://$PWD/inner\"}]}}" \
            "$(asking hover '{"line":0,"character":17}' | sed "s,untitled:a,file://$PWD/inner/b.skill,")" \
            "$(opening '\ufefftag ice')" "$(asking documentHighlight '{"line":0,"character":8}')"
        for _ in $(seq 600); do
            if grep -qs publishDiagnostics out; then break; fi
            sleep 0.05
        done
        frame '{"id":9,"method":"shutdown"}'
    } | cantrip lsp >out
    has out '"renameProvider":true'
    has out '{"kind":"plaintext","value":"tag fire"}'
    has out '"start":{"line":0,"character":5},"end":{"line":0,"character":8}'
    has out publishDiagnostics
    lacks out 'not declared'
}

run_test_functions set_up "$@"
