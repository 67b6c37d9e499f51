# require "cudavec.ffi". It links no libcudavec, so it serves any library alone.

find_path(LUA_INCLUDE_DIR lua.h PATH_SUFFIXES lua5.4 lua54 lua-5.4 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(cudavec_lua_ffi MODULE ${sources})
target_include_directories(cudavec_lua_ffi SYSTEM PRIVATE ${LUA_INCLUDE_DIR})
target_link_libraries(cudavec_lua_ffi PRIVATE cudavec_loader $<$<BOOL:${WIN32}>:${LUA_LIBRARY}>)
target_compile_definitions(cudavec_lua_ffi PRIVATE $<$<BOOL:${WIN32}>:LUA_BUILD_AS_DLL>)
set_target_properties(cudavec_lua_ffi PROPERTIES
  OUTPUT_NAME ffi
  PREFIX ""
  C_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/lua/5.4/cudavec)
install(TARGETS cudavec_lua_ffi LIBRARY DESTINATION lib/lua/5.4/cudavec)

# Named ffi.lua, it would hide the module itself.
configure_file(annotations.lua ${PROJECT_BINARY_DIR}/share/lua/5.4/cudavec/ffi_annotations.lua
               COPYONLY)
