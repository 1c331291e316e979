#!/usr/bin/env bash
# What the command keeps away from: other files, while it reads XML; and POSIX, outside tools/system.c.
. tests/common.sh
root=$PWD

# Whoever opens a FIFO to read waits for a writer, so a command that ends has not opened it. libxml2 would fetch an
# address by the same loader as a file.
set_traps() {
    mkfifo trap
    export XML_CATALOG_FILES=$PWD/trap SGML_CATALOG_FILES=$PWD/trap
}

# never_opens START END ARGUMENT...: tries each way for a.xml to name another file.
never_opens() {
    local open=$1 close=$2 head body wanted status
    shift 2
    while IFS='|' read -r wanted head body; do
        printf '%s\n%s%s%s\n' "$head" "$open" "$body" "$close" >a.xml
        echo "$head$body"
        status=0
        timeout 60 cantrip "$@" </dev/null || status=$?
        ((status == wanted))
    done <<END
1|<!DOCTYPE a SYSTEM "trap">|
1|<!DOCTYPE a PUBLIC "-//A//DTD A//EN" "file://$PWD/trap">|
1|<!DOCTYPE a [<!ENTITY e SYSTEM "trap">]>|&e;
1|<!DOCTYPE a [<!ENTITY % e SYSTEM "trap"> %e;]>|
1|<!DOCTYPE a [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;&a;">]>|&b;
1|<a b=><!DOCTYPE a SYSTEM "trap">|
1|<?xml version="1.0"?><?xml version="1.0"?><!DOCTYPE a [<!ENTITY % e SYSTEM "trap"> %e;]>|
1|<!-- - -- --><? ?><!DOCTYPE a [<!ENTITY e SYSTEM "trap">]>|&e;
1||<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="trap" parse="text"/>
0|<?oasis-xml-catalog catalog="trap"?><?xml-stylesheet href="trap"?><?xml-model href="trap"?>|
END
}

SCHEMA='xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="trap"'

test_the_reader() {
    never_opens "<cantrip $SCHEMA>" '</cantrip>' check a.xml
    never_opens "<cantrip $SCHEMA>" '</cantrip>' convert a.xml a.xml -o out.skill
}

test_the_importer() {
    never_opens "<root $SCHEMA>" '<BehaviorTree><Act/></BehaviorTree></root>' import a.xml -o out.skill
    echo '<root><include path="trap"/></root>' >a.xml
    exits 1 import a.xml -o out.skill
    has err 'it is not a plain file'
}

test_the_trap_catches_a_parser_that_reads_entities() {
    local status=0
    echo '<!DOCTYPE a [<!ENTITY e SYSTEM "trap">]><a>&e;</a>' >a.xml
    timeout 0.3 xmllint --noent a.xml || status=$?
    ((status == 124))
}

# The build hides from these files what POSIX adds to the standard headers: see make/hardships.mk.
test_only_one_file_includes_posix() {
    local standard='assert|ctype|errno|float|inttypes|limits|locale|math|setjmp|std[a-z]+|string|time'
    local libraries='libxml/.*|jansson|utf8proc|iconv|editline/readline|assimp/.*|sanitizer/.*'
    cd "$root"
    grep -rE '^ *# *(include *<|define +_[A-Z_]+_SOURCE)' --include='*.[chly]' compiler tools grammar/*.[ly] |
        grep -vE "<($standard|$libraries)\.h>" | cut -d: -f1 | sort -u | diff - <(echo tools/system.c)
}

run_test_functions set_traps "$@"
