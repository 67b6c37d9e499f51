# Writes what follows from the description, which is all that it knows of the headers. In OUTPUT:
#   share/lua/5.4/cudavec/operations.lua   Lua's functions, and annotations.lua beside it
#   python/*.pyi                           the types of Python's, which it makes as it runs
#   share/doc/cudavec/reference.md         the reference
#   cmake -DDESCRIPTION=<file> -DLUA_BY_HAND=<file> -DPYTHON_BY_HAND=<file> -DOUTPUT=<folder>
#         -P bindings.cmake
cmake_minimum_required(VERSION 3.22)
foreach(part interface/text bindings/entry bindings/lua bindings/python bindings/reference)
  include(${CMAKE_CURRENT_LIST_DIR}/${part}.cmake)
endforeach()

# The operations that a binding offers by its own code: the words on its list's lines of names.
function(names_read result file)
  file(STRINGS ${file} lines REGEX "^[a-z0-9_ ]+$")
  string(REGEX MATCHALL "[a-z0-9_]+" names "${lines}")
  set(${result} "${names}" PARENT_SCOPE)
endfunction()
names_read(lua_by_hand ${LUA_BY_HAND})
names_read(python_by_hand ${PYTHON_BY_HAND})

file(READ ${DESCRIPTION} description)
text_hide(description "${description}")
string(REGEX MATCHALL "\"[a-z]+\":${OPEN}\n|{\"name\":[^\n]*}" lines "${description}")
foreach(line IN LISTS lines)
  if(line MATCHES "^\"([a-z]+)\"")
    set(part ${CMAKE_MATCH_1})
  elseif(part STREQUAL "functions")
    function_write("${line}")
  elseif(NOT part STREQUAL "constants")
    definition_read(${part} "${line}")
  endif()
endforeach()

lua_finish(${OUTPUT}/share/lua/5.4/cudavec)
python_finish(${OUTPUT}/python)
reference_finish(${OUTPUT}/share/doc/cudavec/reference.md)
