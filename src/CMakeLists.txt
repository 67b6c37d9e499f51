# The library: cudavec_objects holds its code, and cudavec is the shared library.

add_subdirectory(platform)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(GLOB public_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/export/cudavec/*.h)
add_custom_command(
  OUTPUT ${generated}/declarations.inc ${generated}/cudavec.map ${generated}/cudavec.def
  COMMAND ${CMAKE_COMMAND} -DEXPORT=${PROJECT_SOURCE_DIR}/export -DOUTPUT=${generated}
          -P ${PROJECT_SOURCE_DIR}/cmake/interface.cmake
  DEPENDS ${public_headers} ${PROJECT_SOURCE_DIR}/cmake/interface.cmake)

file(GLOB sources CONFIGURE_DEPENDS core/*.c)
add_library(cudavec_objects OBJECT ${sources} ${generated}/declarations.inc)
target_include_directories(cudavec_objects PUBLIC ${PROJECT_SOURCE_DIR}/export PRIVATE ${generated})

add_library(cudavec SHARED)
target_link_libraries(cudavec PRIVATE cudavec_objects)
target_include_directories(cudavec INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/export>)
set_target_properties(cudavec PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

install(TARGETS cudavec RUNTIME DESTINATION bin LIBRARY DESTINATION lib ARCHIVE DESTINATION lib)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/export/ DESTINATION include)
