-- What the module needs of Lua 5.4, for Lua 5.1 and LuaJIT too. It changes no global.
-- luacheck: read globals unpack

local compat = {}

---@type fun(list: any[], first?: integer, last?: integer): ...
compat.unpack = table.unpack or unpack

---@type fun(...: any): table
compat.pack = table.pack or function(...)
    return { n = select("#", ...), ... }
end

---@type fun(from: any[], first: integer, last: integer, place: integer, to?: any[]): any[]
compat.move = table.move or function(from, first, last, place, to)
    local values = {}
    for i = first, last do
        values[i - first] = from[i]
    end
    to = to or from
    for i = 0, last - first do
        to[place + i] = values[i]
    end
    return to
end

---The integer that a number equals, or nil.
---@type fun(number: number): integer|nil
compat.tointeger = math.tointeger or function(number)
    return number % 1 == 0 and number >= -2 ^ 63 and number < 2 ^ 63 and number or nil
end

---math.type. Where Lua has no integers a whole number is one, but for -0, as in lua/compat/.
---@type fun(value: any): "integer"|"float"|nil
compat.type = math.type or function(value)
    if type(value) ~= "number" then
        return nil
    end
    return compat.tointeger(value) and 1 / value ~= -math.huge and "integer" or "float"
end

---`a // b`, for `a` from 0 up and a positive `b`.
---@type fun(a: integer, b: integer): integer
compat.quotient = math.type and load "local a, b = ... return a // b" or function(a, b)
    return (a - math.fmod(a, b)) / b
end

local function finish(release, value, ok, ...)
    release(value)
    if not ok then
        error((...), 0)
    end
    return ...
end

---Gives `f(value, ...)`, and calls `release(value)` however that ends, as `<close>` would.
---@generic T
---@param release fun(value: T)
---@param value T
---@param f fun(value: T, ...: any): ...
---@param ... any
---@return any ...
function compat.using(release, value, f, ...)
    return finish(release, value, pcall(f, value, ...))
end

return compat
