# The generic loader, which the cudavec command and the Lua modules share.

find_path(FFI_INCLUDE_DIR ffi.h PATH_SUFFIXES ffi REQUIRED)
find_library(FFI_LIBRARY NAMES ffi libffi REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(cudavec_loader STATIC ${sources})
set_target_properties(cudavec_loader PROPERTIES C_VISIBILITY_PRESET hidden)
target_include_directories(cudavec_loader PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_include_directories(cudavec_loader SYSTEM PUBLIC ${FFI_INCLUDE_DIR})
target_link_libraries(cudavec_loader PUBLIC cudavec_platform ${FFI_LIBRARY})

# The command opens the library at run time, so that --library can name another.
file(GLOB sources CONFIGURE_DEPENDS command/*.c)
add_executable(cudavec_command ${sources})
set_target_properties(cudavec_command PROPERTIES OUTPUT_NAME cudavec PDB_NAME cudavec_command)
target_include_directories(cudavec_command PRIVATE ${PROJECT_SOURCE_DIR}/export)
target_link_libraries(cudavec_command PRIVATE cudavec_loader)
add_dependencies(cudavec_command cudavec)
if(WIN32)
  set(library_file $<TARGET_FILE_NAME:cudavec>)
else()
  set(library_file $<TARGET_SONAME_FILE_NAME:cudavec>)
  target_link_libraries(cudavec_command PRIVATE m)
endif()
if(MINGW)
  target_link_options(cudavec_command PRIVATE -municode)
endif()
target_compile_definitions(cudavec_command PRIVATE CUDAVEC_VERSION="${PROJECT_VERSION}"
                                                   CUDAVEC_LIBRARY_FILE="${library_file}")
install(TARGETS cudavec_command RUNTIME DESTINATION bin)
