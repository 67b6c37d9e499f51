-- The example's binding for LuaJIT, whose collector cannot see the memory of arrays.
local ffi = require "ffi"
local cv = dofile(arg[0]:gsub("[^/\\]*$", "") .. "../../examples/luajit/binding.lua")(arg[1])
local C, new, HERE = cv.C, cv.new, cv.C.CV_DEVICE_DEFAULT

local function gauge(name)
    local bytes = ffi.new "int64_t[1]"
    cv.call(name, bytes, HERE)
    return tonumber(bytes[0])
end

local function ones(bytes)
    local shape = ffi.new("int64_t[1]", bytes / 4)
    return cv.eval(new("cv_ones", shape, 1, C.CV_FLOAT32, C.CV_ROW_MAJOR, HERE))
end

local function settle()
    collectgarbage()
    collectgarbage()
    collectgarbage "stop"
    cv.call("cv_reset_memory_peak", HERE)
    return gauge "cv_memory_in_use"
end

local on_gpu = C.cv_device_of(ones(4)) ~= C.CV_DEVICE_CPU
local BYTES = on_gpu and 2 ^ 25 or 2 ^ 20
local x = ones(BYTES)

-- Temporaries do not pile up.
local before = settle()
for _ = 1, 1500 do
    cv.eval(new("cv_add", x, x))
end
local arrays = (gauge "cv_memory_peak" - before) / BYTES
assert(arrays >= 1 and arrays <= 20, arrays)

-- A scope needs no collection, and ends at an error too.
before = settle()
local lost = {}
for _ = 1, 100 do
    local ok, message = pcall(cv.scope, function()
        lost[#lost + 1] = cv.eval(new("cv_add", x, x))
        error("stop", 0)
    end)
    assert(not ok and message == "stop", message)
end
assert(gauge "cv_memory_peak" - before == BYTES and gauge "cv_memory_in_use" == before)
local ok, message = pcall(cv.eval, lost[1])
assert(not ok and message:find "released at the end of its scope", message)

-- The collector then finalises the same handles.
for i in ipairs(lost) do
    lost[i] = nil
end
assert(settle() == before and C.cv_numel(cv.eval(x)) == BYTES / 4)
