# Fetches the sources of KISS FFT into kissfft_SOURCE_DIR. src/cpu/fourier/kiss.h compiles them.

set(archive "${CUDAVEC_KISSFFT_ARCHIVE}")
if(NOT archive)
  set(archive "$ENV{CUDAVEC_KISSFFT_ARCHIVE}")
endif()
if(archive)
  cmake_path(ABSOLUTE_PATH archive BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
endif()
set(CUDAVEC_KISSFFT_ARCHIVE "${archive}" CACHE FILEPATH
    "A copy of KISS FFT 131.1.0's .tar.gz, for a build with no network" FORCE)
if(NOT archive)
  set(archive https://github.com/mborgerding/kissfft/archive/131.1.0.tar.gz)
  message(STATUS "KISS FFT comes from ${archive}. With no network, set CUDAVEC_KISSFFT_ARCHIVE to "
                 "a copy of that file, or CUDAVEC_CPU_FFT to OFF")
endif()

if(POLICY CMP0135)
  cmake_policy(SET CMP0135 NEW)
endif()
include(FetchContent)
# SOURCE_SUBDIR names a folder with no CMakeLists.txt, which keeps its own build out of ours.
FetchContent_Declare(kissfft URL ${archive} SOURCE_SUBDIR LICENSES
  URL_HASH SHA256=76c1aac87ddb7258f34b08a13f0eebf9e53afa299857568346aa5c82bcafaf1a)
FetchContent_MakeAvailable(kissfft)
