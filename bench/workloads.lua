-- The benchmark's rows as cudavec's users write them. workloads.py has the peers' form.

local cv = require "cudavec"

---@class Row
---@field dtype cv.Dtype
---@field inputs integer[][] Their shapes at full size.
---@field work fun(...: cv.Array): cv.Array
---@field shrink fun(shape: integer[], k: integer): integer[] By default evenly.
---@field checked? fun(result: cv.Array): cv.Array What the peers' result would be.

local function shrink_evenly(shape, k)
    local smaller = {}
    for i, extent in ipairs(shape) do
        smaller[i] = extent >> (k // #shape)
    end
    return smaller
end

local function shrink_first(shape, k)
    return { shape[1] >> k, table.unpack(shape, 2) }
end

local function never_shrink(shape)
    return shape
end

local function add(a, b)
    return a + b
end

local function gelu(x)
    return 0.5 * x * (1 + cv.tanh(0.7978845608 * (x + 0.044715 * x * x * x)))
end

local function normal_cdf(d)
    return 0.5 * (1 + cv.erf(d * 0.7071067811865476))
end

local function black_scholes(spot, strike, years)
    local rate, volatility = 0.02, 0.3
    local spread = volatility * cv.sqrt(years)
    local d1 = (cv.log(spot / strike) + (rate + 0.5 * volatility * volatility) * years) / spread
    return spot * normal_cdf(d1) - strike * cv.exp(-rate * years) * normal_cdf(d1 - spread)
end

local function neighbour_mean(x)
    local up, down = x[{ { 1, -3 }, { 2, -2 } }], x[{ { 3, -1 }, { 2, -2 } }]
    local left, right = x[{ { 2, -2 }, { 1, -3 } }], x[{ { 2, -2 }, { 3, -1 } }]
    return 0.25 * (up + down + left + right)
end

local n26, n27, n28 = { 1 << 26 }, { 1 << 27 }, { 1 << 28 }
local square, cube = { 16384, 16384 }, { 512, 512, 512 }
local logits, factor = { 32768, 4096 }, { 4096, 4096 }

---@param dtype cv.Dtype
---@param inputs integer[][]
---@param work fun(...: cv.Array): cv.Array
---@param more? table The row's optional fields.
---@return Row
local function row(dtype, inputs, work, more)
    more = more or {}
    more.dtype, more.inputs, more.work = dtype, inputs, work
    more.shrink = more.shrink or shrink_evenly
    return more
end

---@param side integer
---@param mask_side integer
---@return Row
local function correlation(side, mask_side)
    local data, mask = { side, side }, { mask_side, mask_side }
    return row("float64", { data, mask }, function(a, b) return a:correlate(b, "valid") end, {
        shrink = function(shape, k) return shape == data and shrink_evenly(shape, k) or shape end,
    })
end

---@type table<integer, Row>
local rows = {
    [1] = row("float32", { n28 }, cv.clone),
    [2] = row("float64", { n27, n27 }, add),
    [3] = row("float64", { n27 }, cv.log),
    [4] = row("float64", { n27 }, function(a) return a ^ 2.5 end),
    [5] = row("float64", { cube }, function(a)
        return a[{ { 7, -7 }, { 7, -7 }, { 7, -7 } }]:clone()
    end),
    [6] = row("float32", { square, { 16384 } }, add, {
        shrink = function(shape, k) return shrink_evenly(shape, k * #shape // 2) end,
    }),
    [7] = row("float32", { square }, function(a) return a:t():contiguous() end),
    [8] = row("float32", { cube }, function(a) return a:roll({ 7, 100, 255 }, { 1, 2, 3 }) end),
    [9] = row("float32", { n27 }, gelu),
    [10] = row("float32", { n26, n26, n26 }, black_scholes),
    [11] = row("float64", { { 8192, 8192 } }, neighbour_mean),
    [12] = row("float32", { n27, n27 }, function(a, b) return cv.sum((a - b) * (a - b)) end),
    [13] = row("float32", { n28 }, cv.sum),
    [14] = row("float32", { square }, function(a) return a:sum(1) end),
    [15] = row("float32", { { 1 << 25, 8 } }, function(a) return a:sum(2) end, {
        shrink = shrink_first,
    }),
    [16] = row("float32", { n28 }, cv.argmax, {
        checked = function(position) return position - 1 end,
    }),
    [17] = row("float32", { n27 }, cv.cumsum),
    [18] = row("float32", { { 1 << 20, 128 } }, function(a) return a:cumsum(1) end, {
        shrink = shrink_first,
    }),
    [19] = row("float32", { { 1 << 24 } }, cv.cummax),
    [20] = row("float32", { logits }, cv.log_softmax),
    [21] = row("float32", { logits }, function(a) return a:logsumexp(2) end),
    [22] = row("float32", { n26 }, cv.median),
    [23] = row("float32", { { 16384, 4096 } }, function(a) return a:median(2) end),
    [24] = row("float32", { n26 }, cv.sorted),
    [25] = row("float32", { n27 }, function(a) return a[a:gt(1)] end),
    [26] = correlation(8192, 3),
    [27] = correlation(8192, 7),
    [28] = correlation(4096, 15),
    [29] = row("float64", { factor, factor }, cv.matmul),
    [30] = row("float32", { factor, factor }, cv.matmul),
    [31] = row("float32", { { 1024 }, { 1024 } }, add, { shrink = never_shrink }),
    [32] = row("float32", { { 1024 } }, gelu, { shrink = never_shrink }),
    [35] = row("complex64", { cube }, function(a) return a:fftn() end),
    [36] = row("float64", { factor }, cv.inverse),
}

return rows
