# The generic loader, which the cudavec command and the Lua modules share.

find_path(FFI_INCLUDE_DIR ffi.h PATH_SUFFIXES ffi REQUIRED)
find_library(FFI_LIBRARY NAMES ffi libffi REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(cudavec_loader STATIC ${sources})
set_target_properties(cudavec_loader PROPERTIES C_VISIBILITY_PRESET hidden)
target_include_directories(cudavec_loader PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_include_directories(cudavec_loader SYSTEM PUBLIC ${FFI_INCLUDE_DIR})
target_link_libraries(cudavec_loader PUBLIC cudavec_platform ${FFI_LIBRARY})
