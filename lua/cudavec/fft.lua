-- Discrete Fourier transforms.

local binding = require "cudavec.binding"
local C, optional, default = binding.C, binding.optional, binding.default

---@class cudavec
local cv = binding.cv
---@class cv.Array
local Array = binding.Array

---@alias cv.FftNorm "backward"|"ortho"|"forward"
---@alias cv.Transform fun(x: cv.Array, s?: table, dim?: cv.Axes, norm?: cv.FftNorm): cv.Array

---@param name string
---@return fun(x: cv.Array, n?: integer|table, dim?: cv.Axis, norm?: cv.FftNorm): cv.Array
local function along_axis(name)
    return function(x, ...)
        local n, dim, norm = optional("n dim norm", ...)
        return C[name](x, default(n, -1), binding.axis(x, default(dim, -1)), norm)
    end
end
Array.fft = along_axis "fft"
Array.ifft = along_axis "ifft"
Array.rfft = along_axis "rfft"
Array.irfft = along_axis "irfft"
Array.hfft = along_axis "hfft"
Array.ihfft = along_axis "ihfft"

---@param name string
---@return cv.Transform any_axes
---@return cv.Transform last_two
local function over_axes(name)
    local function transform(usual_dims)
        return function(x, ...)
            local s, dim, norm = optional("s dim norm", ...)
            return C[name](x, default(s, {}), binding.axes(x, default(dim, usual_dims)), norm)
        end
    end
    return transform(nil), transform { -2, -1 }
end
Array.fftn, Array.fft2 = over_axes "fftn"
Array.ifftn, Array.ifft2 = over_axes "ifftn"
Array.rfftn, Array.rfft2 = over_axes "rfftn"
Array.irfftn, Array.irfft2 = over_axes "irfftn"

---The frequencies of `n` samples that lie `d` apart.
---@param name string
---@return fun(n: integer, d?: number|table, dtype?: cv.Dtype, device?: cv.Device): cv.Array
local function frequencies(name)
    return function(n, ...)
        local d, dtype, device = optional("d dtype device", ...)
        return C[name](n, default(d, 1), dtype, device)
    end
end
cv.fftfreq = frequencies "fftfreq"
cv.rfftfreq = frequencies "rfftfreq"
