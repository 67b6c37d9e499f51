if(CMAKE_CROSSCOMPILING AND TARGET cudart_stand_in AND CUDAVEC_NATIVE_COMMAND)
  add_executable(shipping_application application.c)
  target_link_libraries(shipping_application PRIVATE cudavec)
  cudavec_test(windows COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:shipping_application>
               -DSTAND_IN=$<TARGET_FILE:cudart_stand_in> -DCOMMAND=${CUDAVEC_NATIVE_COMMAND}
               -DSTAND_IN_12=$<TARGET_FILE:cudart_12_stand_in>
               -DEMULATOR=${CMAKE_CROSSCOMPILING_EMULATOR} -P ${CMAKE_CURRENT_SOURCE_DIR}/windows.cmake)
endif()

if(NOT TARGET hide_libraries OR NOT CUDAVEC_HOSTS)
  return()
endif()
set(options LABELS unsanitized ENVIRONMENT HIDE_LIBRARIES=$<TARGET_FILE:hide_libraries>)
# With an empty cache it compiles some 600 kernels.
cudavec_pytest(cudamat test_cudamat.py TIMEOUT 1200 ${options})
cudavec_discover_tests(${options})
# Both compile the same kernels, three at a time, and the second finds them in the cache.
set_tests_properties(shipping.interfaces shipping.small_folder PROPERTIES RESOURCE_LOCK flat_pack)
set_tests_properties(shipping.small_folder PROPERTIES SKIP_REGULAR_EXPRESSION "[0-9]+ skipped")
set_tests_properties(shipping.cudamat PROPERTIES COST 240)
