# The library exports the functions that its headers declare and nothing else, needs only the
# system's own libraries, and is small.
cmake_minimum_required(VERSION 3.22)
set(library $ENV{CUDAVEC_LIBRARY})

function(output_of result)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  set(${result} "${output}" PARENT_SCOPE)
endfunction()

# Each match of the pattern in the text gives its first group.
function(find_all result pattern text)
  string(REGEX MATCHALL "${pattern}" matches "${text}")
  list(TRANSFORM matches REPLACE "${pattern}" "\\1")
  set(${result} ${matches} PARENT_SCOPE)
endfunction()

function(require_subset complaint names allowed)
  list(REMOVE_ITEM names ${allowed})
  if(names)
    message(SEND_ERROR "${complaint}: ${names}")
  endif()
endfunction()

# The compiler lists the declarations, since the build derives its own list from the same text.
file(GLOB_RECURSE headers $ENV{CUDAVEC_SOURCE_DIR}/export/*.h)
list(TRANSFORM headers REPLACE ".+" "#include \"\\0\"\n")
file(WRITE headers.c ${headers})
output_of(text ${COMPILER} -E headers.c)
string(REGEX REPLACE "[][;]" " " text "${text}")
string(REGEX MATCHALL "# [0-9]+ \"[^\"]*/export/[^#]*" text "${text}")
find_all(declared "([A-Za-z_][A-Za-z0-9_]*)\\(" "${text}")

output_of(report ${OBJDUMP} -p ${library})
if(library MATCHES "\\.dll$")
  string(REGEX MATCH "\\[Ordinal/Name Pointer\\] Table[^\n]*(\n\t[^\n]+)+" table "${report}")
  string(REGEX REPLACE "[][]" " " table "${table}")
  find_all(exported "\t[^\n]* ([A-Za-z_][A-Za-z0-9_]*)" "${table}")
  find_all(needed "DLL Name: ([^\n]+)" "${report}")
  set(system KERNEL32.dll msvcrt.dll)
else()
  output_of(table ${NM} --dynamic --defined-only ${library})
  find_all(exported "[0-9a-f]+ . ([^\n]+)" "${table}")
  find_all(needed "NEEDED +([a-z0-9]+)" "${report}")
  set(system ld libc libdl libm libpthread)
endif()

require_subset("Not found in the headers" "Cuda_Add;cv_version" "${declared}")
require_subset("Declared but not exported" "${declared}" "${exported}")
require_subset("Exported but not declared" "${exported}" "${declared}")
require_subset("Needed at load time" "${needed}" "${system}")

output_of(nothing ${STRIP} -o stripped ${library})
file(SIZE stripped bytes)
list(LENGTH exported count)
message(STATUS "${count} exports; ${bytes} bytes stripped; needs ${needed}")
if(bytes GREATER_EQUAL 4000000)
  message(SEND_ERROR "The stripped library is not under 4 MB")
endif()
