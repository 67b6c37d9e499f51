#!/usr/bin/env bash
# Makes the wheel for a library that is built already, which may be another platform's.
#   wheel.sh PYTHON LIBRARY PLATFORM FOLDER
set -euo pipefail
python=$1 library=$(realpath -e -- "$2") name=$(basename -- "$2") platform=$3 folder=$4

SKBUILD_WHEEL_CMAKE=false SKBUILD_WHEEL_PLATLIB=true SKBUILD_WHEEL_TAGS=py3-none-$platform \
    SKBUILD_WHEEL_FORCE_INCLUDE=$library=cudavec/$name \
    "$python" -m pip wheel --quiet --disable-pip-version-check --no-build-isolation --no-deps \
    --wheel-dir "$folder" "$(realpath -- "$(dirname -- "$0")/..")"
