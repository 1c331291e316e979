# shellcheck shell=bash disable=SC2154 # `work`, `name` and `options` are run.sh's
# What the fuzzers of source text share: seeds and dictionaries, made from the repository as it is.

max_length=6000
options+=(-dict="$work/$name.dict" -mutate_depth=2 -entropic=0)

# Reads lines, and adds them to the dictionary.
add_words() {
    sort -u | awk 'BEGIN { for (i = 1; i < 256; i++) escapes[sprintf("%c", i)] = sprintf("\\x%02x", i) }
        length > 0 && length <= 40 {
            for (i = 1; i <= length; i++) printf "%s%s", i == 1 ? "\"" : "", escapes[substr($0, i, 1)]
            print "\""
        }' >>"$work/$name.dict"
}

# strings_in FILE...: the short string literals of C, flex or bison.
strings_in() { cat "$@" | grep -oE '"[^"\\ `]{1,24}"' | tr -d '"'; }

add_language_words() {
    {
        strings_in grammar/lexer.l compiler/read/{tree,forms,dsl}.c compiler/check/{properties,handlers,flows}.c
        sed -nE 's/^([a-z]+ )+([a-z][a-z_]*).*/\2/p' stdlib/*.skill
    } | add_words
}

# Prints some of the lines that it reads: all for a long run, and for a short one every Nth, since each takes its time.
some() { if [ -n "${FUZZ_SECONDS:-}" ]; then cat; else awk -v n="$1" 'NR % n == 1'; fi; }

# Lists the files with this extension that are short enough.
sources_ending() { find graphs tests tools/starter -name "*.$1" -size -"$max_length"c | sort; }

# examples_in_manual LANGUAGE FOLDER
examples_in_manual() {
    mkdir -p "$2" && awk -v fence="\`\`\`$1" -v out="$2/example" -v ending=".$1" '
        /^```/ { if (file) close(file); file = $1 == fence ? out (++count) ending : ""; next }
        file { print >file }' README.md docs/*.md && find "$2" -type f | sort
}

# bundle FILE PATTERN: prints the file, and then those that it names. The pattern's first group is a path.
bundle() {
    local path
    cat "$1"
    sed -nE "s/.*$2.*/\\1/p" "$1" | tr -s '\134' / | while read -r path; do
        if [ -f "${1%/*}/$path" ]; then printf '\f%s\n' "${path##*/}" && cat "${1%/*}/$path"; fi
    done
}
