local cv = require "cudavec"
local ffi = require "cudavec.ffi"
local expect = require "expect"
local same, fails, flat = expect.same, expect.error, cv.flat

local function download(block, type, count)
    local values = ffi.buffer(type, count)
    flat.CudaMemcpy(values, block, ffi.sizeof(values), 2)
    return ffi.read(values)
end

do -- It holds the drop-in functions, and nothing else
    -- On Windows os.getenv gives no UTF-8.
    local path = expect.on_windows and "cudavec.dll" or os.getenv("CUDAVEC_LIBRARY")
    local library <close> = ffi.open(path)
    for _, name in ipairs(ffi.functions(library)) do
        same(type(flat[name]), name:find("^cv_") and "nil" or "function")
    end
end

local block = flat.CudaMalloc(32)

do -- Buffers, strings and offsets
    flat.CudaMemcpy(block, ffi.buffer("double", {1, 2}), 16, 1)
    flat.CudaMemcpyShift(block, string.pack("dd", 3, 4), 16, 16, 1)
    flat.Cuda_Mul(0, 2, block, ffi.offset(block, 16), block)
    same(download(block, "double", 4), {3.0, 8.0, 3.0, 4.0})
    flat.VectorPacked_init_i32(block, 7, 3, nil)
    flat.VectorPacked_aypb_i32(2, ffi.offset(block, 4), 1, 2, nil)
    same(download(block, "int32_t", 3), {7, 15, 15})
    same({flat.CudaMalloc(0)}, {})
end

do -- Failures are errors at the caller's line, and the next call works
    fails("Cuda_Neg", flat.Cuda_Neg, 0, 5, block, block)
    fails("test_flat.lua:", function() flat.Cuda_Neg(0, 1, nil, block) end)
    fails("test_flat.lua:", function() flat.Cuda_Neg(0, -1, block, block) end)
    fails("Cuda_Neg: argument 2 (uint32_t n): -1 does not fit", flat.Cuda_Neg, 0, -1, block, block)
    fails("dst is a string", flat.CudaMemcpy, "12345678", block, 8, 2)
    fails("src has 3 bytes, but the copy needs 8", flat.CudaMemcpy, block, "abc", 8, 1)
    local one = ffi.buffer("double")
    fails("dst has 8 bytes, but the copy needs 16", flat.CudaMemcpy, one, block, 16, 2)
    fails("dst has 8 bytes, but the copy needs 16", flat.CudaMemcpyShift, one, block, 8, 8, 1)
    fails("expected 4 arguments", flat.CudaMemcpy)
    same(download(block, "int32_t", 3), {7, 15, 15})
    flat.CudaFree(block)
    fails("CudaFree", flat.CudaFree, block)
end

do -- Arrays lend their memory
    local a, out = cv.array{1, 4, 9}, cv.zeros(3)
    flat.Cuda_Dsqrt_rn(0, 2, ffi.offset(a:borrow(), 8), out:borrow())
    a:unborrow()
    out:unborrow()
    same(out:totable(), {2.0, 3.0, 0.0})
end

do -- It shares one library with the arrays, whose garbage makes room for a block
    local mebibyte = 1 << 20
    collectgarbage()
    collectgarbage("stop")
    cv.set_memory_limit(4 * mebibyte)
    cv.eval(cv.ones(3 * mebibyte, "uint8"))
    flat.CudaFree(flat.CudaMalloc(3 * mebibyte))
    fails("CudaMalloc", flat.CudaMalloc, 5 * mebibyte)
end
