#!/usr/bin/env bash
# Makes the NuGet package or the jar, around libraries that are built already. The first is for this
# machine, and gives the description.
#   package.sh csharp|java PYTHON FOLDER LIBRARY [WINDOWS_DLL]
set -euo pipefail
language=$1 python=$2 library=$(realpath -e -- "$4") dll=${5:-}
mkdir -p "$3"
folder=$(realpath -- "$3") root=$(realpath -- "$(dirname -- "$0")/..") work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
version=$(sed -n 's/^project(cudavec VERSION \([0-9.]*\).*/\1/p' "$root/CMakeLists.txt")
processor=$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/')

cp -r "$root/bindings/$language" "$work/source"
files=$work/source
[[ $language == csharp ]] || files=$work/classes/META-INF
install -D "$library" "$files/runtimes/linux-$processor/native/libcudavec.so"
[[ -z $dll ]] || install -D "$dll" "$files/runtimes/win-x64/native/cudavec.dll"
install -D -m 644 -t "$files/licences" "$root/LICENSE" "$root/packaging/licences/kissfft.txt"

if [[ $language == csharp ]]; then
    "$python" -B "$root/bindings/generate_csharp.py" "$library" "$work/source"
    cp "$root/docs/csharp.md" "$work/source/README.md"
    DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 dotnet pack "$work/source" --output "$folder" \
        --source "$folder" --disable-build-servers --verbosity quiet "-p:Version=$version"
else
    "$python" -B "$root/bindings/generate_java.py" "$library" "$work/source/cudavec"
    javac --release 22 -Xlint:all,-restricted -Werror -parameters -d "$work/classes" \
        "$work"/source/module-info.java "$work"/source/cudavec/*.java
    jar --create --file "$folder/cudavec-$version.jar" --module-version "$version" -C "$work/classes" .
    jar --create --file "$folder/cudavec-$version-sources.jar" -C "$work/source" .
fi
