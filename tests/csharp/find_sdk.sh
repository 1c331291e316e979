#!/bin/sh
# Usage: find_sdk.sh FOLDER
# Prints the path of a `dotnet` that has the .NET 8 SDK: the one on PATH, or else one that it installs in FOLDER.
set -eu
installed=$1/lib/dotnet/dotnet

has_sdk() { "$1" --list-sdks 2>/dev/null | grep -q '^8\.'; }

if has_sdk dotnet; then
    command -v dotnet
    exit
fi
if ! has_sdk "$installed" && command -v micromamba >/dev/null; then
    echo "Installing the .NET 8 SDK from conda-forge in $1" >&2
    rm -rf "$1"
    micromamba create -q -y -p "$1" --override-channels -c conda-forge dotnet-sdk=8 >&2 || true
    # These are for activating a shell, and make would take them for depfiles.
    rm -rf "$1/etc/conda/activate.d" "$1/etc/conda/deactivate.d"
fi
if ! has_sdk "$installed"; then
    echo "The C# checks need the .NET 8 SDK. Put its \`dotnet\` on PATH, or else \`micromamba\`, which can install it." >&2
    exit 1
fi
echo "$installed"
