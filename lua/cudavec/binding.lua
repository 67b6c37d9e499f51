-- What the files of each family share: the library's functions, and the reading of arguments.
--
-- `binding.C.name` is cv_name, bound at first use by the roles that cv_describe() gives. It takes
-- the C arguments in order, less results, lengths and the origin, which is 1. A failure raises.
--
--   Role or C type             In Lua
--   result, results            A result; one list of them
--   operand                    An array, a scalar, or nil for NULL
--   destination                An array
--   operands, list, axes       One list. nil for `axes` is CV_ALL_AXES.
--   A list that shares the     nil, or a list as long as that
--   length of the one before
--   bytes                      One string
--   cv_dtype, cv_device        A name, or nil for the default
--   Another enum               "edge" for CV_PAD_EDGE; nil for the constant 0
--   bool                       A boolean or nil
--   void *                     Light userdata, an integer or nil
--
-- Axes count from 0 there, so pass them through binding.axis or binding.axes.

local compat = require "cudavec.compat"
local core = require "cudavec.core"
local number_type, tointeger, unpack = compat.type, compat.tointeger, compat.unpack

---@alias cv.Complex {re: number, im: number}
---@alias cv.Scalar boolean|number|cv.Complex
---@alias cv.Operand cv.Array|cv.Scalar
---@alias cv.Shape integer|integer[]
---@alias cv.Axis integer|string From 1, negative from the end, or a name.
---@alias cv.Axes cv.Axis|cv.Axis[]
---@alias cv.Device string "cpu", "cuda" or "cuda:N".
---@alias cv.Order "row_major"|"column_major"
---@alias cv.Integral "int8"|"int16"|"int32"|"int64"|"uint8"|"uint16"|"uint32"|"uint64"
---@alias cv.Inexact "float16"|"bfloat16"|"float32"|"float64"|"complex64"|"complex128"
---@alias cv.Dtype "bool"|cv.Integral|cv.Inexact

---@class cv.Array
---@operator add(cv.Operand): cv.Array
---@operator sub(cv.Operand): cv.Array
---@operator mul(cv.Operand): cv.Array
---@operator div(cv.Operand): cv.Array
---@operator idiv(cv.Operand): cv.Array
---@operator mod(cv.Operand): cv.Array
---@operator pow(cv.Operand): cv.Array
---@operator band(cv.Operand): cv.Array
---@operator bor(cv.Operand): cv.Array
---@operator bxor(cv.Operand): cv.Array
---@operator shl(cv.Operand): cv.Array
---@operator shr(cv.Operand): cv.Array
---@operator unm: cv.Array
---@operator bnot: cv.Array
---@operator len: integer
---@field close fun(x: cv.Array) Lets go of the array at once.
---@field eval fun(...: cv.Array): cv.Array, ... Queues the kernels of pending arrays.
---@field explain fun(...: cv.Array): string The kernels that `eval` would run, for people.
---@field item fun(x: cv.Array): any The value of a single element.
---@field totable fun(x: cv.Array): any Nested lists of the values.
local Array = core.methods

---@class cudavec: cv.Array
local cv = {}
core.register(cv)

-- Every axis is checked against `ndim`, and loops are full of the others, so they have fast forms.
---@type table<string, function>
local C = setmetatable({ ndim = core.ndim, cast = core.cast, clamp = core.clamp }, {
    __index = function(bound, name)
        bound[name] = core.bind("cv_" .. name)
        return bound[name]
    end,
})

local binding = { Array = Array, cv = cv, C = C }

---Raises an error at the user's line, in the name of the function that it called.
---@param format string
---@param ... any
function binding.fail(format, ...)
    core.fail(format:format(...))
end
local fail = binding.fail

---Raises "`name` must be `description`, not `value`".
---@type fun(value: any, name: string, description: string)
binding.expected = core.expected

---@param value any
---@param name string
---@return cv.Array
function binding.array(value, name)
    return core.is_array(value) and value or core.expected(value, name, "an array")
end

---@param value any
---@param name string
---@return integer
function binding.integer(value, name)
    return number_type(value) and tointeger(value) or core.expected(value, name, "an integer")
end

---A type that may not be left out. The library checks its name.
---@param value any
---@return cv.Dtype
function binding.dtype(value)
    return value or core.expected(value, "dtype", "the name of a type")
end

---`fallback` for nil alone, where `or` would also hide a wrong `false`.
---@generic T
---@param value T|nil
---@param fallback T
---@return T
function binding.default(value, fallback)
    if value == nil then
        return fallback
    end
    return value
end

---A table without gaps or named entries.
---@param value any
---@param name string
---@return any[]
function binding.list(value, name)
    if type(value) ~= "table" then
        core.expected(value, name, "a list")
    end
    local count = 0
    for _ in pairs(value) do
        count = count + 1
    end
    if count ~= #value then
        fail("%s must be a plain list, without gaps or named entries", name)
    end
    return value
end

-- Optional arguments ------------------------------------------------------------------------------

-- In these places an empty table is an empty list, and not an empty table of options.
local takes_list = { dim = true, dims = true, strides = true, names = true }

---@type table<string, table> From "a b" to { "a", "b", a = 1, b = 2 }.
local signatures = setmetatable({}, {
    __index = function(known, names)
        local signature = {}
        for name in names:gmatch "%S+" do
            signature[#signature + 1] = name
            signature[name] = #signature
        end
        known[names] = signature
        return signature
    end,
})

---Whether a value is a table of named options, and not a list or a complex number.
---@param value any
---@return boolean
function binding.is_options(value)
    return type(value) == "table" and value[1] == nil and (value.re == nil or value.im == nil)
end

---The optional arguments that `names` lists, from their positions or from a last table.
---@param names string Such as "dim keepdim".
---@param ... any
---@return any ...
function binding.optional(names, ...)
    local count = select("#", ...)
    if count == 0 then
        return
    end
    local signature, last = signatures[names], select(count, ...)
    if count <= #signature and type(last) ~= "table" then
        return ...
    end
    local named = binding.is_options(last) and (next(last) or not takes_list[signature[count]])
    if count > #signature + (named and 1 or 0) then
        fail("too many arguments; the optional ones are %s", table.concat(signature, ", "))
    elseif not named then
        return ...
    end
    local values = { ... }
    values[count] = nil
    for name, value in pairs(last) do
        local place = type(name) == "string" and signature[name]
        if not place then
            local known = table.concat(signature, ", ")
            fail("unknown option '%s'; the options are %s", tostring(name), known)
        elseif values[place] ~= nil then
            fail("%s is given twice", name)
        end
        values[place] = value
    end
    return unpack(values, 1, #signature)
end

---A list that comes whole or as separate arguments, then the arguments after it.
---@param ... any
---@return any[] list, any ...
function binding.spread(...)
    if type((...)) == "table" then
        return ...
    end
    local list = { ... }
    local count = select("#", ...)
    if binding.is_options(list[count]) then
        local options = list[count]
        list[count] = nil
        return list, options
    elseif #list ~= count then
        fail("argument %d of the list is nil", #list + 1)
    end
    return list
end

-- Axes --------------------------------------------------------------------------------------------

---The library's number for an axis among `ndim`.
---@param dim integer
---@param ndim integer
---@return integer
function binding.axis_among(dim, ndim)
    dim = binding.integer(dim, "an axis")
    if dim == 0 then
        fail "there is no axis 0: axes count from 1"
    elseif dim > ndim or dim < -ndim then
        fail("axis %d is out of range for %d %s", dim, ndim, ndim == 1 and "axis" or "axes")
    end
    return dim > 0 and dim - 1 or dim + ndim
end

---The library's number for an axis of `x`.
---@param x cv.Array
---@param dim cv.Axis
---@return integer
function binding.axis(x, dim)
    if type(dim) == "string" then
        return C.find_axis(binding.array(x, "x"), dim)
    end
    return binding.axis_among(dim, C.ndim(x))
end

---The library's numbers for one axis or a list of them; nil, which means all, for nil.
---@param x cv.Array
---@param dims cv.Axes|nil
---@return integer|integer[]|nil
function binding.axes(x, dims)
    if dims == nil then
        return nil
    elseif type(dims) ~= "table" then
        return binding.axis(x, dims)
    end
    local axes, seen = {}, {}
    for i, dim in ipairs(binding.list(dims, "dim")) do
        axes[i] = binding.axis(x, dim)
        if seen[axes[i]] then
            fail("axis %d is listed twice", axes[i] + 1)
        end
        seen[axes[i]] = true
    end
    return axes
end

---The same for axes that no argument has yet. The library checks their range.
---@param dims integer|integer[]|nil
---@return integer|integer[]|nil
function binding.unchecked_axes(dims)
    if type(dims) == "table" then
        local axes = {}
        for i, dim in ipairs(binding.list(dims, "dim")) do
            axes[i] = binding.unchecked_axes(binding.integer(dim, "an axis"))
        end
        return axes
    elseif dims == nil or binding.integer(dims, "an axis") < 0 then
        return dims
    end
    return binding.axis_among(dims, math.huge)
end

-- Derived methods ---------------------------------------------------------------------------------

---Lua drops spare arguments, and with them options that PyTorch has and a function here lacks.
---@param ... any
function binding.nothing_more(...)
    if select("#", ...) > 0 then
        fail "too many arguments"
    end
end

---A function that takes just what `C[name]` does.
---@param name string
---@return function
function binding.plain(name)
    return function(...)
        return C[name](...)
    end
end

---Gives the array or value `f(x, ...)`, and closes `x` however that ends.
---@param x cv.Array
---@param f function
---@param ... any
---@return any
function binding.consume(x, f, ...)
    return compat.using(Array.close, x, f, ...)
end

---The in-place form of a method: `Array.name_ = binding.in_place(Array.name)`.
---@generic F: function
---@param method F
---@return F
function binding.in_place(method)
    return function(x, ...)
        return core.assign_move(x, method(binding.array(x, "x"), ...))
    end
end

return binding
