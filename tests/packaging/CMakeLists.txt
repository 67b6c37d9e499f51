if(NOT CUDAVEC_HOSTS AND NOT CMAKE_CROSSCOMPILING)
  return()
endif()

if(NOT CMAKE_CROSSCOMPILING)
  cudavec_discover_tests(LABELS unsanitized
                         ENVIRONMENT CC=${CMAKE_C_COMPILER} CMAKE=${CMAKE_COMMAND}
                                     CUDAVEC_KISSFFT_ARCHIVE=${CUDAVEC_KISSFFT_ARCHIVE})
  set_tests_properties(packaging.rock PROPERTIES SKIP_REGULAR_EXPRESSION "1 skipped")
  foreach(lua IN LISTS CUDAVEC_TESTED_LUAS)
    cudavec_other_lua_test(rock ${lua} COMMAND ${CUDAVEC_PYTHON} -m pytest -q
                           -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/test_rock.py
                           ENVIRONMENT CUDAVEC_KISSFFT_ARCHIVE=${CUDAVEC_KISSFFT_ARCHIVE})
  endforeach()
  return()
endif()

# Every test of a cross build uses what this unpacks.
add_test(NAME packaging.unpack
  COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DPRODUCT=${CUDAVEC_PRODUCT}
          -DLUA=${CUDAVEC_LUA} -DHOSTS=${CUDAVEC_HOSTS} -DOPENBLAS=${CUDAVEC_WINDOWS_OPENBLAS}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/unpack.cmake)
set_tests_properties(packaging.unpack PROPERTIES FIXTURES_SETUP unpacked)

set(wine ${CMAKE_CROSSCOMPILING_EMULATOR})
cudavec_c_test(version_resource SOURCES version_resource.c LIBRARIES version)
if(CUDAVEC_HOSTS)
  cudavec_test(selftest COMMAND ${wine} ${CUDAVEC_PRODUCT}/bin/cudavec.exe selftest)
  cudavec_test(application PRINTS "root mean square: 5\r?\n"
    COMMAND ${CMAKE_COMMAND} -E env --unset=LUA_PATH --unset=LUA_CPATH --unset=WINEPATH
            ${wine} ${CUDAVEC_PRODUCT}/bin/embed_application.exe)
endif()
if(CUDAVEC_WINDOWS_PYTHON)
  cudavec_test(ctypes PRINTS "5 13 17 25" COMMAND ${wine} ${CUDAVEC_WINDOWS_PYTHON}
               ${PROJECT_SOURCE_DIR}/examples/python/flat.py Z:${CUDAVEC_PRODUCT}/bin/cudavec.dll)
  cudavec_test(wheel COMMAND ${CMAKE_COMMAND} -DEMULATOR=${wine} -DPYTHON=${CUDAVEC_WINDOWS_PYTHON}
               -P ${CMAKE_CURRENT_SOURCE_DIR}/wheel.cmake)
endif()
