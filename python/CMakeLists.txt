# The wheel's copy of the library, which lies in the package. pyproject.toml adds the rest.
install(FILES $<TARGET_FILE:cudavec> DESTINATION cudavec COMPONENT python EXCLUDE_FROM_ALL
        RENAME $<TARGET_FILE_PREFIX:cudavec>cudavec${CMAKE_SHARED_LIBRARY_SUFFIX})
# The types of the generated functions.
foreach(module main linalg fft)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/_described_${module}.pyi DESTINATION cudavec
          COMPONENT python EXCLUDE_FROM_ALL)
endforeach()
