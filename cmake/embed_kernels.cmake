# Writes the files of KERNELS as the rows of a C table, {name, bytes}, into OUTPUT.
#   cmake -DKERNELS=<kernels folder> -DOUTPUT=<file> -P embed_kernels.cmake
cmake_minimum_required(VERSION 3.22)

# Without comments and indentation. Lines keep their numbers, for the compiler's messages.
function(text_shrink result text)
  string(ASCII 1 begin)
  string(ASCII 2 end)
  string(REGEX REPLACE "/\\*([^*]*(\\*+[^/*][^*]*)*)\\*+/" "${begin}\\1${end}" text "${text}")
  while(text MATCHES "${begin}[^${end}\n]*\n")
    string(REGEX REPLACE "${begin}[^${end}\n]*\n" "\n${begin}" text "${text}")
  endwhile()
  string(REGEX REPLACE "${begin}[^${end}]*${end}" " " text "${text}")
  string(REGEX REPLACE " +\\\\\n" " \\\\\n" text "${text}")
  string(REGEX REPLACE " *\n *" "\n" text "${text}")
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE names RELATIVE ${KERNELS} ${KERNELS}/*.h ${KERNELS}/*.cuh ${KERNELS}/*.cu)
set(rows "")
foreach(name IN LISTS names)
  file(READ ${KERNELS}/${name} text)
  text_shrink(text "${text}")
  string(HEX "${text}" bytes)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND rows "{\"${name}\", (const char[]){${bytes}0}},\n")
endforeach()
file(WRITE ${OUTPUT} "${rows}")
