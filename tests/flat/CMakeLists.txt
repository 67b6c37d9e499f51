find_package(Threads REQUIRED)

add_library(flat_references STATIC functions.c sums.c)
target_link_libraries(flat_references PUBLIC cudavec_check)
target_compile_options(flat_references PRIVATE -ffp-contract=off)

foreach(name conv2d convolution elementwise errors fragments known_answers matmul memory slices)
  cudavec_c_test(${name} LIBRARIES flat_references LABELS kernels)
endforeach()
cudavec_emulated_test(convolution test_convolution.c)
cudavec_c_test(threads LIBRARIES Threads::Threads LABELS threads)

if(NOT WIN32)
  cudavec_c_test(own_context LIBRARIES ${CMAKE_DL_LIBS})
  cudavec_c_test(own_runtime LIBRARIES ${CMAKE_DL_LIBS})
  cudavec_c_test(matmul_without_openblas SOURCES test_matmul.c ../support/hide_libraries.c
                 LIBRARIES flat_references ${CMAKE_DL_LIBS} ENVIRONMENT CUDAVEC_TEST_HIDE=openblas)
endif()

# The manual's C fragment gives the values in its comment.
set(manual ${PROJECT_SOURCE_DIR}/docs/drop-in.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual})
file(READ ${manual} text)
string(REGEX MATCH "```c\n([^`]*/\\* ([0-9 ]+) \\*/[^`]*)```" text "${text}")
set(printed "${CMAKE_MATCH_2}")
file(CONFIGURE OUTPUT manual.c @ONLY CONTENT [[
#include <cudavec/flat.h>
#include <stdio.h>
int main(void) {
@CMAKE_MATCH_1@
printf("%g %g %g %g\n", xs[0], xs[1], xs[2], xs[3]);
}
]])
cudavec_c_test(manual SOURCES ${CMAKE_CURRENT_BINARY_DIR}/manual.c PRINTS "${printed}")
