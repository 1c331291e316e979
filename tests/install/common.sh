# shellcheck shell=bash
# What the tests of installing share.
. tests/common.sh
root=$PWD
# shellcheck disable=SC2034 # for those that source this
version=$(cantrip --version | cut -d ' ' -f 2)
PATH=${PATH#*:} # from here on, only a cantrip that has been installed is found
own_build=${BUILD:-build}
unset BUILD MAKEFLAGS MAKELEVEL MFLAGS DESTDIR CANTRIP_EXECUTABLE

make_here() { make -s -C "$root" BUILD="$own_build" "$@"; }

# Like `! COMMAND`, which `set -e` would pass over. What it prints is kept in `out`.
fails() { ! "$@" >out 2>&1 || { echo "it worked: $*" && cat out && false; }; }

# shows_only_the_header [NM-OPTION] FILE: its external names are those of cantrip.h, no more and no fewer.
shows_only_the_header() {
    diff <(sed -nE 's/^CT_API[^(]*[ *](ct_[a-z0-9_]+)\(.*/\1/p' "$root/vm/cantrip.h" | sort) \
        <(nm -g --defined-only "$@" | awk 'NF == 3 { print $3 }' | sort)
}

plays() { diff <(echo 'the mage has 86 hp') <("$@"); }
