-- Inputs that every peer can make too, and the checksum of a result.

local cv = require "cudavec"

local inputs = {}

---Values in [0.5, 1.5) that float32 holds exactly; integers are between -100 and 100.
---@param number integer From 0.
---@param shape integer[]
---@param dtype cv.Dtype
---@param skipped? integer Elements before the first, which is then not aligned.
---@return cv.Array
function inputs.make(number, shape, dtype, skipped)
    local count = 1
    for _, extent in ipairs(shape) do
        count = count * extent
    end
    local i = cv.arange(count + (skipped or 0))
    local hash = (i + 7919 * number) * 48271 % 2147483647
    hash = (hash * hash + i) % 2147483647
    local values = 0.5 + hash % (1 << 22) / (1 << 22)
    if dtype:find "int" then
        values = (values - 1) * 200
    elseif dtype:find "complex" then
        values = values * { re = 1, im = 0.5 }
    end
    return values:to(dtype):eval()[{ { -count, -1 } }]:reshape(shape)
end

---Weighted, so that the order of the elements matters.
---@param result cv.Array
---@return number
function inputs.checksum(result)
    local sizes = result:to(result:is_complex() and "complex128" or "float64"):abs()
    return (sizes * inputs.make(3, result:shape(), "float32")):sum():item()
end

return inputs
