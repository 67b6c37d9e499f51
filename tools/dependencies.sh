# shellcheck shell=bash disable=SC2034,SC2154
# What ./dev needs, and how it gets what is missing. The caller sets $root.

build_packages=(gcc libc6-dev make cmake libffi-dev lua5.4 liblua5.4-dev)
test_packages=(curl g++ luajit libopenblas0 libpng16-16 libturbojpeg0 git luarocks pkg-config)
other_lua_packages=(libluajit-5.1-dev lua5.1 liblua5.1-0-dev lua5.3 liblua5.3-dev)
packaging_packages=(dpkg-dev file)
windows_packages=(gcc-mingw-w64-x86-64-win32 dpkg-dev)
lint_packages=(git clang-format clang-tidy lua-check shellcheck)

test_modules=(pytest hypothesis numpy scipy ml_dtypes cffi scikit-learn array-api-strict distributed
    scikit-build-core safetensors pillow xarray einops opt_einsum)
wheel_modules=(scikit-build-core)
lint_modules=('ruff==0.17.*' 'mypy==2.5.*')
bench_modules=(numpy scipy)
pytorch_modules=(numpy pytest safetensors pillow timm transformers)
nvrtc_wheels=('nvidia-cuda-nvrtc-cu12==12.9.*' 'nvidia-cuda-nvrtc==13.0.*')

has_program() { command -v "$1" >/dev/null; }

# has_file FOLDER NAME: in that folder, or one below it, of a prefix that CMake searches.
has_file() {
    local prefixes prefix
    IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH:+$CMAKE_PREFIX_PATH:}/usr/local:/usr"
    for prefix in "${prefixes[@]}"; do
        if [[ -e $prefix/$1/$2 ]] || compgen -G "$prefix/$1/*/$2" >/dev/null; then return 0; fi
    done
    return 1
}

# This looks for a package's files and does not ask dpkg, so that a copy from elsewhere serves too.
has_package() {
    case $1 in
    libc6-dev) has_file include stdio.h ;;
    libffi-dev) has_file include ffi.h ;;
    liblua5.?-*) has_file include "${1:3:6}/lua.h" ;;
    libluajit-5.1-dev) has_file include luajit-2.1/lua.h ;;
    libpng16-16) has_file lib libpng16.so.16 ;;
    libturbojpeg0) has_file lib libturbojpeg.so.0 ;;
    libopenblas0) has_file lib libopenblas.so.0 ;;
    gcc-mingw-w64-x86-64-win32) has_program x86_64-w64-mingw32-gcc ;;
    dpkg-dev) has_program dpkg-shlibdeps ;;
    wine64) has_program wineserver ;;
    lua-check) has_program luacheck ;;
    make) has_program make || has_program ninja ;;
    python3-venv) python3 -c 'import venv, ensurepip' 2>/dev/null ;;
    *) has_program "$1" ;;
    esac
}

# one_at_a_time FILE COMMAND...: commands that run side by side must not install side by side.
one_at_a_time() { (flock 9 && "${@:2}" 9<&-) 9<"$1"; }

install_packages() {
    local package missing=() as_root=(env DEBIAN_FRONTEND=noninteractive)
    for package; do has_package "$package" || missing+=("$package"); done
    if ((${#missing[@]} == 0)); then return 0; fi
    if ! has_program apt-get; then
        echo "dev: install what these Debian packages hold, then try again: ${missing[*]}" >&2
        return 1
    fi
    if ((EUID != 0)); then as_root=(sudo "${as_root[@]}"); fi
    if grep -qx ID=ubuntu /etc/os-release; then missing=("${missing[@]/libturbojpeg0/libturbojpeg}"); fi
    echo "Installing with apt: ${missing[*]}"
    "${as_root[@]}" apt-get -qq update
    "${as_root[@]}" apt-get -qq install --yes --no-install-recommends "${missing[@]}"
}

need_packages() { one_at_a_time "$root/dev" install_packages "$@"; }

# has_modules PYTHON REQUIREMENTS...: imports none of them, which would take seconds.
has_modules() {
    "$1" -c 'import importlib.metadata, sys
for name in sys.argv[1:]: importlib.metadata.version(name.split("=")[0])' "${@:2}" 2>/dev/null
}

install_modules() {
    if has_modules "$python" "$@"; then return 0; fi
    echo "Installing into .venv with pip: $*"
    has_modules "$python" pip || python3 -m venv "$root/.venv"
    "$python" -m pip install --quiet --no-compile --disable-pip-version-check "$@"
}

# Sets $python to one that has these modules: the one on PATH if it does, else that of .venv.
need_python() {
    python=python3
    if has_modules "$python" "$@"; then return 0; fi
    python=$root/.venv/bin/python3
    need_packages python3-venv
    one_at_a_time "$root/tools" install_modules "$@"
}

# Puts both NVRTCs into a folder. In .venv the Python package would prefer them to the emulator.
need_nvrtc_wheels() {
    if [[ -d $1/nvidia/cuda_nvrtc && -d $1/nvidia/cu13 ]]; then return 0; fi
    echo "Installing into $1 with pip: ${nvrtc_wheels[*]}"
    "$python" -m pip install --quiet --no-compile --disable-pip-version-check --no-deps --upgrade \
        --target "$1" "${nvrtc_wheels[@]}"
}

# conda_install FOLDER ARGUMENTS...: makes an environment of conda-forge's packages.
conda_install() {
    if ! has_program micromamba; then
        echo "dev: micromamba is needed, to install: ${*:2}" >&2
        return 1
    fi
    echo "Installing into $1 with micromamba: ${*:2}"
    micromamba create --quiet --yes --prefix "$1" --override-channels --channel conda-forge \
        "${@:2}" || exit
}

# Sets $reference to a Python with PyTorch: the one on PATH, or else conda-forge's in a folder.
# PyPI's build would bring gigabytes of NVIDIA's wheels.
need_pytorch() {
    reference=$(command -v python3)
    if has_modules "$reference" torch "${pytorch_modules[@]}"; then return 0; fi
    reference=$1/bin/python3
    has_modules "$reference" torch "${pytorch_modules[@]}" ||
        conda_install "$1" python=3.12 'pytorch=*=cpu_generic*' "${pytorch_modules[@]}"
}

# Puts conda-forge's .NET and JDK first on PATH. It fails without micromamba.
need_dotnet_and_java() {
    [[ -e $1/bin/javac ]] || conda_install "$1" 'dotnet-sdk=10' 'openjdk>=22' || return
    PATH=$1/lib/jvm/bin:$1/lib/dotnet:$PATH
}

# Puts conda-forge's Python and OpenBLAS for Windows into a folder. It fails without micromamba.
need_windows_programs() {
    [[ -e $1/python.exe ]] || conda_install "$1" --platform win-64 python=3.12 libopenblas
}
