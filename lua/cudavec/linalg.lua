-- Linear algebra on the matrices in the last two axes.

local binding = require "cudavec.binding"
local C, optional, default = binding.C, binding.optional, binding.default

---@class cv.Array
local Array = binding.Array

---@param name string
---@return fun(x: cv.Array): cv.Array, cv.Array?
local function of_matrices(name)
    return function(...)
        return C[name](...)
    end
end
Array.inverse = of_matrices "inverse"
Array.inv = of_matrices "inverse"
Array.det = of_matrices "det"
Array.slogdet = of_matrices "slogdet"
Array.logdet = of_matrices "logdet"
Array.eig = of_matrices "eig"
Array.eigvals = of_matrices "eigvals"
Array.svdvals = of_matrices "svdvals"
Array.matrix_exp = of_matrices "matrix_exp"

---The x for which a x = b.
---@type fun(a: cv.Array, b: cv.Array): cv.Array
function Array.solve(...)
    return C.solve(...)
end

---@type fun(x: cv.Array, exponent: integer): cv.Array
function Array.matrix_power(...)
    return C.matrix_power(...)
end

---@type fun(x: cv.Array, upper?: boolean|{upper: boolean}): cv.Array
function Array.cholesky(x, ...)
    return C.cholesky(x, optional("upper", ...))
end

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

---@param name string
---@return fun(x: cv.Array, rtol?: number|cv.Array|table): cv.Array
local function with_tolerance(name)
    return function(x, ...)
        return C[name](x, optional("rtol", ...))
    end
end
Array.pinv = with_tolerance "pinverse"
Array.matrix_rank = with_tolerance "matrix_rank"

---The solution, the squared residuals, and the rank and singular values of `a`.
---@type fun(a: cv.Array, b: cv.Array, rcond?: number|cv.Array|table): cv.Array, cv.Array, ...
function Array.lstsq(a, b, ...)
    return C.lstsq(a, b, optional("rcond", ...))
end

---@type fun(x: cv.Array, offset?: integer|table, dtype?: cv.Dtype): cv.Array
function Array.trace(x, ...)
    local offset, dtype = optional("offset dtype", ...)
    return C.trace(x, binding.default(offset, 0), dtype)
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
