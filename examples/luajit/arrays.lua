-- Arrays from LuaJIT's FFI: square roots by Newton's method, with nothing released by hand.
--     luajit arrays.lua build/lib/libcudavec.so
local ffi = require "ffi"
local cv = dofile(arg[0]:gsub("[^/\\]*$", "") .. "binding.lua")(arg[1])
local C, new = cv.C, cv.new

local shape, half = ffi.new("int64_t[1]", 2 ^ 18), new("cv_scalar_float", 0.5)
local function full(value)
    local fill = new("cv_scalar_float", value)
    return new("cv_full", shape, 1, fill, C.CV_FLOAT32, C.CV_ROW_MAJOR, C.CV_DEVICE_DEFAULT)
end

local squares, roots = full(49), full(1)
for _ = 1, 100 do
    -- The scope frees a step's temporaries, and the collector the roots of earlier steps.
    roots = cv.scope(function()
        local quotients = cv.eval(new("cv_div", squares, roots))
        return cv.eval(new("cv_mul", new("cv_add", roots, quotients), half))
    end)
end

local root = ffi.new "double[1]"
cv.call("cv_item_float", root, new("cv_select", roots, 0, 0, 0))
print(("the root of 49 is %g"):format(root[0]))
