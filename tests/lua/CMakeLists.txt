cudavec_lua_test(julia test_julia.lua LABELS unsanitized)
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
cudavec_lua_test(manual test_manual.lua ARGS ${pages})
cudavec_discover_tests()
