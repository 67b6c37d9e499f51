#!/usr/bin/env bash
# Cross-builds what a Windows build of the hosts needs, from the distribution's source packages:
# a standard lua54.dll with lua.exe, and a static libffi.
#   dependencies.sh PREFIX
set -euo pipefail
mkdir -p "$1"/{bin,include,lib,licences}
prefix=$(realpath "$1")
compiler=(x86_64-w64-mingw32-gcc -O1 -s)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# The machine's own lists of packages stay as they are.
fetch_sources() {
    local file options=(-qq -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$work"
        -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" -o APT::Sandbox::User=root)
    mkdir -p lists/partial
    for file in /etc/apt/sources.list /etc/apt/sources.list.d/{debian,ubuntu}.sources; do
        if [[ -e $file ]]; then sed -E 's/^(Types: )?deb\b/\1deb-src/' "$file" >"${file##*/}"; fi
    done
    apt-get "${options[@]}" update
    apt-get "${options[@]}" source --download-only lua5.4 libffi
    for file in *.orig.tar.gz; do tar -xf "$file"; done
}

build_lua() (
    cd lua-*/src
    rm luac.c
    mv lua.c ..
    "${compiler[@]}" -shared -DLUA_BUILD_AS_DLL -DLUA_COMPAT_5_3 ./*.c -o "$prefix/bin/lua54.dll" \
        "-Wl,--out-implib,$prefix/lib/liblua54.dll.a"
    "${compiler[@]}" -I. ../lua.c "-L$prefix/lib" -llua54 -o "$prefix/bin/lua.exe"
    cp lua.h luaconf.h lualib.h lauxlib.h "$prefix/include"
)

build_libffi() (
    cd libffi-*/
    ./configure --quiet --enable-silent-rules --host x86_64-w64-mingw32 --prefix "$prefix" \
        --disable-shared --disable-docs --disable-multi-os-directory --disable-builddir CFLAGS="-O2 -w"
    make --quiet install >/dev/null
    cp LICENSE "$prefix/licences/libffi.txt"
)

fetch_sources
build_lua
build_libffi
cp /usr/share/doc/mingw-w64-common/copyright "$prefix/licences/mingw-w64.txt"
touch "$prefix/complete"
