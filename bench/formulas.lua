-- The steps as cudavec's users write them. formulas.py has the peers' form.

local cv = require "cudavec"

---@class StepOptions Axes count from the end.
---@field axes? integer|integer[]
---@field axis? integer
---@field mode? cv.PadMode
---@field potential? boolean
---@field groups? integer
---@field stride? integer
---@field relu? boolean

---@alias Formula fun(options: StepOptions, ...: cv.Array): cv.Array, ...

---@type table<string, Formula>
local work = {}

---What is checked in place of a result. Each takes it, then the inputs.
---@type table<string, fun(result: cv.Array, ...: cv.Array): cv.Array>
local checked = {}

function work.softmax(options, x)
    local axes = options.axes or -1
    local e = cv.exp(x - x:amax(axes, true))
    return e / e:sum(axes, true)
end

function work.layer_norm(options, x, gain, bias)
    local axes = options.axes or -1
    local d = x - x:mean(axes, true)
    return d / cv.sqrt((d * d):mean(axes, true) + 1e-5) * gain + bias
end

function work.residual_norm(_, x, residual, gain)
    local h = x + residual
    local wide = h:float()
    local size = cv.sqrt((wide * wide):mean(-1, true) + 1e-5)
    return h, (wide / size):half() * gain
end

function work.standardise(_, x)
    local d = x - x:mean(1)
    return d / cv.sqrt((d * d):mean(1))
end

function work.statistics(options, x)
    local axes = options.axes
    return x:sum(axes), (x * x):sum(axes), x:amin(axes), x:amax(axes)
end

function work.nearest(_, points, centres)
    local d = points:unsqueeze(2) - centres:unsqueeze(1)
    return (d * d):sum(3):argmin(2)
end

function checked.nearest(chosen, points, centres)
    local d = points - centres[chosen]
    return (d * d):sum(2)
end

function work.n_body(options, places, masses)
    local d = places:unsqueeze(1) - places:unsqueeze(2)
    local squares = (d * d):sum(3) + 0.01
    local pull = (d * (masses / (squares * cv.sqrt(squares))):unsqueeze(3)):sum(2)
    if options.potential then
        return pull, -(masses / cv.sqrt(squares)):sum(2)
    end
    return pull
end

function work.life(_, cells)
    local n = 0
    for i = -1, 1 do
        for j = -1, 1 do
            if i ~= 0 or j ~= 0 then
                n = n + cells:roll({ i, j }, { 1, 2 })
            end
        end
    end
    return (cv.eq(n, 3) | (cells:eq(1) & cv.eq(n, 2))):byte()
end

function work.diffusion(options, u)
    local ndim, widths, box, around = u:ndim(), {}, {}, nil
    for axis = 1, ndim do
        widths[2 * axis - 1], widths[2 * axis], box[axis] = 1, 1, { 2, -2 }
    end
    local padded = u:pad(widths, options.mode or "edge")
    for axis = 1, ndim do
        for _, side in ipairs { { 1, -3 }, { 3, -1 } } do
            box[axis] = side
            around = around and around + padded[box] or padded[box]
        end
        box[axis] = { 2, -2 }
    end
    return u + 0.2 * (around - 2 * ndim * u)
end

---@param u cv.Array
---@return cv.Array
local function laplacian(u)
    local around = u:roll(1, 1) + u:roll(-1, 1)
    for axis = 2, u:ndim() do
        around = around + u:roll(1, axis) + u:roll(-1, axis)
    end
    return around - 2 * u:ndim() * u
end

function work.gray_scott(_, u, v)
    local reaction = u * v * v
    return u + 0.16 * laplacian(u) - reaction + 0.035 * (1 - u),
        v + 0.08 * laplacian(v) + reaction - 0.095 * v
end

function work.adam(_, weights, gradient, mean, square)
    mean = 0.9 * mean + 0.1 * gradient
    square = 0.999 * square + 0.001 * gradient * gradient
    return weights - 1e-3 * mean / (cv.sqrt(square) + 1e-8), mean, square
end

---@param x cv.Array
---@return cv.Array, cv.Array
local function halves(x)
    local half = x:size(-1) // 2
    return x[{ cv.ellipsis, { 1, half } }], x[{ cv.ellipsis, { half + 1, -1 } }]
end

function work.rotary(_, x, cos, sin)
    local a, b = halves(x)
    return cv.cat({ a * cos - b * sin, a * sin + b * cos }, -1)
end

function work.rotary_pairs(_, x, cos, sin)
    local a, b = x[{ cv.ellipsis, { 1, -1, step = 2 } }], x[{ cv.ellipsis, { 2, -1, step = 2 } }]
    return cv.stack({ a * cos - b * sin, a * sin + b * cos }, -1):reshape(x:shape())
end

function work.rotate_half(_, x, cos, sin)
    local a, b = halves(x)
    return x * cos + cv.cat({ -b, a }, -1) * sin
end

function work.join(options, a, b, c)
    return cv.cat({ 2 * a, b + 1, c }, options.axis or -1)
end

function work.mandelbrot(_, real, imaginary)
    local x, y, count = real, imaginary, real * 0
    for _ = 1, 16 do
        x, y = (x * x - y * y + real):clamp(-9, 9), (2 * x * y + imaginary):clamp(-9, 9)
        count = count + (x * x + y * y):lt(4):float()
    end
    return count
end

function work.bilinear(_, image, y, x)
    y, x = y * (image:size(1) - 2), x * (image:size(2) - 2)
    local i, j = y:floor(), x:floor()
    local down, right = y - i, x - j
    i, j = i:long() + 1, j:long() + 1
    local upper = (1 - down) * ((1 - right) * image[{ i, j }] + right * image[{ i, j + 1 }])
    return upper + down * ((1 - right) * image[{ i + 1, j }] + right * image[{ i + 1, j + 1 }])
end

function work.gather(_, rows, positions)
    return rows[positions]
end

function work.group_sums(options, values, labels)
    return labels:bincount(values, options.groups)
end

function work.top_ten(_, x)
    return (x:topk(10))
end

function work.argsort(_, x)
    return x:argsort()
end

function checked.argsort(positions)
    return positions - 1
end

function work.unique_counts(_, x)
    local _, counts = x:unique { return_counts = true }
    return counts
end

function work.product(_, a, b)
    return a:matmul(b)
end

function work.solve(_, a, b)
    return a:solve(b)
end

function checked.solve(x, a)
    return (a * x:mT()):sum(3)
end

function work.fft_filter(_, x, response)
    return (x:rfftn() * response):irfftn()
end

function checked.fft_filter(y)
    return y[{ {}, { 3, -1 } }] - y[{ {}, { 1, -3 } }]
end

function work.dense(_, x, weights, bias)
    return x:linear(weights:t(), bias, "gelu_tanh")
end

function work.attention(_, queries, keys, values)
    return queries:scaled_dot_product_attention(keys, values)
end

function work.convolution(options, x, weights)
    local padding = weights:size(-1) // 2
    local y = x:conv2d(weights, nil, options.stride, padding, 1, options.groups)
    return options.relu and y:relu() or y
end

function work.conjugate_gradient(_, x, r, p)
    local q = 4.5 * p - (laplacian(p) + 4 * p)
    local before = (r * r):sum()
    local length = before / (p * q):sum()
    r = r - length * q
    return x + length * p, r, r + (r * r):sum() / before * p
end

---@param s cv.Array
---@return cv.Array
local function lorenz(s)
    return cv.stack { 10 * (s[2] - s[1]), s[1] * (28 - s[3]) - s[2], s[1] * s[2] - 8 / 3 * s[3] }
end

function work.runge_kutta(_, state)
    local a = lorenz(state)
    local b = lorenz(state + 0.005 * a)
    local c = lorenz(state + 0.005 * b)
    local d = lorenz(state + 0.01 * c)
    return state + 0.01 / 6 * (a + 2 * b + 2 * c + d)
end

return { work = work, checked = checked }
