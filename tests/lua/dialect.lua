-- What differs between the Luas, for tests that run on all of them. It sets no global, since that
-- would hide the module's own use of something that a Lua lacks.
-- luacheck: std max

local dialect = {
    version = tonumber(_VERSION:match "%d%.%d"),
    is_jit = jit ~= nil,
    has_integers = math.type ~= nil,
    load = loadstring or load,
    unpack = table.unpack or unpack,
}

function dialect.pack(...)
    return { n = select("#", ...), ... }
end

-- Whether a number is of that kind, "integer" or "float", as far as this Lua can tell.
function dialect.is(kind, value)
    return type(value) == "number" and (not math.type or math.type(value) == kind)
end

-- Sets the incremental collector's "pause" or "stepmul", and gives what it was.
function dialect.tune(name, value)
    if dialect.version >= 5.5 then
        return collectgarbage("param", name, value)
    end
    return collectgarbage("set" .. name, value)
end

-- Makes garbage whose finalizer is `f`.
function dialect.drop(f)
    if newproxy then
        -- On a stack of its own, as LuaJIT marks slots that are no longer in use.
        coroutine.wrap(function() getmetatable(newproxy(true)).__gc = f end)()
    else
        setmetatable({}, { __gc = f })
    end
end

-- Compiles code that needs the syntax of a version. In an older Lua it says so, and gives nil.
function dialect.since(version, name, code)
    if dialect.version >= version then
        local caller = debug.getinfo(2, "S")
        return assert(dialect.load(code, "=" .. caller.short_src))
    end
    print(("skipped, as it needs Lua %s: %s"):format(version, name))
end

return dialect
