# The functions that register tests with CTest. Each folder here with a CMakeLists.txt is a suite.
#
# A test is named FOLDER.NAME and has the labels FOLDER and c, lua, luajit or python. Each takes
#   ARGS ...         more arguments for the program
#   LABELS ...       threads: also run under ThreadSanitizer; unsanitized: too slow for sanitizers;
#                    kernels: covers GPU kernels, and is short enough for compute-sanitizer
#   ENVIRONMENT ...  more NAME=VALUE settings
#   PRINTS regex     what its output must hold
#   TIMEOUT seconds
# Give the longest tests the property COST, their seconds with no kernel cached, to start them first.
# A test that exits with status 77 is reported as skipped. CUDAVEC_DEVICE is passed through.

# cudavec_c_test passes on keywords that have no value, which CMake 3.31 and later warn of.
if(POLICY CMP0174)
  cmake_policy(SET CMP0174 NEW)
endif()

if(NOT CMAKE_CROSSCOMPILING)
  find_program(CUDAVEC_PYTHON NAMES python3 python HINTS ${PROJECT_SOURCE_DIR}/.venv/bin
               DOC "The Python that runs the tests")
  find_program(CUDAVEC_LUA NAMES lua5.4 lua54 lua DOC "The Lua 5.4 that runs the tests")
  set(CUDAVEC_PYTORCH "" CACHE FILEPATH "A Python with PyTorch, for the tests against it")
  find_program(CUDAVEC_LUAJIT NAMES luajit DOC "The LuaJIT that runs the tests")
endif()

set(luas "")
if(CUDAVEC_OTHER_LUAS AND NOT WIN32)
  set(luas luajit lua5.1 lua5.3 lua5.5)
  foreach(minor 1 3 5)
    find_program(CUDAVEC_LUA5${minor} NAMES lua5.${minor} lua5${minor}
                 DOC "The Lua 5.${minor} that runs the tests")
  endforeach()
endif()
set(CUDAVEC_TESTED_LUAS "${luas}" CACHE INTERNAL "The Luas that are tested besides 5.4")

# A cross build tests its ZIP, which tests/packaging unpacks, so the test programs must not lie
# beside the DLL that was built.
set(product ${PROJECT_BINARY_DIR})
if(CMAKE_CROSSCOMPILING)
  set(product "${PROJECT_BINARY_DIR}/dossier déplacé/${CUDAVEC_PACKAGE}")
endif()
set(CUDAVEC_PRODUCT ${product} CACHE INTERNAL "The tree that is tested")

add_library(cudavec_check STATIC support/check.c support/guarded.c)
target_include_directories(cudavec_check PUBLIC support)
target_link_libraries(cudavec_check PUBLIC cudavec m)

# An interpreter is built without the sanitizer, whose runtime must be the first library loaded.
# It in turn needs the C++ runtime at start-up, for the exceptions of modules such as PyTorch.
set(preload "")
if(CUDAVEC_SANITIZE MATCHES "(a)ddress|(t)hread")
  foreach(library lib${CMAKE_MATCH_1}${CMAKE_MATCH_2}san.so libstdc++.so.6)
    execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=${library} OUTPUT_VARIABLE file
                    OUTPUT_STRIP_TRAILING_WHITESPACE)
    list(APPEND preload ${file})
  endforeach()
  list(JOIN preload ":" preload)
  set(preload LD_PRELOAD=${preload})
endif()
set(CUDAVEC_PRELOAD "${preload}" CACHE INTERNAL "The setting that lets a host load this build")

# The folder of the emulator, where it is built. Its checks take the names of the sanitizers' own.
set(emulator "")
if(CMAKE_SYSTEM_NAME STREQUAL Linux AND CUDAVEC_CUDA AND CUDAVEC_CUDA_INCLUDE
   AND NOT CMAKE_CROSSCOMPILING AND NOT CUDAVEC_SANITIZE)
  find_program(CUDAVEC_GXX g++ DOC "The compiler of emulated kernels")
  if(CUDAVEC_GXX)
    set(emulator ${PROJECT_BINARY_DIR}/emulator)
  else()
    message(STATUS "No g++, so no test runs emulated")
  endif()
endif()
set(CUDAVEC_EMULATOR "${emulator}" CACHE INTERNAL "The folder of the emulator's libraries")

# cudavec_test(NAME COMMAND program arguments...): any command. It runs in the suite's build folder.
function(cudavec_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "PRINTS;TIMEOUT" "COMMAND;ARGS;LABELS;ENVIRONMENT")
  if(NOT lua_modules)
    set(lua_modules 5.4)
  endif()
  get_filename_component(suite ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  set(name ${suite}.${name})
  if(NOT test_TIMEOUT)
    # Some compile thousands of kernels, and wait as often for a GPU that other tests share.
    set(test_TIMEOUT 900)
  endif()
  add_test(NAME ${name} COMMAND ${test_COMMAND} ${test_ARGS})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT ${test_TIMEOUT})
  if(test_PRINTS)
    # CTest then ignores the exit status, by which a sanitizer would report.
    set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "${test_PRINTS}"
                                            FAIL_REGULAR_EXPRESSION "Sanitizer;runtime error")
  endif()
  set_property(TEST ${name} PROPERTY LABELS ${suite} ${test_LABELS})
  # Tests are small, and would meet little but drafts. So these suites run the tuned kernels.
  if(suite MATCHES "^(arrays|cuda_host|cudamat|engine|flat)$")
    list(PREPEND test_ENVIRONMENT CUDAVEC_DRAFTS=0)
  endif()
  set(lua ${CUDAVEC_PRODUCT}/share/lua/${lua_modules})
  set(library $<TARGET_FILE:cudavec>)
  if(CMAKE_CROSSCOMPILING)
    set(library ${CUDAVEC_PRODUCT}/bin/cudavec.dll)
    list(PREPEND test_ENVIRONMENT WINEPATH=Z:${CUDAVEC_PRODUCT}/bin LC_ALL=C.UTF-8)
    set_property(TEST ${name} PROPERTY FIXTURES_REQUIRED unpacked)
  endif()
  set_property(TEST ${name} PROPERTY ENVIRONMENT
    CUDAVEC_LIBRARY=${library}
    CUDAVEC_BUILD_DIR=${PROJECT_BINARY_DIR}
    CUDAVEC_SOURCE_DIR=${PROJECT_SOURCE_DIR}
    CUDAVEC_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache
    CUDAVEC_LUA=${CUDAVEC_LUA}
    CUDAVEC_LUAJIT=${CUDAVEC_LUAJIT}
    CUDAVEC_PYTHON=${CUDAVEC_PYTHON}
    CUDAVEC_SANITIZE=${CUDAVEC_SANITIZE}
    "LUA_PATH=${lua}/?.lua\;${lua}/?/init.lua\;${CMAKE_CURRENT_SOURCE_DIR}/?.lua\;${PROJECT_SOURCE_DIR}/tests/?.lua"
    LUA_CPATH=${CUDAVEC_PRODUCT}/lib/lua/${lua_modules}/?${CMAKE_SHARED_MODULE_SUFFIX}
    ASAN_OPTIONS=allocator_may_return_null=1
    TSAN_OPTIONS=allocator_may_return_null=1:die_after_fork=0
    UBSAN_OPTIONS=print_stacktrace=1
    ${test_ENVIRONMENT})
  set_property(TEST ${name} PROPERTY ENVIRONMENT_MODIFICATION
    PYTHONPATH=path_list_prepend:${PROJECT_SOURCE_DIR}/tests
    PYTHONPATH=path_list_prepend:${PROJECT_SOURCE_DIR}/python)
endfunction()

# cudavec_c_test(NAME [SOURCES ...] [LIBRARIES ...]): the program FOLDER_NAME, by default from
# test_NAME.c, linked to the library and to support/check.h. Under Wine too, in a Windows build.
function(cudavec_c_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" ""
                        "SOURCES;LIBRARIES;ARGS;LABELS;ENVIRONMENT;PRINTS;TIMEOUT")
  get_filename_component(suite ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  if(NOT test_SOURCES)
    set(test_SOURCES test_${name}.c)
  endif()
  add_executable(${suite}_${name} ${test_SOURCES})
  target_link_libraries(${suite}_${name} PRIVATE cudavec_check ${test_LIBRARIES})
  if(CMAKE_CROSSCOMPILING)
    set_target_properties(${suite}_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                      ${CMAKE_CURRENT_BINARY_DIR})
  endif()
  cudavec_test(${name} COMMAND ${suite}_${name} ARGS ${test_ARGS} LABELS c ${test_LABELS}
               ENVIRONMENT ${test_ENVIRONMENT} PRINTS ${test_PRINTS} TIMEOUT ${test_TIMEOUT})
endfunction()

# cudavec_other_lua_test(NAME LUA COMMAND ...): the test FOLDER.NAME_LUA, with the labels `luas` and
# LUA. There <lua> and CUDAVEC_LUA are its interpreter. Without that it is skipped, but not in CI.
function(cudavec_other_lua_test name lua)
  string(REGEX REPLACE "^lua" "" lua_modules ${lua})
  string(REPLACE jit 5.1 lua_modules ${lua_modules})
  string(REPLACE . "" setting ${lua})
  string(TOUPPER CUDAVEC_${setting} setting)
  set(CUDAVEC_LUA ${${setting}})
  if(CUDAVEC_LUA AND lua_modules IN_LIST CUDAVEC_OTHER_LUA_VERSIONS)
    string(REPLACE <lua> ${CUDAVEC_LUA} arguments "${ARGN}")
    cudavec_test(${name}_${lua} ${arguments} LABELS luas ${lua})
    # On each Lua it writes the same files, so they take turns.
    get_filename_component(suite ${CMAKE_CURRENT_SOURCE_DIR} NAME)
    set_tests_properties(${suite}.${name}_${lua} PROPERTIES RESOURCE_LOCK ${suite}.${name})
  else()
    cudavec_test(${name}_${lua} LABELS luas ${lua} COMMAND sh -c
                 "echo ${lua} or its headers are missing && test -z \"$CI\" && exit 77")
  endif()
endfunction()

# cudavec_lua_test(NAME FILE): a script for every Lua, which can require the files of its suite.
function(cudavec_lua_test name file)
  if(NOT CUDAVEC_HOSTS)
    return()
  endif()
  get_filename_component(file ${file} ABSOLUTE)
  set(options ENVIRONMENT ${CUDAVEC_PRELOAD} ${ARGN})
  cudavec_test(${name} COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} ${CUDAVEC_LUA} ${file} LABELS lua
               ${options})
  foreach(lua IN LISTS CUDAVEC_TESTED_LUAS)
    cudavec_other_lua_test(${name} ${lua} COMMAND <lua> ${file} ${options})
  endforeach()
endfunction()

# cudavec_luajit_test(NAME FILE): a LuaJIT script, which is given the library's path.
function(cudavec_luajit_test name file)
  if(CUDAVEC_LUAJIT)
    get_filename_component(file ${file} ABSOLUTE)
    cudavec_test(${name} COMMAND ${CUDAVEC_LUAJIT} ${file} $<TARGET_FILE:cudavec>
                 LABELS luajit unsanitized ${ARGN})
  endif()
endfunction()

# cudavec_python_test(NAME ARGS arguments...): a run of Python, which never frees all that it has.
function(cudavec_python_test name)
  if(NOT CMAKE_CROSSCOMPILING)
    cudavec_test(${name} COMMAND ${CUDAVEC_PYTHON} LABELS python
                 ENVIRONMENT ${CUDAVEC_PRELOAD} LSAN_OPTIONS=detect_leaks=0 ${ARGN})
  endif()
endfunction()

# cudavec_pytest(NAME FILE): one pytest file.
function(cudavec_pytest name file)
  get_filename_component(file ${file} ABSOLUTE)
  cudavec_python_test(${name} ARGS -m pytest -q --tb=short -p no:cacheprovider ${file} ${ARGN})
endfunction()

# cudavec_pytorch_test(NAME FILE): a pytest file whose reference is PyTorch, with that label.
function(cudavec_pytorch_test name file)
  if(CUDAVEC_PYTORCH)
    set(CUDAVEC_PYTHON ${CUDAVEC_PYTORCH})
    cudavec_pytest(${name} ${file} LABELS pytorch ${ARGN})
  endif()
endfunction()

# cudavec_emulated_test(NAME FILE): a .c, .lua or .py test with its kernels run on the host, as the
# test FOLDER.NAME_emulated with the label `emulated`.
function(cudavec_emulated_test name file)
  if(NOT CUDAVEC_EMULATOR OR (NOT CUDAVEC_HOSTS AND NOT file MATCHES "\\.c$"))
    return()
  endif()
  get_filename_component(suite ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  if(NOT suite STREQUAL "emulated")
    set(name ${name}_emulated)
  endif()
  set(CUDAVEC_TESTED_LUAS "")
  set(options LABELS emulated ENVIRONMENT CUDAVEC_DEVICE=cuda CUDAVEC_CUDA_VERSION=13 CUDAVEC_PTX=
      ${ARGN})
  if(file MATCHES "\\.c$")
    cudavec_c_test(${name} SOURCES ${file} ${options})
  elseif(file MATCHES "\\.lua$")
    cudavec_lua_test(${name} ${file} ${options})
  else()
    cudavec_pytest(${name} ${file} ${options})
  endif()
  set_property(TEST ${suite}.${name} APPEND PROPERTY ENVIRONMENT_MODIFICATION
               LD_LIBRARY_PATH=path_list_prepend:${CUDAVEC_EMULATOR})
endfunction()

# cudavec_discover_tests(): each test_NAME.c, .lua and .py of the folder that has no test yet.
function(cudavec_discover_tests)
  get_filename_component(suite ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  file(GLOB files CONFIGURE_DEPENDS test_*.c test_*.lua test_*.py)
  foreach(file IN LISTS files)
    string(REGEX REPLACE ".*/test_(.*)\\.[a-z]+$" "\\1" name ${file})
    if(TEST ${suite}.${name})
      continue()
    elseif(file MATCHES "\\.c$")
      cudavec_c_test(${name} ${ARGN})
    elseif(file MATCHES "\\.lua$")
      cudavec_lua_test(${name} ${file} ${ARGN})
    else()
      cudavec_pytest(${name} ${file} ${ARGN})
    endif()
  endforeach()
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  get_filename_component(suite ${suite} DIRECTORY)
  add_subdirectory(${suite})
endforeach()
