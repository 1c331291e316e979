# shellcheck shell=bash
# shellcheck disable=SC2154 # root and work are set by the script that uses this

# edit COMMANDS [FILE]...: runs them in Neovim, or in VIM_PROGRAM, with grammar/vim and nothing of the user's. An error fails.
edit() {
    local folder
    folder=$(mktemp -d "$work/edit.XXXXXX")
    cat >"$folder/vimrc" <<END
set encoding=utf-8 noswapfile backspace=indent,eol,start
let &runtimepath = '$root/grammar/vim,' . \$VIMRUNTIME
filetype plugin indent on
syntax enable
END
    printf '%s\n' try "$1" catch "call writefile([v:exception, v:throwpoint], '$folder/error')" endtry 'qall!' >"$folder/commands"
    shift
    LC_ALL=C.UTF-8 XDG_CACHE_HOME=$folder XDG_STATE_HOME=$folder XDG_DATA_HOME=$folder \
        timeout 120 "${VIM_PROGRAM:-nvim}" -N -u "$folder/vimrc" -i NONE -es -S "$folder/commands" -- "$@" </dev/null ||
        echo "the editor ended with status $?" >>"$folder/error"
    [ ! -e "$folder/error" ] || { cat "$folder/error" && false; }
}

# unmarked SAMPLE: prints the source that a .marked file shows.
unmarked() { sed 's/‹[a-z]* //g; s/›//g' "$root/tests/editors/$1.marked"; }
