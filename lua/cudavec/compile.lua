-- Compiled functions. docs/compile.md is the manual.

local binding = require "cudavec.binding"
local compat = require "cudavec.compat"
local core = require "cudavec.core"
local tree = require "cudavec.tree"
local callable = require("cudavec.gradient").callable
local C, is_array, number_type = binding.C, core.is_array, compat.type
local pack, unpack = compat.pack, compat.unpack

---@class cudavec
local cv = binding.cv

local MOST_PROGRAMS = 32
local ARRAY, TABLE, END, NIL, NAN, NEGATIVE_ZERO, FLOAT = {}, {}, {}, {}, {}, {}, {}

---Adds a value's arrays to one list, and all else that a function could tell to another.
---@param value any
---@param arrays cv.Array[]
---@param words any[]
---@param depth integer
local function describe(value, arrays, words, depth)
    local word = value
    if is_array(value) then
        arrays[#arrays + 1], word = value, ARRAY
    elseif type(value) == "table" then
        words[#words + 1] = TABLE
        words[#words + 1] = getmetatable(value) or NIL
        for _, key in ipairs(tree.keys(value, depth)) do
            words[#words + 1] = key
            describe(value[key], arrays, words, depth + 1)
        end
        word = END
    elseif number_type(value) == "float" then
        words[#words + 1] = FLOAT
        word = value ~= value and NAN or value == 0 and 1 / value < 0 and NEGATIVE_ZERO or value
    elseif value == nil then
        word = NIL
    end
    words[#words + 1] = word
end

---@param values table From `pack`.
---@return cv.Array[] arrays, any[] words
local function signature(values)
    local arrays, words = {}, {}
    for i = 1, values.n do
        describe(values[i], arrays, words, 0)
    end
    return arrays, words
end

---@param a any[]
---@param b any[]
---@return boolean
local function same(a, b)
    for i = 1, #a do
        if not rawequal(a[i], b[i]) then
            return false
        end
    end
    return #a == #b
end

---@class cv.Program
---@field words any[]
---@field program userdata
---@field results table What f gave, with arrays that have no values.
---@field count integer Of those arrays.
---@field flat boolean Whether there is nothing but them.

---@param f function
---@param arguments table
---@param arrays cv.Array[]
---@param words any[]
---@return cv.Program
local function record(f, arguments, arrays, words)
    local entry = { words = words }
    entry.program = core.trace(function(stand_ins)
        local given = tree.replace(arguments, stand_ins)
        local results = pack(f(unpack(given, 1, given.n)))
        local now, now_words = signature(given)
        if not same(now, stand_ins) or not same(now_words, words) then
            binding.fail("a compiled function cannot change a table that it is given; "
                .. "write into its arrays, or return a new one")
        end
        local outputs, output_words = signature(results)
        entry.results, entry.count = tree.replace(results, outputs), #outputs
        entry.flat = #outputs == results.n and #output_words == results.n
        return outputs
    end, arrays, true)
    return entry
end

---A function that means what `f` does, but runs `f` only once for each signature.
---@generic F: function
---@param f F
---@return F
function cv.compile(f)
    callable(f)
    ---@type cv.Program[] The latest first.
    local entries = {}
    return function(...)
        if C.is_tracing() then
            return f(...)
        end
        local arguments = pack(...)
        local arrays, words = signature(arguments)
        local entry, results
        for place, each in ipairs(entries) do
            results = same(each.words, words) and core.run(each.program, arrays, each.count)
            if results then
                entry = each
                if place > 1 then
                    table.insert(entries, 1, table.remove(entries, place))
                end
                break
            end
        end
        if not entry then
            entry = record(f, arguments, arrays, words)
            table.insert(entries, 1, entry)
            if #entries > MOST_PROGRAMS then
                core.release(table.remove(entries).program)
            end
            results = core.run(entry.program, arrays, entry.count)
                or binding.fail "a setting changed while the function was compiled"
        end
        results = entry.flat and results or tree.replace(entry.results, results)
        return unpack(results, 1, entry.results.n)
    end
end
