# The Lua 5.4 module. The build tree gets the layout of an installation.

find_path(LUA_INCLUDE_DIR lua.h PATH_SUFFIXES lua5.4 lua54 lua-5.4 REQUIRED)
# Elsewhere a module takes Lua's functions from its host.
if(WIN32)
  find_library(LUA_LIBRARY NAMES lua54 lua5.4 REQUIRED)
endif()

file(GLOB sources CONFIGURE_DEPENDS core/*.c)
add_library(cudavec_lua_core MODULE ${sources})
target_include_directories(cudavec_lua_core SYSTEM PRIVATE ${LUA_INCLUDE_DIR})
target_link_libraries(cudavec_lua_core PRIVATE cudavec cudavec_loader cudavec_platform m
                      $<$<BOOL:${WIN32}>:${LUA_LIBRARY}>)
target_compile_definitions(cudavec_lua_core PRIVATE
                           $<IF:$<BOOL:${WIN32}>,LUA_BUILD_AS_DLL,_POSIX_C_SOURCE=200809L>)
# An operator is some twenty short calls into Lua and the library.
target_compile_options(cudavec_lua_core PRIVATE $<$<NOT:$<BOOL:${WIN32}>>:-fno-plt>)
set_target_properties(cudavec_lua_core PROPERTIES
  OUTPUT_NAME core
  PREFIX ""
  C_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/lua/5.4/cudavec
  INSTALL_RPATH "$ORIGIN;$ORIGIN/../../..")
install(TARGETS cudavec_lua_core LIBRARY DESTINATION lib/lua/5.4/cudavec)

set(share ${PROJECT_BINARY_DIR}/share/lua/5.4)
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} cudavec.lua cudavec/*.lua)
foreach(script IN LISTS scripts)
  add_custom_command(OUTPUT ${share}/${script} DEPENDS ${script}
    COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${share}/${script})
endforeach()
list(TRANSFORM scripts PREPEND ${share}/)

# src/CMakeLists.txt generates cudavec/operations.lua and annotations.lua beside them.
add_custom_target(cudavec_lua_scripts ALL DEPENDS ${scripts})
install(DIRECTORY ${share} DESTINATION share/lua)

add_subdirectory(ffi)
