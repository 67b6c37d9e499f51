cudavec_lua_test(lua test_lua.lua)
cudavec_pytest(python test_python.py)
cudavec_emulated_test(lua test_lua.lua)
