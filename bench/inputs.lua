-- Inputs that every peer can make too, and the checksum or sketch of a result.

local cv = require "cudavec"

local inputs = {}

-- As in steps.py.
local PROJECTIONS, SIGN_STRIDE = 4, 7907

---@param shape integer[]
---@return integer
local function count_of(shape)
    local count = 1
    for _, extent in ipairs(shape) do
        count = count * extent
    end
    return count
end

---22 random bits for each position.
---@param number integer
---@param i cv.Array
---@return cv.Array
local function hash(number, i)
    local h = (i + 7919 * number) * 48271 % 2147483647
    return (h * h + i) % 2147483647 % (1 << 22)
end

---Values in [0.5, 1.5) that float32 holds exactly; integers are between -100 and 100.
---@param number integer From 0.
---@param shape integer[]
---@param dtype cv.Dtype
---@param skipped? integer Elements before the first, which is then not aligned.
---@return cv.Array
function inputs.make(number, shape, dtype, skipped)
    local count = count_of(shape)
    local values = 0.5 + hash(number, cv.arange(count + (skipped or 0))) / (1 << 22)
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

---@class StepInput
---@field shape integer[]
---@field dtype cv.Dtype
---@field levels integer How many values there are.
---@field below integer 0 for floats in [0, 1).
---@field positions boolean

---@param number integer From 0.
---@param wanted StepInput
---@return cv.Array
function inputs.make_for_step(number, wanted)
    local i = cv.arange(count_of(wanted.shape))
    local level = hash(number, i + hash(number, i)) * wanted.levels // (1 << 22)
    local first = wanted.positions and 1 or 0
    local values = wanted.below == 0 and level / wanted.levels or level + first
    return values:to(wanted.dtype):eval():reshape(wanted.shape)
end

---The 2-norm, then the sums under patterns of random signs.
---@param result cv.Array
---@return number[]
function inputs.sketch(result)
    -- Each sum has an expression of its own, since a shared one would be stored.
    local flat = result:eval():reshape(-1)
    local sketch = { math.sqrt(flat:double():square():sum():item()) }
    for i = 1, PROJECTIONS do
        local signs = hash(0, SIGN_STRIDE * cv.arange(#flat)) // (1 << 22 - i) % 2 * 2 - 1
        sketch[1 + i] = (flat:double() * signs):sum():item()
    end
    return sketch
end

return inputs
