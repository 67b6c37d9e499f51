find_package(Threads REQUIRED)

foreach(name gc loops memory scopes values)
  cudavec_c_test(${name} LIBRARIES cudavec_support)
endforeach()
cudavec_c_test(large LIBRARIES cudavec_support LABELS unsanitized)
cudavec_lua_test(collector test_collector.lua)
cudavec_luajit_test(luajit_collector luajit_collector.lua)

if(WIN32)
  add_library(takes_ctrl_c MODULE takes_ctrl_c.c)
  set_target_properties(takes_ctrl_c PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  cudavec_c_test(ctrl_c LIBRARIES cudavec_platform ARGS Z:$<TARGET_FILE:takes_ctrl_c>)
else()
  cudavec_c_test(threads LIBRARIES cudavec_support Threads::Threads LABELS threads
                 ENVIRONMENT CUDAVEC_THREADS=4)
  cudavec_c_test(scoped_threads LIBRARIES cudavec_support Threads::Threads LABELS threads)
  cudavec_c_test(fork LIBRARIES cudavec_support Threads::Threads ENVIRONMENT CUDAVEC_THREADS=4)
  cudavec_c_test(missing_library SOURCES test_missing_library.c ../support/hide_libraries.c
                 LIBRARIES cudavec_support ${CMAKE_DL_LIBS} ENVIRONMENT CUDAVEC_TEST_HIDE=blas)
  set_target_properties(hosts_missing_library PROPERTIES ENABLE_EXPORTS ON)

  # The locale defines numbers alone, so localedef has to be forced, and its status says nothing.
  execute_process(COMMAND localedef --quiet --force -f comma.charmap -i comma.locale
                          ${CMAKE_CURRENT_BINARY_DIR}/comma
                  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  cudavec_c_test(locale LIBRARIES cudavec_support ENVIRONMENT LOCPATH=${CMAKE_CURRENT_BINARY_DIR})
endif()
if(CUDAVEC_HOSTS)
  cudavec_pytest(folders test_folders.py)
  cudavec_pytest(unload test_unload.py)
endif()
