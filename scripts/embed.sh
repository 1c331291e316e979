#!/bin/sh
# Usage: embed.sh NAME FILE...    Prints C that holds the files, as NAME_FILES and NAME_FILE_COUNT.
set -eu
name=$1
shift
echo '#include "compiler/compiler.h"'
number=0
for file; do
    echo "static const unsigned char file_${number}[] = {"
    od -An -v -tu1 "$file" | sed 's/\([0-9][0-9]*\)/\1,/g'
    echo '};'
    number=$((number + 1))
done
echo "const SourceFile ${name}_FILES[] = {"
number=0
for file; do
    echo "    {\"$file\", \"$file\", (const char *)file_$number, sizeof file_$number},"
    number=$((number + 1))
done
echo '};'
echo "const size_t ${name}_FILE_COUNT = $number;"
