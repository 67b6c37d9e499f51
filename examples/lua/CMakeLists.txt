# Each program checks its own result. tests/lua/test_demo.lua runs the demo.
cudavec_lua_test(example_wave wave.lua ARGS 192)
cudavec_lua_test(example_options options.lua ARGS 100000)
cudavec_lua_test(example_network network.lua ARGS 512 150)
