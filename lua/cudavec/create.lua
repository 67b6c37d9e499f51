-- New arrays.

local binding = require "cudavec.binding"
local compat = require "cudavec.compat"
local core = require "cudavec.core"
local C, optional, default = binding.C, binding.optional, binding.default

---@class cudavec
local cv = binding.cv
---@class cv.Array
local Array = binding.Array

---A type, or a table of the options from here on.
---@alias cv.New cv.Dtype|{dtype?: cv.Dtype, device?: cv.Device, order?: cv.Order}
---@alias cv.Maker fun(shape: cv.Shape, dtype?: cv.New, device?: cv.Device): cv.Array
---@alias cv.Like fun(x: cv.Array, dtype?: cv.Dtype): cv.Array

---From nested lists, a scalar or an array.
---@type fun(values: table|cv.Operand, dtype?: cv.New, device?: cv.Device): cv.Array
function cv.array(values, ...)
    local dtype, device, order = optional("dtype device order", ...)
    if core.is_array(values) then
        return (binding.consume(values:to { dtype = dtype, device = device }, C.clone, order))
    end
    local bytes, shape, packed
    bytes, shape, packed, dtype = core.pack_table(values, dtype)
    if dtype ~= packed or order ~= nil then
        if C.is_tracing() then -- which may forbid reading back
            return C.clone(C.cast(C.from_host(bytes, shape, packed, nil, device), dtype), order)
        end
        local narrow = binding.consume(C.from_host(bytes, shape, packed, nil, "cpu"), C.cast, dtype)
        bytes = binding.consume(narrow, narrow.tobytes, order)
    end
    return C.from_host(bytes, shape, dtype, order, device)
end
cv.tensor = cv.array

---From raw elements, in the machine's byte order.
---@type fun(bytes: string, shape: cv.Shape, dtype?: cv.New, device?: cv.Device): cv.Array
function cv.frombytes(bytes, shape, ...)
    local dtype, device, order = optional("dtype device order", ...)
    return C.from_host(bytes, shape, default(dtype, "float64"), order, device)
end

---Over the caller's memory, which must outlive every view. One more option is `strides`.
---@type fun(address: lightuserdata|integer, shape: cv.Shape, dtype?: cv.Dtype|table): cv.Array
function cv.wrap(address, shape, ...)
    local dtype, device, strides = optional("dtype device strides", ...)
    return C.wrap(address, shape, strides, default(dtype, "float64"), device)
end

---@param name string
---@return cv.Maker make
---@return cv.Like make_like
---@return fun(x: cv.Array, shape: cv.Shape, dtype?: cv.New, device?: cv.Device): cv.Array new
local function makers(name)
    local function make(shape, ...)
        local dtype, device, order = optional("dtype device order", ...)
        return C[name](shape, dtype, order, device)
    end
    local function make_like(x, ...)
        return C[name .. "_like"](x, optional("dtype", ...))
    end
    local function new(x, shape, ...)
        local dtype, device, order = optional("dtype device order", ...)
        return C[name](shape, default(dtype, C.dtype_of(x)), order, default(device, x:device()))
    end
    return make, make_like, new
end
cv.empty, Array.empty_like, Array.new_empty = makers "empty"
cv.zeros, Array.zeros_like, Array.new_zeros = makers "zeros"
cv.ones, Array.ones_like, Array.new_ones = makers "ones"

---By default of the value's type.
---@type fun(shape: cv.Shape, value: cv.Operand, dtype?: cv.New, device?: cv.Device): cv.Array
function cv.full(shape, value, ...)
    local dtype, device, order = optional("dtype device order", ...)
    return C.full(shape, value, dtype, order, device)
end

---@type fun(x: cv.Array, value: cv.Operand, dtype?: cv.Dtype): cv.Array
function Array.full_like(x, value, ...)
    return C.full_like(x, value, optional("dtype", ...))
end

---@type fun(x: cv.Array, shape: cv.Shape, value: cv.Operand, dtype?: cv.New): cv.Array
function Array.new_full(x, shape, value, ...)
    local dtype, device, order = optional("dtype device order", ...)
    return C.full(shape, value, default(dtype, C.dtype_of(x)), order, default(device, x:device()))
end

---@type fun(shape: cv.Shape, strides: integer[], dtype?: cv.New, device?: cv.Device): cv.Array
function cv.empty_strided(shape, strides, ...)
    return C.empty_strided(shape, strides, optional("dtype device", ...))
end

---@type fun(x: cv.Array, shape: cv.Shape, strides: integer[], dtype?: cv.New): cv.Array
function Array.new_empty_strided(x, shape, strides, ...)
    local dtype, device = optional("dtype device", ...)
    dtype, device = default(dtype, C.dtype_of(x)), default(device, x:device())
    return C.empty_strided(shape, strides, dtype, device)
end

---Like binding.optional, where the first optional argument is a number that may be left out before
---the name of a type.
---@param names string
---@param ... any
---@return any ...
local function number_then_optional(names, ...)
    if type((...)) == "string" then
        return optional(names, nil, ...)
    end
    return optional(names, ...)
end

---Without `stop`. With one number it starts at 0.
---@type fun(start: number, stop?: number|cv.New, step?: number|cv.New, dtype?: cv.New): cv.Array
function cv.arange(start, ...)
    if not compat.type((...)) then
        local step, dtype, device = optional("step dtype device", nil, ...)
        return C.arange(0, start, default(step, 1), dtype, device)
    end
    local step, dtype, device = number_then_optional("step dtype device", select(2, ...))
    return C.arange(start, (...), default(step, 1), dtype, device)
end

---One more option is `endpoint`, true by default.
---@type fun(start: cv.Scalar, stop: cv.Scalar, count: integer, dtype?: cv.Dtype|table): cv.Array
function cv.linspace(start, stop, count, ...)
    local dtype, device, endpoint = optional("dtype device endpoint", ...)
    return C.linspace(start, stop, count, default(endpoint, true), dtype, device)
end

---One more option is `offset`, of the diagonal.
---@type fun(rows: integer, columns?: integer|cv.New, dtype?: cv.Dtype|table): cv.Array
function cv.eye(rows, ...)
    local columns, dtype, device, offset = number_then_optional("columns dtype device offset", ...)
    return C.eye(rows, default(columns, rows), default(offset, 0), dtype, device)
end

---One broadcast view for each vector.
---@param ... cv.Array|cv.Array[]|{indexing: "ij"|"xy"}
---@return cv.Array ...
function cv.meshgrid(...)
    local indexing = default(optional("indexing", select(2, binding.spread(...))), "ij")
    if indexing ~= "ij" and indexing ~= "xy" then
        binding.expected(indexing, "indexing", '"ij" or "xy"')
    end
    return compat.unpack(C.meshgrid((binding.spread(...)), indexing == "xy"))
end

---Labels count from 1.
---@type fun(labels: cv.Array, num_classes?: integer, dtype?: cv.Dtype): cv.Array
function Array.one_hot(labels, ...)
    local classes, dtype = optional("num_classes dtype", ...)
    return C.one_hot(labels, default(classes, -1), dtype)
end

---The coordinate along one axis, from the centre.
---@type fun(shape: cv.Shape, dim: integer, dtype?: cv.New, device?: cv.Device): cv.Array
function cv.coordinate_ramp(shape, dim, ...)
    local axis = binding.axis_among(dim, type(shape) == "table" and #shape or 1)
    return C.coordinate_ramp(shape, axis, optional("dtype device", ...))
end

---@param name string
---@return cv.Maker
local function generator(name)
    return function(shape, ...)
        return C[name](shape, optional("dtype device", ...))
    end
end
cv.radius_ramp = generator "radius_ramp"
cv.angle_ramp = generator "angle_ramp"
cv.rand = generator "rand"
cv.randn = generator "randn"

---@param seed integer
function cv.manual_seed(seed)
    C.manual_seed(seed)
end

---Seeds from the system, so that processes draw different numbers.
---@return integer seed which repeats them if given to `manual_seed`
function cv.seed()
    return C.seed()
end

---@type cv.Like
function Array.rand_like(x, ...)
    return C.rand_like(x, optional("dtype", ...))
end

---@type cv.Like
function Array.randn_like(x, ...)
    return C.randn_like(x, optional("dtype", ...))
end

---From `low` up to, and without, `high`.
---@type fun(low: integer, high: integer, shape: cv.Shape, dtype?: cv.New): cv.Array
function cv.randint(low, high, shape, ...)
    return C.randint(low, high, shape, optional("dtype device", ...))
end

---From `low` through `high`, which may be 0-d arrays, so that all of a 64-bit type is in reach.
---@type fun(low: cv.Operand, high: cv.Operand, shape: cv.Shape, dtype?: cv.New): cv.Array
function cv.random_integers(low, high, shape, ...)
    return C.random_integers(low, high, shape, optional("dtype device", ...))
end

---@type fun(x: cv.Array, low: integer, high: integer, dtype?: cv.Dtype): cv.Array
function Array.randint_like(x, low, high, ...)
    return C.randint_like(x, low, high, optional("dtype", ...))
end

---1 to `count`, shuffled.
---@type fun(count: integer, dtype?: cv.New, device?: cv.Device): cv.Array
function cv.randperm(count, ...)
    return C.randperm(count, optional("dtype device", ...))
end
