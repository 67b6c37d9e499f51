-- Arrays in nested tables. Every walk meets them in the same order, whatever order `pairs` has.

local binding = require "cudavec.binding"
local is_array = require("cudavec.core").is_array

local tree = {}

local DEEPEST = 64

---@param a number|string
---@param b number|string
---@return boolean
local function before(a, b)
    if type(a) == type(b) then
        return a < b
    end
    return type(a) == "number"
end

---A table's own keys: the numbers in order, and then the strings.
---@param value table
---@param depth integer How many tables lie around it.
---@return (number|string)[]
function tree.keys(value, depth)
    if depth >= DEEPEST then
        binding.fail("a table holds itself, or is nested more than %d deep", DEEPEST)
    end
    local keys, count, listed = {}, 0, true
    for key in next, value do
        count = count + 1
        keys[count] = key
        if key ~= count then
            listed = false
            if type(key) ~= "string" and type(key) ~= "number" then
                binding.fail("a table's keys must be strings or numbers, not a %s", type(key))
            end
        end
    end
    if not listed then
        table.sort(keys, before)
    end
    return keys
end

---@param value any
---@param found cv.Array[]
---@param depth integer
local function gather(value, found, depth)
    if type(value) == "table" then
        for _, key in ipairs(tree.keys(value, depth)) do
            gather(value[key], found, depth + 1)
        end
    elseif is_array(value) then
        found[#found + 1] = value
    end
end

---The arrays in a value, which may be one itself.
---@param value any
---@return cv.Array[]
function tree.arrays(value)
    local found = {}
    gather(value, found, 0)
    return found
end

---A copy of a value, with `others` in the places of its arrays. Tables keep their metatables.
---@param value any
---@param others any[] One for each of tree.arrays(value).
---@param arrays_only? boolean Whether to leave out the other values.
---@return any
function tree.replace(value, others, arrays_only)
    local taken = 0
    local function copy(part, depth)
        if type(part) == "table" then
            local new = {}
            for _, key in ipairs(tree.keys(part, depth)) do
                new[key] = copy(part[key], depth + 1)
            end
            local metatable = getmetatable(part)
            return type(metatable) == "table" and setmetatable(new, metatable) or new
        elseif is_array(part) then
            taken = taken + 1
            return others[taken]
        elseif arrays_only then
            return nil
        end
        return part
    end
    return copy(value, 0)
end

---What `other` has in the places of a value's arrays, in their order.
---@param value any
---@param other any
---@param name string What to call `other`.
---@param convert? fun(part: any): any
---@param partial? boolean Whether it may lack some, which are then nil.
---@return cv.Array[]
function tree.along(value, other, name, convert, partial)
    local found, count = {}, 0
    local function walk(part, beside, path, depth)
        if type(part) == "table" then
            for _, key in ipairs(tree.keys(part, depth)) do
                local entry = type(beside) == "table" and beside[key] or nil
                walk(part[key], entry, path .. "." .. key, depth + 1)
            end
        elseif is_array(part) then
            count = count + 1
            found[count] = convert and convert(beside) or beside
            if not is_array(found[count]) and not (partial and beside == nil) then
                local place = path == "" and name or name .. " at " .. path:sub(2)
                binding.expected(beside, place, "an array")
            end
        end
    end
    walk(value, other, "", 0)
    return found
end

---@class cudavec
local cv = binding.cv

---The arrays in nested tables, by names such as "layers.1.weight".
---@param value table
---@return table<string, cv.Array>
function cv.named_arrays(value)
    local named = {}
    local function walk(part, prefix, depth)
        for _, key in ipairs(tree.keys(part, depth)) do
            local entry, name = part[key], prefix .. key
            if type(entry) == "table" then
                walk(entry, name .. ".", depth + 1)
            elseif is_array(entry) then
                named[name] = named[name] and binding.fail("two arrays are named %s", name) or entry
            end
        end
    end
    walk(type(value) == "table" and value or binding.expected(value, "value", "a table"), "", 0)
    return named
end

return tree
