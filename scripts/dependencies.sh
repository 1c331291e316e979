#!/bin/sh
# Usage: dependencies.sh check|install GROUP...      The groups are the first column of the table.
# `check` names what is missing and fails. `install` gets it from the system's package manager, and says so.
set -eu
mode=$1
shift
cc=${CC:-cc}

# group, what is needed, then its package for apt, dnf, pacman, zypper, apk and brew (- if there is none to install)
table='
build compiler     build-essential  gcc              gcc        gcc              build-base    -
build pkg-config   pkg-config       pkgconf          pkgconf    pkg-config       pkgconf       pkgconf
build flex         flex             flex             flex       flex             flex          flex
build bison        bison            bison            bison      bison            bison         bison
build libxml-2.0   libxml2-dev      libxml2-devel    libxml2    libxml2-devel    libxml2-dev   libxml2
build libutf8proc  libutf8proc-dev  utf8proc-devel   libutf8proc utf8proc-devel  utf8proc-dev  utf8proc
build jansson      libjansson-dev   jansson-devel    jansson    libjansson-devel jansson-dev   jansson
build libedit      libedit-dev      libedit-devel    libedit    libedit-devel    libedit-dev   libedit
test  xmllint      libxml2-utils    libxml2          libxml2    libxml2-tools    libxml2-utils libxml2
test  nvim         neovim           neovim           neovim     neovim           neovim        neovim
test  dot          graphviz         graphviz         graphviz   graphviz         graphviz      graphviz
test  cmocka       libcmocka-dev    libcmocka-devel  cmocka     libcmocka-devel  cmocka-dev    cmocka
test  c++          g++              gcc-c++          gcc        gcc-c++          g++           -
test  bash         bash             bash             bash       bash             bash          bash
bake  assimp       libassimp-dev    assimp-devel     assimp     assimp-devel     assimp-dev    assimp
net   libenet      libenet-dev      enet-devel       enet       enet-devel       enet-dev      enet
vsix  node         nodejs           nodejs           nodejs     nodejs           nodejs        node
vsix  npm          npm              npm              npm        npm              npm           node
editors vim        vim              vim-enhanced     vim        vim              vim           vim
editors luacheck   lua-check        -                luacheck   -                luacheck      luacheck
editors unzip      unzip            unzip            unzip      unzip            unzip         unzip
page  node         nodejs           nodejs           nodejs     nodejs           nodejs        node
page  npm          npm              npm              npm        npm              npm           node
page  chromium     chromium         chromium         chromium   chromium         chromium      -
page  dot          graphviz         graphviz         graphviz   graphviz         graphviz      graphviz
bench luajit       luajit           luajit           luajit     luajit           luajit        luajit
bench lua5.4       lua5.4           -                -          lua54            lua5.4        lua@5.4
bench valgrind     valgrind         valgrind         valgrind   valgrind         valgrind      -
ports clang        clang            clang            clang      clang            clang         -
ports ld.lld       lld              lld              lld        lld              lld           -
ports qemu-aarch64 qemu-user        qemu-user        qemu-user  qemu-linux-user  qemu-aarch64  -
ports aarch64-linux-gnu-gcc gcc-aarch64-linux-gnu - aarch64-linux-gnu-gcc -      -             -
ports arm64-libc   libc6-dev-arm64-cross -           -          -                -             -
ports x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64-win32 mingw64-gcc mingw-w64-gcc mingw64-cross-gcc mingw-w64-gcc mingw-w64
ports wine         wine             wine             wine       wine             wine          -
ports wine64       wine64           -                -          -                -             -
ports wasi-libc    wasi-libc        wasi-libc-devel  wasi-libc  -                wasi-libc     wasi-libc
ports wasi-builtins libclang-rt-dev-wasm32 -         wasi-compiler-rt -          wasi-compiler-rt wasi-runtimes
ports node         nodejs           nodejs           nodejs     nodejs           nodejs        node
arena sdl2         libsdl2-dev      SDL2-devel       sdl2       SDL2-devel       sdl2-dev      sdl2
screen Xvfb        xvfb             xorg-x11-server-Xvfb xorg-server-xvfb xorg-x11-server-Xvfb xvfb -
screen xauth       xauth            xorg-x11-xauth   xorg-xauth xauth            xauth         -
screen xdotool     xdotool          xdotool          xdotool    xdotool          xdotool       xdotool
csharp mono        mono-runtime     mono-core        mono       mono-core        mono          mono
deb   dpkg-shlibdeps dpkg-dev       dpkg-dev         dpkg       dpkg             dpkg-dev      dpkg
installs cmake     cmake            cmake            cmake      cmake            cmake         cmake
installs ninja     ninja-build      ninja-build      ninja      ninja            samurai       ninja
installs git       git              git              git        git              git           git
installs mandoc    mandoc           mandoc           mandoc     mandoc           mandoc        mandoc
installs zsh       zsh              zsh              zsh        zsh              zsh           zsh
installs fish      fish             fish             fish       fish             fish          fish
fuzz  clang        clang            clang            clang      clang            clang         llvm
fuzz  sanitizers   libclang-rt-dev  compiler-rt      compiler-rt -               compiler-rt   -
races clang        clang            clang            clang      clang            clang         llvm
races sanitizers   libclang-rt-dev  compiler-rt      compiler-rt -               compiler-rt   -
ci    gcc          gcc              gcc              gcc        gcc              gcc           gcc
ci    clang        clang            clang            clang      clang            clang         llvm
ci    sanitizers   libclang-rt-dev  compiler-rt      compiler-rt -               compiler-rt   -
ci    clang-format clang-format     clang-tools-extra clang     clang-tools      clang-extra-tools clang-format
ci    clang-tidy   clang-tidy       clang-tools-extra clang     clang-tools      clang-extra-tools llvm
ci    shellcheck   shellcheck       ShellCheck       shellcheck ShellCheck       shellcheck    shellcheck
'

has() { command -v "$1" >/dev/null 2>&1; }

# A source archive has what flex and bison write, which serves until its grammar is changed.
has_parser() { cksum grammar/lexer.l grammar/parser.y 2>/dev/null | cmp -s - grammar/generated/cksum; }

links_with_sanitizers() {
    program=$(mktemp) status=0
    echo 'int main(void) { return 0; }' | clang -fsanitize=address,undefined -x c -o "$program" - 2>/dev/null || status=1
    rm -f "$program"
    return $status
}

is_present() {
    case $1 in
    compiler) has "${cc%% *}" ;;
    flex) has_parser || has "${FLEX:-flex}" ;;
    bison) has_parser || "${BISON:-bison}" --version 2>/dev/null | awk 'NR == 1 { split($NF, v, "."); new = v[1] * 100 + v[2] >= 306 } END { exit !new }' ;;
    chromium) has "${CHROMIUM:-chromium}" || has chromium-browser || has google-chrome ;;
    sanitizers) links_with_sanitizers ;;
    arm64-libc) [ -e /usr/aarch64-linux-gnu/include/stdio.h ] || [ "$(uname -m)" = aarch64 ] ;;
    wine64) [ -x /usr/lib/wine/wine64 ] || { has wine && ! has apt-get; } ;; # Debian has it apart
    wasi-libc) echo '#include <stdio.h>' | clang --target=wasm32-wasi -fsyntax-only -x c - 2>/dev/null ;;
    wasi-builtins) [ -e "$(clang --target=wasm32-wasi -print-libgcc-file-name 2>/dev/null)" ] ;;
    sdl2 | libxml-2.0 | libutf8proc | jansson | libedit | cmocka | assimp | libenet) pkg-config --exists "$1" 2>/dev/null ;;
    *) has "$1" ;;
    esac
}

manager='' column=3
for candidate in apt-get dnf pacman zypper apk brew; do
    if has $candidate; then
        manager=$candidate
        break
    fi
    column=$((column + 1))
done

missing='' packages=''
for group; do
    for need in $(echo "$table" | awk -v group="$group" '$1 == group { print $2 }'); do
        is_present "$need" && continue
        missing="$missing $need"
        packages="$packages$(echo "$table" | awk -v need="$need" -v column=$column '$2 == need && $column != "-" && $column { print " " $column }')"
    done
done
[ -n "$missing" ] || exit 0

case $manager in
apt-get) install='apt-get install -y --no-install-recommends' ;;
pacman) install='pacman -S --needed --noconfirm' ;;
apk) install='apk add' ;;
brew) install='brew install' ;;
*) install="$manager install -y" ;;
esac

echo "Cantrip needs, and cannot find:$missing" | sed 's/ bison/ bison (3.6 or later)/' >&2
if [ -z "$packages" ]; then
    echo "Install them with your system's package manager, then try again." >&2
    exit 1
elif [ "$mode" = check ]; then
    echo "Run \`$install$packages\`, or \`make demo\`, which does so." >&2
    exit 1
fi

sudo=''
if [ "$(id -u)" != 0 ] && [ "$manager" != brew ]; then sudo=sudo; fi
echo "Installing them: $sudo $install$packages" >&2
if [ "$manager" = apt-get ]; then $sudo apt-get update -qq || true; fi
# shellcheck disable=SC2086 # these are lists of words
$sudo env DEBIAN_FRONTEND=noninteractive $install $packages
exec "$0" check "$@"
