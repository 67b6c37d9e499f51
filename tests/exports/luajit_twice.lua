-- Two modules of one LuaJIT process may each load the library as the example does.
local example = arg[0]:gsub("[^/\\]*$", "") .. "../../examples/luajit/flat.lua"
local lines = {}
local function record(line) lines[#lines + 1] = line end
local globals = setmetatable({ print = record }, { __index = _G })
for _ = 1, 2 do
    assert(loadfile(example, "t", globals))()
end
assert(table.concat(lines, "; ") == "5 13 17 25; 5 13 17 25")
