-- A small harness: `check.case(name, body)` for each case, then `check.finish()`.

local cv = require "cudavec"
local dialect = require "lua.dialect"

local check = {}
local cases, failures = 0, 0

function check.case(name, body)
    local ok, trace = xpcall(body, debug.traceback)
    cases = cases + 1
    if not ok then
        failures = failures + 1
        print(("FAILED %s\n%s\n"):format(name, trace))
    end
end

-- A case for a version of Lua and later ones. As text, for newer syntax, it is given cv and check.
function check.since(version, name, body)
    local code = dialect.since(version, name, type(body) == "string" and body or "")
    if code then
        check.case(name, type(body) == "string" and function() code(cv, check) end or body)
    end
end

-- After a success the script ends by itself, so that every Lua closes its state.
function check.finish()
    print(("%d of %d cases passed"):format(cases - failures, cases))
    if failures > 0 or cases == 0 then
        os.exit(1, true)
    end
end

local function spell(value)
    if cv.is_array(value) then
        return spell(value:totable())
    elseif dialect.is("float", value) then
        return ("%.17g"):format(value)
    elseif type(value) ~= "table" then
        return tostring(value)
    elseif value.re then
        return ("(%s, %s)"):format(spell(value.re), spell(value.im))
    end
    local parts = {}
    for i, entry in ipairs(value) do
        parts[i] = spell(entry)
    end
    return "{" .. table.concat(parts, ", ") .. "}"
end

-- Compares scalars, nested lists and the values of arrays.
function check.same(actual, expected)
    if spell(actual) ~= spell(expected) then
        error(("got %s, expected %s"):format(spell(actual), spell(expected)), 2)
    end
end

function check.at_most(actual, bound)
    if actual > bound then
        error(("%s is more than %s"):format(actual, bound), 2)
    end
end

-- The error must point into the caller's file and hold `text`.
function check.raises(text, body, ...)
    local ok, message = pcall(body, ...)
    local place = debug.getinfo(2, "S").short_src .. ":"
    if ok then
        error(("no error, expected '%s'"):format(text), 2)
    elseif message:sub(1, #place) ~= place or not message:find(text, 1, true) then
        error(("the error is '%s', expected '%s' in %s"):format(message, text, place), 2)
    end
end

function check.read_file(path)
    local file = assert(io.open(path, "rb"))
    local text = file:read "*a"
    file:close()
    return text
end

function check.write_file(path, text)
    local file = assert(io.open(path, "wb"))
    assert(file:write(text))
    assert(file:close())
end

check.source_folder = assert(os.getenv "CUDAVEC_SOURCE_DIR")

return check
