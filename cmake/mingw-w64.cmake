# Cross-builds cudavec.dll with MinGW-w64, and runs the test programs under Wine.
#   cmake -S . -B build-windows --toolchain cmake/mingw-w64.cmake -DCUDAVEC_HOSTS=OFF
# For the hosts, CMAKE_PREFIX_PATH names what packaging/windows/dependencies.sh has built.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)

# The build machine's libraries are of no use. Its CUDA headers are, being the same on Windows.
list(APPEND CMAKE_FIND_ROOT_PATH /usr/x86_64-w64-mingw32 ${CMAKE_PREFIX_PATH})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE BOTH)
