-- LuaJIT takes cv_declarations() as it is, and finds every function in it.
local ffi = require "ffi"
ffi.cdef "const char *cv_declarations(void);"
local cv = ffi.load(arg[1])
local declarations = ffi.string(cv.cv_declarations())
ffi.cdef(declarations)

local count = 0
for name in declarations:gmatch "([%a_][%w_]*)%(" do
    assert(type(cv[name]) == "cdata", name)
    count = count + 1
end
assert(count > 38 + 31, count)

local device = ffi.new "cv_device[1]"
assert(cv.cv_parse_device(device, "cpu") == cv.CV_OK and device[0] == cv.CV_DEVICE_CPU)
assert(cv.cv_parse_device(device, "abacus") == cv.CV_INVALID_ARGUMENT)
assert(ffi.string(cv.cv_last_error()):find "abacus")
