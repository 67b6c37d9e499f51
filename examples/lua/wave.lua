-- Young's double slit: solves the wave equation, writes pictures of the wave, and checks that the
-- first dark fringe lies where the paths from the two slits differ by half a wavelength.
--   lua5.4 wave.lua [rows [prefix]]      writes PREFIX-1.ppm to PREFIX-4.ppm

package.path = (arg[0]:match "^.*[/\\]" or "") .. "?.lua;" .. package.path
local cv = require "cudavec"
local netpbm = require "netpbm"

local rows, prefix = tonumber(arg[1] or 540) or 0, arg[2] or "wave"
assert(rows % 1 == 0 and rows >= 160, "usage: wave.lua [rows, at least 160 [prefix]]")
local columns = math.floor(rows * 16 / 9)
local wavelength, speed = rows / 24, 0.5 -- in cells, and cells a step
local period = wavelength / speed
local frequency = 2 * math.pi / period
local steps = math.floor(1.25 * columns / speed)
local quarter = math.floor(steps / 4)
local source, screen = math.floor(3 * wavelength), math.floor(columns - 4 * wavelength)

-- Coordinates in wavelengths. The wall stands at x = 7, and has slits at y = -2 and y = 2.
local x = cv.arange(1, columns + 1, "float32") / wavelength
local y = (cv.arange(rows, "float32"):unsqueeze(2) - (rows - 1) / 2) / wavelength
local wall = (x - 7):abs():lt(0.15):logical_and((y:abs() - 2):abs():gt(0.3))

-- Damping grows towards the edges, so that waves leave and do not come back.
local margin = cv.minimum(cv.minimum(x, x[-1] - x), y[-1][1] - y:abs())
local damping = 4 / period * (1 - margin / 2.5):clamp(0) ^ 2

local inner = { { 2, -2 }, { 2, -2 } }
local gain = (cv.where(wall, 0, 1 / (1 + damping)))[inner]:eval()
local memory = (1 - damping)[inner]:eval()

---Troughs in blue and crests in amber, brightened as the wave spreads.
---@param wave cv.Array
---@return cv.Array
local function paint(wave)
    local spread = cv.where(x:gt(7), 1.7 * (cv.hypot(x - 7, y) + 1):sqrt(), 0.45)
    local level = cv.tanh(0.5 * wave * spread):unsqueeze(3)
    local crest, trough = cv.array { 0.35, 1.1, 3.2 }, cv.array { 3.5, 1.3, 0.55 }
    local light = level:abs() ^ (cv.where(level:gt(0), crest, trough) + 0.55)
    return cv.where(wall:unsqueeze(3), 0.9, cv.array { 0.02, 0.03, 0.07 } + 1.1 * light)
end

local wave, before = cv.zeros({ rows, columns }, "float32"), cv.zeros({ rows, columns }, "float32")
local brightness = cv.zeros(rows, "float32")
local start = cv.clock()
for step = 1, steps do
    local here = wave[inner]
    local around = wave[{ { 1, -3 }, { 2, -2 } }] + wave[{ { 3, -1 }, { 2, -2 } }]
        + wave[{ { 2, -2 }, { 1, -3 } }] + wave[{ { 2, -2 }, { 3, -1 } }]
    before[inner] = gain * (2 * here - memory * before[inner] + speed ^ 2 * (around - 4 * here))
    wave, before = before, wave

    local swell = math.min(step / (3 * period), 1)
    wave[{ { 2, -2 }, source }]:add_(frequency * swell * math.sin(frequency * step))
    if step > steps - 4 * period then
        brightness:add_(wave:column(screen) ^ 2)
    end
    if step % quarter == 0 then
        netpbm.write(("%s-%d.ppm"):format(prefix, step / quarter), paint(wave))
    end
end

local distance = x[screen] - 7
local difference = (cv.hypot(distance, y + 2) - cv.hypot(distance, y - 2)):ravel()
local fringe = cv.where((difference - 0.5):abs():lt(0.5), brightness, math.huge):argmin():item()
print(("%d steps of %d x %d cells on %s: %.2f s"):format(steps, columns, rows, cv.device_name(),
    cv.clock() - start))
print(("At the dark fringe the paths differ by %.3f wavelengths"):format(difference[fringe]))
assert(math.abs(difference[fringe] - 0.5) < 0.1, "theory says 0.5")
