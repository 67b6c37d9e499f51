# The emulator, which runs kernels on the host: stand-ins for NVRTC and cudart, in one folder.
if(NOT CUDAVEC_EMULATOR)
  return()
endif()

set(stand_in ${PROJECT_SOURCE_DIR}/tests/cuda_host/stand_in)

# emulator_library(TARGET FILE SOURCES...)
function(emulator_library target file)
  add_library(${target} SHARED ${ARGN})
  target_include_directories(${target} SYSTEM PRIVATE ${CUDAVEC_CUDA_INCLUDE})
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CUDAVEC_EMULATOR}
                        PREFIX "" SUFFIX "" OUTPUT_NAME ${file})
endfunction()

emulator_library(emulator_cublas libcublas.so.13 absent.c)
emulator_library(emulator_cublaslt libcublasLt.so.13 absent.c)
emulator_library(emulator_cudnn libcudnn.so.9 absent.c)
emulator_library(emulator_cusolver libcusolver.so.12 absent.c)
emulator_library(emulator_cufft libcufft.so.12 absent.c)

emulator_library(emulator_cudart libcudart.so.13 ${stand_in}/devices.c ${stand_in}/graphs.c
                 ${stand_in}/kernels.c ${stand_in}/machine.c ${stand_in}/memory.c runtime/accesses.c runtime/blocks.c
                 runtime/fibres.c runtime/launches.c)
target_include_directories(emulator_cudart PRIVATE ${stand_in})
target_compile_definitions(emulator_cudart PRIVATE ONE_BLOCK_AT_A_TIME)
target_link_libraries(emulator_cudart PRIVATE ${CMAKE_DL_LIBS})

# The hash keeps older images in the cache from being used. The prelude is copied, so that it changes
# only when the hash does.
file(GLOB sources CONFIGURE_DEPENDS compiler/* prelude/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
set(hash "")
foreach(file IN LISTS sources)
  file(SHA256 ${file} own)
  string(SHA256 hash ${hash}${own})
  if(file MATCHES "/(prelude/[^/]*)$")
    configure_file(${file} ${CMAKE_MATCH_1} COPYONLY)
  endif()
endforeach()
string(SUBSTRING ${hash} 0 7 hash)
emulator_library(emulator_nvrtc libnvrtc.so.13 compiler/nvrtc.c compiler/translate.c)
target_compile_definitions(emulator_nvrtc PRIVATE SOURCES_HASH=0x${hash} COMPILER="${CUDAVEC_GXX}"
                           PRELUDE="${CMAKE_CURRENT_BINARY_DIR}/prelude/prelude.cuh"
                           RUNTIME="$<TARGET_FILE:emulator_cudart>")

cudavec_emulated_test(faults test_faults.py)
cudavec_emulated_test(prelude test_prelude.py)
