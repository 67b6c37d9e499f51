-- The checks of this suite's Lua tests.
local dialect = require "lua.dialect"

local expect = {}

expect.on_windows = package.config:sub(1, 1) == "\\"
expect.maths_library = expect.on_windows and "ucrtbase.dll" or "libm.so.6"

local function show(value)
    if type(value) == "number" and not dialect.has_integers then
        return ("%.17g"):format(value)
    elseif type(value) ~= "table" then
        return type(value) == "string" and ("%q"):format(value) or tostring(value)
    end
    local parts = {}
    for key, item in pairs(value) do
        parts[#parts + 1] = ("%s = %s"):format(tostring(key), show(item))
    end
    table.sort(parts)
    return "{" .. table.concat(parts, ", ") .. "}"
end

-- Tables are compared by their contents, and 1 differs from 1.0 where Lua can tell.
function expect.same(actual, expected)
    if show(actual) ~= show(expected) then
        error(("expected %s, got %s"):format(show(expected), show(actual)), 2)
    end
end

function expect.error(part, action, ...)
    local ok, message = pcall(action, ...)
    if ok or not message:find(part, 1, true) then
        error(("expected an error with %q, got %s"):format(part, ok and "none" or message), 2)
    end
end

return expect
