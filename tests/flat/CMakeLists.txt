find_package(Threads REQUIRED)

add_library(flat_references STATIC functions.c sums.c)
target_link_libraries(flat_references PUBLIC cudavec_check)
target_compile_options(flat_references PRIVATE -ffp-contract=off)

foreach(name conv2d elementwise errors known_answers matmul memory slices)
  cudavec_c_test(${name} LIBRARIES flat_references LABELS kernels)
endforeach()
cudavec_c_test(threads LIBRARIES Threads::Threads LABELS threads)

if(NOT WIN32)
  cudavec_c_test(own_runtime LIBRARIES ${CMAKE_DL_LIBS})
  cudavec_c_test(matmul_without_openblas SOURCES test_matmul.c ../support/hide_libraries.c
                 LIBRARIES flat_references ${CMAKE_DL_LIBS} ENVIRONMENT CUDAVEC_TEST_HIDE=openblas)
endif()
