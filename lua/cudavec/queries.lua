-- Questions about types and arrays, and the names of axes.

local binding = require "cudavec.binding"
local core = require "cudavec.core"
local C, optional = binding.C, binding.optional

---@class cudavec
local cv = binding.cv
---@class cv.Array
local Array = binding.Array

---@type cv.Dtype[]
cv.dtypes = {
    "bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64",
    "float16", "bfloat16", "float32", "float64", "complex64", "complex128",
}

---@type fun(value: any): boolean
cv.is_array = core.is_array

---@param a cv.Dtype
---@param b cv.Dtype
---@return cv.Dtype
function cv.promote_types(a, b)
    return C.promote_types(binding.dtype(a), binding.dtype(b))
end

---@param ... cv.Operand
---@return cv.Dtype
function cv.result_type(...)
    return C.result_type { ... }
end

---Whether an in-place form may put a `from` result into a `to` array.
---@param from cv.Dtype
---@param to cv.Dtype
---@return boolean
function cv.can_cast(from, to)
    return C.can_cast(binding.dtype(from), binding.dtype(to))
end

local PRINTED_AS_TUPLE = {
    __tostring = function(list) return "(" .. table.concat(list, ", ") .. ")" end,
}

---@param x cv.Array
---@param list integer[]
---@param dim? cv.Axis
---@return integer[]|integer
local function whole_or_entry(x, list, dim)
    return dim == nil and setmetatable(list, PRINTED_AS_TUPLE) or list[binding.axis(x, dim) + 1]
end

---@type (fun(x: cv.Array): integer[])|fun(x: cv.Array, dim: cv.Axis): integer
function Array.shape(x, ...)
    return whole_or_entry(x, core.shape(x), optional("dim", ...))
end
Array.size = Array.shape

---In elements.
---@type (fun(x: cv.Array): integer[])|fun(x: cv.Array, dim: cv.Axis): integer
function Array.strides(x, ...)
    return whole_or_entry(x, core.strides(x), optional("dim", ...))
end
Array.stride = Array.strides

---@param x cv.Array
---@return integer
function Array.ndim(x)
    return C.ndim(x)
end
Array.dim = Array.ndim

---@param x cv.Array
---@return integer
function Array.numel(x)
    return C.numel(x)
end

---@param x cv.Array
---@return integer
function Array.element_size(x)
    return C.dtype_size(C.dtype_of(x))
end

---@param x cv.Array
---@return integer
function Array.nbytes(x)
    return C.numel(x) * x:element_size()
end

---@param x cv.Array
---@return integer
function Array.storage_offset(x)
    return C.storage_offset(x)
end

---@param x cv.Array
---@return cv.Dtype
function Array.dtype(x)
    return C.dtype_of(x)
end

---@param x cv.Array
---@return cv.Device
function Array.device(x)
    return C.device_of(x)
end

---@type fun(x: cv.Array, order?: cv.Order): boolean
function Array.is_contiguous(x, ...)
    return C.is_contiguous(x, optional("order", ...))
end

---Whether the values have yet to be computed.
---@param x cv.Array
---@return boolean
function Array.is_pending(x)
    return C.is_pending(x)
end

---@param x cv.Array
---@return boolean
function Array.is_pinned(x)
    return C.is_pinned(x)
end

---@param x cv.Array
---@return boolean
function Array.is_floating_point(x)
    return C.dtype_kind(C.dtype_of(x)) == "float"
end

---@param x cv.Array
---@return boolean
function Array.is_complex(x)
    return C.dtype_kind(C.dtype_of(x)) == "complex"
end

---@param x cv.Array
---@return boolean
function Array.is_signed(x)
    local kind = C.dtype_kind(C.dtype_of(x))
    return kind ~= "bool" and kind ~= "unsigned"
end

---@param x cv.Array
---@param other cv.Array
---@return boolean
function Array.is_same_size(x, other)
    return table.concat(core.shape(x), " ")
        == table.concat(core.shape(binding.array(other, "other")), " ")
end

---@param a cv.Array
---@param b cv.Array
---@return boolean
function Array.shares_storage(a, b)
    return C.shares_storage(a, b)
end

---False: these ask about states of a PyTorch tensor that an array never has.
---@param x cv.Array
---@return boolean
local function never(x)
    core.shape(x)
    return false
end
Array.is_conj = never
Array.is_neg = never
Array.is_inference = never
Array.is_distributed = never
Array._is_zerotensor = never

---The name of each axis, or "".
---@param x cv.Array
---@return string[]
function Array.names(x)
    local names = {}
    for i = 1, C.ndim(x) do
        names[i] = C.axis_name(x, i - 1) or ""
    end
    return names
end

---A view whose axes have these names. "" leaves one unnamed, and no names all of them.
---@param x cv.Array
---@param ... string|string[]
---@return cv.Array
function Array.rename(x, ...)
    return C.rename(x, binding.spread(...))
end
