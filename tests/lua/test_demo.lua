-- The demo's pictures: ordinary files are read right, others refused, and the input is kept.
local check = require "check"
package.path = check.source_folder .. "/examples/lua/?.lua;" .. package.path
local netpbm = require "netpbm"
local case, same = check.case, check.same

local function read(text)
    check.write_file("picture.pgm", text)
    local picture, maxval = netpbm.read "picture.pgm"
    return (picture * maxval):round()
end

case("plain and raw files, with comments and any line ends", function()
    for _, text in ipairs {
        "P2 2 2 255 10 13 32 35",
        "P2\r\n# 7 7\r\n2 2\r\n255\r\n10 13 # row 1\r\n32 035\r\n",
        "P5 2 2 255\n\10\13\32\35",
        "P5\n#a\n#b\n2#c\n2\n99#d\n\10\13\32\35\n",
        "P5\r\n2 2\r\n255\r\n\10\13\32\35",
        "P5\r2 2\r255\r\10\13\32\35",
        "P5 2 2 256\n\0\10\0\13\0\32\0\35",
    } do
        same(read(text), { { 10, 13 }, { 32, 35 } })
    end
    same(read "P5 2 1 65535\n\1\2\255\255", { { 258, 65535 } })
end)

case("anything else is refused with its cause", function()
    for text, cause in pairs {
        [""] = "not a PGM picture",
        ["P6 1 1 255\nabc"] = "not a PGM picture",
        ["P5 2 2"] = "the header is truncated",
        ["P5 2 x 255\n"] = "the height is no number",
        ["P5 0 2 255\n"] = "the width is 0",
        ["P5 1 1 65536\n"] = "the largest value is 65536",
        ["P5 60000 60000 255\n"] = "past the limit",
        ["P5 2 2 255\nabc"] = "truncated: it has 3 of 4 bytes",
        ["P5 1 1 255\nabc"] = "2 bytes follow",
        ["P2 2 2 255 1 2 3"] = "truncated: it has 3 of 4 pixels",
        ["P2 1 1 255 1 2"] = "more than the header's 1 pixels",
        ["P2 2 1 255 1 -2"] = "pixel 2 is no whole number",
        ["P2 2 1 9 1 10"] = "pixel 2 is above the largest value",
    } do
        local ok, message = pcall(read, text)
        assert(not ok and message:find "^picture.pgm: " and message:find(cause, 1, true), cause)
    end
end)

local function demo(arguments)
    local command = '"%s" "%s/examples/lua/demo.lua" %s 2>&1'
    local gives_status = _VERSION ~= "Lua 5.1"
    command = gives_status and command or command .. " && echo succeeded"
    -- Windows' shell drops the outermost quotes.
    command = package.config:sub(1, 1) == "\\" and '"' .. command .. '"' or command
    local run = io.popen(command:format(os.getenv "CUDAVEC_LUA", check.source_folder, arguments))
    local output = run:read "*a"
    local closed = run:close() == true
    return closed and (gives_status or output:find "succeeded%s*$" ~= nil), output
end

case("it sharpens an edge, in the picture's own depth", function()
    check.write_file("edge.pgm", "P2 8 1 1000 300 300 300 300 600 600 600 600")
    local ok, output = demo "edge.pgm edge-out.pgm"
    assert(ok and output:find "pi at 3.14" and output:find "Cuda_Conv2d", output)
    -- Each pixel moves away from the other side by twice the share of the blur that lies there.
    local far, middle, near = math.exp(-9 / 4.5), math.exp(-4 / 4.5), math.exp(-1 / 4.5)
    local expected = {}
    for i, share in ipairs { 0, far, far + middle, far + middle + near } do
        local shift = math.floor(600 * share / (1 + 2 * (far + middle + near)) + 0.5)
        expected[i], expected[9 - i] = 300 - shift, 600 + shift
    end
    same(read(check.read_file "edge-out.pgm"), { expected })
end)

case("it draws a picture, and never writes over its input", function()
    assert(demo "")
    local first = check.read_file "sharpened.pgm"
    assert(#first == #check.read_file "drawn.pgm" and first ~= check.read_file "drawn.pgm")
    local ok, output = demo "sharpened.pgm ./sharpened.pgm"
    assert(not ok and output:find "is the input", output)
    assert(demo "./sharpened.pgm")
    assert(check.read_file "sharpened.pgm" == first)
    ok, output = demo "missing.pgm"
    assert(not ok and output:find "^demo: missing.pgm: No such file", output)
end)

check.finish()
