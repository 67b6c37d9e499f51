-- Sorting, selection, searching and counting.

local binding = require "cudavec.binding"
local compat = require "cudavec.compat"
local core = require "cudavec.core"
local C, optional, default = binding.C, binding.optional, binding.default

---@class cv.Array
local Array = binding.Array

---@param x cv.Array
---@param dim cv.Axis|nil The last axis by default.
---@return integer
local function axis(x, dim)
    return binding.axis(x, default(dim, -1))
end

---@param value any
---@param name string
---@return boolean
local function flag(value, name)
    if value ~= nil and type(value) ~= "boolean" then
        binding.expected(value, name, "a boolean")
    end
    return value == true
end

---Every sort is stable, so PyTorch's option for that changes nothing.
---@param name string
---@return fun(x: cv.Array, dim?: cv.Axis|table, descending?: boolean|table): cv.Array, cv.Array?
local function sort(name)
    return function(x, ...)
        local dim, descending, stable = optional("dim descending stable", ...)
        flag(stable, "stable")
        return C[name](x, axis(x, dim), descending)
    end
end
Array.sort = sort "sort"
Array.sorted = sort "sorted"
Array.argsort = sort "argsort"

---Values and positions along axes; the value alone over all.
---@param name string
---@return fun(x: cv.Array, dim?: cv.Over, keepdim?: cv.Keep): cv.Array, cv.Array?
local function median(name)
    return function(x, ...)
        local dim, keepdim = optional("dim keepdim", ...)
        if dim == nil then
            return (C[name](x, nil, keepdim))
        end
        return C[name](x, binding.axes(x, dim), keepdim)
    end
end
Array.median = median "median"
Array.nanmedian = median "nanmedian"

---The distinct values, then whichever were asked for of the inverse, counts and first positions.
---@type fun(x: cv.Array, return_inverse?: boolean|table, return_counts?: boolean): cv.Array, ...
function Array.unique(x, ...)
    local inverse, counts, index = optional("return_inverse return_counts return_index", ...)
    inverse, counts = flag(inverse, "return_inverse"), flag(counts, "return_counts")
    if not flag(index, "return_index") and not inverse then
        return C[counts and "unique_counts" or "unique"](x)
    end
    local values, firsts, numbers, lengths = C.unique_all(x)
    local results = { values }
    results[#results + 1] = inverse and numbers or nil
    results[#results + 1] = counts and lengths or nil
    results[#results + 1] = index and firsts or nil
    return compat.unpack(results)
end

---The counts and the edges. `bins` is their number, or an array of edges.
---@type fun(x: cv.Array, bins?: integer|cv.Array|table, range?: number[], ...): cv.Array, cv.Array
function Array.histogram(x, ...)
    local bins, range, weights, density = optional("bins range weights density", ...)
    if not core.is_array(bins) then
        return C.histogram(x, default(bins, 100), default(range, {}), weights, density)
    elseif range ~= nil then
        binding.fail "range cannot go with an array of edges"
    end
    return C.histogram_between(x, bins, weights, density), bins:clone()
end
