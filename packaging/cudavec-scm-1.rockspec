-- From the root of a checkout: luarocks --lua-version 5.4 make packaging/cudavec-scm-1.rockspec
rockspec_format = "3.0"
package = "cudavec"
version = "scm-1"
source = { url = "git+file://." }
description = { summary = "GPU arrays for scripting hosts", license = "MIT AND BSD-3-Clause" }
supported_platforms = { "linux" }
dependencies = { "lua >= 5.1, ~= 5.2, < 5.6" }
external_dependencies = { FFI = { library = "ffi" } }
build = {
    type = "command",
    build_command = [[
        cmake -S . -B build-rock -DCUDAVEC_TESTS=OFF -DCUDAVEC_OTHER_LUAS=OFF \
              -DLUA_INCLUDE_DIR="$(LUA_INCDIR)" $CMAKE_ARGS &&
        cmake --build build-rock --parallel `nproc`]],
    install_command = [[cmake --install build-rock --component rock --strip --prefix "$(PREFIX)"]],
    copy_directories = { "docs" },
}
