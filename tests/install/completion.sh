#!/usr/bin/env bash
# Types at bash, zsh and fish on a terminal, presses Tab, and sees what `cantrip` is then given.
. tests/install/common.sh
prefix=$work/prefix
make_here install PREFIX="$prefix" >/dev/null || exit 1
cc -D_XOPEN_SOURCE=700 -D_DEFAULT_SOURCE -D_DARWIN_C_SOURCE tests/terminal/drive.c -o "$work/drive" || exit 1

# What is typed before Tab, and the arguments after it.
cases=(
    'bui' 'build'
    'fra' 'frames'
    'help sch' 'help|schema'
    '--vers' '--version'
    'build --dep' 'build|--depfile'
    'test --ro' 'test|--rollback'
    'dump --he' 'dump|--help'
    'check --ro' 'check|--ro'
    'check --format j' 'check|--format|json'
    'sim . --format=c' 'sim|.|--format=csv'
    'check he' 'check|hero.skill'
    'build --strip he' 'build|--strip|hero.skill'
    'check my\ units/i' 'check|my units/imp.xml'
    'check my' 'check|my units'
    'build . --header he' 'build|.|--header|hero.h'
    'build . --header=he' 'build|.|--header=hero.h'
    'build . -o pa' 'build|.|-o|pack.ctb'
    'dump pa' 'dump|pack.ctb'
    'bake he' 'bake|hero.FBX'
    'replay fi' 'replay|fight.ctr'
    'init ne' 'init|new'
    'test --seed he' 'test|--seed|he'
)

set_up() {
    mkdir 'my units' new build ../"${PWD##*/}.home"
    export HOME=$PWD.home TERM=xterm PATH=$PWD.home:$PATH
    unset XDG_CONFIG_HOME XDG_DATA_HOME XDG_CACHE_HOME ZDOTDIR
    touch hero.skill hero.h hero.FBX pack.ctb pack.txt fight.ctr news.skill 'my units/imp.xml' 'my units/imp.png'
    # In place of the command. A folder may be completed with its slash or without, and an option with its equals sign.
    cat >"$HOME/cantrip" <<'END'
#!/bin/sh
IFS='|'
echo "$*" | sed 's|[/=]$||' >>"$HOME/given"
echo "it ran $(wc -l <"$HOME/given") times"
END
    chmod +x "$HOME/cantrip"
}

completes() {
    local steps=() i
    for ((i = 0; i < ${#cases[@]}; i += 2)); do
        steps+=(">cantrip ${cases[i]}"$'\t\r' "it ran $((i / 2 + 1)) times")
        echo "${cases[i + 1]}" >>"$HOME/wanted"
    done
    "$work/drive" "${steps[@]}" $'>exit 0\r' -- "$@" >"$HOME/screen" || { tail "$HOME/screen" && false; }
    diff "$HOME/wanted" "$HOME/given"
}

test_bash() {
    echo ". '$prefix/share/bash-completion/completions/cantrip'" >"$HOME/start"
    completes bash --rcfile "$HOME/start"
}

test_zsh() {
    echo "fpath+=('$prefix/share/zsh/site-functions'); autoload compinit; compinit -u -D" >"$HOME/.zshrc"
    completes zsh --no-globalrcs
}

test_fish() {
    mkdir -p "$HOME/.local/share/fish/generated_completions" # or fish starts to read every man page
    XDG_DATA_DIRS=$prefix/share completes fish --private
}

run_test_functions set_up "$@"
