# Writes the files of KERNELS as the rows of a C table, {name, bytes}, into OUTPUT.
#   cmake -DKERNELS=<kernels folder> -DOUTPUT=<file> -P embed_kernels.cmake
cmake_minimum_required(VERSION 3.22)

file(GLOB_RECURSE names RELATIVE ${KERNELS} ${KERNELS}/*.h ${KERNELS}/*.cuh ${KERNELS}/*.cu)
set(rows "")
foreach(name IN LISTS names)
  file(READ ${KERNELS}/${name} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND rows "{\"${name}\", (const char[]){${bytes}0}},\n")
endforeach()
file(WRITE ${OUTPUT} "${rows}")
