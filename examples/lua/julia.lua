-- Draws a Julia set, as julia.ppm.
local cv = require "cudavec"

local z = cv.complex(cv.linspace(-1.6, 1.6, 800), cv.linspace(0.9, -0.9, 450):unsqueeze(2))
local glow = 0
for _ = 1, 200 do -- several steps fuse into each kernel
    z = z * z + { re = -0.8, im = 0.156 }
    glow = glow + cv.exp(-z:abs()):nan_to_num()
end
local colour = 255 * cv.sin((glow:unsqueeze(3) / cv.array { 48, 36, 9 }) ^ 0.75) ^ 2

local file <close> = assert(io.open("julia.ppm", "wb"))
assert(file:write("P6 800 450 255\n", colour:byte():tobytes()))
