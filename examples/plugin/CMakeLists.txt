# cmake -S . -B build -DCMAKE_PREFIX_PATH=<where cudavec is installed> && cmake --build build
cmake_minimum_required(VERSION 3.22)
project(example C)

if(NOT TARGET cudavec::plugin) # as it is inside cudavec's own build
  find_package(cudavec 0.2 REQUIRED)
endif()

add_library(example MODULE example.c)
target_link_libraries(example PRIVATE cudavec::plugin)
set_target_properties(example PROPERTIES PREFIX ""
                                         LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
