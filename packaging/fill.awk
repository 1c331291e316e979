# Prints a template with each @NAME@ replaced by that variable of the environment.
# A name that stands alone in a comment replaces its whole line, so that the template is still a script.

function value_of(name) {
    if (name in ENVIRON) return ENVIRON[name]
    print FILENAME ":" FNR ": " name " is not set" | "cat >&2"
    exit 1
}

/^ *# @[A-Z_]+@$/ { $0 = $2 }

{
    filled = ""
    for (rest = $0; match(rest, /@[A-Z_]+@/); rest = substr(rest, RSTART + RLENGTH))
        filled = filled substr(rest, 1, RSTART - 1) value_of(substr(rest, RSTART + 1, RLENGTH - 2))
    print filled rest
}
