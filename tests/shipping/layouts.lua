-- Prints results to the last bit. The argument, 0 or 1, changes the alignment and the mask.

local cv = require "cudavec"

local shift = tonumber(arg[1])
local x = cv.arange(128 * 132, "float32"):sin():eval():reshape(128, 132)
local view = x[{ {}, { 1 + shift, 128 + shift } }]
local mask = x[1][{ { 1, 3 * (3 + shift) } }]:reshape(3, -1)
for _, result in ipairs { view * view + 1, view:sum(2), x:correlate(mask, "same") } do
    print(result:tobytes():gsub(".", function(byte)
        return ("%02x"):format(byte:byte())
    end))
end
