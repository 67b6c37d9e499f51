-- The element-wise operations that differ from their generated forms, and other names.

local binding = require "cudavec.binding"
local C, optional, default = binding.C, binding.optional, binding.default
local in_place = binding.in_place

---@class cv.Array
local Array = binding.Array

-- Their first operands are a condition and an order, which nobody means to overwrite.
Array.where_ = nil
Array.bessel_j_ = nil
-- Its operands are real, and so cannot hold its result.
Array.complex_ = nil

local true_divide, exact_gelu, round_to_whole = Array.div, Array.gelu, Array.round
local divisions = { trunc = Array.trunc_divide, floor = Array.floor_divide }
local gelus = { none = exact_gelu, tanh = Array.gelu_tanh }

Array.true_divide, Array.true_divide_ = Array.div, Array.div_

---@type fun(a: cv.Operand, b: cv.Operand, rounding_mode?: "trunc"|"floor"|table): cv.Array
function Array.div(a, b, ...)
    local mode = optional("rounding_mode", ...)
    local divide = mode == nil and true_divide or divisions[mode]
    return (divide or binding.expected(mode, "rounding_mode", '"trunc" or "floor"'))(a, b)
end
Array.div_ = in_place(Array.div)

---@type fun(x: cv.Operand, approximate?: "none"|"tanh"|table): cv.Array
function Array.gelu(x, ...)
    local form = default(optional("approximate", ...), "none")
    return (gelus[form] or binding.expected(form, "approximate", '"none" or "tanh"'))(x)
end
Array.gelu_ = in_place(Array.gelu)

---Halves go to the even neighbour.
---@type fun(x: cv.Operand, decimals?: integer|table): cv.Array
function Array.round(x, ...)
    local decimals = optional("decimals", ...)
    return decimals == nil and round_to_whole(x) or C.round_decimals(x, decimals)
end
Array.round_ = in_place(Array.round)

---@type fun(x: cv.Operand, min?: cv.Operand|table, max?: cv.Operand): cv.Array
function Array.clamp(x, ...)
    local low, high = ...
    if type(high) == "number" and select("#", ...) == 2 then
        return C.clamp(x, low, high)
    end
    return C.clamp(x, optional("min max", ...))
end

-- The integer types that a bound of another type can widen.
local ranges = {
    int8 = { -0x80, 0x7f },
    int16 = { -0x8000, 0x7fff },
    int32 = { -0x80000000, 0x7fffffff },
    uint8 = { 0, 0xff },
    uint16 = { 0, 0xffff },
    uint32 = { 0, 0xffffffff },
}

---A bound past the range of an integer x gives that range's end.
---@type fun(x: cv.Array, min?: cv.Operand|table, max?: cv.Operand): cv.Array
Array.clamp_ = in_place(function(x, ...)
    local clamped, range = Array.clamp(x, ...), ranges[x:dtype()]
    if not range or clamped:dtype() == x:dtype() then
        return clamped
    end
    return binding.consume(clamped, C.clamp, range[1], range[2])
end)

---@param x cv.Array
---@param weight cv.Operand One element, or one for each entry of axis 2.
---@return cv.Array
function Array.prelu(x, weight)
    return C.prelu(x, weight)
end

---@type fun(x: cv.Operand, lambd?: number): cv.Array
function Array.hardshrink(x, ...)
    return C.hardshrink(x, default(optional("lambd", ...), 0.5))
end

---@type fun(gradient: cv.Operand, x: cv.Operand, lambd?: number): cv.Array
function Array.hardshrink_backward(gradient, x, ...)
    return C.hardshrink_backward(gradient, x, default(optional("lambd", ...), 0.5))
end

---@alias cv.Closeness number|{rtol?: number, atol?: number, equal_nan?: boolean}

---@type fun(a: cv.Operand, b: cv.Operand, rtol?: cv.Closeness, atol?: number): cv.Array
function Array.isclose(a, b, ...)
    local rtol, atol, equal_nan = optional("rtol atol equal_nan", ...)
    return C.isclose(a, b, default(rtol, 1e-5), default(atol, 1e-8), equal_nan)
end

Array.subtract, Array.subtract_ = Array.sub, Array.sub_
Array.multiply, Array.multiply_ = Array.mul, Array.mul_
Array.divide, Array.divide_ = Array.div, Array.div_
Array.negative, Array.negative_ = Array.neg, Array.neg_
Array.absolute, Array.absolute_ = Array.abs, Array.abs_
Array.clip, Array.clip_ = Array.clamp, Array.clamp_
Array.fix, Array.fix_ = Array.trunc, Array.trunc_
Array.arcsin, Array.arcsin_ = Array.asin, Array.asin_
Array.arccos, Array.arccos_ = Array.acos, Array.acos_
Array.arctan, Array.arctan_ = Array.atan, Array.atan_
Array.arctan2, Array.arctan2_ = Array.atan2, Array.atan2_
Array.arcsinh, Array.arcsinh_ = Array.asinh, Array.asinh_
Array.arccosh, Array.arccosh_ = Array.acosh, Array.acosh_
Array.arctanh, Array.arctanh_ = Array.atanh, Array.atanh_
Array.not_equal, Array.not_equal_ = Array.ne, Array.ne_
Array.less, Array.less_ = Array.lt, Array.lt_
Array.less_equal, Array.less_equal_ = Array.le, Array.le_
Array.greater, Array.greater_ = Array.gt, Array.gt_
Array.greater_equal, Array.greater_equal_ = Array.ge, Array.ge_
Array.bitwise_invert, Array.bitwise_invert_ = Array.bitwise_not, Array.bitwise_not_
