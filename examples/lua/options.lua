-- Prices two call options by Monte Carlo, and checks both against their closed forms: a European
-- one, on the final price, and an Asian one, on the geometric mean of the prices along the way.
--   lua5.4 options.lua [paths]

local cv = require "cudavec"

local paths = tonumber(arg[1] or 2 ^ 22) or 0
assert(paths % 1 == 0 and paths >= 1000, "usage: options.lua [paths, at least 1000]")
local spot, strike, rate, volatility, years, steps = 100, 105, 0.03, 0.25, 1, 32
local drift = (rate - volatility ^ 2 / 2) * years
local variance = volatility ^ 2 * years
local discount = math.exp(-rate * years)

---The exact price of a call on spot * exp(z), for a normal z.
---@param mean number
---@param spread number The variance of z.
---@return number
local function closed_form(mean, spread)
    local d = (math.log(spot / strike) + mean) / math.sqrt(spread)
    local normal = 0.5 * cv.erfc(cv.array { d + math.sqrt(spread), d } / -math.sqrt(2))
    return discount * (spot * math.exp(mean + spread / 2) * normal[1] - strike * normal[2])
end

---@param name string
---@param z cv.Array One sample for each path.
---@param exact number
local function report(name, z, exact)
    local payoff = discount * (spot * z:exp() - strike):clamp(0)
    local price, noise = payoff:mean():item(), payoff:std():item() / math.sqrt(paths)
    print(("%-8s  %.4f +- %.4f, closed form %.4f"):format(name, price, noise, exact))
    assert(math.abs(price - exact) < 4 * noise, "more than 4 standard errors apart")
end

cv.manual_seed(1)
local start = cv.clock()
local growth, total = cv.zeros(paths, "float32"), cv.zeros(paths, "float32")
for _ = 1, steps do
    -- The random numbers are made inside the kernel that adds them, and never stored.
    growth:add_(drift / steps + math.sqrt(variance / steps) * cv.randn(paths, "float32"))
    total:add_(growth)
end

report("European", growth, closed_form(drift, variance))
local share = (steps + 1) / (2 * steps)
report("Asian", total / steps,
    closed_form(drift * share, variance * share * (2 * steps + 1) / (3 * steps)))
print(("%d paths of %d steps on %s: %.3f s"):format(paths, steps, cv.device_name(),
    cv.clock() - start))
