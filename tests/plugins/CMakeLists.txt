# plugin_fixture(NAME SOURCES...): NAME.so or NAME.dll, in the suite's build folder.
function(plugin_fixture name)
  add_library(plugins_${name}_module MODULE ${ARGN})
  target_link_libraries(plugins_${name}_module PRIVATE cudavec::plugin)
  set_target_properties(plugins_${name}_module PROPERTIES OUTPUT_NAME ${name} PREFIX ""
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

# Without optimisation a compiler is least willing to drop the slots that are not used.
plugin_fixture(probe probe.c probe_kernel.c)
target_compile_options(plugins_probe_module PRIVATE -O0)

set(faults NO_PLUGIN TOO_NEW NEEDS_MORE DUPLICATE NULL_NAME BAD_NAME NULL_FUNCTION NULL_PARAMETERS
           BAD_PARAMETERS BAD_COUNT REFUSES SILENT LOADS_ITSELF)
if(NOT WIN32)
  list(APPEND faults UNRESOLVED)
endif()
foreach(fault IN LISTS faults)
  string(TOLOWER ${fault} name)
  plugin_fixture(${name} faulty.c)
  target_compile_definitions(plugins_${name}_module PRIVATE FAULT_${fault}
                             SUFFIX="${CMAKE_SHARED_MODULE_SUFFIX}")
endforeach()

set(example ${PROJECT_BINARY_DIR}/examples/plugin/example${CMAKE_SHARED_MODULE_SUFFIX})
if(CMAKE_CROSSCOMPILING)
  # The example is built on its own against the unpacked ZIP, and the tests use that DLL.
  set(example ${CMAKE_CURRENT_BINARY_DIR}/standalone/example${CMAKE_SHARED_MODULE_SUFFIX})
  cudavec_test(standalone COMMAND ${CMAKE_CTEST_COMMAND} --build-and-test
    ${CUDAVEC_PRODUCT}/share/doc/cudavec/examples/plugin ${CMAKE_CURRENT_BINARY_DIR}/standalone
    --build-generator ${CMAKE_GENERATOR} --build-options --toolchain ${CMAKE_TOOLCHAIN_FILE}
    -Dcudavec_DIR=${CUDAVEC_PRODUCT}/lib/cmake/cudavec)
  set_tests_properties(plugins.standalone PROPERTIES FIXTURES_SETUP example_plugin)
endif()
set(settings ENVIRONMENT EXAMPLE_PLUGIN=${example} PLUGIN_SUFFIX=${CMAKE_SHARED_MODULE_SUFFIX})

cudavec_c_test(calls LIBRARIES cudavec_support LABELS kernels ${settings})
cudavec_c_test(loading LIBRARIES cudavec_support ${settings})
cudavec_c_test(threads LIBRARIES cudavec_support cudavec_platform LABELS threads ${settings})
if(NOT WIN32)
  plugin_fixture(waits waits.c)
  cudavec_c_test(fork SOURCES fork.c LIBRARIES cudavec_support cudavec_platform ${settings})
  foreach(target plugins_waits_module plugins_fork)
    target_compile_definitions(${target} PRIVATE WAITS_FOR="waits.pipe")
  endforeach()
endif()
cudavec_emulated_test(calls test_calls.c LIBRARIES cudavec_support ${settings})
cudavec_emulated_test(lua test_lua.lua ${settings})
if(CUDAVEC_HOSTS)
  cudavec_test(listing COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR}
               ${CUDAVEC_PRODUCT}/bin/cudavec${CMAKE_EXECUTABLE_SUFFIX} plugin ${example}
               PRINTS "saxpy\\(a, x, y\\): a \\* x \\+ y")
  cudavec_pytest(building test_building.py LABELS unsanitized ${settings}
                 ENVIRONMENT CC=${CMAKE_C_COMPILER} CMAKE=${CMAKE_COMMAND})
  cudavec_discover_tests(${settings})
endif()

if(CMAKE_CROSSCOMPILING)
  get_property(tests DIRECTORY PROPERTY TESTS)
  list(REMOVE_ITEM tests plugins.standalone)
  set_property(TEST ${tests} APPEND PROPERTY FIXTURES_REQUIRED example_plugin)
endif()
