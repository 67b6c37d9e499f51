std = "lua54"
max_line_length = 100
files["examples/luajit"] = {std = "luajit"}
files["tests/hosts/luajit_collector.lua"] = {std = "luajit"}
files["tests/exports"] = {std = "luajit"}
