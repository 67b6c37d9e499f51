# Derives from the public headers everything that repeats them, into OUTPUT:
# declarations.inc (the bytes of cv_declarations), cudavec.map and cudavec.def (the export lists).
#   cmake -DEXPORT=<export folder> -DOUTPUT=<folder> -P interface.cmake
cmake_minimum_required(VERSION 3.22)

# These two define the types that the others use.
set(headers ${EXPORT}/cudavec/runtime.h ${EXPORT}/cudavec/array.h)
file(GLOB all_headers ${EXPORT}/cudavec/*.h)
list(APPEND headers ${all_headers})
list(REMOVE_DUPLICATES headers)

set(text "")
foreach(header IN LISTS headers)
  file(READ ${header} part)
  string(REGEX REPLACE "/\\*[^*]*\\*+([^/*][^*]*\\*+)*/" "" part "${part}")
  string(REGEX REPLACE "#ifdef __cplusplus[^#]*#endif" "" part "${part}")
  string(REGEX REPLACE "\n#[^\n]*" "" part "${part}")
  string(APPEND text "${part}")
endforeach()
string(REGEX REPLACE "[ \r\n]+" " " text "${text}")
string(REGEX REPLACE "static const [^;]*; " "" text "${text}")
string(REGEX REPLACE "; " ";\n" text "${text}")
string(STRIP "${text}" text)

string(REGEX MATCHALL "[A-Za-z_][A-Za-z0-9_]*\\(" names "${text}")
list(TRANSFORM names REPLACE "\\(" "")
list(JOIN names ";\n" map)
file(WRITE ${OUTPUT}/cudavec.map "{\nglobal:\n${map};\nlocal: *;\n};\n")
list(JOIN names "\n" def)
file(WRITE ${OUTPUT}/cudavec.def "LIBRARY cudavec.dll\nEXPORTS\n${def}\n")

# Its struct is the CUDA toolkit's, which no FFI knows.
string(REPLACE "struct cudaDeviceProp GetDeviceProp(void);\n" "" text "${text}")
string(HEX "${text}\n" bytes)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
file(WRITE ${OUTPUT}/declarations.inc "${bytes}0\n")
