#!/bin/sh
# Usage: amalgamate.sh SOURCE...    Prints the VM as one file of C, which needs only cantrip.h beside it.
# Each of the VM's own headers goes in where it is first included, and each cti_ name becomes static.
set -eu
echo "/* The Cantrip virtual machine in one file, written by \`make amalgamation\`. Compile it as C11, beside cantrip.h."
echo ' *'
sed -e 's/^/ * /' -e 's/ $//' LICENSE
cat <<'END'
 */
#include "cantrip.h"

#define CT_ONE_UNIT

/* A few of the functions that the parts offer each other are there only for the tools. */
#ifdef __GNUC__
#define CT_PRIVATE static __attribute__((unused))
#else
#define CT_PRIVATE static
#endif
END
exec awk '
function beside(file, name,    path) {
    path = file
    sub(/[^\/]*$/, "", path)
    path = path name
    while (sub(/[^\/.]+\/\.\.\//, "", path)) continue
    return path
}

# A definition marked CT_WITHIN may say extern, and takes its linkage from the declaration before it.
function declares_shared_name(line) {
    return line ~ /^[A-Za-z][A-Za-z0-9_ *]*[ *]cti_[a-z0-9_]+[[(]/ && line !~ /(^| )(static|typedef|CT_INLINE|CT_WITHIN) /
}

function copy(file,    line, words, status) {
    if (file in copied) return
    copied[file] = 1
    printf "\n/* ======== %s ======== */\n\n", file
    while ((status = (getline line < file)) > 0) {
        if (line ~ /^#include "/) {
            split(line, words, "\"")
            copy(beside(file, words[2]))
        } else {
            if (declares_shared_name(line)) sub(/^(extern )?/, "CT_PRIVATE ", line)
            print line
        }
    }
    if (status < 0) {
        print "amalgamate.sh: cannot read " file | "cat >&2"
        exit 1
    }
    close(file)
}

BEGIN {
    copied["vm/cantrip.h"] = 1
    for (i = 1; i < ARGC; i++) copy(ARGV[i])
}' "$@"
