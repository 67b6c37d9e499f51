-- Richardson-Lucy deconvolution: sharpens a 3-D volume that a known point spread function blurred.
--   lua5.4 deconvolve.lua BLURRED.npy PSF.npy RESULT.npy [iterations]
-- The PSF is centred on its element at extent // 2 + 1, and the volume's faces wrap around.

local cv = require "cudavec"

---@param condition any
---@param message any
local function demand(condition, message)
    if not condition then
        io.stderr:write(message, "\n")
        os.exit(1, true)
    end
end

---@param path string
---@return cv.Array
local function read_volume(path)
    local loaded, x = pcall(cv.load, path)
    demand(loaded, x)
    demand(x:ndim() == 3 and x:numel() > 0 and not x:is_complex(), path .. " is no real 3-D volume")
    x = x:dtype() == "float64" and x or x:float()
    demand(x:isfinite():logical_and(x:ge(0)):all():item(),
        path .. " has a negative value, infinity or NaN")
    return x
end

---The spectrum of the PSF, scaled to a sum of 1, padded to the shape and centred on the origin.
---@param psf cv.Array
---@param shape integer[]
---@return cv.Array
local function transfer_function(psf, shape)
    local widths, shifts = {}, {}
    for dim, extent in ipairs(psf:shape()) do
        demand(extent <= shape[dim], "the PSF is larger than the volume")
        widths[7 - 2 * dim], widths[8 - 2 * dim] = 0, shape[dim] - extent
        shifts[dim] = -math.floor(extent / 2)
    end
    local total = psf:sum():item()
    demand(total > 0, "the PSF is 0 everywhere")
    return (psf / total):pad(widths):roll(shifts, { 1, 2, 3 }):rfftn()
end

local iterations = tonumber(arg[4] or 20) or 0
demand(arg[3] and iterations % 1 == 0 and iterations > 0,
    "usage: deconvolve.lua BLURRED.npy PSF.npy RESULT.npy [iterations, at least 1]")
local blurred = read_volume(arg[1])
local shape = blurred:shape()
local transfer = transfer_function(read_volume(arg[2]):type_as(blurred), shape)
-- Where the model predicts almost no light, rounding must not decide the ratio.
local floor = math.max(1e-6 * blurred:amax():item(), 1e-30)

---Gives a spectrum's volume, blurred with the PSF or with its mirror image. Volumes are large, so
---each is closed as soon as it has served, and so is this spectrum.
---@param spectrum cv.Array
---@param mirrored boolean
---@return cv.Array
local function blur(spectrum, mirrored)
    local product = spectrum * (mirrored and transfer:conj() or transfer)
    spectrum:close()
    local volume = product:irfftn(shape)
    product:close()
    return volume
end

---@param estimate cv.Array
---@return cv.Array spectrum That of what was seen, over what the estimate predicts.
local function misfit(estimate)
    local predicted = blur(estimate:rfftn(), false)
    local bounded = predicted:clamp(floor)
    local ratio = blurred / bounded
    local spectrum = ratio:rfftn()
    ratio:close()
    bounded:close()
    predicted:close()
    return spectrum
end

local start = cv.clock()
local estimate = blurred:full_like(blurred:mean():item())
for iteration = 1, iterations do
    local correction = blur(misfit(estimate), true)
    local factor = correction:clamp(0)
    estimate:mul_(factor)
    factor:close()
    correction:close()
    cv.sync()
    io.stderr:write(("\riteration %d of %d"):format(iteration, iterations))
end
local seconds = cv.clock() - start
io.stderr:write "\n"

local saved, cause = pcall(cv.save, arg[3], estimate)
demand(saved, cause)
print(("%s, %d iterations on %s: %.3f s"):format(table.concat(shape, " x "), iterations,
    cv.device_name(), seconds))
