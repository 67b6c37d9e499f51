-- A small harness: `check.case(name, body)` for each case, then `check.finish()`.

local cv = require "cudavec"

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

function check.finish()
    print(("%d of %d cases passed"):format(cases - failures, cases))
    os.exit(failures == 0 and cases > 0, true)
end

local function spell(value)
    if cv.is_array(value) then
        return spell(value:totable())
    elseif math.type(value) == "float" then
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
    local file <close> = assert(io.open(path, "rb"))
    return file:read "a"
end

function check.write_file(path, text)
    local file <close> = assert(io.open(path, "wb"))
    assert(file:write(text))
end

check.source_folder = assert(os.getenv "CUDAVEC_SOURCE_DIR")

return check
