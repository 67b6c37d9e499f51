# The Lua modules, for the Lua of LUA_INCLUDE_DIR and, with CUDAVEC_OTHER_LUAS, for each other that
# is found. Those for 5.1 serve LuaJIT too. The build tree gets the layout of an installation.

# The version of the headers in a folder, such as 5.4, or nothing.
function(lua_version_read result folder)
  set(${result} "" PARENT_SCOPE)
  if(EXISTS ${folder}/lua.h)
    file(STRINGS ${folder}/lua.h lines REGEX "^#define[ \t]+LUA_VERSION_(NUM|MINOR_N)[ \t]")
    if(lines MATCHES "(NUM[ \t]+50|MINOR_N[ \t]+)([0-9])")
      set(${result} 5.${CMAKE_MATCH_2} PARENT_SCOPE)
    endif()
  endif()
endfunction()

# cudavec_lua_NAME, from the sources in NAME/. Another Lua's target ends in its version.
function(lua_module_add name version headers ending)
  set(target cudavec_lua_${name}${ending})
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c)
  if(version VERSION_LESS 5.4)
    list(APPEND sources compat/compat.c)
  endif()
  add_library(${target} MODULE ${sources})
  target_include_directories(${target} PRIVATE compat)
  target_include_directories(${target} SYSTEM BEFORE PRIVATE ${headers})
  target_link_libraries(${target} PRIVATE cudavec_loader $<$<BOOL:${WIN32}>:${LUA_LIBRARY}>)
  target_compile_definitions(${target} PRIVATE $<$<BOOL:${WIN32}>:LUA_BUILD_AS_DLL>)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name}
    PREFIX ""
    C_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/lua/${version}/cudavec)
  # LuaJIT still runs finalizers after it has unloaded its modules.
  if(version STREQUAL "5.1" AND NOT WIN32)
    target_link_options(${target} PRIVATE LINKER:-z,nodelete)
  endif()
  # The linter reads a file once for each command, and 5.1 has nearly all that differs.
  if(ending AND NOT version STREQUAL "5.1")
    set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
  # cudavec.ffi links no libcudavec, so it serves any library alone.
  if(name STREQUAL "core")
    target_link_libraries(${target} PRIVATE cudavec cudavec_platform m)
    if(NOT WIN32)
      target_compile_definitions(${target} PRIVATE _POSIX_C_SOURCE=200809L)
      # An operator is some twenty short calls into Lua and the library.
      target_compile_options(${target} PRIVATE -fno-plt)
    endif()
    set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN;$ORIGIN/../../..")
  endif()
  install(TARGETS ${target} LIBRARY DESTINATION lib/lua/${version}/cudavec)
endfunction()

# Every Lua gets the same scripts.
function(lua_scripts_add version ending)
  set(share ${PROJECT_BINARY_DIR}/share/lua/${version})
  file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} cudavec.lua cudavec/*.lua)
  list(TRANSFORM scripts PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ OUTPUT_VARIABLE sources)
  # Named ffi.lua, it would hide the module itself.
  list(APPEND scripts cudavec/ffi_annotations.lua)
  list(APPEND sources ${CMAKE_CURRENT_SOURCE_DIR}/ffi/annotations.lua)
  # src/CMakeLists.txt generates these in the folder of 5.4.
  if(NOT version STREQUAL "5.4")
    foreach(script cudavec/operations.lua cudavec/annotations.lua)
      list(APPEND scripts ${script})
      list(APPEND sources ${PROJECT_BINARY_DIR}/share/lua/5.4/${script})
    endforeach()
  endif()
  list(TRANSFORM scripts PREPEND ${share}/)
  foreach(script source IN ZIP_LISTS scripts sources)
    add_custom_command(OUTPUT ${script} DEPENDS ${source}
                       COMMAND ${CMAKE_COMMAND} -E copy ${source} ${script})
  endforeach()
  add_custom_target(cudavec_lua_scripts${ending} ALL DEPENDS ${scripts})
  add_dependencies(cudavec_lua_scripts${ending} cudavec_objects)
  install(DIRECTORY ${share} DESTINATION share/lua)
endfunction()

function(lua_add version headers ending)
  lua_module_add(core ${version} ${headers} "${ending}")
  lua_module_add(ffi ${version} ${headers} "${ending}")
  lua_scripts_add(${version} "${ending}")
endfunction()

find_path(LUA_INCLUDE_DIR lua.h PATH_SUFFIXES lua5.4 lua54 lua-5.4 REQUIRED)
lua_version_read(first ${LUA_INCLUDE_DIR})
if(NOT first MATCHES "^5\\.[1345]$")
  message(FATAL_ERROR "LUA_INCLUDE_DIR, ${LUA_INCLUDE_DIR}, has no headers of Lua 5.1, 5.3, 5.4 or 5.5")
elseif(CUDAVEC_TESTS AND NOT first STREQUAL "5.4")
  message(FATAL_ERROR "The tests need Lua 5.4, but ${LUA_INCLUDE_DIR} has Lua ${first}: "
                      "set LUA_INCLUDE_DIR, or CUDAVEC_TESTS=OFF")
endif()
# Elsewhere a module takes Lua's functions from its host.
if(WIN32)
  string(REPLACE . "" digits ${first})
  find_library(LUA_LIBRARY NAMES lua${digits} lua${first} REQUIRED)
endif()
lua_add(${first} ${LUA_INCLUDE_DIR} "")
# LuaRocks puts the command in bin/ of its tree, and the library beside the module.
target_compile_definitions(cudavec_command PRIVATE
                           CUDAVEC_ROCK_FOLDER="/../lib/lua/${first}/cudavec/")

set(others "")
foreach(version 5.1 5.3 5.4 5.5)
  if(NOT CUDAVEC_OTHER_LUAS OR WIN32 OR version STREQUAL first)
    continue()
  endif()
  string(REPLACE . "" digits ${version})
  set(folders lua${version} lua${digits} lua-${version})
  if(version STREQUAL "5.1")
    list(APPEND folders luajit-2.1)
  endif()
  list(TRANSFORM folders APPEND /lua.h)
  set(setting CUDAVEC_LUA${digits}_INCLUDE_DIR)
  set(${setting} "" CACHE PATH "The headers of Lua ${version}, if they are in no usual place")
  set(headers ${${setting}})
  if(NOT headers)
    unset(header)
    find_file(header NAMES ${folders} lua.h NO_CACHE)
    get_filename_component(headers ${header} DIRECTORY)
  endif()
  lua_version_read(found "${headers}")
  if(found STREQUAL version)
    lua_add(${version} ${headers} _${version})
    list(APPEND others ${version})
  elseif(${setting})
    message(FATAL_ERROR "${setting}, ${headers}, has no headers of Lua ${version}")
  endif()
endforeach()
string(JOIN ", " all ${first} ${others})
message(STATUS "Lua modules: ${all}")
set(CUDAVEC_LUA_VERSION ${first} PARENT_SCOPE)
set(CUDAVEC_OTHER_LUA_VERSIONS ${others} PARENT_SCOPE)
