-- Products of vectors and matrices.

local binding = require "cudavec.binding"
local C = binding.C

---@class cv.Array
local Array = binding.Array

---@param name string
---@return fun(a: cv.Array, b: cv.Array): cv.Array
local function product(name)
    return function(...)
        return C[name](...)
    end
end
Array.matmul = product "matmul"
Array.mm = product "mm"
Array.mv = product "mv"
Array.dot = product "dot"
Array.vdot = product "vdot"
Array.outer = product "outer"
Array.kron = product "kron"
