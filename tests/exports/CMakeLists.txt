# These inspect the library's file, so they run on the build machine in a Windows build too.
cudavec_test(symbols LABELS unsanitized
  COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_C_COMPILER} -DNM=${CMAKE_NM} -DOBJDUMP=${CMAKE_OBJDUMP}
          -DSTRIP=${CMAKE_STRIP} -P ${CMAKE_CURRENT_SOURCE_DIR}/symbols.cmake)

cudavec_luajit_test(luajit_declarations luajit_declarations.lua)
cudavec_luajit_test(luajit_twice luajit_twice.lua)
cudavec_discover_tests(LABELS unsanitized ENVIRONMENT CC=${CMAKE_C_COMPILER}
                       CUDAVEC_CUDA_INCLUDE=${CUDAVEC_CUDA_INCLUDE})
