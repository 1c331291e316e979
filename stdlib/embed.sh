#!/bin/sh
# Prints the C file that embeds the given library sources in the compiler.
set -eu
echo '#include "compiler/compiler.h"'
number=0
for file; do
    echo "static const unsigned char file_${number}[] = {"
    od -An -v -tu1 "$file" | sed 's/\([0-9][0-9]*\)/\1,/g'
    echo '};'
    number=$((number + 1))
done
echo 'const SourceFile LIBRARY_FILES[] = {'
number=0
for file; do
    echo "    {\"$file\", \"$file\", (const char *)file_$number, sizeof file_$number},"
    number=$((number + 1))
done
echo '};'
echo "const size_t LIBRARY_FILE_COUNT = $number;"
