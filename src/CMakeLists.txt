# The library: cudavec_objects holds its code, and cudavec is the shared library.

add_subdirectory(platform)

# What follows from the public headers: the description, and from that the generated bindings.
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(scripts ${PROJECT_SOURCE_DIR}/cmake)
file(GLOB public_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/export/cudavec/*.h)
file(GLOB readers ${scripts}/interface.cmake ${scripts}/interface/*.cmake)
add_custom_command(
  OUTPUT ${generated}/description.json ${generated}/interface.inc ${generated}/cudavec.map
         ${generated}/cudavec.def
  COMMAND ${CMAKE_COMMAND} -DEXPORT=${PROJECT_SOURCE_DIR}/export -DVERSION=${PROJECT_VERSION}
          -DOUTPUT=${generated} -P ${scripts}/interface.cmake
  DEPENDS ${public_headers} ${readers} ${PROJECT_SOURCE_DIR}/CMakeLists.txt)

file(GLOB writers ${scripts}/bindings.cmake ${scripts}/bindings/*.cmake)
set(lua_by_hand ${PROJECT_SOURCE_DIR}/lua/by_hand.txt)
set(python_by_hand ${PROJECT_SOURCE_DIR}/python/cudavec/_by_hand.py)
set(bindings share/lua/5.4/cudavec/operations.lua share/lua/5.4/cudavec/annotations.lua
    share/doc/cudavec/reference.md python/_described_main.pyi python/_described_linalg.pyi
    python/_described_fft.pyi)
list(TRANSFORM bindings PREPEND ${PROJECT_BINARY_DIR}/)
add_custom_command(
  OUTPUT ${bindings}
  COMMAND ${CMAKE_COMMAND} -DDESCRIPTION=${generated}/description.json -DLUA_BY_HAND=${lua_by_hand}
          -DPYTHON_BY_HAND=${python_by_hand} -DOUTPUT=${PROJECT_BINARY_DIR}
          -P ${scripts}/bindings.cmake
  DEPENDS ${generated}/description.json ${writers} ${lua_by_hand} ${python_by_hand})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS core/*.c cpu/*.c device/*.c plan/*.c graph/*.c trace/*.c ops/*.c
     io/*.c runtime/*.c compat/*.c)
list(FILTER sources EXCLUDE REGEX "/cpu/fourier/[^/]*$")
add_library(cudavec_objects OBJECT ${sources} ${generated}/interface.inc ${bindings})
target_include_directories(cudavec_objects PUBLIC ${PROJECT_SOURCE_DIR}/export
                           PRIVATE ${generated} ${PROJECT_SOURCE_DIR}/kernels)
target_compile_definitions(cudavec_objects PRIVATE CUDAVEC_VERSION="${PROJECT_VERSION}")
target_link_libraries(cudavec_objects PUBLIC cudavec_platform)
if(NOT MSVC)
  # Fused and unfused results agree only if the compiler contracts nothing.
  target_compile_options(cudavec_objects PRIVATE -ffp-contract=off -fno-math-errno
                         -fno-semantic-interposition)
  target_link_libraries(cudavec_objects PUBLIC m)
endif()

# These only check arguments, compose calls, format text or look for files, so inlining would add
# size and no speed.
file(GLOB_RECURSE composing_sources ops/*.c compat/*.c io/*.c graph/scope.c
     graph/explain.c runtime/pack.c runtime/runtime.c core/cache.c core/dependency.c core/search.c
     core/toolkit.c runtime/plugin_*.c)
if(NOT MSVC AND CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT CUDAVEC_SANITIZE)
  set_source_files_properties(${composing_sources} PROPERTIES COMPILE_OPTIONS -Os)
endif()

# The CPU's inner loops. Nothing reads the floating-point flags, and saying so lets loops that select
# vectorise. Sanitized builds leave out the AVX loops, and so test the portable ones.
if(NOT MSVC)
  set(loop_options -fno-trapping-math)
  set_source_files_properties(cpu/loops_portable.c PROPERTIES COMPILE_OPTIONS
                              "${loop_options};-O2;-ftree-vectorize")
  if(CUDAVEC_AVX AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT CUDAVEC_SANITIZE)
    # MinGW does not align the stack for 32-byte vectors.
    list(APPEND loop_options -mavx2 -mfma -mf16c
         $<$<BOOL:${MINGW}>:-Wa,-muse-unaligned-vector-move>)
    set_source_files_properties(cpu/loops_avx2.c PROPERTIES COMPILE_OPTIONS "${loop_options}")
    list(APPEND loop_options -mavx512dq -mavx512vl -mprefer-vector-width=512)
    set_source_files_properties(cpu/loops_avx512.c PROPERTIES COMPILE_OPTIONS "${loop_options}")
    set_property(SOURCE cpu/loops_portable.c cpu/loops_avx2.c cpu/loops_avx512.c
                 PROPERTY COMPILE_DEFINITIONS CUDAVEC_WITH_AVX)
  endif()
endif()

if(CUDAVEC_CPU_FFT)
  include(${PROJECT_SOURCE_DIR}/cmake/kissfft.cmake)
endif()
if(kissfft_folder)
  file(GLOB fourier_sources CONFIGURE_DEPENDS cpu/fourier/*.c)
  target_sources(cudavec_objects PRIVATE ${fourier_sources})
  # As a system's folder, it is spared our warnings and our linters.
  target_include_directories(cudavec_objects SYSTEM PRIVATE ${kissfft_folder})
  set_property(SOURCE cpu/backend.c PROPERTY COMPILE_DEFINITIONS CUDAVEC_WITH_CPU_FFT)
endif()

if(CUDAVEC_CUDA)
  find_path(CUDAVEC_CUDA_INCLUDE nvrtc.h HINTS ENV CUDA_PATH ENV CUDA_HOME /usr/local/cuda
            PATH_SUFFIXES include NO_CMAKE_FIND_ROOT_PATH DOC "The folder of the CUDA headers")
endif()
if(CUDAVEC_CUDA AND CUDAVEC_CUDA_INCLUDE)
  file(STRINGS ${CUDAVEC_CUDA_INCLUDE}/cuda_runtime_api.h version REGEX "define +CUDART_VERSION ")
  string(REGEX MATCH "[0-9]+" version "${version}")
  set(CUDAVEC_HEADER_VERSION ${version} CACHE INTERNAL "The CUDART_VERSION of the CUDA headers")
  if(version LESS 12080)
    message(FATAL_ERROR "The headers in ${CUDAVEC_CUDA_INCLUDE} are older than CUDA 12.8. Set "
                        "CUDAVEC_CUDA_INCLUDE to newer ones, or CUDAVEC_CUDA=OFF for the CPU alone")
  endif()
  file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*)
  add_custom_command(
    OUTPUT ${generated}/kernels.inc
    COMMAND ${CMAKE_COMMAND} -DKERNELS=${PROJECT_SOURCE_DIR}/kernels
            -DOUTPUT=${generated}/kernels.inc -P ${PROJECT_SOURCE_DIR}/cmake/embed_kernels.cmake
    DEPENDS ${kernels} ${PROJECT_SOURCE_DIR}/cmake/embed_kernels.cmake)
  file(GLOB cuda_sources CONFIGURE_DEPENDS cuda/*.c)
  target_sources(cudavec_objects PRIVATE ${cuda_sources} ${generated}/kernels.inc)
  target_include_directories(cudavec_objects SYSTEM PRIVATE ${CUDAVEC_CUDA_INCLUDE})
  target_compile_definitions(cudavec_objects PRIVATE CUDAVEC_WITH_CUDA)
else()
  message(STATUS "No CUDA headers: building the CPU back end alone")
endif()

add_library(cudavec SHARED)
target_link_libraries(cudavec PRIVATE cudavec_objects)
target_include_directories(cudavec INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/export>)
if(WIN32)
  target_sources(cudavec PRIVATE ${generated}/cudavec.def)
  set_target_properties(cudavec PROPERTIES PREFIX "")
else()
  # Threads and deleters outlive an unload, so the library stays mapped.
  target_link_options(cudavec PRIVATE LINKER:--version-script=${generated}/cudavec.map
                      LINKER:-z,nodelete LINKER:-Bsymbolic)
  set_target_properties(cudavec PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                        LINK_DEPENDS ${generated}/cudavec.map)
endif()

install(TARGETS cudavec EXPORT cudavec RUNTIME DESTINATION bin LIBRARY DESTINATION lib
        ARCHIVE DESTINATION lib INCLUDES DESTINATION include)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/export/ DESTINATION include)
