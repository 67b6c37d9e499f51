-- CSV files from Lua. tests/python/test_csv.py has the forms of a file.
local cv = require "cudavec"
local check = require "check"

local path = "table.csv"

check.case("values and names read back", function()
    local x = cv.array({ { 0.1, -1 / 3 }, { 5e-324, 1.7976931348623157e308 } }, "float64")
    cv.save_csv(path, x, { 'a,"b"', "" })
    local read, names = cv.load_csv(path)
    assert(read:equal(x) and read:device() == x:device())
    assert(#names == 2 and names[1] == 'a,"b"' and names[2] == "")
end)

check.case("options", function()
    cv.save_csv(path, cv.array { { 1.5, 2 }, { 3, 4 } }, { decimal = "," })
    local file = assert(io.open(path, "rb"))
    assert(file:read "*a" == "1,5;2\n3;4\n")
    file:close()
    local x, names = cv.load_csv(path, { header = true, dtype = "int8", device = "cpu" })
    assert(names[1] == "1,5" and x:dtype() == "int8" and x:device() == "cpu")
    assert(x:sum():item() == 7)
    x, names = cv.load_csv(path, { skip = 1, header = false, separator = ";" })
    assert(#names == 0 and x:numel() == 2)
    local loaded, message = pcall(cv.load_csv, path, { decimal = "." })
    assert(not loaded and message:find "line 1: ", message)
end)
check.finish()
