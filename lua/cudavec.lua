-- GPU arrays for Lua. docs/lua.md is the manual.

local binding = require "cudavec.binding"

-- Each of these files adds its functions to binding.Array, the methods, or to binding.cv.
-- The build generates the first, with every operation that lua/by_hand.txt does not list.
for _, family in ipairs {
    "operations",
    "runtime",
    "queries",
    "copies",
    "files",
    "create",
    "elementwise",
    "reduce",
    "scan",
    "order",
    "product",
    "views",
    "rearrange",
    "index",
    "linalg",
    "fft",
    "kernel",
    "plugin",
    "gradient",
    "compile",
    "layers",
} do
    require("cudavec." .. family)
end

---@class cudavec
---@field flat table<string, function> The drop-in exports, loaded at first use.
local cv = binding.cv

for name, method in pairs(binding.Array) do
    cv[name] = method
end

return setmetatable(cv, {
    __index = function(_, name)
        if name == "flat" then
            cv.flat = require "cudavec.flat"
            return cv.flat
        end
    end,
})
