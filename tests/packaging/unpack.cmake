# Makes the Windows ZIP, unpacks it as PRODUCT, and adds OpenBLAS and an application that embeds Lua.
cmake_minimum_required(VERSION 3.22)

cmake_path(GET PRODUCT PARENT_PATH folder)
cmake_path(GET PRODUCT FILENAME name)
file(REMOVE_RECURSE ${folder})
execute_process(COMMAND ${CMAKE_CPACK_COMMAND} WORKING_DIRECTORY ${BUILD} COMMAND_ERROR_IS_FATAL ANY)
file(ARCHIVE_EXTRACT INPUT ${BUILD}/${name}.zip DESTINATION ${folder})

set(expected bin/cudavec.dll lib/libcudavec.dll.a lib/cudavec.def include/cudavec.h
             share/doc/cudavec/LICENSE share/doc/cudavec/licences/kissfft.txt)
if(HOSTS)
  list(APPEND expected share/doc/cudavec/licences/libffi.txt)
  cmake_path(REPLACE_FILENAME LUA lua54.dll OUTPUT_VARIABLE lua_library)
  file(COPY ${BUILD}/bin/embed_application.exe ${lua_library} DESTINATION ${PRODUCT}/bin)
endif()
if(OPENBLAS)
  file(COPY ${OPENBLAS} DESTINATION ${PRODUCT}/bin)
endif()
foreach(file IN LISTS expected)
  if(NOT EXISTS ${PRODUCT}/${file})
    message(SEND_ERROR "The ZIP lacks ${file}")
  endif()
endforeach()
