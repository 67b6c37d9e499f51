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
    local library = ffi.open(path)
    for _, name in ipairs(ffi.functions(library)) do
        same(type(flat[name]), name:find("^cv_") and "nil" or "function")
    end
end

local block = flat.CudaMalloc(32)

do -- Buffers, strings and offsets
    flat.CudaMemcpy(block, ffi.buffer("double", {1, 2}), 16, 1)
    flat.CudaMemcpyShift(block, "\0\0\0\0\0\0\8\64\0\0\0\0\0\0\16\64", 16, 16, 1)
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

do -- Lists, buffers and ffi.out serve as arrays on any device
    local in_use = cv.memory_in_use()
    same(flat.Cuda_Sub(0, 2, {5, 7}, {1, 2}, ffi.out(2)), {4.0, 5.0})
    same(flat.VectorPacked_init_i32(ffi.out, 7, 1, nil), 7)
    same({flat.CUDAarr_subsref_arr({1, 2, 3}, {1, 0, 1}, ffi.out(2), 3, ffi.out)}, {{1.0, 3.0}, 2})
    same({flat.CUDAarr_times_const_scramble({1, 2, 3, 4}, 2, ffi.out(4), {2}, 1)},
        {0, {6.0, 8.0, 2.0, 4.0}})
    local both = ffi.buffer("float", 2)
    flat.CUDApmax_arr({4, 9, 5}, nil, ffi.offset(both, 4), both, {3, 1, 1, 1, 1}, 1)
    same(ffi.read(both), {1.0, 9.0})
    flat.CUDAuminus_arr(both, both, 2)
    same(ffi.read(both), {-1.0, -9.0})

    -- None is read or written past its end.
    fails("Cuda_Neg: a needs 24 bytes", flat.Cuda_Neg, 0, 3, {1, 2}, ffi.out(3))
    fails("Cuda_Neg: out needs 24 bytes", flat.Cuda_Neg, 0, 3, {1, 2, 3}, ffi.out(2))
    fails("out needs 12 bytes", flat.CUDAset_arr, 0, both, 3)
    fails("out is NULL", flat.CUDAset_arr, 0, ffi.offset(both, 8), 1)
    fails("argument 3 is too short", flat.CUDAmax_arr, both, 2, ffi.buffer("double"))
    fails("argument 4 is too short", flat.CUDAarr_times_const_scramble, both, 1, both, {1}, 3)
    fails("Cuda_Neg: argument 3, element 2: expected a number", flat.Cuda_Neg, 0, 2, {1, "x"}, nil)
    fails("Cuda_Neg: argument 4: expected", flat.Cuda_Neg, 0, 1, {1}, both)
    fails("got cudavec.array", flat.Cuda_Neg, 0, 1, {1}, cv.arange(0))
    fails("expected 3 arguments", flat.CUDAmax_arr, both)
    fails("test_flat.lua:", function() flat.CUDAset_arr(0, both, 3) end)
    same(ffi.read(both), {-1.0, -9.0})
    collectgarbage()
    same(cv.memory_in_use(), in_use)
end

do -- Arrays lend their memory
    local a, out = cv.array{1, 4, 9}, cv.zeros(3)
    flat.Cuda_Dsqrt_rn(0, 2, ffi.offset(a:borrow(), 8), out:borrow())
    a:unborrow()
    out:unborrow()
    same(out:totable(), {2.0, 3.0, 0.0})
end

do -- It shares one library with the arrays, whose garbage makes room for a block
    local mebibyte = 2 ^ 20
    collectgarbage()
    collectgarbage("stop")
    cv.set_memory_limit(4 * mebibyte)
    cv.eval(cv.ones(3 * mebibyte, "uint8"))
    flat.CudaFree(flat.CudaMalloc(3 * mebibyte))
    fails("CudaMalloc", flat.CudaMalloc, 5 * mebibyte)
end
