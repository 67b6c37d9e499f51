-- Gradients of functions. docs/gradients.md is the manual.

local binding = require "cudavec.binding"
local compat = require "cudavec.compat"
local core = require "cudavec.core"
local tree = require "cudavec.tree"
local fail, pack, unpack = binding.fail, compat.pack, compat.unpack

---@class cudavec
local cv = binding.cv

---The custom rules on the tapes that are open, which each of those then keeps alive.
---@type function[]|nil
local open_rules

---@param f any
---@return function
local function callable(f)
    local metatable = getmetatable(f)
    local calls = type(f) == "function" or type(metatable) == "table" and metatable.__call
    return calls and f or binding.expected(f, "f", "a function")
end

---@param value any
---@return any
local function as_array(value)
    return type(value) == "number" and cv.array(value) or value
end

---@param rules function[]
---@param f function
---@param ... any
---@return any
local function under_rules(rules, f, ...)
    local outer = open_rules
    open_rules = rules
    local ok, result = pcall(f, ...)
    open_rules = outer
    return ok and result or error(result, 0)
end

---Runs `f(x, ...)` on a tape.
---@param f function
---@param x any
---@param ... any
---@return table results, fun(weights: cv.Array[], last: boolean): any
local function traced(f, x, ...)
    x = as_array(x)
    local arrays, rest, rules, results = tree.arrays(x), pack(...), open_rules or {}, nil
    if #arrays == 0 then
        binding.expected(x, "the first argument", "an array, or a table that holds arrays")
    end
    local tape = under_rules(rules, core.trace, function(stand_ins)
        results = pack(f(tree.replace(x, stand_ins), unpack(rest, 1, rest.n)))
        return tree.arrays(results[1])
    end, arrays)
    return results, function(weights, last)
        local ok, gradients = pcall(core.gradients, tape, weights, #arrays, rules, last)
        if last then
            core.release(tape)
        end
        return ok and tree.replace(x, gradients, true) or error(gradients, 0)
    end
end

---@param f function
---@param ... any
---@return cv.Array value, any gradient, any ...
local function value_and_gradient(f, ...)
    local results, pull = traced(f, ...)
    local value = results[1]
    if not cv.is_array(value) then
        binding.expected(value, "the first result of f", "an array")
    elseif value:numel() ~= 1 or not value:is_floating_point() then
        fail("the first result of f must be one real float, but has %d of %s; see vjp",
            value:numel(), value:dtype())
    end
    return value, pull({ value:ones_like() }, true), unpack(results, 2, results.n)
end

---A function that gives f's value, its gradient for the first argument, and f's further results.
---@param f function
---@return fun(x: any, ...: any): cv.Array, any, ...
function cv.value_and_grad(f)
    callable(f)
    return function(...)
        return value_and_gradient(f, ...)
    end
end

---The same without the value.
---@param f function
---@return fun(x: any, ...: any): any, ...
function cv.grad(f)
    callable(f)
    return function(...)
        return select(2, value_and_gradient(f, ...))
    end
end

---Gives `f(x, ...)`, a function from weights of that result's form to the gradient for `x`, and f's
---further results.
---@param f function
---@param x any
---@param ... any
---@return any result, fun(weights: any): any, any ...
function cv.vjp(f, x, ...)
    local results, pull = traced(callable(f), x, ...)
    local result = tree.replace(results[1], tree.arrays(results[1]))
    return results[1], function(weights)
        return pull(tree.along(result, weights, "the weights", as_array), false)
    end, unpack(results, 2, results.n)
end

---`f`, with a gradient of your own. `rule(g, y, ...)` gets the gradient of f's first result, that
---result and f's arguments, and gives a gradient for each argument.
---@generic F: function
---@param f F
---@param rule fun(g: any, y: any, ...: any): ...
---@return F
function cv.custom_gradient(f, rule)
    callable(f)
    callable(rule)
    return function(...)
        local rules = open_rules
        if not rules then
            return f(...)
        end
        local arguments, detached = pack(...), {}
        local inputs = tree.arrays(arguments)
        for i, x in ipairs(inputs) do
            detached[i] = x:detach()
        end
        local results = pack(f(unpack(tree.replace(arguments, detached), 1, arguments.n)))
        local form, outputs = results[1], tree.arrays(results[1])
        rules[#rules + 1] = function(xs, ys, gs)
            local given = pack(rule(tree.replace(form, gs), tree.replace(form, ys),
                unpack(tree.replace(arguments, xs), 1, arguments.n)))
            return tree.along(arguments, given, "the rule's results", as_array, true)
        end
        return tree.replace(form, core.with_rule(outputs, inputs, #rules)),
            unpack(results, 2, results.n)
    end
end

return { callable = callable }
