#!/bin/sh
# Usage: install.sh install|uninstall PART...    A part is `library` or `tools`.
# make/install.mk runs this, with the folders and the facts of the build in the environment.
set -eu
action=$1
shift
umask 022
draft=$(mktemp)
trap 'rm -f "$draft"' EXIT

# folder BASE PATH: makes the path absolute. Not every shell expands the tilde of PREFIX=~/x.
folder() {
    case $2 in
    /*) path=$2 ;;
    \~ | \~/*) path=$HOME${2#?} ;;
    *) path=$1/$2 ;;
    esac
    printf '%s\n' "$path" | sed -e 's|//*|/|g' -e 's|/$||'
}

PREFIX=$(folder "$PWD" "${PREFIX:-/}")
BINDIR=$(folder "$PREFIX" "${BINDIR:-bin}")
LIBDIR=$(folder "$PREFIX" "${LIBDIR:-lib}")
INCLUDEDIR=$(folder "$PREFIX" "${INCLUDEDIR:-include}")
DATADIR=$(folder "$PREFIX" "${DATADIR:-share}")
MANDIR=$(folder "$PREFIX" "${MANDIR:-$DATADIR/man}")
DOCDIR=$(folder "$PREFIX" "${DOCDIR:-$DATADIR/doc/cantrip}")
PKGCONFIGDIR=$(folder "$PREFIX" "${PKGCONFIGDIR:-$LIBDIR/pkgconfig}")
CMAKEDIR=$(folder "$PREFIX" "${CMAKEDIR:-$LIBDIR/cmake/Cantrip}")
BASHDIR=$(folder "$PREFIX" "${BASHDIR:-$DATADIR/bash-completion/completions}")
ZSHDIR=$(folder "$PREFIX" "${ZSHDIR:-$DATADIR/zsh/site-functions}")
FISHDIR=$(folder "$PREFIX" "${FISHDIR:-$DATADIR/fish/vendor_completions.d}")
DESTDIR=${DESTDIR:+$(folder "$PWD" "$DESTDIR")}
export PREFIX BINDIR LIBDIR INCLUDEDIR DOCDIR CMAKEDIR

# ---- Each of these installs one file, or removes it ----

# clear_place PATH: a running program keeps a file that is removed, as it would not one that is written over.
clear_place() {
    rm -f "$DESTDIR$1"
    [ "$action" = uninstall ] || mkdir -p "$DESTDIR${1%/*}"
}

# put MODE FILE PATH
put() {
    clear_place "$3"
    [ "$action" = uninstall ] || install -m "$1" "$2" "$DESTDIR$3"
}

# put_link TARGET PATH
put_link() {
    clear_place "$2"
    [ "$action" = uninstall ] || ln -s "$1" "$DESTDIR$2"
}

# put_output PATH COMMAND...
put_output() {
    place=$1
    shift
    [ "$action" = uninstall ] || "$@" >"$draft"
    put 644 "$draft" "$place"
}

# ---- The files that are written here ----

# fill TEMPLATE [NAME=VALUE]...
fill() {
    template=$1
    shift
    env "$@" awk -f packaging/fill.awk "$template"
}

# A folder as a .pc file has it: from ${prefix} if it is below that, and escaped as for a shell.
for_pkg_config() {
    # shellcheck disable=SC2016 # pkg-config expands it
    case $1 in "$PREFIX"/*) printf '${prefix}' && set -- "${1#"$PREFIX"}" ;; esac
    printf '%s\n' "$1" | sed "s/[ \"#'\\\\]/\\\\&/g"
}

pkg_config_file() {
    fill packaging/cantrip.pc.in PREFIX="$(for_pkg_config "$PREFIX")" INCLUDEDIR="$(for_pkg_config "$INCLUDEDIR")" \
        LIBDIR="$(for_pkg_config "$LIBDIR")"
}

man_page() {
    details=$("$DESCRIBE" man)
    day=$(date -u -d "@$SOURCE_DATE_EPOCH" +%F 2>/dev/null || date -u -r "$SOURCE_DATE_EPOCH" +%F)
    fill packaging/cantrip.1.in DETAILS="$details" DATE="$day" \
        DOCDIR="$(printf '%s\n' "$DOCDIR" | sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e 's/"/\\(dq/g')"
}

completion() {
    list=$("$DESCRIBE" "$1-list")
    details=$("$DESCRIBE" "$1")
    fill "packaging/completion/cantrip.$1" LIST="$list" DETAILS="$details"
}

# ---- The parts ----

library() {
    put 644 vm/cantrip.h "$INCLUDEDIR/cantrip.h"
    put 644 "$LIBRARY" "$LIBDIR/libcantrip.a"
    put 755 "$SHARED_LIBRARY" "$LIBDIR/$SHARED_FILE"
    put_link "$SHARED_FILE" "$LIBDIR/$SONAME"
    put_link "$SONAME" "$LIBDIR/${SHARED_LIBRARY##*/}"
    put_output "$PKGCONFIGDIR/cantrip.pc" pkg_config_file
    for name in CantripConfig.cmake CantripConfigVersion.cmake; do
        put_output "$CMAKEDIR/$name" fill "packaging/cmake/$name.in"
    done
    put 644 packaging/cmake/CantripAddPack.cmake "$CMAKEDIR/CantripAddPack.cmake"
    put 644 LICENSE "$DOCDIR/LICENSE"
}

tools() {
    put 755 "$BUILD/cantrip" "$BINDIR/cantrip"
    put_output "$MANDIR/man1/cantrip.1" man_page
    if [ "$action" = uninstall ] || [ -e "$BUILD/cantrip-bake" ]; then
        put 755 "$BUILD/cantrip-bake" "$BINDIR/cantrip-bake"
        put_link cantrip.1 "$MANDIR/man1/cantrip-bake.1"
    fi
    put_output "$BASHDIR/cantrip" completion bash
    put_output "$ZSHDIR/_cantrip" completion zsh
    put_output "$FISHDIR/cantrip.fish" completion fish
    # The manual keeps its layout, so that its links to the examples and the bindings hold.
    for part in README*.md docs graphs grammar/vim grammar/cantrip.xsd vm/cantrip.h vm/examples vm/bindings tests/install/game; do
        [ ! -e "$part" ] || find "$part" -name '.*' -prune -o -type f -print
    done | while IFS= read -r file; do put 644 "$file" "$DOCDIR/$file"; done
}

for part; do
    case $part in
    library) library ;;
    tools) tools ;;
    esac
done

if [ "$action" = uninstall ]; then
    for own in "$DESTDIR$DOCDIR" "$DESTDIR$CMAKEDIR"; do
        [ ! -d "$own" ] || find "$own" -depth -type d -empty -delete
    done
    echo "Cantrip is removed from $DESTDIR$PREFIX/"
else
    echo "Cantrip $VERSION is installed in $DESTDIR$PREFIX/"
fi
