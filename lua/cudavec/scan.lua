-- Running folds, differences and softmax along one axis.

local binding = require "cudavec.binding"
local C, optional, default, axis = binding.C, binding.optional, binding.default, binding.axis

---@class cv.Array
local Array = binding.Array

---@alias cv.Along cv.Axis|{dim?: cv.Axis, dtype?: cv.Dtype}

---Only a vector may leave its axis out, since NumPy would flatten where PyTorch refuses.
---@param x cv.Array
---@param dim cv.Axis|nil
---@return integer
local function scan_axis(x, dim)
    if dim == nil and C.ndim(x) ~= 1 then
        binding.fail("dim is needed for an array of %d axes", C.ndim(x))
    end
    return axis(x, default(dim, 1))
end

---@param name string
---@return fun(x: cv.Array, dim?: cv.Along, dtype?: cv.Dtype|table): cv.Array
local function typed_scan(name)
    return function(x, ...)
        local dim, dtype = optional("dim dtype", ...)
        return C[name](x, scan_axis(x, dim), dtype)
    end
end
Array.cumsum = typed_scan "cumsum"
Array.cumprod = typed_scan "cumprod"
Array.cumsum_ = binding.in_place(Array.cumsum)
Array.cumprod_ = binding.in_place(Array.cumprod)

---@param name string
---@return fun(x: cv.Array, dim?: cv.Along): cv.Array, cv.Array?
local function scan(name)
    return function(x, ...)
        return C[name](x, scan_axis(x, (optional("dim", ...))))
    end
end
Array.cummax = scan "cummax"
Array.cummin = scan "cummin"
Array.logcumsumexp = scan "logcumsumexp"
