-- Reading and writing by positions, index arrays and masks. x[...] itself is in cudavec.core.

local binding = require "cudavec.binding"
local core = require "cudavec.core"
local C, axis, fail = binding.C, binding.axis, binding.fail

---@class cudavec
local cv = binding.cv
---@class cv.Array
---@field [cv.Subscripts] any
local Array = binding.Array

---@alias cv.Range {[1]?: integer, [2]?: integer, step?: integer}
---@alias cv.Subscripts integer|cv.Array|(integer|cv.Range|cv.Array|"newaxis"|"...")[]

cv.newaxis = "newaxis"
cv.ellipsis = "..."

---x[subscripts], but always an array.
---@type fun(x: cv.Array, subscripts: cv.Subscripts): cv.Array
Array.index = core.index

---The form of an in-place method that writes to a copy.
---@generic F: function
---@param method F
---@return F
local function on_copy(method)
    return function(x, ...)
        return (method(C.clone(binding.array(x, "x")), ...))
    end
end

---@type fun(x: cv.Array, at: cv.Subscripts, values: cv.Operand, accumulate?: boolean): cv.Array
function Array.index_put_(x, subscripts, values, ...)
    core.index_assign(x, subscripts, values, binding.optional("accumulate", ...))
    return x
end
Array.index_put = on_copy(Array.index_put_)

---@param x cv.Array
---@param dim cv.Axis
---@param positions cv.Array
---@return cv.Array
function Array.index_select(x, dim, positions)
    return C.index_select(x, axis(x, dim), positions)
end

---@alias cv.Bounds "check"|"wrap"|"clip"|"skip"

---The entries along an axis at positions of any shape, which may lie outside it.
---@param x cv.Array
---@param dim cv.Axis
---@param positions cv.Array
---@param ... any bounds, fill
---@return cv.Array
function Array.take_bounded(x, dim, positions, ...)
    local bounds, fill = binding.optional("bounds fill", ...)
    return C.take_bounded(x, axis(x, dim), positions, bounds, fill)
end

---Writes to what `take_bounded` would read.
---@param x cv.Array
---@param dim cv.Axis
---@param positions cv.Array
---@param source cv.Operand
---@param ... any bounds, accumulate
---@return cv.Array
function Array.put_bounded_(x, dim, positions, source, ...)
    local bounds, accumulate = binding.optional("bounds accumulate", ...)
    C.put_bounded(x, axis(x, dim), positions, source, bounds, accumulate)
    return x
end
Array.put_bounded = on_copy(Array.put_bounded_)

---@alias cv.Writer fun(x: cv.Array, dim: cv.Axis, at: cv.Array, source: cv.Operand): cv.Array

---@param accumulate boolean
---@return cv.Writer
local function index_writer(accumulate)
    return function(x, dim, positions, source, ...)
        binding.nothing_more(...)
        local along, subscripts = axis(x, dim), {}
        if binding.array(positions, "positions"):ndim() > 1 or positions:dtype() == "bool" then
            fail "positions must be a vector of integers"
        end
        for i = 1, along do
            subscripts[i] = {}
        end
        subscripts[along + 1] = positions:ravel()
        core.index_assign(x, subscripts, source, accumulate)
        return x
    end
end
Array.index_copy_ = index_writer(false)
Array.index_copy = on_copy(Array.index_copy_)
Array.index_add_ = index_writer(true)
Array.index_add = on_copy(Array.index_add_)

---@param x cv.Array
---@param dim cv.Axis
---@param positions cv.Array
---@return cv.Array
function Array.gather(x, dim, positions)
    return C.gather(x, axis(x, dim), positions)
end

---As `gather`, where x and `positions` broadcast on the other axes.
---@param x cv.Array
---@param positions cv.Array
---@param dim cv.Axis
---@return cv.Array
function Array.take_along_dim(x, positions, dim)
    return C.take_along_axis(x, positions, axis(x, dim))
end

---@param accumulate boolean
---@return cv.Writer
local function scatter_writer(accumulate)
    return function(x, dim, positions, source, ...)
        binding.nothing_more(...)
        C.scatter_assign(x, axis(x, dim), positions, source, accumulate)
        return x
    end
end
Array.scatter_ = scatter_writer(false)
Array.scatter = on_copy(Array.scatter_)
Array.scatter_add_ = scatter_writer(true)
Array.scatter_add = on_copy(Array.scatter_add_)

---@param x cv.Array
---@param mask any
---@return cv.Array
local function mask_for(x, mask)
    if binding.array(mask, "mask"):dtype() ~= "bool" then
        fail("mask must be of type bool, not %s", mask:dtype())
    end
    return C.expand(mask, core.shape(x))
end

---@param x cv.Array
---@param mask cv.Array
---@return cv.Array
function Array.masked_select(x, mask)
    return core.index(x, mask_for(x, mask))
end

---@param x cv.Array
---@param mask cv.Array
---@param value cv.Operand A scalar or a 0-d array.
---@return cv.Array
function Array.masked_fill(x, mask, value, ...)
    binding.nothing_more(...)
    return Array.where(mask_for(x, mask), C.full_like(x, value), x)
end
Array.masked_fill_ = binding.in_place(Array.masked_fill)

---A row of positions for each element that is not 0.
---@param x cv.Array
---@return cv.Array
function Array.nonzero(x)
    return C.nonzero(x)
end
