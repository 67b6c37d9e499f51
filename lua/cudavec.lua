-- GPU arrays for Lua 5.4. docs/lua.md is the manual.

local binding = require "cudavec.binding"

-- Each of these files adds its functions to binding.Array, the methods, or to binding.cv.
for _, family in ipairs {
    "runtime",
    "queries",
    "copies",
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
    "convolve",
    "kernel",
    "plugin",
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
