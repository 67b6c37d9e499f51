cudavec_lua_test(julia test_julia.lua LABELS unsanitized)
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
cudavec_lua_test(manual test_manual.lua ARGS ${pages})
cudavec_discover_tests()
if(CUDAVEC_HOSTS AND CMAKE_CROSSCOMPILING)
  # It calls every function, and linear algebra needs OpenBLAS.
  set_tests_properties(lua.arguments PROPERTIES DISABLED $<NOT:$<BOOL:${CUDAVEC_WINDOWS_OPENBLAS}>>)
endif()
