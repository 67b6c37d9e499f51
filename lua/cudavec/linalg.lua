-- Linear algebra on the matrices in the last two axes.

local binding = require "cudavec.binding"
local C, optional, default = binding.C, binding.optional, binding.default

---@class cv.Array
local Array = binding.Array

Array.inv = binding.plain "inverse"

---Whether an option of two words has its second one.
---@param value any
---@param name string
---@param usual string
---@param other string
---@return boolean
local function is_other(value, name, usual, other)
    if value ~= nil and value ~= usual and value ~= other then
        binding.expected(value, name, ('"%s" or "%s"'):format(usual, other))
    end
    return value == other
end

---Q and R.
---@type fun(x: cv.Array, mode?: "reduced"|"complete"|table): cv.Array, cv.Array
function Array.qr(x, ...)
    return C.qr(x, is_other(optional("mode", ...), "mode", "reduced", "complete"))
end

---Ascending values, and from `eigh` vectors in the columns, from the lower or the upper triangle.
---@param name string
---@return fun(x: cv.Array, UPLO?: "L"|"U"|table): cv.Array, cv.Array?
local function of_triangle(name)
    return function(x, ...)
        return C[name](x, is_other(optional("UPLO", ...), "UPLO", "L", "U"))
    end
end
Array.eigh = of_triangle "eigh"
Array.eigvalsh = of_triangle "eigvalsh"

---U, S and V^H. Unless `full_matrices` is false, U and V^H are square.
---@type fun(x: cv.Array, full_matrices?: boolean|table): cv.Array, cv.Array, cv.Array
function Array.svd(x, ...)
    return C.svd(x, default(optional("full_matrices", ...), true))
end

---Singular values up to `rcond` times the largest count as 0.
---@type fun(x: cv.Array, rcond?: number|cv.Array|table): cv.Array
function Array.pinverse(x, ...)
    return C.pinverse(x, optional("rcond", ...))
end

---@type fun(x: cv.Array, rtol?: number|cv.Array|table): cv.Array
function Array.pinv(x, ...)
    return C.pinverse(x, optional("rtol", ...))
end

---The solution, the squared residuals, and the rank and singular values of `a`.
---@type fun(a: cv.Array, b: cv.Array, rcond?: number|cv.Array|table): cv.Array, cv.Array, ...
function Array.lstsq(a, b, ...)
    return C.lstsq(a, b, optional("rcond", ...))
end

---`ord` is "fro" (the default), "nuc", 1, 2, math.huge, or the negative of one of those numbers.
---@type fun(x: cv.Array, ord?: number|"fro"|"nuc"|table, keepdim?: boolean): cv.Array
function Array.matrix_norm(x, ...)
    local ord, keepdim = optional("ord keepdim", ...)
    if ord == nil or ord == "fro" then
        return C.norm(x, binding.axes(x, { -2, -1 }), keepdim, 2)
    end
    return ord == "nuc" and C.nuclear_norm(x, keepdim) or C.matrix_norm(x, keepdim, ord)
end
