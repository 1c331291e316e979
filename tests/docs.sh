#!/usr/bin/env bash
# Runs every example in the manual, and checks its tables against the code.
# With --update, it first rewrites the output that the pages show, and the opcode table.
#
# Each page is played from top to bottom in a folder of its own. A fenced block is one of:
#   skill, xml                a build of its own: it compiles with no warning, and its tests pass
#   skill file=NAME           the same, and it is kept as NAME for later commands (xml too)
#   skill append=NAME         is added to NAME, and the whole is held to the same
#   skill broken=NAME         is kept as NAME, and must not pass
#   skill part=NAME           is kept as NAME, which a later command must test with the files that it needs
#   diff file=NAME            in NAME, the lines with `+` replace those with `-`, and its folder must then compile
#   repl PATH                 lines that start with `> ` or `. ` are typed at `cantrip repl PATH`, which must print the rest
#   csv file=NAME             is kept as NAME, which a `from` on the page must name
#   c file=NAME               is kept as NAME, which a later command must compile
#   csharp file=NAME          is kept as NAME, which tests/csharp/run.sh must compile and run
#   console                   lines that start with `$ ` are run, and the rest is what they must print
#   sh                        make and export commands, which are not run; the targets must exist
#   KIND from=FILE            its lines are in FILE, in that order, and another check runs that file
#   opcodes                   the instruction set, as vm/format/opcodes.h has it
. tests/common.sh
root=$PWD
update=${1:-}

is_sound() {
    local complaints
    complaints=$(cantrip check "$1" 2>&1) && [ -z "$complaints" ] && cantrip test "$1" && return
    echo "$complaints"
    return 1
}

is_broken() { ! is_sound "$1"; }

transcript() {
    local line
    while IFS= read -r line; do
        [[ $line == '$ '* ]] || continue
        echo "$line"
        [[ $line != '$ cd '* ]] || { cd "${line#\$ cd }" && continue; }
        (set -o pipefail && eval "${line#\$ }") </dev/null 2>&1 || echo "(exit status $?)"
    done <"$1"
}

conversation() { sed -n 's/^[>.] //p' "$work/block" | cantrip repl "$1" --echo 2>&1; }

apply_change() {
    local whole old new
    whole=$(cat "$1") old=$(sed -n 's/^[- ]//p' "$work/block") new=$(sed -n 's/^[+ ]//p' "$work/block")
    [[ $whole == *"$old"* ]] && printf '%s\n' "${whole%%"$old"*}$new${whole#*"$old"}" >"$1" && cantrip check "$(dirname "$1")"
}

opcode_table() {
    cc -I"$root" -x c -o "$work/opcodes" - <<'END' && "$work/opcodes"
#include "vm/format/opcodes.h"
#include <stdio.h>
#define ROW(NAME, number, effect, text) printf("%3d  %-14s %-7s %s\n", number, #NAME, effect, text);
#define ARITHMETIC(NAME, number, name, inputs, text) ROW(NAME, number, "PURE", "a = " text)
#define OPCODE(NAME, number, a, b, c, k, effect, text) ROW(NAME, number, #effect, text)
int main(void) { CT_ARITHMETIC(ARITHMETIC) CT_OPCODES(OPCODE) }
END
}

only_makes() {
    local command target
    while read -r command target _; do
        case $command:$target in
        export:* | make: | 'make:#') ;;
        make:*) grep -q "^$target:" "$root/Makefile" "$root"/make/*.mk || { echo "no target $target" && return 1; } ;;
        *) echo "$command belongs in a console block" && return 1 ;;
        esac
    done <"$1"
}

# Indentation aside.
is_taken_from() {
    awk '{ sub(/^ +/, "") } NR == FNR { wanted[++count] = $0; next } found < count && $0 == wanted[found + 1] { found++ }
         END { if (found < count) print "it lacks: " wanted[found + 1]; exit !count || found < count }' "$work/block" "$root/$1"
}

# shows WHERE COMMAND...: the block is what the command prints.
shows() {
    local where=$1
    shift
    "$@" >"$work/actual"
    [ "$update" != --update ] || cp "$work/actual" "$work/block"
    verdict "$where (if the change is meant, run tests/docs.sh --update)" diff -u "$work/block" "$work/actual"
}

# play_block PAGE LINE KIND [HOW=NAME]
play_block() {
    local where=$1:$2 kind=$3 how=${4%%=*} name=${4#*=}
    [ "$how" != from ] || { verdict "$where is not in $name" is_taken_from "$name" && return; }
    case $kind in
    diff) verdict "$where" apply_change "$name" && return ;;
    repl) shows "$where" conversation "$4" && return ;;
    esac
    case $how in
    append) cat "$work/block" >>"$name" ;;
    file | broken | part) mkdir -p "$(dirname "$name")" && cp "$work/block" "$name" ;;
    *) name=$work/example.$kind && cp "$work/block" "$name" ;;
    esac
    case $kind:$how in
    skill:broken | xml:broken) verdict "$where should not pass" is_broken "$name" ;;
    skill:part) verdict "$where is never tested" grep -qE "^\\$ cantrip test (.*$name|${name%/*}$|\\.$)" "$root/$1" ;;
    skill:* | xml:*) verdict "$where" is_sound "$name" ;;
    csv:file) verdict "$where is never read" grep -qE "from[ =]\"$name\"" "$root/$1" ;;
    c:file) verdict "$where is never compiled and run" grep -q "^\\$ cc .*$name.* && \\./" "$root/$1" ;;
    csharp:file) verdict "$where is never compiled and run" grep -qF "$1 $name" "$root/tests/csharp/run.sh" ;;
    console:) shows "$where" transcript "$work/block" ;;
    opcodes:) shows "$where" opcode_table ;;
    sh:) verdict "$where" only_makes "$work/block" ;;
    *) verdict "$where is no kind of block that can be run" false ;;
    esac
}

play_page() {
    local page=$1 folder=$work/${1##*/} line number=0 start=0 kind file
    mkdir "$folder" && cd "$folder" || exit 1
    ln -s "$root/graphs" "$root/vm" . && ln -s "$build" build
    while IFS= read -r line; do
        number=$((number + 1))
        if [[ $line == '```'* ]] && ((start)); then
            play_block "$page" "$start" "$kind" "$file"
            cat "$work/block" >&3
            start=0
        elif ((start)); then
            printf '%s\n' "$line" >>"$work/block"
            continue
        elif [[ $line == '```'* ]]; then
            read -r kind file <<<"${line#'```'}"
            start=$number
            : >"$work/block"
        fi
        printf '%s\n' "$line" >&3
    done <"$root/$page" 3>"$work/page"
    cd "$root" || exit 1
    if ((start)); then
        verdict "$page:$start is never closed" false
    elif [ "$update" = --update ]; then
        cp "$work/page" "$page"
    fi
}

anchors_in() { sed -n 's/^##* //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'; }

links_lead_somewhere() {
    local link file status=0
    while read -r link; do
        file=$(dirname "$1")/${link%%#*}
        [[ $link != '#'* ]] || file=$1
        if [ ! -e "$file" ] || { [[ $link == *'#'* ]] && ! anchors_in "$file" | grep -qxF -- "${link#*#}"; }; then
            echo "$link" && status=1
        fi
    done < <(grep -o '\]([^):]*)' "$1" | sed 's/^](//; s/)$//')
    return $status
}

# mentions PAGES NAME...: each name is there, at the start of some code.
mentions() {
    local pages name status=0
    read -ra pages <<<"$1"
    shift
    [ $# -gt 0 ] || { echo "found no names to look for" && return 1; }
    for name; do
        grep -sqE -- "\`\\.?${name}[^A-Za-z0-9_]" "${pages[@]}" || { echo "$name" && status=1; }
    done
    return $status
}

property_words() { grep '^    {SYMBOL_' compiler/check/properties.c | grep -o '"[a-z_]*"' | tr -d '"'; }
api_functions() { sed -nE 's/^CT_API.*[ *](ct_[a-z_]+)\(.*/\1/p' vm/cantrip.h; }
commands() { cantrip --help | awk '/^  [a-z]/ { print $1 }'; }
command_options() { for command in $(commands); do cantrip "$command" --help; done | awk '/^  -/ { print $1 }'; }

for page in README.md docs/*.md; do
    play_page "$page"
    verdict "$page has links that lead nowhere" links_lead_somewhere "$page"
done

kit_pages="docs/space.md docs/hits.md docs/following.md docs/growth.md docs/graphs.md"
# shellcheck disable=SC2046 # these are lists of words
{
    verdict "the manual leaves out properties or their choices" mentions "docs/language.md $kit_pages" $(property_words)
    verdict "the manual leaves out functions" mentions "$(echo docs/*.md)" $(api_functions)
    verdict "the manual leaves out options" mentions "$(echo docs/*.md)" $(command_options)
}

total
