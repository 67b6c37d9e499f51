-- Copies, conversions, writes, files and borrowed memory.

local binding = require "cudavec.binding"
local core = require "cudavec.core"
local C, optional = binding.C, binding.optional

---@class cudavec
local cv = binding.cv
---@class cv.Array
local Array = binding.Array

Array.tolist = Array.totable

---The elements as a string, in the machine's byte order.
---@type fun(x: cv.Array, order?: cv.Order): string
function Array.tobytes(x, ...)
    local order = binding.default(optional("order", ...), "row_major")
    if order ~= "row_major" and order ~= "column_major" then
        binding.expected(order, "order", 'one of "row_major", "column_major"')
    end
    return core.to_bytes(x, order == "column_major")
end

---The truth of a single element.
---@param x cv.Array
---@return boolean
function Array.is_nonzero(x)
    return C.item_bool(x)
end

---@type fun(x: cv.Array, order?: cv.Order): cv.Array
function Array.clone(x, ...)
    return C.clone(x, optional("order", ...))
end

---A view if `x` is already packed in that order, else a copy.
---@type fun(x: cv.Array, order?: cv.Order): cv.Array
function Array.contiguous(x, ...)
    return C.contiguous(x, optional("order", ...))
end

---@param x cv.Array
---@return cv.Array
function Array.cpu(x)
    return C.to_device(x, "cpu")
end

---A copy on `device`; by default on the default device if that is a GPU, else on the first GPU.
---@type fun(x: cv.Array, device?: cv.Device): cv.Array
function Array.gpu(x, ...)
    local default = C.default_device()
    local device = binding.default(optional("device", ...), default ~= "cpu" and default or "cuda")
    return C.to_device(x, device)
end
Array.cuda = Array.gpu

---A CPU copy in page-locked memory.
---@param x cv.Array
---@return cv.Array
function Array.pin_memory(x)
    return C.pin_memory(x)
end

---@param x cv.Operand
---@param dtype cv.Dtype
---@return cv.Array
function Array.cast(x, dtype)
    return C.cast(x, binding.dtype(dtype))
end

---@param x cv.Array
---@param other cv.Array
---@return cv.Array
function Array.type_as(x, other)
    return C.cast(x, binding.array(other, "other"):dtype())
end

---@param dtype cv.Dtype
---@return fun(x: cv.Array): cv.Array
local function cast_to(dtype)
    return function(x)
        return C.cast(x, dtype)
    end
end
Array.bool = cast_to "bool"
Array.byte = cast_to "uint8"
Array.int = cast_to "int32"
Array.long = cast_to "int64"
Array.half = cast_to "float16"
Array.float = cast_to "float32"
Array.double = cast_to "float64"

---A copy with another type, on another device, or both; an array stands for its own two.
---@type fun(x: cv.Array, target: cv.Device|cv.Dtype|cv.Array|table, dtype?: cv.Dtype): cv.Array
function Array.to(x, ...)
    local device, dtype = optional("device dtype", ...)
    if dtype == nil and core.is_array(device) then
        device, dtype = device:device(), device:dtype()
    elseif dtype == nil and type(device) == "string" and not device:find "^c[pu][ud]" then
        device, dtype = nil, device
    end
    if device == nil then
        return C.cast(x, binding.default(dtype, C.dtype_of(x)))
    elseif dtype == nil then
        return C.to_device(x, device)
    end
    return (binding.consume(C.cast(x, dtype), C.to_device, device))
end

---Writes `source`, broadcast and cast, from any device.
---@param x cv.Array
---@param source cv.Operand
---@return cv.Array x
function Array.copy_(x, source)
    C.assign(x, source)
    return x
end

---Writes each source to its destination, as if every source were read first.
---@param destinations cv.Array[]
---@param sources cv.Operand[]
function cv.assign_all(destinations, sources, ...)
    binding.nothing_more(...)
    for _, x in ipairs(binding.list(destinations, "destinations")) do
        binding.array(x, "each entry of destinations")
    end
    C.assign_all(destinations, binding.list(sources, "sources"))
end

---@param x cv.Array
---@param value cv.Operand A scalar or a 0-d array.
---@return cv.Array x
function Array.fill_(x, value)
    if core.is_array(value) and value:ndim() > 0 then
        binding.fail "value must be a scalar or a 0-d array; copy_ takes any array"
    end
    C.assign(x, value)
    return x
end

---@param x cv.Array
---@return cv.Array x
function Array.zero_(x)
    C.assign(x, false)
    return x
end

-- An address does not keep its array alive, so this table does.
---@type table<cv.Array, integer>
local borrows = {}

---The address of the first element, on the array's device, until `unborrow`.
---@param x cv.Array
---@return lightuserdata
function Array.borrow(x)
    local address = C.borrow(x)
    borrows[x] = (borrows[x] or 0) + 1
    return address
end

---@param x cv.Array
function Array.unborrow(x)
    C.unborrow(x)
    borrows[x] = (borrows[x] or 0) > 1 and borrows[x] - 1 or nil
end
