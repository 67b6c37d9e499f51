# Unpacks the sources of KISS FFT into kissfft_folder, which is empty if they cannot be had.
# src/cpu/fourier/kiss.h compiles them.

set(kissfft_folder ${PROJECT_BINARY_DIR}/kissfft-131.1.0)
if(EXISTS ${kissfft_folder}/kiss_fft.c)
  return()
endif()

set(CUDAVEC_KISSFFT_ARCHIVE "" CACHE FILEPATH
    "A copy of KISS FFT 131.1.0's .tar.gz, for a build with no network")
set(archive "${CUDAVEC_KISSFFT_ARCHIVE}")
if(NOT archive)
  set(archive "$ENV{CUDAVEC_KISSFFT_ARCHIVE}")
endif()
if(archive)
  cmake_path(ABSOLUTE_PATH archive BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
else()
  set(archive ${kissfft_folder}.tar.gz)
  foreach(url http://deb.debian.org/debian/pool/main/k/kissfft/kissfft_131.1.0.orig.tar.gz
              https://github.com/mborgerding/kissfft/archive/131.1.0.tar.gz)
    file(DOWNLOAD ${url} ${archive} STATUS status TIMEOUT 30)
    if(status MATCHES "^0;")
      break()
    endif()
  endforeach()
  if(NOT status MATCHES "^0;")
    message(WARNING "KISS FFT could not be downloaded, so the CPU back end will have no FFT. Set "
                    "CUDAVEC_KISSFFT_ARCHIVE to a copy of its 131.1.0.tar.gz.")
    set(kissfft_folder "")
    return()
  endif()
endif()

file(SHA256 ${archive} digest)
if(NOT digest STREQUAL 76c1aac87ddb7258f34b08a13f0eebf9e53afa299857568346aa5c82bcafaf1a)
  message(FATAL_ERROR "${archive} is not the archive of KISS FFT 131.1.0: its SHA-256 differs")
endif()
file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${PROJECT_BINARY_DIR})
