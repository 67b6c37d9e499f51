#!/usr/bin/env bash
# Downloads the upstream archives of the distribution's source packages into a folder, with apt.
# The machine's own lists of packages stay as they are.
#   sources.sh FOLDER PACKAGE...
set -euo pipefail
mkdir -p "$1"
folder=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

options=(-qq -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$work"
    -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" -o APT::Sandbox::User=root)
mkdir -p lists/partial
for file in /etc/apt/sources.list /etc/apt/sources.list.d/{debian,ubuntu}.sources; do
    if [[ -e $file ]]; then sed -E 's/^(Types: )?deb\b/\1deb-src/' "$file" >"${file##*/}"; fi
done
apt-get "${options[@]}" update
apt-get "${options[@]}" source --download-only "${@:2}"
mv ./*.orig.tar.* "$folder"
