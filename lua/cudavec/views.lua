-- Views, which share their input's storage.

local binding = require "cudavec.binding"
local compat = require "cudavec.compat"
local core = require "cudavec.core"
local C, optional, default, fail = binding.C, binding.optional, binding.default, binding.fail
local axis, axes, spread = binding.axis, binding.axes, binding.spread

---@class cv.Array
local Array = binding.Array

---A view where the strides allow, else a copy. One extent may be -1.
---@param x cv.Array
---@param ... cv.Shape|cv.Order|{order: cv.Order}
---@return cv.Array
function Array.reshape(x, ...)
    return C.reshape(x, (spread(...)), optional("order", select(2, spread(...))))
end

---@param x cv.Array
---@param other cv.Array
---@return cv.Array
function Array.reshape_as(x, other)
    return C.reshape(x, binding.array(other, "other"):shape())
end

---@type fun(x: cv.Array, order?: cv.Order): cv.Array
function Array.ravel(x, ...)
    return C.reshape(x, C.numel(x), optional("order", ...))
end

---`x`, with `names` on its axes from the library's number `first` on.
---@param x cv.Array
---@param first integer
---@param names any[]
---@return cv.Array
local function name_axes(x, first, names)
    return C.rename(x, compat.move(names, 1, #names, first + 1, x:names()))
end

---@type fun(x: cv.Array, start_dim?: cv.Axis|table, end_dim?: cv.Axis, name?: string): cv.Array
function Array.flatten(x, ...)
    local start_dim, end_dim, name = optional("start_dim end_dim name", ...)
    x = C.ndim(x) == 0 and C.reshape(x, 1) or x
    local first, last = axis(x, default(start_dim, 1)), axis(x, default(end_dim, -1))
    if first > last then
        fail("start_dim %d comes after end_dim %d", first + 1, last + 1)
    end
    local result = C.flatten(x, first, last)
    return name == nil and result or name_axes(result, first, { name })
end

---Splits one axis. One of `sizes` may be -1.
---@type fun(x: cv.Array, dim: cv.Axis, sizes: integer[], names?: string[]|table): cv.Array
function Array.unflatten(x, dim, sizes, ...)
    local names = optional("names", ...)
    local result = C.unflatten(x, axis(x, dim), binding.list(sizes, "sizes"))
    if names ~= nil and #binding.list(names, "names") ~= #sizes then
        fail("%d names do not match %d sizes", #names, #sizes)
    end
    return names == nil and result or name_axes(result, axis(x, dim), names)
end

---Broadcasts; -1 keeps an extent.
---@param x cv.Array
---@param ... cv.Shape
---@return cv.Array
function Array.expand(x, ...)
    return C.expand(x, spread(...))
end
Array.broadcast_to = Array.expand

---@param x cv.Array
---@param other cv.Array
---@return cv.Array
function Array.expand_as(x, other)
    return C.expand(x, binding.array(other, "other"):shape())
end

---@param x cv.Array
---@param ... cv.Axes
---@return cv.Array
function Array.permute(x, ...)
    return C.permute(x, axes(x, (spread(...))), select(2, spread(...)))
end

---@param x cv.Array
---@param dim1 cv.Axis
---@param dim2 cv.Axis
---@return cv.Array
function Array.transpose(x, dim1, dim2)
    return C.transpose(x, axis(x, dim1), axis(x, dim2))
end
Array.swapaxes = Array.transpose

---@param x cv.Array
---@param from cv.Axis
---@param to cv.Axis
---@return cv.Array
function Array.movedim(x, from, to)
    return C.movedim(x, axis(x, from), axis(x, to))
end

---All axes reversed.
---@param x cv.Array
---@return cv.Array
function Array.T(x)
    local reversed, ndim = {}, C.ndim(x)
    for i = 1, ndim do
        reversed[i] = ndim - i
    end
    return C.permute(x, reversed)
end

---A matrix transposed; a vector as it is.
---@param x cv.Array
---@return cv.Array
function Array.t(x)
    if C.ndim(x) > 2 then
        fail("x has %d axes, and a matrix 2; use mT, transpose or permute", C.ndim(x))
    end
    return (Array.T(x))
end

---The last two axes exchanged.
---@param x cv.Array
---@return cv.Array
function Array.mT(x)
    if C.ndim(x) < 2 then
        fail("x needs at least 2 axes, and has %d", C.ndim(x))
    end
    return C.transpose(x, -2, -1)
end

---`mT`, conjugated; for a complex array a new value.
---@param x cv.Array
---@return cv.Array
function Array.mH(x)
    return C.adjoint(x)
end
Array.adjoint = Array.mH

---`mH` of one matrix.
---@param x cv.Array
---@return cv.Array
function Array.H(x)
    if C.ndim(x) ~= 2 then
        fail("x needs 2 axes, and has %d; mH takes batches", C.ndim(x))
    end
    return C.adjoint(x)
end

---@type fun(x: cv.Array, dim?: cv.Axes): cv.Array
function Array.squeeze(x, ...)
    return C.squeeze(x, axes(x, optional("dim", ...)))
end

---@param x cv.Array
---@param dim integer
---@return cv.Array
function Array.unsqueeze(x, dim)
    return C.unsqueeze(x, binding.axis_among(dim, C.ndim(x) + 1))
end

---@param x cv.Array
---@param dim cv.Axis
---@param start integer|cv.Array
---@param length integer
---@return cv.Array
function Array.narrow(x, dim, start, length)
    if core.is_array(start) and start:ndim() == 0 and start:dtype():find "int" then
        start = start:item()
    end
    return C.narrow(x, axis(x, dim), start, length)
end

---@param x cv.Array
---@param dim cv.Axis
---@param position integer
---@return cv.Array
function Array.select(x, dim, position)
    return C.select(x, axis(x, dim), position)
end

---@param dim integer
---@return fun(x: cv.Array, position: integer): cv.Array one
---@return fun(x: cv.Array): (fun(): cv.Array?, integer?) each
local function lines_along(dim)
    local function one(x, position)
        return C.select(x, axis(x, dim), position)
    end
    local function each(x)
        local count, position = Array.shape(x, dim), 0
        return function()
            if position < count then
                position = position + 1
                return C.select(x, dim - 1, position), position
            end
        end
    end
    return one, each
end
Array.row, Array.rows = lines_along(1)
Array.column, Array.columns = lines_along(2)

---Drops both axes and appends their diagonal. One more option, `name`, names it.
---@type fun(x: cv.Array, offset?: integer|table, dim1?: cv.Axis, dim2?: cv.Axis): cv.Array
function Array.diagonal(x, ...)
    local offset, dim1, dim2, name = optional("offset dim1 dim2 name", ...)
    local pair = axes(x, { default(dim1, 1), default(dim2, 2) })
    local result = C.diagonal(x, default(offset, 0), pair[1], pair[2])
    return name == nil and result or name_axes(result, result:ndim() - 1, { name })
end

---@type fun(x: cv.Array, shape: cv.Shape, strides: integer[], storage_offset?: integer): cv.Array
function Array.as_strided(x, shape, strides, ...)
    local offset = default(optional("storage_offset", ...), C.storage_offset(x))
    return C.as_strided(x, shape, strides, offset)
end

local MAX_PIECES = 2 ^ 20

---@param x cv.Array
---@param along integer The library's number of the axis.
---@param size integer
---@return cv.Array[]
local function split_evenly(x, along, size)
    local extent, sizes = core.shape(x)[along + 1], {}
    if size < 1 then
        binding.expected(size, "size", "at least 1")
    elseif extent / size > MAX_PIECES then
        fail "that would make more than the limit of 2^20 pieces"
    end
    for start = 0, math.max(extent - 1, 0), size do
        sizes[#sizes + 1] = math.min(size, extent - start)
    end
    return C.split(x, sizes, along)
end

---Pieces of one size, the last perhaps shorter, or of the listed sizes.
---@type fun(x: cv.Array, size: integer|integer[], dim?: cv.Axis): cv.Array[]
function Array.split(x, size, ...)
    local along = axis(x, default(optional("dim", ...), 1))
    if type(size) == "table" then
        return C.split(x, size, along)
    end
    return (split_evenly(x, along, binding.integer(size, "size")))
end

---At most `count` pieces of one size, the last perhaps shorter.
---@type fun(x: cv.Array, count: integer, dim?: cv.Axis): cv.Array[]
function Array.chunk(x, count, ...)
    local along = axis(x, default(optional("dim", ...), 1))
    if binding.integer(count, "count") < 1 then
        binding.expected(count, "count", "at least 1")
    end
    local last = math.max(core.shape(x)[along + 1] - 1, 0)
    local size = compat.quotient(last, compat.tointeger(count)) + 1
    return (split_evenly(x, along, size))
end

---A view for each position along an axis.
---@type fun(x: cv.Array, dim?: cv.Axis): cv.Array[]
function Array.unbind(x, ...)
    local along = axis(x, default(optional("dim", ...), 1))
    local pieces = core.shape(x)[along + 1] > 0 and split_evenly(x, along, 1) or {}
    for i, piece in ipairs(pieces) do
        pieces[i] = C.squeeze(piece, along)
    end
    return pieces
end

---Changes this handle only. If it needs more room it moves, and other views keep the old storage.
---@param x cv.Array
---@param ... cv.Shape
---@return cv.Array x
function Array.resize_(x, ...)
    C.resize(x, spread(...))
    return x
end
