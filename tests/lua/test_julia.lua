-- The README's picture, against the same steps on Lua's own numbers.
local check = require "check"
local cv = require "cudavec"

local function glow_at(re, im)
    local glow = 0
    for _ = 1, 200 do
        re, im = re * re - im * im - 0.8, re * im + im * re + 0.156
        local term = math.exp(-math.sqrt(re * re + im * im))
        glow = glow + (term == term and term or 0)
    end
    return glow
end

check.since(5.4, "each pixel has the colour of its orbit", function()
    dofile(check.source_folder .. "/examples/lua/julia.lua")
    local pixels = check.read_file("julia.ppm"):match "^P6 800 450 255\n(.*)"
    check.same(#pixels, 800 * 450 * 3)
    local across = cv.linspace(-1.6, 1.6, 800):totable()
    local down = cv.linspace(0.9, -0.9, 450):totable()
    for pixel = 0, 800 * 450 - 1, 331 do
        local glow = glow_at(across[pixel % 800 + 1], down[math.floor(pixel / 800) + 1])
        for channel, scale in ipairs { 48, 36, 9 } do
            local expected = 255 * math.sin((glow / scale) ^ 0.75) ^ 2
            check.at_most(math.abs(pixels:byte(3 * pixel + channel) + 0.5 - expected), 0.501)
        end
    end
end)

check.case("the README shows this script", function()
    local shown = check.read_file(check.source_folder .. "/README.md"):match "```lua\n(.-)```"
    check.same(shown, check.read_file(check.source_folder .. "/examples/lua/julia.lua"))
end)

check.finish()
