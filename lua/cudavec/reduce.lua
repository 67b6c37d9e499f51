-- Reductions.

local binding = require "cudavec.binding"
local core = require "cudavec.core"
local C, optional, default, axes = binding.C, binding.optional, binding.default, binding.axes

---@class cv.Array
local Array = binding.Array

---@alias cv.Over cv.Axes|{dim?: cv.Axes, keepdim?: boolean}
---@alias cv.Keep boolean|{keepdim?: boolean, dtype?: cv.Dtype}

---@param name string
---@return fun(x: cv.Array, dim?: cv.Over, correction?: number|table, keepdim?: boolean): cv.Array
local function spread_about_mean(name)
    return function(x, ...)
        local dim, correction, keepdim = optional("dim correction keepdim", ...)
        return C[name](x, axes(x, dim), keepdim, default(correction, 1))
    end
end
Array.var = spread_about_mean "var"
Array.std = spread_about_mean "std"

---Values and positions along axes; the value alone over all; element-wise beside another array.
---@param name "max"|"min"
---@return fun(x: cv.Array, dim?: cv.Over|cv.Array, keepdim?: cv.Keep): cv.Array, cv.Array?
local function extreme(name)
    return function(x, ...)
        if core.is_array((...)) then
            return Array[name .. "imum"](x, ...)
        end
        local dim, keepdim = optional("dim keepdim", ...)
        return C[dim == nil and "a" .. name or name](x, axes(x, dim), keepdim)
    end
end
Array.max = extreme "max"
Array.min = extreme "min"

---The sum of the elements where a bool mask is set.
---@type fun(x: cv.Array, mask: cv.Array, dim?: cv.Over, keep?: cv.Keep, dtype?: cv.Dtype): cv.Array
function Array.masked_sum(x, mask, ...)
    local dim, keepdim, dtype = optional("dim keepdim dtype", ...)
    return C.masked_sum(x, binding.array(mask, "mask"), axes(x, dim), keepdim, dtype)
end

---Values and positions; both are 0 where the mask leaves no element.
---@param name string
---@return fun(x: cv.Array, mask: cv.Array, dim?: cv.Over, keepdim?: cv.Keep): cv.Array, cv.Array
local function masked_extreme(name)
    return function(x, mask, ...)
        local dim, keepdim = optional("dim keepdim", ...)
        return C[name](x, binding.array(mask, "mask"), axes(x, dim), keepdim)
    end
end
Array.masked_max = masked_extreme "masked_max"
Array.masked_min = masked_extreme "masked_min"

---The vector p-norm; by default p is 2.
---@type fun(x: cv.Array, p?: number|table, dim?: cv.Over, keepdim?: cv.Keep): cv.Array
function Array.norm(x, ...)
    local p, dim, keepdim = optional("p dim keepdim", ...)
    return C.norm(x, axes(x, dim), keepdim, default(p, 2))
end

---The sum of magnitudes.
---@param x cv.Array
---@return cv.Array
function Array.l1(x)
    return C.norm(x, nil, false, 1)
end

---The root of the sum of squares.
---@param x cv.Array
---@return cv.Array
function Array.l2(x)
    return C.norm(x, nil, false, 2)
end
