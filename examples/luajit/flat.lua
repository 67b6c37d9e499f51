-- The flat interface from LuaJIT's FFI: the lengths of four vectors.
--     luajit flat.lua build/lib/libcudavec.so
local ffi = require "ffi"

-- The library declares itself. LuaJIT takes a type only once, and all modules share them.
ffi.cdef "const char *cv_declarations(void);"
local cv = ffi.load(arg[1])
if not pcall(ffi.typeof, "cv_status") then
    ffi.cdef(ffi.string(cv.cv_declarations()))
end

local HOST_TO_DEVICE, DEVICE_TO_HOST, N = 1, 2, 4
local Vector = ffi.typeof("double[$]", N)
local bytes = ffi.sizeof(Vector)

local x, y = cv.CudaMalloc(bytes), cv.CudaMalloc(bytes)
cv.CudaMemcpy(x, Vector(3, 5, 8, 7), bytes, HOST_TO_DEVICE)
cv.CudaMemcpy(y, Vector(4, 12, 15, 24), bytes, HOST_TO_DEVICE)

cv.Cuda_Mul(0, N, x, x, x)
cv.Cuda_Mul(0, N, y, y, y)
cv.Cuda_Add(0, N, x, y, x)
cv.Cuda_Dsqrt_rn(0, N, x, x)

local lengths = Vector()
cv.CudaMemcpy(lengths, x, bytes, DEVICE_TO_HOST)
cv.CudaFree(x)
cv.CudaFree(y)

-- An error stays until it is cleared, so one look covers all the calls.
local message = ffi.string(cv.cv_last_error())
assert(message == "", message)
print(("%g %g %g %g"):format(lengths[0], lengths[1], lengths[2], lengths[3]))
