-- Launches every kernel of kernels/, in each of its main forms. The stand-in computes nothing.

local cv = require "cudavec"
assert(cv.device_name() == "Stand-in", "this must not run on a real device")

---@param shape integer|integer[]
---@param dtype? string float32 by default
local function new(shape, dtype)
    return cv.empty(shape, dtype or "float32")
end

---@type table<string, fun()>
local families = {}

function families.types()
    for _, dtype in ipairs(cv.dtypes) do
        local x = new(1000, dtype)
        cv.eval(cv.where(x:eq(x), x * x, x + x))
    end
end

-- Each class of values parses all of its scalar functions, and these also link the rarer ones.
function families.functions()
    for _, dtype in ipairs { "float32", "float64" } do
        local x = new(1000, dtype)[{ { 1, -1, step = 2 } }]
        cv.eval(x:lgamma():erfc():pow(x):fmod(x):atan2(x):nextafter(x):gelu():fast_sin():clone())
    end
    cv.eval(new(1000, "complex64"):sqrt():tanh():pow(new(1000, "complex64")))
    cv.eval(new(1000, "int64"):gcd(new(1000, "int64")):pow(3):remainder(7))
    cv.eval(cv.randn(1000, "float32") + cv.randint(0, 9, 1000))
end

function families.layouts()
    local x = new { 300, 200 }
    cv.eval(x[{ {}, { 2, -1 } }] + x[{ {}, { 1, 1 } }], x:t():clone())
    cv.eval(new({ 300, 200 }, "uint8"):t() + new({ 200, 300 }, "complex128"))
    cv.eval(new((1 << 31) + 8, "uint8") + 1)
    cv.eval(x:roll(1, 1) + x:roll(-1, 2), x:pad({ 1, 2 }, "reflect"), cv.cat({ x + 1, x * 2 }, 2))
end

-- Before sm_70 its arguments, of over 4 KiB, do not fit among a kernel's parameters.
function families.many_arguments()
    local total = 0
    for i = 1, 23 do
        local shape = {}
        for axis = 1, 19 do
            shape[axis] = axis == i and 1 or 2
        end
        total = total + new(shape)
    end
    cv.eval(total)
end

function families.indexing()
    local positions = cv.array({ 1, 3, 3 }, "int64")
    cv.eval(new(100):index_select(1, positions), new(100):index_copy(1, positions, new(3)))
    for _, dtype in ipairs { "bool", "int8", "float16", "bfloat16", "int64", "complex64" } do
        cv.eval(new(100, dtype):index_add(1, positions, new(3, dtype)))
    end
    -- The count that comes back is what the scratch memory starts with, which is 0.
    cv.eval(new(5000):masked_select(new(5000, "bool")))
end

function families.reductions()
    local x = new { 2000, 1000 }
    cv.eval(x:sum(), x:sum(1), x:amax(2), x:argmin(1), x:argmax(), (x * x):mean(2))
    cv.eval(x - x:mean(2, true), new({ 100, 2000 }):var(1), new({ 1 << 16, 6 }):softmax(2))
    cv.eval(new({ 128, 50001 }):softmax(2), new({ 5, 20000 }):sum(1))
    cv.eval(new(1000, "bool"):any(), new(1000, "complex128"):prod(), new(1000, "float16"):sum())
end

-- Each step uses the values before it twice, so a compiler that follows every path never ends.
function families.recurrences()
    for _, dtype in ipairs { "int32", "float32" } do
        local p, q = new({ 300, 200 }, dtype), new({ 300, 200 }, dtype)
        for _ = 1, 64 do
            p, q = cv.where(p:lt(q), p + q, p - q), p
        end
        local sums = p:sum(2)
        assert(cv.explain(sums):find "\n1 kernel")
        sums:eval()
    end
end

function families.scans()
    cv.eval(new(1 << 20):cumsum(), new({ 5000, 8 }, "float64"):cumsum(1))
    cv.eval(new({ 5000, 8 }, "int32"):cummax(1))
    cv.eval(new({ 100, 100 }):logcumsumexp(2), new(1 << 16, "complex64"):cumprod())
    cv.eval(new({ 100, 1000 }):softmax(), new({ 2, 1 << 18 }, "float16"):log_softmax())
    cv.eval(new({ 100, 1000 }, "float64"):logsumexp(2))
end

-- The kernel that rewrites some rows comes before cuFFT, which may be missing here.
function families.transforms()
    pcall(cv.ifft, new({ 300, 300 }, "complex64"))
end

function families.order()
    for _, shape in ipairs { { 500, 7 }, { 50, 1000 }, { 500, 5000 }, { 1 << 20 } } do
        cv.eval(new(shape):sort())
        cv.eval(new(shape):median(-1))
    end
    cv.eval(new(1 << 16, "uint8"):sorted(), new(1 << 16, "float64"):argsort())
    cv.eval(new(1 << 20, "float16"):median(), new(100):searchsorted(new(1000)))
    cv.eval(new({ 500, 5000 }):topk(10))
    cv.eval(new(1 << 20, "float64"):topk(40))
    cv.eval(new(10000):histogram(10, { 0, 1 }))
    cv.eval(new(10000):histogram(10000, { 0, 1 }, new(10000)))
end

function families.stencils()
    local direct = { mode = "same", method = "direct" }
    for _, case in ipairs {
        { { 300, 300 }, { 5, 5 } },
        { { 300, 300 }, { 21, 21 }, "float64" },
        { { 40, 40, 40 }, { 3, 3, 3 }, "complex64" },
        { { 10000 }, { 9 } },
        { { 10000 }, { 99 }, "complex128" },
        { { 6, 6 }, { 3, 3 } },
        { { 6, 600 }, { 1, 3 } },
    } do
        cv.eval(new(case[1], case[3]):correlate(new(case[2], case[3]), direct))
    end
    cv.eval(new({ 33, 33 }):correlate(new { 32, 32 }, { mode = "valid", method = "direct" }))
end

function families.eigen()
    cv.eval(new({ 1000, 2, 2 }):eigh())
    cv.eval(new({ 1000, 3, 3 }, "float64"):eigh())
end

function families.solves()
    -- The stand-in's memory starts as zeros, so no matrix seems singular.
    cv.eval(new({ 100, 4, 4 }, "float64"):solve(new({ 100, 4, 1 }, "float64")))
    cv.eval(new({ 100, 3, 3 }):inverse())
end

function families.products()
    cv.eval(new({ 4096, 100 }, "int32"):matmul(new({ 100, 4096 }, "int32")))
    cv.eval(new({ 99, 100 }, "int64"):matmul(new({ 100, 99 }, "int64")))
    cv.eval(new({ 99, 100 }, "bool"):matmul(new({ 100, 99 }, "bool")))
end

-- Before sm_80 these are composed of products.
function families.attention()
    local fused = cv.device_properties().compute_capability >= 80
    local function gradient(width, dtype, mask, causal)
        cv.eval(cv.grad(function(x)
            return x:scaled_dot_product_attention(x, x, mask, 0, causal):sum()
        end)(new(fused and { 2, 100, width } or { 2, 4, 4 }, dtype)))
    end
    gradient(64, "bfloat16", nil, true)
    gradient(100, "float16", fused and new({ 100, 100 }, "bool") or nil, false)
    local one = new({ 2, 1, 8 }, "float16")
    cv.eval(one:scaled_dot_product_attention(one, one))
end

function families.user()
    cv.eval(cv.elementwise_kernel({ "a", "b" }, "a * b + a")(new(9, "complex64"), 2))
    local nothing = cv.raw_kernel([[
        extern "C" __global__ void __launch_bounds__(64, 2) nothing() {}]], "nothing")
    nothing { grid = 1, block = 1 }
    cv.compile(function(x, positions)
        local picked = x:index_select(1, positions)
        nothing { grid = 1, block = 1 }
        return picked
    end)(new(9), new(2, "int64"))
end

-- These run between calls to cuSOLVER and cuBLAS, so here they are only compiled.
function families.pivots()
    cv.raw_kernel([[
        #define THREADS 256
        #define TYPE c128
        #include "pivots.cu"
        extern "C" __global__ void nothing() {}]], "nothing") { grid = 1, block = 1 }
end

for _, name in ipairs(arg) do
    families[name]()
end
if #arg == 0 then
    for name in pairs(families) do
        print(name)
    end
end
