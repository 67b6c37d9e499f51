# The two texts that the library gives out repeat themselves and each other. It holds each distinct
# phrase once, and a text as the numbers of its phrases; src/runtime/interface.c joins them.

# Adds the phrases of the list `pieces`, and appends that text's C to `tables`.
macro(text_add name pieces)
  set(order "")
  list(REMOVE_ITEM ${pieces} "")
  foreach(piece IN LISTS ${pieces})
    string(MD5 key "${piece}")
    if(NOT DEFINED number.${key})
      set(number.${key} ${count})
      math(EXPR count "${count} + 1")
      text_reveal(phrase "${piece}")
      string(HEX "${phrase}" phrase)
      string(APPEND phrases "${phrase}00")
    endif()
    string(APPEND order "${number.${key}},")
  endforeach()
  string(LENGTH "${${name}}" length)
  string(APPEND tables "static const uint16_t ${name}_order[] = {${order}};\n"
                       "static char ${name}_text[${length} + 1];\n")
endmacro()

function(phrases_write file description declarations)
  set(count 0)
  set(phrases "")
  set(tables "")
  string(REGEX REPLACE "(\n{\"name\":\")([^\"]+)" ";\\1;\\2;" pieces "${description}")
  string(REGEX REPLACE "\"section\":\"|\",\"summary\":\"" "\\0;" pieces "${pieces}")
  string(REPLACE "\",\"returns\":" ";\",\"returns\":" pieces "${pieces}")
  string(REGEX REPLACE "([,${OPEN}]{\"name\":\"[^\"]+)(\",\"type\":\"[^\"]*\",\"role)"
         ";\\1;\\2" pieces "${pieces}")
  string(REGEX REPLACE "[,${OPEN}]{\"name\":\"[^\";]+\"," ";\\0" pieces "${pieces}")
  string(REPLACE "${CLOSE}},;" ";${CLOSE}}," pieces "${pieces}")
  text_add(description pieces)
  string(REGEX REPLACE "([A-Za-z0-9_]+)\\(" ";\\1;(" pieces "${declarations}")
  string(REGEX REPLACE "\n|, " "\\0;" pieces "${pieces}")
  text_add(declarations pieces)
  string(REGEX REPLACE "(..)" "0x\\1," phrases "${phrases}")
  file(WRITE ${file} "enum { PHRASE_COUNT = ${count} };\n"
                     "static const unsigned char phrases[] = {${phrases}};\n${tables}")
endfunction()
