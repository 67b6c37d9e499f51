# cudavec::plugin, which gives a plugin its header and links nothing.

set(imports ${CMAKE_CURRENT_BINARY_DIR}/cudavec/imports.inc)
set(exports ${PROJECT_BINARY_DIR}/src/generated/cudavec.def)
add_custom_command(OUTPUT ${imports} DEPENDS imports.cmake ${exports}
  COMMAND ${CMAKE_COMMAND} -DEXPORT=${PROJECT_SOURCE_DIR}/export -DLIST=${exports}
          -DOUTPUT=${imports} -P ${CMAKE_CURRENT_SOURCE_DIR}/imports.cmake)
add_custom_target(cudavec_plugin_imports ALL DEPENDS ${imports})
add_dependencies(cudavec_plugin_imports cudavec)

add_library(cudavec_plugin INTERFACE)
add_library(cudavec::plugin ALIAS cudavec_plugin)
add_dependencies(cudavec_plugin cudavec_plugin_imports)
set_target_properties(cudavec_plugin PROPERTIES EXPORT_NAME plugin)
target_include_directories(cudavec_plugin INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/export> $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
  $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>)

install(TARGETS cudavec_plugin EXPORT cudavec INCLUDES DESTINATION include)
install(FILES cudavec_plugin.h DESTINATION include)
install(FILES ${imports} DESTINATION include/cudavec)
install(FILES ${PROJECT_SOURCE_DIR}/examples/plugin/CMakeLists.txt
        DESTINATION share/doc/cudavec/examples/plugin)
