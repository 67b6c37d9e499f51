-- The manual's Lua examples run, and each has assertions of its own.
local dialect = require "lua.dialect"
local expect = require "expect"
local file = assert(io.open(os.getenv("CUDAVEC_SOURCE_DIR") .. "/docs/loader.md"))
local examples = 0
for code in file:read("*a"):gmatch("```lua\n(.-)```") do
    examples = examples + 1
    local text = code:gsub('"libcudavec%.so%.0"', 'require("cudavec.core").library_path')
    assert(dialect.load(text:gsub("libm%.so%.6", expect.maths_library), "=example " .. examples))()
end
assert(examples > 0)
