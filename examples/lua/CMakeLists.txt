# Each program checks its own result. tests/lua runs the demo and the Julia set.
cudavec_lua_test(example_wave wave.lua ARGS 192)
cudavec_lua_test(example_options options.lua ARGS 100000)
cudavec_lua_test(example_network network.lua ARGS 512 150)
