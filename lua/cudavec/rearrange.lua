-- New arrays that join, repeat or move the elements of others.

local binding = require "cudavec.binding"
local compat = require "cudavec.compat"
local C, optional, default = binding.C, binding.optional, binding.default
local axis, axes, spread = binding.axis, binding.axes, binding.spread

---@class cudavec
local cv = binding.cv
---@class cv.Array
local Array = binding.Array

---@param arrays any
---@return cv.Array
local function first_of(arrays)
    if #binding.list(arrays, "arrays") == 0 then
        binding.fail "the list of arrays is empty"
    end
    return binding.array(arrays[1], "each entry of arrays")
end

---Joins along an existing axis.
---@type fun(arrays: cv.Array[], dim?: cv.Axis): cv.Array
function cv.cat(arrays, ...)
    return C.cat(arrays, axis(first_of(arrays), default(optional("dim", ...), 1)))
end
cv.concat = cv.cat

---Joins along a new axis.
---@type fun(arrays: cv.Array[], dim?: integer): cv.Array
function cv.stack(arrays, ...)
    local dim = default(optional("dim", ...), 1)
    return C.stack(arrays, binding.axis_among(dim, first_of(arrays):ndim() + 1))
end

---Reverses the listed axes, or all.
---@param x cv.Array
---@param ... cv.Axes
---@return cv.Array
function Array.flip(x, ...)
    return C.flip(x, axes(x, select("#", ...) > 1 and { ... } or optional("dims", ...)))
end

---One shift for each axis; without `dims`, one of the flattened array.
---@type fun(x: cv.Array, shifts: integer|integer[], dims?: cv.Axes): cv.Array
function Array.roll(x, shifts, ...)
    return C.roll(x, shifts, axes(x, optional("dims", ...)))
end

---Central second differences that wrap around, with a first axis for the pairs of `dims`.
---@type fun(x: cv.Array, dims?: cv.Axes): cv.Array
function Array.cyclic_hessian(x, ...)
    return C.cyclic_hessian(x, axes(x, optional("dims", ...)))
end

---@alias cv.PadMode "constant"|"edge"|"replicate"|"reflect"|"wrap"|"circular"
local pytorch_modes = { replicate = "edge", circular = "wrap" }

---`widths` holds pairs (before, after), the last axis first.
---@type fun(x: cv.Array, widths: integer[], mode?: cv.PadMode|table, value?: cv.Scalar): cv.Array
function Array.pad(x, widths, ...)
    local mode, value = optional("mode value", ...)
    return C.pad(x, widths, pytorch_modes[mode] or mode, value)
end

---Tiles `x` so many times along each axis.
---@param x cv.Array
---@param ... integer|integer[]
---@return cv.Array
function Array.rep(x, ...)
    return C["repeat"](x, spread(...))
end
Array["repeat"] = Array.rep
Array.tile = Array.rep

---Repeats each entry along an axis, or of the flattened array.
---@type fun(x: cv.Array, repeats: integer|cv.Array, dim?: cv.Axis): cv.Array
function Array.repeat_interleave(x, repeats, ...)
    local dim = optional("dim", ...)
    if dim == nil then
        x, dim = Array.ravel(x), 1
    end
    repeats = compat.type(repeats) and binding.integer(repeats, "repeats") or repeats
    return C.repeat_interleave(x, repeats, axis(x, dim))
end

---@param x cv.Array
---@param dim cv.Axis
---@param start integer|cv.Array
---@param length integer
---@return cv.Array
function Array.narrow_copy(x, dim, start, length)
    return C.clone(Array.narrow(x, dim, start, length))
end

---@type fun(x: cv.Array, diagonal?: integer): cv.Array
function Array.tril(x, ...)
    return C.tril(x, default(optional("diagonal", ...), 0))
end
Array.tril_ = binding.in_place(Array.tril)

---@type fun(x: cv.Array, diagonal?: integer): cv.Array
function Array.triu(x, ...)
    return C.triu(x, default(optional("diagonal", ...), 0))
end
Array.triu_ = binding.in_place(Array.triu)

---Zeros, but for the last axis of `x` on a diagonal.
---@type fun(x: cv.Array, offset?: integer|table, dim1?: integer, dim2?: integer): cv.Array
function Array.diag_embed(x, ...)
    local offset, dim1, dim2 = optional("offset dim1 dim2", ...)
    local first = binding.axis_among(default(dim1, -2), C.ndim(x) + 1)
    local second = binding.axis_among(default(dim2, -1), C.ndim(x) + 1)
    if first == second then
        binding.fail("axis %d is listed twice", first + 1)
    end
    return C.diag_embed(x, default(offset, 0), first, second)
end
