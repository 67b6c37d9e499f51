# Writes LuaLS annotations for the element-wise methods, which have no Lua source of their own.
#   cmake -DHEADER=<elementwise.h> -DOUTPUT=<file> -P annotations.cmake
cmake_minimum_required(VERSION 3.22)

file(READ ${HEADER} text)
string(REGEX REPLACE "[ \r\n]+" " " text "${text}")
string(REGEX MATCHALL "cv_[a-z0-9_]+\\(cv_array \\*\\*result(, const cv_array \\*[a-z]+)+\\)"
       prototypes "${text}")

set(lines "---@meta\n\n---@class cv.Array\n")
foreach(prototype IN LISTS prototypes)
  string(REGEX REPLACE "const cv_array \\*([a-z]+)" "\\1: cv.Operand" prototype "${prototype}")
  string(REGEX MATCH "cv_([a-z0-9_]+)\\(cv_array \\*\\*result, (.*)" prototype "${prototype}")
  set(name ${CMAKE_MATCH_1})
  set(type "fun(${CMAKE_MATCH_2}: cv.Array")
  string(APPEND lines "---@field ${name} ${type}\n")
  if(NOT name MATCHES "^(where|bessel_j|complex|prelu)$")
    string(APPEND lines "---@field ${name}_ ${type}\n")
  endif()
endforeach()
file(WRITE ${OUTPUT} "${lines}")
