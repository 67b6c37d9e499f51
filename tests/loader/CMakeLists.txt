if(NOT CUDAVEC_HOSTS)
  return()
endif()

add_library(loader_sample MODULE sample.c)
set_target_properties(loader_sample PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(sample SAMPLE_LIBRARY=$<TARGET_FILE:loader_sample>
           SAMPLE_DECLARATIONS=${CMAKE_CURRENT_SOURCE_DIR}/sample.inc)

cudavec_c_test(parser LIBRARIES cudavec_loader)
cudavec_c_test(calls LIBRARIES cudavec_loader ENVIRONMENT ${sample})
cudavec_c_test(fuzz SOURCES test_fuzz.c fuzz_declarations.c LIBRARIES cudavec_loader)
cudavec_test(selftest COMMAND cudavec_command selftest LABELS c)
cudavec_discover_tests(ENVIRONMENT ${sample})
