if(NOT CUDAVEC_HOSTS)
  return()
endif()

find_library(LUA_LIBRARY NAMES lua5.4 lua54 REQUIRED)
add_executable(embed_application application.c)
target_include_directories(embed_application SYSTEM PRIVATE ${LUA_INCLUDE_DIR})
target_link_libraries(embed_application PRIVATE ${LUA_LIBRARY})
# A cross build runs it from the unpacked ZIP, in tests/packaging.
if(NOT CMAKE_CROSSCOMPILING)
  cudavec_test(application COMMAND embed_application LABELS lua PRINTS "root mean square: 5\n")
endif()
