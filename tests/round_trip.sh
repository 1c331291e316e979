#!/usr/bin/env bash
# Usage: tests/round_trip.sh [FOLDER...]      By default, every source in the repository.
# Each source goes to the other notation and back, and keeps its stripped pack and its comments. The XML is valid under
# its build's schema. Formatting keeps the same two, and formatting again changes nothing.
# graphs/ is one build, and every other file is a build of its own.
. tests/common.sh
. tests/suites.sh

# Prints the words of each comment on a line.
comments_of() {
    awk -v is_xml="$([[ $1 == *.xml ]] && echo 1)" '
        { text = text $0 "\n" }
        END {
            pattern = is_xml ? "<!--([^-]|-[^-])*-->" : "\"([^\"\\\\\n]|\\\\.)*\"|//[^\n]*|/\\*([^*]|\\*+[^*/])*\\*+/"
            while (match(text, pattern)) {
                found = substr(text, RSTART, RLENGTH)
                text = substr(text, RSTART + RLENGTH)
                gsub(/[ \t\r\n]+/, " ", found)
                sub(/ (-->)?$|-->$/, "", found)
                if (found !~ /^"/) print found
            }
        }' "$1"
}

# Prints nothing for a build with errors.
pack_of() { cantrip build "$1" --strip -o "$work/pack.ctb" 2>/dev/null && cksum <"$work/pack.ctb"; }

# keeps FILE BUILD: the file that is now there has the pack and the comments of the original.
keeps() { [ "$(pack_of "$2")" = "$pack" ] && diff <(comments_of "$work/original.${1##*.}") <(comments_of "$1"); }

# A file whose syntax is wrong is refused, and left as it was.
is_refused() {
    grep -q ': error: ' "$work/said" && cmp "$1" "$work/original.${1##*.}" && ! cantrip check "$1" 2>/dev/null &&
        ! cantrip convert "$1" -o "$2" 2>/dev/null && [ ! -e "$2" ]
}

# round_trip FILE BUILD
round_trip() {
    local file=$1 whole=$2 other xml pack
    if [[ $file == *.xml ]]; then other=$work/other.skill xml=$file; else other=$work/other.xml xml=$other; fi
    rm -f "$other" && cp "$file" "$work/original.${file##*.}" || return
    pack=$(pack_of "$whole")
    cantrip fmt "$file" >/dev/null 2>"$work/said" || { is_refused "$file" "$other"; return; }
    cantrip fmt --check "$file" && keeps "$file" "$whole" || return
    cp "$work/original.${file##*.}" "$file"
    if ! cantrip convert "$file" "$whole" -o "$other" 2>"$work/said"; then
        cat "$work/said" # only what does not compile may have no other form
        [ -z "$pack" ] && [[ $file != */stdlib/* ]] && grep -q ': error: ' "$work/said" && [ ! -e "$other" ]
        return
    fi
    cantrip fmt --check "$other" || return
    if [ -n "$pack" ]; then
        cantrip schema "$whole" -o "$work/schema.xsd" 2>/dev/null && xmllint --noout --schema "$work/schema.xsd" "$xml" || return
    fi
    local twin=${file%.*}.${other##*.} status=0
    [ ! -e "$twin" ] || twin=${file%.*}-twin.${other##*.}
    mv "$other" "$twin"
    if [ "$whole" = "$file" ]; then whole=$twin; fi
    cantrip convert "$twin" "$whole" -o "$file" || status=1
    rm "$twin"
    [ $status = 0 ] && keeps "$file" "$2"
}

[ $# -gt 0 ] || set -- graphs stdlib tests

# Each core takes a share of the files, in a copy of its own. The copy has no links, so nothing else is written to.
shares=${JOBS:-$(getconf _NPROCESSORS_ONLN)} seen=0
if [ -z "${SHARE:-}" ]; then
    shares=$((shares > 8 ? 8 : shares))
    for ((share = 0; share < shares; share++)); do suite env JOBS=$shares SHARE=$share "$0" "$@"; done
    collect_suites
    total
    exit
fi

for folder; do
    copy=$work/tree/${folder##*/}
    mkdir -p "$work/tree" && cp -RL "$folder" "$copy" && chmod -R u+w "$copy" || exit 1
    while read -r file; do
        if [[ $file == *.xml ]] && ! grep -qa '<cantrip' "$file"; then continue; fi
        ((seen++ % shares == SHARE)) || continue
        whole=$file
        if [ "$folder" = graphs ]; then whole=$copy; fi
        verdict "${file#"$work/tree/"}" round_trip "$file" "$whole"
    done < <(find "$copy" -name '*.skill' -o -name '*.xml' | sort)
done
total
