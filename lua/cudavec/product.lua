-- Products of vectors and matrices.

local binding = require "cudavec.binding"
local C = binding.C

---@class cv.Array
local Array = binding.Array

---Sums products over the last `dims` (by default 2) axes of a and first of b, or over two lists.
---@type fun(a: cv.Array, b: cv.Array, dims?: integer|cv.Axes[]|table): cv.Array
function Array.tensordot(a, b, ...)
    local dims = binding.default(binding.optional("dims", ...), 2)
    if type(dims) == "table" then
        if #binding.list(dims, "dims") ~= 2 then
            binding.fail "dims must be a count, or two lists of axes"
        end
        return C.tensordot(a, b, binding.axes(a, dims[1]), binding.axes(b, dims[2]))
    end
    local count, last, first = binding.integer(dims, "dims"), {}, {}
    if count < 0 or count > C.ndim(a) then
        binding.fail("cannot sum over %d of %d axes", count, C.ndim(a))
    end
    for i = 1, count do
        last[i], first[i] = i - 1 - count, i - 1
    end
    return C.tensordot(a, b, last, first)
end

---@param name string
---@return fun(a: cv.Array, b: cv.Array, dim?: cv.Axis|table): cv.Array
local function product_along(name)
    return function(a, b, ...)
        local dim = binding.default(binding.optional("dim", ...), -1)
        return C[name](a, b, binding.axis(C.ndim(a) >= C.ndim(b) and a or b, dim))
    end
end
Array.vecdot = product_along "vecdot"
Array.cross = product_along "cross"
