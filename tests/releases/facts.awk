# Reads cantrip.h with its comments gone, and writes a C program that prints a line for each fact that a game's code or
# binary depends on. The names of parameters are not such facts.
function say(text) { printf "puts(\"%s\");\n", text }
function show(text, value) { printf "printf(\"%s %%lld\\n\", (long long)(%s));\n", text, value }

function unnamed(declaration) {
    gsub(/[ *][a-z_]+,/, "&@", declaration)
    gsub(/[ *][a-z_]+\)$/, "&@", declaration)
    gsub(/[a-z_]+,@/, ",", declaration)
    gsub(/[a-z_]+\)@/, ")", declaration)
    return declaration
}

function read_member(member,    count, names, i, name) {
    say(record ": " (member ~ /\(/ ? unnamed(member) : member))
    if (match(member, /\(\*[a-z_]+/)) member = substr(member, RSTART, RLENGTH)
    for (i = 1; i <= split(member, names, ","); i++) {
        name = names[i]
        sub(/.*[ *]/, "", name)
        show(record "." name " at", "offsetof(" record ", " name ")")
    }
}

function read_statement(statement,    words, count, i) {
    if (statement ~ /^typedef enum/) {
        count = split(statement, words, /[^A-Za-z_]+/)
        for (i = 1; i <= count; i++) if (words[i] ~ /^CT_/) show(words[i], words[i])
    } else if (statement ~ /^typedef (struct|union) [a-z_]+ \{/) {
        split(statement, words, " ")
        record = words[3]
        sub(/^[^{]*\{ */, "", statement)
        can_grow = statement == "size_t size" || record ~ /^ct_(event|question|change|playback)$/
        read_member(statement)
    } else if (statement ~ /^\}/) {
        if (!can_grow) show("size of " record, "sizeof(" record ")")
        record = ""
    } else if (record) {
        read_member(statement)
    } else if (statement) {
        say(unnamed(statement))
    }
}

BEGIN { print "#include <stdio.h>\nint main(void) {" }
/^#define CT_/ && NF > 2 && $2 !~ /VERSION/ { show($2, $2) }
!/^#/ { text = text " " $0 }
END {
    gsub(/[ \t]+/, " ", text)
    total = split(text, statements, / ?; ?/)
    sub(/^ /, "", statements[1])
    for (at = 1; at <= total; at++) read_statement(statements[at])
    print "}"
}
