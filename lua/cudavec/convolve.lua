-- Convolution and correlation.

local binding = require "cudavec.binding"
local C, optional, default = binding.C, binding.optional, binding.default

---@class cv.Array
local Array = binding.Array

---@alias cv.ConvolveMode "full"|"same"|"valid"

---@class cv.ConvolveOptions
---@field mode? cv.ConvolveMode
---@field boundary? "zero"|"wrap"
---@field method? "auto"|"direct"|"fft"

---@param name string
---@return fun(x: cv.Array, mask: cv.Array, ...: cv.ConvolveMode|cv.ConvolveOptions): cv.Array
local function with_mask(name)
    return function(x, mask, ...)
        return C[name](x, mask, optional("mode boundary method", ...))
    end
end
Array.correlate = with_mask "correlate"
Array.convolve = with_mask "convolve"

---@class cv.LayerOptions
---@field bias? cv.Array
---@field stride? integer|integer[]
---@field padding? integer|integer[]
---@field dilation? integer|integer[]
---@field groups? integer

---x is (batch, channels, height, width); the weight (outputs, channels / groups, height, width).
---@type fun(x: cv.Array, weight: cv.Array, bias?: cv.Array|cv.LayerOptions, ...): cv.Array
function Array.conv2d(x, weight, ...)
    local bias, stride, padding, dilation, groups =
        optional("bias stride padding dilation groups", ...)
    stride, padding, dilation = default(stride, 1), default(padding, 0), default(dilation, 1)
    return C.conv2d(x, weight, bias, stride, padding, dilation, default(groups, 1))
end
