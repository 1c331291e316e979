#!/bin/sh
# Usage: dist.sh OUT.tar.gz    Packs the files that git tracks, as they now are, with what flex and bison make of the grammar.
# The same files and SOURCE_DATE_EPOCH give the same bytes. The archive lists its files, so it can be packed again without git.
set -eu
export LC_ALL=C
umask 022
tar=$(command -v gtar || echo tar) # these options are GNU's
name=cantrip-$VERSION
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
top=$stage/$name
mkdir "$top"

if [ -e .git ]; then
    git -c core.quotePath=false ls-files >"$top/MANIFEST"
    git diff --quiet HEAD || echo "The archive will hold changes that are not committed." >&2
else
    cp MANIFEST "$top"
fi
"$tar" -cf "$stage/tracked.tar" --verbatim-files-from -T "$top/MANIFEST"
"$tar" -xf "$stage/tracked.tar" -C "$top"

# Made in the copy, so that no path of this build reaches them.
[ ! -d grammar/generated ] || cp -R grammar/generated "$top/grammar"
(
    cd "$top"
    MAKEFLAGS='' ${MAKE:-make} -s BUILD=build build/generated/parser.c build/generated/lexer.c
    rm -rf grammar/generated
    mv build/generated grammar/generated
    rmdir build
    $GRAMMAR_SUM >grammar/generated/cksum
)

"$tar" -cf "$stage/whole.tar" -C "$stage" --format=ustar --sort=name --mtime="@$SOURCE_DATE_EPOCH" \
    --owner=0 --group=0 --numeric-owner --mode=u=rwX,go=rX,a-s "$name"
gzip -9n "$stage/whole.tar"
mkdir -p "$(dirname "$1")"
mv "$stage/whole.tar.gz" "$1"
echo "$1"
