-- The user's own CUDA C.

local binding = require "cudavec.binding"
local compat = require "cudavec.compat"
local C, optional, fail = binding.C, binding.optional, binding.fail

---@class cudavec
local cv = binding.cv

---@param value any
---@param name string
local function text_check(value, name)
    if type(value) ~= "string" then
        binding.expected(value, name, "a string")
    end
end

---@param ... cv.Operand
---@return cv.Operand[]
local function operands_of(...)
    local operands = { ... }
    for i = 1, select("#", ...) do
        if operands[i] == nil then
            fail("argument %d is nil", i)
        end
    end
    return operands
end

---@alias cv.ExpressionOptions {dtype?: cv.Dtype, preamble?: string}

---A function that computes a CUDA C expression of its operands, which have these names in it.
---@param names string[]
---@param expression string
---@param ... cv.Dtype|string|cv.ExpressionOptions The result's type, then a preamble.
---@return fun(...: cv.Operand): cv.Array
function cv.elementwise_kernel(names, expression, ...)
    local dtype, preamble = optional("dtype preamble", ...)
    names = compat.move(binding.list(names, "names"), 1, #names, 1, {})
    for _, name in ipairs(names) do
        text_check(name, "each name")
    end
    if dtype ~= nil then
        dtype = C.promote_types(dtype, dtype) -- which checks its name
    end
    preamble = binding.default(preamble, "")
    text_check(expression, "expression")
    text_check(preamble, "preamble")
    return function(...)
        if select("#", ...) ~= #names then
            fail("the kernel takes %d operands, not %d", #names, select("#", ...))
        end
        return C.elementwise_kernel(expression, preamble, operands_of(...), names, dtype)
    end
end

---@class cv.Launch
---@field grid integer|integer[] Blocks, x first.
---@field block integer|integer[] Threads in each.
---@field shared_bytes? integer

---A function that launches the `extern "C" __global__` function `name` of `source`.
---@param source string
---@param name string
---@return fun(launch: cv.Launch, ...: cv.Operand)
function cv.raw_kernel(source, name)
    text_check(source, "source")
    text_check(name, "name")
    return function(launch, ...)
        if not binding.is_options(launch) then
            binding.expected(launch, "the first argument", "a table with grid and block")
        end
        local grid, block, shared_bytes = optional("grid block shared_bytes", launch)
        C.raw_kernel(source, name, operands_of(...), grid, block, binding.default(shared_bytes, 0))
    end
end
