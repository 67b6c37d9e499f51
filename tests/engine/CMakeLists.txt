cudavec_c_test(same_bits LIBRARIES cudavec_support ARGS write same_bits.digest
               ENVIRONMENT CUDAVEC_THREADS=1)
cudavec_test(same_bits_on_threads COMMAND engine_same_bits compare same_bits.digest LABELS c threads
             ENVIRONMENT CUDAVEC_THREADS=5)
set_tests_properties(engine.same_bits PROPERTIES FIXTURES_SETUP digest)
set_tests_properties(engine.same_bits_on_threads PROPERTIES FIXTURES_REQUIRED digest)

add_library(cudavec_support STATIC support.c)
target_include_directories(cudavec_support PUBLIC .)
target_link_libraries(cudavec_support PUBLIC cudavec_check)

cudavec_c_test(npy_fuzz SOURCES test_npy_fuzz.c fuzz_npy.c)
if(CUDAVEC_SANITIZE MATCHES fuzzer)
  add_executable(fuzz_npy fuzz_npy.c)
  target_link_libraries(fuzz_npy PRIVATE cudavec_objects -fsanitize=fuzzer)
endif()

foreach(name fusion interface philox writes)
  cudavec_c_test(${name} LIBRARIES cudavec_support LABELS kernels)
endforeach()
cudavec_c_test(fourier LIBRARIES cudavec_support LABELS threads ENVIRONMENT CUDAVEC_THREADS=3)
if(CUDAVEC_CPU_FFT)
  target_compile_definitions(engine_fourier PRIVATE CUDAVEC_WITH_CPU_FFT)
endif()
cudavec_c_test(fma)
target_include_directories(engine_fma PRIVATE ${PROJECT_SOURCE_DIR}/kernels)
cudavec_pytest(arguments test_arguments.py)
cudavec_pytest(layers test_layers.py)

set(manual ${PROJECT_SOURCE_DIR}/docs/c.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual})
file(READ ${manual} text)
string(REGEX MATCH "```c\n([^`]*)```\n\n```\n([^`]*)```" text "${text}")
set(printed "${CMAKE_MATCH_2}")
file(CONFIGURE OUTPUT manual.c CONTENT "@CMAKE_MATCH_1@" @ONLY)
cudavec_c_test(manual SOURCES ${CMAKE_CURRENT_BINARY_DIR}/manual.c)
string(STRIP "${printed}" printed)
set_tests_properties(engine.manual PROPERTIES PASS_REGULAR_EXPRESSION "${printed}")

if(NOT WIN32)
  # The library's objects are linked in, so that their allocations can be made to fail.
  add_executable(engine_out_of_memory test_out_of_memory.c failing_malloc.c support.c
                 ../support/check.c)
  target_include_directories(engine_out_of_memory PRIVATE ../support)
  target_link_libraries(engine_out_of_memory PRIVATE cudavec_objects m)
  target_link_options(engine_out_of_memory PRIVATE
    LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=posix_memalign,--wrap=free)
  cudavec_test(out_of_memory COMMAND engine_out_of_memory LABELS c)
  set_tests_properties(engine.out_of_memory PROPERTIES COST 120)
endif()
