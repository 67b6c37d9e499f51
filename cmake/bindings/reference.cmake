# The reference: a chapter for each header, and an entry for each run of functions with one summary.

# Whether the text `name` was something else before. It is `value` from now on.
function(text_changes result name value)
  text_get(before ${name})
  set_property(GLOBAL PROPERTY text.${name} "${value}")
  string(COMPARE NOTEQUAL "${before}" "${value}" changes)
  set(${result} ${changes} PARENT_SCOPE)
endfunction()

function(entry_close)
  text_get(prototypes prototypes)
  text_get(rows rows)
  if(NOT prototypes STREQUAL "")
    text_add(reference "\n```c\n${prototypes}```\n")
  endif()
  if(NOT rows STREQUAL "")
    text_add(reference "\n| C | Lua | Python | Notes |\n|---|---|---|---|\n${rows}")
  endif()
  set_property(GLOBAL PROPERTY text.prototypes "")
  set_property(GLOBAL PROPERTY text.rows "")
endfunction()

# Prose that Markdown leaves alone, although it has products and inequalities.
function(paragraph_add words)
  string(REGEX REPLACE " ([*<])" " \\\\\\1" words "${words}")
  text_add(reference "\n${words}\n")
endfunction()

function(reference_write)
  text_changes(new_header last_header "${header}")
  text_changes(new_section last_section "${header} ${section}")
  text_changes(new_summary last_summary "${header} ${section} ${summary}")
  text_get(about header.${header})
  if(new_summary)
    entry_close()
  endif()
  if(new_header)
    text_add(reference "\n## cudavec/${header}.h\n")
    paragraph_add("${about}")
  endif()
  if(new_section AND section MATCHES "^([^.]+)\\.? ?(.*)$")
    text_add(reference "\n### ${CMAKE_MATCH_1}\n")
    if(NOT "${CMAKE_MATCH_2}" STREQUAL "")
      paragraph_add("${CMAKE_MATCH_2}")
    endif()
  endif()
  if(new_summary AND NOT summary STREQUAL section AND NOT summary STREQUAL about)
    paragraph_add("${summary}")
  endif()

  text_add(prototypes "${prototype};\n")
  set(notes "")
  if(waits)
    list(APPEND notes "may wait")
  endif()
  if(view)
    list(APPEND notes "may be a view")
  endif()
  list(JOIN notes ", " notes)
  if(NOT "${lua_call}${python_call}${notes}" STREQUAL "")
    text_add(rows "| `${name}` | ${lua_call} | ${python_call} | ${notes} |\n")
  endif()
endfunction()

function(reference_finish file)
  entry_close()
  text_get(chapters reference)
  file(WRITE ${file} [[
# Reference

Every `cv_*` function, with its call in Lua and Python where that is [generated](description.md).
The calls that are written by hand are in [lua-reference.md](lua-reference.md) and
[python.md](python.md). [c.md](c.md) has the rules that all functions follow.

Summaries count axes from 0, as C and Python do. In Lua, axes and positions count from 1, arguments
in `[ ]` go by position or by name in a last table, and `cv.name(x, ...)` is also `x:name(...)`.
]] "${chapters}")
endfunction()
